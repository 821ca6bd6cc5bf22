//! The folds of the `tensor` dialect.

use clave_ir::{Body, Constant, Folded, Op, Type, Value};
use clave_mlir::types::{DYNAMIC, Shaped, count_dynamic};

use super::{Mixed, TensorOp, is_same_slice, mixed};
use crate::inspect::Inspect;
use crate::linalg::Structured;

/// How many definitions a fold follows.
const MOST_STEPS: usize = 16;

fn index(value: i64) -> Folded {
    Folded::Constant(Constant::integer(Type::INDEX, value))
}

/// An extent is known if the type has it, or the operation that gave the tensor its shape.
pub(super) fn dimension(body: &Body, op: Op) -> Option<Folded> {
    let mut tensor = body.operands(op)[0];
    let position = usize::try_from(body.number(body.operands(op)[1])?).ok()?;
    for _ in 0..MOST_STEPS {
        let extents = body.extents(tensor);
        if *extents.get(position)? != DYNAMIC {
            return Some(index(extents[position]));
        }
        let source = body.defining_op(tensor)?;
        tensor = match TensorOp::of(body, source) {
            Some(
                TensorOp::Empty | TensorOp::Splat | TensorOp::Generate | TensorOp::ExtractSlice,
            ) => {
                let sizes = body.group(source, "sizes");
                return sizes.get(count_dynamic(&extents[..position])).copied().map(Folded::Value);
            }
            Some(TensorOp::Cast) => body.operands(source)[0],
            Some(TensorOp::Insert | TensorOp::InsertSlice) => body.operands(source)[1],
            _ => {
                let outputs = Structured::of(body, source)?.outputs(body);
                *outputs.get(body.results(source).position(tensor)?)?
            }
        };
    }
    None
}

pub(super) fn rank(body: &Body, op: Op) -> Option<Folded> {
    let shape = Shaped::of(body.type_of(body.operands(op)[0]))?.shape?;
    Some(index(shape.len() as i64))
}

pub(super) fn element(body: &Body, op: Op) -> Option<Folded> {
    let (&tensor, indices) = body.operands(op).split_first()?;
    if let Some(element) = body.splat_element(tensor) {
        return Some(Folded::Constant(element));
    }
    let source = body.defining_op(tensor)?;
    let operands = body.operands(source);
    let value = match TensorOp::of(body, source)? {
        TensorOp::Splat => operands[0],
        TensorOp::Insert if operands[2..] == *indices => operands[0],
        TensorOp::FromElements => operands[flat_position(body, tensor, indices)?],
        _ => return None,
    };
    Some(Folded::Value(value))
}

/// Where the element at constant `indices` stands among all of `tensor`.
fn flat_position(body: &Body, tensor: Value, indices: &[Value]) -> Option<usize> {
    let mut position = 0;
    for (&index, extent) in indices.iter().zip(body.extents(tensor)) {
        let index = body.number(index).filter(|index| (0..extent).contains(index))?;
        position = position * extent + index;
    }
    Some(position as usize)
}

/// `value`, if it has the type of the result of `op`.
pub(crate) fn if_same_type(body: &Body, op: Op, value: Value) -> Option<Folded> {
    (body.type_of(value) == body.type_of(body.result(op))).then_some(Folded::Value(value))
}

/// Whether a slice is all of `tensor`, in order.
fn is_whole(body: &Body, op: Op, tensor: Value) -> bool {
    let all_are = |group, numbers, number| {
        mixed(body, op, group, numbers).iter().all(|&item| item == Mixed::Number(number))
    };
    let sizes = body.numbers(op, "static_sizes");
    count_dynamic(&sizes) == 0
        && sizes == body.extents(tensor)
        && all_are("offsets", "static_offsets", 0)
        && all_are("strides", "static_strides", 1)
}

pub(super) fn extracted_slice(body: &Body, op: Op) -> Option<Folded> {
    let source = body.operands(op)[0];
    if is_whole(body, op, source) {
        return if_same_type(body, op, source);
    }
    let insertion = TensorOp::InsertSlice.defining(body, source)?;
    if !is_same_slice(body, op, insertion) {
        return None;
    }
    if_same_type(body, op, body.operands(insertion)[0])
}

pub(super) fn inserted_slice(body: &Body, op: Op) -> Option<Folded> {
    let &[source, destination, ..] = body.operands(op) else { return None };
    if is_whole(body, op, destination) {
        return if_same_type(body, op, source);
    }
    let extraction = TensorOp::ExtractSlice.defining(body, source)?;
    let puts_back =
        body.operands(extraction)[0] == destination && is_same_slice(body, op, extraction);
    puts_back.then_some(Folded::Value(destination))
}

/// A cast to the type that the value has, or had before the same kind of cast, does nothing.
pub(crate) fn cast(body: &Body, op: Op) -> Option<Folded> {
    let source = body.operands(op)[0];
    if let same @ Some(_) = if_same_type(body, op, source) {
        return same;
    }
    let earlier = body.defining_op(source).filter(|&it| body.opcode(it) == body.opcode(op))?;
    if_same_type(body, op, body.operands(earlier)[0])
}

/// Regrouping keeps the order of the elements, so only the fixed shape at its end matters.
pub(super) fn regrouping(body: &Body, op: Op) -> Option<Folded> {
    if count_dynamic(&body.extents(body.result(op))) > 0 {
        return None;
    }
    let source = body.operands(op)[0];
    if let same @ Some(_) = if_same_type(body, op, source) {
        return same;
    }
    let earlier = body.defining_op(source)?;
    match TensorOp::of(body, earlier)? {
        TensorOp::ExpandShape | TensorOp::CollapseShape => {
            if_same_type(body, op, body.operands(earlier)[0])
        }
        _ => None,
    }
}
