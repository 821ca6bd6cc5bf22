//! Small loops after `-O2` and `llc -O2`, beside `clang -O2` and `rustc -O`.
//!
//! Each file in `tools/corpus/kernels` is a program that times its kernels, and prints a line for
//! each with its name, its nanoseconds and a checksum.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use crate::bench::Bench;
use crate::bench::measure::geometric_mean;
use crate::bench::table::{Amount, Goal, Row, Table};
use crate::corpus::rust_link_flags;
use crate::files::{self, Scratch};
use crate::process::Process;

const FOLDER: &str = "tools/corpus/kernels";
const PROGRAMS: [&str; 5] = ["basic.c", "arrays.c", "patterns.c", "containers.cpp", "iterators.rs"];
const EACH_GOAL: Goal = Goal::AtMost(1.3);

/// What one build of a kernel has shown.
struct Timing {
    name: String,
    time: Duration,
    checksum: String,
}

/// Here a ratio below 1 is better.
pub fn run_times(bench: &Bench, table: &mut Table<'_>) -> Result<()> {
    let mut ratios: Vec<(f64, String)> = Vec::new();
    for file in PROGRAMS {
        table.add(file, |_| {
            let source = files::in_project(FOLDER).join(file);
            let peer = if is_rust(&source) { "rustc -O" } else { "clang -O2" };
            let mut rows = Vec::new();
            for [ours, theirs] in compare(bench, &source)? {
                let name = format!("{file}: {}", ours.name);
                ensure!(ours.checksum == theirs.checksum, "{name} gives another result");
                ratios.push((ours.time.div_duration_f64(theirs.time), ours.name));
                let [ours, theirs] = [ours.time, theirs.time].map(Amount::Time);
                rows.push(Row::share(name, ours, peer, theirs, EACH_GOAL));
            }
            Ok(rows)
        });
    }
    let Some((worst, name)) = ratios.iter().max_by(|left, right| left.0.total_cmp(&right.0)) else {
        return Ok(());
    };
    let factors: Vec<f64> = ratios.iter().map(|ratio| ratio.0).collect();
    let mean = Amount::Factor(geometric_mean(&factors));
    let title = format!("geometric mean of {}", ratios.len());
    table.add(title, |title| Ok([Row::alone(title, mean, Goal::AtMost(1.0))]));
    let title = format!("the worst: {name}");
    table.add(title, |title| Ok([Row::alone(title, Amount::Factor(*worst), EACH_GOAL)]));
    Ok(())
}

/// clave's timing and the peer's for each kernel of `source`. The two programs take turns.
fn compare(bench: &Bench, source: &Utf8Path) -> Result<Vec<[Timing; 2]>> {
    let folder = Scratch::new()?;
    let programs = build(bench, source, &folder)?;
    let mut best: Vec<[Timing; 2]> = Vec::new();
    for _ in 0..bench.runs {
        let ours = timings(&programs[0])?;
        let theirs = timings(&programs[1])?;
        ensure!(ours.len() == theirs.len(), "the two builds have other kernels");
        for (index, pair) in ours.into_iter().zip(theirs).map(<[Timing; 2]>::from).enumerate() {
            let Some(old) = best.get_mut(index) else {
                best.push(pair);
                continue;
            };
            for (old, new) in old.iter_mut().zip(pair) {
                old.time = old.time.min(new.time);
            }
        }
    }
    Ok(best)
}

/// clave's program and the peer's.
fn build(bench: &Bench, source: &Utf8Path, folder: &Utf8Path) -> Result<[Utf8PathBuf; 2]> {
    let llvm = &bench.llvm;
    let [harness, input, output, object, ours, theirs] =
        ["harness.o", "input.ll", "output.ll", "output.o", "ours", "theirs"]
            .map(|it| folder.join(it));
    let harness_source = source.with_file_name("harness.c");
    llvm.tool("clang").args(["-O2", "-c"]).arg(harness_source).output(&harness).run()?;
    let mut libraries = vec![harness.to_string(), "-lm".to_owned(), "-lstdc++".to_owned()];
    if is_rust(source) {
        let rustc =
            Process::new("rustc").args(["--edition=2024", "-O", "-Ccodegen-units=1"]).arg(source);
        rustc.clone().arg(format!("-Clink-arg={harness}")).output(&theirs).run()?;
        let front_end =
            rustc.args(["-Cno-prepopulate-passes", "-Cprefer-dynamic", "--emit=llvm-ir"]);
        front_end.output(&input).run()?;
        libraries.extend(rust_link_flags()?);
    } else {
        let standard = if source.extension() == Some("cpp") { "-std=c++20" } else { "-std=c17" };
        llvm.link(&[source.to_owned()], &libraries, &theirs).args(["-O2", standard]).run()?;
        llvm.front_end().arg(standard).arg(source).output(&input).run()?;
    }
    bench.clave.build(&input).arg("-O2").output(&output).run()?;
    let llc = llvm.tool("llc").args(["-O2", "-filetype=obj", "-relocation-model=pic"]);
    llc.arg(&output).output(&object).run()?;
    llvm.link(&[object], &libraries, &ours).run()?;
    Ok([ours, theirs])
}

fn timings(program: &Utf8Path) -> Result<Vec<Timing>> {
    let timing = |line: &str| {
        let [name, nanoseconds, checksum] = line.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let time = Duration::from_nanos(nanoseconds.parse().ok()?);
        Some(Timing { name: name.to_owned(), time, checksum: checksum.to_owned() })
    };
    let printed = Process::new(program).line()?;
    printed.lines().map(|line| timing(line).with_context(|| format!("no timing: {line}"))).collect()
}

fn is_rust(source: &Utf8Path) -> bool {
    source.extension() == Some("rs")
}
