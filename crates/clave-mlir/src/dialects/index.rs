//! The `index` dialect.

use clave_ir::Opcode::*;

use super::arith::{INT_PREDICATES, cast, casts_index, predicate};
use crate::syntax::{Row, Syntax, Takes};

const BINARY: Syntax =
    Syntax::new("lhs: index, rhs: index -> index").format("%lhs, %rhs attr-dict");
const CAST: Syntax = cast("in: F -> T where F: any-int, T: any-int");

pub(super) static ROWS: &[Row] = &[
    Row::built_in(Add, "index.add", BINARY),
    Row::built_in(Sub, "index.sub", BINARY),
    Row::built_in(Mul, "index.mul", BINARY),
    Row::built_in(SDiv, "index.divs", BINARY),
    Row::built_in(UDiv, "index.divu", BINARY),
    Row::built_in(CeilSDiv, "index.ceildivs", BINARY),
    Row::built_in(CeilUDiv, "index.ceildivu", BINARY),
    Row::built_in(FloorSDiv, "index.floordivs", BINARY),
    Row::built_in(SRem, "index.rems", BINARY),
    Row::built_in(URem, "index.remu", BINARY),
    Row::built_in(SMax, "index.maxs", BINARY),
    Row::built_in(UMax, "index.maxu", BINARY),
    Row::built_in(SMin, "index.mins", BINARY),
    Row::built_in(UMin, "index.minu", BINARY),
    Row::built_in(Shl, "index.shl", BINARY),
    Row::built_in(AShr, "index.shrs", BINARY),
    Row::built_in(LShr, "index.shru", BINARY),
    Row::built_in(And, "index.and", BINARY),
    Row::built_in(Or, "index.or", BINARY),
    Row::built_in(Xor, "index.xor", BINARY),
    Row::built_in(IndexCast, "index.casts", CAST).rule(casts_index),
    Row::built_in(IndexCastUnsigned, "index.castu", CAST).rule(casts_index),
    Row::built_in(
        IntCompare,
        "index.cmp",
        Syntax::new("lhs: index, rhs: index -> i1")
            .properties(&[predicate(
                "pred",
                Takes::Keyword("#index<cmp_predicate ", INT_PREDICATES),
            )])
            .format("$pred(%lhs, %rhs) attr-dict"),
    ),
    Row::new("index.sizeof", Syntax::new("-> index").format("attr-dict")),
];
