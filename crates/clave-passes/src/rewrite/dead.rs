//! Erasing operations that nothing needs, together with those that only they needed.

use clave_ir::{Editor, Op, Value};
use smallvec::SmallVec;

use super::salvage_debug_values;
use crate::Environment;
use crate::analysis::is_removable_if_unused;

/// Whether `op` stands in a block, has no used result, and does nothing else that can be observed.
#[inline]
pub fn is_trivially_dead(editor: &Editor, op: Op, environment: &dyn Environment) -> bool {
    !editor.has_used_result(op)
        && editor.block_of(op).is_some()
        && is_removable_if_unused(editor, op, environment)
}

/// Erases `op` if it is trivially dead, and then whatever dies with it. Returns whether it was.
#[inline]
pub fn erase_if_dead(editor: &mut Editor, op: Op, environment: &dyn Environment) -> bool {
    let dead = is_trivially_dead(editor, op, environment);
    if dead {
        erase_with_operands(editor, op, environment);
    }
    dead
}

/// Erases the operation that defines `value` if it is trivially dead, and then whatever dies with
/// it.
#[inline]
pub fn erase_if_unused(editor: &mut Editor, value: Value, environment: &dyn Environment) -> bool {
    editor.defining_op(value).is_some_and(|op| erase_if_dead(editor, op, environment))
}

/// Erases `op`, whatever its effects, and then every operation that this leaves trivially dead.
pub fn erase_with_operands(editor: &mut Editor, op: Op, environment: &dyn Environment) {
    let mut suspects: SmallVec<[Op; 16]> = SmallVec::new();
    let mut dead = Some(op);
    while let Some(op) = dead {
        suspects.extend(editor.inputs(op).filter_map(|input| editor.defining_op(input)));
        if !editor.regions(op).is_empty() {
            let inputs = editor.nested_ops(op).flat_map(|nested| editor.inputs(nested));
            suspects.extend(inputs.filter_map(|input| editor.defining_op(input)));
        }
        salvage_debug_values(editor, op, environment);
        editor.discard(op);
        dead = std::iter::from_fn(|| suspects.pop())
            .find(|&suspect| is_trivially_dead(editor, suspect, environment));
    }
}
