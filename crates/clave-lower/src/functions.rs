//! MLIR's calling convention: a buffer is passed as its parts, and several results come back as one
//! structure.

use clave_ir::lower::{Emitter, Parts, lowered_signature};
use clave_ir::{
    Attr, Attributes, Block, Linkage, Name, Op, Operator, Spelling, Symbol, Type, Value, key, name,
};
use clave_mlir::attributes::{as_linkage, properties, with_property, without_property};

use crate::c_interface;
use crate::memref::unranked;
use crate::query::Outcome;
use crate::types::require_lowerable;

/// Lowers the signature of a function. `symbol` is given if it is an item of the module.
pub(crate) fn lower_function(emitter: &mut Emitter<'_>, symbol: Option<Symbol>) -> Outcome {
    let op = emitter.op;
    let written = *emitter.operator(op);
    if written.spelling == Spelling::Llvm {
        return Ok(());
    }
    require_lowerable(written.subject, emitter.declarations)?;
    let mut lowered = lowered_operator(emitter, written);
    if takes_more_arguments(written) {
        lowered.subject = variadic(lowered.subject);
    }
    match written.attributes.get(name!("llvm.linkage")).and_then(as_linkage) {
        Some(Linkage::External) => lowered.attributes = lowered.attributes.without(key::LINKAGE),
        Some(linkage) => lowered = lowered.with_attribute(key::LINKAGE, Attr::text(linkage.word())),
        None => {}
    }
    let honoured = [name!("func.varargs"), name!("llvm.linkage"), c_interface::request()];
    lowered.attributes = lowered.attributes.filter(|key, _| !honoured.contains(&key));
    if written.attributes.has(c_interface::request()) && !lowered.subject.is_variadic() {
        lowered = match symbol {
            Some(symbol) => c_interface::lower(emitter, symbol, lowered),
            None => return Err("it needs a C interface, and stands in a nested module".into()),
        };
    }
    emitter.set_operator(op, Operator { spelling: Spelling::Llvm, ..lowered });
    let entry = emitter.child_blocks(op).next();
    if let Some(entry) = entry
        && has_buffer(emitter, written.subject)
    {
        receive_parts(emitter, entry);
    }
    Ok(())
}

/// Whether a function has `func.varargs = true`.
fn takes_more_arguments(function: Operator) -> bool {
    let truth = function.attributes.get(name!("func.varargs")).and_then(Attr::as_int);
    truth.is_some_and(|truth| truth != 0)
}

fn variadic(signature: Type) -> Type {
    Type::function(signature.parameters(), signature.results(), true)
}

fn has_buffer(emitter: &Emitter<'_>, signature: Type) -> bool {
    signature.parameters().iter().any(|&ty| emitter.part_types(ty).is_some())
}

/// The operator of a function or call with the lowered signature, and with attributes that still
/// match it. What was said of a buffer, or of one among several results, has no value to stand on.
fn lowered_operator(emitter: &Emitter<'_>, written: Operator) -> Operator {
    let signature = written.subject;
    let mut lowered = written.with_subject(lowered_signature(signature, emitter.declarations));
    if written.attributes.is_empty() {
        return lowered;
    }
    if !matches!(signature.results(), &[only] if emitter.part_types(only).is_none()) {
        lowered.attributes = lowered.attributes.without(key::RESULT_ATTRIBUTES);
        lowered = without_property(lowered, name!("res_attrs"));
    }
    let spread = |lists: Attr| spread_over_parts(emitter, lists, signature.parameters());
    if let Some(lists) = written.attributes.get(key::ARGUMENT_ATTRIBUTES) {
        lowered = lowered.with_attribute(key::ARGUMENT_ATTRIBUTES, spread(lists));
    }
    let property: Name = name!("arg_attrs");
    if let Some(lists) = properties(&written).get(property) {
        lowered = with_property(lowered, property, spread(lists));
    }
    lowered
}

/// One dictionary for each lowered parameter, from one for each that was written.
fn spread_over_parts(emitter: &Emitter<'_>, dictionaries: Attr, parameters: &[Type]) -> Attr {
    let mut spread = Vec::new();
    for (&dictionary, &ty) in dictionaries.items().iter().zip(parameters) {
        match emitter.part_types(ty) {
            Some(parts) => spread.resize(spread.len() + parts.len(), Attributes::EMPTY.into()),
            None => spread.push(dictionary),
        }
    }
    Attr::list(&spread)
}

/// Replaces the parameters of a function with new ones, in which each buffer is its parts.
fn receive_parts(emitter: &mut Emitter<'_>, entry: Block) {
    let old = emitter.arguments(entry).to_vec();
    let Some(first) = emitter.first_op(entry) else { return };
    let mut emitter = emitter.at(first);
    for &parameter in &old {
        let ty = emitter.type_of(parameter);
        let new = match emitter.part_types(ty) {
            Some(types) => {
                let parts: Parts =
                    types.iter().map(|&ty| emitter.add_bare_argument(entry, ty)).collect();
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

pub(crate) fn lower_call(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let written = *emitter.operator(op);
    let mut lowered = lowered_operator(emitter, written);
    if calls_variadic_function(emitter, op) {
        lowered.subject = variadic(lowered.subject);
    }
    if lowered.subject == written.subject {
        return Ok(());
    }
    let mut operands = Parts::new();
    for input in emitter.inputs() {
        match emitter.parts(input) {
            Some(parts) => operands.extend(parts),
            None => operands.push(input),
        }
    }
    let mut results = Parts::new();
    match *written.subject.results() {
        [ty] if unranked::is_unranked(emitter, ty) => {
            results.push(emitter.emit(lowered, &operands, ty));
        }
        [] | [_] => {
            emitter.set_operator(op, lowered);
            emitter.set_operands(op, &operands);
            return Ok(());
        }
        ref types => {
            let packed = emitter.emit(lowered, &operands, lowered.subject.results()[0]);
            for (&ty, index) in types.iter().zip(0..) {
                results.push(emitter.extract(packed, &[index], ty));
            }
        }
    }
    for (result, old) in results.iter_mut().zip(emitter.results(op)) {
        if unranked::is_unranked(emitter, emitter.type_of(old)) {
            *result = unranked::move_to_stack(emitter, *result, old)?;
        }
    }
    emitter.replace(&results);
    Ok(())
}

fn calls_variadic_function(emitter: &Emitter<'_>, call: Op) -> bool {
    let symbol = emitter.as_call(call).and_then(|call| call.symbol);
    let callee = symbol.and_then(|symbol| emitter.declarations.declaration(symbol));
    callee.is_some_and(|callee| takes_more_arguments(callee.operator))
}

pub(crate) fn lower_return(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let function = emitter.parent_op(op).map(|function| emitter.operator(function));
    if function.is_some_and(|function| function.is_refused() && function.spelling != Spelling::Llvm)
    {
        return Ok(());
    }
    let mut values = emitter.inputs();
    for value in &mut values {
        if unranked::is_unranked(emitter, emitter.type_of(*value)) {
            *value = unranked::copy_to_heap(emitter, *value)?;
        }
    }
    if values.len() > 1 {
        values = Parts::from_elem(pack(emitter, &values), 1);
    }
    if values[..] != *emitter.operands(op) {
        emitter.set_operands(op, &values);
    }
    Ok(())
}

/// The structure that has `values` as its fields.
pub(crate) fn pack(emitter: &mut Emitter<'_>, values: &[Value]) -> Value {
    let types: Vec<Type> = values.iter().map(|&value| emitter.type_of(value)).collect();
    let mut packed = emitter.poison(Type::structure(&types));
    for (&value, index) in values.iter().zip(0..) {
        packed = emitter.insert(packed, &[index], value);
    }
    packed
}
