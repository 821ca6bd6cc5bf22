//! Copies operations and blocks, within a body or from another.
//!
//! A copy takes two sweeps: the first makes the operations and blocks, and the second gives them
//! operands and edges. So a use that is laid out before its definition is mapped too.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{BlockPosition, Editor, Position};
use crate::{Block, Body, Frame, Op, Origin, Stage, Symbol, Type, Value};

/// What stands for what in a copy. A copy reads it and adds to it. Unmapped values and blocks stand
/// for themselves.
#[derive(Clone, Default, Debug)]
pub struct Mapping {
    /// The counterpart of each value. A block argument that is mapped beforehand is left out of the
    /// copy.
    pub values: FxHashMap<Value, Value>,
    /// The counterpart of each block.
    pub blocks: FxHashMap<Block, Block>,
    /// The counterpart of each operation.
    pub ops: FxHashMap<Op, Op>,
}

impl Mapping {
    /// What stands for `value`.
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// What stands for `block`.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

impl Editor {
    /// Copies `op` to `at`, with its decorations and everything nested in it.
    pub fn clone_op(&mut self, op: Op, at: Position, mapping: &mut Mapping) -> Op {
        Copier::run(self, None, mapping, |copier| copier.op(op, at, true))
    }

    /// Copies `op` to `at` with its decorations. The copy's regions are empty.
    pub fn clone_without_regions(&mut self, op: Op, at: Position, mapping: &mut Mapping) -> Op {
        Copier::run(self, None, mapping, |copier| copier.op(op, at, false))
    }

    /// Copies `blocks` to `at`, in order. Edges between them go to the copies.
    pub fn clone_blocks(
        &mut self,
        blocks: &[Block],
        at: BlockPosition,
        mapping: &mut Mapping,
    ) -> Vec<Block> {
        Copier::run(self, None, mapping, |copier| copier.blocks(blocks, at))
    }

    /// Copies blocks of `body`, which is that of `callee` at `stage`, to `at`, as inlined by
    /// `call`.
    ///
    /// The mapping's keys belong to `body`. Whatever the blocks use and do not define, constants
    /// aside, must be in it.
    pub fn import_blocks(
        &mut self,
        (callee, stage, body): (Symbol, Stage, &Body),
        call: Op,
        blocks: &[Block],
        at: BlockPosition,
        mapping: &mut Mapping,
    ) -> Vec<Block> {
        self.trace.frames.push(Frame { callee, stage, call: self.trace.ops[call] });
        let frame = self.trace.frames.len() as u32;
        Copier::run(self, Some((body, frame)), mapping, |copier| copier.blocks(blocks, at))
    }
}

struct Copier<'a> {
    editor: &'a mut Editor,
    /// The body that is copied from, with its frame, unless it is the editor's own.
    foreign: Option<(&'a Body, u32)>,
    mapping: &'a mut Mapping,
    copies: Vec<(Op, Op)>,
}

impl<'a> Copier<'a> {
    fn run<T>(
        editor: &'a mut Editor,
        foreign: Option<(&'a Body, u32)>,
        mapping: &'a mut Mapping,
        copy: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut copier = Self { editor, foreign, mapping, copies: Vec::new() };
        let result = copy(&mut copier);
        for (old, new) in std::mem::take(&mut copier.copies) {
            copier.connect(old, new);
        }
        result
    }

    fn source(&self) -> &Body {
        self.foreign.map_or(&self.editor.body, |foreign| foreign.0)
    }

    fn origin(&self, index: u32, own: Origin) -> Origin {
        self.foreign.map_or(own, |(_, frame)| Origin::new(frame, index))
    }

    fn blocks(&mut self, blocks: &[Block], mut at: BlockPosition) -> Vec<Block> {
        let mut copies = Vec::with_capacity(blocks.len());
        for &old in blocks {
            let new = self.editor.create_block(at);
            at = BlockPosition::After(new);
            self.fill_block(old, new);
            copies.push(new);
        }
        copies
    }

    fn fill_block(&mut self, old: Block, new: Block) {
        self.mapping.blocks.insert(old, new);
        self.editor.trace.blocks[new] = self.origin(old.as_u32(), self.editor.trace.blocks[old]);
        for argument in SmallVec::<[Value; 8]>::from(self.source().arguments(old)) {
            if !self.mapping.values.contains_key(&argument) {
                let copy = self.editor.add_bare_argument(new, self.source().type_of(argument));
                let details = self.source().argument_details(argument);
                self.editor.body.set_argument_details(copy, details);
                self.map_value(argument, copy);
            }
        }
        let mut cursor = self.source().first_op(old);
        while let Some(op) = cursor {
            cursor = self.source().next_op(op);
            self.op(op, Position::End(new), true);
        }
    }

    fn op(&mut self, old: Op, at: Position, deep: bool) -> Op {
        let source = self.source();
        let operator = *source.operator(old);
        let results = source.results(old);
        let regions = source.regions(old);
        let types: SmallVec<[Type; 2]> =
            results.iter().map(|result| source.type_of(result)).collect();
        let decorations: SmallVec<[Op; 4]> = source.decorations(old).collect();
        let new = self.editor.body.push_op(operator, &[], &types);
        self.editor.trace.ops[new] = self.origin(old.as_u32(), self.editor.trace.ops[old]);
        self.mapping.ops.insert(old, new);
        self.copies.push((old, new));
        for (old, new) in results.iter().zip(self.editor.results(new)) {
            self.map_value(old, new);
        }
        for decoration in decorations {
            self.op(decoration, Position::Decorating(new), true);
        }
        if !regions.is_empty() {
            let copies = self.editor.add_regions(new, regions.len());
            if deep {
                for (old, new) in regions.iter().zip(copies) {
                    let blocks: Vec<Block> = self.source().blocks(old).collect();
                    self.blocks(&blocks, BlockPosition::End(new));
                }
            }
        }
        self.editor.carry(new, at);
        new
    }

    fn map_value(&mut self, old: Value, new: Value) {
        self.mapping.values.insert(old, new);
        self.editor.trace.values[new] = self.origin(old.as_u32(), self.editor.trace.values[old]);
    }

    fn connect(&mut self, old: Op, new: Op) {
        let operands = self.values(self.source().operands(old).into());
        self.editor.set_operands(new, &operands);
        let edges = self.source().edges(old);
        if !edges.is_empty() {
            let targets: Vec<_> = edges
                .iter()
                .map(|edge| self.mapping.block(self.source().edge_target(edge)))
                .collect();
            for (old, new) in edges.iter().zip(self.editor.body.push_edges(new, targets)) {
                let arguments = self.values(self.source().edge_arguments(old).into());
                self.editor.body.edges[new].arguments = self.editor.body.push_operands(&arguments);
                self.editor.link_edge(new);
            }
            self.editor.graph_changed();
        }
    }

    fn values(&mut self, mut values: SmallVec<[Value; 8]>) -> SmallVec<[Value; 8]> {
        for value in &mut values {
            *value = match (self.mapping.values.get(value), self.foreign) {
                (Some(&mapped), _) => mapped,
                (None, None) => *value,
                (None, Some((body, _))) => {
                    let constant = body
                        .as_constant(*value)
                        .expect("a value from outside the blocks is mapped");
                    *self
                        .mapping
                        .values
                        .entry(*value)
                        .or_insert(self.editor.constant(constant.clone()))
                }
            };
        }
        values
    }
}
