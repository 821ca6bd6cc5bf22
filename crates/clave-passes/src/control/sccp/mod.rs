//! Sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! The solver assumes that no block runs and no value varies until it finds otherwise. What it
//! believes on the way may be wrong, so the code changes only once it has finished.

mod solver;

use clave_ir::{Block, Editor, Value};
use solver::{State, solve};

use crate::Environment;
use crate::rewrite::{
    erase_if_unused, fold_constant_terminator, remove_trivial_arguments, remove_unreachable_blocks,
};

/// Replaces the values that are constant on all paths that can run, and removes the other paths.
pub fn sccp(editor: &mut Editor, environment: &dyn Environment) {
    let (states, blocks) = solve(editor, environment);
    let mut joins: Vec<Block> = Vec::new();
    for (state, value) in states.into_iter().zip((0..).map(Value::from_u32)) {
        if let State::Constant(constant) = state {
            editor.replace_all_uses(value, constant);
            match editor.defining_op(value) {
                Some(_) => _ = erase_if_unused(editor, value, environment),
                None => joins.extend(editor.defining_block(value)),
            }
        }
    }
    let mut folded = false;
    for block in blocks {
        folded |= editor
            .terminator(block)
            .is_some_and(|op| fold_constant_terminator(editor, op, environment));
    }
    if folded {
        remove_unreachable_blocks(editor);
    }
    joins.dedup();
    for block in joins {
        remove_trivial_arguments(editor, block);
    }
}
