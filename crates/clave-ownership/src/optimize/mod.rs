//! Removes needless copies, borrow scopes and moves.
//!
//! Every rewrite keeps the point at which each object loses its last owner. So destructors run
//! exactly when they did, and no rewrite needs to know what they do.

mod borrow;
mod join;
mod survey;
mod tidy;

use clave_ir::Editor;
use clave_passes::{Environment, Pass, Reach};
use survey::Survey;

use crate::{has_generic_values, uses_ownership};

/// One rewrite makes room for another, but rarely more than twice in a row.
const MOST_ROUNDS: usize = 6;

/// The pass that removes needless copies, borrow scopes and moves.
pub static OPTIMIZE: Pass = Pass {
    names: &["own-optimize"],
    summary: "Removes the copies, borrow scopes and moves that ownership shows to be needless.",
    reach: Reach::Function,
    run: optimize,
};

fn optimize(editor: &mut Editor, environment: &dyn Environment) {
    // Two fields that differ in generic code may be one when it is specialized.
    if !uses_ownership(editor) || has_generic_values(editor) {
        return;
    }
    tidy::tidy(editor);
    for _ in 0..MOST_ROUNDS {
        environment.poll();
        let start = editor.revision();
        // Joining goes first, since a borrow in place of a copy would tie the original down.
        for rewrite in [join::join_copies, borrow::borrow_for_copies] {
            let Some(mut survey) = Survey::new(editor) else { return };
            let before = editor.revision();
            rewrite(editor, &mut survey);
            if editor.revision() != before {
                tidy::tidy(editor);
            }
        }
        if editor.revision() == start {
            return;
        }
    }
}
