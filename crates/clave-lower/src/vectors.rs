//! Splits elementwise operations on vectors: into rows where LLVM has no such vector, and into
//! lanes where it has no such operation.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Opcode, Operator, Type, Value};
use clave_mlir::type_name;

use crate::query::Outcome;
use crate::types::Rows;

/// The most operations that one is split into.
const MOST_PIECES: u64 = 1 << 20;

/// Whether the operation is one of `arith` or `math` on vectors with no dimension or with several.
pub(crate) fn has_rows(emitter: &Emitter<'_>) -> bool {
    let name = emitter.opcode(emitter.op).info().mlir;
    (name.starts_with("arith.") || name.starts_with("math."))
        && Rows::of(emitter.result_type()).is_some()
}

/// Repeats the operation for each row.
pub(crate) fn split_rows(emitter: &mut Emitter<'_>) -> Outcome {
    let operator = row_operator(emitter);
    let inputs = emitter.inputs();
    let types: Vec<Type> = emitter.results(emitter.op).iter().map(|v| emitter.type_of(v)).collect();
    let results: Vec<Rows> = types.iter().filter_map(|&ty| Rows::of(ty)).collect();
    let row_types: Vec<Type> = results.iter().map(|rows| rows.row).collect();
    let outer = &results[0].outer;
    let count = piece_count(outer.iter().try_fold(1u64, |count, &n| count.checked_mul(n)))?;

    let mut wholes: Parts = results.iter().map(|rows| emitter.poison(rows.array_type())).collect();
    for index in 0..count {
        let path = row_path(index, outer);
        let operands: Parts = inputs.iter().map(|&input| row(emitter, input, &path)).collect();
        let piece = emitter.emit_op(operator, &operands, &row_types);
        for (whole, row) in wholes.iter_mut().zip(emitter.results(piece)) {
            *whole = if path.is_empty() { row } else { emitter.insert(*whole, &path, row) };
        }
    }
    emitter.replace(&wholes);
    Ok(())
}

/// What the reader would have made of the operation on one row.
fn row_operator(emitter: &Emitter<'_>) -> Operator {
    let operator = *emitter.operator(emitter.op);
    let values = emitter.inputs().into_iter().chain(emitter.results(emitter.op));
    let mut lanes = values.map(|value| clave_mlir::types::element(emitter.type_of(value)));
    let is_plain = lanes.all(|lane| lane.is_int() || lane.float_kind().is_some());
    if is_plain { clave_mlir::scalar_operator(operator) } else { operator }
}

fn piece_count(count: Option<u64>) -> Outcome<u64> {
    match count {
        Some(count @ ..=MOST_PIECES) => Ok(count),
        _ => Err(format!("it would be split into more than {MOST_PIECES} operations")),
    }
}

/// The indices that lead to the row at `index` in row-major order.
fn row_path(mut index: u64, outer: &[u64]) -> Vec<i64> {
    let mut path = vec![0; outer.len()];
    for (step, &length) in path.iter_mut().zip(outer).rev() {
        *step = (index % length) as i64;
        index /= length;
    }
    path
}

fn row(emitter: &mut Emitter<'_>, value: Value, path: &[i64]) -> Value {
    match Rows::of(emitter.type_of(value)) {
        Some(rows) if path.is_empty() => emitter.retype(value, rows.row),
        Some(rows) => emitter.extract(value, path, rows.row),
        None => value,
    }
}

/// What `compute` gives for `operands`, lane by lane if they are vectors. The result has the type
/// of the first.
pub(crate) fn each_lane(
    emitter: &mut Emitter<'_>,
    operands: &[Value],
    mut compute: impl FnMut(&mut Emitter<'_>, &[Value]) -> Value,
) -> Outcome<Value> {
    let ty = emitter.type_of(operands[0]);
    if !ty.is_vector() {
        return Ok(compute(emitter, operands));
    }
    if ty.member_count().is_none() {
        return Err(format!("it works lane by lane, and `{}` is scalable", type_name(ty)));
    }
    let mut whole = emitter.poison(ty);
    for index in 0..piece_count(ty.member_count())? {
        let index = emitter.integer(Type::I64, index as i64);
        let mut lanes = Parts::new();
        for &operand in operands {
            let lane = emitter.type_of(operand).scalar();
            lanes.push(emitter.emit(Opcode::ExtractElement, &[operand, index], lane));
        }
        let lane = compute(emitter, &lanes);
        whole = emitter.emit(Opcode::InsertElement, &[whole, lane, index], ty);
    }
    Ok(whole)
}
