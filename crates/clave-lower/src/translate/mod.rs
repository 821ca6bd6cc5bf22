//! Turns the `llvm` dialect into what LLVM IR can express, where the two differ.

mod entry_point;
mod initializers;
mod intrinsics;

use clave_ir::lower::Emitter;
use clave_ir::{Editor, Opcode};
use clave_passes::Environment;

use crate::query::Outcome;

pub(crate) fn translate(editor: &mut Editor, environment: &dyn Environment) {
    for op in editor.all_ops().collect::<Vec<_>>() {
        let mut emitter = Emitter::new(editor, op, environment);
        if let Err(reason) = translate_op(&mut emitter) {
            emitter.refuse(&reason);
        }
    }
    let root = editor.root();
    let mut emitter = Emitter::new(editor, root, environment);
    if let Err(reason) = translate_root(&mut emitter, environment) {
        emitter.refuse(&reason);
    }
}

fn translate_op(emitter: &mut Emitter<'_>) -> Outcome {
    let opcode = emitter.opcode(emitter.op);
    if opcode == Opcode::Call {
        entry_point::adapt_call(emitter);
    }
    match opcode.info().mlir.strip_prefix("llvm.intr.") {
        Some(word) => intrinsics::translate(emitter, word),
        None => Ok(()),
    }
}

fn translate_root(emitter: &mut Emitter<'_>, environment: &dyn Environment) -> Outcome {
    match emitter.opcode(emitter.op) {
        Opcode::Function => entry_point::give_exit_status(emitter, environment.current()),
        Opcode::Global => initializers::fold(emitter)?,
        _ => {}
    }
    Ok(())
}
