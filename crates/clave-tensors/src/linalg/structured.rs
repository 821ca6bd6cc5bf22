//! One view of all the operations that are a loop nest: their maps, and which loops reduce.

use clave_ir::{Attr, Body, Op, Opcode, Value, recent};
use clave_mlir::affine::AffineMap;
use smallvec::SmallVec;

use super::named::Named;
use super::{ITERATOR, LinalgOp};
use crate::inspect::{Inspect, Maps, are_distinct_below, maps};

/// A loop nest that reads an element of each operand, runs its region on them, and writes what that
/// yields to the outputs.
pub(crate) struct Structured {
    pub op: Op,
    /// How many of the operands are inputs. The rest are outputs.
    pub inputs: usize,
    /// For each operand, the subscripts that the counters give.
    pub maps: Maps,
    /// For each loop, whether it is a reduction.
    pub reduces: SmallVec<[bool; 8]>,
}

impl Structured {
    /// Whether operations with this opcode are loop nests.
    pub fn describes(opcode: Opcode) -> bool {
        use LinalgOp::{Broadcast, Generic, Map, Reduce, Transpose};
        opcode.interface::<Named>().is_some()
            || matches!(opcode.interface(), Some(Generic | Map | Reduce | Transpose | Broadcast))
    }

    /// `op` as a loop nest.
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        if !Self::describes(body.opcode(op)) {
            return None;
        }
        Self::checked(body, op).ok()
    }

    /// The view of an operation that it [describes](Self::describes), or what is wrong with that.
    pub(super) fn checked(body: &Body, op: Op) -> Result<Self, &'static str> {
        let kind = LinalgOp::of(body, op);
        let operands = body.operands(op);
        let inputs = match kind {
            Some(LinalgOp::Reduce) => operands.len() / 2,
            Some(LinalgOp::Generic) | None => body.group(op, "inputs").len(),
            Some(_) => operands.len() - 1,
        };
        let maps = match body.property(op, "indexing_maps") {
            Some(list) => maps(list).ok_or("needs a list of affine maps")?,
            None => implied_maps(body, op, inputs)?,
        };
        if maps.len() != operands.len() {
            return Err("needs one indexing map for each operand");
        }
        if kind == Some(LinalgOp::Generic) {
            let reduces =
                body.property(op, "iterator_types").and_then(|list| reductions(list, ITERATOR));
            let reduces =
                reduces.ok_or("needs a list of `parallel` and `reduction` as its iterators")?;
            return Ok(Self { op, inputs, maps, reduces });
        }
        let output = *maps.get(inputs).ok_or("needs an output")?;
        let reduces = (0..output.dimensions()).map(|position| !output.uses(position)).collect();
        Ok(Self { op, inputs, maps, reduces })
    }

    pub fn outputs<'a>(&self, body: &'a Body) -> &'a [Value] {
        &body.operands(self.op)[self.inputs..]
    }

    pub fn loops(&self) -> usize {
        self.reduces.len()
    }

    /// Each operand and dimension whose subscript is the counter at `position`, and whose extent is
    /// thus that loop's.
    pub fn measures(&self, position: usize) -> impl Iterator<Item = (usize, usize)> {
        self.maps.iter().enumerate().flat_map(move |(operand, map)| {
            let results = map.results().enumerate();
            results
                .filter(move |(_, result)| result.as_dimension() == Some(position))
                .map(move |(dimension, _)| (operand, dimension))
        })
    }
}

/// For each of a list of `iterator` types, whether it is a reduction.
pub(crate) fn reductions(list: Attr, iterator: clave_mlir::Takes) -> Option<SmallVec<[bool; 8]>> {
    list.items().iter().map(|&item| Some(iterator.index(item)? == 1)).collect()
}

fn implied_maps(body: &Body, op: Op, inputs: usize) -> Result<Maps, &'static str> {
    let operands = body.operands(op);
    let rank_of = |operand: Option<&Value>| operand.map_or(0, |&value| body.extents(value).len());
    let rank = rank_of(operands.last());
    let without = |rank: usize, dropped: &[i64]| {
        if !are_distinct_below(dropped, rank) {
            return Err("needs dimensions that it has, each once");
        }
        Ok(AffineMap::picking(rank, (0..rank).filter(|&at| !dropped.contains(&(at as i64)))))
    };
    let (of_input, of_output) = match LinalgOp::of(body, op) {
        Some(LinalgOp::Reduce) => {
            let rank = rank_of(operands.first());
            let dimensions = body.numbers(op, "dimensions");
            if !dimensions.is_sorted() || operands.len() != 2 * inputs {
                return Err("needs rising dimensions, and an output for each input");
            }
            (AffineMap::identity(rank), without(rank, &dimensions)?)
        }
        Some(LinalgOp::Broadcast) => {
            (without(rank, &body.numbers(op, "dimensions"))?, AffineMap::identity(rank))
        }
        Some(LinalgOp::Transpose) => {
            let order = body.numbers(op, "permutation");
            if order.len() != rank || !are_distinct_below(&order, rank) {
                return Err("needs a permutation of its dimensions");
            }
            let place = |source| order.iter().position(|&other| other == source as i64);
            (AffineMap::picking(rank, (0..rank).filter_map(place)), AffineMap::identity(rank))
        }
        _ if body.opcode(op).interface::<Named>().is_some_and(|it| !it.indexing.is_empty()) => {
            return lettered_maps(body, op);
        }
        _ if inputs == 1 && body.opcode(op).info().mlir == "linalg.fill" => {
            (AffineMap::picking(rank, []), AffineMap::identity(rank))
        }
        _ => (AffineMap::identity(rank), AffineMap::identity(rank)),
    };
    Ok((0..operands.len()).map(|index| if index < inputs { of_input } else { of_output }).collect())
}

fn lettered_maps(body: &Body, op: Op) -> Result<Maps, &'static str> {
    type Key = (Opcode, Option<Attr>, Option<Attr>);
    let key = (body.opcode(op), body.property(op, "strides"), body.property(op, "dilations"));
    let list = recent!(Key => Option<Attr>, key, |(opcode, strides, dilations)| {
        opcode.interface::<Named>()?.maps(strides, dilations)
    });
    list.and_then(maps).ok_or("needs one stride and one dilation for each dimension of its window")
}
