//! How other crates add operations.

use std::any::Any;
use std::fmt;

use rustc_hash::FxHashMap;

use crate::intern::Store;
use crate::verify::Verifier;
use crate::{
    Body, Constant, Declarations, Editor, Effects, Name, Op, OpInfo, Opcode, Operator, Value,
};

static DIALECT_OPS: Store<(Name, Option<&'static dyn OpDefinition>)> = Store::new();

/// The answers that an operation from another crate gives to the verifier and the passes.
pub trait OpDefinition: Sync {
    /// The operation's row. Its `mlir` column is the name, such as `toy.add`.
    fn info(&self) -> &OpInfo;

    /// Reports what is wrong with `op`, beyond what its shape and traits say.
    fn verify(&self, _verifier: &mut Verifier<'_>, _op: Op) {}

    /// Those of the row's effects that `op` has, as when they depend on the types of its operands.
    fn effects(&self, _body: &Body, _op: Op) -> Effects {
        self.info().effects
    }

    /// The one result of `op` without running it, given those operands that are known. It creates
    /// no operation.
    fn fold(&self, _body: &Body, _op: Op, _operands: &[Option<&Constant>]) -> Option<Folded> {
        None
    }

    /// For a decoration: what it makes of its host, given its constant operands. The
    /// [header](crate::Declaration) of a decorated item is the result, so passes act on a
    /// decoration without knowing its kind.
    fn decorate(&self, host: Operator, _operands: &[&Constant]) -> Operator {
        host
    }

    /// Rewrites `op` into a simpler form, if it has one.
    fn canonicalize(&self, _editor: &mut Editor, _op: Op) {}

    /// Replaces `op` with operations that are closer to LLVM's. One that stays is reported as
    /// impossible to lower.
    fn lower(&self, _editor: &mut Editor, _op: Op, _declarations: &dyn Declarations) {}

    /// Answers to questions that other crates ask, such as the operation's syntax. Each is found by
    /// its type.
    fn interfaces(&self) -> &[&(dyn Any + Sync)] {
        &[]
    }
}

/// What an operation folds to.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Folded {
    /// A constant.
    Constant(Constant),
    /// A value that is available at the operation.
    Value(Value),
}

/// The identity of an operation that is not built in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DialectOp([u8; 3]);

impl DialectOp {
    fn new(name: Name, definition: Option<&'static dyn OpDefinition>) -> Self {
        let row = |definition: Option<&dyn OpDefinition>| {
            definition.map(|found| std::ptr::from_ref(found.info()))
        };
        let matches = |stored: &(Name, _)| stored.0 == name && row(stored.1) == row(definition);
        let [low, middle, high, overflow] =
            DIALECT_OPS.intern(name, matches, || (name, definition)).to_le_bytes();
        assert_eq!(overflow, 0, "there are more than 16 million kinds of operation");
        Self([low, middle, high])
    }

    fn entry(self) -> (Name, Option<&'static dyn OpDefinition>) {
        let [low, middle, high] = self.0;
        *DIALECT_OPS.get(u32::from_le_bytes([low, middle, high, 0]))
    }

    pub(crate) fn info(self) -> &'static OpInfo {
        self.entry().1.map_or(&OpInfo::UNKNOWN, |definition| definition.info())
    }
}

impl fmt::Debug for DialectOp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entry().0.fmt(formatter)
    }
}

impl Opcode {
    /// The opcode of a dialect's operation. The definition must be a `static`, since its address is
    /// its identity.
    pub fn of(definition: &'static dyn OpDefinition) -> Self {
        Self::Dialect(DialectOp::new(Name::new(definition.info().mlir), Some(definition)))
    }

    /// The opcode of an operation that nothing defines. It has the worst effects.
    pub fn unknown(name: Name) -> Self {
        Self::Dialect(DialectOp::new(name, None))
    }

    /// The definition behind a dialect's opcode.
    pub fn definition(self) -> Option<&'static dyn OpDefinition> {
        if let Self::Dialect(op) = self { op.entry().1 } else { None }
    }

    /// The answer of type `T` among the [definition's interfaces](OpDefinition::interfaces).
    pub fn interface<T: Any>(self) -> Option<&'static T> {
        find_interface(self.definition()?.interfaces())
    }

    /// A name that is unique to the opcode: MLIR's where there is one, and else LLVM's.
    pub fn name(self) -> Name {
        match (self, self.info()) {
            (Self::Dialect(op), _) => op.entry().0,
            (_, OpInfo { mlir: "", llvm, .. }) => Name::new(llvm),
            (_, OpInfo { mlir, .. }) => Name::new(mlir),
        }
    }
}

fn find_interface<T: Any>(interfaces: &'static [&'static (dyn Any + Sync)]) -> Option<&'static T> {
    interfaces.iter().find_map(|&interface| (interface as &dyn Any).downcast_ref())
}

/// A family of operations and types under one prefix.
pub struct Dialect {
    /// The prefix, without the dot.
    pub name: &'static str,
    /// The operations.
    pub ops: &'static [&'static dyn OpDefinition],
    /// Answers that concern the whole dialect, such as the syntax and lowering of its types.
    pub interfaces: &'static [&'static (dyn Any + Sync)],
}

impl Dialect {
    /// The interface of type `T`.
    pub fn interface<T: Any>(&self) -> Option<&'static T> {
        find_interface(self.interfaces)
    }
}

/// The [interface](Dialect::interfaces) that tells readers that all types of a dialect are
/// [linear](crate::Type::linear).
pub struct LinearTypes;

/// A set of dialects. A database knows the standard ones besides those that it is given, so the
/// default, which adds none, is what the `clave` command uses.
#[derive(Clone, Default)]
pub struct Dialects {
    dialects: Vec<&'static Dialect>,
    opcodes: FxHashMap<&'static [u8], Opcode>,
}

impl PartialEq for Dialects {
    fn eq(&self, other: &Self) -> bool {
        let address = |&dialect: &&'static Dialect| std::ptr::from_ref(dialect);
        self.dialects.iter().map(address).eq(other.dialects.iter().map(address))
    }
}

impl Eq for Dialects {}

impl fmt::Debug for Dialects {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.dialects.iter().map(|dialect| dialect.name)).finish()
    }
}

impl Dialects {
    /// These dialects and one more, unless it is among them.
    pub fn with(mut self, dialect: &'static Dialect) -> Self {
        if self.dialects.iter().any(|&known| std::ptr::eq(known, dialect)) {
            return self;
        }
        self.dialects.push(dialect);
        self.opcodes
            .extend(dialect.ops.iter().map(|&op| (op.info().mlir.as_bytes(), Opcode::of(op))));
        self
    }

    /// The dialects, in the order in which they were added.
    pub fn all(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    /// The [interface](Dialect::interface) of type `T` of each dialect that has one.
    pub fn interfaces<T: Any>(&self) -> impl Iterator<Item = &'static T> {
        self.dialects.iter().filter_map(|dialect| find_interface(dialect.interfaces))
    }

    /// The opcode that some dialect defines under `name`.
    pub fn opcode(&self, name: &[u8]) -> Option<Opcode> {
        self.opcodes.get(name).copied()
    }
}
