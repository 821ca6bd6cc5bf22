//! The edges into each block, which give a phi its entries.

use clave_ir::{Block, Body, Edge};
use cranelift_entity::EntityRef;

/// The edges into each block that has arguments, in the order of the layout.
#[derive(Default)]
pub(crate) struct Incoming {
    /// Where the edges of each block start.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Incoming {
    pub fn new(body: &Body) -> Self {
        let all = body.child_blocks(body.root()).flat_map(|block| body.outgoing(block));
        let relevant: Vec<_> =
            all.filter(|&edge| !body.arguments(body.edge_target(edge)).is_empty()).collect();
        let mut starts = vec![0; body.block_count() + 1];
        relevant.iter().for_each(|&edge| starts[body.edge_target(edge).index()] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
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
