//! Integer arithmetic, and the flags that turn a result into poison.

use crate::{Constant, Flags, Int, Opcode, Operator, Type};

/// Why an operation on integers has no value.
enum Fault {
    Poison,
    Undefined,
}

pub(super) fn arithmetic(
    operator: &Operator,
    operands: &[&Constant],
    result: Type,
) -> Option<Constant> {
    let opcode = operator.opcode;
    let flags = operator.flags;
    let value = match *operands {
        [value] => unary(opcode, flags, value.as_int()?),
        [left, right] => binary(opcode, flags, left.as_int()?, right.as_int()?),
        [high, low, amount] => funnel(opcode, high.as_int()?, low.as_int()?, amount.as_int()?),
        _ => return None,
    };
    match value {
        Ok(value) => Some(Constant::int(result, value)),
        Err(Fault::Poison) => Some(Constant::poison(result)),
        Err(Fault::Undefined) => None,
    }
}

pub(super) fn compare(operator: &Operator, left: &Int, right: &Int) -> Option<Constant> {
    let predicate = operator.predicate?;
    if operator.flags.contains(Flags::SAME_SIGN) && left.is_negative() != right.is_negative() {
        return Some(Constant::poison(Type::I1));
    }
    let order = if predicate.is_signed() {
        left.compare_signed(right)
    } else {
        left.compare_unsigned(right)
    };
    Some(Constant::bool(predicate.holds(Some(order))))
}

/// Fails if the operation makes a promise that does not hold.
fn promise(flags: Flags, flag: Flags, holds: impl FnOnce() -> bool) -> Result<(), Fault> {
    if flags.contains(flag) && !holds() { Err(Fault::Poison) } else { Ok(()) }
}

fn unary(opcode: Opcode, flags: Flags, value: &Int) -> Result<Int, Fault> {
    let width = value.width();
    let at_edge =
        || if opcode == Opcode::Abs { *value == Int::signed_min(width) } else { value.is_zero() };
    promise(flags, Flags::POISON_AT_EDGE, || !at_edge())?;
    Ok(match opcode {
        Opcode::Abs if value.is_negative() => value.wrapping_neg(),
        Opcode::Abs => value.clone(),
        Opcode::CountOnes => Int::from_u64(width, value.count_ones().into()),
        Opcode::LeadingZeros => Int::from_u64(width, value.leading_zeros().into()),
        Opcode::TrailingZeros => Int::from_u64(width, value.trailing_zeros().into()),
        Opcode::ByteSwap => {
            let (sign, mut bytes) = value.unsigned().to_bytes_le();
            bytes.resize(width as usize / 8, 0);
            Int::from_big(width, &num_bigint::BigInt::from_bytes_be(sign, &bytes))
        }
        _ => return Err(Fault::Undefined),
    })
}

fn binary(opcode: Opcode, flags: Flags, left: &Int, right: &Int) -> Result<Int, Fault> {
    let pick = |left_wins: bool| if left_wins { left.clone() } else { right.clone() };
    Ok(match opcode {
        Opcode::Add => wrapping(flags, left, right, Int::wrapping_add)?,
        Opcode::Sub => wrapping(flags, left, right, Int::wrapping_sub)?,
        Opcode::Mul => wrapping(flags, left, right, Int::wrapping_mul)?,
        Opcode::Shl | Opcode::LShr | Opcode::AShr => shift(opcode, flags, left, right)?,
        Opcode::And => left.and(right),
        Opcode::Or => {
            promise(flags, Flags::DISJOINT, || left.and(right).is_zero())?;
            left.or(right)
        }
        Opcode::Xor => left.xor(right),
        Opcode::SMin => pick(left.compare_signed(right).is_le()),
        Opcode::SMax => pick(left.compare_signed(right).is_ge()),
        Opcode::UMin => pick(left.compare_unsigned(right).is_le()),
        Opcode::UMax => pick(left.compare_unsigned(right).is_ge()),
        _ => divide(opcode, flags, left, right)?,
    })
}

/// An operation has wrapped if it gives another answer at twice the width.
fn wrapping(
    flags: Flags,
    left: &Int,
    right: &Int,
    apply: fn(&Int, &Int) -> Int,
) -> Result<Int, Fault> {
    let result = apply(left, right);
    let wide = left.width() * 2;
    let fits = |extend: fn(&Int, u32) -> Int| {
        apply(&extend(left, wide), &extend(right, wide)) == extend(&result, wide)
    };
    promise(flags, Flags::NO_UNSIGNED_WRAP, || fits(Int::resize_unsigned))?;
    promise(flags, Flags::NO_SIGNED_WRAP, || fits(Int::resize_signed))?;
    Ok(result)
}

fn shift(opcode: Opcode, flags: Flags, value: &Int, amount: &Int) -> Result<Int, Fault> {
    let amount =
        amount.to_u64().filter(|&amount| amount < value.width().into()).ok_or(Fault::Poison)?
            as u32;
    let result = match opcode {
        Opcode::Shl => value.shift_left(amount),
        Opcode::LShr => value.shift_right_unsigned(amount),
        _ => value.shift_right_signed(amount),
    };
    promise(flags, Flags::EXACT, || value.trailing_zeros() >= amount)?;
    promise(flags, Flags::NO_UNSIGNED_WRAP, || result.shift_right_unsigned(amount) == *value)?;
    promise(flags, Flags::NO_SIGNED_WRAP, || result.shift_right_signed(amount) == *value)?;
    Ok(result)
}

fn divide(opcode: Opcode, flags: Flags, left: &Int, right: &Int) -> Result<Int, Fault> {
    let signed = !matches!(opcode, Opcode::UDiv | Opcode::URem | Opcode::CeilUDiv);
    let division = if signed { left.divide_signed(right) } else { left.divide_unsigned(right) };
    let (quotient, remainder) = division.ok_or(Fault::Undefined)?;
    promise(flags, Flags::EXACT, || remainder.is_zero())?;
    let below_zero = signed && left.is_negative() != right.is_negative();
    let step = match opcode {
        Opcode::URem | Opcode::SRem => return Ok(remainder),
        Opcode::CeilUDiv | Opcode::CeilSDiv if !remainder.is_zero() && !below_zero => 1,
        Opcode::FloorSDiv if !remainder.is_zero() && below_zero => -1,
        _ => 0,
    };
    Ok(quotient.wrapping_add(&Int::from_i64(left.width(), step)))
}

fn funnel(opcode: Opcode, high: &Int, low: &Int, amount: &Int) -> Result<Int, Fault> {
    let width = high.width();
    let (_, amount) =
        amount.divide_unsigned(&Int::from_u64(width, width.into())).ok_or(Fault::Undefined)?;
    let amount = amount.to_u64().ok_or(Fault::Undefined)? as u32;
    let left = if opcode == Opcode::FunnelLeft { amount } else { width - amount };
    Ok(high.shift_left(left).or(&low.shift_right_unsigned(width - left)))
}
