//! The syntax, the rules and the parts of `vector.transfer_read` and `vector.transfer_write`.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::verify::Check;
use clave_ir::{Attr, Body, Constant, Op, Predicate, Type, Value, name};
use clave_mlir::affine::AffineMap;
use clave_mlir::types::{Container, Extents, Shaped, element, is_tensor, is_vector};
use clave_mlir::{Checked, Parser, Printer, Result, Written};
use smallvec::SmallVec;

use super::VectorOp;
use crate::emit::Emit;
use crate::inspect::{Inspect, extents};
use crate::tensor::rules::subscripts;

fn is_write(written: &Written) -> bool {
    written.operator.opcode.interface() == Some(&VectorOp::TransferWrite)
}

/// The map that goes without saying: the vector runs along the last dimensions of `base`.
fn default_map(base: Type, vector: Type) -> Option<AffineMap> {
    let rank = extents(base).len();
    let lanes = extents(vector);
    let moved = lanes.len().checked_sub(extents(element(base)).len())?;
    Some(AffineMap::picking(rank, rank.checked_sub(moved)?..rank))
}

/// For each dimension of a transfer's mask, the dimension of the vector that it stands for. The
/// mask has those that are not broadcast, in the order of the base.
pub(super) fn mask_dimensions(map: AffineMap) -> Vec<usize> {
    let place = |position| map.results().position(|result| result.as_dimension() == Some(position));
    (0..map.dimensions()).filter_map(place).collect()
}

pub(super) fn mask_type(map: AffineMap, vector: Type) -> Type {
    let lanes = extents(vector);
    let mut shape: Extents =
        mask_dimensions(map).into_iter().filter_map(|at| lanes.get(at).copied()).collect();
    if shape.is_empty() {
        shape.push(1);
    }
    Shaped::new(Container::Vector, Type::I1, &shape).to_type()
}

pub(super) fn flags(flags: impl IntoIterator<Item = bool>) -> Attr {
    let flags: Vec<Attr> =
        flags.into_iter().map(|flag| Attr::from(&Constant::bool(flag))).collect();
    Attr::list(&flags)
}

pub(super) fn read(parser: &mut Parser<'_>, written: &mut Written) -> Result<()> {
    let is_write = is_write(written);
    let head = parser.operands()?;
    let indices = parser.operands_in("[", "]")?;
    let tail = if parser.eat(",") { parser.operands()? } else { Default::default() };
    parser.optional_dictionary(&mut written.attributes)?;
    parser.expect(":")?;
    let (base, vector) = match parser.types()?[..] {
        [vector, base] if is_write && is_vector(vector) => (base, vector),
        [base, vector] if !is_write && is_vector(vector) => (base, vector),
        _ => return Err(parser.op_error("needs the type of a vector and of a memref or tensor")),
    };
    let given = |name| written.attributes.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
    let map = match given(name!("permutation_map")) {
        Some(map) => AffineMap::of(map),
        None => default_map(base, vector),
    };
    let map = map.ok_or_else(|| parser.op_error("needs an affine map as its `permutation_map`"))?;
    // What the attributes say takes the place of these.
    written.set(name!("permutation_map"), map);
    written.set(name!("in_bounds"), flags(map.results().map(|_| false)));

    let mut types = if is_write { vec![vector, base] } else { vec![base] };
    types.extend(indices.iter().map(|_| Type::INDEX));
    if !is_write {
        types.push(element(base));
    }
    written.operands.extend(head.iter().chain(&indices).chain(&tail));
    let has_mask = written.operands.len() > types.len();
    if has_mask {
        types.push(mask_type(map, vector));
    }
    parser.resolve_all(&written.operands, &types)?;
    if is_write {
        written.set_group_sizes([1, 1, indices.len(), has_mask.into()]);
        written.results.extend(is_tensor(base).then_some(base));
    } else {
        written.set_group_sizes([1, indices.len(), 1, has_mask.into()]);
        written.results.push(vector);
    }
    Ok(())
}

pub(super) fn print(printer: &mut Printer<'_>, written: &mut Written) -> bool {
    let body = printer.body;
    let op = printer.op();
    let base = body.type_of(body.group(op, "base")[0]);
    let (head, vector, types) = if is_write(written) {
        let vector = printer.type_of(written.operands[0]);
        (2, vector, [vector, base])
    } else {
        (1, written.results[0], [base, written.results[0]])
    };
    if body.map(op, "permutation_map") == default_map(base, vector) {
        written.take(name!("permutation_map"));
    }
    if body.numbers(op, "in_bounds").iter().all(|&flag| flag == 0) {
        written.take(name!("in_bounds"));
    }
    let indices = body.group(op, "indices");
    printer.values_in(" ", &written.operands[..head], "");
    printer.values_in("[", indices, "]");
    if let tail @ [_, ..] = &written.operands[head + indices.len()..] {
        printer.values_in(", ", tail, "");
    }
    printer.attributes(written);
    printer.write(" : ");
    printer.types(&types);
    true
}

pub(super) fn check(op: &Checked<'_, '_>) -> Check {
    let is_write = VectorOp::of(op.body, op.op) == Some(VectorOp::TransferWrite);
    let base = op.body.type_of(op.group("base")[0]);
    let vector = if is_write { op.operand(0) } else { op.result(0) };
    if is_write {
        op.verifier.expect_results(op.op, &[base][..usize::from(is_tensor(base))])?;
    }
    subscripts(op, base)?;
    let map = op.body.map(op.op, "permutation_map").ok_or_else(|| op.fault("needs a map"))?;
    let moved = extents(vector).len().checked_sub(extents(element(base)).len());
    op.require(
        map.dimensions() == extents(base).len()
            && map.symbols() == 0
            && moved == Some(map.results().len()),
        "needs a `permutation_map` from the dimensions of its base to those of its vector",
    )?;
    let broadcasts = map.results().filter(|result| result.as_constant() == Some(0)).count();
    op.require(
        mask_dimensions(map).len() + broadcasts == map.results().len(),
        "needs a `permutation_map` whose results are 0 or dimensions, each once",
    )?;
    op.require(!is_write || broadcasts == 0 || map.dimensions() == 0, "cannot broadcast")?;
    op.expect_count("`in_bounds` flag", op.numbers("in_bounds").len(), map.results().len())?;
    match op.group("mask") {
        &[mask] => op.verifier.expect_type(op.op, mask, mask_type(map, vector)),
        _ => Ok(()),
    }
}

/// A `vector.transfer_read` or a `vector.transfer_write`, taken apart.
pub(super) struct Transfer {
    pub base: Value,
    pub indices: Parts,
    /// The type of the vector.
    pub ty: Type,
    pub map: AffineMap,
    /// For each dimension of the vector, whether it is promised to stay within the base.
    pub in_bounds: SmallVec<[bool; 4]>,
    pub mask: Option<Value>,
    /// What a read gives for a lane that it leaves out.
    pub padding: Option<Value>,
    /// What a write stores.
    pub stored: Option<Value>,
}

impl Transfer {
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        let first = |group| body.group(op, group).first().copied();
        let stored = first("value");
        Some(Self {
            base: first("base")?,
            indices: body.group(op, "indices").into(),
            ty: body.type_of(stored.or(body.results(op).first())?),
            map: body.map(op, "permutation_map")?,
            in_bounds: body.numbers(op, "in_bounds").iter().map(|&flag| flag != 0).collect(),
            mask: first("mask"),
            padding: first("padding"),
            stored,
        })
    }

    /// The condition that `index` is within the base along a dimension of the vector, unless that
    /// is certain.
    pub fn check_bound(
        &self,
        emitter: &mut Emitter<'_>,
        dimension: usize,
        index: Value,
    ) -> Option<Value> {
        if self.in_bounds[dimension] {
            return None;
        }
        let extent = emitter.extent(self.base, self.map.result(dimension).as_dimension()?);
        if emitter
            .known(index)
            .zip(emitter.known(extent))
            .is_some_and(|(index, extent)| index < extent)
        {
            return None;
        }
        Some(emitter.compare(Predicate::Slt, index, extent))
    }
}
