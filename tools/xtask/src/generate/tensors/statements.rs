//! The statements that have no statements inside.

use super::{Builder, DEPTH, Shape, Tensor};

const SAME: &str = "affine_map<(i, j) -> (i, j)>";
const TURNED: &str = "affine_map<(i, j) -> (j, i)>";

impl Builder {
    pub(super) fn statements(&mut self, most: usize) {
        for _ in 0..self.random.usize(most / 2..=most) {
            let kinds = if self.depth < DEPTH { 19 } else { 13 };
            let tensor = self.any_tensor();
            match self.random.usize(..kinds) {
                0 => self.show(&tensor),
                1..=3 => _ = self.update(&tensor),
                4 => self.overwrite_part(&tensor),
                5 | 6 => _ = self.update_part(&tensor),
                7 => self.reshape(&tensor),
                8 => self.enlarge(&tensor),
                9 => self.call(),
                10 => self.affine_loops(&tensor),
                11 => self.transfer(&tensor),
                12 => self.show_element(&tensor),
                13 | 14 => self.for_loop(&tensor),
                15 | 16 => self.condition(&tensor),
                17 => self.while_loop(&tensor),
                _ => self.parallel_loop(&tensor),
            }
        }
    }

    pub(super) fn new_tensor(&mut self, shape: Shape) -> Tensor {
        let number = self.number();
        match self.random.usize(..5) {
            0 => self.define(shape, format_args!("arith.constant dense<3> : {shape}")),
            1 => {
                let mut row = || {
                    format!("{:?}", (0..shape.1).map(|_| self.random.i8(..)).collect::<Vec<_>>())
                };
                let rows = (0..shape.0).map(|_| row()).collect::<Vec<_>>().join(", ");
                self.define(shape, format_args!("arith.constant dense<[{rows}]> : {shape}"))
            }
            2 => {
                let empty = self.value(format_args!("tensor.empty() : {shape}"));
                self.define(
                    shape,
                    format_args!(
                        "linalg.fill ins({number} : i32) outs({empty} : {shape}) -> {shape}"
                    ),
                )
            }
            3 => {
                let mut elements = vec![number.clone(); shape.0 * shape.1];
                let other = self.random.usize(..elements.len());
                elements[other] = self.number();
                self.define(
                    shape,
                    format_args!("tensor.from_elements {} : {shape}", elements.join(", ")),
                )
            }
            _ => self.define(
                shape,
                format_args!(
                    "tensor.generate {{\n^bb0(%row: index, %column: index):\n\
                     %place = affine.apply affine_map<(i, j) -> (i * 7 + j)>(%row, %column)\n\
                     %small = arith.index_cast %place : index to i32\n\
                     %element = arith.addi %small, {number} : i32\n\
                     tensor.yield %element : i32\n}} : {shape}"
                ),
            ),
        }
    }

    /// The offsets, sizes and strides of some `part` of a `whole`.
    pub(super) fn slice(&mut self, whole: Shape, part: Shape) -> String {
        let [rows, columns] = [(whole.0, part.0), (whole.1, part.1)].map(|(whole, part)| {
            let stride = if whole >= 2 * part { self.random.usize(1..3) } else { 1 };
            let room = whole - 1 - (part - 1) * stride;
            let is_dynamic = room > 0 && self.random.bool();
            (if is_dynamic { self.bit() } else { self.random.usize(..=room).to_string() }, stride)
        });
        format!("[{}, {}] [{}, {}] [{}, {}]", rows.0, columns.0, part.0, part.1, rows.1, columns.1)
    }

    pub(super) fn extract(&mut self, whole: &Tensor, slice: &str, part: Shape) -> Tensor {
        self.define(
            part,
            format_args!("tensor.extract_slice {whole}{slice} : {} to {part}", whole.shape),
        )
    }

    fn insert(&mut self, part: &Tensor, whole: &Tensor, slice: &str) -> Tensor {
        let shape = whole.shape;
        self.define(
            shape,
            format_args!(
                "tensor.insert_slice {part} into {whole}{slice} : {} into {shape}",
                part.shape
            ),
        )
    }

    fn part_of(&mut self, whole: Shape) -> Shape {
        let shape = self.shape();
        Shape(shape.0.min(whole.0), shape.1.min(whole.1))
    }

    fn overwrite_part(&mut self, whole: &Tensor) {
        let shape = self.part_of(whole.shape);
        let part = self.tensor_of(shape);
        let slice = self.slice(whole.shape, shape);
        self.insert(&part, whole, &slice);
    }

    /// Takes a slice, changes it, and most often puts it back where it was.
    pub(super) fn update_part(&mut self, whole: &Tensor) -> Tensor {
        let shape = self.part_of(whole.shape);
        let mut slice = self.slice(whole.shape, shape);
        let part = self.extract(whole, &slice, shape);
        let part = self.update(&part);
        if self.random.usize(..4) == 0 {
            slice = self.slice(whole.shape, shape);
        }
        self.insert(&part, whole, &slice)
    }

    /// `tensor` with changes, by an operation that could make them in place.
    pub(super) fn update(&mut self, tensor: &Tensor) -> Tensor {
        let shape = tensor.shape;
        let operation = match self.random.usize(..6) {
            0 => format!(
                "tensor.insert {} into {tensor}[{}, {}] : {shape}",
                self.number(),
                self.bit(),
                self.bit()
            ),
            1 => format!(
                "linalg.fill ins({} : i32) outs({tensor} : {shape}) -> {shape}",
                self.number()
            ),
            2 => format!("arith.subi {tensor}, {} : {shape}", self.tensor_of(shape)),
            3 => {
                let depth = self.shape().0;
                let left = self.tensor_of(Shape(shape.0, depth));
                let right = self.tensor_of(Shape(depth, shape.1));
                let types = format!("{}, {}", left.shape, right.shape);
                format!(
                    "linalg.matmul ins({left}, {right} : {types}) outs({tensor} : {shape}) -> {shape}"
                )
            }
            kind => {
                let (map, other) =
                    if kind == 4 { (SAME, shape) } else { (TURNED, Shape(shape.1, shape.0)) };
                let input = self.tensor_of(other);
                let addend = if self.random.bool() { "%old" } else { "%new" };
                format!(
                    "linalg.generic {{indexing_maps = [{map}, {SAME}], iterator_types = [\"parallel\", \"parallel\"]}} \
                     ins({input} : {other}) outs({tensor} : {shape}) {{\n^bb0(%new: i32, %old: i32):\n\
                     %square = arith.muli %new, %new : i32\n%sum = arith.addi %square, {addend} : i32\n\
                     linalg.yield %sum : i32\n}} -> {shape}"
                )
            }
        };
        self.define(shape, operation)
    }

    fn reshape(&mut self, tensor: &Tensor) {
        let Shape(rows, columns) = tensor.shape;
        let line = format!("tensor<{}xi32>", rows * columns);
        let turned = Shape(columns, rows);
        let flat = self.value(format_args!(
            "tensor.collapse_shape {tensor} [[0, 1]] : {} into {line}",
            tensor.shape
        ));
        self.define(turned, format_args!("tensor.expand_shape {flat} [[0, 1]] output_shape [{columns}, {rows}] : {line} into {turned}"));
    }

    fn enlarge(&mut self, tensor: &Tensor) {
        let shape = tensor.shape;
        let larger = Shape(shape.0 + 2, shape.1);
        let operation = if self.random.bool() {
            let other = self.tensor_of(Shape(2, shape.1));
            format!(
                "tensor.concat dim(0) {tensor}, {other} : ({shape}, {}) -> {larger}",
                other.shape
            )
        } else {
            format!(
                "tensor.pad {tensor} low[1, 0] high[1, 0] {{\n^bb0(%row: index, %column: index):\n\
                 tensor.yield {} : i32\n}} : {shape} to {larger}",
                self.number()
            )
        };
        self.define(larger, operation);
    }

    fn call(&mut self) {
        let Some(index) = self.random.choice(0..self.functions.len()) else { return };
        let [first, second, one, other] = self.functions[index];
        let arguments = [first, second].map(|shape| self.tensor_of(shape));
        let names = [self.name(), self.name()];
        self.line(format_args!(
            "{}, {} = func.call @f{index}({}, {}) : ({first}, {second}) -> ({one}, {other})",
            names[0], names[1], arguments[0], arguments[1]
        ));
        for (name, shape) in names.into_iter().zip([one, other]) {
            self.admit(name, shape);
        }
    }

    /// Affine loops from the buffer of `tensor` to another, which becomes a tensor again.
    fn affine_loops(&mut self, tensor: &Tensor) {
        let shape @ Shape(rows, columns) = tensor.shape;
        let plain = format!("memref<{rows}x{columns}xi32>");
        let strided = format!("memref<{rows}x{columns}xi32, strided<[?, ?], offset: ?>>");
        let [scale, shift] = [(); 2].map(|()| self.random.i32(-5..6));
        let [divisor, step] = [(); 2].map(|()| self.random.usize(1..4));
        let division = if self.random.bool() { "floordiv" } else { "ceildiv" };
        let source = self.value(format_args!(
            "bufferization.to_buffer {tensor} read_only : {shape} to {strided}"
        ));
        let target = self.value(format_args!("memref.alloc() : {plain}"));
        self.line(format_args!(
            "affine.parallel (%row) = (0) to ({rows}) {{\naffine.for %column = 0 to {columns} {{\n\
             %first = affine.load {source}[%row, %column] : {strided}\n\
             %total = affine.for %k = max affine_map<(j) -> (j - 1, 0)>(%column) \
             to min affine_map<(i) -> (i + 2, {columns})>(%row) step {step} iter_args(%sum = %first) -> i32 {{\n\
             %next = affine.if affine_set<(i, k) : (i * {scale} + k + {shift} >= 0)>(%row, %k) -> i32 {{\n\
             %other = affine.load {source}[((%row * {scale} + {shift}) {division} {divisor}) mod {rows}, %k] : {strided}\n\
             %more = arith.addi %sum, %other : i32\naffine.yield %more : i32\n\
             }} else {{\naffine.yield %sum : i32\n}}\naffine.yield %next : i32\n}}\n\
             affine.store %total, {target}[%row, {columns} - 1 - %column] : {plain}\n}}\n}}"
        ));
        let view = self
            .value(format_args!("bufferization.to_tensor {target} restrict : {plain} to {shape}"));
        self.define(shape, format_args!("bufferization.alloc_tensor() copy({view}) : {shape}"));
        self.line(format_args!("memref.dealloc {target} : {plain}"));
    }

    /// Moves a vector, which may reach past the end, from one tensor to another.
    fn transfer(&mut self, target: &Tensor) {
        let source = self.any_tensor();
        let rows = self.random.usize(1..4);
        let columns = self.random.usize(1..6);
        let vector = format!("vector<{rows}x{columns}xi32>");
        // MLIR takes such a vector to overwrite all of the tensor, even if it is turned first.
        let seems_to_cover = rows >= target.shape.0 && columns >= target.shape.1;
        let [read, written] = [true, !seems_to_cover].map(|may_turn| {
            let map = if self.random.bool() || !may_turn { SAME } else { TURNED };
            (format!("[{}, {}]", self.bit(), self.bit()), format!("{{permutation_map = {map}}}"))
        });
        let padding = self.number();
        let moved = self.value(format_args!(
            "vector.transfer_read {source}{}, {padding} {} : {}, {vector}",
            read.0, read.1, source.shape
        ));
        let shape = target.shape;
        self.define(
            shape,
            format_args!(
                "vector.transfer_write {moved}, {target}{} {} : {vector}, {shape}",
                written.0, written.1
            ),
        );
    }

    fn show_element(&mut self, tensor: &Tensor) {
        let element = self.element(tensor);
        self.line(format_args!("vector.print {element} : i32"));
    }

    pub(super) fn element(&mut self, tensor: &Tensor) -> String {
        let place = format!("[{}, {}]", self.bit(), self.bit());
        self.value(format_args!("tensor.extract {tensor}{place} : {}", tensor.shape))
    }
}
