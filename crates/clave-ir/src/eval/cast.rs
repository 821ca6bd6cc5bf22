//! Conversions between types.

use super::{aggregate, float, pointer};
use crate::{Constant, ConstantKind, DataLayout, Flags, FloatKind, Int, Opcode, Operator, Type};

/// The widest vector, in bits, that is taken apart or put together.
const MAX_BITS: u64 = 4096;

pub(super) fn convert(
    operator: &Operator,
    value: &Constant,
    result: Type,
    layout: DataLayout,
) -> Option<Constant> {
    if operator.flags.contains(Flags::NON_NEGATIVE) && value.as_int()?.is_negative() {
        return Some(Constant::poison(result));
    }
    let bits = match operator.opcode {
        Opcode::Trunc => return truncate(operator.flags, value.as_int()?, result),
        Opcode::ZExt | Opcode::IndexCastUnsigned => {
            value.as_int()?.resize_unsigned(result.int_width()?)
        }
        Opcode::SExt | Opcode::IndexCast => value.as_int()?.resize_signed(result.int_width()?),
        Opcode::FloatTrunc | Opcode::FloatExt => return float::resize(value, result),
        Opcode::FloatToUnsigned => return float::to_int(value, false, result),
        Opcode::FloatToSigned => return float::to_int(value, true, result),
        Opcode::UnsignedToFloat => return float::from_int(value.as_int()?, false, result),
        Opcode::SignedToFloat => return float::from_int(value.as_int()?, true, result),
        Opcode::PointerToInt => {
            pointer::address(value, layout)?.resize_unsigned(result.int_width()?)
        }
        Opcode::IntToPointer => return pointer::from_address(operator, value, result),
        _ => return None,
    };
    Some(Constant::int(result, bits))
}

fn truncate(flags: Flags, value: &Int, result: Type) -> Option<Constant> {
    let narrow = value.resize_unsigned(result.int_width()?);
    let wraps = flags.contains(Flags::NO_UNSIGNED_WRAP)
        && narrow.resize_unsigned(value.width()) != *value
        || flags.contains(Flags::NO_SIGNED_WRAP) && narrow.resize_signed(value.width()) != *value;
    Some(if wraps { Constant::poison(result) } else { Constant::int(result, narrow) })
}

pub(super) fn bitcast(value: &Constant, result: Type, layout: DataLayout) -> Option<Constant> {
    if value.ty == result || value.is_undefined() {
        return Some(Constant { ty: result, kind: value.kind.clone() });
    }
    from_bits(&to_bits(value, layout)?, result, layout)
}

/// The width of a number or a vector of numbers. A pair of doubles has a byte order of its own, and
/// is left out.
fn width_of(ty: Type, layout: DataLayout) -> Option<u32> {
    let lane = ty.scalar();
    let is_number =
        lane.is_int() || lane.float_kind().is_some_and(|kind| kind != FloatKind::DoubleDouble);
    let bits = layout.bit_size(ty)?;
    if is_number && bits <= MAX_BITS { Some(bits as u32) } else { None }
}

/// Where the bits of a lane start.
fn lane_position(vector: Type, index: u64, layout: DataLayout) -> Option<u32> {
    let rank = if layout.is_big_endian() { vector.member_count()? - 1 - index } else { index };
    Some(rank as u32 * width_of(vector.scalar(), layout)?)
}

fn to_bits(value: &Constant, layout: DataLayout) -> Option<Int> {
    let width = width_of(value.ty, layout)?;
    if let ConstantKind::Int(bits) | ConstantKind::Float(bits) = &value.kind {
        return Some(bits.clone());
    }
    (0..value.ty.member_count()?).try_fold(Int::zero(width), |bits, index| {
        let lane = to_bits(&value.member(index)?, layout)?.resize_unsigned(width);
        Some(bits.or(&lane.shift_left(lane_position(value.ty, index, layout)?)))
    })
}

fn from_bits(bits: &Int, ty: Type, layout: DataLayout) -> Option<Constant> {
    let bits = bits.resize_unsigned(width_of(ty, layout)?);
    if ty.is_vector() {
        return aggregate::build(ty, |index| {
            from_bits(
                &bits.shift_right_unsigned(lane_position(ty, index, layout)?),
                ty.scalar(),
                layout,
            )
        });
    }
    Some(Constant {
        ty,
        kind: if ty.is_int() { ConstantKind::Int(bits) } else { ConstantKind::Float(bits) },
    })
}
