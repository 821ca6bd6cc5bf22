//! Integer literals, and the double that text writes for a `float`.

use clave_ir::Int;
use num_bigint::BigInt;

use super::Parser;
use crate::syntax::Parse;

pub(super) const DOUBLE_FRACTION: u32 = 52;

impl Parser<'_> {
    /// An integer, wrapped to `width` bits.
    #[inline]
    pub(super) fn integer(&mut self, width: u32) -> Parse<Int> {
        let negative = self.peek() == b'-';
        if let (Some(magnitude), end) = self.digits(self.at + usize::from(negative))
            && width <= 64
            && !matches!(self.byte(end), b'.' | b'x')
        {
            self.advance_to(end);
            return Ok(Int::from_u64(
                width,
                if negative { magnitude.wrapping_neg() } else { magnitude },
            ));
        }
        self.wide_integer().map(|value| Int::from_big(width, &value))
    }

    fn wide_integer(&mut self) -> Parse<BigInt> {
        let token = self.peek_name();
        let value = match token {
            _ if token.contains(&b'_') => None,
            [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16),
            // The highest set bit is the sign.
            [b's', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16).map(|bits| {
                if bits.bits() == 0 { bits } else { &bits - (BigInt::from(1) << bits.bits()) }
            }),
            _ => BigInt::parse_bytes(token, 10),
        };
        let value = value.ok_or_else(|| self.expected("an integer"))?;
        self.take(token);
        Ok(value)
    }
}

/// The double that stands for these bits of a `float`, with the payload of a NaN intact.
pub(crate) fn widen(single: u32) -> u64 {
    let value = f32::from_bits(single);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    u64::from(single >> 31) << 63
        | f64::INFINITY.to_bits()
        | u64::from(single & 0x7f_ffff) << (DOUBLE_FRACTION - 23)
}
