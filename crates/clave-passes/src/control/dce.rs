//! Erases unused operations that have no observable effect, and those that only they used.

use clave_ir::{Editor, Op};

use crate::Environment;
use crate::rewrite::erase_if_dead;

/// Erases every trivially dead operation.
pub fn dce(editor: &mut Editor, environment: &dyn Environment) {
    for op in (0..editor.op_count() as u32).map(Op::from_u32) {
        erase_if_dead(editor, op, environment);
    }
}
