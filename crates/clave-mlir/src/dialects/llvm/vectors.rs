//! The intrinsics of the `llvm` dialect on vectors and matrices.

use clave_ir::{Effects, Type};

use super::intrinsics::{ACCESS_PROPERTIES, immediate};
use super::{FAST_MATH, kept};
use crate::syntax::{Property, Row, Syntax, Takes};

const READS: Effects = Effects::READ.union(Effects::UNDEFINED);
const WRITES: Effects = Effects::WRITE.union(Effects::UNDEFINED);
const ALIGNMENT: Property = immediate("alignment", Type::I32);
const POSITION: &[Property] = &[immediate("pos", Type::I64)];
const SHAPE: [Property; 2] = [immediate("rows", Type::I32), immediate("columns", Type::I32)];
const STRIDED_SHAPE: &[Property] =
    &[Property::required("isVolatile", Takes::Bool), SHAPE[0], SHAPE[1]];

const REDUCTION: Syntax = Syntax::new("vector: V -> element(V) where V: vector, V: llvm-int");
const FLOAT_REDUCTION: Syntax =
    Syntax::new("vector: V -> element(V) where V: vector, V: llvm-float")
        .properties(&[FAST_MATH])
        .format("(%vector) attr-dict : functional");
const ACCUMULATION: Syntax =
    Syntax::new("start: element(V), vector: V -> element(V) where V: vector, V: llvm-float")
        .properties(&[FAST_MATH]);
const MASKED_LOAD: Syntax =
    Syntax::new("address: P, mask: bool(V), other?: O -> V where P: llvm-pointer, V: vector")
        .properties(&[ALIGNMENT, kept("nontemporal")])
        .format("%address, %mask{, %other} attr-dict : functional");
const MASKED_STORE: Syntax =
    Syntax::new("value: V, address: P, mask: M where V: vector, P: llvm-pointer, M: mask")
        .properties(&[ALIGNMENT])
        .format("%value, %address, %mask attr-dict : V, M into P");

// The operations with an explicit vector length.
const VP_INT: Syntax =
    Syntax::new("a: V, b: V, mask: bool(V), length: i32 -> V where V: vector, V: llvm-int");
const VP_FLOAT: Syntax =
    Syntax::new("a: V, b: V, mask: bool(V), length: i32 -> V where V: vector, V: llvm-float");
const VP_TERNARY: Syntax =
    Syntax::new("a: V, b: V, c: V, mask: bool(V), length: i32 -> V where V: vector, V: llvm-float");
const VP_REDUCTION: Syntax = Syntax::new(
    "start: element(V), vector: V, mask: bool(V), length: i32 -> element(V) where V: vector",
);
const VP_CHOICE: Syntax =
    Syntax::new("mask: bool(V), a: V, b: V, length: i32 -> V where V: vector");
const VP_CAST: Syntax =
    Syntax::new("a: V, mask: bool(V), length: i32 -> R where V: vector, R: vector");

pub(in crate::dialects) static ROWS: &[Row] = &[
    Row::new("llvm.intr.vector.reduce.add", REDUCTION),
    Row::new("llvm.intr.vector.reduce.mul", REDUCTION),
    Row::new("llvm.intr.vector.reduce.and", REDUCTION),
    Row::new("llvm.intr.vector.reduce.or", REDUCTION),
    Row::new("llvm.intr.vector.reduce.xor", REDUCTION),
    Row::new("llvm.intr.vector.reduce.smax", REDUCTION),
    Row::new("llvm.intr.vector.reduce.smin", REDUCTION),
    Row::new("llvm.intr.vector.reduce.umax", REDUCTION),
    Row::new("llvm.intr.vector.reduce.umin", REDUCTION),
    Row::new("llvm.intr.vector.reduce.fmax", FLOAT_REDUCTION),
    Row::new("llvm.intr.vector.reduce.fmin", FLOAT_REDUCTION),
    Row::new("llvm.intr.vector.reduce.fmaximum", FLOAT_REDUCTION),
    Row::new("llvm.intr.vector.reduce.fminimum", FLOAT_REDUCTION),
    Row::new("llvm.intr.vector.reduce.fadd", ACCUMULATION),
    Row::new("llvm.intr.vector.reduce.fmul", ACCUMULATION),
    Row::new(
        "llvm.intr.vector.insert",
        Syntax::new("whole: V, part: P -> V where V: vector, P: vector")
            .properties(POSITION)
            .format("%part, %whole[$pos] attr-dict : P into V"),
    ),
    Row::new(
        "llvm.intr.vector.extract",
        Syntax::new("whole: V -> P where V: vector, P: vector")
            .properties(POSITION)
            .format("%whole[$pos] attr-dict : P from V"),
    ),
    Row::new("llvm.intr.vector.interleave2", Syntax::new("a: V, b: V -> R where V: vector, R: vector")),
    Row::new("llvm.intr.vector.deinterleave2", Syntax::new("a: V -> R where V: vector, R: llvm")),
    Row::new("llvm.intr.vscale", Syntax::new("-> T where T: signless")),
    Row::new(
        "llvm.intr.stepvector",
        Syntax::new("-> V where V: vector, V: llvm-int").format("attr-dict : V"),
    ),
    Row::new(
        "llvm.intr.get.active.lane.mask",
        Syntax::new("base: B, limit: L -> M where B: signless, L: signless, M: mask")
            .format("%base, %limit attr-dict : B, L to M"),
    ),
    Row::new("llvm.intr.masked.load", MASKED_LOAD).effects(READS),
    Row::new("llvm.intr.masked.gather", MASKED_LOAD).effects(READS),
    Row::new("llvm.intr.masked.store", MASKED_STORE).effects(WRITES),
    Row::new("llvm.intr.masked.scatter", MASKED_STORE).effects(WRITES),
    super::intrinsics::annotated(
        "llvm.intr.masked.expandload",
        Syntax::new("address: P, mask: bool(V), other: V -> V where P: pointer, V: vector")
            .properties(ACCESS_PROPERTIES),
    ),
    super::intrinsics::annotated(
        "llvm.intr.masked.compressstore",
        Syntax::new("value: V, address: P, mask: bool(V) where P: pointer, V: vector")
            .properties(ACCESS_PROPERTIES),
    ),
    Row::new(
        "llvm.intr.matrix.column.major.load",
        Syntax::new("address: P, stride: S -> V where P: pointer, S: signless, V: vector")
            .properties(STRIDED_SHAPE)
            .format("%address, <stride = %stride> attr-dict : V from P stride S"),
    )
    .effects(READS.union(WRITES)),
    Row::new(
        "llvm.intr.matrix.column.major.store",
        Syntax::new("matrix: V, address: P, stride: S where P: pointer, S: signless, V: vector")
            .properties(STRIDED_SHAPE)
            .format("%matrix, %address, <stride = %stride> attr-dict : V to P stride S"),
    )
    .effects(READS.union(WRITES)),
    Row::new(
        "llvm.intr.matrix.multiply",
        Syntax::new("a: A, b: B -> R where A: vector, B: vector, R: vector")
            .properties(&[
                immediate("lhs_rows", Type::I32),
                immediate("lhs_columns", Type::I32),
                immediate("rhs_columns", Type::I32),
            ])
            .format("%a, %b attr-dict : functional"),
    ),
    Row::new(
        "llvm.intr.matrix.transpose",
        Syntax::new("matrix: V -> R where V: vector, R: vector")
            .properties(&SHAPE)
            .format("%matrix attr-dict : V into R"),
    ),
    Row::new("llvm.intr.vp.add", VP_INT),
    Row::new("llvm.intr.vp.sub", VP_INT),
    Row::new("llvm.intr.vp.mul", VP_INT),
    Row::new("llvm.intr.vp.ashr", VP_INT),
    Row::new("llvm.intr.vp.lshr", VP_INT),
    Row::new("llvm.intr.vp.shl", VP_INT),
    Row::new("llvm.intr.vp.or", VP_INT),
    Row::new("llvm.intr.vp.and", VP_INT),
    Row::new("llvm.intr.vp.xor", VP_INT),
    Row::new("llvm.intr.vp.smax", VP_INT),
    Row::new("llvm.intr.vp.smin", VP_INT),
    Row::new("llvm.intr.vp.umax", VP_INT),
    Row::new("llvm.intr.vp.umin", VP_INT),
    Row::new("llvm.intr.vp.sdiv", VP_INT).effects(Effects::UNDEFINED),
    Row::new("llvm.intr.vp.udiv", VP_INT).effects(Effects::UNDEFINED),
    Row::new("llvm.intr.vp.srem", VP_INT).effects(Effects::UNDEFINED),
    Row::new("llvm.intr.vp.urem", VP_INT).effects(Effects::UNDEFINED),
    Row::new("llvm.intr.vp.fadd", VP_FLOAT),
    Row::new("llvm.intr.vp.fsub", VP_FLOAT),
    Row::new("llvm.intr.vp.fmul", VP_FLOAT),
    Row::new("llvm.intr.vp.fdiv", VP_FLOAT),
    Row::new("llvm.intr.vp.frem", VP_FLOAT),
    Row::new("llvm.intr.vp.fmuladd", VP_TERNARY),
    Row::new("llvm.intr.vp.fma", VP_TERNARY),
    Row::new("llvm.intr.vp.reduce.add", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.mul", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.and", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.or", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.xor", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.smax", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.smin", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.umax", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.umin", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.fadd", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.fmul", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.fmax", VP_REDUCTION),
    Row::new("llvm.intr.vp.reduce.fmin", VP_REDUCTION),
    Row::new("llvm.intr.vp.select", VP_CHOICE),
    Row::new("llvm.intr.vp.merge", VP_CHOICE),
    Row::new("llvm.intr.vp.fneg", VP_CAST),
    Row::new("llvm.intr.vp.trunc", VP_CAST),
    Row::new("llvm.intr.vp.zext", VP_CAST),
    Row::new("llvm.intr.vp.sext", VP_CAST),
    Row::new("llvm.intr.vp.fptrunc", VP_CAST),
    Row::new("llvm.intr.vp.fpext", VP_CAST),
    Row::new("llvm.intr.vp.fptoui", VP_CAST),
    Row::new("llvm.intr.vp.fptosi", VP_CAST),
    Row::new("llvm.intr.vp.uitofp", VP_CAST),
    Row::new("llvm.intr.vp.sitofp", VP_CAST),
    Row::new("llvm.intr.vp.ptrtoint", VP_CAST),
    Row::new("llvm.intr.vp.inttoptr", VP_CAST),
    Row::new("llvm.intr.vp.load", Syntax::new("address: P, mask: bool(V), length: i32 -> V where P: pointer, V: vector")).effects(READS),
    Row::new("llvm.intr.vp.store", Syntax::new("value: V, address: P, mask: bool(V), length: i32 where P: pointer, V: vector")).effects(WRITES),
    Row::new("llvm.intr.experimental.vp.strided.load", Syntax::new("address: P, stride: S, mask: bool(V), length: i32 -> V where P: pointer, V: vector")).effects(READS),
    Row::new("llvm.intr.experimental.vp.strided.store", Syntax::new("value: V, address: P, stride: S, mask: bool(V), length: i32 where P: pointer, V: vector")).effects(WRITES),
];
