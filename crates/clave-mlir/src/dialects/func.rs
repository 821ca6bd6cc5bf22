//! The `builtin` and `func` dialects.

use clave_ir::format::Hole;
use clave_ir::{Attr, Constant, ConstantKind, Opcode, Spelling, Symbol, Type, key, name};

use super::mirror::{mirror_function, mirror_hints};
use crate::attributes::{as_symbol, symbol_name_key};
use crate::read::llvm_function_type;
use crate::syntax::{Conversion, FUNCTION_PROPERTIES, Property, Row, Syntax, Takes, Written};
use crate::{Parser, Printer, RegionStyle, Result, Types};

pub(super) const RETURN: Syntax = Syntax::new("values*: V").format("attr-dict{ %values : V}");
const ARGUMENT_ATTRIBUTES: Property = FUNCTION_PROPERTIES[3];
const RESULT_ATTRIBUTES: Property = FUNCTION_PROPERTIES[4];
const NO_INLINE: Property = FUNCTION_PROPERTIES[5];

pub(super) static ROWS: &[Row] = &[
    Row::built_in(
        Opcode::Module,
        "builtin.module",
        Syntax::new("")
            .properties(&[
                Property::optional("sym_name", Takes::SymbolName),
                Property::optional("sym_visibility", Takes::String),
            ])
            .regions(1)
            .custom(read_module, print_module),
    ),
    Row::new(
        "builtin.unrealized_conversion_cast",
        Syntax::new("inputs*: I -> *R").format("{ %inputs : I} to R attr-dict"),
    )
    .rule(|op| op.require(!op.result_types().is_empty(), "needs at least one result")),
    Row::built_in(Opcode::Function, "func.func", Syntax::FUNCTION).conversion(Conversion {
        to_ir: |_, written| {
            mirror_function(written);
            Ok(true)
        },
        from_ir: function_from_ir,
    }),
    Row::built_in(Opcode::Return, "func.return", RETURN),
    Row::built_in(
        Opcode::Call,
        "func.call",
        Syntax::new("arguments*: A -> *R")
            .properties(&[
                Property::required("callee", Takes::Symbol),
                ARGUMENT_ATTRIBUTES,
                RESULT_ATTRIBUTES,
                NO_INLINE,
            ])
            .format("$callee(%arguments) attr-dict : functional"),
    )
    .conversion(Conversion {
        to_ir: |parser, written| {
            call_to_ir(parser, written);
            Ok(true)
        },
        from_ir: call_from_ir,
    }),
    Row::built_in(
        Opcode::Call,
        "func.call_indirect",
        Syntax::new("callee: F, arguments*: A -> *R where F: function")
            .properties(&[ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES])
            .custom(read_indirect_call, print_indirect_call),
    )
    .conversion(Conversion {
        to_ir: |parser, written| {
            written.operator.subject = parser.type_of(written.operands[0]);
            Ok(true)
        },
        from_ir: |_, _| {},
    }),
];

fn read_module(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    if parser.peek() == b'@' {
        written.set(symbol_name_key(), Takes::SymbolName.read(parser)?);
    }
    parser.keyword_dictionary(&mut written.attributes)?;
    let mut blocks = parser.module_region()?;
    parser.ensure_block(&mut blocks);
    written.regions.push(blocks);
    Ok(())
}

fn print_module(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    if let Some(name) = written.take(symbol_name_key()) {
        printer.write(" ");
        printer.symbol_name(name);
    }
    printer.keyword_attributes(written);
    printer.write(" ");
    printer.region(&written.regions[0], RegionStyle::NAMED_ARGUMENTS);
    true
}

/// A function that a pass has made says whether it is private only by its linkage.
fn function_from_ir(_: &mut Printer<'_>, written: &mut Written) {
    let linkage = written.operator.attributes.get(key::LINKAGE).and_then(Attr::as_name);
    let is_local = linkage
        .and_then(|word| clave_ir::Linkage::from_word(word.bytes()))
        .is_some_and(|linkage| linkage.is_local());
    if (is_local || written.regions[0].is_empty()) && written.get(name!("sym_visibility")).is_none()
    {
        written.set(name!("sym_visibility"), Attr::string("private"));
    }
}

/// Makes a direct callee the first operand, and gives the call its signature.
pub(super) fn call_to_ir(parser: &mut Parser<'_>, written: &mut Written) {
    if let Some(callee) = written.take(name!("callee")).and_then(as_symbol) {
        written.operands.insert(0, parser.address(callee, Type::PTR));
    }
    let parameters: Types =
        written.operands.iter().skip(1).map(|&argument| parser.type_of(argument)).collect();
    written.operator.subject = Type::function(&parameters, &written.results, false);
    if !written.properties.is_empty() {
        mirror_hints(written);
    }
}

pub(super) fn call_from_ir(printer: &mut Printer<'_>, written: &mut Written) {
    if let Some(callee) = direct_callee(printer, written) {
        // A pass may call an intrinsic or the C library without declaring it.
        if printer.item.trace.is_some() && callee.tag() == 0 {
            let signature = written.operator.subject;
            let is_llvm = written.operator.spelling == Spelling::Llvm || signature.is_variadic();
            printer.hole(Hole::Callee(
                callee,
                if is_llvm { llvm_function_type(signature) } else { signature },
            ));
        }
        written.operands.remove(0);
        written.set(name!("callee"), callee);
    }
}

/// The symbol whose address `constant` is, whether or not the passes may know.
pub(super) fn symbol_of(constant: &Constant) -> Option<Symbol> {
    if let ConstantKind::Other(attr) = constant.kind {
        as_symbol(attr)
    } else {
        constant.as_symbol()
    }
}

/// The callee, if the call can be written as a direct one. Folding may have put any symbol in its
/// place.
fn direct_callee(printer: &Printer<'_>, written: &Written) -> Option<Symbol> {
    let constant = printer.as_constant(written.operands[0])?;
    let is_suspect = printer.item.trace.is_some() && written.operator.spelling == Spelling::Llvm;

    let fits = |callee: clave_ir::Declaration| {
        callee.operator.subject == written.operator.subject
            || !callee.is_function() && callee.operator.opcode != Opcode::Global
    };
    if is_suspect
        && let Some(symbol) = constant.as_symbol()
        && let Some(callee) = printer.item.declarations.declaration(symbol)
        && !fits(callee)
    {
        return None;
    }
    symbol_of(constant)
}

pub(super) fn call_spelling(printer: &Printer<'_>, written: &Written) -> &'static str {
    match direct_callee(printer, written) {
        _ if written.operator.spelling == Spelling::Llvm
            || written.operator.subject.is_variadic() =>
        {
            "llvm.call"
        }
        Some(_) => "func.call",
        None if printer.type_of(written.operands[0]).is_pointer() => "llvm.call",
        None => "func.call_indirect",
    }
}

fn read_indirect_call(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let callee = parser.operand()?;
    let arguments = parser.operands_in("(", ")")?;
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let (parameters, results) = parser.signature()?;
    parser.resolve(callee, Type::function(&parameters, &results, false))?;
    written.operands.extend([callee].iter().chain(&arguments));
    written.results.extend(results);
    parser.resolve_all(&arguments, &parameters)
}

fn print_indirect_call(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    printer.write(" ");
    printer.value(written.operands[0]);
    printer.list("(", &written.operands[1..], ")", |printer, &argument| printer.value(argument));
    printer.attributes(written);
    printer.write(" : ");
    printer.value_type(written.operands[0]);
    true
}
