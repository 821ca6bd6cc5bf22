//! Branches and switches.

use clave_ir::{Attr, Constant, Edge, Op, Opcode, Value, key};
use smallvec::SmallVec;

use super::driver::Combiner;
use crate::analysis::{Bits, edges_agree, only_op};
use crate::rewrite::{fold_constant_terminator, fold_to_jump};

impl Combiner<'_> {
    /// Makes `op` select on the value that its selector is a complement, an extension or an offset
    /// of.
    pub(super) fn peel_selector(&mut self, op: Op) -> Option<()> {
        if self.editor.opcode(op) == Opcode::Branch {
            self.choose_arguments(op);
        }
        let selector = self.editor.defining_op(self.editor.operands(op)[0])?;
        match (self.editor.opcode(op), self.editor.opcode(selector), self.editor.operands(selector))
        {
            (Opcode::Branch, Opcode::Xor, &[condition, mask])
                if self.editor.as_int(mask)?.is_ones() =>
            {
                self.swap_edges(op);
                self.set_operands(op, &[condition]);
            }
            (Opcode::Switch, extension @ (Opcode::ZExt | Opcode::SExt), &[narrow]) => {
                let ty = self.editor.type_of(narrow);
                let fits =
                    if extension == Opcode::ZExt { Bits::fits_unsigned } else { Bits::fits_signed };
                let width = Bits::width_of(ty)?;
                let case =
                    |&case: &Value| Bits::of(self.editor, case).filter(|&case| fits(case, width));
                let cases = self.editor.operands(op)[1..]
                    .iter()
                    .map(case)
                    .collect::<Option<Vec<Bits>>>()?;
                let narrowed = |case: Bits| {
                    self.editor.constant(Constant::int(ty, case.resize_unsigned(width).into()))
                };
                let operands: Vec<Value> =
                    std::iter::once(narrow).chain(cases.into_iter().map(narrowed)).collect();
                self.set_operands(op, &operands);
            }
            (Opcode::Switch, Opcode::Add, &[value, addend])
                if self.editor.single_use(self.editor.result(selector)).is_some() =>
            {
                let addend = self.editor.as_int(addend)?.clone();
                let ty = self.editor.type_of(value);
                let mut operands = vec![value];
                for index in 1..self.editor.operands(op).len() {
                    let case =
                        self.editor.as_int(self.editor.operands(op)[index])?.wrapping_sub(&addend);
                    operands.push(self.editor.constant(Constant::int(ty, case)));
                }
                self.set_operands(op, &operands);
            }
            _ => return None,
        }
        Some(())
    }

    /// Gives each edge of `branch` its own outcome of the condition, and its own arm of the selects
    /// on that.
    fn choose_arguments(&mut self, branch: Op) {
        let edges = self.editor.edges(branch);
        if self.editor.edge_target(edges.get(0)) == self.editor.edge_target(edges.get(1)) {
            return;
        }
        let condition = self.editor.operands(branch)[0];
        for (edge, arm) in edges.iter().zip(1..) {
            for slot in self.editor.edge_uses(edge) {
                let argument = self.editor.used_value(slot);
                if argument == condition && self.editor.as_constant(condition).is_none() {
                    let outcome = self.editor.constant(Constant::bool(arm == 1));
                    self.editor.set_use(slot, outcome);
                } else if let Some(select) = self.editor.defining_op(argument)
                    && self.editor.opcode(select) == Opcode::Select
                    && self.editor.operands(select)[0] == condition
                {
                    self.editor.set_use(slot, self.editor.operands(select)[arm]);
                    self.release(argument);
                }
            }
        }
    }

    fn swap_edges(&mut self, branch: Op) {
        let destination = |edge| {
            (
                self.editor.edge_target(edge),
                SmallVec::<[_; 8]>::from(self.editor.edge_arguments(edge)),
            )
        };
        let edges = self.editor.edges(branch);
        let [first, second] = [edges.get(0), edges.get(1)].map(destination);
        self.editor.redirect(edges.get(0), second.0, &second.1);
        self.editor.redirect(edges.get(1), first.0, &first.1);
        let operator = *self.editor.operator(branch);
        if let Some([head @ .., if_true, if_false]) =
            operator.attributes.get(key::PROFILE).map(Attr::items)
        {
            let weights = Attr::list(&[head, &[*if_false, *if_true]].concat());
            self.editor.set_operator(branch, operator.with_attribute(key::PROFILE, weights));
        }
    }

    /// Shortens the edges of `op`, and makes it a jump if it has no choice to make.
    pub(super) fn fold_branch(&mut self, op: Op) -> Option<()> {
        let edges = self.editor.edges(op);
        if self.editor.opcode(op) == Opcode::Jump {
            return self.skip_empty_block(edges.get(0));
        }
        if fold_constant_terminator(self.editor, op, self.environment) {
            return Some(());
        }
        for edge in edges.iter() {
            self.skip_empty_block(edge);
        }
        if edges.iter().all(|edge| edges_agree(self.editor, edges.get(0), edge)) {
            fold_to_jump(self.editor, edges.get(0), self.environment);
            return Some(());
        }
        self.peel_selector(op)
    }

    /// Leads `edge` past a block that has no arguments and only jumps on.
    fn skip_empty_block(&mut self, edge: Edge) -> Option<()> {
        let is_empty = |block| {
            only_op(self.editor, block).filter(|&jump| self.editor.opcode(jump) == Opcode::Jump)
        };
        let middle = self.editor.edge_target(edge);
        let source = self.editor.edge_source(edge);
        let jump =
            is_empty(middle).filter(|&jump| self.editor.operator(jump).attributes.is_empty())?;
        let onward = self.editor.edges(jump).get(0);
        let target = self.editor.edge_target(onward);
        let siblings = self.editor.edges(source);
        let arguments: SmallVec<[Value; 8]> = self.editor.edge_arguments(onward).into();
        // Two edges from one terminator to one block must agree, and a cycle of empty blocks has no
        // end.
        let may_clash = !arguments.is_empty()
            && (siblings.len() > 2
                || siblings.iter().any(|other| self.editor.edge_target(other) == target));
        let is_safe =
            self.editor.arguments(middle).is_empty() && is_empty(target).is_none() && !may_clash;
        is_safe.then(|| self.editor.redirect(edge, target, &arguments))
    }
}
