//! Random functions in the style of unoptimized C: a few slots, branches to anywhere, and
//! structured operations.

use clave_ir::{
    Block, Body, Builder, Constant, Opcode, Operator, Predicate, Symbol, Type, Value, name,
};
use fastrand::Rng;

/// The header of each function, and of the one that they call.
pub(super) fn signature() -> Operator {
    Operator::new(Opcode::Function).with_subject(Type::function(
        &[Type::I32; 2],
        &[Type::I32],
        false,
    ))
}

pub(super) fn generate(random: &mut Rng) -> Body {
    let mut builder = Builder::new(signature());
    let region = builder.add_regions(builder.root(), 1).get(0);
    let blocks: Vec<Block> =
        (0..random.usize(3..16)).map(|_| builder.append_new_block(region)).collect();
    let is_structured = random.u8(..3) == 0;
    let mut writer = Writer { builder, is_structured, random, block: blocks[0], slots: Vec::new() };
    let parameters = [(); 2].map(|()| writer.builder.add_argument(blocks[0], Type::I32));
    for initial in [parameters[0], parameters[1], writer.constant()] {
        let one = writer.builder.constant(Constant::integer(Type::I32, 1));
        let slot = writer.compute(
            Operator::new(Opcode::Alloca).with_subject(Type::I32),
            &[one],
            Type::PTR,
        );
        writer.builder.append(blocks[0], Opcode::Store, &[initial, slot], &[]);
        writer.slots.push(slot);
    }
    for (index, &block) in blocks.iter().enumerate() {
        writer.block = block;
        (0..writer.random.usize(..3)).for_each(|_| writer.statement());
        writer.terminate(&blocks[1..], &blocks[index + 1..]);
    }
    writer.builder.finish()
}

struct Writer<'a> {
    builder: Builder,
    random: &'a mut Rng,
    block: Block,
    slots: Vec<Value>,
    /// Whether it also writes operations with regions.
    is_structured: bool,
}

impl Writer<'_> {
    fn statement(&mut self) {
        if self.is_structured && self.random.u8(..5) == 0 {
            return self.structured_statement();
        }
        let left = self.operand();
        let right = self.operand();
        let value = match self.random.u8(..6) {
            0 => {
                let callee =
                    self.builder.constant(Constant::symbol(Symbol::external(name!("observe"))));
                self.compute(
                    Operator { opcode: Opcode::Call, ..signature() },
                    &[callee, left, right],
                    Type::I32,
                )
            }
            1 => self.compute(Opcode::Add, &[left, right], Type::I32),
            2 => self.compute(Opcode::And, &[left, right], Type::I32),
            _ => left,
        };
        let slot = self.slot();
        self.builder.append(self.block, Opcode::Store, &[value, slot], &[]);
    }

    fn structured_statement(&mut self) {
        let outer = self.block;
        let (opcode, operands, regions) = match self.random.u8(..3) {
            0 => (Opcode::If, vec![self.condition()], 2),
            1 => (
                Opcode::For,
                vec![
                    self.constant(),
                    self.constant(),
                    self.builder.constant(Constant::integer(Type::I32, 1)),
                ],
                1,
            ),
            _ => (Opcode::While, vec![], 2),
        };
        let op = self.builder.append(outer, opcode, &operands, &[]);
        let filled = if opcode == Opcode::If { self.random.usize(1..=2) } else { regions };
        for (index, region) in self.builder.add_regions(op, regions).iter().take(filled).enumerate()
        {
            self.block = self.builder.append_new_block(region);
            if opcode == Opcode::For {
                self.builder.add_argument(self.block, Type::I32);
            }
            (0..self.random.usize(..3)).for_each(|_| self.statement());
            let condition = (opcode == Opcode::While && index == 0).then(|| self.condition());
            let terminator = if condition.is_some() { Opcode::Condition } else { Opcode::Yield };
            self.builder.append(self.block, terminator, condition.as_slice(), &[]);
        }
        self.block = outer;
    }

    fn condition(&mut self) -> Value {
        let predicate = [Predicate::Eq, Predicate::Ne, Predicate::Slt][self.random.usize(..3)];
        let operands = [self.load(), self.operand()];
        self.compute(Operator::compare(predicate), &operands, Type::I1)
    }

    /// Most edges go to one of the `later` blocks, so that most runs end.
    fn terminate(&mut self, all: &[Block], later: &[Block]) {
        let value = self.load();
        let (opcode, operands, ways) = match self.random.u8(..20) {
            _ if later.is_empty() => (Opcode::Return, vec![value], 0),
            0 => (Opcode::Unreachable, vec![], 0),
            1 => (Opcode::Return, vec![value], 0),
            2..4 => {
                let cases =
                    [0, 1, 2].map(|case| self.builder.constant(Constant::integer(Type::I32, case)));
                (Opcode::Switch, [&[value], &cases[..]].concat(), 4)
            }
            4..9 => (Opcode::Jump, vec![], 1),
            _ => (Opcode::Branch, vec![self.condition()], 2),
        };
        let terminator = self.builder.append(self.block, opcode, &operands, &[]);
        let target = |_| {
            let choices = if self.random.u8(..7) == 0 { all } else { &later[..later.len().min(3)] };
            choices[self.random.usize(..choices.len())]
        };
        self.builder.add_edges(terminator, (0..ways).map(target));
    }

    fn operand(&mut self) -> Value {
        if self.random.u8(..3) == 0 { self.load() } else { self.constant() }
    }

    fn load(&mut self) -> Value {
        let slot = self.slot();
        self.compute(Opcode::Load, &[slot], Type::I32)
    }

    fn slot(&mut self) -> Value {
        self.slots[self.random.usize(..self.slots.len())]
    }

    fn constant(&mut self) -> Value {
        self.builder.constant(Constant::integer(Type::I32, self.random.i64(0..4)))
    }

    fn compute(&mut self, operator: impl Into<Operator>, operands: &[Value], ty: Type) -> Value {
        let op = self.builder.append(self.block, operator, operands, &[ty]);
        self.builder.result(op)
    }
}
