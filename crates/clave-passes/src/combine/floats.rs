//! Arithmetic on floats that has a cheaper form with the same result.

use clave_ir::{Constant, ConstantKind, Flags, Int, Opcode, Operator, Type, Value, eval};

use crate::rules::Site;

/// The site's division by a constant, as a product with the reciprocal if that is exact or `arcp`
/// allows it.
pub(super) fn divide(at: &mut Site<'_>) -> Option<Value> {
    let &[dividend, divisor] = at.editor.operands(at.op) else { return None };
    let operator = *at.editor.operator(at.op);
    let divisor = at.editor.as_constant(divisor)?;
    let (one, fraction_bits) = match at.ty {
        Type::F32 => (1_f32.to_bits().into(), f32::MANTISSA_DIGITS - 1),
        Type::F64 => (1_f64.to_bits(), f64::MANTISSA_DIGITS - 1),
        _ => return None,
    };
    let ConstantKind::Float(bits) = &divisor.kind else { return None };
    let is_power_of_two = bits.trailing_zeros() >= fraction_bits;
    if !is_power_of_two && !operator.flags.contains(Flags::RECIPROCAL) || !at.is_scalar() {
        return None;
    }
    let one = Constant { ty: at.ty, kind: ConstantKind::Float(Int::from_u64(bits.width(), one)) };
    let reciprocal = eval(&Opcode::FDiv.into(), &[&one, divisor], at.ty, at.environment.layout())?;
    if !is_normal(divisor) || !is_normal(&reciprocal) {
        return None;
    }
    let reciprocal = at.editor.constant(reciprocal);
    Some(at.create(Operator { opcode: Opcode::FMul, ..operator }, &[dividend, reciprocal], at.ty))
}

fn is_normal(number: &Constant) -> bool {
    let ConstantKind::Float(bits) = &number.kind else { return false };
    bits.to_u64().is_some_and(|bits| {
        if number.ty == Type::F32 {
            f32::from_bits(bits as u32).is_normal()
        } else {
            f64::from_bits(bits).is_normal()
        }
    })
}
