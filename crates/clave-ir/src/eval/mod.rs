//! The one constant evaluator, shared by folding and by constant propagation.
//!
//! An answer always refines the operation: it is one of the results that the LangRef allows. Where
//! an operand is `undef` and the result is not, the operand is read as zero.

mod aggregate;
mod cast;
mod float;
mod int;
mod pointer;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

use crate::{
    Constant, ConstantKind, DataLayout, Effects, Opcode, Operator, Shape, Type, TypeKind, key,
};

/// The one result of an operation on constants.
///
/// There is no answer if the operation is undefined behaviour, if the result is not known before
/// the program is linked or run, or if the opcode is not built in or does more than compute.
///
/// ```
/// use clave_ir::{Constant, DataLayout, Flags, Opcode, Operator, Type, eval};
///
/// let big = Constant::integer(Type::I8, 100);
/// let zero = Constant::zero(Type::I8);
/// let run = |operator, right| eval(&operator, &[&big, right], Type::I8, DataLayout::default());
/// let add = Operator::new(Opcode::Add);
/// assert_eq!(run(add, &big), Some(Constant::integer(Type::I8, -56)));
/// assert_eq!(run(add.with_flags(Flags::NO_SIGNED_WRAP), &big), Some(Constant::poison(Type::I8)));
/// assert_eq!(run(Opcode::UDiv.into(), &zero), None);
/// ```
pub fn eval(
    operator: &Operator,
    operands: &[&Constant],
    result: Type,
    layout: DataLayout,
) -> Option<Constant> {
    match (operator.opcode, operands) {
        (Opcode::Dialect(_), _) => None,
        (Opcode::Constant, &[value]) => Some(value.clone()),
        // A property that no field holds, such as a rounding mode, may change the result.
        _ if operator.attributes.has(key::PROPERTIES) => None,
        (Opcode::Freeze, &[value]) => freeze(value),
        (Opcode::Select, &[condition, ..]) if condition.ty == Type::I1 => {
            scalar(operator, operands, result, layout)
        }
        (Opcode::Bitcast, &[value]) => cast::bitcast(value, result, layout),
        (Opcode::GetElementPtr, [base, indices @ ..]) => {
            pointer::offset(operator, base, indices, result, layout)
        }
        (Opcode::ExtractValue, &[whole]) => aggregate::extract(whole, aggregate::path(operator)),
        (Opcode::InsertValue, &[whole, member]) => {
            aggregate::insert(whole, member, aggregate::path(operator))
        }
        (Opcode::ExtractElement, &[vector, index]) => aggregate::extract_lane(vector, index),
        (Opcode::InsertElement, &[vector, lane, index]) => {
            aggregate::insert_lane(vector, lane, index)
        }
        (Opcode::ShuffleVector, &[first, second, mask]) => {
            aggregate::shuffle(first, second, mask, result)
        }
        (opcode, _) if opcode != Opcode::Select && opcode.info().shape == Shape::Special => None,
        _ => match result.kind() {
            TypeKind::Vector { element, .. } => aggregate::build(result, |index| {
                let lanes = operands.iter().map(|operand| operand.member(index));
                let lanes = lanes.collect::<Option<SmallVec<[_; 3]>>>()?;
                scalar(operator, &lanes.iter().collect::<SmallVec<[_; 3]>>(), element, layout)
            }),
            TypeKind::Int(1..) | TypeKind::Index | TypeKind::Float(_) | TypeKind::Pointer(_) => {
                scalar(operator, operands, result, layout)
            }
            _ => None,
        },
    }
}

fn scalar(
    operator: &Operator,
    operands: &[&Constant],
    result: Type,
    layout: DataLayout,
) -> Option<Constant> {
    if let (Opcode::Select, &[condition, if_true, if_false]) = (operator.opcode, operands) {
        return select(condition, if_true, if_false);
    }
    if operands.iter().any(|operand| operand.is_undefined()) {
        return with_undefined_operand(operator, operands, result, layout);
    }
    if operands.iter().any(|operand| finish(operand, layout).is_some()) {
        return with_each(operator, operands, result, layout, |operand| finish(operand, layout));
    }
    match (operator.opcode.info().shape, operands) {
        (Shape::Int(_), _) => int::arithmetic(operator, operands, result),
        (Shape::Float(_), _) => float::arithmetic(operator.opcode, operands, result),
        (Shape::Cast, &[value]) => cast::convert(operator, value, result, layout),
        (Shape::Compare, &[left, right]) => {
            let order = match (&left.kind, &right.kind) {
                (ConstantKind::Int(left), ConstantKind::Int(right)) => {
                    return int::compare(operator, left, right);
                }
                (ConstantKind::Float(_), _) => float::order(left, right)?,
                _ => Some(pointer::order(operator.predicate?, left, right, layout)?),
            };
            Some(Constant::bool(operator.predicate?.holds(order)))
        }
        _ => None,
    }
}

fn with_undefined_operand(
    operator: &Operator,
    operands: &[&Constant],
    result: Type,
    layout: DataLayout,
) -> Option<Constant> {
    let divides = operator.opcode.info().effects.contains(Effects::UNDEFINED);
    if divides && operands.get(1)?.as_int()?.is_zero() {
        return None;
    }
    if operands.iter().any(|operand| operand.kind == ConstantKind::Poison) {
        return Some(Constant::poison(result));
    }
    if matches!(
        operator.opcode,
        Opcode::Add | Opcode::Sub | Opcode::Xor | Opcode::Trunc | Opcode::FNeg
    ) {
        return Some(Constant::undef(result));
    }
    with_each(operator, operands, result, layout, |operand| {
        if operand.is_undefined() { Some(Constant::zero(operand.ty)) } else { None }
    })
}

/// Evaluates with some operands replaced.
fn with_each(
    operator: &Operator,
    operands: &[&Constant],
    result: Type,
    layout: DataLayout,
    replace: impl Fn(&Constant) -> Option<Constant>,
) -> Option<Constant> {
    let chosen: SmallVec<[_; 3]> =
        operands.iter().map(|&old| replace(old).unwrap_or_else(|| old.clone())).collect();
    scalar(operator, &chosen.iter().collect::<SmallVec<[_; 3]>>(), result, layout)
}

/// The number that is written as `ptrtoint` of a pointer that was made from one.
fn finish(constant: &Constant, layout: DataLayout) -> Option<Constant> {
    let ConstantKind::Expression(cast) = &constant.kind else { return None };
    if cast.operator.opcode != Opcode::PointerToInt {
        return None;
    }
    cast::convert(&cast.operator, cast.operands.first()?, constant.ty, layout)
}

fn select(condition: &Constant, if_true: &Constant, if_false: &Constant) -> Option<Constant> {
    match &condition.kind {
        ConstantKind::Poison => Some(Constant::poison(if_true.ty)),
        ConstantKind::Undef => Some(if_false.clone()),
        ConstantKind::Int(bit) => Some(if bit.is_zero() { if_false } else { if_true }.clone()),
        _ => None,
    }
}

fn freeze(value: &Constant) -> Option<Constant> {
    match &value.kind {
        ConstantKind::Undef | ConstantKind::Poison => match value.ty.kind() {
            TypeKind::Other { .. } => None,
            _ => Some(Constant::zero(value.ty)),
        },
        ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
            aggregate::build(value.ty, |index| freeze(&value.member(index)?))
        }
        ConstantKind::Expression(_) | ConstantKind::Other(_) => None,
        _ => Some(value.clone()),
    }
}
