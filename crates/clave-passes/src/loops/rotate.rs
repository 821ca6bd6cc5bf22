//! Turns loops that test at the top into loops that test at the bottom.
//!
//! A copy of the header goes into the preheader, where it guards the loop, and the header itself
//! becomes the last block. Each round then takes one branch less, and the body is certain to run,
//! so that loads can be hoisted from it.

use clave_ir::{Block, Edge, Editor, Mapping, Op, Opcode, Position, Traits, key};

use super::hints::{Hints, copy_hints, remove_hints};
use super::simple::defined_values;
use super::{Aim, Forest};
use crate::Environment;
use crate::analysis::{Loop, is_duplicable, op_cost, simplify};
use crate::rewrite::{
    SsaUpdater, fold_constant_terminator, merge_into_predecessor, remove_trivial_arguments,
};

/// The greatest cost of a header that is copied.
const LARGEST_HEADER: u32 = 16;
/// The same where only size counts: a test and its branch.
const SMALLEST_HEADER: u32 = 2;
/// The most values that a copied header may define, each of which needs a walk to repair.
const MOST_VALUES: usize = 128;
/// How many blocks the repair of SSA form may pass, for each block of the function.
const WALKS_PER_BLOCK: usize = 64;

/// Rotates the loops of `forest`. Returns whether there were any to rotate.
pub(super) fn rotate(editor: &mut Editor, forest: &Forest, environment: &dyn Environment) -> bool {
    let largest = if Aim::of(editor, environment) == Aim::Smallest {
        SMALLEST_HEADER
    } else {
        LARGEST_HEADER
    };
    let mut updater = SsaUpdater::default();
    let budget = WALKS_PER_BLOCK * editor.block_count();
    let mut rotated = Vec::new();
    // Outer loops go first, because the guard of an inner one may give them another edge back.
    for each in forest.examined().rev() {
        let header = forest.loops.header(each);
        if updater.walked() <= budget
            && tests_at_top(editor, forest, each)
            && is_cheap_to_copy(editor, header, largest, environment)
            && let Some(entry) = forest.entry(editor, each)
        {
            restate_variables(editor, forest, each);
            rotated.push((header, copy_header(editor, entry, &mut updater, environment)));
        }
    }
    for &(header, guard) in &rotated {
        remove_trivial_arguments(editor, header);
        take_over_hints(editor, header);
        merge_into_predecessor(editor, header);
        if !editor.is_erased(guard) {
            fold_constant_terminator(editor, guard, environment);
        }
    }
    !rotated.is_empty()
}

fn tests_at_top(editor: &Editor, forest: &Forest, of: Loop) -> bool {
    let leaves = |block| editor.successors(block).any(|target| !forest.loops.contains(of, target));
    let header = forest.loops.header(of);
    editor.terminator(header).is_some_and(|last| editor.opcode(last) == Opcode::Branch)
        && leaves(header)
        && editor.successors(header).all(|target| target != header)
        && !forest.back_edge(editor, of).is_some_and(|edge| leaves(editor.edge_source_block(edge)))
}

fn is_cheap_to_copy(
    editor: &Editor,
    header: Block,
    largest: u32,
    environment: &dyn Environment,
) -> bool {
    let is_simple = |op| {
        editor.regions(op).is_empty()
            && !editor.opcode(op).is(Traits::PAD)
            && is_duplicable(editor, op, environment)
    };
    editor.label(header).is_none()
        && defined_values(editor, header).nth(MOST_VALUES).is_none()
        && editor.ops(header).map(|op| op_cost(editor, op)).sum::<u32>() <= largest
        && editor.ops(header).all(is_simple)
        && defined_values(editor, header).all(|value| editor.type_of(value).is_mergeable())
}

/// Repeats the header's debug values in the block that is about to start the loop, where a debugger
/// would lose them.
fn restate_variables(editor: &mut Editor, forest: &Forest, of: Loop) {
    let header = forest.loops.header(of);
    let is_next = |&block: &Block| {
        forest.loops.contains(of, block) && editor.single_incoming(block).is_some()
    };
    let Some(host) =
        editor.successors(header).find(is_next).and_then(|block| editor.first_op(block))
    else {
        return;
    };
    let at = editor.decorations(host).next().map_or(Position::Decorating(host), Position::Before);
    let records = editor.ops(header).flat_map(|op| editor.decorations(op));
    for record in
        records.filter(|&record| editor.opcode(record) == Opcode::DebugValue).collect::<Vec<_>>()
    {
        let operator = *editor.operator(record);
        let operands = editor.operands(record).to_vec();
        editor.create_like(record, at, operator, &operands, &[]);
    }
}

/// Replaces the jump along `entry` with a copy of its target. Returns the copy of the branch.
fn copy_header(
    editor: &mut Editor,
    entry: Edge,
    updater: &mut SsaUpdater,
    environment: &dyn Environment,
) -> Op {
    let jump = editor.edge_source(entry);
    let preheader = editor.edge_source_block(entry);
    let header = editor.edge_target(entry);
    let mut mapping = Mapping::default();
    mapping.values.extend(
        editor.arguments(header).iter().copied().zip(editor.edge_arguments(entry).iter().copied()),
    );
    let mut last = jump;
    for op in editor.ops(header).collect::<Vec<_>>() {
        last = editor.clone_op(op, Position::End(preheader), &mut mapping);
        if editor.opcode(op) == Opcode::IntCompare
            && let Some(value) = simplify(editor, last, environment)
        {
            mapping.values.insert(editor.result(op), value);
            editor.replace_with_value(last, value);
        }
    }
    editor.discard(jump);
    for value in defined_values(editor, header).collect::<Vec<_>>() {
        updater.repair(editor, value, &[(preheader, mapping.value(value))]);
    }
    last
}

/// The old `header` is now the end of the loop, so its branch gets the hints of those that were.
fn take_over_hints(editor: &mut Editor, header: Block) {
    let Some(end) = editor.terminator(header) else { return };
    let latches: Vec<Op> = editor.incoming(header).map(|edge| editor.edge_source(edge)).collect();
    // A latch with a choice may also close an inner loop, whose hints these would then be.
    let is_own = |&latch: &Op| {
        editor.opcode(latch) == Opcode::Jump
            && Hints::of(editor, latch) == Hints::of(editor, latches[0])
    };
    if !latches.is_empty()
        && latches.iter().all(is_own)
        && editor.opcode(end) == Opcode::Branch
        && !editor.operator(end).attributes.has(key::LOOP)
    {
        copy_hints(editor, latches[0], end);
    }
    for latch in latches {
        if editor.opcode(latch) == Opcode::Jump {
            remove_hints(editor, latch);
        }
    }
}
