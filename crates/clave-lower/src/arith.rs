//! Expands the operations of `arith` and `index` that LLVM has no instruction for.

use clave_ir::lower::{Emitter, index_type, lowered_type};
use clave_ir::{Attr, Constant, FloatKind, Opcode, Predicate, Type, Value, limits};

use crate::query::{Outcome, Query};

/// The integer `number` in each lane of `ty`.
pub(crate) fn integer(emitter: &mut Emitter<'_>, ty: Type, number: i64) -> Value {
    emitter.splat(ty, Constant::integer(ty.scalar(), number))
}

/// The width on the target of the integers in `ty`.
pub(crate) fn lane_width(emitter: &Emitter<'_>, ty: Type) -> Outcome<u32> {
    let lane = lowered_type(ty, emitter.declarations).scalar();
    Ok(lane.int_width().ok_or("it works on no integers")?)
}

/// Divides towards zero, and takes one more step if that left a remainder and rounded the wrong
/// way. Any other operation than a division that rounds up or down is refused.
pub(crate) fn expand_division(emitter: &mut Emitter<'_>) -> Outcome {
    use Opcode::{Add, CeilSDiv, CeilUDiv, FloorSDiv, SDiv, SRem, Sub, UDiv, URem};
    // How the sign of the exact quotient compares to zero when the step is needed.
    let (divide, remain, step, sign) = match emitter.opcode(emitter.op) {
        CeilUDiv => (UDiv, URem, Add, None),
        CeilSDiv => (SDiv, SRem, Add, Some(Predicate::Sge)),
        FloorSDiv => (SDiv, SRem, Sub, Some(Predicate::Slt)),
        _ => return Err(String::new()),
    };
    let [dividend, divisor] = emitter.exactly()?;
    let ty = emitter.result_type();
    let zero = integer(emitter, ty, 0);
    let one = integer(emitter, ty, 1);
    let quotient = emitter.binary(divide, dividend, divisor);
    let remainder = emitter.binary(remain, dividend, divisor);
    let mut needs_step = emitter.compare(Predicate::Ne, remainder, zero);
    if let Some(sign) = sign {
        let signs = emitter.binary(Opcode::Xor, dividend, divisor);
        let rounded_wrongly = emitter.compare(sign, signs, zero);
        needs_step = emitter.binary(Opcode::And, needs_step, rounded_wrongly);
    }
    let stepped = emitter.binary(step, quotient, one);
    let result = emitter.select(needs_step, stepped, quotient);
    emitter.becomes(result)
}

pub(crate) fn cast_index(emitter: &mut Emitter<'_>, extension: Opcode) -> Outcome {
    let [value] = emitter.exactly()?;
    let result = emitter.resize(value, emitter.result_type(), extension);
    emitter.becomes(result)
}

pub(crate) fn index_width(emitter: &mut Emitter<'_>) -> Outcome {
    let width = lane_width(emitter, index_type(emitter.declarations))?;
    let width = emitter.index(width.into());
    emitter.becomes(width)
}

pub(crate) fn add_with_carry(emitter: &mut Emitter<'_>) -> Outcome {
    let [left, right] = emitter.exactly()?;
    let sum = emitter.binary(Opcode::Add, left, right);
    let carry = emitter.compare(Predicate::Ult, sum, left);
    emitter.replace(&[sum, carry]);
    Ok(())
}

/// The low and the high half of a product.
pub(crate) fn wide_product(emitter: &mut Emitter<'_>, extension: Opcode) -> Outcome {
    let [left, right] = emitter.exactly()?;
    let ty = emitter.result_type();
    let width = lane_width(emitter, ty)?;
    if 2 * width > limits::INTEGER_WIDTH {
        return Err("its product would be wider than any integer".into());
    }
    let wide = ty.with_scalar(Type::int(2 * width));
    let left = emitter.emit(extension, &[left], wide);
    let right = emitter.emit(extension, &[right], wide);
    let product = emitter.binary(Opcode::Mul, left, right);
    let shift = integer(emitter, wide, width.into());
    let high = emitter.binary(Opcode::LShr, product, shift);
    let halves = [product, high].map(|half| emitter.emit(Opcode::Trunc, &[half], ty));
    emitter.replace(&halves);
    Ok(())
}

/// A cast to or from a float that LLVM holds as an integer, or between buffers.
pub(crate) fn bitcast(emitter: &mut Emitter<'_>) -> Outcome {
    let [value] = emitter.exactly()?;
    let from = lowered_type(emitter.type_of(value), emitter.declarations);
    let to = lowered_type(emitter.result_type(), emitter.declarations);
    let result = if from == to { value } else { emitter.emit(Opcode::Bitcast, &[value], to) };
    emitter.becomes(result)
}

/// An `arith.truncf` with a rounding mode. It rounds to the nearest, and takes the neighbour if
/// that was on the wrong side. The bits of floats of one sign are ordered by magnitude.
pub(crate) fn round_to_narrower(emitter: &mut Emitter<'_>) -> Outcome {
    let [value] = emitter.exactly()?;
    let wide = emitter.type_of(value);
    let narrow = emitter.result_type();
    let (Some(_), Some(kind)) = (wide.scalar().float_kind(), narrow.scalar().float_kind()) else {
        return Err("LLVM has no arithmetic on its floats".into());
    };
    let nearest = emitter.emit(Opcode::FloatTrunc, &[value], narrow);
    // How the value compares to zero when it is to be rounded away from zero.
    let away = match emitter.property("roundingmode").and_then(Attr::as_int) {
        None | Some(0) => return emitter.becomes(nearest),
        Some(1) if kind != FloatKind::X87 => Predicate::Olt,
        Some(2) if kind != FloatKind::X87 => Predicate::Ogt,
        Some(3) if kind != FloatKind::X87 => Predicate::False,
        _ => return Err("`to_nearest_away`, and directed rounding to `f80`, are missing".into()),
    };
    let zero = emitter.constant(Constant::zero(wide));
    let goes_away = emitter.compare(away, value, zero);
    let back = emitter.emit(Opcode::FloatExt, &[nearest], wide);
    let [found, exact] = [back, value].map(|value| emitter.emit(Opcode::FAbs, &[value], wide));
    let is_too_small = emitter.compare(Predicate::Olt, found, exact);
    let is_too_large = emitter.compare(Predicate::Ogt, found, exact);

    let bits_type = narrow.with_scalar(Type::int(kind.width()));
    let up = emitter.emit(Opcode::ZExt, &[is_too_small], bits_type);
    let down = emitter.emit(Opcode::SExt, &[is_too_large], bits_type);
    let step = emitter.select(goes_away, up, down);
    let bits = emitter.emit(Opcode::Bitcast, &[nearest], bits_type);
    let bits = emitter.binary(Opcode::Add, bits, step);
    let result = emitter.emit(Opcode::Bitcast, &[bits], narrow);
    emitter.becomes(result)
}
