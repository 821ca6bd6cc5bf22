//! Operations on floats that the machine lacks.
//!
//! `half` and `bfloat` are computed as `float`, `x86_fp80` by the x87 in [stubs](crate::stubs), and
//! `fp128` by the compiler's run-time library.

use clave_ir::FloatKind::{self, BFloat, Double, Half, Quad, Single, X87};
use clave_ir::{Constant, Int, Opcode, Operator, Predicate, Shape, Type, Value, eval};

use super::{Expansion, Rewrite};
use crate::Machine;
use crate::parts::width;
use crate::unsupported::{Result, refuse};

/// The functions of the C library that compute an operation.
const LIBRARY: [(Opcode, &str); 8] = [
    (Opcode::FRem, "fmod"),
    (Opcode::Round, "round"),
    (Opcode::Fma, "fma"),
    (Opcode::Sqrt, "sqrt"),
    (Opcode::Floor, "floor"),
    (Opcode::Ceil, "ceil"),
    (Opcode::RoundToZero, "trunc"),
    (Opcode::RoundEven, "roundeven"),
];

pub(super) fn expansion(opcode: Opcode, operand: Type, result: Type) -> Option<Expansion> {
    use Opcode::*;
    let is_native = |ty: Type| {
        matches!(ty.float_kind(), Some(Single | Double))
            || ty.int_width().is_some_and(|width| width <= 64)
    };
    match opcode {
        MinNum | MaxNum => Some(extreme),
        FRem | Round => Some(arithmetic),
        _ if is_native(operand) && is_native(result) => None,
        Minimum | Maximum => Some(extreme),
        FNeg | FAbs | CopySign => Some(change_sign),
        FloatCompare => Some(compare),
        FloatExt | FloatTrunc => Some(resize),
        _ if opcode.info().shape == Shape::Cast => Some(convert),
        _ => Some(arithmetic),
    }
}

fn kind_of(ty: Type) -> Result<FloatKind> {
    match ty.scalar().float_kind() {
        Some(FloatKind::DoubleDouble) | None => refuse("this operation on a `ppc_fp128`"),
        Some(kind) => Ok(kind),
    }
}

/// What the run-time library calls a format.
fn mode(kind: FloatKind) -> &'static str {
    match kind {
        Half | BFloat => "hf",
        Single => "sf",
        Double => "df",
        X87 => "xf",
        Quad | FloatKind::DoubleDouble => "tf",
    }
}

/// The operation itself at a wider format, whose results round to the same.
fn promote(rewrite: &mut Rewrite<'_>) -> Value {
    let wide = if rewrite.operator.opcode == Opcode::Fma { Type::F64 } else { Type::F32 };
    let is_narrow = |ty: Type| matches!(ty.float_kind(), Some(Half | BFloat));
    let mut inputs = rewrite.inputs.clone();
    for input in &mut inputs {
        if is_narrow(rewrite.type_of(*input)) {
            *input = rewrite.cast(Opcode::FloatExt, *input, wide);
        }
    }
    if !is_narrow(rewrite.result) {
        return rewrite.again(&inputs, rewrite.result);
    }
    let result = rewrite.again(&inputs, wide);
    rewrite.cast(Opcode::FloatTrunc, result, rewrite.result)
}

/// A call of the C library's function `stem`, for the type of the first input.
pub(super) fn call_library(rewrite: &mut Rewrite<'_>, stem: &str) -> Result<Value> {
    let kind = kind_of(rewrite.type_of(rewrite.inputs::<1>()?[0]))?;
    let name = match (kind, rewrite.machine) {
        (Half | BFloat, _) => return Ok(promote(rewrite)),
        _ if stem == "powi" => format!("__powi{}2", mode(kind)),
        (Single, _) => format!("{stem}f"),
        (Double, _) => stem.to_owned(),
        (Quad, Machine::X86_64) => format!("{stem}f128"),
        _ => format!("{stem}l"),
    };
    let mut inputs = rewrite.inputs.clone();
    for input in &mut inputs {
        if rewrite.type_of(*input).is_int() {
            *input = clamp_to_int(rewrite, *input);
        }
    }
    if rewrite.result.is_int() {
        let result = rewrite.call(&name, &inputs, Type::I64);
        return Ok(rewrite.resize(result, width(rewrite.result), true));
    }
    Ok(rewrite.call(&name, &inputs, rewrite.result))
}

/// The `int` nearest to an exponent. It stays odd or even, which decides the sign of a power.
fn clamp_to_int(rewrite: &mut Rewrite<'_>, exponent: Value) -> Value {
    if width(rewrite.type_of(exponent)) <= 32 {
        return rewrite.resize(exponent, 32, true);
    }
    let parity = rewrite.with(Opcode::And, exponent, 1);
    let bounded = rewrite.with(Opcode::SMin, exponent, (i32::MAX - 1).into());
    let bounded = rewrite.with(Opcode::SMax, bounded, i32::MIN.into());
    let bounded = rewrite.binary(Opcode::Or, bounded, parity);
    rewrite.resize(bounded, 32, true)
}

fn arithmetic(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let opcode = rewrite.operator.opcode;
    if let Some(&(_, stem)) = LIBRARY.iter().find(|row| row.0 == opcode) {
        return call_library(rewrite, stem);
    }
    // The libraries' names are LLVM's without the `f`.
    let word = opcode.info().llvm.trim_start_matches('f');
    let inputs = rewrite.inputs::<2>()?;
    Ok(match kind_of(rewrite.result)? {
        X87 => {
            on_x87(rewrite, &inputs, Some(word), Type::VOID)?;
            pop(rewrite)?
        }
        Quad => rewrite.call(&format!("__{word}tf3"), &inputs, rewrite.result),
        _ => promote(rewrite),
    })
}

fn x87_word(ty: Type) -> Result<&'static str> {
    Ok(match kind_of(ty)? {
        Single => "single",
        Double => "double",
        _ => "extended",
    })
}

/// Pushes `inputs` onto the stack of the x87, and runs the instructions called `name`.
fn on_x87(
    rewrite: &mut Rewrite<'_>,
    inputs: &[Value],
    name: Option<&str>,
    ty: Type,
) -> Result<Value> {
    if rewrite.machine != Machine::X86_64 {
        return refuse("an `x86_fp80` on this machine");
    }
    let mut last = inputs[0];
    for &input in inputs {
        let word = x87_word(rewrite.type_of(input))?;
        last = rewrite.call(&format!("llvm.clave.x87.push.{word}"), &[input], Type::VOID);
    }
    Ok(match name {
        Some(name) => rewrite.call(&format!("llvm.clave.x87.{name}"), &[], ty),
        None => last,
    })
}

fn pop(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let word = x87_word(rewrite.result)?;
    Ok(rewrite.call(&format!("llvm.clave.x87.pop.{word}"), &[], rewrite.result))
}

pub(super) fn change_sign(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    kind_of(rewrite.result)?;
    let bits = rewrite.as_integer(rewrite.inputs[0]);
    let ty = rewrite.type_of(bits);
    let sign = rewrite.bits(ty, Int::signed_min(width(ty)));
    let rest = rewrite.bits(ty, Int::signed_max(width(ty)));
    let result = match rewrite.operator.opcode {
        Opcode::FNeg => rewrite.binary(Opcode::Xor, bits, sign),
        Opcode::FAbs => rewrite.binary(Opcode::And, bits, rest),
        _ => {
            let magnitude = rewrite.binary(Opcode::And, bits, rest);
            let model = rewrite.as_integer(rewrite.inputs[1]);
            let sign = rewrite.binary(Opcode::And, model, sign);
            rewrite.binary(Opcode::Or, magnitude, sign)
        }
    };
    Ok(rewrite.cast(Opcode::Bitcast, result, rewrite.result))
}

/// A minimum or maximum. -0 counts as less than +0.
pub(super) fn extreme(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [left, right] = rewrite.inputs()?;
    let name = match crate::intrinsic::called(rewrite.editor, rewrite.op) {
        Some(name) => name,
        None => rewrite.operator.opcode.info().llvm.trim_start_matches("llvm."),
    };
    let is_minimum = name.starts_with("min");
    let is_left =
        rewrite.compare(if is_minimum { Predicate::Olt } else { Predicate::Ogt }, left, right);
    let chosen = rewrite.select(is_left, left, right);

    let left_bits = rewrite.as_integer(left);
    let right_bits = rewrite.as_integer(right);
    let merged =
        rewrite.binary(if is_minimum { Opcode::Or } else { Opcode::And }, left_bits, right_bits);
    let merged = rewrite.cast(Opcode::Bitcast, merged, rewrite.result);
    let are_equal = rewrite.compare(Predicate::Oeq, left, right);
    let chosen = rewrite.select(are_equal, merged, chosen);

    // So far, any NaN has chosen the right.
    let decider = if name.ends_with("num") { right } else { left };
    let is_nan = rewrite.compare(Predicate::Uno, decider, decider);
    Ok(rewrite.select(is_nan, left, chosen))
}

fn compare(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let inputs = rewrite.inputs::<2>()?;
    let (unordered, order) = match kind_of(rewrite.type_of(inputs[0]))? {
        X87 => (
            on_x87(rewrite, &inputs, Some("unordered"), Type::I8)?,
            on_x87(rewrite, &inputs, Some("order"), Type::I8)?,
        ),
        Quad => (
            rewrite.call("__unordtf2", &inputs, Type::I32),
            rewrite.call("__letf2", &inputs, Type::I32),
        ),
        _ => return Ok(promote(rewrite)),
    };
    let predicate = rewrite.operator.predicate.unwrap_or(Predicate::False);
    let outcomes = [
        (Predicate::Slt, order, Some(Less)),
        (Predicate::Sgt, order, Some(Greater)),
        (Predicate::Ne, unordered, None),
    ];
    let mut result = rewrite.number(Type::I1, predicate.holds(Some(Equal)).into());
    for (test, value, outcome) in outcomes {
        let is_outcome = rewrite.compare_with(test, value, 0);
        let holds = rewrite.number(Type::I1, predicate.holds(outcome).into());
        result = rewrite.select(is_outcome, holds, result);
    }
    Ok(result)
}

/// From one format to another.
fn resize(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [value] = rewrite.inputs()?;
    let from = kind_of(rewrite.type_of(value))?;
    let to = kind_of(rewrite.result)?;
    let is_arm = rewrite.machine == Machine::Aarch64;
    let stub = |rewrite: &mut Rewrite<'_>, name| rewrite.call(name, &[value], rewrite.result);
    Ok(match (from, to) {
        (BFloat, Single) => {
            let bits = rewrite.as_integer(value);
            let bits = rewrite.resize(bits, 32, false);
            let bits = rewrite.with(Opcode::Shl, bits, 16);
            rewrite.cast(Opcode::Bitcast, bits, Type::F32)
        }
        (Half | BFloat, Double | X87 | Quad) => promote(rewrite),
        (Single, BFloat) => round_to_bfloat(rewrite, value),
        (_, BFloat) => {
            let single = round_to_odd(rewrite, value);
            round_to_bfloat(rewrite, single)
        }
        (Half, Single) if is_arm => stub(rewrite, "llvm.clave.half.to.single"),
        (Single, Half) if is_arm => stub(rewrite, "llvm.clave.single.to.half"),
        (Double, Half) if is_arm => stub(rewrite, "llvm.clave.double.to.half"),
        (X87, Single | Double) | (Single | Double, X87) => {
            on_x87(rewrite, &[value], None, Type::VOID)?;
            pop(rewrite)?
        }
        _ => {
            let verb = if to.width() > from.width() { "extend" } else { "trunc" };
            rewrite.call(&format!("__{verb}{}{}2", mode(from), mode(to)), &[value], rewrite.result)
        }
    })
}

/// The `float` next to `value` whose last bit is set if it is inexact. Rounding that once more is
/// the same as rounding `value`.
fn round_to_odd(rewrite: &mut Rewrite<'_>, value: Value) -> Value {
    let nearest = rewrite.cast(Opcode::FloatTrunc, value, Type::F32);
    let restored = rewrite.cast(Opcode::FloatExt, nearest, rewrite.type_of(value));
    let exact_size = rewrite.unary(Opcode::FAbs, value);
    let rounded_size = rewrite.unary(Opcode::FAbs, restored);
    let has_grown = rewrite.compare(Predicate::Ogt, rounded_size, exact_size);
    let is_inexact = rewrite.compare(Predicate::One, rounded_size, exact_size);
    let has_grown = rewrite.resize(has_grown, 32, false);
    let is_inexact = rewrite.resize(is_inexact, 32, false);
    let bits = rewrite.as_integer(nearest);
    let towards_zero = rewrite.binary(Opcode::Sub, bits, has_grown);
    let odd = rewrite.binary(Opcode::Or, towards_zero, is_inexact);
    rewrite.cast(Opcode::Bitcast, odd, Type::F32)
}

fn round_to_bfloat(rewrite: &mut Rewrite<'_>, single: Value) -> Value {
    const QUIET: i64 = 1 << 22;
    let bits = rewrite.as_integer(single);
    let upper = rewrite.with(Opcode::LShr, bits, 16);
    let is_odd = rewrite.with(Opcode::And, upper, 1);
    let bias = rewrite.with(Opcode::Add, is_odd, 0x7fff);
    let rounded = rewrite.binary(Opcode::Add, bits, bias);
    let quiet = rewrite.with(Opcode::Or, bits, QUIET);
    let is_nan = rewrite.compare(Predicate::Uno, single, single);
    let chosen = rewrite.select(is_nan, quiet, rounded);
    let upper = rewrite.with(Opcode::LShr, chosen, 16);
    let upper = rewrite.resize(upper, 16, false);
    rewrite.cast(Opcode::Bitcast, upper, rewrite.result)
}

/// Between a float and an integer, by way of 128 bits.
fn convert(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [value] = rewrite.inputs()?;
    let from = rewrite.type_of(value);
    let to = rewrite.result;
    let signed = matches!(rewrite.operator.opcode, Opcode::FloatToSigned | Opcode::SignedToFloat);
    let (float, integer) = if to.is_int() { (from, to) } else { (to, from) };
    if width(integer) > 128 {
        return refuse("a conversion between a float and an integer of more than 128 bits");
    }
    let kind = kind_of(float)?;
    if kind == BFloat && !to.is_int() {
        // The wider format must hold the integer exactly, or it would be rounded twice.
        let exact = if width(integer) <= 53 { Type::F64 } else { Type::float(Quad) };
        let wide = rewrite.again(&[value], exact);
        return Ok(rewrite.cast(Opcode::FloatTrunc, wide, to));
    }
    if matches!(kind, Half | BFloat) {
        return Ok(promote(rewrite));
    }
    if to.is_int() {
        let name = format!("__fix{}{}ti", if signed { "" } else { "uns" }, mode(kind));
        let wide = rewrite.call(&name, &[value], Type::int(128));
        return Ok(rewrite.resize(wide, width(to), false));
    }
    let name = format!("__float{}ti{}", if signed { "" } else { "un" }, mode(kind));
    let wide = rewrite.resize(value, 128, signed);
    Ok(rewrite.call(&name, &[wide], to))
}

/// `fptosi.sat` and `fptoui.sat`.
pub(super) fn convert_saturating(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [mut value] = rewrite.inputs()?;
    if matches!(kind_of(rewrite.type_of(value))?, Half | BFloat) {
        value = rewrite.cast(Opcode::FloatExt, value, Type::F32);
    }
    let ty = rewrite.result;
    let signed = crate::intrinsic::called(rewrite.editor, rewrite.op) == Some("fptosi.sat");
    let (convert, least, most) = if signed {
        (Opcode::FloatToSigned, Int::signed_min(width(ty)), Int::signed_max(width(ty)))
    } else {
        (Opcode::FloatToUnsigned, Int::zero(width(ty)), Int::ones(width(ty)))
    };
    // The largest integer rounds to itself or to the power of two after it, and either will do.
    let back = Operator::new(if signed { Opcode::SignedToFloat } else { Opcode::UnsignedToFloat });
    let mut result = rewrite.compute(convert, &[value], ty);
    for (predicate, limit) in [(Predicate::Ole, least), (Predicate::Oge, most)] {
        let limit = Constant::int(ty, limit);
        let Some(bound) = eval(&back, &[&limit], rewrite.type_of(value), rewrite.layout) else {
            return refuse("a conversion between a float and an integer of more than 128 bits");
        };
        let bound = rewrite.editor.constant(bound);
        let limit = rewrite.editor.constant(limit);
        let is_beyond = rewrite.compare(predicate, value, bound);
        result = rewrite.select(is_beyond, limit, result);
    }
    let is_nan = rewrite.compare(Predicate::Uno, value, value);
    let zero = rewrite.number(ty, 0);
    Ok(rewrite.select(is_nan, zero, result))
}

/// `is.fpclass`. Ordered by their bits, the classes of positive numbers are ranges.
pub(super) fn classify(rewrite: &mut Rewrite<'_>) -> Result<Value> {
    let [value, classes] = rewrite.inputs()?;
    let classes = rewrite.editor.as_int(classes).and_then(Int::to_u64).unwrap_or(0);
    let kind = kind_of(rewrite.type_of(value))?;
    let fraction = match kind {
        Half => 10,
        BFloat => 7,
        Single => 23,
        Double => 52,
        X87 => 63,
        _ => 112,
    };
    let bit = |position| Int::from_u64(kind.width(), 1).shift_left(position);
    let below = |position| bit(position).wrapping_sub(&bit(0));
    let infinity = Int::signed_max(kind.width()).xor(&below(fraction));
    // Where each class starts, with its bits in the mask for positive and negative numbers.
    let starts = [
        (Int::zero(kind.width()), 6, 5),
        (bit(0), 7, 4),
        (bit(fraction), 8, 3),
        (infinity.clone(), 9, 2),
        (infinity.or(&bit(0)), 0, 0),
        (infinity.or(&bit(fraction - 1)), 1, 1),
    ];
    let bits = rewrite.as_integer(value);
    let is_negative = rewrite.compare_with(Predicate::Slt, bits, 0);
    let magnitude = rewrite.unary(Opcode::FAbs, value);
    let magnitude = rewrite.as_integer(magnitude);
    let mut result = rewrite.number(rewrite.result, 0);
    for (start, positive, negative) in starts {
        let [positive, negative] = [positive, negative]
            .map(|class| rewrite.number(rewrite.result, (classes >> class & 1) as i64));
        let is_wanted = rewrite.select(is_negative, negative, positive);
        let start = rewrite.bits(rewrite.type_of(bits), start);
        let is_reached = rewrite.compare(Predicate::Uge, magnitude, start);
        result = rewrite.select(is_reached, is_wanted, result);
    }
    Ok(result)
}
