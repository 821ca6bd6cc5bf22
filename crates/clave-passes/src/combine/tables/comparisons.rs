//! Comparisons of integers. They are peeled down to the values that decide them, and are strict
//! against a constant.

use clave_ir::Predicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use clave_ir::{Flags, Opcode};

use crate::analysis::{Bits, Range};
use crate::rules::{EXACT, NSW, NUW, Rule, rules};

pub(super) static RULES: &[Rule] = rules! { at;
    // The plainest way to say it
    (IntCompare<p> x [c]) if at.fits(x) && p.is_equality() && (c == 0) == (p == Eq) => (Xor x [1]);
    (IntCompare<p> x [c]) let Some((q, d)) = plainest(p, c, Bits::zero(c.width())), if (q, d) != (p, c)
        => (IntCompare<q> x [d]);

    // Extensions
    (IntCompare<p> (ZExt x) (ZExt y)) if at.same_type(x, y) => (IntCompare<{unsigned(p)}> x y);
    (IntCompare<p> (SExt x) (SExt y)) if at.same_type(x, y) => (IntCompare<p> x y);
    (IntCompare<p> (ZExt x) [c]) if c.fits_unsigned(at.width_of(x)) => (IntCompare<{unsigned(p)}> x [c]);
    (IntCompare<p> (SExt x) [c]) if c.fits_signed(at.width_of(x)) => (IntCompare<p> x [c]);
    (IntCompare<p> (Trunc:NUW x) [c]) if !p.is_signed() => (IntCompare<p> x [c]);
    (IntCompare<p> (Trunc:NSW x) [c]) => (IntCompare<p> x [c.resize_signed(at.width_of(x))]);

    // Offsets. A sum with other uses stays, or its operand would have to live longer.
    (IntCompare<p> (Add! x [k]) [c]) let Some((q, d)) = plainest(p, c, k), => (IntCompare<q> x [d]);
    (IntCompare<p> (Add!:NSW x [k]) [c]) let Some(d) = c.checked_signed(i128::checked_sub, k), if p.is_signed()
        => (IntCompare<p> x [d]);
    (IntCompare<p> (Add!:NUW x [k]) [c]) if !p.is_signed() && k <= c => (IntCompare<p> x [c - k]);
    (IntCompare<p> (Add.f x y) {x}) if keeps_order(f, p) => (IntCompare<p> y [0]);
    (IntCompare<p> (Add.f x y) (Add.g {x} z)) if keeps_order(f & g, p) => (IntCompare<p> y z);
    (IntCompare<p> (Sub.f x y) {x}) if keeps_order(f, p) => (IntCompare<{p.swapped()}> y [0]);
    (IntCompare<p> (Sub.f x y) [0]) if keeps_order(f, p) => (IntCompare<p> x y);
    (IntCompare<Slt> (Add!:NSW x [-1]) y) => (IntCompare<Sle> x y);
    (IntCompare<Sge> (Add!:NSW x [-1]) y) => (IntCompare<Sgt> x y);
    (IntCompare<Sle> (Add!:NSW x [1]) y) if at.width_of(x) > 1 => (IntCompare<Slt> x y);
    (IntCompare<Sgt> (Add!:NSW x [1]) y) if at.width_of(x) > 1 => (IntCompare<Sge> x y);
    (IntCompare<Ule> (Add!:NUW x [1]) y) => (IntCompare<Ult> x y);
    (IntCompare<Ugt> (Add!:NUW x [1]) y) => (IntCompare<Uge> x y);

    // Steps that can be undone
    (IntCompare<p> (Xor! x y) [0]) if p.is_equality() => (IntCompare<p> x y);
    (IntCompare<p> (Xor! x [k]) [c]) if p.is_equality() => (IntCompare<p> x [c ^ k]);
    (IntCompare<p> (Xor! x [-1]) [c]) => (IntCompare<{p.swapped()}> x [!c]);
    (IntCompare<p> (Sub! [k] x) [c]) if p.is_equality() => (IntCompare<p> x [k - c]);
    (IntCompare<p> ([LShr AShr UDiv SDiv]:EXACT x _) [0]) if p.is_equality() => (IntCompare<p> x [0]);
    (IntCompare<p> (Shl.f x _) [0]) if p.is_equality() && f.intersects(NUW | NSW) => (IntCompare<p> x [0]);
    (IntCompare<p> (Mul.f x [k]) [0]) if p.is_equality() && f.intersects(NUW | NSW) && k != 0 => (IntCompare<p> x [0]);
    (IntCompare<p> ([Abs CountOnes ByteSwap] x) [0]) if p.is_equality() => (IntCompare<p> x [0]);
    (IntCompare<p> (Shl.f x [a]) (Shl.g y [b])) if a == b && scales(f & g, p) => (IntCompare<p> x y);
    (IntCompare<p> (Shl!.f x [s]) [c]) if scales(f & NUW, p) && c >> s << s == c => (IntCompare<p> x [c >> s]);
    (IntCompare<p> ([LShr AShr]=o!:EXACT x [s]) [c]) if survives(o, p, c, s) => (IntCompare<p> x [c << s]);

    // Tests of bits
    (IntCompare<p> (SRem! x [k]) [0]) if p.is_equality() && k.is_power_of_two() => (IntCompare<p> (And x [k - 1]) [0]);
    (IntCompare<p> (And@v _ [m]) [c]) if p.is_equality() && m == c && m.is_power_of_two() && m.width() > 1
        => (IntCompare<{p.inverse()}> v [0]);
    (IntCompare<p> (And! x [m]) [0]) if p.is_equality() && (-m).is_power_of_two() => (IntCompare<{below(p)}> x [-m]);
    (IntCompare<p> (LShr! x [s]) [0]) if p.is_equality() => (IntCompare<{below(p)}> x [Bits::new(s.width(), 1) << s]);
    (IntCompare<Ult> (UDiv! x [k]) [c]) let Some(d) = k.checked_unsigned(u128::checked_mul, c), => (IntCompare<Ult> x [d]);
    (IntCompare<Sgt> (SDiv x [k]) [0]) if k.signed() > 0 => (IntCompare<Sge> x [k]);
    (IntCompare<p> (UDiv! x y) [0]) if p.is_equality() => (IntCompare<{below(p)}> x y);
    (IntCompare<p> (And! (LShr! x [s]) [m]) [0]) if p.is_equality() => (IntCompare<p> (And x [m << s]) [0]);

    // Extremes against their own operands
    (IntCompare<p> (UMin x [k]) [0]) if p.is_equality() && k != 0 => (IntCompare<p> x [0]);
    (IntCompare<p> (UMin x y) {x}) if p.is_equality() => (IntCompare<{below(p.inverse())}> y x);
    (IntCompare<p> (UMax x y) {x}) if p.is_equality() => (IntCompare<{below(p.inverse())}> x y);
};

/// The plainest comparison of `x` that means `x + offset predicate bound`.
fn plainest(predicate: Predicate, bound: Bits, offset: Bits) -> Option<(Predicate, Bits)> {
    Range::satisfying(predicate, bound)?.shifted(-offset).as_comparison()
}

fn unsigned(predicate: Predicate) -> Predicate {
    match predicate {
        Slt => Ult,
        Sle => Ule,
        Sgt => Ugt,
        Sge => Uge,
        other => other,
    }
}

/// `Ult` for `Eq`, and its inverse for `Ne`.
fn below(equality: Predicate) -> Predicate {
    if equality == Eq { Ult } else { Uge }
}

/// Whether adding the same to both sides, with these promises, keeps the answer of `predicate`.
fn keeps_order(flags: Flags, predicate: Predicate) -> bool {
    predicate.is_equality() || scales(flags, predicate)
}

/// Whether multiplying both sides by a power of two, with these promises, keeps the answer of
/// `predicate`.
fn scales(flags: Flags, predicate: Predicate) -> bool {
    flags.intersects(match predicate {
        Eq | Ne => NUW | NSW,
        _ if predicate.is_signed() => NSW,
        _ => NUW,
    })
}

/// Whether a comparison of an exact right shift with `bound` can be made before the shift.
fn survives(shift: Opcode, predicate: Predicate, bound: Bits, amount: Bits) -> bool {
    match shift {
        Opcode::AShr => (bound << amount).shift_right_signed(amount.amount()) == bound,
        _ => !predicate.is_signed() && bound << amount >> amount == bound,
    }
}
