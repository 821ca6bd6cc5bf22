//! Lowers `math`, and the arithmetic that gives two results.

use clave_ir::lower::Emitter;
use clave_ir::{Constant, FloatKind, Opcode, Operator, Predicate, Type, TypeKind, Value, eval};

use super::finish;

/// The functions that are an intrinsic of the same name.
#[rustfmt::skip]
const INTRINSICS: [&str; 15] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp2", "log", "log10", "log2", "sin", "sinh", "tan", "tanh",
];

/// The functions that only the C library has.
const LIBRARY: [&str; 6] = ["acosh", "asinh", "atanh", "cbrt", "erf", "erfc"];

/// The classes that `llvm.is.fpclass` is asked for.
const CLASSES: [(&str, i64); 4] = [("isnan", 0x3), ("isinf", 0x204), ("isfinite", 0x1f8), ("isnormal", 0x108)];

/// Lowers an `llvm.intr` operation whose operands and result have one type.
pub(super) fn intrinsic(emitter: &mut Emitter<'_>, name: &str) -> Option<()> {
    let (inputs, ty) = (emitter.inputs(), emitter.type_of(emitter.results(emitter.op).first()?));
    let suffix =
        mangled(ty).filter(|_| !inputs.is_empty() && inputs.iter().all(|&input| emitter.type_of(input) == ty))?;
    let result = call(emitter, &format!("llvm.{name}.{suffix}"), &inputs);
    finish(emitter, result)
}

/// Calls a function that gives what the operation does, with its fast-math flags.
fn call(emitter: &mut Emitter<'_>, name: &str, arguments: &[Value]) -> Value {
    let (ty, flags) = (emitter.result_type(), emitter.operator(emitter.op).flags);
    let call = emitter.call(name, arguments, &[ty]);
    if ty.scalar().float_kind().is_some() {
        let operator = emitter.operator(call).with_flags(flags);
        emitter.set_operator(call, operator);
    }
    emitter.result(call)
}

pub(super) fn math(emitter: &mut Emitter<'_>, word: &str) -> Option<()> {
    let inputs = emitter.inputs();
    let ty = emitter.type_of(*inputs.first()?);
    let (suffix, flags) = (mangled(ty).filter(|_| !ty.scalar().is_int())?, emitter.operator(emitter.op).flags);
    let fast = |opcode| Operator::new(opcode).with_flags(flags);
    let intrinsic = |emitter: &mut Emitter<'_>, name: &str, arguments: &[Value]| {
        call(emitter, &format!("llvm.{name}.{suffix}"), arguments)
    };
    let one =
        eval(&Opcode::UnsignedToFloat.into(), &[&Constant::bool(true)], ty.scalar(), emitter.declarations.layout());
    let one = one.map(|one| emitter.splat(ty, one));
    let result = match (word, &inputs[..]) {
        _ if INTRINSICS.contains(&word) => intrinsic(emitter, word, &inputs),
        ("powf", _) => intrinsic(emitter, "pow", &inputs),
        ("fpowi", &[_, exponent]) if emitter.type_of(exponent) == Type::I32 => {
            call(emitter, &format!("llvm.powi.{suffix}.i32"), &inputs)
        }
        ("rsqrt", _) => {
            let root = emitter.emit(fast(Opcode::Sqrt), &inputs, ty);
            emitter.binary(fast(Opcode::FDiv), one?, root)
        }
        ("expm1", _) => {
            let power = intrinsic(emitter, "exp", &inputs);
            emitter.binary(fast(Opcode::FSub), power, one?)
        }
        ("log1p", &[value]) => {
            let sum = emitter.binary(fast(Opcode::FAdd), one?, value);
            intrinsic(emitter, "log", &[sum])
        }
        ("clampf", &[value, least, most]) => {
            let capped = emitter.binary(fast(Opcode::Minimum), value, most);
            emitter.binary(fast(Opcode::Maximum), capped, least)
        }
        ("sincos", _) => {
            let results = ["sin", "cos"].map(|name| intrinsic(emitter, name, &inputs));
            emitter.replace(&results);
            return Some(());
        }
        _ if LIBRARY.contains(&word) && ty == Type::F32 => call(emitter, &format!("{word}f"), &inputs),
        _ if LIBRARY.contains(&word) && ty == Type::F64 => call(emitter, word, &inputs),
        _ => {
            let classes = emitter.integer(Type::I32, CLASSES.iter().find(|entry| entry.0 == word)?.1);
            intrinsic(emitter, "is.fpclass", &[inputs[0], classes])
        }
    };
    finish(emitter, result)
}

/// How the name of an intrinsic spells a type of numbers.
fn mangled(ty: Type) -> Option<String> {
    Some(match ty.kind() {
        TypeKind::Vector { element, length, scalable } => {
            format!("{}v{length}{}", if scalable { "nx" } else { "" }, mangled(element)?)
        }
        TypeKind::Float(FloatKind::BFloat) => "bf16".into(),
        TypeKind::Float(FloatKind::DoubleDouble) => "ppcf128".into(),
        TypeKind::Float(kind) => format!("f{}", kind.width()),
        _ => format!("i{}", ty.int_width()?),
    })
}

pub(super) fn add_with_carry(emitter: &mut Emitter<'_>) -> Option<()> {
    let [left, right] = emitter.inputs()[..].try_into().ok().filter(|_| emitter.result_type().scalar().is_int())?;
    let sum = emitter.binary(Opcode::Add, left, right);
    let carry = emitter.compare(Predicate::Ult, sum, left);
    emitter.replace(&[sum, carry]);
    Some(())
}

pub(super) fn wide_product(emitter: &mut Emitter<'_>, extension: Opcode) -> Option<()> {
    let (ty, operands) = (emitter.result_type(), <[Value; 2]>::try_from(&emitter.inputs()[..]).ok()?);
    let width = ty.scalar().int_width().filter(|width| 2 * width <= clave_ir::limits::INTEGER_WIDTH)?;
    let wide = ty.with_scalar(Type::int(2 * width));
    let [left, right] = operands.map(|operand| emitter.emit(extension, &[operand], wide));
    let (product, shift) =
        (emitter.binary(Opcode::Mul, left, right), emitter.splat(wide, Constant::integer(wide.scalar(), width.into())));
    let halves =
        [product, emitter.binary(Opcode::LShr, product, shift)].map(|half| emitter.emit(Opcode::Trunc, &[half], ty));
    emitter.replace(&halves);
    Some(())
}

pub(super) fn index_width(emitter: &mut Emitter<'_>) -> Option<()> {
    let width = emitter.index(Type::INDEX.int_width()?.into());
    finish(emitter, width)
}
