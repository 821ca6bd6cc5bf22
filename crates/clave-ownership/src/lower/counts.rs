//! Retains and releases. The count is the first word of an object, and is not atomic.

use clave_ir::lower::Emitter;
use clave_ir::{Opcode, Predicate, Type, Value};

use super::is_not_null;
use super::objects::free;
use super::types::references;

/// Adds one to the count of each object that `value` refers to, and gives `value` back.
pub(super) fn retain(emitter: &mut Emitter<'_>, value: Value) -> Value {
    for_each_reference(emitter, value, |emitter, object| _ = add_to_count(emitter, object, 1));
    value
}

/// Takes one from the count of each object that `value` refers to, and frees those that have no
/// owner left.
pub(super) fn release(emitter: &mut Emitter<'_>, value: Value) {
    for_each_reference(emitter, value, |emitter, object| {
        let count = add_to_count(emitter, object, -1);
        let zero = emitter.integer(Type::I64, 0);
        let was_last = emitter.compare(Predicate::Eq, count, zero);
        emitter.when(was_last, |emitter| free(emitter, object));
    });
}

fn for_each_reference(
    emitter: &mut Emitter<'_>,
    value: Value,
    visit: impl Fn(&mut Emitter<'_>, Value),
) {
    for reference in references(emitter.type_of(value)) {
        let object = match &reference.path[..] {
            [] => emitter.retype(value, Type::PTR),
            path => emitter.extract(value, path, Type::PTR),
        };
        if reference.may_be_null {
            let is_there = is_not_null(emitter, object);
            emitter.when(is_there, |emitter| visit(emitter, object));
        } else {
            visit(emitter, object);
        }
    }
}

fn add_to_count(emitter: &mut Emitter<'_>, object: Value, change: i64) -> Value {
    let old = emitter.emit(Opcode::Load, &[object], Type::I64);
    let change = emitter.integer(Type::I64, change);
    let new = emitter.binary(Opcode::Add, old, change);
    emitter.emit_op(Opcode::Store, &[new, object], &[]);
    new
}
