//! The developer tools, run as `cargo xtask`. `docs/testing.md` is their manual.

mod bench;
mod cache;
mod clave;
mod conform;
mod corpus;
mod examples;
mod files;
mod generate;
mod intrinsics;
mod llvm;
mod process;
mod projects;

use std::process::ExitCode;

use clap::Parser;

/// Conformance checks and benchmarks for clave.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Turn real C, C++ and Rust programs into unoptimized LLVM IR
    Corpus(corpus::Arguments),
    /// Check clave against LLVM's and MLIR's own tools
    Conform(conform::Arguments),
    /// Write a random MLIR program, a large module, or a module of a hard shape
    Generate(generate::Arguments),
    /// Time clave beside its peers, and print the figures as Markdown tables
    Bench(bench::Arguments),
    /// Write the passes' table of what intrinsics do, from LLVM's definitions
    Intrinsics(intrinsics::Arguments),
}

impl Task {
    fn run(self) -> anyhow::Result<ExitCode> {
        files::enter_project()?;
        match self {
            Self::Corpus(arguments) => corpus::run(&arguments)?,
            Self::Conform(arguments) => return conform::run(arguments),
            Self::Generate(arguments) => generate::run(&arguments)?,
            Self::Bench(arguments) => return bench::run(arguments),
            Self::Intrinsics(arguments) => intrinsics::run(&arguments)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn main() -> ExitCode {
    Task::parse().run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
