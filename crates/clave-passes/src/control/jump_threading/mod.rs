//! Leads an edge past a branch whose outcome is known on that edge.
//!
//! The block of the branch is copied once for each outcome, the copy jumps straight on, and SSA
//! form is repaired for the values that leave the block. Only small blocks are copied, and never
//! into or through the header of a loop, which would give the loop a second entry. A budget bounds
//! the copies and the repairs of one function.

mod outcome;

use clave_ir::{Block, BlockPosition, Edge, Editor, Mapping, Op, Opcode, Traits, Value};
use smallvec::SmallVec;

use crate::Environment;
use crate::analysis::{
    BlockOrder, Intrinsic, has_any_opaque_edge, is_duplicable, is_redirectable, simplify,
};
use crate::rewrite::{
    SsaUpdater, erase_if_dead, fold_constant_terminator, fold_to_jump, merge_into_predecessor,
    order_reachable_blocks, remove_trivial_arguments, remove_unreachable_blocks,
};

/// The most that the operations of a copied block may cost, its condition included.
const LARGEST_COPY: usize = 7;
/// The most operations of a copied block, free ones included.
const LONGEST_COPY: usize = 24;
/// The most edges that may leave a copied block.
const WIDEST_COPY: usize = 64;
/// The work that a function may take for each of its blocks, counted in edges examined and blocks
/// walked.
const WORK_PER_BLOCK: usize = 64;

/// Threads the edges that decide the next branch.
pub fn thread_jumps(editor: &mut Editor, environment: &dyn Environment) {
    if has_any_opaque_edge(editor) {
        return;
    }
    let mut order = order_reachable_blocks(editor);
    let revision = editor.revision();
    let mut pending = std::mem::take(&mut order.postorder);
    let budget = WORK_PER_BLOCK * pending.len();
    let mut threader = Threader { editor, environment, order, ssa: SsaUpdater::default(), work: 0 };
    while threader.work + threader.ssa.walked() < budget
        && let Some(block) = pending.pop()
    {
        threader.thread(block, &mut pending);
    }
    if editor.revision() != revision {
        remove_unreachable_blocks(editor);
    }
}

struct Threader<'a> {
    editor: &'a mut Editor,
    environment: &'a dyn Environment,
    order: BlockOrder,
    ssa: SsaUpdater,
    work: usize,
}

impl Threader<'_> {
    fn thread(&mut self, block: Block, pending: &mut Vec<Block>) {
        let is_choice =
            |&op: &Op| matches!(self.editor.opcode(op), Opcode::Branch | Opcode::Switch);
        let Some(choice) = self.editor.terminator(block).filter(is_choice) else { return };
        if fold_constant_terminator(self.editor, choice, self.environment)
            || self.order.is_loop_header(block)
        {
            return;
        }
        let incoming: SmallVec<[Edge; 8]> = self.editor.incoming(block).collect();
        if incoming.len() > 1 && !self.is_worth_copying(block) {
            return;
        }
        self.work += incoming.len();
        let mut decided: SmallVec<[(usize, Edge); 8]> = SmallVec::new();
        for &edge in &incoming {
            decided.extend(
                outcome::way_after(self.editor, edge, self.environment).map(|way| (way, edge)),
            );
        }
        decided.sort_unstable();
        let mut copies = Vec::new();
        for group in decided.chunk_by(|first, second| first.0 == second.0) {
            let onward = self.editor.edges(choice).get(group[0].0);
            let target = self.editor.edge_target(onward);
            let edges =
                group.iter().map(|pair| pair.1).filter(|&edge| is_redirectable(self.editor, edge));
            let edges: SmallVec<[Edge; 4]> = edges.collect();
            if group.len() == incoming.len() {
                fold_to_jump(self.editor, onward, self.environment);
            } else if !edges.is_empty() && !self.order.is_loop_header(target) {
                copies.push(self.copy(block, &edges, group[0].0));
            } else {
                continue;
            }
            pending.push(target);
        }
        if !copies.is_empty() {
            self.repair(block, &copies);
            for block in copies.iter().map(|copy| copy.0).chain([block]) {
                self.tidy(block);
            }
        }
    }

    fn is_worth_copying(&self, block: Block) -> bool {
        let editor = &*self.editor;
        let mut cost = 0;
        let fits = |(count, op): (usize, Op)| {
            cost += match editor.opcode(op) {
                Opcode::Call if Intrinsic::of(editor, op).is_some_and(Intrinsic::is_hint) => 0,
                Opcode::Call => 4,
                Opcode::Constant
                | Opcode::Trunc
                | Opcode::ExtractValue
                | Opcode::Branch
                | Opcode::Switch => 0,
                _ => 1,
            };
            let is_simple = editor.regions(op).is_empty() && !editor.opcode(op).is(Traits::PAD);
            cost <= LARGEST_COPY
                && count < LONGEST_COPY
                && is_simple
                && is_duplicable(editor, op, self.environment)
        };
        editor.outgoing(block).len() <= WIDEST_COPY
            && editor
                .arguments(block)
                .iter()
                .all(|&argument| editor.type_of(argument).is_mergeable())
            && editor.ops(block).enumerate().all(fits)
    }

    /// Leads `edges` to a copy of `block` that always takes its edge at `way`.
    fn copy(&mut self, block: Block, edges: &[Edge], way: usize) -> (Block, Mapping) {
        let mut mapping = Mapping::default();
        let copy =
            self.editor.clone_blocks(&[block], BlockPosition::Before(block), &mut mapping)[0];
        self.work += self.editor.outgoing(copy).len();
        let onward = self.editor.outgoing(copy).get(way);
        // The condition stays until the repair, since code further on may use it.
        let terminator = self.editor.edge_source(onward);
        let placeholder =
            self.editor.poison(self.editor.type_of(self.editor.operands(terminator)[0]));
        self.editor.set_operand(terminator, 0, placeholder);
        fold_to_jump(self.editor, onward, self.environment);
        for &edge in edges {
            let arguments: SmallVec<[Value; 8]> = self.editor.edge_arguments(edge).into();
            self.editor.redirect(edge, copy, &arguments);
        }
        (copy, mapping)
    }

    fn repair(&mut self, block: Block, copies: &[(Block, Mapping)]) {
        let results = self.editor.ops(block).flat_map(|op| self.editor.results(op));
        let values: SmallVec<[Value; 16]> =
            self.editor.arguments(block).iter().copied().chain(results).collect();
        for value in values {
            let copies: SmallVec<[_; 4]> =
                copies.iter().map(|(copy, mapping)| (*copy, mapping.value(value))).collect();
            self.ssa.repair(self.editor, value, &copies);
        }
    }

    /// Folds what has become known in a block that has fewer ways in than before.
    fn tidy(&mut self, block: Block) {
        if self.editor.incoming(block).next().is_none() && self.editor.label(block).is_none() {
            let successors: SmallVec<[Block; 4]> = self.editor.successors(block).collect();
            self.editor.discard_block(block);
            for successor in successors {
                remove_trivial_arguments(self.editor, successor);
            }
            return;
        }
        remove_trivial_arguments(self.editor, block);
        for op in self.editor.ops(block).collect::<SmallVec<[Op; 16]>>() {
            if !self.editor.is_erased(op)
                && let Some(value) = simplify(self.editor, op, self.environment)
            {
                self.editor.replace_all_uses(self.editor.result(op), value);
            }
            erase_if_dead(self.editor, op, self.environment);
        }
        merge_into_predecessor(self.editor, block);
    }
}
