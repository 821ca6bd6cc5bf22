//! The custom forms of the `vector` dialect whose results are not written, or that have a region.

use clave_ir::{Opcode, Type, name};
use clave_mlir::attributes::ints;
use clave_mlir::types::{Shaped, is_vector};
use clave_mlir::{Parser, Printer, RegionStyle, Result, Types, Values, Written};

use super::{INTS, ITERATOR, VectorOp};
use crate::inspect::{extents, with_extents};
use crate::linalg::{print_traits, read_traits};

/// The most lanes that a vector may be taken apart into.
const MOST_RESULTS: u64 = 1 << 16;

/// Reads `{attributes} : types`, for the first `count` operands.
fn read_types(parser: &mut Parser<'_>, written: &mut Written, count: usize) -> Result<Types> {
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let types = parser.types()?;
    let Some(typed) = written.operands.get(..count) else {
        return Err(parser.op_error(format_args!("needs {count} operands")));
    };
    parser.resolve_all(typed, &types)?;
    Ok(types)
}

/// Prints the operands, the attributes, and the types of the first two operands.
pub(super) fn print_operand_types(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    printer.values_in(" ", &written.operands, "");
    print_types(printer, written);
    true
}

fn print_types(printer: &mut Printer<'_>, written: &Written) {
    printer.attributes(written);
    let typed = written.operands.iter().take(2);
    printer.list(" : ", typed, "", |printer, &operand| printer.value_type(operand));
}

pub(super) fn read_to_elements(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.push(parser.operand()?);
    let vector = Shaped::of(read_types(parser, written, 1)?[0]);
    let lanes = vector.and_then(|vector| Some((vector.element_count()?, vector.element)));
    let Some((count @ ..=MOST_RESULTS, element)) = lanes else {
        return Err(
            parser.op_error(format_args!("needs a vector of at most {MOST_RESULTS} fixed lanes"))
        );
    };
    written.results.resize(count as usize, element);
    Ok(())
}

pub(super) fn read_shuffle(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.extend(parser.operands()?);
    let mask = INTS.read(parser)?;
    written.set(name!("mask"), mask);
    let first = read_types(parser, written, 2)?[0];
    if ints(mask).is_empty() {
        return Err(parser.op_error("needs a lane in its mask"));
    }
    written.results.push(shuffled_type(first, ints(mask).len()));
    Ok(())
}

pub(super) fn shuffled_type(source: Type, length: usize) -> Type {
    let inner = extents(source);
    with_extents(source, &[&[length as i64], inner.get(1..).unwrap_or_default()].concat())
}

pub(super) fn print_shuffle(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let Some(mask) = written.take(name!("mask")) else { return false };
    printer.values_in(" ", &written.operands, " ");
    INTS.print(printer, mask);
    print_types(printer, written);
    true
}

pub(super) fn read_outer_product(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.extend(parser.operands()?);
    let types = read_types(parser, written, 2)?;
    let result = outer_product_type(types[0], types[1]);
    written.results.push(result);
    for &accumulator in &written.operands[2..] {
        parser.resolve(accumulator, result)?;
    }
    Ok(())
}

pub(super) fn outer_product_type(left: Type, right: Type) -> Type {
    with_extents(left, &[extents(left), extents(right)].concat())
}

pub(super) fn read_contraction(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    read_traits(parser, written, ITERATOR)?;
    written.operands.extend(parser.operands()?);
    read_types(parser, written, 2)?;
    parser.expect("into")?;
    written.results.push(parser.ty()?);
    parser.resolve_all(&written.operands[2..], &written.results)
}

pub(super) fn print_contraction(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    print_traits(printer, written, ITERATOR);
    print_operand_types(printer, written);
    printer.write(" into ");
    printer.ty(written.results[0]);
    true
}

pub(super) fn read_mask(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.extend(parser.operands()?);
    let mut blocks = parser.region(&[])?;
    let block = parser.ensure_block(&mut blocks);
    let body = parser.body();
    let last = body.terminator(block);
    if last.is_none_or(|last| VectorOp::of(body, last) != Some(VectorOp::Yield)) {
        let results: Values = last.into_iter().flat_map(|last| body.results(last)).collect();
        parser.implied_op(block, Opcode::from(VectorOp::Yield), &results, &[]);
    }
    written.regions.push(blocks);
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let mut types = vec![parser.type_that("a vector", is_vector)?];
    written.results.extend(parser.optional_results()?);
    if written.operands.len() > 1 {
        types.extend(written.results.first());
    }
    parser.resolve_all(&written.operands, &types)
}

pub(super) fn print_mask(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    printer.values_in(" ", &written.operands, " ");
    printer.region(&written.regions[0], RegionStyle::PLAIN);
    printer.attributes(written);
    printer.write(" : ");
    printer.value_type(written.operands[0]);
    printer.optional_results(&written.results);
    true
}
