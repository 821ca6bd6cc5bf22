//! Joins two branches that share a successor into one on both conditions.

use clave_ir::{Op, Opcode, Operator, Position, Type, key};

use super::Simplifier;
use crate::analysis::edges_agree;

/// The most that computing the second condition may cost.
const BUDGET: usize = 2;

impl Simplifier<'_> {
    /// Takes in a successor of `first` that only computes a cheap condition, and may branch to the
    /// other successor.
    pub(super) fn join_conditions(&mut self, first: Op) -> bool {
        (0..2).any(|inner_way| self.join_through(first, inner_way).is_some())
    }

    fn join_through(&mut self, first: Op, inner_way: usize) -> Option<()> {
        let editor = &*self.editor;
        let inner = editor.edges(first).get(inner_way);
        let shortcut = editor.edges(first).get(1 - inner_way);
        let block = self.private_target(inner)?;
        let second = editor.terminator(block).filter(|&op| editor.opcode(op) == Opcode::Branch)?;
        let shared_way =
            editor.edges(second).iter().position(|edge| edges_agree(editor, edge, shortcut))?;
        if !editor.operator(first).attributes.is_empty()
            || editor.operator(second).attributes.has(key::PROFILE)
        {
            return None;
        }
        self.speculation_cost(block, BUDGET)?;
        self.queue(self.editor.edge_target(shortcut));
        self.hoist(block, first);

        // The usual forms are `select a, b, false` and `select a, true, b`. A select shields the
        // poison in `b`.
        let is_usual = inner_way != shared_way;
        let inner_way =
            if !is_usual && self.invert_condition(first) { 1 - inner_way } else { inner_way };
        let mut arms = [self.editor.integer(Type::I1, (shared_way == 0).into()); 2];
        arms[inner_way] = self.editor.operands(second)[0];
        let condition = self.select(first, self.editor.operands(first)[0], arms[0], arms[1]);
        self.editor.set_operand(second, 0, condition);
        self.editor.place(second, Position::After(first));
        self.editor.discard(first);
        self.editor.discard_block(block);
        Some(())
    }

    /// Inverts the comparison that only `branch` uses. Returns whether there is one.
    fn invert_condition(&mut self, branch: Op) -> bool {
        let condition = self.editor.operands(branch)[0];
        if self.editor.single_use(condition).is_none() {
            return false;
        }
        let Some(op) = self.editor.defining_op(condition) else {
            return false;
        };
        let operator = *self.editor.operator(op);
        let Some(predicate) = operator.predicate else { return false };
        self.editor.set_operator(op, Operator { predicate: Some(predicate.inverse()), ..operator });
        // A debug record would now show the opposite.
        let poison = self.editor.poison(Type::I1);
        self.editor
            .replace_uses_if(condition, poison, |editor, slot| editor.user_op(slot) != branch);
        true
    }
}
