//! Integer and floating-point literals.

use clave_ir::{FloatKind, Int, Type};
use num_bigint::BigInt;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::Parser;
use crate::print::type_name;
use crate::syntax::spelling::show;
use crate::syntax::{Parse, code, fault};

const DOUBLE_FRACTION: u32 = 52;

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

    /// The bits of a floating-point literal.
    pub(super) fn float(&mut self, kind: FloatKind) -> Parse<Int> {
        let before = self.scanner;
        let span = self.next_span();
        let token = self.token();
        let hexadecimal =
            |digits: &[u8]| u64::from_str_radix(&show(digits), 16).ok().map(u128::from);
        // The first digits are the low half of a 128-bit float, and the sign and exponent of an
        // 80-bit one.
        let halves = |digits: &[u8], split: usize| {
            let (first, second) = digits.split_at_checked(split).unwrap_or((&[], digits));
            let part =
                |digits: &[u8]| if digits.is_empty() { Some(0) } else { hexadecimal(digits) };
            part(first).zip(part(second))
        };
        let low_first = |digits| halves(digits, 16).map(|(low, high)| high << 64 | low);
        let (written, bits) = match token {
            [b'0', b'x', b'H', digits @ ..] => (FloatKind::Half, hexadecimal(digits)),
            [b'0', b'x', b'R', digits @ ..] => (FloatKind::BFloat, hexadecimal(digits)),
            [b'0', b'x', b'K', digits @ ..] => (
                FloatKind::X87,
                halves(digits, digits.len().min(4)).map(|(high, low)| high << 64 | low),
            ),
            [b'0', b'x', b'L', digits @ ..] => (FloatKind::Quad, low_first(digits)),
            [b'0', b'x', b'M', digits @ ..] => (FloatKind::DoubleDouble, low_first(digits)),
            [b'0', b'x', digits @ ..] => (FloatKind::Double, hexadecimal(digits)),
            _ if token.contains(&b'.') => {
                (FloatKind::Double, show(token).parse().ok().map(|x: f64| x.to_bits().into()))
            }
            _ => (kind, None),
        };
        let bits = bits.ok_or_else(|| before.expected("a floating-point number such as `1.0`"))?;
        let converted = match written {
            _ if written == kind => Some(bits),
            FloatKind::Double => narrow(bits as u64, kind),
            _ => None,
        };
        converted.map(|bits| Int::from_u128(kind.width(), bits)).ok_or_else(|| {
            fault(
                code::TYPE,
                span,
                format!("`{}` is not exactly a `{}`", show(token), type_name(Type::float(kind))),
            )
        })
    }
}

/// The bits of the float that equals this double, if there is one.
fn narrow(double: u64, kind: FloatKind) -> Option<u128> {
    fn convert<F: Float>(double: u64) -> Option<u128>
    where
        Double: FloatConvert<F>,
    {
        if f64::from_bits(double).is_nan() {
            // Converting would make a signalling NaN quiet.
            let fraction = F::PRECISION as u32 - 1;
            let payload = double & ((1 << DOUBLE_FRACTION) - 1);
            let bits =
                u128::from(double >> 63 << (F::BITS - 1) | payload >> (DOUBLE_FRACTION - fraction));
            return (payload.trailing_zeros() >= DOUBLE_FRACTION - fraction)
                .then(|| bits | F::INFINITY.to_bits());
        }
        let mut inexact = false;
        let narrowed: F = Double::from_bits(double.into()).convert(&mut inexact).value;
        (!inexact).then(|| narrowed.to_bits())
    }
    match kind {
        FloatKind::Half => convert::<Half>(double),
        FloatKind::BFloat => convert::<BFloat>(double),
        FloatKind::Single => convert::<Single>(double),
        _ => None,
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
