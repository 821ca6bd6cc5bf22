//! Lowers the allocation and freeing of buffers.

use clave_ir::lower::{Buffer, Emitter};
use clave_ir::{Align, Opcode, Operator, Type, Value};

use super::copy::copy_elements;
use super::{become_contiguous, into_space, pointers};
use crate::query::{Outcome, Query};

/// What `malloc` guarantees on every target.
const HEAP_ALIGNMENT: u64 = 8;

pub(crate) fn allocate(emitter: &mut Emitter<'_>) -> Outcome {
    let operator = *emitter.operator(emitter.op);
    let buffer = emitter.ranked(emitter.result_type())?;
    if !buffer.is_contiguous {
        return Err("only a buffer with no layout can be allocated".into());
    }
    let align = operator.align.max(emitter.declarations.layout().align(buffer.element));
    let sizes = emitter.sizes(buffer, &emitter.inputs());
    let (_, count) = emitter.contiguous_strides(&sizes);
    let pointers = if operator.opcode == Opcode::MemRefAlloca {
        [allocate_slot(emitter, buffer, count, align); 2]
    } else {
        let element_size = emitter.size_of(buffer.element)?;
        let bytes = emitter.multiply(count, element_size);
        allocate_block(emitter, buffer, bytes, align.map_or(1, Align::bytes))
    };
    become_contiguous(emitter, pointers, sizes)
}

fn allocate_slot(
    emitter: &mut Emitter<'_>,
    buffer: Buffer,
    mut count: Value,
    align: Option<Align>,
) -> Value {
    let mut operator = Operator { align, subject: buffer.element, ..Opcode::Alloca.into() };
    // The passes split a slot by its type.
    if let Some(length) = emitter.known(count)
        && length != 1
    {
        operator.subject = Type::array(buffer.element, length as u64);
        count = emitter.index(1);
    }
    emitter.emit(operator, &[count], buffer.pointer)
}

/// The pointer that `malloc` gives, and the first one from there on that is aligned.
fn allocate_block(
    emitter: &mut Emitter<'_>,
    buffer: Buffer,
    bytes: Value,
    align: u64,
) -> [Value; 2] {
    if align <= HEAP_ALIGNMENT {
        let allocated = malloc(emitter, bytes);
        return [into_space(emitter, allocated, buffer.pointer); 2];
    }
    let slack = emitter.index(align as i64 - 1);
    let padded = emitter.add(bytes, slack);
    let allocated = malloc(emitter, padded);
    let allocated = into_space(emitter, allocated, buffer.pointer);
    let address = emitter.emit(Opcode::PointerToInt, &[allocated], Type::INDEX);
    let zero = emitter.index(0);
    let negated = emitter.binary(Opcode::Sub, zero, address);
    let padding = emitter.binary(Opcode::And, negated, slack);
    [allocated, emitter.advance(allocated, Type::I8, padding)]
}

pub(super) fn malloc(emitter: &mut Emitter<'_>, bytes: Value) -> Value {
    let size = emitter.size(bytes);
    let call = emitter.call("malloc", &[size], &[Type::PTR]);
    emitter.result(call)
}

pub(crate) fn deallocate(emitter: &mut Emitter<'_>) -> Outcome {
    let [buffer] = emitter.exactly()?;
    let [allocated, _] = pointers(emitter, buffer)?;
    let allocated = into_space(emitter, allocated, Type::PTR);
    emitter.call("free", &[allocated], &[]);
    emitter.replace(&[]);
    Ok(())
}

pub(crate) fn reallocate(emitter: &mut Emitter<'_>) -> Outcome {
    let inputs = emitter.inputs();
    let old = inputs[0];
    let align = emitter.operator(emitter.op).align;
    let allocation = Operator { align, ..Opcode::MemRefAlloc.into() };
    let new = emitter.emit(allocation, &inputs[1..], emitter.result_type());
    let old_size = emitter.descriptor_of(old)?.sizes[0];
    let new_size = emitter.descriptor_of(new)?.sizes[0];
    let kept = emitter.binary(Opcode::UMin, old_size, new_size);
    copy_elements(emitter, old, new, kept)?;
    emitter.emit_op(Opcode::MemRefDealloc, &[old], &[]);
    emitter.becomes(new)
}
