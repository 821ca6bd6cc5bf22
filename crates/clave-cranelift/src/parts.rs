//! How a value of any type is held in Cranelift's values, its parts.
//!
//! | Type | Parts |
//! |---|---|
//! | An integer of up to 128 bits | The next wider integer, with zeros above the value |
//! | A wider integer | Its 64-bit limbs, from the lowest |
//! | A float other than `float` and `double` | Its bits, like an integer |
//! | A [packed](Packed) vector | Chunks of 128 bits |
//! | Any other vector, an array, a structure | The parts of each member |

use clave_ir::{DataLayout, FloatKind, Type, TypeKind};
use cranelift_codegen::ir::{self, types};
use smallvec::SmallVec;

use crate::unsupported::{Result, refuse};

/// The most parts of one value, and the most lanes of one vector.
pub(crate) const MOST_PARTS: usize = 4096;

/// One of the values that hold a value.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    /// Its type.
    pub ty: ir::Type,
    /// The scalar or packed vector that it is, or is a piece of.
    pub of: Type,
    /// How many of its bits matter.
    pub bits: u32,
    /// Where it lies in memory. Lanes that do not fill their bytes have no place of their own.
    pub offset: Option<u64>,
}

/// The parts of one value.
pub(crate) type Parts = SmallVec<[Part; 2]>;

/// A vector that lies in vector registers. Lanes after the last have any value.
///
/// A vector of `i1` is a mask: each lane is all ones or all zeros, and is as wide as fills a chunk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Packed {
    /// The type of a lane in the registers.
    pub lane: ir::Type,
    /// The number of lanes.
    pub length: u32,
    pub is_mask: bool,
}

impl Packed {
    /// How `ty` is packed, if it is.
    pub fn of(ty: Type) -> Option<Self> {
        let TypeKind::Vector { element, length: length @ 2.., scalable: false } = ty.kind() else {
            return None;
        };
        if element == Type::I1 && length.is_power_of_two() {
            let lane = container((128 / length).max(8))?;
            return Some(Self { lane, length, is_mask: true });
        }
        let lane = scalar(element)?;
        let is_native = lane.is_float() || (element.float_kind().is_none() && lane.bits() <= 64);
        if is_native && lane.bits() == width(element) {
            Some(Self { lane, length, is_mask: false })
        } else {
            None
        }
    }

    /// The type of a chunk.
    pub fn chunk(self) -> ir::Type {
        chunk_of(self.lane)
    }

    /// The number of lanes in a chunk.
    pub fn lanes_per_chunk(self) -> u32 {
        128 / self.lane.bits()
    }

    /// The number of chunks.
    pub fn chunks(self) -> usize {
        self.length.div_ceil(self.lanes_per_chunk()) as usize
    }
}

/// The vector of 128 bits over `lane`.
pub(crate) fn chunk_of(lane: ir::Type) -> ir::Type {
    lane.by(128 / lane.bits()).expect("a lane has at most 64 bits")
}

/// The narrowest of Cranelift's integers that has `width` bits.
pub(crate) fn container(width: u32) -> Option<ir::Type> {
    ir::Type::int(width.max(8).checked_next_power_of_two()?.try_into().ok()?)
}

/// The one part of a scalar that has just one.
#[inline]
pub(crate) fn scalar(ty: Type) -> Option<ir::Type> {
    match ty.kind() {
        TypeKind::Pointer(0) => Some(types::I64),
        TypeKind::Int(width) => container(width),
        TypeKind::Float(FloatKind::Single) => Some(types::F32),
        TypeKind::Float(FloatKind::Double) => Some(types::F64),
        TypeKind::Float(FloatKind::DoubleDouble) => None,
        TypeKind::Float(kind) => container(kind.width()),
        _ => None,
    }
}

/// The number of bits in a scalar, or in a lane of a vector.
#[inline]
pub(crate) fn width(ty: Type) -> u32 {
    match ty.scalar().kind() {
        TypeKind::Int(width) => width,
        TypeKind::Float(kind) => kind.width(),
        _ => 64,
    }
}

/// The number of lanes of a vector, or 1 for any other type.
pub(crate) fn length(ty: Type) -> u32 {
    if let TypeKind::Vector { length, .. } = ty.kind() { length } else { 1 }
}

/// Whether `ty` is a vector whose lanes share bytes in memory.
pub(crate) fn has_partial_bytes(ty: Type) -> bool {
    ty.is_vector() && !width(ty).is_multiple_of(8)
}

/// The parts of a value of type `ty`.
#[inline]
pub(crate) fn parts(ty: Type, layout: DataLayout) -> Result<Parts> {
    let mut parts = Parts::new();
    collect(ty, Some(0), layout, &mut parts)?;
    Ok(parts)
}

fn collect(ty: Type, offset: Option<u64>, layout: DataLayout, parts: &mut Parts) -> Result<()> {
    if let Some(only) = scalar(ty) {
        parts.push(Part { ty: only, of: ty, bits: width(ty), offset });
        return Ok(());
    }
    let count = ty.member_count().unwrap_or(u64::from(width(ty) / 64));
    if parts.len() as u64 + count > MOST_PARTS as u64 {
        return refuse(format!("a value of more than {MOST_PARTS} members"));
    }
    let offset = if has_partial_bytes(ty) { None } else { offset };
    let at = |distance: u64| Some(offset? + distance);
    let mut cut = |piece: ir::Type, bits: u32| {
        for start in (0..bits).step_by(piece.bits() as usize) {
            let bits = piece.bits().min(bits - start);
            parts.push(Part { ty: piece, of: ty, bits, offset: at(u64::from(start / 8)) });
        }
    };
    if let Some(packed) = Packed::of(ty) {
        cut(packed.chunk(), packed.length * packed.lane.bits());
        return Ok(());
    }
    match ty.structural_kind() {
        TypeKind::Int(width) => cut(types::I64, width),
        TypeKind::Vector { element, length, scalable: false } => {
            for index in 0..u64::from(length) {
                collect(element, at(index * u64::from(width(element) / 8)), layout, parts)?;
            }
        }
        TypeKind::Array { element, length } => {
            let stride = layout.allocation_size(element).unwrap_or(0);
            for index in 0..length {
                collect(element, at(index * stride), layout, parts)?;
            }
        }
        TypeKind::Struct { fields, .. } => {
            let Some(offsets) = layout.field_offsets(ty) else { return refuse(describe(ty)) };
            for (&field, &distance) in fields.iter().zip(offsets) {
                collect(field, at(distance), layout, parts)?;
            }
        }
        _ => return refuse(describe(ty)),
    }
    Ok(())
}

/// A value of a type that has no parts, for a message.
fn describe(ty: Type) -> String {
    match ty.kind() {
        TypeKind::Pointer(space) => format!("a pointer into address space {space}"),
        TypeKind::Vector { .. } => "a scalable vector".to_owned(),
        TypeKind::Float(_) => "a `ppc_fp128`".to_owned(),
        TypeKind::Token => "a token".to_owned(),
        TypeKind::Other { name, .. } => format!("a value of the type `{name}`"),
        _ => format!("a value of the type `{ty:?}`"),
    }
}
