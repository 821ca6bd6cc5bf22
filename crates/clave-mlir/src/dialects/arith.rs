//! The `arith` dialect.

use std::cmp::Ordering;

use clave_ir::Opcode::*;
use clave_ir::verify::Check;
use clave_ir::{Flags, Predicate, Traits, Type};

use crate::syntax::{Home, Property, Row, Syntax, Takes, Written};
use crate::types::{self, Shaped};
use crate::verify::Checked;
use crate::{Parser, Printer, Result};

pub(super) const OVERFLOW_WORDS: &[(&str, Flags)] =
    &[("nsw", Flags::NO_SIGNED_WRAP), ("nuw", Flags::NO_UNSIGNED_WRAP)];

const FAST_MATH_WORDS: &[(&str, Flags)] = &[
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOCIATE),
    ("nnan", Flags::NO_NANS),
    ("ninf", Flags::NO_INFINITIES),
    ("nsz", Flags::NO_SIGNED_ZEROS),
    ("arcp", Flags::RECIPROCAL),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::APPROXIMATE),
];

pub(super) const fn fast_math(name: &'static str, prefix: &'static str) -> Property {
    Property::optional(name, Takes::Flags(prefix, FAST_MATH_WORDS)).kept_in(Home::Flags)
}

/// A property whose presence is a flag.
pub(super) const fn flag(name: &'static str, flag: Flags) -> Property {
    Property::optional(name, Takes::Unit).kept_in(Home::Flag(flag))
}

pub(super) const fn predicate(name: &'static str, takes: Takes) -> Property {
    Property::required(name, takes).kept_in(Home::Predicate)
}

pub(super) const fn words<const N: usize>(
    predicates: [(Predicate, &'static str); N],
) -> [&'static str; N] {
    let mut words = [""; N];
    let mut index = 0;
    while index < N {
        words[index] = predicates[index].1;
        index += 1;
    }
    words
}

pub(super) const INT_PREDICATES: &[&str] = &words(Predicate::INT);
pub(crate) const FAST_MATH: Property = fast_math("fastmath", "#arith.fastmath<");
const OPTIONAL_FAST_MATH: Property = FAST_MATH.kept_in(Home::OptionalFlags);
const OVERFLOW: Property =
    Property::optional("overflowFlags", Takes::Flags("#arith.overflow<", OVERFLOW_WORDS))
        .kept_in(Home::Flags);
const ROUNDING_MODES: &[&str] =
    &["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];
const ROUNDING: Property =
    Property::optional("roundingmode", Takes::Enum(Type::I32, ROUNDING_MODES)).kept_in(Home::Veto);

pub(super) const INT: Syntax =
    Syntax::new("lhs: T, rhs: T -> T where T: int-like").format("%lhs, %rhs attr-dict : T");
const WRAPPING: Syntax =
    INT.properties(&[OVERFLOW]).format("%lhs, %rhs{ overflow$overflowFlags} attr-dict : T");
const EXACT: Syntax = INT
    .properties(&[flag("isExact", Flags::EXACT)])
    .format("%lhs, %rhs{ exact$isExact} attr-dict : T");
const WIDENING: Syntax = INT.signature("lhs: T, rhs: T -> T, T where T: int-like");
pub(super) const UNARY_FLOAT: Syntax = Syntax::new("operand: T -> T where T: float-like")
    .properties(&[FAST_MATH])
    .format("%operand{ fastmath$fastmath} attr-dict : T");
pub(super) const FLOAT: Syntax = UNARY_FLOAT
    .signature("lhs: T, rhs: T -> T where T: float-like")
    .format("%lhs, %rhs{ fastmath$fastmath} attr-dict : T");

pub(super) const fn cast(signature: &'static str) -> Syntax {
    Syntax::new(signature).format("%in attr-dict : F to T")
}

const INT_CAST: Syntax = cast("in: F -> T where F: signless-like, T: signless-like");
const FLOAT_CAST: Syntax = cast("in: F -> T where F: float-like, T: float-like");
const TO_FLOAT: Syntax = cast("in: F -> T where F: signless-like, T: float-like");
const FROM_FLOAT: Syntax = cast("in: F -> T where F: float-like, T: signless-like");
const INDEX_CAST: Syntax = cast("in: F -> T where F: int-shaped, T: int-shaped");
const SCALING: Syntax =
    Syntax::new("in: F, scale: S -> T where F: float-like, S: float-like, T: float-like");

pub(super) static ROWS: &[Row] = &[
    Row::built_in(Add, "arith.addi", WRAPPING),
    Row::built_in(Sub, "arith.subi", WRAPPING),
    Row::built_in(Mul, "arith.muli", WRAPPING),
    Row::built_in(Shl, "arith.shli", WRAPPING),
    Row::built_in(UDiv, "arith.divui", EXACT),
    Row::built_in(SDiv, "arith.divsi", EXACT),
    Row::built_in(LShr, "arith.shrui", EXACT),
    Row::built_in(AShr, "arith.shrsi", EXACT),
    Row::built_in(URem, "arith.remui", INT),
    Row::built_in(SRem, "arith.remsi", INT),
    Row::built_in(CeilUDiv, "arith.ceildivui", INT),
    Row::built_in(CeilSDiv, "arith.ceildivsi", INT),
    Row::built_in(FloorSDiv, "arith.floordivsi", INT),
    Row::built_in(And, "arith.andi", INT),
    Row::built_in(Or, "arith.ori", INT),
    Row::built_in(Xor, "arith.xori", INT),
    Row::built_in(SMin, "arith.minsi", INT),
    Row::built_in(SMax, "arith.maxsi", INT),
    Row::built_in(UMin, "arith.minui", INT),
    Row::built_in(UMax, "arith.maxui", INT),
    Row::new("arith.mulsi_extended", WIDENING).traits(Traits::COMMUTATIVE),
    Row::new("arith.mului_extended", WIDENING).traits(Traits::COMMUTATIVE),
    Row::new(
        "arith.addui_extended",
        Syntax::new("lhs: T, rhs: T -> T, B where T: int-like, B: bool-like")
            .format("%lhs, %rhs attr-dict : T, B"),
    )
    .traits(Traits::COMMUTATIVE)
    .rule(|op| same_shape(op, op.result(0), op.result(1))),
    Row::built_in(FNeg, "arith.negf", UNARY_FLOAT),
    Row::built_in(FAdd, "arith.addf", FLOAT),
    Row::built_in(FSub, "arith.subf", FLOAT),
    Row::built_in(FMul, "arith.mulf", FLOAT),
    Row::built_in(FDiv, "arith.divf", FLOAT),
    Row::built_in(FRem, "arith.remf", FLOAT),
    Row::built_in(Minimum, "arith.minimumf", FLOAT),
    Row::built_in(Maximum, "arith.maximumf", FLOAT),
    Row::built_in(MinNum, "arith.minnumf", FLOAT),
    Row::built_in(MaxNum, "arith.maxnumf", FLOAT),
    Row::built_in(
        IntCompare,
        "arith.cmpi",
        Syntax::new("lhs: T, rhs: T -> bool(T) where T: int-like")
            .properties(&[predicate("predicate", Takes::Enum(Type::I64, INT_PREDICATES))])
            .format("$predicate, %lhs, %rhs attr-dict : T"),
    ),
    Row::built_in(
        FloatCompare,
        "arith.cmpf",
        Syntax::new("lhs: T, rhs: T -> bool(T) where T: float-like")
            .properties(&[
                predicate("predicate", Takes::Enum(Type::I64, &words(Predicate::FLOAT))),
                FAST_MATH,
            ])
            .format("$predicate, %lhs, %rhs{ fastmath$fastmath} attr-dict : T"),
    ),
    Row::built_in(
        Select,
        "arith.select",
        Syntax::new("condition: C, yes: T, no: T -> T where C: bool-like")
            .custom(read_select, print_select),
    )
    .rule(|op| same_shape(op, op.operand(0), op.result(0))),
    Row::built_in(ZExt, "arith.extui", INT_CAST).rule(|op| resizes(op, Ordering::Less)),
    Row::built_in(SExt, "arith.extsi", INT_CAST).rule(|op| resizes(op, Ordering::Less)),
    Row::built_in(
        Trunc,
        "arith.trunci",
        INT_CAST.properties(&[OVERFLOW]).format("%in{ overflow$overflowFlags} attr-dict : F to T"),
    )
    .rule(|op| resizes(op, Ordering::Greater)),
    Row::built_in(
        FloatExt,
        "arith.extf",
        FLOAT_CAST
            .properties(&[OPTIONAL_FAST_MATH])
            .format("%in{ fastmath$fastmath} attr-dict : F to T"),
    )
    .rule(|op| resizes(op, Ordering::Less)),
    Row::built_in(
        FloatTrunc,
        "arith.truncf",
        FLOAT_CAST
            .properties(&[ROUNDING, OPTIONAL_FAST_MATH])
            .format("%in{ $roundingmode}{ fastmath$fastmath} attr-dict : F to T"),
    )
    .rule(|op| resizes(op, Ordering::Greater)),
    Row::new(
        "arith.scaling_extf",
        SCALING
            .properties(&[OPTIONAL_FAST_MATH])
            .format("%in, %scale{ fastmath$fastmath} attr-dict : F, S to T"),
    )
    .rule(|op| resizes(op, Ordering::Less)),
    Row::new(
        "arith.scaling_truncf",
        SCALING
            .properties(&[ROUNDING, OPTIONAL_FAST_MATH])
            .format("%in, %scale{ $roundingmode}{ fastmath$fastmath} attr-dict : F, S to T"),
    )
    .rule(|op| resizes(op, Ordering::Greater)),
    Row::built_in(UnsignedToFloat, "arith.uitofp", TO_FLOAT).rule(keeps_shape),
    Row::built_in(SignedToFloat, "arith.sitofp", TO_FLOAT).rule(keeps_shape),
    Row::built_in(FloatToUnsigned, "arith.fptoui", FROM_FLOAT).rule(keeps_shape),
    Row::built_in(FloatToSigned, "arith.fptosi", FROM_FLOAT).rule(keeps_shape),
    Row::built_in(IndexCast, "arith.index_cast", INDEX_CAST).rule(casts_index),
    Row::built_in(IndexCastUnsigned, "arith.index_castui", INDEX_CAST).rule(casts_index),
    Row::built_in(
        Bitcast,
        "arith.bitcast",
        cast("in: F -> T where F: number-shaped, T: number-shaped"),
    )
    .rule(|op| resizes(op, Ordering::Equal)),
];

fn read_select(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    parser.each_operand(|operand| written.operands.push(operand))?;
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let first = parser.ty()?;
    let (condition, ty) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) };
    written.results.push(ty);
    parser.resolve_all(&written.operands, &[condition, ty, ty])
}

fn print_select(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    printer.write(" ");
    printer.values(&written.operands);
    printer.attributes(written);
    printer.write(" : ");
    let types = [printer.type_of(written.operands[0]), written.results[0]];
    printer.types(&types[usize::from(types[0] == Type::I1)..]);
    true
}

pub(super) fn same_shape(op: &Checked<'_, '_>, first: Type, second: Type) -> Check {
    let shape = |ty| Shaped::of(ty).map(|shaped| (shaped.container, shaped.shape));
    let [first_name, second_name] = [first, second].map(crate::type_name);
    op.require(
        shape(first) == shape(second),
        format_args!("needs `{first_name}` and `{second_name}` to have one shape"),
    )
}

fn keeps_shape(op: &Checked<'_, '_>) -> Check {
    same_shape(op, op.operand(0), op.result(0))
}

/// Checks that the width of the operand's elements compares to the result's like this.
fn resizes(op: &Checked<'_, '_>, order: Ordering) -> Check {
    let [from, to] = [op.operand(0), op.result(0)].map(|ty| types::width(types::element(ty)));
    let wanted = match order {
        Ordering::Less => "a wider type",
        Ordering::Equal => "a type of the same width",
        Ordering::Greater => "a narrower type",
    };
    op.require(from.cmp(&to) == order, format_args!("converts only to {wanted}"))
        .and_then(|()| keeps_shape(op))
}

pub(super) fn casts_index(op: &Checked<'_, '_>) -> Check {
    let [from, to] = [op.operand(0), op.result(0)].map(|ty| types::element(ty) == Type::INDEX);
    op.require(from != to, "converts only between `index` and an integer")
        .and_then(|()| keeps_shape(op))
}
