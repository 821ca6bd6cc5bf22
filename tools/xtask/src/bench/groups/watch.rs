//! `clave watch` on SQLite, beside opt from cold.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::bench::Bench;
use crate::bench::measure::Cost;
use crate::bench::peers::{FOUR_PASSES, Work};
use crate::bench::source_edits::SourceEdit;
use crate::bench::table::Goal::{AtLeast, AtMost};
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::bench::watcher::{Rebuild, Watcher};
use crate::corpus::Program;

/// How many hand edits a median is taken over.
const EDITS: usize = 50;

/// A pipeline, its peer, and the goals for [`rebuild_rows`].
struct Comparison {
    title: &'static str,
    pipeline: &'static str,
    opt: fn(&Bench, &Utf8Path) -> Result<Work>,
    hand_goals: [Goal; 2],
    regenerated_goals: [Goal; 2],
}

const COMPARISONS: [Comparison; 2] = [
    Comparison {
        title: "four passes",
        pipeline: FOUR_PASSES,
        opt: Bench::opt_four_passes,
        hand_goals: [AtLeast(30.0), AtMost(1.0)],
        regenerated_goals: [AtLeast(8.0), AtMost(3.0)],
    },
    Comparison {
        title: "-O2",
        pipeline: "-O2",
        opt: Bench::opt_level_two,
        hand_goals: [AtLeast(200.0), AtMost(5.0)],
        regenerated_goals: [AtLeast(40.0), Goal::None],
    },
];

/// Hand edits and regenerated files, with the four passes and at `-O2`.
pub fn latency(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    for Comparison { title, pipeline, opt, hand_goals, regenerated_goals } in COMPARISONS {
        for sqlite in bench.programs(&[Program::Sqlite])? {
            table.add(format_args!("sqlite, {title}: hand edit"), |name| {
                let module = sqlite.largest_module()?;
                let rebuild = edited_by_hand(bench, module, "output.ll", &[pipeline])?;
                Ok(rebuild_rows(name, rebuild, "opt", opt(bench, module)?.cost, hand_goals))
            });
        }
        let edits = [SourceEdit::SQLITE_LINE, SourceEdit::SQLITE_DEBUG_LINE];
        for (edit, how) in edits.into_iter().flat_map(SourceEdit::with_and_without_moving_lines) {
            for program in bench.programs(&[edit.program])? {
                table.add(format_args!("{}, {title}: {how}", edit.program), |name| {
                    let rebuild = regenerated(bench, &edit.versions(bench, bench.runs)?, pipeline)?;
                    let theirs = opt(bench, program.largest_module()?)?.cost;
                    Ok(rebuild_rows(name, rebuild, "opt", theirs, regenerated_goals))
                });
            }
        }
    }
    Ok(())
}

/// What a hand edit of `input` takes.
pub fn edited_by_hand(
    bench: &Bench,
    input: &Utf8Path,
    output_name: &str,
    flags: &[&str],
) -> Result<Rebuild> {
    let watcher = Watcher::start(&bench.clave, input, output_name, flags)?;
    let rebuild = watcher.edit_by_hand(EDITS)?;
    watcher.finish()?;
    Ok(rebuild)
}

/// What it takes to go from each of `versions` of a module to the next.
pub fn regenerated(bench: &Bench, versions: &[Utf8PathBuf], pipeline: &str) -> Result<Rebuild> {
    let watcher = Watcher::start(&bench.clave, &versions[0], "output.ll", &[pipeline])?;
    let rebuild = watcher.regenerate(&versions[1..])?;
    watcher.finish()?;
    Ok(rebuild)
}

/// The speed of `rebuild` beside `peer`, and the number of functions that it optimized. `goals` are
/// in that order.
pub fn rebuild_rows(
    name: &str,
    rebuild: Rebuild,
    peer: &str,
    theirs: Cost,
    goals: [Goal; 2],
) -> [Row; 2] {
    [
        Row::speed(name, rebuild.cost, peer, theirs, goals[0]),
        Row::alone(
            format_args!("{name}, functions optimized"),
            Amount::Count(rebuild.optimized),
            goals[1],
        ),
    ]
}
