//! Floating-point literals.
//!
//! Up to LLVM 22 a literal is a double that the type must hold exactly, or the bits of a type that
//! a letter names. LLVM 23 rounds, has words for what is not finite, and writes any bits after
//! `f0x`.

use clave_ir::format::Binding;
use clave_ir::{FloatKind, Int, Type};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::numbers::DOUBLE_FRACTION;
use super::{Parser, numbered_key, space};
use crate::print::type_name;
use crate::syntax::spelling::show;
use crate::syntax::{Parse, code, fault};
use crate::version::Feature;

/// Calls a function that is generic over the format that `kind` names.
macro_rules! in_format {
    ($kind:expr, $function:ident($($argument:expr),*)) => {
        match $kind {
            FloatKind::Half => $function::<Half>($($argument),*),
            FloatKind::BFloat => $function::<BFloat>($($argument),*),
            FloatKind::Single => $function::<Single>($($argument),*),
            FloatKind::Double => $function::<Double>($($argument),*),
            FloatKind::X87 => $function::<X87DoubleExtended>($($argument),*),
            FloatKind::Quad => $function::<Quad>($($argument),*),
            FloatKind::DoubleDouble => $function::<DoubleDouble>($($argument),*),
        }
    };
}

impl Parser<'_> {
    /// The bits of a floating-point literal.
    pub(super) fn float(&mut self, kind: FloatKind) -> Parse<Int> {
        let before = self.scanner;
        let span = self.next_span();
        let token = self.token();
        let malformed = || before.expected("a floating-point number such as `1.0`");
        let bits = match token {
            [b'f', b'0', b'x', digits @ ..] => {
                let fits = digits.len() == kind.width() as usize / 4;
                let bits = u128::from_str_radix(&show(digits), 16).map_err(|_| malformed())?;
                fits.then_some(bits)
            }
            [sign @ (b'+' | b'-'), word @ ..]
                if word.first().is_some_and(u8::is_ascii_lowercase) =>
            {
                let payload = if let b"nan" | b"snan" = word { self.payload()? } else { 0 };
                Some(
                    in_format!(kind, not_finite(*sign == b'-', word, payload))
                        .ok_or_else(malformed)?,
                )
            }
            _ if token.contains(&b'.') => {
                let text = show(token);
                let double = text.parse().ok().map(f64::to_bits);
                match double.and_then(|double| narrow(double, kind)) {
                    Some(exact) => Some(exact),
                    None if double.is_some() && !self.rounds(token) => None,
                    None => in_format!(kind, rounded(&text)).ok_or_else(malformed)?,
                }
            }
            _ => match lettered_bits(token).ok_or_else(malformed)? {
                (written, bits) if written == kind => Some(bits),
                (FloatKind::Double, bits) => narrow(bits as u64, kind),
                _ => None,
            },
        };
        let Some(bits) = bits else {
            let ty = type_name(Type::float(kind));
            return Err(fault(
                code::TYPE,
                span,
                format!("`{}` is not exactly a `{ty}`", show(token)),
            ));
        };
        Ok(Int::from_u128(kind.width(), bits))
    }

    /// Whether the decimal `token` may be rounded: it is from a version that does so, or it is
    /// written as such a version prints it.
    fn rounds(&self, token: &[u8]) -> bool {
        if let [_, b'.', _, _, _, _, _, _, b'e', ..] = token.strip_prefix(b"-").unwrap_or(token) {
            return true;
        }
        let Some(Binding::Attr(version)) = self.lookup(numbered_key(space::VERSION, 0)) else {
            return false;
        };
        version.as_int() >= Some(Feature::RoundedLiterals.since().0.into())
    }

    /// The `(0x1)` of a NaN.
    fn payload(&mut self) -> Parse<u128> {
        self.parenthesized(|parser| {
            let before = parser.scanner;
            let digits = parser.token().strip_prefix(b"0x").unwrap_or_default();
            u128::from_str_radix(&show(digits), 16)
                .map_err(|_| before.expected("a payload such as `0x1`"))
        })
    }
}

/// The bits of `inf`, `qnan`, `nan` or `snan`.
fn not_finite<F: Float>(is_negative: bool, word: &[u8], payload: u128) -> Option<u128> {
    let value = match word {
        b"inf" => F::INFINITY,
        b"qnan" | b"nan" => F::qnan(Some(payload)),
        b"snan" => F::snan(Some(payload)),
        _ => return None,
    };
    Some(if is_negative { -value } else { value }.to_bits())
}

/// The bits of the float nearest to `text`, which are absent if it is out of range. Nothing if the
/// text is no number.
fn rounded<F: Float>(text: &str) -> Option<Option<u128>> {
    let parsed = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
    let has_vanished = parsed.status.contains(Status::UNDERFLOW) && parsed.value.is_zero();
    let is_in_range = !parsed.status.contains(Status::OVERFLOW) && !has_vanished;
    Some(is_in_range.then_some(parsed.value.to_bits()))
}

/// The format and the bits of a literal such as `0xH3C00`. With no letter it is a double.
fn lettered_bits(token: &[u8]) -> Option<(FloatKind, u128)> {
    let word = |digits: &[u8]| u64::from_str_radix(&show(digits), 16).ok().map(u128::from);
    // The first digits are the low half of a 128-bit float, and the sign and exponent of an 80-bit
    // one.
    let halves = |digits: &[u8], split: usize| {
        let (first, second) = digits.split_at_checked(split).unwrap_or((&[], digits));
        let part = |digits: &[u8]| if digits.is_empty() { Some(0) } else { word(digits) };
        part(first).zip(part(second))
    };
    let low_first = |digits| halves(digits, 16).map(|(low, high)| high << 64 | low);
    Some(match token.strip_prefix(b"0x")? {
        [b'H', digits @ ..] => (FloatKind::Half, word(digits)?),
        [b'R', digits @ ..] => (FloatKind::BFloat, word(digits)?),
        [b'K', digits @ ..] => {
            let (high, low) = halves(digits, digits.len().min(4))?;
            (FloatKind::X87, high << 64 | low)
        }
        [b'L', digits @ ..] => (FloatKind::Quad, low_first(digits)?),
        [b'M', digits @ ..] => (FloatKind::DoubleDouble, low_first(digits)?),
        digits => (FloatKind::Double, word(digits)?),
    })
}

/// The bits of the float that equals this double, if there is one and it is no wider.
fn narrow(double: u64, kind: FloatKind) -> Option<u128> {
    match kind {
        FloatKind::Half => convert::<Half>(double),
        FloatKind::BFloat => convert::<BFloat>(double),
        FloatKind::Single => convert::<Single>(double),
        FloatKind::Double => Some(double.into()),
        _ => None,
    }
}

fn convert<F: Float>(double: u64) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    if f64::from_bits(double).is_nan() {
        // Converting would make a signalling NaN quiet.
        let lost = DOUBLE_FRACTION - (F::PRECISION as u32 - 1);
        let payload = double & ((1 << DOUBLE_FRACTION) - 1);
        let bits = u128::from(double >> 63 << (F::BITS - 1) | payload >> lost);
        return (payload.trailing_zeros() >= lost).then_some(bits | F::INFINITY.to_bits());
    }
    let mut inexact = false;
    let narrowed: F = Double::from_bits(double.into()).convert(&mut inexact).value;
    (!inexact).then_some(narrowed.to_bits())
}
