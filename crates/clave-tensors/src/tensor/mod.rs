//! The `tensor` dialect: making, slicing and reshaping arrays that are values.

mod expand;
pub(crate) mod folds;
pub(crate) mod rules;

use clave_ir::{Body, Dialect, Effects, Op, Traits, Type, Value};
use clave_mlir::types::DYNAMIC;
use clave_mlir::{Property, Takes};
pub(crate) use expand::{allocate_empty, expand, expand_elementwise};
use smallvec::SmallVec;

use crate::bufferization::alike;
use crate::inspect::Inspect;
use crate::operation::{Row, operations, row};
use crate::passes::{PASSES, PREPARATION};

/// The `tensor` dialect. It brings the passes of all five.
pub static DIALECT: Dialect =
    Dialect { name: "tensor", ops: OPERATIONS, interfaces: &[&PASSES, &PREPARATION] };

const INTS: Takes = Takes::Ints(Type::I64);
const REASSOCIATION: Property = Property::required("reassociation", Takes::Groups);
const UNIQUE: Property = Property::optional("unique", Takes::Unit);

/// The operands of a slice, each with the property that lists the static ones.
pub(crate) const SLICE_PARTS: [(&str, &str); 3] =
    [("offsets", "static_offsets"), ("sizes", "static_sizes"), ("strides", "static_strides")];

const SLICE: &[Property] = &[
    Property::required(SLICE_PARTS[0].1, INTS),
    Property::required(SLICE_PARTS[1].1, INTS),
    Property::required(SLICE_PARTS[2].1, INTS),
];

const fn insertion(signature: &'static str) -> Row {
    let format = "%source into %dest[mixed(%offsets $static_offsets)] [mixed(%sizes $static_sizes)] \
                  [mixed(%strides $static_strides)] attr-dict : S into D";
    row(signature, format).properties(SLICE).rule(rules::insertion)
}

operations! {
    TensorOp, "tensor";

    Empty "empty":
        row("sizes*: index -> T where T: tensor", "(%sizes) attr-dict : T").rule(rules::sizes);
    Splat "splat":
        row("input: element(T), sizes*: index -> T where T: tensor", "%input{[%sizes]} attr-dict : T")
            .rule(rules::sizes);
    FromElements "from_elements":
        row("elements*: element(T) -> T where T: tensor", "%elements attr-dict : T")
            .rule(rules::listed_elements);
    Generate "generate":
        row("sizes*: index -> T where T: tensor", "{ %sizes} region attr-dict : T")
            .region()
            .traits(Traits::LOOP)
            .rule(|op| rules::sizes(op).and(rules::element_body(op)));
    Pad "pad":
        row(
            "source: S, low*: index, high*: index -> R where S: tensor, R: tensor",
            "%source{ nofold$nofold} low[mixed(%low $static_low)] high[mixed(%high $static_high)] \
             region attr-dict : S to R",
        )
        .properties(&[
            Property::required("static_low", INTS),
            Property::required("static_high", INTS),
            Property::optional("nofold", Takes::Unit),
        ])
        .region()
        .traits(Traits::LOOP)
        .rule(rules::padding);
    Yield "yield":
        row("value: T", "%value attr-dict : T").traits(Traits::TERMINATOR).rule(rules::terminator);
    Concat "concat":
        row("inputs*: I -> R where I: tensor, R: tensor", "dim($dim) %inputs attr-dict : functional")
            .properties(&[Property::required("dim", Takes::Int(Type::I64))])
            .rule(rules::concatenation);

    Dim "dim":
        row("source: S, index: index -> index where S: any-tensor", "attr-dict %source, %index : S")
            .effects(Effects::UNDEFINED)
            .rule(rules::dimension)
            .fold(folds::dimension);
    Rank "rank":
        row("source: S -> index where S: any-tensor", "%source attr-dict : S").fold(folds::rank);
    Extract "extract":
        row("tensor: T, indices*: index -> element(T) where T: tensor", "%tensor[%indices] attr-dict : T")
            .effects(Effects::UNDEFINED)
            .rule(|op| rules::subscripts(op, op.operand(0)))
            .fold(folds::element);
    Insert "insert":
        row(
            "scalar: element(T), dest: T, indices*: index -> T where T: tensor",
            "%scalar into %dest[%indices] attr-dict : T",
        )
        .effects(Effects::UNDEFINED)
        .rule(|op| rules::subscripts(op, op.operand(1)));

    ExtractSlice "extract_slice":
        row(
            "source: S, offsets*: index, sizes*: index, strides*: index -> R where S: tensor, R: tensor",
            "%source[mixed(%offsets $static_offsets)] [mixed(%sizes $static_sizes)] \
             [mixed(%strides $static_strides)] attr-dict : S to R",
        )
        .properties(SLICE)
        .effects(Effects::UNDEFINED)
        .rule(|op| rules::slice(op, op.operand(0), op.result(0)))
        .fold(folds::extracted_slice);
    InsertSlice "insert_slice":
        insertion("source: S, dest: D, offsets*: index, sizes*: index, strides*: index -> D where S: tensor, D: tensor")
            .effects(Effects::UNDEFINED)
            .fold(folds::inserted_slice);
    // It has no result, so only an effect keeps it.
    ParallelInsertSlice "parallel_insert_slice":
        insertion("source: S, dest: D, offsets*: index, sizes*: index, strides*: index where S: tensor, D: tensor")
            .effects(Effects::WRITE);
    Gather "gather":
        row(
            "source: S, indices: I -> R where S: tensor, I: tensor, R: tensor",
            "%source[%indices] gather_dims($gather_dims){ unique$unique} attr-dict : functional",
        )
        .properties(&[Property::required("gather_dims", INTS), UNIQUE])
        .effects(Effects::UNDEFINED)
        .rule(|op| rules::scattered(op, "gather_dims", op.operand(0), op.operand(1)));
    Scatter "scatter":
        row(
            "source: S, dest: D, indices: I -> D where S: tensor, I: tensor, D: tensor",
            "%source into %dest[%indices] scatter_dims($scatter_dims){ unique$unique} attr-dict : functional",
        )
        .properties(&[Property::required("scatter_dims", INTS), UNIQUE])
        .effects(Effects::UNDEFINED)
        .rule(|op| rules::scattered(op, "scatter_dims", op.operand(1), op.operand(2)));

    Cast "cast":
        row("source: S -> R where S: any-tensor, R: any-tensor", "%source attr-dict : S to R")
            .rule(|op| alike(op, op.operand(0), op.result(0)))
            .fold(folds::cast);
    Bitcast "bitcast":
        row("source: S -> R where S: any-tensor, R: any-tensor", "%source attr-dict : S to R")
            .rule(rules::bitcast)
            .fold(folds::cast);
    Reshape "reshape":
        row(
            "source: S, shape: H -> R where S: any-tensor, H: tensor, R: any-tensor",
            "%source(%shape) attr-dict : functional",
        )
        .effects(Effects::UNDEFINED)
        .rule(rules::reshape);
    ExpandShape "expand_shape":
        row(
            "source: S, sizes*: index -> R where S: tensor, R: tensor",
            "%source $reassociation output_shape [mixed(%sizes $static_output_shape)] attr-dict : S into R",
        )
        .properties(&[REASSOCIATION, Property::required("static_output_shape", INTS)])
        .rule(|op| op.expect_expansion())
        .fold(folds::regrouping);
    CollapseShape "collapse_shape":
        row("source: S -> R where S: tensor, R: tensor", "%source $reassociation attr-dict : S into R")
            .properties(&[REASSOCIATION])
            .rule(|op| op.expect_regrouping(op.operand(0), op.result(0)))
            .fold(folds::regrouping);
}

/// A number that an operation lists, or an operand in its place.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Mixed {
    Number(i64),
    Value(Value),
}

/// What the property `numbers` lists, with the operands of `group` for the dynamic ones.
pub(crate) fn mixed(body: &Body, op: Op, group: &str, numbers: &str) -> SmallVec<[Mixed; 4]> {
    let mut values = body.group(op, group).iter();
    let item = |number| {
        if number == DYNAMIC
            && let Some(&value) = values.next()
        {
            return body.number(value).map_or(Mixed::Value(value), Mixed::Number);
        }
        Mixed::Number(number)
    };
    body.numbers(op, numbers).into_iter().map(item).collect()
}

/// Whether two operations on slices name the same part of a tensor.
pub(crate) fn is_same_slice(body: &Body, first: Op, second: Op) -> bool {
    SLICE_PARTS.iter().all(|&(group, numbers)| {
        mixed(body, first, group, numbers) == mixed(body, second, group, numbers)
    })
}
