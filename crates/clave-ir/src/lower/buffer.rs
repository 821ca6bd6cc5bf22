//! Buffers as MLIR passes them: a `memref` is a descriptor of two pointers, an offset, its sizes
//! and its strides.
//!
//! An unranked buffer is its rank and the address of such a descriptor.

use smallvec::{SmallVec, smallvec};

use super::bridge::{GATHER, gathered};
use super::types::resolved;
use super::{Emitter, index_type, lowered_type};
use crate::{Attr, AttrKind, Declarations, Opcode, Operator, Type, TypeKind, Value};

/// One value for each part of a buffer, or for each of its dimensions.
pub type Parts = SmallVec<[Value; 8]>;

/// The number of parts before the sizes.
const HEAD: usize = 3;

/// What a layout has for a number that is known only at run time.
const DYNAMIC: i64 = i64::MIN;

/// A ranked `memref` type that can be lowered.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    /// The lowered type of an element.
    pub element: Type,
    /// The extent of each dimension, or `None` where it is dynamic.
    pub shape: &'static [Option<u64>],
    /// Whether it has no offset, and its rows follow each other with no gaps.
    pub is_contiguous: bool,
    /// The type of its pointers.
    pub pointer: Type,
    /// The lowered type of its offset, sizes and strides.
    pub index: Type,
}

impl Buffer {
    /// `ty` as a buffer, unless it is none or has a layout or memory space that cannot be lowered.
    pub fn of(ty: Type, declarations: &dyn Declarations) -> Option<Self> {
        let TypeKind::MemRef { element, shape, layout, space } = resolved(ty, declarations).kind()
        else {
            return None;
        };
        let space = space.map_or(Some(0), Attr::as_int)?;
        if !(0..1 << 24).contains(&space) || !layout.is_none_or(is_strided) {
            return None;
        }
        Some(Self {
            element: lowered_type(element, declarations),
            shape,
            is_contiguous: layout.is_none(),
            pointer: Type::pointer(space as u32),
            index: index_type(declarations),
        })
    }

    /// The structure that describes such a buffer.
    pub fn descriptor_type(self) -> Type {
        let extents = Type::array(self.index, self.shape.len() as u64);
        let fields = [self.pointer, self.pointer, self.index, extents, extents];
        Type::structure(if self.shape.is_empty() { &fields[..HEAD] } else { &fields })
    }
}

fn is_strided(layout: Attr) -> bool {
    matches!(layout.kind(), AttrKind::Tagged(tag, _) if tag.bytes() == b"$strided")
}

fn layout_numbers(ty: Type, declarations: &dyn Declarations) -> &'static [Attr] {
    match resolved(ty, declarations).kind() {
        TypeKind::MemRef { layout: Some(layout), .. } => layout.items(),
        _ => &[],
    }
}

pub(super) fn is_unranked(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Other { name, .. } if name.bytes() == b"memref")
}

/// The types of the parts of `ty`, if it is a buffer.
pub(super) fn part_types(ty: Type, declarations: &dyn Declarations) -> Option<SmallVec<[Type; 8]>> {
    if is_unranked(resolved(ty, declarations)) {
        return Some(smallvec![Type::INDEX, Type::PTR]);
    }
    let buffer = Buffer::of(ty, declarations)?;
    let mut types = smallvec![buffer.pointer; 2];
    types.resize(HEAD + 2 * buffer.shape.len(), Type::INDEX);
    Some(types)
}

/// Where the part at `index`, of `count` in all, stands in the descriptor.
pub(super) fn part_path(index: usize, count: usize) -> SmallVec<[i64; 2]> {
    let Some(extent) = index.checked_sub(HEAD) else { return smallvec![index as i64] };
    let rank = (count - HEAD) / 2;
    smallvec![(HEAD + extent / rank) as i64, (extent % rank) as i64]
}

/// The parts of a ranked buffer. All but the pointers are indices, and count elements.
#[derive(Clone, Debug)]
pub struct Descriptor {
    /// The pointer to free.
    pub allocated: Value,
    /// The pointer that the offset counts from.
    pub aligned: Value,
    /// Where the first element is.
    pub offset: Value,
    /// The extent of each dimension.
    pub sizes: Parts,
    /// The distance between neighbours in each dimension.
    pub strides: Parts,
}

impl Emitter<'_> {
    /// The type of `value` as a ranked buffer.
    pub fn buffer(&self, value: Value) -> Option<Buffer> {
        Buffer::of(self.type_of(value), self.declarations)
    }

    /// The types of the values that are passed for one of type `ty`, if that is a buffer.
    pub fn part_types(&self, ty: Type) -> Option<SmallVec<[Type; 8]>> {
        part_types(ty, self.declarations)
    }

    /// The parts of `value`, if it is a buffer, ranked or not. Those that go unused are erased
    /// later.
    pub fn parts(&mut self, value: Value) -> Option<Parts> {
        if let Some(parts) = gathered(self, value) {
            return Some(parts.into());
        }
        let types = self.part_types(self.type_of(value))?;
        let mut parts = Parts::new();
        for (index, &ty) in types.iter().enumerate() {
            parts.push(self.extract(value, &part_path(index, types.len()), ty));
        }
        Some(parts)
    }

    /// The buffer of type `ty` with these parts.
    pub fn gather(&mut self, parts: &[Value], ty: Type) -> Value {
        self.emit(*GATHER, parts, ty)
    }

    /// The descriptor of a ranked buffer, with constants for what its type says.
    pub fn descriptor(&mut self, value: Value) -> Option<Descriptor> {
        let buffer = self.buffer(value)?;
        let parts = self.parts(value)?;
        let (sizes, strides) = parts[HEAD..].split_at(buffer.shape.len());
        let mut descriptor = Descriptor {
            allocated: parts[0],
            aligned: parts[1],
            offset: parts[2],
            sizes: sizes.into(),
            strides: strides.into(),
        };
        let mut stride = buffer.is_contiguous.then_some(1u64);
        for (dimension, &extent) in buffer.shape.iter().enumerate().rev() {
            if let Some(extent) = extent {
                descriptor.sizes[dimension] = self.index(extent as i64);
            }
            if let Some(stride) = stride {
                descriptor.strides[dimension] = self.index(stride as i64);
            }
            stride = stride.zip(extent).map(|(stride, extent)| stride.wrapping_mul(extent));
        }
        if buffer.is_contiguous {
            descriptor.offset = self.index(0);
        }
        // A layout lists the offset and then the strides.
        let places = std::iter::once(&mut descriptor.offset).chain(&mut descriptor.strides);
        for (place, number) in places.zip(layout_numbers(self.type_of(value), self.declarations)) {
            if let Some(number) = number.as_int()
                && number != DYNAMIC
            {
                *place = self.index(number);
            }
        }
        Some(descriptor)
    }

    /// Replaces the operation, whose one result is a ranked buffer, with the buffer that
    /// `descriptor` describes.
    pub fn replace_with_buffer(&mut self, descriptor: &Descriptor) {
        let buffer = self.describe(descriptor, self.result_type());
        self.replace(&[buffer]);
    }

    /// The buffer of type `ty` that `descriptor` describes.
    pub fn describe(&mut self, descriptor: &Descriptor, ty: Type) -> Value {
        let head = [descriptor.allocated, descriptor.aligned, descriptor.offset];
        self.gather(&[&head, &descriptor.sizes[..], &descriptor.strides[..]].concat(), ty)
    }

    /// The extents of `buffer`, with the next of `dynamic` wherever its type has none.
    pub fn sizes(&mut self, buffer: Buffer, dynamic: &[Value]) -> Parts {
        let mut dynamic = dynamic.iter().copied();
        let mut sizes = Parts::new();
        for extent in buffer.shape {
            match *extent {
                Some(extent) => sizes.push(self.index(extent as i64)),
                None => sizes.extend(dynamic.next()),
            }
        }
        sizes
    }

    /// The strides of a contiguous buffer with these sizes, and the number of its elements.
    pub fn contiguous_strides(&mut self, sizes: &[Value]) -> (Parts, Value) {
        let mut strides = Parts::from(sizes);
        let mut count = self.index(1);
        for (stride, &size) in strides.iter_mut().zip(sizes).rev() {
            *stride = count;
            count = self.multiply(count, size);
        }
        (strides, count)
    }

    /// The offset of the element at `indices` from the aligned pointer.
    pub fn offset_of(&mut self, descriptor: &Descriptor, indices: &[Value]) -> Value {
        let mut offset = descriptor.offset;
        for (&index, &stride) in indices.iter().zip(&descriptor.strides) {
            let step = self.multiply(index, stride);
            offset = self.add(offset, step);
        }
        offset
    }

    /// The address of the element of the ranked buffer `value` at `indices`.
    pub fn element_address(&mut self, value: Value, indices: &[Value]) -> Option<Value> {
        let buffer = self.buffer(value)?;
        let descriptor = self.descriptor(value)?;
        let offset = self.offset_of(&descriptor, indices);
        Some(self.advance(descriptor.aligned, buffer.element, offset))
    }

    /// `pointer` moved on by `count` values of type `element`.
    pub fn advance(&mut self, pointer: Value, element: Type, count: Value) -> Value {
        if self.known(count) == Some(0) {
            return pointer;
        }
        self.binary(Operator::new(Opcode::GetElementPtr).with_subject(element), pointer, count)
    }
}
