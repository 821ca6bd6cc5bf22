//! Ends an edit by renumbering the body in the order of its layout.
//!
//! Equal programs then are equal bodies, whatever edits led to them, and that is what lets later
//! stages be skipped.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use super::Editor;
use crate::body::Parent;
use crate::{Block, Body, Op, Trace, Type, Value};

impl Editor {
    /// The edited body, and where each part of it came from.
    pub fn finish(self) -> (Body, Trace) {
        self.snapshot()
    }

    /// What [`finish`](Self::finish) would give now.
    pub fn snapshot(&self) -> (Body, Trace) {
        let mut compactor = Compactor {
            old: &self.body,
            old_trace: &self.trace,
            new: Body::default(),
            trace: Trace::default(),
            values: SecondaryMap::new(),
            blocks: SecondaryMap::new(),
        };
        let live = self.body.ops.values().filter(|op| op.parent != Parent::Erased).count();
        compactor.new.reserve(live);
        compactor.trace.ops.resize(live);
        compactor.trace.values.resize(live);
        compactor.values.resize(self.value_count());
        compactor.blocks.resize(self.block_count());
        compactor.op(self.root());
        compactor.trace.ops.resize(compactor.new.op_count());
        compactor.trace.values.resize(compactor.new.value_count());
        compactor.connect();
        compactor.trace.frames.clone_from(&self.trace.frames);
        (compactor.new, compactor.trace)
    }
}

struct Compactor<'a> {
    old: &'a Body,
    old_trace: &'a Trace,
    new: Body,
    trace: Trace,
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
}

impl Compactor<'_> {
    /// Copies `op`. Operands and edge targets keep their old numbers until all is there to
    /// [connect](Self::connect).
    fn op(&mut self, op: Op) -> Op {
        let old = self.old;
        let types: SmallVec<[Type; 2]> =
            old.results(op).iter().map(|result| old.type_of(result)).collect();
        let copy = self.new.push_op(*old.operator(op), old.operands(op), &types);
        self.trace.ops[copy] = self.old_trace.ops[op];
        for (old, new) in old.results(op).iter().zip(self.new.results(copy)) {
            self.map_value(old, new);
        }
        for decoration in old.decorations(op) {
            let decoration = self.op(decoration);
            self.new.attach(decoration, copy);
        }
        if !old.edges(op).is_empty() {
            let edges =
                self.new.push_edges(copy, old.edges(op).iter().map(|edge| old.edge_target(edge)));
            for (edge, new_edge) in old.edges(op).iter().zip(edges) {
                self.new.edges[new_edge].arguments =
                    self.new.push_operands(old.edge_arguments(edge));
            }
        }
        if !old.regions(op).is_empty() {
            for (region, new_region) in
                old.regions(op).iter().zip(self.new.push_regions(copy, old.regions(op).len()))
            {
                for block in old.blocks(region) {
                    let block = self.block(block);
                    self.new.link_block(block, new_region, None);
                }
            }
        }
        copy
    }

    fn block(&mut self, block: Block) -> Block {
        let old = self.old;
        let copy = self.new.push_block();
        self.blocks[block] = copy.into();
        self.trace.blocks[copy] = self.old_trace.blocks[block];
        self.new.blocks[copy].label = old.label(block);
        for &argument in old.arguments(block) {
            let new_argument = self.new.push_argument(copy, old.type_of(argument));
            self.new.set_argument_details(new_argument, old.argument_details(argument));
            self.map_value(argument, new_argument);
        }
        for op in old.ops(block) {
            let op = self.op(op);
            self.new.link_op(op, Parent::Block(copy), None);
        }
        copy
    }

    fn map_value(&mut self, old: Value, new: Value) {
        self.values[old] = new.into();
        self.trace.values[new] = self.old_trace.values[old];
    }

    fn connect(&mut self) {
        for slot in 0..self.new.operands.len() {
            let old = self.new.operands[slot];
            if self.values[old].is_none() {
                let constant =
                    self.old.as_constant(old).expect("a used value is defined in the body");
                self.values[old] = self.new.push_constant(constant.clone()).into();
            }
            self.new.operands[slot] = self.values[old].unwrap();
        }
        for edge in self.new.edges.values_mut() {
            edge.target = self.blocks[edge.target].expect("an edge's target stands in the body");
        }
    }
}
