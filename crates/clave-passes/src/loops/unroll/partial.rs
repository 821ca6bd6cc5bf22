//! Lets one round of a loop do the work of several.
//!
//! If all tests of the loop have counts, a [`Prefix`] runs copies of the body without any of them.
//! That also rids a loop of the bounds checks that cannot be decided at compile time. Any other
//! loop is unrolled only on request, with its tests.

use clave_ir::{BlockPosition, Edge, Editor, Mapping, Op, Type, Value};

use super::LARGEST_REQUESTED;
use crate::Environment;
use crate::loops::copy::{Copier, chain_copies, copied_edge};
use crate::loops::evolution::Rounds;
use crate::loops::hints::{Unrolling, mark_finished, remove_hints};
use crate::loops::{Aim, Emitter, Evolution, Prefix, SimpleLoop, StageValues};
use crate::rewrite::fold_to_jump;

/// The greatest cost of an unrolled body. A longer one gains nothing from fewer branches.
const LARGEST_BODY: u32 = 28;
/// The most copies that are made without a hint.
const MOST_COPIES: u32 = 8;
/// The most that a loop may cost for each check that a copy of it is rid of.
const COST_PER_CHECK: u32 = 16;
/// The fewest rounds that a profile must show.
const FEWEST_ROUNDS: u64 = 6;

/// Returns whether it has unrolled.
pub(in crate::loops) fn unroll_partly(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    aim: Aim,
    copier: &mut Copier,
    environment: &dyn Environment,
) -> bool {
    let subject = evolution.subject;
    let hints = subject.hints(editor);
    let size = subject.size(editor).max(1);
    let requested = match hints.unrolling {
        Unrolling::Never | Unrolling::Full => return false,
        Unrolling::Times(times) => Some(times),
        Unrolling::Eager => Some((4 * LARGEST_BODY / size).clamp(2, MOST_COPIES)),
        Unrolling::Free => hints.interleave.filter(|&count| count > 1),
    };
    let requested = requested.map(|times| times.min(LARGEST_REQUESTED / size));
    let is_wanted = match requested {
        Some(times) => times > 1,
        None => {
            aim >= Aim::Fast
                && !subject.has_call(editor)
                && subject.profiled_rounds(editor).is_none_or(|rounds| rounds >= FEWEST_ROUNDS)
        }
    };
    if !is_wanted || !environment.writes_llvm() {
        return false;
    }
    let keeps_tests = hints.forbids_remainder || subject.holds_cycle(editor);
    let rounds = if keeps_tests { None } else { evolution.rounds(editor) };
    let times = match (requested, &rounds) {
        (Some(times), _) => times,
        (None, Some(rounds)) => match worthwhile_copies(editor, &subject, rounds, size) {
            Some(times) => times,
            None => return false,
        },
        (None, None) => return false,
    };
    if !copier.can_copy(editor, &subject, LARGEST_REQUESTED as usize, environment) {
        return false;
    }
    match rounds {
        Some(rounds) if times.is_power_of_two() => {
            unroll_counted(editor, &subject, rounds, times, environment);
        }
        _ => unroll_with_tests(editor, &subject, times, copier),
    }
    true
}

fn worthwhile_copies(
    editor: &Editor,
    subject: &SimpleLoop<'_>,
    rounds: &Rounds,
    size: u32,
) -> Option<u32> {
    let exits = subject.exits(editor).count() as u32;
    let body = size.saturating_sub(2 * exits).max(1);
    let mut times = 1 << (LARGEST_BODY / (body + 2)).clamp(1, MOST_COPIES).ilog2();
    if let Some(bound) = rounds.constant_bound() {
        times = times.min(1 << (bound / 4).max(1).ilog2().min(MOST_COPIES));
    }
    // More copies of a body with branches only give the predictor more to learn.
    if subject.blocks().len() > exits as usize + 1 {
        times = 1;
    }
    (times > 1 || size <= COST_PER_CHECK * (exits - 1)).then_some(times)
}

fn unroll_counted(
    editor: &mut Editor,
    subject: &SimpleLoop<'_>,
    mut rounds: Rounds,
    times: u32,
    environment: &dyn Environment,
) {
    let can_skip = rounds.is_exact && !subject.may_stop(editor, environment);
    rounds.is_exact = can_skip;
    let results = if can_skip { subject.results(editor) } else { Vec::new() };
    let mut emitter = Emitter::before(editor, environment, subject.preheader_end(editor));
    let count = emitter.whole_rounds(&rounds);
    let mut prefix = Prefix::new(editor, subject, count, environment);
    if can_skip {
        prefix.allow_skipping(editor, subject, &results);
    }
    let mut stage = prefix.open_stage(editor, times.into());
    let add_argument = |&start| editor.add_bare_argument(stage.header, editor.type_of(start));
    let mut state: Vec<Value> = stage.state.iter().map(add_argument).collect();
    let mut last = Mapping::default();
    for _ in 0..times {
        last = Mapping::default();
        last.values.extend(editor.arguments(subject.header).iter().copied().zip(state));
        stage.latch = append_round(editor, subject, stage.latch, &mut last, environment);
        state = editor.edge_arguments(subject.back).iter().map(|&next| last.value(next)).collect();
    }
    let results = results.iter().map(|&result| last.value(result)).collect();
    let values = StageValues { starts: stage.state.clone(), nexts: state.clone(), state, results };
    prefix.close_stage(editor, &stage, &values);
}

/// Leads `jump` to a copy of the loop's body that takes no exit. Returns the jump that ends the
/// copy.
fn append_round(
    editor: &mut Editor,
    subject: &SimpleLoop<'_>,
    jump: Op,
    copy: &mut Mapping,
    environment: &dyn Environment,
) -> Op {
    let previous = editor.block_of(jump).expect("the jump stands in a block");
    let blocks = editor.clone_blocks(subject.blocks(), BlockPosition::After(previous), copy);
    editor.set_successors(jump, &[(blocks[0], &[])]);
    let latch = copy.ops[&subject.latch];
    remove_hints(editor, latch);
    let back = copied_edge(editor, subject.back, copy);
    let arguments = editor.edge_arguments(back).to_vec();
    editor.redirect(back, subject.header, &arguments);
    let end = editor.split_edge(back);
    for exit in subject.exits(editor).collect::<Vec<_>>() {
        let exit = copied_edge(editor, exit, copy);
        let mut ways = editor.edges(editor.edge_source(exit)).iter();
        let onward = ways.find(|&way| way != exit).expect("a counted exit has a branch");
        replace_branch(editor, onward, environment);
    }
    editor.terminator(end).expect("a split edge ends in a jump")
}

/// Takes `onward` without asking. The condition stays, since it may be a result of the loop.
fn replace_branch(editor: &mut Editor, onward: Edge, environment: &dyn Environment) {
    let placeholder = editor.poison(Type::I1);
    editor.set_operand(editor.edge_source(onward), 0, placeholder);
    fold_to_jump(editor, onward, environment);
}

fn unroll_with_tests(
    editor: &mut Editor,
    subject: &SimpleLoop<'_>,
    times: u32,
    copier: &mut Copier,
) {
    let results = subject.results(editor);
    subject.forget_unused_results(editor);
    mark_finished(editor, subject.latch);
    let copies = chain_copies(editor, subject, subject.back, times as usize - 1);
    let latches: Vec<Op> = copies.iter().map(|copy| copy.ops[&subject.latch]).collect();
    // Only the last copy closes the loop.
    for &latch in latches[..latches.len() - 1].iter().chain([&subject.latch]) {
        remove_hints(editor, latch);
    }
    copier.repair(editor, &results, &copies);
}
