//! Generated inputs. The same arguments always give the same text.

pub mod loops;
pub mod machine;
pub mod mlir;
pub mod ownership;
mod shapes;
pub mod tensors;

use std::io::Write;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;

pub use self::shapes::Shape;
use crate::files;

/// The arguments of `cargo xtask generate`.
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    kind: Kind,
    /// The file to write, or the folder for the shape `files` [default: standard output]
    #[arg(short, long, global = true, value_name = "PATH", value_parser = files::absolute)]
    output: Option<Utf8PathBuf>,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// A random MLIR program that is free of undefined behaviour and prints through `putchar`
    Program {
        /// Which program
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// A random C program of small loops, which prints a checksum for each
    Loops {
        /// Which program
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// A large MLIR module of such functions, 7.5 kB each
    Module {
        /// Which module
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// How many functions it has
        #[arg(long, value_name = "N", default_value_t = mlir::MODULE_FUNCTIONS)]
        functions: usize,
    },
    /// A random MLIR program of `tensor`, `linalg` and `affine`
    Tensors {
        /// Which program
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// One long MLIR function of the `own` dialect
    Ownership {
        /// How many operations it has
        #[arg(long, value_name = "N", default_value_t = ownership::OPERATIONS)]
        operations: usize,
    },
    /// LLVM IR of a shape on which simple algorithms are quadratic or overflow the stack
    Shape {
        /// Which shape
        shape: Shape,
        /// How many of the shape's parts there are [default: the number that the shape's help
        /// gives]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        size: Option<u32>,
    },
}

/// Writes what `arguments` ask for.
pub fn run(arguments: &Arguments) -> Result<()> {
    let text = match arguments.kind {
        Kind::Program { seed } => mlir::program(seed),
        Kind::Loops { seed } => loops::program(seed),
        Kind::Module { seed, functions } => mlir::module(seed, functions),
        Kind::Tensors { seed } => tensors::program(seed),
        Kind::Ownership { operations } => ownership::function(operations),
        Kind::Shape { shape, size } => {
            let size = size.unwrap_or(shape.full_size());
            if shape == Shape::Files {
                let folder = arguments.output.as_ref().context("this shape needs -o FOLDER")?;
                shape.write(size, folder)?;
                return Ok(());
            }
            shape.text(size)
        }
    };
    match &arguments.output {
        Some(file) => files::write(file, text),
        None => Ok(std::io::stdout().write_all(text.as_bytes())?),
    }
}
