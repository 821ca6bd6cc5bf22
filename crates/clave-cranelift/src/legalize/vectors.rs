//! Operations on vectors that the machine lacks. Most are done lane by lane.

use clave_ir::{
    Body, Constant, ConstantKind, Int, Op, Opcode, Predicate, Shape, Type, TypeKind, Value,
};

use super::{Expansion, Rewrite, floats, integers, uniform};
use crate::Machine;
use crate::parts::{Packed, has_partial_bytes, length, width};
use crate::unsupported::{Result, refuse};

pub(super) fn expansion(body: &Body, op: Op, machine: Machine) -> Option<Expansion> {
    use Opcode::*;
    let opcode = body.opcode(op);
    let operands = body.operands(op);
    let from = body.type_of(operands[0]);
    let to = body.type_of(body.result(op));
    let is_packed = |ty| Packed::of(ty).is_some();
    let is_plain = |ty| Packed::of(ty).is_some_and(|packed| !packed.is_mask);
    let is_native = match opcode {
        ExtractElement | InsertElement
            if body.as_constant(operands[operands.len() - 1]).is_none() =>
        {
            return Some(any_lane);
        }
        ShuffleVector
            if Packed::of(from).map(|packed| packed.lane)
                != Packed::of(to).map(|packed| packed.lane)
                || !is_packed(to) =>
        {
            return Some(shuffle);
        }
        Bitcast if from != to && (has_partial_bytes(from) || has_partial_bytes(to)) => {
            let is_native =
                is_packed(from) && has_partial_bytes(from) && to.is_int() && length(from) <= 128;
            return if is_native { None } else { Some(repack) };
        }
        Trunc if is_plain(from) && is_packed(to) && !is_plain(to) => return Some(low_bits),
        Bitcast => true,
        Select => !from.is_vector() || (is_packed(from) && is_packed(to)),
        GetElementPtr => false,
        _ if opcode.info().shape == Shape::Special => true,
        _ if !is_packed(from) || !is_packed(to) => false,
        And | Or | Xor | ZExt | SExt => true,
        _ if !is_plain(from) => false,
        Add | Sub | Abs | IntCompare | FloatCompare | Trunc | PointerToInt | IntToPointer => {
            is_plain(to) || opcode.info().shape == Shape::Compare
        }
        FNeg | FAbs | FAdd | FSub | FMul | FDiv | Minimum | Maximum | Sqrt => true,
        Floor | Ceil | RoundToZero | RoundEven => true,
        Fma => machine == Machine::Aarch64,
        Mul => width(to) > 8,
        CountOnes => width(to) == 8,
        Shl | LShr | AShr => uniform(body, operands[1]).is_some(),
        SMin | SMax | UMin | UMax if width(to) == 64 => return Some(integers::choose),
        SMin | SMax | UMin | UMax => true,
        FunnelLeft | FunnelRight => return Some(integers::funnel),
        MinNum | MaxNum => return Some(floats::extreme),
        CopySign => return Some(floats::change_sign),
        SignedToFloat | FloatToSigned => width(from) == 32 && width(to) == 32,
        _ => false,
    };
    if is_native { None } else { Some(each_lane) }
}

/// The operation itself on each lane. A scalar input serves all lanes.
pub(super) fn each_lane(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    crate::parts::parts(rewrite.result, rewrite.layout)?;
    let count = length(rewrite.result) as usize;
    let mut columns = Vec::new();
    for input in rewrite.inputs.clone() {
        let is_vector = rewrite.type_of(input).is_vector();
        columns.push(if is_vector { rewrite.lanes(input)? } else { vec![input; count] });
    }
    let mut lanes = Vec::new();
    for index in 0..count {
        let inputs: Vec<Value> = columns.iter().map(|column| column[index]).collect();
        lanes.push(rewrite.again(&inputs, rewrite.result.scalar()));
    }
    Ok(rewrite.vector(rewrite.result, &lanes))
}

/// Reads or sets a lane whose index is not constant.
fn any_lane(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let mut lanes = rewrite.lanes(rewrite.inputs[0])?;
    let index = rewrite.resize(rewrite.inputs[rewrite.inputs.len() - 1], 32, false);
    let mut picked = lanes[0];
    for (lane, position) in lanes.iter_mut().zip(0..) {
        let is_meant = rewrite.compare_with(Predicate::Eq, index, position);
        match rewrite.inputs[..] {
            [_, new, _] => *lane = rewrite.select(is_meant, new, *lane),
            _ => picked = rewrite.select(is_meant, *lane, picked),
        }
    }
    Ok(if rewrite.result.is_vector() { rewrite.vector(rewrite.result, &lanes) } else { picked })
}

/// The lane of its two operands that a shuffle puts in each place, unless that is poison.
pub(crate) fn picked_lanes(body: &Body, shuffle: Op) -> Vec<Option<u32>> {
    let Some(mask) = body.as_constant(body.operands(shuffle)[2]) else { return Vec::new() };
    let lanes = (0..).map_while(|index| mask.member(index));
    lanes.map(|lane| Some(lane.as_int()?.to_u64()? as u32)).collect()
}

/// The scalar that `shuffle` puts in every lane, if it is LLVM's idiom for that.
pub(crate) fn splatted(body: &Body, shuffle: Op) -> Option<Value> {
    let operands = body.operands(shuffle);
    let insert = body.defining_op(operands[0])?;
    let (Opcode::InsertElement, &[_, lane, index]) = (body.opcode(insert), body.operands(insert))
    else {
        return None;
    };
    let is_splat = uniform(body, operands[2])?.is_zero() && body.as_int(index)?.is_zero();
    if is_splat { Some(lane) } else { None }
}

fn shuffle(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [first, second] = rewrite.inputs()?;
    let sources = [rewrite.lanes(first)?, rewrite.lanes(second)?].concat();
    let picks = picked_lanes(rewrite.editor, rewrite.op);
    let lanes: Vec<Value> = picks.iter().map(|pick| sources[pick.unwrap_or(0) as usize]).collect();
    Ok(rewrite.vector(rewrite.result, &lanes))
}

/// A mask from the lowest bit of each lane.
fn low_bits(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let bits = rewrite.with(Opcode::And, rewrite.inputs[0], 1);
    Ok(rewrite.compare_with(Predicate::Ne, bits, 0))
}

/// The integer with all the bits of the vector `ty`.
pub(super) fn whole(ty: Type) -> Result<Type> {
    match (ty.kind(), width(ty).checked_mul(length(ty))) {
        (TypeKind::Vector { scalable: true, .. }, _) => refuse("a scalable vector"),
        (_, Some(bits @ ..=0x1_0000)) => Ok(Type::int(bits)),
        _ => refuse("a vector of more than 65536 bits"),
    }
}

/// A bitcast to or from a vector whose lanes share bytes, by way of one integer.
fn repack(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [value] = rewrite.inputs()?;
    let from = rewrite.type_of(value);
    let to = rewrite.result;
    let whole = whole(from)?;
    if from != whole && to != whole {
        let bits = rewrite.cast(Opcode::Bitcast, value, whole);
        return Ok(rewrite.cast(Opcode::Bitcast, bits, to));
    }
    if from == whole {
        let mut lanes = Vec::new();
        for index in 0..length(to) {
            let shifted = rewrite.with(Opcode::LShr, value, (index * width(to)).into());
            lanes.push(rewrite.resize(shifted, width(to), false));
        }
        return Ok(rewrite.vector(to, &lanes));
    }
    let mut bits = rewrite.number(whole, 0);
    for (lane, index) in rewrite.lanes(value)?.into_iter().zip(0..) {
        let lane = rewrite.resize(lane, width(whole), false);
        let shifted = rewrite.with(Opcode::Shl, lane, (index * width(from)).into());
        bits = rewrite.binary(Opcode::Or, bits, shifted);
    }
    Ok(bits)
}

/// What each `vector.reduce` combines its lanes with.
#[rustfmt::skip]
const REDUCTIONS: [(&str, Opcode); 15] = [
    ("add", Opcode::Add), ("mul", Opcode::Mul),
    ("and", Opcode::And), ("or", Opcode::Or), ("xor", Opcode::Xor),
    ("smin", Opcode::SMin), ("smax", Opcode::SMax), ("umin", Opcode::UMin), ("umax", Opcode::UMax),
    ("fadd", Opcode::FAdd), ("fmul", Opcode::FMul),
    ("fmin", Opcode::MinNum), ("fmax", Opcode::MaxNum),
    ("fminimum", Opcode::Minimum), ("fmaximum", Opcode::Maximum),
];

pub(super) fn reduce(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let name = crate::intrinsic::called(rewrite.editor, rewrite.op).unwrap_or_default();
    let word = name.trim_start_matches("vector.reduce.");
    let (Some(&(_, opcode)), Some((&vector, start))) =
        (REDUCTIONS.iter().find(|row| row.0 == word), rewrite.inputs.split_last())
    else {
        return refuse(format!("the intrinsic `llvm.{name}`"));
    };
    let mut vector = vector;
    let start = start.first().copied();
    let ty = rewrite.type_of(vector);
    if ty.scalar() == Type::I1 && matches!(opcode, Opcode::And | Opcode::Or) {
        let bits = rewrite.cast(Opcode::Bitcast, vector, whole(ty)?);
        return Ok(match opcode {
            Opcode::And => rewrite.compare_with(Predicate::Eq, bits, -1),
            _ => rewrite.compare_with(Predicate::Ne, bits, 0),
        });
    }
    // A sum or a product of floats has a start, and keeps its order.
    while start.is_none()
        && let Some(packed) = Packed::of(rewrite.type_of(vector))
        && !packed.is_mask
        && packed.length.is_multiple_of(4)
    {
        let half = packed.length / 2;
        let lower = slice(rewrite, vector, vector, (0..half).collect());
        let upper = slice(rewrite, vector, vector, (half..packed.length).collect());
        vector = rewrite.binary(opcode, lower, upper);
    }
    let lanes = start.into_iter().chain(rewrite.lanes(vector)?);
    Ok(lanes
        .reduce(|left, right| rewrite.binary(opcode, left, right))
        .expect("a vector has a lane"))
}

/// The vector of these lanes of `first` and `second`.
fn slice(rewrite: &mut Rewrite<'_>, first: Value, second: Value, picks: Vec<u32>) -> Value {
    let of = |element| {
        Type::new(TypeKind::Vector { element, length: picks.len() as u32, scalable: false })
    };
    let lanes = picks.iter().map(|&pick| Constant::int(Type::I32, Int::from_u64(32, pick.into())));
    let mask = Constant { ty: of(Type::I32), kind: ConstantKind::Aggregate(lanes.collect()) };
    let mask = rewrite.editor.constant(mask);
    let ty = of(rewrite.type_of(first).scalar());
    rewrite.compute(Opcode::ShuffleVector, &[first, second, mask], ty)
}

/// The intrinsics that are shuffles or constants under another name.
pub(super) fn rearrange(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let ty = rewrite.result;
    crate::parts::parts(ty, rewrite.layout)?;
    let count = length(ty);
    Ok(match (crate::intrinsic::called(rewrite.editor, rewrite.op), &rewrite.inputs[..]) {
        (Some("vector.reverse"), &[vector]) => {
            slice(rewrite, vector, vector, (0..count).rev().collect())
        }
        (Some("vector.interleave2"), &[even, odd]) => {
            let picks = (0..count).map(|lane| lane / 2 + lane % 2 * (count / 2));
            slice(rewrite, even, odd, picks.collect())
        }
        _ => {
            let lanes: Vec<Value> =
                (0..count).map(|lane| rewrite.number(ty.scalar(), lane.into())).collect();
            rewrite.vector(ty, &lanes)
        }
    })
}

/// x86's `movmsk` and its kin: the sign of each lane.
pub(super) fn sign_bits(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let bits = rewrite.as_integer(rewrite.inputs::<1>()?[0]);
    let signs = rewrite.compare_with(Predicate::Slt, bits, 0);
    let signs = rewrite.cast(Opcode::Bitcast, signs, whole(rewrite.type_of(signs))?);
    Ok(rewrite.resize(signs, width(rewrite.result), false))
}
