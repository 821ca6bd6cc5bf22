//! Tells the debugger which piece holds which part of a variable.

use std::ops::Range;

use clave_ir::{Attr, AttrKind, Editor, Op, Opcode, Position, Value, key};
use smallvec::SmallVec;

/// Gives each of `pieces` a copy of each record that declares the slot `alloca`, and erases the
/// originals.
pub(super) fn declare_fragments(
    editor: &mut Editor,
    alloca: Op,
    size: u64,
    pieces: impl Iterator<Item = (Range<u64>, Value)> + Clone,
) {
    let records = editor.weak_uses(editor.result(alloca)).map(|slot| editor.user_op(slot));
    let declares: SmallVec<[Op; 2]> =
        records.filter(|&op| editor.opcode(op) == Opcode::DebugDeclare).collect();
    for declare in declares {
        let operator = *editor.operator(declare);
        for (bytes, pointer) in pieces.clone() {
            let expression = operator.attributes.get(key::EXPRESSION);
            if let Some(expression) =
                expression.and_then(|expression| fragment(expression, bytes, size))
            {
                let operator = operator.with_attribute(key::EXPRESSION, expression);
                editor.create_like(declare, Position::Before(declare), operator, &[pointer], &[]);
            }
        }
        editor.discard(declare);
    }
}

/// The expression for some `bytes` of a slot of `size` bytes. Only a slot that is the variable, or
/// a fragment of it, can be divided.
fn fragment(expression: Attr, bytes: Range<u64>, size: u64) -> Option<Attr> {
    if bytes == (0..size) {
        return Some(expression);
    }
    let AttrKind::Tagged(tag, items) = expression.kind() else { return None };
    let word = Attr::text("DW_OP_LLVM_fragment");
    let bits = |bytes: u64| i64::try_from(bytes).ok()?.checked_mul(8);
    let (base, limit) = match *items {
        [] => (0, bits(size)?),
        [operator, base, limit] if operator == word => (base.as_int()?, limit.as_int()?),
        _ => return None,
    };
    let start = bits(bytes.start)?;
    let end = bits(bytes.end)?.min(limit);
    let items = [word, Attr::int(base.checked_add(start)?), Attr::int(end - start)];
    (start < end).then(|| Attr::new(AttrKind::Tagged(tag, &items)))
}
