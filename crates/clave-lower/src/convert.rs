//! Converts all dialects at once to the `llvm` dialect.
//!
//! Operations go first, while every value still has the type that the user wrote;
//! [`clave_ir::lower`] says how. Then structured control flow becomes branches, and last all types
//! change at once. Whatever cannot be lowered stays as it is, with the reason.

use clave_ir::lower::{Emitter, Preparation, remove_bridges};
use clave_ir::{Editor, MadeItem, Op, Opcode, Position, Symbol, Traits};
use clave_passes::Environment;
use clave_passes::rewrite::erase_if_dead;

use crate::memref::globals;
use crate::query::Outcome;
use crate::types::require_lowerable;
use crate::{casts, constants, functions, legalize, structured, table, vectors};

/// The most rounds in which operations may lower to others that need lowering. It stops a dialect
/// that goes in circles.
const ROUNDS: usize = 64;

/// Leaves only operations and types of the `llvm` dialect, as far as that is possible.
pub(crate) fn convert_to_llvm(editor: &mut Editor, environment: &dyn Environment) {
    convert_item(editor, environment.current(), environment);
}

/// Converts the item `symbol`, and those that have been made for it.
pub(crate) fn convert_item(editor: &mut Editor, symbol: Symbol, environment: &dyn Environment) {
    for dialect in environment.dialects() {
        if let Some(Preparation(prepare)) = dialect.interface() {
            prepare(editor, environment);
        }
    }
    let written = editor.op_count();
    lower_decorations(editor, environment);
    lower_ops(editor, symbol, environment, |_| true);
    structured::flatten(editor);
    remove_bridges(editor, environment);
    // A buffer is taken apart in full wherever it is used, and most of its parts go unused.
    erase_dead_ops_from(written, editor, environment);
    legalize::legalize(editor, environment);
    edit_made_items(editor, |item, symbol| convert_item(item, symbol, environment));
}

/// Applies `edit` to the items that have been added, which the pass itself does not run on.
pub(crate) fn edit_made_items(editor: &mut Editor, edit: impl Fn(&mut Editor, Symbol)) {
    for MadeItem { symbol, body } in editor.take_made_items() {
        let mut item = Editor::new(body);
        edit(&mut item, symbol);
        let further = item.take_made_items();
        editor.add_item(symbol, item.finish().0);
        for MadeItem { symbol, body } in further {
            editor.add_item(symbol, body);
        }
    }
}

/// Turns the structured control flow of `scf` into branches.
pub(crate) fn convert_scf_to_cf(editor: &mut Editor, environment: &dyn Environment) {
    let is_structured = |opcode: Opcode| opcode.info().mlir.starts_with("scf.");
    lower_ops(editor, environment.current(), environment, is_structured);
    structured::flatten(editor);
}

/// Applies `rewrite` to each operation in a block. One that it refuses stays, with nothing said.
pub(crate) fn rewrite_each(
    editor: &mut Editor,
    environment: &dyn Environment,
    rewrite: fn(&mut Emitter<'_>) -> Outcome,
) {
    let written = editor.op_count();
    for op in editor.all_ops().collect::<Vec<_>>() {
        if !editor.is_erased(op) {
            let _ = rewrite(&mut Emitter::new(editor, op, environment));
        }
    }
    erase_dead_ops_from(written, editor, environment);
}

fn erase_dead_ops_from(first: usize, editor: &mut Editor, environment: &dyn Environment) {
    for op in (first..editor.op_count()).rev().map(|index| Op::from_u32(index as u32)) {
        if !editor.is_erased(op) && editor.block_of(op).is_some() {
            erase_if_dead(editor, op, environment);
        }
    }
}

/// Lowers the decorations while their hosts are still there. One that stays goes to the root, so
/// that it is reported and does not vanish with its host.
fn lower_decorations(editor: &mut Editor, environment: &dyn Environment) {
    if !editor.has_decorations() {
        return;
    }
    let hosts = std::iter::once(editor.root()).chain(editor.all_ops());
    let decorations: Vec<Op> = hosts
        .flat_map(|host| editor.decorations(host))
        .filter(|&op| !editor.opcode(op).is(Traits::POSITIONAL))
        .collect();
    for decoration in decorations {
        if let Some(kind) = editor.opcode(decoration).definition() {
            kind.lower(editor, decoration, environment);
        }
        if !editor.is_erased(decoration) {
            editor.place(decoration, Position::Decorating(editor.root()));
        }
    }
}

/// Lowers each operation that is `wanted`, and then those that this has made.
fn lower_ops(
    editor: &mut Editor,
    symbol: Symbol,
    environment: &dyn Environment,
    wanted: fn(Opcode) -> bool,
) {
    let mut pending: Vec<Op> = std::iter::once(editor.root()).chain(editor.all_ops()).collect();
    for _ in 0..ROUNDS {
        let first_new = editor.op_count() as u32;
        for op in std::mem::take(&mut pending) {
            let opcode = editor.opcode(op);
            if editor.is_erased(op) || editor.is_detached(op) || !wanted(opcode) {
                continue;
            }
            let mut emitter = Emitter::new(editor, op, environment);
            if let Err(reason) = lower_op(&mut emitter, symbol) {
                emitter.refuse(&reason);
            }
            if !editor.is_erased(op) && editor.opcode(op) != opcode {
                pending.push(op);
            }
        }
        pending.extend((first_new..editor.op_count() as u32).map(Op::from_u32));
    }
}

fn lower_op(emitter: &mut Emitter<'_>, item: Symbol) -> Outcome {
    let op = emitter.op;
    let opcode = emitter.opcode(op);
    if opcode == Opcode::Function {
        let symbol = (op == emitter.root()).then_some(item);
        return functions::lower_function(emitter, symbol);
    }
    if opcode.info().mlir == "memref.global" {
        return globals::define(emitter);
    }
    // Only symbols mean something at the top of a module.
    if emitter.block_of(op).is_some() {
        if opcode == Opcode::Constant {
            return constants::lower(emitter);
        }
        if matches!(opcode, Opcode::Dialect(_)) && vectors::has_rows(emitter) {
            return vectors::split_rows(emitter);
        }
        if let Some(lowering) = table::lowering(opcode) {
            if !casts::is_cast(opcode) {
                require_lowerable_values(emitter)?;
            }
            return lowering(emitter);
        }
    }
    let Some(definition) = opcode.definition() else { return Ok(()) };
    let declarations = emitter.declarations;
    definition.lower(emitter, op, declarations);
    if !emitter.is_erased(op) && emitter.opcode(op) == opcode {
        // A type is the likeliest reason, unless the dialect has given one.
        require_lowerable_values(emitter)?;
    }
    Ok(())
}

fn require_lowerable_values(emitter: &Emitter<'_>) -> Outcome {
    let operands = emitter.operands(emitter.op).iter().copied();
    for value in operands.chain(emitter.results(emitter.op)) {
        require_lowerable(emitter.type_of(value), emitter.declarations)?;
    }
    Ok(())
}
