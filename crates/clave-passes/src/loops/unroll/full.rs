//! Replaces a loop with a copy of its body for each round.
//!
//! The loop is run on the constants that enter it, which also shows how much of each copy will
//! fold. Its latch must be decided by those constants, or have a constant count.

use clave_ir::{Constant, Editor, Op, Opcode, Value, eval};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::LARGEST_REQUESTED;
use crate::Environment;
use crate::analysis::{chosen_way, op_cost};
use crate::loops::copy::{Copier, chain_copies, copied_edge};
use crate::loops::hints::{Unrolling, remove_hints};
use crate::loops::{Aim, Evolution, SimpleLoop};
use crate::rewrite::fold_to_jump;

/// The most operations, and the most block arguments, of a loop that is examined without a hint.
const LARGEST_LOOP: usize = 150;

/// How far a loop may be unrolled.
struct Budget {
    /// The greatest cost of all copies together, without what folds in them.
    cost: u32,
    rounds: u64,
    operations: usize,
}

impl Budget {
    fn of(editor: &Editor, subject: &SimpleLoop<'_>, aim: Aim) -> Option<Self> {
        let requested = |rounds| Self {
            cost: LARGEST_REQUESTED,
            rounds,
            operations: LARGEST_REQUESTED as usize,
        };
        let hints = subject.hints(editor);
        let (cost, rounds) = match (hints.unrolling, aim) {
            (Unrolling::Never, _) => return None,
            (Unrolling::Full | Unrolling::Eager, _) => return Some(requested(1024)),
            (Unrolling::Times(times), _) => return Some(requested(times.min(1024).into())),
            (Unrolling::Free, _) if hints.vectorize == Some(true) => return None,
            (Unrolling::Free, Aim::Smallest | Aim::Small) => (subject.size(editor), 8),
            (Unrolling::Free, Aim::Fast) => (200, 32),
            (Unrolling::Free, Aim::Fastest) => (400, 64),
        };
        Some(Self { cost, rounds, operations: LARGEST_LOOP })
    }
}

/// Returns whether the loop has gone.
pub(in crate::loops) fn unroll_fully(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    aim: Aim,
    copier: &mut Copier,
    environment: &dyn Environment,
) -> bool {
    let subject = evolution.subject;
    let mut ways = editor.edges(subject.latch).iter();
    let Some(exit) = ways.find(|&edge| !subject.contains(editor.edge_target(edge))) else {
        return false;
    };
    let Some(budget) = Budget::of(editor, &subject, aim) else { return false };
    if editor.opcode(subject.latch) != Opcode::Branch
        || subject.ops(editor).nth(budget.operations).is_some()
    {
        return false;
    }
    let last = match evolution.tests_before(editor, exit).as_deref() {
        Some(&[test]) => evolution.constant_count(editor, test),
        _ => None,
    };
    if last.is_some_and(|last| last >= budget.rounds) {
        return false;
    }
    let Some(rounds) = count_rounds(editor, &subject, last, &budget, environment) else {
        return false;
    };
    if !copier.can_copy(editor, &subject, budget.operations, environment) {
        return false;
    }

    // Without other exits, all that follows the loop follows its last round.
    let has_side_exits = subject.only_exit(editor).is_none();
    let results = if has_side_exits { subject.results(editor) } else { Vec::new() };
    if has_side_exits {
        subject.forget_unused_results(editor);
    }
    remove_hints(editor, subject.latch);
    let copies = chain_copies(editor, &subject, subject.entry, rounds - 1);
    copier.repair(editor, &results, &copies);
    for copy in &copies {
        fold_to_jump(editor, copied_edge(editor, subject.back, copy), environment);
    }
    fold_to_jump(editor, exit, environment);
    true
}

/// How often the body runs before the latch leaves the loop, unless that is unknown or makes too
/// much code. The `last` round may be known already.
fn count_rounds(
    editor: &Editor,
    subject: &SimpleLoop<'_>,
    last: Option<u64>,
    budget: &Budget,
    environment: &dyn Environment,
) -> Option<usize> {
    let latch = subject.latch;
    let mut known = Known { editor, constants: FxHashMap::default() };
    let mut edge = subject.entry;
    let mut cost = 0;
    for round in 0..budget.rounds {
        let passed = editor.arguments(subject.header).iter().zip(editor.edge_arguments(edge));
        known.constants = passed
            .filter_map(|(&argument, &value)| Some((argument, known.get(value)?.clone())))
            .collect();
        if known.constants.is_empty() && last.is_none() {
            return None;
        }
        for op in subject.ops(editor).filter(|&op| op != latch) {
            match known.evaluate(op, environment) {
                Some(constant) => known.constants.extend([(editor.result(op), constant)]),
                None if known.folds(op, latch) => {}
                None => cost += op_cost(editor, op),
            }
        }
        let is_last = match last {
            Some(last) => round == last,
            None => {
                let way = chosen_way(editor, latch, known.get(editor.operands(latch)[0])?)?;
                editor.edges(latch).get(way) != subject.back
            }
        };
        if cost > budget.cost {
            return None;
        }
        if is_last {
            return Some(round as usize + 1);
        }
        edge = subject.back;
    }
    None
}

/// The integers that are constant in one round.
struct Known<'a> {
    editor: &'a Editor,
    constants: FxHashMap<Value, Constant>,
}

impl Known<'_> {
    fn get(&self, value: Value) -> Option<&Constant> {
        let constant = self.editor.as_constant(value).or_else(|| self.constants.get(&value))?;
        constant.as_int().is_some().then_some(constant)
    }

    fn evaluate(&self, op: Op, environment: &dyn Environment) -> Option<Constant> {
        let editor = self.editor;
        if editor.results(op).len() != 1 {
            return None;
        }
        let operands: Option<SmallVec<[&Constant; 3]>> =
            editor.operands(op).iter().map(|&operand| self.get(operand)).collect();
        eval(
            editor.operator(op),
            &operands?,
            editor.type_of(editor.result(op)),
            environment.layout(),
        )
    }

    /// Whether `op` will cost nothing, although its result is no constant.
    fn folds(&self, op: Op, latch: Op) -> bool {
        let editor = self.editor;
        let operands = editor.operands(op);
        match editor.opcode(op) {
            Opcode::GetElementPtr => operands[1..].iter().all(|&index| self.get(index).is_some()),
            Opcode::Branch | Opcode::Switch => self.get(operands[0]).is_some(),
            Opcode::IntCompare => editor.users(editor.result(op)).all(|user| user == latch),
            _ => false,
        }
    }
}
