//! Lowers the `llvm.intr` operations that have no opcode to calls of LLVM's intrinsics.

use clave_ir::lower::Emitter;
use clave_ir::{Constant, FloatKind, Type, TypeKind, Value};

use crate::table::{finish, get};

/// Lowers the operation `llvm.intr.WORD`.
pub(crate) fn lower(emitter: &mut Emitter<'_>, word: &str) -> Option<()> {
    let mut arguments = emitter.inputs();
    let result = emitter.results(emitter.op).first();
    let values: Vec<Value> = result.into_iter().chain(arguments.iter().copied()).collect();
    let (name, overloaded) = spelling(word);
    let suffix =
        |&position: &usize| Some(format!(".{}", mangled(emitter.type_of(*values.get(position)?))?));
    let name = format!("llvm.{name}{}", overloaded.iter().map(suffix).collect::<Option<String>>()?);
    if let Some(truth) = get(emitter, "isVolatile") {
        arguments.push(emitter.constant(Constant::bool(truth.as_int()? != 0)));
    }
    if result.is_some() {
        let result = call(emitter, &name, &arguments);
        return finish(emitter, result);
    }
    emitter.call(&name, &arguments, &[]);
    emitter.replace(&[]);
    Some(())
}

/// LLVM's name for an intrinsic, and the values whose types end that name. The result counts first,
/// if there is one.
fn spelling(word: &str) -> (&str, &'static [usize]) {
    match word {
        "vastart" => ("va_start", &[0]),
        "vaend" => ("va_end", &[0]),
        "vacopy" => ("va_copy", &[0]),
        "trap" | "debugtrap" => (word, &[]),
        "memcpy" | "memmove" => (word, &[0, 1, 2]),
        "memset" | "powi" | "ldexp" => (word, &[0, 2]),
        "lround" | "llround" | "lrint" | "llrint" => (word, &[0, 1]),
        _ if word.ends_with(".with.overflow") || word.starts_with("vector.reduce.") => (word, &[1]),
        _ => (word, &[0]),
    }
}

/// Calls a function that gives what the operation does, with its fast-math flags.
pub(crate) fn call(emitter: &mut Emitter<'_>, name: &str, arguments: &[Value]) -> Value {
    let ty = emitter.result_type();
    let flags = emitter.operator(emitter.op).flags;
    let call = emitter.call(name, arguments, &[ty]);
    if ty.scalar().float_kind().is_some() {
        let operator = emitter.operator(call).with_flags(flags);
        emitter.set_operator(call, operator);
    }
    emitter.result(call)
}

/// How the name of an intrinsic spells a type.
pub(crate) fn mangled(ty: Type) -> Option<String> {
    Some(match ty.kind() {
        TypeKind::Vector { element, length, scalable } => {
            format!("{}v{length}{}", if scalable { "nx" } else { "" }, mangled(element)?)
        }
        _ if ty.is_pointer() => format!("p{}", ty.address_space()?),
        TypeKind::Float(FloatKind::BFloat) => "bf16".into(),
        TypeKind::Float(FloatKind::DoubleDouble) => "ppcf128".into(),
        TypeKind::Float(kind) => format!("f{}", kind.width()),
        _ => format!("i{}", ty.int_width()?),
    })
}
