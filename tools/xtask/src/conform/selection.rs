//! The suites, and the options that choose among their cases.

use std::ops::Range;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::corpus::Program;

/// How many random programs of each kind `ci` takes.
const SAMPLED_SEEDS: u64 = 30;

/// A set of cases with one oracle, or a bundle of such sets.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Suite {
    /// `opt -S` prints the same for the -O0 output as for the input
    LlvmRoundTrip,
    /// Invalid LLVM files are refused with a location
    LlvmInvalid,
    /// `opt -passes=verify` accepts the optimized output, debug information included
    LlvmVerify,
    /// `mlir-opt` prints the same for the -O0 output as for the input
    MlirValid,
    /// The same, for other dialects in generic form
    MlirOther,
    /// Invalid MLIR files are refused with a location
    MlirInvalid,
    /// `mlir-opt` accepts the optimized output
    MlirVerify,
    /// `linalg`, `vector`, `affine` and `tensor` are read as written, and canonicalized
    TensorText,
    /// Programs of those dialects print what they print after `mlir-opt | mlir-translate`
    TensorKernels,
    /// Random ones too, with no leak or error under valgrind
    TensorPrograms,
    /// Text to bytecode to text equals text to text
    Bytecode,
    /// Bitcode in or out gives the same module as text does
    Bitcode,
    /// Each clang compiles what clave makes of its own text and bitcode, and the programs run right
    FrontEnds,
    /// Each data layout that clave derives from a triple is the one that `opt` derives
    Targets,
    /// The programs in testdata/traps exit with 0, however they are run
    Traps,
    /// The corpus programs print what is expected
    Corpus,
    /// The generics example prints what is expected
    Generics,
    /// The ownership examples print what is expected, with no leak or error under valgrind
    Ownership,
    /// The program in the example language prints what is expected
    Calc,
    /// Objects and executables of many units run right, and are the same from cold, from the cache
    /// and from watch
    Native,
    /// The workspace in testdata/cargo does the same under `cargo clave` as under cargo
    Cargo,
    /// Neovim, set up as the manual says, shows errors, navigates and renames with `clave lsp`
    Editor,
    /// Rust programs pass their own tests under `cargo clave`, in both profiles
    Crates,
    /// clave passes its own tests under `cargo clave`, and then writes the same for the corpus
    Itself,
    /// The scripts in testdata/cc print the same with clave-cc as with clang
    Cc,
    /// C and C++ projects pass their own tests with clave-cc, with and without -flto
    Projects,
    /// With --backend cranelift and with `clave run`, the programs of all suites run right. Random
    /// operations and calls between the two back ends print what they print after `llc`
    Cranelift,
    /// The same on AArch64, with qemu-aarch64 and aarch64-linux-gnu-gcc
    CraneliftAarch64,
    /// Random C programs print the checksum that `clang -O0` gives
    Csmith,
    /// Random C loops print what they print after `clang -O0`, with baseline and native features
    Loops,
    /// `opt -passes=verify` accepts the output for random modules
    LlvmStress,
    /// Random MLIR programs print what they print after `mlir-opt | mlir-translate`
    MlirPrograms,
    /// A quick sample of the suites
    Ci,
    /// Every suite in full
    All,
}

impl Suite {
    /// Whether it has no cases but the public files.
    pub fn needs_public(self) -> bool {
        matches!(self, Self::LlvmInvalid | Self::MlirOther | Self::MlirInvalid)
    }

    /// The plain suites that this one stands for.
    pub fn expand(self, has_public: bool) -> Vec<Self> {
        let is_bundle = |suite: Self| matches!(suite, Self::Ci | Self::All);
        if !is_bundle(self) {
            return vec![self];
        }
        let suites = Self::value_variants().iter().copied();
        let can_run = |suite: Self| match suite {
            Self::CraneliftAarch64 | Self::Itself => self == Self::All,
            _ => has_public || !suite.needs_public(),
        };
        suites.filter(|&suite| !is_bundle(suite) && can_run(suite)).collect()
    }
}

/// A way from a folder of modules to a program.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Mode {
    /// One output per file, linked by clang
    Files,
    /// One output from --link, compiled by clang
    Link,
    /// --emit exe
    Exe,
}

/// Which variants of each case to run. Where the user makes no choice, the suite's default holds.
#[derive(Clone, clap::Args)]
pub struct Selection {
    /// Optimization levels [default: all that the suite is about]
    #[arg(long = "level", value_name = "0|1|2", value_delimiter = ',', value_parser = clap::value_parser!(u8).range(..=2))]
    levels: Vec<u8>,
    /// A list of passes to run in place of a level; may be repeated
    #[arg(long, value_name = "A,B,C")]
    passes: Vec<String>,
    /// How to build the corpus programs [default: all]
    #[arg(long = "mode", value_name = "MODE", value_delimiter = ',')]
    modes: Vec<Mode>,
    /// The seeds of random programs: one, or a range without its end
    #[arg(long, value_name = "N|A..B", value_parser = parse_seeds)]
    seeds: Option<Range<u64>>,
    #[arg(skip)]
    is_sample: bool,
}

impl Selection {
    /// This selection, with defaults that are quick.
    pub fn sample(&self) -> Self {
        Self { is_sample: true, ..self.clone() }
    }

    /// All of `projects`, or for a sample the first.
    pub fn projects<Project: Copy>(&self, projects: &[Project]) -> Vec<Project> {
        projects[..if self.is_sample { 1 } else { projects.len() }].to_vec()
    }

    /// Whether it is to be quick.
    pub fn is_sample(&self) -> bool {
        self.is_sample
    }

    /// The chosen levels and pass lists, each as one option of clave. Without a choice, the levels
    /// from `lowest` up.
    pub fn pipelines_from(&self, lowest: u8) -> Vec<String> {
        let has_choice = !self.levels.is_empty() || !self.passes.is_empty();
        let levels = if has_choice { self.levels.clone() } else { (lowest..=2).collect() };
        let lists = self.passes.iter().map(|list| format!("--passes={list}"));
        levels.iter().map(|level| format!("-O{level}")).chain(lists).collect()
    }

    /// The chosen modes, or else all.
    pub fn modes(&self) -> &[Mode] {
        if self.modes.is_empty() { Mode::value_variants() } else { &self.modes }
    }

    /// The chosen seeds, or else the first `count`.
    pub fn seeds_or_first(&self, count: u64) -> Range<u64> {
        self.seeds
            .clone()
            .unwrap_or(0..if self.is_sample { count.min(SAMPLED_SEEDS) } else { count })
    }

    /// The corpus programs that `--program` chooses from.
    pub fn programs(&self) -> &'static [Program] {
        if self.is_sample { &[Program::Cxx] } else { Program::value_variants() }
    }
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    if let Some((start, end)) = text.split_once("..") {
        return Ok(start.parse()?..end.parse()?);
    }
    let seed: u64 = text.parse()?;
    Ok(seed..seed.checked_add(1).context("the seed is too large")?)
}
