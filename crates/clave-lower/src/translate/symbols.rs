//! Gives the operation at the root of an item the form that LLVM IR has for it.

use clave_ir::lower::Emitter;
use clave_ir::{Attr, Constant, ConstantKind, Opcode, Operator, Spelling, Symbol, Type, key, name};
use clave_mlir::attributes::as_symbol;
use clave_mlir::debug_node;
use clave_mlir::types::llvm_signature;

use super::{entry_point, initializers};
use crate::query::{Outcome, Query};

pub(super) fn translate(emitter: &mut Emitter<'_>, symbol: Symbol) -> Outcome {
    let opcode = emitter.opcode(emitter.op);
    match (opcode, opcode.info().mlir) {
        (Opcode::Function, _) => entry_point::give_exit_status(emitter, symbol),
        (Opcode::Global, _) => variable(emitter)?,
        (_, "llvm.mlir.alias") => {
            initializers::fold(emitter)?;
            become_symbol(emitter, Opcode::Alias);
        }
        (_, "llvm.mlir.ifunc") => {
            let resolver = as_symbol(emitter.required("resolver")?).ok_or("it has no resolver")?;
            set_value(emitter, Constant::symbol(resolver));
            become_symbol(emitter, Opcode::IndirectFunction);
        }
        (_, "llvm.mlir.global_ctors") => function_list(emitter, symbol, "ctors")?,
        (_, "llvm.mlir.global_dtors") => function_list(emitter, symbol, "dtors")?,
        // The file's tables hand these to the writer.
        (_, "llvm.comdat" | "llvm.module_flags" | "llvm.linker_options") => become_nothing(emitter),
        _ => {}
    }
    Ok(())
}

fn variable(emitter: &mut Emitter<'_>) -> Outcome {
    initializers::fold(emitter)?;
    match *emitter.property("dbg_exprs").map_or(&[][..], Attr::items) {
        [] => {}
        [description] => {
            let node = debug_node(description).ok_or("its debug information is malformed")?;
            let root = emitter.op;
            let operator = emitter.operator(root).with_attribute(name!("!dbg"), node);
            emitter.set_operator(root, operator);
        }
        _ => return Err("only one of its `dbg_exprs` can be translated".into()),
    }
    Ok(())
}

fn set_value(emitter: &mut Emitter<'_>, value: Constant) {
    let root = emitter.op;
    let value = emitter.constant(value);
    emitter.set_operands(root, &[value]);
}

fn become_symbol(emitter: &mut Emitter<'_>, opcode: Opcode) {
    let root = emitter.op;
    let written = *emitter.operator(root);
    let subject = llvm_signature(written.subject).unwrap_or(written.subject);
    emitter.set_operator(root, Operator { opcode, subject, spelling: Spelling::Llvm, ..written });
}

/// Makes the root a module with nothing in it, which no output shows.
pub(crate) fn become_nothing(emitter: &mut Emitter<'_>) {
    let root = emitter.op;
    for block in emitter.child_blocks(root).collect::<Vec<_>>() {
        emitter.discard_block(block);
    }
    emitter.set_operator(root, Opcode::Module.into());
    if emitter.regions(root).is_empty() {
        emitter.add_regions(root, 1);
    }
}

/// The constructors or the destructors, each with its priority and its data.
fn function_list(emitter: &mut Emitter<'_>, symbol: Symbol, property: &str) -> Outcome {
    if symbol.external_name().is_none() {
        return Err("a file can have only one such list".into());
    }
    let entry_type = Type::structure(&[Type::I32, Type::PTR, Type::PTR]);
    let address = |attr| as_symbol(attr).map_or(Constant::zero(Type::PTR), Constant::symbol);
    let functions = emitter.required(property)?.items();
    let priorities = emitter.required("priorities")?.items();
    let data = emitter.required("data")?.items();
    let mut entries = Vec::new();
    for ((&function, priority), &data) in functions.iter().zip(priorities).zip(data) {
        let priority = Constant::integer(Type::I32, priority.as_int().unwrap_or(0));
        let fields = [priority, address(function), address(data)];
        entries.push(Constant { ty: entry_type, kind: ConstantKind::Aggregate(fields.into()) });
    }
    let ty = Type::array(entry_type, entries.len() as u64);
    let kind = if entries.is_empty() {
        ConstantKind::Zero
    } else {
        ConstantKind::Aggregate(entries.into())
    };
    set_value(emitter, Constant { ty, kind });
    let root = emitter.op;
    let attributes = emitter.operator(root).attributes.without(key::PROPERTIES);
    emitter.set_operator(root, Operator { subject: ty, attributes, ..Opcode::Global.into() });
    Ok(())
}
