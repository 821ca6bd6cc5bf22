//! Runs or compiles a calc program, and has clave's commands for files of the dialect.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use clave::{Binding, Database, Jit, Level, Options, PrintOptions};
use clave_calc::{FrontEnd, dialect};

const COMMANDS: &str = "It also has clave's commands, such as `opt`, `build`, `watch`, `run` and `show`, \
                        for MLIR with the calc dialect. `clave-calc help` lists them.";

/// Runs a calc program.
#[derive(Parser)]
#[command(version, after_help = COMMANDS)]
struct Arguments {
    /// The program
    input: String,
    /// How hard to optimize
    #[arg(short = 'O', value_name = "0|1|2", default_value = "2", value_parser = clap::value_parser!(u8).range(..=2))]
    level: u8,
    /// Make the program print each value that a function returns
    #[arg(long)]
    trace: bool,
    /// Write LLVM IR, and run nothing
    #[arg(long, group = "output")]
    llvm: bool,
    /// Write the dialect's MLIR, and run nothing
    #[arg(long, group = "output")]
    mlir: bool,
    /// Put the program's lines in what is written
    #[arg(short = 'g', requires = "output")]
    lines: bool,
}

fn main() -> ExitCode {
    let tool = clave_calc::tool();
    if tool.is_called() {
        return tool.main();
    }
    let Arguments { input, level, trace, llvm, mlir, lines } = Arguments::parse();
    let mut options = clave_calc::options([Level::O0, Level::O1, Level::O2][usize::from(level)]);
    if trace {
        options.pipeline.passes.insert(0, &dialect::TRACE);
    }
    if mlir {
        options.emit = None;
    }
    if lines {
        options.print = PrintOptions { line_tables: true, ..PrintOptions::default() };
    }
    let status = if llvm || mlir { write(&input, options) } else { run(&input, options) };
    status.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn read_into(database: &mut Database, path: &str) -> Result<()> {
    let source = std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    FrontEnd::new(path).set(database, &source).map_err(|error| anyhow!("{path}:{error}"))?;
    Ok(())
}

fn write(path: &str, options: Options) -> Result<ExitCode> {
    let mut database = Database::new(options);
    read_into(&mut database, path)?;
    let build = database.build()?;
    clave::print_reports(&build.reports);
    let Some(text) = build.text() else { return Ok(ExitCode::FAILURE) };
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

#[expect(unsafe_code, reason = "running the user's program is what the command is for")]
fn run(path: &str, options: Options) -> Result<ExitCode> {
    let mut jit = Jit::with_binding(options, Binding::Final)?;
    read_into(jit.database(), path)?;
    // SAFETY: a calc program only computes and prints, and this is the type of the runtime's `main`.
    match unsafe { jit.function::<extern "C" fn() -> i32>("main") } {
        Ok(main) => Ok(ExitCode::from(main() as u8)),
        Err(error) => {
            clave::print_reports(&error.reports);
            Ok(ExitCode::FAILURE)
        }
    }
}
