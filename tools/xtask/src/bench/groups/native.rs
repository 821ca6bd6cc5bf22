//! From IR to an executable, beside clang.

use anyhow::Result;

use super::code::run_times;
use crate::bench::Bench;
use crate::bench::hand_edits::HandEdits;
use crate::bench::measure::Cost;
use crate::bench::source_edits::SourceEdit;
use crate::bench::table::Goal::{AtLeast, AtMost};
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::bench::watcher::Watcher;
use crate::bench::workspace::Workspace;
use crate::corpus::{Prepared, Program};
use crate::files;
use crate::process::Process;

/// How many edits a median is taken over, under watch and for one-shot builds.
const WATCH_EDITS: usize = 20;
const ONE_SHOT_EDITS: usize = 7;
const CLANG: &str = "clang -O2";

/// Compiles each module on its own, and links the objects.
const MAKEFILE: &str = "\
program: $(patsubst input/%.ll,%.o,$(wildcard input/*.ll))
\t$(CC) $(CFLAGS) $^ $(LDFLAGS) -o $@
%.o: input/%.ll
\t$(CC) $(CFLAGS) -c $< -o $@
";

/// SQLite from cold, under watch and from the disk cache, beside `clang -O2` from cold.
pub fn sqlite(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let Some(sqlite) = bench.programs(&[Program::Sqlite])?.pop() else { return Ok(()) };
    let beside_clang = |name: &str, ours, goal| {
        anyhow::Ok(Row::speed(name, ours, CLANG, bench.clang_level_two(&sqlite)?.cost, goal))
    };
    table.add("cold", |name| {
        let executables = [bench.folder.join("sqlite"), bench.clang_level_two(&sqlite)?.output];
        let build = bench.clave.build(&sqlite.folder).output(&executables[0]).args(flags(&sqlite));
        let speed = beside_clang(name, bench.measure(&build)?, AtLeast(3.0))?;
        let [ours, theirs] = run_times(bench, &sqlite, &executables)?.map(Amount::Time);
        Ok([speed, Row::share("the program's run time", ours, CLANG, theirs, AtMost(1.1))])
    });
    table.add("hand edit under watch", |name| {
        Ok([beside_clang(name, watched(bench, &sqlite)?, AtLeast(50.0))?])
    });
    for (edit, how) in SourceEdit::SQLITE_LINE.with_and_without_moving_lines() {
        table.add(format_args!("{how}, under watch"), |name| {
            let versions = edit.versions(bench, bench.runs)?;
            let watcher = Watcher::start(&bench.clave, &sqlite.folder, "program", &flags(&sqlite))?;
            // The unedited version differs from the corpus's in the path of its source.
            watcher.regenerate(&versions[..1])?;
            Ok([beside_clang(name, watcher.regenerate(&versions[1..])?.cost, AtLeast(25.0))?])
        });
    }
    table.add("hand edit, from the disk cache", |name| {
        Ok([beside_clang(name, with_disk_cache(bench, &sqlite)?.after_edit, AtLeast(20.0))?])
    });
    Ok(())
}

/// Lua from cold and after an edit, beside make with clang and with ThinLTO and its cache.
pub fn lua(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let Some(lua) = bench.programs(&[Program::Lua])?.pop() else { return Ok(()) };
    table.add("lua", |name| {
        let ours = with_disk_cache(bench, &lua)?;
        let under_watch = watched(bench, &lua)?;
        let mut rows = Vec::new();
        for (peer, compile_flags, link_flags) in [
            ("make, clang -O2", "", ""),
            ("make, ThinLTO", "-flto=thin", "-Wl,--thinlto-cache-dir=cache"),
        ] {
            let theirs = with_make(bench, &lua, compile_flags, link_flags)?;
            let figures = [
                ("cold", ours.cold, theirs.cold),
                ("hand edit, from the disk cache", ours.after_edit, theirs.after_edit),
                ("hand edit under watch", under_watch, theirs.after_edit),
            ];
            let row = |(figure, ours, theirs)| {
                Row::speed(format_args!("{name}: {figure}"), ours, peer, theirs, Goal::None)
            };
            rows.extend(figures.map(row));
        }
        Ok(rows)
    });
    Ok(())
}

fn flags(program: &Prepared) -> Vec<&str> {
    ["-O2", "--emit", "exe", "--"]
        .into_iter()
        .chain(program.link_flags.iter().map(String::as_str))
        .collect()
}

fn watched(bench: &Bench, program: &Prepared) -> Result<Cost> {
    let watcher = Watcher::start(&bench.clave, &program.folder, "program", &flags(program))?;
    let rebuild = watcher.edit_by_hand(WATCH_EDITS)?;
    watcher.finish()?;
    Ok(rebuild.cost)
}

/// What a one-shot command that keeps its own state costs.
struct OneShot {
    cold: Cost,
    after_edit: Cost,
}

impl OneShot {
    /// Runs `build` in an unbuilt `workspace`, and then after each of some hand edits.
    fn measure(workspace: &Workspace, build: &Process) -> Result<Self> {
        let cold = Cost::of(build)?;
        let mut edits = HandEdits::of(&workspace.input)?;
        let costs = (0..ONE_SHOT_EDITS)
            .map(|_| workspace.save(edits.advance()).and_then(|_| Cost::of(build)));
        Ok(Self { cold, after_edit: Cost::typical(&costs.collect::<Result<Vec<_>>>()?) })
    }
}

fn with_disk_cache(bench: &Bench, program: &Prepared) -> Result<OneShot> {
    let workspace = Workspace::copy_of(&program.folder)?;
    let build = bench.clave.build_cached(&workspace.input, &workspace.beside("cache"));
    OneShot::measure(&workspace, &build.output(&workspace.beside("program")).args(flags(program)))
}

fn with_make(
    bench: &Bench,
    program: &Prepared,
    compile_flags: &str,
    link_flags: &str,
) -> Result<OneShot> {
    let workspace = Workspace::copy_of(&program.folder)?;
    files::write(&workspace.beside("Makefile"), MAKEFILE)?;
    let make = Process::new("make")
        .arg(format!("--jobs={}", std::thread::available_parallelism()?))
        .arg(format!("CC={}", bench.llvm.path("clang")))
        .arg(format!("CFLAGS=-w -O2 {compile_flags}"))
        .arg(format!("LDFLAGS=-fuse-ld=lld {link_flags} {}", program.link_flags.join(" ")));
    OneShot::measure(&workspace, &make.in_folder(&workspace.beside("")))
}
