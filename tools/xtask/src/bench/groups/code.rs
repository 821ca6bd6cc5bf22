//! `-O2` beside `opt -O2`: how long it takes, and how good the code is when the same `llc -O2`
//! compiles both.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use crate::bench::Bench;
use crate::bench::measure::{Cost, geometric_mean};
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::corpus::Prepared;
use crate::corpus::Program::{self, Bzip2, Cxx, Lua, Regex, Sqlite, Zstd};
use crate::files::{self, Scratch};
use crate::llvm::Llvm;
use crate::process::Process;

/// Debug information does not change the code, so those variants are left out.
/// The programs whose code is measured.
pub const PROGRAMS: [Program; 6] = [Sqlite, Lua, Bzip2, Zstd, Cxx, Regex];
const PEER: &str = "opt -O2";

/// One call of clave on all modules of a program, beside a call of opt on each.
pub fn compile_time(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    for program in bench.programs(&PROGRAMS)? {
        table.add(program.program, |name| {
            let outputs = Scratch::new()?;
            let [ours, uncached] = with_and_without_cache(bench, &program, &outputs)?;
            let add = |total: Cost, module: &Utf8PathBuf| {
                anyhow::Ok(total.then(bench.opt_level_two(module)?.cost))
            };
            let theirs = program.modules.iter().try_fold(Cost::default(), add)?;
            let goal = Goal::AtLeast(if program.program == Sqlite { 18.0 } else { 12.0 });
            let [time, uncached] = [ours, uncached].map(|cost| Amount::Time(cost.time));
            Ok([
                Row::speed(name, ours, PEER, theirs, goal),
                Row::memory(format_args!("{name}, memory"), ours, PEER, theirs, Goal::AtMost(1.5)),
                Row::share(
                    format_args!("{name}, disk cache"),
                    time,
                    "--no-cache",
                    uncached,
                    Goal::AtMost(1.08),
                ),
            ])
        });
    }
    Ok(())
}

/// The cost with an empty disk cache, and with none. The runs alternate, since the two are close.
fn with_and_without_cache(
    bench: &Bench,
    program: &Prepared,
    outputs: &Utf8Path,
) -> Result<[Cost; 2]> {
    let mut cached = Vec::new();
    let mut uncached = Vec::new();
    for _ in 0..bench.runs {
        let cache = Scratch::new()?;
        let build = bench.clave.build_cached(&program.folder, &cache);
        cached.push(Cost::of(&build.args(["-O2", "--out-dir"]).arg(outputs))?);
        uncached.push(Cost::of(&file_by_file(bench, program, outputs))?);
    }
    Ok([Cost::typical(&cached), Cost::typical(&uncached)])
}

fn file_by_file(bench: &Bench, program: &Prepared, outputs: &Utf8Path) -> Process {
    bench.clave.build(&program.folder).args(["-O2", "--out-dir"]).arg(outputs)
}

/// The figures of [`quality`], each with its goal for one program and for the geometric mean.
const FIGURES: [(&str, Goal, Goal); 4] = [
    ("run time", Goal::AtMost(1.25), Goal::AtMost(1.05)),
    ("run time with --link", Goal::None, Goal::AtMost(1.0)),
    ("code size", Goal::AtMost(1.2), Goal::AtMost(1.2)),
    ("code size with --link", Goal::None, Goal::None),
];

/// Run time and code size, per file and with `--link`. Here a ratio below 1 is better.
pub fn quality(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let mut ratios = Vec::new();
    for program in bench.programs(&PROGRAMS)? {
        table.add(program.program, |name| {
            let amounts = measure_quality(bench, &program)?;
            ratios.push(amounts.map(|(ours, theirs)| ours.number() / theirs.number()));
            let row = |((figure, goal, _), (ours, theirs))| {
                Row::share(format_args!("{name}: {figure}"), ours, PEER, theirs, goal)
            };
            Ok(FIGURES.into_iter().zip(amounts).map(row).collect::<Vec<_>>())
        });
    }
    if ratios.len() < 2 {
        return Ok(());
    }
    for (index, (figure, _, goal)) in FIGURES.into_iter().enumerate() {
        let column: Vec<f64> = ratios.iter().map(|ratios| ratios[index]).collect();
        let mean = geometric_mean(&column);
        let name = format!("geometric mean of {}: {figure}", ratios.len());
        table.add(name, |name| Ok([Row::alone(name, Amount::Factor(mean), goal)]));
    }
    Ok(())
}

/// clave's amount and opt's for each of the [`FIGURES`].
fn measure_quality(bench: &Bench, program: &Prepared) -> Result<[(Amount, Amount); 4]> {
    let folder = Scratch::new()?;
    let separate = folder.join("separate");
    let linked = folder.join("linked.ll");
    file_by_file(bench, program, &separate).run()?;
    bench.clave.build(&program.folder).args(["-O2", "--link"]).output(&linked).run()?;
    let by_opt = program
        .modules
        .iter()
        .map(|module| Ok(bench.opt_level_two(module)?.output))
        .collect::<Result<_>>()?;
    let variants = [files::with_extension(&separate, "ll")?, vec![linked], by_opt];

    let llvm = &bench.llvm;
    let executables = ["separate", "linked", "opt"].map(|name| folder.join(format!("run-{name}")));
    let work = variants.par_iter().zip(&executables);
    work.try_for_each(|(modules, executable)| {
        compile(llvm, modules, &program.link_flags, executable)
    })?;
    let times = run_times(bench, program, &executables)?.map(Amount::Time);
    let size = |index: usize| code_size(llvm, &executables[index]);
    Ok([(times[0], times[2]), (times[1], times[2]), (size(0)?, size(2)?), (size(1)?, size(2)?)])
}

fn compile(
    llvm: &Llvm,
    modules: &[Utf8PathBuf],
    link_flags: &[String],
    executable: &Utf8Path,
) -> Result<()> {
    let objects: Vec<_> = modules.iter().map(|module| module.with_extension("o")).collect();
    let llc = llvm.tool("llc").args(["-O2", "-filetype=obj", "-relocation-model=pic"]);
    let work = modules.par_iter().zip(&objects);
    work.try_for_each(|(module, object)| llc.clone().arg(module).output(object).run().map(drop))?;
    llvm.link(&objects, link_flags, executable).run().map(drop)
}

/// The shortest run of each of `executables` of `program`. They take turns, so that a slow spell
/// hits all alike.
pub fn run_times<const COUNT: usize>(
    bench: &Bench,
    program: &Prepared,
    executables: &[Utf8PathBuf; COUNT],
) -> Result<[Duration; COUNT]> {
    let mut shortest = [Duration::MAX; COUNT];
    for _ in 0..=bench.runs {
        for (executable, shortest) in executables.iter().zip(&mut shortest) {
            let process = Process::new(executable);
            let outcome = process.attempt(&[])?.successful()?;
            ensure!(
                outcome.stdout == program.expected,
                "{} prints something else than expected",
                process.program()
            );
            *shortest = outcome.elapsed.min(*shortest);
        }
    }
    Ok(shortest)
}

/// The size of the `.text` section.
pub fn code_size(llvm: &Llvm, executable: &Utf8Path) -> Result<Amount> {
    let sections = llvm.tool("llvm-size").arg("--format=sysv").arg(executable).line()?;
    let size =
        sections.lines().find_map(|line| line.strip_prefix(".text ")?.split_whitespace().next());
    Ok(Amount::Bytes(size.context("there is no .text section")?.parse()?))
}
