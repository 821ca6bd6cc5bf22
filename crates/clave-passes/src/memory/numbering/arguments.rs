//! Merges the arguments of a block that always hold the same value.

use std::hash::{Hash, Hasher};

use clave_ir::{Block, Editor, Value};
use hashbrown::HashTable;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::analysis::has_plain_arguments;

/// Replaces each argument of `block` that gets the same values as an earlier one.
pub(super) fn merge_equal_arguments(editor: &mut Editor, block: Block) {
    let count = editor.arguments(block).len();
    if count < 2 || !has_plain_arguments(editor, block) {
        return;
    }
    let mut distinct = HashTable::<(u64, usize)>::with_capacity(count);
    let mut kept = SmallVec::<[bool; 16]>::new();
    for index in 0..count {
        let mut hasher = FxHasher::default();
        for input in inputs(editor, block, index) {
            input.hash(&mut hasher);
        }
        let hash = hasher.finish();
        let same = |entry: &(u64, usize)| {
            entry.0 == hash && inputs(editor, block, entry.1).eq(inputs(editor, block, index))
        };
        let (_, first) =
            *distinct.entry(hash, same, |entry| entry.0).or_insert((hash, index)).get();
        let first = editor.arguments(block)[first];
        let argument = editor.arguments(block)[index];
        let merges = first != argument && editor.argument_details(first) == Default::default();
        if merges {
            editor.replace_all_uses(argument, first);
        }
        kept.push(!merges);
    }
    let mut kept = kept.into_iter();
    editor.retain_arguments(block, |_, _| kept.next() == Some(true));
}

/// What each edge gives the argument at `index`, with `None` for the argument itself.
fn inputs(editor: &Editor, block: Block, index: usize) -> impl Iterator<Item = Option<Value>> {
    let argument = editor.arguments(block)[index];
    editor.incoming(block).map(move |edge| {
        Some(editor.edge_arguments(edge)[index]).filter(|&input| input != argument)
    })
}
