//! Removing block arguments that choose nothing, or that nothing uses.

use clave_ir::{Block, Editor, Value};
use smallvec::SmallVec;

use super::erase_if_unused;
use crate::Environment;
use crate::analysis::{common_value, has_plain_arguments};

/// Replaces each argument of `block` that gets one value on all edges with that value. Returns
/// whether any went.
///
/// It erases no operation, so it is safe while a caller holds handles to some.
pub fn remove_trivial_arguments(editor: &mut Editor, block: Block) -> bool {
    let mut replaced: SmallVec<[bool; 16]> = SmallVec::new();
    for index in 0..editor.arguments(block).len() {
        let value = only_input(editor, block, index);
        if let Some(value) = value {
            if !replaced.contains(&true) && !has_plain_arguments(editor, block) {
                return false;
            }
            editor.replace_all_uses(editor.arguments(block)[index], value);
        }
        replaced.push(value.is_some());
    }
    let changed = replaced.contains(&true);
    let mut replaced = replaced.into_iter();
    if changed {
        editor.retain_arguments(block, |_, _| replaced.next() == Some(false));
    }
    changed
}

/// Removes the trivial and the unused arguments of `block`, and erases the operations that only
/// those needed. Returns whether any went.
#[inline]
pub fn simplify_arguments(
    editor: &mut Editor,
    block: Block,
    environment: &dyn Environment,
) -> bool {
    !editor.arguments(block).is_empty()
        && remove_trivial_arguments(editor, block)
            | remove_unused_arguments(editor, block, environment)
}

fn remove_unused_arguments(
    editor: &mut Editor,
    block: Block,
    environment: &dyn Environment,
) -> bool {
    let arguments = editor.arguments(block);
    if arguments.iter().all(|&argument| editor.is_used(argument))
        || !has_plain_arguments(editor, block)
    {
        return false;
    }
    let pairs =
        editor.incoming(block).flat_map(|edge| editor.edge_arguments(edge).iter().zip(arguments));
    let inputs: SmallVec<[Value; 8]> =
        pairs.filter(|pair| !editor.is_used(*pair.1)).map(|pair| *pair.0).collect();
    editor.retain_arguments(block, Editor::is_used);
    for input in inputs {
        erase_if_unused(editor, input, environment);
    }
    true
}

/// The one value that the argument at `index` can have.
fn only_input(editor: &Editor, block: Block, index: usize) -> Option<Value> {
    let argument = editor.arguments(block)[index];
    let mut only = None;
    for edge in editor.incoming(block) {
        let input = *editor.edge_arguments(edge).get(index)?;
        if input != argument {
            only = Some(common_value(editor, only.unwrap_or(input), input)?);
        }
    }
    only
}
