//! From Rust sources to running programs, with `cargo clave` beside cargo.

use std::fmt::Write;
use std::time::Duration;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::code::code_size;
use crate::bench::Bench;
use crate::bench::measure::{Cost, geometric_mean};
use crate::bench::table::Goal::{AtLeast, AtMost};
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::corpus::Program;
use crate::files::{self, Scratch};
use crate::process::Process;
use crate::projects::{CRATES, Compiler, Crate, Function};

const FAT_LTO: [&str; 2] =
    ["CARGO_PROFILE_RELEASE_LTO=fat", "CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1"];

/// One way to build a program.
#[derive(Clone, Copy)]
struct Way {
    name: &'static str,
    is_clave: bool,
    is_release: bool,
    variables: &'static [&'static str],
}

const CLAVE: Way = Way { name: "clave", is_clave: true, is_release: true, variables: &[] };
const PLAIN: Way = Way { name: "--release", is_clave: false, ..CLAVE };
const FAT: Way = Way { name: "fat LTO", variables: &FAT_LTO, ..PLAIN };
const CLAVE_DEV: Way = Way { is_release: false, ..CLAVE };
const DEV: Way = Way { name: "cargo build", is_release: false, ..PLAIN };

/// The names of [`Built::steps`].
const STEPS: [&str; 3] = ["cold", "a line in main", "a line in a library"];

/// A checkout that has been built from cold and after each kind of edit.
struct Built {
    steps: [Cost; STEPS.len()],
    program: Utf8PathBuf,
    build: Process,
    checkout: Utf8PathBuf,
    compiler: Compiler,
    _folder: Scratch,
}

/// The release profile, beside fat LTO and beside the profile as the project has it.
pub fn release(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let inputs = workload_inputs(bench)?;
    let mut run_ratios = Vec::new();
    let mut size_ratios = Vec::new();
    for project in &CRATES {
        table.add(project, |name| {
            let ours = build(bench, project, CLAVE)?;
            let peak_bytes = Some(ours.compiler.peak_of_daemon()?);
            let memory = Cost { peak_bytes, ..Cost::default() };
            let alone = ours.without_daemon(project)?;
            let fat = build(bench, project, FAT)?;
            let plain = build(bench, project, PLAIN)?;
            let goals = if name == "ripgrep" { [2.3, 20.0, 20.0] } else { [1.7, 12.0, 12.0] };
            let mut rows = Vec::new();
            for (index, step) in STEPS.into_iter().enumerate() {
                let name = format!("{name}: {step}");
                let ours = ours.steps[index].time.into();
                let beside = |way: Way, peer: &Built, goal| {
                    Row::speed(&name, ours, way.name, peer.steps[index].time.into(), AtLeast(goal))
                };
                rows.extend([beside(FAT, &fat, goals[index]), beside(PLAIN, &plain, 1.0)]);
            }
            let in_main = fat.steps[1];
            let title = format!("{name}: a line in main, with no daemon");
            rows.push(Row::speed(title, alone, FAT.name, in_main, AtLeast(10.0)));
            let title = format!("{name}: the daemon's memory");
            rows.push(Row::memory(title, memory, FAT.name, in_main, AtMost(1.0)));

            for (workload, arguments) in project.workloads {
                let times = run_times(bench, [&ours, &fat], arguments, &inputs)?;
                run_ratios.push(times[0].div_duration_f64(times[1]));
                let [ours, theirs] = times.map(Amount::Time);
                let title = format!("{name} runs: {workload}");
                rows.push(Row::share(title, ours, FAT.name, theirs, AtMost(1.1)));
            }
            let our_size = code_size(&bench.llvm, &ours.program)?;
            let their_size = code_size(&bench.llvm, &fat.program)?;
            size_ratios.push(our_size.number() / their_size.number());
            let title = format!("{name}: code size");
            rows.push(Row::share(title, our_size, FAT.name, their_size, Goal::None));
            Ok(rows)
        });
    }
    for (figure, ratios, goal) in [("run time", run_ratios, 1.0), ("code size", size_ratios, 1.05)]
    {
        let title = format!("geometric mean of {}: {figure}", ratios.len());
        let mean = Amount::Factor(geometric_mean(&ratios));
        table.add(title, |title| Ok([Row::alone(title, mean, AtMost(goal))]));
    }
    Ok(())
}

/// The dev profile.
pub fn development(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let inputs = workload_inputs(bench)?;
    for project in &CRATES {
        table.add(project, |name| {
            let ours = build(bench, project, CLAVE_DEV)?;
            let theirs = build(bench, project, DEV)?;
            let mut rows = Vec::new();
            for (index, step) in STEPS.into_iter().enumerate() {
                let [ours, theirs] = [&ours, &theirs].map(|it| Amount::Time(it.steps[index].time));
                let title = format!("{name}: {step}");
                rows.push(Row::share(title, ours, DEV.name, theirs, AtMost(1.2)));
            }
            // A debug build would take minutes for all of them.
            if let Some((workload, arguments)) = project.workloads.first() {
                let times = run_times(bench, [&ours, &theirs], arguments, &inputs)?;
                let [ours, theirs] = times.map(Cost::from);
                let title = format!("{name} runs: {workload}");
                rows.push(Row::speed(title, ours, DEV.name, theirs, AtLeast(5.0)));
            }
            Ok(rows)
        });
    }
    Ok(())
}

fn build(bench: &Bench, project: &Crate, way: Way) -> Result<Built> {
    let folder = Scratch::new()?;
    let checkout = folder.join("project");
    project.check_out(&Crate::downloads(&bench.corpus), &checkout)?;
    let compiler = Compiler::for_rust(&bench.clave, &folder)?;
    let cargo = if way.is_clave { bench.clave.beside("cargo-clave") } else { "cargo".into() };
    let build = Process::new("env").args(way.variables).arg(cargo).args(["build", "--offline"]);
    let build = build.args(["--message-format=json", "--bin", project.binary]);
    let build = build.args(project.options).args(way.is_release.then_some("--release"));
    let build = compiler.around(build).in_folder(&checkout);

    // The peers' slow rebuilds run once.
    let runs = if way.is_clave || !way.is_release { bench.runs } else { 1 };
    let after_edits = |function: Function| {
        let mut costs = Vec::new();
        for number in 0..runs {
            function.add_line(&checkout, number)?;
            costs.push(Cost::of(&build)?);
        }
        anyhow::Ok(Cost::typical(&costs))
    };
    let steps = [Cost::of(&build)?, after_edits(project.main)?, after_edits(project.in_library)?];
    if way.is_clave {
        compiler.check_that_clave_did_it()?;
    }
    let messages = crate::clave::events(&build.run()?)?;
    let program = messages.iter().rev().find_map(|message| message["executable"].as_str());
    let program = program.unwrap_or_default().into();
    Ok(Built { steps, program, build, checkout, compiler, _folder: folder })
}

impl Built {
    /// A rebuild with only the disk cache.
    fn without_daemon(&self, project: &Crate) -> Result<Cost> {
        self.compiler.stop_daemon();
        project.main.add_line(&self.checkout, 1000)?;
        Cost::of(&self.build.clone().under(Process::new("env").arg("CLAVE_DAEMON=0")))
    }
}

/// The shortest run of each program. They take turns, and must print the same.
fn run_times(
    bench: &Bench,
    programs: [&Built; 2],
    arguments: &[&str],
    inputs: &Utf8Path,
) -> Result<[Duration; 2]> {
    let mut shortest = [Duration::MAX; 2];
    for _ in 0..=bench.runs {
        let mut printed = [0; 2];
        for (index, built) in programs.into_iter().enumerate() {
            let run = Process::new(&built.program).args(arguments).in_folder(inputs);
            let outcome = run.attempt(&[])?.successful()?;
            shortest[index] = outcome.elapsed.min(shortest[index]);
            // ripgrep's JSON ends with lines that hold its own times.
            let lines = outcome.stdout.split(|&byte| byte == b'\n');
            let lasting = lines.filter(|line| !line.windows(7).any(|word| word == b"elapsed"));
            printed[index] = xxhash_rust::xxh3::xxh3_64(&lasting.collect::<Vec<_>>().concat());
        }
        ensure!(printed[0] == printed[1], "the two programs print different things");
    }
    Ok(shortest)
}

/// A folder with the files that the workloads name.
fn workload_inputs(bench: &Bench) -> Result<Scratch> {
    let folder = Scratch::new()?;
    let text = files::read(&Program::Sqlite.root(&bench.corpus.sources()?).join("sqlite3.c"))?;
    folder.file("large.txt", text.repeat(20))?;
    folder.file("small.txt", &text[..200_000])?;
    let mut random = fastrand::Rng::with_seed(0);
    let mut records = String::new();
    for id in 0..100_000 {
        let name = random.u32(..5_000);
        let scores: Vec<f64> = (0..4).map(|_| random.f64()).collect();
        writeln!(records, r#"{{"id": {id}, "name": "user {name}", "scores": {scores:?}}}"#)?;
    }
    folder.file("records.json", records)?;
    Ok(folder)
}
