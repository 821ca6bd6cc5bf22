//! Lowers `linalg` on buffers to loops, in the order of its iterators.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Attr, BlockPosition, Op, Opcode, Operator, Type, Value, key};
use clave_mlir::affine::{AffineMap, Expression};
use clave_mlir::attributes::int;
use clave_mlir::types::{is_memref, is_tensor};

use super::named::Named;
use super::{ITERATOR, LinalgOp, Structured, tiling};
use crate::affine::AffineOp;
use crate::bufferization::NOT_BUFFERIZED;
use crate::combining::neutral;
use crate::emit::{Emit, MALFORMED, Outcome};
use crate::inspect::Inspect;
use crate::operation::{group_sizes, operator, standard};

/// The kinds of loop to lower to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Loops {
    Plain,
    Affine,
    /// Plain loops, but [tiles](tiling) where those pay.
    Tiled,
}

pub(crate) fn lower(emitter: &mut Emitter<'_>, loops: Loops) -> Outcome {
    let op = emitter.op;
    let kind = LinalgOp::of(emitter, op);
    if matches!(kind, Some(LinalgOp::Yield | LinalgOp::Index)) {
        return Ok(());
    }
    if emitter.operands(op).iter().any(|&operand| is_tensor(emitter.type_of(operand))) {
        return Err(NOT_BUFFERIZED);
    }
    if kind == Some(LinalgOp::Softmax) {
        return softmax(emitter);
    }
    let nest = Structured::of(emitter, op).ok_or(MALFORMED)?;
    let operands = emitter.inputs();
    let mut lengths = Parts::new();
    for position in 0..nest.loops() {
        let is_fixed = |&(operand, dimension): &(usize, usize)| {
            emitter.extents(operands[operand])[dimension] >= 0
        };
        let measure = nest.measures(position).find(is_fixed).or(nest.measures(position).next());
        let (operand, dimension) = measure.ok_or(MALFORMED)?;
        lengths.push(emitter.extent(operands[operand], dimension));
    }
    let mut starts = Parts::from_elem(emitter.index(0), lengths.len());
    if loops == Loops::Tiled
        && let Some((position, done)) = tiling::emit_tiles(emitter, &nest, &lengths)
    {
        if emitter.known(done).is_some_and(|done| Some(done) == emitter.known(lengths[position])) {
            emitter.replace(&[]);
            return Ok(());
        }
        starts[position] = done;
    }
    let (counters, end) = if loops == Loops::Affine {
        affine_loops(emitter, &lengths)
    } else {
        let one = emitter.index(1);
        let plain = emitter
            .nest(starts.into_iter().zip(lengths).map(|(start, end)| [start, end, one]), &[]);
        (plain.counters, plain.end)
    };
    run_body(&mut emitter.at(end), &nest, &counters, loops)?;
    emitter.replace(&[]);
    Ok(())
}

/// Emits an `affine.for` up to each of `lengths`. Gives the counters and the innermost terminator.
fn affine_loops(emitter: &mut Emitter<'_>, lengths: &[Value]) -> (Parts, Op) {
    let constant = |number| Attr::from(AffineMap::new(0, 0, [Expression::constant(number)]));
    let mut counters = Parts::new();
    let mut end = emitter.op;
    for length in lengths {
        let (upper, operands) = match emitter.known(*length) {
            Some(number) => (constant(number), &[][..]),
            None => {
                (AffineMap::new(0, 1, [Expression::symbol(0)]).into(), std::slice::from_ref(length))
            }
        };
        let properties = [
            ("lowerBoundMap", constant(0)),
            ("upperBoundMap", upper),
            ("step", int(Type::INDEX, 1)),
            group_sizes(&[0, operands.len(), 0]),
        ];
        let inner = emitter.at(end).emit_op(operator(AffineOp::For, &properties), operands, &[]);
        let region = emitter.add_regions(inner, 1).get(0);
        let block = emitter.create_block(BlockPosition::End(region));
        counters.push(emitter.add_bare_argument(block, Type::INDEX));
        end = emitter.end_block(block, AffineOp::Yield.into(), &[]);
    }
    (counters, end)
}

/// Loads the elements at `counters`, moves the body here, and stores what it yields.
fn run_body(
    emitter: &mut Emitter<'_>,
    nest: &Structured,
    counters: &[Value],
    loops: Loops,
) -> Outcome {
    let (block, _) = emitter.sole_block(nest.op, 0).ok_or(MALFORMED)?;
    for inner in emitter.ops(block).collect::<Vec<_>>() {
        if LinalgOp::of(emitter, inner) == Some(LinalgOp::Index) {
            let position =
                emitter.property(inner, "dim").and_then(Attr::as_int).ok_or(MALFORMED)?;
            emitter.replace_with_value(inner, counters[position as usize]);
        }
    }
    let operands = Parts::from(emitter.operands(nest.op));
    let mut elements = operands.clone();
    for (index, element) in elements.iter_mut().enumerate() {
        let buffer = *element;
        if !is_memref(emitter.type_of(buffer)) || !emitter.is_used(emitter.arguments(block)[index])
        {
            continue;
        }
        let map = nest.maps[index];
        *element = if loops == Loops::Affine {
            let load = operator(AffineOp::Load, &[("map", map.into())]);
            emitter.emit(load, &[&[buffer], counters].concat(), emitter.element(buffer))
        } else {
            let indices = emitter.apply(map, counters);
            emitter.load(buffer, &indices)
        };
    }
    let region = emitter.regions(nest.op).get(0);
    let end = emitter.splice(region, &elements, emitter.op).ok_or(MALFORMED)?;
    for (index, value) in (nest.inputs..).zip(Parts::from(emitter.operands(end))) {
        let map = nest.maps[index];
        if loops == Loops::Affine {
            let store = operator(AffineOp::Store, &[("map", map.into())]);
            emitter.emit_op(store, &[&[value, operands[index]], counters].concat(), &[]);
        } else {
            let indices = emitter.apply(map, counters);
            emitter.store(value, operands[index], &indices);
        }
    }
    Ok(())
}

/// Emits one round of a loop, from the indices and what is carried, and gives what to carry on.
type Step<'a> = dyn Fn(&mut Emitter<'_>, &[Value], &[Value]) -> Option<Value> + 'a;

/// For each line along the dimension: its maximum, the sum of the exponentials, and their shares.
fn softmax(emitter: &mut Emitter<'_>) -> Outcome {
    let &[input, output] = emitter.operands(emitter.op) else { return Err(MALFORMED) };
    let along =
        emitter.property(emitter.op, "dimension").and_then(Attr::as_int).ok_or(MALFORMED)? as usize;
    let ty = emitter.element(input);
    let starts = ty.float_kind().and(neutral(Opcode::Maximum, ty).zip(neutral(Opcode::FAdd, ty)));
    let (least, zero) = starts.ok_or("it needs floats")?;
    let mut lengths: Parts =
        (0..emitter.extents(input).len()).map(|at| emitter.extent(input, at)).collect();
    let length = lengths.remove(along);
    let lines = emitter.count(&lengths, &[]);
    let mut line = emitter.at(lines.end);
    let mut sweep = |start: Option<_>, step: &Step<'_>| {
        let initial = start.map(|start| line.constant(start));
        let each = line.count(&[length], initial.as_slice());
        let mut indices = lines.counters.clone();
        indices.insert(along, each.counters[0]);
        let next = step(&mut line.at(each.end), &indices, &each.carried);
        line.set_operands(each.end, next.as_slice());
        each.results
    };
    let maximum = sweep(Some(least), &|emitter, indices, carried| {
        let element = emitter.load(input, indices);
        Some(emitter.binary(Opcode::MaxNum, element, carried[0]))
    });
    let sum = sweep(Some(zero), &|emitter, indices, carried| {
        let element = emitter.load(input, indices);
        let lowered = emitter.binary(Opcode::FSub, element, maximum[0]);
        let power = emitter.emit(standard("math.exp"), &[lowered], ty);
        emitter.store(power, output, indices);
        Some(emitter.binary(Opcode::FAdd, power, carried[0]))
    });
    sweep(None, &|emitter, indices, _| {
        let power = emitter.load(output, indices);
        let share = emitter.binary(Opcode::FDiv, power, sum[0]);
        emitter.store(share, output, indices);
        None
    });
    emitter.replace(&[]);
    Ok(())
}

/// The operator of a `linalg.generic` with this many inputs.
pub(crate) fn generic(maps: &[AffineMap], reduces: &[bool], inputs: usize) -> Operator {
    let iterators: Vec<Attr> = reduces.iter().map(|&reduces| ITERATOR.at(reduces.into())).collect();
    let list: Vec<Attr> = maps.iter().copied().map(Attr::from).collect();
    let properties = [
        ("indexing_maps", Attr::list(&list)),
        ("iterator_types", Attr::list(&iterators)),
        group_sizes(&[inputs, maps.len() - inputs]),
    ];
    operator(LinalgOp::Generic, &properties)
}

pub(crate) fn generalize(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let is_named = emitter.opcode(op).interface::<Named>().is_some()
        || LinalgOp::of(emitter, op).is_some_and(|kind| kind != LinalgOp::Generic);
    if is_named && let Some(nest) = Structured::of(emitter, op) {
        let general = generic(&nest.maps, &nest.reduces, nest.inputs);
        let properties = general.attributes.get(key::PROPERTIES).ok_or(MALFORMED)?;
        let kept = Operator { opcode: general.opcode, ..*emitter.operator(op) };
        emitter.set_operator(op, kept.with_attribute(key::PROPERTIES, properties));
    }
    Ok(())
}
