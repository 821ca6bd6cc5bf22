//! How the dialect is written in MLIR's text.
//!
//! All operations share one form, in which the result types are left out where they follow from the
//! rest: `own.name immutable %operands[index] of layout destructor @function, ^successors : types
//! -> results`.

use clave_generics::{print_term, read_term};
use clave_ir::verify::counted;
use clave_ir::{Attr, Attributes, Constant, Type};
use clave_mlir::{Parser, Printer, Property, Result, Syntax, Takes, TypeSyntax, Written};

use crate::ops::result_types;
use crate::types::{Fields, is_storable};
use crate::{OwnOp, OwnType, key};

/// The most parts that a type may have when its aliases are written out.
const LARGEST_TYPE: usize = 4096;

const INDEX: Property = Property::required("index", Takes::Int(Type::I64));
const ALLOC: &[Property] = &[Property::optional("destructor", Takes::Any)];
const FIELD: &[Property] = &[
    INDEX,
    Property::required("layout", Takes::Type),
    Property::optional("immutable", Takes::Unit),
];

pub(crate) const fn syntax(sort: OwnOp) -> Syntax {
    let common = Syntax::new("operands*: T -> *R").custom(read, print);
    match sort {
        OwnOp::Alloc => common.properties(ALLOC),
        OwnOp::Extract => common.properties(&[INDEX]),
        OwnOp::Field => common.properties(FIELD),
        OwnOp::Switch => common.signature("optional: T -> R").successors(2),
        _ => common,
    }
}

fn read(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let sort = sort_of(written);
    if sort == OwnOp::Field && parser.eat("immutable") {
        written.set(key::immutable(), Attr::UNIT);
    }
    match sort {
        OwnOp::None => {}
        OwnOp::Alloc | OwnOp::Tuple => written.operands.extend(parser.operands_in("(", ")")?),
        _ => written.operands.push(parser.operand()?),
    }
    read_details(parser, written, sort)?;
    parser.optional_dictionary(&mut written.attributes)?;
    if sort == OwnOp::None {
        parser.expect(":")?;
        written.results.push(parser.ty()?);
        return Ok(());
    }
    let mut types = Fields::new();
    if !written.operands.is_empty() {
        parser.expect(":")?;
        types.extend(parser.types()?);
    }
    parser.resolve_all(&written.operands, &types)?;
    if parser.eat("->") {
        written.results.extend(parser.result_types()?);
        return Ok(());
    }
    let results = result_types(sort, Attributes::new(&written.properties), &types);
    written.results.extend(results.map_err(|misfit| parser.op_error(misfit))?);
    Ok(())
}

/// Reads what stands between the first operands and the attributes.
fn read_details(parser: &mut Parser<'_>, written: &mut Written, sort: OwnOp) -> Result<()> {
    match sort {
        OwnOp::Alloc if parser.eat("destructor") => {
            written.set(key::destructor(), read_term(parser)?)
        }
        OwnOp::Store | OwnOp::StoreInit | OwnOp::StoreAssign => {
            parser.expect(",")?;
            written.operands.push(parser.operand()?);
        }
        OwnOp::Switch => {
            for _ in 0..2 {
                parser.expect(",")?;
                written.successors.push(parser.successor()?);
            }
        }
        OwnOp::Extract | OwnOp::Field => {
            parser.expect("[")?;
            written.set(key::index(), &Constant::integer(Type::I64, parser.integer()?));
            parser.expect("]")?;
        }
        _ => {}
    }
    if sort == OwnOp::Field {
        parser.expect("of")?;
        written.set(key::layout(), parser.ty()?);
    }
    Ok(())
}

fn print(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let sort = sort_of(written);
    let types = printer.types_of(&written.operands);
    let Ok(inferred) = result_types(sort, Attributes::new(&written.properties), &types) else {
        return false;
    };
    if written.take(key::immutable()).is_some() {
        printer.write(" immutable");
    }
    let (open, close) = match sort {
        OwnOp::None => ("", ""),
        OwnOp::Alloc | OwnOp::Tuple => ("(", ")"),
        _ => (" ", ""),
    };
    printer.list(open, &written.operands, close, |printer, &operand| printer.value(operand));
    if let Some(index) = written.take(key::index()).and_then(Attr::as_int) {
        printer.list("[", [index], "]", |printer, index| printer.integer(index));
    }
    for (keyword, key) in [(" of ", key::layout()), (" destructor ", key::destructor())] {
        if let Some(value) = written.take(key) {
            printer.write(keyword);
            print_term(printer, value);
        }
    }
    for successor in &written.successors {
        printer.write(", ");
        printer.successor(successor);
    }
    printer.attributes(written);
    let stated = if sort == OwnOp::None { &written.results[..] } else { &types };
    if !stated.is_empty() {
        printer.write(" : ");
        printer.types(stated);
    }
    if sort != OwnOp::None && inferred[..] != written.results {
        printer.optional_results(&written.results);
    }
    true
}

fn sort_of(written: &Written) -> OwnOp {
    *written.operator.opcode.interface().expect("only the dialect's operations have its syntax")
}

macro_rules! type_syntax {
    ($($constant:ident $word:literal $wanted:literal;)*) => {$(
        pub(crate) static $constant: TypeSyntax =
            TypeSyntax { name: concat!("own.", $word), check: |parameters| check_type($word, $wanted, parameters) };
    )*};
}

type_syntax! {
    REF "ref" "no parameters";
    TUPLE "tuple" "only types";
    OPTIONAL "optional" "one type";
    GUARANTEED "guaranteed" "one type";
    UNOWNED "unowned" "one type";
    ADDRESS "address" "one type";
}

fn check_type(word: &str, wanted: &str, parameters: &[Attr]) -> std::result::Result<(), String> {
    let types: Option<Fields> = parameters.iter().map(|parameter| parameter.as_type()).collect();
    let ty = types.and_then(|types| OwnType::named(word.as_bytes(), types));
    let ty = ty.ok_or_else(|| format!("`!own.{word}` takes {wanted}"))?;
    if !ty.parameters().iter().all(|&inner| is_storable(inner)) {
        return Err(format!(
            "`!own.{word}` cannot hold an address, or a type that is guaranteed or unowned"
        ));
    }
    let mut pending = ty.parameters().to_vec();
    let mut size = 0;
    while let Some(part) = pending.pop() {
        size += 1;
        if size + pending.len() > LARGEST_TYPE {
            return Err(format!("this type has more than {}", counted(LARGEST_TYPE, "part")));
        }
        pending.extend(OwnType::of(part).iter().flat_map(OwnType::parameters));
    }
    Ok(())
}
