//! Peephole optimization: `instsimplify`, `instcombine` and `canonicalize`.
//!
//! All three are one driver that visits each operation after those that it uses, and again whenever
//! its operands change. Most rewrites are one-line rules in `tables`. The other modules hold those
//! that need more than a pattern.

mod addresses;
mod branches;
mod buffers;
mod byte_swap;
mod choices;
mod conditions;
mod denormals;
mod driver;
mod expect;
mod floats;
mod intrinsics;
mod library;
mod loads;
mod overflow;
mod reassociate;
mod structured;
pub(crate) mod tables;
#[cfg(test)]
mod tests;
mod transfers;

use clave_ir::{Editor, Opcode};
pub use denormals::fence_denormals;
use driver::{Combiner, Scope};
pub use expect::lower_expect;
pub use intrinsics::lower_constant_intrinsics;
pub use reassociate::reassociate;

use crate::Environment;
use crate::rewrite::{merge_into_predecessor, remove_unreachable_blocks, simplify_arguments};

/// How often `canonicalize` goes over a body at most.
const MAX_ROUNDS: usize = 8;

/// Folds operations to constants and to values that exist, and erases the dead ones.
pub fn instsimplify(editor: &mut Editor, environment: &dyn Environment) {
    let dominators = editor.dominators();
    Combiner::new(editor, environment, Scope::Folds).run(dominators.reverse_postorder());
}

/// Rewrites operations into cheaper and canonical forms. It keeps every block and edge.
pub fn instcombine(editor: &mut Editor, environment: &dyn Environment) {
    let dominators = editor.dominators();
    Combiner::new(editor, environment, Scope::Values(&dominators))
        .run(dominators.reverse_postorder());
}

/// Like [`instcombine`], but also folds branches, structured control flow and buffers, and lets
/// dialects rewrite their own operations.
pub fn canonicalize(editor: &mut Editor, environment: &dyn Environment) {
    remove_unreachable_blocks(editor);
    for _ in 0..MAX_ROUNDS {
        let blocks = editor.all_blocks();
        Combiner::new(editor, environment, Scope::Structure).run(&blocks);
        if !tidy_blocks(editor, environment) {
            break;
        }
    }
}

/// Cleans up after folded branches. Returns whether that may let more operations fold.
fn tidy_blocks(editor: &mut Editor, environment: &dyn Environment) -> bool {
    let removed = remove_unreachable_blocks(editor);
    let mut changed = false;
    for block in editor.all_blocks() {
        if editor.region_of(block).is_some() && !editor.is_entry(block) {
            changed |= simplify_arguments(editor, block, environment);
            merge_into_predecessor(editor, block);
        }
    }
    changed
        || removed
        || editor.all_ops().any(|op| {
            editor.opcode(op) == Opcode::ExecuteRegion && structured::is_straight(editor, op)
        })
}
