//! Lowers `affine` to `scf`, `memref` and `arith`. Most operations change in place, and so keep
//! their attributes and decorations.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Constant, Opcode, Operator, Predicate, Type, Value, key};
use clave_mlir::affine::IntegerSet;

use super::{AffineOp, Applied, Bounds, Transfer, bounds};
use crate::combining::{neutral, reducer};
use crate::emit::{Emit, MALFORMED, Outcome};
use crate::inspect::Inspect;
use crate::operation::{group_sizes, operator, standard, with_properties};
use crate::tensor::mixed;
use crate::vector::VectorOp;

pub(crate) fn lower(emitter: &mut Emitter<'_>) -> Outcome {
    let Some(kind) = AffineOp::of(emitter, emitter.op) else { return Ok(()) };
    match kind {
        AffineOp::Apply | AffineOp::Min => application(emitter, Opcode::SMin),
        AffineOp::Max => application(emitter, Opcode::SMax),
        AffineOp::Delinearize | AffineOp::Linearize => expand_index(emitter),
        AffineOp::For => for_loop(emitter),
        AffineOp::Parallel => parallel_loop(emitter),
        AffineOp::If => condition(emitter),
        AffineOp::Load => access(emitter, Opcode::MemRefLoad),
        AffineOp::Store => access(emitter, Opcode::MemRefStore),
        AffineOp::VectorLoad => access(emitter, VectorOp::Load.into()),
        AffineOp::VectorStore => access(emitter, VectorOp::Store.into()),
        AffineOp::Prefetch => access(emitter, standard("memref.prefetch")),
        AffineOp::DmaStart => transfer(emitter, "memref.dma_start"),
        AffineOp::DmaWait => transfer(emitter, "memref.dma_wait"),
        // It goes with the operation that it is in.
        AffineOp::Yield => Ok(()),
    }
}

/// The least or the greatest of `values`.
fn extreme(emitter: &mut Emitter<'_>, opcode: Opcode, values: &[Value]) -> Outcome<Value> {
    let values = values.iter().copied();
    values.reduce(|first, second| emitter.binary(opcode, first, second)).ok_or(MALFORMED)
}

fn application(emitter: &mut Emitter<'_>, opcode: Opcode) -> Outcome {
    let map = emitter.map(emitter.op, "map").ok_or(MALFORMED)?;
    let results = emitter.apply(map, &emitter.inputs());
    let result = extreme(emitter, opcode, &results)?;
    emitter.replace(&[result]);
    Ok(())
}

pub(crate) fn expand_index(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let parts = match AffineOp::of(emitter, op) {
        Some(AffineOp::Delinearize) => emitter.results(op).len(),
        Some(AffineOp::Linearize) => emitter.group(op, "indices").len(),
        _ => return Ok(()),
    };
    // The bound of the first part changes nothing.
    let basis = mixed(emitter, op, "basis", "static_basis");
    let basis: Parts =
        basis[basis.len() + 1 - parts..].iter().map(|&size| emitter.mixed(size)).collect();
    let inputs = emitter.inputs();
    let mut whole = inputs[0];
    let mut results = Parts::new();
    if AffineOp::of(emitter, op) == Some(AffineOp::Linearize) {
        for (&index, size) in inputs[1..].iter().zip(basis) {
            let scaled = emitter.multiply(whole, size);
            whole = emitter.add(scaled, index);
        }
    } else {
        for size in basis.into_iter().rev() {
            results.insert(0, emitter.modulo(whole, size));
            whole = emitter.floor_divide(whole, size);
        }
    }
    results.insert(0, whole);
    emitter.replace(&results);
    Ok(())
}

/// Makes the operation one of `opcode` with these operands, and with no properties.
fn turn_into(emitter: &mut Emitter<'_>, opcode: Opcode, operands: &[Value]) {
    let op = emitter.op;
    let attributes = emitter.operator(op).attributes.without(key::PROPERTIES);
    emitter.set_operator(op, Operator { attributes, ..opcode.into() });
    emitter.set_operands(op, operands);
}

/// Makes the terminator of each region one of `opcode`.
fn end_regions_with(emitter: &mut Emitter<'_>, opcode: Opcode) {
    for region in 0..emitter.regions(emitter.op).len() {
        if let Some((_, end)) = emitter.sole_block(emitter.op, region) {
            emitter.set_operator(end, opcode.into());
        }
    }
}

/// The lower and the upper bound of each counter.
fn evaluate_bounds(emitter: &mut Emitter<'_>) -> Outcome<[Parts; 2]> {
    let owned = |Bounds { applied, groups }| (applied.map, Parts::from(applied.operands), groups);
    let sides = bounds(emitter, emitter.op).ok_or(MALFORMED)?.map(owned);
    let mut evaluated = [Parts::new(), Parts::new()];
    for (((map, operands, groups), opcode), values) in
        sides.into_iter().zip([Opcode::SMax, Opcode::SMin]).zip(&mut evaluated)
    {
        let results = emitter.apply(map, &operands);
        let mut rest = &results[..];
        for size in groups {
            values.push(extreme(emitter, opcode, rest.split_off(..size).ok_or(MALFORMED)?)?);
        }
    }
    Ok(evaluated)
}

fn for_loop(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let step = emitter.property(op, "step").and_then(|step| step.as_int()).ok_or(MALFORMED)?;
    let [lower, upper] = evaluate_bounds(emitter)?;
    let operands =
        [&[lower[0], upper[0], emitter.index(step)], emitter.group(op, "initial")].concat();
    turn_into(emitter, Opcode::For, &operands);
    end_regions_with(emitter, Opcode::Yield);
    Ok(())
}

fn parallel_loop(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let mut reducers = Vec::new();
    let mut initial = Parts::new();
    for (&kind, result) in
        emitter.property(op, "reductions").ok_or(MALFORMED)?.items().iter().zip(emitter.results(op))
    {
        let opcode = reducer(kind).ok_or("an `assign` reduction has no order")?;
        let start = neutral(opcode, emitter.type_of(result)).ok_or("it can reduce only numbers")?;
        reducers.push(opcode);
        initial.push(emitter.constant(start));
    }
    let [lower, upper] = evaluate_bounds(emitter)?;
    let steps: Parts =
        emitter.numbers(op, "steps").into_iter().map(|step| emitter.index(step)).collect();
    let rank = steps.len();
    if reducers.is_empty() && rank > 0 {
        turn_into(emitter, standard("scf.parallel"), &[lower, upper, steps].concat());
        let sized = with_properties(*emitter.operator(op), &[group_sizes(&[rank, rank, rank, 0])]);
        emitter.set_operator(op, sized);
        end_regions_with(emitter, standard("scf.reduce"));
        return Ok(());
    }
    let nest = emitter.nest((0..rank).map(|at| [lower[at], upper[at], steps[at]]), &initial);
    let region = emitter.regions(op).get(0);
    let end = emitter.splice(region, &nest.counters, nest.end).ok_or(MALFORMED)?;
    let mut next = Parts::from(emitter.operands(end));
    for ((value, opcode), &carried) in next.iter_mut().zip(reducers).zip(&nest.carried) {
        *value = emitter.at(nest.end).binary(opcode, carried, *value);
    }
    if rank > 0 {
        emitter.set_operands(nest.end, &next);
        next = nest.results;
    }
    emitter.replace(&next);
    Ok(())
}

fn condition(emitter: &mut Emitter<'_>) -> Outcome {
    let set =
        emitter.property(emitter.op, "condition").and_then(IntegerSet::of).ok_or(MALFORMED)?;
    let zero = emitter.index(0);
    let mut holds = None;
    for (value, is_equality) in
        emitter.apply(set.map(), &emitter.inputs()).into_iter().zip(set.equalities())
    {
        let predicate = if is_equality { Predicate::Eq } else { Predicate::Sge };
        let own = emitter.compare(predicate, value, zero);
        holds = emitter.both(holds, own);
    }
    let holds = holds.unwrap_or_else(|| emitter.constant(Constant::integer(Type::I1, 1)));
    turn_into(emitter, Opcode::If, &[holds]);
    end_regions_with(emitter, Opcode::Yield);
    Ok(())
}

fn access(emitter: &mut Emitter<'_>, opcode: Opcode) -> Outcome {
    let op = emitter.op;
    let map = emitter.map(op, "map").ok_or(MALFORMED)?;
    let hint = |name| Some((name, emitter.property(op, name)?));
    let hints: Vec<_> =
        ["isWrite", "localityHint", "isDataCache"].into_iter().filter_map(hint).collect();
    let inputs = emitter.inputs();
    let (head, operands) = inputs.split_at(inputs.len() - map.inputs());
    let indices = emitter.apply(map, operands);
    turn_into(emitter, opcode, &[head, &indices].concat());
    let hinted = with_properties(*emitter.operator(op), &hints);
    emitter.set_operator(op, hinted);
    Ok(())
}

fn transfer(emitter: &mut Emitter<'_>, name: &str) -> Outcome {
    let Transfer { places, counts } = Transfer::of(emitter, emitter.op).ok_or(MALFORMED)?;
    let counts = Parts::from(counts);
    counts.first().ok_or(MALFORMED)?;
    let owned = |(buffer, Applied { map, operands })| (buffer, map, Parts::from(operands));
    let mut groups = Vec::new();
    for (buffer, map, operands) in places.into_iter().map(owned).collect::<Vec<_>>() {
        groups.push([&[buffer], &emitter.apply(map, &operands)[..]].concat());
    }
    // The number of elements comes before the tag of a `memref.dma_start`, and the stride after it.
    groups.insert(groups.len().min(2), counts[..1].to_vec());
    groups.push(counts[1..].to_vec());
    emitter.emit_op(operator(standard(name), &[]), &groups.concat(), &[]);
    emitter.replace(&[]);
    Ok(())
}
