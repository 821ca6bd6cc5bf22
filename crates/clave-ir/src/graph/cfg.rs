//! The shape of a body's control flow, with nothing else of the body.

use std::sync::Arc;

use super::Adjacency;
use crate::{Block, Body};

/// Which block leads to which. Two bodies with equal graphs have the same dominators.
///
/// One graph covers all regions: a block also leads to the entry of each region nested in it, and
/// nothing leads back out. A block therefore dominates what is nested in it, and nesting changes
/// nothing in the outer region.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Cfg {
    count: usize,
    entries: Vec<Block>,
    /// Shared, since a graph is memoized beside its dominators.
    successors: Arc<Adjacency>,
    predecessors: Arc<Adjacency>,
}

impl Cfg {
    /// The graph of `body`.
    pub fn new(body: &Body) -> Self {
        let placed = |block: &Block| body.region_of(*block).is_some();
        let blocks = (0..body.block_count() as u32).map(Block::from_u32).filter(placed);
        let mut edges = Vec::with_capacity(body.edge_count() + body.region_count());
        edges.extend(
            blocks.flat_map(|block| body.successors(block).map(move |target| (block, target))),
        );
        let mut entries = Vec::new();
        for (region, data) in body.regions.iter() {
            match (body.first_block(region), body.block_of(data.parent)) {
                (Some(entry), Some(outer)) => edges.push((outer, entry)),
                (Some(entry), None) if !body.is_erased(data.parent) => entries.push(entry),
                _ => {}
            }
        }
        Self::from_edges(body.block_count(), entries, &edges)
    }

    /// The graph with these edges among `count` blocks. With the edges turned round and the exits
    /// as entries, its dominators are post-dominators.
    pub fn from_edges(count: usize, entries: Vec<Block>, edges: &[(Block, Block)]) -> Self {
        let successors = Adjacency::new(count, edges.iter().copied());
        let predecessors = Adjacency::new(count, edges.iter().map(|&(from, to)| (to, from)));
        Self { count, entries, successors: successors.into(), predecessors: predecessors.into() }
    }

    /// One more than the largest index of a block.
    pub fn block_count(&self) -> usize {
        self.count
    }

    /// The blocks where control enters.
    pub fn entries(&self) -> &[Block] {
        &self.entries
    }

    /// Where `block` leads, once per edge.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.of(block)
    }

    /// What leads to `block`, once per edge.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.of(block)
    }
}
