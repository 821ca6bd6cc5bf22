//! And, or and exclusive or, on masks and on conditions.

use clave_ir::Predicate::{Eq, Ne, Ult};
use clave_ir::{Opcode, Predicate};

use crate::analysis::{Bits, Range};
use crate::rules::{Rule, rules};

pub(super) static RULES: &[Rule] = rules! { at;
    // Constants
    (And (And x [a]) [b]) => (And x [a & b]);
    (Or (Or x [a]) [b]) => (Or x [a | b]);
    (Xor (Xor x [a]) [b]) => (Xor x [a ^ b]);
    (Or (And x [a]) [b]) if a | b == -1 => (Or x [b]);
    (Or (And x [a]) (And {x} [b])) => (And x [a | b]);

    // Parts that a mask drops, as when a bit field is read back
    (And ([Or Xor] x y) [c]) if at.possible(y) & c == 0 => (And x [c]);
    (And (Add x y) [c]) if at.possible(y) & c.smeared() == 0 => (And x [c]);
    (And (AShr! x [s]) [c]) if c.leading_zeros() >= s.amount() => (And (LShr x [s]) [c]);
    (And (SExt! x) [c]) if c.fits_unsigned(at.width_of(x)) => (ZExt (And x [c]));

    // Narrower types
    (And (ZExt! x) [c]) => (ZExt (And x [c]));
    ([Or Xor]=o (ZExt! x) [c]) if c.fits_unsigned(at.width_of(x)) => (ZExt ({o} x [c]));
    ([And Or Xor]=o (ZExt! x) (ZExt y)) if at.same_type(x, y) => (ZExt ({o} x y));
    ([And Or Xor]=o (SExt! x) (SExt y)) if at.same_type(x, y) => (SExt ({o} x y));

    // Complements
    (Xor (IntCompare!<p> x y) [-1]) => (IntCompare<{p.inverse()}> x y);
    (Xor (FloatCompare!.f<p> x y) [-1]) => (FloatCompare:f<{p.inverse()}> x y);
    (Xor (Add! x [c]) [-1]) => (Sub [!c] x);
    (Xor (Sub! [c] x) [-1]) => (Add x [!c]);
    (And (Xor! x [-1]) (Xor! y [-1])) => (Xor (Or x y) [-1]);
    (Or (Xor! x [-1]) (Xor! y [-1])) => (Xor (And x y) [-1]);
    (And x (Or (Xor {x} [-1]) y)) => (And x y);
    (Or x (And (Xor {x} [-1]) y)) => (Or x y);

    // Common factors
    (Or (And! x y) (And! {x} z)) => (And x (Or y z));
    (Xor (And! x y) (And! {x} z)) => (And x (Xor y z));

    // Two tests of one value, as one test of a range
    ([And Or]=o (IntCompare<p> x [a]) (IntCompare<q> {x} [b]))
        let Some((test, range)) = merge(o, (p, a, Bits::zero(a.width())), (q, b)),
        => (IntCompare<test> (Add x [-range.start]) [range.span]);
    ([And Or]=o (IntCompare!<p> (Add x [k]) [a]) (IntCompare<q> {x} [b]))
        let Some((test, range)) = merge(o, (p, a, k), (q, b)),
        => (IntCompare<test> (Add x [-range.start]) [range.span]);
    (Or (IntCompare!<Ult> (Add! x [a]) [n]) (IntCompare!<Ult> (Add! {x} [b]) [m]))
        if n == m && differ_in_one_bit(-a, -b, n) => (IntCompare<Ult> (Add (And x [!(-a ^ -b)]) [a]) [n]);
    (Or (IntCompare<Eq> x y) (IntCompare<p> {x} {y})) let Some(q) = or_equal(p), => (IntCompare<q> x y);
    (And (IntCompare<Ne> x y) (IntCompare<p> {x} {y})) let Some(q) = or_equal(p.inverse()),
        => (IntCompare<{q.inverse()}> x y);
};

/// One test for the `And` or `Or` of `x + offset first` and `x second`. It compares `x - start`
/// with the span.
fn merge(
    opcode: Opcode,
    first: (Predicate, Bits, Bits),
    second: (Predicate, Bits),
) -> Option<(Predicate, Range)> {
    // An `Or` fails where both its sides do.
    let orient =
        |predicate: Predicate| if opcode == Opcode::And { predicate } else { predicate.inverse() };
    let (predicate, bound, offset) = first;
    let first = Range::satisfying(orient(predicate), bound)?.shifted(-offset);
    Some((
        orient(Predicate::Ule),
        first.intersection(Range::satisfying(orient(second.0), second.1)?)?,
    ))
}

/// Whether the `length` numbers from `upper` on are those from `lower` on with one more bit set, as
/// with the two cases of letters.
fn differ_in_one_bit(lower: Bits, upper: Bits, length: Bits) -> bool {
    let bit = lower ^ upper;
    bit.is_power_of_two()
        && lower < upper
        && length != 0
        && length <= bit
        && (lower & (bit - 1)) <= bit - length
}

/// A strict order, but with equality allowed.
fn or_equal(predicate: Predicate) -> Option<Predicate> {
    use Predicate::{Sgt, Slt, Ugt};
    matches!(predicate, Ult | Ugt | Slt | Sgt).then(|| predicate.inverse().swapped())
}
