//! Expands the operations that make a tensor into the few that bufferization knows: `tensor.empty`,
//! insertions, and `linalg` loop nests.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{BlockPosition, ConstantKind, Op, Opcode, Operator, Predicate, Type, Value};
use clave_mlir::affine::AffineMap;
use clave_mlir::attributes::{int, int_array};
use clave_mlir::scalar_operator;
use clave_mlir::types::{DYNAMIC, Extents, Shaped, count_dynamic, element, is_tensor};

use super::{Mixed, SLICE_PARTS, TensorOp, mixed};
use crate::bufferization::{BufferizationOp, is_plain_tensor};
use crate::emit::{Emit, MALFORMED, Outcome};
use crate::inspect::{Inspect, extents, points, with_extents};
use crate::linalg::{self, LinalgOp};
use crate::operation::{group_sizes, operator};

/// Expands the operation, if it is one of those.
pub(crate) fn expand(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    let Some(result) = emitter.results(op).first() else { return Ok(()) };
    let ty = emitter.type_of(result);
    if !is_plain_tensor(ty) {
        return Ok(());
    }
    let inputs = emitter.inputs();
    let tensor = match (TensorOp::of(emitter, op), LinalgOp::of(emitter, op)) {
        (Some(TensorOp::Splat), _) => {
            let tensor = empty(emitter, ty, &inputs[1..]);
            fill(emitter, inputs[0], tensor)
        }
        (Some(TensorOp::FromElements), _) => from_elements(emitter, ty),
        (Some(TensorOp::Generate), _) => {
            let tensor = empty(emitter, ty, &inputs);
            generate(emitter, tensor)?
        }
        (Some(TensorOp::Pad), _) => pad(emitter, ty)?,
        (Some(TensorOp::Concat), _) => concatenate(emitter, ty)?,
        (Some(TensorOp::Bitcast), _) => return elementwise(emitter, Opcode::Bitcast.into()),
        (_, Some(LinalgOp::Pack)) => pack(emitter),
        (_, Some(LinalgOp::Unpack)) => unpack(emitter),
        _ if emitter.opcode(op) == Opcode::Constant => match constant(emitter, ty) {
            Some(tensor) => tensor,
            None => return Ok(()),
        },
        _ if emitter.opcode(op) == Opcode::Select => {
            emitter.guard(Some(inputs[0]), &[inputs[2]], |_| Parts::from_elem(inputs[1], 1))[0]
        }
        _ => return expand_elementwise(emitter),
    };
    emitter.name_like(tensor, result);
    emitter.replace(&[tensor]);
    Ok(())
}

pub(crate) fn allocate_empty(emitter: &mut Emitter<'_>) -> Outcome {
    let op = emitter.op;
    if TensorOp::of(emitter, op) == Some(TensorOp::Empty) {
        let opcode = BufferizationOp::AllocTensor.into();
        let allocation = Operator { opcode, ..*emitter.operator(op) };
        emitter.set_operator(op, allocation);
    }
    Ok(())
}

/// Turns an operation of `arith` or `math` on tensors into a loop nest.
pub(crate) fn expand_elementwise(emitter: &mut Emitter<'_>) -> Outcome {
    let written = *emitter.operator(emitter.op);
    let name = written.opcode.info().mlir;
    let is_elementwise = matches!(written.opcode, Opcode::Dialect(_))
        && (name.starts_with("arith.") || name.starts_with("math."))
        && emitter.operands(emitter.op).iter().any(|&operand| is_tensor(emitter.type_of(operand)));
    if !is_elementwise {
        return Ok(());
    }
    let is_native =
        |value| emitter.element(value).is_int() || emitter.element(value).float_kind().is_some();
    let mut values = emitter.inputs().into_iter().chain(emitter.results(emitter.op));
    let scalar = if values.all(is_native) { scalar_operator(written) } else { written };
    elementwise(emitter, scalar)
}

fn elementwise(emitter: &mut Emitter<'_>, scalar: Operator) -> Outcome {
    let inputs = emitter.inputs();
    let types: Vec<Type> =
        emitter.results(emitter.op).iter().map(|result| emitter.type_of(result)).collect();
    let model =
        inputs.iter().copied().find(|&input| is_tensor(emitter.type_of(input))).ok_or(MALFORMED)?;
    let is_ranked = |ty| Shaped::of(ty).is_some_and(|shaped| shaped.shape.is_some());
    if !is_ranked(emitter.type_of(model)) || !types.iter().copied().all(is_ranked) {
        return Err("its tensors have no rank");
    }
    let mut outputs = Parts::new();
    for &ty in &types {
        // An input that is not needed afterwards then lends its buffer.
        let alike =
            inputs.iter().copied().find(|&input| emitter.type_of(input) == ty && types.len() == 1);
        outputs.push(alike.unwrap_or_else(|| {
            let dynamic = (0..).zip(extents(ty)).filter(|pair| pair.1 == DYNAMIC);
            let sizes: Parts =
                dynamic.map(|(dimension, _)| emitter.extent(model, dimension)).collect();
            empty(emitter, ty, &sizes)
        }));
    }
    let (nest, end, elements) = pointwise(emitter, &inputs, &outputs);
    let lanes: Vec<Type> = types.into_iter().map(element).collect();
    let computed = emitter.at(end).emit_op(scalar, &elements[..inputs.len()], &lanes);
    let values: Parts = emitter.results(computed).iter().collect();
    emitter.set_operands(end, &values);
    let results: Parts = emitter.results(nest).iter().collect();
    emitter.replace(&results);
    Ok(())
}

/// A `linalg.generic` with a loop for each dimension of its outputs. Gives it, its terminator,
/// which yields nothing yet, and the arguments of its body.
fn pointwise(emitter: &mut Emitter<'_>, inputs: &[Value], outputs: &[Value]) -> (Op, Op, Parts) {
    let rank = emitter.extents(outputs[0]).len();
    let operands = [inputs, outputs].concat();
    let mut maps = Vec::new();
    let mut types = Vec::new();
    for &operand in &operands {
        let ty = emitter.type_of(operand);
        maps.push(if is_tensor(ty) {
            AffineMap::identity(rank)
        } else {
            AffineMap::picking(rank, [])
        });
        types.push(if is_tensor(ty) { element(ty) } else { ty });
    }
    let results: Vec<Type> = outputs.iter().map(|&output| emitter.type_of(output)).collect();
    let nest = emitter.emit_op(
        linalg::generic(&maps, &vec![false; rank], inputs.len()),
        &operands,
        &results,
    );
    let region = emitter.add_regions(nest, 1).get(0);
    let block = emitter.create_block(BlockPosition::End(region));
    let arguments = types.into_iter().map(|ty| emitter.add_bare_argument(block, ty)).collect();
    (nest, emitter.end_block(block, LinalgOp::Yield.into(), &[]), arguments)
}

/// `tensor` with each element as `compute` gives it for its indices.
fn tabulate(
    emitter: &mut Emitter<'_>,
    tensor: Value,
    compute: impl FnOnce(&mut Emitter<'_>, &[Value]) -> Value,
) -> Value {
    let (nest, end, _) = pointwise(emitter, &[], &[tensor]);
    let body = &mut emitter.at(end);
    let index = |position| operator(LinalgOp::Index, &[("dim", int(Type::I64, position as i64))]);
    let indices: Parts =
        (0..body.extents(tensor).len()).map(|at| body.emit(index(at), &[], Type::INDEX)).collect();
    let element = compute(body, &indices);
    emitter.set_operands(end, &[element]);
    emitter.result(nest)
}

fn fill(emitter: &mut Emitter<'_>, element: Value, tensor: Value) -> Value {
    let (nest, end, arguments) = pointwise(emitter, &[element], &[tensor]);
    emitter.set_operands(end, &arguments[..1]);
    emitter.result(nest)
}

fn empty(emitter: &mut Emitter<'_>, ty: Type, sizes: &[Value]) -> Value {
    emitter.emit(Opcode::from(TensorOp::Empty), sizes, ty)
}

/// An empty tensor of type `ty`, which has all these sizes.
fn empty_of_sizes(emitter: &mut Emitter<'_>, ty: Type, sizes: &[Value]) -> Value {
    let dynamic = sizes.iter().zip(extents(ty)).filter(|pair| pair.1 == DYNAMIC);
    empty(emitter, ty, &dynamic.map(|pair| *pair.0).collect::<Parts>())
}

/// A constant whose elements are all the same is filled in, so it takes no room in the program.
fn constant(emitter: &mut Emitter<'_>, ty: Type) -> Option<Value> {
    let value = emitter.inputs()[0];
    if Shaped::of(ty)?.shape.is_none_or(|shape| count_dynamic(&shape) > 0) {
        return None;
    }
    if matches!(emitter.as_constant(value)?.kind, ConstantKind::Poison | ConstantKind::Undef) {
        return Some(empty(emitter, ty, &[]));
    }
    let element = emitter.splat_element(value)?;
    let element = emitter.constant(element);
    let tensor = empty(emitter, ty, &[]);
    Some(fill(emitter, element, tensor))
}

fn from_elements(emitter: &mut Emitter<'_>, ty: Type) -> Value {
    let mut tensor = empty(emitter, ty, &[]);
    for (element, point) in emitter.inputs().into_iter().zip(points(&extents(ty))) {
        let mut operands = vec![element, tensor];
        operands.extend(point.into_iter().map(|index| emitter.index(index)));
        tensor = emitter.emit(Opcode::from(TensorOp::Insert), &operands, ty);
    }
    tensor
}

/// `tensor` with the elements that the region of the operation gives.
fn generate(emitter: &mut Emitter<'_>, tensor: Value) -> Outcome<Value> {
    let (_, end) = emitter.sole_block(emitter.op, 0).ok_or(MALFORMED)?;
    let region = emitter.regions(emitter.op).get(0);
    Ok(tabulate(emitter, tensor, |body, indices| {
        body.splice(region, indices, body.op);
        body.operands(end)[0]
    }))
}

fn pad(emitter: &mut Emitter<'_>, ty: Type) -> Outcome<Value> {
    let op = emitter.op;
    let source = emitter.inputs()[0];
    let low = mixed(emitter, op, "low", "static_low");
    let high = mixed(emitter, op, "high", "static_high");
    let mut sizes = Parts::new();
    for (dimension, (&low, &high)) in low.iter().zip(&high).enumerate() {
        let mut size = emitter.extent(source, dimension);
        for amount in [low, high] {
            let amount = emitter.mixed(amount);
            size = emitter.add(size, amount);
        }
        sizes.push(size);
    }
    let tensor = empty_of_sizes(emitter, ty, &sizes);
    let padded = generate(emitter, tensor)?;
    if low.iter().chain(&high).all(|amount| matches!(amount, Mixed::Number(0..))) {
        return Ok(insert_at(emitter, source, padded, &low));
    }
    Ok(insert_cropped(emitter, source, padded, &low))
}

/// Like [`insert_at`], without what would lie outside `whole`. Negative padding cuts that off.
fn insert_cropped(
    emitter: &mut Emitter<'_>,
    part: Value,
    whole: Value,
    offsets: &[Mixed],
) -> Value {
    let zero = emitter.index(0);
    let mut skipped = Vec::new();
    let mut starts = Vec::new();
    let mut lengths = Parts::new();
    for (dimension, &offset) in offsets.iter().enumerate() {
        let offset = emitter.mixed(offset);
        let start = emitter.binary(Opcode::SMax, offset, zero);
        let length = emitter.extent(part, dimension);
        let room = emitter.extent(whole, dimension);
        let end = emitter.add(offset, length);
        let end = emitter.binary(Opcode::SMin, end, room);
        let length = emitter.binary(Opcode::Sub, end, start);
        lengths.push(emitter.binary(Opcode::SMax, length, zero));
        skipped.push(Mixed::Value(emitter.binary(Opcode::Sub, start, offset)));
        starts.push(Mixed::Value(start));
    }
    let ty = with_extents(emitter.type_of(part), &vec![DYNAMIC; offsets.len()]);
    let (extraction, operands) = slice(TensorOp::ExtractSlice, &[part], &skipped, ty, &lengths);
    let kept = emitter.emit(extraction, &operands, ty);
    insert_at(emitter, kept, whole, &starts)
}

fn concatenate(emitter: &mut Emitter<'_>, ty: Type) -> Outcome<Value> {
    let along =
        emitter.property(emitter.op, "dim").and_then(|it| it.as_int()).ok_or(MALFORMED)? as usize;
    let inputs = emitter.inputs();
    let mut starts = Parts::from_elem(emitter.index(0), 1);
    for (index, &input) in inputs.iter().enumerate() {
        let length = emitter.extent(input, along);
        starts.push(emitter.add(starts[index], length));
    }
    let mut sizes: Parts = (0..extents(ty).len()).map(|at| emitter.extent(inputs[0], at)).collect();
    sizes[along] = starts[inputs.len()];
    let mut tensor = empty_of_sizes(emitter, ty, &sizes);
    for (input, start) in inputs.into_iter().zip(starts) {
        let mut offsets = vec![Mixed::Number(0); sizes.len()];
        offsets[along] = emitter.known(start).map_or(Mixed::Value(start), Mixed::Number);
        tensor = insert_at(emitter, input, tensor, &offsets);
    }
    Ok(tensor)
}

/// `whole` with all of `part` in it, from `offsets` on.
fn insert_at(emitter: &mut Emitter<'_>, part: Value, whole: Value, offsets: &[Mixed]) -> Value {
    let sizes = emitter.dynamic_extents(part);
    let (insertion, operands) =
        slice(TensorOp::InsertSlice, &[part, whole], offsets, emitter.type_of(part), &sizes);
    emitter.emit(insertion, &operands, emitter.type_of(whole))
}

/// The operator and the operands for a slice of type `part` with these dynamic `sizes`.
fn slice(
    kind: TensorOp,
    tensors: &[Value],
    offsets: &[Mixed],
    part: Type,
    sizes: &[Value],
) -> (Operator, Parts) {
    let mut operands = Parts::from(tensors);
    let mut numbers = Extents::new();
    for &offset in offsets {
        match offset {
            Mixed::Number(number) => numbers.push(number),
            Mixed::Value(value) => {
                numbers.push(DYNAMIC);
                operands.push(value);
            }
        }
    }
    let mut counts = vec![1; tensors.len()];
    counts.extend([operands.len() - tensors.len(), sizes.len(), 0]);
    let properties = [
        group_sizes(&counts),
        (SLICE_PARTS[0].1, int_array(Type::I64, numbers)),
        (SLICE_PARTS[1].1, int_array(Type::I64, extents(part))),
        (SLICE_PARTS[2].1, int_array(Type::I64, offsets.iter().map(|_| 1))),
    ];
    operands.extend_from_slice(sizes);
    (operator(kind, &properties), operands)
}

/// How a `linalg.pack` or a `linalg.unpack` cuts a tensor.
struct Tiling {
    /// For each outer dimension of the packed tensor, the plain one that it counts along.
    order: Vec<usize>,
    /// For each inner dimension, the plain one that it counts along, and its length.
    tiles: Vec<(usize, Value)>,
}

impl Tiling {
    fn of(emitter: &mut Emitter<'_>, plain: Value) -> Self {
        let op = emitter.op;
        let mut order: Vec<usize> =
            emitter.numbers(op, "outer_dims_perm").iter().map(|&at| at as usize).collect();
        if order.is_empty() {
            order.extend(0..emitter.extents(plain).len());
        }
        let sizes = mixed(emitter, op, "tiles", "static_inner_tiles");
        let tiles = emitter.numbers(op, "inner_dims_pos").into_iter().zip(sizes);
        Self { order, tiles: tiles.map(|(at, size)| (at as usize, emitter.mixed(size))).collect() }
    }
}

fn extract(emitter: &mut Emitter<'_>, tensor: Value, indices: &[Value]) -> Value {
    let ty = emitter.element(tensor);
    emitter.emit(Opcode::from(TensorOp::Extract), &[&[tensor], indices].concat(), ty)
}

fn pack(emitter: &mut Emitter<'_>) -> Value {
    let inputs = emitter.inputs();
    let plain = inputs[0];
    let padding = Parts::from(emitter.group(emitter.op, "padding"));
    let Tiling { order, tiles } = Tiling::of(emitter, plain);
    tabulate(emitter, inputs[1], |body, packed| {
        let (outer, inner) = packed.split_at(order.len());
        let mut indices = Parts::from(outer);
        for (&dimension, &index) in order.iter().zip(outer) {
            indices[dimension] = index;
        }
        let mut is_inside = None;
        for (&(dimension, size), &index) in tiles.iter().zip(inner) {
            let start = body.multiply(indices[dimension], size);
            indices[dimension] = body.add(start, index);
            if !padding.is_empty() {
                let extent = body.extent(plain, dimension);
                let fits = body.compare(Predicate::Slt, indices[dimension], extent);
                is_inside = body.both(is_inside, fits);
            }
        }
        body.guard(is_inside, &padding, |body| Parts::from_elem(extract(body, plain, &indices), 1))
            [0]
    })
}

fn unpack(emitter: &mut Emitter<'_>) -> Value {
    let inputs = emitter.inputs();
    let Tiling { order, tiles } = Tiling::of(emitter, inputs[1]);
    tabulate(emitter, inputs[1], |body, plain| {
        let mut outer = Parts::from(plain);
        let mut inner = Parts::new();
        for &(dimension, size) in &tiles {
            outer[dimension] = body.floor_divide(plain[dimension], size);
            inner.push(body.modulo(plain[dimension], size));
        }
        let indices: Parts = order.iter().map(|&dimension| outer[dimension]).chain(inner).collect();
        extract(body, inputs[0], &indices)
    })
}
