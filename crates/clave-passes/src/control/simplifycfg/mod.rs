//! Simplifies the control-flow graph.
//!
//! A worklist of blocks applies local rules until none fits. Each rule takes away an edge, a block
//! or a branch, so the work is near-linear. No rule copies an operation, gives a loop another
//! entry, or moves code between regions.

mod bypass;
mod common_destination;
mod exits;
mod select;
mod selectors;
mod speculation;
mod switch;

use std::collections::VecDeque;

use clave_ir::{Block, Edge, Editor, Op, Opcode};
use fixedbitset::FixedBitSet;

use crate::Environment;
use crate::analysis::{BlockOrder, edges_agree, simplify};
use crate::rewrite::{
    erase_if_dead, fold_constant_terminator, fold_to_jump, merge_into_predecessor,
    order_reachable_blocks, simplify_arguments,
};

/// How often the rules start over because a cycle has become unreachable.
const MOST_ROUNDS: usize = 4;
/// How often a round may try the rules, for each block. Real code needs two or three tries.
const STEPS_PER_BLOCK: usize = 32;

/// Removes and merges blocks and branches.
pub fn simplify_cfg(editor: &mut Editor, environment: &dyn Environment) {
    exits::cut_after_endless_calls(editor, environment);
    exits::merge_returns(editor);
    selectors::look_through_selectors(editor, environment);
    let mut order = order_reachable_blocks(editor);
    for _ in 0..MOST_ROUNDS {
        let queued = FixedBitSet::with_capacity(editor.block_count());
        let mut simplifier = Simplifier {
            editor,
            environment,
            order,
            pending: VecDeque::new(),
            queued,
            lost_edge: false,
        };
        simplifier.run();
        if !simplifier.lost_edge {
            break;
        }
        let revision = editor.revision();
        order = order_reachable_blocks(editor);
        if editor.revision() == revision {
            break;
        }
    }
}

struct Simplifier<'a> {
    editor: &'a mut Editor,
    environment: &'a dyn Environment,
    order: BlockOrder,
    pending: VecDeque<Block>,
    queued: FixedBitSet,
    /// Whether a path has gone, which may have left a cycle unreachable.
    lost_edge: bool,
}

impl Simplifier<'_> {
    fn run(&mut self) {
        self.pending.extend(self.order.postorder.iter().rev());
        self.queued.extend(self.pending.iter().map(|block| block.as_u32() as usize));
        // Going backwards moves each edge into a chain of empty blocks only once.
        for index in 0..self.order.postorder.len() {
            self.bypass_empty_block(self.order.postorder[index]);
        }
        let mut steps = 0..STEPS_PER_BLOCK * self.pending.len();
        while let Some(block) = self.pending.pop_front() {
            self.queued.remove(block.as_u32() as usize);
            while self.editor.region_of(block).is_some()
                && steps.next().is_some()
                && self.simplify(block)
            {}
        }
    }

    /// Applies one rule to `block`. Returns whether one did fit.
    fn simplify(&mut self, block: Block) -> bool {
        if self.editor.incoming(block).next().is_none() && !self.editor.is_entry(block) {
            return self.erase(block);
        }
        if simplify_arguments(self.editor, block, self.environment) {
            self.queue_predecessors(block);
        }
        if let Some(predecessor) =
            self.editor.single_incoming(block).map(|edge| self.editor.edge_source_block(edge))
            && merge_into_predecessor(self.editor, block)
        {
            self.queue_decider(predecessor);
            self.queue(predecessor);
            return false;
        }
        let Some(terminator) = self.editor.terminator(block) else { return false };
        let changed = match self.editor.opcode(terminator) {
            Opcode::Jump => self.merge_successor(terminator) || self.bypass_empty_block(block),
            Opcode::Branch => {
                self.fold_choice(terminator)
                    || self.bypass_decided_block(block)
                    || self.form_switch(terminator)
                    || self.form_selects(terminator)
                    || self.join_conditions(terminator)
            }
            Opcode::Switch => {
                self.fold_choice(terminator)
                    || self.bypass_decided_block(block)
                    || self.trim_switch(terminator)
            }
            Opcode::Invoke => self.drop_unwind_edge(terminator),
            Opcode::Unreachable => self.avoid_unreachable(block),
            _ => false,
        };
        if changed {
            self.queue_decider(block);
        }
        changed
    }

    fn erase(&mut self, block: Block) -> bool {
        self.lose_successors(block);
        if self.editor.label(block).is_none() {
            self.editor.discard_block(block);
        }
        false
    }

    fn merge_successor(&mut self, jump: Op) -> bool {
        let target = self.editor.edge_target(self.editor.edges(jump).get(0));
        merge_into_predecessor(self.editor, target)
    }

    /// Folds a branch or switch on a constant, or one whose edges all agree.
    fn fold_choice(&mut self, terminator: Op) -> bool {
        let edges = self.editor.edges(terminator);
        if edges.iter().skip(1).all(|edge| edges_agree(self.editor, edges.get(0), edge)) {
            self.queue(self.editor.edge_target(edges.get(0)));
            fold_to_jump(self.editor, edges.get(0), self.environment);
            return true;
        }
        self.fold_selector(terminator);
        let folded = fold_constant_terminator(self.editor, terminator, self.environment);
        if folded {
            for edge in edges.iter() {
                self.lose(edge);
            }
        }
        folded
    }

    /// Folds what `terminator` tests, if merging blocks has left that with only constants for
    /// operands.
    fn fold_selector(&mut self, terminator: Op) {
        if let Some(op) = self.editor.defining_op(self.editor.operands(terminator)[0])
            && self
                .editor
                .operands(op)
                .iter()
                .all(|&operand| self.editor.as_constant(operand).is_some())
            && let Some(value) = simplify(self.editor, op, self.environment)
        {
            self.editor.replace_all_uses(self.editor.result(op), value);
            erase_if_dead(self.editor, op, self.environment);
        }
    }

    /// Notes that `edge` is going or gone, with the paths along it.
    fn lose(&mut self, edge: Edge) {
        self.lost_edge = true;
        self.queue(self.editor.edge_target(edge));
    }

    fn lose_successors(&mut self, block: Block) {
        for edge in self.editor.outgoing(block).iter() {
            self.lose(edge);
        }
    }

    fn queue_predecessors(&mut self, block: Block) {
        for predecessor in self.editor.predecessors(block) {
            if !self.queued.put(predecessor.as_u32() as usize) {
                self.pending.push_back(predecessor);
            }
        }
    }

    /// Queues the only predecessor of `block`, since the rules of a branch look into its
    /// successors.
    fn queue_decider(&mut self, block: Block) {
        if let Some(edge) = self.editor.single_incoming(block) {
            self.queue(self.editor.edge_source_block(edge));
        }
    }

    fn queue(&mut self, block: Block) {
        if !self.queued.put(block.as_u32() as usize) {
            self.pending.push_back(block);
        }
    }

    /// The target of `edge`, if that has no arguments and no other way in, and can go.
    fn private_target(&self, edge: Edge) -> Option<Block> {
        let block = self.editor.edge_target(edge);
        let is_private =
            self.editor.single_incoming(block).is_some() && self.editor.label(block).is_none();
        (is_private
            && self.editor.arguments(block).is_empty()
            && block != self.editor.edge_source_block(edge))
        .then_some(block)
    }
}
