//! Short ways to ask about the properties of operations and the shapes of values.

use clave_ir::{Attr, Block, Body, Constant, ConstantKind, Op, Opcode, Type, Value, key};
use clave_mlir::affine::AffineMap;
use clave_mlir::attributes::{elements, ints};
use clave_mlir::types::{self, Extents, Shaped};
use smallvec::SmallVec;

/// The indexing maps of an operation.
pub(crate) type Maps = SmallVec<[AffineMap; 4]>;

pub(crate) trait Inspect {
    fn property(&self, op: Op, name: &str) -> Option<Attr>;

    /// The operands that the signature calls `name`.
    fn group(&self, op: Op, name: &str) -> &[Value];

    /// The type of an element of `value`, or its own if it is a scalar.
    fn element(&self, value: Value) -> Type;

    /// The extents of `value`. A scalar has none.
    fn extents(&self, value: Value) -> Extents;

    /// The constant that `value` is, whether or not an operation gives it a place.
    fn literal(&self, value: Value) -> Option<&Constant>;

    /// The one block of a region of `op`, and its terminator.
    fn sole_block(&self, op: Op, region: usize) -> Option<(Block, Op)>;

    fn has_property(&self, op: Op, name: &str) -> bool {
        self.property(op, name).is_some()
    }

    /// The numbers that a property lists.
    fn numbers(&self, op: Op, name: &str) -> Extents {
        self.property(op, name).map(ints).unwrap_or_default()
    }

    fn map(&self, op: Op, name: &str) -> Option<AffineMap> {
        AffineMap::of(self.property(op, name)?)
    }

    /// The number that `value` is.
    fn number(&self, value: Value) -> Option<i64> {
        self.literal(value)?.as_int()?.to_i64()
    }

    /// The constant that each element of `value` is.
    fn splat_element(&self, value: Value) -> Option<Constant> {
        let constant = self.literal(value)?;
        match &constant.kind {
            ConstantKind::Splat(lane) => Some(Constant::clone(lane)),
            ConstantKind::Zero => Some(Constant::zero(types::element(constant.ty))),
            // A long literal is not worth decoding to learn that it is no splat.
            ConstantKind::Other(attr) if is_short(*attr) => {
                let [element] = elements(*attr)?.try_into().ok()?;
                Some(element)
            }
            _ => None,
        }
    }
}

impl Inspect for Body {
    fn property(&self, op: Op, name: &str) -> Option<Attr> {
        let properties = self.operator(op).attributes.get(key::PROPERTIES)?.entries();
        let entry = properties.entries().iter().find(|entry| entry.0.bytes() == name.as_bytes())?;
        Some(entry.1)
    }

    fn group(&self, op: Op, name: &str) -> &[Value] {
        clave_mlir::operands(self, op, name)
    }

    fn element(&self, value: Value) -> Type {
        types::element(self.type_of(value))
    }

    fn extents(&self, value: Value) -> Extents {
        extents(self.type_of(value))
    }

    fn literal(&self, value: Value) -> Option<&Constant> {
        match self.defining_op(value) {
            Some(op) if self.opcode(op) == Opcode::Constant => {
                self.as_constant(self.operands(op)[0])
            }
            _ => self.as_constant(value),
        }
    }

    fn sole_block(&self, op: Op, region: usize) -> Option<(Block, Op)> {
        let block = self.first_block(self.regions(op).iter().nth(region)?)?;
        if self.next_block(block).is_some() {
            return None;
        }
        Some((block, self.terminator(block)?))
    }
}

fn is_short(dense: Attr) -> bool {
    let text = dense.items().first().and_then(|literal| literal.as_name());
    text.is_some_and(|text| text.bytes().len() < 64)
}

/// The extents of `ty`. A scalar and an unranked type have none.
pub(crate) fn extents(ty: Type) -> Extents {
    Shaped::of(ty).and_then(|shaped| shaped.shape).unwrap_or_default()
}

/// `ty`, which is shaped, with other extents.
pub(crate) fn with_extents(ty: Type, extents: &[i64]) -> Type {
    Shaped::of(ty).map_or(ty, |shaped| Shaped { shape: Some(extents.into()), ..shaped }.to_type())
}

/// The maps that `list` holds, if it holds nothing else.
pub(crate) fn maps(list: Attr) -> Option<Maps> {
    list.items().iter().copied().map(AffineMap::of).collect()
}

/// Whether `positions` are all below `rank`, and no two are the same.
pub(crate) fn are_distinct_below(positions: &[i64], rank: usize) -> bool {
    let is_new = |(index, position): (usize, &i64)| {
        (0..rank as i64).contains(position) && !positions[..index].contains(position)
    };
    positions.iter().enumerate().all(is_new)
}

/// Every index of an array with these `extents`, in the order of its elements.
pub(crate) fn points(extents: &[i64]) -> impl Iterator<Item = Extents> + use<> {
    let extents = Extents::from(extents);
    (0..extents.iter().product()).map(move |position| point_at(&extents, position))
}

/// The index of the element at `position` among all of an array with these `extents`.
pub(crate) fn point_at(extents: &[i64], mut position: i64) -> Extents {
    let mut point = Extents::from(extents);
    for (index, extent) in point.iter_mut().zip(extents).rev() {
        *index = position % extent;
        position /= extent;
    }
    point
}
