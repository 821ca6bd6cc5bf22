//! Operations on integers of more than 128 bits, limb by limb.

use clave_ir::{Opcode, Predicate, Type, Value};

use super::{Expansion, Rewrite, integers};
use crate::parts::width;
use crate::unsupported::{Result, refuse};

/// The widest integer that is computed with. The code for a product grows with its square.
const WIDEST: u32 = 4096;

pub(super) fn expansion(opcode: Opcode) -> Option<Expansion> {
    use Opcode::*;
    Some(match opcode {
        Trunc | ZExt | PointerToInt | IntToPointer | And | Or | Xor => return None,
        SExt => sign_extend,
        Add | Sub => add,
        Mul => multiply,
        Shl | LShr | AShr => shift,
        IntCompare => compare,
        CountOnes | LeadingZeros | TrailingZeros | ByteSwap => count,
        SMin | SMax | UMin | UMax | Abs => integers::choose,
        FunnelLeft | FunnelRight => integers::funnel,
        _ => |_| refuse("a division of integers of more than 128 bits"),
    })
}

/// The 64-bit limbs of `value`, from the lowest. The last is filled with the sign or with zeros.
fn split(rewrite: &mut Rewrite<'_>, value: Value, signed: bool) -> Result<Vec<Value>> {
    let width = width(rewrite.type_of(value));
    if width.max(crate::parts::width(rewrite.result)) > WIDEST {
        return refuse(format!("arithmetic on integers of more than {WIDEST} bits"));
    }
    let count = width.div_ceil(64);
    let padded = rewrite.resize(value, 64 * count, false);
    let array = rewrite.cast(Opcode::Bitcast, padded, Type::array(Type::I64, count.into()));
    let mut limbs: Vec<Value> = (0..count).map(|index| rewrite.member(array, index)).collect();
    if signed && let Some(last) = limbs.last_mut() {
        let used = rewrite.resize(*last, width - 64 * (count - 1), false);
        *last = rewrite.resize(used, 64, true);
    }
    Ok(limbs)
}

/// The result with these limbs.
fn join(rewrite: &mut Rewrite<'_>, limbs: &[Value]) -> Value {
    let array = rewrite.aggregate(Type::array(Type::I64, limbs.len() as u64), limbs);
    let padded = rewrite.cast(Opcode::Bitcast, array, Type::int(64 * limbs.len() as u32));
    rewrite.resize(padded, width(rewrite.result), false)
}

fn split_both(rewrite: &mut Rewrite<'_>, signed: bool) -> Result<(Vec<Value>, Vec<Value>)> {
    let [left, right] = rewrite.inputs()?;
    Ok((split(rewrite, left, signed)?, split(rewrite, right, signed)?))
}

fn sign_extend(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let mut limbs = split(rewrite, rewrite.inputs[0], true)?;
    let sign = rewrite.with(Opcode::AShr, limbs[limbs.len() - 1], 63);
    limbs.resize(width(rewrite.result).div_ceil(64) as usize, sign);
    Ok(join(rewrite, &limbs))
}

/// Adds `limb` to the 128 bits of `total`, and gives the low limb. The high one stays as the carry.
fn accumulate(rewrite: &mut Rewrite<'_>, total: &mut Value, limb: Value) -> Value {
    let limb = rewrite.resize(limb, 128, false);
    let sum = rewrite.binary(Opcode::Add, *total, limb);
    *total = rewrite.with(Opcode::LShr, sum, 64);
    rewrite.resize(sum, 64, false)
}

fn add(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let subtracts = rewrite.operator.opcode == Opcode::Sub;
    let (left, right) = split_both(rewrite, false)?;
    let mut carry = rewrite.number(Type::int(128), subtracts.into());
    let mut limbs = Vec::new();
    for (left, mut right) in left.into_iter().zip(right) {
        if subtracts {
            right = rewrite.with(Opcode::Xor, right, -1);
        }
        let right = rewrite.resize(right, 128, false);
        carry = rewrite.binary(Opcode::Add, carry, right);
        limbs.push(accumulate(rewrite, &mut carry, left));
    }
    Ok(join(rewrite, &limbs))
}

fn multiply(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let (left, right) = split_both(rewrite, false)?;
    let mut limbs = vec![rewrite.number(Type::I64, 0); left.len()];
    for (row, &factor) in left.iter().enumerate() {
        let factor = rewrite.resize(factor, 128, false);
        let mut carry = rewrite.number(Type::int(128), 0);
        for (limb, &other) in limbs[row..].iter_mut().zip(&right) {
            let other = rewrite.resize(other, 128, false);
            let product = rewrite.binary(Opcode::Mul, factor, other);
            carry = rewrite.binary(Opcode::Add, carry, product);
            *limb = accumulate(rewrite, &mut carry, *limb);
        }
    }
    Ok(join(rewrite, &limbs))
}

/// Moves whole limbs for each bit of the amount above the sixth, and then the bits within them.
fn shift(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let opcode = rewrite.operator.opcode;
    let [value, amount] = rewrite.inputs()?;
    let known = rewrite.editor.as_int(amount).and_then(|amount| amount.to_u64());
    let mut limbs = split(rewrite, value, opcode == Opcode::AShr)?;
    let fill = match opcode {
        Opcode::AShr => rewrite.with(Opcode::AShr, limbs[limbs.len() - 1], 63),
        _ => rewrite.number(Type::I64, 0),
    };
    let amount = match known {
        Some(known) => rewrite.number(Type::I64, known as i64),
        None => rewrite.resize(amount, 64, false),
    };
    // From here on, each limb takes its bits from those after it.
    if opcode == Opcode::Shl {
        limbs.reverse();
    }
    let mut distance = 1;
    while distance < limbs.len() {
        let bit = rewrite.with(Opcode::And, amount, 64 * distance as i64);
        let moves = rewrite.compare_with(Predicate::Ne, bit, 0);
        for index in 0..limbs.len() {
            let later = limbs.get(index + distance).copied().unwrap_or(fill);
            limbs[index] = match known {
                Some(known) if known & (64 * distance as u64) == 0 => limbs[index],
                Some(_) => later,
                None => rewrite.select(moves, later, limbs[index]),
            };
        }
        distance *= 2;
    }
    for index in 0..limbs.len() {
        let later = limbs.get(index + 1).copied().unwrap_or(fill);
        limbs[index] = if opcode == Opcode::Shl {
            rewrite.compute(Opcode::FunnelLeft, &[limbs[index], later, amount], Type::I64)
        } else {
            rewrite.compute(Opcode::FunnelRight, &[later, limbs[index], amount], Type::I64)
        };
    }
    if opcode == Opcode::Shl {
        limbs.reverse();
    }
    Ok(join(rewrite, &limbs))
}

/// The highest limbs that differ decide.
fn compare(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let predicate = rewrite.operator.predicate.unwrap_or(Predicate::Eq);
    let unsigned = match predicate {
        Predicate::Slt => Predicate::Ult,
        Predicate::Sle => Predicate::Ule,
        Predicate::Sgt => Predicate::Ugt,
        Predicate::Sge => Predicate::Uge,
        other => other,
    };
    let (left, right) = split_both(rewrite, predicate.is_signed())?;
    let mut result = rewrite.compare(unsigned, left[0], right[0]);
    for index in 1..left.len() {
        let predicate = if index + 1 == left.len() { predicate } else { unsigned };
        let holds = rewrite.compare(predicate, left[index], right[index]);
        let is_tied = rewrite.compare(Predicate::Eq, left[index], right[index]);
        result = rewrite.select(is_tied, result, holds);
    }
    Ok(result)
}

/// The operations that look at each limb alone.
fn count(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let opcode = rewrite.operator.opcode;
    if !width(rewrite.result).is_multiple_of(64) {
        return integers::promote(rewrite);
    }
    let mut limbs = split(rewrite, rewrite.inputs[0], false)?;
    if matches!(opcode, Opcode::TrailingZeros | Opcode::ByteSwap) {
        limbs.reverse();
    }
    let results: Vec<Value> = limbs.iter().map(|&limb| rewrite.unary(opcode, limb)).collect();
    if opcode == Opcode::ByteSwap {
        return Ok(join(rewrite, &results));
    }
    let mut total = results[0];
    for (&limb, &result) in limbs.iter().zip(&results).skip(1) {
        total = rewrite.binary(Opcode::Add, total, result);
        if opcode != Opcode::CountOnes {
            let is_zero = rewrite.compare_with(Predicate::Eq, limb, 0);
            total = rewrite.select(is_zero, total, result);
        }
    }
    Ok(rewrite.resize(total, width(rewrite.result), false))
}
