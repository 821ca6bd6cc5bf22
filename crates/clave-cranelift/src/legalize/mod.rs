//! Rewrites a function until it holds only what [translation](crate::translate) takes.
//!
//! Translation moves values of any type around, but computes only with those that the machine has.
//! Every other operation has an [`Expansion`] into simpler ones, which are expanded in turn. Most
//! functions need none, and are not even copied.

mod floats;
mod integers;
mod intrinsics;
mod memory;
mod reentry;
mod rewrite;
mod vectors;
mod wide;

use clave_ir::{Body, ConstantKind, Declarations, Editor, Int, Op, Opcode, Shape, Trace, Value};

pub(crate) use self::reentry::returns_twice;
use self::rewrite::Rewrite;
pub(crate) use self::vectors::{picked_lanes, splatted};
use crate::unsupported::Result;
use crate::{Machine, intrinsic, parts};

/// Makes what replaces an operation. The value means nothing if the operation has no result.
type Expansion = fn(&mut Rewrite<'_>) -> Result<Value>;

/// The legal form of `body`, unless it has that already.
pub(crate) fn legalize(
    body: &Body,
    machine: Machine,
    declarations: &dyn Declarations,
) -> Result<Option<(Body, Trace)>> {
    let mut pending = Vec::new();
    let mut is_reentered = false;
    for op in body.all_ops() {
        if let Some(expansion) = expansion(body, op, machine) {
            pending.push((op, op, expansion));
        }
        is_reentered |= returns_twice(body, op, declarations);
    }
    if pending.is_empty() && !is_reentered {
        return Ok(None);
    }
    let mut editor = Editor::new(body.clone());
    // Going forward lets an expansion see how its operands have been put together.
    pending.reverse();
    while let Some((op, origin, expand)) = pending.pop() {
        let mut rewrite = Rewrite::new(&mut editor, op, machine, declarations.layout());
        let replacement =
            expand(&mut rewrite).map_err(|unsupported| unsupported.at(Some(origin)))?;
        for new in rewrite.finish(replacement).into_iter().rev() {
            if let Some(expansion) = expansion(&editor, new, machine) {
                pending.push((new, origin, expansion));
            }
        }
    }
    if is_reentered {
        reentry::keep_values_in_memory(&mut editor, declarations);
    }
    Ok(Some(editor.finish()))
}

fn expansion(body: &Body, op: Op, machine: Machine) -> Option<Expansion> {
    let opcode = body.opcode(op);
    match opcode {
        Opcode::Call => return intrinsics::expansion(body, op, intrinsic::called(body, op)?),
        Opcode::Load | Opcode::Store | Opcode::AtomicRmw => return memory::expansion(body, op),
        Opcode::Dialect(_) => return None,
        _ => {}
    }
    let result = body.type_of(body.results(op).first()?);
    let operand = body.type_of(*body.operands(op).first()?);
    if result.is_vector() || operand.is_vector() {
        return vectors::expansion(body, op, machine);
    }
    if opcode.info().shape == Shape::Special || opcode == Opcode::Bitcast {
        return None;
    }
    if result.float_kind().is_some() || operand.float_kind().is_some() {
        return floats::expansion(opcode, operand, result);
    }
    if parts::width(result).max(parts::width(operand)) > 128 {
        return wide::expansion(opcode);
    }
    integers::expansion(body, op)
}

/// The integer that `value` is, or that all its lanes are.
pub(crate) fn uniform(body: &Body, value: Value) -> Option<Int> {
    let constant = body.as_constant(value)?;
    match &constant.kind {
        ConstantKind::Int(int) => Some(int.clone()),
        ConstantKind::Splat(lane) => lane.as_int().cloned(),
        ConstantKind::Zero => Some(Int::zero(constant.ty.scalar().int_width()?)),
        ConstantKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
            lanes.first()?.as_int().cloned()
        }
        _ => None,
    }
}
