//! Benchmarks: clave beside its peers in one run, as Markdown tables.
//!
//! Each of the [`groups`] fills a [`table`]. One-shot commands go through [`measure`]. For `clave
//! watch`, a [`watcher`] saves [`hand_edits`] or [`source_edits`] into a [`workspace`] and waits
//! for the rebuild.

mod editor;
mod groups;
mod hand_edits;
mod measure;
mod peers;
mod source_edits;
mod table;
mod watcher;
mod workspace;

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use clap::ValueEnum;

use self::groups::Group;
use self::measure::Memo;
use self::table::Table;
pub use self::watcher::Watcher;
use crate::clave::{self, Clave, Profile};
use crate::corpus::{Corpus, Prepared, Program};
use crate::files::{self, Scratch};
use crate::llvm::{self, Llvm};
use crate::process::Process;

/// The arguments of `cargo xtask bench`.
#[derive(clap::Args)]
pub struct Arguments {
    /// What to measure [default: everything]
    #[arg(value_name = "GROUP")]
    groups: Vec<Group>,
    /// How often each command runs; the median counts. Slow peers run once
    #[arg(long, value_name = "N", default_value = "3")]
    runs: NonZeroUsize,
    /// Measure only the figures whose name contains this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// The folder with other projects' test files
    #[arg(long, env = "CLAVE_PUBLIC_TESTS", value_name = "DIR", value_parser = files::absolute)]
    public: Option<Utf8PathBuf>,
    #[command(flatten)]
    corpus: Corpus,
    #[command(flatten)]
    llvm: llvm::Options,
    #[command(flatten)]
    clave: clave::Options,
}

/// What the groups work with.
struct Bench {
    clave: Clave,
    llvm: Llvm,
    corpus: Corpus,
    public: Option<Utf8PathBuf>,
    runs: usize,
    /// The measurements that several figures share.
    memo: Memo,
    /// Holds outputs until the end of the run.
    folder: Scratch,
}

impl Bench {
    /// Those of `programs` that the user has not ruled out.
    fn programs(&self, programs: &[Program]) -> Result<Vec<Prepared>> {
        self.corpus.prepare(&self.llvm, programs)
    }
}

/// Measures the groups. The status is a failure if a figure could not be measured, but not if it
/// misses its goal.
pub fn run(arguments: Arguments) -> Result<ExitCode> {
    Process::new("time")
        .arg("--version")
        .run()
        .context("GNU time not found: install the package `time`")?;
    let bench = Bench {
        llvm: Llvm::find(&arguments.llvm)?,
        clave: Clave::find(&arguments.clave, Profile::Release)?,
        corpus: arguments.corpus,
        public: arguments.public,
        runs: arguments.runs.get(),
        memo: Memo::default(),
        folder: Scratch::new()?,
    };
    println!("{}", conditions(&bench)?);
    let groups =
        if arguments.groups.is_empty() { Group::value_variants() } else { &arguments.groups };
    let mut status = ExitCode::SUCCESS;
    for group in groups {
        let start = Instant::now();
        let mut table = Table::new(&arguments.filter);
        if let Err(error) = group.measure(&bench, &mut table) {
            table.fail("the rest of this group", &error);
        }
        if !table.is_empty() {
            println!("\n## {}\n\n{table}", group.title());
            eprintln!("\nThis group took {:.0?}.", start.elapsed());
        }
        if table.has_failure() {
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

/// The hardware, the peers' version and the number of runs.
fn conditions(bench: &Bench) -> Result<String> {
    let processors = files::read_text("/proc/cpuinfo".into())?;
    let model = processors
        .lines()
        .find_map(|line| Some(line.strip_prefix("model name")?.split_once(": ")?.1));
    Ok(format!(
        "{} cores of {}; LLVM {}; runs per figure: {}.",
        std::thread::available_parallelism()?,
        model.unwrap_or("an unknown processor"),
        bench.llvm.tool("llvm-config").arg("--version").line()?,
        bench.runs,
    ))
}
