//! The `vector` dialect: operations on values of several lanes, in any number of dimensions.

mod folds;
mod lower;
mod rules;
mod syntax;
mod transfer;
mod unroll;

use clave_ir::{Dialect, Effects, Traits, Type};
use clave_mlir::{Property, Syntax, Takes};
pub(crate) use lower::lower;
pub(crate) use unroll::{unmask, unroll};

use crate::combining::{OPTIONAL_KIND, REQUIRED_KIND};
use crate::operation::{READS, Row, UPDATES, WRITES, YIELD, operations, row};
use crate::tensor::folds::cast as fold_cast;
use crate::tensor::rules::listed_elements;

/// The `vector` dialect.
pub static DIALECT: Dialect = Dialect { name: "vector", ops: OPERATIONS, interfaces: &[] };

const INTS: Takes = Takes::Ints(Type::I64);
const ITERATOR: Takes = Takes::Choice("#vector.iterator_type", &["parallel", "reduction"]);
const PUNCTUATION: Takes =
    Takes::Choice("#vector.punctuation", &["no_punctuation", "newline", "comma", "open", "close"]);

const POSITION: &[Property] = &[Property::required("static_position", INTS)];
const FIRST_LANE: &[Property] = &[Property::required("pos", Takes::Int(Type::I64))];
const OFFSETS: Property = Property::required("offsets", Takes::Numbers);
const STRIDES: Property = Property::required("strides", Takes::Numbers);
const CAST: &str = "%source attr-dict : S to R";
const UNARY: &str = "source: S -> R where S: any-vector, R: any-vector";

const fn access(signature: &'static str, format: &'static str, effects: Effects) -> Row {
    row(signature, format)
        .properties(&[Property::ALIGNMENT])
        .on_buffers(effects)
        .rule(rules::access)
}

const PLAIN_ACCESS: &[Property] =
    &[Property::ALIGNMENT, Property::optional("nontemporal", Takes::Bool)];
const MASKED_LOAD: Row = access(
    "base: B, indices*: index, mask: M, value: V -> R where B: memref, M: mask, V: any-vector",
    "%base[%indices], %mask, %value attr-dict : B, M, V into R",
    READS,
);
const MASKED_STORE: Row = access(
    "base: B, indices*: index, mask: M, value: V where B: memref, M: mask, V: any-vector",
    "%base[%indices], %mask, %value attr-dict : B, M, V",
    WRITES,
);

const fn transfer(signature: &'static str, effects: Effects) -> Row {
    const PROPERTIES: &[Property] = &[
        Property::required("permutation_map", Takes::Map),
        Property::required("in_bounds", Takes::Numbers),
    ];
    Row::new(Syntax::new(signature).custom(transfer::read, transfer::print))
        .properties(PROPERTIES)
        .on_buffers(effects)
        .rule(transfer::check)
}

operations! {
    VectorOp, "vector";

    // Making vectors

    Broadcast "broadcast":
        row("source: S -> R where R: any-vector", CAST).rule(rules::broadcast).fold(folds::broadcast);
    FromElements "from_elements":
        row("elements*: element(V) -> V where V: any-vector", "%elements attr-dict : V")
            .rule(listed_elements);
    ToElements "to_elements":
        Row::new(
            Syntax::new("source: S -> *R where S: any-vector")
                .custom(syntax::read_to_elements, syntax::print_operand_types),
        )
        .rule(rules::to_elements);
    Step "step": row("-> V where V: vector", "attr-dict : V").rule(rules::step);
    VScale "vscale": row("-> index", "attr-dict");
    ConstantMask "constant_mask":
        row("-> V where V: mask", "$mask_dim_sizes attr-dict : V")
            .properties(&[Property::required("mask_dim_sizes", INTS)])
            .rule(rules::constant_mask);
    CreateMask "create_mask":
        row("sizes*: index -> V where V: mask", "%sizes attr-dict : V")
            .rule(|op| rules::mask_sizes(op, op.operands().len()));

    // Moving lanes

    Extract "extract":
        row(
            "source: V, positions*: index -> P where V: any-vector",
            "%source[mixed(%positions $static_position)] attr-dict : P from V",
        )
        .properties(POSITION)
        .rule(|op| rules::position(op, op.operand(0), op.result(0)))
        .fold(folds::extract);
    Insert "insert":
        row(
            "value: P, dest: V, positions*: index -> V where V: any-vector",
            "%value, %dest [mixed(%positions $static_position)] attr-dict : P into V",
        )
        .properties(POSITION)
        .rule(|op| rules::position(op, op.operand(1), op.operand(0)))
        .fold(folds::whole_part);
    ExtractStridedSlice "extract_strided_slice":
        row(UNARY, CAST)
            .properties(&[OFFSETS, Property::required("sizes", Takes::Numbers), STRIDES])
            .rule(rules::extracted_slice)
            .fold(folds::whole_part);
    InsertStridedSlice "insert_strided_slice":
        row("value: P, dest: V -> V where P: any-vector, V: any-vector", "%value, %dest attr-dict : P into V")
            .properties(&[OFFSETS, STRIDES])
            .rule(rules::inserted_slice)
            .fold(folds::whole_part);
    ScalableExtract "scalable.extract":
        row("source: V -> P where V: vector, P: vector", "%source[$pos] attr-dict : P from V")
            .properties(FIRST_LANE)
            .rule(|op| rules::scalable_part(op, op.operand(0), op.result(0)));
    ScalableInsert "scalable.insert":
        row("value: P, dest: V -> V where V: vector, P: vector", "%value, %dest[$pos] attr-dict : P into V")
            .properties(FIRST_LANE)
            .rule(|op| rules::scalable_part(op, op.operand(1), op.operand(0)));
    Shuffle "shuffle":
        Row::new(
            Syntax::new("first: A, second: B -> R where A: any-vector, B: any-vector")
                .custom(syntax::read_shuffle, syntax::print_shuffle),
        )
        .properties(&[Property::required("mask", INTS)])
        .rule(rules::shuffle);
    Interleave "interleave":
        row("lhs: S, rhs: S -> R where S: any-vector, R: any-vector", "%lhs, %rhs attr-dict : S -> R")
            .rule(|op| rules::halves(op, op.result(0), op.operand(0)));
    Deinterleave "deinterleave":
        row("source: S -> R, R where S: any-vector, R: any-vector", "%source attr-dict : S -> R")
            .rule(|op| rules::halves(op, op.operand(0), op.result(0)));
    Transpose "transpose":
        row(UNARY, "%source, $permutation attr-dict : S to R")
            .properties(&[Property::required("permutation", INTS)])
            .rule(rules::transpose)
            .fold(folds::transpose);
    ShapeCast "shape_cast": row(UNARY, CAST).rule(rules::shape_cast).fold(fold_cast);
    Bitcast "bitcast": row(UNARY, CAST).rule(rules::bitcast).fold(fold_cast);

    // Arithmetic

    Fma "fma":
        row("lhs: V, rhs: V, acc: V -> V where V: any-vector, V: float-like", "%lhs, %rhs, %acc attr-dict : V");
    Reduction "reduction":
        row(
            "source: V, acc?: element(V) -> R where V: any-vector",
            "$kind, %source{, %acc}{ fastmath$fastmath} attr-dict : V into R",
        )
        .properties(&[REQUIRED_KIND, Property::FAST_MATH])
        .rule(rules::reduction);
    MultiReduction "multi_reduction":
        row(
            "source: V, acc: R -> R where V: any-vector",
            "$kind, %source, %acc attr-dict $reduction_dims : V to R",
        )
        .properties(&[REQUIRED_KIND, Property::required("reduction_dims", INTS)])
        .rule(rules::multi_reduction);
    Scan "scan":
        row(
            "source: V, initial: I -> V, I where V: any-vector, I: any-vector",
            "$kind, %source, %initial attr-dict : V, I",
        )
        .properties(&[
            REQUIRED_KIND,
            Property::required("reduction_dim", Takes::Int(Type::I64)),
            Property::required("inclusive", Takes::Bool),
        ])
        .rule(rules::scan);
    OuterProduct "outerproduct":
        Row::new(
            Syntax::new("lhs: A, rhs: B, acc?: C -> R where A: vector, R: any-vector")
                .custom(syntax::read_outer_product, syntax::print_operand_types),
        )
        .properties(&[OPTIONAL_KIND])
        .rule(rules::outer_product);
    Contract "contract":
        Row::new(
            Syntax::new("lhs: A, rhs: B, acc: C -> C where A: any-vector, B: any-vector")
                .custom(syntax::read_contraction, syntax::print_contraction),
        )
        .properties(&[
            Property::required("indexing_maps", Takes::Maps),
            Property::required("iterator_types", Takes::Any),
            OPTIONAL_KIND,
        ])
        .rule(rules::contraction);

    // Memory

    Load "load":
        access(
            "base: B, indices*: index -> V where B: memref, V: any-vector",
            "%base[%indices] attr-dict : B, V",
            READS,
        )
        .properties(PLAIN_ACCESS);
    Store "store":
        access(
            "value: V, base: B, indices*: index where B: memref, V: any-vector",
            "%value, %base[%indices] attr-dict : B, V",
            WRITES,
        )
        .properties(PLAIN_ACCESS);
    MaskedLoad "maskedload": MASKED_LOAD;
    MaskedStore "maskedstore": MASKED_STORE;
    ExpandLoad "expandload": MASKED_LOAD;
    CompressStore "compressstore": MASKED_STORE;
    Gather "gather":
        access(
            "base: B, indices*: index, offsets: I, mask: M, value: V -> R \
             where B: indexable, I: any-vector, M: mask, V: any-vector",
            "%base[%indices] [%offsets], %mask, %value attr-dict : B, I, M, V into R",
            READS,
        );
    Scatter "scatter":
        access(
            "base: B, indices*: index, offsets: I, mask: M, value: V -> ?R \
             where B: indexable, I: any-vector, M: mask, V: any-vector",
            "%base[%indices] [%offsets], %mask, %value attr-dict : B, I, M, V{ -> R}",
            WRITES,
        );
    TransferRead "transfer_read":
        transfer("base: B, indices*: index, padding: element(B), mask?: M -> V where B: indexable, V: any-vector", READS);
    TransferWrite "transfer_write":
        transfer("value: V, base: B, indices*: index, mask?: M -> ?R where B: indexable, V: any-vector", WRITES);
    TypeCast "type_cast":
        row("source: S -> R where S: memref, R: memref", CAST).rule(rules::type_cast);

    // The operation in its region means something else there, so passes must not look inside.
    Mask "mask":
        Row::new(
            Syntax::new("mask: M, passthru?: P -> *R where M: mask")
                .regions(1)
                .custom(syntax::read_mask, syntax::print_mask),
        )
        .effects(UPDATES)
        .rule(rules::mask);
    Yield "yield":
        Row::new(YIELD).traits(Traits::TERMINATOR).rule(|op| op.expect_parent("vector.mask"));
    Print "print":
        row("source?: T", "{ %source : T}{ str $stringLiteral}{ punctuation $punctuation} attr-dict")
            .properties(&[
                Property::optional("punctuation", PUNCTUATION),
                Property::optional("stringLiteral", Takes::String),
            ])
            .effects(Effects::READ.union(Effects::WRITE))
            .rule(rules::print);
}
