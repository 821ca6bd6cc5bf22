//! The rewrites that need no analysis: moves, casts, nested and empty borrow scopes, and ownership
//! of what is trivial.

use clave_generics::is_resolved_cast;
use clave_ir::{Editor, Op, Operator, User, Value};
use smallvec::SmallVec;

use crate::types::is_managed;
use crate::{Demand, Kind, OwnOp, operand_constraint};

pub(super) fn tidy(editor: &mut Editor) {
    // General passes leave alone whatever gives a value with a lifetime.
    let casts: Vec<Op> = editor.all_ops().filter(|&op| is_resolved_cast(editor, op)).collect();
    for cast in casts {
        // A block argument that forwards the result would end the operand, if that is a scope.
        let result = editor.result(cast);
        if Kind::of(editor, result) != Kind::Guaranteed || !is_handed_on(editor, result) {
            editor.replace_with_value(cast, editor.operands(cast)[0]);
        }
    }
    let dominators = editor.dominators();
    let ops = dominators.preorder().iter().flat_map(|&block| editor.ops(block));
    let ops: Vec<(Op, OwnOp)> = ops.filter_map(|op| Some((op, OwnOp::of(editor, op)?))).collect();
    for &(op, sort) in &ops {
        if !editor.is_erased(op) {
            simplify(editor, op, sort);
        }
    }
    for &(op, sort) in ops.iter().rev() {
        if !editor.is_erased(op) {
            erase_if_idle(editor, op, sort);
        }
    }
}

fn simplify(editor: &mut Editor, op: Op, sort: OwnOp) {
    let Some(&operand) = editor.operands(op).first() else { return };
    let kind = Kind::of(editor, operand);
    let keeps_type = editor
        .results(op)
        .first()
        .is_some_and(|result| editor.type_of(result) == editor.type_of(operand));
    match sort {
        OwnOp::Destroy | OwnOp::EndBorrow if kind == Kind::Trivial => editor.discard(op),
        OwnOp::Destroy => destroy_copy_first(editor, op),
        OwnOp::Move if keeps_type => editor.replace_with_value(op, operand),
        OwnOp::Copy if keeps_type && kind == Kind::Trivial => {
            editor.replace_with_value(op, operand)
        }
        OwnOp::LoadCopy if !is_managed(editor.type_of(editor.result(op))) => {
            editor.set_operator(
                op,
                Operator { opcode: OwnOp::Load.opcode(), ..*editor.operator(op) },
            );
        }
        // What is borrowed is live, so the copy need not keep the scope open.
        OwnOp::Copy | OwnOp::Unowned => {
            if let Some(scope) = OwnOp::defining(editor, operand, OwnOp::BeginBorrow) {
                editor.set_operand(op, 0, editor.operands(scope)[0]);
            }
        }
        // The outer scope covers all that the inner one does. A scope that is reborrowed has to
        // stay one.
        OwnOp::BeginBorrow if keeps_type && !is_handed_on(editor, editor.result(op)) => {
            discard_ends(editor, editor.result(op));
            editor.replace_with_value(op, operand);
        }
        _ => {}
    }
}

/// Swaps the destroy of an optional with that of its copy's payload, if one directly follows the
/// other. They release the same thing, so nothing changes but that the original now covers the
/// copy.
fn destroy_copy_first(editor: &mut Editor, second: Op) {
    let payload = editor.operands(second)[0];
    let source =
        |value, sort| OwnOp::defining(editor, value, sort).map(|op| editor.operands(op)[0]);
    if let Some(first) =
        editor.previous_op(second).filter(|&op| OwnOp::of(editor, op) == Some(OwnOp::Destroy))
        && let Some(original) =
            source(payload, OwnOp::Switch).and_then(|copy| source(copy, OwnOp::Copy))
        && editor.operands(first) == [original]
    {
        editor.set_operand(first, 0, payload);
        editor.set_operand(second, 0, original);
    }
}

/// Erases a projection that nothing uses, or a scope that is only ended.
fn erase_if_idle(editor: &mut Editor, op: Op, sort: OwnOp) {
    let is_end = |user| OwnOp::of(editor, user) == Some(OwnOp::EndBorrow);
    match sort {
        _ if sort.opens_scope() && editor.users(editor.result(op)).all(is_end) => {
            discard_ends(editor, editor.result(op));
            editor.discard(op);
        }
        OwnOp::Extract
        | OwnOp::Field
        | OwnOp::Load
        | OwnOp::Unowned
        | OwnOp::None
        | OwnOp::Tuple
        | OwnOp::Some
        | OwnOp::Destructure
            if !editor.has_used_result(op)
                && editor
                    .results(op)
                    .iter()
                    .all(|result| Kind::of(editor, result) != Kind::Owned) =>
        {
            editor.discard(op);
        }
        _ => {}
    }
}

fn discard_ends(editor: &mut Editor, scope: Value) {
    let is_end = |&user: &Op| OwnOp::of(editor, user) == Some(OwnOp::EndBorrow);
    let ends: SmallVec<[Op; 2]> = editor.users(scope).filter(is_end).collect();
    for end in ends {
        editor.discard(end);
    }
}

/// Whether anything but `own.end_borrow` ends `scope`.
fn is_handed_on(editor: &Editor, scope: Value) -> bool {
    editor.uses(scope).any(|slot| match editor.user(slot) {
        User::Argument(..) => true,
        User::Operand(op, index) => {
            OwnOp::of(editor, op).is_none()
                && operand_constraint(editor, op, index).guaranteed == Some(Demand::Consumed)
        }
    })
}
