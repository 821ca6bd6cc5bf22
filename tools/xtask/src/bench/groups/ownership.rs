//! How many executed retains the optimizer removes, and how the ownership verifier's time grows.

use anyhow::{Result, ensure};
use camino::Utf8Path;

use super::growth::growth_rows;
use crate::bench::Bench;
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::files::Scratch;
use crate::generate::ownership::OPERATIONS;
use crate::process::Process;
use crate::{examples, generate};

/// Examples with this in their name copy at every use, as a naive front end does.
const NAIVE: &str = "naive";
/// Counts calls, and prints the count to standard error when the program ends.
const COUNTER: &str = r#"
#include <stdio.h>
static long retains;
void count_retain(void) { retains++; }
__attribute__((destructor)) static void report(void) { fprintf(stderr, "%ld", retains); }
"#;

/// The retains of each example at `-O2` beside `-O0`, and `check` on one long function.
pub fn figures(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    table.add(format_args!("verifying {OPERATIONS} operations"), |name| {
        let check = |operations| {
            let module =
                bench.folder.file("ownership.mlir", generate::ownership::function(operations))?;
            bench.measure(&bench.clave.check(&module))
        };
        Ok(growth_rows(name, check(OPERATIONS)?, check(OPERATIONS / 10)?))
    });
    for example in examples::ownership()? {
        table.add(
            format_args!("{}: executed retains", example.file_stem().unwrap_or_default()),
            |name| {
                let left = executed_retains(bench, &example, "-O2")?;
                let all = executed_retains(bench, &example, "-O0")?;
                let goal = if name.contains(NAIVE) { Goal::AtMost(0.2) } else { Goal::None };
                Ok((!matches!(all, Amount::Count(0)))
                    .then(|| Row::share(name, left, "-O0", all, goal)))
            },
        );
    }
    Ok(())
}

/// Optimizes `example` at `level`, puts a counter on each copy that is left, and runs it.
fn executed_retains(bench: &Bench, example: &Utf8Path, level: &str) -> Result<Amount> {
    let folder = Scratch::new()?;
    let optimized = bench.clave.build(example).args([level, "--link", "--emit", "mlir"]).run()?;
    let counted = folder.file("counted.mlir", with_counter(&String::from_utf8(optimized)?))?;
    let lowered = folder.join("counted.ll");
    let program = folder.join("program");
    bench.clave.build(&counted).args(["-O0", "--emit", "llvm"]).output(&lowered).run()?;
    bench.llvm.link(&[lowered, folder.file("counter.c", COUNTER)?], &[], &program).run()?;
    let outcome = Process::new(program).attempt(&[])?.successful()?;
    ensure!(
        outcome.stdout == examples::expected_output(example)?,
        "it prints something else at {level}"
    );
    Ok(Amount::Count(outcome.stderr.parse()?))
}

/// `module` with a call of `@count_retain` before each operation of the `own` dialect that copies.
fn with_counter(module: &str) -> String {
    let mut lines = Vec::new();
    for line in module.lines() {
        let operation = line.split_once("= own.").and_then(|(_, rest)| rest.split('%').next());
        if operation.is_some_and(|operation| operation.contains("copy")) {
            lines.push("func.call @count_retain() : () -> ()");
        }
        lines.push(line);
    }
    let start =
        lines.iter().position(|line| line.starts_with("module ")).map_or(0, |opening| opening + 1);
    lines.insert(start, "func.func private @count_retain()");
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_and_copying_loads_are_counted() {
        let counted = with_counter(
            "module {\n%a = own.copy %b\n%c = own.load_copy %d\n%e = own.move %copy\n}",
        );
        assert!(
            counted.starts_with(
                "module {\nfunc.func private @count_retain()\nfunc.call @count_retain()"
            )
        );
        assert_eq!(counted.matches("func.call").count(), 2);
    }
}
