//! Computes contractions and convolutions a tile of the output at a time, in vector registers.
//!
//! A tile spans a few vectors along one parallel loop, and a few rows of another. It stays in
//! registers while all the reduction loops run, in their own order, so each element of the output
//! sees the same operations in the same order as in plain loops. The input that the rows share is
//! first copied into a panel, which is contiguous whatever its layout was, and stays in the cache
//! for all the tiles of a strip. For a matrix product that is the usual micro-kernel, and for a
//! convolution it is `im2col` of one strip.
//!
//! What no whole tile covers is left to plain loops, and so is all if an input [overlaps](overlap)
//! the output.

use clave_ir::lower::{Emitter, Nest, Parts};
use clave_ir::{Opcode, Type, Value};
use clave_mlir::affine::AffineMap;
use clave_mlir::types::{Container, DYNAMIC, Extents, Shaped, is_memref};
use rustc_hash::FxHashMap;

use super::schedule::{Kernel, Schedule};
use super::{Structured, overlap};
use crate::emit::Emit;
use crate::inspect::Inspect;
use crate::vector::VectorOp;

/// Emits tiles for the most part of `nest`, whose loops have these `lengths`, if that pays. Gives a
/// loop, and the value of its counter from which on everything is still to be done.
pub(super) fn emit_tiles(
    emitter: &mut Emitter<'_>,
    nest: &Structured,
    lengths: &[Value],
) -> Option<(usize, Value)> {
    let known: Extents =
        lengths.iter().map(|&length| emitter.known(length).unwrap_or(DYNAMIC)).collect();
    let kernel = Kernel::of(emitter, nest)?;
    let schedule = kernel.schedule(emitter, &known)?;
    let span = schedule.lanes * schedule.vectors;
    let length = lengths[schedule.across];
    let mut done = match known[schedule.across] {
        DYNAMIC => {
            let whole_tiles = emitter.index(-span);
            emitter.binary(Opcode::And, length, whole_tiles)
        }
        length => emitter.index(length - length % span),
    };
    let (&output, inputs) = kernel.operands.split_last()?;
    if let Some(is_apart) = overlap::is_apart(emitter, output, inputs) {
        let zero = emitter.index(0);
        done = emitter.select(is_apart, done, zero);
    }
    Tiles { kernel: &kernel, schedule: &schedule, lengths }.emit(emitter, done);
    Some((schedule.across, done))
}

struct Tiles<'a> {
    kernel: &'a Kernel<'a>,
    schedule: &'a Schedule,
    lengths: &'a [Value],
}

/// One vector of a tile.
struct Cell {
    row: usize,
    column: usize,
    /// The counters of its first lane.
    counters: Parts,
}

impl Tiles<'_> {
    /// Emits the tiles whose lanes lie below `end`.
    fn emit(&self, emitter: &mut Emitter<'_>, end: Value) {
        let schedule = self.schedule;
        let zero = emitter.index(0);
        let span = schedule.lanes * schedule.vectors;
        let panel = schedule.packed.map(|operand| self.allocate_panel(emitter, operand, span));
        let mut counters = Parts::from_elem(zero, self.lengths.len());

        let outer_end = self.open(emitter, &schedule.outer, &mut counters, &[]).end;
        let strip_bounds = [zero, end, emitter.index(span)];
        let strip = emitter.at(outer_end).nest([strip_bounds], &[]);
        counters[schedule.across] = strip.counters[0];
        if let Some((operand, panel)) = schedule.packed.zip(panel) {
            self.pack(&mut emitter.at(strip.end), operand, panel, counters.clone());
        }
        let mut tile_end = strip.end;
        if let Some((&down, others)) = schedule.inner.split_last() {
            tile_end = self.open(&mut emitter.at(tile_end), others, &mut counters, &[]).end;
            let row_bounds = [zero, self.lengths[down], emitter.index(schedule.rows)];
            let rows = emitter.at(tile_end).nest([row_bounds], &[]);
            counters[down] = rows.counters[0];
            tile_end = rows.end;
        }
        self.tile(&mut emitter.at(tile_end), &counters, panel);
        if let Some(panel) = panel {
            emitter.emit_op(Opcode::MemRefDealloc, &[panel], &[]);
        }
    }

    /// Emits the whole loops at `positions`, and notes their counters.
    fn open(
        &self,
        emitter: &mut Emitter<'_>,
        positions: &[usize],
        counters: &mut [Value],
        initial: &[Value],
    ) -> Nest {
        let lengths: Parts = positions.iter().map(|&position| self.lengths[position]).collect();
        let nest = emitter.count(&lengths, initial);
        for (&position, &counter) in positions.iter().zip(&nest.counters) {
            counters[position] = counter;
        }
        nest
    }

    /// A buffer with `span` elements of `operand` for each round of the reductions.
    fn allocate_panel(&self, emitter: &mut Emitter<'_>, operand: usize, span: i64) -> Value {
        let mut extents = Extents::new();
        let mut dynamic = Parts::new();
        for &position in &self.schedule.reductions {
            let length = self.lengths[position];
            extents.push(emitter.known(length).unwrap_or(DYNAMIC));
            if emitter.known(length).is_none() {
                dynamic.push(length);
            }
        }
        extents.push(span);
        emitter.allocate(emitter.element(self.kernel.operands[operand]), &extents, &dynamic)
    }

    fn pack(&self, emitter: &mut Emitter<'_>, operand: usize, panel: Value, mut counters: Parts) {
        let rounds = self.open(emitter, &self.schedule.reductions, &mut counters, &[]);
        let emitter = &mut emitter.at(rounds.end);
        for column in 0..self.schedule.vectors {
            let first = self.moved_across(emitter, &counters, column * self.schedule.lanes);
            let vector = self.read(emitter, operand, &first);
            let place = self.place_in_panel(emitter, panel, &counters, column as usize);
            emitter.emit_op(Opcode::from(VectorOp::Store), &[&[vector], &place[..]].concat(), &[]);
        }
    }

    /// The panel and the indices of a vector in it.
    fn place_in_panel(
        &self,
        emitter: &mut Emitter<'_>,
        panel: Value,
        counters: &[Value],
        column: usize,
    ) -> Parts {
        let mut place = Parts::from_elem(panel, 1);
        place.extend(self.schedule.reductions.iter().map(|&position| counters[position]));
        place.push(emitter.index(column as i64 * self.schedule.lanes));
        place
    }

    /// Emits the tile whose first element is at `corner`.
    fn tile(&self, emitter: &mut Emitter<'_>, corner: &[Value], panel: Option<Value>) {
        let schedule = self.schedule;
        let output = self.kernel.nest.inputs;
        let mut cells = self.cells(emitter, corner);
        let initial: Parts =
            cells.iter().map(|cell| self.read(emitter, output, &cell.counters)).collect();
        let mut counters = Parts::from(corner);
        let rounds = self.open(emitter, &schedule.reductions, &mut counters, &initial);

        let round = &mut emitter.at(rounds.end);
        let mut loaded = FxHashMap::default();
        let mut sums = Parts::new();
        for (cell, &sum) in cells.iter_mut().zip(&rounds.carried) {
            for &position in &schedule.reductions {
                cell.counters[position] = counters[position];
            }
            let mut vectors = FxHashMap::default();
            for (operand, argument) in self.kernel.arguments.iter().enumerate() {
                let Some(argument) = *argument else { continue };
                if operand == output {
                    vectors.insert(argument, sum);
                    continue;
                }
                // Cells share what does not depend on where they differ.
                let map = self.kernel.nest.maps[operand];
                let row =
                    schedule.inner.last().is_some_and(|&down| map.uses(down)).then_some(cell.row);
                let column = map.uses(schedule.across).then_some(cell.column);
                let vector = loaded.entry((operand, row, column)).or_insert_with(|| match panel {
                    Some(panel) if schedule.packed == Some(operand) => {
                        let place = self.place_in_panel(round, panel, &counters, cell.column);
                        round.emit(
                            Opcode::from(VectorOp::Load),
                            &place,
                            self.vector_of(round.element(panel)),
                        )
                    }
                    _ => self.read(round, operand, &cell.counters),
                });
                vectors.insert(argument, *vector);
            }
            sums.push(self.run_body(round, vectors));
        }
        emitter.set_operands(rounds.end, &sums);
        for (cell, &sum) in cells.iter().zip(&rounds.results) {
            self.write(emitter, sum, &cell.counters);
        }
    }

    /// The cells of a tile. A row past the end repeats the last, which gives the same values again.
    fn cells(&self, emitter: &mut Emitter<'_>, corner: &[Value]) -> Vec<Cell> {
        let schedule = self.schedule;
        let mut cells = Vec::new();
        for row in 0..schedule.rows {
            let mut start = Parts::from(corner);
            if let Some(&down) = schedule.inner.last() {
                let offset = emitter.index(row);
                start[down] = emitter.add(corner[down], offset);
                let length = self.lengths[down];
                if row > 0 && emitter.known(length).is_none_or(|length| length % schedule.rows != 0)
                {
                    let back = emitter.index(-1);
                    let last = emitter.add(length, back);
                    start[down] = emitter.binary(Opcode::SMin, start[down], last);
                }
            }
            for column in 0..schedule.vectors {
                let counters = self.moved_across(emitter, &start, column * schedule.lanes);
                cells.push(Cell { row: row as usize, column: column as usize, counters });
            }
        }
        cells
    }

    fn moved_across(&self, emitter: &mut Emitter<'_>, counters: &[Value], lanes: i64) -> Parts {
        let mut moved = Parts::from(counters);
        let lanes = emitter.index(lanes);
        moved[self.schedule.across] = emitter.add(counters[self.schedule.across], lanes);
        moved
    }

    fn vector_of(&self, element: Type) -> Type {
        Shaped::new(Container::Vector, element, &[self.schedule.lanes]).to_type()
    }

    fn splat(&self, emitter: &mut Emitter<'_>, number: Value) -> Value {
        let ty = self.vector_of(emitter.type_of(number));
        emitter.emit(Opcode::from(VectorOp::Broadcast), &[number], ty)
    }

    /// The elements of `operand` for the lanes from `counters` on.
    fn read(&self, emitter: &mut Emitter<'_>, operand: usize, counters: &[Value]) -> Value {
        let buffer = self.kernel.operands[operand];
        let map = self.kernel.nest.maps[operand];
        if !is_memref(emitter.type_of(buffer)) {
            return self.splat(emitter, buffer);
        }
        let ty = self.vector_of(emitter.element(buffer));
        if !map.uses(self.schedule.across) {
            let indices = emitter.apply(map, counters);
            let element = emitter.load(buffer, &indices);
            return self.splat(emitter, element);
        }
        if is_contiguous(emitter.type_of(buffer), map, self.schedule.across) {
            let indices = emitter.apply(map, counters);
            return emitter.emit(
                Opcode::from(VectorOp::Load),
                &[&[buffer], &indices[..]].concat(),
                ty,
            );
        }
        let mut lanes = Parts::new();
        for lane in 0..self.schedule.lanes {
            let counters = self.moved_across(emitter, counters, lane);
            let indices = emitter.apply(map, &counters);
            lanes.push(emitter.load(buffer, &indices));
        }
        emitter.emit(Opcode::from(VectorOp::FromElements), &lanes, ty)
    }

    fn write(&self, emitter: &mut Emitter<'_>, vector: Value, counters: &[Value]) {
        let buffer = self.kernel.operands[self.kernel.nest.inputs];
        let map = self.kernel.nest.maps[self.kernel.nest.inputs];
        if is_contiguous(emitter.type_of(buffer), map, self.schedule.across) {
            let operands = [&[vector, buffer], &emitter.apply(map, counters)[..]].concat();
            emitter.emit_op(Opcode::from(VectorOp::Store), &operands, &[]);
            return;
        }
        let types = vec![emitter.element(buffer); self.schedule.lanes as usize];
        let lanes = emitter.emit_op(Opcode::from(VectorOp::ToElements), &[vector], &types);
        for (lane, element) in (0..).zip(emitter.results(lanes)) {
            let counters = self.moved_across(emitter, counters, lane);
            let indices = emitter.apply(map, &counters);
            emitter.store(element, buffer, &indices);
        }
    }

    /// Emits the body on `vectors`, which stand for its arguments, and gives what it yields.
    fn run_body(&self, emitter: &mut Emitter<'_>, mut vectors: FxHashMap<Value, Value>) -> Value {
        for &op in &self.kernel.ops {
            let mut operands = Parts::from(emitter.operands(op));
            for operand in &mut operands {
                *operand =
                    *vectors.entry(*operand).or_insert_with(|| self.splat(emitter, *operand));
            }
            let result = emitter.result(op);
            let operator = *emitter.operator(op);
            let vector = match operator.opcode {
                Opcode::Constant => operands[0],
                _ => emitter.emit(operator, &operands, self.vector_of(emitter.type_of(result))),
            };
            vectors.insert(result, vector);
        }
        let result = self.kernel.result;
        *vectors.entry(result).or_insert_with(|| self.splat(emitter, result))
    }
}

/// Whether neighbours in the loop at `position` are neighbours in the memory of a buffer.
fn is_contiguous(buffer: Type, map: AffineMap, position: usize) -> bool {
    let mut subscripts = map.results();
    let last = subscripts.next_back().and_then(|last| last.factors(map.dimensions()));
    let strides = Shaped::of(buffer).and_then(|buffer| buffer.strides());
    last.is_some_and(|factors| factors[position] == 1)
        && !subscripts.any(|subscript| subscript.has_dimension(|other| other == position))
        && strides.is_some_and(|(strides, _)| strides.last() == Some(&1))
}
