//! Lowers `math`, and the arithmetic that gives two results.

use clave_ir::lower::Emitter;
use clave_ir::{Constant, Opcode, Operator, Predicate, Type, Value, eval};

use crate::control::nest;
use crate::llvm::intrinsics::{call, mangled};
use crate::table::finish;

/// The functions that are an intrinsic of the same name.
#[rustfmt::skip]
const INTRINSICS: [&str; 15] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp2", "log", "log10", "log2", "sin", "sinh", "tan", "tanh",
];

/// The functions that only the C library has.
const LIBRARY: [&str; 6] = ["acosh", "asinh", "atanh", "cbrt", "erf", "erfc"];

/// The classes that `llvm.is.fpclass` is asked for.
const CLASSES: [(&str, i64); 4] =
    [("isnan", 0x3), ("isinf", 0x204), ("isfinite", 0x1f8), ("isnormal", 0x108)];

pub(crate) fn math(emitter: &mut Emitter<'_>, word: &str) -> Option<()> {
    let inputs = emitter.inputs();
    let ty = emitter.type_of(*inputs.first()?);
    let suffix = mangled(ty).filter(|_| !ty.scalar().is_int())?;
    let flags = emitter.operator(emitter.op).flags;
    let fast = |opcode| Operator::new(opcode).with_flags(flags);
    let intrinsic = |emitter: &mut Emitter<'_>, name: &str, arguments: &[Value]| {
        call(emitter, &format!("llvm.{name}.{suffix}"), arguments)
    };
    let one = eval(
        &Opcode::UnsignedToFloat.into(),
        &[&Constant::bool(true)],
        ty.scalar(),
        emitter.declarations.layout(),
    );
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
        _ if LIBRARY.contains(&word) && ty == Type::F32 => {
            call(emitter, &format!("{word}f"), &inputs)
        }
        _ if LIBRARY.contains(&word) && ty == Type::F64 => call(emitter, word, &inputs),
        _ if LIBRARY.contains(&word) && ty.float_kind().is_some_and(|kind| kind.width() < 32) => {
            let wide = emitter.emit(Opcode::FloatExt, &inputs, Type::F32);
            let call = emitter.call(&format!("{word}f"), &[wide], &[Type::F32]);
            let result = emitter.result(call);
            emitter.emit(Opcode::FloatTrunc, &[result], ty)
        }
        _ => {
            let classes =
                emitter.integer(Type::I32, CLASSES.iter().find(|entry| entry.0 == word)?.1);
            intrinsic(emitter, "is.fpclass", &[inputs[0], classes])
        }
    };
    finish(emitter, result)
}

/// Squares and multiplies once for each bit. A negative power is zero, unless the base is 1 or -1.
pub(crate) fn integer_power(emitter: &mut Emitter<'_>) -> Option<()> {
    let ty = emitter.result_type();
    let [base, power] = <[Value; 2]>::try_from(&emitter.inputs()[..]).ok()?;
    let width = ty.scalar().int_width().filter(|&width| width > 1)?;
    let [zero, one] =
        [0, 1].map(|number| emitter.splat(ty, Constant::integer(ty.scalar(), number)));
    let bounds = [0, width.into(), 1].map(|number| emitter.index(number));
    let declarations = emitter.declarations;
    let nest = nest(emitter, std::iter::once(bounds), &[one, base, power]);

    let [product, factor, bits] = nest.carried[..].try_into().ok()?;
    let mut round = Emitter::new(emitter, nest.end, declarations);
    let lowest = round.binary(Opcode::And, bits, one);
    let multiplied = round.binary(Opcode::Mul, product, factor);
    let is_odd = round.compare(Predicate::Ne, lowest, zero);
    let next = [
        round.select(is_odd, multiplied, product),
        round.binary(Opcode::Mul, factor, factor),
        round.binary(Opcode::LShr, bits, one),
    ];
    emitter.set_operands(nest.end, &next);

    let size = emitter.emit(Opcode::Abs, &[base], ty);
    let is_large = emitter.compare(Predicate::Ugt, size, one);
    let is_negative = emitter.compare(Predicate::Slt, power, zero);
    let vanishes = emitter.binary(Opcode::And, is_large, is_negative);
    let result = emitter.select(vanishes, zero, nest.results[0]);
    finish(emitter, result)
}

pub(crate) fn add_with_carry(emitter: &mut Emitter<'_>) -> Option<()> {
    let [left, right] =
        emitter.inputs()[..].try_into().ok().filter(|_| emitter.result_type().scalar().is_int())?;
    let sum = emitter.binary(Opcode::Add, left, right);
    let carry = emitter.compare(Predicate::Ult, sum, left);
    emitter.replace(&[sum, carry]);
    Some(())
}

pub(crate) fn wide_product(emitter: &mut Emitter<'_>, extension: Opcode) -> Option<()> {
    let ty = emitter.result_type();
    let operands = <[Value; 2]>::try_from(&emitter.inputs()[..]).ok()?;
    let width =
        ty.scalar().int_width().filter(|width| 2 * width <= clave_ir::limits::INTEGER_WIDTH)?;
    let wide = ty.with_scalar(Type::int(2 * width));
    let [left, right] = operands.map(|operand| emitter.emit(extension, &[operand], wide));
    let product = emitter.binary(Opcode::Mul, left, right);
    let shift = emitter.splat(wide, Constant::integer(wide.scalar(), width.into()));
    let halves = [product, emitter.binary(Opcode::LShr, product, shift)]
        .map(|half| emitter.emit(Opcode::Trunc, &[half], ty));
    emitter.replace(&halves);
    Some(())
}

pub(crate) fn index_width(emitter: &mut Emitter<'_>) -> Option<()> {
    let width = emitter.index(Type::INDEX.int_width()?.into());
    finish(emitter, width)
}
