//! The `linalg` dialect: loop nests that are given by their indexing maps and their body.

mod formula;
mod lower;
mod named;
mod overlap;
mod rules;
mod schedule;
mod structured;
mod syntax;
mod tiling;

use clave_ir::{Dialect, Effects, OpDefinition, Traits, Type};
use clave_mlir::{Property, Syntax, Takes};
pub(crate) use lower::{Loops, generalize, generic, lower};
pub(crate) use overlap::VIEWS;
pub(crate) use structured::{Structured, reductions};
pub(crate) use syntax::{print_traits, read_traits};

use crate::operation::{Row, UPDATES, YIELD, operations, row};

/// The `linalg` dialect.
pub static DIALECT: Dialect = Dialect { name: "linalg", ops: &ALL, interfaces: &[] };

static ALL: [&dyn OpDefinition; OPERATIONS.len() + named::OPERATIONS.len()] = {
    let mut all = [OPERATIONS[0]; OPERATIONS.len() + named::OPERATIONS.len()];
    let (own, named) = all.split_at_mut(OPERATIONS.len());
    own.copy_from_slice(OPERATIONS);
    named.copy_from_slice(named::OPERATIONS);
    all
};

const INTS: Takes = Takes::Ints(Type::I64);
const ITERATOR: Takes = Takes::Choice("#linalg.iterator_type", &["parallel", "reduction"]);
const DIMENSIONS: &[Property] = &[Property::required("dimensions", INTS)];
const INS_AND_OUTS: &str = "inputs*: I, outputs*: O -> *R where O: indexable";
const ONE_TO_ONE: &str = "input: I, init: O -> *R where I: indexable, O: indexable";

/// An operation that [`Structured`] describes.
const fn structured(syntax: Syntax) -> Row {
    Row::new(syntax).region().traits(Traits::LOOP).on_buffers(UPDATES).rule(rules::structured)
}

/// One whose results are not written, since they are its outputs.
const fn destination_style(signature: &'static str) -> Row {
    structured(
        Syntax::new(signature)
            .custom(syntax::read_destination_style, syntax::print_destination_style),
    )
}

const TILING: &[Property] = &[
    Property::optional("outer_dims_perm", INTS),
    Property::required("inner_dims_pos", INTS),
    Property::required("static_inner_tiles", INTS),
];

const WINOGRAD: Row = row(
    "input: I, output: O -> R where I: tensor, O: tensor, R: tensor",
    "attr-dict fmr($fmr) ins(%input : I) outs(%output : O) -> R",
)
.properties(&[Property::required("fmr", Takes::Enum(Type::I32, &["F_2_3", "F_4_3", "F_2_5"]))]);

operations! {
    LinalgOp, "linalg";

    Generic "generic":
        structured(Syntax::new(INS_AND_OUTS).custom(syntax::read_generic, syntax::print_generic))
            .properties(&[
                Property::required("indexing_maps", Takes::Maps),
                Property::required("iterator_types", Takes::Any),
                Property::optional("doc", Takes::String),
                Property::optional("library_call", Takes::String),
            ]);
    Map "map": destination_style("inputs*: I, init: O -> *R where I: indexable, O: indexable");
    Reduce "reduce": destination_style("operands*: T -> *R where T: indexable").properties(DIMENSIONS);
    Transpose "transpose":
        destination_style(ONE_TO_ONE).properties(&[Property::required("permutation", INTS)]);
    Broadcast "broadcast": destination_style(ONE_TO_ONE).properties(DIMENSIONS);
    Yield "yield": Row::new(YIELD).traits(Traits::TERMINATOR).rule(rules::in_structured);
    // Its value changes with each round, though it has no operands.
    Index "index":
        row("-> R", "$dim attr-dict : R")
            .properties(&[Property::required("dim", Takes::Int(Type::I64))])
            .effects(Effects::ALLOCATE)
            .rule(rules::index);

    Softmax "softmax":
        row(
            "input: I, output: O -> *R where I: indexable, O: indexable",
            "attr-dict dimension($dimension) ins(%input : I) outs(%output : O){ -> R}",
        )
        .properties(&[Property::required("dimension", Takes::Int(Type::I64))])
        .on_buffers(UPDATES)
        .rule(rules::softmax);
    Pack "pack":
        row(
            "source: S, dest: D, padding?: P, tiles*: index -> D where S: tensor, D: tensor",
            "%source{ padding_value(%padding : P)}{ outer_dims_perm = $outer_dims_perm} \
             inner_dims_pos = $inner_dims_pos inner_tiles = [mixed(%tiles $static_inner_tiles)] \
             into %dest attr-dict : S -> D",
        )
        .properties(TILING)
        .effects(Effects::UNDEFINED)
        .rule(|op| rules::tiling(op, op.operand(0), op.operand(1)));
    Unpack "unpack":
        row(
            "source: S, dest: D, tiles*: index -> D where S: tensor, D: tensor",
            "%source{ outer_dims_perm = $outer_dims_perm} inner_dims_pos = $inner_dims_pos \
             inner_tiles = [mixed(%tiles $static_inner_tiles)] into %dest attr-dict : S -> D",
        )
        .properties(TILING)
        .effects(Effects::UNDEFINED)
        .rule(|op| rules::tiling(op, op.operand(1), op.operand(0)));
    WinogradFilter "winograd_filter_transform": WINOGRAD;
    WinogradInput "winograd_input_transform": WINOGRAD;
    WinogradOutput "winograd_output_transform": WINOGRAD;
}
