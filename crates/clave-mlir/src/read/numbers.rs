//! Integers and floats.

use clave_ir::{Attr, Constant, ConstantKind, FloatKind, Int, Span, Type};
use num_bigint::BigInt;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::attributes::typed;
use crate::print::type_name;
use crate::scanner::{Result, Scanner, error, shown};
use crate::types::{self, Sign};

/// The most digits in a number. Converting them takes quadratic time.
const MOST_DIGITS: usize = 100_000;

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub(crate) struct Number<'a> {
    span: Span,
    negative: bool,
    digits: &'a [u8],
    notation: Notation,
}

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Decimal,
    Hexadecimal,
    Fraction,
}

impl<'a> Scanner<'a> {
    pub(crate) fn at_number(&self) -> bool {
        matches!(self.peek(), b'0'..=b'9' | b'-') && !self.is_at("->")
    }

    pub(crate) fn number(&mut self) -> Result<Number<'a>> {
        let start = self.position();
        let negative = self.eat("-");
        let rest = self.rest();
        let run = |from: usize| {
            from + rest[from..].iter().take_while(|byte| byte.is_ascii_digit()).count()
        };
        let (length, notation) = match (rest, run(0)) {
            (_, 0) => return Err(self.expected("a number")),
            ([b'0', b'x', digits @ ..], _) if digits.first().is_some_and(u8::is_ascii_hexdigit) => {
                (
                    2 + digits.iter().take_while(|byte| byte.is_ascii_hexdigit()).count(),
                    Notation::Hexadecimal,
                )
            }
            (_, whole) if rest.get(whole) == Some(&b'.') => {
                let end = run(whole + 1);
                match rest[end..] {
                    [b'e' | b'E', b'0'..=b'9', ..] => (run(end + 1), Notation::Fraction),
                    [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                        (run(end + 2), Notation::Fraction)
                    }
                    _ => (end, Notation::Fraction),
                }
            }
            (_, whole) => (whole, Notation::Decimal),
        };
        let digits = self.advance(length);
        if length > MOST_DIGITS {
            return Err(error(
                "clave::limit",
                self.span_from(start),
                format!("a number may have {MOST_DIGITS} digits"),
            ));
        }
        Ok(Number { span: self.span_from(start), negative, digits, notation })
    }

    /// Reads an integer that fits in 64 bits.
    pub fn integer(&mut self) -> Result<i64> {
        let number = self.number()?;
        let value = number
            .magnitude()
            .map(|value| if number.negative { -i128::from(value) } else { value.into() });
        let value = value.and_then(|value| value.try_into().ok());
        value.ok_or_else(|| {
            error("clave::syntax", number.span, "expected an integer that fits in 64 bits")
        })
    }
}

impl Number<'_> {
    pub(crate) fn default_type(&self) -> Type {
        if self.notation == Notation::Fraction { Type::F64 } else { Type::I64 }
    }

    pub(crate) fn append_to(&self, text: &mut Vec<u8>) {
        text.extend(self.negative.then_some(b'-'));
        text.extend_from_slice(self.digits);
    }

    /// The number as an attribute of type `ty`.
    pub(crate) fn attribute(&self, ty: Type) -> Result<Attr> {
        Ok(self
            .constant(ty)?
            .map_or_else(|| typed(self.text(), ty), |constant| Attr::from(&constant)))
    }

    pub(crate) fn text(&self) -> Attr {
        let mut text = Vec::new();
        self.append_to(&mut text);
        Attr::text(text)
    }

    /// Checks the number against `ty`, and gives its value if the IR has arithmetic on that type.
    #[inline]
    pub(crate) fn constant(&self, ty: Type) -> Result<Option<Constant>> {
        if let Some(width) = ty.int_width() {
            let sign = if ty == Type::INDEX { Sign::Signed } else { Sign::Signless };
            return Ok(Some(Constant::int(ty, self.bits(ty, sign, width)?)));
        }
        if let Some((sign, width)) = types::integer(ty) {
            return self.check_range(ty, sign, width).map(|()| None);
        }
        let Some(width) = types::float_width(ty) else {
            return Err(self.fault(format!("a number cannot have the type `{}`", type_name(ty))));
        };
        let bits = match self.notation {
            Notation::Hexadecimal => Some(self.bits(ty, Sign::Unsigned, width)?),
            Notation::Fraction => ty.float_kind().and_then(|kind| {
                let value: f64 = shown(self.digits).parse().ok()?;
                float_bits(if self.negative { -value } else { value }, kind)
            }),
            Notation::Decimal => {
                let help = format!("write `{}.0`", shown(self.digits));
                return Err(self.fault("a float needs a decimal point".into()).help(help).into());
            }
        };
        if ty.float_kind().is_none() {
            return Ok(None);
        }
        Ok(bits.map(|bits| Constant { ty, kind: ConstantKind::Float(bits) }))
    }

    fn radix(&self) -> (&[u8], u32) {
        if self.notation == Notation::Hexadecimal {
            (&self.digits[2..], 16)
        } else {
            (self.digits, 10)
        }
    }

    #[inline]
    fn magnitude(&self) -> Option<u64> {
        let (digits, radix) = self.radix();
        digits.iter().try_fold(0u64, |value, &digit| {
            value.checked_mul(radix.into())?.checked_add((digit as char).to_digit(radix)?.into())
        })
    }

    fn wide_magnitude(&self) -> BigInt {
        let (digits, radix) = self.radix();
        BigInt::parse_bytes(digits, radix).unwrap_or_default()
    }

    #[inline]
    fn check_range(&self, ty: Type, sign: Sign, width: u32) -> Result<()> {
        if self.notation == Notation::Fraction {
            return Err(self.fault(format!(
                "a number of type `{}` cannot have a decimal point",
                type_name(ty)
            )));
        }
        let (length, is_power_of_two) = match self.magnitude() {
            Some(value) => (u64::from(64 - value.leading_zeros()), value.is_power_of_two()),
            None => {
                let value = self.wide_magnitude();
                (value.bits(), value.trailing_zeros() == Some(value.bits() - 1))
            }
        };
        let fits = match (self.negative, sign) {
            _ if length == 0 => true,
            (true, Sign::Unsigned) => false,
            (true, _) => length < u64::from(width) + u64::from(is_power_of_two),
            (false, Sign::Signed) => length < width.into(),
            (false, _) => length <= width.into(),
        };
        if fits {
            Ok(())
        } else {
            Err(self.fault(format!("this number does not fit in `{}`", type_name(ty))))
        }
    }

    #[inline]
    fn bits(&self, ty: Type, sign: Sign, width: u32) -> Result<Int> {
        self.check_range(ty, sign, width)?;
        let magnitude = match self.magnitude() {
            Some(value) => Int::from_u64(width, value),
            None => Int::from_big(width, &self.wide_magnitude()),
        };
        Ok(if self.negative { magnitude.wrapping_neg() } else { magnitude })
    }

    #[cold]
    fn fault(&self, message: String) -> Box<clave_ir::Diagnostic> {
        error("clave::constant", self.span, message)
    }
}

/// `value` rounded to `kind`. MLIR reads every decimal as a double first, so rounding twice is
/// right.
pub(crate) fn float_bits(value: f64, kind: FloatKind) -> Option<Int> {
    fn convert<T: Float>(value: f64) -> u128
    where
        Double: FloatConvert<T>,
    {
        Double::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits()
    }
    let bits = match kind {
        FloatKind::Double => value.to_bits().into(),
        FloatKind::Single => (value as f32).to_bits().into(),
        FloatKind::Half => convert::<Half>(value),
        FloatKind::BFloat => convert::<BFloat>(value),
        FloatKind::X87 => convert::<X87DoubleExtended>(value),
        FloatKind::Quad => convert::<Quad>(value),
        FloatKind::DoubleDouble => return None,
    };
    Some(Int::from_u128(kind.width(), bits))
}

/// The double that is nearest to a float of `kind`.
pub(crate) fn float_value(bits: &Int, kind: FloatKind) -> Option<f64> {
    fn convert<T: FloatConvert<Double>>(bits: u128) -> f64 {
        f64::from_bits(T::from_bits(bits).convert(&mut false).value.to_bits() as u64)
    }
    let bits = bits.to_u128()?;
    Some(match kind {
        FloatKind::Double => f64::from_bits(bits as u64),
        FloatKind::Single => f32::from_bits(bits as u32).into(),
        FloatKind::Half => convert::<Half>(bits),
        FloatKind::BFloat => convert::<BFloat>(bits),
        FloatKind::X87 => convert::<X87DoubleExtended>(bits),
        FloatKind::Quad => convert::<Quad>(bits),
        FloatKind::DoubleDouble => return None,
    })
}
