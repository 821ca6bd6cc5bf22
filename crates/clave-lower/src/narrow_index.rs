//! Makes the passes compute with `index` as a target does on which it is narrower than 64 bits.
//!
//! The passes take an index to have 64 bits. The low bits of a sum, a product or a bitwise result
//! do not depend on the others, so those operations stay, without their promises. Every other
//! operation gets operands that are cut to the target's width and widened again, or works on
//! integers of that width.

use clave_ir::lower::{Emitter, Parts, index_type};
use clave_ir::{Editor, Flags, Opcode, Operator, Shape, Spelling, Type, Value};
use clave_passes::Environment;

pub(crate) fn narrow_index(editor: &mut Editor, environment: &dyn Environment) {
    let narrow = index_type(environment);
    if narrow == Type::I64 {
        return;
    }
    for op in editor.all_ops().collect::<Vec<_>>() {
        let first = editor.operands(op).first();
        if first.is_some_and(|&first| editor.type_of(first).scalar() == Type::INDEX) {
            narrow_op(&mut Emitter::new(editor, op, environment), narrow);
        }
    }
}

fn narrow_op(emitter: &mut Emitter<'_>, narrow: Type) {
    use Opcode::{
        Add, And, For, IndexCast, IndexCastUnsigned, IndexSwitch, Mul, Or, Shl, Sub, Xor,
    };
    let op = emitter.op;
    let operator = *emitter.operator(op);
    match operator.opcode {
        Add | Sub | Mul | Shl | And | Or | Xor => {
            emitter.set_operator(op, Operator { flags: Flags::empty(), ..operator });
        }
        For if operator.flags.contains(Flags::UNSIGNED) => {
            rewiden_operands(emitter, 3, narrow, IndexCastUnsigned);
        }
        For => rewiden_operands(emitter, 3, narrow, IndexCast),
        IndexSwitch => rewiden_operands(emitter, 1, narrow, IndexCast),
        IndexCast | IndexCastUnsigned => {
            let extension = if operator.opcode == IndexCast { Opcode::SExt } else { Opcode::ZExt };
            let value = cut(emitter, emitter.operands(op)[0], narrow);
            let result = emitter.resize(value, emitter.result_type(), extension);
            emitter.replace_with_value(op, result);
        }
        opcode if matches!(opcode.info().shape, Shape::Int(_) | Shape::Compare) => {
            let inputs = emitter.inputs();
            let operands: Parts = inputs.iter().map(|&input| cut(emitter, input, narrow)).collect();
            let operator = Operator { spelling: Spelling::Default, ..operator };
            let ty = emitter.result_type();
            let result = if ty.scalar() == Type::INDEX {
                let result = emitter.emit(operator, &operands, ty.with_scalar(narrow));
                emitter.emit(IndexCast, &[result], ty)
            } else {
                emitter.emit(operator, &operands, ty)
            };
            emitter.replace_with_value(op, result);
        }
        _ => {}
    }
}

fn cut(emitter: &mut Emitter<'_>, index: Value, narrow: Type) -> Value {
    let ty = emitter.type_of(index).with_scalar(narrow);
    emitter.emit(Opcode::IndexCast, &[index], ty)
}

fn rewiden_operands(emitter: &mut Emitter<'_>, count: usize, narrow: Type, widening: Opcode) {
    let op = emitter.op;
    for position in 0..count {
        let value = cut(emitter, emitter.operands(op)[position], narrow);
        let index = emitter.emit(widening, &[value], Type::INDEX);
        emitter.set_operand(op, position, index);
    }
}
