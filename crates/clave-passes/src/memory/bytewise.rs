//! Loads that stand for a part of a copy.
//!
//! A copy moves each byte by itself, while one poison byte makes a whole loaded scalar poison. So a
//! scalar that carries copied bytes is loaded as a vector of bytes, frozen, and cast. Back ends
//! make one plain load of that. A pointer is loaded as it is, since a cast would lose its
//! provenance.
//!
//! Such a load and its freeze have a mark. It says that only the poison of single bytes has to be
//! stopped: a value that was stored as a whole can be used as it is.

use clave_ir::{
    Attr, Body, DataLayout, Editor, Name, Op, Opcode, Operator, Position, Type, TypeKind, User,
    Value, name,
};
use smallvec::{SmallVec, smallvec};

/// Through how many selects and block arguments a value is followed.
const MERGE_BUDGET: usize = 8;

fn mark() -> Name {
    name!("$copied")
}

/// Whether the load or freeze `op` has the mark.
#[inline]
pub(crate) fn is_copied(body: &Body, op: Op) -> bool {
    let attributes = body.operator(op).attributes;
    !attributes.is_empty() && attributes.has(mark())
}

/// `operator` with the mark.
pub(super) fn copied(operator: Operator) -> Operator {
    operator.with_attribute(mark(), Attr::UNIT)
}

/// Makes the marked `load` give its scalar directly, until it is [guarded](guard) again.
pub(super) fn unguard(editor: &mut Editor, load: Op) {
    let only_user = |op: Op, opcode| {
        let user = editor.user_op(editor.single_use(editor.result(op))?);
        (editor.opcode(user) == opcode).then_some(user)
    };
    let Some(freeze) = only_user(load, Opcode::Freeze).filter(|&op| is_copied(editor, op)) else {
        return;
    };
    let Some(cast) = only_user(freeze, Opcode::Bitcast) else { return };
    let value = editor.result(load);
    editor.set_type(value, editor.type_of(editor.result(cast)));
    editor.replace_with_value(cast, value);
    editor.discard(freeze);
}

/// Keeps the poison in one byte of the marked `load` from the others, if any can be seen apart.
pub(super) fn guard(editor: &mut Editor, load: Op, layout: DataLayout) {
    let value = editor.result(load);
    let ty = editor.type_of(value);
    if ty.scalar() == Type::I8 && ty.is_vector() || ty.scalar().is_pointer() {
        return;
    }
    let size = layout.store_size(ty).unwrap_or(1);
    if size == 1 || is_used_whole(editor, value) {
        let operator = *editor.operator(load);
        let attributes = operator.attributes.without(mark());
        return editor.set_operator(load, Operator { attributes, ..operator });
    }
    let bytes =
        Type::new(TypeKind::Vector { element: Type::I8, length: size as u32, scalable: false });
    let placeholder = editor.poison(bytes);
    let freeze = editor.create(
        Position::After(load),
        copied(Opcode::Freeze.into()),
        &[placeholder],
        &[bytes],
    );
    let cast =
        editor.compute(Position::After(freeze), Opcode::Bitcast, &[editor.result(freeze)], ty);
    editor.replace_all_uses(value, cast);
    editor.set_type(value, bytes);
    editor.set_operand(freeze, 0, value);
}

/// Whether `value` goes only into operations that stand for no copy and no narrower load.
fn is_used_whole(editor: &Editor, value: Value) -> bool {
    let mut values: SmallVec<[Value; MERGE_BUDGET]> = smallvec![value];
    let mut done = 0;
    while let Some(&value) = values.get(done) {
        done += 1;
        for slot in editor.uses(value) {
            let merge = match editor.user(slot) {
                User::Argument(edge, index) => editor.arguments(editor.edge_target(edge))[index],
                User::Operand(op, _) if editor.opcode(op) == Opcode::Select => editor.result(op),
                User::Operand(op, _) if may_take_apart(editor.opcode(op)) => return false,
                User::Operand(..) => continue,
            };
            if !values.contains(&merge) {
                if values.len() == MERGE_BUDGET {
                    return false;
                }
                values.push(merge);
            }
        }
    }
    true
}

fn may_take_apart(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Store
            | Trunc
            | LShr
            | Freeze
            | Bitcast
            | IntToPointer
            | ExtractElement
            | InsertElement
            | Yield
            | Condition
            | For
            | While
    )
}

/// The value that the `cast` of a marked freeze gives back, if the bytes came from one.
pub(crate) fn stored_whole(body: &Body, cast: Op) -> Option<Value> {
    let operand_of = |op: Op, opcode| {
        body.defining_op(body.operands(op)[0]).filter(|&inner| body.opcode(inner) == opcode)
    };
    let freeze = operand_of(cast, Opcode::Freeze).filter(|&op| is_copied(body, op))?;
    let whole = body.operands(operand_of(freeze, Opcode::Bitcast)?)[0];
    (body.type_of(whole) == body.type_of(body.result(cast))).then_some(whole)
}
