//! The `memref` dialect.

mod folds;
mod rules;

use clave_ir::{Attr, Effects, Opcode, Traits, Type, name};

use super::func::RETURN;
use crate::affine::AffineMap;
use crate::attributes::{int, symbol_name_key};
use crate::syntax::{Property, Row, Syntax, Takes, Written};
use crate::types::{self, Shaped};
use crate::{Parser, Printer, Result};

pub(super) const ALIGNMENT: Property = Property::ALIGNMENT;
const ACCESS: &[Property] = &[ALIGNMENT, Property::optional("nontemporal", Takes::Bool)];
const REASSOCIATION: Property = Property::required("reassociation", Takes::Groups);

#[rustfmt::skip]
const ATOMIC_KINDS: &[&str] = &[
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf", "mins", "minu",
    "mulf", "muli", "ori", "xori",
];

const ALLOC: Syntax = Syntax::new("sizes*: index, symbols*: index -> M where M: memref")
    .properties(&[ALIGNMENT])
    .format("(%sizes){[%symbols]} attr-dict : M");
const CAST: Syntax = Syntax::new("source: S -> R where S: any-memref, R: any-memref")
    .format("%source attr-dict : S to R");
const SLICE: Syntax =
    Syntax::new("source: S, offsets*: index, sizes*: index, strides*: index -> R where S: any-memref, R: strided")
        .properties(&[
            Property::required("static_offsets", Takes::Ints(Type::I64)),
            Property::required("static_sizes", Takes::Ints(Type::I64)),
            Property::required("static_strides", Takes::Ints(Type::I64)),
        ]);

/// What an operation does that touches memory in ways that the passes need not know.
const ACCESSES: Effects = Effects::READ.union(Effects::WRITE).union(Effects::UNDEFINED);

pub(super) static ROWS: &[Row] = &[
    Row::built_in(Opcode::MemRefAlloc, "memref.alloc", ALLOC).conversion(rules::ALLOCATION),
    Row::built_in(Opcode::MemRefAlloca, "memref.alloca", ALLOC).conversion(rules::ALLOCATION),
    Row::built_in(
        Opcode::MemRefDealloc,
        "memref.dealloc",
        Syntax::new("memref: M where M: any-memref").format("%memref attr-dict : M"),
    ),
    Row::built_in(
        Opcode::MemRefLoad,
        "memref.load",
        Syntax::new("memref: M, indices*: index -> element(M) where M: memref")
            .properties(ACCESS)
            .format("%memref[%indices] attr-dict : M"),
    ),
    Row::built_in(
        Opcode::MemRefStore,
        "memref.store",
        Syntax::new("value: element(M), memref: M, indices*: index where M: memref")
            .properties(ACCESS)
            .format("%value, %memref[%indices] attr-dict : M"),
    ),
    Row::new(
        "memref.realloc",
        Syntax::new("source: S, size?: index -> R where S: memref, R: memref")
            .properties(&[ALIGNMENT])
            .format("%source{(%size)} attr-dict : S to R"),
    )
    .effects(ACCESSES.union(Effects::ALLOCATE))
    .rule(rules::realloc),
    Row::new(
        "memref.alloca_scope",
        Syntax::new("-> *R")
            .regions(1)
            .implicit_terminator("memref.alloca_scope.return")
            .format("arrow(R) region attr-dict"),
    )
    .effects(Effects::WORST)
    .rule(|op| op.expect_handed(op.expect_body(0, &[], "memref.alloca_scope.return")?, &op.result_types())),
    Row::new("memref.alloca_scope.return", RETURN)
        .traits(Traits::TERMINATOR)
        .rule(|op| op.expect_parent("memref.alloca_scope")),
    Row::new(
        "memref.global",
        Syntax::new("")
            .properties(&[
                Property::required("sym_name", Takes::SymbolName),
                Property::optional("sym_visibility", Takes::String),
                Property::required("type", Takes::Type),
                Property::optional("initial_value", Takes::Any),
                Property::optional("constant", Takes::Unit),
                ALIGNMENT,
            ])
            .custom(read_global, print_global),
    )
    .effects(Effects::WRITE)
    .rule(rules::global),
    Row::new(
        "memref.get_global",
        Syntax::new("-> M where M: memref")
            .properties(&[Property::required("name", Takes::Symbol)])
            .format("$name : M attr-dict"),
    )
    .rule(rules::get_global),
    Row::new(
        "memref.copy",
        Syntax::new("source: S, target: T where S: any-memref, T: any-memref")
            .format("%source, %target attr-dict : S to T"),
    )
    .effects(ACCESSES)
    .rule(|op| rules::alike(op, op.operand(0), op.operand(1))),
    Row::new(
        "memref.dim",
        Syntax::new("source: S, index: index -> index where S: any-memref").format("attr-dict %source, %index : S"),
    )
    .simplified(folds::fold_dim, folds::canonicalize_dim)
    .effects(Effects::UNDEFINED)
    .rule(|op| {
        op.require(
            op.shaped(op.operand(0))?.shape.is_none_or(|shape| !shape.is_empty()),
            "needs a memref with a dimension",
        )
    }),
    Row::new("memref.rank", Syntax::new("source: S -> index where S: any-memref").format("%source attr-dict : S"))
        .simplified(folds::fold_rank, |_, _| {}),
    Row::new("memref.cast", CAST).rule(rules::cast).simplified(folds::fold_cast, folds::canonicalize_cast),
    Row::new("memref.memory_space_cast", CAST).rule(|op| rules::alike(op, op.operand(0), op.result(0))),
    Row::new(
        "memref.assume_alignment",
        Syntax::new("memref: M -> M where M: memref")
            .properties(&[Property::required("alignment", Takes::Int(Type::I32))])
            .format("%memref, $alignment attr-dict : M"),
    )
    .rule(|op| {
        let bytes = op.property(name!("alignment")).and_then(Attr::as_int).unwrap_or_default();
        op.require(bytes > 0 && bytes.count_ones() == 1, "needs an alignment that is a power of two")
    }),
    Row::new(
        "memref.distinct_objects",
        Syntax::new("memrefs*: M -> *M where M: memref").format("%memrefs attr-dict : M"),
    ),
    Row::new(
        "memref.extract_aligned_pointer_as_index",
        Syntax::new("source: S -> R where S: any-memref, R: int").format("%source : S -> R attr-dict"),
    )
    .rule(|op| op.verifier.expect_results(op.op, &[Type::INDEX])),
    Row::new(
        "memref.extract_strided_metadata",
        Syntax::new("source: S -> *R where S: strided").format("%source : S -> R attr-dict"),
    )
    .rule(rules::strided_metadata),
    Row::new(
        "memref.subview",
        SLICE.format(
            "%source[mixed(%offsets $static_offsets)] [mixed(%sizes $static_sizes)] \
             [mixed(%strides $static_strides)] attr-dict : S to R",
        ),
    )
    .rule(rules::subview),
    Row::new(
        "memref.reinterpret_cast",
        SLICE.format(
            "%source to offset: [mixed(%offsets $static_offsets)], sizes: [mixed(%sizes $static_sizes)], \
             strides: [mixed(%strides $static_strides)] attr-dict : S to R",
        ),
    )
    .rule(rules::reinterpret_cast),
    Row::new(
        "memref.view",
        Syntax::new("source: S, shift: index, sizes*: index -> R where S: memref, R: memref")
            .format("%source[%shift][%sizes] attr-dict : S to R"),
    )
    .rule(rules::view),
    Row::new(
        "memref.reshape",
        Syntax::new("source: S, shape: H -> R where S: any-memref, H: memref, R: any-memref")
            .format("%source(%shape) attr-dict : functional"),
    )
    .effects(Effects::READ.union(Effects::UNDEFINED))
    .rule(rules::reshape),
    Row::new(
        "memref.expand_shape",
        Syntax::new("source: S, sizes*: index -> R where S: strided, R: strided")
            .properties(&[REASSOCIATION, Property::required("static_output_shape", Takes::Ints(Type::I64))])
            .format("%source $reassociation output_shape [mixed(%sizes $static_output_shape)] attr-dict : S into R"),
    )
    .rule(rules::expand_shape),
    Row::new(
        "memref.collapse_shape",
        Syntax::new("source: S -> R where S: strided, R: strided")
            .properties(&[REASSOCIATION])
            .format("%source $reassociation attr-dict : S into R"),
    )
    .rule(rules::collapse_shape),
    Row::new(
        "memref.transpose",
        Syntax::new("source: S -> R where S: strided, R: strided")
            .properties(&[Property::required("permutation", Takes::Any)])
            .custom(read_transpose, print_transpose),
    )
    .rule(rules::transpose),
    Row::new(
        "memref.atomic_rmw",
        Syntax::new("value: element(M), memref: M, indices*: index -> element(M) where M: memref")
            .properties(&[Property::required("kind", Takes::Enum(Type::I64, ATOMIC_KINDS))])
            .custom(read_atomic, print_atomic),
    )
    .effects(ACCESSES)
    .rule(|op| {
        let kind = op.property(name!("kind")).map_or("", |kind| Takes::Enum(Type::I64, ATOMIC_KINDS).word(kind));
        let ty = op.result(0);
        let fits = if kind.ends_with('f') { types::float_width(ty).is_some() } else { ty.is_int() && ty != Type::INDEX };
        op.require(
            kind == "assign" || fits,
            format_args!("cannot do `{kind}` on this type"),
        )?;
        rules::subscripts(op)
    }),
    Row::new(
        "memref.generic_atomic_rmw",
        Syntax::new("memref: M, indices*: index -> element(M) where M: memref")
            .regions(1)
            .format("%memref[%indices] : M region attr-dict"),
    )
    .effects(Effects::WORST)
    .rule(|op| op.expect_handed(op.expect_body(0, &[op.result(0)], "memref.atomic_yield")?, &[op.result(0)])),
    Row::new("memref.atomic_yield", Syntax::new("value: T").format("%value attr-dict : T"))
        .traits(Traits::TERMINATOR)
        .rule(|op| op.expect_parent("memref.generic_atomic_rmw")),
    Row::new(
        "memref.prefetch",
        Syntax::new("memref: M, indices*: index where M: memref")
            .properties(&[
                Property::required("isWrite", Takes::Enum(Type::I1, &["read", "write"])),
                Property::required("localityHint", Takes::Int(Type::I32)),
                Property::required("isDataCache", Takes::Enum(Type::I1, &["instr", "data"])),
            ])
            .format("%memref[%indices], $isWrite, locality<$localityHint>, $isDataCache attr-dict : M"),
    )
    .effects(ACCESSES)
    .rule(|op| {
        let locality = op.property(name!("localityHint")).and_then(Attr::as_int);
        op.require(matches!(locality, Some(0..=3)), "needs a locality from 0 to 3").and_then(|()| rules::subscripts(op))
    }),
    Row::new("memref.dma_start", Syntax::new("operands*: T").custom(read_dma_start, print_dma_start))
        .effects(Effects::WORST)
        .rule(|op| {
            op.require(
                dma_groups(&op.operand_types()).is_some(),
                "needs a source, a target, a size and a tag, with their subscripts",
            )
        }),
    Row::new(
        "memref.dma_wait",
        Syntax::new("memref: M, indices*: index, size: index where M: memref")
            .format("%memref[%indices], %size attr-dict : M"),
    )
    .effects(Effects::WORST)
    .rule(rules::subscripts),
];

fn read_global(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    if parser.peek() == b'"' {
        written.set(name!("sym_visibility"), Takes::String.read(parser)?);
    }
    if parser.eat("constant") {
        written.set(name!("constant"), Attr::UNIT);
    }
    written.set(symbol_name_key(), Takes::SymbolName.read(parser)?);
    parser.expect(":")?;
    let ty =
        parser.type_that("a memref with a fixed shape", |ty| rules::fixed_memref(ty).is_some())?;
    written.set(name!("type"), ty);
    if let Some(memref) = Shaped::of(ty)
        && parser.eat("=")
    {
        written.set(
            name!("initial_value"),
            if parser.eat("uninitialized") { Attr::UNIT } else { parser.initial_value(&memref)? },
        );
    }
    parser.optional_dictionary(&mut written.attributes)
}

fn print_global(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    if let Some(visibility) = written.take(name!("sym_visibility")) {
        printer.write(" ");
        printer.attribute(visibility);
    }
    printer.write(if written.take(name!("constant")).is_some() { " constant" } else { "" });
    printer.defined_symbol(written);
    printer.write(" : ");
    if let Some(ty) = written.take(name!("type")) {
        printer.attribute(ty);
    }
    match written.take(name!("initial_value")) {
        Some(Attr::UNIT) => printer.write(" = uninitialized"),
        Some(value) => {
            printer.write(" = ");
            printer.attribute_without_type(value);
        }
        None => {}
    }
    printer.attributes(written);
    true
}

fn read_transpose(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.operands.push(parser.operand()?);
    written.set(name!("permutation"), parser.affine_map()?);
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let source = parser.ty()?;
    parser.expect("to")?;
    written.results.push(parser.ty()?);
    parser.resolve(written.operands[0], source)
}

fn print_transpose(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let Some(map) = written.get(name!("permutation")).and_then(AffineMap::of) else { return false };
    written.take(name!("permutation"));
    printer.write(" ");
    printer.value(written.operands[0]);
    printer.write(" ");
    printer.affine_map(map);
    printer.attributes(written);
    printer.write(" : ");
    printer.value_type(written.operands[0]);
    printer.write(" to ");
    printer.ty(written.results[0]);
    true
}

/// Reads `%memref[%indices]`.
fn read_subscripted(parser: &mut Parser<'_>, written: &mut Written) -> Result<clave_ir::Value> {
    let memref = parser.operand()?;
    let indices = parser.operands_in("[", "]")?;
    written.operands.extend([memref].iter().chain(&indices));
    for index in indices {
        parser.resolve(index, Type::INDEX)?;
    }
    Ok(memref)
}

fn print_subscripted(printer: &mut Printer<'_>, operands: &[clave_ir::Value]) {
    printer.value(operands[0]);
    printer.list("[", &operands[1..], "]", |printer, &index| printer.value(index));
}

fn read_atomic(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    written.set(name!("kind"), Takes::Enum(Type::I64, ATOMIC_KINDS).read(parser)?);
    written.operands.push(parser.operand()?);
    parser.expect(",")?;
    read_subscripted(parser, written)?;
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let (operands, results) = parser.signature()?;
    written.results.extend(results);
    parser.resolve_all(&written.operands[..2], &operands)
}

fn print_atomic(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let kind = written.take(name!("kind")).unwrap_or(int(Type::I64, 0));
    printer.write_all([" ", Takes::Enum(Type::I64, ATOMIC_KINDS).word(kind), " "]);
    printer.value(written.operands[0]);
    printer.write(", ");
    print_subscripted(printer, &written.operands[1..]);
    printer.attributes(written);
    printer.write(" : ");
    printer.functional_type(&written.operands[..2], &written.results);
    true
}

fn read_dma_start(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let mut memrefs = Vec::new();
    parser.separated(|parser| {
        if memrefs.len() < 2 || is_subscripted(parser) {
            return read_subscripted(parser, written).map(|memref| memrefs.push(memref));
        }
        let index = parser.operand()?;
        written.operands.push(index);
        parser.resolve(index, Type::INDEX)
    })?;
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let types = parser.types()?;
    parser.resolve_all(&memrefs, &types)
}

fn is_subscripted(parser: &Parser<'_>) -> bool {
    let mut ahead = parser.scanner.clone();
    ahead.advance(ahead.token_length());
    ahead.is_at("[")
}

/// The operands of the source, the target, the size, the tag, and the stride if there is one.
fn dma_groups(types: &[Type]) -> Option<Vec<std::ops::Range<usize>>> {
    let mut groups = Vec::new();
    let mut start = 0;
    while let Some(&ty) = types.get(start) {
        let length =
            if [0, 1, 3].contains(&groups.len()) { 1 + Shaped::of(ty)?.shape?.len() } else { 1 };
        let indices =
            types.get(start + usize::from([0, 1, 3].contains(&groups.len()))..start + length)?;
        groups.push(start..start + indices.iter().all(|&ty| ty == Type::INDEX).then_some(length)?);
        start += length;
    }
    [4, 6].contains(&groups.len()).then_some(groups)
}

fn print_dma_start(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let types = printer.types_of(&written.operands);
    let Some(groups) = dma_groups(&types) else { return false };
    printer.list(" ", &groups, "", |printer, group| match types[group.start] {
        Type::INDEX => printer.value(written.operands[group.start]),
        _ => print_subscripted(printer, &written.operands[group.clone()]),
    });
    printer.attributes(written);
    printer.write(" : ");
    printer.types(&[0, 1, 3].map(|group| types[groups[group].start]));
    true
}
