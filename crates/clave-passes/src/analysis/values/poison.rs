//! Where poison can come from, and where it must go.

use clave_ir::{Body, ConstantKind, Flags, Op, Opcode, Shape, Value, name};

use super::{Bits, promise};

/// How many operations are looked through.
const DEPTH: u32 = 3;

/// Whether `value` is certain to be neither poison nor `undef`.
pub fn is_well_defined(body: &Body, value: Value) -> bool {
    is_computed_from(body, value, DEPTH, &|_| false)
}

/// Whether `witness` is poison whenever `value` is.
pub fn is_poison_only_with(body: &Body, value: Value, witness: Value) -> bool {
    is_computed_from(body, value, DEPTH, &|source| poisons(body, source, witness, 2))
}

/// Whether the only way for `value` to be undefined is that a value which passes `excused` is.
fn is_computed_from(
    body: &Body,
    value: Value,
    depth: u32,
    excused: &dyn Fn(Value) -> bool,
) -> bool {
    if let Some(constant) = body.as_constant(value) {
        use ConstantKind::{Float, Int, Symbol, Zero};
        return matches!(constant.kind, Int(_) | Float(_) | Zero | Symbol(_));
    }
    if excused(value) || promise(body, value, name!("noundef"), name!("!noundef")).is_some() {
        return true;
    }
    body.defining_op(value).is_some_and(|op| {
        matches!(body.opcode(op), Opcode::Freeze | Opcode::Alloca)
            || depth > 0
                && is_total(body, op)
                && body
                    .operands(op)
                    .iter()
                    .all(|&operand| is_computed_from(body, operand, depth - 1, excused))
    })
}

/// Whether `op` gives a defined result for all defined operands.
fn is_total(body: &Body, op: Op) -> bool {
    let operator = body.operator(op);
    let is_small = |amount: Bits| amount.amount() < amount.width();
    !operator.flags.intersects(Flags::PROMISES)
        && match operator.opcode {
            Opcode::Shl | Opcode::LShr | Opcode::AShr => {
                Bits::of(body, body.operands(op)[1]).is_some_and(is_small)
            }
            Opcode::Select | Opcode::Trunc | Opcode::ZExt | Opcode::SExt | Opcode::PointerToInt => {
                true
            }
            opcode => matches!(opcode.info().shape, Shape::Int(_) | Shape::Compare),
        }
}

/// Whether poison in `source` is certain to reach `target`.
fn poisons(body: &Body, source: Value, target: Value, depth: u32) -> bool {
    let spreads = |&op: &Op| {
        depth > 0 && matches!(body.opcode(op).info().shape, Shape::Int(_) | Shape::Compare)
    };
    let through =
        |op| body.operands(op).iter().any(|&operand| poisons(body, source, operand, depth - 1));
    source == target || body.defining_op(target).filter(spreads).is_some_and(through)
}
