//! Executables from the built-in back end, and `clave run`.

use anyhow::Result;

use super::code::{PROGRAMS, run_times};
use crate::bench::Bench;
use crate::bench::measure::geometric_mean;
use crate::bench::source_edits::SourceEdit;
use crate::bench::table::Goal::{self, AtLeast, AtMost};
use crate::bench::table::{Amount, Row, Table};
use crate::bench::watcher::Watcher;
use crate::corpus::{Prepared, Program};
use crate::files;

const CLANG: &str = "clang -O2";
/// How many edits a median is taken over.
const EDITS: usize = 20;
/// An entry that keeps all of the program, and returns before it does any work.
const STARTER: &str = "@keep = global ptr @main
declare i32 @main()
define i32 @start() {
  %main = load volatile ptr, ptr @keep
  ret i32 0
}
";

/// The time to build SQLite and to start it, and the run time of the corpus.
pub fn figures(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let edits = [
        (Program::Sqlite, SourceEdit::SQLITE_LINE),
        (Program::SqliteDebug, SourceEdit::SQLITE_DEBUG_LINE),
    ];
    for (program, edit) in edits {
        for prepared in bench.programs(&[program])? {
            builds(bench, table, &prepared, edit);
        }
    }
    for sqlite in bench.programs(&[Program::Sqlite])? {
        table.add("sqlite: until `clave run` starts it", |name| start(bench, name, &sqlite));
    }
    let mut ratios = Vec::new();
    for program in bench.programs(&PROGRAMS)? {
        table.add(format_args!("{}: run time", program.program), |name| {
            let executables =
                [bench.folder.join("cranelift"), bench.clang_level_two(&program)?.output];
            bench
                .clave
                .build(&program.folder)
                .output(&executables[0])
                .args(flags(&program))
                .run()?;
            let [ours, theirs] = run_times(bench, &program, &executables)?.map(Amount::Time);
            ratios.push(ours.number() / theirs.number());
            Ok([Row::share(name, ours, CLANG, theirs, Goal::None)])
        });
    }
    if ratios.len() > 1 {
        let mean = geometric_mean(&ratios);
        table.add(format_args!("geometric mean of {}: run time", ratios.len()), |name| {
            Ok([Row::alone(name, Amount::Factor(mean), AtMost(1.2))])
        });
    }
    Ok(())
}

fn flags(program: &Prepared) -> Vec<&str> {
    let own = ["--emit", "exe", "--backend", "cranelift", "--"];
    own.into_iter().chain(program.link_flags.iter().map(String::as_str)).collect()
}

fn builds(bench: &Bench, table: &mut Table<'_>, program: &Prepared, edit: SourceEdit) {
    let beside_clang = |name: &str, ours, goal| {
        anyhow::Ok([Row::speed(name, ours, CLANG, bench.clang_level_two(program)?.cost, goal)])
    };
    let watch = || Watcher::start(&bench.clave, &program.folder, "program", &flags(program));
    let subject = program.program;
    table.add(format_args!("{subject}: cold"), |name| {
        let build = bench.clave.build(&program.folder).output(&bench.folder.join("cranelift"));
        beside_clang(name, bench.measure(&build.args(flags(program)))?, AtLeast(9.0))
    });
    table.add(format_args!("{subject}: hand edit under watch"), |name| {
        beside_clang(name, watch()?.edit_by_hand(EDITS)?.cost, AtLeast(150.0))
    });
    for (edit, how) in edit.with_and_without_moving_lines() {
        table.add(format_args!("{subject}: {how}, under watch"), |name| {
            let versions = edit.versions(bench, bench.runs)?;
            let watcher = watch()?;
            // The unedited version differs from the corpus's in the path of its source.
            watcher.regenerate(&versions[..1])?;
            beside_clang(name, watcher.regenerate(&versions[1..])?.cost, AtLeast(150.0))
        });
    }
}

/// `lli` gets one linked module, which it does not optimize.
fn start(bench: &Bench, name: &str, program: &Prepared) -> Result<[Row; 1]> {
    let starter = bench.folder.join("starter.ll");
    files::write(&starter, STARTER)?;
    let linked = bench.folder.join("starter.bc");
    bench.llvm.tool("llvm-link").args(&program.modules).arg(&starter).output(&linked).run()?;
    let ours = bench.measure(&bench.clave.run(&linked).args(["--entry", "start"]))?;
    let theirs =
        bench.measure(&bench.llvm.tool("lli").arg("--entry-function=start").arg(&linked))?;
    Ok([Row::speed(name, ours, "lli", theirs, AtLeast(8.0))])
}
