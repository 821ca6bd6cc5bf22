//! Writes a body.

use clave_ir::{Block, Body, Definition, Op, Value};

use crate::PoolWriter;
use crate::pool::Template;
use crate::wire::Writer;

/// The parts of a body in the order in which they are stored.
pub(crate) struct Order {
    pub ops: Vec<Op>,
    /// Without the constants.
    pub values: Vec<Value>,
    pub blocks: Vec<Block>,
    value_numbers: Vec<u32>,
    block_numbers: Vec<u32>,
}

impl Order {
    fn of(body: &Body) -> Self {
        let mut order = Self {
            ops: Vec::with_capacity(body.op_count()),
            values: Vec::with_capacity(body.value_count()),
            blocks: Vec::with_capacity(body.block_count()),
            value_numbers: vec![0; body.value_count()],
            block_numbers: vec![0; body.block_count()],
        };
        order.visit(body, body.root());
        for (value, number) in order.values.iter().zip(0..) {
            order.value_numbers[value.as_u32() as usize] = number;
        }
        for (block, number) in order.blocks.iter().zip(0..) {
            order.block_numbers[block.as_u32() as usize] = number;
        }
        order
    }

    fn visit(&mut self, body: &Body, op: Op) {
        self.ops.push(op);
        self.values.extend(body.results(op));
        for decoration in body.decorations(op) {
            self.visit(body, decoration);
        }
        for block in body.child_blocks(op) {
            self.blocks.push(block);
            self.values.extend(body.arguments(block));
            for op in body.ops(block) {
                self.visit(body, op);
            }
        }
    }

    pub(crate) fn value_number(&self, value: Value) -> u32 {
        self.value_numbers[value.as_u32() as usize]
    }

    pub(crate) fn block_number(&self, block: Block) -> u32 {
        self.block_numbers[block.as_u32() as usize]
    }
}

impl PoolWriter {
    /// Writes a body.
    pub fn body(&mut self, out: &mut Writer, body: &Body) {
        self.ordered_body(out, body);
    }

    /// Writes a body, then its own numbers for its parts. Only equal bodies give equal bytes.
    pub fn numbered_body(&mut self, out: &mut Writer, body: &Body) {
        let order = self.ordered_body(out, body);
        let last = &mut 0;
        let edges = || order.ops.iter().flat_map(|&op| body.edges(op));
        let lists = order
            .ops
            .iter()
            .map(|&op| body.operand_uses(op))
            .chain(edges().map(|edge| body.edge_uses(edge)));
        let numbers = (order.ops.iter().map(|op| op.as_u32()))
            .chain(order.values.iter().map(|value| value.as_u32()))
            .chain(order.blocks.iter().map(|block| block.as_u32()))
            .chain(order.ops.iter().flat_map(|&op| body.regions(op)).map(|region| region.as_u32()))
            .chain(edges().map(|edge| edge.as_u32()))
            .chain(lists.filter_map(|list| list.first()).map(|slot| slot.as_u32()));
        for number in numbers {
            out.delta(last, number);
        }
    }

    pub(crate) fn ordered_body(&mut self, out: &mut Writer, body: &Body) -> Order {
        let order = Order::of(body);
        for count in [order.ops.len(), order.values.len(), order.blocks.len()] {
            out.count(count);
        }
        BodyWriter { pool: self, out, body, order: &order, values: 0, blocks: 0 }.op(body.root());
        self.constants(out, body.constants());
        order
    }
}

struct BodyWriter<'a> {
    pool: &'a mut PoolWriter,
    out: &'a mut Writer,
    body: &'a Body,
    order: &'a Order,
    /// How many of each have been written. References are relative to these.
    values: usize,
    blocks: usize,
}

impl BodyWriter<'_> {
    fn op(&mut self, op: Op) {
        let body = self.body;
        let decorations = self.body.decorations(op).count();
        let template = Template {
            operator: *body.operator(op),
            results: body.results(op).iter().map(|result| body.type_of(result)).collect(),
            operands: body.operands(op).len() as u32,
            edges: body.edges(op).len() as u32,
            regions: body.regions(op).len() as u32,
            is_decorated: decorations > 0,
        };
        self.pool.template(self.out, &template);
        self.operands(body.operands(op));
        self.values += template.results.len();
        if template.is_decorated {
            self.out.count(decorations);
            for decoration in body.decorations(op) {
                self.op(decoration);
            }
        }
        for edge in body.edges(op) {
            self.out.signed(
                i64::from(self.order.block_number(body.edge_target(edge))) - self.blocks as i64,
            );
        }
        for edge in body.edges(op) {
            self.out.count(body.edge_arguments(edge).len());
            self.operands(body.edge_arguments(edge));
        }
        for region in body.regions(op) {
            self.out.count(body.blocks(region).count());
            for block in body.blocks(region) {
                self.block(block);
            }
        }
    }

    /// A constant is odd: its index. Any other value is even: how far back it was defined, which
    /// may be negative.
    fn operands(&mut self, values: &[Value]) {
        for &value in values {
            self.out.signed(match self.body.definition(value) {
                Definition::Constant(index) => i64::from(index) * 2 + 1,
                _ => (self.values as i64 - i64::from(self.order.value_number(value))) * 2,
            });
        }
    }

    fn block(&mut self, block: Block) {
        let body = self.body;
        self.pool.list(self.out, body.label(block).as_slice(), PoolWriter::name);
        self.pool.list(self.out, body.arguments(block), |pool, out, argument| {
            let (flags, attributes) = body.argument_details(argument);
            pool.ty(out, body.type_of(argument));
            out.number(flags.bits());
            pool.dictionary(out, attributes);
        });
        self.blocks += 1;
        self.values += body.arguments(block).len();
        self.out.count(body.ops(block).count());
        for op in body.ops(block) {
            self.op(op);
        }
    }
}
