//! The classes of types that LLVM's rules speak of.

use clave_ir::{Type, TypeKind, recent};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::subject::text;

/// The beginnings of the names of those target types that have a size.
const SIZED_TARGET_TYPES: [&str; 6] = [
    "spirv.",
    "dx.",
    "aarch64.svcount",
    "riscv.vector.tuple",
    "amdgcn.named.barrier",
    "llvm.test.",
];

/// Whether values of `ty` take a number of bytes, though perhaps one that the hardware decides.
#[inline]
pub(super) fn is_sized(ty: Type) -> bool {
    recent!(Type => bool, ty, |ty| !contains(ty, lacks_size))
}

fn lacks_size(ty: Type) -> bool {
    match ty.structural_kind() {
        TypeKind::Struct { fields, .. } => {
            fields.iter().any(|&field| is_scalable_vector(field))
                && fields.iter().any(|&field| field != fields[0])
        }
        TypeKind::Other { parameters: [name, ..], .. } => {
            !SIZED_TARGET_TYPES.iter().any(|start| text(*name).starts_with(start))
        }
        TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token => true,
        TypeKind::Function { .. } | TypeKind::Named { .. } => true,
        _ => false,
    }
}

/// Whether the hardware decides the size of `ty`.
pub(super) fn is_scalable(ty: Type) -> bool {
    recent!(Type => bool, ty, |ty| contains(ty, scales))
}

fn scales(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Other { parameters: [name, ..], .. } => {
            matches!(text(*name), "aarch64.svcount" | "riscv.vector.tuple")
        }
        _ => is_scalable_vector(ty),
    }
}

fn is_scalable_vector(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Vector { scalable: true, .. })
}

/// Whether `ty`, or a member at any depth, passes `test`.
fn contains(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    if !ty.is_aggregate() {
        return test(ty);
    }
    let mut pending = SmallVec::<[Type; 8]>::from_elem(ty, 1);
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        match ty.structural_kind() {
            _ if test(ty) => return true,
            TypeKind::Struct { fields, .. } => pending.extend(
                fields.iter().copied().filter(|&field| !field.is_aggregate() || seen.insert(field)),
            ),
            TypeKind::Array { element, .. } => pending.push(element),
            _ => {}
        }
    }
    false
}

/// Whether `ty` is `x86_amx`.
pub(super) fn is_tile(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Other { name, .. } if name.bytes() == b"x86_amx")
}

/// Whether only intrinsics may take or give `ty`.
pub(super) fn is_for_intrinsics(ty: Type) -> bool {
    ty == Type::TOKEN || ty == Type::METADATA || is_tile(ty)
}

pub(super) fn is_float(ty: Type) -> bool {
    ty.scalar().float_kind().is_some()
}

/// Whether `ty` holds only floats of one type, so that fast-math flags and `nofpclass` apply.
pub(super) fn holds_floats(mut ty: Type) -> bool {
    if let TypeKind::Struct { fields: fields @ [first, ..], .. } = ty.kind() {
        return is_float(*first) && fields.iter().all(|field| field == first);
    }
    while let TypeKind::Array { element, .. } = ty.kind() {
        ty = element;
    }
    is_float(ty)
}

/// The width of an integer or float, or of each lane.
pub(super) fn lane_width(ty: Type) -> u32 {
    let lane = ty.scalar();
    lane.int_width().or(lane.float_kind().map(|kind| kind.width())).unwrap_or(0)
}
