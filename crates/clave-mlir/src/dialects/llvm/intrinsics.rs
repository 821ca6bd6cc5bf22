//! The intrinsics of the `llvm` dialect, but for those on vectors.

use clave_ir::Opcode::*;
use clave_ir::{Effects, Flags, Traits, Type, name};

use super::calls::MIRRORED_CALL;
use super::{FAST_MATH, kept};
use crate::syntax::{Home, Property, Row, Syntax, Takes, Written};
use crate::{Parser, Printer, Result};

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
const COMPARISON: Syntax = INT_2.signature("a: T, b: T -> R where T: llvm-int, R: llvm-int");
const FLOAT_PAIR: Syntax = FLOAT_1.signature("a: T -> R where T: llvm-float, R: llvm");

/// A property that is an argument of the intrinsic.
pub(super) const fn immediate(name: &'static str, ty: Type) -> Property {
    Property::required(name, Takes::Int(ty))
}

/// The properties of an intrinsic that accesses memory, and these.
macro_rules! access {
    ($($own:expr),*) => {
        properties![$($own),*; "access_groups" "alias_scopes" "noalias_scopes" "tbaa" "res_attrs"]
    };
}

const ARGUMENTS: Property = kept("arg_attrs");
const VOLATILE: Property = Property::required("isVolatile", Takes::Bool);
pub(super) const ACCESS_PROPERTIES: &[Property] = access![ARGUMENTS];
const FIXED_LENGTH: &[Property] =
    access![ARGUMENTS, VOLATILE, Property::required("len", Takes::Any)];
const SIZE: &[Property] = &[immediate("size", Type::I64)];
const VARIABLE: &[Property] = &[Property::required("varInfo", Takes::Any), kept("locationExpr")];

const ON_POINTER: Syntax =
    Syntax::new("pointer: P where P: pointer").format("%pointer attr-dict : P");
const COPY: Syntax =
    Syntax::new("target: P, source: Q, length: L where P: pointer, Q: pointer, L: signless")
        .properties(access![ARGUMENTS, VOLATILE]);
const DESCRIPTION: Syntax =
    Syntax::new("value: T").properties(VARIABLE).custom(read_description, print_description);

/// An intrinsic of which the passes must assume the worst.
const fn opaque(name: &'static str, syntax: Syntax) -> Row {
    Row::new(name, syntax).effects(Effects::WORST).traits(Traits::UNIQUE)
}

/// An opaque intrinsic that has attachments, or attributes on its arguments.
pub(super) const fn annotated(name: &'static str, syntax: Syntax) -> Row {
    opaque(name, syntax).conversion(MIRRORED_CALL)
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
    Row::new("llvm.intr.scmp", COMPARISON),
    Row::new("llvm.intr.ucmp", COMPARISON),
    Row::new("llvm.intr.frexp", FLOAT_PAIR),
    Row::new("llvm.intr.sincos", FLOAT_PAIR),
    Row::new(
        "llvm.intr.is.fpclass",
        Syntax::new("a: T -> bool(T) where T: llvm-float")
            .properties(&[immediate("bit", Type::I32)]),
    ),
    Row::new("llvm.intr.is.constant", Syntax::new("a: T -> i1 where T: llvm")),
    Row::new(
        "llvm.intr.ptrmask",
        Syntax::new("a: P, b: M -> P where P: llvm-pointer, M: llvm-int")
            .format("%a, %b attr-dict : functional"),
    ),
    Row::new(
        "llvm.intr.expect.with.probability",
        INT_2
            .properties(&[Property::required("prob", Takes::Int(Type::F64))])
            .format("%a, %b, $prob attr-dict : T"),
    ),
    Row::new("llvm.intr.expect", INT_2.format("%a, %b attr-dict : T")),
    annotated("llvm.intr.memcpy", COPY),
    annotated("llvm.intr.memmove", COPY),
    annotated(
        "llvm.intr.memset",
        COPY.signature("target: P, byte: i8, length: L where P: pointer, L: signless"),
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
    opaque(
        "llvm.intr.ubsantrap",
        Syntax::new("")
            .properties(&[immediate("failureKind", Type::I8)])
            .custom(read_trap, |_, _| false),
    ),
    annotated(
        "llvm.intr.memcpy.inline",
        Syntax::new("target: P, source: Q where P: pointer, Q: pointer").properties(FIXED_LENGTH),
    ),
    annotated(
        "llvm.intr.memset.inline",
        Syntax::new("target: P, byte: i8 where P: pointer").properties(FIXED_LENGTH),
    ),
    opaque(
        "llvm.intr.prefetch",
        Syntax::new("address: P where P: pointer").properties(&[
            immediate("rw", Type::I32),
            immediate("hint", Type::I32),
            immediate("cache", Type::I32),
        ]),
    ),
    opaque(
        "llvm.intr.invariant.start",
        Syntax::new("pointer: P -> ptr where P: pointer")
            .properties(SIZE)
            .format("$size, %pointer attr-dict : P"),
    ),
    opaque(
        "llvm.intr.invariant.end",
        Syntax::new("start: ptr, pointer: P where P: pointer")
            .properties(SIZE)
            .format("%start, $size, %pointer attr-dict : P"),
    ),
    opaque(
        "llvm.intr.launder.invariant.group",
        ON_POINTER.signature("pointer: P -> P where P: pointer"),
    ),
    opaque(
        "llvm.intr.strip.invariant.group",
        ON_POINTER.signature("pointer: P -> P where P: pointer"),
    ),
    opaque("llvm.intr.threadlocal.address", Syntax::new("global: P -> P where P: pointer")),
    opaque(
        "llvm.intr.eh.typeid.for",
        Syntax::new("type: P -> i32 where P: pointer").format("%type attr-dict : functional"),
    ),
    opaque(
        "llvm.intr.experimental.noalias.scope.decl",
        Syntax::new("")
            .properties(&[Property::required("scope", Takes::Any)])
            .format("$scope attr-dict"),
    ),
    Row::new("llvm.intr.dbg.declare", DESCRIPTION).effects(Effects::WRITE),
    Row::new("llvm.intr.dbg.value", DESCRIPTION).effects(Effects::WRITE),
    Row::new(
        "llvm.intr.dbg.label",
        Syntax::new("")
            .properties(&[Property::required("label", Takes::Any)])
            .format("$label attr-dict"),
    )
    .effects(Effects::WRITE),
];

fn read_trap(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    parser.angled(|parser| parser.dictionary(&mut written.properties))?;
    parser.optional_dictionary(&mut written.attributes)
}

/// Reads `#variable #expression = %value : type`.
fn read_description(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.set(name!("varInfo"), parser.attribute()?);
    if !parser.is_at("=") {
        written.set(name!("locationExpr"), parser.attribute()?);
    }
    parser.expect("=")?;
    written.operands.push(parser.operand()?);
    parser.expect(":")?;
    let ty = parser.ty()?;
    parser.resolve(written.operands[0], ty)?;
    parser.optional_dictionary(&mut written.attributes)
}

fn print_description(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    for name in [name!("varInfo"), name!("locationExpr")] {
        if let Some(attr) = written.take(name) {
            printer.write(" ");
            printer.attribute(attr);
        }
    }
    printer.write(" = ");
    printer.value(written.operands[0]);
    printer.write(" : ");
    printer.value_type(written.operands[0]);
    printer.attributes(written);
    true
}
