//! Iterated dominance frontiers, in time near-linear in the answer.
//!
//! The frontier of a block is the targets of those edges that leave its subtree of the dominator
//! tree for a block no deeper than itself. With the edges sorted by the preorder of their sources,
//! a subtree's edges are one range, and a tree of minimal depths finds the shallow ones without
//! visiting the rest. No frontier is ever stored, since all of them together can be quadratic.

use super::{DominatorTree, index};
use crate::Block;

const TAKEN: u32 = u32::MAX;

/// Answers many frontier queries on one dominator tree.
pub struct Frontiers<'a> {
    tree: &'a DominatorTree,
    /// For each position in the preorder, the number of edges that leave earlier blocks.
    starts: Vec<u32>,
    targets: Vec<Block>,
    /// A binary tree over the edges. A leaf holds its target's depth, and an inner node the minimum
    /// below it.
    depths: Vec<u32>,
    /// The last query that reached each block.
    reached: Vec<u32>,
    query: u32,
}

impl<'a> Frontiers<'a> {
    /// Prepares for queries, in linear time.
    pub fn new(tree: &'a DominatorTree) -> Self {
        let mut starts = vec![0];
        let mut targets = Vec::new();
        for &block in tree.preorder() {
            targets.extend(
                tree.cfg()
                    .successors(block)
                    .iter()
                    .filter(|&&target| tree.parent(target) != Some(block)),
            );
            starts.push(targets.len() as u32);
        }
        let mut depths = vec![TAKEN; targets.len()];
        depths.extend(targets.iter().map(|&target| tree.depth(target)));
        for node in (1..targets.len()).rev() {
            depths[node] = depths[2 * node].min(depths[2 * node + 1]);
        }
        Self { tree, starts, targets, depths, reached: vec![0; tree.cfg().block_count()], query: 0 }
    }

    /// The iterated frontier of `blocks`. A block that fails `keep` is left out and not iterated
    /// on, which gives pruned SSA when `keep` is liveness.
    pub fn iterated(
        &mut self,
        blocks: impl IntoIterator<Item = Block>,
        mut keep: impl FnMut(Block) -> bool,
    ) -> Vec<Block> {
        self.query += 1;
        let mut frontier = Vec::new();
        let mut taken = Vec::new();
        let mut pending: Vec<Block> = blocks.into_iter().collect();
        while let Some(block) = pending.pop() {
            let known = taken.len();
            self.take_frontier_edges(block, &mut taken);
            for &edge in &taken[known..] {
                let target = self.targets[edge];
                if std::mem::replace(&mut self.reached[index(target)], self.query) != self.query
                    && keep(target)
                {
                    frontier.push(target);
                    pending.push(target);
                }
            }
        }
        for edge in taken {
            self.set_depth(edge, self.tree.depth(self.targets[edge]));
        }
        frontier
    }

    /// Takes the edges to the frontier of `block` out of the tree, so that one query finds each
    /// only once.
    fn take_frontier_edges(&mut self, block: Block, taken: &mut Vec<usize>) {
        let subtree = self.tree.subtree(block);
        let limit = self.tree.depth(block);
        let leaves = self.targets.len();
        let mut low = leaves + self.starts[subtree.start] as usize;
        let mut high = leaves + self.starts[subtree.end] as usize;
        while low < high {
            if low % 2 == 1 {
                self.take_below(low, limit, taken);
            }
            if high % 2 == 1 {
                self.take_below(high - 1, limit, taken);
            }
            low = low.div_ceil(2);
            high /= 2;
        }
    }

    fn take_below(&mut self, node: usize, limit: u32, taken: &mut Vec<usize>) {
        if self.depths[node] > limit {
            return;
        }
        if let Some(edge) = node.checked_sub(self.targets.len()) {
            self.set_depth(edge, TAKEN);
            taken.push(edge);
        } else {
            self.take_below(2 * node, limit, taken);
            self.take_below(2 * node + 1, limit, taken);
        }
    }

    fn set_depth(&mut self, edge: usize, mut depth: u32) {
        let mut node = self.targets.len() + edge;
        while std::mem::replace(&mut self.depths[node], depth) != depth && node > 1 {
            depth = depth.min(self.depths[node ^ 1]);
            node /= 2;
        }
    }
}
