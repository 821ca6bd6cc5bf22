//! Shifts, and the rotations that pairs of them spell.

use crate::analysis::Bits;
use crate::rules::{EXACT, NSW, NUW, Rule, rules};

pub(super) static RULES: &[Rule] = rules! { at;
    // The same way twice
    ([Shl LShr AShr]=o.f ([Shl LShr AShr]=q.g x [a]) [b]) if o == q && a.amount() + b.amount() < at.width()
        => ({o}:{f & g} x [a + b]);
    (AShr (AShr x [a]) [b]) if a.amount() + b.amount() >= at.width() => (AShr x [at.width() - 1]);

    // There and back
    (Shl.f ([LShr AShr]:EXACT x [a]) [b]) if a < b => (Shl:{f & NUW} x [b - a]);
    (Shl ([LShr AShr]=o:EXACT x [a]) [b]) if a > b => ({o}:EXACT x [a - b]);
    (LShr (Shl:NUW x [a]) [b]) if a > b => (Shl:NUW x [a - b]);
    (LShr.f (Shl:NUW x [a]) [b]) if a < b => (LShr:f x [b - a]);
    (AShr (Shl:NSW x [a]) [b]) if a > b => (Shl:NSW x [a - b]);
    (AShr.f (Shl:NSW x [a]) [b]) if a < b => (AShr:f x [b - a]);
    (Shl ([LShr AShr] x [a]) [b]) if a == b => (And x [ones(a) << a]);
    (LShr (Shl x [a]) [b]) if a == b => (And x [ones(a) >> a]);
    (LShr (Shl! x [a]) [b]) if a < b => (And (LShr x [b - a]) [ones(b) >> b]);
    (AShr (Shl (ZExt x) [a]) [b]) if a == b && a.amount() + at.width_of(x) == at.width() => (SExt x);

    // Parts that are shifted out, as when a pair is unpacked
    (LShr (Or x y) [c]) if at.possible(y) >> c == 0 => (LShr x [c]);
    (Shl (Or x y) [c]) if at.possible(y) << c == 0 => (Shl x [c]);
    (Shl (And x [m]) [c]) if !m << c == 0 => (Shl x [c]);
    (LShr (And! x [m]) [c]) => (And (LShr x [c]) [m >> c]);
    (LShr (Or! (Shl x [a]) y) [c]) if a == c => (Or (And x [ones(c) >> c]) (LShr y [c]));

    // Signs and extensions
    (AShr.f x y) if at.is_non_negative(x) => (LShr:f x y);
    (LShr.f (ZExt! x) [c]) if c.amount() < at.width_of(x) => (ZExt (LShr:f x [c]));
    (LShr (AShr x _) [c]) if c.amount() == at.width() - 1 => (LShr x [c]);

    // Rotations
    ([Or Xor Add] (Shl x [a]) (LShr {x} [b])) if a != 0 && b != 0 && a.amount() + b.amount() == at.width()
        => (FunnelLeft x x [a]);
    (Or (Shl x n) (LShr {x} (Sub [w] {n}))) if w.unsigned() == at.width().into() => (FunnelLeft x x n);
    (Or (LShr x n) (Shl {x} (Sub [w] {n}))) if w.unsigned() == at.width().into() => (FunnelRight x x n);
    (Or (Shl x (And n [a])) (LShr {x} (And (Sub [0] {n}) [b]))) if a == b && is_amount_mask(a) => (FunnelLeft x x n);
    (Or (LShr x (And n [a])) (Shl {x} (And (Sub [0] {n}) [b]))) if a == b && is_amount_mask(a) => (FunnelRight x x n);
};

fn ones(like: Bits) -> Bits {
    Bits::ones(like.width())
}

/// Whether `mask` takes a shift amount modulo the width.
fn is_amount_mask(mask: Bits) -> bool {
    mask.width().is_power_of_two() && mask.unsigned() == u128::from(mask.width() - 1)
}
