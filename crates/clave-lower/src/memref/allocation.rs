//! Lowers the allocation, freeing and accessing of buffers. Each function gives `None` if it leaves
//! its operation alone.

use clave_ir::lower::{Buffer, Descriptor, Emitter};
use clave_ir::{Align, Opcode, Operator, Type, Value};

/// What `malloc` guarantees on every target.
const HEAP_ALIGNMENT: u64 = 8;

pub(crate) fn lower_allocation(emitter: &mut Emitter<'_>) -> Option<()> {
    let operator = *emitter.operator(emitter.op);
    let buffer =
        emitter.buffer(emitter.result(emitter.op)).filter(|buffer| buffer.is_contiguous)?;
    let element_size = emitter.declarations.layout().allocation_size(buffer.element)?;
    let sizes = emitter.sizes(buffer, &emitter.inputs());
    let (strides, count) = emitter.contiguous_strides(&sizes);
    let (allocated, aligned) = if operator.opcode == Opcode::MemRefAlloca {
        let slot = allocate_slot(emitter, buffer, count, operator.align);
        (slot, slot)
    } else {
        let element_size = emitter.index(element_size as i64);
        let natural = emitter.declarations.layout().align(buffer.element);
        let bytes = emitter.multiply(count, element_size);
        allocate_block(emitter, buffer, bytes, operator.align.max(natural).map_or(1, Align::bytes))
    };
    let offset = emitter.index(0);
    emitter.replace_with_buffer(&Descriptor { allocated, aligned, offset, sizes, strides });
    Some(())
}

fn allocate_slot(
    emitter: &mut Emitter<'_>,
    buffer: Buffer,
    count: Value,
    align: Option<Align>,
) -> Value {
    let (subject, count) = match emitter.known(count) {
        Some(1) | None => (buffer.element, count),
        Some(length) => (Type::array(buffer.element, length as u64), emitter.index(1)),
    };
    let align = align.max(emitter.declarations.layout().align(buffer.element));
    emitter.emit(
        Operator { align, subject, ..Operator::new(Opcode::Alloca) },
        &[count],
        buffer.pointer,
    )
}

/// The pointer that `malloc` gives, and the first one after it that is aligned.
fn allocate_block(
    emitter: &mut Emitter<'_>,
    buffer: Buffer,
    bytes: Value,
    align: u64,
) -> (Value, Value) {
    let slack = emitter.index(if align > HEAP_ALIGNMENT { align as i64 - 1 } else { 0 });
    let padded = emitter.add(bytes, slack);
    let size = emitter.size(padded);
    let call = emitter.call("malloc", &[size], &[Type::PTR]);
    let allocated = into_space(emitter, emitter.result(call), buffer.pointer);
    if align <= HEAP_ALIGNMENT {
        return (allocated, allocated);
    }
    let address = emitter.emit(Opcode::PointerToInt, &[allocated], Type::INDEX);
    let zero = emitter.index(0);
    let negated = emitter.binary(Opcode::Sub, zero, address);
    let padding = emitter.binary(Opcode::And, negated, slack);
    (allocated, emitter.advance(allocated, Type::I8, padding))
}

fn into_space(emitter: &mut Emitter<'_>, pointer: Value, ty: Type) -> Value {
    if emitter.type_of(pointer) == ty {
        pointer
    } else {
        emitter.emit(Opcode::AddressSpaceCast, &[pointer], ty)
    }
}

pub(crate) fn lower_deallocation(emitter: &mut Emitter<'_>) -> Option<()> {
    let allocated = match emitter.parts(emitter.inputs()[0])?[..] {
        [_rank, descriptor] => emitter.emit(Opcode::Load, &[descriptor], Type::PTR),
        ref parts => into_space(emitter, parts[0], Type::PTR),
    };
    emitter.call("free", &[allocated], &[]);
    emitter.replace(&[]);
    Some(())
}

pub(crate) fn lower_access(emitter: &mut Emitter<'_>) -> Option<()> {
    let op = emitter.op;
    let inputs = emitter.inputs();
    let operator = *emitter.operator(op);
    let (opcode, stored) =
        if operator.opcode == Opcode::MemRefLoad { (Opcode::Load, 0) } else { (Opcode::Store, 1) };
    let address = emitter.element_address(inputs[stored], &inputs[stored + 1..])?;
    emitter.set_operator(op, Operator { opcode, ..operator });
    emitter.set_operands(op, &[inputs[0], address][1 - stored..]);
    Some(())
}
