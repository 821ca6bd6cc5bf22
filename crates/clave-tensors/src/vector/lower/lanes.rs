//! Lowers the operations that make vectors or move their lanes.

use clave_ir::lower::Emitter;
use clave_ir::{Attr, Constant, ConstantKind, Opcode, Predicate, Type, Value};
use clave_mlir::types::{Extents, is_vector};

use super::rows::{Layout, Pick, Picker, row_of, splat};
use crate::emit::{Emit, Outcome};
use crate::inspect::{Inspect, extents};
use crate::tensor::{Mixed, mixed};
use crate::vector::VectorOp;
use crate::vector::rules::{POISON_POSITION, part_type};

pub(super) fn broadcast(emitter: &mut Emitter<'_>) -> Outcome<Value> {
    let source = emitter.inputs()[0];
    let layout = Layout::of(emitter.result_type())?;
    if is_vector(emitter.type_of(source)) {
        return rearrange(emitter, VectorOp::Broadcast, 0);
    }
    let row = splat(emitter, source, layout.row);
    layout.build(emitter, |_, _| Ok(row))
}

/// The row of type `ty` that counts its lanes.
pub(super) fn step(emitter: &mut Emitter<'_>, ty: Type) -> Outcome<Value> {
    let Ok(width) = Layout::of(ty)?.width() else {
        let call = emitter.intrinsic("stepvector", &[ty], &[], &[ty]);
        return Ok(emitter.result(call));
    };
    let lanes = (0..width).map(|lane| Constant::integer(Type::INDEX, lane)).collect();
    Ok(emitter.constant(Constant { ty, kind: ConstantKind::Aggregate(lanes) }))
}

pub(super) fn scale(emitter: &mut Emitter<'_>) -> Value {
    let call = emitter.intrinsic("vscale", &[Type::INDEX], &[], &[Type::INDEX]);
    emitter.result(call)
}

/// The mask in the shape of `row` whose lanes below `count` are set.
pub(super) fn first_lanes(emitter: &mut Emitter<'_>, row: Type, count: Value) -> Outcome<Value> {
    let indices = row.with_scalar(Type::INDEX);
    let lanes = step(emitter, indices)?;
    let counts = splat(emitter, count, indices);
    Ok(emitter.compare(Predicate::Slt, lanes, counts))
}

pub(super) fn mask(emitter: &mut Emitter<'_>) -> Outcome<Value> {
    let layout = Layout::of(emitter.result_type())?;
    let mut sizes = emitter.inputs();
    for size in emitter.numbers(emitter.op, "mask_dim_sizes") {
        sizes.push(emitter.index(size));
    }
    let last = sizes.len() - 1;
    if emitter.inputs().is_empty()
        && layout.width().is_err()
        && emitter.known(sizes[last]) != Some(0)
    {
        sizes[last] = super::rows::length(emitter, layout.row);
    }
    let row = first_lanes(emitter, layout.row, sizes[last])?;
    let none = emitter.constant(Constant::zero(layout.row));
    layout.build(emitter, |emitter, point| {
        let mut is_inside = None;
        for (&index, &size) in point.iter().zip(&sizes) {
            let index = emitter.index(index);
            let fits = emitter.compare(Predicate::Slt, index, size);
            is_inside = emitter.both(is_inside, fits);
        }
        Ok(is_inside.map_or(row, |is_inside| emitter.select(is_inside, row, none)))
    })
}

/// The position that the operation names, unless it is outside its `vector`.
fn position(emitter: &Emitter<'_>, vector: Value) -> Option<Vec<Mixed>> {
    let mut position = mixed(emitter, emitter.op, "positions", "static_position").to_vec();
    let lanes = emitter.extents(vector);
    let is_outside = |(&index, &length): (&Mixed, &i64)| matches!(index, Mixed::Number(at) if at <= POISON_POSITION || length > 0 && at >= length);
    if position.iter().zip(&lanes).any(is_outside) {
        return None;
    }
    if lanes.is_empty() {
        position.push(Mixed::Number(0));
    }
    Some(position)
}

/// `vector`, as one of one lane if it has no dimensions.
fn with_dimension(emitter: &mut Emitter<'_>, vector: Value) -> Value {
    if emitter.extents(vector).is_empty() {
        return emitter.retype(vector, super::rows::row_type(emitter.element(vector), 1));
    }
    vector
}

fn member(emitter: &mut Emitter<'_>, vector: Value, index: i64) -> Value {
    let ty = part_type(emitter.type_of(vector), &emitter.extents(vector)[1..]);
    emitter.extract(vector, &[index], ty)
}

fn is_at(emitter: &mut Emitter<'_>, index: Value, candidate: i64) -> Value {
    let candidate = emitter.index(candidate);
    emitter.compare(Predicate::Eq, index, candidate)
}

pub(super) fn extract(emitter: &mut Emitter<'_>) -> Value {
    let source = emitter.inputs()[0];
    let ty = emitter.result_type();
    let Some(position) = position(emitter, source) else { return emitter.poison(ty) };
    let mut part = with_dimension(emitter, source);
    for index in position {
        part = match index {
            _ if emitter.type_of(part).is_vector() => {
                let index = emitter.mixed(index);
                emitter.emit(Opcode::ExtractElement, &[part, index], emitter.element(part))
            }
            Mixed::Number(index) => member(emitter, part, index),
            Mixed::Value(index) => {
                let mut chosen = member(emitter, part, 0);
                for candidate in 1..emitter.extents(part)[0] {
                    let other = member(emitter, part, candidate);
                    let is_it = is_at(emitter, index, candidate);
                    chosen = emitter.select(is_it, other, chosen);
                }
                chosen
            }
        };
    }
    if is_vector(ty) && !is_vector(emitter.type_of(part)) { splat(emitter, part, ty) } else { part }
}

pub(super) fn insert(emitter: &mut Emitter<'_>) -> Value {
    let inputs = emitter.inputs();
    let Some(position) = position(emitter, inputs[1]) else {
        let ty = emitter.result_type();
        return emitter.poison(ty);
    };
    let whole = with_dimension(emitter, inputs[1]);
    insert_at(emitter, inputs[0], whole, &position)
}

fn insert_at(
    emitter: &mut Emitter<'_>,
    mut part: Value,
    mut whole: Value,
    position: &[Mixed],
) -> Value {
    let Some((&index, rest)) = position.split_first() else { return part };
    let ty = emitter.type_of(whole);
    if ty.is_vector() {
        if emitter.type_of(part).is_vector() {
            part = super::rows::lane(emitter, part, 0);
        }
        let index = emitter.mixed(index);
        return emitter.emit(Opcode::InsertElement, &[whole, part, index], ty);
    }
    let candidates = match index {
        Mixed::Number(index) => index..index + 1,
        Mixed::Value(_) => 0..extents(ty)[0],
    };
    for candidate in candidates {
        let old = member(emitter, whole, candidate);
        let mut new = insert_at(emitter, part, old, rest);
        if let Mixed::Value(index) = index {
            let is_it = is_at(emitter, index, candidate);
            new = emitter.select(is_it, new, old);
        }
        whole = emitter.insert(whole, &[candidate], new);
    }
    whole
}

pub(super) fn scalable_part(emitter: &mut Emitter<'_>) -> Value {
    let mut operands = emitter.inputs();
    operands.reverse();
    let ty = emitter.result_type();
    let name = if operands.len() == 2 { "vector.insert" } else { "vector.extract" };
    let overloaded = [ty, emitter.type_of(operands[operands.len() - 1])];
    let position = emitter.property(emitter.op, "pos").and_then(Attr::as_int).unwrap_or(0);
    operands.push(emitter.integer(Type::I64, position));
    let call = emitter.intrinsic(name, &overloaded, &operands, &[ty]);
    emitter.result(call)
}

pub(super) fn bitcast(emitter: &mut Emitter<'_>) -> Outcome<Value> {
    let source = emitter.inputs()[0];
    let layout = Layout::of(emitter.result_type())?;
    layout.build(emitter, |emitter, point| {
        let row = row_of(emitter, source, point)?;
        Ok(emitter.emit(Opcode::Bitcast, &[row], layout.row))
    })
}

/// A result of an operation in which each lane is one of an operand.
pub(super) fn rearrange(
    emitter: &mut Emitter<'_>,
    kind: VectorOp,
    result: usize,
) -> Outcome<Value> {
    let op = emitter.op;
    let ty = emitter.type_of(emitter.results(op).get(result));
    let inputs = emitter.inputs();
    let listed =
        ["offsets", "mask", "permutation"].into_iter().find(|name| emitter.has_property(op, name));
    let movement = Movement {
        kind,
        operands: [inputs[0], inputs[inputs.len() - 1]],
        from: emitter.extents(inputs[0]),
        to: extents(ty),
        numbers: listed.map(|name| emitter.numbers(op, name)).unwrap_or_default(),
        result: result as i64,
    };
    let layout = Layout::of(ty)?;
    let mut picker = Picker::default();
    layout.build(emitter, |emitter, point| {
        let picks =
            layout.lanes_at(point)?.into_iter().map(|index| movement.source(index)).collect();
        picker.row(emitter, layout.row, picks)
    })
}

struct Movement {
    kind: VectorOp,
    /// The first and the last.
    operands: [Value; 2],
    /// The extents of the first operand and of the result.
    from: Extents,
    to: Extents,
    /// The offsets, the mask or the permutation.
    numbers: Extents,
    result: i64,
}

impl Movement {
    /// Where the lane of the result at `index` comes from.
    fn source(&self, mut index: Extents) -> Option<Pick> {
        let [first, second] = self.operands;
        let added = self.to.len().saturating_sub(self.from.len());
        match self.kind {
            VectorOp::Broadcast => {
                let stretched =
                    index[added..].iter().zip(&self.from).map(|(at, length)| at % length);
                Some((first, stretched.collect()))
            }
            VectorOp::ExtractStridedSlice => {
                for (at, offset) in index.iter_mut().zip(&self.numbers) {
                    *at += offset;
                }
                Some((first, index))
            }
            VectorOp::InsertStridedSlice => {
                let inner: Extents =
                    index.iter().zip(&self.numbers).map(|(at, offset)| at - offset).collect();
                let sizes = std::iter::repeat_n(&1, added).chain(&self.from);
                let is_inside = inner.iter().zip(sizes).all(|(at, &size)| (0..size).contains(at));
                Some(if is_inside { (first, inner[added..].into()) } else { (second, index) })
            }
            VectorOp::Shuffle => {
                let chosen = self.numbers[index[0] as usize];
                let length = self.from.first().copied().unwrap_or(1);
                let (vector, at) =
                    if chosen < length { (first, chosen) } else { (second, chosen - length) };
                index[0] = at;
                (chosen != POISON_POSITION).then_some((vector, index))
            }
            VectorOp::Interleave => {
                let last = index.last_mut()?;
                let vector = self.operands[*last as usize % 2];
                *last /= 2;
                Some((vector, index))
            }
            VectorOp::Deinterleave => {
                let last = index.last_mut()?;
                *last = *last * 2 + self.result;
                Some((first, index))
            }
            VectorOp::Transpose => {
                let mut source = index.clone();
                for (&dimension, at) in self.numbers.iter().zip(index) {
                    source[dimension as usize] = at;
                }
                Some((first, source))
            }
            _ => {
                let position = index
                    .iter()
                    .zip(&self.to)
                    .fold(0, |position, (at, length)| position * length + at);
                Some((first, crate::inspect::point_at(&self.from, position)))
            }
        }
    }
}
