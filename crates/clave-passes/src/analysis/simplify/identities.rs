//! The rules whose result is a constant or a part of their pattern.

use clave_ir::Predicate::{Eq, Ne, Sge, Sle, Uge, Ugt, Ule, Ult};

use crate::rules::{EXACT, NSW, NUW, Rule, rules};

pub(crate) static RULES: &[Rule] = rules! { at;
    // Sums
    ([Add Sub Or Xor Shl LShr AShr] x [0]) => x;
    ([Sub Xor URem SRem] x {x}) => [0];
    (Add (Sub x y) {y}) => x;
    (Sub (Add x y) {y}) => x;
    (Sub x (Sub {x} y)) => y;

    // Products
    ([Mul UDiv SDiv CeilUDiv CeilSDiv FloorSDiv] x [1]) => x;
    ([Mul And] _ [0]) => [0];
    ([UDiv SDiv URem SRem Shl LShr AShr] [0] _) => [0];
    ([UDiv SDiv] x {x}) => [1];
    ([URem SRem] _ [1]) => [0];
    (SRem _ [-1]) => [0];
    (Mul ([UDiv SDiv]:EXACT x y) {y}) => x;
    (UDiv (Mul:NUW x y) {y}) => x;
    (SDiv (Mul:NSW x y) {y}) => x;
    (UDiv x [c]) if at.decides(x, Ult, c) == Some(true) => [0];
    (URem x [c]) if at.decides(x, Ult, c) == Some(true) => x;

    // Shifts
    ([Shl LShr AShr] _ [c]) if c.amount() == at.width() => {at.editor.poison(at.ty)};
    (LShr (Shl:NUW x y) {y}) => x;
    (AShr (Shl:NSW x y) {y}) => x;
    (Shl ([LShr AShr]:EXACT x y) {y}) => x;
    (AShr [-1] _) => [-1];
    (AShr (Shl x [c]) [d]) if c == d && c.amount() < at.width() && at.fits_signed(x, at.width() - c.amount()) => x;
    (Shl x [c]) if at.possible(x) << c == 0 => [0];
    (LShr x [c]) if at.possible(x) >> c == 0 => [0];

    // Bitwise operations
    ([And Or SMin SMax UMin UMax] x {x}) => x;
    (And x [c]) if at.possible(x).is_within(c) => x;
    (And x [c]) if c.is_within(at.known(x).zeros | at.known(x).ones) => [at.known(x).ones & c];
    (Or x [c]) if c.is_within(at.known(x).ones) => x;
    (Or x [c]) if at.possible(x).is_within(c) => [c];
    (And x (Xor {x} [-1])) => [0];
    ([Or Xor Add] x (Xor {x} [-1])) => [-1];
    (And (Or x _) {x}) => x;
    (Or (And x _) {x}) => x;
    (And (And@v x _) {x}) => v;
    (Or (Or@v x _) {x}) => v;
    (Xor (Xor x y) {y}) => x;
    (ByteSwap (ByteSwap x)) => x;

    // Extremes
    (UMin x [c]) if at.decides(x, Ule, c) == Some(true) => x;
    (UMin _ [0]) => [0];
    (SMin x [c]) if at.decides(x, Sle, c) == Some(true) => x;
    (UMax x [c]) if at.decides(x, Uge, c) == Some(true) => x;
    (SMax x [c]) if at.decides(x, Sge, c) == Some(true) => x;
    (Abs x) if at.is_non_negative(x) => x;

    // Comparisons
    (IntCompare<p> x {x}) => [p.holds(Some(std::cmp::Ordering::Equal))];
    (IntCompare<p> x [c]) let Some(answer) = at.decides(x, p, c), => [answer];
    (IntCompare<p> x [c]) if at.fits(x) && p.is_equality() && (c == 0) == (p == Ne) => x;
    (IntCompare<p> (ZExt x) [c]) if at.fits(x) && (p == Ne && c == 0 || p == Eq && c == 1) => x;
    (IntCompare<p> ([UMin And LShr UDiv URem] x _) {x}) if matches!(p, Ule | Ugt) => [p == Ule];
    (IntCompare<p> (Sub:NUW x _) {x}) if matches!(p, Ule | Ugt) => [p == Ule];
    (IntCompare<p> (Add:NUW x _) {x}) if matches!(p, Uge | Ult) => [p == Uge];
    (IntCompare<p> (URem _ y) {y}) if matches!(p, Uge | Ult) => [p == Ult];

    // Conditions that decide each other
    (And (IntCompare@a<_> _ _) (IntCompare@b<_> _ _)) if at.given(a, true, b) == Some(true) => a;
    (And (IntCompare@a<_> _ _) (IntCompare@b<_> _ _)) if at.given(a, true, b) == Some(false) => [false];
    (Or (IntCompare@a<_> _ _) (IntCompare@b<_> _ _)) if at.given(a, false, b) == Some(false) => a;
    (Or (IntCompare@a<_> _ _) (IntCompare@b<_> _ _)) if at.given(a, false, b) == Some(true) => [true];

    // Selects
    (Select c [1] [0]) if at.fits(c) => c;
    (Select c {c} [0]) => c;
    (Select c [1] {c}) => c;
    (Select (IntCompare<Eq> x y) {x} {y}) if at.width() > 0 => y;
    (Select (IntCompare<Ne> x y) {x} {y}) if at.width() > 0 => x;

    // Casts and signs
    (Trunc ([ZExt SExt] x)) if at.fits(x) => x;
    (ZExt (Trunc:NUW x)) if at.fits(x) => x;
    (SExt (Trunc:NSW x)) if at.fits(x) => x;
    (Trunc x) if at.possible(x).trailing_zeros() >= at.width() => [0];
    ([IndexCast IndexCastUnsigned] ([IndexCast IndexCastUnsigned]@v x)) if at.fits(x) && at.width_of(v) >= at.width()
        => x;

    (FNeg (FNeg x)) => x;
};
