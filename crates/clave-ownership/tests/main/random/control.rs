//! Where a terminator or a structured operation can lead, for the path walker and the interpreter.

use clave_ir::{Block, Body, Op, Opcode, Value};

/// One way on: the next operation, and the values that are handed over on the way.
pub struct Way {
    pub next: Op,
    pub arguments: Vec<Value>,
    pub receivers: Vec<Value>,
}

/// The ways on from `op`, with the one for a true condition or a full optional first.
pub fn ways(body: &Body, op: Op) -> Vec<Way> {
    let operands = body.operands(op);
    let enter = |block: Block, arguments: &[Value]| {
        let receivers = &body.arguments(block)[body.arguments(block).len() - arguments.len()..];
        Way {
            next: body.first_op(block).unwrap(),
            arguments: arguments.into(),
            receivers: receivers.into(),
        }
    };
    let leave = |owner: Op, arguments: &[Value]| Way {
        next: body.next_op(owner).unwrap(),
        arguments: arguments.into(),
        receivers: body.results(owner).iter().collect(),
    };
    let region = |owner: Op, index: usize, arguments: &[Value]| match body
        .first_block(body.regions(owner).get(index))
    {
        Some(block) => enter(block, arguments),
        None => leave(owner, arguments),
    };
    let parent = body.parent_op(op).unwrap();
    match (body.opcode(op), body.opcode(parent)) {
        (Opcode::If, _) => vec![region(op, 0, &[]), region(op, 1, &[])],
        (Opcode::For, _) => vec![region(op, 0, &operands[3..]), leave(op, &operands[3..])],
        (Opcode::While, _) => vec![region(op, 0, operands)],
        (Opcode::Condition, _) => {
            vec![region(parent, 1, &operands[1..]), leave(parent, &operands[1..])]
        }
        (Opcode::Yield, Opcode::For) => vec![region(parent, 0, operands), leave(parent, operands)],
        (Opcode::Yield, Opcode::While) => vec![region(parent, 0, operands)],
        (Opcode::Yield, _) => vec![leave(parent, operands)],
        _ => body
            .edges(op)
            .iter()
            .map(|edge| enter(body.edge_target(edge), body.edge_arguments(edge)))
            .collect(),
    }
}
