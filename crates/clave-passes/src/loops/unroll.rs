//! Replaces tiny loops with a copy of their body for each round.
//!
//! The number of rounds is found by running the loop on the constants that enter it. The loop must
//! hold no other, and end in a branch that those constants decide.

use clave_ir::{Block, BlockPosition, Constant, Edge, Editor, Mapping, Op, Opcode, Value, eval};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::form::Forest;
use super::hints::{Hints, Unrolling, remove_hints};
use super::rotate::defined_values;
use crate::Environment;
use crate::analysis::{Behavior, Facts, Loop, chosen_way, is_duplicable, op_cost};
use crate::rewrite::{SsaUpdater, fold_to_jump};

/// The greatest cost of all copies together, without what folds in them.
const LARGEST_RESULT: u32 = 200;
/// The most rounds.
const MOST_ROUNDS: usize = 32;
/// The most operations, and the most block arguments, of a loop that is examined.
const LARGEST_LOOP: usize = 150;
/// How many blocks the repair of SSA form may pass, for each block of the function.
const WALKS_PER_BLOCK: usize = 64;

/// Runs the pass.
pub fn unroll_loops(editor: &mut Editor, environment: &dyn Environment) {
    if Behavior::of_attributes(editor.operator(editor.root()).attributes)
        .facts
        .contains(Facts::OPTIMIZE_SIZE)
    {
        return;
    }
    let Some(forest) = Forest::prepare(editor, |_, _, _| false) else { return };
    let mut updater = SsaUpdater::default();
    let budget = WALKS_PER_BLOCK * editor.block_count();
    for each in forest.examined().filter(|&each| forest.loops.height(each) == 0) {
        if updater.walked() <= budget
            && let Some((entry, back)) =
                forest.entry(editor, each).zip(forest.back_edge(editor, each))
            && is_candidate(editor, &forest, each, (entry, back), environment)
            && let Some(rounds) = count_rounds(editor, &forest, each, (entry, back), environment)
        {
            unroll(editor, &forest, each, (entry, back), rounds, &mut updater, environment);
        }
    }
}

fn is_candidate(
    editor: &Editor,
    forest: &Forest,
    of: Loop,
    (entry, back): (Edge, Edge),
    environment: &dyn Environment,
) -> bool {
    let latch = editor.edge_source(back);
    let is_simple = |op| editor.regions(op).is_empty() && is_duplicable(editor, op, environment);
    let is_plain = |&block: &Block| {
        editor.label(block).is_none()
            && defined_values(editor, block).all(|value| editor.type_of(value).is_mergeable())
    };
    editor.opcode(latch) == Opcode::Branch
        && Hints::of(editor, latch).unrolling != Unrolling::Never
        && editor.edge_arguments(entry).iter().any(|&start| editor.as_int(start).is_some())
        && editor
            .edges(latch)
            .iter()
            .any(|edge| !forest.loops.contains(of, editor.edge_target(edge)))
        && forest.ops(editor, of).nth(LARGEST_LOOP).is_none()
        && forest.loops.blocks(of).iter().map(|&block| editor.arguments(block).len()).sum::<usize>()
            <= LARGEST_LOOP
        && forest.loops.blocks(of).iter().all(is_plain)
        && forest.ops(editor, of).all(is_simple)
}

/// How often the body runs before the latch leaves the loop, unless that is unknown or makes too
/// much code.
fn count_rounds(
    editor: &Editor,
    forest: &Forest,
    of: Loop,
    (entry, back): (Edge, Edge),
    environment: &dyn Environment,
) -> Option<usize> {
    let latch = editor.edge_source(back);
    let header = forest.loops.header(of);
    let mut known: FxHashMap<Value, Constant> = FxHashMap::default();
    let mut edge = entry;
    let mut cost = 0;
    for round in 1..=MOST_ROUNDS {
        let passed = editor.arguments(header).iter().zip(editor.edge_arguments(edge));
        known = passed
            .filter_map(|(&argument, &value)| {
                Some((argument, lookup(editor, &known, value)?.clone()))
            })
            .collect();
        for op in forest.ops(editor, of).filter(|&op| op != latch) {
            match evaluate(editor, &known, op, environment) {
                Some(constant) => known.extend([(editor.result(op), constant)]),
                None if editor.opcode(op) == Opcode::GetElementPtr
                    && editor.operands(op)[1..]
                        .iter()
                        .all(|&index| lookup(editor, &known, index).is_some()) => {}
                None => cost += op_cost(editor, op),
            }
        }
        let way = chosen_way(editor, latch, lookup(editor, &known, editor.operands(latch)[0])?)
            .filter(|_| cost <= LARGEST_RESULT)?;
        edge = editor.edges(latch).get(way);
        if edge != back {
            return Some(round);
        }
    }
    None
}

fn lookup<'a>(
    editor: &'a Editor,
    known: &'a FxHashMap<Value, Constant>,
    value: Value,
) -> Option<&'a Constant> {
    editor
        .as_constant(value)
        .or_else(|| known.get(&value))
        .filter(|constant| constant.as_int().is_some())
}

fn evaluate(
    editor: &Editor,
    known: &FxHashMap<Value, Constant>,
    op: Op,
    environment: &dyn Environment,
) -> Option<Constant> {
    let result = editor.results(op).first().filter(|_| editor.results(op).len() == 1)?;
    let operands: Option<SmallVec<[&Constant; 3]>> =
        editor.operands(op).iter().map(|&operand| lookup(editor, known, operand)).collect();
    eval(editor.operator(op), &operands?, editor.type_of(result), environment.layout())
}

/// Puts a copy of the loop before it for each round but the last, and lets no copy repeat.
fn unroll(
    editor: &mut Editor,
    forest: &Forest,
    of: Loop,
    (mut entry, back): (Edge, Edge),
    rounds: usize,
    updater: &mut SsaUpdater,
    environment: &dyn Environment,
) {
    let blocks = forest.loops.blocks(of);
    let header = forest.loops.header(of);
    let latch = editor.edge_source(back);
    let back_index = editor.edges(latch).position(back).expect("an edge belongs to its source");
    let is_outside = |slot| {
        editor.block_of(editor.user_op(slot)).is_none_or(|block| !forest.loops.contains(of, block))
    };
    let is_used_outside = |&value: &Value| editor.uses(value).any(is_outside);
    let has_side_exits = forest.exits(editor, of).nth(1).is_some();
    let values =
        blocks.iter().flat_map(|&block| defined_values(editor, block)).filter(|_| has_side_exits);
    let (leaving, staying): (Vec<Value>, Vec<Value>) = values.partition(is_used_outside);
    // A debug record after the loop must not name a value of the last round alone.
    let records = staying.iter().flat_map(|&value| editor.weak_uses(value));
    let is_stranded = |&slot: &_| {
        editor
            .host(editor.user_op(slot))
            .and_then(|host| editor.block_of(host))
            .is_none_or(|block| !forest.loops.contains(of, block))
    };
    for slot in records.filter(is_stranded).collect::<Vec<_>>() {
        let poison = editor.poison(editor.type_of(editor.used_value(slot)));
        editor.set_use(slot, poison);
    }
    // The loop's hints must not stay on a jump, which may come to close a loop around it.
    remove_hints(editor, latch);
    let mut mappings = Vec::new();
    for _ in 1..rounds {
        let mut mapping = Mapping::default();
        editor.clone_blocks(blocks, BlockPosition::Before(header), &mut mapping);
        let arguments = editor.edge_arguments(entry).to_vec();
        editor.redirect(entry, mapping.block(header), &arguments);
        entry = editor.edges(mapping.ops[&latch]).get(back_index);
        mappings.push(mapping);
    }
    let arguments = editor.edge_arguments(entry).to_vec();
    editor.redirect(entry, header, &arguments);
    for value in leaving {
        let home = editor.defining_block(value).expect("the value is defined in the loop");
        let copies: Vec<_> =
            mappings.iter().map(|mapping| (mapping.block(home), mapping.value(value))).collect();
        updater.repair(editor, value, &copies);
    }
    for mapping in &mappings {
        fold_to_jump(editor, editor.edges(mapping.ops[&latch]).get(back_index), environment);
    }
    fold_to_jump(editor, editor.edges(latch).get(1 - back_index), environment);
}
