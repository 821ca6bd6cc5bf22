//! MLIR's calling convention: a buffer is passed as its parts, and several results come back as one
//! structure.

use clave_ir::lower::{Emitter, Parts, c_interface_key, c_signature, c_symbol, lowered_signature};
use clave_ir::{
    Attr, Attributes, Block, BlockPosition, Constant, Linkage, Opcode, Operator, Position, Symbol,
    Type, Value, key, name,
};

/// Lowers the signature of a function. `symbol` is given if it is an item of the module.
pub(crate) fn lower_function(emitter: &mut Emitter<'_>, symbol: Option<Symbol>) {
    let op = emitter.op;
    let operator = *emitter.operator(op);
    let request = name!("llvm.emit_c_interface");
    let mut lowered = lowered_operator(
        emitter,
        Operator { attributes: operator.attributes.without(request), ..operator },
    );
    if takes_more_arguments(operator) {
        lowered.subject = variadic(lowered.subject);
    }
    if let Some(linkage) = written_linkage(operator) {
        let attributes = lowered.attributes.without(key::LINKAGE);
        lowered.attributes = if linkage == Linkage::External {
            attributes
        } else {
            attributes.with(key::LINKAGE, Attr::text(linkage.word()))
        };
    }
    if let Some(symbol) =
        symbol.filter(|_| operator.attributes.has(request) && !lowered.subject.is_variadic())
    {
        // A function that is only declared is written in C, and this module gets a private one that
        // calls it.
        lowered = match emitter.entry() {
            Some(_) => Operator { attributes: lowered.attributes.without(key::LINKAGE), ..lowered }
                .with_attribute(c_interface_key(), operator.subject),
            None => {
                forward_to_c(emitter, symbol);
                lowered.with_attribute(key::LINKAGE, Attr::text(Linkage::Private.word()))
            }
        };
    }
    emitter.set_operator(op, lowered);
    let entry = emitter.child_blocks(op).next();
    if let Some(entry) = entry.filter(|_| has_buffer(emitter, operator.subject)) {
        receive_parts(emitter, entry);
    }
}

/// Whether a function has `func.varargs = true`.
fn takes_more_arguments(function: Operator) -> bool {
    function
        .attributes
        .get(name!("func.varargs"))
        .and_then(Attr::as_int)
        .is_some_and(|truth| truth != 0)
}

fn variadic(signature: Type) -> Type {
    Type::function(signature.parameters(), signature.results(), true)
}

/// The linkage that `llvm.linkage = #llvm.linkage<word>` asks for.
fn written_linkage(operator: Operator) -> Option<Linkage> {
    let text = operator.attributes.get(name!("llvm.linkage"))?.items().first()?.as_name()?.bytes();
    Linkage::from_word(text.split(|byte| b"<>".contains(byte)).nth(1)?.trim_ascii())
}

/// Gives a declared function a body that calls its C counterpart.
fn forward_to_c(emitter: &mut Emitter<'_>, symbol: Symbol) {
    let written = emitter.operator(emitter.op).subject;
    let region = emitter.regions(emitter.op).get(0);
    let declarations = emitter.declarations;
    let (signature, stored) = c_signature(written, declarations);
    let entry = emitter.create_block(BlockPosition::End(region));
    let exit = emitter.create(Position::End(entry), Opcode::Return, &[], &[]);
    let mut emitter = Emitter::new(emitter, exit, declarations);
    let slot = stored.map(|ty| emitter.slot(ty));
    let mut operands = vec![emitter.constant(Constant::symbol(c_symbol(symbol)))];
    operands.extend(slot);
    for &ty in written.parameters() {
        let parameter = emitter.add_bare_argument(entry, ty);
        operands.push(if emitter.part_types(ty).is_some() {
            emitter.spill(parameter)
        } else {
            parameter
        });
    }
    let call = emitter.emit_op(
        Operator::new(Opcode::Call).with_subject(signature),
        &operands,
        signature.results(),
    );
    let loaded = slot.zip(stored).map(|(slot, ty)| emitter.emit(Opcode::Load, &[slot], ty));
    let result = loaded.or(emitter.results(call).first());
    emitter.set_operands(exit, result.as_slice());
}

fn has_buffer(emitter: &Emitter<'_>, signature: Type) -> bool {
    signature.parameters().iter().any(|&ty| emitter.part_types(ty).is_some())
}

/// The operator of a function or call with the lowered signature, and with attributes that still
/// match it.
fn lowered_operator(emitter: &Emitter<'_>, operator: Operator) -> Operator {
    let mut lowered =
        operator.with_subject(lowered_signature(operator.subject, emitter.declarations));
    if operator.subject.results().len() > 1 {
        lowered.attributes = lowered.attributes.without(key::RESULT_ATTRIBUTES);
    }
    if let Some(lists) = operator
        .attributes
        .get(key::ARGUMENT_ATTRIBUTES)
        .filter(|_| has_buffer(emitter, operator.subject))
    {
        let spread = |(&list, &ty): (&Attr, &Type)| match emitter.part_types(ty) {
            Some(parts) => vec![Attr::from(Attributes::EMPTY); parts.len()],
            None => vec![list],
        };
        let lists: Vec<Attr> =
            lists.items().iter().zip(operator.subject.parameters()).flat_map(spread).collect();
        lowered = lowered.with_attribute(key::ARGUMENT_ATTRIBUTES, Attr::list(&lists));
    }
    lowered
}

/// Replaces the parameters of a function with new ones, in which each buffer is its parts.
fn receive_parts(emitter: &mut Emitter<'_>, entry: Block) {
    let declarations = emitter.declarations;
    let old = emitter.arguments(entry).to_vec();
    let Some(first) = emitter.first_op(entry) else { return };
    let mut emitter = Emitter::new(emitter, first, declarations);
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

pub(crate) fn lower_call(emitter: &mut Emitter<'_>) {
    let op = emitter.op;
    let inputs = emitter.inputs();
    let operator = *emitter.operator(op);
    let mut lowered = lowered_operator(emitter, operator);
    let callee =
        emitter.as_call(op).and_then(|call| emitter.declarations.declaration(call.symbol?));
    if callee.is_some_and(|callee| takes_more_arguments(callee.operator)) {
        lowered.subject = variadic(lowered.subject);
    }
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
    let written = operator.subject.results();
    if written.len() <= 1 && !written.iter().any(|&ty| is_unranked(emitter, ty)) {
        emitter.set_operator(op, lowered);
        return emitter.set_operands(op, &operands);
    }
    let packed = emitter.emit(
        lowered,
        &operands,
        if written.len() == 1 { written[0] } else { lowered.subject.results()[0] },
    );
    let mut results = Parts::new();
    for (&ty, index) in written.iter().zip(0..) {
        let result =
            if written.len() == 1 { packed } else { emitter.extract(packed, &[index], ty) };
        results.push(move_descriptor(emitter, result, Destination::Stack));
    }
    emitter.replace(&results);
}

pub(crate) fn lower_return(emitter: &mut Emitter<'_>) {
    let op = emitter.op;
    let mut values: Parts = emitter
        .inputs()
        .into_iter()
        .map(|value| move_descriptor(emitter, value, Destination::Heap))
        .collect();
    if values.len() > 1 {
        let types: Vec<Type> = values.iter().map(|&value| emitter.type_of(value)).collect();
        let empty = emitter.poison(Type::structure(&types));
        values = Parts::from_elem(
            values
                .iter()
                .zip(0..)
                .fold(empty, |packed, (&value, index)| emitter.insert(packed, &[index], value)),
            1,
        );
    }
    if values[..] != *emitter.operands(op) {
        emitter.set_operands(op, &values);
    }
}

fn is_unranked(emitter: &Emitter<'_>, ty: Type) -> bool {
    emitter.part_types(ty).is_some_and(|parts| parts.len() == 2)
}

#[derive(Clone, Copy, PartialEq)]
enum Destination {
    Heap,
    Stack,
}

/// The descriptor of an unranked buffer is on the stack, so it leaves a function through the heap.
/// Other values pass.
fn move_descriptor(emitter: &mut Emitter<'_>, value: Value, destination: Destination) -> Value {
    let ty = emitter.type_of(value);
    let parts = if is_unranked(emitter, ty) { emitter.parts(value) } else { None };
    let Some(&[rank, old]) = parts.as_deref() else { return value };
    // Two pointers and an offset, then a size and a stride for each dimension.
    let [head, two, word] = [3, 2, 8].map(|number| emitter.index(number));
    let extents = emitter.multiply(rank, two);
    let words = emitter.add(head, extents);
    let bytes = emitter.multiply(words, word);
    let is_volatile = emitter.constant(Constant::bool(false));
    let new = match destination {
        Destination::Heap => {
            let size = emitter.size(bytes);
            let call = emitter.call("malloc", &[size], &[Type::PTR]);
            emitter.result(call)
        }
        Destination::Stack => {
            emitter.emit(Operator::new(Opcode::Alloca).with_subject(Type::PTR), &[words], Type::PTR)
        }
    };
    emitter.call("llvm.memcpy.p0.p0.i64", &[new, old, bytes, is_volatile], &[]);
    if destination == Destination::Stack {
        emitter.call("free", &[old], &[]);
    }
    emitter.gather(&[rank, new], ty)
}
