//! Turns the `llvm.intr.dbg` operations into debug records.

use clave_ir::lower::Emitter;
use clave_ir::{Attr, AttrKind, Opcode, Operator, Position, key, name};
use clave_mlir::debug_node;

use crate::query::{Outcome, Query};

const MALFORMED: &str = "its debug information is malformed";

pub(super) fn describe(emitter: &mut Emitter<'_>, opcode: Opcode) -> Outcome {
    let is_label = opcode == Opcode::DebugLabel;
    let subject = emitter.required(if is_label { "label" } else { "varInfo" })?;
    let mut record =
        Operator::new(opcode).with_attribute(key::VARIABLE, debug_node(subject).ok_or(MALFORMED)?);
    if !is_label {
        let expression = match emitter.property("locationExpr") {
            Some(written) => debug_node(written).ok_or(MALFORMED)?,
            None => Attr::new(AttrKind::Tagged(name!("DIExpression"), &[])),
        };
        record = record.with_attribute(key::EXPRESSION, expression);
    }
    // A record stays at its point when its host goes.
    let op = emitter.op;
    let operands = emitter.inputs();
    emitter.create(Position::Decorating(op), record, &operands, &[]);
    emitter.discard(op);
    Ok(())
}
