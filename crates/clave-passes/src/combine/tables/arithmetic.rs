//! Sums, products and quotients. Constants gather on the right, and powers of two become shifts and
//! masks.

use clave_ir::Flags;

use crate::analysis::Bits;
use crate::rules::{DISJOINT, EXACT, NSW, NUW, Rule, rules};

pub(super) static RULES: &[Rule] = rules! { at;
    // Booleans
    ([Add Sub] x y) if at.width() == 1 => (Xor x y);
    (Mul x y) if at.width() == 1 => (And x y);

    // Sums with constants
    (Sub.f x [c]) => (Add:{only_if(!c.is_sign(), f & NSW)} x [-c]);
    (Sub [-1] x) => (Xor x [-1]);
    (Add.f (Add.g x [a]) [b]) => (Add:{joined(f & g, a.checked_signed(i128::checked_add, b))} x [a + b]);
    (Add (Or:DISJOINT x [a]) [b]) => (Add x [a + b]);
    (Add (Sub [a] x) [b]) => (Sub [a + b] x);
    (Add (Xor x [-1]) [c]) => (Sub [c - 1] x);
    (Sub [a] (Add x [b])) => (Sub [a - b] x);
    (Sub [a] (Sub [b] x)) => (Add x [a - b]);
    (Sub [a] (Xor x [-1])) => (Add x [a + 1]);
    (Add (Add! x [a]) (Add! y [b])) => (Add (Add x y) [a + b]);
    (Sub (Add! x [a]) (Add! y [b])) if a != b => (Add (Sub x y) [a - b]);

    // Terms that cancel
    (Add x (Sub [0] y)) => (Sub x y);
    (Sub x (Sub [0] y)) => (Add x y);
    (Sub [0] (Sub! x y)) => (Sub y x);
    (Sub x (Add {x} y)) => (Sub [0] y);
    (Sub (Sub x y) {x}) => (Sub [0] y);
    (Sub (Add x y) (Add {x} z)) => (Sub y z);
    (Sub (Sub x y) (Sub z {y})) => (Sub x z);
    (Sub (Sub x y) (Sub {x} z)) => (Sub z y);
    (Add (Mul! x y) (Mul! {x} z)) => (Mul x (Add y z));
    (Add (Sub x y) (Sub {y} z)) => (Sub x z);
    (Add (Sub x y) (Add {y} z)) => (Add x z);
    (Sub x (And! {x} [c])) => (And x [!c]);
    (Sub x (Mul! (UDiv! {x} y) {y})) => (URem x y);

    // Products
    (Add.f x {x}) if at.width() > 1 => (Shl:f x [1]);
    (Add (Mul! x [c]) {x}) => (Mul x [c + 1]);
    (Mul.f x [-1]) => (Sub:{f & NSW} [0] x);
    (Mul.f (Mul.g x [a]) [b]) => (Mul:{joined(f & g, a.checked_signed(i128::checked_mul, b))} x [a * b]);
    (Mul (Shl x [a]) [b]) => (Mul x [b << a]);
    (Shl (Mul! x [a]) [b]) => (Mul x [a << b]);
    (Mul.f x [c]) if c.is_power_of_two() => (Shl:{f - only_if(c.is_sign(), NSW)} x [c.trailing_zeros()]);
    (Mul x (Shl! [1] y)) => (Shl x y);

    // Quotients and remainders
    (UDiv.f x [c]) if c.is_power_of_two() => (LShr:f x [c.trailing_zeros()]);
    (URem x [c]) if c.is_power_of_two() => (And x [c - 1]);
    (UDiv.f x (Shl [1] y)) => (LShr:f x y);
    (URem x (Shl@y [1] _)) => (And x (Add y [-1]));
    (SDiv x [-1]) => (Sub:NSW [0] x);
    (SDiv:EXACT x [c]) if c.is_power_of_two() && !c.is_sign() => (AShr:EXACT x [c.trailing_zeros()]);
    (SDiv.f x y) if at.is_non_negative(y) && at.is_non_negative(x) => (UDiv:f x y);
    (SRem x y) if at.is_non_negative(y) && at.is_non_negative(x) => (URem x y);
    (UDiv (UDiv x [a]) [b]) let Some(c) = a.checked_unsigned(u128::checked_mul, b), => (UDiv x [c]);
    (UDiv (Mul:NUW x [a]) [b]) let Some(c) = exact_quotient(a, b), => (Mul:NUW x [c]);
    ([UDiv URem]=o (ZExt x) (ZExt y)) if at.same_type(x, y) => (ZExt ({o} x y));
    ([UDiv URem]=o (ZExt! x) [c]) if c.fits_unsigned(at.width_of(x)) => (ZExt ({o} x [c]));

    // Extremes
    (UMin (UMin x [a]) [b]) => (UMin x [a.min(b)]);
    (UMax (UMax x [a]) [b]) => (UMax x [a.max(b)]);
    (Abs (Sub [0] x)) => (Abs x);
};

fn only_if(condition: bool, flags: Flags) -> Flags {
    if condition { flags } else { Flags::empty() }
}

/// The promises that two steps with constants keep as one. `nsw` needs the constants to combine
/// without overflow.
fn joined(flags: Flags, combined: Option<Bits>) -> Flags {
    flags - only_if(combined.is_none(), NSW)
}

fn exact_quotient(dividend: Bits, divisor: Bits) -> Option<Bits> {
    dividend
        .checked_unsigned(u128::checked_div, divisor)
        .filter(|&quotient| quotient * divisor == dividend)
}
