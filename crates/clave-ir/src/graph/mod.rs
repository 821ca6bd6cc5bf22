//! The control-flow graph of a body, and dominance on it.

mod cfg;
mod dominators;
mod frontiers;

pub use cfg::Cfg;
pub use dominators::DominatorTree;
pub use frontiers::Frontiers;

use crate::Block;

/// A list of blocks for each block, in two flat vectors.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
struct Adjacency {
    starts: Vec<u32>,
    blocks: Vec<Block>,
}

impl Adjacency {
    /// Groups `pairs` by their first block, keeping their order.
    fn new(count: usize, pairs: impl DoubleEndedIterator<Item = (Block, Block)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        for (from, _) in pairs.clone() {
            starts[index(from)] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut blocks = vec![Block::from_u32(0); total as usize];
        for (from, to) in pairs.rev() {
            starts[index(from)] -= 1;
            blocks[starts[index(from)] as usize] = to;
        }
        Self { starts, blocks }
    }

    #[inline]
    fn of(&self, block: Block) -> &[Block] {
        match self.starts.get(index(block)..index(block) + 2) {
            Some(&[start, end]) => &self.blocks[start as usize..end as usize],
            _ => &[],
        }
    }
}

#[inline]
fn index(block: Block) -> usize {
    block.as_u32() as usize
}
