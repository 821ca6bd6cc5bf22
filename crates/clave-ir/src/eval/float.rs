//! Floating-point arithmetic in software, so that the host does not matter.
//!
//! Whatever depends on the target is refused: the bits of a NaN that arithmetic gives, and
//! subnormal numbers, which a function may ask to have flushed.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use smallvec::SmallVec;

use crate::{Constant, ConstantKind, FloatKind, Int, Opcode, Type};

/// Evaluates an optional expression with `$name` standing for the format of a type.
macro_rules! in_format {
    ($ty:expr, $name:ident => $body:expr) => {
        in_format!($ty, $name => $body;
            Half Half, BFloat BFloat, Single Single, Double Double, X87 X87DoubleExtended, Quad Quad)
    };
    ($ty:expr, $name:ident => $body:expr; $($kind:ident $format:ty),*) => {
        match $ty.float_kind()? {
            $(FloatKind::$kind => {
                type $name = $format;
                $body
            })*
            FloatKind::DoubleDouble => None,
        }
    };
}

pub(super) fn arithmetic(opcode: Opcode, operands: &[&Constant], result: Type) -> Option<Constant> {
    let kind = result.float_kind().filter(|&kind| kind != FloatKind::DoubleDouble)?;
    let first = bits(operands.first()?)?;
    let sign = Int::signed_min(kind.width());
    let magnitude = first.and(&sign.complement());
    let bits = match opcode {
        Opcode::FNeg => first.xor(&sign),
        Opcode::FAbs => magnitude,
        Opcode::CopySign => magnitude.or(&bits(operands.get(1)?)?.and(&sign)),
        Opcode::Sqrt => square_root(operands[0])?,
        _ => return in_format!(result, F => encode(compute::<F>(opcode, operands)?, result)),
    };
    Some(Constant { ty: result, kind: ConstantKind::Float(bits) })
}

/// The order of two floats. The inner `None` means that they are unordered.
pub(super) fn order(left: &Constant, right: &Constant) -> Option<Option<Ordering>> {
    in_format!(left.ty, F => Some(decode::<F>(left)?.partial_cmp(&decode::<F>(right)?)))
}

/// A float in another format.
pub(super) fn resize(value: &Constant, result: Type) -> Option<Constant> {
    // Every format fits in binary128, so this rounds only once.
    let exact: Quad =
        in_format!(value.ty, F => Some(decode::<F>(value)?.convert(&mut false).value))?;
    in_format!(result, F => encode::<F>(exact.convert(&mut false).value, result))
}

/// A float rounded towards zero, or poison if that does not fit.
pub(super) fn to_int(value: &Constant, signed: bool, result: Type) -> Option<Constant> {
    let width = result.int_width().filter(|width| (2..=128).contains(width))?;
    let converted = in_format!(value.ty, F => {
        let value = decode::<F>(value)?;
        let width = width as usize;
        Some(if signed { value.to_i128(width).map(|bits| bits as u128) } else { value.to_u128(width) })
    })?;
    Some(if converted.status.contains(Status::INVALID_OP) {
        Constant::poison(result)
    } else {
        Constant::int(result, Int::from_u128(width, converted.value))
    })
}

/// The float nearest to an integer.
pub(super) fn from_int(value: &Int, signed: bool, result: Type) -> Option<Constant> {
    let negative = signed && value.is_negative();
    let magnitude = if negative { value.wrapping_neg().to_u128()? } else { value.to_u128()? };
    in_format!(result, F => {
        let magnitude = F::from_u128(magnitude).value;
        encode(if negative { -magnitude } else { magnitude }, result)
    })
}

fn compute<F: Float>(opcode: Opcode, operands: &[&Constant]) -> Option<F> {
    let operands =
        operands.iter().map(|operand| decode::<F>(operand).filter(|value| !value.is_nan()));
    let rounded = match (opcode, &operands.collect::<Option<SmallVec<[F; 3]>>>()?[..]) {
        (Opcode::FAdd, &[left, right]) => left + right,
        (Opcode::FSub, &[left, right]) => left - right,
        (Opcode::FMul, &[left, right]) => left * right,
        (Opcode::FDiv, &[left, right]) => left / right,
        (Opcode::FRem, &[left, right]) => left.c_fmod(right),
        (Opcode::Fma, &[left, right, addend]) => left.mul_add(right, addend),
        (Opcode::Floor, &[value]) => value.round_to_integral(Round::TowardNegative),
        (Opcode::Ceil, &[value]) => value.round_to_integral(Round::TowardPositive),
        (Opcode::RoundToZero, &[value]) => value.round_to_integral(Round::TowardZero),
        (Opcode::Round, &[value]) => value.round_to_integral(Round::NearestTiesToAway),
        (Opcode::RoundEven, &[value]) => value.round_to_integral(Round::NearestTiesToEven),
        (Opcode::Minimum | Opcode::MinNum, &[left, right]) => return Some(left.minimum(right)),
        (Opcode::Maximum | Opcode::MaxNum, &[left, right]) => return Some(left.maximum(right)),
        _ => return None,
    };
    Some(rounded.value)
}

/// IEEE 754 fixes every bit of a square root, so the host's will do.
fn square_root(value: &Constant) -> Option<Int> {
    let bits = bits(value).filter(|bits| !bits.is_negative())?.to_u64()?;
    match value.ty.float_kind()? {
        FloatKind::Single => {
            let value = f32::from_bits(bits as u32);
            if !value.is_normal() && bits != 0 {
                return None;
            }
            Some(Int::from_u64(32, value.sqrt().to_bits().into()))
        }
        FloatKind::Double => {
            let value = f64::from_bits(bits);
            if !value.is_normal() && bits != 0 {
                return None;
            }
            Some(Int::from_u64(64, value.sqrt().to_bits()))
        }
        _ => None,
    }
}

fn bits(constant: &Constant) -> Option<&Int> {
    if let ConstantKind::Float(bits) = &constant.kind { Some(bits) } else { None }
}

fn decode<F: Float>(constant: &Constant) -> Option<F> {
    let bits = bits(constant)?.to_u128()?;
    // The x87 has encodings that are no number.
    Some(F::from_bits(bits)).filter(|value| !value.is_denormal() && value.to_bits() == bits)
}

fn encode<F: Float>(value: F, ty: Type) -> Option<Constant> {
    if value.is_nan() || value.is_denormal() {
        return None;
    }
    let kind = ConstantKind::Float(Int::from_u128(F::BITS as u32, value.to_bits()));
    Some(Constant { ty, kind })
}
