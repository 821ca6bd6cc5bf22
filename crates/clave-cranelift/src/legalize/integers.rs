//! Operations on integers of up to 128 bits that the machine lacks, or lacks at their width.

use clave_ir::{Body, Int, Op, Opcode, Predicate, Type, Value};

use super::{Expansion, Rewrite};
use crate::parts::width;
use crate::unsupported::Result;

pub(super) fn expansion(body: &Body, op: Op) -> Option<Expansion> {
    use Opcode::*;
    let operands = body.operands(op);
    let width = width(body.type_of(operands[0]));
    let is_odd = width < 8 || !width.is_power_of_two();
    let is_signed = body.operator(op).predicate.is_some_and(Predicate::is_signed);
    match body.opcode(op) {
        UDiv | URem | SDiv | SRem if width == 128 => Some(divide_in_library),
        UDiv | URem if width > 64 => Some(promote),
        SDiv | SRem | AShr | LeadingZeros | TrailingZeros | ByteSwap if is_odd => Some(promote),
        IntCompare if is_odd && is_signed => Some(promote),
        SMin | SMax | UMin | UMax | Abs if is_odd || width > 64 => Some(choose),
        FunnelLeft | FunnelRight if is_odd || width > 64 || operands[0] != operands[1] => {
            Some(funnel)
        }
        _ => None,
    }
}

/// Computes at the next width that fills registers.
pub(super) fn promote(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    use Opcode::*;
    let opcode = rewrite.operator.opcode;
    let narrow = width(rewrite.type_of(rewrite.inputs[0]));
    let wide =
        if narrow > 128 { narrow.next_multiple_of(64) } else { narrow.max(8).next_power_of_two() };
    let extra = i64::from(wide - narrow);
    let mut inputs = rewrite.inputs.clone();
    for (index, input) in inputs.iter_mut().enumerate() {
        let signed = matches!((opcode, index), (SDiv | SRem | IntCompare, _) | (AShr, 0));
        *input = rewrite.resize(*input, wide, signed);
    }
    if opcode == IntCompare {
        return Ok(rewrite.again(&inputs, Type::I1));
    }
    if opcode == TrailingZeros {
        let stop = rewrite.bits(Type::int(wide), Int::from_u64(wide, 1).shift_left(narrow));
        inputs[0] = rewrite.binary(Or, inputs[0], stop);
    }
    let mut result = rewrite.again(&inputs, Type::int(wide));
    match opcode {
        LeadingZeros => result = rewrite.with(Sub, result, extra),
        ByteSwap => result = rewrite.with(LShr, result, extra),
        _ => {}
    }
    Ok(rewrite.resize(result, narrow, false))
}

fn divide_in_library(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let name = match rewrite.operator.opcode {
        Opcode::UDiv => "__udivti3",
        Opcode::URem => "__umodti3",
        Opcode::SDiv => "__divti3",
        _ => "__modti3",
    };
    let inputs = rewrite.inputs::<2>()?;
    Ok(rewrite.call(name, &inputs, rewrite.result))
}

/// A minimum, maximum or absolute value, as a select.
pub(super) fn choose(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [left] = rewrite.inputs()?;
    let predicate = match rewrite.operator.opcode {
        Opcode::SMin => Predicate::Slt,
        Opcode::UMin => Predicate::Ult,
        Opcode::UMax => Predicate::Ugt,
        _ => Predicate::Sgt,
    };
    let right = match rewrite.inputs.get(1) {
        Some(&right) => right,
        None => {
            let zero = rewrite.number(rewrite.result, 0);
            rewrite.binary(Opcode::Sub, zero, left)
        }
    };
    let is_left = rewrite.compare(predicate, left, right);
    Ok(rewrite.select(is_left, left, right))
}

pub(super) fn funnel(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    use Opcode::*;
    let [high, low, amount] = rewrite.inputs()?;
    let width = width(rewrite.result);
    let is_left = rewrite.operator.opcode == FunnelLeft;
    let unshifted = if is_left { high } else { low };
    let known = super::uniform(rewrite.editor, amount).and_then(|amount| amount.to_u64());
    let known = known.map(|amount| (amount % u64::from(width)) as i64);
    if width == 1 || known == Some(0) {
        return Ok(unshifted);
    }
    if let Some(amount) = known {
        let left = if is_left { amount } else { i64::from(width) - amount };
        let high = rewrite.with(Shl, high, left);
        let low = rewrite.with(LShr, low, i64::from(width) - left);
        return Ok(rewrite.binary(Or, high, low));
    }
    let amount = if width.is_power_of_two() {
        rewrite.with(And, amount, i64::from(width) - 1)
    } else {
        rewrite.with(URem, amount, width.into())
    };
    // The other half moves by the rest of the width in two steps, since that may be all of it.
    let last = rewrite.number(rewrite.result, i64::from(width) - 1);
    let rest = rewrite.binary(Sub, last, amount);
    let (shift, other_shift, other) = if is_left { (Shl, LShr, low) } else { (LShr, Shl, high) };
    let shifted = rewrite.binary(shift, unshifted, amount);
    let other = rewrite.with(other_shift, other, 1);
    let other = rewrite.binary(other_shift, other, rest);
    Ok(rewrite.binary(Or, shifted, other))
}

/// The wrapped result of `sadd`, `umul` or one of their kind, and whether it has overflowed.
fn checked(rewrite: &mut Rewrite<'_>, name: &str, left: Value, right: Value) -> (Value, Value) {
    use Opcode::*;
    let signed = name.starts_with('s');
    if name.ends_with("mul") {
        let width = width(rewrite.type_of(left));
        let left = rewrite.resize(left, 2 * width, signed);
        let right = rewrite.resize(right, 2 * width, signed);
        let exact = rewrite.binary(Mul, left, right);
        let wrapped = rewrite.resize(exact, width, false);
        let restored = rewrite.resize(wrapped, 2 * width, signed);
        return (wrapped, rewrite.compare(Predicate::Ne, exact, restored));
    }
    let adds = name.ends_with("add");
    let wrapped = rewrite.binary(if adds { Add } else { Sub }, left, right);
    if !signed {
        let predicate = if adds { Predicate::Ult } else { Predicate::Ugt };
        return (wrapped, rewrite.compare(predicate, wrapped, left));
    }
    let has_shrunk = rewrite.compare(Predicate::Slt, wrapped, left);
    let should_shrink =
        rewrite.compare_with(if adds { Predicate::Slt } else { Predicate::Sgt }, right, 0);
    (wrapped, rewrite.binary(Xor, has_shrunk, should_shrink))
}

/// `sadd` for `llvm.sadd.sat`.
fn operation(rewrite: &Rewrite<'_>) -> &'static str {
    let name = crate::intrinsic::called(rewrite.editor, rewrite.op).unwrap_or_default();
    name.split('.').next().unwrap_or_default()
}

pub(super) fn with_overflow(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [left, right] = rewrite.inputs()?;
    let (wrapped, overflows) = checked(rewrite, operation(rewrite), left, right);
    Ok(rewrite.aggregate(rewrite.result, &[wrapped, overflows]))
}

pub(super) fn saturate(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [left, right] = rewrite.inputs()?;
    let name = operation(rewrite);
    let ty = rewrite.result;
    let (wrapped, overflows) = if name.ends_with("shl") {
        let shifted = rewrite.binary(Opcode::Shl, left, right);
        let back = if name == "sshl" { Opcode::AShr } else { Opcode::LShr };
        let restored = rewrite.binary(back, shifted, right);
        (shifted, rewrite.compare(Predicate::Ne, restored, left))
    } else {
        checked(rewrite, name, left, right)
    };
    let limit = match name {
        "usub" => rewrite.number(ty, 0),
        "uadd" | "ushl" => rewrite.number(ty, -1),
        // Each of these overflows to the side of its first operand.
        _ => {
            let sign = rewrite.with(Opcode::AShr, left, i64::from(width(ty)) - 1);
            let largest = rewrite.bits(ty, Int::signed_max(width(ty)));
            rewrite.binary(Opcode::Xor, sign, largest)
        }
    };
    Ok(rewrite.select(overflows, limit, wrapped))
}

/// `scmp` and `ucmp`.
pub(super) fn order(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [left, right] = rewrite.inputs()?;
    let predicate = if operation(rewrite) == "scmp" { Predicate::Sgt } else { Predicate::Ugt };
    let greater = rewrite.compare(predicate, left, right);
    let less = rewrite.compare(predicate, right, left);
    let greater = rewrite.resize(greater, width(rewrite.result), false);
    let less = rewrite.resize(less, width(rewrite.result), false);
    Ok(rewrite.binary(Opcode::Sub, greater, less))
}

/// `bitreverse` at an odd width.
pub(super) fn reverse_bits(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [value] = rewrite.inputs()?;
    let narrow = width(rewrite.result);
    let wide = narrow.max(8).next_power_of_two();
    let value = rewrite.resize(value, wide, false);
    let reversed = rewrite.again(&[value], Type::int(wide));
    let shifted = rewrite.with(Opcode::LShr, reversed, i64::from(wide - narrow));
    Ok(rewrite.resize(shifted, narrow, false))
}
