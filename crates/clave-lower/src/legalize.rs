//! The last step of lowering: gives every value its LLVM type, and every operation the details that
//! LLVM asks for.

use clave_ir::lower::{lowered_constant, lowered_type};
use clave_ir::{
    Attr, Attributes, Block, Definition, Edge, Editor, Name, Op, Opcode, Operator, Spelling,
    Traits, Type, Value, key,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::casts::{Remnant, reconcile_casts};
use clave_passes::Environment;

pub(crate) fn legalize(editor: &mut Editor, environment: &dyn Environment) {
    let ops: Vec<Op> = std::iter::once(editor.root()).chain(editor.all_ops()).collect();
    let stays = |&&op: &&Op| {
        editor.opcode(op).info().llvm.is_empty() && editor.opcode(op) != Opcode::IndexCast
    };
    let remnants: Vec<Remnant> =
        ops[1..].iter().filter(stays).map(|&op| Remnant::new(editor, op)).collect();
    lower_types(editor, environment);
    for op in ops {
        match editor.opcode(op) {
            // Flattening a switch makes one of these, after all others are gone.
            Opcode::IndexCast
                if editor.type_of(editor.operands(op)[0]) == editor.type_of(editor.result(op)) =>
            {
                editor.replace_with_value(op, editor.operands(op)[0]);
                continue;
            }
            opcode if opcode.info().llvm.is_empty() => continue,
            Opcode::Switch => remove_repeated_cases(editor, op),
            _ => {}
        }
        editor.set_operator(op, legal_operator(editor, op, environment));
        if editor.edges(op).len() > 1 && editor.opcode(op).is(Traits::BRANCH) {
            split_repeated_edges(editor, op);
        }
    }
    if !remnants.is_empty() {
        remnants.into_iter().for_each(|remnant| remnant.insulate(editor));
        reconcile_casts(editor, environment);
    }
}

fn lower_types(editor: &mut Editor, environment: &dyn Environment) {
    let mut known: FxHashMap<Type, Type> = FxHashMap::default();
    for value in (0..editor.value_count() as u32).map(Value::from_u32) {
        let ty = editor.type_of(value);
        let lowered = *known.entry(ty).or_insert_with(|| lowered_type(ty, environment));
        match (editor.definition(value), editor.as_constant(value)) {
            _ if lowered == ty => {}
            (_, Some(constant)) => {
                let constant = editor.constant(lowered_constant(constant, environment));
                editor.replace_all_uses(value, constant);
            }
            (Definition::Removed, _) => {}
            _ => editor.set_type(value, lowered),
        }
    }
}

fn legal_operator(editor: &Editor, op: Op, environment: &dyn Environment) -> Operator {
    let mut operator = Operator { spelling: Spelling::Llvm, ..*editor.operator(op) };
    if matches!(operator.opcode, Opcode::Alloca | Opcode::GetElementPtr | Opcode::Global) {
        operator.subject = lowered_type(operator.subject, environment);
    }
    let accessed = match operator.opcode {
        Opcode::Alloca => Some(operator.subject),
        Opcode::Load | Opcode::Store => editor.as_access(op).map(|access| access.ty),
        _ => None,
    };
    let layout = || environment.layout();
    operator.align = operator.align.or_else(|| match operator.opcode {
        Opcode::AtomicRmw | Opcode::CompareExchange => {
            clave_ir::Align::new(layout().store_size(editor.type_of(editor.operands(op)[1]))?)
        }
        _ => layout().align(accessed?),
    });
    operator.attributes = legal_attributes(operator.attributes);
    operator
}

/// The attributes that mean something to LLVM. MLIR's own are discardable.
fn legal_attributes(attributes: Attributes) -> Attributes {
    let is_kept = |key: Name, value: Attr| {
        (key::is_inherent(key) || key::is_metadata(key)) && !value.is_opaque()
    };
    attributes.filter(is_kept)
}

/// MLIR lets a case repeat, and takes the first.
fn remove_repeated_cases(editor: &mut Editor, switch: Op) {
    let mut seen = FxHashSet::default();
    let cases = editor.operands(switch).iter().copied().zip(editor.edges(switch)).enumerate();
    let (operands, edges): (Vec<Value>, Vec<Edge>) = cases
        .filter(|&(index, (case, _))| index == 0 || seen.insert(case))
        .map(|pair| pair.1)
        .unzip();
    if operands.len() < editor.operands(switch).len() {
        let kept: Vec<_> = edges
            .iter()
            .map(|&edge| (editor.edge_target(edge), editor.edge_arguments(edge).to_vec()))
            .collect();
        editor.set_operands(switch, &operands);
        editor.set_successors(
            switch,
            &kept.iter().map(|(target, arguments)| (*target, &arguments[..])).collect::<Vec<_>>(),
        );
        let operator = *editor.operator(switch);
        editor.set_operator(
            switch,
            Operator { attributes: operator.attributes.without(key::PROFILE), ..operator },
        );
    }
}

/// A phi has one value for each predecessor, so edges to one block that carry different values need
/// their own.
fn split_repeated_edges(editor: &mut Editor, terminator: Op) {
    let mut first: FxHashMap<Block, Edge> = FxHashMap::default();
    for edge in editor.edges(terminator) {
        let arguments = editor.edge_arguments(edge);
        if !arguments.is_empty()
            && arguments
                != editor.edge_arguments(*first.entry(editor.edge_target(edge)).or_insert(edge))
        {
            editor.split_edge(edge);
        }
    }
}
