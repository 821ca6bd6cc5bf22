//! The constants of all dialects. Each is [`Opcode::Constant`] with its value as the operand.

use clave_ir::{
    Attr, AttrKind, Constant, ConstantKind, Int, Opcode, Spelling, Type, TypeKind, name,
};
use num_bigint::BigInt;

use crate::attributes::{self, as_symbol, verbatim, verbatim_text};
use crate::read::aggregate;
use crate::syntax::{Conversion, Property, Row, Syntax, Takes, Written};
use crate::types::{self, Sign, is_from_dialect, suits_llvm};
use crate::{Parser, Printer, Result};

const VALUE: &[Property] = &[Property::required("value", Takes::Any)];
const TYPE_ONLY: Syntax = Syntax::new("-> T where T: llvm").format("attr-dict : T");

const fn row(
    name: &'static str,
    syntax: Syntax,
    to_ir: fn(&mut Parser<'_>, &mut Written) -> Result<bool>,
) -> Row {
    Row::built_in(Opcode::Constant, name, syntax).conversion(Conversion { to_ir, from_ir })
}

pub(super) static ROWS: &[Row] = &[
    row(
        "arith.constant",
        Syntax::new("-> T").properties(VALUE).custom(read_typed, print_typed),
        typed_value,
    ),
    row(
        "index.constant",
        Syntax::new("-> index")
            .properties(&[Property::required("value", Takes::Int(Type::INDEX))])
            .format("attr-dict $value"),
        typed_value,
    ),
    row(
        "index.bool.constant",
        Syntax::new("-> i1")
            .properties(&[Property::required("value", Takes::Bool)])
            .format("attr-dict $value"),
        typed_value,
    ),
    row(
        "ub.poison",
        Syntax::new("-> T")
            .properties(&[Property::optional("value", Takes::Any)])
            .format("attr-dict{ <$value>} : T"),
        |parser, written| {
            let is_plain =
                written.get(name!("value")).is_none_or(|value| value == verbatim("#ub.poison"));
            Ok(is_plain && hold(parser, written, Constant::poison(written.results[0])))
        },
    ),
    row(
        "func.constant",
        Syntax::new("-> T where T: function")
            .properties(&[Property::required("value", Takes::Symbol)])
            .format("attr-dict $value : T"),
        |parser, written| Ok(address(parser, written, name!("value"))),
    ),
    row(
        "llvm.mlir.addressof",
        Syntax::new("-> T where T: pointer")
            .properties(&[Property::required("global_name", Takes::Symbol)])
            .format("$global_name attr-dict : T"),
        |parser, written| Ok(address(parser, written, name!("global_name"))),
    ),
    row(
        "llvm.mlir.constant",
        Syntax::new("-> T").properties(VALUE).format("($value) attr-dict : T"),
        llvm_value,
    ),
    row("llvm.mlir.undef", TYPE_ONLY, |parser, written| {
        Ok(hold(parser, written, Constant::undef(written.results[0])))
    }),
    row("llvm.mlir.poison", TYPE_ONLY, |parser, written| {
        Ok(hold(parser, written, Constant::poison(written.results[0])))
    }),
    row("llvm.mlir.zero", TYPE_ONLY, |parser, written| {
        // The marker keeps a zero number apart from an `llvm.mlir.constant`.
        written.operator = written.operator.with_attribute(zero_key(), Attr::UNIT);
        Ok(hold(parser, written, Constant::zero(written.results[0])))
    }),
    Row::new("llvm.mlir.none", TYPE_ONLY),
];

fn zero_key() -> clave_ir::Name {
    name!("$zero")
}

/// Reads the rest of an `arith.constant` if it is a plain number, which most are. That interns
/// nothing.
#[inline]
pub(crate) fn read_number(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    if !parser.at_number() {
        return Ok(false);
    }
    let before = parser.scanner.clone();
    let number = parser.number()?;
    let ty = if parser.eat(":") { parser.ty()? } else { number.default_type() };
    let Some(constant) = number.constant(ty)? else {
        parser.scanner = before;
        return Ok(false);
    };
    written.operands.push(parser.constant(constant));
    written.results.push(ty);
    Ok(true)
}

/// The counterpart of [`read_number`].
#[inline]
pub(crate) fn print_number(printer: &mut Printer<'_>, written: &Written) -> bool {
    let is_plain = written.operator == Opcode::Constant.into()
        && !printer.item.options.generic
        && !printer.prefers_llvm();
    if !is_plain {
        return false;
    }
    let constant = printer.as_constant(written.operands[0]);
    let Some(number) = constant.filter(|constant| is_number(constant)).cloned() else {
        return false;
    };
    printer.write("arith.constant ");
    printer.constant(&number);
    true
}

fn is_number(constant: &Constant) -> bool {
    matches!(constant.kind, ConstantKind::Int(_) | ConstantKind::Float(_))
}

/// Whether an attribute can hold `constant`: it is a number, or a vector of numbers.
pub(crate) fn is_literal(constant: &Constant) -> bool {
    match &constant.kind {
        _ if !constant.ty.is_vector() => is_number(constant),
        ConstantKind::Zero => is_number(&Constant::zero(constant.ty.scalar())),
        ConstantKind::Splat(lane) => is_number(lane),
        ConstantKind::Aggregate(lanes) => lanes.iter().all(is_number),
        _ => false,
    }
}

fn read_typed(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    parser.optional_dictionary(&mut written.attributes)?;
    let start = parser.position();
    let value = parser.attribute()?;
    written.results.push(
        attributes::type_of(value)
            .ok_or_else(|| parser.error_from(start, "expected a value with a type"))?,
    );
    written.set(name!("value"), value);
    Ok(())
}

fn print_typed(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let value = written.take(name!("value"));
    printer.attributes(written);
    printer.write(" ");
    if let Some(value) = value {
        printer.attribute(value);
    }
    true
}

fn hold(parser: &mut Parser<'_>, written: &mut Written, constant: Constant) -> bool {
    written.take(name!("value"));
    written.operands.push(parser.constant(constant));
    true
}

fn address(parser: &mut Parser<'_>, written: &mut Written, property: clave_ir::Name) -> bool {
    let symbol = written.take(property).and_then(as_symbol).expect("the property was checked");
    written.operands.push(parser.address(symbol, written.results[0]));
    true
}

fn typed_value(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    let value = written.get(name!("value")).expect("the property was checked");
    let ty = written.results[0];
    if attributes::type_of(value) != Some(ty) {
        return Err(parser.op_error(format_args!(
            "needs a value of its result's type, `{}`",
            crate::type_name(ty)
        )));
    }
    if matches!(types::integer(ty), Some((Sign::Signed | Sign::Unsigned, _))) {
        return Err(parser.op_error("needs an integer type without a sign"));
    }
    if !types::is_number(ty) && types::Shaped::of(ty).is_none() {
        return Err(parser.op_error("needs a number, or the elements of a vector or tensor"));
    }
    let is_scalable = matches!(ty.kind(), TypeKind::Vector { scalable: true, .. });
    if is_scalable
        && attributes::elements(value)
            .is_some_and(|lanes| lanes.iter().any(|lane| *lane != lanes[0]))
    {
        return Err(parser.op_error("needs one value for all lanes of a scalable vector"));
    }
    let known = match value.as_constant() {
        Some(constant) => Some(constant.clone()),
        None if ty.is_vector() => aggregate(value, ty),
        None => None,
    };
    Ok(hold(parser, written, known.unwrap_or(Constant { ty, kind: ConstantKind::Other(value) })))
}

/// The text's own value is kept beside the constant, since it may have another type.
fn llvm_value(parser: &mut Parser<'_>, written: &mut Written) -> Result<bool> {
    let value = written.get(name!("value")).expect("the property was checked");
    let ty = written.results[0];
    let is_int = value.as_constant().is_some_and(|constant| constant.as_int().is_some());
    if is_int && types::integer(ty).is_none() && ty != Type::INDEX {
        return Err(parser.op_error("needs an integer type for an integer"));
    }
    let float = value
        .as_constant()
        .map(|constant| constant.ty)
        .filter(|float| float.float_kind().is_some());
    let is_held =
        |float| float == ty.scalar() || ty.is_int() && types::width(ty) == types::width(float);
    if !float.is_none_or(is_held) {
        return Err(parser.op_error("needs a float of its result's type"));
    }
    let constant = llvm_constant(value, ty);
    if value.as_constant() == Some(&constant) {
        written.take(name!("value"));
    }
    written.operands.push(parser.constant(constant));
    Ok(true)
}

/// The constant of type `ty` that the `llvm` dialect means by `value`.
pub(super) fn llvm_constant(value: Attr, ty: Type) -> Constant {
    let known = match (value.kind(), ty.kind()) {
        (AttrKind::Constant(constant), _) if constant.ty == ty => Some(constant.clone()),
        (AttrKind::Constant(constant), TypeKind::Int(width)) => match &constant.kind {
            ConstantKind::Int(int) if int.width() > 1 => Some(int.resize_signed(width)),
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                Some(bits.resize_unsigned(width))
            }
            _ => None,
        }
        .map(|int| Constant::int(ty, int)),
        (AttrKind::List(members), _) if Some(members.len() as u64) == ty.member_count() => {
            let member = |(&member, index)| Some(llvm_constant(member, ty.member(index)?));
            let members = members.iter().zip(0..).map(member).collect::<Option<_>>();
            members.map(|members| Constant { ty, kind: ConstantKind::Aggregate(members) })
        }
        (AttrKind::Symbol(symbol), TypeKind::Pointer(_)) => {
            Some(Constant { ty, kind: ConstantKind::Symbol(symbol) })
        }
        (_, TypeKind::Int(width)) if let Some(number) = integer_with_sign(value) => {
            Some(Constant::int(ty, Int::from_big(width, &number)))
        }
        (AttrKind::String(text), _) if ty == Type::array(Type::I8, text.bytes().len() as u64) => {
            Some(Constant { ty, kind: ConstantKind::Bytes(text.bytes().into()) })
        }
        _ if verbatim_text(value) == Some(b"#llvm.zero") => Some(Constant::zero(ty)),
        _ if verbatim_text(value) == Some(b"#llvm.undef") => Some(Constant::undef(ty)),
        _ if verbatim_text(value) == Some(b"#llvm.poison") => Some(Constant::poison(ty)),
        _ => aggregate(value, ty),
    };
    known.unwrap_or(Constant { ty, kind: ConstantKind::Other(value) })
}

/// The value of an attribute such as `254 : ui8`, which is held as text.
fn integer_with_sign(value: Attr) -> Option<BigInt> {
    let (text, ty) = attributes::as_typed(value)?;
    types::integer(ty)?;
    let text = text.as_name()?.bytes();
    match text.strip_prefix(b"0x") {
        Some(digits) => BigInt::parse_bytes(digits, 16),
        None => BigInt::parse_bytes(text, 10),
    }
}

/// The attribute that stands for `constant`, if one can.
pub(super) fn attribute(constant: &Constant) -> Option<Attr> {
    match &constant.kind {
        ConstantKind::Other(attr) => Some(*attr),
        ConstantKind::Bytes(bytes) => Some(Attr::string(bytes)),
        ConstantKind::Symbol(symbol) => Some((*symbol).into()),
        _ => is_literal(constant).then(|| constant.into()),
    }
}

/// Which operation writes the constant.
pub(super) fn spelling(printer: &Printer<'_>, written: &Written) -> Option<&'static str> {
    let constant = printer.as_constant(written.operands[0])?;
    let asked = written.operator.spelling;
    let is_llvm = asked == Spelling::Llvm || printer.prefers_llvm() && suits_llvm(constant.ty);
    Some(match constant.kind {
        _ if written.operator.attributes.has(zero_key()) => "llvm.mlir.zero",
        _ if asked == Spelling::Llvm && written.get(name!("value")).is_some() => {
            "llvm.mlir.constant"
        }
        _ if is_address(constant) => {
            if constant.ty.is_pointer() {
                "llvm.mlir.addressof"
            } else {
                "func.constant"
            }
        }
        ConstantKind::Poison if is_llvm => "llvm.mlir.poison",
        ConstantKind::Undef if suits_llvm(constant.ty) => "llvm.mlir.undef",
        ConstantKind::Undef if constant.ty.scalar() == Type::INDEX => "arith.constant",
        ConstantKind::Poison | ConstantKind::Undef => "ub.poison",
        ConstantKind::Zero if is_llvm || !is_literal(constant) => "llvm.mlir.zero",
        ConstantKind::Other(attr) if attributes::type_of(attr) != Some(constant.ty) => {
            "llvm.mlir.constant"
        }
        _ if is_llvm || is_from_dialect(constant.ty) => "llvm.mlir.constant",
        _ if asked == Spelling::Index && constant.ty == Type::INDEX => "index.constant",
        _ if asked == Spelling::Index && constant.ty == Type::I1 => "index.bool.constant",
        _ => "arith.constant",
    })
}

fn is_address(constant: &Constant) -> bool {
    super::func::symbol_of(constant).is_some()
}

fn from_ir(printer: &mut Printer<'_>, written: &mut Written) {
    let name = spelling(printer, written);
    let Some(constant) = written.operands.pop().and_then(|operand| printer.as_constant(operand))
    else {
        return;
    };
    let property = match name {
        Some("llvm.mlir.addressof") => name!("global_name"),
        Some("llvm.mlir.zero" | "llvm.mlir.undef" | "llvm.mlir.poison") => return,
        Some("ub.poison") if printer.item.options.generic => {
            return written.set(name!("value"), verbatim("#ub.poison"));
        }
        Some("ub.poison") => return,
        _ => name!("value"),
    };
    // Any value can stand for `undef`.
    let value = if constant.is_undefined() {
        attribute(&Constant::zero(constant.ty))
    } else {
        attribute(constant)
    };
    match written.get(property).or(value) {
        Some(value) => written.set(property, value),
        None => printer.fail("MLIR cannot write this constant".into()),
    }
}
