//! Marks what the observable effects of a body depend on.
//!
//! Control dependence needs no post-dominators here. Each block has a *destination*: the first
//! thing that matters on every path from it. That is a block with a live operation, an edge that
//! gives a live argument, or an edge that closes a loop. A branch is live exactly if its edges have
//! different destinations. Apart from those that close loops, edges form no cycle, so one sweep in
//! postorder finds all destinations.

use clave_ir::{Block, Definition, Edge, Editor, Op, Opcode, Traits, Value};
use fixedbitset::FixedBitSet;

use crate::Environment;
use crate::analysis::{BlockOrder, Channel, has_opaque_edges, must_run, own_effects};

/// A live branch may bring blocks to life that the sweep has passed. After this many sweeps, all
/// branches stay.
const MOST_SWEEPS: usize = 6;

pub(super) struct Liveness {
    values: FixedBitSet,
    /// The dead operations, each before those that dominate it. Jumps are left out.
    pub dead_ops: Vec<Op>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Destination {
    Block(Block),
    Edge(Edge),
}

struct Marker<'a> {
    editor: &'a Editor,
    values: FixedBitSet,
    ops: FixedBitSet,
    blocks: FixedBitSet,
    /// The blocks that have a live argument.
    joins: FixedBitSet,
    pending: Vec<Value>,
}

impl Liveness {
    pub fn new(editor: &Editor, order: &BlockOrder, environment: &dyn Environment) -> Self {
        let mut marker = Marker {
            editor,
            values: FixedBitSet::with_capacity(editor.value_count()),
            ops: FixedBitSet::with_capacity(editor.op_count()),
            blocks: FixedBitSet::with_capacity(editor.block_count()),
            joins: FixedBitSet::with_capacity(editor.block_count()),
            pending: Vec::new(),
        };
        let mut dead_ops = Vec::new();
        marker.mark_op(editor.root());
        marker.propagate();
        for op in order.postorder.iter().flat_map(|&block| editor.ops_reversed(block)) {
            if marker.is_live(op) || editor.opcode(op) == Opcode::Jump {
                continue;
            }
            if marker.is_root(op, environment) {
                marker.mark_op(op);
                marker.propagate();
            } else {
                dead_ops.push(op);
            }
        }
        if !(0..MOST_SWEEPS).any(|_| marker.mark_deciding_branches(order)) {
            for &op in dead_ops.iter().filter(|&&op| editor.opcode(op).is(Traits::BRANCH)) {
                marker.mark_op(op);
            }
            marker.propagate();
        }
        dead_ops.retain(|&op| !marker.is_live(op));
        Self { values: marker.values, dead_ops }
    }

    /// Whether an effect depends on `value`.
    #[inline]
    pub fn is_live(&self, value: Value) -> bool {
        self.values.contains(value.as_u32() as usize)
    }
}

impl Marker<'_> {
    #[inline]
    fn is_live(&self, op: Op) -> bool {
        self.ops.contains(op.as_u32() as usize)
    }

    /// Whether `op` is live whatever else is. A terminator that leaves its region is live once the
    /// region's owner is.
    #[inline]
    fn is_root(&self, op: Op, environment: &dyn Environment) -> bool {
        match self.editor.opcode(op) {
            Opcode::Branch | Opcode::Switch => false,
            opcode => {
                opcode.is(Traits::PAD)
                    || !self.editor.edges(op).is_empty()
                    || must_run(
                        self.editor,
                        op,
                        own_effects(self.editor, op, environment),
                        environment,
                    )
            }
        }
    }

    /// It recurses as deep as regions nest.
    #[inline]
    fn mark_op(&mut self, op: Op) {
        let editor = self.editor;
        if self.ops.put(op.as_u32() as usize) {
            return;
        }
        let own = Channel::fed_by(editor, op)
            .map_or(editor.operands(op), |(_, first)| &editor.operands(op)[..first]);
        for &operand in own.iter() {
            self.mark_value(operand);
        }
        for decoration in
            editor.decorations(op).filter(|&decoration| !editor.opcode(decoration).is(Traits::WEAK))
        {
            for &operand in editor.operands(decoration).iter() {
                self.mark_value(operand);
            }
        }
        if let Some(block) = editor.block_of(op) {
            self.mark_block(block);
        }
        if !editor.regions(op).is_empty() || has_opaque_edges(editor, op) {
            self.mark_children(op);
        }
    }

    #[cold]
    fn mark_children(&mut self, op: Op) {
        let editor = self.editor;
        for last in editor.child_blocks(op).filter_map(|block| editor.terminator(block)) {
            if editor.opcode(last).is(Traits::TERMINATOR) && editor.edges(last).is_empty() {
                self.mark_op(last);
            }
        }
        for edge in editor.edges(op) {
            let received = editor.arguments(editor.edge_target(edge));
            for &value in received.iter().chain(editor.edge_arguments(edge)) {
                self.mark_value(value);
            }
        }
    }

    #[inline]
    fn mark_block(&mut self, block: Block) {
        if !self.blocks.put(block.as_u32() as usize) {
            self.mark_owner(block);
        }
    }

    fn mark_owner(&mut self, block: Block) {
        if let Some(region) = self.editor.region_of(block) {
            self.mark_op(self.editor.region_parent(region));
        }
    }

    #[inline]
    fn mark_value(&mut self, value: Value) {
        if !self.values.put(value.as_u32() as usize) {
            self.pending.push(value);
        }
    }

    #[inline]
    fn propagate(&mut self) {
        let editor = self.editor;
        while let Some(value) = self.pending.pop() {
            match editor.definition(value) {
                Definition::Result(op) => {
                    self.mark_op(op);
                    if !editor.regions(op).is_empty() {
                        self.mark_lane(value);
                    }
                }
                Definition::Argument(block, _) if editor.is_entry(block) => self.mark_lane(value),
                Definition::Argument(block, index) => {
                    self.joins.insert(block.as_u32() as usize);
                    let inputs = editor
                        .incoming(block)
                        .filter_map(|edge| editor.edge_arguments(edge).get(index as usize));
                    for &input in inputs {
                        self.mark_value(input);
                    }
                }
                Definition::Constant(_) | Definition::Removed => {}
            }
        }
    }

    fn mark_lane(&mut self, receiver: Value) {
        let editor = self.editor;
        let Some((channel, lane)) = Channel::behind(editor, receiver) else { return };
        for receiver in channel.receivers(editor, lane) {
            self.mark_value(receiver);
        }
        for (sender, first) in channel.senders(editor) {
            self.mark_value(editor.operands(sender)[first + lane]);
        }
    }

    /// Marks each branch whose edges have different destinations. Returns whether that has settled.
    fn mark_deciding_branches(&mut self, order: &BlockOrder) -> bool {
        let editor = self.editor;
        let mut destinations: Vec<Option<Destination>> = vec![None; editor.block_count()];
        let mut has_dead_branch = false;
        let marked = self.ops.count_ones(..);
        for &block in &order.postorder {
            let index = block.as_u32() as usize;
            let outgoing = editor.outgoing(block);
            let closes_loop =
                |edge| destinations[editor.edge_target(edge).as_u32() as usize].is_none();
            if outgoing.iter().any(closes_loop) {
                self.mark_owner(block);
            }
            let mut ends = outgoing.iter().map(|edge| {
                let target = editor.edge_target(edge).as_u32() as usize;
                match destinations[target] {
                    Some(destination) if !self.joins.contains(target) => destination,
                    _ => Destination::Edge(edge),
                }
            });
            let common = ends.next().filter(|&first| ends.all(|end| end == first));
            match (common, outgoing.first().map(|edge| editor.edge_source(edge))) {
                (None, Some(branch)) => self.mark_op(branch),
                (Some(_), Some(branch)) => has_dead_branch |= editor.opcode(branch) != Opcode::Jump,
                (_, None) => {}
            }
            self.propagate();
            destinations[index] = match common {
                Some(_) if !self.blocks.contains(index) => common,
                _ => Some(Destination::Block(block)),
            };
        }
        !has_dead_branch || self.ops.count_ones(..) == marked
    }
}
