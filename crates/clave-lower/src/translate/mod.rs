//! Turns the `llvm` dialect into what LLVM IR can express, where the two differ.

mod calls;
mod entry_point;
mod initializers;
mod intrinsics;
mod records;
mod symbols;

use clave_ir::lower::Emitter;
use clave_ir::{Attr, Constant, ConstantKind, Editor, Opcode, Symbol, Type, Value, key, name};
use clave_passes::Environment;

pub(crate) use symbols::become_nothing;

use crate::convert::edit_made_items;
use crate::query::{Outcome, Query};
use crate::{constants, runtime};

pub(crate) fn translate(editor: &mut Editor, environment: &dyn Environment) {
    translate_item(editor, environment.current(), environment);
}

fn translate_item(editor: &mut Editor, symbol: Symbol, environment: &dyn Environment) {
    edit_made_items(editor, |item, symbol| translate_item(item, symbol, environment));
    spell_out_constants(editor, environment);
    for op in editor.all_ops().collect::<Vec<_>>() {
        let mut emitter = Emitter::new(editor, op, environment);
        if let Err(reason) = translate_op(&mut emitter) {
            emitter.refuse(&reason);
        }
    }
    drop_properties(editor);
    let root = editor.root();
    let mut emitter = Emitter::new(editor, root, environment);
    if let Err(reason) = symbols::translate(&mut emitter, symbol) {
        emitter.refuse(&reason);
    }
    if editor.opcode(root) == Opcode::Function {
        runtime::supply(editor, symbol, environment);
        if editor.entry().is_some() {
            // This asks the writer for the subprogram, which it finds through the location.
            let function = editor.operator(root).with_attribute(name!("!dbg"), Attr::UNIT);
            editor.set_operator(root, function);
        }
    }
}

/// LLVM's own keys repeat whatever the properties of a built-in operation still say.
pub(crate) fn drop_properties(editor: &mut Editor) {
    for op in editor.all_ops().collect::<Vec<_>>() {
        let mut operator = *editor.operator(op);
        if operator.attributes.has(key::PROPERTIES)
            && !operator.is_refused()
            && !matches!(operator.opcode, Opcode::Dialect(_))
        {
            operator.attributes = operator.attributes.without(key::PROPERTIES);
            editor.set_operator(op, operator);
        }
    }
}

/// The dialect lets the elements of a constant have another type than its own, as `ui8` for `i8`.
fn spell_out_constants(editor: &mut Editor, environment: &dyn Environment) {
    for value in (0..editor.value_count() as u32).map(Value::from_u32) {
        if let Some(&Constant { ty, kind: ConstantKind::Other(attr) }) = editor.as_constant(value)
            && let Ok(constant) = constants::dense(attr, ty, environment)
        {
            let constant = editor.constant(constant);
            editor.replace_all_uses(value, constant);
        }
    }
}

fn translate_op(emitter: &mut Emitter<'_>) -> Outcome {
    let opcode = emitter.opcode(emitter.op);
    if opcode == Opcode::Call {
        entry_point::adapt_call(emitter);
    }
    let Opcode::Dialect(_) = opcode else { return Ok(()) };
    match opcode.info().mlir {
        "llvm.call" => Err("its operand bundles are not translated".into()),
        "llvm.call_intrinsic" => calls::call_intrinsic(emitter),
        "llvm.inline_asm" => calls::inline_assembly(emitter),
        "llvm.intr.assume" => calls::assume(emitter),
        "llvm.intr.experimental.noalias.scope.decl" => calls::declare_scope(emitter),
        "llvm.intr.dbg.declare" => records::describe(emitter, Opcode::DebugDeclare),
        "llvm.intr.dbg.value" => records::describe(emitter, Opcode::DebugValue),
        "llvm.intr.dbg.label" => records::describe(emitter, Opcode::DebugLabel),
        "llvm.mlir.none" => {
            let none = emitter.constant(Constant::zero(Type::TOKEN));
            emitter.becomes(none)
        }
        name => match name.strip_prefix("llvm.intr.") {
            Some(word) => intrinsics::translate(emitter, word),
            None => Ok(()),
        },
    }
}
