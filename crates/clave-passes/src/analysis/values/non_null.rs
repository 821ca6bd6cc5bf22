//! Pointers that cannot be null.

use clave_ir::{
    Body, Constant, ConstantKind, Flags, Int, Linkage, Op, Opcode, Operator, Type, Value, name,
};

use super::promise;
use crate::Environment;

/// How many operations are looked through.
const DEPTH: u32 = 4;

/// Whether `pointer` is certain not to be null.
pub fn is_non_null(body: &Body, pointer: Value, environment: &dyn Environment) -> bool {
    body.type_of(pointer) == Type::PTR
        && is_in_object(body, pointer, environment, DEPTH)
        && !body.operator(body.root()).attributes.of_function().has(name!("null_pointer_is_valid"))
}

fn is_in_object(body: &Body, pointer: Value, environment: &dyn Environment, depth: u32) -> bool {
    if let Some(constant) = body.as_constant(pointer) {
        return is_in_symbol(constant, environment);
    }
    if promise(body, pointer, name!("nonnull"), name!("!nonnull")).is_some()
        || promise(body, pointer, name!("dereferenceable"), name!("!dereferenceable"))
            .is_some_and(|bytes| bytes.as_int() != Some(0))
    {
        return true;
    }
    if depth == 0 {
        return false;
    }
    body.defining_op(pointer).is_some_and(|op| {
        let operand =
            |index: usize| is_in_object(body, body.operands(op)[index], environment, depth - 1);
        match body.opcode(op) {
            Opcode::Alloca => true,
            Opcode::Select => operand(1) && operand(2),
            _ => stays_in_object(body.operator(op)) && (has_constant_step(body, op) || operand(0)),
        }
    })
}

/// Whether the `GetElementPtr` `op` adds a number of bytes that is not zero.
fn has_constant_step(body: &Body, op: Op) -> bool {
    let &[_, offset] = body.operands(op) else { return false };
    let bytes =
        body.as_int(offset).and_then(Int::to_i64).and_then(|bytes| i16::try_from(bytes).ok());
    body.operator(op).subject == Type::I8 && bytes.is_some_and(|bytes| bytes != 0)
}

fn is_in_symbol(constant: &Constant, environment: &dyn Environment) -> bool {
    match &constant.kind {
        ConstantKind::Symbol(symbol) => {
            environment.declaration(*symbol).is_some_and(|declaration| {
                matches!(declaration.operator.opcode, Opcode::Function | Opcode::Global)
                    && declaration.linkage() != Linkage::ExternWeak
            })
        }
        ConstantKind::Expression(step) => {
            stays_in_object(&step.operator) && is_in_symbol(&step.operands[0], environment)
        }
        _ => false,
    }
}

fn stays_in_object(operator: &Operator) -> bool {
    operator.opcode == Opcode::GetElementPtr
        && operator.flags.intersects(Flags::IN_BOUNDS | Flags::NO_UNSIGNED_WRAP)
}
