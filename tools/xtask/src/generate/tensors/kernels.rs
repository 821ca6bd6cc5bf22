//! Contractions and convolutions of `f32`, and modules that are made of them.
//!
//! The elements are fractions whose sums round, so a result tells the order of its additions.

use std::fmt::Write;

use fastrand::Rng;

/// How many functions make a module of 10 MB.
pub const MODULE_FUNCTIONS: usize = 4_000;

/// A named operation, with the shapes of its two inputs and its output.
pub struct Kernel {
    operation: String,
    shapes: [Vec<usize>; 3],
}

impl Kernel {
    /// The product of two matrices.
    pub fn matrix_product(rows: usize, columns: usize, depth: usize) -> Self {
        Self::new("matmul", [&[rows, depth], &[depth, columns], &[rows, columns]])
    }

    /// A square image through filters of 3 by 3.
    pub fn convolution(size: usize, channels: usize, filters: usize) -> Self {
        let image = [1, size + 2, size + 2, channels];
        Self::new(
            "conv_2d_nhwc_hwcf",
            [&image, &[3, 3, channels, filters], &[1, size, size, filters]],
        )
    }

    fn new(operation: &str, shapes: [&[usize]; 3]) -> Self {
        Self { operation: format!("linalg.{operation}"), shapes: shapes.map(<[usize]>::to_vec) }
    }

    fn random(random: &mut Rng) -> Self {
        let [m, n, k] = [(); 3].map(|()| random.usize(24..44));
        let [h, w, c, f] = [(); 4].map(|()| random.usize(7..14));
        let strided = "conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>}";
        match random.usize(..9) {
            0 => Self::matrix_product(m, n, k),
            1 => Self::convolution(h, c, f),
            2 => Self::new("batch_matmul", [&[2, m, k], &[2, k, n], &[2, m, n]]),
            3 => Self::new("matvec", [&[5 * m, 5 * k], &[5 * k], &[5 * m]]),
            4 => Self::new("conv_2d", [&[m + h - 1, n + 2], &[h, 3], &[m, n]]),
            5 => Self::new(
                "conv_2d_nhwc_fhwc",
                [&[1, h + 2, w + 1, c], &[f, 3, 2, c], &[1, h, w, f]],
            ),
            6 => Self::new(strided, [&[1, c, 2 * h + 1, 2 * w + 1], &[f, c, 3, 3], &[1, f, h, w]]),
            7 => Self::new(
                "depthwise_conv_2d_nhwc_hwc",
                [&[2, h + 2, w + 2, n], &[3, 3, n], &[2, h, w, n]],
            ),
            _ => Self::new("pooling_nhwc_max", [&[2, h + 2, w + 2, n], &[3, 3], &[2, h, w, n]]),
        }
    }

    /// The functions `@compute`, whose shapes may be `dynamic`, and `@kernel`, which runs that some
    /// `rounds` and prints a hash of the bits of the result.
    fn functions(&self, dynamic: bool, rounds: usize) -> String {
        let fixed = self.shapes.each_ref().map(|shape| tensor_type(shape, false));
        let [a, b, c] = self.shapes.each_ref().map(|shape| tensor_type(shape, dynamic));
        let mut text = format!(
            "func.func @compute(%a: {a}, %b: {b}, %c: {c}) -> {c} attributes {{no_inline}} {{\n\
             %r = {} ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}\nreturn %r : {c}\n}}\n\
             func.func private @kernel() {{\n%scale = arith.constant 0.0137 : f32\n\
             %c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n\
             %rounds = arith.constant {rounds} : index\n",
            self.operation
        );
        for (index, ty) in [&a, &b, &c].into_iter().enumerate() {
            let count: usize = self.shapes[index].iter().product();
            let groups: Vec<usize> = (0..self.shapes[index].len()).collect();
            let _ = writeln!(
                text,
                "%line{index} = tensor.generate {{\n^bb0(%i: index):\n\
                 %spread = affine.apply affine_map<(i) -> ((i * 37 + {index}) mod 101 - 50)>(%i)\n\
                 %whole = arith.index_cast %spread : index to i32\n%float = arith.sitofp %whole : i32 to f32\n\
                 %fraction = arith.mulf %float, %scale : f32\ntensor.yield %fraction : f32\n}} : tensor<{count}xf32>"
            );
            let mut name = format!("%line{index}");
            if groups.len() > 1 {
                let _ = writeln!(
                    text,
                    "%shaped{index} = tensor.expand_shape {name} [{groups:?}] output_shape {:?} : tensor<{count}xf32> into {}",
                    self.shapes[index], fixed[index]
                );
                name = format!("%shaped{index}");
            }
            let _ = writeln!(text, "%t{index} = tensor.cast {name} : {} to {ty}", fixed[index]);
        }
        let rank = self.shapes[2].len();
        let counters = (0..rank).map(|at| format!("d{at}")).collect::<Vec<_>>().join(", ");
        let iterators = vec!["reduction"; rank];
        let _ = write!(
            text,
            "%result = scf.for %round = %c0 to %rounds step %c1 iter_args(%sums = %t2) -> {c} {{\n\
             %next = func.call @compute(%t0, %t1, %sums) : ({a}, {b}, {c}) -> {c}\nscf.yield %next : {c}\n}}\n\
             %factor = arith.constant 31 : i32\n%start = arith.constant dense<1> : tensor<i32>\n\
             %hash = linalg.generic {{indexing_maps = [affine_map<({counters}) -> ({counters})>, \
             affine_map<({counters}) -> ()>], iterator_types = {iterators:?}}} \
             ins(%result : {c}) outs(%start : tensor<i32>) {{\n^bb0(%element: f32, %sum: i32):\n\
             %bits = arith.bitcast %element : f32 to i32\n%scaled = arith.muli %sum, %factor : i32\n\
             %more = arith.addi %scaled, %bits : i32\nlinalg.yield %more : i32\n}} -> tensor<i32>\n\
             %number = tensor.extract %hash[] : tensor<i32>\nvector.print %number : i32\nreturn\n}}\n"
        );
        text
    }

    /// A program that runs the kernel some `rounds`, and prints a hash of the result.
    pub fn program(&self, rounds: usize) -> String {
        self.functions(false, rounds)
            + "func.func @main() -> i32 {\ncall @kernel() : () -> ()\n\
               %status = arith.constant 0 : i32\nreturn %status : i32\n}\n"
    }
}

fn tensor_type(shape: &[usize], dynamic: bool) -> String {
    let extent = |extent: &usize| if dynamic { "?x".to_owned() } else { format!("{extent}x") };
    format!("tensor<{}f32>", shape.iter().map(extent).collect::<String>())
}

/// The function `@kernel`, for some kernel.
pub(super) fn random(random: &mut Rng) -> String {
    Kernel::random(random).functions(random.bool(), 1)
}

/// A module of `count` functions, each a layer of a network: a kernel and some elementwise steps.
pub fn module(count: usize) -> String {
    let mut random = Rng::with_seed(0);
    let mut text = String::new();
    for index in 0..count {
        let kernel = Kernel::random(&mut random);
        let [a, b, c] = kernel.shapes.each_ref().map(|shape| tensor_type(shape, false));
        let counters =
            (0..kernel.shapes[2].len()).map(|at| format!("d{at}")).collect::<Vec<_>>().join(", ");
        let map = format!("affine_map<({counters}) -> ({counters})>");
        let iterators = vec!["parallel"; kernel.shapes[2].len()];
        let _ = writeln!(
            text,
            "func.func @layer{index}(%a: {a}, %b: {b}, %c: {c}) -> {c} {{\n  %zero = arith.constant 0.0 : f32\n  \
             %empty = tensor.empty() : {c}\n  %zeros = linalg.fill ins(%zero : f32) outs(%empty : {c}) -> {c}\n  \
             %t0 = {} ins(%a, %b : {a}, {b}) outs(%zeros : {c}) -> {c}",
            kernel.operation
        );
        for step in 1..=5 {
            let opcode = ["addf", "mulf", "subf", "maximumf"][random.usize(..4)];
            let _ = writeln!(
                text,
                "  %t{step} = linalg.generic {{indexing_maps = [{map}, {map}, {map}], iterator_types = {iterators:?}}} \
                 ins(%t{}, %c : {c}, {c}) outs(%empty : {c}) {{\n  ^bb0(%x: f32, %y: f32, %out: f32):\n    \
                 %z = arith.{opcode} %x, %y : f32\n    linalg.yield %z : f32\n  }} -> {c}",
                step - 1
            );
        }
        let _ = writeln!(text, "  return %t5 : {c}\n}}");
    }
    text
}
