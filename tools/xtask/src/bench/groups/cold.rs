//! One-shot commands on the largest module of a program, beside opt.

use anyhow::Result;
use camino::Utf8Path;

use super::ANY_FEATURE;
use crate::bench::Bench;
use crate::bench::peers::FOUR_PASSES;
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::corpus::Program::{Regex, Sqlite, SqliteDebug};
use crate::files;

/// The four passes on all cores and on one, then the commands that only read and print.
pub fn llvm(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let output = bench.folder.join("cold.ll");
    for program in bench.programs(&[Sqlite, SqliteDebug, Regex])? {
        let module = program.largest_module()?;
        let program = program.program;
        let goal = Goal::AtLeast(if program == Regex { 7.0 } else { 10.0 });
        let build = bench.clave.build(module).output(&output);
        table.add(format_args!("{program}: four passes"), |name| {
            let ours = bench.measure(&build.clone().arg(FOUR_PASSES))?;
            let opt = bench.opt_four_passes(module)?;
            let left = instructions(&output)?;
            let left_by_opt = instructions(&opt.output)?;
            Ok([
                Row::speed(name, ours, "opt", opt.cost, goal),
                Row::memory(
                    format_args!("{name}, memory"),
                    ours,
                    "opt",
                    opt.cost,
                    Goal::AtMost(1.0),
                ),
                Row::share(
                    format_args!("{name}, instructions"),
                    left,
                    "opt",
                    left_by_opt,
                    Goal::AtMost(1.1),
                ),
            ])
        });
        let on_one_thread = build.clone().args([FOUR_PASSES, "-j", "1"]);
        let as_opt = bench.clave.opt(module).args(["-S", FOUR_PASSES]).output(&output);
        for (variant, call) in [("-j 1", on_one_thread), ("clave opt", as_opt)] {
            table.add(format_args!("{program}: four passes, {variant}"), |name| {
                Ok([Row::speed(
                    name,
                    bench.measure(&call)?,
                    "opt",
                    bench.opt_four_passes(module)?.cost,
                    ANY_FEATURE,
                )])
            });
        }
        let opt = bench.llvm.tool("opt").arg(module);
        let printing = ("-O0", build.arg("-O0"), opt.clone().arg("-S").output(&output));
        let checking =
            ("check", bench.clave.check(module), opt.args(["-passes=verify", "-disable-output"]));
        for (variant, ours, theirs) in [printing, checking] {
            table.add(format_args!("{program}: {variant}"), |name| {
                Ok([Row::speed(
                    name,
                    bench.measure(&ours)?,
                    "opt",
                    bench.measure(&theirs)?,
                    ANY_FEATURE,
                )])
            });
        }
    }
    Ok(())
}

fn instructions(module: &Utf8Path) -> Result<Amount> {
    Ok(Amount::Count(
        files::read_text(module)?.lines().filter(|line| starts_instruction(line)).count(),
    ))
}

/// In LLVM's layout, an instruction is indented by two spaces, and its further lines and debug
/// records by more.
fn starts_instruction(line: &str) -> bool {
    line.strip_prefix("  ")
        .is_some_and(|rest| rest.starts_with(|first: char| first == '%' || first.is_alphabetic()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_and_debug_records_are_no_instructions() {
        let text = "entry:\n  %y = add i32 %x, 1\n    #dbg_value(i32 %y)\n  switch i32 %y, label %a [\n    i32 0\n  ]";
        assert_eq!(text.lines().filter(|line| starts_instruction(line)).count(), 2);
    }
}
