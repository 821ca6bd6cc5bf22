//! Random programs of tensors and affine loops, which print hashes of what they compute.
//!
//! Every tensor is a small matrix of `i32`. Operands are picked from all that are in scope, so most
//! are slices of each other or are still needed after they are written to: what bufferization has
//! to get right. Some programs end in a [large contraction](kernels), for the tiles.

mod control;
pub mod kernels;
mod statements;

use std::fmt::{self, Display, Write};

use fastrand::Rng;

/// `@show`, which prints a hash of a matrix.
const RUNTIME: &str = include_str!("runtime.mlir");
/// The deepest nesting of regions.
const DEPTH: usize = 2;

/// The rows and columns of a matrix. It prints as the type of a tensor.
#[derive(Clone, Copy, PartialEq)]
struct Shape(usize, usize);

impl Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "tensor<{}x{}xi32>", self.0, self.1)
    }
}

/// A value. It prints as its name.
#[derive(Clone)]
struct Tensor {
    name: String,
    shape: Shape,
}

impl Display for Tensor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

/// The shapes of the two parameters and the two results of a function.
type Signature = [Shape; 4];

struct Builder {
    random: Rng,
    text: String,
    names: usize,
    /// The tensors in scope.
    tensors: Vec<Tensor>,
    /// The indices in scope, each of which is 0 or 1.
    bits: Vec<String>,
    functions: Vec<Signature>,
    depth: usize,
}

/// The program of `seed`.
pub fn program(seed: u64) -> String {
    let mut builder = Builder {
        random: Rng::with_seed(seed),
        text: RUNTIME.to_owned(),
        names: 0,
        tensors: Vec::new(),
        bits: Vec::new(),
        functions: Vec::new(),
        depth: 0,
    };
    for _ in 0..builder.random.usize(1..4) {
        builder.function();
    }
    let kernel = kernels::random(&mut builder.random);
    builder.text += &kernel;
    builder.line("func.func @main() -> i32 {");
    builder.start_body();
    builder.statements(12);
    for tensor in builder.tensors.clone() {
        if builder.random.usize(..3) == 0 {
            builder.show(&tensor);
        }
    }
    builder.line("call @kernel() : () -> ()");
    builder.line("%status = arith.constant 0 : i32");
    builder.line("return %status : i32\n}");
    builder.text
}

impl Builder {
    fn function(&mut self) {
        let signature = [(); 4].map(|()| self.shape());
        let [first, second, one, other] = signature;
        let visibility = if self.random.bool() { "private " } else { "" };
        let index = self.functions.len();
        self.line(format!(
            "func.func {visibility}@f{index}(%a: {first}, %b: {second}) -> ({one}, {other}) {{"
        ));
        self.start_body();
        self.tensors.push(Tensor { name: "%a".into(), shape: first });
        self.tensors.push(Tensor { name: "%b".into(), shape: second });
        self.statements(8);
        let results = [one, other].map(|shape| self.tensor_of(shape));
        self.line(format!("return {}, {} : {one}, {other}\n}}", results[0], results[1]));
        self.functions.push(signature);
    }

    fn start_body(&mut self) {
        self.tensors.clear();
        self.bits = vec!["%c0".into(), "%c1".into()];
        for number in 0..3 {
            self.line(format!("%c{number} = arith.constant {number} : index"));
        }
    }

    fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{:1$}{line}", "", 2 * self.depth).expect("a string takes any text");
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// The result of `operation`.
    fn value(&mut self, operation: impl Display) -> String {
        let name = self.name();
        self.line(format_args!("{name} = {operation}"));
        name
    }

    /// The result of `operation`, which joins the tensors in scope.
    fn define(&mut self, shape: Shape, operation: impl Display) -> Tensor {
        let name = self.value(operation);
        self.admit(name, shape)
    }

    fn admit(&mut self, name: String, shape: Shape) -> Tensor {
        let tensor = Tensor { name, shape };
        self.tensors.push(tensor.clone());
        tensor
    }

    fn shape(&mut self) -> Shape {
        Shape(self.random.usize(1..3) * 2, self.random.usize(1..3) * 2)
    }

    fn bit(&mut self) -> String {
        self.bits[self.random.usize(..self.bits.len())].clone()
    }

    fn number(&mut self) -> String {
        let number = self.random.i32(-9..10);
        self.value(format_args!("arith.constant {number} : i32"))
    }

    fn any_tensor(&mut self) -> Tensor {
        let shape = self.shape();
        self.tensor_of(shape)
    }

    /// A tensor in scope, most often the latest, or a slice of one, or a new one.
    fn tensor_of(&mut self, shape: Shape) -> Tensor {
        let covers = |tensor: &&Tensor| tensor.shape.0 >= shape.0 && tensor.shape.1 >= shape.1;
        let large: Vec<Tensor> = self.tensors.iter().filter(covers).cloned().collect();
        if large.is_empty() || self.random.usize(..12) == 0 {
            return self.new_tensor(shape);
        }
        let oldest = if self.random.bool() { large.len() - 1 } else { 0 };
        let tensor = &large[self.random.usize(oldest..large.len())];
        if tensor.shape == shape {
            return tensor.clone();
        }
        let slice = self.slice(tensor.shape, shape);
        self.extract(tensor, &slice, shape)
    }

    fn show(&mut self, tensor: &Tensor) {
        let any =
            self.value(format_args!("tensor.cast {tensor} : {} to tensor<?x?xi32>", tensor.shape));
        self.line(format_args!("func.call @show({any}) : (tensor<?x?xi32>) -> ()"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_alone_decides_the_program() {
        assert_eq!(program(1), program(1));
        assert_ne!(program(1), program(2));
    }
}
