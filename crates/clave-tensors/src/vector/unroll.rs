//! Reduces operations of the `vector` dialect to simpler ones of it: transfers to one dimension,
//! printing to single numbers, and `vector.mask` to the operation inside.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Attr, Opcode, Operator, Predicate, Type, Value};
use clave_mlir::affine::AffineMap;
use clave_mlir::attributes::int_array;
use clave_mlir::types::{DYNAMIC, Extents, is_tensor, is_vector, with_element};

use super::lower::rows::{MOST_LANES, length};
use super::rules::part_type;
use super::transfer::{Transfer, flags, mask_dimensions, mask_type};
use super::{PUNCTUATION, VectorOp};
use crate::bufferization::NOT_BUFFERIZED;
use crate::combining::{combiner, identity};
use crate::emit::{Emit, MALFORMED, Outcome};
use crate::inspect::{Inspect, extents, points, with_extents};
use crate::operation::{group_sizes, operator, with_properties};

pub(crate) fn unroll(emitter: &mut Emitter<'_>) -> Outcome {
    match VectorOp::of(emitter, emitter.op) {
        Some(VectorOp::Mask) => unmask(emitter),
        Some(VectorOp::TransferRead | VectorOp::TransferWrite) => transfer(emitter),
        Some(VectorOp::Print) => print(emitter),
        _ => Ok(()),
    }
}

/// The dimensions of `ty` but the last, if they are fixed and not too many to write out.
fn outer_extents(ty: Type) -> Outcome<Extents> {
    let mut outer = extents(ty);
    outer.pop();
    let rows =
        outer.iter().try_fold(1i64, |rows, &length| rows.checked_mul(length).filter(|&it| it > 0));
    match rows {
        Some(..=MOST_LANES) => Ok(outer),
        _ => Err("its vector has too many rows, or a number that is not fixed"),
    }
}

fn at_position(kind: VectorOp, position: &[i64]) -> Operator {
    operator(kind, &[("static_position", int_array(Type::I64, position.iter().copied()))])
}

fn extract(emitter: &mut Emitter<'_>, vector: Value, position: &[i64]) -> Value {
    if position.is_empty() {
        return vector;
    }
    let ty = part_type(emitter.type_of(vector), &emitter.extents(vector)[position.len()..]);
    emitter.emit(at_position(VectorOp::Extract, position), &[vector], ty)
}

fn broadcast(emitter: &mut Emitter<'_>, value: Value, ty: Type) -> Value {
    emitter.emit(Opcode::from(VectorOp::Broadcast), &[value], ty)
}

/// Transfers each row by itself, if it starts within the bounds.
fn transfer(emitter: &mut Emitter<'_>) -> Outcome {
    let transfer = Transfer::of(emitter, emitter.op).ok_or(MALFORMED)?;
    let Transfer { base, ty, map, .. } = transfer;
    if map.results().len() < 2 || is_vector(emitter.element(base)) {
        return Ok(());
    }
    if is_tensor(emitter.type_of(base)) {
        return Err(NOT_BUFFERIZED);
    }
    let outer = outer_extents(ty)?;
    let row_type = with_extents(ty, &extents(ty)[outer.len()..]);
    let mask = transfer.mask.map(|mask| in_vector_order(emitter, mask, map, ty));
    let row_properties = [
        ("permutation_map", AffineMap::new(map.dimensions(), 0, [map.result(outer.len())]).into()),
        ("in_bounds", flags([transfer.in_bounds[outer.len()]])),
    ];
    let row_operator = with_properties(*emitter.operator(emitter.op), &row_properties);
    let mut result = transfer.padding.map(|padding| broadcast(emitter, padding, ty));
    let padding_row = transfer.padding.map(|padding| broadcast(emitter, padding, row_type));
    for point in points(&outer) {
        let mut indices = transfer.indices.clone();
        let mut is_inside = None;
        let mut in_mask = point.clone();
        for (dimension, &step) in point.iter().enumerate() {
            let Some(along) = map.result(dimension).as_dimension() else {
                in_mask[dimension] = 0;
                continue;
            };
            let step = emitter.index(step);
            indices[along] = emitter.add(indices[along], step);
            if let Some(fits) = transfer.check_bound(emitter, dimension, indices[along]) {
                is_inside = emitter.both(is_inside, fits);
            }
        }
        let row = emitter.guard(is_inside, padding_row.as_slice(), |emitter| {
            let stored = transfer.stored.map(|vector| extract(emitter, vector, &point));
            let mask = mask.map(|mask| extract(emitter, mask, &in_mask));
            let operands = [
                stored.as_slice(),
                &[base],
                &indices,
                transfer.padding.as_slice(),
                mask.as_slice(),
            ];
            let results = padding_row.and(Some(row_type));
            let row = emitter.emit_op(row_operator, &operands.concat(), results.as_slice());
            emitter.results(row).iter().collect()
        });
        if let Some(vector) = &mut result {
            *vector = emitter.emit(at_position(VectorOp::Insert, &point), &[row[0], *vector], ty);
        }
    }
    emitter.replace(result.as_slice());
    Ok(())
}

/// The mask of a transfer with the dimensions of its vector. Those that are broadcast have size 1.
fn in_vector_order(
    emitter: &mut Emitter<'_>,
    mut mask: Value,
    map: AffineMap,
    vector: Type,
) -> Value {
    let dimensions = mask_dimensions(map);
    if !dimensions.is_sorted() {
        let mut order: Extents = (0..dimensions.len() as i64).collect();
        order.sort_by_key(|&at| dimensions[at as usize]);
        let lanes = emitter.extents(mask);
        let shape: Extents = order.iter().map(|&at| lanes[at as usize]).collect();
        let transpose =
            operator(VectorOp::Transpose, &[("permutation", int_array(Type::I64, order))]);
        mask = emitter.emit(transpose, &[mask], with_extents(emitter.type_of(mask), &shape));
    }
    let lanes = extents(vector).into_iter().enumerate();
    let shape: Extents =
        lanes.map(|(at, length)| if dimensions.contains(&at) { length } else { 1 }).collect();
    let ty = with_extents(emitter.type_of(mask), &shape);
    if ty == emitter.type_of(mask) {
        mask
    } else {
        emitter.emit(Opcode::from(VectorOp::ShapeCast), &[mask], ty)
    }
}

fn punctuated(word: &str) -> Operator {
    let punctuation = PUNCTUATION.called(word.as_bytes()).expect("the word is punctuation");
    operator(VectorOp::Print, &[("punctuation", punctuation)])
}

/// Prints a vector as `( ( 1, 2 ), ( 3, 4 ) )`.
fn print(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let &[mut vector] = emitter.operands(op) else { return Ok(()) };
    let ty = emitter.type_of(vector);
    if !is_vector(ty) {
        return Ok(());
    }
    outer_extents(ty)?;
    if extents(ty).is_empty() {
        vector = broadcast(emitter, vector, with_extents(ty, &[1]));
    }
    print_part(emitter, vector, &mut Extents::new());
    emitter.set_operands(op, &[]);
    if !emitter.has_property(op, "punctuation") {
        emitter.set_operator(op, punctuated("newline"));
    }
    Ok(())
}

fn print_part(emitter: &mut Emitter<'_>, vector: Value, position: &mut Extents) {
    emitter.emit_op(punctuated("open"), &[], &[]);
    let lanes = emitter.extents(vector);
    if position.len() + 1 == lanes.len() {
        let row = extract(emitter, vector, position);
        print_lanes(emitter, row);
    } else {
        for index in 0..lanes[position.len()] {
            if index > 0 {
                emitter.emit_op(punctuated("comma"), &[], &[]);
            }
            position.push(index);
            print_part(emitter, vector, position);
            position.pop();
        }
    }
    emitter.emit_op(punctuated("close"), &[], &[]);
}

fn print_lanes(emitter: &mut Emitter<'_>, row: Value) {
    let length = length(emitter, emitter.type_of(row));
    let lanes = emitter.count(&[length], &[]);
    let emitter = &mut emitter.at(lanes.end);
    let zero = emitter.index(0);
    let is_later = emitter.compare(Predicate::Ne, lanes.counters[0], zero);
    emitter.when(is_later, |emitter| {
        emitter.emit_op(punctuated("comma"), &[], &[]);
    });
    let lane = emitter.emit(
        at_position(VectorOp::Extract, &[DYNAMIC]),
        &[row, lanes.counters[0]],
        emitter.element(row),
    );
    emitter.emit_op(punctuated("no_punctuation"), &[lane], &[]);
}

/// Replaces a `vector.mask` with its operation, which then heeds the mask by itself.
pub(crate) fn unmask(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    if VectorOp::of(emitter, op) != Some(VectorOp::Mask) {
        return Ok(());
    }
    let mask = emitter.inputs()[0];
    let (_, end) = emitter.sole_block(op, 0).ok_or(MALFORMED)?;
    if let Some(masked) = emitter.previous_op(end) {
        apply_mask(emitter, masked, mask)?;
    }
    let region = emitter.regions(op).get(0);
    emitter.splice(region, &[], op);
    let mut results = Parts::from(emitter.operands(end));
    if let Some(&other) = emitter.inputs().get(1) {
        results[0] = blend(emitter, mask, results[0], other);
    }
    emitter.replace(&results);
    Ok(())
}

/// The lanes of `chosen` where `mask` is set, and those of `other` elsewhere.
fn blend(emitter: &mut Emitter<'_>, mask: Value, chosen: Value, other: Value) -> Value {
    let ty = emitter.type_of(chosen);
    let opcode =
        if ty.is_vector() { Opcode::Select } else { crate::operation::standard("arith.select") };
    emitter.emit(opcode, &[mask, chosen, other], ty)
}

fn apply_mask(emitter: &mut Emitter<'_>, masked: clave_ir::Op, mask: Value) -> Outcome {
    const WRONG_SHAPE: &str = "its mask does not have the shape that its operation needs";
    let mut operands = Parts::from(emitter.operands(masked));
    let covers = |ty: Type| with_element(ty, Type::I1) == emitter.type_of(mask);
    if emitter.inputs().len() > 1 && !covers(emitter.result_type()) {
        return Err(WRONG_SHAPE);
    }
    match VectorOp::of(emitter, masked) {
        Some(VectorOp::TransferRead | VectorOp::TransferWrite) => {
            let transfer = Transfer::of(emitter, masked).ok_or(MALFORMED)?;
            if transfer.mask.is_some()
                || mask_type(transfer.map, transfer.ty) != emitter.type_of(mask)
            {
                return Err(WRONG_SHAPE);
            }
            let indices = transfer.indices.len();
            let sizes =
                if transfer.stored.is_some() { [1, 1, indices, 1] } else { [1, indices, 1, 1] };
            operands.push(mask);
            let sized = with_properties(*emitter.operator(masked), &[group_sizes(&sizes)]);
            emitter.set_operator(masked, sized);
        }
        Some(VectorOp::Gather) if covers(emitter.type_of(emitter.result(masked))) => {
            let own = operands.len() - 2;
            operands[own] = blend(emitter, mask, operands[own], mask);
        }
        Some(VectorOp::Reduction | VectorOp::MultiReduction)
            if covers(emitter.type_of(operands[0])) =>
        {
            let ty = emitter.type_of(operands[0]);
            let kind: Option<Attr> = emitter.property(masked, "kind");
            let idle = combiner(kind, ty)
                .and_then(|opcode| identity(opcode, emitter.element(operands[0])));
            let idle = emitter.constant(idle.ok_or("its reduction has no neutral element")?);
            let idle = broadcast(emitter, idle, ty);
            operands[0] = blend(emitter, mask, operands[0], idle);
        }
        _ => return Err("only transfers, gathers and reductions can be masked"),
    }
    emitter.set_operands(masked, &operands);
    Ok(())
}
