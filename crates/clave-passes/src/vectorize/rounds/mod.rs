//! Lets a loop take several rounds at a time, one in each lane of a vector.
//!
//! The vector loop is a stage of a [`Prefix`](crate::loops::Prefix), so it has no test but its own
//! count, and the loop itself takes the rounds that are left. Branches inside become masks. A
//! vector may be wider than a register: the back end splits it, which interleaves the work.
//!
//! The loop must hold no other, and each of its tests must have a count. Each value that it carries
//! must be a counter, one of the [`reductions`], or a value of the round before. Its [`memory`]
//! must allow the new order, perhaps after [`checks`]. A [`plan`] lists the vector operations,
//! [`width`] weighs them, and [`emit`] creates them.

mod bytes;
mod checks;
mod emit;
mod memory;
mod narrow;
mod outcome;
mod plan;
mod reductions;
mod saturation;
mod width;

use clave_ir::{Editor, Effects, Op, Opcode, Predicate};

use self::memory::Memory;
use self::plan::Plan;
use super::machine::Machine;
use crate::Environment;
use crate::analysis::{Intrinsic, effects};
use crate::loops::{Aim, Emitter, Evolution, Prefix};

/// The most operations of a loop that is examined.
const LARGEST_LOOP: usize = 400;

/// Returns whether it has vectorized the loop.
pub(crate) fn vectorize_loop(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    aim: Aim,
    environment: &dyn Environment,
) -> bool {
    attempt(editor, evolution, aim, environment).is_some()
}

fn attempt(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    aim: Aim,
    environment: &dyn Environment,
) -> Option<()> {
    let subject = evolution.subject;
    let hints = subject.hints(editor);
    let is_forbidden =
        hints.is_vectorized || hints.vectorize == Some(false) || hints.width == Some(1);
    if is_forbidden
        || subject.ops(editor).nth(LARGEST_LOOP).is_some()
        || !subject.ops(editor).all(|op| is_tame(editor, op, environment))
    {
        return None;
    }
    let mut rounds = evolution.rounds(editor)?;
    let machine = Machine::of(editor, environment)?;
    bytes::expand_small_copies(editor, &subject);
    let memory = Memory::of(editor, evolution, &rounds, environment)?;
    let plan = Plan::of(editor, evolution, &memory, rounds.is_exact, environment)?;
    rounds.is_exact = plan.results.is_some();
    let choice =
        width::Choice { machine, aim, hints, plan: &plan, memory: &memory, rounds: &rounds };
    let widths = choice.widths(editor, evolution, environment)?;

    let mut emitter = Emitter::before(editor, environment, subject.preheader_end(editor));
    let mut count = emitter.whole_rounds(&rounds);
    if memory.reads_past_last && !subject.leaves_at_latch(emitter.editor) {
        // What lies past the last lane is there only if the next round gets as far as reading it.
        let one = emitter.editor.integer(emitter.index_type(), 1);
        let some = emitter.binary(Opcode::UMax, count, one);
        count = emitter.binary(Opcode::Sub, some, one);
    }
    let mut prefix = Prefix::new(editor, &subject, count, environment);
    if let Some(results) = &plan.results {
        let values: Vec<_> = results.iter().map(|result| result.0).collect();
        prefix.allow_skipping(editor, &subject, &values);
    }
    if memory.needs_checks() {
        let mut emitter = Emitter::before(editor, environment, prefix.end);
        let fewest = emitter.editor.integer(emitter.index_type(), widths[widths.len() - 1].into());
        let has_work = emitter.compare(count, Predicate::Uge, fewest);
        prefix.require(editor, has_work);
        let mut emitter = Emitter::before(editor, environment, prefix.end);
        let is_safe = checks::emit_checks(&mut emitter, &memory, count, widths[0]);
        prefix.require(editor, is_safe);
    }
    for lanes in widths {
        let stage = prefix.open_stage(editor, lanes.into());
        let emitter = Emitter::before(editor, environment, stage.entry);
        let values = emit::emit_stage(emitter, &plan, &memory, &stage, lanes);
        prefix.close_stage(editor, &stage, &values);
    }
    Some(())
}

/// Whether `op` is a branch or a plain access, or may be left out where nothing uses it.
fn is_tame(editor: &Editor, op: Op, environment: &dyn Environment) -> bool {
    match editor.opcode(op) {
        Opcode::Jump | Opcode::Branch => true,
        Opcode::Load | Opcode::Store => editor.operator(op).is_plain(),
        Opcode::Switch => false,
        _ if bytes::small_copy(editor, op).is_some() => true,
        _ if Intrinsic::of(editor, op) == Some(Intrinsic::Assume) => true,
        _ => {
            editor.edges(op).is_empty()
                && Effects::UNDEFINED.contains(effects(editor, op, environment))
        }
    }
}
