//! What the operations of the `tensor` dialect require.

use clave_ir::verify::Check;
use clave_ir::{Type, name};
use clave_mlir::Checked;
use clave_mlir::types::{
    DYNAMIC, Extents, compatible, count_dynamic, element, sum, width, with_element,
};

use super::TensorOp;
use crate::bufferization::alike;
use crate::inspect::{are_distinct_below, extents};

pub(super) fn sizes(op: &Checked<'_, '_>) -> Check {
    op.expect_count("dynamic size", op.group("sizes").len(), count_dynamic(&extents(op.result(0))))
}

pub(crate) fn listed_elements(op: &Checked<'_, '_>) -> Check {
    let count = op.shaped(op.result(0))?.element_count();
    let count = count.ok_or_else(|| op.fault("needs a result with a fixed shape"))?;
    op.expect_count("element", op.operands().len(), count as usize)
}

/// Checks a region that gives the element at some indices.
pub(super) fn element_body(op: &Checked<'_, '_>) -> Check {
    let result = op.shaped(op.result(0))?;
    let end = op.expect_body(0, &vec![Type::INDEX; result.rank()], "tensor.yield")?;
    op.expect_handed(end, &[result.element])
}

pub(super) fn terminator(op: &Checked<'_, '_>) -> Check {
    let parent = op.body.parent_op(op.op).and_then(|parent| TensorOp::of(op.body, parent));
    op.require(parent.is_some(), "can stand only in `tensor.generate` or `tensor.pad`")
}

fn same_elements(op: &Checked<'_, '_>, first: Type, second: Type) -> Check {
    op.require(element(first) == element(second), "cannot change the type of the elements")
}

pub(super) fn padding(op: &Checked<'_, '_>) -> Check {
    same_elements(op, op.operand(0), op.result(0))?;
    let mut padded = extents(op.operand(0));
    for (group, numbers) in [("low", "static_low"), ("high", "static_high")] {
        let numbers = op.numbers(numbers);
        op.expect_count(&format!("{group} amount"), numbers.len(), padded.len())?;
        op.expect_count("dynamic amount", op.group(group).len(), count_dynamic(&numbers))?;
        for (extent, amount) in padded.iter_mut().zip(numbers) {
            *extent = sum(*extent, amount);
        }
    }
    op.require(compatible(&padded, &extents(op.result(0))), "needs a result of the padded shape")?;
    element_body(op)
}

pub(super) fn concatenation(op: &Checked<'_, '_>) -> Check {
    let result = extents(op.result(0));
    let joined = op.property(name!("dim")).and_then(|dimension| dimension.as_int()).unwrap_or(-1);
    op.require(
        are_distinct_below(&[joined], result.len()),
        "needs a dimension that its result has",
    )?;
    op.require(!op.operands().is_empty(), "needs an operand")?;
    let joined = joined as usize;
    let mut total = 0;
    for ty in op.operand_types() {
        same_elements(op, ty, op.result(0))?;
        let mut own = extents(ty);
        if let Some(extent) = own.get_mut(joined) {
            total = sum(total, std::mem::replace(extent, DYNAMIC));
        }
        op.require(compatible(&own, &result), "needs tensors that differ in only one dimension")?;
    }
    op.require(
        compatible(&[total], &[result[joined]]),
        "needs a result as long as its operands together",
    )
}

pub(super) fn dimension(op: &Checked<'_, '_>) -> Check {
    let shape = op.shaped(op.operand(0))?.shape;
    op.require(shape.is_none_or(|shape| !shape.is_empty()), "needs a tensor with a dimension")
}

pub(crate) fn subscripts(op: &Checked<'_, '_>, indexed: Type) -> Check {
    op.expect_count("subscript", op.group("indices").len(), extents(indexed).len())
}

pub(super) fn insertion(op: &Checked<'_, '_>) -> Check {
    if op.result_types().is_empty() {
        op.expect_parent("scf.forall.in_parallel")?;
        let round = op.body.parent_op(op.op).and_then(|terminator| op.body.block_of(terminator));
        let is_shared =
            round.is_some_and(|round| op.body.arguments(round).contains(&op.operands()[1]));
        op.require(is_shared, "can insert only into the `shared_outs` of its loop")?;
    }
    slice(op, op.operand(1), op.operand(0))
}

/// Checks that the operation names a part of `whole` whose type is `part`.
pub(super) fn slice(op: &Checked<'_, '_>, whole: Type, part: Type) -> Check {
    same_elements(op, whole, part)?;
    let [_, sizes, _] = op.expect_slice(&extents(whole))?;
    op.require(
        kept_dimensions(&sizes, &extents(part)).is_some(),
        "needs a tensor with the sizes of the slice, of which it may leave out those of 1",
    )
}

/// Which of `sizes` a slice with these `extents` keeps. It may drop dimensions of size 1.
pub(crate) fn kept_dimensions(sizes: &[i64], extents: &[i64]) -> Option<Vec<usize>> {
    let mut kept = Vec::new();
    for (position, &size) in sizes.iter().enumerate() {
        if extents.get(kept.len()) == Some(&size) {
            kept.push(position);
        } else if size != 1 {
            return None;
        }
    }
    (kept.len() == extents.len()).then_some(kept)
}

pub(super) fn scattered(op: &Checked<'_, '_>, property: &str, whole: Type, indices: Type) -> Check {
    let dimensions = op.numbers(property);
    let is_valid = !dimensions.is_empty()
        && dimensions.is_sorted()
        && are_distinct_below(&dimensions, extents(whole).len());
    op.require(is_valid, format_args!("needs rising dimensions of its tensor in `{property}`"))?;
    op.require(
        element(indices).is_int() && extents(indices).last() == Some(&(dimensions.len() as i64)),
        "needs indices whose last dimension has an integer for each of those dimensions",
    )
}

pub(super) fn bitcast(op: &Checked<'_, '_>) -> Check {
    let from = width(element(op.operand(0)));
    let to = element(op.result(0));
    op.require(from.is_some() && from == width(to), "needs elements of one width")?;
    alike(op, with_element(op.operand(0), to), op.result(0))
}

pub(super) fn reshape(op: &Checked<'_, '_>) -> Check {
    same_elements(op, op.operand(0), op.result(0))?;
    let shape = op.shaped(op.operand(1))?;
    let result = op.shaped(op.result(0))?;
    op.require(
        shape.element.is_int() && shape.rank() == 1,
        "needs a shape of one dimension of integers",
    )?;
    let is_as_long = |extents: &Extents| shape.extents() == [extents.len() as i64];
    op.require(
        result.shape.as_ref().is_none_or(is_as_long),
        "needs a shape as long as the result's rank",
    )?;
    let counts = op.shaped(op.operand(0))?.element_count().zip(result.element_count());
    op.require(counts.is_none_or(|(from, to)| from == to), "cannot change the number of elements")
}
