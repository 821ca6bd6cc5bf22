//! The dialect's types.

use clave_ir::{Attr, Type, TypeKind, name};
use smallvec::SmallVec;

/// The types of the fields of a tuple or an object.
pub(crate) type Fields = SmallVec<[Type; 4]>;

/// One of the dialect's types, taken apart. [`Type::from`] puts it together.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum OwnType {
    /// A counted reference to an object. As with LLVM's `ptr`, the operations say what the object
    /// holds.
    Ref,
    /// Several values as one.
    Tuple(Fields),
    /// A value, or nothing.
    Optional(Type),
    /// A value that something else keeps alive.
    Guaranteed(Type),
    /// A value that nothing is known to keep alive.
    Unowned(Type),
    /// The address of a field of this type, inside a borrowed object.
    Address(Type),
}

impl OwnType {
    /// The parts of `ty`, if it is one of the dialect's.
    #[inline]
    pub fn of(ty: Type) -> Option<Self> {
        let TypeKind::Other { name, parameters: [parameters @ .., _] } = ty.kind() else {
            return None;
        };
        if !ty.is_linear() {
            return None;
        }
        let word = name.bytes().strip_prefix(b"own.")?;
        Self::named(
            word,
            parameters.iter().map(|parameter| parameter.as_type()).collect::<Option<_>>()?,
        )
    }

    /// The type that is written `!own.word<parameters>`.
    pub(crate) fn named(word: &[u8], parameters: Fields) -> Option<Self> {
        match (word, &parameters[..]) {
            (b"ref", []) => Some(Self::Ref),
            (b"tuple", _) => Some(Self::Tuple(parameters)),
            (b"optional", &[payload]) => Some(Self::Optional(payload)),
            (b"guaranteed", &[value]) => Some(Self::Guaranteed(value)),
            (b"unowned", &[value]) => Some(Self::Unowned(value)),
            (b"address", &[field]) => Some(Self::Address(field)),
            _ => None,
        }
    }

    /// The types between its angle brackets.
    pub fn parameters(&self) -> &[Type] {
        match self {
            Self::Ref => &[],
            Self::Tuple(fields) => fields,
            Self::Optional(inner)
            | Self::Guaranteed(inner)
            | Self::Unowned(inner)
            | Self::Address(inner) => std::slice::from_ref(inner),
        }
    }
}

impl From<OwnType> for Type {
    fn from(ty: OwnType) -> Self {
        let name = match ty {
            OwnType::Ref => name!("own.ref"),
            OwnType::Tuple(_) => name!("own.tuple"),
            OwnType::Optional(_) => name!("own.optional"),
            OwnType::Guaranteed(_) => name!("own.guaranteed"),
            OwnType::Unowned(_) => name!("own.unowned"),
            OwnType::Address(_) => name!("own.address"),
        };
        Self::linear(
            name,
            &ty.parameters().iter().map(|&ty| Attr::from(ty)).collect::<SmallVec<[_; 4]>>(),
        )
    }
}

/// Whether a value of type `ty` holds a reference, or may once the generic code around it is
/// specialized.
pub(crate) fn is_managed(ty: Type) -> bool {
    holds(ty, &|part| {
        OwnType::of(part) == Some(OwnType::Ref) || generic_word(part) == Some(b"parameter")
    })
}

/// Whether `ty` mentions a type that is not known before specializing.
pub(crate) fn is_generic(ty: Type) -> bool {
    holds(pointee(ty), &|part| generic_word(part).is_some())
}

/// Whether `ty` mentions a generic type that stands for one in particular, so that its kind cannot
/// be guessed.
pub(crate) fn is_opaque(ty: Type) -> bool {
    holds(pointee(ty), &|part| generic_word(part).is_some_and(|word| word != b"parameter"))
}

fn generic_word(ty: Type) -> Option<&'static [u8]> {
    if let TypeKind::Other { name, .. } = ty.kind() {
        name.bytes().strip_prefix(b"gen.")
    } else {
        None
    }
}

fn pointee(ty: Type) -> Type {
    if let Some(OwnType::Address(field)) = OwnType::of(ty) { field } else { ty }
}

fn holds(ty: Type, is_wanted: &impl Fn(Type) -> bool) -> bool {
    match OwnType::of(ty) {
        Some(OwnType::Ref) | None => is_wanted(ty),
        Some(OwnType::Address(_)) => false,
        Some(outer) => outer.parameters().iter().any(|&inner| holds(inner, is_wanted)),
    }
}

/// Whether `ty` can be a field or a payload, which states no convention of its own.
pub(crate) fn is_storable(ty: Type) -> bool {
    !matches!(
        OwnType::of(ty),
        Some(OwnType::Guaranteed(_) | OwnType::Unowned(_) | OwnType::Address(_))
    )
}

/// Whether `ty` is that of an address.
pub(crate) fn is_address(ty: Type) -> bool {
    matches!(OwnType::of(ty), Some(OwnType::Address(_)))
}

/// `ty` without its convention.
pub(crate) fn bare(ty: Type) -> Type {
    if let Some(OwnType::Guaranteed(inner) | OwnType::Unowned(inner)) = OwnType::of(ty) {
        inner
    } else {
        ty
    }
}

/// The type of a borrowed value of the bare type `ty`. A trivial value needs no borrow.
pub(crate) fn borrowed(ty: Type) -> Type {
    if is_managed(ty) || is_opaque(ty) { OwnType::Guaranteed(ty).into() } else { ty }
}
