//! Constant addresses.
//!
//! Nothing is assumed about a symbol: it may be null, or another name for a second one.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::{
    Constant, ConstantKind, DataLayout, Expression, Flags, Int, Opcode, Operator, Predicate,
    Spelling, Type, TypeKind,
};

/// The order of two pointers, if it is certain.
pub(super) fn order(
    predicate: Predicate,
    left: &Constant,
    right: &Constant,
    layout: DataLayout,
) -> Option<Ordering> {
    if left.ty.is_pointer() && left == right {
        return Some(Ordering::Equal);
    }
    let left = address(left, layout)?;
    let right = address(right, layout)?;
    Some(if predicate.is_signed() {
        left.compare_signed(&right)
    } else {
        left.compare_unsigned(&right)
    })
}

/// The bits of a pointer that is null or was made from an integer.
pub(super) fn address(pointer: &Constant, layout: DataLayout) -> Option<Int> {
    let space = pointer.ty.address_space().filter(|&space| layout.is_integral(space))?;
    match &pointer.kind {
        ConstantKind::Zero => Some(Int::zero(layout.pointer_width(space))),
        ConstantKind::Expression(cast) if cast.operator.opcode == Opcode::IntToPointer => {
            Some(cast.operands.first()?.as_int()?.resize_unsigned(layout.pointer_width(space)))
        }
        _ => None,
    }
}

/// The pointer with these bits.
pub(super) fn from_address(
    operator: &Operator,
    address: &Constant,
    result: Type,
) -> Option<Constant> {
    if address.as_int()?.is_zero() {
        return Some(Constant::zero(result));
    }
    expression(operator, Opcode::IntToPointer.into(), [address.clone()], result)
}

/// A `GetElementPtr`, as one step in bytes from a base that is not such a step itself.
pub(super) fn offset(
    operator: &Operator,
    mut base: &Constant,
    indices: &[&Constant],
    result: Type,
    layout: DataLayout,
) -> Option<Constant> {
    let index_type = Type::int(layout.index_width(result.address_space()?));
    let mut bytes = byte_offset(operator.subject, indices.iter().copied(), layout)?;
    let mut flags = operator.flags;
    if bytes == 0 || base.is_undefined() {
        return Some(base.clone());
    }
    if let ConstantKind::Expression(inner) = &base.kind
        && inner.operator.opcode == Opcode::GetElementPtr
    {
        let (inner_base, inner_indices) = inner.operands.split_first()?;
        bytes = bytes.checked_add(byte_offset(
            inner.operator.subject,
            inner_indices.iter(),
            layout,
        )?)?;
        flags &= inner.operator.flags & (Flags::IN_BOUNDS | Flags::NO_UNSIGNED_WRAP);
        base = inner_base;
        if bytes == 0 {
            return Some(base.clone());
        }
    }
    // The sum wraps at the width of an index, where the promises may no longer hold.
    if Int::from_i64(index_type.int_width()?, bytes).to_i64() != Some(bytes) {
        flags = Flags::empty();
    }
    let step = Operator::new(Opcode::GetElementPtr).with_subject(Type::I8).with_flags(flags);
    expression(operator, step, [base.clone(), Constant::integer(index_type, bytes)], result)
}

fn byte_offset<'a>(
    subject: Type,
    mut indices: impl Iterator<Item = &'a Constant>,
    layout: DataLayout,
) -> Option<i64> {
    let scaled = |index: i64, ty| index.checked_mul(layout.allocation_size(ty)?.try_into().ok()?);
    let Some(first) = indices.next() else { return Some(0) };
    let mut ty = subject;
    let mut bytes = scaled(first.as_int()?.to_i64()?, subject)?;
    for index in indices {
        let index = index.as_int()?.to_i64()?;
        let member = ty.member(index as u64)?;
        bytes = bytes.checked_add(match ty.structural_kind() {
            TypeKind::Array { .. } => scaled(index, member)?,
            _ => (*layout.field_offsets(ty)?.get(index as usize)?).try_into().ok()?,
        })?;
        ty = member;
    }
    Some(bytes)
}

/// An expression that stands for `original`, unless that is MLIR's, which has none.
fn expression<const N: usize>(
    original: &Operator,
    operator: Operator,
    operands: [Constant; N],
    ty: Type,
) -> Option<Constant> {
    if original.spelling != Spelling::Default {
        return None;
    }
    let expression = Expression { operator, operands: operands.into() };
    Some(Constant { ty, kind: ConstantKind::Expression(Arc::new(expression)) })
}
