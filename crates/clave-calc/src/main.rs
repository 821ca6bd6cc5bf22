//! Compiles a calc program to standard output.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use clave_calc::{Compiler, dialect};
use clave_db::Level;

/// Compiles a calc program to LLVM IR, which `lli` can run.
#[derive(Parser)]
struct Arguments {
    /// The program
    input: PathBuf,
    /// How hard to optimize
    #[arg(short = 'O', value_name = "0|1|2", default_value = "2", value_parser = clap::value_parser!(u8).range(..=2))]
    level: u8,
    /// Make the program print each value that a function returns
    #[arg(long)]
    trace: bool,
    /// Write the dialect's MLIR in place of LLVM IR
    #[arg(long)]
    mlir: bool,
}

fn main() -> Result<()> {
    let Arguments { input, level, trace, mlir } = Arguments::parse();
    let mut options = clave_calc::options([Level::O0, Level::O1, Level::O2][usize::from(level)]);
    if trace {
        options.pipeline.passes.insert(0, &dialect::TRACE);
    }
    if mlir {
        options.emit = None;
    }
    let path = input.display();
    let source = std::fs::read_to_string(&input).with_context(|| format!("cannot read {path}"))?;
    let build =
        Compiler::new(options).compile(&source).map_err(|error| anyhow!("{path}:{error}"))?.build;
    let text = build
        .text()
        .with_context(|| format!("clave refused the translation: {:#?}", build.reports))?;
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
