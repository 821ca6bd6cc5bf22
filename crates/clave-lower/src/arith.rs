//! Expands the arithmetic that LLVM has no instruction for.

use clave_ir::lower::Emitter;
use clave_ir::{Constant, Editor, Opcode, Predicate};

use clave_passes::Environment;

/// Expands the divisions that round up or down, and leaves all else alone.
pub fn expand_arithmetic(editor: &mut Editor, environment: &dyn Environment) {
    let rounds = |opcode| matches!(opcode, Opcode::CeilUDiv | Opcode::CeilSDiv | Opcode::FloorSDiv);
    for op in editor.all_ops().filter(|&op| rounds(editor.opcode(op))).collect::<Vec<_>>() {
        expand_division(&mut Emitter::new(editor, op, environment));
    }
}

/// Divides towards zero, and takes one more step if that left a remainder and rounded the wrong
/// way.
pub(crate) fn expand_division(emitter: &mut Emitter<'_>) {
    let (opcode, ty, &[dividend, divisor]) =
        (emitter.opcode(emitter.op), emitter.result_type(), &emitter.inputs()[..])
    else {
        return;
    };
    if !ty.scalar().is_int() {
        return;
    }
    let [zero, one] =
        [0, 1].map(|number| emitter.splat(ty, Constant::integer(ty.scalar(), number)));
    let (divide, remain) = if opcode == Opcode::CeilUDiv {
        (Opcode::UDiv, Opcode::URem)
    } else {
        (Opcode::SDiv, Opcode::SRem)
    };
    let [quotient, remainder] =
        [divide, remain].map(|opcode| emitter.binary(opcode, dividend, divisor));
    let mut needs_step = emitter.compare(Predicate::Ne, remainder, zero);
    if opcode != Opcode::CeilUDiv {
        let signs = emitter.binary(Opcode::Xor, dividend, divisor);
        let rounded_wrongly =
            if opcode == Opcode::CeilSDiv { Predicate::Sge } else { Predicate::Slt };
        let rounded_wrongly = emitter.compare(rounded_wrongly, signs, zero);
        needs_step = emitter.binary(Opcode::And, needs_step, rounded_wrongly);
    }
    let stepped = emitter.binary(
        if opcode == Opcode::FloorSDiv { Opcode::Sub } else { Opcode::Add },
        quotient,
        one,
    );
    let result = emitter.select(needs_step, stepped, quotient);
    emitter.replace(&[result]);
}

pub(crate) fn lower_index_cast(emitter: &mut Emitter<'_>, extension: Opcode) {
    let ty = emitter.result_type();
    if ty.scalar().is_int() {
        let result = emitter.resize(emitter.inputs()[0], ty, extension);
        emitter.replace(&[result]);
    }
}
