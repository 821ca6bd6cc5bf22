//! What the operations of the `linalg` dialect require.

use clave_ir::verify::Check;
use clave_ir::{Type, Value, name};
use clave_mlir::affine::Expression;
use clave_mlir::types::{
    DYNAMIC, Extents, compatible, count_dynamic, element, is_memref, is_tensor,
};
use clave_mlir::{Checked, Types};

use super::Structured;
use crate::bufferization::alike;
use crate::inspect::{Inspect, are_distinct_below, extents};

/// Whether `ty` has elements that a loop nest goes over. A vector is one element.
pub(super) fn is_indexed(ty: Type) -> bool {
    is_tensor(ty) || is_memref(ty)
}

/// What the region takes for an operand of type `ty`.
pub(super) fn argument_type(ty: Type) -> Type {
    if is_indexed(ty) { element(ty) } else { ty }
}

pub(super) fn structured(op: &Checked<'_, '_>) -> Check {
    let nest = Structured::checked(op.body, op.op).map_err(|complaint| op.fault(complaint))?;
    let types = op.operand_types();
    op.require(
        !types.iter().copied().any(is_tensor) || !types.iter().copied().any(is_memref),
        "cannot mix tensors and memrefs",
    )?;
    let tensors: Types = types[nest.inputs..].iter().copied().filter(|&ty| is_tensor(ty)).collect();
    op.verifier.expect_results(op.op, &tensors)?;
    let mut shapes = Vec::new();
    for (index, (map, &ty)) in nest.maps.iter().zip(&types).enumerate() {
        let shape = if is_indexed(ty) { op.shaped(ty)?.shape } else { Some(Extents::new()) };
        let shape = shape.ok_or_else(|| op.fault("needs ranked operands"))?;
        op.require(
            map.dimensions() == nest.loops() && map.symbols() == 0,
            format_args!(
                "needs indexing map #{index} to take its {} counters, and no symbols",
                nest.loops()
            ),
        )?;
        op.require(
            map.results().len() == shape.len(),
            format_args!(
                "needs the rank {} for operand #{index}, not {}",
                map.results().len(),
                shape.len()
            ),
        )?;
        shapes.push(shape);
    }
    check_extents(op, &nest, &shapes)?;
    let arguments: Types = types.iter().copied().map(argument_type).collect();
    op.expect_handed(op.expect_body(0, &arguments, "linalg.yield")?, &arguments[nest.inputs..])
}

/// Checks that each loop has one extent, and that no subscript leaves its operand.
fn check_extents(op: &Checked<'_, '_>, nest: &Structured, shapes: &[Extents]) -> Check {
    let mut lengths = Extents::new();
    for position in 0..nest.loops() {
        let mut measures = nest.measures(position);
        let (operand, dimension) = measures.next().ok_or_else(|| {
            op.fault(format_args!("has no operand that gives the extent of loop #{position}"))
        })?;
        lengths.push(shapes[operand][dimension]);
    }
    // MLIR checks a shape only if the first operand with each loop has a fixed extent there.
    if lengths.iter().any(|&length| length <= 0) {
        return Ok(());
    }
    let first = vec![Expression::constant(0); lengths.len()];
    let last: Vec<_> = lengths.iter().map(|&length| Expression::constant(length - 1)).collect();
    for (operand, (map, shape)) in nest.maps.iter().zip(shapes).enumerate() {
        for (dimension, (subscript, &extent)) in map.results().zip(shape).enumerate() {
            if extent == DYNAMIC || extent == 0 {
                continue;
            }
            let (holds, wanted) = match subscript.as_dimension() {
                Some(position) => (extent == lengths[position], lengths[position]),
                None => {
                    let at = |counters: &[_]| subscript.substitute(counters, &[]).as_constant();
                    let Some((start, end)) = at(&first).zip(at(&last)) else { continue };
                    op.require(
                        start.min(end) >= 0,
                        format_args!("has a negative subscript for operand #{operand}"),
                    )?;
                    (start.max(end) < extent, start.max(end).saturating_add(1))
                }
            };
            if !holds {
                let value: Value = op.operands()[operand];
                let name = op.verifier.describe(value);
                let fault = op.fault(format_args!(
                    "needs {wanted} elements in dimension {dimension} of {name}, which has {extent}"
                ));
                return Err(op.verifier.with_definition(fault, value, "defined here"));
            }
        }
    }
    Ok(())
}

pub(super) fn in_structured(op: &Checked<'_, '_>) -> Check {
    let parent = op.body.parent_op(op.op);
    op.require(
        parent.is_some_and(|parent| Structured::describes(op.body.opcode(parent))),
        "can stand only in the body of a `linalg` operation",
    )
}

pub(super) fn index(op: &Checked<'_, '_>) -> Check {
    in_structured(op)?;
    op.verifier.expect_results(op.op, &[Type::INDEX])?;
    let Some(nest) = op.body.parent_op(op.op).and_then(|parent| Structured::of(op.body, parent))
    else {
        return Ok(());
    };
    let position = op.property(name!("dim")).and_then(|position| position.as_int()).unwrap_or(-1);
    op.require(
        are_distinct_below(&[position], nest.loops()),
        format_args!("needs the position of one of the {} loops around it", nest.loops()),
    )
}

pub(super) fn softmax(op: &Checked<'_, '_>) -> Check {
    let output = op.operand(1);
    alike(op, op.operand(0), output)?;
    op.require(is_tensor(op.operand(0)) == is_tensor(output), "cannot mix tensors and memrefs")?;
    op.verifier.expect_results(op.op, &[output][..usize::from(is_tensor(output))])?;
    let dimension = op.property(name!("dimension")).and_then(|it| it.as_int()).unwrap_or(-1);
    op.require(
        are_distinct_below(&[dimension], extents(output).len()),
        "needs a dimension that it has",
    )
}

/// Checks that `packed` is `plain`, cut into tiles.
pub(super) fn tiling(op: &Checked<'_, '_>, plain: Type, packed: Type) -> Check {
    op.require(element(plain) == element(packed), "cannot change the type of the elements")?;
    for &padding in op.group("padding") {
        op.verifier.expect_type(op.op, padding, element(plain))?;
    }
    let mut outer = extents(plain);
    let tiled = op.body.numbers(op.op, "inner_dims_pos");
    let tiles = op.numbers("static_inner_tiles");
    let order = op.numbers("outer_dims_perm");
    op.require(
        are_distinct_below(&tiled, outer.len()),
        "needs dimensions that it has in `inner_dims_pos`",
    )?;
    op.require(
        order.is_empty() || order.len() == outer.len() && are_distinct_below(&order, outer.len()),
        "needs a permutation in `outer_dims_perm`",
    )?;
    op.expect_count("tile size", tiles.len(), tiled.len())?;
    op.expect_count("dynamic tile size", op.group("tiles").len(), count_dynamic(&tiles))?;
    op.require(tiles.iter().all(|&tile| tile > 0 || tile == DYNAMIC), "needs positive tile sizes")?;
    for (&position, &tile) in tiled.iter().zip(&tiles) {
        let extent = &mut outer[position as usize];
        let is_known = *extent != DYNAMIC && tile != DYNAMIC;
        *extent = if is_known { (*extent as u64).div_ceil(tile as u64) as i64 } else { DYNAMIC };
    }
    if !order.is_empty() {
        outer = order.iter().map(|&position| outer[position as usize]).collect();
    }
    outer.extend(tiles);
    op.require(compatible(&outer, &extents(packed)), "needs a packed tensor with just enough tiles")
}
