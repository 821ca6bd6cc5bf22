//! Merges the arguments of a block that always hold the same value.

use std::hash::{Hash, Hasher};

use clave_ir::{Block, Editor, Value};
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use hashbrown::HashTable;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use crate::analysis::has_plain_arguments;

/// The most arguments that a block may have, for each to be compared with the others.
const MOST_ARGUMENTS: usize = 48;
/// How often classes of arguments are split, before all are left as they are.
const MOST_SWEEPS: usize = 8;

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

/// Merges the arguments that are equal only because others are, round a loop.
///
/// All arguments of a block that have one type start as one class, which is split until its
/// members get inputs of the same classes on each edge.
pub(super) fn merge_equal_cycles(editor: &mut Editor, order: &[Block]) {
    let is_candidate = |&block: &Block| {
        (2..=MOST_ARGUMENTS).contains(&editor.arguments(block).len())
            && has_plain_arguments(editor, block)
    };
    let blocks: Vec<Block> = order.iter().copied().filter(is_candidate).collect();
    let mut leaders: SecondaryMap<Value, PackedOption<Value>> = SecondaryMap::new();
    for &block in &blocks {
        let arguments = editor.arguments(block);
        let is_plain = |argument| editor.argument_details(argument) == Default::default();
        for (index, &argument) in arguments.iter().enumerate() {
            let is_alike = |&&other: &&Value| {
                editor.type_of(other) == editor.type_of(argument) && is_plain(other)
            };
            if is_plain(argument)
                && let Some(&leader) = arguments[..index].iter().find(is_alike)
            {
                leaders[argument] = leader.into();
            }
        }
    }
    let mut sweeps = 0;
    while blocks.iter().filter(|&&block| split_classes(editor, block, &mut leaders)).count() > 0 {
        sweeps += 1;
        if sweeps == MOST_SWEEPS {
            return;
        }
    }
    for block in blocks {
        for argument in SmallVec::<[Value; 16]>::from(editor.arguments(block)) {
            if let Some(leader) = leaders[argument].expand() {
                editor.replace_all_uses(argument, leader);
            }
        }
        editor.retain_arguments(block, |_, argument| leaders[argument].is_none());
    }
}

/// Takes the arguments of `block` whose inputs differ from their leader's out of its class. Returns
/// whether there were any.
fn split_classes(
    editor: &Editor,
    block: Block,
    leaders: &mut SecondaryMap<Value, PackedOption<Value>>,
) -> bool {
    let arguments = editor.arguments(block);
    let class = |value: Value| leaders[value].expand().unwrap_or(value);
    let mut moved: SmallVec<[(Value, Option<Value>); 8]> = SmallVec::new();
    for (index, &argument) in arguments.iter().enumerate().filter(|it| leaders[*it.1].is_some()) {
        let agrees = |&other: &usize| {
            class(arguments[other]) == class(argument)
                && editor.incoming(block).all(|edge| {
                    class(editor.edge_arguments(edge)[other])
                        == class(editor.edge_arguments(edge)[index])
                })
        };
        let leader = (0..index).find(agrees).map(|other| arguments[other]);
        if leader != leaders[argument].expand() {
            moved.push((argument, leader));
        }
    }
    for &(argument, leader) in &moved {
        leaders[argument] = leader.into();
    }
    !moved.is_empty()
}

/// What each edge gives the argument at `index`, with `None` for the argument itself.
fn inputs(editor: &Editor, block: Block, index: usize) -> impl Iterator<Item = Option<Value>> {
    let argument = editor.arguments(block)[index];
    editor.incoming(block).map(move |edge| {
        Some(editor.edge_arguments(edge)[index]).filter(|&input| input != argument)
    })
}
