//! The storage of one item, and the ways to read it.

mod builder;
mod entities;
mod fingerprint;
mod storage;
mod substitute;
mod symbols;
mod views;
mod walk;

use std::collections::BTreeMap;

pub use builder::Builder;
use cranelift_entity::PrimaryMap;
pub(crate) use entities::*;
pub use entities::{Block, Definition, Edge, Op, Region, Run, Use, Value};
pub(crate) use storage::{ConstantIndex, grow};
pub use substitute::{Parts, Substitution};
pub use views::{Access, Call};

use crate::{Attributes, Constant, Flags, Int, Name, Opcode, Operator, Type};

/// One top-level operation, the [root](Self::root), with everything nested in it.
///
/// It is flat vectors indexed by handles, so it is cheap to clone and compare. It holds nothing
/// that changes when other items of its file do. Methods panic on a handle from another body.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Body {
    pub(crate) ops: PrimaryMap<Op, OpData>,
    pub(crate) values: PrimaryMap<Value, ValueData>,
    pub(crate) blocks: PrimaryMap<Block, BlockData>,
    pub(crate) regions: PrimaryMap<Region, RegionData>,
    pub(crate) edges: PrimaryMap<Edge, EdgeData>,
    pub(crate) children: PrimaryMap<Children, ChildrenData>,
    pub(crate) attachments: PrimaryMap<Attachment, AttachmentData>,
    /// Operands and edge arguments, indexed by [`Use`].
    pub(crate) operands: Vec<Value>,
    pub(crate) arguments: Vec<Value>,
    pub(crate) constants: Vec<Constant>,
    pub(crate) argument_details: BTreeMap<Value, (Flags, Attributes)>,
}

impl Body {
    /// The operation that the body is: a function, a global, or whatever else stands at the top of
    /// a module.
    pub fn root(&self) -> Op {
        Op::from_u32(0)
    }

    /// The entry block of the root's first region. Its arguments are a function's parameters.
    pub fn entry(&self) -> Option<Block> {
        self.first_block(self.regions(self.root()).first()?)
    }

    /// One more than the largest index of an [`Op`], for sizing a table.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// One more than the largest index of a [`Value`].
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// One more than the largest index of a [`Block`].
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// One more than the largest index of an [`Edge`].
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// One more than the largest index of a [`Region`].
    pub fn region_count(&self) -> usize {
        self.regions.len()
    }

    /// What `op` is.
    #[inline]
    pub fn operator(&self, op: Op) -> &Operator {
        &self.ops[op].operator
    }

    /// The opcode of `op`.
    #[inline]
    pub fn opcode(&self, op: Op) -> Opcode {
        self.operator(op).opcode
    }

    /// The operands of `op`, without the arguments of its edges.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.operands[self.ops[op].operands.range()]
    }

    /// The slots of the operands of `op`.
    #[inline]
    pub fn operand_uses(&self, op: Op) -> Run<Use> {
        self.ops[op].operands
    }

    /// The value in a slot.
    #[inline]
    pub fn used_value(&self, slot: Use) -> Value {
        self.operands[slot.as_u32() as usize]
    }

    /// The results of `op`.
    #[inline]
    pub fn results(&self, op: Op) -> Run<Value> {
        self.ops[op].results
    }

    /// The first result of `op`, which must have one.
    #[inline]
    pub fn result(&self, op: Op) -> Value {
        self.results(op).get(0)
    }

    /// The edges that leave `op`.
    #[inline]
    pub fn edges(&self, op: Op) -> Run<Edge> {
        self.ops[op].children.expand().map_or(Run::EMPTY, |children| self.children[children].edges)
    }

    /// The regions of `op`.
    #[inline]
    pub fn regions(&self, op: Op) -> Run<Region> {
        self.ops[op]
            .children
            .expand()
            .map_or(Run::EMPTY, |children| self.children[children].regions)
    }

    /// The terminator that `edge` leaves.
    #[inline]
    pub fn edge_source(&self, edge: Edge) -> Op {
        self.edges[edge].source
    }

    /// The block that `edge` leaves. Its terminator must stand in one.
    #[inline]
    pub fn edge_source_block(&self, edge: Edge) -> Block {
        self.block_of(self.edge_source(edge)).expect("the edge's terminator is in a block")
    }

    /// The block that `edge` enters.
    #[inline]
    pub fn edge_target(&self, edge: Edge) -> Block {
        self.edges[edge].target
    }

    /// The values that `edge` gives to its target's arguments.
    #[inline]
    pub fn edge_arguments(&self, edge: Edge) -> &[Value] {
        &self.operands[self.edges[edge].arguments.range()]
    }

    /// The slots of the arguments of `edge`.
    #[inline]
    pub fn edge_uses(&self, edge: Edge) -> Run<Use> {
        self.edges[edge].arguments
    }

    /// The arguments of `block`.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.arguments[self.blocks[block].arguments.range()]
    }

    /// The flags and metadata of a block argument, as a phi has them.
    pub fn argument_details(&self, argument: Value) -> (Flags, Attributes) {
        self.argument_details.get(&argument).copied().unwrap_or_default()
    }

    /// The label of a block whose address is taken. Such a block must stay, as the target of the
    /// same edges.
    #[inline]
    pub fn label(&self, block: Block) -> Option<Name> {
        self.blocks[block].label
    }

    /// The type of `value`.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// Where `value` comes from.
    #[inline]
    pub fn definition(&self, value: Value) -> Definition {
        self.values[value].definition
    }

    /// The operation that `value` is a result of.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        if let Definition::Result(op) = self.definition(value) { Some(op) } else { None }
    }

    /// The block that defines `value`. A constant has none.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.definition(value) {
            Definition::Result(op) => self.block_of(op),
            Definition::Argument(block, _) => Some(block),
            Definition::Constant(_) | Definition::Removed => None,
        }
    }

    /// The constant that `value` is. The result of an [`Opcode::Constant`] is none until it is
    /// folded.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        if let Definition::Constant(index) = self.definition(value) {
            Some(&self.constants[index as usize])
        } else {
            None
        }
    }

    /// The scalar integer constant that `value` is.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<&Int> {
        self.as_constant(value)?.as_int()
    }

    /// Every constant that the body holds. After an edit is finished, each is in use.
    pub fn constants(&self) -> &[Constant] {
        &self.constants
    }
}
