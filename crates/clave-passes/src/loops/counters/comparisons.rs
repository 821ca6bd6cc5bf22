//! Decides the comparisons of a counter that have one answer in every round, and notes the
//! increments that cannot wrap.
//!
//! A counter that moves one way without wrapping lies between its first value and its last. The
//! last is known from a test of the loop that has an exact count.

use clave_ir::{Constant, Editor, Flags, Op, Opcode, Predicate, Value};
use smallvec::SmallVec;

use crate::analysis::Comparison;
use crate::loops::evolution::{Count, Linear, Progression, Reading};
use crate::loops::{Carried, Evolution};

/// The most comparisons of one loop that are examined.
const MOST_COMPARISONS: usize = 24;

/// Adds the users of what it decides to `decided`.
pub(super) fn decide_comparisons(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    decided: &mut Vec<Op>,
) {
    let subject = evolution.subject;
    let mut bounds = Bounds { evolution, limits: None };
    let mut promises = Vec::new();
    for carried in subject.carried(editor) {
        promises.extend(bounds.new_promises(editor, carried));
    }
    let leaves_at_latch = subject.leaves_at_latch(editor);
    let mut answers = Vec::new();
    let comparisons = subject.ops(editor).filter(|&op| editor.opcode(op) == Opcode::IntCompare);
    for op in comparisons.take(MOST_COMPARISONS) {
        let Some(test) = Comparison::of(editor, editor.result(op)) else { continue };
        // The test that ends the loop has two answers, unless unrolling finds a single round.
        if leaves_at_latch && editor.operands(subject.latch) == [editor.result(op)] {
            continue;
        }
        if bounds.always_holds(editor, test) {
            answers.push((op, true));
        } else if bounds.always_holds(editor, test.inverse()) {
            answers.push((op, false));
        }
    }
    for (increment, flags) in promises {
        editor.set_operator(increment, editor.operator(increment).with_flags(flags));
    }
    for (op, answer) in answers {
        decided.extend(editor.users(editor.result(op)));
        let answer = editor.constant(Constant::bool(answer));
        editor.replace_with_value(op, answer);
    }
}

struct Bounds<'a, 'e> {
    evolution: &'a mut Evolution<'e>,
    /// Rounds that no other follows, once they have been asked for.
    limits: Option<SmallVec<[Linear; 2]>>,
}

impl Bounds<'_, '_> {
    /// The increment of `carried`, with the promises that it lacks and would keep.
    fn new_promises(&mut self, editor: &Editor, carried: Carried) -> Option<(Op, Flags)> {
        let op = editor.defining_op(carried.next)?;
        if editor.opcode(op) != Opcode::Add || editor.operands(op)[0] != carried.current {
            return None;
        }
        let counter = self.evolution.of(editor, carried.current)?;
        if counter.step != 1 || editor.as_int(editor.operands(op)[1]).is_none() {
            return None;
        }
        let mut flags = Flags::empty();
        let kinds =
            [(Flags::NO_UNSIGNED_WRAP, Predicate::Ult), (Flags::NO_SIGNED_WRAP, Predicate::Slt)];
        for (promise, below) in kinds {
            // A signed promise only helps a counter that may be widened, and is then enough.
            let is_wide = counter.start.width == self.evolution.layout.index_width(0);
            let is_promised = editor.operator(op).flags.intersects(promise | Flags::NO_SIGNED_WRAP);
            if is_promised || is_wide && below.is_signed() {
                continue;
            }
            for last in self.last_values(editor, &counter) {
                if self.evolution.proves(editor, &counter.start, below, &last.offset(1)) {
                    flags |= promise;
                }
            }
        }
        Some((op, flags))
    }

    fn always_holds(&mut self, editor: &Editor, test: Comparison) -> bool {
        let Some(left) = self.evolution.of(editor, test.left) else { return false };
        let Some(right) = self.evolution.of(editor, test.right) else { return false };
        let (moving, value, predicate, bound) = match (left.step, right.step) {
            (0, 0) => {
                return self.evolution.proves(editor, &left.start, test.predicate, &right.start);
            }
            (_, 0) => (left, test.left, test.predicate, right.start),
            (0, _) => (right, test.right, test.predicate.swapped(), left.start),
            _ => return false,
        };
        let mut stays = |predicate| self.stays(editor, value, &moving, predicate, &bound);
        match predicate {
            Predicate::Eq => false,
            Predicate::Ne => stays(Predicate::Ugt) || stays(Predicate::Ult),
            _ => stays(predicate),
        }
    }

    /// Whether `value`, which moves as `moving` says, keeps an order with `bound`.
    fn stays(
        &mut self,
        editor: &Editor,
        value: Value,
        moving: &Progression,
        predicate: Predicate,
        bound: &Linear,
    ) -> bool {
        let first = &moving.start;
        let reading = Reading::of(predicate);
        let is_below = predicate.holds(Some(std::cmp::Ordering::Less));
        let moves_away = is_below == (moving.step < 0);
        if moves_away && !self.evolution.proves(editor, first, predicate, bound) {
            return false;
        }
        if moves_away && self.promises_not_to_wrap(editor, value, moving, reading) {
            return true;
        }
        let at_most = if reading == Reading::Signed { Predicate::Sle } else { Predicate::Ule };
        let onwards = if moving.step > 0 { at_most } else { at_most.swapped() };
        self.last_values(editor, moving).iter().any(|last| {
            (moves_away || self.evolution.proves(editor, last, predicate, bound))
                && self.evolution.proves(editor, first, onwards, last)
        })
    }

    fn promises_not_to_wrap(
        &self,
        editor: &Editor,
        value: Value,
        moving: &Progression,
        reading: Reading,
    ) -> bool {
        let promise = match reading {
            Reading::Signed if editor.type_of(value).is_int() => Flags::NO_SIGNED_WRAP,
            Reading::Unsigned if moving.step > 0 => Flags::NO_UNSIGNED_WRAP,
            _ => return false,
        };
        let carried = self.evolution.subject.carried(editor);
        let counter = carried.iter().find(|it| it.current == value || it.next == value);
        let increment =
            counter.and_then(|&it| self.evolution.increment(editor, it, reading.widening()));
        increment.is_some_and(|increment| {
            increment.flags.contains(promise) && increment.step == moving.step
        })
    }

    /// What `moving` is in each round that no other follows. With a step of one, it has wrapped on
    /// the way there only if the two ends are in the wrong order.
    fn last_values(&mut self, editor: &Editor, moving: &Progression) -> SmallVec<[Linear; 2]> {
        if moving.step.unsigned_abs() != 1 {
            return SmallVec::new();
        }
        let limits = self.limits.get_or_insert_with(|| {
            self.evolution.limits(editor).iter().filter_map(Count::as_linear).collect()
        });
        let limits = limits.iter().filter(|limit| limit.width == moving.start.width);
        limits.map(|limit| moving.start.plus_multiple(limit, moving.step)).collect()
    }
}
