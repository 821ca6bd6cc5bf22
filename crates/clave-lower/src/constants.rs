//! Lowers constants. The elements of a `dense`, `sparse` or `dense_resource` attribute
//! become arrays and vectors.

use clave_ir::lower::{Emitter, lowered_constant, lowered_type};
use clave_ir::{Attr, Constant, ConstantKind, Declarations, Type};
use clave_mlir::attributes::{as_typed, is_dense, stored_elements, typed};
use clave_mlir::types::{self, with_element};

use crate::query::{Outcome, Query};
use crate::types::require_lowerable;

/// The most elements that one value other than zero is spread over.
const LARGEST_SPLAT: u64 = 1 << 28;

/// Takes a constant out of its block.
pub(crate) fn lower(emitter: &mut Emitter<'_>) -> Outcome {
    if emitter.operator(emitter.op).is_refused() {
        return Ok(());
    }
    let [value] = emitter.exactly()?;
    require_lowerable(emitter.type_of(value), emitter.declarations)?;
    if let Some(&Constant { ty, kind: ConstantKind::Other(attr) }) = emitter.as_constant(value)
        && types::is_vector(ty)
        && !is_dense(attr)
    {
        lowered_elements(attr, emitter.declarations)?;
    }
    emitter.becomes(value)
}

/// `constant` with its lowered type.
pub(crate) fn lowered(constant: &Constant, declarations: &dyn Declarations) -> Constant {
    if let ConstantKind::Other(attr) = constant.kind
        && let Ok(known) = dense(attr, lowered_type(constant.ty, declarations), declarations)
    {
        return known;
    }
    lowered_constant(constant, declarations)
}

/// The constant of the lowered type `ty` that has the elements of `dense`.
pub(crate) fn dense(dense: Attr, ty: Type, declarations: &dyn Declarations) -> Outcome<Constant> {
    let values = lowered_elements(dense, declarations)?;
    if values.iter().all(Constant::is_zero) {
        return Ok(Constant::zero(ty));
    }
    if let [value] = &values[..] {
        if leaf_count(ty) > LARGEST_SPLAT {
            return Err(format!("it repeats one value more than {LARGEST_SPLAT} times"));
        }
        return Ok(splat(value, ty));
    }
    let constant = fill(ty, &mut values.into_iter());
    Ok(constant.ok_or("its elements do not fit its type")?)
}

fn lowered_elements(dense: Attr, declarations: &dyn Declarations) -> Outcome<Vec<Constant>> {
    let (literal, shaped) = as_typed(dense).ok_or("its value is no list of elements")?;
    let written = types::element(shaped);
    // An integer with a sign is read as the signless one of its width.
    let element =
        if written == Type::INDEX { written } else { lowered_type(written, declarations) };
    let values = stored_elements(typed(literal, with_element(shaped, element)))?;
    if element != Type::INDEX {
        return Ok(values);
    }
    Ok(values.iter().map(|value| lowered_constant(value, declarations)).collect())
}

fn leaf_count(ty: Type) -> u64 {
    match ty.member_count().zip(ty.member(0)) {
        Some((count, member)) => count.saturating_mul(leaf_count(member)),
        None => 1,
    }
}

fn splat(value: &Constant, ty: Type) -> Constant {
    let Some(member) = ty.member(0) else { return value.clone() };
    let member = splat(value, member);
    let kind = if ty.is_vector() {
        ConstantKind::Splat(member.into())
    } else {
        ConstantKind::Aggregate(vec![member; ty.member_count().unwrap_or(0) as usize].into())
    };
    Constant { ty, kind }
}

fn fill(ty: Type, values: &mut impl Iterator<Item = Constant>) -> Option<Constant> {
    let Some(count) = ty.member_count() else {
        return values.next().filter(|value| value.ty == ty);
    };
    let members = (0..count).map(|index| fill(ty.member(index)?, values)).collect::<Option<_>>()?;
    Some(Constant { ty, kind: ConstantKind::Aggregate(members) })
}
