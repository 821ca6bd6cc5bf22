//! Lowers the `memref` dialect. [`clave_ir::lower::Descriptor`] is how a buffer is held.

pub(crate) mod access;
pub(crate) mod allocation;
pub(crate) mod copy;
pub(crate) mod expand;
pub(crate) mod globals;
pub(crate) mod metadata;
pub(crate) mod unranked;
pub(crate) mod views;

use clave_ir::lower::{Descriptor, Emitter, Parts};
use clave_ir::{Opcode, Type, Value};

use crate::query::{Outcome, Query};

/// The allocated and the aligned pointer of a buffer, ranked or not.
fn pointers(emitter: &mut Emitter<'_>, buffer: Value) -> Outcome<[Value; 2]> {
    if let Some(unranked) = unranked::Unranked::of(emitter, buffer)? {
        return Ok(unranked.pointers(emitter));
    }
    let descriptor = emitter.descriptor_of(buffer)?;
    Ok([descriptor.allocated, descriptor.aligned])
}

/// Replaces the operation with a buffer that has no offset and no gaps.
fn become_contiguous(emitter: &mut Emitter<'_>, pointers: [Value; 2], sizes: Parts) -> Outcome {
    let [allocated, aligned] = pointers;
    let offset = emitter.index(0);
    let (strides, _) = emitter.contiguous_strides(&sizes);
    emitter.replace_with_buffer(&Descriptor { allocated, aligned, offset, sizes, strides });
    Ok(())
}

/// `pointer` as one of type `ty`, which may be of another address space.
fn into_space(emitter: &mut Emitter<'_>, pointer: Value, ty: Type) -> Value {
    if emitter.type_of(pointer) == ty {
        pointer
    } else {
        emitter.emit(Opcode::AddressSpaceCast, &[pointer], ty)
    }
}
