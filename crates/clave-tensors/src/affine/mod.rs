//! The `affine` dialect: loops, conditions and accesses whose bounds and subscripts are affine
//! maps.

mod folds;
mod lower;
mod rules;
mod syntax;

use clave_ir::{Attr, Body, Dialect, Effects, Op, Traits, Type, Value};
use clave_mlir::affine::AffineMap;
use clave_mlir::attributes::elements;
use clave_mlir::{Property, Syntax, Takes};
pub(crate) use lower::{expand_index, lower};

use crate::inspect::Inspect;
use crate::operation::{READS, Row, UPDATES, WRITES, YIELD, operations, row};

/// The `affine` dialect.
pub static DIALECT: Dialect = Dialect { name: "affine", ops: OPERATIONS, interfaces: &[] };

const MAP: Property = Property::required("map", Takes::Map);
const BASIS: Property = Property::required("static_basis", Takes::Ints(Type::I64));
const LOOP: Traits = Traits::LOOP.union(Traits::SCOPED);

const APPLICATION: Row = Row::new(
    Syntax::new("operands*: index -> index").custom(syntax::read_apply, syntax::print_apply),
)
.properties(&[MAP])
.rule(rules::application)
.fold(folds::fold_application)
.canonicalize(folds::simplify_map);

const fn access(signature: &'static str, effects: Effects) -> Row {
    Row::new(Syntax::new(signature).custom(syntax::read_access, syntax::print_access))
        .properties(&[MAP])
        .effects(effects)
        .traits(Traits::SCOPED)
        .rule(rules::access)
        .canonicalize(folds::simplify_map)
}

const TRANSFER: Row =
    Row::new(Syntax::new("operands*: T").custom(syntax::read_transfer, syntax::print_transfer))
        .effects(UPDATES)
        .traits(Traits::SCOPED)
        .rule(rules::transfer);

operations! {
    AffineOp, "affine";

    Apply "apply": APPLICATION;
    Min "min": APPLICATION;
    Max "max": APPLICATION;
    Delinearize "delinearize_index":
        row(
            "index: index, basis*: index -> *R",
            "%index into (mixed(%basis $static_basis)) attr-dict : R",
        )
        .properties(&[BASIS])
        .rule(|op| rules::basis(op, op.result_types().len()));
    Linearize "linearize_index":
        Row::new(
            Syntax::new("indices*: index, basis*: index -> index")
                .custom(syntax::read_linearize, syntax::print_linearize),
        )
        .properties(&[BASIS, Property::optional("disjoint", Takes::Any)])
        .rule(|op| rules::basis(op, op.group("indices").len()));

    For "for":
        Row::new(
            Syntax::new("lower*: index, upper*: index, initial*: V -> *V")
                .custom(syntax::read_for, syntax::print_for),
        )
        .properties(&[
            Property::required("lowerBoundMap", Takes::Map),
            Property::required("upperBoundMap", Takes::Map),
            Property::required("step", Takes::Int(Type::INDEX)),
        ])
        .region()
        .traits(LOOP)
        .rule(rules::for_loop)
        .canonicalize(folds::simplify_loop);
    Parallel "parallel":
        Row::new(
            Syntax::new("operands*: index -> *R").custom(syntax::read_parallel, syntax::print_parallel),
        )
        .properties(&[
            Property::required("reductions", Takes::Numbers),
            Property::required(LOWER[0], Takes::Map),
            Property::required(LOWER[1], Takes::Any),
            Property::required(UPPER[0], Takes::Map),
            Property::required(UPPER[1], Takes::Any),
            Property::required("steps", Takes::Numbers),
        ])
        .region()
        .traits(LOOP)
        .rule(rules::parallel_loop);
    If "if":
        Row::new(Syntax::new("operands*: index -> *R").regions(2).custom(syntax::read_if, syntax::print_if))
            .properties(&[Property::required("condition", Takes::Set)])
            .traits(Traits::STRUCTURED.union(Traits::SCOPED))
            .rule(rules::condition);
    Yield "yield": Row::new(YIELD).traits(Traits::TERMINATOR).rule(rules::terminator);

    Load "load": access("memref: M, indices*: index -> element(M) where M: memref", READS);
    Store "store": access("value: element(M), memref: M, indices*: index where M: memref", WRITES);
    VectorLoad "vector_load":
        access("memref: M, indices*: index -> V where M: memref, V: any-vector", READS);
    VectorStore "vector_store":
        access("value: V, memref: M, indices*: index where M: memref, V: any-vector", WRITES);
    Prefetch "prefetch":
        access("memref: M, indices*: index where M: memref", UPDATES).properties(&[
            MAP,
            Property::required("isWrite", syntax::DIRECTION),
            Property::required("localityHint", Takes::Int(Type::I32)),
            Property::required("isDataCache", syntax::CACHE),
        ]);
    DmaStart "dma_start": TRANSFER;
    DmaWait "dma_wait": TRANSFER;
}

/// The properties of an `affine.parallel` with the map of its bounds, and with how many of its
/// results belong to each counter.
const LOWER: [&str; 2] = ["lowerBoundsMap", "lowerBoundsGroups"];
const UPPER: [&str; 2] = ["upperBoundsMap", "upperBoundsGroups"];

/// A map with the values that it is applied to.
#[derive(Clone, Copy)]
struct Applied<'a> {
    map: AffineMap,
    operands: &'a [Value],
}

/// The lower or the upper bounds of a loop.
struct Bounds<'a> {
    applied: Applied<'a>,
    /// How many of the map's results belong to each counter.
    groups: Vec<usize>,
}

/// The lower and the upper bounds of an `affine.for` or an `affine.parallel`, if they add up.
fn bounds(body: &Body, op: Op) -> Option<[Bounds<'_>; 2]> {
    if AffineOp::of(body, op)? == AffineOp::For {
        let bound = |property, group| {
            let applied = Applied { map: body.map(op, property)?, operands: body.group(op, group) };
            Some(Bounds { applied, groups: vec![applied.map.results().len()] })
        };
        return Some([bound("lowerBoundMap", "lower")?, bound("upperBoundMap", "upper")?]);
    }
    let counters = body.numbers(op, "steps").len();
    let bound = |[map, groups]: [&str; 2], operands| {
        let applied = Applied { map: body.map(op, map)?, operands };
        let groups = counts(body.property(op, groups)?, counters)?;
        let total = groups.iter().try_fold(0usize, |total, &size| total.checked_add(size))?;
        (total == applied.map.results().len()).then_some(Bounds { applied, groups })
    };
    let (lower, upper) = body.operands(op).split_at_checked(body.map(op, LOWER[0])?.inputs())?;
    Some([bound(LOWER, lower)?, bound(UPPER, upper)?])
}

fn counts(dense: Attr, length: usize) -> Option<Vec<usize>> {
    let listed = elements(dense)?;
    if listed.len() != length && listed.len() != 1 {
        return None;
    }
    let counts = listed.iter().cycle().take(length);
    counts.map(|count| usize::try_from(count.as_int()?.to_i64()?).ok()).collect()
}

/// The attributes that hold the maps of a `dma_start` or a `dma_wait`.
fn transfer_maps(kind: Option<AffineOp>) -> &'static [&'static str] {
    if kind == Some(AffineOp::DmaWait) { &["tag_map"] } else { &["src_map", "dst_map", "tag_map"] }
}

/// The operands of a `dma_start` or a `dma_wait`.
struct Transfer<'a> {
    /// Each buffer with its subscripts.
    places: Vec<(Value, Applied<'a>)>,
    /// The number of elements, and the stride if there is one.
    counts: &'a [Value],
}

impl<'a> Transfer<'a> {
    fn of(body: &'a Body, op: Op) -> Option<Self> {
        let mut rest = body.operands(op);
        let mut places = Vec::new();
        for name in transfer_maps(AffineOp::of(body, op)) {
            let map = AffineMap::of(body.operator(op).attributes.get(clave_ir::Name::new(name))?)?;
            let buffer = *rest.split_off_first()?;
            places.push((buffer, Applied { map, operands: rest.split_off(..map.inputs())? }));
        }
        Some(Self { places, counts: rest })
    }
}
