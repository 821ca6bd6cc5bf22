//! Division by a constant, as a multiplication by its reciprocal (Granlund and Montgomery).
//!
//! All is computed in 64 bits. For a narrower dividend, the reciprocal then has bits to spare, and
//! needs no correction.

use clave_ir::{Flags, Op, Opcode};
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::Translator;
use crate::unsupported::Result;

impl Translator<'_> {
    /// The result of `op`, if that is a division or a remainder with a constant divisor.
    pub(super) fn divide_by_constant(&mut self, op: Op) -> Result<Option<ir::Value>> {
        let operator = self.body.operator(op);
        let signed = match operator.opcode {
            Opcode::UDiv | Opcode::URem => false,
            Opcode::SDiv | Opcode::SRem => true,
            _ => return Ok(None),
        };
        let inputs = self.body.operands(op);
        let Some(divisor) = self.body.as_int(inputs[1]) else { return Ok(None) };
        let width = divisor.width();
        let is_negative = signed && divisor.is_negative();
        let magnitude = if is_negative { divisor.wrapping_neg() } else { divisor.clone() };
        let Some(magnitude @ 1..) = magnitude.to_u64() else { return Ok(None) };

        let narrow = self.scalar(inputs[0])?;
        let dividend = if signed {
            self.sign_extend(narrow, width, types::I64)
        } else {
            self.resize(narrow, types::I64)
        };
        let shift = magnitude.trailing_zeros();
        let quotient = if magnitude == 1 {
            dividend
        } else if !signed {
            self.unsigned_quotient(dividend, magnitude, width)
        } else if magnitude.is_power_of_two() && operator.flags.contains(Flags::EXACT) {
            self.ins().sshr_imm_u(dividend, i64::from(shift))
        } else {
            self.signed_quotient(dividend, magnitude, width)
        };
        let result = if matches!(operator.opcode, Opcode::URem | Opcode::SRem) {
            let whole = self.scale(quotient, magnitude as i64);
            self.ins().isub(dividend, whole)
        } else if is_negative {
            self.ins().ineg(quotient)
        } else {
            quotient
        };
        Ok(Some(self.resize(result, self.type_of(narrow))))
    }

    fn unsigned_quotient(&mut self, dividend: ir::Value, divisor: u64, width: u32) -> ir::Value {
        let shift = divisor.ilog2();
        if divisor.is_power_of_two() {
            return self.ins().ushr_imm_u(dividend, i64::from(shift));
        }
        if width <= 32 {
            let factor = self.bits(types::I64, reciprocal(divisor, 0));
            return self.ins().umulhi(dividend, factor);
        }
        let factor = reciprocal(divisor, shift);
        let excess = factor * u128::from(divisor) - (1 << (64 + shift));
        let product = if excess <= 1 << shift {
            let factor = self.bits(types::I64, factor);
            self.ins().umulhi(dividend, factor)
        } else {
            // The reciprocal needs 65 bits, of which the highest adds the dividend itself.
            let low_bits = (((2 << shift) - u128::from(divisor)) << 64) / u128::from(divisor) + 1;
            let factor = self.bits(types::I64, low_bits);
            let partial = self.ins().umulhi(dividend, factor);
            let rest = self.ins().isub(dividend, partial);
            let half = self.ins().ushr_imm_u(rest, 1);
            self.ins().iadd(partial, half)
        };
        self.ins().ushr_imm_u(product, i64::from(shift))
    }

    fn signed_quotient(&mut self, dividend: ir::Value, divisor: u64, width: u32) -> ir::Value {
        let shift = divisor.ilog2();
        let sign = self.ins().sshr_imm_u(dividend, 63);
        if divisor.is_power_of_two() {
            let bias = self.ins().ushr_imm_u(sign, i64::from(64 - shift));
            let biased = self.ins().iadd(dividend, bias);
            return self.ins().sshr_imm_u(biased, i64::from(shift));
        }
        let factor =
            self.bits(types::I64, reciprocal(divisor, if width <= 32 { 0 } else { shift }));
        let mut rounded_down = self.ins().smulhi(dividend, factor);
        if width > 32 {
            // The factor has its highest bit set, so the product has taken it for negative.
            let product = self.ins().iadd(rounded_down, dividend);
            rounded_down = self.ins().sshr_imm_u(product, i64::from(shift));
        }
        self.ins().isub(rounded_down, sign)
    }
}

/// `2^(64 + shift) / divisor`, rounded up. The divisor is no power of two.
fn reciprocal(divisor: u64, shift: u32) -> u128 {
    (1 << (64 + shift)) / u128::from(divisor) + 1
}
