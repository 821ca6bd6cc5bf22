//! Lowers the operations of `math` that have no opcode: to intrinsics, to the C library, or to
//! formulas that lose nothing.

use clave_ir::lower::Emitter;
use clave_ir::{
    Architecture, Constant, FloatKind, ObjectFormat, Opcode, Operator, Predicate, Target, Type,
    Value, eval,
};

use self::Recipe::{Class, Formula, Intrinsic, Library};
use crate::arith::{integer, lane_width};
use crate::query::{Outcome, Query};
use crate::table::Lowering;
use crate::vectors::each_lane;

#[derive(Clone, Copy)]
enum Recipe {
    /// LLVM's intrinsic for the C library's function of this name.
    Intrinsic(&'static str),
    /// The C library's function of this name, for which LLVM has no intrinsic.
    Library(&'static str),
    /// A test for these classes of `llvm.is.fpclass`.
    Class(i64),
    Formula(Lowering),
}

static RECIPES: &[(&str, Recipe)] = &[
    ("math.acos", Intrinsic("acos")),
    ("math.acosh", Library("acosh")),
    ("math.asin", Intrinsic("asin")),
    ("math.asinh", Library("asinh")),
    ("math.atan", Intrinsic("atan")),
    ("math.atan2", Intrinsic("atan2")),
    ("math.atanh", Library("atanh")),
    ("math.cbrt", Library("cbrt")),
    ("math.clampf", Formula(clamp)),
    ("math.cos", Intrinsic("cos")),
    ("math.cosh", Intrinsic("cosh")),
    ("math.erf", Library("erf")),
    ("math.erfc", Library("erfc")),
    ("math.exp", Intrinsic("exp")),
    ("math.exp2", Intrinsic("exp2")),
    ("math.expm1", Library("expm1")),
    ("math.fpowi", Formula(float_power)),
    ("math.ipowi", Formula(integer_power)),
    ("math.isfinite", Class(0x1f8)),
    ("math.isinf", Class(0x204)),
    ("math.isnan", Class(0x3)),
    ("math.isnormal", Class(0x108)),
    ("math.log", Intrinsic("log")),
    ("math.log10", Intrinsic("log10")),
    ("math.log1p", Library("log1p")),
    ("math.log2", Intrinsic("log2")),
    ("math.powf", Intrinsic("pow")),
    ("math.rsqrt", Formula(reciprocal_root)),
    ("math.sin", Intrinsic("sin")),
    ("math.sincos", Formula(sine_and_cosine)),
    ("math.sinh", Intrinsic("sinh")),
    ("math.tan", Intrinsic("tan")),
    ("math.tanh", Intrinsic("tanh")),
];

/// The C library's names for the operations of `math` that have an opcode.
static BUILT_IN: &[(Opcode, &str)] = &[
    (Opcode::Ceil, "ceil"),
    (Opcode::FAbs, "fabs"),
    (Opcode::Floor, "floor"),
    (Opcode::Fma, "fma"),
    (Opcode::Round, "round"),
    (Opcode::RoundEven, "roundeven"),
    (Opcode::RoundToZero, "trunc"),
    (Opcode::Sqrt, "sqrt"),
];

fn recipe(emitter: &Emitter<'_>) -> Outcome<Recipe> {
    let name = emitter.opcode(emitter.op).info().mlir;
    let row = RECIPES.iter().find(|row| row.0 == name);
    let lane = emitter.operands(emitter.op).first().map(|&value| emitter.type_of(value).scalar());
    match row {
        Some(row) if lane.is_some_and(|lane| lane.is_int() || lane.float_kind().is_some()) => {
            Ok(row.1)
        }
        _ => Err("LLVM has no arithmetic on its types".into()),
    }
}

pub(crate) fn lower(emitter: &mut Emitter<'_>) -> Outcome {
    let inputs = emitter.inputs();
    let result = match recipe(emitter)? {
        Intrinsic(name) => call_intrinsic(emitter, name, &inputs),
        Library(name) => call_library(emitter, name)?,
        Class(classes) => {
            let classes = emitter.integer(Type::I32, classes);
            call_intrinsic(emitter, "is.fpclass", &[inputs[0], classes])
        }
        Formula(lower) => return lower(emitter),
    };
    emitter.becomes(result)
}

/// Turns an operation of `math` into calls of the C library. Any other is refused.
pub(crate) fn convert_to_library(emitter: &mut Emitter<'_>) -> Outcome {
    let operator = *emitter.operator(emitter.op);
    let name = match BUILT_IN.iter().find(|row| row.0 == operator.opcode) {
        Some(row) if operator.spelling != clave_ir::Spelling::Llvm => row.1,
        _ => match recipe(emitter)? {
            Intrinsic(name) | Library(name) => name,
            Class(_) | Formula(_) => return Ok(()),
        },
    };
    let result = call_library(emitter, name)?;
    emitter.becomes(result)
}

/// `opcode` with the fast-math flags of the operation.
fn fast(emitter: &Emitter<'_>, opcode: Opcode) -> Operator {
    Operator::new(opcode).with_flags(emitter.operator(emitter.op).flags)
}

/// Calls an intrinsic that is overloaded on its first argument and gives what the operation does.
fn call_intrinsic(emitter: &mut Emitter<'_>, name: &str, arguments: &[Value]) -> Value {
    let overloaded = emitter.type_of(arguments[0]);
    let result = emitter.result_type();
    let call = emitter.intrinsic(name, &[overloaded], arguments, &[result]);
    if result == overloaded {
        let operator = emitter.operator(call).with_flags(emitter.operator(emitter.op).flags);
        emitter.set_operator(call, operator);
    }
    emitter.result(call)
}

/// Calls the variant of the function `name` for the operation's floats. Those of 16 bits go through
/// `float`.
fn call_library(emitter: &mut Emitter<'_>, name: &str) -> Outcome<Value> {
    let lane = emitter.result_type().scalar();
    let (passed, suffix) = match lane.float_kind().ok_or("it works on no floats")? {
        FloatKind::Half | FloatKind::BFloat | FloatKind::Single => (Type::F32, "f"),
        FloatKind::Double => (lane, ""),
        FloatKind::X87 | FloatKind::DoubleDouble => (lane, "l"),
        FloatKind::Quad if has_quad_long_double(emitter.declarations.target()) => (lane, "l"),
        FloatKind::Quad => (lane, "f128"),
    };
    let name = format!("{name}{suffix}");
    let convert = |emitter: &mut Emitter<'_>, opcode: Opcode, value, ty| {
        if passed == lane { value } else { emitter.emit(opcode, &[value], ty) }
    };
    each_lane(emitter, &emitter.inputs(), |emitter, lanes| {
        let arguments: Vec<Value> =
            lanes.iter().map(|&value| convert(emitter, Opcode::FloatExt, value, passed)).collect();
        let call = emitter.call(&name, &arguments, &[passed]);
        convert(emitter, Opcode::FloatTrunc, emitter.result(call), lane)
    })
}

fn has_quad_long_double(target: Target) -> bool {
    use Architecture::{Aarch64, LoongArch64, Riscv32, Riscv64, S390x, Wasm32, Wasm64};
    match target.architecture() {
        Aarch64(_) => target.object_format() == ObjectFormat::Elf,
        LoongArch64 | Riscv32(_) | Riscv64(_) | S390x | Wasm32 | Wasm64 => true,
        _ => false,
    }
}

fn float_one(emitter: &mut Emitter<'_>, ty: Type) -> Outcome<Value> {
    let conversion = Opcode::UnsignedToFloat.into();
    let layout = emitter.declarations.layout();
    let one = eval(&conversion, &[&Constant::bool(true)], ty.scalar(), layout);
    Ok(emitter.splat(ty, one.ok_or("LLVM has no arithmetic on its floats")?))
}

fn reciprocal_root(emitter: &mut Emitter<'_>) -> Outcome {
    let ty = emitter.result_type();
    let one = float_one(emitter, ty)?;
    let root = emitter.emit(fast(emitter, Opcode::Sqrt), &emitter.inputs(), ty);
    let result = emitter.binary(fast(emitter, Opcode::FDiv), one, root);
    emitter.becomes(result)
}

fn clamp(emitter: &mut Emitter<'_>) -> Outcome {
    let [value, least, most] = emitter.exactly()?;
    let capped = emitter.binary(fast(emitter, Opcode::Minimum), value, most);
    let result = emitter.binary(fast(emitter, Opcode::Maximum), capped, least);
    emitter.becomes(result)
}

fn sine_and_cosine(emitter: &mut Emitter<'_>) -> Outcome {
    let inputs = emitter.inputs();
    let results = ["sin", "cos"].map(|name| call_intrinsic(emitter, name, &inputs));
    emitter.replace(&results);
    Ok(())
}

/// `llvm.powi` takes one exponent of 32 bits. A negative power is the reciprocal of the positive.
fn float_power(emitter: &mut Emitter<'_>) -> Outcome {
    let [base, exponent] = emitter.exactly()?;
    let ty = emitter.result_type();
    let exponent_type = emitter.type_of(exponent);
    if !ty.is_vector() && lane_width(emitter, exponent_type)? <= 32 {
        let exponent = emitter.resize(exponent, Type::I32, Opcode::SExt);
        let call = emitter.intrinsic("powi", &[ty, Type::I32], &[base, exponent], &[ty]);
        let operator = emitter.operator(call).with_flags(emitter.operator(emitter.op).flags);
        emitter.set_operator(call, operator);
        return emitter.becomes(emitter.result(call));
    }
    let one = float_one(emitter, ty)?;
    let magnitude = emitter.emit(Opcode::Abs, &[exponent], exponent_type);
    let power = power(emitter, fast(emitter, Opcode::FMul), one, base, magnitude)?;
    let reciprocal = emitter.binary(fast(emitter, Opcode::FDiv), one, power);
    let zero = integer(emitter, exponent_type, 0);
    let is_negative = emitter.compare(Predicate::Slt, exponent, zero);
    let result = emitter.select(is_negative, reciprocal, power);
    emitter.becomes(result)
}

/// A negative power is zero, unless the base is 1 or -1.
fn integer_power(emitter: &mut Emitter<'_>) -> Outcome {
    let [base, exponent] = emitter.exactly()?;
    let ty = emitter.result_type();
    let zero = integer(emitter, ty, 0);
    let one = integer(emitter, ty, 1);
    let power = power(emitter, Opcode::Mul.into(), one, base, exponent)?;
    let size = emitter.emit(Opcode::Abs, &[base], ty);
    let is_large = emitter.compare(Predicate::Ugt, size, one);
    let is_negative = emitter.compare(Predicate::Slt, exponent, zero);
    let vanishes = emitter.binary(Opcode::And, is_large, is_negative);
    let result = emitter.select(vanishes, zero, power);
    emitter.becomes(result)
}

/// Squares and multiplies once for each bit of `exponent`, which counts as unsigned.
fn power(
    emitter: &mut Emitter<'_>,
    multiply: Operator,
    one: Value,
    base: Value,
    exponent: Value,
) -> Outcome<Value> {
    let ty = emitter.type_of(exponent);
    let width = lane_width(emitter, ty)?;
    let zero = integer(emitter, ty, 0);
    let lowest_bit = integer(emitter, ty, 1);
    // Shifting one bit by one would be poison, and nothing follows that round.
    let shift = if width == 1 { zero } else { lowest_bit };
    let bounds = [0, width.into(), 1].map(|number| emitter.index(number));
    let nest = emitter.nest([bounds], &[one, base, exponent]);

    let [product, factor, bits] = [0, 1, 2].map(|index| nest.carried[index]);
    let mut round = emitter.at(nest.end);
    let lowest = round.binary(Opcode::And, bits, lowest_bit);
    let multiplied = round.binary(multiply, product, factor);
    let is_odd = round.compare(Predicate::Ne, lowest, zero);
    let next = [
        round.select(is_odd, multiplied, product),
        round.binary(multiply, factor, factor),
        round.binary(Opcode::LShr, bits, shift),
    ];
    emitter.set_operands(nest.end, &next);
    Ok(nest.results[0])
}
