//! Loads from constant initializers.

use clave_ir::{
    Body, Constant, ConstantKind, DataLayout, Int, Opcode, Type, TypeKind, Value, eval,
};

use super::pointer::{Address, Base};
use crate::Environment;

/// The most bytes that are put together from parts of other types.
const MAX_BYTES: usize = 64;

/// What a load of type `ty` reads `offset` bytes into `initializer`.
///
/// There is no answer if the load leaves the initializer, or reads part of an address.
pub fn load_constant(
    initializer: &Constant,
    offset: u64,
    ty: Type,
    layout: DataLayout,
) -> Option<Constant> {
    let size = layout.store_size(ty)?;
    if offset.checked_add(size)? > layout.allocation_size(initializer.ty)? {
        return None;
    }
    match &initializer.kind {
        _ if initializer.ty == ty && offset == 0 => return Some(initializer.clone()),
        ConstantKind::Undef | ConstantKind::Poison => {
            return Some(Constant { ty, kind: initializer.kind.clone() });
        }
        ConstantKind::Zero => return Some(Constant::zero(ty)),
        _ => {}
    }
    if let Some((member, start)) = member_at(initializer, offset, layout)
        && offset + size <= start + layout.store_size(member.ty)?
    {
        return load_constant(&member, offset - start, ty, layout);
    }
    let width =
        u32::try_from(size).ok().filter(|&size| (1..=MAX_BYTES).contains(&(size as usize)))? * 8;
    let mut bits = Int::zero(width);
    for index in 0..size {
        let byte = Int::from_u64(width, byte_at(initializer, offset + index, layout)?.into());
        bits = bits.or(&byte.shift_left(bit_position(index, size, layout)));
    }
    // A type that does not fill its bytes is defined only if it was stored as that type.
    let cast = if ty.is_pointer() { Opcode::IntToPointer } else { Opcode::Bitcast };
    let fills_its_bytes =
        layout.bit_size(ty)? == u64::from(width) && (bits.is_zero() || !ty.is_pointer());
    if !fills_its_bytes {
        return None;
    }
    eval(&cast.into(), &[&Constant::int(Type::int(width), bits)], ty, layout)
}

/// The bytes from `pointer` to the end of a constant array. Of one that is all zeros, it gives only
/// the first.
pub fn constant_bytes<'a>(
    body: &Body,
    pointer: Value,
    environment: &'a dyn Environment,
) -> Option<&'a [u8]> {
    let address = Address::of(body, pointer, environment.layout());
    let Base::Symbol(symbol) = address.base else { return None };
    let offset = usize::try_from(address.constant()?).ok()?;
    let initializer = environment.initializer(symbol)?;
    match &initializer.kind {
        ConstantKind::Bytes(bytes) => bytes.get(offset..),
        ConstantKind::Zero
            if (offset as u64) < environment.layout().store_size(initializer.ty)? =>
        {
            Some(&[0])
        }
        _ => None,
    }
}

/// The constant string at `pointer`, without its terminator.
pub fn constant_string<'a>(
    body: &Body,
    pointer: Value,
    environment: &'a dyn Environment,
) -> Option<&'a [u8]> {
    let bytes = constant_bytes(body, pointer, environment)?;
    Some(&bytes[..bytes.iter().position(|&byte| byte == 0)?])
}

/// The member that starts last at or before `offset`, and where it starts.
fn member_at(whole: &Constant, offset: u64, layout: DataLayout) -> Option<(Constant, u64)> {
    let stride = match whole.ty.structural_kind() {
        TypeKind::Struct { .. } => {
            let starts = layout.field_offsets(whole.ty)?;
            let index = starts.partition_point(|&start| start <= offset).checked_sub(1)?;
            return Some((whole.member(index as u64)?, starts[index]));
        }
        TypeKind::Array { element, .. } => layout.allocation_size(element)?,
        TypeKind::Vector { element, .. } => {
            layout.bit_size(element).filter(|bits| bits % 8 == 0)? / 8
        }
        _ => return None,
    };
    let index = offset.checked_div(stride)?;
    Some((whole.member(index)?, index * stride))
}

/// One byte of a constant. Padding and undefined bytes are read as zero.
fn byte_at(constant: &Constant, offset: u64, layout: DataLayout) -> Option<u8> {
    let size = layout.store_size(constant.ty)?;
    match &constant.kind {
        _ if offset >= size => Some(0),
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => Some(0),
        ConstantKind::Bytes(bytes) => bytes.get(offset as usize).copied(),
        ConstantKind::Int(_) | ConstantKind::Float(_) => {
            let width =
                u32::try_from(layout.bit_size(constant.ty)?).ok().filter(|width| width % 8 == 0)?;
            let bits = eval(&Opcode::Bitcast.into(), &[constant], Type::int(width), layout)?;
            let byte = bits
                .as_int()?
                .shift_right_unsigned(bit_position(offset, size, layout))
                .resize_unsigned(8);
            Some(byte.to_u64()? as u8)
        }
        _ => member_at(constant, offset, layout)
            .and_then(|(member, start)| byte_at(&member, offset - start, layout)),
    }
}

/// Where the byte at `index` lies in an integer of `size` bytes.
fn bit_position(index: u64, size: u64, layout: DataLayout) -> u32 {
    8 * if layout.is_big_endian() { size - 1 - index } else { index } as u32
}
