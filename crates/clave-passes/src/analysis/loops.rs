//! The natural loops of a body, as a forest.
//!
//! Headers are taken from the innermost outwards. Each walks back from its latches, and steps over
//! a finished loop by way of its header, which union-find gives at once. A cycle with several
//! entries is no loop.

use std::ops::Range;

use clave_ir::{Block, DominatorTree};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};

/// A handle for a loop. An inner loop has a smaller one than the loops around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

struct LoopData {
    header: Block,
    parent: Option<Loop>,
    height: u32,
    /// Where its blocks, those of inner loops included, stand in `Loops::blocks`.
    blocks: Range<u32>,
}

/// The loops that edges form. An `scf` loop is none of them, and a block nested in an operation is
/// no member.
#[derive(Default)]
pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, PackedOption<Loop>>,
    blocks: Vec<Block>,
}

impl Loops {
    /// Finds the loops of the graph that `dominators` describes.
    pub fn new(dominators: &DominatorTree) -> Self {
        let mut forest = Self::default();
        let mut outermost: Vec<Loop> = Vec::new();
        let mut pending = Vec::new();
        let predecessors = |block| {
            dominators
                .cfg()
                .predecessors(block)
                .iter()
                .copied()
                .filter(|&from| dominators.is_reachable(from))
        };
        for &header in dominators.preorder().iter().rev() {
            pending
                .extend(predecessors(header).filter(|&latch| dominators.dominates(header, latch)));
            if pending.is_empty() {
                continue;
            }
            let current =
                forest.loops.push(LoopData { header, parent: None, height: 0, blocks: 0..1 });
            outermost.push(current);
            forest.innermost[header] = current.into();
            while let Some(block) = pending.pop() {
                let Some(inner) = forest.innermost(block).map(|inner| find(&mut outermost, inner))
                else {
                    forest.innermost[block] = current.into();
                    forest.loops[current].blocks.end += 1;
                    pending.extend(predecessors(block));
                    continue;
                };
                if inner != current {
                    outermost[inner.index()] = current;
                    forest.loops[inner].parent = Some(current);
                    forest.loops[current].height =
                        forest.height(current).max(forest.height(inner) + 1);
                    forest.loops[current].blocks.end += forest.loops[inner].blocks.end;
                    pending.extend(predecessors(forest.loops[inner].header));
                }
            }
        }
        forest.lay_out(dominators);
        forest
    }

    /// Gives each loop a stretch of `blocks` inside its parent's. Until now, each range held only a
    /// length.
    fn lay_out(&mut self, dominators: &DominatorTree) {
        if self.is_empty() {
            return;
        }
        let mut next_free = vec![0; self.loops.len()];
        for &block in dominators.reverse_postorder() {
            let Some(own) = self.innermost(block) else { continue };
            if self.header(own) == block {
                let length = self.loops[own].blocks.end;
                let start = self
                    .parent(own)
                    .map_or(self.blocks.len() as u32, |parent| next_free[parent.index()]);
                match self.parent(own) {
                    Some(parent) => next_free[parent.index()] += length,
                    None => self.blocks.resize((start + length) as usize, block),
                }
                self.loops[own].blocks = start..start + length;
                next_free[own.index()] = start;
            }
            self.blocks[next_free[own.index()] as usize] = block;
            next_free[own.index()] += 1;
        }
    }

    /// Whether there is no loop.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Every loop, each before those around it.
    pub fn inner_first(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    /// The block through which `of` is entered.
    pub fn header(&self, of: Loop) -> Block {
        self.loops[of].header
    }

    /// The loop directly around `of`.
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of].parent
    }

    /// How many levels of loops lie in `of`.
    pub fn height(&self, of: Loop) -> u32 {
        self.loops[of].height
    }

    /// The smallest loop that holds `block`. A block that is newer than the analysis is in none.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block].expand()
    }

    /// The blocks of `of` and of the loops in it. Each comes after its dominators.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        let Range { start, end } = self.loops[of].blocks;
        &self.blocks[start as usize..end as usize]
    }

    /// Whether `block` is in `of`, or in a loop in it.
    #[inline]
    pub fn contains(&self, of: Loop, block: Block) -> bool {
        self.innermost(block)
            .is_some_and(|inner| self.loops[of].blocks.contains(&self.loops[inner].blocks.start))
    }
}

fn find(outermost: &mut [Loop], mut inner: Loop) -> Loop {
    while outermost[inner.index()] != inner {
        outermost[inner.index()] = outermost[outermost[inner.index()].index()];
        inner = outermost[inner.index()];
    }
    inner
}

#[cfg(test)]
mod tests {
    use clave_ir::Cfg;

    use super::*;

    fn loops_of(edges: &[(u32, u32)]) -> Vec<Vec<u32>> {
        let edges: Vec<_> =
            edges.iter().map(|&(from, to)| (Block::from_u32(from), Block::from_u32(to))).collect();
        let loops =
            Loops::new(&DominatorTree::new(Cfg::from_edges(8, vec![Block::from_u32(0)], &edges)));
        loops
            .inner_first()
            .map(|each| loops.blocks(each).iter().map(|block| block.as_u32()).collect())
            .collect()
    }

    #[test]
    fn an_outer_loop_holds_the_blocks_of_an_inner_one() {
        assert_eq!(
            loops_of(&[(0, 1), (1, 2), (2, 3), (3, 2), (3, 4), (4, 1), (4, 5)]),
            [vec![2, 3], vec![1, 2, 3, 4]]
        );
    }

    #[test]
    fn a_cycle_with_two_entries_is_no_loop() {
        assert!(loops_of(&[(0, 1), (0, 2), (1, 2), (2, 1)]).is_empty());
    }
}
