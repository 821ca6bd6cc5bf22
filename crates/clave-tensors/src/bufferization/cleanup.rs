//! The last steps of a [rewrite](super::rewrite).

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Attr, Op, Opcode, Type, Value};
use clave_mlir::types::is_memref;

use super::BufferizationOp;
use super::plan::Plan;
use super::role::Role;
use crate::inspect::Inspect;
use crate::operation::{group_sizes, operator, with_properties};

/// Gives a foreign operation a tensor again.
pub(super) fn export(emitter: &mut Emitter<'_>, op: Op, index: usize, ty: Type) {
    let Some(slot) = emitter.input_uses(op).nth(index) else { return };
    let buffer = emitter.used_value(slot);
    let imported = BufferizationOp::ToBuffer
        .defining(emitter, buffer)
        .map(|bridge| emitter.operands(bridge)[0]);
    let tensor = imported.filter(|&tensor| emitter.type_of(tensor) == ty).unwrap_or_else(|| {
        let bridge = operator(BufferizationOp::ToTensor, &[("restrict", Attr::UNIT)]);
        emitter.at(op).emit(bridge, &[buffer], ty)
    });
    emitter.set_use(slot, tensor);
}

/// Takes the pinned results from a loop or a choice, and all that leads to them.
pub(super) fn drop_pinned(emitter: &mut Emitter<'_>, op: Op, role: &Role, plan: &Plan) {
    let kept: Vec<bool> =
        emitter.results(op).iter().map(|result| !plan.pinned.contains_key(&result)).collect();
    if !kept.contains(&false) {
        return;
    }
    // The values that stand for the results come last.
    let retained = |values: &[Value]| -> Parts {
        let (own, carried) = values.split_at(values.len() - kept.len());
        own.iter()
            .chain(carried.iter().zip(&kept).filter(|pair| *pair.1).map(|pair| pair.0))
            .copied()
            .collect()
    };
    for block in emitter.child_blocks(op).collect::<Vec<_>>() {
        if let Some(end) = emitter.terminator(block)
            && emitter.edges(end).is_empty()
            && emitter.operands(end).len() == kept.len()
        {
            let operands = retained(emitter.operands(end));
            emitter.set_operands(end, &operands);
        }
        if *role != Role::Choice {
            let arguments = retained(emitter.arguments(block));
            emitter.retain_arguments(block, |_, argument| arguments.contains(&argument));
        }
    }
    if *role != Role::Choice {
        let operands = retained(emitter.operands(op));
        emitter.set_operands(op, &operands);
        let mut sizes: Vec<usize> =
            emitter.numbers(op, "operandSegmentSizes").iter().map(|&size| size as usize).collect();
        if let Some(last) = sizes.last_mut() {
            *last = kept.iter().filter(|&&is_kept| is_kept).count();
            let resized = with_properties(*emitter.operator(op), &[group_sizes(&sizes)]);
            emitter.set_operator(op, resized);
        }
    }
    emitter.reshape_results(op, |result| !plan.pinned.contains_key(&result), &[]);
}

/// Erases the new buffers and views that nothing uses, such as that of a `tensor.empty` which gave
/// only its shape.
pub(super) fn erase_unused(emitter: &mut Emitter<'_>, first_new: usize) {
    for op in (first_new..emitter.op_count()).rev().map(|index| Op::from_u32(index as u32)) {
        let Some(buffer) = emitter.results(op).first().filter(|&it| is_memref(emitter.type_of(it)))
        else {
            continue;
        };
        let is_free = |user| {
            emitter.opcode(op) == Opcode::MemRefAlloc
                && emitter.opcode(user) == Opcode::MemRefDealloc
        };
        if emitter.users(buffer).all(is_free) {
            for user in emitter.users(buffer).chain([op]).collect::<Vec<_>>() {
                emitter.discard(user);
            }
        }
    }
}
