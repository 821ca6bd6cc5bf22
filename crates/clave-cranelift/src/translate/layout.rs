//! Which blocks are cold, and which target of a branch should follow it.

use clave_ir::{Block, Body, Declarations, DominatorTree, Edge, Op, Opcode, key, name};
use cranelift_codegen::entity::{EntityRef, SecondaryMap};

use crate::intrinsic;

/// An edge is cold if another has this many times its weight.
const COLD_RATIO: i64 = 100;

/// What decides the order of blocks.
pub(super) struct Layout {
    is_cold: SecondaryMap<Block, bool>,
    /// The number of loops around each block.
    depths: SecondaryMap<Block, u32>,
}

impl Layout {
    pub fn new(body: &Body, dominators: &DominatorTree, declarations: &dyn Declarations) -> Self {
        let depths = loop_depths(dominators);
        let blocks = dominators.reverse_postorder();
        // A block is doomed if it is cold by itself, or leads only to such blocks.
        let mut is_doomed = SecondaryMap::<Block, bool>::new();
        for &block in blocks.iter().rev() {
            let mut successors = body.successors(block).peekable();
            is_doomed[block] = (successors.peek().is_some()
                && successors.all(|next| is_doomed[next]))
                || body.ops(block).any(|op| is_rare(body, op, declarations));
        }
        let mut is_cold = SecondaryMap::with_default(true);
        for &block in blocks {
            if body.is_entry(block) {
                is_cold[block] = false;
            }
            if is_cold[block] {
                continue;
            }
            for edge in body.outgoing(block) {
                let target = body.edge_target(edge);
                // What must happen anyway is not rare, as when `main` ends in `exit`.
                let is_avoided = is_doomed[target] && !is_doomed[block];
                if !is_avoided && !is_unlikely(body, edge) && !is_pad(body, target) {
                    is_cold[target] = false;
                }
            }
        }
        Self { is_cold, depths }
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.is_cold[block]
    }

    /// Whether the target of `first` should come before that of `second`.
    pub fn goes_first(&self, body: &Body, first: Edge, second: Edge) -> bool {
        let rank = |edge| {
            let block = body.edge_target(edge);
            (self.is_cold[block], std::cmp::Reverse(self.depths[block]), block.index())
        };
        rank(first) < rank(second)
    }
}

fn is_pad(body: &Body, block: Block) -> bool {
    body.first_op(block).is_some_and(|op| body.opcode(op) == Opcode::LandingPad)
}

fn is_rare(body: &Body, op: Op, declarations: &dyn Declarations) -> bool {
    let Some(call) = body.as_call(op) else {
        return matches!(body.opcode(op), Opcode::Unreachable | Opcode::Resume);
    };
    if intrinsic::called(body, op).is_some() {
        return false;
    }
    let callee = call.symbol.and_then(|symbol| declarations.declaration(symbol));
    call.operator.attributes.of_function().has(name!("cold"))
        || callee.is_some_and(|callee| callee.has(name!("cold")))
}

/// Whether the weights of its branch say that `edge` is hardly taken.
fn is_unlikely(body: &Body, edge: Edge) -> bool {
    let op = body.edge_source(edge);
    let edges = body.edges(op);
    let Some(profile) = body.operator(op).attributes.get(key::PROFILE) else { return false };
    if edges.len() != 2 {
        return false;
    }
    let mut weights = profile.items().iter().filter_map(|item| item.as_int());
    let (Some(first), Some(second)) = (weights.next(), weights.next()) else { return false };
    let (own, other) = if edge == edges.get(0) { (first, second) } else { (second, first) };
    i64::from(own as u32) * COLD_RATIO < i64::from(other as u32)
}

/// Finds the natural loops from the innermost on. Each loop then stands for all its blocks, so no
/// block is visited twice.
fn loop_depths(dominators: &DominatorTree) -> SecondaryMap<Block, u32> {
    let cfg = dominators.cfg();
    // The header of the innermost loop around each block, other than its own.
    let mut parents = SecondaryMap::<Block, Option<Block>>::new();
    let mut outermost = parents.clone();
    let mut is_header = SecondaryMap::<Block, bool>::new();
    let mut pending = Vec::new();
    for &header in dominators.reverse_postorder().iter().rev() {
        pending.extend(
            cfg.predecessors(header).iter().filter(|&&latch| dominators.dominates(header, latch)),
        );
        is_header[header] = !pending.is_empty();
        while let Some(start) = pending.pop() {
            let mut block = start;
            while let Some(outer) = outermost[block] {
                block = outer;
            }
            if block != start {
                outermost[start] = Some(block);
            }
            if block != header && dominators.is_reachable(block) {
                parents[block] = Some(header);
                outermost[block] = Some(header);
                pending.extend(cfg.predecessors(block));
            }
        }
    }
    let mut depths = SecondaryMap::new();
    for &block in dominators.reverse_postorder() {
        let outer = parents[block].map_or(0, |header| depths[header]);
        depths[block] = outer + u32::from(is_header[block]);
    }
    depths
}
