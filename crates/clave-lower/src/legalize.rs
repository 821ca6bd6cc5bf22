//! The last step of lowering: gives every value its LLVM type, and every operation the details that
//! LLVM asks for.

use clave_ir::lower::lowered_type;
use clave_ir::{
    Align, Block, Definition, Edge, Editor, Op, Opcode, Operator, Position, Spelling, Traits, Type,
    Value, key, name,
};
use clave_mlir::attributes::{with_annotation, without_property};
use clave_passes::Environment;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::casts::{Remnant, reconcile_casts};
use crate::constants;

pub(crate) fn legalize(editor: &mut Editor, environment: &dyn Environment) {
    let ops = std::iter::once(editor.root()).chain(editor.all_ops());
    let (staying, lowered): (Vec<Op>, Vec<Op>) = ops.partition(|&op| stays(editor, op));
    let remnants: Vec<Remnant> = staying
        .into_iter()
        .filter(|&op| op != editor.root() || editor.operands(op).is_empty())
        .map(|op| Remnant::new(editor, op))
        .collect();
    lower_types(editor, environment);
    for op in lowered {
        match editor.opcode(op) {
            Opcode::IndexCast => {
                widen_switched_index(editor, op);
                continue;
            }
            Opcode::Switch => remove_repeated_cases(editor, op),
            _ => {}
        }
        editor.set_operator(op, legal_operator(editor, op, environment));
        if editor.edges(op).len() > 1 && editor.opcode(op).is(Traits::BRANCH) {
            split_repeated_edges(editor, op);
        }
    }
    if remnants.is_empty() {
        return;
    }
    for remnant in remnants {
        remnant.insulate(editor);
    }
    reconcile_casts(editor, environment);
}

/// Whether `op` keeps its dialect and its types.
fn stays(editor: &Editor, op: Op) -> bool {
    let operator = editor.operator(op);
    match operator.opcode {
        // What an operation of the `llvm` dialect is refused for does not concern its types.
        _ if operator.is_refused() && operator.spelling != Spelling::Llvm => true,
        Opcode::Return => editor.parent_op(op).is_some_and(|function| stays(editor, function)),
        Opcode::IndexCast => false,
        opcode => opcode.info().llvm.is_empty(),
    }
}

fn lower_types(editor: &mut Editor, environment: &dyn Environment) {
    let mut known: FxHashMap<Type, Type> = FxHashMap::default();
    for value in (0..editor.value_count() as u32).map(Value::from_u32) {
        let ty = editor.type_of(value);
        let lowered = *known.entry(ty).or_insert_with(|| lowered_type(ty, environment));
        if lowered == ty || editor.definition(value) == Definition::Removed {
            continue;
        }
        let Some(constant) = editor.as_constant(value) else {
            editor.set_type(value, lowered);
            continue;
        };
        let constant = editor.constant(constants::lowered(constant, environment));
        // A constant operation that stays needs its value as it was written.
        editor.replace_uses_if(value, constant, |editor, slot| {
            editor.opcode(editor.user_op(slot)) != Opcode::Constant
        });
    }
}

/// Flattening an `scf.index_switch` casts its index to `i64`, after all other casts are gone.
fn widen_switched_index(editor: &mut Editor, cast: Op) {
    let mut index = editor.operands(cast)[0];
    if editor.type_of(index) != Type::I64 {
        let extension = Operator { spelling: Spelling::Llvm, ..Opcode::SExt.into() };
        index = editor.compute(Position::Before(cast), extension, &[index], Type::I64);
    }
    editor.replace_with_value(cast, index);
}

fn legal_operator(editor: &Editor, op: Op, environment: &dyn Environment) -> Operator {
    let mut operator = Operator { spelling: Spelling::Llvm, ..*editor.operator(op) };
    if matches!(operator.opcode, Opcode::Alloca | Opcode::GetElementPtr | Opcode::Global) {
        operator.subject = lowered_type(operator.subject, environment);
    }
    if operator.align.is_none() {
        operator.align = natural_alignment(editor, op, operator, environment);
    }
    if operator.attributes.is_empty()
        || matches!(operator.opcode, Opcode::Function | Opcode::Global)
    {
        return operator;
    }
    if operator.opcode.is(Traits::BRANCH) {
        for key in [name!("loop_annotation"), name!("llvm.loop_annotation")] {
            if let Some(annotation) = operator.attributes.get(key) {
                operator = with_annotation(operator, name!("loop_annotation"), annotation);
            }
        }
    }
    // MLIR's other attributes are discardable.
    operator.attributes = operator.attributes.filter(|key, value| {
        (key::is_inherent(key) || key::is_metadata(key)) && !value.is_opaque()
    });
    operator
}

fn natural_alignment(
    editor: &Editor,
    op: Op,
    operator: Operator,
    environment: &dyn Environment,
) -> Option<Align> {
    match operator.opcode {
        Opcode::Alloca => environment.layout().align(operator.subject),
        Opcode::Load | Opcode::Store => environment.layout().align(editor.as_access(op)?.ty),
        Opcode::AtomicRmw | Opcode::CompareExchange => {
            Align::new(environment.layout().store_size(editor.type_of(editor.operands(op)[1]))?)
        }
        _ => None,
    }
}

/// MLIR lets a case repeat, and takes the first.
fn remove_repeated_cases(editor: &mut Editor, switch: Op) {
    let mut seen = FxHashSet::default();
    let mut operands = Vec::new();
    let mut edges = Vec::new();
    for (&case, edge) in editor.operands(switch).iter().zip(editor.edges(switch)) {
        // The first operand is the value, and its edge the default.
        if operands.is_empty() || seen.insert(case) {
            operands.push(case);
            edges.push(edge);
        }
    }
    if operands.len() == editor.operands(switch).len() {
        return;
    }
    let arguments: Vec<_> =
        edges.iter().map(|&edge| editor.edge_arguments(edge).to_vec()).collect();
    let targets = edges.iter().map(|&edge| editor.edge_target(edge));
    let successors: Vec<_> = targets.zip(arguments.iter().map(Vec::as_slice)).collect();
    editor.set_operands(switch, &operands);
    editor.set_successors(switch, &successors);
    let mut operator = without_property(*editor.operator(switch), name!("branch_weights"));
    operator.attributes = operator.attributes.without(key::PROFILE);
    editor.set_operator(switch, operator);
}

/// A phi has one value for each predecessor, so edges to one block that carry different values need
/// their own.
fn split_repeated_edges(editor: &mut Editor, terminator: Op) {
    let mut first: FxHashMap<Block, Edge> = FxHashMap::default();
    for edge in editor.edges(terminator) {
        let arguments = editor.edge_arguments(edge);
        if arguments.is_empty() {
            continue;
        }
        let first = *first.entry(editor.edge_target(edge)).or_insert(edge);
        if arguments != editor.edge_arguments(first) {
            editor.split_edge(edge);
        }
    }
}
