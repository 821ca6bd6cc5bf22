//! Takes vectors apart into rows, which are vectors of one dimension, and puts them together.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Constant, ConstantKind, Opcode, Type, TypeKind, Value};
use clave_mlir::types::{Container, Extents, Shaped, element};
use rustc_hash::FxHashMap;

use crate::emit::Outcome;
use crate::inspect::{Inspect, extents, points};
use crate::vector::VectorOp;

/// The most lanes or rows of a vector that are written out one by one.
pub(crate) const MOST_LANES: i64 = 1 << 20;

/// How a vector type falls into rows. A scalar, and a vector with no dimensions, is one row of one.
#[derive(Clone)]
pub(super) struct Layout {
    ty: Type,
    /// The dimensions that count the rows.
    pub outer: Extents,
    pub row: Type,
    /// The number of lanes in a row, which is negated if it is scalable.
    width: i64,
}

impl Layout {
    pub fn of(ty: Type) -> Outcome<Self> {
        let mut outer = extents(ty);
        let width = outer.pop().unwrap_or(1);
        let lanes = outer
            .iter()
            .try_fold(width.abs(), |lanes, &length| lanes.checked_mul(length).filter(|&it| it > 0));
        match lanes {
            Some(..=MOST_LANES) => Ok(Self { ty, outer, row: row_type(element(ty), width), width }),
            _ => Err("its vector is too large, or scalable in a dimension but the last"),
        }
    }

    /// The number of lanes in a row, if that is fixed.
    pub fn width(&self) -> Outcome<i64> {
        if self.width > 0 { Ok(self.width) } else { Err("it has no lowering for scalable vectors") }
    }

    /// The row of `vector` at `point`.
    pub fn row_at(&self, emitter: &mut Emitter<'_>, vector: Value, point: &[i64]) -> Value {
        if self.ty == element(self.ty) {
            splat(emitter, vector, self.row)
        } else if point.is_empty() {
            emitter.retype(vector, self.row)
        } else {
            emitter.extract(vector, point, self.row)
        }
    }

    /// The value whose row at each point `make` gives.
    pub fn build(
        &self,
        emitter: &mut Emitter<'_>,
        mut make: impl FnMut(&mut Emitter<'_>, &[i64]) -> Outcome<Value>,
    ) -> Outcome<Value> {
        if self.outer.is_empty() {
            let row = make(emitter, &[])?;
            return Ok(if self.ty == element(self.ty) { lane(emitter, row, 0) } else { row });
        }
        let mut vector = emitter.poison(self.ty);
        for point in points(&self.outer) {
            let row = make(emitter, &point)?;
            vector = emitter.insert(vector, &point, row);
        }
        Ok(vector)
    }

    /// The index of each lane in the row at `point`.
    pub fn lanes_at(&self, point: &[i64]) -> Outcome<Vec<Extents>> {
        let has_lanes = !extents(self.ty).is_empty();
        Ok((0..self.width()?)
            .map(|lane| point.iter().copied().chain(has_lanes.then_some(lane)).collect())
            .collect())
    }
}

/// The row at `point` of a vector in the shape of others.
pub(super) fn row_of(emitter: &mut Emitter<'_>, vector: Value, point: &[i64]) -> Outcome<Value> {
    Ok(Layout::of(emitter.type_of(vector))?.row_at(emitter, vector, point))
}

pub(super) fn row_type(element: Type, width: i64) -> Type {
    Shaped::new(Container::Vector, element, &[width]).to_type()
}

/// The number of lanes of a row at run time.
pub(crate) fn length(emitter: &mut Emitter<'_>, row: Type) -> Value {
    let TypeKind::Vector { length, scalable, .. } = row.kind() else { return emitter.index(1) };
    let length = emitter.index(length.into());
    if !scalable {
        return length;
    }
    let scale = emitter.emit(Opcode::from(VectorOp::VScale), &[], Type::INDEX);
    emitter.multiply(scale, length)
}

pub(super) fn lane(emitter: &mut Emitter<'_>, row: Value, index: i64) -> Value {
    let index = emitter.integer(Type::I64, index);
    emitter.emit(Opcode::ExtractElement, &[row, index], emitter.element(row))
}

fn with_lane(emitter: &mut Emitter<'_>, row: Value, index: usize, lane: Value) -> Value {
    let index = emitter.integer(Type::I64, index as i64);
    emitter.emit(Opcode::InsertElement, &[row, lane, index], emitter.type_of(row))
}

/// The row of type `ty` with `value` in each lane.
pub(super) fn splat(emitter: &mut Emitter<'_>, value: Value, ty: Type) -> Value {
    if let Some(number) = emitter.literal(value).cloned()
        && matches!(number.kind, ConstantKind::Int(_) | ConstantKind::Float(_))
    {
        return emitter.splat(ty, number);
    }
    let blank = emitter.poison(ty);
    let first = with_lane(emitter, blank, 0, value);
    let zeros = emitter.constant(Constant::zero(ty.with_scalar(Type::I32)));
    emitter.emit(Opcode::ShuffleVector, &[first, blank, zeros], ty)
}

/// The lanes at these positions in two rows of one type. An absent one is poison.
pub(super) fn shuffle(
    emitter: &mut Emitter<'_>,
    rows: [Value; 2],
    positions: &[Option<i64>],
) -> Value {
    let width = positions.len() as i64;
    let position = |&at: &Option<i64>| {
        at.map_or(Constant::poison(Type::I32), |at| Constant::integer(Type::I32, at))
    };
    let kind = ConstantKind::Aggregate(positions.iter().map(position).collect());
    let mask = emitter.constant(Constant { ty: row_type(Type::I32, width), kind });
    emitter.emit(
        Opcode::ShuffleVector,
        &[rows[0], rows[1], mask],
        row_type(emitter.element(rows[0]), width),
    )
}

/// All lanes of `vector`, in order.
pub(super) fn lanes(emitter: &mut Emitter<'_>, vector: Value) -> Outcome<Vec<Value>> {
    let layout = Layout::of(emitter.type_of(vector))?;
    let mut lanes = Vec::new();
    for point in points(&layout.outer) {
        let row = layout.row_at(emitter, vector, &point);
        lanes.extend((0..layout.width()?).map(|index| lane(emitter, row, index)));
    }
    Ok(lanes)
}

/// The opposite of [`lanes`].
pub(super) fn from_lanes(
    emitter: &mut Emitter<'_>,
    ty: Type,
    mut lanes: &[Value],
) -> Outcome<Value> {
    let layout = Layout::of(ty)?;
    let width = layout.width()? as usize;
    layout.build(emitter, |emitter, _| {
        let mut row = emitter.poison(layout.row);
        for (index, &lane) in lanes.split_off(..width).unwrap_or_default().iter().enumerate() {
            row = with_lane(emitter, row, index, lane);
        }
        Ok(row)
    })
}

/// A lane of a vector.
pub(super) type Pick = (Value, Extents);

/// Makes rows from the lanes of other vectors. It takes each row out of those once.
#[derive(Default)]
pub(super) struct Picker {
    rows: FxHashMap<Pick, Value>,
}

impl Picker {
    /// The row with these lanes. An absent one is poison.
    pub fn row(
        &mut self,
        emitter: &mut Emitter<'_>,
        ty: Type,
        picks: Vec<Option<Pick>>,
    ) -> Outcome<Value> {
        let mut sources = Parts::new();
        let mut lanes = Vec::new();
        for pick in picks {
            let Some((vector, mut point)) = pick else {
                lanes.push(None);
                continue;
            };
            let index = point.pop().unwrap_or(0);
            let row = self.source(emitter, (vector, point))?;
            if sources.len() <= 2 && !sources.contains(&row) {
                sources.push(row);
            }
            lanes.push(Some((row, index)));
        }
        let Some((&first, &last)) = sources.first().zip(sources.last()) else {
            return Ok(emitter.poison(ty));
        };
        if emitter.type_of(first) == ty
            && (0..).zip(&lanes).all(|(index, &lane)| lane == Some((first, index)))
        {
            return Ok(first);
        }
        if sources.len() <= 2 && emitter.type_of(first) == emitter.type_of(last) {
            let width = emitter.extents(first)[0];
            let position = |(row, index)| if row == first { index } else { width + index };
            let positions: Vec<_> = lanes.iter().map(|lane| lane.map(position)).collect();
            return Ok(shuffle(emitter, [first, last], &positions));
        }
        let mut result = emitter.poison(ty);
        for (place, pick) in lanes.into_iter().enumerate() {
            if let Some((row, index)) = pick {
                let value = lane(emitter, row, index);
                result = with_lane(emitter, result, place, value);
            }
        }
        Ok(result)
    }

    fn source(&mut self, emitter: &mut Emitter<'_>, key: Pick) -> Outcome<Value> {
        if let Some(&row) = self.rows.get(&key) {
            return Ok(row);
        }
        let layout = Layout::of(emitter.type_of(key.0))?;
        layout.width()?;
        let row = layout.row_at(emitter, key.0, &key.1);
        self.rows.insert(key, row);
        Ok(row)
    }
}
