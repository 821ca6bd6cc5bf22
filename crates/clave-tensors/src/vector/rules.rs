//! What the operations of the `vector` dialect require.

use clave_ir::verify::Check;
use clave_ir::{Type, name};
use clave_mlir::Checked;
use clave_mlir::types::{
    DYNAMIC, Extents, count_dynamic, element, is_number, is_tensor, is_vector, product, width,
};

use super::syntax::{outer_product_type, shuffled_type};
use super::{ITERATOR, VectorOp};
use crate::combining::combiner;
use crate::inspect::{Inspect, are_distinct_below, extents, maps, with_extents};
use crate::linalg::reductions;
use crate::tensor::rules::subscripts;

/// The position that stands for a lane that is poison.
pub(super) const POISON_POSITION: i64 = -1;

fn same_elements(op: &Checked<'_, '_>, first: Type, second: Type) -> Check {
    op.require(element(first) == element(second), "cannot change the type of the elements")
}

fn expect_result(op: &Checked<'_, '_>, ty: Type) -> Check {
    op.verifier.expect_results(op.op, &[ty])
}

/// A vector like `vector` with these extents, or its element if there are none.
pub(super) fn part_type(vector: Type, extents: &[i64]) -> Type {
    if extents.is_empty() { element(vector) } else { with_extents(vector, extents) }
}

pub(super) fn broadcast(op: &Checked<'_, '_>) -> Check {
    let source = op.operand(0);
    let is_part = is_vector(source) || source == element(op.result(0));
    op.require(is_part, "needs a vector or one element")?;
    same_elements(op, source, op.result(0))?;
    let from = extents(source);
    let to = extents(op.result(0));
    let stretches = |(&from, &to): (&i64, &i64)| from == to || from == 1;
    op.require(
        from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(stretches),
        "can only add dimensions in front, and stretch those of size 1",
    )
}

pub(super) fn to_elements(op: &Checked<'_, '_>) -> Check {
    let vector = op.shaped(op.operand(0))?;
    let results = op.result_types();
    op.require(
        vector.element_count() == Some(results.len() as u64)
            && results.iter().all(|&ty| ty == vector.element),
        "needs a result for each lane",
    )
}

pub(super) fn step(op: &Checked<'_, '_>) -> Check {
    op.require(element(op.result(0)) == Type::INDEX, "gives a vector of indices")
}

pub(super) fn mask_sizes(op: &Checked<'_, '_>, count: usize) -> Check {
    op.expect_count("size", count, extents(op.result(0)).len().max(1))
}

pub(super) fn constant_mask(op: &Checked<'_, '_>) -> Check {
    let sizes = op.numbers("mask_dim_sizes");
    mask_sizes(op, sizes.len())?;
    let lanes = extents(op.result(0));
    for (index, &size) in sizes.iter().enumerate() {
        let length = lanes.get(index).copied().unwrap_or(1);
        op.require((0..=length.abs()).contains(&size), "needs sizes within its vector")?;
        op.require(
            length > 0 || size == 0 || size == -length,
            "needs all or none of a scalable dimension",
        )?;
    }
    Ok(())
}

/// Checks that the operation names a place in `whole` that holds a `part`.
pub(super) fn position(op: &Checked<'_, '_>, whole: Type, part: Type) -> Check {
    let position = op.numbers("static_position");
    let lanes = extents(whole);
    op.expect_count("dynamic position", op.group("positions").len(), count_dynamic(&position))?;
    op.require(position.len() <= lanes.len(), "has more positions than its vector has dimensions")?;
    let is_inside = |(&at, length): (&i64, &i64)| {
        at == DYNAMIC || (POISON_POSITION..length.abs()).contains(&at)
    };
    op.require(position.iter().zip(&lanes).all(is_inside), "needs a position within its vector")?;
    let expected = part_type(whole, &lanes[position.len()..]);
    // A single lane may also be a vector of one.
    let is_lane = !is_vector(expected) && part == with_extents(whole, &[1]);
    op.require(
        part == expected || is_lane,
        format_args!("has {} at this position", op.verifier.quoted(expected)),
    )
}

fn fits(offset: i64, size: i64, length: i64) -> bool {
    offset >= 0 && size != 0 && offset.saturating_add(size.abs()) <= length.abs()
}

pub(super) fn extracted_slice(op: &Checked<'_, '_>) -> Check {
    let offsets = op.numbers("offsets");
    let sizes = op.numbers("sizes");
    let strides = op.numbers("strides");
    let mut lanes = extents(op.operand(0));
    op.require(
        offsets.len() <= lanes.len()
            && sizes.len() == offsets.len()
            && strides.len() == offsets.len(),
        "needs as many offsets, sizes and strides, and no more than its vector has dimensions",
    )?;
    op.require(strides.iter().all(|&stride| stride == 1), "needs strides of 1")?;
    for ((offset, size), length) in offsets.into_iter().zip(sizes).zip(&mut lanes) {
        op.require(size > 0 && fits(offset, size, *length), "needs a slice within its vector")?;
        *length = size * length.signum();
    }
    expect_result(op, with_extents(op.operand(0), &lanes))
}

pub(super) fn inserted_slice(op: &Checked<'_, '_>) -> Check {
    same_elements(op, op.operand(0), op.operand(1))?;
    let offsets = op.numbers("offsets");
    let part = extents(op.operand(0));
    let whole = extents(op.operand(1));
    op.expect_count("offset", offsets.len(), whole.len())?;
    op.require(part.len() <= whole.len(), "cannot insert more dimensions than its vector has")?;
    op.require(
        op.numbers("strides")[..] == vec![1; part.len()],
        "needs a stride of 1 for each dimension",
    )?;
    let sizes = std::iter::repeat_n(1, whole.len() - part.len()).chain(part);
    let mut places = offsets.into_iter().zip(sizes).zip(whole);
    op.require(
        places.all(|((offset, size), length)| fits(offset, size, length)),
        "needs a slice within its vector",
    )
}

pub(super) fn scalable_part(op: &Checked<'_, '_>, whole: Type, part: Type) -> Check {
    same_elements(op, whole, part)?;
    op.require(extents(whole)[0] < 0, "needs a scalable vector")?;
    let position = op.property(name!("pos")).and_then(|position| position.as_int()).unwrap_or(-1);
    op.require(
        position >= 0 && position % extents(part)[0] == 0,
        "needs a position that is a multiple of the part's length",
    )
}

pub(super) fn shuffle(op: &Checked<'_, '_>) -> Check {
    let mask = op.numbers("mask");
    op.require(!mask.is_empty(), "needs a lane in its mask")?;
    let [first, second] = [0, 1].map(|index| extents(op.operand(index)));
    op.require(first.len() == second.len(), "needs vectors of one rank")?;
    expect_result(op, shuffled_type(op.operand(0), mask.len()))?;
    expect_result(op, shuffled_type(op.operand(1), mask.len()))?;
    let total = first.first().unwrap_or(&1).saturating_add(*second.first().unwrap_or(&1));
    op.require(
        mask.iter().all(|at| (POISON_POSITION..total).contains(at)),
        "needs a mask within its vectors",
    )
}

pub(super) fn halves(op: &Checked<'_, '_>, whole: Type, half: Type) -> Check {
    let mut lanes = extents(half);
    let last = lanes.pop().unwrap_or(1);
    lanes.push(last.saturating_mul(2));
    op.require(
        with_extents(half, &lanes) == whole,
        "needs one vector with twice the last dimension of the others",
    )
}

pub(super) fn transpose(op: &Checked<'_, '_>) -> Check {
    let order = op.numbers("permutation");
    let lanes = extents(op.operand(0));
    op.require(
        order.len() == lanes.len() && are_distinct_below(&order, lanes.len()),
        "needs a permutation of its dimensions",
    )?;
    let permuted: Extents = order.iter().map(|&position| lanes[position as usize]).collect();
    expect_result(op, with_extents(op.operand(0), &permuted))
}

pub(super) fn shape_cast(op: &Checked<'_, '_>) -> Check {
    same_elements(op, op.operand(0), op.result(0))?;
    let count = |ty| extents(ty).into_iter().fold(1, product);
    op.require(count(op.operand(0)) == count(op.result(0)), "cannot change the number of lanes")
}

pub(super) fn bitcast(op: &Checked<'_, '_>) -> Check {
    let in_bits = |ty| {
        let mut lanes = extents(ty);
        let rank = lanes.len();
        let last = lanes.pop().unwrap_or(1);
        (rank, lanes, product(last, width(element(ty)).unwrap_or(64).into()))
    };
    op.require(
        in_bits(op.operand(0)) == in_bits(op.result(0)),
        "can only regroup the bits of its last dimension",
    )
}

fn kind(op: &Checked<'_, '_>) -> Check {
    let is_possible = combiner(op.property(name!("kind")), op.result(0)).is_some();
    op.require(
        is_possible && is_number(element(op.result(0))),
        "cannot combine this type in this way",
    )
}

pub(super) fn reduction(op: &Checked<'_, '_>) -> Check {
    op.require(extents(op.operand(0)).len() <= 1, "needs a vector of at most one dimension")?;
    expect_result(op, element(op.operand(0)))?;
    kind(op)
}

/// The extents of `vector` without those at `positions`.
fn remaining(
    op: &Checked<'_, '_>,
    vector: Type,
    positions: &[i64],
) -> Result<Extents, clave_ir::Diagnostic> {
    let lanes = extents(vector);
    op.require(
        are_distinct_below(positions, lanes.len()),
        "needs dimensions that it has, each once",
    )?;
    Ok((0..).zip(lanes).filter(|(at, _)| !positions.contains(at)).map(|pair| pair.1).collect())
}

pub(super) fn multi_reduction(op: &Checked<'_, '_>) -> Check {
    let kept = remaining(op, op.operand(0), &op.numbers("reduction_dims"))?;
    expect_result(op, part_type(op.operand(0), &kept))?;
    kind(op)
}

pub(super) fn scan(op: &Checked<'_, '_>) -> Check {
    let along = op.property(name!("reduction_dim")).and_then(|at| at.as_int()).unwrap_or(-1);
    let kept = remaining(op, op.operand(0), &[along])?;
    op.verifier.expect_type(op.op, op.operands()[1], with_extents(op.operand(0), &kept))?;
    kind(op)
}

pub(super) fn outer_product(op: &Checked<'_, '_>) -> Check {
    same_elements(op, op.operand(0), op.operand(1))?;
    let right = op.operand(1);
    op.require(
        right.is_vector() || is_number(right),
        "needs a number or a vector of one dimension",
    )?;
    expect_result(op, outer_product_type(op.operand(0), right))?;
    for &accumulator in op.group("acc") {
        op.verifier.expect_type(op.op, accumulator, op.result(0))?;
    }
    kind(op)
}

pub(super) fn contraction(op: &Checked<'_, '_>) -> Check {
    let reduces = op.property(name!("iterator_types")).and_then(|list| reductions(list, ITERATOR));
    let reduces = reduces
        .ok_or_else(|| op.fault("needs a list of `parallel` and `reduction` as its iterators"))?;
    let maps = op.property(name!("indexing_maps")).and_then(maps).unwrap_or_default();
    op.expect_count("indexing map", maps.len(), 3)?;
    same_elements(op, op.operand(0), op.operand(1))?;
    let mut lengths = vec![None; reduces.len()];
    for (index, map) in maps.iter().enumerate() {
        let lanes = extents(op.operand(index));
        let fits = map.inputs() == reduces.len()
            && map.symbols() == 0
            && map.results().len() == lanes.len();
        op.require(
            fits && map.is_projected_permutation(),
            format_args!(
                "needs indexing map #{index} to pick a loop for each dimension of its operand"
            ),
        )?;
        for (position, length) in map.picked_dimensions().into_iter().flatten().zip(lanes) {
            op.require(
                *lengths[position].get_or_insert(length) == length,
                format_args!("has two lengths for loop #{position}"),
            )?;
        }
    }
    for (position, &reduces) in reduces.iter().enumerate() {
        let is_read = maps[0].uses(position) || maps[1].uses(position);
        op.require(
            is_read && maps[2].uses(position) != reduces,
            "needs each loop in a factor, and just the parallel ones in its result",
        )?;
    }
    kind(op)
}

/// Checks a load or a store of any kind.
pub(super) fn access(op: &Checked<'_, '_>) -> Check {
    let base = op.body.type_of(op.group("base")[0]);
    let vector =
        op.group("value").first().map_or_else(|| op.result(0), |&value| op.body.type_of(value));
    subscripts(op, base)?;
    op.require(
        element(base) == element(vector) || element(base) == vector,
        "needs a vector of its base's elements",
    )?;
    for &lanes in op.group("mask").iter().chain(op.group("offsets")) {
        let fits = op.body.extents(lanes) == extents(vector) && op.body.element(lanes).is_int();
        op.require(fits, "needs a mask and indices in the shape of its vector")?;
    }
    match VectorOp::of(op.body, op.op) {
        Some(VectorOp::MaskedLoad | VectorOp::ExpandLoad | VectorOp::Gather) => {
            expect_result(op, vector)
        }
        Some(VectorOp::Scatter) => {
            op.verifier.expect_results(op.op, &[base][..usize::from(is_tensor(base))])
        }
        Some(VectorOp::Load | VectorOp::Store) if element(base) != vector => {
            let lanes = extents(vector);
            let strides = op.shaped(base)?.strides().map(|(strides, _)| strides);
            let is_dense =
                strides.is_some_and(|strides| strides.last().is_none_or(|&last| last == 1));
            op.require(
                is_dense || lanes.iter().all(|&length| length == 1),
                "needs a memref whose last stride is 1",
            )?;
            op.require(
                lanes.len() <= extents(base).len().max(1),
                "needs a memref with at least the vector's rank",
            )
        }
        _ => Ok(()),
    }
}

pub(super) fn type_cast(op: &Checked<'_, '_>) -> Check {
    let flattened = |ty| ([extents(ty), extents(element(ty))].concat(), element(element(ty)));
    let (shape, _) = flattened(op.operand(0));
    op.require(count_dynamic(&shape) == 0, "needs a memref with a fixed shape")?;
    op.require(
        flattened(op.operand(0)) == flattened(op.result(0)),
        "cannot change the shape or the elements",
    )
}

pub(super) fn mask(op: &Checked<'_, '_>) -> Check {
    let end = op.expect_body(0, &[], "vector.yield")?;
    op.expect_handed(end, &op.result_types())?;
    let masked = op.body.previous_op(end);
    op.require(
        masked.is_none_or(|masked| op.body.previous_op(masked).is_none()),
        "can hold only one operation",
    )?;
    match op.group("passthru") {
        &[other] => expect_result(op, op.body.type_of(other)),
        _ => Ok(()),
    }
}

pub(super) fn print(op: &Checked<'_, '_>) -> Check {
    let Some(&ty) = op.operand_types().first() else { return Ok(()) };
    op.require(
        !op.body.has_property(op.op, "stringLiteral"),
        "cannot print both a value and a string",
    )?;
    op.require(is_vector(ty) || is_number(ty), "needs a number or a vector")
}
