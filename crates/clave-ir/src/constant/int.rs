//! Integers of any width, with wrapping arithmetic.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive, Zero};

/// A signless integer of a fixed width. Up to 64 bits, nothing is allocated.
///
/// Both operands of a binary method must have the same width.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(u32, u64),
    Big(u32, Arc<BigUint>),
}

/// Defines methods that apply one operator to either representation.
macro_rules! wrapping {
    ($($(#[$doc:meta])* $name:ident: $small:expr, $big:tt;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(&self, other: &Int) -> Int {
            match (&self.0, &other.0) {
                (&Repr::Small(width, left), &Repr::Small(_, right)) => Int::from_u64(width, $small(left, right)),
                _ => Int::from_big(self.width(), &(self.unsigned() $big other.unsigned())),
            }
        }
    )*};
}

impl Int {
    /// The low bits of `value`, zero-extended if `width` is larger.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        match width {
            0..64 => Self(Repr::Small(width, value & ((1 << width) - 1))),
            64 => Self(Repr::Small(width, value)),
            _ => Self(Repr::Big(width, Arc::new(value.into()))),
        }
    }

    /// The low bits of `value`, sign-extended if `width` is larger.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        if width <= 64 {
            Self::from_u64(width, value as u64)
        } else {
            Self::from_big(width, &value.into())
        }
    }

    /// The low bits of `value`, zero-extended if `width` is larger.
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 {
            Self::from_u64(width, value as u64)
        } else {
            Self::from_big(width, &value.into())
        }
    }

    /// The low bits of `value` in two's complement.
    pub fn from_big(width: u32, value: &BigInt) -> Self {
        let bits = match value.to_biguint() {
            Some(bits) if bits.bits() <= width.into() => bits,
            _ => (value & ((BigInt::one() << width) - 1u8)).into_parts().1,
        };
        match bits.to_u64() {
            Some(bits) if width <= 64 => Self(Repr::Small(width, bits)),
            _ => Self(Repr::Big(width, Arc::new(bits))),
        }
    }

    /// No bits set.
    pub fn zero(width: u32) -> Self {
        Self::from_u64(width, 0)
    }

    /// All bits set.
    pub fn ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    /// Only the sign bit set.
    pub fn signed_min(width: u32) -> Self {
        Self::from_u64(width, 1).shift_left(width.saturating_sub(1))
    }

    /// All bits but the sign bit set.
    pub fn signed_max(width: u32) -> Self {
        Self::signed_min(width).complement()
    }

    /// The width in bits.
    #[inline]
    pub fn width(&self) -> u32 {
        let (Repr::Small(width, _) | Repr::Big(width, _)) = self.0;
        width
    }

    /// The value read as unsigned, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Repr::Small(_, bits) => Some(*bits),
            Repr::Big(_, bits) => bits.to_u64(),
        }
    }

    /// The value read as unsigned, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        match &self.0 {
            Repr::Small(_, bits) => Some((*bits).into()),
            Repr::Big(_, bits) => bits.to_u128(),
        }
    }

    /// The value read as signed, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(0, _) => Some(0),
            Repr::Small(width, bits) => Some((bits << (64 - width)) as i64 >> (64 - width)),
            Repr::Big(..) => self.signed().to_i64(),
        }
    }

    /// The value read as unsigned.
    pub fn unsigned(&self) -> BigInt {
        match &self.0 {
            Repr::Small(_, bits) => (*bits).into(),
            Repr::Big(_, bits) => BigUint::clone(bits).into(),
        }
    }

    /// The value read as signed.
    pub fn signed(&self) -> BigInt {
        if self.is_negative() {
            self.unsigned() - (BigInt::one() << self.width())
        } else {
            self.unsigned()
        }
    }

    /// Whether the bit at `index` is set.
    pub fn bit(&self, index: u32) -> bool {
        match &self.0 {
            Repr::Small(_, bits) => bits.checked_shr(index).is_some_and(|rest| rest & 1 == 1),
            Repr::Big(_, bits) => bits.bit(index.into()),
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    /// Whether only the lowest bit is set.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_ones(&self) -> bool {
        self.count_ones() == self.width()
    }

    /// Whether the sign bit is set.
    pub fn is_negative(&self) -> bool {
        self.bit(self.width().wrapping_sub(1))
    }

    /// The number of set bits.
    #[inline]
    pub fn count_ones(&self) -> u32 {
        match &self.0 {
            Repr::Small(_, bits) => bits.count_ones(),
            Repr::Big(_, bits) => bits.count_ones() as u32,
        }
    }

    /// The number of clear bits above the highest set one.
    pub fn leading_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Small(width, bits) => bits.leading_zeros() - (64 - width),
            Repr::Big(width, bits) => width - bits.bits() as u32,
        }
    }

    /// The number of clear bits below the lowest set one.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Small(width, bits) => bits.trailing_zeros().min(*width),
            Repr::Big(width, bits) => bits.trailing_zeros().map_or(*width, |count| count as u32),
        }
    }

    wrapping! {
        /// The sum.
        wrapping_add: u64::wrapping_add, +;
        /// The difference.
        wrapping_sub: u64::wrapping_sub, -;
        /// The product.
        wrapping_mul: u64::wrapping_mul, *;
        /// The bits set in both.
        and: std::ops::BitAnd::bitand, &;
        /// The bits set in either.
        or: std::ops::BitOr::bitor, |;
        /// The bits set in just one.
        xor: std::ops::BitXor::bitxor, ^;
    }

    /// Every bit flipped.
    pub fn complement(&self) -> Int {
        self.xor(&Self::ones(self.width()))
    }

    /// Zero minus this.
    pub fn wrapping_neg(&self) -> Int {
        Self::zero(self.width()).wrapping_sub(self)
    }

    /// The unsigned quotient and remainder, unless the divisor is zero.
    pub fn divide_unsigned(&self, divisor: &Int) -> Option<(Int, Int)> {
        let width = self.width();
        if let (Some(left), Some(right)) = (self.to_u64(), divisor.to_u64()) {
            return Some((
                Self::from_u64(width, left.checked_div(right)?),
                Self::from_u64(width, left % right),
            ));
        }
        Self::divide_big(width, &self.unsigned(), &divisor.unsigned())
    }

    /// The signed quotient, rounded to zero, and the remainder, unless the divisor is zero or the
    /// quotient overflows.
    pub fn divide_signed(&self, divisor: &Int) -> Option<(Int, Int)> {
        let width = self.width();
        if divisor.is_ones() && *self == Self::signed_min(width) {
            return None;
        }
        Self::divide_big(width, &self.signed(), &divisor.signed())
    }

    fn divide_big(width: u32, left: &BigInt, right: &BigInt) -> Option<(Int, Int)> {
        if right.is_zero() {
            return None;
        }
        Some((Self::from_big(width, &(left / right)), Self::from_big(width, &(left % right))))
    }

    /// Shifted towards the high bits.
    pub fn shift_left(&self, amount: u32) -> Int {
        match self.0 {
            Repr::Small(width, bits) => Self::from_u64(width, bits.unbounded_shl(amount)),
            Repr::Big(width, _) => Self::from_big(width, &(self.unsigned() << amount.min(width))),
        }
    }

    /// Shifted towards the low bits, filling with zeros.
    pub fn shift_right_unsigned(&self, amount: u32) -> Int {
        match self.0 {
            Repr::Small(width, bits) => Self::from_u64(width, bits.unbounded_shr(amount)),
            Repr::Big(width, _) => Self::from_big(width, &(self.unsigned() >> amount)),
        }
    }

    /// Shifted towards the low bits, filling with the sign.
    pub fn shift_right_signed(&self, amount: u32) -> Int {
        match self.to_i64() {
            Some(value) => Self::from_i64(self.width(), value.unbounded_shr(amount)),
            None => Self::from_big(self.width(), &(self.signed() >> amount)),
        }
    }

    /// Truncated or zero-extended to `width`.
    pub fn resize_unsigned(&self, width: u32) -> Int {
        match self.to_u64() {
            Some(value) => Self::from_u64(width, value),
            None => Self::from_big(width, &self.unsigned()),
        }
    }

    /// Truncated or sign-extended to `width`.
    pub fn resize_signed(&self, width: u32) -> Int {
        match self.to_i64() {
            Some(value) => Self::from_i64(width, value),
            None => Self::from_big(width, &self.signed()),
        }
    }

    /// The order of the two, read as unsigned.
    pub fn compare_unsigned(&self, other: &Int) -> Ordering {
        match (self.to_u64(), other.to_u64()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.unsigned().cmp(&other.unsigned()),
        }
    }

    /// The order of the two, read as signed.
    pub fn compare_signed(&self, other: &Int) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.compare_unsigned(other))
    }
}

/// Writes the value as a signed decimal.
impl fmt::Display for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i64() {
            Some(value) => fmt::Display::fmt(&value, formatter),
            None => fmt::Display::fmt(&self.signed(), formatter),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}i{}", self.width())
    }
}
