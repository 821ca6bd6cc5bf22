//! The table of the dialect's operations.
//!
//! Whatever begins, ends or forwards a lifetime both writes and is unique, so no general pass
//! drops, moves or repeats it. A projection reads, so that it stays above the end of its scope.

mod signature;

use std::any::Any;

use clave_ir::lower::Emitter;
use clave_ir::verify::Verifier;
use clave_ir::{
    Attr, Attributes, Body, Declarations, Editor, Effects, Name, Op, OpDefinition, OpInfo, Opcode,
    Operator, Traits, Value,
};
pub(crate) use signature::{field_index, is_immutable, layout, result_types};

use crate::syntax::syntax;
use crate::{Constraint, Kind, OperandConstraints};

/// The names of the [properties](clave_ir::key::PROPERTIES) that the dialect's operations have.
pub mod key {
    use clave_ir::{Name, name};

    /// On `own.extract` and `own.field`: the index of the field, an `i64`.
    pub fn index() -> Name {
        name!("index")
    }

    /// On `own.field`: the object's fields, as a tuple type.
    pub fn layout() -> Name {
        name!("layout")
    }

    /// On `own.field`: a unit that promises that the field never changes.
    pub fn immutable() -> Name {
        name!("immutable")
    }

    /// On `own.alloc`: the symbol of a function that borrows the object just before it is freed.
    pub fn destructor() -> Name {
        name!("destructor")
    }
}

const LIFETIME: Effects = Effects::WRITE.union(Effects::ALLOCATE).union(Effects::UNDEFINED);
const PROJECTION: Effects = Effects::READ.union(Effects::UNDEFINED);
const MEMORY: Effects = LIFETIME.union(Effects::READ);
/// A destructor may do anything.
const RELEASE: Effects = Effects::WORST;
const NOTHING: Effects = Effects::empty();

macro_rules! operations {
    ($($(#[$doc:meta])* $variant:ident $name:literal $effects:ident $($extra:ident)?;)*) => {
        /// An operation of the dialect.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum OwnOp {
            $($(#[$doc])* $variant,)*
        }

        static DEFINITIONS: [Definition; [$($name),*].len()] = [$(Definition {
            op: OwnOp::$variant,
            info: OpInfo { mlir: $name, effects: $effects, traits: Traits::UNIQUE$(.union(Traits::$extra))?, ..OpInfo::PURE },
            interfaces: &[&OwnOp::$variant, &CONSTRAINTS, &syntax(OwnOp::$variant)],
        }),*];

        pub(crate) static ALL: &[&dyn OpDefinition] = &[$(&DEFINITIONS[OwnOp::$variant as usize]),*];
    };
}

operations! {
    /// A new object that takes over its operands as fields.
    Alloc "own.alloc" MEMORY;
    /// One more owner of the operand.
    Copy "own.copy" MEMORY;
    /// Consumes the operand. An object goes with its last owner.
    Destroy "own.destroy" RELEASE;
    /// The operand under a new name.
    Move "own.move" LIFETIME;
    /// Opens a scope in which the operand is guaranteed.
    BeginBorrow "own.begin_borrow" LIFETIME;
    /// Ends a borrow scope.
    EndBorrow "own.end_borrow" LIFETIME;
    /// The operand, without any claim on it.
    Unowned "own.unowned" PROJECTION;
    /// A tuple of the operands.
    Tuple "own.tuple" LIFETIME;
    /// One field of a guaranteed tuple.
    Extract "own.extract" PROJECTION;
    /// All fields of a tuple.
    Destructure "own.destructure" LIFETIME;
    /// An optional that holds the operand.
    Some "own.some" LIFETIME;
    /// An optional that holds nothing. It is trivial, whatever its type.
    None "own.none" NOTHING;
    /// Takes the first edge if the optional holds a payload, which is the result there, and else
    /// the second.
    Switch "own.switch" LIFETIME TERMINATOR;
    /// The address of a field of a guaranteed object.
    Field "own.field" PROJECTION;
    /// The trivial value at an address.
    Load "own.load" PROJECTION;
    /// A copy of the value at an address.
    LoadCopy "own.load_copy" MEMORY;
    /// Moves the value out of an address, which is left empty.
    LoadTake "own.load_take" MEMORY;
    /// Opens a scope in which the value at an address is guaranteed.
    LoadBorrow "own.load_borrow" MEMORY;
    /// `value, address`: writes a trivial value.
    Store "own.store" MEMORY;
    /// `value, address`: moves a value into an empty field.
    StoreInit "own.store_init" MEMORY;
    /// `value, address`: moves a value into a field, and destroys the old one.
    StoreAssign "own.store_assign" RELEASE;
}

impl OwnOp {
    /// What `op` is, if it belongs to the dialect.
    #[inline]
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        body.opcode(op).interface().copied()
    }

    /// The operation that defines `value`, if it is one of this sort.
    pub(crate) fn defining(body: &Body, value: Value, sort: Self) -> Option<Op> {
        body.defining_op(value).filter(|&op| Self::of(body, op) == Some(sort))
    }

    /// The opcode.
    pub fn opcode(self) -> Opcode {
        Opcode::of(&DEFINITIONS[self as usize])
    }

    /// The operator with these properties, whose names are in [`key`].
    pub fn with_properties(self, properties: &[(Name, Attr)]) -> Operator {
        Operator::from(self).with_attribute(clave_ir::key::PROPERTIES, Attributes::new(properties))
    }

    /// Whether an owned operand becomes owned results, and a guaranteed one guaranteed results.
    pub(crate) fn forwards(self) -> bool {
        matches!(self, Self::Tuple | Self::Destructure | Self::Some | Self::Switch)
    }

    /// Whether its result is a borrow scope.
    pub(crate) fn opens_scope(self) -> bool {
        matches!(self, Self::BeginBorrow | Self::LoadBorrow)
    }

    /// Whether it changes the memory at its last operand.
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::LoadTake | Self::Store | Self::StoreInit | Self::StoreAssign)
    }
}

impl From<OwnOp> for Operator {
    fn from(op: OwnOp) -> Self {
        Self::new(op.opcode())
    }
}

/// The properties of `op`.
pub(crate) fn properties(body: &Body, op: Op) -> Attributes {
    body.operator(op)
        .attributes
        .get(clave_ir::key::PROPERTIES)
        .map_or(Attributes::EMPTY, Attr::entries)
}

static CONSTRAINTS: OperandConstraints = OperandConstraints(|body, op, index| {
    let Some(sort) = OwnOp::of(body, op) else { return Constraint::TRIVIAL };
    match sort {
        OwnOp::Copy => Constraint::ANY,
        OwnOp::BeginBorrow | OwnOp::Unowned => Constraint::INSPECT,
        OwnOp::Alloc | OwnOp::Destroy | OwnOp::Move => Constraint::CONSUME,
        OwnOp::EndBorrow => Constraint::END_SCOPE,
        OwnOp::Store | OwnOp::StoreInit | OwnOp::StoreAssign if index == 0 => Constraint::CONSUME,
        OwnOp::Tuple if Kind::of_type(body.type_of(body.result(op))) == Kind::Owned => {
            Constraint::CONSUME
        }
        OwnOp::Destructure | OwnOp::Some | OwnOp::Switch => {
            Constraint { owned: Constraint::CONSUME.owned, ..Constraint::BORROW }
        }
        _ => Constraint::BORROW,
    }
});

struct Definition {
    op: OwnOp,
    info: OpInfo,
    interfaces: &'static [&'static (dyn Any + Sync)],
}

impl OpDefinition for Definition {
    fn info(&self) -> &OpInfo {
        &self.info
    }

    fn verify(&self, verifier: &mut Verifier<'_>, op: Op) {
        verifier.record(signature::check(verifier, op, self.op));
    }

    fn lower(&self, editor: &mut Editor, op: Op, declarations: &dyn Declarations) {
        crate::lower::lower(&mut Emitter::new(editor, op, declarations), self.op);
    }

    fn interfaces(&self) -> &[&(dyn Any + Sync)] {
        self.interfaces
    }
}
