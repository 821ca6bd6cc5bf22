//! Blocks, branches and regions.

use clave_ir::{self as ir, Opcode, Operator, Region, Type, limits};

use super::{Block, FunctionBuilder, Value};

impl FunctionBuilder {
    /// A new block with arguments of these types, in the region of the current block.
    pub fn block(&mut self, arguments: &[Type]) -> Block {
        let region = self.builder.region_of(self.current).expect("every block has its region");
        self.block_in(region, self.depth(), arguments)
    }

    /// Has the operations that follow go to the end of `block`.
    pub fn switch_to(&mut self, block: Block) {
        self.current = self.own_block(block);
    }

    /// The block that operations go to.
    pub fn current_block(&self) -> Block {
        Block(self.owner, self.current)
    }

    /// The argument of `block` at `index`.
    pub fn argument(&mut self, block: Block, index: usize) -> Value {
        let block = self.own_block(block);
        let arguments = self.builder.arguments(block);
        if let Some(&argument) = arguments.get(index) {
            return Value(self.owner, argument);
        }
        let noun = if block == self.entry() { "parameter" } else { "argument" };
        let count = ir::verify::counted(arguments.len(), noun);
        self.require(Err(format!("with {count}, there is none at index {index}")));
        self.stand_in()
    }

    /// Returns `values` from the function.
    pub fn ret(&mut self, values: &[Value]) {
        let spelling = self.builder.operator(self.builder.root()).spelling;
        self.terminator(Operator { spelling, ..Opcode::Return.into() }, values, &[]);
    }

    /// Goes to `target`, and gives it `arguments`.
    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.terminator(Opcode::Jump, &[], &[(target, arguments)]);
    }

    /// Goes to one of two blocks without arguments, by a `condition` of type `i1`.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.terminator(Opcode::Branch, &[condition], &[(if_true, &[]), (if_false, &[])]);
    }

    /// Goes to the block of the first case that equals the integer `value`, or else to `default`.
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) {
        let ty = self.type_of(value);
        let mut operands = vec![value];
        let mut successors: Vec<(Block, &[Value])> = vec![(default, &[])];
        for &(number, target) in cases {
            operands.push(self.int(ty, number));
            successors.push((target, &[]));
        }
        self.terminator(Opcode::Switch, &operands, &successors);
    }

    /// Ends a block whose end is never reached.
    pub fn unreachable(&mut self) {
        self.terminator(Opcode::Unreachable, &[], &[]);
    }

    /// Any operation that ends a block. Each successor comes with its arguments.
    pub fn terminator(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        successors: &[(Block, &[Value])],
    ) {
        let targets: Vec<_> =
            successors.iter().map(|successor| self.own_block(successor.0)).collect();
        let op = self.append(operator.into(), operands, &[]);
        if targets.is_empty() {
            return;
        }
        for (edge, successor) in self.builder.add_edges(op, targets).into_iter().zip(successors) {
            let arguments = self.own_all(successor.1);
            self.builder.set_edge_arguments(edge, &arguments);
        }
    }

    /// Any operation with regions, such as `Opcode::If`. Each region gets a block with arguments
    /// of the given types. It gives the results and those blocks, and keeps the current block.
    pub fn operation_with_regions<const N: usize>(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        results: &[Type],
        regions: [&[Type]; N],
    ) -> (Vec<Value>, [Block; N]) {
        let op = self.append(operator.into(), operands, results);
        let depth = self.depth() + 1;
        if depth >= limits::NESTING {
            self.require(Err("this operation is nested too deeply".into()));
        }
        let made = self.builder.add_regions(op, N);
        let blocks =
            std::array::from_fn(|index| self.block_in(made.get(index), depth, regions[index]));
        (self.results(op), blocks)
    }

    fn block_in(&mut self, region: Region, depth: usize, arguments: &[Type]) -> Block {
        self.require_types(arguments);
        let block = self.builder.append_new_block(region);
        self.depths.push(depth);
        for &ty in arguments {
            self.builder.add_argument(block, ty);
        }
        Block(self.owner, block)
    }

    fn depth(&self) -> usize {
        self.depths[self.current.as_u32() as usize]
    }

    fn own_block(&mut self, block: Block) -> ir::Block {
        if self.owns(block.0, "block") { block.1 } else { self.current }
    }
}
