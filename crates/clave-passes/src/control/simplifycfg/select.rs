//! Replaces a branch that only picks the arguments of a join with selects.

use clave_ir::{Block, Edge, Op, Opcode, Value, key};
use smallvec::SmallVec;

use super::Simplifier;
use crate::rewrite::replace_with_jump;

/// The most that the hoisted operations of one arm may cost.
const ARM_BUDGET: usize = 2;
/// The most that the hoisted operations and the selects may cost together.
const TOTAL_BUDGET: usize = 4;

/// One way from a branch to a join.
#[derive(Clone, Copy)]
struct Arm {
    /// The block on the way, if there is one.
    block: Option<Block>,
    /// The edge that enters the join.
    last: Edge,
    cost: usize,
}

impl Simplifier<'_> {
    /// Flattens a diamond or triangle whose arms are cheap and safe to run.
    pub(super) fn form_selects(&mut self, branch: Op) -> bool {
        let Some(arms) = self.meeting_arms(branch) else { return false };
        let [if_true, if_false] =
            arms.map(|arm| SmallVec::<[Value; 8]>::from(self.editor.edge_arguments(arm.last)));
        let differing = if_true.iter().zip(&if_false).filter(|pair| pair.0 != pair.1);
        if !differing.clone().all(|pair| self.editor.type_of(*pair.0).is_mergeable()) {
            return false;
        }
        let selects = differing.count();
        // A branch with weights is predictable, which makes it cheaper than any select.
        let budget = if self.editor.operator(branch).attributes.has(key::PROFILE) {
            0
        } else {
            TOTAL_BUDGET
        };
        if selects + arms[0].cost + arms[1].cost > budget {
            return false;
        }
        let condition = self.editor.operands(branch)[0];
        let join = self.editor.edge_target(arms[0].last);
        let blocks = arms.into_iter().filter_map(|arm| arm.block);
        for block in blocks.clone() {
            self.hoist(block, branch);
        }
        let arguments: SmallVec<[Value; 8]> = if_true
            .into_iter()
            .zip(if_false)
            .map(|pair| self.select(branch, condition, pair.0, pair.1))
            .collect();
        replace_with_jump(self.editor, branch, join, &arguments, self.environment);
        for block in blocks {
            self.editor.discard_block(block);
        }
        self.queue(join);
        true
    }

    fn meeting_arms(&self, branch: Op) -> Option<[Arm; 2]> {
        let editor = &*self.editor;
        let edges = [0, 1].map(|way| editor.edges(branch).get(way));
        let onward = edges.map(|edge| {
            let jump = editor
                .terminator(self.private_target(edge)?)
                .filter(|&op| editor.opcode(op) == Opcode::Jump)?;
            if editor.operator(jump).attributes.has(key::LOOP) {
                return None;
            }
            editor.edges(jump).first()
        });
        let choices = |way: usize| onward[way].into_iter().chain([edges[way]]);
        let mut pairs = choices(0).flat_map(|first| choices(1).map(move |second| [first, second]));
        let lasts = pairs
            .find(|&[first, second]| editor.edge_target(first) == editor.edge_target(second))?;
        let arm = |way: usize| {
            let block = (lasts[way] != edges[way]).then(|| editor.edge_target(edges[way]));
            let cost = block.map_or(Some(0), |block| self.speculation_cost(block, ARM_BUDGET))?;
            Some(Arm { block, last: lasts[way], cost })
        };
        Some([arm(0)?, arm(1)?])
    }
}
