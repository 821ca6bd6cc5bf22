//! Prepares a function for a call that returns twice, such as `setjmp`.
//!
//! The register allocator reuses the place of a value after its last use, but `longjmp` may come
//! back from later still. So each such call ends its block, and no value outlives a block: it goes
//! to a slot of its own.

use clave_ir::{
    Align, Block, Body, Declarations, Editor, Op, Opcode, Operator, Position, Value, name,
};

use super::rewrite::new_slot;
use crate::translate::is_fixed_slot;

/// Whether `op` is a call that may return more than once.
pub(crate) fn returns_twice(body: &Body, op: Op, declarations: &dyn Declarations) -> bool {
    let Some(call) = body.as_call(op) else { return false };
    let attribute = name!("returns_twice");
    let callee = call.symbol.and_then(|symbol| declarations.declaration(symbol));
    call.operator.attributes.of_function().has(attribute)
        || callee.is_some_and(|callee| callee.has(attribute))
}

pub(super) fn keep_values_in_memory(editor: &mut Editor, declarations: &dyn Declarations) {
    let ops: Vec<Op> = editor.all_ops().collect();
    let entry = editor.entry().expect("a function with code has an entry");
    for &op in ops.iter().rev() {
        if is_fixed_slot(editor, op) {
            editor.place(op, Position::Start(entry));
        }
    }
    for &op in &ops {
        if editor.opcode(op) == Opcode::Invoke {
            // Its result gets a block in which to be stored.
            editor.split_edge(editor.edges(op).get(0));
        } else if returns_twice(editor, op, declarations)
            && let (Some(block), Some(next)) = (editor.block_of(op), editor.next_op(op))
        {
            let rest = editor.split_block(next);
            editor.jump(block, rest, &[]);
        }
    }
    for block in editor.all_blocks() {
        for argument in editor.arguments(block).to_vec() {
            demote(editor, argument, block, start_of(editor, block));
        }
        for op in editor.ops(block).collect::<Vec<_>>() {
            let Some(result) = editor.results(op).first() else { continue };
            if let Some(normal) = editor.edges(op).first() {
                let home = editor.edge_target(normal);
                demote(editor, result, home, Position::Start(home));
            } else if !is_fixed_slot(editor, op) {
                demote(editor, result, block, Position::After(op));
            }
        }
    }
}

fn start_of(editor: &Editor, block: Block) -> Position {
    match editor.first_op(block) {
        Some(pad) if editor.opcode(pad) == Opcode::LandingPad => Position::After(pad),
        _ => Position::Start(block),
    }
}

/// Stores `value` at `definition`, and loads it for each use outside `home`.
fn demote(editor: &mut Editor, value: Value, home: Block, definition: Position) {
    let is_outside = |&slot: &_| editor.block_of(editor.user_op(slot)) != Some(home);
    let uses: Vec<_> = editor.uses(value).filter(is_outside).collect();
    if uses.is_empty() {
        return;
    }
    let ty = editor.type_of(value);
    let slot = new_slot(editor, ty);
    editor.create(
        definition,
        Operator::new(Opcode::Store).with_align(Align::ONE),
        &[value, slot],
        &[],
    );
    for used in uses {
        let before = Position::Before(editor.user_op(used));
        let copy =
            editor.compute(before, Operator::new(Opcode::Load).with_align(Align::ONE), &[slot], ty);
        editor.set_use(used, copy);
    }
}
