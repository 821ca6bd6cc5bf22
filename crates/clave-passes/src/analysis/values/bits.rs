//! Small integers that can be copied, with operators, so that rules read like arithmetic.

use std::ops;

use clave_ir::{Body, Int, Predicate, Type, Value};

/// A signless integer of 1 to 128 bits. Arithmetic wraps, `>>` fills with zeros, and `<` reads both
/// sides as unsigned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Bits {
    value: u128,
    width: u32,
}

macro_rules! operators {
    ($($trait:ident $method:ident $apply:path;)*) => {$(
        impl ops::$trait for Bits {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::new(self.width, $apply(self.value, other.value))
            }
        }

        impl ops::$trait<u32> for Bits {
            type Output = Self;

            #[inline]
            fn $method(self, other: u32) -> Self {
                Self::new(self.width, $apply(self.value, u128::from(other)))
            }
        }
    )*};
}

operators! {
    Add add u128::wrapping_add;
    Sub sub u128::wrapping_sub;
    Mul mul u128::wrapping_mul;
    BitAnd bitand ops::BitAnd::bitand;
    BitOr bitor ops::BitOr::bitor;
    BitXor bitxor ops::BitXor::bitxor;
    Shl shl shift_left;
    Shr shr shift_right;
}

fn shift_left(value: u128, amount: u128) -> u128 {
    if amount < 128 { value << amount } else { 0 }
}

fn shift_right(value: u128, amount: u128) -> u128 {
    if amount < 128 { value >> amount } else { 0 }
}

impl ops::Not for Bits {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::new(self.width, !self.value)
    }
}

impl ops::Neg for Bits {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(self.width, self.value.wrapping_neg())
    }
}

/// Compares with the low bits of a number, so that `-1` is all ones at every width.
impl PartialEq<i64> for Bits {
    #[inline]
    fn eq(&self, other: &i64) -> bool {
        *self == Self::new(self.width, *other as u128)
    }
}

impl From<Bits> for Int {
    fn from(bits: Bits) -> Self {
        Int::from_u128(bits.width, bits.value)
    }
}

impl Bits {
    /// The low bits of `value`.
    #[inline]
    pub fn new(width: u32, value: u128) -> Self {
        Self { value: value & u128::MAX >> (128 - width), width }
    }

    /// The width of a scalar integer type, if it is one that fits.
    #[inline]
    pub fn width_of(ty: Type) -> Option<u32> {
        ty.int_width().filter(|width| (1..=128).contains(width))
    }

    /// The constant that `value` is.
    #[inline]
    pub fn of(body: &Body, value: Value) -> Option<Self> {
        Self::of_int(body.as_int(value)?)
    }

    /// The same number, if it fits.
    #[inline]
    pub fn of_int(int: &Int) -> Option<Self> {
        Some(Self { width: Self::width_of(Type::int(int.width()))?, value: int.to_u128()? })
    }

    /// No bits set.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self { value: 0, width }
    }

    /// All bits set.
    #[inline]
    pub fn ones(width: u32) -> Self {
        !Self::zero(width)
    }

    /// Only the lowest `count` bits set.
    #[inline]
    pub fn low(width: u32, count: u32) -> Self {
        !(Self::ones(width) << count)
    }

    /// Only the sign bit set.
    #[inline]
    pub fn sign(width: u32) -> Self {
        Self::new(width, 1) << (width - 1)
    }

    /// The width in bits.
    #[inline]
    pub fn width(self) -> u32 {
        self.width
    }

    /// The value read as unsigned.
    #[inline]
    pub fn unsigned(self) -> u128 {
        self.value
    }

    /// The value read as signed.
    #[inline]
    pub fn signed(self) -> i128 {
        (self.value << (128 - self.width)) as i128 >> (128 - self.width)
    }

    /// The value as a number of bit positions, which is at most the width.
    #[inline]
    pub fn amount(self) -> u32 {
        self.value.min(self.width.into()) as u32
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(self) -> bool {
        self.signed() < 0
    }

    /// Whether only the sign bit is set.
    pub fn is_sign(self) -> bool {
        self == Self::sign(self.width)
    }

    /// Whether exactly one bit is set.
    pub fn is_power_of_two(self) -> bool {
        self.value.is_power_of_two()
    }

    /// Whether every bit that is set here is set in `other`.
    #[inline]
    pub fn is_within(self, other: Self) -> bool {
        self.value & !other.value == 0
    }

    /// The number of clear bits above the highest set one.
    #[inline]
    pub fn leading_zeros(self) -> u32 {
        self.value.leading_zeros() - (128 - self.width)
    }

    /// The number of clear bits below the lowest set one.
    #[inline]
    pub fn trailing_zeros(self) -> u32 {
        self.value.trailing_zeros().min(self.width)
    }

    /// The highest set bit and all below it.
    #[inline]
    pub fn smeared(self) -> Self {
        Self::ones(self.width) >> self.leading_zeros()
    }

    /// Shifted towards the low bits, filling with the sign.
    #[inline]
    pub fn shift_right_signed(self, amount: u32) -> Self {
        Self::new(self.width, self.signed().unbounded_shr(amount) as u128)
    }

    /// Truncated or zero-extended to `width`.
    #[inline]
    pub fn resize_unsigned(self, width: u32) -> Self {
        Self::new(width, self.value)
    }

    /// Truncated or sign-extended to `width`.
    #[inline]
    pub fn resize_signed(self, width: u32) -> Self {
        Self::new(width, self.signed() as u128)
    }

    /// Whether `width` bits hold the value, read as unsigned.
    pub fn fits_unsigned(self, width: u32) -> bool {
        self.resize_unsigned(width).value == self.value
    }

    /// Whether `width` bits hold the value, read as signed.
    pub fn fits_signed(self, width: u32) -> bool {
        self.resize_signed(width).signed() == self.signed()
    }

    /// The exact result of `apply`, with both read as unsigned, if this width holds it.
    pub fn checked_unsigned(
        self,
        apply: fn(u128, u128) -> Option<u128>,
        other: Self,
    ) -> Option<Self> {
        apply(self.value, other.value)
            .and_then(|exact| Some(Self::new(self.width, exact)).filter(|it| it.value == exact))
    }

    /// The exact result of `apply`, with both read as signed, if this width holds it.
    pub fn checked_signed(
        self,
        apply: fn(i128, i128) -> Option<i128>,
        other: Self,
    ) -> Option<Self> {
        let exact = apply(self.signed(), other.signed())?;
        Some(Self::new(self.width, exact as u128)).filter(|wrapped| wrapped.signed() == exact)
    }

    /// Whether `predicate` holds between the two.
    pub fn is(self, predicate: Predicate, other: Self) -> bool {
        predicate.holds(Some(if predicate.is_signed() {
            self.signed().cmp(&other.signed())
        } else {
            self.cmp(&other)
        }))
    }
}
