//! Lowers MLIR's operations and types to those that LLVM can spell.
//!
//! Operations go first, while every value still has the type that the user wrote;
//! [`clave_ir::lower`] says how. Then structured control flow becomes branches, and last all types
//! change at once. Whatever cannot be lowered stays as it is, and the printer reports it at the
//! user's line.

use clave_ir::lower::{Emitter, remove_bridges};
use clave_ir::{Editor, Op, Opcode, Traits};

use crate::llvm::initializers;
use crate::memref::allocation;
use crate::{arith, casts, functions, legalize, structured, table};
use clave_passes::Environment;
use clave_passes::rewrite::erase_if_dead;

/// The most rounds in which operations may lower to others that need lowering. It stops a dialect
/// that goes in circles.
const ROUNDS: usize = 64;

/// Leaves only operations and types that LLVM can spell, as far as that is possible.
pub fn convert_to_llvm(editor: &mut Editor, environment: &dyn Environment) {
    let written = editor.op_count();
    lower_decorations(editor, environment);
    lower_ops(editor, environment, |_| true);
    structured::flatten(editor);
    remove_bridges(editor, environment);
    // A buffer is taken apart in full wherever it is used, and most of its parts go unused.
    for op in (written..editor.op_count()).rev().map(|index| Op::from_u32(index as u32)) {
        if !editor.is_erased(op) && editor.block_of(op).is_some() {
            erase_if_dead(editor, op, environment);
        }
    }
    legalize::legalize(editor, environment);
    if editor.opcode(editor.root()) == Opcode::Global {
        initializers::fold_initializer(editor, environment);
    }
}

/// Turns the structured control flow of `scf` into branches.
pub fn convert_scf_to_cf(editor: &mut Editor, environment: &dyn Environment) {
    lower_ops(editor, environment, |opcode| {
        opcode.definition().is_some() && opcode.info().mlir.starts_with("scf.")
    });
    structured::flatten(editor);
}

/// Lowers the decorations while their hosts are still there. One that stays goes to the root, so
/// that it is reported and does not vanish with its host.
fn lower_decorations(editor: &mut Editor, environment: &dyn Environment) {
    if !editor.has_decorations() {
        return;
    }
    let hosts = std::iter::once(editor.root()).chain(editor.all_ops());
    let decorations = hosts
        .flat_map(|host| editor.decorations(host))
        .filter(|&op| !editor.opcode(op).is(Traits::POSITIONAL));
    for decoration in decorations.collect::<Vec<_>>() {
        editor
            .opcode(decoration)
            .definition()
            .into_iter()
            .for_each(|kind| kind.lower(editor, decoration, environment));
        if !editor.is_erased(decoration) {
            editor.place(decoration, clave_ir::Position::Decorating(editor.root()));
        }
    }
}

/// Lowers each operation that is `wanted`, and then those that this has made.
fn lower_ops(editor: &mut Editor, environment: &dyn Environment, wanted: impl Fn(Opcode) -> bool) {
    let mut pending: Vec<Op> = std::iter::once(editor.root()).chain(editor.all_ops()).collect();
    for _ in 0..ROUNDS {
        let first_new = editor.op_count() as u32;
        pending.retain(|&op| {
            let opcode = editor.opcode(op);
            if !editor.is_erased(op) && !editor.is_detached(op) && wanted(opcode) {
                lower_op(&mut Emitter::new(editor, op, environment), environment);
            }
            !editor.is_erased(op) && editor.opcode(op) != opcode
        });
        pending.extend((first_new..editor.op_count() as u32).map(Op::from_u32));
    }
}

fn lower_op(emitter: &mut Emitter<'_>, environment: &dyn Environment) {
    let op = emitter.op;
    let declarations = emitter.declarations;
    match emitter.opcode(op) {
        opcode if casts::is_cast(opcode) && emitter.block_of(op).is_some() => {
            casts::lower_cast(emitter)
        }
        opcode @ Opcode::Dialect(_) => {
            if let Some(definition) = opcode.definition() {
                definition.lower(emitter, op, declarations);
            }
            if !emitter.is_erased(op) && emitter.opcode(op) == opcode {
                table::lower(emitter, opcode.info().mlir);
            }
        }
        Opcode::Function => functions::lower_function(
            emitter,
            (op == emitter.root()).then(|| environment.current()),
        ),
        // Only symbols mean something at the top of a module.
        _ if emitter.block_of(op).is_none() => {}
        Opcode::Return => functions::lower_return(emitter),
        opcode if opcode.is(Traits::CALL) => functions::lower_call(emitter),
        Opcode::Constant => emitter.replace(&emitter.inputs()),
        Opcode::CeilUDiv | Opcode::CeilSDiv | Opcode::FloorSDiv => arith::expand_division(emitter),
        Opcode::IndexCast => arith::lower_index_cast(emitter, Opcode::SExt),
        Opcode::IndexCastUnsigned => arith::lower_index_cast(emitter, Opcode::ZExt),
        Opcode::MemRefAlloca | Opcode::MemRefAlloc => _ = allocation::lower_allocation(emitter),
        Opcode::MemRefDealloc => _ = allocation::lower_deallocation(emitter),
        Opcode::MemRefLoad | Opcode::MemRefStore => _ = allocation::lower_access(emitter),
        _ => {}
    }
}
