//! MLIR's calling convention: a buffer is passed as its parts, and several results come back as one structure.

use clave_ir::lower::{Emitter, Parts, lowered_signature};
use clave_ir::{Attr, Block, Operator, Type, Value, key};

pub(super) fn lower_function(emitter: &mut Emitter<'_>) {
    let op = emitter.op;
    let operator = *emitter.operator(op);
    let lowered = lowered_operator(emitter, operator);
    emitter.set_operator(op, lowered);
    let entry = emitter.child_blocks(op).next();
    if let Some(entry) = entry.filter(|_| has_buffer(emitter, operator.subject)) {
        receive_parts(emitter, entry);
    }
}

fn has_buffer(emitter: &Emitter<'_>, signature: Type) -> bool {
    signature.parameters().iter().any(|&ty| emitter.part_types(ty).is_some())
}

/// The operator of a function or call with the lowered signature, and with attributes that still match it.
fn lowered_operator(emitter: &Emitter<'_>, operator: Operator) -> Operator {
    let mut lowered = operator.with_subject(lowered_signature(operator.subject, emitter.declarations));
    if operator.subject.results().len() > 1 {
        lowered.attributes = lowered.attributes.without(key::RESULT_ATTRIBUTES);
    }
    if let Some(lists) =
        operator.attributes.get(key::ARGUMENT_ATTRIBUTES).filter(|_| has_buffer(emitter, operator.subject))
    {
        let spread = |(&list, &ty): (&Attr, &Type)| match emitter.part_types(ty) {
            Some(parts) => vec![Attr::from(clave_ir::Attributes::EMPTY); parts.len()],
            None => vec![list],
        };
        let lists: Vec<Attr> = lists.items().iter().zip(operator.subject.parameters()).flat_map(spread).collect();
        lowered = lowered.with_attribute(key::ARGUMENT_ATTRIBUTES, Attr::list(&lists));
    }
    lowered
}

/// Replaces the parameters of a function with new ones, in which each buffer is its parts.
fn receive_parts(emitter: &mut Emitter<'_>, entry: Block) {
    let (declarations, old) = (emitter.declarations, emitter.arguments(entry).to_vec());
    let Some(first) = emitter.first_op(entry) else { return };
    let mut emitter = Emitter::new(emitter, first, declarations);
    for &parameter in &old {
        let ty = emitter.type_of(parameter);
        let new = match emitter.part_types(ty) {
            Some(types) => {
                let parts: Parts = types.iter().map(|&ty| emitter.add_bare_argument(entry, ty)).collect();
                emitter.gather(&parts, ty)
            }
            None => emitter.add_bare_argument(entry, ty),
        };
        emitter.name_like(new, parameter);
        emitter.replace_all_uses(parameter, new);
    }
    let mut positions = 0..;
    emitter.retain_arguments(entry, |_, _| positions.next() >= Some(old.len()));
}

pub(super) fn lower_call(emitter: &mut Emitter<'_>) {
    let (op, inputs) = (emitter.op, emitter.inputs());
    let operator = *emitter.operator(op);
    let lowered = lowered_operator(emitter, operator);
    if lowered.subject == operator.subject {
        return;
    }
    let mut operands = Parts::new();
    for &input in &inputs {
        match emitter.parts(input) {
            Some(parts) => operands.extend(parts),
            None => operands.push(input),
        }
    }
    if emitter.results(op).len() <= 1 {
        emitter.set_operator(op, lowered);
        return emitter.set_operands(op, &operands);
    }
    let packed = emitter.emit(lowered, &operands, lowered.subject.results()[0]);
    let results: Vec<Value> =
        operator.subject.results().iter().zip(0..).map(|(&ty, index)| emitter.extract(packed, &[index], ty)).collect();
    emitter.replace(&results);
}

pub(super) fn lower_return(emitter: &mut Emitter<'_>) {
    let (op, values) = (emitter.op, emitter.inputs());
    if values.len() > 1 {
        let types: Vec<Type> = values.iter().map(|&value| emitter.type_of(value)).collect();
        let empty = emitter.poison(Type::structure(&types));
        let packed =
            values.iter().zip(0..).fold(empty, |packed, (&value, index)| emitter.insert(packed, &[index], value));
        emitter.set_operands(op, &[packed]);
    }
}
