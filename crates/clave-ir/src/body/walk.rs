//! Finding one's way through the layout of a body.

use std::iter::successors;

use super::{Block, Body, Edge, Op, Parent, Region, Run, Use, Value};

impl Body {
    /// The block that `op` stands in. The root, decorations and detached operations have none.
    #[inline]
    pub fn block_of(&self, op: Op) -> Option<Block> {
        if let Parent::Block(block) = self.ops[op].parent { Some(block) } else { None }
    }

    /// The operation that `decoration` is attached to.
    pub fn host(&self, decoration: Op) -> Option<Op> {
        let Parent::Attachment(attachment) = self.ops[decoration].parent else { return None };
        self.attachments[attachment].host.expand()
    }

    /// Whether `op` has been erased.
    #[inline]
    pub fn is_erased(&self, op: Op) -> bool {
        self.ops[op].parent == Parent::Erased
    }

    /// The region that `block` stands in. An erased or detached block has none.
    #[inline]
    pub fn region_of(&self, block: Block) -> Option<Region> {
        self.blocks[block].region.expand()
    }

    /// The operation that owns `region`.
    #[inline]
    pub fn region_parent(&self, region: Region) -> Op {
        self.regions[region].parent
    }

    /// The operation that `op` is nested in or attached to.
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        match self.block_of(op) {
            Some(block) => Some(self.region_parent(self.region_of(block)?)),
            None => self.host(op),
        }
    }

    /// `op`, its parent, and so on up to the root.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> {
        successors(Some(op), |&op| self.parent_op(op))
    }

    /// Whether `op` is `outer`, or is nested in it or attached to it at any depth.
    pub fn is_within(&self, op: Op, outer: Op) -> bool {
        self.ancestors(op).any(|ancestor| ancestor == outer)
    }

    /// The entry block of `region`.
    #[inline]
    pub fn first_block(&self, region: Region) -> Option<Block> {
        self.regions[region].first.expand()
    }

    /// The block laid out after `block`.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    /// Whether `block` is the first of its region.
    #[inline]
    pub fn is_entry(&self, block: Block) -> bool {
        self.blocks[block].previous.is_none() && self.blocks[block].region.is_some()
    }

    /// The blocks of `region`, in the order of their layout.
    pub fn blocks(&self, region: Region) -> impl Iterator<Item = Block> + Clone {
        successors(self.first_block(region), |&block| self.next_block(block))
    }

    /// The first operation of `block`.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].ops.first.expand()
    }

    /// The last operation of `block`. In a valid body that is its terminator, unless the region is
    /// a graph.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<Op> {
        self.blocks[block].ops.last.expand()
    }

    /// The operation after `op` in its block, or among its host's decorations.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op].next.expand()
    }

    /// The operation before `op`.
    #[inline]
    pub fn previous_op(&self, op: Op) -> Option<Op> {
        self.ops[op].previous.expand()
    }

    /// The operations of `block`, in order.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + Clone {
        successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The operations of `block`, from the last.
    pub fn ops_reversed(&self, block: Block) -> impl Iterator<Item = Op> + Clone {
        successors(self.terminator(block), |&op| self.previous_op(op))
    }

    /// The decorations of `op`, in the order in which they were attached.
    #[inline]
    pub fn decorations(&self, op: Op) -> impl Iterator<Item = Op> + Clone {
        let first = self.ops[op]
            .decorations
            .expand()
            .and_then(|list| self.attachments[list].ops.first.expand());
        successors(first, |&op| self.next_op(op))
    }

    /// The edges that leave `block`.
    #[inline]
    pub fn outgoing(&self, block: Block) -> Run<Edge> {
        self.terminator(block).map_or(Run::EMPTY, |op| self.edges(op))
    }

    /// The target of each edge that leaves `block`. A block may appear more than once.
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.outgoing(block).iter().map(|edge| self.edge_target(edge))
    }

    /// The slots of the operands of `op`, then those of its edges' arguments.
    pub fn input_uses(&self, op: Op) -> impl Iterator<Item = Use> {
        self.operand_uses(op)
            .iter()
            .chain(self.edges(op).iter().flat_map(|edge| self.edge_uses(edge)))
    }

    /// The operands of `op`, then its edges' arguments.
    pub fn inputs(&self, op: Op) -> impl Iterator<Item = Value> {
        self.input_uses(op).map(|slot| self.used_value(slot))
    }

    /// The blocks directly inside `op`.
    pub fn child_blocks(&self, op: Op) -> impl Iterator<Item = Block> {
        self.regions(op).iter().flat_map(|region| self.blocks(region))
    }

    /// Every block inside `op`, at any depth. A region's blocks come in order, and before those
    /// nested in them.
    pub fn nested_blocks(&self, op: Op) -> Vec<Block> {
        let mut blocks: Vec<Block> = self.child_blocks(op).collect();
        let mut done = if self.regions.len() == self.regions(op).len() { blocks.len() } else { 0 };
        while let Some(&block) = blocks.get(done) {
            blocks.extend(self.ops(block).flat_map(|op| self.child_blocks(op)));
            done += 1;
        }
        blocks
    }

    /// Every block of the body.
    pub fn all_blocks(&self) -> Vec<Block> {
        self.nested_blocks(self.root())
    }

    /// Every operation inside `op`, at any depth, in the order of the text. Decorations are left
    /// out.
    pub fn nested_ops(&self, op: Op) -> impl Iterator<Item = Op> {
        successors(self.first_op_from(self.regions(op).iter()), move |&current| {
            self.next_in_preorder(current, op)
        })
    }

    /// Every operation of the body but the root and the decorations, in the order of the text.
    pub fn all_ops(&self) -> impl Iterator<Item = Op> {
        self.nested_ops(self.root())
    }

    fn first_op_from(&self, regions: impl Iterator<Item = Region>) -> Option<Op> {
        regions.flat_map(|region| self.blocks(region)).find_map(|block| self.first_op(block))
    }

    #[inline]
    fn next_in_preorder(&self, op: Op, top: Op) -> Option<Op> {
        let data = &self.ops[op];
        if data.children.is_none() && data.next.is_some() {
            return data.next.expand();
        }
        self.next_in_another_block(op, top)
    }

    #[inline(never)]
    fn next_in_another_block(&self, mut op: Op, top: Op) -> Option<Op> {
        if !self.regions(op).is_empty()
            && let Some(child) = self.first_op_from(self.regions(op).iter())
        {
            return Some(child);
        }
        while op != top {
            if let Some(next) = self.next_op(op) {
                return Some(next);
            }
            let block = self.block_of(op)?;
            let region = self.region_of(block)?;
            op = self.region_parent(region);
            let mut later_blocks =
                successors(self.next_block(block), |&block| self.next_block(block));
            if let Some(next) = later_blocks.find_map(|block| self.first_op(block)) {
                return Some(next);
            }
            let position = region.as_u32() - self.regions(op).first()?.as_u32();
            let later_regions = self.regions(op).iter().skip(position as usize + 1);
            if let Some(next) = self.first_op_from(later_regions) {
                return Some(next);
            }
        }
        None
    }
}
