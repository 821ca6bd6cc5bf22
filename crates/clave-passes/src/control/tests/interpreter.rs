//! Runs the random functions, with arithmetic of its own.

use clave_ir::{Body, Opcode, Value};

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

/// Runs at most `fuel` blocks. The address of a slot holds its content, and `poison` is an unlikely number.
pub(super) fn run(body: &Body, arguments: [i64; 2], fuel: usize) -> Outcome {
    let index = |value: Value| value.as_u32() as usize;
    let number = |value| body.as_int(Value::from_u32(value)).and_then(|int| int.to_u64()).map_or(-77, |int| int as i32);
    let mut values: Vec<i32> = (0..body.value_count() as u32).map(number).collect();
    let (mut block, mut inputs) = (body.entry().unwrap(), arguments.map(|argument| argument as i32).to_vec());
    let mut calls = Vec::new();
    for _ in 0..fuel {
        body.arguments(block).iter().zip(&inputs).for_each(|(&argument, &input)| values[index(argument)] = input);
        for op in body.ops(block) {
            let operands: Vec<i32> = body.operands(op).iter().map(|&operand| values[index(operand)]).collect();
            let result = match (body.opcode(op), &operands[..]) {
                (Opcode::Alloca | Opcode::Jump, _) => 0,
                (Opcode::Load | Opcode::Store, &[value, ..]) => value,
                (Opcode::Add, &[left, right]) => left.wrapping_add(right),
                (Opcode::And, &[left, right]) => left & right,
                (Opcode::Or, &[left, right]) => left | right,
                (Opcode::Xor, &[left, right]) => left ^ right,
                (Opcode::Mul, &[left, right]) => left.wrapping_mul(right),
                (Opcode::Shl, &[left, right]) => left << right,
                (Opcode::SMin, &[left, right]) => left.min(right),
                (Opcode::SMax, &[left, right]) => left.max(right),
                (Opcode::ZExt, &[value]) => value,
                (Opcode::Select, &[condition, first, second]) => [second, first][usize::from(condition != 0)],
                (Opcode::IntCompare, [left, right]) => {
                    let predicate = body.operator(op).predicate.unwrap();
                    let order =
                        if predicate.is_signed() { left.cmp(right) } else { (*left as u32).cmp(&(*right as u32)) };
                    predicate.holds(Some(order)).into()
                }
                (Opcode::Call, &[_, first, second]) => {
                    calls.push([first, second]);
                    calls.len() as i32 % 3
                }
                (Opcode::Branch, &[condition]) => (condition == 0).into(),
                (Opcode::Switch, [value, cases @ ..]) => {
                    cases.iter().position(|case| case == value).map_or(0, |way| way as i32 + 1)
                }
                (Opcode::Return, &[value]) => return Outcome { calls, end: End::Returned(value) },
                (Opcode::Unreachable, _) => return Outcome { calls, end: End::Undefined },
                (opcode, _) => panic!("the programs have no {opcode:?}"),
            };
            if !body.edges(op).is_empty() {
                let edge = body.edges(op).get(result as usize);
                inputs = body.edge_arguments(edge).iter().map(|&input| values[index(input)]).collect();
                block = body.edge_target(edge);
            } else {
                values[index(body.results(op).first().unwrap_or_else(|| body.operands(op)[1]))] = result;
            }
        }
    }
    Outcome { calls, end: End::OutOfFuel }
}
