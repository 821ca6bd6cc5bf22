//! Runs the random functions, with arithmetic of its own.

use clave_ir::{Body, Op, Opcode, Value};

/// What a function did.
#[derive(PartialEq, Eq, Debug)]
pub(super) struct Outcome {
    /// The arguments of each call.
    pub calls: Vec<[i32; 2]>,
    pub end: End,
}

#[derive(PartialEq, Eq, Debug)]
pub(super) enum End {
    Returned(i32),
    Undefined,
    OutOfFuel,
}

/// Runs at most `fuel` blocks. The address of a slot holds its content, and `poison` is an unlikely
/// number.
pub(super) fn run(body: &Body, arguments: [i64; 2], fuel: usize) -> Outcome {
    let number = |value| {
        body.as_int(Value::from_u32(value))
            .and_then(|int| int.to_u64())
            .map_or(-77, |int| int as i32)
    };
    let values = (0..body.value_count() as u32).map(number).collect();
    let mut machine = Machine { body, values, calls: Vec::new(), fuel };
    let returned =
        machine.region(body.root(), 0, arguments.map(|argument| argument as i32).to_vec());
    Outcome {
        calls: machine.calls,
        end: returned.map_or_else(|end| end, |values| End::Returned(values[0])),
    }
}

struct Machine<'a> {
    body: &'a Body,
    values: Vec<i32>,
    calls: Vec<[i32; 2]>,
    fuel: usize,
}

impl Machine<'_> {
    /// Runs a region of `owner`, and gives the operands of the terminator that leaves it.
    fn region(&mut self, owner: Op, index: usize, mut inputs: Vec<i32>) -> Result<Vec<i32>, End> {
        let body = self.body;
        let Some(mut block) = body.first_block(body.regions(owner).get(index)) else {
            return Ok(Vec::new());
        };
        loop {
            self.fuel = self.fuel.checked_sub(1).ok_or(End::OutOfFuel)?;
            self.write(body.arguments(block).iter().copied(), &inputs);
            for op in body.ops(block) {
                let operands = self.read(body.operands(op));
                match body.opcode(op) {
                    Opcode::Return | Opcode::Yield | Opcode::Condition => return Ok(operands),
                    Opcode::Unreachable => return Err(End::Undefined),
                    Opcode::Store => self.write([body.operands(op)[1]], &operands),
                    _ if !body.edges(op).is_empty() => {
                        let edge = body.edges(op).get(self.compute(op, &operands) as usize);
                        (block, inputs) =
                            (body.edge_target(edge), self.read(body.edge_arguments(edge)));
                    }
                    _ => {
                        let results = self.results(op, operands)?;
                        self.write(body.results(op), &results);
                    }
                }
            }
        }
    }

    fn results(&mut self, op: Op, mut operands: Vec<i32>) -> Result<Vec<i32>, End> {
        match self.body.opcode(op) {
            Opcode::If => self.region(op, usize::from(operands[0] == 0), Vec::new()),
            Opcode::For => {
                let mut counts = (operands[0]..operands[1]).step_by(operands[2] as usize);
                counts.try_fold(operands.split_off(3), |carried, count| {
                    self.region(op, 0, [vec![count], carried].concat())
                })
            }
            Opcode::While => loop {
                let mut passed = self.region(op, 0, operands)?;
                if passed.remove(0) == 0 {
                    break Ok(passed);
                }
                operands = self.region(op, 1, passed)?;
            },
            _ => Ok(vec![self.compute(op, &operands)]),
        }
    }

    /// The result of a simple operation, or the index of the edge that a terminator takes.
    fn compute(&mut self, op: Op, operands: &[i32]) -> i32 {
        match (self.body.opcode(op), operands) {
            (Opcode::Alloca | Opcode::Jump, _) => 0,
            (Opcode::Load, &[value]) => value,
            (Opcode::Add, &[left, right]) => left.wrapping_add(right),
            (Opcode::And, &[left, right]) => left & right,
            (Opcode::Or, &[left, right]) => left | right,
            (Opcode::Xor, &[left, right]) => left ^ right,
            (Opcode::Mul, &[left, right]) => left.wrapping_mul(right),
            (Opcode::Shl, &[left, right]) => left << right,
            (Opcode::SMin, &[left, right]) => left.min(right),
            (Opcode::SMax, &[left, right]) => left.max(right),
            (Opcode::ZExt, &[value]) => value,
            (Opcode::Select, &[condition, first, second]) => {
                [second, first][usize::from(condition != 0)]
            }
            (Opcode::IntCompare, [left, right]) => {
                let predicate = self.body.operator(op).predicate.unwrap();
                let order = if predicate.is_signed() {
                    left.cmp(right)
                } else {
                    (*left as u32).cmp(&(*right as u32))
                };
                predicate.holds(Some(order)).into()
            }
            (Opcode::Call, &[_, first, second]) => {
                self.calls.push([first, second]);
                self.calls.len() as i32 % 3
            }
            (Opcode::Branch, &[condition]) => (condition == 0).into(),
            (Opcode::Switch, [value, cases @ ..]) => {
                cases.iter().position(|case| case == value).map_or(0, |way| way as i32 + 1)
            }
            (opcode, _) => panic!("the programs have no {opcode:?}"),
        }
    }

    fn read(&self, values: &[Value]) -> Vec<i32> {
        values.iter().map(|value| self.values[value.as_u32() as usize]).collect()
    }

    fn write(&mut self, values: impl IntoIterator<Item = Value>, numbers: &[i32]) {
        values
            .into_iter()
            .zip(numbers)
            .for_each(|(value, &number)| self.values[value.as_u32() as usize] = number);
    }
}
