//! The plan for loops and choices.

use clave_ir::{Op, Value};

use super::{Planner, Substitute, exits, is_defined_in};
use crate::bufferization::storage::{Lifetime, Right};
use crate::inspect::Inspect;
use crate::tensor::TensorOp;

impl Planner<'_> {
    /// A tensor that each round leaves in the buffer that it came in stays in the one of its
    /// initial value. Any other is handed from round to round.
    pub(super) fn carry(&mut self, op: Op, is_shared: bool) {
        let editor = self.editor;
        let Some((block, end)) = editor.sole_block(op, 0) else { return };
        let carried = self.tensors(editor.results(op));
        let count = editor.results(op).len();
        let arguments = &editor.arguments(block)[editor.arguments(block).len() - count..];
        for &(index, _) in &carried {
            self.memory.create(
                arguments[index],
                if is_shared { Right::Write } else { Right::Own },
                true,
            );
            let is_inserted_into =
                |inner: Op| editor.operands(inner).get(1) == Some(&arguments[index]);
            if is_shared && !editor.nested_ops(end).any(is_inserted_into) {
                self.memory.keep_until_end_of(arguments[index], end);
            }
        }
        self.regions(op);
        if is_shared {
            self.parallel_insertions(end, arguments);
        }
        for (index, result) in carried {
            let argument = arguments[index];
            let operand = editor.operands(op).len() - count + index;
            let stays = is_shared
                || self.memory.places[&editor.operands(end)[index]].identity == argument
                    && self.memory.storage(argument).lifetime == Lifetime::Block;
            if stays {
                self.pin(op, operand, argument, result);
            } else {
                self.hand_over(end, index);
                self.hand_over(op, operand);
                self.memory.create(result, Right::Own, true);
            }
        }
    }

    fn pin(&mut self, op: Op, operand: usize, argument: Value, result: Value) {
        let initial = self.editor.operands(op)[operand];
        let inner = self.memory.storage(argument);
        inner.right = Right::Write;
        let is_written = inner.is_written;
        let lifetime = inner.lifetime;
        let fits = !inner.must_be_dense || self.memory.rely_on_density(initial);
        self.plan.pinned.insert(result, initial);
        if fits && (!is_written || self.write(op, operand)) {
            self.memory.settle(result, self.memory.places[&initial]);
        } else {
            self.substitute(op, operand, self.substitute_for(op, operand), result);
        }
        self.memory.prolong(result, lifetime);
    }

    fn parallel_insertions(&mut self, end: Op, shared: &[Value]) {
        let editor = self.editor;
        for insertion in editor.nested_ops(end) {
            let &[source, destination, ..] = editor.operands(insertion) else { continue };
            if TensorOp::of(editor, insertion) != Some(TensorOp::ParallelInsertSlice) {
                continue;
            }
            self.memory.storage(destination).is_written = true;
            if self.memory.is_in_its_slot(insertion) {
                self.plan.idle.insert(insertion);
            } else if shared.contains(&self.memory.storage(source).root) {
                self.plan.substitutes.insert((insertion, 0), Substitute::Copy);
            }
        }
    }

    pub(super) fn while_loop(&mut self, op: Op) {
        let editor = self.editor;
        self.hand_over_all(op);
        for block in editor.child_blocks(op) {
            for (_, argument) in self.tensors(editor.arguments(block).iter().copied()) {
                self.memory.create(argument, Right::Own, true);
            }
        }
        self.regions(op);
        for end in exits(editor, op) {
            self.hand_over_all(end);
        }
        self.own_results(op);
    }

    /// A result that every arm has in the same buffer from outside is in that. Any other is handed
    /// out.
    pub(super) fn choice(&mut self, op: Op) {
        let editor = self.editor;
        self.regions(op);
        let ends = exits(editor, op);
        for (index, result) in self.tensors(editor.results(op)) {
            let mut places =
                ends.iter().map(|&end| self.memory.places[&editor.operands(end)[index]]);
            if let Some(place) = places.next()
                && places.all(|other| other.identity == place.identity)
                && !is_defined_in(editor, place.identity, op)
            {
                self.plan.pinned.insert(result, place.identity);
                self.memory.settle(result, place);
                continue;
            }
            for &end in &ends {
                self.hand_over(end, index);
            }
            self.memory.create(result, Right::Own, true);
        }
    }
}
