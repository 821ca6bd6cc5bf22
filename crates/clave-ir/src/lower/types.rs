//! The LLVM type that stands for each type, by MLIR's conventions.

use smallvec::SmallVec;

use super::Buffer;
use super::buffer::is_unranked;
use crate::{Constant, ConstantKind, Declarations, Type, TypeKind, limits};

/// The [interface](crate::Dialect::interfaces) by which a dialect lowers its types.
///
/// It is asked about the types of all dialects, and answers for its own. Its answer is lowered in
/// turn, so it may be a `memref` or an `index`. A type with no answer stays, and is reported as
/// impossible to lower.
pub struct TypeLowering(pub fn(Type, &dyn Declarations) -> Option<Type>);

/// What `ty` is once no dialect has more to say about it.
pub(super) fn resolved(mut ty: Type, declarations: &dyn Declarations) -> Type {
    for _ in 0..limits::NESTING {
        if !matches!(ty.kind(), TypeKind::Other { .. } | TypeKind::MemRef { layout: Some(_), .. }) {
            break;
        }
        let mut lowerings = declarations
            .dialects()
            .iter()
            .filter_map(|dialect| dialect.interface::<TypeLowering>());
        match lowerings.find_map(|lowering| lowering.0(ty, declarations)) {
            Some(next) => ty = next,
            None => break,
        }
    }
    ty
}

/// The integer type that `index` becomes: that of an offset from a pointer on the target.
pub fn index_type(declarations: &dyn Declarations) -> Type {
    Type::int(declarations.layout().index_width(0))
}

/// The type of a value of type `ty` after lowering. What cannot be lowered stays as it is.
pub fn lowered_type(ty: Type, declarations: &dyn Declarations) -> Type {
    let ty = resolved(ty, declarations);
    let lower = |ty| lowered_type(ty, declarations);
    match ty.kind() {
        TypeKind::Index => index_type(declarations),
        TypeKind::Function { .. } => Type::PTR,
        TypeKind::Vector { element, .. } => ty.with_scalar(lower(element)),
        TypeKind::Array { element, length } => Type::array(lower(element), length),
        TypeKind::Struct { fields, packed } => {
            let fields: SmallVec<[Type; 8]> = fields.iter().copied().map(lower).collect();
            Type::new(TypeKind::Struct { fields: &fields, packed })
        }
        TypeKind::MemRef { .. } => {
            Buffer::of(ty, declarations).map_or(ty, |buffer| buffer.descriptor_type())
        }
        _ if is_unranked(ty) => Type::structure(&[index_type(declarations), Type::PTR]),
        _ => ty,
    }
}

/// The signature of a function after lowering: a buffer is passed as its parts, and several results
/// as one structure.
pub fn lowered_signature(signature: Type, declarations: &dyn Declarations) -> Type {
    let lower = |ty| lowered_type(ty, declarations);
    let mut parameters = SmallVec::<[Type; 16]>::new();
    for &ty in signature.parameters() {
        match super::buffer::part_types(ty, declarations) {
            Some(parts) => parameters.extend(parts.into_iter().map(lower)),
            None => parameters.push(lower(ty)),
        }
    }
    let results: SmallVec<[Type; 4]> = signature.results().iter().copied().map(lower).collect();
    match results.len() {
        0 | 1 => Type::function(&parameters, &results, signature.is_variadic()),
        _ => Type::function(&parameters, &[Type::structure(&results)], signature.is_variadic()),
    }
}

/// `constant` with its lowered type.
pub fn lowered_constant(constant: &Constant, declarations: &dyn Declarations) -> Constant {
    let ty = lowered_type(constant.ty, declarations);
    let lower = |part| lowered_constant(part, declarations);
    let kind = match &constant.kind {
        _ if ty == constant.ty => constant.kind.clone(),
        ConstantKind::Int(value) if let Some(width) = ty.int_width() => {
            ConstantKind::Int(value.resize_signed(width))
        }
        ConstantKind::Aggregate(members) => {
            ConstantKind::Aggregate(members.iter().map(lower).collect())
        }
        ConstantKind::Splat(lane) => ConstantKind::Splat(lower(lane).into()),
        ConstantKind::Zero => return Constant::zero(ty),
        kind => kind.clone(),
    };
    Constant { ty, kind }
}
