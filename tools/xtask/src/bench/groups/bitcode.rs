//! Bitcode in and out: from cold beside opt, and under watch beside text.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::watch::regenerated;
use crate::bench::Bench;
use crate::bench::peers::FOUR_PASSES;
use crate::bench::source_edits::SourceEdit;
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::corpus::Program::{Regex, Sqlite, SqliteDebug};

/// The four passes on each program's largest module, and a new line in SQLite.
pub fn figures(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let output = bench.folder.join("cold.bc");
    for program in bench.programs(&[Sqlite, SqliteDebug, Regex])? {
        table.add(format_args!("{}: four passes", program.program), |name| {
            let module = assembled(bench, program.largest_module()?)?;
            let ours =
                bench.measure(&bench.clave.build(&module).arg(FOUR_PASSES).output(&output))?;
            let opt = bench.llvm.tool("opt").arg(FOUR_PASSES).arg(&module).output(&output);
            let opt = bench.measure(&opt)?;
            Ok([
                Row::speed(name, ours, "opt", opt, Goal::AtLeast(8.0)),
                Row::memory(format_args!("{name}, memory"), ours, "opt", opt, Goal::AtMost(1.0)),
            ])
        });
    }
    for edit in [SourceEdit::SQLITE_LINE, SourceEdit::SQLITE_DEBUG_LINE] {
        for program in bench.corpus.select(&[edit.program]) {
            table.add(format_args!("{program}: a new line under watch"), |name| {
                let texts = edit.pinned().versions(bench, 3)?;
                let modules = texts.iter().map(|text| assembled(bench, text));
                let ours = regenerated(bench, &modules.collect::<Result<Vec<_>>>()?, "-O1")?;
                let text = regenerated(bench, &texts, "-O1")?;
                let functions = Amount::Count(ours.optimized);
                let of_text = Amount::Count(text.optimized);
                Ok([
                    Row::speed(name, ours.cost, "text", text.cost, Goal::AtLeast(1.0)),
                    Row::share(
                        format_args!("{name}, functions"),
                        functions,
                        "text",
                        of_text,
                        Goal::AtMost(1.0),
                    ),
                ])
            });
        }
    }
    Ok(())
}

/// The bitcode of `text`, under the same stem in a folder of its own.
fn assembled(bench: &Bench, text: &Utf8Path) -> Result<Utf8PathBuf> {
    let module = bench.output_for("bitcode", text)?.with_extension("bc");
    bench.llvm.tool("llvm-as").arg(text).output(&module).run()?;
    Ok(module)
}
