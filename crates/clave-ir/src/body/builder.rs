//! Makes a new body, front to back.

use std::ops::Deref;

use super::{Block, Body, ConstantIndex, Edge, Op, Parent, Region, Run, Use, Value};
use crate::{Attributes, Constant, Flags, Name, Operator, Type};

/// Makes a [`Body`] by appending. It keeps no use lists, so a reader pays only for what it stores.
///
/// For a value that is not known yet, pass [`Value::PENDING`] and [fill](Self::fill) the slot
/// later. A block can be [declared](Self::declare_block) long before it is
/// [appended](Self::append_block).
pub struct Builder {
    body: Body,
    constants: ConstantIndex,
}

impl Builder {
    /// Starts a body whose root has no operands, results or regions yet.
    pub fn new(root: impl Into<Operator>) -> Self {
        let mut body = Body::default();
        body.push_op(root.into(), &[], &[]);
        Self { body, constants: ConstantIndex::default() }
    }

    /// Goes on with a finished body. All its handles stay as they are.
    pub fn resume(body: Body) -> Self {
        Self { constants: ConstantIndex::of(&body), body }
    }

    /// Makes room for about this many operations.
    pub fn reserve(&mut self, ops: usize) {
        self.body.reserve(ops);
    }

    /// The body's one value for `constant`.
    #[inline]
    pub fn constant(&mut self, constant: Constant) -> Value {
        self.constants.value(&mut self.body, constant)
    }

    /// A new operation that stands nowhere yet.
    #[inline]
    pub fn create(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        results: &[Type],
    ) -> Op {
        self.body.push_op(operator.into(), operands, results)
    }

    /// Puts an operation that stands nowhere at the end of `block`.
    #[inline]
    pub fn place(&mut self, op: Op, block: Block) {
        self.body.link_op(op, Parent::Block(block), None);
    }

    /// Puts an operation that stands nowhere at the start of `block`.
    pub fn place_first(&mut self, op: Op, block: Block) {
        self.body.link_op(op, Parent::Block(block), self.body.first_op(block));
    }

    /// A new operation at the end of `block`.
    #[inline]
    pub fn append(
        &mut self,
        block: Block,
        operator: impl Into<Operator>,
        operands: &[Value],
        results: &[Type],
    ) -> Op {
        let op = self.create(operator, operands, results);
        self.place(op, block);
        op
    }

    /// Attaches an operation that stands nowhere to `host`.
    pub fn decorate(&mut self, host: Op, decoration: Op) {
        self.body.attach(decoration, host);
    }

    /// Changes what `op` is.
    pub fn set_operator(&mut self, op: Op, operator: Operator) {
        self.body.ops[op].operator = operator;
    }

    /// Gives operands to an operation that was made before they were read.
    pub fn set_operands(&mut self, op: Op, operands: &[Value]) {
        self.body.ops[op].operands = self.body.push_operands(operands);
    }

    /// Gives results to an operation that was made before their types were read.
    pub fn set_results(&mut self, op: Op, types: &[Type]) -> Run<Value> {
        let results = self.body.push_results(op, types);
        self.body.ops[op].results = results;
        results
    }

    /// Puts `value` into a slot that was pending.
    #[inline]
    pub fn fill(&mut self, slot: Use, value: Value) {
        self.body.operands[slot.as_u32() as usize] = value;
    }

    /// Gives `op` its edges, which carry no arguments yet.
    pub fn add_edges(&mut self, op: Op, targets: impl IntoIterator<Item = Block>) -> Run<Edge> {
        self.body.push_edges(op, targets)
    }

    /// Gives `edge` its arguments.
    pub fn set_edge_arguments(&mut self, edge: Edge, arguments: &[Value]) {
        self.body.edges[edge].arguments = self.body.push_operands(arguments);
    }

    /// Gives `op` all its regions, which are empty.
    pub fn add_regions(&mut self, op: Op, count: usize) -> Run<Region> {
        self.body.push_regions(op, count)
    }

    /// A new block that stands nowhere yet.
    pub fn declare_block(&mut self) -> Block {
        self.body.push_block()
    }

    /// Puts a declared block at the end of `region`.
    pub fn append_block(&mut self, region: Region, block: Block) {
        self.body.link_block(block, region, None);
    }

    /// A new block at the end of `region`.
    pub fn append_new_block(&mut self, region: Region) -> Block {
        let block = self.declare_block();
        self.append_block(region, block);
        block
    }

    /// Gives `block` one more argument.
    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        self.body.push_argument(block, ty)
    }

    /// Gives a block argument the flags and metadata of its phi.
    pub fn set_argument_details(&mut self, argument: Value, flags: Flags, attributes: Attributes) {
        self.body.set_argument_details(argument, (flags, attributes));
    }

    /// Marks the address of `block` as taken, under `label`.
    pub fn set_label(&mut self, block: Block, label: Name) {
        self.body.blocks[block].label = Some(label);
    }

    /// The body. No slot may still be pending, and every edge's target must have been appended.
    pub fn finish(self) -> Body {
        debug_assert!(!self.body.operands.contains(&Value::PENDING));
        self.body
    }
}

impl Deref for Builder {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        &self.body
    }
}
