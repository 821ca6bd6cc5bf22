//! Creating calls of intrinsics and library functions.

use clave_ir::{
    Constant, Editor, FloatKind, Name, Op, Opcode, Operator, Position, Symbol, Type, TypeKind,
    Value,
};
use smallvec::SmallVec;

/// A new call of the external function `name`, whose signature follows from the arguments.
pub fn create_call(
    editor: &mut Editor,
    at: Position,
    name: Name,
    arguments: &[Value],
    results: &[Type],
) -> Op {
    let parameters: SmallVec<[Type; 4]> =
        arguments.iter().map(|&argument| editor.type_of(argument)).collect();
    let mut operands = SmallVec::<[Value; 5]>::from_slice(arguments);
    operands.insert(0, editor.constant(Constant::symbol(Symbol::external(name))));
    let signature = Type::function(&parameters, results, false);
    editor.create(at, Operator::new(Opcode::Call).with_subject(signature), &operands, results)
}

/// How a number, a pointer or a vector of those is spelled in the name of an intrinsic.
pub fn mangled(ty: Type) -> String {
    match ty.kind() {
        TypeKind::Vector { element, length, scalable } => {
            format!("{}v{length}{}", if scalable { "nx" } else { "" }, mangled(element))
        }
        TypeKind::Pointer(space) => format!("p{space}"),
        TypeKind::Float(FloatKind::BFloat) => "bf16".to_owned(),
        TypeKind::Float(FloatKind::DoubleDouble) => "ppcf128".to_owned(),
        TypeKind::Float(kind) => format!("f{}", kind.width()),
        _ => format!("i{}", ty.int_width().unwrap_or(0)),
    }
}
