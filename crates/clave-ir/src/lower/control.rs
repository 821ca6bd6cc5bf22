//! Builds loops and conditions, as structured operations that lowering flattens later.

use super::{Emitter, Parts};
use crate::{Block, BlockPosition, Op, Opcode, Position, Region, Type, Value};

/// Loops inside each other, with nothing in the innermost yet.
#[derive(Clone, Debug)]
pub struct Nest {
    /// The counter of each loop.
    pub counters: Parts,
    /// The values that an iteration starts with.
    pub carried: Parts,
    /// The `Yield` of the innermost loop, which hands them on unchanged. With no loops, the
    /// emitter's own operation.
    pub end: Op,
    /// The results of the outermost loop.
    pub results: Parts,
}

impl Emitter<'_> {
    /// Emits one loop for each of `bounds`, which are the lower bound, the upper bound and the
    /// step. The loops carry values that start as `initial`.
    pub fn nest(
        &mut self,
        bounds: impl IntoIterator<Item = [Value; 3]>,
        initial: &[Value],
    ) -> Nest {
        let types: Vec<Type> = initial.iter().map(|&value| self.type_of(value)).collect();
        let mut nest = Nest {
            counters: Parts::new(),
            carried: initial.into(),
            end: self.op,
            results: initial.into(),
        };
        for bounds in bounds {
            let operands = [&bounds, &nest.carried[..]].concat();
            let inner = self.create(Position::Before(nest.end), Opcode::For, &operands, &types);
            let results: Parts = self.results(inner).iter().collect();
            if nest.end == self.op {
                nest.results = results;
            } else {
                self.set_operands(nest.end, &results);
            }
            let region = self.add_regions(inner, 1).get(0);
            let block = self.create_block(BlockPosition::End(region));
            let counter_type = self.type_of(bounds[0]);
            nest.counters.push(self.add_bare_argument(block, counter_type));
            nest.carried = types.iter().map(|&ty| self.add_bare_argument(block, ty)).collect();
            nest.end = self.end_block(block, Opcode::Yield, &nest.carried);
        }
        nest
    }

    /// Emits what runs only if `condition` holds.
    pub fn when(&mut self, condition: Value, emit: impl FnOnce(&mut Emitter<'_>)) {
        let choice = self.emit_op(Opcode::If, &[condition], &[]);
        let region = self.add_regions(choice, 2).get(0);
        let end = self.start_arm(region);
        emit(&mut self.at(end));
    }

    /// The value of type `ty` that `chosen` emits if `condition` holds, and else that of `other`.
    /// Only one of the two runs.
    pub fn choose(
        &mut self,
        condition: Value,
        ty: Type,
        chosen: impl FnOnce(&mut Emitter<'_>) -> Value,
        other: impl FnOnce(&mut Emitter<'_>) -> Value,
    ) -> Value {
        let choice = self.emit_op(Opcode::If, &[condition], &[ty]);
        let regions = self.add_regions(choice, 2);
        let end = self.start_arm(regions.get(0));
        let value = chosen(&mut self.at(end));
        self.set_operands(end, &[value]);
        let end = self.start_arm(regions.get(1));
        let value = other(&mut self.at(end));
        self.set_operands(end, &[value]);
        self.result(choice)
    }

    /// Gives `region` a block that only yields, and returns that terminator.
    fn start_arm(&mut self, region: Region) -> Op {
        let block = self.create_block(BlockPosition::End(region));
        self.end_block(block, Opcode::Yield, &[])
    }

    /// A new terminator at the end of `block`.
    pub fn end_block(&mut self, block: Block, opcode: Opcode, operands: &[Value]) -> Op {
        let model = self.op;
        self.create_like(model, Position::End(block), opcode, operands, &[])
    }

    /// Moves all of the one block of `region` but its terminator before `end`, with `values` for
    /// its arguments. Gives that terminator, unless the region is empty.
    pub fn splice(&mut self, region: Region, values: &[Value], end: Op) -> Option<Op> {
        let block = self.first_block(region)?;
        let terminator = self.terminator(block)?;
        for (argument, &value) in Parts::from(self.arguments(block)).into_iter().zip(values) {
            if self.defining_op(value).is_none() {
                self.name_like(value, argument);
            }
            self.replace_all_uses(argument, value);
        }
        while let Some(op) = self.first_op(block)
            && op != terminator
        {
            self.place(op, Position::Before(end));
        }
        Some(terminator)
    }
}
