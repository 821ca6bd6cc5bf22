//! Selects that are really logic, extensions, extremes or absolute values.

use clave_ir::Predicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use clave_ir::{Flags, Opcode, Value};

use crate::analysis::{Bits, is_poison_only_with};
use crate::rules::{NSW, Rule, Site, rules};

pub(super) static RULES: &[Rule] = rules! { at;
    // The condition
    (Select (Xor c [-1]) x y) => (Select c y x);
    (Select c (Select {c} x _) y) => (Select c x y);
    (Select c x (Select {c} _ y)) => (Select c x y);
    (Select c {c} y) => (Select c [1] y);
    (Select c x {c}) => (Select c x [0]);

    // Constants
    (Select c [1] [0]) => (ZExt c);
    (Select c [0] [1]) => (ZExt (Xor c [1]));
    (Select c [-1] [0]) => (SExt c);
    (Select (IntCompare@v<Eq> x [c]) {x} y) => (Select v [c] y);
    (Select (IntCompare@v<Ne> x [c]) y {x}) => (Select v y [c]);

    // Logic. A select shields its result from poison in the other arm, and `And` and `Or` do not.
    (Select c x [0]) if at.fits(c) && is_poison_only_with(at.editor, x, c) => (And c x);
    (Select c [1] x) if at.fits(c) && is_poison_only_with(at.editor, x, c) => (Or c x);
    (Select (IntCompare!<p> a b) [0] x) if at.width() == 1 => (Select (IntCompare<{p.inverse()}> a b) x [0]);
    (Select (IntCompare!<p> a b) x [1]) if at.width() == 1 => (Select (IntCompare<{p.inverse()}> a b) [1] x);

    // Extremes
    (Select (IntCompare<p> x y) {x} {y}) let Some(o) = extreme(p), if at.width() > 0 && at.can_build(o) => ({o} x y);
    (Select (IntCompare<p> x [a]) {x} [b]) let Some(o) = extreme(p), if at.can_build(o) && is_edge(p, a, b)
        => ({o} x [b]);
    (Select (IntCompare<p> x [a]) [b] {x}) let Some(o) = extreme(p.inverse()), if at.can_build(o) && is_edge(p, a, b)
        => ({o} x [b]);

    // Absolute values
    (Select (IntCompare<Slt> x [c]) (Sub.f [0] {x}) {x}) if c == 0 || c.signed() == 1 => (Abs:{edge_flag(f)} x);
    (Select (IntCompare<Sgt> x [c]) {x} (Sub.f [0] {x})) if c == 0 || c == -1 => (Abs:{edge_flag(f)} x);

    // A step that both arms take
    (Select c (ZExt! x) (ZExt! y)) if at.same_type(x, y) => (ZExt (Select c x y));
    (Select c (Add! x y) (Add! {x} z)) => (Add x (Select c y z));
    (Select c (Add! x y) (Sub! {x} z)) => (Add x (Select c y (Sub [0] z)));

    // A step that one arm takes. Choosing the step shortens the path from `x`, which often leads
    // round a loop.
    (Select c (Add! x [1]) {x}) if at.width() > 1 => (Add x (ZExt c));
    (Select c x (Add! {x} [1])) if at.width() > 1 => (Add x (ZExt (Xor c [1])));
    (Select c ([Add Or Xor]=o! x y) {x}) if is_carried(at, x) => ({o} x (Select c y [0]));
    (Select c x ([Add Or Xor]=o! {x} y)) if is_carried(at, x) => ({o} x (Select c [0] y));
};

/// Whether `value` is a block argument of some width, as what a loop accumulates is.
fn is_carried(at: &Site<'_>, value: Value) -> bool {
    at.width() > 1
        && at.editor.defining_op(value).is_none()
        && at.editor.as_constant(value).is_none()
}

/// The operation that picks its left operand when `predicate` holds.
fn extreme(predicate: Predicate) -> Option<Opcode> {
    match predicate {
        Slt | Sle => Some(Opcode::SMin),
        Sgt | Sge => Some(Opcode::SMax),
        Ult | Ule => Some(Opcode::UMin),
        Ugt | Uge => Some(Opcode::UMax),
        _ => None,
    }
}

/// Whether `value` is the last that passes the strict test against `bound`.
fn is_edge(predicate: Predicate, bound: Bits, value: Bits) -> bool {
    let last = match predicate {
        Slt | Ult => bound - 1,
        Sgt | Ugt => bound + 1,
        _ => return false,
    };
    value == last && last.is(predicate, bound)
}

fn edge_flag(negation: Flags) -> Flags {
    if negation.contains(NSW) { Flags::POISON_AT_EDGE } else { Flags::empty() }
}
