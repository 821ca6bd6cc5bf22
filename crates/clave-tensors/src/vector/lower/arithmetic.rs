//! Lowers products and reductions. Where the dialect leaves the order of a sum open, it is the one
//! that MLIR's own lowering has.

use clave_ir::lower::Emitter;
use clave_ir::{Attr, Flags, Opcode, Operator, Type, Value};
use clave_mlir::types::{Extents, element, width};

use super::rows::{Layout, Pick, Picker, from_lanes, lane, lanes, row_of, shuffle, splat};
use crate::combining::{combiner, neutral};
use crate::emit::{MALFORMED, Outcome};
use crate::inspect::{Inspect, extents, maps, points};

/// The most rows that a reduction is written out into.
const MOST_STEPS: i64 = 1 << 22;

/// The opcode that the operation's `kind` stands for.
fn kind(emitter: &Emitter<'_>) -> Outcome<Opcode> {
    let ty = element(emitter.result_type());
    if !ty.is_int() && ty.float_kind().is_none() {
        return Err("its type has no arithmetic");
    }
    combiner(emitter.property(emitter.op, "kind"), ty).ok_or(MALFORMED)
}

fn multiply(emitter: &mut Emitter<'_>, left: Value, right: Value) -> Value {
    let opcode = if emitter.element(left).is_int() { Opcode::Mul } else { Opcode::FMul };
    emitter.binary(opcode, left, right)
}

/// `left * right + addend`, rounded once on a target where that is as fast.
fn fused(emitter: &mut Emitter<'_>, [left, right, addend]: [Value; 3]) -> Value {
    let product =
        emitter.binary(Operator::new(Opcode::FMul).with_flags(Flags::CONTRACT), left, right);
    emitter.binary(Operator::new(Opcode::FAdd).with_flags(Flags::CONTRACT), product, addend)
}

pub(super) fn multiply_add(emitter: &mut Emitter<'_>) -> Outcome<Value> {
    kind(emitter)?;
    let inputs = emitter.inputs();
    let layout = Layout::of(emitter.result_type())?;
    layout.build(emitter, |emitter, point| {
        let rows = [0, 1, 2].map(|index| layout.row_at(emitter, inputs[index], point));
        Ok(fused(emitter, rows))
    })
}

pub(super) fn outer_product(emitter: &mut Emitter<'_>) -> Outcome<Value> {
    let opcode = kind(emitter)?;
    let inputs = emitter.inputs();
    let layout = Layout::of(emitter.result_type())?;
    layout.build(emitter, |emitter, point| {
        let (number, row) = match *point {
            [index] => (lane(emitter, inputs[0], index), inputs[1]),
            _ => (inputs[1], inputs[0]),
        };
        let numbers = splat(emitter, number, layout.row);
        let Some(&accumulator) = inputs.get(2) else { return Ok(multiply(emitter, numbers, row)) };
        let accumulator = layout.row_at(emitter, accumulator, point);
        if opcode == Opcode::FAdd {
            return Ok(fused(emitter, [numbers, row, accumulator]));
        }
        let product = multiply(emitter, numbers, row);
        Ok(emitter.binary(opcode, product, accumulator))
    })
}

pub(super) fn reduction(emitter: &mut Emitter<'_>) -> Outcome<Value> {
    let opcode = kind(emitter)?;
    let inputs = emitter.inputs();
    let flags = emitter.operator(emitter.op).flags & opcode.info().flags;
    let combine = Operator::new(opcode).with_flags(flags);
    let mut length = Layout::of(emitter.type_of(inputs[0]))?.width()?;
    let mut row = row_of(emitter, inputs[0], &[])?;
    let is_ordered =
        matches!(opcode, Opcode::FAdd | Opcode::FMul) && !flags.contains(Flags::REASSOCIATE);
    while !is_ordered && length % 2 == 0 {
        length /= 2;
        let [low, high] = [0, length].map(|start| {
            let positions: Vec<_> = (start..start + length).map(Some).collect();
            shuffle(emitter, [row; 2], &positions)
        });
        row = emitter.binary(combine, low, high);
    }
    let mut total = inputs.get(1).copied();
    if total.is_none() && opcode == Opcode::FAdd {
        total = neutral(opcode, emitter.result_type()).map(|zero| emitter.constant(zero));
    }
    for next in lanes(emitter, row)? {
        total = Some(total.map_or(next, |total| emitter.binary(combine, total, next)));
    }
    total.ok_or(MALFORMED)
}

/// The points of a space of loops, of which some are reduced and the rest index a result.
struct Space {
    lengths: Extents,
    /// The loop of each dimension of the result.
    kept: Vec<usize>,
}

impl Space {
    /// For each round of the reduced loops, the point of each lane in the row at `point`.
    fn rounds(
        &self,
        layout: &Layout,
        point: &[i64],
    ) -> Outcome<impl Iterator<Item = Vec<Extents>>> {
        let steps = self
            .lengths
            .iter()
            .try_fold(1i64, |steps, &length| steps.checked_mul(length).filter(|&it| it > 0));
        if steps.is_none_or(|steps| steps > MOST_STEPS) {
            return Err("its vectors are too large, or scalable");
        }
        let mut reduced = self.lengths.clone();
        for &position in &self.kept {
            reduced[position] = 1;
        }
        let lanes = layout.lanes_at(point)?;
        Ok(points(&reduced).map(move |round| {
            let placed = |index: &Extents| {
                let mut point = round.clone();
                for (&position, &at) in self.kept.iter().zip(index) {
                    point[position] = at;
                }
                point
            };
            lanes.iter().map(placed).collect()
        }))
    }
}

pub(super) fn multi_reduction(emitter: &mut Emitter<'_>) -> Outcome<Value> {
    let opcode = kind(emitter)?;
    let inputs = emitter.inputs();
    let reduced = emitter.numbers(emitter.op, "reduction_dims");
    let lengths = emitter.extents(inputs[0]);
    let kept = (0..lengths.len()).filter(|&at| !reduced.contains(&(at as i64))).collect();
    let space = Space { lengths, kept };
    let layout = Layout::of(emitter.result_type())?;
    let mut picker = Picker::default();
    layout.build(emitter, |emitter, point| {
        let mut total = layout.row_at(emitter, inputs[1], point);
        for round in space.rounds(&layout, point)? {
            let next = picker.row(
                emitter,
                layout.row,
                round.into_iter().map(|at| Some((inputs[0], at))).collect(),
            )?;
            total = emitter.binary(opcode, total, next);
        }
        Ok(total)
    })
}

pub(super) fn contraction(emitter: &mut Emitter<'_>) -> Outcome<Value> {
    let opcode = kind(emitter)?;
    let inputs = emitter.inputs();
    let maps = emitter.property(emitter.op, "indexing_maps").and_then(maps).ok_or(MALFORMED)?;
    let loops: Vec<_> = maps.iter().filter_map(|map| map.picked_dimensions()).collect();
    let mut lengths = Extents::from_elem(1, maps[0].dimensions());
    for (positions, &operand) in loops.iter().zip(&inputs) {
        for (&position, length) in positions.iter().zip(emitter.extents(operand)) {
            lengths[position] = length;
        }
    }
    let space = Space { lengths, kept: loops[2].to_vec() };
    let layout = Layout::of(emitter.result_type())?;
    let mut picker = Picker::default();
    layout.build(emitter, |emitter, point| {
        let accumulator = layout.row_at(emitter, inputs[2], point);
        // A sum of floats into a vector adds the accumulator last.
        let is_added_last = opcode == Opcode::FAdd && !space.kept.is_empty();
        let mut total = if is_added_last {
            emitter.constant(clave_ir::Constant::zero(layout.row))
        } else {
            accumulator
        };
        for round in space.rounds(&layout, point)? {
            let mut factors = [accumulator; 2];
            for (operand, factor) in factors.iter_mut().enumerate() {
                let pick = |at: &Extents| -> Option<Pick> {
                    Some((
                        inputs[operand],
                        loops[operand].iter().map(|&position| at[position]).collect(),
                    ))
                };
                let own_type = layout.row.with_scalar(emitter.element(inputs[operand]));
                let row = picker.row(emitter, own_type, round.iter().map(pick).collect())?;
                *factor = widen(emitter, row, layout.row)?;
            }
            let product = multiply(emitter, factors[0], factors[1]);
            total = emitter.binary(opcode, total, product);
        }
        Ok(if is_added_last { emitter.binary(opcode, total, accumulator) } else { total })
    })
}

fn widen(emitter: &mut Emitter<'_>, row: Value, ty: Type) -> Outcome<Value> {
    let from = emitter.element(row);
    let to = element(ty);
    match (from.is_int(), to.is_int()) {
        _ if from == to => Ok(row),
        (true, true) if width(from) < width(to) => Ok(emitter.emit(Opcode::SExt, &[row], ty)),
        (false, false) if width(from) < width(to) => Ok(emitter.emit(Opcode::FloatExt, &[row], ty)),
        _ => Err("its result is no wider number of the same kind as its factors"),
    }
}

pub(super) fn scan(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let opcode = kind(emitter)?;
    let inputs = emitter.inputs();
    let number = |name| emitter.property(op, name).and_then(Attr::as_int).ok_or(MALFORMED);
    let is_inclusive = number("inclusive")? != 0;
    let along = number("reduction_dim")? as usize;
    let shape = extents(emitter.result_type());
    let sources = lanes(emitter, inputs[0])?;
    let mut running = lanes(emitter, inputs[1])?;
    let length = shape[along] as usize;
    let stride = shape[along + 1..].iter().product::<i64>() as usize;
    let mut results = Vec::new();
    for position in 0..sources.len() {
        let total = &mut running[position / (stride * length) * stride + position % stride];
        *total = match (position / stride % length, is_inclusive) {
            (0, true) => sources[position],
            (0, false) => *total,
            (_, true) => emitter.binary(opcode, *total, sources[position]),
            (_, false) => emitter.binary(opcode, *total, sources[position - stride]),
        };
        results.push(*total);
    }
    let all = from_lanes(emitter, emitter.type_of(inputs[0]), &results)?;
    let last = from_lanes(emitter, emitter.type_of(inputs[1]), &running)?;
    emitter.replace(&[all, last]);
    Ok(())
}
