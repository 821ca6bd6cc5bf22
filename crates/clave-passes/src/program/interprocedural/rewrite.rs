//! Carries out the decisions about an item, and about the functions that it calls.

use clave_ir::{
    Attr, Attributes, Editor, Flags, Op, Opcode, Operator, Position, Symbol, Type, Value, key, name,
};

use super::facts::{Load, steps};
use super::{Decision, Fate};
use crate::Environment;
use crate::analysis::pointer::Address;
use crate::rewrite::erase_with_operands;

/// The rewrite of all the interprocedural passes.
pub fn apply_decisions(editor: &mut Editor, environment: &dyn Environment) {
    // The calls come second, since the loads that they gain must not be taken for the function's.
    match decision(environment, environment.current()) {
        Some(Decision::Constant) => make_constant(editor),
        Some(Decision::Signature(fates)) => change_parameters(editor, fates, environment),
        None => {}
    }
    let calls: Vec<_> =
        editor.all_ops().filter_map(|op| Some((op, editor.as_call(op)?.symbol?))).collect();
    for (call, callee) in calls {
        if let Some(Decision::Signature(fates)) = decision(environment, callee) {
            change_arguments(editor, call, fates, environment);
        }
    }
}

fn decision(environment: &dyn Environment, symbol: Symbol) -> Option<&Decision> {
    environment.decision(symbol)?.get()
}

fn make_constant(editor: &mut Editor) {
    let root = editor.root();
    let mut operator = *editor.operator(root);
    operator.flags |= Flags::CONSTANT;
    editor.set_operator(root, operator);
}

fn change_parameters(editor: &mut Editor, fates: &[Fate], environment: &dyn Environment) {
    let entry = editor.entry().expect("only a definition changes its signature");
    let parameters = editor.arguments(entry).to_vec();
    for (&parameter, fate) in parameters.iter().zip(fates) {
        match fate {
            Fate::Kept | Fate::Dropped => {}
            Fate::Constant(constant) => {
                let constant = editor.constant(constant.clone());
                editor.replace_all_uses(parameter, constant);
            }
            Fate::Loaded(loads) => {
                let values: Vec<Value> =
                    loads.iter().map(|load| editor.add_bare_argument(entry, load.ty)).collect();
                replace_loads(editor, parameter, loads, &values, environment);
            }
        }
    }
    let mut fates_left = fates.iter();
    editor.retain_arguments(entry, |_, _| fates_left.next().is_none_or(|fate| *fate == Fate::Kept));
    let root = editor.root();
    editor.set_operator(root, with_fates(*editor.operator(root), fates));
}

/// Replaces each load through `pointer` with the value that stands for it.
fn replace_loads(
    editor: &mut Editor,
    pointer: Value,
    loads: &[Load],
    values: &[Value],
    environment: &dyn Environment,
) {
    let is_through_pointer = |&op: &Op| {
        editor.opcode(op) == Opcode::Load && steps(editor, editor.operands(op)[0]).0 == pointer
    };
    let found: Vec<Op> = editor.all_ops().filter(is_through_pointer).collect();
    for op in found {
        let offset = Address::of(editor, editor.operands(op)[0], environment.layout()).offset;
        let result = editor.result(op);
        let is_same = |load: &Load| (load.offset, load.ty) == (offset, editor.type_of(result));
        let index = loads.iter().position(is_same).expect("the facts list every load");
        editor.replace_all_uses(result, values[index]);
        erase_with_operands(editor, op, environment);
    }
}

fn change_arguments(editor: &mut Editor, call: Op, fates: &[Fate], environment: &dyn Environment) {
    let old = editor.operands(call).to_vec();
    let mut operands = vec![old[0]];
    let mut loaded = Vec::new();
    for (&argument, fate) in old[1..].iter().zip(fates) {
        match fate {
            Fate::Kept => operands.push(argument),
            Fate::Dropped | Fate::Constant(_) => {}
            Fate::Loaded(loads) => {
                for &load in loads {
                    loaded.push(load_before(editor, call, argument, load, environment));
                }
            }
        }
    }
    operands.append(&mut loaded);
    editor.set_operands(call, &operands);
    editor.set_operator(call, with_fates(*editor.operator(call), fates));
}

fn load_before(
    editor: &mut Editor,
    call: Op,
    mut pointer: Value,
    load: Load,
    environment: &dyn Environment,
) -> Value {
    let at = Position::Before(call);
    if load.offset != 0 {
        let ty = editor.type_of(pointer);
        let width = environment.layout().index_width(ty.address_space().unwrap_or(0));
        let offset = editor.integer(Type::int(width), load.offset);
        let step = Operator::new(Opcode::GetElementPtr).with_subject(Type::I8);
        pointer = editor.compute(at, step, &[pointer, offset], ty);
    }
    let operator = Operator { align: Some(load.align), ..Operator::new(Opcode::Load) };
    editor.compute(at, operator, &[pointer], load.ty)
}

/// A function or a call with the parameters that are kept, followed by the loaded values.
fn with_fates(mut operator: Operator, fates: &[Fate]) -> Operator {
    let mut types = Vec::new();
    let mut attributes = Vec::new();
    let mut loaded = Vec::new();
    let mut names_memory = false;
    for (index, (&ty, fate)) in operator.subject.parameters().iter().zip(fates).enumerate() {
        match fate {
            Fate::Kept => {
                types.push(ty);
                attributes.push(Attr::from(operator.attributes.of_argument(index)));
            }
            Fate::Dropped => {}
            Fate::Constant(_) => names_memory |= ty.is_pointer(),
            Fate::Loaded(loads) => {
                loaded.extend(loads.iter().map(|load| load.ty));
                names_memory |= loads.iter().any(|load| load.ty.is_pointer());
            }
        }
    }
    types.append(&mut loaded);
    operator.subject = Type::function(&types, operator.subject.results(), false);

    while attributes.last().is_some_and(|last| last.entries().is_empty()) {
        attributes.pop();
    }
    let mut all = operator.attributes.without(key::ARGUMENT_ATTRIBUTES);
    if !attributes.is_empty() {
        all = all.with(key::ARGUMENT_ATTRIBUTES, Attr::list(&attributes));
    }
    // What was an argument's memory is now a global's, or the other way round.
    if names_memory {
        all = with_function_attributes(all, all.of_function().without(name!("memory")));
    }
    Operator { attributes: all, ..operator }
}

fn with_function_attributes(all: Attributes, function: Attributes) -> Attributes {
    if function.is_empty() {
        all.without(key::FUNCTION_ATTRIBUTES)
    } else {
        all.with(key::FUNCTION_ATTRIBUTES, function)
    }
}
