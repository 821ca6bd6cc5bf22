//! Lowers the operations that ask what a descriptor holds.

use clave_ir::lower::Emitter;
use clave_ir::{Opcode, Predicate, Type};

use super::pointers;
use super::unranked::Unranked;
use crate::query::{Outcome, Query};

pub(crate) fn rank(emitter: &mut Emitter<'_>) -> Outcome {
    let [buffer] = emitter.exactly()?;
    if let Some(unranked) = Unranked::of(emitter, buffer)? {
        return emitter.becomes(unranked.rank);
    }
    let rank = emitter.ranked(emitter.type_of(buffer))?.shape.len();
    let rank = emitter.index(rank as i64);
    emitter.becomes(rank)
}

pub(crate) fn extent(emitter: &mut Emitter<'_>) -> Outcome {
    let [buffer, dimension] = emitter.exactly()?;
    if let Some(unranked) = Unranked::of(emitter, buffer)? {
        let address = unranked.size_address(emitter, dimension);
        let size = emitter.emit(Opcode::Load, &[address], Type::INDEX);
        return emitter.becomes(size);
    }
    let sizes = emitter.descriptor_of(buffer)?.sizes;
    if let Some(&size) = emitter.known(dimension).and_then(|index| sizes.get(index as usize)) {
        return emitter.becomes(size);
    }
    let mut chosen = emitter.poison(Type::INDEX);
    for (size, index) in sizes.into_iter().zip(0..) {
        let index = emitter.index(index);
        let is_asked = emitter.compare(Predicate::Eq, dimension, index);
        chosen = emitter.select(is_asked, size, chosen);
    }
    emitter.becomes(chosen)
}

pub(crate) fn aligned_address(emitter: &mut Emitter<'_>) -> Outcome {
    let [buffer] = emitter.exactly()?;
    let [_, aligned] = pointers(emitter, buffer)?;
    let address = emitter.emit(Opcode::PointerToInt, &[aligned], Type::INDEX);
    emitter.becomes(address)
}

/// The base buffer, the offset, the sizes and the strides.
pub(crate) fn strided_metadata(emitter: &mut Emitter<'_>) -> Outcome {
    let [buffer] = emitter.exactly()?;
    let descriptor = emitter.descriptor_of(buffer)?;
    let base = [descriptor.allocated, descriptor.aligned, emitter.index(0)];
    let base = emitter.gather(&base, emitter.result_type());
    emitter.replace(
        &[&[base, descriptor.offset], &descriptor.sizes[..], &descriptor.strides].concat(),
    );
    Ok(())
}
