//! The folds of the `vector` dialect.

use clave_ir::{Body, Constant, ConstantKind, Folded, Op};
use clave_mlir::types::{count_dynamic, is_vector};

use super::VectorOp;
use crate::inspect::Inspect;
use crate::tensor::folds::if_same_type;

/// How many insertions an extraction looks past.
const MOST_STEPS: usize = 16;

pub(super) fn broadcast(body: &Body, op: Op) -> Option<Folded> {
    let source = body.operands(op)[0];
    let ty = body.type_of(body.result(op));
    if ty.is_vector()
        && let Some(lane) = body.literal(source)
        && matches!(lane.kind, ConstantKind::Int(_) | ConstantKind::Float(_))
    {
        let kind = ConstantKind::Splat(lane.clone().into());
        let splat = if lane.is_zero() { Constant::zero(ty) } else { Constant { ty, kind } };
        return Some(Folded::Constant(splat));
    }
    if_same_type(body, op, source)
}

pub(super) fn extract(body: &Body, op: Op) -> Option<Folded> {
    let mut vector = body.operands(op)[0];
    let position = body.numbers(op, "static_position");
    if position.is_empty() {
        return if_same_type(body, op, vector);
    }
    for _ in 0..MOST_STEPS {
        if !is_vector(body.type_of(body.result(op)))
            && let Some(lane) = body.splat_element(vector)
        {
            return Some(Folded::Constant(lane));
        }
        let source = body.defining_op(vector)?;
        let operands = body.operands(source);
        match VectorOp::of(body, source)? {
            VectorOp::Broadcast => return if_same_type(body, op, operands[0]),
            VectorOp::Insert => {
                let written = body.numbers(source, "static_position");
                if count_dynamic(&position) + count_dynamic(&written) > 0 {
                    return None;
                }
                if written == position {
                    return if_same_type(body, op, operands[0]);
                }
                if written.iter().zip(&position).all(|(first, second)| first == second) {
                    return None;
                }
                vector = operands[1];
            }
            _ => return None,
        }
    }
    None
}

/// A part that has the type of the whole is the whole.
pub(super) fn whole_part(body: &Body, op: Op) -> Option<Folded> {
    if_same_type(body, op, body.operands(op)[0])
}

pub(super) fn transpose(body: &Body, op: Op) -> Option<Folded> {
    let mut source = body.operands(op)[0];
    let mut order = body.numbers(op, "permutation");
    if !order.is_sorted() {
        let earlier = VectorOp::Transpose.defining(body, source)?;
        let first = body.numbers(earlier, "permutation");
        order = order.iter().map(|&position| first[position as usize]).collect();
        source = body.operands(earlier)[0];
    }
    order.is_sorted().then_some(Folded::Value(source))
}
