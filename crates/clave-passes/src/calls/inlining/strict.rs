//! Makes the operations of an ordinary callee fit a `strictfp` caller.
//!
//! There, arithmetic on floats must be constrained intrinsics. They assume what the callee did: the
//! usual rounding, and that nothing looks at exceptions.

use clave_ir::{
    Attr, Attributes, Constant, ConstantKind, Editor, Name, Op, Opcode, Position, Predicate, Shape,
    Type, Value, key, name,
};

use crate::rewrite::{create_call, mangled};

/// Each operation that has a constrained form, with whether that takes a rounding mode.
#[rustfmt::skip]
const CONSTRAINED: [(Opcode, bool); 23] = {
    use Opcode::*;
    [
        (FAdd, true), (FSub, true), (FMul, true), (FDiv, true), (FRem, true), (Fma, true), (Sqrt, true),
        (Minimum, false), (Maximum, false), (MinNum, false), (MaxNum, false), (FloatCompare, false),
        (Floor, false), (Ceil, false), (RoundToZero, false), (Round, false), (RoundEven, false),
        (FloatTrunc, true), (UnsignedToFloat, true), (SignedToFloat, true),
        (FloatExt, false), (FloatToUnsigned, false), (FloatToSigned, false),
    ]
};

/// Constrains `op`, or marks it as `strictfp` if it is a call.
pub(super) fn constrain(editor: &mut Editor, op: Op) {
    let operator = *editor.operator(op);
    if editor.as_call(op).is_some() {
        return mark(editor, op);
    }
    let Some(&(opcode, rounds)) = CONSTRAINED.iter().find(|row| row.0 == operator.opcode) else {
        return;
    };
    if matches!(operator.predicate, Some(Predicate::False | Predicate::True)) {
        return;
    }
    let mut arguments: Vec<Value> = editor.operands(op).to_vec();
    let result = editor.type_of(editor.result(op));
    let mut types = mangled(editor.type_of(arguments[0]));
    if opcode.info().shape == Shape::Cast {
        types = format!("{}.{types}", mangled(result));
    }
    let words = [
        operator.predicate.map(Predicate::word),
        rounds.then_some("round.tonearest"),
        Some("fpexcept.ignore"),
    ];
    for word in words.into_iter().flatten() {
        let kind = ConstantKind::Other(Attr::string(word));
        arguments.push(editor.constant(Constant { ty: Type::METADATA, kind }));
    }
    let word = opcode.info().llvm.trim_start_matches("llvm.");
    let callee = Name::new(format!("llvm.experimental.constrained.{word}.{types}"));
    let call = create_call(editor, Position::Before(op), callee, &arguments, &[result]);
    mark(editor, call);
    editor.name_like(editor.result(call), editor.result(op));
    editor.replace_with_value(op, editor.result(call));
}

fn mark(editor: &mut Editor, call: Op) {
    let operator = *editor.operator(call);
    let attributes: Attributes =
        operator.attributes.of_function().with(name!("strictfp"), Attr::UNIT);
    editor.set_operator(call, operator.with_attribute(key::FUNCTION_ATTRIBUTES, attributes));
}
