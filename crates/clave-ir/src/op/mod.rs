//! What an operation is, apart from its operands and its place.

mod details;
mod info;
mod table;

pub use details::{Align, AtomicOrdering, Flags, Predicate, Spelling};
pub use info::{Effects, OpInfo, Shape, Traits};
pub use table::Opcode;

use crate::{Attr, Attributes, Name, Type};

/// An opcode with everything that qualifies it. Two operations with equal operators and operands
/// compute the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Operator {
    /// The meaning.
    pub opcode: Opcode,
    /// Promises and modifiers.
    pub flags: Flags,
    /// What a comparison asks.
    pub predicate: Option<Predicate>,
    /// The alignment of an access, an allocation or a symbol.
    pub align: Option<Align>,
    /// The ordering of an atomic operation.
    pub ordering: AtomicOrdering,
    /// Which MLIR dialect spells the opcode, where several can.
    pub spelling: Spelling,
    /// The type that the operation is about: what is allocated or indexed, or a signature.
    /// Otherwise `void`.
    pub subject: Type,
    /// Everything else. See [`key`](crate::key).
    pub attributes: Attributes,
}

impl Operator {
    /// The bare opcode.
    pub const fn new(opcode: Opcode) -> Self {
        Self {
            opcode,
            flags: Flags::empty(),
            predicate: None,
            align: None,
            ordering: AtomicOrdering::NotAtomic,
            spelling: Spelling::Default,
            subject: Type::VOID,
            attributes: Attributes::EMPTY,
        }
    }

    /// A comparison of integers, pointers or floats.
    pub const fn compare(predicate: Predicate) -> Self {
        let opcode = if predicate.is_float() { Opcode::FloatCompare } else { Opcode::IntCompare };
        Self { predicate: Some(predicate), ..Self::new(opcode) }
    }

    /// This operator with more flags.
    pub const fn with_flags(self, flags: Flags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }

    /// This operator about another type.
    pub const fn with_subject(self, subject: Type) -> Self {
        Self { subject, ..self }
    }

    /// This operator with another alignment.
    pub const fn with_align(self, align: Align) -> Self {
        Self { align: Some(align), ..self }
    }

    /// This operator with one more attribute.
    pub fn with_attribute(self, key: Name, value: impl Into<Attr>) -> Self {
        Self { attributes: self.attributes.with(key, value), ..self }
    }

    /// Whether an access is neither volatile nor atomic.
    pub fn is_plain(&self) -> bool {
        !self.flags.contains(Flags::VOLATILE) && self.ordering == AtomicOrdering::NotAtomic
    }
}

impl From<Opcode> for Operator {
    fn from(opcode: Opcode) -> Self {
        Self::new(opcode)
    }
}
