//! Lowers what makes or copies a buffer of unknown rank.

use clave_ir::lower::{Emitter, lowered_type};
use clave_ir::{Opcode, Operator, Type, Value};

use super::pointers;
use super::views::listed_size;
use crate::control::nest;
use clave_mlir::types::Shaped;

/// The rank of any buffer, and the address of its descriptor.
pub(crate) fn parts(emitter: &mut Emitter<'_>, buffer: Value) -> Option<[Value; 2]> {
    let Some(descriptor) = emitter.descriptor(buffer) else {
        return emitter.parts(buffer)?[..].try_into().ok();
    };
    let whole = emitter.describe(&descriptor, emitter.type_of(buffer));
    Some([emitter.index(descriptor.sizes.len() as i64), emitter.spill(whole)])
}

/// Calls `memrefCopy` of MLIR's runtime library.
pub(crate) fn copy(emitter: &mut Emitter<'_>, source: Value, target: Value) -> Option<()> {
    let element = lowered_type(Shaped::of(emitter.type_of(source))?.element, emitter.declarations);
    let size = emitter.declarations.layout().allocation_size(element)?;
    let mut arguments = vec![emitter.integer(Type::I64, size as i64)];
    for buffer in [source, target] {
        let parts = parts(emitter, buffer)?;
        let whole = emitter.gather(&parts, Type::structure(&[Type::I64, Type::PTR]));
        arguments.push(emitter.spill(whole));
    }
    emitter.call("memrefCopy", &arguments, &[]);
    Some(())
}

/// A contiguous buffer with the memory of `source` and the sizes that `shape` lists. Its descriptor
/// is on the stack.
pub(crate) fn reshape(emitter: &mut Emitter<'_>, source: Value, shape: Value) -> Option<Value> {
    let rank = *emitter.descriptor(shape)?.sizes.first()?;
    let [allocated, aligned] = pointers(emitter, source)?;
    let [zero, one, head] = [0, 1, 3].map(|number| emitter.index(number));
    let before_strides = emitter.add(head, rank);
    let words = emitter.add(before_strides, rank);
    let descriptor =
        emitter.emit(Operator::new(Opcode::Alloca).with_subject(Type::I64), &[words], Type::PTR);
    let store = |emitter: &mut Emitter<'_>, word, value| {
        let address = emitter.advance(descriptor, Type::I64, word);
        emitter.emit_op(Opcode::Store, &[value, address], &[]);
    };
    for (word, value) in (0..).zip([allocated, aligned, zero]) {
        let word = emitter.index(word);
        store(emitter, word, value);
    }

    // From the last dimension to the first, since each stride is the product of the later sizes.
    let last = emitter.binary(Opcode::Sub, rank, one);
    let declarations = emitter.declarations;
    let nest = nest(emitter, std::iter::once([zero, rank, one]), &[one]);
    let mut round = Emitter::new(emitter, nest.end, declarations);
    let dimension = round.binary(Opcode::Sub, last, nest.counters[0]);
    let stride = nest.carried[0];
    let size = listed_size(&mut round, shape, dimension)?;
    for (first, value) in [(head, size), (before_strides, stride)] {
        let word = round.add(first, dimension);
        store(&mut round, word, value);
    }
    let next = round.multiply(stride, size);
    emitter.set_operands(nest.end, &[next]);
    Some(emitter.gather(&[rank, descriptor], emitter.result_type()))
}
