//! The `math` dialect.

use clave_ir::Opcode::*;

use super::arith::{FLOAT, INT, UNARY_FLOAT, same_shape};
use crate::syntax::{Row, Syntax};

const UNARY_INT: Syntax =
    Syntax::new("operand: T -> T where T: int-like").format("%operand attr-dict : T");
const TERNARY: Syntax = UNARY_FLOAT.signature("a: T, b: T, c: T -> T where T: float-like");
const TEST: Syntax = UNARY_FLOAT
    .signature("operand: T -> bool(T) where T: float-like")
    .format("%operand attr-dict : T");

pub(super) static ROWS: &[Row] = &[
    Row::built_in(Abs, "math.absi", UNARY_INT),
    Row::built_in(CountOnes, "math.ctpop", UNARY_INT),
    Row::built_in(LeadingZeros, "math.ctlz", UNARY_INT),
    Row::built_in(TrailingZeros, "math.cttz", UNARY_INT),
    Row::built_in(FAbs, "math.absf", UNARY_FLOAT),
    Row::built_in(Sqrt, "math.sqrt", UNARY_FLOAT),
    Row::built_in(Floor, "math.floor", UNARY_FLOAT),
    Row::built_in(Ceil, "math.ceil", UNARY_FLOAT),
    Row::built_in(RoundToZero, "math.trunc", UNARY_FLOAT),
    Row::built_in(Round, "math.round", UNARY_FLOAT),
    Row::built_in(RoundEven, "math.roundeven", UNARY_FLOAT),
    Row::built_in(CopySign, "math.copysign", FLOAT),
    Row::built_in(Fma, "math.fma", TERNARY.format("%a, %b, %c{ fastmath$fastmath} attr-dict : T")),
    Row::new("math.clampf", TERNARY.format("%a to [%b, %c]{ fastmath$fastmath} attr-dict : T")),
    Row::new("math.atan2", FLOAT),
    Row::new("math.powf", FLOAT),
    Row::new("math.ipowi", INT),
    Row::new(
        "math.fpowi",
        FLOAT
            .signature("lhs: T, rhs: P -> T where T: float-like, P: int-like")
            .format("%lhs, %rhs{ fastmath$fastmath} attr-dict : T, P"),
    )
    .rule(|op| same_shape(op, op.operand(0), op.operand(1))),
    Row::new("math.sincos", UNARY_FLOAT.signature("operand: T -> T, T where T: float-like")),
    Row::new("math.isfinite", TEST),
    Row::new("math.isinf", TEST),
    Row::new("math.isnan", TEST),
    Row::new("math.isnormal", TEST),
    Row::new("math.acos", UNARY_FLOAT),
    Row::new("math.acosh", UNARY_FLOAT),
    Row::new("math.asin", UNARY_FLOAT),
    Row::new("math.asinh", UNARY_FLOAT),
    Row::new("math.atan", UNARY_FLOAT),
    Row::new("math.atanh", UNARY_FLOAT),
    Row::new("math.cbrt", UNARY_FLOAT),
    Row::new("math.cos", UNARY_FLOAT),
    Row::new("math.cosh", UNARY_FLOAT),
    Row::new("math.erf", UNARY_FLOAT),
    Row::new("math.erfc", UNARY_FLOAT),
    Row::new("math.exp", UNARY_FLOAT),
    Row::new("math.exp2", UNARY_FLOAT),
    Row::new("math.expm1", UNARY_FLOAT),
    Row::new("math.log", UNARY_FLOAT),
    Row::new("math.log10", UNARY_FLOAT),
    Row::new("math.log1p", UNARY_FLOAT),
    Row::new("math.log2", UNARY_FLOAT),
    Row::new("math.rsqrt", UNARY_FLOAT),
    Row::new("math.sin", UNARY_FLOAT),
    Row::new("math.sinh", UNARY_FLOAT),
    Row::new("math.tan", UNARY_FLOAT),
    Row::new("math.tanh", UNARY_FLOAT),
];
