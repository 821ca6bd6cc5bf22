//! What the operations of the `affine` dialect require.

use clave_ir::verify::Check;
use clave_ir::{Body, Definition, Effects, Opcode, Shape, Traits, Type, Value, name};
use clave_mlir::affine::IntegerSet;
use clave_mlir::types::{DYNAMIC, count_dynamic, element, float_width, is_memref};
use clave_mlir::{Checked, Types};

use super::{AffineOp, Applied, Bounds, Transfer, bounds};
use crate::combining::{REDUCTION, reducer};
use crate::inspect::Inspect;

/// How many definitions are followed to learn whether a value is affine. Past that, it is taken to
/// be.
const MOST_STEPS: usize = 64;

pub(super) fn application(op: &Checked<'_, '_>) -> Check {
    let map = op.body.map(op.op, "map").ok_or_else(|| op.fault("needs a map"))?;
    op.expect_count("operand", op.operands().len(), map.inputs())?;
    if AffineOp::of(op.body, op.op) == Some(AffineOp::Apply) {
        return op.require(map.results().len() == 1, "needs a map with one result");
    }
    op.require(map.results().len() > 0, "needs a map with a result")
}

/// Checks an operation that takes an index apart into `parts`, or puts it together.
pub(super) fn basis(op: &Checked<'_, '_>, parts: usize) -> Check {
    let basis = op.numbers("static_basis");
    op.require(op.result_types().iter().all(|&ty| ty == Type::INDEX), "gives only indices")?;
    op.require(
        parts > 0 && (parts == basis.len() || parts == basis.len() + 1),
        "needs an index for each element of its basis, and at most one more",
    )?;
    op.expect_count("dynamic element", op.group("basis").len(), count_dynamic(&basis))?;
    op.require(basis.iter().all(|&size| size > 0 || size == DYNAMIC), "needs a positive basis")
}

pub(super) fn for_loop(op: &Checked<'_, '_>) -> Check {
    let step = op.property(name!("step")).and_then(|step| step.as_int());
    loop_bounds(op, step.as_slice())?;
    let arguments: Types = std::iter::once(Type::INDEX).chain(op.result_types()).collect();
    body(op, 0, &arguments)
}

pub(super) fn parallel_loop(op: &Checked<'_, '_>) -> Check {
    let steps = op.numbers("steps");
    loop_bounds(op, &steps)?;
    let reductions = op.property(name!("reductions")).map_or(&[][..], |list| list.items());
    op.expect_count("reduction", reductions.len(), op.result_types().len())?;
    for (&reduction, ty) in reductions.iter().zip(op.result_types()) {
        op.require(REDUCTION.index(reduction).is_some(), "has a reduction that does not exist")?;
        let takes_floats = |opcode: Opcode| matches!(opcode.info().shape, Shape::Float(_));
        let is_float = float_width(element(ty)).is_some();
        op.require(
            reducer(reduction).is_none_or(|opcode| takes_floats(opcode) == is_float),
            format_args!("cannot do `{}` on this type", REDUCTION.word(reduction)),
        )?;
    }
    body(op, 0, &vec![Type::INDEX; steps.len()])
}

fn loop_bounds(op: &Checked<'_, '_>, steps: &[i64]) -> Check {
    op.require(steps.iter().all(|&step| step > 0), "needs a positive step")?;
    let bounds = bounds(op.body, op.op);
    let bounds = bounds.ok_or_else(|| op.fault("needs two bounds and a step for each counter"))?;
    for Bounds { applied, groups } in bounds {
        op.require(!groups.contains(&0), "needs a result in each bound")?;
        operands(op, applied)?;
    }
    Ok(())
}

pub(super) fn condition(op: &Checked<'_, '_>) -> Check {
    let set = op.property(name!("condition")).and_then(IntegerSet::of);
    let set = set.ok_or_else(|| op.fault("needs an integer set"))?;
    operands(op, Applied { map: set.map(), operands: op.operands() })?;
    body(op, 0, &[])?;
    if op.body.first_block(op.body.regions(op.op).get(1)).is_some() {
        return body(op, 1, &[]);
    }
    op.require(op.result_types().is_empty(), "needs an `else`, since it has results")
}

fn body(op: &Checked<'_, '_>, region: usize, arguments: &[Type]) -> Check {
    op.expect_handed(op.expect_body(region, arguments, "affine.yield")?, &op.result_types())
}

pub(super) fn terminator(op: &Checked<'_, '_>) -> Check {
    let parent = op.body.parent_op(op.op).and_then(|parent| AffineOp::of(op.body, parent));
    op.require(parent.is_some(), "can stand only in `affine.for`, `affine.parallel` or `affine.if`")
}

pub(super) fn access(op: &Checked<'_, '_>) -> Check {
    let map = op.body.map(op.op, "map").ok_or_else(|| op.fault("needs a map"))?;
    let buffer = op.group("memref")[0];
    place(op, buffer, Applied { map, operands: op.group("indices") })?;
    let vector = match AffineOp::of(op.body, op.op) {
        Some(AffineOp::VectorLoad) => op.result(0),
        Some(AffineOp::VectorStore) => op.operand(0),
        _ => return Ok(()),
    };
    op.require(
        element(vector) == op.body.element(buffer),
        "needs a vector of the memref's elements",
    )
}

pub(super) fn transfer(op: &Checked<'_, '_>) -> Check {
    let transfer = Transfer::of(op.body, op.op);
    let transfer =
        transfer.ok_or_else(|| op.fault("needs a map and subscripts for each memref"))?;
    for &(buffer, applied) in &transfer.places {
        op.verifier.expect_kind(op.op, buffer, "a memref", is_memref)?;
        // MLIR does not count these subscripts, and real files have too few.
        operands(op, applied)?;
    }
    for &count in transfer.counts {
        op.verifier.expect_type(op.op, count, Type::INDEX)?;
    }
    // MLIR lets a `dma_wait` leave out the number.
    let fewest = usize::from(transfer.places.len() > 1);
    op.require(
        [fewest, transfer.places.len()].contains(&transfer.counts.len()),
        "needs the number of elements, and for a stride two more operands",
    )
}

fn place(op: &Checked<'_, '_>, buffer: Value, applied: Applied<'_>) -> Check {
    op.expect_count("subscript", applied.map.results().len(), op.body.extents(buffer).len())?;
    operands(op, applied)
}

/// Checks that a map is applied to values that can be its dimensions and symbols.
fn operands(op: &Checked<'_, '_>, Applied { map, operands }: Applied<'_>) -> Check {
    op.expect_count("operand", operands.len(), map.inputs())?;
    for &operand in operands {
        op.verifier.expect_type(op.op, operand, Type::INDEX)?;
        // MLIR asks no more of a symbol here than of a dimension.
        if !is_affine(op.body, operand, true, &mut { MOST_STEPS }) {
            let name = op.verifier.describe(operand);
            let fault = op.fault(format_args!("cannot take {name} as a dimension or a symbol")).help(
                "use the counters of affine loops, `affine.apply`, and values from the top of the function",
            );
            return Err(op.verifier.with_definition(fault, operand, "defined here"));
        }
    }
    Ok(())
}

/// Whether `value` is fixed throughout its function, or with `counters` an affine function of that
/// and of the counters of affine loops.
fn is_affine(body: &Body, value: Value, counters: bool, steps: &mut usize) -> bool {
    if *steps == 0 || is_top_level(body, value) {
        return true;
    }
    *steps -= 1;
    let source = match body.definition(value) {
        Definition::Result(source) => source,
        Definition::Argument(block, _) => {
            let owner = body.region_of(block).map(|region| body.region_parent(region));
            return counters && owner.is_some_and(|owner| AffineOp::of(body, owner).is_some());
        }
        _ => return true,
    };
    let info = body.opcode(source).info();
    if info.mlir.ends_with(".dim") || info.traits.contains(Traits::UNKNOWN) {
        return true;
    }
    let counters = counters && AffineOp::of(body, source).is_some();
    (info.effects - Effects::UNDEFINED).is_empty()
        && body.operands(source).iter().all(|&operand| is_affine(body, operand, counters, steps))
}

/// Whether `value` is a constant, or is defined in no loop or condition.
pub(super) fn is_top_level(body: &Body, value: Value) -> bool {
    let Some(region) = body.defining_block(value).and_then(|block| body.region_of(block)) else {
        return true;
    };
    body.opcode(body.region_parent(region))
        .is(Traits::FUNCTION | Traits::ISOLATED | Traits::UNKNOWN)
}
