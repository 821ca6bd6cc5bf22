//! How values are laid out.
//!
//! A reference or an address is a pointer, and a tuple a structure. An optional reference is a
//! pointer that may be null. Any other optional is its payload and a tag, and all zeros when empty.
//! So every reference in a value, whatever holds it, is either counted or null.

use clave_ir::Type;
use clave_ir::lower::TypeLowering;
use smallvec::SmallVec;

use crate::OwnType;
use crate::types::bare;

/// The members of a tagged optional.
pub(super) const PAYLOAD: i64 = 0;
pub(super) const TAG: i64 = 1;

pub(crate) static TYPES: TypeLowering = TypeLowering(|ty, _| {
    Some(match OwnType::of(ty)? {
        OwnType::Ref | OwnType::Address(_) => Type::PTR,
        OwnType::Guaranteed(inner) | OwnType::Unowned(inner) => inner,
        OwnType::Tuple(fields) => Type::structure(&fields),
        OwnType::Optional(_) if is_nullable_pointer(ty) => Type::PTR,
        OwnType::Optional(payload) => Type::structure(&[payload, Type::I1]),
    })
});

/// Whether `ty` is an optional that needs no tag.
pub(super) fn is_nullable_pointer(ty: Type) -> bool {
    matches!(OwnType::of(bare(ty)), Some(OwnType::Optional(payload)) if OwnType::of(payload) == Some(OwnType::Ref))
}

/// A reference within a value.
#[derive(Clone, Default)]
pub(super) struct Reference {
    /// The indices that lead to it in the lowered value.
    pub path: SmallVec<[i64; 4]>,
    pub may_be_null: bool,
}

/// The references in a value of type `ty`, in the order of its fields.
pub(super) fn references(ty: Type) -> Vec<Reference> {
    let mut found = Vec::new();
    collect(bare(ty), Reference::default(), &mut found);
    found
}

fn collect(ty: Type, mut place: Reference, found: &mut Vec<Reference>) {
    match OwnType::of(ty) {
        Some(OwnType::Ref) => found.push(place),
        Some(OwnType::Optional(payload)) => {
            place.path.extend((!is_nullable_pointer(ty)).then_some(PAYLOAD));
            collect(payload, Reference { may_be_null: true, ..place }, found);
        }
        Some(OwnType::Tuple(fields)) => {
            for (field, index) in fields.into_iter().zip(0..) {
                let mut inner = place.clone();
                inner.path.push(index);
                collect(field, inner, found);
            }
        }
        _ => {}
    }
}
