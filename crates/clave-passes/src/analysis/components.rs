//! The strongly connected components of the control-flow graph (Kosaraju's algorithm).
//!
//! Unlike natural loops, they cover every cycle.

use clave_ir::{Block, DominatorTree};
use cranelift_entity::SecondaryMap;

/// Numbers the components from 1, so that control never gets from one to an earlier one.
pub struct Components {
    numbers: SecondaryMap<Block, u32>,
}

impl Components {
    /// The components of the graph that `dominators` describes.
    pub fn new(dominators: &DominatorTree) -> Self {
        let mut numbers = SecondaryMap::with_capacity(dominators.cfg().block_count());
        let mut pending = Vec::new();
        for (&first, number) in dominators.reverse_postorder().iter().zip(1..) {
            pending.push(first);
            while let Some(block) = pending.pop() {
                if numbers[block] == 0 && dominators.is_reachable(block) {
                    numbers[block] = number;
                    pending.extend(dominators.cfg().predecessors(block));
                }
            }
        }
        Self { numbers }
    }

    /// The number of the component of `block`, unless that is unreachable or newer than the
    /// analysis.
    #[inline]
    pub fn number(&self, block: Block) -> Option<u32> {
        Some(self.numbers[block]).filter(|&number| number != 0)
    }

    /// Whether a path leads from `block` back to it.
    pub fn is_in_cycle(&self, dominators: &DominatorTree, block: Block) -> bool {
        dominators
            .cfg()
            .successors(block)
            .iter()
            .any(|&next| self.numbers[next] == self.numbers[block])
    }
}
