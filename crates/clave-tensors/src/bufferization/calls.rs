//! Takes over the results of a function that another compiler may have made.
//!
//! MLIR lets a function return the buffer of an argument, a part of one, a global, or one buffer
//! twice. So each result is copied, and freed only if it is none of those.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Op, Opcode, Predicate, Type, Value};
use clave_mlir::types::is_memref;

use super::buffers::duplicate;
use super::plan::Substitute;
use crate::operation::standard;

/// What MLIR gives as the allocation of a global.
const NOT_ALLOCATED: i64 = 0xdead_beef;

/// Emits a buffer of the caller's own for each of these `results` of `call`, and has their users
/// take that.
pub(super) fn adopt_results(emitter: &mut Emitter<'_>, call: Op, results: &[Value]) -> Parts {
    let mut copies = Parts::new();
    for &result in results {
        let uses: Vec<_> = emitter.uses(result).collect();
        let copy = duplicate(emitter, result, Substitute::Copy);
        for slot in uses {
            emitter.set_use(slot, copy);
        }
        copies.push(copy);
    }
    let values = emitter.operands(call).iter().copied().chain(emitter.results(call));
    let others: Parts =
        values.filter(|it| is_memref(emitter.type_of(*it)) && !results.contains(it)).collect();
    let mut known: Parts = others.into_iter().map(|buffer| address(emitter, buffer)).collect();
    for &result in results {
        // One of unknown rank has none, and its copy is refused.
        let Some(descriptor) = emitter.descriptor(result) else { continue };
        let allocation = emitter.emit(Opcode::PointerToInt, &[descriptor.allocated], Type::INDEX);
        let global = emitter.index(NOT_ALLOCATED);
        let mut is_fresh = emitter.compare(Predicate::Ne, allocation, global);
        let own = address(emitter, result);
        for &other in &known {
            let differs = emitter.compare(Predicate::Ne, own, other);
            is_fresh = emitter.binary(Opcode::And, is_fresh, differs);
        }
        known.push(own);
        emitter.when(is_fresh, |emitter| {
            emitter.emit_op(Opcode::MemRefDealloc, &[result], &[]);
        });
    }
    copies
}

/// An address that all views of one allocation share.
pub(super) fn address(emitter: &mut Emitter<'_>, buffer: Value) -> Value {
    emitter.emit(standard("memref.extract_aligned_pointer_as_index"), &[buffer], Type::INDEX)
}
