//! The `scf` dialect.

mod parallel;

use clave_ir::{Flags, Opcode, Type, name};
pub(super) use parallel::ROWS as PARALLEL_ROWS;

use super::arith::flag;
use super::func::RETURN;
use crate::attributes::{int_array, ints};
use crate::syntax::{Blocks, Property, Row, Syntax, Takes, Written};
use crate::{Argument, Parser, Printer, RegionStyle, Result, ValueName};

pub(super) static ROWS: &[Row] = &[
    Row::built_in(Opcode::Yield, "scf.yield", RETURN),
    Row::built_in(
        Opcode::Condition,
        "scf.condition",
        Syntax::new("condition: i1, values*: V").format("(%condition) attr-dict{ %values : V}"),
    ),
    Row::built_in(
        Opcode::If,
        "scf.if",
        Syntax::new("condition: i1 -> *R").regions(2).custom(read_if, print_if),
    ),
    Row::built_in(
        Opcode::For,
        "scf.for",
        Syntax::new("lower: T, upper: T, step: T, initial*: V -> *V where T: int")
            .properties(&[flag("unsignedCmp", Flags::UNSIGNED)])
            .regions(1)
            .custom(read_for, print_for),
    ),
    Row::built_in(
        Opcode::While,
        "scf.while",
        Syntax::new("initial*: V -> *R").regions(2).custom(read_while, print_while),
    ),
    Row::built_in(
        Opcode::ExecuteRegion,
        "scf.execute_region",
        Syntax::new("-> *R")
            .properties(&[Property::optional("no_inline", Takes::Unit)])
            .regions(1)
            .format("arrow(R){ no_inline$no_inline} region attr-dict"),
    ),
    Row::built_in(
        Opcode::IndexSwitch,
        "scf.index_switch",
        Syntax::new("value: index -> *R")
            .properties(&[Property::required("cases", Takes::Ints(Type::I64))])
            .regions(Syntax::ANY)
            .custom(read_index_switch, print_index_switch),
    )
    .conversion(super::cf::INDEX_CASES),
];

/// Reads a region that yields.
fn yielding<'a>(parser: &mut Parser<'a>, arguments: &[Argument<'a>]) -> Result<Blocks> {
    let mut blocks = parser.region(arguments)?;
    parser.ensure_terminator(&mut blocks, Opcode::Yield);
    Ok(blocks)
}

fn read_if(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.push(parser.operand()?);
    parser.resolve(written.operands[0], Type::I1)?;
    written.results.extend(parser.optional_results()?);
    written.regions.push(yielding(parser, &[])?);
    written.regions.push(if parser.eat("else") { yielding(parser, &[])? } else { Blocks::new() });
    parser.optional_dictionary(&mut written.attributes)
}

fn print_if(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    printer.write(" ");
    printer.value(written.operands[0]);
    printer.optional_results(&written.results);
    for (blocks, before) in
        written.regions.iter().zip([" ", " else "]).filter(|(blocks, _)| !blocks.is_empty())
    {
        printer.write(before);
        printer.region(blocks, RegionStyle::NAMED_ARGUMENTS.without(Opcode::Yield));
    }
    printer.attributes(written);
    true
}

fn typed<'a>(names: Vec<ValueName<'a>>, types: &[Type]) -> impl Iterator<Item = Argument<'a>> {
    names.into_iter().zip(types).map(|(name, &ty)| Argument::new(name, ty))
}

fn read_for(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operator.flags.set(Flags::UNSIGNED, parser.eat("unsigned"));
    let counter = parser.value_name()?;
    for before in ["=", "to", "step"] {
        parser.expect(before)?;
        written.operands.push(parser.operand()?);
    }
    let (mut names, mut initial) = Default::default();
    if parser.eat("iter_args") {
        (names, initial) = parser.assignments()?;
        parser.expect("->")?;
        written.results.extend(parser.result_types()?);
    }
    let ty = if parser.eat(":") { parser.ty()? } else { Type::INDEX };
    parser.resolve_all(&written.operands, &[ty; 3])?;
    parser.resolve_all(&initial, &written.results)?;
    written.operands.extend(initial);
    let arguments: Vec<_> =
        [Argument::new(counter, ty)].into_iter().chain(typed(names, &written.results)).collect();
    written.regions.push(yielding(parser, &arguments)?);
    parser.optional_dictionary(&mut written.attributes)
}

fn print_for(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let Some((&counter, carried)) = printer.entry_arguments(&written.regions[0]).split_first()
    else {
        return false;
    };
    printer.write(if written.take(name!("unsignedCmp")).is_some() { " unsigned " } else { " " });
    printer.argument_name(counter);
    for (before, &bound) in [" = ", " to ", " step "].into_iter().zip(&written.operands) {
        printer.write(before);
        printer.value(bound);
    }
    printer.assignments(" iter_args(", carried, &written.operands[3..]);
    printer.optional_results(&written.results);
    if printer.type_of(counter) != Type::INDEX {
        printer.write(" : ");
        printer.value_type(counter);
    }
    printer.write(" ");
    printer.region(&written.regions[0], RegionStyle::NAMED_ARGUMENTS.without(Opcode::Yield));
    printer.attributes(written);
    true
}

fn read_while(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let (names, initial) =
        if parser.is_at("(") { parser.assignments()? } else { Default::default() };
    parser.expect(":")?;
    let (types, results) = parser.signature()?;
    parser.resolve_all(&initial, &types)?;
    written.operands.extend(initial);
    written.results.extend(results);
    written.regions.push(parser.region(&typed(names, &types).collect::<Vec<_>>())?);
    parser.expect("do")?;
    written.regions.push(parser.region(&[])?);
    parser.keyword_dictionary(&mut written.attributes)
}

fn print_while(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    printer.assignments(" (", printer.entry_arguments(&written.regions[0]), &written.operands);
    printer.write(" : ");
    printer.functional_type(&written.operands, &written.results);
    printer.write(" ");
    printer.region(&written.regions[0], RegionStyle::NAMED_ARGUMENTS);
    printer.write(" do ");
    printer.region(&written.regions[1], RegionStyle::PLAIN);
    printer.keyword_attributes(written);
    true
}

fn read_index_switch(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.push(parser.operand()?);
    parser.resolve(written.operands[0], Type::INDEX)?;
    parser.optional_dictionary(&mut written.attributes)?;
    if parser.eat("->") {
        written.results.extend(parser.types()?);
    }
    let mut cases = Vec::new();
    while parser.eat("case") {
        cases.push(parser.integer()?);
        written.regions.push(parser.region(&[])?);
    }
    written.set(name!("cases"), int_array(Type::I64, cases));
    parser.expect("default")?;
    yielding(parser, &[]).map(|blocks| written.regions.insert(0, blocks))
}

fn print_index_switch(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let cases = written.take(name!("cases")).map(ints).unwrap_or_default();
    printer.write(" ");
    printer.value(written.operands[0]);
    printer.attributes(written);
    printer.write(if written.results.is_empty() { "" } else { " -> " });
    printer.types(&written.results);
    for (case, blocks) in cases.into_iter().zip(&written.regions[1..]) {
        printer.new_line(0);
        printer.write("case ");
        printer.integer(case);
        printer.write(" ");
        printer.region(blocks, RegionStyle::PLAIN);
    }
    printer.new_line(0);
    printer.write("default ");
    printer.region(&written.regions[0], RegionStyle::NAMED_ARGUMENTS.without(Opcode::Yield));
    true
}
