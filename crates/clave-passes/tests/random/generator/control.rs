//! Branches, loops, exceptions and recursion.

use clave_ir::{Attributes, Block, Flags, Op, Opcode, Operator, Predicate, Type, Value};

use super::Writer;

impl Writer<'_> {
    pub(super) fn control(&mut self) {
        if self.is_confined || self.style.is_structured && self.random.bool() {
            return self.structured();
        }
        match self.random.u8(..19) {
            0..6 => self.choice(),
            6..8 => self.switch(),
            8..12 => self.early_exit(),
            _ => self.counted_loop(),
        }
    }

    fn new_block(&mut self) -> Block {
        self.builder.append_new_block(self.builder.region_of(self.block).unwrap())
    }

    pub(super) fn terminate(&mut self, opcode: Opcode, operands: &[Value], targets: &[Block]) {
        let terminator = self.builder.append(self.block, opcode, operands, &[]);
        if !targets.is_empty() {
            self.builder.add_edges(terminator, targets.iter().copied());
        }
    }

    pub(super) fn leave(&mut self) {
        let result = self.expression(Type::I32, 1);
        self.terminate(Opcode::Return, &[result], &[]);
    }

    /// Two arms, which often differ only in their constants.
    fn choice(&mut self) {
        let [first, second, join] = [(); 3].map(|()| self.new_block());
        let condition = self.condition();
        self.terminate(Opcode::Branch, &[condition], &[first, second]);
        let are_alike = self.random.bool();
        let choices = self.random.clone();
        let salt = self.salt;
        for arm in [first, second] {
            self.block = arm;
            if are_alike && arm == second {
                self.random = choices.clone();
                self.salt += 1;
            }
            self.few_statements();
            self.terminate(Opcode::Jump, &[], &[join]);
        }
        self.salt = salt;
        self.block = join;
    }

    /// Cases that mostly give one variable a constant.
    fn switch(&mut self) {
        let mut operands = vec![self.expression(Type::I32, 0)];
        let mut case = self.random.i64(-2..2);
        for _ in 0..self.random.u8(2..7) {
            operands.push(self.integer(Type::I32, case));
            case += self.random.choice([1, 1, 1, 2]).unwrap();
        }
        let arms: Vec<Block> = operands.iter().map(|_| self.new_block()).collect();
        let join = self.new_block();
        self.terminate(Opcode::Switch, &operands, &arms);
        let variable = self.variable();
        let is_table = self.random.bool();
        let step = self.random.choice([0, 0, 3]).unwrap();
        for (arm, index) in arms.into_iter().zip(0..) {
            self.block = arm;
            let number = if step == 0 { self.random.i64(-3..300) } else { step * index };
            let value = self.integer(Type::I32, number);
            self.assign(variable, value);
            if !is_table && self.random.bool() {
                self.few_statements();
            }
            self.terminate(Opcode::Jump, &[], &[join]);
        }
        self.block = join;
    }

    fn early_exit(&mut self) {
        let [exit, rest] = [(); 2].map(|()| self.new_block());
        let condition = self.condition();
        self.terminate(Opcode::Branch, &[condition], &[exit, rest]);
        self.block = exit;
        self.few_statements();
        if self.random.bool() {
            let reason = self.content(Type::I32);
            self.store(reason);
            self.call("llvm.trap", &[], &[], Attributes::EMPTY);
            self.terminate(Opcode::Unreachable, &[], &[]);
        } else {
            self.leave();
        }
        self.block = rest;
    }

    /// A loop over the elements of objects, up or down, which may end early.
    fn counted_loop(&mut self) {
        let element = self.random.choice([1, 4, 4]).unwrap();
        let limit =
            (self.style.object_size / element).min(if self.counters.is_empty() { 40 } else { 3 });
        let mut end = self.integer(Type::I32, limit as i64);
        if self.random.bool() {
            let operands =
                [self.expression(Type::I32, 1), self.integer(Type::I32, limit as i64 + 1)];
            end = self.compute(Opcode::URem, &operands, Type::I32);
        }
        let counter = self.slot(Type::I32, 4);
        let counts_down = self.random.u8(..5) == 0;
        let zero = self.integer(Type::I32, 0);
        self.assign(counter, if counts_down { end } else { zero });
        let [header, body, exit] = [(); 3].map(|()| self.new_block());
        self.terminate(Opcode::Jump, &[], &[header]);

        self.block = header;
        let count = self.fetch(counter);
        let predicate =
            self.random.choice([Predicate::Slt, Predicate::Ult, Predicate::Ne]).unwrap();
        let operands = if counts_down { [zero, count] } else { [count, end] };
        let goes_on = self.compute(Operator::compare(predicate), &operands, Type::I1);
        self.terminate(Opcode::Branch, &[goes_on], &[body, exit]);

        self.block = body;
        if counts_down {
            self.advance(counter, -1);
        }
        self.counters.push((counter, limit));
        let count = self.random.usize(1..3);
        self.statements(count);
        if self.random.u8(..6) == 0 {
            let rest = self.new_block();
            let condition = self.condition();
            self.terminate(Opcode::Branch, &[condition], &[exit, rest]);
            self.block = rest;
        }
        self.counters.pop();
        if !counts_down {
            let step = if predicate == Predicate::Ne {
                1
            } else {
                self.random.choice([1, 1, 1, 2, 3]).unwrap()
            };
            self.advance(counter, step);
        }
        self.terminate(Opcode::Jump, &[], &[header]);
        self.block = exit;
    }

    fn advance(&mut self, counter: Value, step: i64) {
        let flags = self.random.choice([Flags::empty(), Flags::NO_SIGNED_WRAP]).unwrap();
        let operands = [self.fetch(counter), self.integer(Type::I32, step)];
        let next = self.compute(Operator::new(Opcode::Add).with_flags(flags), &operands, Type::I32);
        self.assign(counter, next);
    }

    /// An `If`, a `For` or a `While`.
    fn structured(&mut self) {
        let outer = self.block;
        let was_confined = std::mem::replace(&mut self.is_confined, true);
        let opcode = self.random.choice([Opcode::If, Opcode::For, Opcode::While]).unwrap();
        let operands = match opcode {
            Opcode::If => vec![self.condition()],
            Opcode::For => {
                vec![self.small(Type::I32), self.small(Type::I32), self.integer(Type::I32, 1)]
            }
            _ => Vec::new(),
        };
        let op = self.builder.append(outer, opcode, &operands, &[]);
        let regions = self.builder.add_regions(op, if opcode == Opcode::For { 1 } else { 2 });
        let filled = if opcode == Opcode::If { self.random.usize(1..=2) } else { regions.len() };
        for (index, region) in regions.iter().take(filled).enumerate() {
            self.block = self.builder.append_new_block(region);
            if opcode == Opcode::For {
                self.builder.add_argument(self.block, Type::I32);
            }
            self.few_statements();
            if opcode == Opcode::While && index == 0 {
                let condition = self.condition();
                self.terminate(Opcode::Condition, &[condition], &[]);
            } else {
                self.terminate(Opcode::Yield, &[], &[]);
            }
        }
        self.is_confined = was_confined;
        self.block = outer;
    }

    /// May turn `call`, which is the last operation, into an invoke that cleans up or catches.
    pub(super) fn maybe_catch(&mut self, call: Op) {
        if self.style.is_structured || self.random.u8(..3) != 0 {
            return;
        }
        let [normal, handler] = [(); 2].map(|()| self.new_block());
        self.builder.set_operator(
            call,
            Operator { opcode: Opcode::Invoke, ..*self.builder.operator(call) },
        );
        self.builder.add_edges(call, [normal, handler]);
        self.block = handler;
        let pad = Operator::new(Opcode::LandingPad).with_flags(Flags::CLEANUP);
        let exception = self.compute(pad, &[], Type::structure(&[Type::PTR, Type::I32]));
        self.few_statements();
        if self.random.bool() {
            self.terminate(Opcode::Resume, &[exception], &[]);
        } else {
            self.leave();
        }
        self.block = normal;
    }

    /// The rest of the function as blocks that branch to anywhere, though mostly onwards.
    pub(super) fn tangle(&mut self) {
        let blocks: Vec<Block> = (0..self.random.usize(3..12)).map(|_| self.new_block()).collect();
        self.terminate(Opcode::Jump, &[], &blocks[..1]);
        self.depth += 2;
        for (index, &block) in blocks.iter().enumerate() {
            self.block = block;
            for _ in 0..self.random.u8(..3) {
                let variable = self.variable();
                let value = self.small(Type::I32);
                self.assign(variable, value);
            }
            let count = self.random.usize(..2);
            self.statements(count);
            let later = &blocks[index + 1..blocks.len().min(index + 4)];
            let (opcode, operands, ways) = match self.random.u8(..20) {
                _ if later.is_empty() => break,
                0..3 => {
                    let cases = [0, 1, 2].map(|case| self.integer(Type::I32, case));
                    (Opcode::Switch, [&[self.expression(Type::I32, 0)], &cases[..]].concat(), 4)
                }
                3..8 => (Opcode::Jump, Vec::new(), 1),
                _ => (Opcode::Branch, vec![self.condition()], 2),
            };
            let mut targets = Vec::new();
            for _ in 0..ways {
                let choices = if self.random.u8(..7) == 0 { &blocks[..] } else { later };
                targets.push(*self.random.choice(choices).unwrap());
            }
            self.terminate(opcode, &operands, &targets);
        }
        self.leave();
    }

    /// The rest of the function as a call of itself with a smaller `number`, until that is zero.
    pub(super) fn recursion(&mut self, pointers: [Value; 2], number: Value) {
        let [base, step] = [(); 2].map(|()| self.new_block());
        let one = self.integer(Type::I32, 1);
        let is_done = self.compute(Operator::compare(Predicate::Slt), &[number, one], Type::I1);
        self.terminate(Opcode::Branch, &[is_done], &[base, step]);
        self.block = base;
        self.leave();
        self.block = step;
        self.few_statements();
        let term = self.expression(Type::I32, 1);
        let smaller = self.compute(Opcode::Sub, &[number, one], Type::I32);
        let call = self.call(
            &self.own.symbol.stem().text(),
            &[pointers[0], pointers[1], smaller],
            &[Type::I32],
            Attributes::EMPTY,
        );
        let mut result = self.builder.result(call);
        if self.random.u8(..4) != 0 {
            let opcode =
                self.random.choice([Opcode::Add, Opcode::Mul, Opcode::Xor, Opcode::Sub]).unwrap();
            let flags = opcode.info().flags
                & self.random.choice([Flags::empty(), Flags::NO_SIGNED_WRAP]).unwrap();
            result =
                self.compute(Operator::new(opcode).with_flags(flags), &[term, result], Type::I32);
        }
        self.terminate(Opcode::Return, &[result], &[]);
    }
}
