//! Turns tensors into buffers, one function at a time.
//!
//! A function only reads the buffers of its parameters, unless one is marked
//! `bufferization.writable`, and the caller owns the buffers of its results. That convention is
//! fixed, so an edit of one function changes no other. Inside, operations are first
//! [expanded](tensor::expand) into a few kinds, then [planned](super::plan), then
//! [rewritten](super::rewrite).

use clave_ir::lower::Emitter;
use clave_ir::{Declarations, Editor, Op, Opcode, Position, Traits, Type, Value, name};
use clave_mlir::types::is_tensor;
use clave_passes::rewrite::remove_unreachable_blocks;
use rustc_hash::FxHashMap;

use super::plan::{Plan, Planner};
use super::rewrite::rewrite;
use super::role::{Convention, dense_type, is_plain_tensor, strided_type};
use super::storage::Memory;
use crate::{tensor, vector};

/// Why an operation on tensors cannot be lowered.
pub(crate) const NOT_BUFFERIZED: &str = "there is no bufferization for it";

/// What becomes of the tensors that functions take and give.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Boundaries {
    /// They stay tensors.
    Kept,
    /// Parameters are buffers with any strides.
    Strided,
    /// Parameters are buffers with no layout.
    Dense,
    /// As `Dense` for private functions and `Strided` for others, which LLVM cannot tell apart.
    /// Nothing follows that could free buffers, so that is done too.
    Final,
}

/// Bufferizes each function of the item.
pub(crate) fn bufferize(
    editor: &mut Editor,
    declarations: &dyn Declarations,
    boundaries: Boundaries,
) {
    if !has_tensors(editor) {
        return;
    }
    remove_unreachable_blocks(editor);
    let all = std::iter::once(editor.root()).chain(editor.all_ops());
    for function in all.filter(|&op| editor.opcode(op) == Opcode::Function).collect::<Vec<_>>() {
        let emitter = &mut Emitter::new(editor, function, declarations);
        place_constants(emitter);
        expand(emitter);
        let convention =
            (boundaries != Boundaries::Kept).then(|| own_convention(emitter, boundaries));
        split_edges(emitter);
        let plan = plan(emitter, convention.as_ref(), boundaries);
        if let Some(convention) = convention {
            change_signature(emitter, convention.is_dense);
        }
        rewrite(emitter, &plan, boundaries);
    }
}

/// A plan that refuses nothing more. What has been refused keeps its tensors, and is reported if it
/// is to become LLVM IR.
fn plan(
    emitter: &mut Emitter<'_>,
    convention: Option<&Convention>,
    boundaries: Boundaries,
) -> Plan {
    let dominators = emitter.dominators();
    loop {
        let planner = Planner {
            editor: emitter,
            dominators: &dominators,
            declarations: emitter.declarations,
            boundaries,
            memory: Memory::new(emitter, emitter.op),
            plan: Plan::default(),
        };
        let mut plan = planner.plan(emitter.op, convention);
        plan.refusals.retain(|&(op, _)| !emitter.operator(op).is_refused());
        if plan.refusals.is_empty() {
            return plan;
        }
        for (op, reason) in plan.refusals {
            emitter.at(op).refuse(reason);
        }
    }
}

/// Gives a block to each edge on which a buffer may have to be copied or freed.
fn split_edges(emitter: &mut Emitter<'_>) {
    let forks = emitter
        .nested_ops(emitter.op)
        .filter(|&op| emitter.opcode(op).is(Traits::BRANCH) && emitter.edges(op).len() > 1);
    for edge in forks.flat_map(|op| emitter.edges(op)).collect::<Vec<_>>() {
        let passes_tensor =
            emitter.edge_arguments(edge).iter().any(|&it| is_plain_tensor(emitter.type_of(it)));
        if passes_tensor || emitter.single_incoming(emitter.edge_target(edge)).is_none() {
            emitter.split_edge(edge);
        }
    }
}

fn has_tensors(editor: &Editor) -> bool {
    let in_signature = |op| {
        let signature = editor.operator(op).subject;
        editor.opcode(op) == Opcode::Function
            && signature.parameters().iter().chain(signature.results()).copied().any(is_tensor)
    };
    (0..editor.value_count() as u32).any(|index| is_tensor(editor.type_of(Value::from_u32(index))))
        || (0..editor.op_count() as u32).map(Op::from_u32).any(in_signature)
}

/// Gives an operation to each constant tensor that folding has left without one.
fn place_constants(emitter: &mut Emitter<'_>) {
    let Some(entry) = emitter.child_blocks(emitter.op).next() else { return };
    let mut placed = FxHashMap::default();
    let users = emitter.nested_ops(emitter.op).filter(|&op| emitter.opcode(op) != Opcode::Constant);
    for slot in users.flat_map(|op| emitter.input_uses(op)).collect::<Vec<_>>() {
        let value = emitter.used_value(slot);
        let ty = emitter.type_of(value);
        if emitter.as_constant(value).is_some() && is_plain_tensor(ty) {
            let result = *placed.entry(value).or_insert_with(|| {
                let op = emitter.create(Position::Start(entry), Opcode::Constant, &[value], &[ty]);
                let user = emitter.user_op(slot);
                emitter.locate_like(op, user);
                emitter.result(op)
            });
            emitter.set_use(slot, result);
        }
    }
}

/// An operation that cannot be expanded stays, and is foreign to the plan.
fn expand(emitter: &mut Emitter<'_>) {
    for op in emitter.nested_ops(emitter.op).collect::<Vec<_>>() {
        if !emitter.is_erased(op) {
            let _ = vector::unmask(&mut emitter.at(op));
        }
        if !emitter.is_erased(op) {
            let _ = tensor::expand(&mut emitter.at(op));
        }
    }
}

/// What the function may assume of its callers. Only those of an item can see its header.
fn own_convention(emitter: &Emitter<'_>, boundaries: Boundaries) -> Convention {
    let header = *emitter.operator(emitter.op);
    if emitter.op != emitter.root() {
        return Convention::new(None, false, boundaries);
    }
    let is_called_from_c = header.attributes.has(name!("llvm.emit_c_interface"));
    Convention::new(Some(header), emitter.entry().is_some() && !is_called_from_c, boundaries)
}

fn change_signature(emitter: &mut Emitter<'_>, is_dense: bool) {
    let function = emitter.op;
    let header = *emitter.operator(function);
    let signature = buffer_signature(header.subject, is_dense, true);
    emitter.set_operator(function, header.with_subject(signature));
    let Some(entry) = emitter.child_blocks(function).next() else { return };
    for (index, &ty) in signature.parameters().iter().enumerate() {
        let parameter = emitter.arguments(entry)[index];
        emitter.set_type(parameter, ty);
    }
}

/// `signature` with buffers for its tensors. Those that it takes and gives may be dense or strided.
pub(super) fn buffer_signature(signature: Type, takes_dense: bool, gives_dense: bool) -> Type {
    let converted = |types: &[Type], is_dense: bool| -> Vec<Type> {
        let buffer = if is_dense { dense_type } else { strided_type };
        types.iter().map(|&ty| if is_plain_tensor(ty) { buffer(ty) } else { ty }).collect()
    };
    Type::function(
        &converted(signature.parameters(), takes_dense),
        &converted(signature.results(), gives_dense),
        signature.is_variadic(),
    )
}
