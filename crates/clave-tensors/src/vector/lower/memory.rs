//! Lowers the loads and stores of vectors.
//!
//! A row that lies in one piece and has all its lanes set is one access. Any other is a loop over
//! its lanes, which touches no memory for those that are masked off.

use clave_ir::lower::{Descriptor, Emitter, Parts};
use clave_ir::{Align, Opcode, Operator, Predicate, Type, Value};
use clave_mlir::types::{Shaped, is_vector, width};

use super::lanes::first_lanes;
use super::rows::{Layout, lane, length, row_of, row_type, splat};
use crate::emit::{Emit, MALFORMED, Outcome};
use crate::inspect::{Inspect, points};
use crate::vector::transfer::Transfer;
use crate::vector::{VectorOp, unroll};

const NOT_STRIDED: &str = "its buffer has a layout or an element that cannot be lowered";

/// Which element each lane of a row stands for, counted from the first.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    /// The one at its own position.
    Consecutive,
    /// The one that this row of integers says.
    Listed(Value),
    /// The next that no earlier lane has taken.
    Compressed,
}

/// The access of one row.
struct Access {
    start: Value,
    /// The distance between neighbouring elements.
    stride: Value,
    order: Order,
    mask: Option<Value>,
    row: Type,
    /// What a store writes, or what a load gives for the lanes that are masked off.
    lanes: Value,
    is_store: bool,
    /// The alignment of the start, if the operation promises one.
    align: Option<Align>,
}

impl Access {
    /// The access of a whole row of `base` from `indices` on, along a `dimension`.
    fn new(
        emitter: &mut Emitter<'_>,
        base: Value,
        indices: &[Value],
        dimension: Option<usize>,
        lanes: Value,
    ) -> Outcome<Self> {
        let start = emitter.element_address(base, indices).ok_or(NOT_STRIDED)?;
        let (strides, _) =
            Shaped::of(emitter.type_of(base)).and_then(|it| it.strides()).ok_or(NOT_STRIDED)?;
        let stride = match dimension {
            Some(dimension) if strides[dimension] != 1 => {
                emitter.descriptor(base).ok_or(NOT_STRIDED)?.strides[dimension]
            }
            _ => emitter.index(1),
        };
        let row = emitter.type_of(lanes);
        Ok(Self {
            start,
            stride,
            order: Order::Consecutive,
            mask: None,
            row,
            lanes,
            is_store: false,
            align: None,
        })
    }

    /// Emits the access. A load gives its row, and a store nothing.
    fn emit(&self, emitter: &mut Emitter<'_>) -> Parts {
        // Narrower lanes are packed in a vector, and not in a buffer.
        let is_whole_bytes =
            width(self.row.scalar()).is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
        let is_one_piece = self.order == Order::Consecutive
            && emitter.known(self.stride) == Some(1)
            && is_whole_bytes;
        let Some(mask) = self.mask else {
            return if is_one_piece { self.at_once(emitter) } else { self.by_lanes(emitter) };
        };
        let Some(count) = self.row.member_count().filter(|&count| is_one_piece && count <= 64)
        else {
            return self.by_lanes(emitter);
        };
        let bits = emitter.emit(Opcode::Bitcast, &[mask], Type::int(count as u32));
        let ones = emitter.integer(Type::int(count as u32), -1);
        let is_full = emitter.compare(Predicate::Eq, bits, ones);
        if !self.is_store {
            let row = emitter.choose(
                is_full,
                self.row,
                |it| self.at_once(it)[0],
                |it| self.by_lanes(it)[0],
            );
            return Parts::from_elem(row, 1);
        }
        let is_partial = emitter.compare(Predicate::Ne, bits, ones);
        emitter.guard(Some(is_full), &[], |emitter| self.at_once(emitter));
        emitter.guard(Some(is_partial), &[], |emitter| self.by_lanes(emitter))
    }

    fn at_once(&self, emitter: &mut Emitter<'_>) -> Parts {
        let element = clave_ir::lower::lowered_type(self.row.scalar(), emitter.declarations);
        let align = self.align.or(emitter.declarations.layout().align(element));
        let op = if self.is_store {
            emitter.emit_op(
                Operator { align, ..Opcode::Store.into() },
                &[self.lanes, self.start],
                &[],
            )
        } else {
            emitter.emit_op(Operator { align, ..Opcode::Load.into() }, &[self.start], &[self.row])
        };
        emitter.results(op).iter().collect()
    }

    fn by_lanes(&self, emitter: &mut Emitter<'_>) -> Parts {
        let element = self.row.scalar();
        let length = length(emitter, self.row);
        // The loop carries the row that it loads, then the number of elements that it has taken.
        let mut initial = Parts::new();
        if !self.is_store {
            initial.push(self.lanes);
        }
        let loaded = initial.len();
        if self.order == Order::Compressed {
            initial.push(emitter.index(0));
        }
        let each = emitter.count(&[length], &initial);
        let lane = each.counters[0];
        let round = &mut emitter.at(each.end);
        let is_set =
            self.mask.map(|mask| round.emit(Opcode::ExtractElement, &[mask, lane], Type::I1));
        let next = round.guard(is_set, &each.carried, |emitter| {
            let mut next = each.carried.clone();
            let position = match self.order {
                Order::Consecutive => lane,
                Order::Listed(offsets) => {
                    let offset = emitter.emit(
                        Opcode::ExtractElement,
                        &[offsets, lane],
                        emitter.element(offsets),
                    );
                    let offset = emitter.resize(offset, Type::INDEX, Opcode::SExt);
                    emitter.retype(offset, Type::INDEX)
                }
                Order::Compressed => {
                    let one = emitter.index(1);
                    next[loaded] = emitter.add(each.carried[loaded], one);
                    each.carried[loaded]
                }
            };
            let offset = emitter.multiply(position, self.stride);
            let address = emitter.advance(self.start, element, offset);
            if self.is_store {
                let value = emitter.emit(Opcode::ExtractElement, &[self.lanes, lane], element);
                emitter.emit_op(Opcode::Store, &[value, address], &[]);
            } else {
                let value = emitter.emit(Opcode::Load, &[address], element);
                next[0] = emitter.emit(Opcode::InsertElement, &[next[0], value, lane], self.row);
            }
            next
        });
        emitter.set_operands(each.end, &next);
        each.results[..loaded].into()
    }
}

/// Loads or stores one element of a buffer of vectors.
fn whole_element(emitter: &mut Emitter<'_>, base: Value, indices: &[Value], stored: Option<Value>) {
    let mut results = Parts::new();
    match stored {
        Some(vector) => emitter.store(vector, base, indices),
        None => results.push(emitter.load(base, indices)),
    }
    emitter.replace(&results);
}

pub(super) fn access(emitter: &mut Emitter<'_>, kind: VectorOp) -> Outcome {
    let op = emitter.op;
    let [base, value, mask, offsets] =
        ["base", "value", "mask", "offsets"].map(|name| emitter.group(op, name).first().copied());
    let base = base.ok_or(MALFORMED)?;
    let indices = Parts::from(emitter.group(op, "indices"));
    let is_store = emitter.results(op).is_empty();
    let ty = value.map_or_else(|| emitter.result_type(), |value| emitter.type_of(value));
    if is_vector(emitter.element(base)) {
        if mask.is_some() {
            return Err("its buffer holds vectors");
        }
        whole_element(emitter, base, &indices, value);
        return Ok(());
    }
    let layout = Layout::of(ty)?;
    let is_compressed = matches!(kind, VectorOp::ExpandLoad | VectorOp::CompressStore);
    if offsets.is_none() && layout.outer.len() >= indices.len().max(1)
        || is_compressed && !layout.outer.is_empty()
    {
        return Err("its vector has too many dimensions");
    }
    let promised = emitter.operator(op).align;
    let emit_row = |emitter: &mut Emitter<'_>, point: &[i64]| -> Outcome<Parts> {
        let mut indices = indices.clone();
        if offsets.is_none() {
            for (index, &step) in indices.iter_mut().rev().skip(1).zip(point.iter().rev()) {
                let step = emitter.index(step);
                *index = emitter.add(*index, step);
            }
        }
        let lanes = match value {
            Some(value) => layout.row_at(emitter, value, point),
            None => emitter.poison(layout.row),
        };
        let order = match offsets {
            Some(offsets) => Order::Listed(row_of(emitter, offsets, point)?),
            None if is_compressed => Order::Compressed,
            None => Order::Consecutive,
        };
        let mask = mask.map(|mask| row_of(emitter, mask, point)).transpose()?;
        let align = if point.iter().all(|&step| step == 0) { promised } else { None };
        let plain = Access::new(emitter, base, &indices, indices.len().checked_sub(1), lanes)?;
        Ok(Access { order, mask, is_store, align, ..plain }.emit(emitter))
    };
    let mut results = Parts::new();
    if is_store {
        for point in points(&layout.outer) {
            emit_row(emitter, &point)?;
        }
    } else {
        results.push(layout.build(emitter, |emitter, point| Ok(emit_row(emitter, point)?[0]))?);
    }
    emitter.replace(&results);
    Ok(())
}

pub(super) fn transfer(emitter: &mut Emitter<'_>) -> Outcome {
    let transfer = Transfer::of(emitter, emitter.op).ok_or(MALFORMED)?;
    let Transfer { base, ref indices, map, .. } = transfer;
    if is_vector(emitter.element(base)) {
        if emitter.element(base) != transfer.ty || transfer.mask.is_some() {
            return Err("it moves more than one element of a buffer of vectors");
        }
        whole_element(emitter, base, indices, transfer.stored);
        return Ok(());
    }
    if map.results().len() > 1 {
        return unroll::unroll(emitter);
    }
    if clave_mlir::types::element(transfer.ty) != emitter.element(base) {
        return Err("its vector and its buffer have different elements");
    }
    let layout = Layout::of(transfer.ty)?;
    let along = map.results().next().and_then(|result| result.as_dimension());
    // A broadcast reads one element.
    let row = if along.is_some() { layout.row } else { row_type(emitter.element(base), 1) };
    let lanes = match (transfer.stored, transfer.padding) {
        (Some(vector), _) => layout.row_at(emitter, vector, &[]),
        (None, padding) => splat(emitter, padding.ok_or(MALFORMED)?, row),
    };
    let mut mask = transfer.mask;
    if let Some(along) = along
        && !transfer.in_bounds[0]
    {
        let extent = emitter.extent(base, along);
        let room = emitter
            .known(extent)
            .zip(emitter.known(indices[along]))
            .and_then(|(end, start)| end.checked_sub(start));
        if room.zip(layout.width().ok()).is_none_or(|(room, width)| room < width) {
            let room = emitter.binary(Opcode::Sub, extent, indices[along]);
            let inside = first_lanes(emitter, row, room)?;
            mask = emitter.both(mask, inside);
        }
    }
    let plain = Access::new(emitter, base, indices, along, lanes)?;
    let mut results = Access { mask, is_store: transfer.stored.is_some(), ..plain }.emit(emitter);
    if row != layout.row && !results.is_empty() {
        let element = lane(emitter, results[0], 0);
        results[0] = splat(emitter, element, layout.row);
    }
    emitter.replace(&results);
    Ok(())
}

pub(super) fn type_cast(emitter: &mut Emitter<'_>) -> Outcome {
    let source = emitter.inputs()[0];
    emitter.buffer(source).filter(|buffer| buffer.is_contiguous).ok_or(NOT_STRIDED)?;
    let to = emitter
        .buffer(emitter.result(emitter.op))
        .filter(|buffer| buffer.is_contiguous)
        .ok_or(NOT_STRIDED)?;
    let old = emitter.descriptor(source).ok_or(NOT_STRIDED)?;
    let sizes = emitter.sizes(to, &[]);
    let (strides, _) = emitter.contiguous_strides(&sizes);
    emitter.replace_with_buffer(&Descriptor { sizes, strides, ..old });
    Ok(())
}
