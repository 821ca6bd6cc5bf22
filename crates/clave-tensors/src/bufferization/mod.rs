//! The `bufferization` dialect: the operations that stand between tensors and buffers. Beside
//! it is [bufferization](functions) itself.

mod buffers;
mod calls;
mod cleanup;
mod functions;
mod plan;
mod rewrite;
mod role;
mod storage;

pub(crate) use buffers::lower;
use clave_ir::verify::Check;
use clave_ir::{Dialect, Effects, Type};
use clave_mlir::types::{Shaped, compatible, count_dynamic, is_memref, is_tensor};
use clave_mlir::{Checked, Parser, Printer, Property, Result, Syntax, Takes, Written};
use functions::buffer_signature;
pub(crate) use functions::{Boundaries, NOT_BUFFERIZED, bufferize};
pub(crate) use role::is_plain_tensor;

use crate::inspect::{Inspect, extents};
use crate::operation::{READS, Row, UPDATES, WRITES, operations, row};

/// The `bufferization` dialect.
pub static DIALECT: Dialect = Dialect { name: "bufferization", ops: OPERATIONS, interfaces: &[] };

const PERMISSIONS: &[Property] =
    &[Property::optional("restrict", Takes::Unit), Property::optional("writable", Takes::Unit)];

operations! {
    BufferizationOp, "bufferization";

    AllocTensor "alloc_tensor":
        Row::new(
            Syntax::new("sizes*: index, copy?: C, hint?: index -> T where T: tensor")
                .custom(read_allocation, print_allocation),
        )
        .properties(&[Property::optional("memory_space", Takes::Any)])
        .effects(Effects::ALLOCATE)
        .rule(allocation);
    DeallocTensor "dealloc_tensor":
        row("tensor: T where T: any-tensor", "%tensor attr-dict : T").effects(WRITES);
    ToTensor "to_tensor":
        row(
            "buffer: M -> T where M: any-memref, T: any-tensor",
            "%buffer{ restrict$restrict}{ writable$writable} attr-dict : M to T",
        )
        .properties(PERMISSIONS)
        .effects(READS)
        .rule(|op| alike(op, op.operand(0), op.result(0)));
    // The program may write to the buffer, so two of them are not the same.
    ToBuffer "to_buffer":
        row(
            "tensor: T -> M where M: any-memref, T: any-tensor",
            "%tensor{ read_only$read_only} attr-dict : T to M",
        )
        .properties(&[Property::optional("read_only", Takes::Unit)])
        .effects(Effects::ALLOCATE)
        .rule(|op| alike(op, op.operand(0), op.result(0)));
    // It writes even to a tensor, whose buffer the program may see.
    Materialize "materialize_in_destination":
        row(
            "source: S, dest: D -> ?R where S: any-tensor",
            "%source in {restrict $restrict}{writable $writable}%dest attr-dict : functional",
        )
        .properties(PERMISSIONS)
        .effects(WRITES)
        .rule(materialization);
    Clone "clone":
        row("input: S -> R where S: any-memref, R: any-memref", "%input attr-dict : S to R")
            .effects(READS.union(Effects::ALLOCATE))
            .rule(|op| alike(op, op.operand(0), op.result(0)));
    Dealloc "dealloc":
        Row::new(
            Syntax::new("memrefs*: M, conditions*: i1, retained*: K -> *R where M: any-memref, K: any-memref")
                .custom(read_deallocation, print_deallocation),
        )
        .effects(UPDATES)
        .rule(|op| {
            op.expect_count("condition", op.group("conditions").len(), op.group("memrefs").len())?;
            op.verifier.expect_results(op.op, &vec![Type::I1; op.group("retained").len()])
        });
}

fn read_allocation(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let sizes = parser.operands_in("(", ")")?;
    let copy = if parser.eat("copy") { parser.operands_in("(", ")")? } else { Default::default() };
    let mut hint = None;
    if parser.eat("size_hint") {
        parser.expect("=")?;
        hint = Some(parser.operand()?);
    }
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let ty = parser.ty()?;
    for &size in sizes.iter().chain(&hint) {
        parser.resolve(size, Type::INDEX)?;
    }
    for &source in &copy {
        parser.resolve(source, ty)?;
    }
    written.operands.extend(sizes.iter().chain(&copy).chain(&hint));
    written.set_group_sizes([sizes.len(), copy.len(), hint.iter().count()]);
    written.results.push(ty);
    Ok(())
}

fn print_allocation(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let body = printer.body;
    let op = printer.op();
    printer.values_in("(", body.group(op, "sizes"), ")");
    if let copy @ [_] = body.group(op, "copy") {
        printer.values_in(" copy(", copy, ")");
    }
    if let hint @ [_] = body.group(op, "hint") {
        printer.values_in(" size_hint=", hint, "");
    }
    printer.attributes(written);
    printer.write(" : ");
    printer.ty(written.results[0]);
    true
}

fn read_deallocation(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let mut sizes = [0; 3];
    if parser.is_at("(") {
        let memrefs = parser.typed_operands()?;
        parser.expect("if")?;
        let conditions = parser.operands_in("(", ")")?;
        parser.resolve_all(&conditions, &vec![Type::I1; conditions.len()])?;
        sizes = [memrefs.len(), conditions.len(), 0];
        written.operands.extend(memrefs.iter().chain(&conditions));
    }
    if parser.eat("retain") {
        let retained = parser.typed_operands()?;
        sizes[2] = retained.len();
        written.operands.extend(retained);
    }
    written.set_group_sizes(sizes);
    written.results.resize(sizes[2], Type::I1);
    parser.optional_dictionary(&mut written.attributes)
}

fn print_deallocation(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let body = printer.body;
    let op = printer.op();
    if let memrefs @ [_, ..] = body.group(op, "memrefs") {
        printer.typed_values(" ", memrefs);
        printer.values_in(" if (", body.group(op, "conditions"), ")");
    }
    printer.typed_values(" retain ", body.group(op, "retained"));
    printer.attributes(written);
    true
}

fn allocation(op: &Checked<'_, '_>) -> Check {
    let sizes = op.group("sizes").len();
    let Some(&source) = op.group("copy").first() else {
        return op.expect_count("dynamic size", sizes, count_dynamic(&extents(op.result(0))));
    };
    op.require(sizes == 0, "takes its sizes from the tensor that it copies")?;
    op.verifier.expect_type(op.op, source, op.result(0))
}

fn materialization(op: &Checked<'_, '_>) -> Check {
    let destination = op.operand(1);
    let is_writable = op.body.has_property(op.op, "writable");
    if is_tensor(destination) {
        op.verifier.expect_results(op.op, &[destination])?;
        let is_plain = !is_writable && !op.body.has_property(op.op, "restrict");
        op.require(is_plain, "takes `restrict` and `writable` only for a memref")?;
    } else {
        op.require(is_memref(destination), "needs a tensor or a memref as its destination")?;
        op.verifier.expect_results(op.op, &[])?;
        op.require(is_writable, "needs `writable` for a memref")?;
    }
    alike(op, op.operand(0), destination)
}

/// Checks that two shaped types have one element type, and may have one shape.
pub(crate) fn alike(op: &Checked<'_, '_>, first: Type, second: Type) -> Check {
    let Shaped { element, shape, .. } = op.shaped(first)?;
    let second = op.shaped(second)?;
    op.require(element == second.element, "cannot change the type of the elements")?;
    let fits = shape.zip(second.shape).is_none_or(|(first, second)| compatible(&first, &second));
    op.require(fits, "cannot change the shape")
}
