//! Turns the debug records that place a variable in a slot into records of its values.

use clave_ir::{
    Attr, AttrKind, Editor, Flags, Op, Opcode, Operator, Position, Traits, Value, key, name,
};
use smallvec::SmallVec;

use super::Slot;

/// Replaces each record that places a variable in `slot` with one at each store, and one for each
/// of `arguments`.
pub(super) fn describe_values(
    editor: &mut Editor,
    slot: &Slot,
    arguments: impl Iterator<Item = Value> + Clone,
) {
    let records: SmallVec<[Op; 2]> =
        editor.weak_uses(slot.address).map(|slot| editor.user_op(slot)).collect();
    for record in records {
        let Some(operator) = value_record(editor.operator(record)) else { continue };
        let stored = |user| Some((user, editor.as_access(user)?.stored?));
        for (store, value) in
            editor.users(slot.address).filter_map(stored).collect::<SmallVec<[_; 8]>>()
        {
            editor.create_like(record, Position::Decorating(store), operator, &[value], &[]);
        }
        for argument in arguments.clone() {
            if let Some(at) = first_record_position(editor, argument) {
                editor.create_like(record, at, operator, &[argument], &[]);
            }
        }
        editor.discard(record);
    }
}

/// The record that says of a slot's content what `record` says of its address, if there is one.
fn value_record(record: &Operator) -> Option<Operator> {
    let words = record.attributes.get(key::EXPRESSION)?.items();
    let starts_with =
        |words: &[Attr], text| words.first().and_then(|word| word.as_name()) == Some(text);
    let is_dereferenced = starts_with(words, name!("DW_OP_deref"));
    let is_whole =
        |words: &[Attr]| words.is_empty() || starts_with(words, name!("DW_OP_LLVM_fragment"));
    match record.opcode {
        _ if record.flags.contains(Flags::ARGUMENT_LIST)
            || !is_whole(&words[usize::from(is_dereferenced)..]) =>
        {
            None
        }
        Opcode::DebugDeclare => Some(Operator { opcode: Opcode::DebugValue, ..*record }),
        Opcode::DebugValue if is_dereferenced => Some(record.with_attribute(
            key::EXPRESSION,
            Attr::new(AttrKind::Tagged(name!("DIExpression"), &words[1..])),
        )),
        _ => None,
    }
}

/// The place before all other records in the block of `argument`. None may stand before a pad.
fn first_record_position(editor: &Editor, argument: Value) -> Option<Position> {
    let host = editor
        .ops(editor.defining_block(argument)?)
        .find(|&op| !editor.opcode(op).is(Traits::PAD))?;
    Some(editor.decorations(host).next().map_or(Position::Decorating(host), Position::Before))
}
