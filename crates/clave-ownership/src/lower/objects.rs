//! How objects are laid out and made.
//!
//! An object is a header, its fields, and a list of the offsets of its references. The header holds
//! the count, the destructor or null, and the offset of the list. That is all that `free.mlir`
//! needs, so one function frees any object.

use std::sync::LazyLock;

use clave_ir::lower::{Emitter, lowered_type};
use clave_ir::{
    AttrKind, Body, Constant, DataLayout, Flags, Opcode, Operator, Predicate, Symbol, Type, Value,
};

use super::types::references;
use super::zero;
use crate::key;
use crate::ops::{field_index, layout, properties};
use crate::types::Fields;

/// Calls the function that frees `object`, whose count has dropped to zero.
pub(super) fn free(emitter: &mut Emitter<'_>, object: Value) {
    static FREE: LazyLock<(Symbol, Body)> =
        LazyLock::new(|| clave_mlir::read_items(include_str!("free.mlir")).remove(0));
    let (symbol, body) = &*FREE;
    emitter.add_item(*symbol, body.clone());
    emitter.call(&symbol.stem().text(), &[object], &[]);
}

const HEADER: [Type; 3] = [Type::I64, Type::PTR, Type::I32];
/// What `malloc` is certain to align for.
const PLAIN_ALIGNMENT: u64 = 8;

pub(super) fn allocate(emitter: &mut Emitter<'_>) -> Option<Value> {
    let values = emitter.inputs();
    let data_layout = emitter.declarations.layout();
    let fields: Fields = values.iter().map(|&value| emitter.type_of(value)).collect();
    let ty = object_type(emitter, &fields);
    let mut listed = Vec::new();
    for (&field, index) in fields.iter().zip(HEADER.len() as i64..) {
        for reference in references(field) {
            listed.push(offset(data_layout, ty, [index].into_iter().chain(reference.path))?);
        }
    }
    // The last to be listed is the first to be freed. A zero ends the list.
    listed.reverse();
    listed.push(0);
    let list = data_layout.allocation_size(ty)?;
    let size = i32::try_from(list + 4 * listed.len() as u64).ok()?;

    let object = call_allocator(emitter, size as u64, data_layout.align(ty)?.bytes());
    let destructor =
        match properties(emitter, emitter.op).get(key::destructor()).map(|name| name.kind()) {
            Some(AttrKind::Symbol(symbol)) => emitter.constant(Constant::symbol(symbol)),
            _ => zero(emitter, Type::PTR),
        };
    let header =
        [emitter.integer(Type::I64, 1), destructor, emitter.integer(Type::I32, list as i64)];
    for (value, &offset) in header.into_iter().chain(values).zip(data_layout.field_offsets(ty)?) {
        store_at(emitter, value, object, offset);
    }
    for (entry, offset) in listed.into_iter().zip((list..).step_by(4)) {
        let entry = emitter.integer(Type::I32, entry as i64);
        store_at(emitter, entry, object, offset);
    }
    Some(object)
}

pub(super) fn field_address(emitter: &mut Emitter<'_>) -> Option<Value> {
    let properties = properties(emitter, emitter.op);
    let ty = object_type(emitter, &layout(properties)?);
    let index = HEADER.len() + field_index(properties)?;
    let object = emitter.inputs()[0];
    let offset = offset(emitter.declarations.layout(), ty, [index as i64])?;
    Some(advance(emitter, object, offset))
}

fn object_type(emitter: &Emitter<'_>, fields: &[Type]) -> Type {
    lowered_type(Type::structure(&[&HEADER, fields].concat()), emitter.declarations)
}

/// Where the member at `path` is in the structure `ty`.
fn offset(data_layout: DataLayout, ty: Type, path: impl IntoIterator<Item = i64>) -> Option<u64> {
    let descend = |(outer, offset): (Type, u64), index: i64| {
        Some((
            outer.member(index as u64)?,
            offset + data_layout.field_offsets(outer)?.get(index as usize)?,
        ))
    };
    Some(path.into_iter().try_fold((ty, 0), descend)?.1)
}

/// Fresh memory. The program aborts if there is none.
fn call_allocator(emitter: &mut Emitter<'_>, size: u64, alignment: u64) -> Value {
    let mut number = |bytes: u64| {
        let bytes = emitter.index(bytes as i64);
        emitter.size(bytes)
    };
    let (name, arguments) = if alignment <= PLAIN_ALIGNMENT {
        ("malloc", vec![number(size)])
    } else {
        ("aligned_alloc", vec![number(alignment), number(size.next_multiple_of(alignment))])
    };
    let call = emitter.call(name, &arguments, &[Type::PTR]);
    let object = emitter.result(call);
    let null = zero(emitter, Type::PTR);
    let has_failed = emitter.compare(Predicate::Eq, object, null);
    emitter.when(has_failed, |emitter| _ = emitter.call("abort", &[], &[]));
    object
}

fn advance(emitter: &mut Emitter<'_>, object: Value, offset: u64) -> Value {
    let operator =
        Operator::new(Opcode::GetElementPtr).with_subject(Type::I8).with_flags(Flags::IN_BOUNDS);
    let offset = emitter.integer(Type::I64, offset as i64);
    emitter.emit(operator, &[object, offset], Type::PTR)
}

fn store_at(emitter: &mut Emitter<'_>, value: Value, object: Value, offset: u64) {
    let address = if offset == 0 { object } else { advance(emitter, object, offset) };
    emitter.emit_op(Opcode::Store, &[value, address], &[]);
}
