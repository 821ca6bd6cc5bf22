//! Attributes: deduplicated facts that have no operands.

mod dictionary;
pub mod key;
pub mod node;

use std::fmt;

pub use dictionary::Attributes;

use crate::fingerprint::digest;
use crate::intern::{Store, count_bytes, leak};
use crate::{Constant, Name, Symbol, Type};

static ATTRS: Store<AttrKind<'static>> = Store::new();

/// An interned attribute value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attr(u32);

/// What an [`Attr`] is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AttrKind<'a> {
    /// Mere presence.
    Unit,
    /// A number without a type.
    Int(i64),
    /// A string.
    String(Name),
    /// A keyword, or any other text that is printed as it was written.
    Text(Name),
    /// A type.
    Type(Type),
    /// A typed constant.
    Constant(&'a Constant),
    /// A reference to a symbol, which keeps it alive.
    Symbol(Symbol),
    /// A sequence. A metadata tuple that is resolved by content is one.
    List(&'a [Attr]),
    /// A dictionary.
    Dictionary(Attributes),
    /// A named constructor with its arguments, such as `range(i32 0, 4)` or
    /// `!DIExpression(DW_OP_deref)`.
    Tagged(Name, &'a [Attr]),
    /// The nth [`Reference`](crate::Reference) that the source map holds for the operation's
    /// origin. It stands for metadata that has identity or line numbers, and means nothing on an
    /// operation with another origin.
    Opaque(u32),
}

impl Attr {
    /// [`AttrKind::Unit`].
    pub const UNIT: Self = Self(u32::MAX);
    const FIRST_OPAQUE: u32 = 1 << 31;

    /// The one attribute of this kind.
    pub fn new(kind: AttrKind<'_>) -> Self {
        let intern = |make: &dyn Fn() -> AttrKind<'static>| {
            Self(ATTRS.intern(kind, |stored| *stored == kind, make))
        };
        match kind {
            AttrKind::Unit => Self::UNIT,
            AttrKind::Opaque(index) => Self::opaque(index),
            AttrKind::Int(value) => intern(&|| AttrKind::Int(value)),
            AttrKind::String(text) => intern(&|| AttrKind::String(text)),
            AttrKind::Text(text) => intern(&|| AttrKind::Text(text)),
            AttrKind::Type(ty) => intern(&|| AttrKind::Type(ty)),
            AttrKind::Symbol(symbol) => intern(&|| AttrKind::Symbol(symbol)),
            AttrKind::Dictionary(entries) => intern(&|| AttrKind::Dictionary(entries)),
            AttrKind::Constant(constant) => intern(&|| {
                count_bytes(constant.heap_bytes());
                AttrKind::Constant(&leak(std::slice::from_ref(constant))[0])
            }),
            AttrKind::List(items) => intern(&|| AttrKind::List(leak(items))),
            AttrKind::Tagged(tag, items) => intern(&|| AttrKind::Tagged(tag, leak(items))),
        }
    }

    /// [`AttrKind::Opaque`].
    pub const fn opaque(index: u32) -> Self {
        Self(Self::FIRST_OPAQUE + index)
    }

    /// [`AttrKind::Int`].
    pub fn int(value: i64) -> Self {
        Self::new(AttrKind::Int(value))
    }

    /// [`AttrKind::String`].
    pub fn string(text: impl AsRef<[u8]>) -> Self {
        Self::new(AttrKind::String(Name::new(text)))
    }

    /// [`AttrKind::Text`].
    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self::new(AttrKind::Text(Name::new(text)))
    }

    /// [`AttrKind::List`].
    pub fn list(items: &[Attr]) -> Self {
        Self::new(AttrKind::List(items))
    }

    /// What the attribute is made of.
    #[inline]
    pub fn kind(self) -> AttrKind<'static> {
        match self {
            Self::UNIT => AttrKind::Unit,
            Self(id @ Self::FIRST_OPAQUE..) => AttrKind::Opaque(id - Self::FIRST_OPAQUE),
            Self(id) => *ATTRS.get(id),
        }
    }

    #[inline]
    pub(crate) fn digest(self) -> u64 {
        // The other handles hold their content.
        if self.0 < Self::FIRST_OPAQUE { ATTRS.digest(self.0, digest) } else { self.0.into() }
    }

    /// Whether this is [`AttrKind::Opaque`].
    #[inline]
    pub fn is_opaque(self) -> bool {
        self.0 >= Self::FIRST_OPAQUE && self != Self::UNIT
    }

    /// The number, whether or not it has a type.
    pub fn as_int(self) -> Option<i64> {
        match self.kind() {
            AttrKind::Int(value) => Some(value),
            AttrKind::Constant(constant) => constant.as_int()?.to_i64(),
            _ => None,
        }
    }

    /// The string or keyword.
    pub fn as_name(self) -> Option<Name> {
        if let AttrKind::String(name) | AttrKind::Text(name) = self.kind() {
            Some(name)
        } else {
            None
        }
    }

    /// The type.
    pub fn as_type(self) -> Option<Type> {
        if let AttrKind::Type(ty) = self.kind() { Some(ty) } else { None }
    }

    /// The constant.
    pub fn as_constant(self) -> Option<&'static Constant> {
        if let AttrKind::Constant(constant) = self.kind() { Some(constant) } else { None }
    }

    /// The items of a list or the arguments of a constructor. Other attributes have none.
    pub fn items(self) -> &'static [Attr] {
        if let AttrKind::List(items) | AttrKind::Tagged(_, items) = self.kind() {
            items
        } else {
            &[]
        }
    }

    /// The entries of a dictionary. Other attributes have none.
    pub fn entries(self) -> Attributes {
        if let AttrKind::Dictionary(entries) = self.kind() { entries } else { Attributes::EMPTY }
    }
}

impl From<Type> for Attr {
    fn from(ty: Type) -> Self {
        Self::new(AttrKind::Type(ty))
    }
}

impl From<Symbol> for Attr {
    fn from(symbol: Symbol) -> Self {
        Self::new(AttrKind::Symbol(symbol))
    }
}

impl From<&Constant> for Attr {
    fn from(constant: &Constant) -> Self {
        Self::new(AttrKind::Constant(constant))
    }
}

impl From<Attributes> for Attr {
    fn from(entries: Attributes) -> Self {
        Self::new(AttrKind::Dictionary(entries))
    }
}

impl fmt::Debug for Attr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(formatter)
    }
}
