//! Runs the first round of a loop before it, where that round is unlike the others.
//!
//! That is so when a flag or value has one start and is an invariant ever after, and when the loop
//! asks whether a counter is still at its start.

use clave_ir::{Constant, Editor, Flags, Op, Predicate, Value};

use super::copy::{Copier, chain_copies};
use super::evolution::Widening;
use super::hints::{Unrolling, remove_hints};
use super::{Carried, Evolution};
use crate::Environment;
use crate::analysis::Comparison;

/// The most operations of a loop that is peeled.
const LARGEST_LOOP: usize = 40;

/// Returns whether it has peeled. What that makes constant is left to be folded.
pub(super) fn peel(
    editor: &mut Editor,
    evolution: &Evolution<'_>,
    copier: &mut Copier,
    environment: &dyn Environment,
) -> bool {
    let subject = evolution.subject;
    let mut settles = false;
    let mut tests = Vec::new();
    for carried in subject.carried(editor) {
        settles |= carried.next != carried.start && subject.is_invariant(editor, carried.next);
        tests.extend(tests_for_start(editor, evolution, carried));
    }
    if !settles && tests.is_empty()
        || subject.hints(editor).unrolling == Unrolling::Never
        || !copier.can_copy(editor, &subject, LARGEST_LOOP, environment)
    {
        return false;
    }
    let results = subject.results(editor);
    subject.forget_unused_results(editor);
    let copies = chain_copies(editor, &subject, subject.entry, 1);
    remove_hints(editor, copies[0].ops[&subject.latch]);
    copier.repair(editor, &results, &copies);
    for (test, later_answer) in tests {
        let answer = editor.constant(Constant::bool(later_answer));
        editor.replace_with_value(test, answer);
    }
    true
}

/// The loop's comparisons of `carried` with its start, each with its answer after the first round.
fn tests_for_start(
    editor: &Editor,
    evolution: &Evolution<'_>,
    carried: Carried,
) -> Vec<(Op, bool)> {
    let increment = evolution.increment(editor, carried, Widening::None);
    if !increment.is_some_and(|it| it.step != 0 && it.flags.intersects(Flags::NO_WRAP)) {
        return Vec::new();
    }
    let later_answer = |condition: Value| {
        let test = Comparison::of(editor, condition)?;
        let is_about_start = test.left == carried.current && test.right == carried.start;
        (is_about_start && test.predicate.is_equality()).then_some(test.predicate == Predicate::Ne)
    };
    let is_inside = |&op: &Op| editor.block_of(op).is_some_and(|it| evolution.subject.contains(it));
    let users = editor.users(carried.current).filter(is_inside);
    users.filter_map(|op| Some((op, later_answer(editor.results(op).first()?)?))).collect()
}
