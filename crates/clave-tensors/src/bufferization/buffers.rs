//! Emits copies and views of buffers, and lowers the dialect's own operations on buffers.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Attr, Op, Opcode, Predicate, Type, Value};
use clave_mlir::attributes::strided;
use clave_mlir::types::{Extents, Shaped, product, sum};

use super::calls::address;
use super::plan::Substitute;
use super::role::{dense_type, strided_type};
use super::{BufferizationOp, NOT_BUFFERIZED};
use crate::emit::{Emit, Outcome};
use crate::inspect::{Inspect, extents};
use crate::operation::{group_sizes, operator, standard};
use crate::tensor::SLICE_PARTS;
use crate::tensor::rules::kept_dimensions;

fn is_ranked(ty: Type) -> bool {
    Shaped::of(ty).is_some_and(|shaped| shaped.shape.is_some())
}

pub(super) fn cast(emitter: &mut Emitter<'_>, buffer: Value, ty: Type) -> Value {
    if emitter.type_of(buffer) == ty {
        buffer
    } else {
        emitter.emit(standard("memref.cast"), &[buffer], ty)
    }
}

/// The type that a buffer of type `from` is cast to, to have the shape of `tensor`.
pub(super) fn reshaped_as(from: Type, tensor: Type) -> Type {
    match Shaped::of(from) {
        Some(buffer) if is_ranked(from) && is_ranked(tensor) => {
            Shaped { shape: Some(extents(tensor)), ..buffer }.to_type()
        }
        _ => strided_type(tensor),
    }
}

pub(super) fn copy(emitter: &mut Emitter<'_>, source: Value, target: Value) {
    if source != target {
        emitter.emit_op(standard("memref.copy"), &[source, target], &[]);
    }
}

/// A new buffer like `buffer`, with no layout.
pub(super) fn duplicate(emitter: &mut Emitter<'_>, buffer: Value, substitute: Substitute) -> Value {
    let ty = emitter.type_of(buffer);
    if !is_ranked(ty) {
        let Some(ranked) = cast_source(emitter, buffer) else {
            return emitter.emit(Opcode::from(BufferizationOp::Clone), &[buffer], ty);
        };
        let new = duplicate(emitter, ranked, substitute);
        return cast(emitter, new, ty);
    }
    let sizes = emitter.dynamic_extents(buffer);
    let new = emitter.allocate(emitter.element(buffer), &extents(ty), &sizes);
    if substitute == Substitute::Copy {
        copy(emitter, buffer, new);
    }
    new
}

/// The ranked buffer that `buffer` is a cast of.
fn cast_source(emitter: &Emitter<'_>, buffer: Value) -> Option<Value> {
    let source = emitter
        .defining_op(buffer)
        .filter(|&op| emitter.opcode(op).info().mlir == "memref.cast")?;
    Some(emitter.operands(source)[0])
}

/// A copy of `buffer`, if that has a layout.
pub(super) fn densified(emitter: &mut Emitter<'_>, buffer: Value) -> Option<Value> {
    let ty = emitter.type_of(buffer);
    (ty != dense_type(ty)).then(|| duplicate(emitter, buffer, Substitute::Copy))
}

/// The part of `buffer` that the operation `slice` names, in the shape of the type `part`.
pub(super) fn subview(emitter: &mut Emitter<'_>, slice: Op, buffer: Value, part: Type) -> Value {
    let [offsets, sizes, steps] = SLICE_PARTS.map(|(_, numbers)| emitter.numbers(slice, numbers));
    let whole = Shaped::of(emitter.type_of(buffer)).expect("a tensor's buffer is shaped");
    let (strides, mut offset) = whole.strides().expect("a tensor's buffer is strided");
    for (&start, &stride) in offsets.iter().zip(&strides) {
        offset = sum(offset, product(start, stride));
    }
    let shape = extents(part);
    let kept = kept_dimensions(&sizes, &shape).expect("the slice was verified");
    let strides: Extents = kept.into_iter().map(|at| product(strides[at], steps[at])).collect();
    let ty =
        Shaped { shape: Some(shape), layout: Some(strided(&strides, offset)), ..whole }.to_type();

    let mut operands = vec![buffer];
    let mut counts = vec![1];
    let mut properties = Vec::new();
    for (group, numbers) in SLICE_PARTS {
        operands.extend(emitter.group(slice, group));
        counts.push(emitter.group(slice, group).len());
        properties.push((numbers, emitter.property(slice, numbers).unwrap_or(Attr::UNIT)));
    }
    properties.push(group_sizes(&counts));
    emitter.emit(operator(standard("memref.subview"), &properties), &operands, ty)
}

/// Copies the first operand of `insertion` into the slice of its second.
pub(super) fn insert_slice(emitter: &mut Emitter<'_>, insertion: Op) {
    let part = emitter.operands(insertion)[0];
    let whole = emitter.operands(insertion)[1];
    let target = subview(emitter, insertion, whole, emitter.type_of(part));
    copy(emitter, part, target);
}

pub(crate) fn lower(emitter: &mut Emitter<'_>) -> Outcome {
    match BufferizationOp::of(emitter, emitter.op) {
        Some(BufferizationOp::Clone) => clone(emitter),
        Some(BufferizationOp::Dealloc) => {
            deallocate(emitter);
            Ok(())
        }
        // A cast is not reported, so the reason of the operation that it serves is.
        Some(BufferizationOp::ToTensor) if serves_refused(emitter) => {
            let cast = standard("builtin.unrealized_conversion_cast");
            let tensor = emitter.emit(cast, &emitter.inputs(), emitter.result_type());
            emitter.replace(&[tensor]);
            Ok(())
        }
        Some(BufferizationOp::ToTensor) => {
            Err("the operation here takes a tensor, and has no bufferization")
        }
        Some(_) => Err(NOT_BUFFERIZED),
        None => Ok(()),
    }
}

fn serves_refused(emitter: &Emitter<'_>) -> bool {
    emitter.users(emitter.result(emitter.op)).any(|user| emitter.operator(user).is_refused())
}

fn clone(emitter: &mut Emitter<'_>) -> Outcome {
    let source = emitter.inputs()[0];
    if !is_ranked(emitter.type_of(source)) {
        return Err("a buffer of unknown rank cannot be copied");
    }
    let ty = emitter.result_type();
    if !Shaped::of(ty)
        .is_some_and(|buffer| buffer.space.is_none() && super::role::can_be_dense(buffer))
    {
        return Err("a new buffer cannot have its layout or memory space");
    }
    let new = duplicate(emitter, source, Substitute::Copy);
    let new = cast(emitter, new, ty);
    emitter.replace(&[new]);
    Ok(())
}

/// Frees each buffer whose condition holds, once, unless it is retained. A retained one is owned
/// afterwards if it would have been freed.
fn deallocate(emitter: &mut Emitter<'_>) {
    let op = emitter.op;
    let [buffers, conditions, retained] =
        ["memrefs", "conditions", "retained"].map(|name| Parts::from(emitter.group(op, name)));
    let [addresses, kept] = [&buffers, &retained]
        .map(|list| -> Parts { list.iter().map(|&buffer| address(emitter, buffer)).collect() });
    let always = emitter.integer(Type::I1, 1);
    let mut owned = Parts::from_elem(emitter.integer(Type::I1, 0), kept.len());
    for (index, (&buffer, &condition)) in buffers.iter().zip(&conditions).enumerate() {
        let mut frees = condition;
        let mut unless = |emitter: &mut Emitter<'_>, other: Value, applies: Value| {
            let is_same = emitter.compare(Predicate::Eq, addresses[index], other);
            let holds = emitter.binary(Opcode::And, is_same, applies);
            let fails = emitter.binary(Opcode::Xor, holds, always);
            frees = emitter.binary(Opcode::And, frees, fails);
            holds
        };
        for (&other, is_owned) in kept.iter().zip(&mut owned) {
            let is_handed_on = unless(emitter, other, condition);
            *is_owned = emitter.binary(Opcode::Or, *is_owned, is_handed_on);
        }
        for (&earlier, &was_freed) in addresses[..index].iter().zip(&conditions) {
            unless(emitter, earlier, was_freed);
        }
        emitter.when(frees, |emitter| {
            emitter.emit_op(Opcode::MemRefDealloc, &[buffer], &[]);
        });
    }
    emitter.replace(&owned);
}
