//! A row of a dialect's table, and the definition that is made of it.

use std::any::Any;

use clave_ir::lower::Emitter;
use clave_ir::{
    Attr, Body, Constant, Declarations, Editor, Effects, Flags, Folded, Name, Op, OpDefinition,
    OpInfo, Opcode, Operator, Traits, Type, key,
};
use clave_mlir::attributes::{dictionary, int_array};
use clave_mlir::types::is_memref;
use clave_mlir::{Rule, Syntax};
use smallvec::SmallVec;

pub(crate) const READS: Effects = Effects::READ.union(Effects::UNDEFINED);
pub(crate) const WRITES: Effects = Effects::WRITE.union(Effects::UNDEFINED);
pub(crate) const UPDATES: Effects = READS.union(WRITES);

/// The syntax of a terminator that hands over any values.
pub(crate) const YIELD: Syntax = Syntax::new("values*: V").format("attr-dict{ %values : V}");

/// What is known about an operation.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub syntax: Syntax,
    effects: Effects,
    traits: Traits,
    /// Whether it touches memory only through its operands, and so not at all on tensors.
    is_pure_on_tensors: bool,
    fold: fn(&Body, Op) -> Option<Folded>,
    canonicalize: fn(&mut Editor, Op),
}

/// An operation with no effects that has a custom form.
pub(crate) const fn row(signature: &'static str, format: &'static str) -> Row {
    Row::new(Syntax::new(signature).format(format))
}

impl Row {
    /// An operation with no effects.
    pub const fn new(syntax: Syntax) -> Self {
        Self {
            syntax,
            effects: Effects::empty(),
            traits: Traits::empty(),
            is_pure_on_tensors: false,
            fold: |_, _| None,
            canonicalize: |_, _| {},
        }
    }

    pub const fn properties(self, properties: &'static [clave_mlir::Property]) -> Self {
        Self { syntax: self.syntax.properties(properties), ..self }
    }

    /// With one region, which runs as a part of it.
    pub const fn region(self) -> Self {
        Self { syntax: self.syntax.regions(1), ..self }.traits(Traits::STRUCTURED)
    }

    pub const fn rule(self, rule: Rule) -> Self {
        Self { syntax: self.syntax.rule(rule), ..self }
    }

    pub const fn effects(self, effects: Effects) -> Self {
        Self { effects, ..self }
    }

    /// With these effects, but none on memory if no operand is a buffer.
    pub const fn on_buffers(self, effects: Effects) -> Self {
        Self { effects, is_pure_on_tensors: true, ..self }
    }

    pub const fn traits(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    pub const fn fold(self, fold: fn(&Body, Op) -> Option<Folded>) -> Self {
        Self { fold, ..self }
    }

    pub const fn canonicalize(self, canonicalize: fn(&mut Editor, Op)) -> Self {
        Self { canonicalize, ..self }
    }
}

type Interfaces = &'static [&'static (dyn Any + Sync)];

pub(crate) struct Operation {
    info: OpInfo,
    row: Row,
    interfaces: Interfaces,
}

impl Operation {
    pub const fn new(name: &'static str, row: Row, interfaces: Interfaces) -> Self {
        let info = OpInfo {
            mlir: name,
            flags: Flags::FAST,
            effects: row.effects,
            traits: row.traits,
            ..OpInfo::PURE
        };
        Self { info, row, interfaces }
    }
}

impl OpDefinition for Operation {
    fn info(&self) -> &OpInfo {
        &self.info
    }

    fn effects(&self, body: &Body, op: Op) -> Effects {
        let has_buffer = || body.operands(op).iter().any(|&value| is_memref(body.type_of(value)));
        if self.row.is_pure_on_tensors && !has_buffer() {
            return self.row.effects - Effects::READ - Effects::WRITE;
        }
        self.row.effects
    }

    fn fold(&self, body: &Body, op: Op, _: &[Option<&Constant>]) -> Option<Folded> {
        (self.row.fold)(body, op)
    }

    fn canonicalize(&self, editor: &mut Editor, op: Op) {
        (self.row.canonicalize)(editor, op);
    }

    fn lower(&self, editor: &mut Editor, op: Op, declarations: &dyn Declarations) {
        let emitter = &mut Emitter::new(editor, op, declarations);
        if emitter.block_of(op).is_some()
            && let Err(reason) = crate::passes::lower(emitter)
        {
            emitter.refuse(reason);
        }
    }

    fn interfaces(&self) -> &[&(dyn Any + Sync)] {
        self.interfaces
    }
}

/// The definition of the operation called `$name`, with more interfaces than its syntax.
macro_rules! definition {
    ($name:expr, $row:expr, $($interface:expr),+) => {{
        use $crate::operation::Operation;
        const ROW: $crate::operation::Row = $row;
        static DEFINITION: Operation = Operation::new($name, ROW, &[&ROW.syntax, $(&$interface),+]);
        &DEFINITION
    }};
}

/// Declares the operations of a dialect: an enum of them, and their definitions as `OPERATIONS`.
macro_rules! operations {
    ($enum:ident, $dialect:literal; $($variant:ident $name:literal: $row:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub(crate) enum $enum {
            $($variant,)*
        }

        const OPERATIONS: &[&dyn clave_ir::OpDefinition] =
            &[$($crate::operation::definition!(concat!($dialect, ".", $name), $row, $enum::$variant)),*];

        impl $enum {
            /// What `op` is, if it belongs to the dialect.
            pub fn of(body: &clave_ir::Body, op: clave_ir::Op) -> Option<Self> {
                body.opcode(op).interface().copied()
            }

            /// The operation that defines `value`, if it is of this kind.
            #[allow(dead_code, reason = "not every dialect looks for its own operations")]
            pub fn defining(self, body: &clave_ir::Body, value: clave_ir::Value) -> Option<clave_ir::Op> {
                body.defining_op(value).filter(|&op| Self::of(body, op) == Some(self))
            }
        }

        impl From<$enum> for clave_ir::Opcode {
            fn from(kind: $enum) -> Self {
                static OPCODES: std::sync::LazyLock<Vec<clave_ir::Opcode>> = std::sync::LazyLock::new(|| {
                    OPERATIONS.iter().copied().map(clave_ir::Opcode::of).collect()
                });
                OPCODES[kind as usize]
            }
        }
    };
}

pub(crate) use {definition, operations};

/// The operator of `opcode` with these properties.
pub(crate) fn operator(opcode: impl Into<Opcode>, properties: &[(&str, Attr)]) -> Operator {
    with_properties(Operator::new(opcode.into()), properties)
}

/// `operator` with these properties, in place of those of the same names.
pub(crate) fn with_properties(operator: Operator, properties: &[(&str, Attr)]) -> Operator {
    if properties.is_empty() {
        return operator;
    }
    let old = operator.attributes.get(key::PROPERTIES).unwrap_or(Attr::UNIT).entries();
    let mut entries = SmallVec::<[(Name, Attr); 8]>::from_slice(old.entries());
    for &(name, value) in properties {
        let name = Name::new(name);
        entries.retain(|entry| entry.0 != name);
        entries.push((name, value));
    }
    operator.with_attribute(key::PROPERTIES, dictionary(&entries))
}

/// The property that says how many operands each group of a signature has.
pub(crate) fn group_sizes(sizes: &[usize]) -> (&'static str, Attr) {
    ("operandSegmentSizes", int_array(Type::I32, sizes.iter().map(|&size| size as i64)))
}

/// The opcode of an operation that `clave-mlir` defines.
pub(crate) fn standard(name: &str) -> Opcode {
    clave_mlir::opcode(name).unwrap_or_else(|| panic!("there is no operation `{name}`"))
}
