//! Removes MLIR's locations.

use clave_ir::{Editor, Op};
use clave_passes::Environment;

/// Removes the location of each operation, and the operations that only describe variables.
pub(crate) fn strip(editor: &mut Editor, _: &dyn Environment) {
    let ops: Vec<Op> = std::iter::once(editor.root()).chain(editor.all_ops()).collect();
    for op in ops {
        if editor.opcode(op).info().mlir.starts_with("llvm.intr.dbg.") {
            editor.discard(op);
        } else {
            editor.drop_location(op);
        }
    }
    for block in editor.all_blocks() {
        for argument in editor.arguments(block).to_vec() {
            // Only the name is taken over.
            editor.name_like(argument, argument);
        }
    }
}
