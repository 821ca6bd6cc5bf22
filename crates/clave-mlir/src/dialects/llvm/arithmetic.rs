//! The arithmetic, casts and vectors of the `llvm` dialect.

use clave_ir::Opcode::*;
use clave_ir::{Flags, Predicate};

use super::FAST_MATH;
use crate::dialects::arith::{INT_PREDICATES, OVERFLOW_WORDS, cast, flag, predicate, words};
use crate::syntax::{Home, Property, Row, Syntax, Takes};

const OVERFLOW: Property =
    Property::optional("overflowFlags", Takes::Bits(OVERFLOW_WORDS)).kept_in(Home::Flags);
const FLOAT_PREDICATES: [&str; 16] = {
    let mut words = words(Predicate::FLOAT);
    (words[0], words[15]) = ("_false", "_true");
    words
};

const INT: Syntax =
    Syntax::new("lhs: T, rhs: T -> T where T: llvm-int").format("%lhs, %rhs attr-dict : T");
const WRAPPING: Syntax =
    INT.properties(&[OVERFLOW]).format("%lhs, %rhs{ overflow$overflowFlags} attr-dict : T");
const EXACT: Syntax = INT
    .properties(&[flag("isExact", Flags::EXACT)])
    .format("{ exact$isExact} %lhs, %rhs attr-dict : T");
const FLOAT: Syntax =
    INT.signature("lhs: T, rhs: T -> T where T: llvm-float").properties(&[FAST_MATH]);
const INT_CAST: Syntax = cast("in: F -> T where F: llvm-int, T: llvm-int");
const FLOAT_CAST: Syntax = cast("in: F -> T where F: llvm-float, T: llvm-float");
const TO_FLOAT: Syntax = cast("in: F -> T where F: llvm-int, T: llvm-float");
const FROM_FLOAT: Syntax = cast("in: F -> T where F: llvm-float, T: llvm-int");

const fn non_negative(cast: Syntax) -> Syntax {
    cast.properties(&const { [flag("nonNeg", Flags::NON_NEGATIVE)] })
        .format("{ nneg$nonNeg} %in attr-dict : F to T")
}

pub(in crate::dialects) static ROWS: &[Row] = &[
    Row::built_in(Add, "llvm.add", WRAPPING),
    Row::built_in(Sub, "llvm.sub", WRAPPING),
    Row::built_in(Mul, "llvm.mul", WRAPPING),
    Row::built_in(Shl, "llvm.shl", WRAPPING),
    Row::built_in(UDiv, "llvm.udiv", EXACT),
    Row::built_in(SDiv, "llvm.sdiv", EXACT),
    Row::built_in(LShr, "llvm.lshr", EXACT),
    Row::built_in(AShr, "llvm.ashr", EXACT),
    Row::built_in(URem, "llvm.urem", INT),
    Row::built_in(SRem, "llvm.srem", INT),
    Row::built_in(And, "llvm.and", INT),
    Row::built_in(Xor, "llvm.xor", INT),
    Row::built_in(
        Or,
        "llvm.or",
        INT.properties(&[flag("isDisjoint", Flags::DISJOINT)])
            .format("{ disjoint$isDisjoint} %lhs, %rhs attr-dict : T"),
    ),
    Row::built_in(FAdd, "llvm.fadd", FLOAT),
    Row::built_in(FSub, "llvm.fsub", FLOAT),
    Row::built_in(FMul, "llvm.fmul", FLOAT),
    Row::built_in(FDiv, "llvm.fdiv", FLOAT),
    Row::built_in(FRem, "llvm.frem", FLOAT),
    Row::built_in(
        FNeg,
        "llvm.fneg",
        FLOAT.signature("a: T -> T where T: llvm-float").format("%a attr-dict : T"),
    ),
    Row::built_in(
        IntCompare,
        "llvm.icmp",
        Syntax::new("lhs: T, rhs: T -> bool(T) where T: llvm-ordered")
            .properties(&[predicate("predicate", Takes::Quoted(INT_PREDICATES))])
            .format("$predicate %lhs, %rhs attr-dict : T"),
    ),
    Row::built_in(
        FloatCompare,
        "llvm.fcmp",
        Syntax::new("lhs: T, rhs: T -> bool(T) where T: llvm-float")
            .properties(&[predicate("predicate", Takes::Quoted(&FLOAT_PREDICATES)), FAST_MATH])
            .format("$predicate %lhs, %rhs attr-dict : T"),
    ),
    Row::built_in(
        Select,
        "llvm.select",
        Syntax::new("condition: C, yes: T, no: T -> T where C: bool-like, T: llvm")
            .properties(&[FAST_MATH])
            .format("%condition, %yes, %no attr-dict : C, T"),
    ),
    Row::built_in(
        Freeze,
        "llvm.freeze",
        Syntax::new("value: T -> T where T: llvm").format("%value attr-dict : T"),
    ),
    Row::built_in(
        Trunc,
        "llvm.trunc",
        INT_CAST.properties(&[OVERFLOW]).format("%in{ overflow$overflowFlags} attr-dict : F to T"),
    ),
    Row::built_in(ZExt, "llvm.zext", non_negative(INT_CAST)),
    Row::built_in(SExt, "llvm.sext", INT_CAST),
    Row::built_in(UnsignedToFloat, "llvm.uitofp", non_negative(TO_FLOAT)),
    Row::built_in(SignedToFloat, "llvm.sitofp", TO_FLOAT),
    Row::built_in(FloatToUnsigned, "llvm.fptoui", FROM_FLOAT),
    Row::built_in(FloatToSigned, "llvm.fptosi", FROM_FLOAT),
    Row::built_in(FloatExt, "llvm.fpext", FLOAT_CAST),
    Row::built_in(FloatTrunc, "llvm.fptrunc", FLOAT_CAST),
    Row::built_in(Bitcast, "llvm.bitcast", cast("in: F -> T where F: llvm, T: llvm")),
    Row::built_in(
        AddressSpaceCast,
        "llvm.addrspacecast",
        cast("in: F -> T where F: llvm-pointer, T: llvm-pointer"),
    ),
    Row::built_in(
        PointerToInt,
        "llvm.ptrtoint",
        cast("in: F -> T where F: llvm-pointer, T: llvm-int"),
    ),
    Row::built_in(
        IntToPointer,
        "llvm.inttoptr",
        cast("in: F -> T where F: llvm-int, T: llvm-pointer"),
    ),
    Row::built_in(
        ExtractElement,
        "llvm.extractelement",
        Syntax::new("vector: V, position: P -> element(V) where V: vector, P: signless")
            .format("%vector[%position : P] attr-dict : V"),
    ),
    Row::built_in(
        InsertElement,
        "llvm.insertelement",
        Syntax::new("vector: V, value: element(V), position: P -> V where V: vector, P: signless")
            .format("%value, %vector[%position : P] attr-dict : V"),
    ),
];
