//! Lowers `memref.global` to an array, and `memref.get_global` to a descriptor of it.

use clave_ir::lower::Emitter;
use clave_ir::{Attr, Constant, ConstantKind, Flags, Linkage, Opcode, Operator, Type, key, name};
use clave_mlir::attributes::{as_symbol, as_typed, symbol_name_key, typed, with_property};
use clave_mlir::types::{self, with_element};

use super::become_contiguous;
use crate::constants;
use crate::query::{Outcome, Query};
use crate::types::require_lowerable;

pub(crate) fn define(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let written = *emitter.operator(op);
    let ty = emitter.required("type")?.as_type().ok_or("it has no type")?;
    require_lowerable(types::element(ty), emitter.declarations)?;
    let buffer = emitter.ranked(ty)?;
    if !buffer.is_contiguous {
        return Err("only a buffer with no layout can be a global".into());
    }
    let mut array = buffer.element;
    for extent in buffer.shape.iter().rev() {
        array = Type::array(array, extent.ok_or("its shape is not fixed")?);
    }
    let value = emitter.property("initial_value");
    let initializer = match value {
        None => None,
        Some(Attr::UNIT) => Some(Constant::undef(array)),
        Some(dense) => Some(constants::dense(dense, array, emitter.declarations)?),
    };

    let mut global = Operator { subject: array, align: written.align, ..Opcode::Global.into() };
    global.flags.set(Flags::CONSTANT, emitter.property("constant").is_some());
    let is_private = emitter.property("sym_visibility") == Some(Attr::string("private"));
    if (is_private || written.attributes.has(key::LINKAGE)) && initializer.is_some() {
        global = global.with_attribute(key::LINKAGE, Attr::text(Linkage::Private.word()));
    }
    if let Some(name) = emitter.property("sym_name") {
        global = with_property(global, symbol_name_key(), name);
    }
    // MLIR's text can write an array only as the elements of a tensor.
    if let Some((literal, tensor)) = value.and_then(as_typed)
        && !buffer.shape.is_empty()
    {
        let value = typed(literal, with_element(tensor, buffer.element));
        global = with_property(global, name!("value"), value);
    }
    if let Some(space @ 1..) = buffer.pointer.address_space() {
        global = global.with_attribute(key::ADDRESS_SPACE, Attr::int(space.into()));
        let space = clave_mlir::attributes::int(Type::I32, space.into());
        global = with_property(global, name!("addr_space"), space);
    }
    let initializer = initializer.map(|initializer| emitter.constant(initializer));
    emitter.set_operator(op, global);
    emitter.set_operands(op, initializer.as_slice());
    Ok(())
}

pub(crate) fn address(emitter: &mut Emitter<'_>) -> Outcome {
    let buffer = emitter.ranked(emitter.result_type())?;
    let symbol = as_symbol(emitter.required("name")?).ok_or("it names no symbol")?;
    let address = Constant { ty: buffer.pointer, kind: ConstantKind::Symbol(symbol) };
    let address = emitter.constant(address);
    let sizes = emitter.sizes(buffer, &[]);
    become_contiguous(emitter, [address; 2], sizes)
}
