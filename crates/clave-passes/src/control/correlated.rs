//! Uses what the dominating branches have tested.
//!
//! A walk down the dominator tree keeps, for each value, a stack of the facts that hold about it.
//! They replace operands with constants, decide comparisons, and make signed divisions of
//! non-negative numbers unsigned.

use clave_ir::{Block, Constant, DominatorTree, Editor, Op, Opcode, Operator, Predicate, Value};
use cranelift_entity::SecondaryMap;

use crate::Environment;
use crate::analysis::{Comparison, Fact};
use crate::rewrite::{erase_if_dead, fold_constant_terminator, remove_unreachable_blocks};

/// The most facts about one value that a question consults.
const MOST_CONSULTED: usize = 8;

/// Simplifies operations by the conditions of the branches that dominate them.
pub fn propagate_conditions(editor: &mut Editor, environment: &dyn Environment) {
    let tree = editor.dominators();
    let mut known = Known::default();
    let mut replaced = Vec::new();
    for &block in tree.preorder() {
        known.enter(editor, &tree, block);
        if known.entries.is_empty() {
            continue;
        }
        let mut cursor = editor.first_op(block);
        while let Some(op) = cursor {
            cursor = editor.next_op(op);
            known.replace_operands(editor, op);
            known.make_unsigned(editor, op);
            if let Some(answer) = known.answer(editor, op) {
                let answer = editor.constant(Constant::bool(answer));
                editor.replace_all_uses(editor.result(op), answer);
                replaced.push(op);
            }
        }
    }
    for op in replaced {
        erase_if_dead(editor, op, environment);
    }
    let mut folded = false;
    for &block in tree.preorder() {
        folded |= editor
            .terminator(block)
            .is_some_and(|op| fold_constant_terminator(editor, op, environment));
    }
    if folded {
        remove_unreachable_blocks(editor);
    }
}

/// The facts that hold in the current block.
#[derive(Default)]
struct Known {
    entries: Vec<Entry>,
    /// The index of the last entry about each value.
    latest: SecondaryMap<Value, Option<u32>>,
}

struct Entry {
    fact: Fact,
    subject: Value,
    /// The block from which on it holds.
    block: Block,
    earlier: Option<u32>,
}

impl Known {
    fn enter(&mut self, editor: &Editor, tree: &DominatorTree, block: Block) {
        while let Some(entry) = self.entries.pop_if(|entry| !tree.dominates(entry.block, block)) {
            self.latest[entry.subject] = entry.earlier;
        }
        for fact in
            editor.single_incoming(block).into_iter().flat_map(|edge| Fact::on_edge(editor, edge))
        {
            let subjects = match fact {
                Fact::Flag(flag, _) => [Some(flag), None],
                Fact::Holds(Comparison { left, right, .. }) => [Some(left), Some(right)],
            };
            for subject in subjects
                .into_iter()
                .flatten()
                .filter(|&subject| editor.as_constant(subject).is_none())
            {
                let earlier = self.latest[subject].replace(self.entries.len() as u32);
                self.entries.push(Entry { fact, subject, block, earlier });
            }
        }
    }

    #[inline]
    fn about(&self, value: Value) -> impl Iterator<Item = Fact> {
        let entry = |index: Option<u32>| self.entries.get(index? as usize);
        let entries =
            std::iter::successors(entry(self.latest[value]), move |last| entry(last.earlier));
        entries.take(MOST_CONSULTED).map(|entry| entry.fact)
    }

    fn replace_operands(&self, editor: &mut Editor, op: Op) {
        for slot in editor.operand_uses(op) {
            let operand = editor.used_value(slot);
            // Some operations insist on a pointer from a certain source, even where it equals null.
            if let Some(constant) =
                self.about(operand).find_map(|fact| fact.constant_for(editor, operand))
                && (editor.type_of(operand).is_int() || editor.opcode(op) == Opcode::IntCompare)
            {
                editor.set_use(slot, constant);
            }
        }
    }

    fn make_unsigned(&self, editor: &mut Editor, op: Op) {
        let opcode = match editor.opcode(op) {
            Opcode::SDiv => Opcode::UDiv,
            Opcode::SRem => Opcode::URem,
            _ => return,
        };
        let &[left, divisor] = editor.operands(op) else { return };
        if editor.as_int(divisor).is_some_and(|divisor| !divisor.is_negative()) {
            let right = editor.integer(editor.type_of(left), 0);
            if self.decide(editor, Comparison { predicate: Predicate::Sge, left, right })
                == Some(true)
            {
                editor.set_operator(op, Operator { opcode, ..*editor.operator(op) });
            }
        }
    }

    /// The result of `op`, if it is a comparison that the facts decide.
    fn answer(&self, editor: &Editor, op: Op) -> Option<bool> {
        self.decide(editor, Comparison::of(editor, editor.results(op).first()?)?)
    }

    fn decide(&self, editor: &Editor, comparison: Comparison) -> Option<bool> {
        self.about(comparison.left).find_map(|fact| fact.decides(editor, comparison))
    }
}
