//! Folds and canonicalizations of `memref.dim`, `memref.rank` and `memref.cast`.

use clave_ir::{Body, Constant, Editor, Folded, Op, Opcode, Type, TypeKind, User, Value};
use smallvec::SmallVec;

/// An extent is known if the type has it, or if the buffer's allocation is at hand.
pub(super) fn fold_dim(body: &Body, op: Op, operands: &[Option<&Constant>]) -> Option<Folded> {
    let buffer = body.operands(op)[0];
    let index = usize::try_from(operands[1]?.as_int()?.to_i64()?).ok()?;
    let shape = ranked_shape(body, buffer)?;
    if let Some(extent) = *shape.get(index)? {
        return Some(Folded::Constant(Constant::integer(Type::INDEX, extent.try_into().ok()?)));
    }
    let allocation = body.defining_op(buffer)?;
    let is_allocation =
        matches!(body.opcode(allocation), Opcode::MemRefAlloc | Opcode::MemRefAlloca);
    let position = shape[..index].iter().filter(|extent| extent.is_none()).count();
    if !is_allocation {
        return None;
    }
    body.operands(allocation).get(position).map(|&size| Folded::Value(size))
}

/// Asks the source of a cast, which may know more than its result.
pub(super) fn canonicalize_dim(editor: &mut Editor, op: Op) {
    let Some(source) = cast_source(editor, editor.operands(op)[0]) else { return };
    let index = editor.as_int(editor.operands(op)[1]);
    let is_in_range = |shape: &[_]| {
        index.is_none_or(|index| index.to_u64().is_some_and(|at| at < shape.len() as u64))
    };
    if ranked_shape(editor, source).is_some_and(|shape| !shape.is_empty() && is_in_range(shape)) {
        editor.set_operand(op, 0, source);
    }
}

/// A cast to the type that the buffer has, or had before the last cast, does nothing.
pub(super) fn fold_cast(body: &Body, op: Op, _: &[Option<&Constant>]) -> Option<Folded> {
    let source = body.operands(op)[0];
    let ty = body.type_of(body.result(op));
    let mut earlier = std::iter::once(source).chain(cast_source(body, source));
    earlier.find(|&buffer| body.type_of(buffer) == ty).map(Folded::Value)
}

/// Lets loads, stores and deallocations use the source, since they take any shape and layout of one
/// rank.
pub(super) fn canonicalize_cast(editor: &mut Editor, op: Op) {
    let source = editor.operands(op)[0];
    let result = editor.result(op);
    if ranked_shape(editor, source).is_none() {
        return;
    }
    let takes_any_shape = |user| match user {
        User::Operand(user, 0) => {
            matches!(editor.opcode(user), Opcode::MemRefLoad | Opcode::MemRefDealloc)
        }
        User::Operand(user, 1) => editor.opcode(user) == Opcode::MemRefStore,
        _ => false,
    };
    let slots: SmallVec<[_; 8]> =
        editor.uses(result).filter(|&slot| takes_any_shape(editor.user(slot))).collect();
    for slot in slots {
        editor.set_use(slot, source);
    }
}

pub(super) fn fold_rank(body: &Body, op: Op, _: &[Option<&Constant>]) -> Option<Folded> {
    let rank = ranked_shape(body, body.operands(op)[0])?.len();
    Some(Folded::Constant(Constant::integer(Type::INDEX, rank as i64)))
}

fn ranked_shape(body: &Body, buffer: Value) -> Option<&'static [Option<u64>]> {
    if let TypeKind::MemRef { shape, .. } = body.type_of(buffer).kind() {
        Some(shape)
    } else {
        None
    }
}

/// What `buffer` is a cast of.
fn cast_source(body: &Body, buffer: Value) -> Option<Value> {
    body.defining_op(buffer)
        .filter(|&op| body.opcode(op).info().mlir == "memref.cast")
        .map(|op| body.operands(op)[0])
}
