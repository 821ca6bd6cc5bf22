//! Small questions about edges and the order of blocks.

use clave_ir::{
    Block, Body, Constant, ConstantKind, Edge, Editor, Op, Opcode, Region, Traits, Value,
};
use fixedbitset::FixedBitSet;

/// The constant that `value` is, or that its operation stands for.
#[inline]
pub fn constant_of(body: &Body, value: Value) -> Option<&Constant> {
    match body.defining_op(value) {
        Some(op) if body.opcode(op).is(Traits::CONSTANT) => {
            body.as_constant(*body.operands(op).first()?)
        }
        _ => body.as_constant(value),
    }
}

/// The one of two values that can stand for both.
///
/// An undefined value may be taken for a simple constant. It may not be taken for a computed one,
/// which could be poison or not be available.
#[inline]
pub fn common_value(body: &Body, first: Value, second: Value) -> Option<Value> {
    let freedom = |value| match body.as_constant(value)?.kind {
        ConstantKind::Poison => Some(2),
        ConstantKind::Undef => Some(1),
        ConstantKind::Int(_)
        | ConstantKind::Float(_)
        | ConstantKind::Zero
        | ConstantKind::Symbol(_) => Some(0),
        _ => None,
    };
    if first == second {
        return Some(first);
    }
    let order = freedom(first)?.cmp(&freedom(second)?);
    order.is_ne().then_some(if order.is_lt() { first } else { second })
}

/// The index of the edge or region that a branch, a switch, an `If` or a `Condition` takes when its
/// first operand is `selector`.
pub fn chosen_way(body: &Body, op: Op, selector: &Constant) -> Option<usize> {
    let selector = selector.as_int()?;
    match body.opcode(op) {
        Opcode::Branch | Opcode::If | Opcode::Condition => Some(selector.is_zero().into()),
        Opcode::Switch | Opcode::IndexSwitch => {
            let mut cases = body.operands(op)[1..].iter();
            Some(
                cases
                    .position(|&case| body.as_int(case) == Some(selector))
                    .map_or(0, |index| index + 1),
            )
        }
        _ => None,
    }
}

/// Whether only its dialect knows what `terminator` hands to the targets of its edges.
#[inline]
pub fn has_opaque_edges(body: &Body, terminator: Op) -> bool {
    let opcode = body.opcode(terminator);
    matches!(opcode, Opcode::Dialect(_))
        && !opcode.is(Traits::BRANCH)
        && !body.edges(terminator).is_empty()
}

/// Whether some terminator of `body` [has opaque edges](has_opaque_edges), so that not every block
/// can gain arguments.
pub fn has_any_opaque_edge(body: &Body) -> bool {
    (0..body.edge_count() as u32)
        .any(|edge| has_opaque_edges(body, body.edge_source(Edge::from_u32(edge))))
}

/// Whether `block` gets all its arguments from edges, so that they can be read off, added and
/// removed.
pub fn has_plain_arguments(editor: &Editor, block: Block) -> bool {
    !editor.is_entry(block)
        && editor.incoming(block).all(|edge| !has_opaque_edges(editor, editor.edge_source(edge)))
}

/// Whether `edge` may be given another target, as long as that is no pad.
#[inline]
pub fn is_redirectable(body: &Body, edge: Edge) -> bool {
    let source = body.edge_source(edge);
    body.opcode(source).is(Traits::BRANCH)
        || body.opcode(source) == Opcode::Invoke && body.edges(source).get(0) == edge
}

/// Whether two edges enter one block with the same arguments.
#[inline]
pub fn edges_agree(body: &Body, first: Edge, second: Edge) -> bool {
    body.edge_target(first) == body.edge_target(second)
        && body.edge_arguments(first) == body.edge_arguments(second)
}

/// The operation of `block`, if it has just one.
#[inline]
pub fn only_op(body: &Body, block: Block) -> Option<Op> {
    body.first_op(block).filter(|&op| body.next_op(op).is_none())
}

/// The blocks that the entry of their region reaches, found by a depth-first search. It costs much
/// less than dominators.
pub struct BlockOrder {
    /// Region by region, each block after all its successors but those that close a cycle.
    pub postorder: Vec<Block>,
    reached: FixedBitSet,
    headers: FixedBitSet,
}

impl BlockOrder {
    /// Searches every region of `body`.
    pub fn new(body: &Body) -> Self {
        let set = || FixedBitSet::with_capacity(body.block_count());
        let mut order = Self {
            postorder: Vec::with_capacity(body.block_count()),
            reached: set(),
            headers: set(),
        };
        let mut finished = set();
        let mut stack = Vec::with_capacity(32);
        for entry in (0..body.region_count() as u32)
            .filter_map(|region| body.first_block(Region::from_u32(region)))
        {
            order.reached.insert(entry.as_u32() as usize);
            stack.push((entry, body.outgoing(entry).iter()));
            while let Some((block, edges)) = stack.last_mut() {
                let Some(edge) = edges.next_back() else {
                    finished.insert(block.as_u32() as usize);
                    order.postorder.push(*block);
                    stack.pop();
                    continue;
                };
                let target = body.edge_target(edge);
                let index = target.as_u32() as usize;
                if !order.reached.put(index) {
                    stack.push((target, body.outgoing(target).iter()));
                } else if !finished.contains(index) {
                    order.headers.insert(index);
                }
            }
        }
        order
    }

    /// Whether the entry of its region reaches `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.reached.contains(block.as_u32() as usize)
    }

    /// The blocks of `body` that the entry of their region does not reach.
    pub fn unreachable_blocks(&self, body: &Body) -> impl Iterator<Item = Block> {
        let blocks = self.reached.zeroes().map(|index| Block::from_u32(index as u32));
        blocks.filter(|&block| body.region_of(block).is_some())
    }

    /// Whether an edge into `block` closes a cycle. Every cycle has such a block.
    #[inline]
    pub fn is_loop_header(&self, block: Block) -> bool {
        self.headers.contains(block.as_u32() as usize)
    }
}
