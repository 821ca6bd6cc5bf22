//! Removing block arguments that choose nothing, or that nothing uses.

use clave_ir::{Block, ConstantKind, Editor, Value};
use smallvec::SmallVec;

use super::erase_if_unused;
use crate::Environment;
use crate::analysis::has_plain_arguments;

/// Replaces each argument of `block` that gets one value on all edges with that value. Returns whether any went.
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
    let (changed, mut replaced) = (replaced.contains(&true), replaced.into_iter());
    if changed {
        editor.retain_arguments(block, |_, _| replaced.next() == Some(false));
    }
    changed
}

/// Removes the trivial and the unused arguments of `block`, and erases the operations that only those needed. Returns
/// whether any went.
#[inline]
pub fn simplify_arguments(editor: &mut Editor, block: Block, environment: &dyn Environment) -> bool {
    !editor.arguments(block).is_empty()
        && remove_trivial_arguments(editor, block) | remove_unused_arguments(editor, block, environment)
}

fn remove_unused_arguments(editor: &mut Editor, block: Block, environment: &dyn Environment) -> bool {
    let arguments = editor.arguments(block);
    if arguments.iter().all(|&argument| editor.is_used(argument)) || !has_plain_arguments(editor, block) {
        return false;
    }
    let pairs = editor.incoming(block).flat_map(|edge| editor.edge_arguments(edge).iter().zip(arguments));
    let inputs: SmallVec<[Value; 8]> = pairs.filter(|pair| !editor.is_used(*pair.1)).map(|pair| *pair.0).collect();
    editor.retain_arguments(block, Editor::is_used);
    for input in inputs {
        erase_if_unused(editor, input, environment);
    }
    true
}

/// The one value that the argument at `index` can have.
///
/// An undefined input may be taken for a constant one. It may not be taken for a computed one, which could be poison or
/// not dominate the block.
fn only_input(editor: &Editor, block: Block, index: usize) -> Option<Value> {
    let argument = editor.arguments(block)[index];
    let freedom = |value| match editor.as_constant(value)?.kind {
        ConstantKind::Poison => Some(2),
        ConstantKind::Undef => Some(1),
        ConstantKind::Int(_) | ConstantKind::Float(_) | ConstantKind::Zero | ConstantKind::Symbol(_) => Some(0),
        _ => None,
    };
    let mut only = None;
    for edge in editor.incoming(block) {
        let input = *editor.edge_arguments(edge).get(index)?;
        match only {
            _ if input == argument || only == Some(input) => {}
            None => only = Some(input),
            Some(other) => match freedom(input)?.cmp(&freedom(other)?) {
                std::cmp::Ordering::Less => only = Some(input),
                std::cmp::Ordering::Equal => return None,
                std::cmp::Ordering::Greater => {}
            },
        }
    }
    only
}
