//! Lowers the operations that ask about buffers, convert them, or work on their contents.

pub(crate) mod allocation;
pub(crate) mod atomics;
mod unranked;
mod views;

use clave_ir::lower::{Buffer, Descriptor, Emitter, Parts};
use clave_ir::{
    Attr, Constant, ConstantKind, Flags, Linkage, Opcode, Operator, Predicate, Type, Value, key,
    name,
};

use crate::control::nest;
use crate::table::{finish, get};
use clave_mlir::attributes::{as_symbol, as_typed, dictionary, elements, symbol_name_key, typed};
use clave_mlir::types::{DYNAMIC, Shaped, with_element};

pub(crate) fn lower(emitter: &mut Emitter<'_>, word: &str) -> Option<()> {
    let inputs = emitter.inputs();
    let result = match (word, &inputs[..]) {
        ("get_global", []) => return address_of_global(emitter),
        ("dim", &[buffer, dimension]) => extent(emitter, buffer, dimension)?,
        ("rank", &[buffer]) => match emitter.buffer(buffer) {
            Some(ranked) => emitter.index(ranked.shape.len() as i64),
            None => emitter.parts(buffer)?[0],
        },
        ("cast", &[buffer]) => cast(emitter, buffer)?,
        ("assume_alignment", &[buffer]) => buffer,
        ("extract_aligned_pointer_as_index", &[buffer]) => {
            let [_, aligned] = pointers(emitter, buffer)?;
            emitter.emit(Opcode::PointerToInt, &[aligned], Type::INDEX)
        }
        ("reshape", &[buffer, shape]) if emitter.buffer(emitter.result(emitter.op)).is_none() => {
            unranked::reshape(emitter, buffer, shape)?
        }
        ("realloc", [buffer, size @ ..]) => reallocate(emitter, *buffer, size)?,
        _ => {
            let results = match (word, &inputs[..]) {
                ("copy", &[source, target]) => {
                    copy(emitter, source, target).map(|()| Parts::new())?
                }
                ("prefetch", [buffer, indices @ ..]) => {
                    prefetch(emitter, *buffer, indices).map(|()| Parts::new())?
                }
                ("extract_strided_metadata", &[buffer]) => metadata(emitter, buffer)?,
                ("distinct_objects", _) => inputs.clone(),
                _ => return views::lower(emitter, word),
            };
            emitter.replace(&results);
            return Some(());
        }
    };
    finish(emitter, result)
}

pub(crate) fn global(emitter: &mut Emitter<'_>) -> Option<()> {
    let op = emitter.op;
    let written = *emitter.operator(emitter.op);
    let buffer = Buffer::of(get(emitter, "type")?.as_type()?, emitter.declarations)?;
    let ty = buffer
        .shape
        .iter()
        .rev()
        .try_fold(buffer.element, |ty, &extent| Some(Type::array(ty, extent?)));
    let ty = ty.filter(|_| buffer.is_contiguous)?;
    let value = get(emitter, "initial_value");
    let literal = value
        .and_then(as_typed)
        .map(|(elements, tensor)| typed(elements, with_element(tensor, buffer.element)));
    let initializer = match value {
        None => None,
        Some(Attr::UNIT) => Some(Constant::undef(ty)),
        Some(_) if elements(literal?)?.iter().all(Constant::is_zero) => Some(Constant::zero(ty)),
        Some(_) => Some(clave_mlir::attributes::aggregate(literal?, ty)?),
    };
    let mut operator = Operator { subject: ty, align: written.align, ..Opcode::Global.into() };
    operator.flags.set(Flags::CONSTANT, get(emitter, "constant").is_some());
    if written.attributes.has(key::LINKAGE) && initializer.is_some() {
        operator = operator.with_attribute(key::LINKAGE, Attr::text(Linkage::Private.word()));
    }
    // MLIR's text can write an array only as the elements of a tensor.
    let literal =
        literal.filter(|_| !buffer.shape.is_empty()).map(|literal| (name!("value"), literal));
    let properties: Vec<_> = get(emitter, "sym_name")
        .map(|name| (symbol_name_key(), name))
        .into_iter()
        .chain(literal)
        .collect();
    operator = operator.with_attribute(key::PROPERTIES, dictionary(&properties));
    if let Some(space @ 1..) = buffer.pointer.address_space() {
        operator = operator.with_attribute(key::ADDRESS_SPACE, Attr::int(space.into()));
    }
    let initializer = initializer.map(|initializer| emitter.constant(initializer));
    emitter.set_operator(op, operator);
    emitter.set_operands(op, initializer.as_slice());
    Some(())
}

fn address_of_global(emitter: &mut Emitter<'_>) -> Option<()> {
    let buffer = emitter.buffer(emitter.result(emitter.op))?;
    let symbol = as_symbol(get(emitter, "name")?)?;
    let address =
        emitter.constant(Constant { ty: buffer.pointer, kind: ConstantKind::Symbol(symbol) });
    let sizes = emitter.sizes(buffer, &[]);
    views::contiguous(emitter, [address; 2], sizes)
}

/// The allocated and the aligned pointer of a buffer, ranked or not.
pub(crate) fn pointers(emitter: &mut Emitter<'_>, buffer: Value) -> Option<[Value; 2]> {
    match emitter.parts(buffer)?[..] {
        [_rank, descriptor] => Some([0, 1].map(|field| {
            let field = emitter.index(field);
            let address = emitter.advance(descriptor, Type::PTR, field);
            emitter.emit(Opcode::Load, &[address], Type::PTR)
        })),
        ref parts => Some([parts[0], parts[1]]),
    }
}

fn extent(emitter: &mut Emitter<'_>, buffer: Value, dimension: Value) -> Option<Value> {
    let Some(Descriptor { sizes, .. }) = emitter.descriptor(buffer) else {
        let descriptor = emitter.parts(buffer)?[1];
        let one = emitter.index(1);
        let sizes =
            emitter.advance(descriptor, Type::structure(&[Type::PTR, Type::PTR, Type::I64]), one);
        let address = emitter.advance(sizes, Type::I64, dimension);
        return Some(emitter.emit(Opcode::Load, &[address], Type::INDEX));
    };
    if let Some(&size) =
        emitter.known(dimension).and_then(|dimension| sizes.get(dimension as usize))
    {
        return Some(size);
    }
    let beyond = emitter.poison(Type::INDEX);
    Some(sizes.iter().zip(0..).fold(beyond, |other, (&size, index)| {
        let index = emitter.index(index);
        let is_asked = emitter.compare(Predicate::Eq, dimension, index);
        emitter.select(is_asked, size, other)
    }))
}

fn cast(emitter: &mut Emitter<'_>, buffer: Value) -> Option<Value> {
    let ty = emitter.result_type();
    emitter.part_types(ty)?;
    Some(match (emitter.descriptor(buffer), Buffer::of(ty, emitter.declarations)) {
        (Some(descriptor), Some(_)) => emitter.describe(&descriptor, ty),
        (Some(_), None) => {
            let parts = unranked::parts(emitter, buffer)?;
            emitter.gather(&parts, ty)
        }
        (None, Some(_)) => {
            let descriptor = emitter.parts(buffer)?[1];
            emitter.emit(Opcode::Load, &[descriptor], ty)
        }
        (None, None) => return None,
    })
}

/// The base buffer, the offset, the sizes and the strides.
fn metadata(emitter: &mut Emitter<'_>, buffer: Value) -> Option<Parts> {
    let mut descriptor = emitter.descriptor(buffer)?;
    // A dimension of size one may have any stride, so the type has the last word.
    let (written, _) = Shaped::of(emitter.type_of(buffer))?.strides()?;
    for (stride, written) in
        descriptor.strides.iter_mut().zip(written).filter(|pair| pair.1 != DYNAMIC)
    {
        *stride = emitter.index(written);
    }
    let parts = [descriptor.allocated, descriptor.aligned, emitter.index(0)];
    let base = emitter.gather(&parts, emitter.result_type());
    Some(
        [base, descriptor.offset]
            .into_iter()
            .chain(descriptor.sizes)
            .chain(descriptor.strides)
            .collect(),
    )
}

fn copy(emitter: &mut Emitter<'_>, source: Value, target: Value) -> Option<()> {
    let Some((from, to)) = emitter.buffer(source).zip(emitter.buffer(target)) else {
        return unranked::copy(emitter, source, target);
    };
    let sizes = emitter.descriptor(source)?.sizes;
    if from.is_contiguous && to.is_contiguous {
        let (_, count) = emitter.contiguous_strides(&sizes);
        return copy_elements(emitter, source, target, count);
    }
    let zero = emitter.index(0);
    let one = emitter.index(1);
    let declarations = emitter.declarations;
    let nest = nest(emitter, sizes.iter().map(|&size| [zero, size, one]), &[]);
    let mut inner = Emitter::new(emitter, nest.end, declarations);
    let source = inner.element_address(source, &nest.counters)?;
    let target = inner.element_address(target, &nest.counters)?;
    let element = inner.emit(Opcode::Load, &[source], from.element);
    inner.emit_op(Opcode::Store, &[element, target], &[]);
    Some(())
}

/// Copies the first `count` elements of one contiguous buffer to another.
fn copy_elements(
    emitter: &mut Emitter<'_>,
    source: Value,
    target: Value,
    count: Value,
) -> Option<()> {
    let size = emitter.declarations.layout().allocation_size(emitter.buffer(source)?.element)?;
    let from = emitter.descriptor(source)?.aligned;
    let to = emitter.descriptor(target)?.aligned;
    let size = emitter.index(size as i64);
    let arguments =
        [to, from, emitter.multiply(count, size), emitter.constant(Constant::bool(false))];
    let [to, from] =
        [to, from].map(|pointer| emitter.type_of(pointer).address_space().unwrap_or(0));
    emitter.call(&format!("llvm.memcpy.p{to}.p{from}.i64"), &arguments, &[]);
    Some(())
}

fn reallocate(emitter: &mut Emitter<'_>, old: Value, size: &[Value]) -> Option<Value> {
    let old_size = *emitter.descriptor(old)?.sizes.first()?;
    let align = emitter.operator(emitter.op).align;
    let new =
        emitter.emit(Operator { align, ..Opcode::MemRefAlloc.into() }, size, emitter.result_type());
    let new_size = *emitter.descriptor(new)?.sizes.first()?;
    let kept = emitter.binary(Opcode::UMin, old_size, new_size);
    copy_elements(emitter, old, new, kept)?;
    emitter.emit_op(Opcode::MemRefDealloc, &[old], &[]);
    Some(new)
}

fn prefetch(emitter: &mut Emitter<'_>, buffer: Value, indices: &[Value]) -> Option<()> {
    let mut arguments = vec![emitter.element_address(buffer, indices)?];
    for name in ["isWrite", "localityHint", "isDataCache"] {
        // `true` reads as -1.
        let number = get(emitter, name)?.as_int()?.abs();
        arguments.push(emitter.integer(Type::I32, number));
    }
    let space = emitter.type_of(arguments[0]).address_space()?;
    emitter.call(&format!("llvm.prefetch.p{space}"), &arguments, &[]);
    Some(())
}
