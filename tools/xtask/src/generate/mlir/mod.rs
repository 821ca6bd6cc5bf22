//! Random MLIR programs that are free of undefined behaviour.
//!
//! Safety is by construction: divisors, shift amounts and subscripts are masked, memory is filled
//! when it is allocated, loops are counted, and a function calls only earlier ones. The code is
//! what a plain front end writes, with a constant per use and with repeated, trivial and unused
//! expressions.

mod arithmetic;
mod branches;
mod builder;
mod conversions;
mod functions;
mod memory;
mod structured;
mod values;

use fastrand::Rng;

use self::builder::Builder;

/// How many functions the benchmark's module has.
pub const MODULE_FUNCTIONS: usize = 2_000;
const MODULE_BYTES_PER_FUNCTION: usize = 7_500;
const PROGRAM_BYTES_PER_FUNCTION: usize = 3_500;
/// What every program may use: `@print` and `@table`.
const RUNTIME: &str = include_str!("runtime.mlir");

/// A small program whose `main` prints the results of all its functions.
pub fn program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let count = random.usize(3..9);
    let (text, signatures) = functions(&mut random, count, PROGRAM_BYTES_PER_FUNCTION, "private ");
    let text = text + &Builder::new(random.fork(), &signatures).main();
    if random.bool() { in_module(&text) } else { text }
}

/// A module of `count` public functions.
pub fn module(seed: u64, count: usize) -> String {
    in_module(&functions(&mut Rng::with_seed(seed), count, MODULE_BYTES_PER_FUNCTION, "").0)
}

/// The runtime and `count` functions of `bytes_each` on average.
fn functions(
    random: &mut Rng,
    count: usize,
    bytes_each: usize,
    visibility: &str,
) -> (String, Vec<functions::Signature>) {
    let mut text = RUNTIME.to_owned();
    let mut signatures = Vec::new();
    for index in 1..=count {
        let bytes = (RUNTIME.len() + index * bytes_each).saturating_sub(text.len());
        let (function, signature) =
            Builder::new(random.fork(), &signatures).function(visibility, bytes);
        text += &function;
        signatures.push(signature);
    }
    (text, signatures)
}

fn in_module(text: &str) -> String {
    format!("module {{\n{text}}}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_alone_decides_the_program() {
        assert_eq!(program(1), program(1));
        assert_ne!(program(1), program(2));
    }

    #[test]
    fn a_module_keeps_to_its_size() {
        let bytes = module(0, 100).len();
        assert!(bytes.abs_diff(100 * MODULE_BYTES_PER_FUNCTION) < bytes / 20, "{bytes}");
    }
}
