//! The edges into each block, which give a phi its entries.

use clave_ir::{Block, Body, Edge, Value};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The edges into each block that has arguments, in the order of the layout.
#[derive(Default)]
pub(crate) struct Incoming {
    /// Where the edges of each block start.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Incoming {
    /// What makes a block argument no phi.
    pub const AMBIGUOUS: &str = "two edges between the same blocks with different arguments";

    /// The source and the value of each entry of the phi at `index`, in the order of the `edges`
    /// unless another is given. Nothing if that is [ambiguous](Self::AMBIGUOUS).
    #[inline]
    pub fn entries(
        body: &Body,
        edges: &[Edge],
        index: usize,
        order: Option<&[Block]>,
    ) -> Option<SmallVec<[(Block, Value); 8]>> {
        let entry = |&edge: &Edge| (body.edge_source_block(edge), body.edge_arguments(edge)[index]);
        let entries: SmallVec<[_; 8]> = edges.iter().map(entry).collect();
        if entries.array_windows().any(|[left, right]| left.0 == right.0 && left.1 != right.1) {
            return None;
        }
        let Some(order) = order else { return Some(entries) };
        let values: FxHashMap<_, _> = entries.into_iter().collect();
        Some(order.iter().map(|source| (*source, values[source])).collect())
    }

    pub fn new(body: &Body) -> Self {
        let all = body.child_blocks(body.root()).flat_map(|block| body.outgoing(block));
        let relevant: Vec<_> =
            all.filter(|&edge| !body.arguments(body.edge_target(edge)).is_empty()).collect();
        let mut starts = vec![0; body.block_count() + 1];
        for &edge in &relevant {
            starts[body.edge_target(edge).index()] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut edges = relevant.clone();
        for &edge in relevant.iter().rev() {
            let start = &mut starts[body.edge_target(edge).index()];
            *start -= 1;
            edges[*start as usize] = edge;
        }
        Self { starts, edges }
    }

    pub fn of(&self, block: Block) -> &[Edge] {
        &self.edges[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}
