//! Simplifies what depends on the counters of a loop.
//!
//! [`choices`] uncovers the counters that iterators hide in selects, [`comparisons`] decides the
//! tests that hold in every round, such as bounds checks, and [`widen`] removes extensions.

mod choices;
mod comparisons;
mod widen;

use clave_ir::Editor;

use super::{Evolution, Forest, SimpleLoop};
use crate::Environment;
use crate::analysis::Loop;
use crate::rewrite::{erase_if_dead, fold_constant_terminator, simplify_arguments};

/// The most operations of a loop that is examined.
const LARGEST_LOOP: usize = 600;

/// Works on `loops`, from the innermost. Returns whether a branch has gone, which voids the forest.
pub(super) fn simplify_counters(
    editor: &mut Editor,
    forest: &Forest,
    loops: &[Loop],
    environment: &dyn Environment,
) -> bool {
    let mut decided = Vec::new();
    // Inner loops go first, since widening one extends the counters of those around it.
    for &each in loops {
        let Some(subject) = SimpleLoop::new(editor, forest, each) else { continue };
        if editor.arguments(subject.header).is_empty() {
            continue;
        }
        let revision = editor.revision();
        if subject.ops(editor).nth(LARGEST_LOOP).is_none() {
            choices::resolve_choices(editor, &subject);
            let mut evolution = Evolution::new(subject, environment.layout());
            comparisons::decide_comparisons(editor, &mut evolution, &mut decided);
        }
        widen::widen_counters(editor, &subject, environment.layout());
        if editor.revision() != revision {
            remove_leftovers(editor, &subject, environment);
        }
    }
    let mut has_folded = false;
    for user in decided {
        has_folded |=
            !editor.is_erased(user) && fold_constant_terminator(editor, user, environment);
    }
    has_folded
}

fn remove_leftovers(editor: &mut Editor, subject: &SimpleLoop<'_>, environment: &dyn Environment) {
    for op in subject.ops(editor).collect::<Vec<_>>() {
        erase_if_dead(editor, op, environment);
    }
    // A widened counter is still passed to the narrow one, which nothing uses.
    simplify_arguments(editor, subject.header, environment);
}
