//! Hashes of content that are the same in every process of one build of the program.
//!
//! `Hash` will not do for that: an interned handle hashes its id, which depends on the order of
//! first use.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::{
    Attr, AttrKind, Attributes, Constant, ConstantKind, Declaration, Name, Opcode, Operator,
    Symbol, Type, TypeKind,
};

/// Something whose content can be hashed across processes.
pub trait Fingerprint {
    /// Writes all that tells this value from the others of its type.
    fn describe(&self, out: &mut Description);

    /// A hash that equal values share, in any process, and others do not.
    fn fingerprint(&self) -> u128 {
        let mut description = Description::default();
        self.describe(&mut description);
        description.fingerprint()
    }
}

/// The bytes that a fingerprint is made from.
#[derive(Default)]
pub struct Description(Vec<u8>);

impl Description {
    /// Adds a value that may hold interned handles.
    #[inline]
    pub fn add(&mut self, value: &(impl Fingerprint + ?Sized)) -> &mut Self {
        value.describe(self);
        self
    }

    /// Adds a value that holds no interned handle and no address.
    #[inline]
    pub fn plain(&mut self, value: impl Hash) -> &mut Self {
        value.hash(self);
        self
    }

    /// The fingerprint of all that was added.
    pub fn fingerprint(&self) -> u128 {
        xxh3_128(&self.0)
    }

    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.0.reserve(bytes);
    }
}

impl Hasher for Description {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_64(&self.0)
    }
}

/// The short hash that stands for an interned value in the description of another.
pub(crate) fn digest(value: &(impl Fingerprint + ?Sized)) -> u64 {
    Description::default().add(value).finish()
}

macro_rules! by_digest {
    ($($handle:ty),*) => {$(
        impl Fingerprint for $handle {
            #[inline]
            fn describe(&self, out: &mut Description) {
                out.plain(self.digest());
            }
        }
    )*};
}

by_digest!(Name, Type, Attr, Attributes);

impl<T: Fingerprint> Fingerprint for [T] {
    fn describe(&self, out: &mut Description) {
        out.plain(self.len());
        for item in self {
            out.add(item);
        }
    }
}

impl<T: Fingerprint> Fingerprint for Option<T> {
    fn describe(&self, out: &mut Description) {
        out.plain(self.is_some());
        if let Some(value) = self {
            out.add(value);
        }
    }
}

impl<A: Fingerprint, B: Fingerprint> Fingerprint for (A, B) {
    fn describe(&self, out: &mut Description) {
        out.add(&self.0).add(&self.1);
    }
}

impl Fingerprint for Symbol {
    fn describe(&self, out: &mut Description) {
        out.add(&self.stem()).plain(self.tag());
    }
}

impl Fingerprint for TypeKind<'_> {
    fn describe(&self, out: &mut Description) {
        out.plain(discriminant(self));
        match *self {
            Self::Void | Self::Index | Self::Label | Self::Metadata | Self::Token => out,
            Self::Int(number) | Self::Pointer(number) => out.plain(number),
            Self::Float(kind) => out.plain(kind),
            Self::Vector { element, length, scalable } => {
                out.add(&element).plain((length, scalable))
            }
            Self::Array { element, length } => out.add(&element).plain(length),
            Self::Struct { fields, packed } => out.add(fields).plain(packed),
            Self::Named { stem, ordinal, body } => out.add(&stem).plain(ordinal).add(&body),
            Self::Function { parameters, results, variadic } => {
                out.add(parameters).add(results).plain(variadic)
            }
            Self::MemRef { element, shape, layout, space } => {
                out.add(&element).plain(shape).add(&layout).add(&space)
            }
            Self::Other { name, parameters } => out.add(&name).add(parameters),
        };
    }
}

impl Fingerprint for AttrKind<'_> {
    fn describe(&self, out: &mut Description) {
        out.plain(discriminant(self));
        match *self {
            Self::Unit => out,
            Self::Int(number) => out.plain(number),
            Self::String(text) | Self::Text(text) => out.add(&text),
            Self::Type(ty) => out.add(&ty),
            Self::Constant(constant) => out.add(constant),
            Self::Symbol(symbol) => out.add(&symbol),
            Self::List(items) => out.add(items),
            Self::Dictionary(entries) => out.add(&entries),
            Self::Tagged(tag, items) => out.add(&tag).add(items),
            Self::Opaque(index) => out.plain(index),
        };
    }
}

impl Fingerprint for Constant {
    fn describe(&self, out: &mut Description) {
        out.add(&self.ty).plain(discriminant(&self.kind));
        match &self.kind {
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => out,
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => out.plain(bits),
            ConstantKind::Symbol(symbol) => out.add(symbol),
            ConstantKind::BlockAddress(symbol, label) => out.add(symbol).add(label),
            ConstantKind::Aggregate(members) => out.add(&members[..]),
            ConstantKind::Bytes(bytes) => out.plain(bytes),
            ConstantKind::Splat(lane) => out.add(&**lane),
            ConstantKind::Expression(expression) => {
                out.add(&expression.operator).add(&expression.operands[..])
            }
            ConstantKind::Other(attr) => out.add(attr),
        };
    }
}

impl Fingerprint for Operator {
    #[inline]
    fn describe(&self, out: &mut Description) {
        let Self { opcode, flags, predicate, align, ordering, spelling, subject, attributes } =
            self;
        out.plain(discriminant(opcode));
        if let Opcode::Dialect(_) = opcode {
            out.add(&opcode.name()).plain(opcode.definition().is_some());
        }
        let predicate = predicate.map_or(u8::MAX, |predicate| predicate as u8);
        let align = align.map_or(u8::MAX, |align| align.bytes().trailing_zeros() as u8);
        let small = u32::from_le_bytes([predicate, align, *ordering as u8, *spelling as u8]);
        out.plain((flags, small)).add(subject).add(attributes);
    }
}

impl Fingerprint for Declaration {
    fn describe(&self, out: &mut Description) {
        let Self { operator, defined, decorations } = self;
        out.add(operator).plain(defined).add(decorations);
    }
}
