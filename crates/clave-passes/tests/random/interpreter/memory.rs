//! Objects of bytes, each of which may be poison and knows the type tag that it was stored with.

use clave_ir::{Align, Attr, Constant, ConstantKind, DataLayout, Int, Type, TypeKind};

use super::{Step, Stop};

/// Each object has a stretch of this many addresses to itself.
const SPACING: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Byte {
    /// Nothing for poison.
    pub value: Option<u8>,
    pub tag: Option<Attr>,
}

pub struct Object {
    pub start: u64,
    pub bytes: Vec<Byte>,
    pub is_alive: bool,
}

#[derive(Default)]
pub struct Memory {
    objects: Vec<Object>,
}

impl Memory {
    /// A new object, which is aligned no better than it has to be.
    pub fn allocate(&mut self, values: Vec<Option<u8>>, align: Align) -> u64 {
        let start = (self.objects.len() as u64 + 1) * SPACING + align.bytes();
        let bytes = values.into_iter().map(|value| Byte { value, tag: None }).collect();
        self.objects.push(Object { start, bytes, is_alive: true });
        start
    }

    /// The object that `address` lies in, or at the end of.
    pub fn object(&mut self, address: u64) -> Step<&mut Object> {
        let object = self.objects.get_mut(((address / SPACING) as usize).wrapping_sub(1));
        object
            .filter(|object| {
                (object.start..=object.start + object.bytes.len() as u64).contains(&address)
            })
            .ok_or(Stop::Undefined("an address outside all objects"))
    }

    /// The bytes of an access.
    pub fn bytes(&mut self, address: u64, size: usize, align: Align) -> Step<&mut [Byte]> {
        let object = self.object(address)?;
        if !object.is_alive {
            return Err(Stop::Undefined("an access to a dead object"));
        }
        if !address.is_multiple_of(align.bytes()) {
            return Err(Stop::Undefined("a misaligned access"));
        }
        let rest = &mut object.bytes[(address - object.start) as usize..];
        rest.get_mut(..size).ok_or(Stop::Undefined("an access out of bounds"))
    }
}

/// The offset of each member of a vector or an aggregate.
fn offsets(ty: Type, layout: DataLayout) -> Option<Vec<u64>> {
    let count = ty.member_count()?;
    if let Some(offsets) = layout.field_offsets(ty) {
        return Some(offsets.to_vec());
    }
    let stride = layout.allocation_size(ty.member(0)?)?;
    Some((0..count).map(|index| index * stride).collect())
}

/// What a store of `value` writes.
pub fn encode(value: &Constant, layout: DataLayout) -> Vec<Option<u8>> {
    let size = layout.store_size(value.ty).unwrap() as usize;
    let mut bytes = vec![None; size];
    if let Some(offsets) = offsets(value.ty, layout) {
        for (offset, index) in offsets.into_iter().zip(0..) {
            let member = encode(&value.member(index).unwrap(), layout);
            bytes[offset as usize..][..member.len()].copy_from_slice(&member);
        }
    } else if let ConstantKind::Int(bits) | ConstantKind::Float(bits) = &value.kind {
        for (byte, index) in bytes.iter_mut().zip(0..) {
            *byte = bits
                .shift_right_unsigned(8 * index)
                .resize_unsigned(8)
                .to_u64()
                .map(|byte| byte as u8);
        }
        if layout.is_big_endian() {
            bytes.reverse();
        }
    }
    bytes
}

/// What a load of `ty` makes of `bytes`. One that is poison spoils its whole scalar.
pub fn decode(bytes: &[Option<u8>], ty: Type, layout: DataLayout) -> Constant {
    if let Some(offsets) = offsets(ty, layout) {
        let member =
            |(offset, index)| decode(&bytes[offset as usize..], ty.member(index).unwrap(), layout);
        return Constant {
            ty,
            kind: ConstantKind::Aggregate(offsets.into_iter().zip(0..).map(member).collect()),
        };
    }
    let size = layout.store_size(ty).unwrap() as usize;
    let ty = if ty.is_pointer() { Type::I64 } else { ty };
    let Some(mut bytes) = bytes[..size].iter().copied().collect::<Option<Vec<u8>>>() else {
        return Constant::poison(ty);
    };
    if !layout.is_big_endian() {
        bytes.reverse();
    }
    let width = layout.bit_size(ty).unwrap() as u32;
    let append = |bits: Int, byte: u8| bits.shift_left(8).or(&Int::from_u64(width, byte.into()));
    let bits = bytes.into_iter().fold(Int::zero(width), append);
    let is_float = matches!(ty.kind(), TypeKind::Float(_));
    Constant {
        ty,
        kind: if is_float { ConstantKind::Float(bits) } else { ConstantKind::Int(bits) },
    }
}
