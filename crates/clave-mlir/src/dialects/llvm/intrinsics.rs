//! The intrinsics of the `llvm` dialect.

use clave_ir::Opcode::*;
use clave_ir::{Effects, Flags, Traits};

use super::{FAST_MATH, kept};
use crate::syntax::{Home, Property, Row, Syntax, Takes};

const fn poison_at_edge(name: &'static str) -> Property {
    Property::required(name, Takes::Bool).kept_in(Home::Flag(Flags::POISON_AT_EDGE))
}

const INT_1: Syntax =
    Syntax::new("a: T -> T where T: llvm-int").format("(%a) attr-dict : functional");
const INT_2: Syntax =
    Syntax::new("a: T, b: T -> T where T: llvm-int").format("(%a, %b) attr-dict : functional");
const INT_3: Syntax = Syntax::new("a: T, b: T, c: T -> T where T: llvm-int")
    .format("(%a, %b, %c) attr-dict : functional");
const FLOAT_1: Syntax = INT_1.signature("a: T -> T where T: llvm-float").properties(&[FAST_MATH]);
const FLOAT_2: Syntax =
    INT_2.signature("a: T, b: T -> T where T: llvm-float").properties(&[FAST_MATH]);
const FLOAT_3: Syntax =
    INT_3.signature("a: T, b: T, c: T -> T where T: llvm-float").properties(&[FAST_MATH]);
const COUNT: Syntax = Syntax::new(INT_1.signature).properties(&[poison_at_edge("is_zero_poison")]);
const CHECKED: Syntax = Syntax::new("a: T, b: T -> R where T: llvm-int, R: llvm");
const SCALED: Syntax = FLOAT_2.signature("a: T, b: P -> T where T: llvm-float, P: signless");
const ROUNDED: Syntax = INT_1.signature("a: F -> T where F: llvm-float, T: llvm-int");
const REDUCTION: Syntax = Syntax::new("vector: V -> element(V) where V: vector");

const ON_POINTER: Syntax =
    Syntax::new("pointer: P where P: pointer").format("%pointer attr-dict : P");
const COPY: Syntax =
    Syntax::new("target: P, source: Q, length: L where P: pointer, Q: pointer, L: signless")
        .properties(&[
            Property::required("isVolatile", Takes::Bool),
            kept("access_groups"),
            kept("alias_scopes"),
            kept("noalias_scopes"),
            kept("tbaa"),
            kept("arg_attrs"),
            kept("res_attrs"),
        ]);

/// An intrinsic of which the passes must assume the worst.
const fn opaque(name: &'static str, syntax: Syntax) -> Row {
    Row::new(name, syntax).effects(Effects::WORST).traits(Traits::UNIQUE)
}

pub(in crate::dialects) static ROWS: &[Row] = &[
    Row::built_in(Abs, "llvm.intr.abs", COUNT.properties(&[poison_at_edge("is_int_min_poison")])),
    Row::built_in(LeadingZeros, "llvm.intr.ctlz", COUNT),
    Row::built_in(TrailingZeros, "llvm.intr.cttz", COUNT),
    Row::built_in(CountOnes, "llvm.intr.ctpop", INT_1),
    Row::built_in(ByteSwap, "llvm.intr.bswap", INT_1),
    Row::new("llvm.intr.bitreverse", INT_1),
    Row::built_in(SMin, "llvm.intr.smin", INT_2),
    Row::built_in(SMax, "llvm.intr.smax", INT_2),
    Row::built_in(UMin, "llvm.intr.umin", INT_2),
    Row::built_in(UMax, "llvm.intr.umax", INT_2),
    Row::built_in(FunnelLeft, "llvm.intr.fshl", INT_3),
    Row::built_in(FunnelRight, "llvm.intr.fshr", INT_3),
    Row::built_in(FAbs, "llvm.intr.fabs", FLOAT_1),
    Row::built_in(Sqrt, "llvm.intr.sqrt", FLOAT_1),
    Row::built_in(Floor, "llvm.intr.floor", FLOAT_1),
    Row::built_in(Ceil, "llvm.intr.ceil", FLOAT_1),
    Row::built_in(RoundToZero, "llvm.intr.trunc", FLOAT_1),
    Row::built_in(Round, "llvm.intr.round", FLOAT_1),
    Row::built_in(RoundEven, "llvm.intr.roundeven", FLOAT_1),
    Row::new("llvm.intr.sin", FLOAT_1),
    Row::new("llvm.intr.cos", FLOAT_1),
    Row::new("llvm.intr.exp", FLOAT_1),
    Row::new("llvm.intr.exp2", FLOAT_1),
    Row::new("llvm.intr.log", FLOAT_1),
    Row::new("llvm.intr.log2", FLOAT_1),
    Row::new("llvm.intr.log10", FLOAT_1),
    Row::built_in(Minimum, "llvm.intr.minimum", FLOAT_2),
    Row::built_in(Maximum, "llvm.intr.maximum", FLOAT_2),
    Row::built_in(MinNum, "llvm.intr.minnum", FLOAT_2),
    Row::built_in(MaxNum, "llvm.intr.maxnum", FLOAT_2),
    Row::built_in(CopySign, "llvm.intr.copysign", FLOAT_2),
    Row::new("llvm.intr.pow", FLOAT_2),
    Row::built_in(Fma, "llvm.intr.fma", FLOAT_3),
    Row::new("llvm.intr.fmuladd", FLOAT_3),
    Row::new("llvm.intr.exp10", FLOAT_1),
    Row::new("llvm.intr.tan", FLOAT_1),
    Row::new("llvm.intr.asin", FLOAT_1),
    Row::new("llvm.intr.acos", FLOAT_1),
    Row::new("llvm.intr.atan", FLOAT_1),
    Row::new("llvm.intr.sinh", FLOAT_1),
    Row::new("llvm.intr.cosh", FLOAT_1),
    Row::new("llvm.intr.tanh", FLOAT_1),
    Row::new("llvm.intr.rint", FLOAT_1),
    Row::new("llvm.intr.nearbyint", FLOAT_1),
    Row::new("llvm.intr.atan2", FLOAT_2),
    Row::new("llvm.intr.powi", SCALED),
    Row::new("llvm.intr.ldexp", SCALED),
    Row::new("llvm.intr.lround", ROUNDED),
    Row::new("llvm.intr.llround", ROUNDED),
    Row::new("llvm.intr.lrint", ROUNDED),
    Row::new("llvm.intr.llrint", ROUNDED),
    Row::new("llvm.intr.sadd.sat", INT_2),
    Row::new("llvm.intr.uadd.sat", INT_2),
    Row::new("llvm.intr.ssub.sat", INT_2),
    Row::new("llvm.intr.usub.sat", INT_2),
    Row::new("llvm.intr.sshl.sat", INT_2),
    Row::new("llvm.intr.ushl.sat", INT_2),
    Row::new("llvm.intr.sadd.with.overflow", CHECKED),
    Row::new("llvm.intr.uadd.with.overflow", CHECKED),
    Row::new("llvm.intr.ssub.with.overflow", CHECKED),
    Row::new("llvm.intr.usub.with.overflow", CHECKED),
    Row::new("llvm.intr.smul.with.overflow", CHECKED),
    Row::new("llvm.intr.umul.with.overflow", CHECKED),
    Row::new("llvm.intr.vector.reduce.add", REDUCTION),
    Row::new("llvm.intr.vector.reduce.mul", REDUCTION),
    Row::new("llvm.intr.vector.reduce.and", REDUCTION),
    Row::new("llvm.intr.vector.reduce.or", REDUCTION),
    Row::new("llvm.intr.vector.reduce.xor", REDUCTION),
    Row::new("llvm.intr.vector.reduce.smax", REDUCTION),
    Row::new("llvm.intr.vector.reduce.smin", REDUCTION),
    Row::new("llvm.intr.vector.reduce.umax", REDUCTION),
    Row::new("llvm.intr.vector.reduce.umin", REDUCTION),
    Row::new("llvm.intr.expect", INT_2.format("%a, %b attr-dict : T")),
    opaque("llvm.intr.memcpy", COPY),
    opaque("llvm.intr.memmove", COPY),
    opaque(
        "llvm.intr.memset",
        COPY.signature("target: P, byte: B, length: L where P: pointer, B: signless, L: signless"),
    ),
    opaque("llvm.intr.lifetime.start", ON_POINTER),
    opaque("llvm.intr.lifetime.end", ON_POINTER),
    opaque("llvm.intr.stacksave", Syntax::new("-> P where P: pointer").format("attr-dict : P")),
    opaque("llvm.intr.stackrestore", ON_POINTER),
    opaque("llvm.intr.vastart", ON_POINTER),
    opaque("llvm.intr.vaend", ON_POINTER),
    opaque(
        "llvm.intr.vacopy",
        Syntax::new("target: P, source: Q where P: pointer, Q: pointer")
            .format("%source to %target attr-dict : P, Q"),
    ),
    opaque("llvm.intr.trap", Syntax::new("").format("attr-dict")),
    opaque("llvm.intr.debugtrap", Syntax::new("").format("attr-dict")),
];
