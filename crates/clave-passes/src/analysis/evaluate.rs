//! What an operation would give if some of its operands were constants.

use clave_ir::{
    Constant, ConstantKind, Editor, Folded, Int, Op, Opcode, Predicate, Spelling, Traits, Value,
    eval,
};
use smallvec::SmallVec;

use super::is_non_null;
use super::simplify::pointers::read_constant;
use crate::Environment;

/// The one result of `op` if it had these `operands`: a constant, or a value that is available at
/// `op`.
///
/// Unlike [`simplify`](super::simplify()), it matches no patterns in the operations behind the
/// operands.
pub fn evaluate(
    editor: &mut Editor,
    op: Op,
    operands: &[Value],
    environment: &dyn Environment,
) -> Option<Value> {
    let operator = editor.operator(op);
    let int = |index: usize| editor.as_int(operands[index]);
    let absorbing =
        |absorbs: fn(&Int) -> bool| (0..2).find(|&index| int(index).is_some_and(absorbs));
    let decisive = match operator.opcode {
        opcode if opcode.is(Traits::CONSTANT) => Some(0),
        Opcode::Select => int(0).map(|condition| if condition.is_zero() { 2 } else { 1 }),
        Opcode::And | Opcode::Mul => absorbing(Int::is_zero),
        Opcode::Or => absorbing(Int::is_ones),
        _ => None,
    };
    if let Some(index) = decisive {
        return operands.get(index).copied();
    }
    let constants = operands.iter().map(|&operand| editor.as_constant(operand));
    let constant = match operator.opcode {
        Opcode::Dialect(_) => {
            match operator.opcode.definition()?.fold(
                editor,
                op,
                &constants.collect::<SmallVec<[_; 4]>>(),
            )? {
                Folded::Constant(constant) => constant,
                Folded::Value(value) => return Some(value),
            }
        }
        Opcode::IntCompare if is_never_null(editor, op, operands, environment) => {
            Constant::bool(operator.predicate == Some(Predicate::Ne))
        }
        _ if constants.clone().any(|constant| constant.is_none()) => return None,
        Opcode::Load => read_constant(editor, op, operands[0], environment)?,
        _ => {
            let constants: SmallVec<[&Constant; 4]> = constants.flatten().collect();
            eval(operator, &constants, editor.type_of(editor.result(op)), environment.layout())?
        }
    };
    // MLIR has no constant expressions.
    let can_spell = operator.spelling == Spelling::Default
        || !matches!(constant.kind, ConstantKind::Expression(_));
    can_spell.then(|| editor.constant(constant))
}

/// Whether `comparison` tests a pointer for null that cannot be.
fn is_never_null(
    editor: &Editor,
    comparison: Op,
    operands: &[Value],
    environment: &dyn Environment,
) -> bool {
    editor.as_constant(operands[1]).is_some_and(|constant| constant.kind == ConstantKind::Zero)
        && editor.operator(comparison).predicate.is_some_and(Predicate::is_equality)
        && is_non_null(editor, operands[0], environment)
}
