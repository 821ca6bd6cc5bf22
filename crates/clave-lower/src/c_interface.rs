//! The functions through which C calls MLIR's, or is called by them: `llvm.emit_c_interface`.

use clave_ir::lower::{Emitter, c_interface_key, c_signature, c_symbol};
use clave_ir::{
    Attr, BlockPosition, Constant, Editor, Linkage, Name, Opcode, Operator, Position, Spelling,
    Symbol, key, name,
};
use clave_passes::Environment;

use crate::query::Outcome;

/// The attribute by which a function asks for the interface.
pub(crate) fn request() -> Name {
    name!("llvm.emit_c_interface")
}

/// Gives each `func.func` the attribute that asks for the interface.
pub(crate) fn request_everywhere(editor: &mut Editor, _: &dyn Environment) {
    let ops: Vec<_> = std::iter::once(editor.root()).chain(editor.all_ops()).collect();
    for op in ops {
        let operator = *editor.operator(op);
        if operator.opcode == Opcode::Function && operator.spelling != Spelling::Llvm {
            editor.set_operator(op, operator.with_attribute(request(), Attr::UNIT));
        }
    }
}

/// Gives the function its interface, and returns what becomes of its `lowered` operator.
pub(crate) fn lower(
    emitter: &mut Emitter<'_>,
    symbol: Option<Symbol>,
    mut lowered: Operator,
) -> Outcome<Operator> {
    let Some(symbol) = symbol else { return Ok(lowered) };
    if emitter.entry().is_some() {
        lowered.attributes = lowered.attributes.without(key::LINKAGE);
        return Ok(lowered.with_attribute(c_interface_key(), emitter.operator(emitter.op).subject));
    }
    // A function that is only declared is written in C, and this module gets a private one that
    // calls it.
    forward_to_c(emitter, symbol);
    Ok(lowered.with_attribute(key::LINKAGE, Attr::text(Linkage::Private.word())))
}

/// Gives a declared function a body that calls its C counterpart.
fn forward_to_c(emitter: &mut Emitter<'_>, symbol: Symbol) {
    let written = emitter.operator(emitter.op).subject;
    let region = emitter.regions(emitter.op).get(0);
    let (signature, stored) = c_signature(written, emitter.declarations);
    let entry = emitter.create_block(BlockPosition::End(region));
    let exit = emitter.create(Position::End(entry), Opcode::Return, &[], &[]);
    let mut emitter = emitter.at(exit);
    let slot = stored.map(|ty| emitter.slot(ty));
    let mut operands = vec![emitter.constant(Constant::symbol(c_symbol(symbol)))];
    operands.extend(slot);
    for &ty in written.parameters() {
        let parameter = emitter.add_bare_argument(entry, ty);
        let is_buffer = emitter.part_types(ty).is_some();
        operands.push(if is_buffer { emitter.spill(parameter) } else { parameter });
    }
    let call = Operator::new(Opcode::Call).with_subject(signature);
    let call = emitter.emit_op(call, &operands, signature.results());
    let result = match slot.zip(stored) {
        Some((slot, ty)) => Some(emitter.emit(Opcode::Load, &[slot], ty)),
        None => emitter.results(call).first(),
    };
    emitter.set_operands(exit, result.as_slice());
}
