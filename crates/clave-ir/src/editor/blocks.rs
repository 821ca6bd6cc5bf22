//! Changing blocks, their arguments and the edges between them.

use smallvec::SmallVec;

use super::{Editor, Position};
use crate::body::grow;
use crate::{Attributes, Block, Definition, Edge, Flags, Op, Region, Run, Type, Value};

/// Where a block goes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BlockPosition {
    /// Before this block.
    Before(Block),
    /// After this block.
    After(Block),
    /// At the end of this region.
    End(Region),
}

impl Editor {
    /// The edges that enter `block`. Several may leave one terminator.
    #[inline]
    pub fn incoming(&self, block: Block) -> impl Iterator<Item = Edge> + Clone {
        self.predecessors.members(block)
    }

    /// The edge that enters `block`, if there is exactly one.
    #[inline]
    pub fn single_incoming(&self, block: Block) -> Option<Edge> {
        self.predecessors.single(block)
    }

    /// The source of each edge that enters `block`.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.incoming(block).filter_map(|edge| self.block_of(self.edge_source(edge)))
    }

    /// A new, empty block.
    pub fn create_block(&mut self, at: BlockPosition) -> Block {
        let block = self.body.push_block();
        self.place_block(block, at);
        block
    }

    /// Moves `block` to `at`, which may be in another region.
    pub fn place_block(&mut self, block: Block, at: BlockPosition) {
        if at == BlockPosition::Before(block) || at == BlockPosition::After(block) {
            return;
        }
        self.body.unlink_block(block);
        let region_of = |other| self.region_of(other).expect("the neighbour stands in a region");
        let (region, next) = match at {
            BlockPosition::Before(next) => (region_of(next), Some(next)),
            BlockPosition::After(previous) => (region_of(previous), self.next_block(previous)),
            BlockPosition::End(region) => (region, None),
        };
        self.body.link_block(block, region, next);
        self.graph_changed();
    }

    /// Erases `block` with all that it holds. Whatever still uses one of its values gets `poison`.
    /// Edges into it must be gone before the edit is finished.
    pub fn discard_block(&mut self, block: Block) {
        while let Some(op) = self.terminator(block) {
            self.destroy(op);
        }
        if let Some(waiting) = self.body.blocks[block].waiting.take() {
            while let Some(decoration) = self.body.attachments[waiting].ops.first.expand() {
                self.destroy(decoration);
            }
        }
        for index in 0..self.arguments(block).len() {
            self.retire(self.arguments(block)[index]);
        }
        self.body.blocks[block].arguments = Run::EMPTY;
        self.body.unlink_block(block);
        self.graph_changed();
    }

    /// Moves `first` and all after it in its block to the end of `target`, with their debug
    /// records.
    pub fn move_tail(&mut self, first: Op, target: Block) {
        assert_ne!(self.block_of(first), Some(target));
        let mut cursor = Some(first);
        while let Some(op) = cursor {
            cursor = self.next_op(op);
            self.carry(op, Position::End(target));
        }
    }

    /// Moves `op` to `at` together with its debug records, as when its whole block moves.
    pub fn move_with_decorations(&mut self, op: Op, at: Position) {
        self.carry(op, at);
    }

    /// Moves `first` and all after it into a new block. The old one is left without a terminator.
    pub fn split_block(&mut self, first: Op) -> Block {
        let block = self.block_of(first).expect("the operation stands in a block");
        let tail = self.create_block(BlockPosition::After(block));
        self.move_tail(first, tail);
        tail
    }

    /// Puts a new block, which only jumps on, into the middle of `edge`.
    pub fn split_edge(&mut self, edge: Edge) -> Block {
        let target = self.edge_target(edge);
        let arguments = self.edge_arguments(edge).to_vec();
        let middle = self.create_block(BlockPosition::After(self.edge_source_block(edge)));
        let jump = self.jump(middle, target, &arguments);
        self.locate_like(jump, self.edge_source(edge));
        self.redirect(edge, middle, &[]);
        middle
    }

    /// Replaces all edges of `op` with new ones.
    pub fn set_successors(&mut self, op: Op, successors: &[(Block, &[Value])]) -> Run<Edge> {
        for edge in self.edges(op) {
            self.unlink_edge(edge);
        }
        let edges = self.body.push_edges(op, successors.iter().map(|successor| successor.0));
        for (edge, successor) in edges.iter().zip(successors) {
            self.body.edges[edge].arguments = self.body.push_operands(successor.1);
            self.link_edge(edge);
        }
        self.graph_changed();
        edges
    }

    /// Makes `edge` enter `target` with these arguments.
    pub fn redirect(&mut self, edge: Edge, target: Block, arguments: &[Value]) {
        self.predecessors.remove(self.edge_target(edge), edge);
        self.predecessors.insert(target, edge);
        self.body.edges[edge].target = target;
        self.set_edge_arguments(edge, arguments);
        self.graph_changed();
    }

    /// Gives `block` one more argument, and each edge into it what `incoming` says.
    pub fn add_argument(
        &mut self,
        block: Block,
        ty: Type,
        mut incoming: impl FnMut(&mut Self, Edge) -> Value,
    ) -> Value {
        let argument = self.body.push_argument(block, ty);
        for edge in self.incoming(block).collect::<SmallVec<[Edge; 8]>>() {
            let value = incoming(self, edge);
            self.push_edge_argument(edge, value);
        }
        self.revision += 1;
        argument
    }

    /// Gives `block` one more argument. Each edge into it needs a [value](Self::push_edge_argument)
    /// for it.
    pub fn add_bare_argument(&mut self, block: Block, ty: Type) -> Value {
        self.revision += 1;
        self.body.push_argument(block, ty)
    }

    /// Gives `edge` one more argument.
    pub fn push_edge_argument(&mut self, edge: Edge, value: Value) {
        let old = self.edge_uses(edge);
        let in_place = !old.is_empty()
            && self.body.operands.get(old.range().end).is_none_or(|&next| next == Value::VACANT);
        if !in_place {
            self.unlink_uses(old);
        }
        let new = grow(&mut self.body.operands, old, value);
        self.body.edges[edge].arguments = new;
        self.link_edge_uses(edge, if in_place { Run::new(old.range().end, 1) } else { new });
        self.revision += 1;
    }

    /// Removes the arguments of `block` that fail `keep`, from the block and from the edges into
    /// it. Whatever still uses one gets `poison`. It takes time for all arguments, so remove many
    /// in one call.
    pub fn retain_arguments(&mut self, block: Block, mut keep: impl FnMut(&Self, Value) -> bool) {
        let old: SmallVec<[Value; 8]> = self.arguments(block).into();
        let kept: SmallVec<[bool; 8]> = old.iter().map(|&argument| keep(self, argument)).collect();
        if !kept.contains(&false) {
            return;
        }
        let select = |values: &[Value]| -> SmallVec<[Value; 8]> {
            values.iter().zip(&kept).filter(|pair| *pair.1).map(|pair| *pair.0).collect()
        };
        for edge in self.incoming(block).collect::<SmallVec<[Edge; 8]>>() {
            self.set_edge_arguments(edge, &select(self.edge_arguments(edge)));
        }
        for (&argument, &is_kept) in old.iter().zip(&kept) {
            if !is_kept {
                self.retire(argument);
            }
        }
        let remaining = select(&old);
        let slots = self.body.blocks[block].arguments.range();
        self.body.arguments[slots.clone()].fill(Value::VACANT);
        for (index, &argument) in remaining.iter().enumerate() {
            self.body.arguments[slots.start + index] = argument;
            self.body.values[argument].definition = Definition::Argument(block, index as u32);
        }
        self.body.blocks[block].arguments = Run::new(slots.start, remaining.len());
        self.revision += 1;
    }

    /// Changes the flags and metadata of a block argument.
    pub fn set_argument_details(&mut self, argument: Value, flags: Flags, attributes: Attributes) {
        self.body.set_argument_details(argument, (flags, attributes));
        self.revision += 1;
    }

    pub(super) fn retire(&mut self, value: Value) {
        self.abandon(value);
        self.body.values[value].definition = Definition::Removed;
    }

    pub(super) fn link_edge(&mut self, edge: Edge) {
        self.predecessors.insert(self.edge_target(edge), edge);
        self.link_edge_uses(edge, self.edge_uses(edge));
    }

    fn unlink_edge(&mut self, edge: Edge) {
        self.predecessors.remove(self.edge_target(edge), edge);
        self.unlink_uses(self.edge_uses(edge));
        self.body.edges[edge].arguments = Run::EMPTY;
    }
}
