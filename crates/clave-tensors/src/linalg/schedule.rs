//! Decides which loop nests are [tiled](super::tiling), and how.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{Op, Opcode, Shape, Type, Value};
use clave_mlir::types::{product, width};

use super::Structured;
use crate::inspect::Inspect;

/// The width of a vector in bits. Every target and code generator has these.
const VECTOR_BITS: u32 = 128;
/// The size of a tile. Its eight sums and what they are made of fit in sixteen registers.
const ROWS: i64 = 4;
const VECTORS: i64 = 2;
/// How many vectors a tile of one row has.
const VECTORS_IN_ONE_ROW: i64 = 4;
/// The fewest runs of the body that are worth the code of a tile.
const LEAST_WORK: i64 = 1 << 14;
/// The most operations in a body, since a tile has eight copies of it.
const LARGEST_BODY: usize = 16;

/// The order of the loops, and the shape of a tile. Loops are given by their positions.
pub(super) struct Schedule {
    /// The parallel loops that a panel depends on.
    pub outer: Vec<usize>,
    /// The loop that the lanes of a vector run along.
    pub across: usize,
    /// The other parallel loops. The rows of a tile run along the last.
    pub inner: Vec<usize>,
    pub reductions: Vec<usize>,
    /// The operand that is copied into a panel.
    pub packed: Option<usize>,
    pub lanes: i64,
    pub vectors: i64,
    pub rows: i64,
}

/// A loop nest with one output, whose body can run on vectors as it does on numbers.
pub(super) struct Kernel<'a> {
    pub nest: &'a Structured,
    pub operands: Parts,
    /// The body's arguments. One that it does not use is absent.
    pub arguments: Vec<Option<Value>>,
    pub ops: Vec<Op>,
    pub result: Value,
}

impl<'a> Kernel<'a> {
    pub fn of(emitter: &Emitter<'_>, nest: &'a Structured) -> Option<Self> {
        let (block, end) = emitter.sole_block(nest.op, 0)?;
        let &[result] = emitter.operands(end) else { return None };
        let output = nest.maps[nest.inputs];
        let is_kept = |position| output.uses(position) != nest.reduces[position];
        if !nest.reduces.contains(&true)
            || !output.is_projected_permutation()
            || !(0..nest.loops()).all(is_kept)
        {
            return None;
        }
        let ops: Vec<Op> = emitter.ops(block).filter(|&op| op != end).collect();
        let used = |&argument: &Value| emitter.is_used(argument).then_some(argument);
        let arguments: Vec<_> = emitter.arguments(block).iter().map(used).collect();
        let is_lane = |value: Value| {
            let ty = emitter.type_of(value);
            matches!(ty, Type::F32 | Type::F64 | Type::I8 | Type::I16 | Type::I32 | Type::I64)
        };
        let is_regular = |&op: &Op| {
            let opcode = emitter.opcode(op);
            let is_known = opcode.info().shape != Shape::Special
                || matches!(opcode, Opcode::Select | Opcode::Constant);
            let mut values = emitter.operands(op).iter().copied().chain(emitter.results(op));
            is_known
                && emitter.decorations(op).next().is_none()
                && values.all(|value| is_lane(value) || emitter.type_of(value) == Type::I1)
        };
        let fits = ops.len() <= LARGEST_BODY
            && ops.iter().all(is_regular)
            && arguments.iter().flatten().copied().chain([result]).all(is_lane);
        fits.then(|| Self {
            nest,
            operands: emitter.operands(nest.op).into(),
            arguments,
            ops,
            result,
        })
    }

    /// How to tile the nest, whose loops have these `lengths`, unless that would not pay.
    pub fn schedule(&self, emitter: &Emitter<'_>, lengths: &[i64]) -> Option<Schedule> {
        let nest = self.nest;
        if (0..LEAST_WORK).contains(&lengths.iter().copied().fold(1, product)) {
            return None;
        }
        let lanes = i64::from(VECTOR_BITS / width(emitter.type_of(self.result))?);
        // A loop whose length is not known is taken to be long.
        let length =
            |position: usize| if lengths[position] < 0 { i64::MAX } else { lengths[position] };
        let mut parallel = nest.maps[nest.inputs].picked_dimensions()?;
        let across =
            parallel.remove(parallel.iter().rposition(|&position| length(position) >= lanes)?);
        let rounds_that_share = |operand: usize| {
            let unused = parallel.iter().filter(|&&position| !nest.maps[operand].uses(position));
            unused.fold(1i64, |rounds, &position| rounds.saturating_mul(length(position)))
        };
        let varying = (0..nest.inputs).filter(|&operand| {
            self.arguments[operand].is_some() && nest.maps[operand].uses(across)
        });
        let packed = varying
            .filter(|&operand| rounds_that_share(operand) > 1)
            .max_by_key(|&operand| rounds_that_share(operand));
        let is_outer = |&position: &usize| {
            length(position) == 1 || packed.is_none_or(|operand| nest.maps[operand].uses(position))
        };
        let (outer, inner): (Vec<usize>, Vec<usize>) =
            parallel.iter().partition(|position| is_outer(position));
        let rows = inner.last().map_or(1, |&down| length(down).min(ROWS));
        let mut vectors = if rows == 1 { VECTORS_IN_ONE_ROW } else { VECTORS };
        while vectors * lanes > length(across) {
            vectors /= 2;
        }
        let reductions = (0..nest.loops()).filter(|&position| nest.reduces[position]).collect();
        Some(Schedule { outer, across, inner, reductions, packed, lanes, vectors, rows })
    }
}
