//! Lowers `memref.copy`.

use clave_ir::lower::Emitter;
use clave_ir::{Opcode, Value};

use super::unranked;
use crate::query::{Outcome, Query};

pub(crate) fn copy(emitter: &mut Emitter<'_>) -> Outcome {
    let [source, target] = emitter.exactly()?;
    match emitter.buffer(source).zip(emitter.buffer(target)) {
        Some((from, to)) if from.is_contiguous && to.is_contiguous => {
            let sizes = emitter.descriptor_of(source)?.sizes;
            let (_, count) = emitter.contiguous_strides(&sizes);
            copy_elements(emitter, source, target, count)?;
        }
        Some(_) => copy_in_loops(emitter, source, target)?,
        None => unranked::copy(emitter, source, target)?,
    }
    emitter.replace(&[]);
    Ok(())
}

/// Copies the first `count` elements of one contiguous buffer to another.
pub(super) fn copy_elements(
    emitter: &mut Emitter<'_>,
    source: Value,
    target: Value,
    count: Value,
) -> Outcome {
    let element = emitter.ranked(emitter.type_of(source))?.element;
    let from = emitter.descriptor_of(source)?.aligned;
    let to = emitter.descriptor_of(target)?.aligned;
    let size = emitter.size_of(element)?;
    let bytes = emitter.multiply(count, size);
    emitter.copy_bytes(to, from, bytes);
    Ok(())
}

fn copy_in_loops(emitter: &mut Emitter<'_>, source: Value, target: Value) -> Outcome {
    let element = emitter.ranked(emitter.type_of(source))?.element;
    let sizes = emitter.descriptor_of(source)?.sizes;
    let zero = emitter.index(0);
    let one = emitter.index(1);
    let nest = emitter.nest(sizes.iter().map(|&size| [zero, size, one]), &[]);
    let mut round = emitter.at(nest.end);
    let from = round.address_in(source, &nest.counters)?;
    let to = round.address_in(target, &nest.counters)?;
    let value = round.emit(Opcode::Load, &[from], element);
    round.emit_op(Opcode::Store, &[value, to], &[]);
    Ok(())
}
