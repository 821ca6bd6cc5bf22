//! What ten times the size of a program costs, for each command and each kind of output.

use std::fmt::Write;

use anyhow::Result;
use camino::Utf8Path;

use super::growth::growth_rows;
use crate::bench::Bench;
use crate::bench::measure::Cost;
use crate::bench::table::Table;
use crate::files::{self, Scratch};
use crate::generate::tensors::kernels;
use crate::process::Process;
use crate::projects::Compiler;

/// How many functions the larger program has.
const FUNCTIONS: usize = 2_000;

/// Each command line is run in a folder with the program in all its forms.
const COMMANDS: [&str; 17] = [
    "clave check program.bc",
    "clave opt -O2 program.bc -o output.bc",
    "clave build program.ll -o output.bc",
    "clave build program.bc -O3 -o output.ll",
    "clave build program.bc -Os -o output.ll",
    "clave build program.bc -Oz -o output.ll",
    "clave build program.bc -o output.s",
    "clave build program.bc -o output.a",
    "clave build program.bc -o output.so",
    "clave build program.bc --backend cranelift --emit exe -o output",
    "clave run program.bc",
    "clave check layers.mlir",
    "clave build layers.mlir -g -o output.ll",
    "clave-cc -O2 -g -c program.c",
    "clave-cc -O2 -flto program.c -o output",
    "cargo-clave build",
    "cargo-clave build --release",
];

/// All from cold, and with no daemon, so that the memory is that of the work.
pub fn commands(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let full = program(bench, FUNCTIONS)?;
    let tenth = program(bench, FUNCTIONS / 10)?;
    for command in COMMANDS {
        table.add(command, |name| {
            Ok(growth_rows(name, cost(bench, command, &full)?, cost(bench, command, &tenth)?))
        });
    }
    Ok(())
}

fn cost(bench: &Bench, command: &str, folder: &Utf8Path) -> Result<Cost> {
    let mut words = command.split(' ');
    let program = bench.clave.beside(words.next().unwrap_or_default());
    let mut costs = Vec::new();
    for _ in 0..bench.runs {
        let cache = Scratch::new()?;
        let compiler = Compiler::clave(&bench.llvm, &bench.clave, &cache)?;
        let call = Process::new("env").arg("CLAVE_DAEMON=0");
        let call = call.arg(format!("CARGO_TARGET_DIR={}", cache.join("target")));
        let call = call.arg(&program).args(words.clone());
        costs.push(Cost::of(&compiler.around(call).in_folder(folder))?);
    }
    Ok(Cost::typical(&costs))
}

/// A folder with a program of so many functions: in C, as its IR, in Rust, and on tensors.
fn program(bench: &Bench, functions: usize) -> Result<Scratch> {
    let folder = Scratch::new()?;
    let source = folder.file("program.c", in_c(functions)?)?;
    let text = folder.join("program.ll");
    bench.llvm.front_end().args(["-g", "-fPIC"]).arg(source).output(&text).run()?;
    bench.llvm.tool("llvm-as").arg(&text).output(&text.with_extension("bc")).run()?;
    folder.file("layers.mlir", kernels::module(functions))?;
    folder.file("Cargo.toml", "[workspace]\n[package]\nname = 'program'\nedition = '2024'\n")?;
    files::write(&folder.join("src/main.rs"), in_rust(functions)?)?;
    Ok(folder)
}

/// Each function has a loop and calls an earlier one, and `main` reaches all through a table.
fn in_c(functions: usize) -> Result<String> {
    let mut text = String::from("unsigned step0(const unsigned *p, int n) { return p[n]; }\n");
    let mut table = String::new();
    for number in 1..functions {
        let earlier = number / 2;
        writeln!(text, "unsigned step{number}(const unsigned *p, int n) {{")?;
        writeln!(text, "  unsigned sum = n > 4 ? step{earlier}(p, n - 4) : {number};")?;
        writeln!(text, "  for (int i = 0; i < n; i++) sum = sum * {number} + (p[i] >> i % 8);")?;
        writeln!(text, "  return sum;\n}}")?;
        write!(table, "step{number}, ")?;
    }
    writeln!(text, "unsigned (*volatile steps[])(const unsigned *, int) = {{ {table}}};")?;
    writeln!(text, "int main(void) {{ unsigned data[9] = {{1}}; steps[0](data, 8); }}")?;
    Ok(text)
}

fn in_rust(functions: usize) -> Result<String> {
    let mut text = String::from("fn step0(data: &[u32]) -> u32 { data.len() as u32 }\n");
    let mut table = String::new();
    for number in 1..functions {
        let earlier = number / 2;
        writeln!(text, "fn step{number}(data: &[u32]) -> u32 {{")?;
        writeln!(text, "    let start = data.get(4..).map_or({number}, step{earlier});")?;
        writeln!(
            text,
            "    data.iter().fold(start, |sum, it| sum.wrapping_mul({number}) ^ it)\n}}"
        )?;
        write!(table, "step{number}, ")?;
    }
    writeln!(text, "static STEPS: &[fn(&[u32]) -> u32] = &[{table}];")?;
    writeln!(text, "fn main() {{ std::hint::black_box(STEPS)[0](&[1; 8]); }}")?;
    Ok(text)
}
