//! The suites of seeded random programs.

use anyhow::{Context as _, Result, ensure};

use super::case::{Case, NoReference};
use super::group::{Group, for_each_pipeline};
use super::inputs::Input;
use super::selection::Selection;
use crate::files::Scratch;
use crate::generate;
use crate::llvm::MLIR_LOWERING;
use crate::process::Process;

const CSMITH_HEADERS: &str = "-I/usr/include/csmith";
/// About one csmith program in eight runs for very long. The reference gets this much processor
/// time.
const CSMITH_SECONDS: u32 = 1;
/// This many seeds leave over 2,000 csmith programs that end in time.
const CSMITH_SEEDS: u64 = 2400;
const LOOP_SEEDS: u64 = 2000;
const STRESS_SEEDS: u64 = 2000;
pub const MLIR_SEEDS: u64 = 500;

/// What a random program is made from.
pub struct Seed(pub u64);

impl std::fmt::Display for Seed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "seed-{}", self.0)
    }
}

/// Random C programs print the checksum that they print after `clang -O0`.
pub fn csmith(selection: &Selection) -> Result<Vec<Group>> {
    let group = csmith_group("csmith", selection, |case, input, checksum| {
        case.compiled_prints(&[case.build(input, "output.ll", &[])?], &[], checksum)
    })?;
    Ok(for_each_pipeline(&selection.pipelines_from(2), &[group]))
}

/// A case for each random C program. `check` gets its IR, and what it must print.
pub fn csmith_group(
    title: &str,
    selection: &Selection,
    check: fn(&Case<'_>, &camino::Utf8Path, &[u8]) -> Result<()>,
) -> Result<Group> {
    // csmith leaves a file in the folder that it runs in.
    let scratch = Scratch::new()?;
    let version = Process::new("csmith").arg("--version").in_folder(&scratch).run();
    let version = version.context("csmith not found: install csmith and libcsmith-dev")?;
    let group = Group::new(
        title,
        selection.seeds_or_first(CSMITH_SEEDS).map(Seed),
        move |case, &Seed(seed)| {
            let sample =
                case.llvm.cache.remember("csmith", &[&version, &seed.to_le_bytes()], || {
                    csmith_sample(case, seed)
                })?;
            ensure!(!sample.is_empty(), NoReference);
            let line_end =
                sample.iter().position(|&byte| byte == b'\n').context("the checksum is missing")?;
            let (checksum, module) = sample.split_at(line_end + 1);
            check(case, &case.folder.file("input.ll", module)?, checksum)
        },
    );
    Ok(group)
}

/// The line that the program of `seed` prints, followed by its IR. Empty if the program takes too
/// long.
fn csmith_sample(case: &Case<'_>, seed: u64) -> Result<Vec<u8>> {
    let source = Process::new("csmith").arg("--seed").arg(seed).in_folder(&case.folder).run()?;
    let file = case.folder.file("input.c", &source)?;
    let program = case.folder.join("reference");
    case.llvm.link(&[file], &[], &program).args(["-O0", CSMITH_HEADERS]).run()?;
    let outcome = Process::new(program).limit_seconds(CSMITH_SECONDS).attempt(&[])?;
    if outcome.status.is_none() {
        return Ok(Vec::new());
    }
    let checksum = outcome.successful().context(NoReference)?.stdout;
    let module =
        case.llvm.front_end().args([CSMITH_HEADERS, "-xc", "-", "-o", "-"]).filter(&source)?;
    Ok([checksum, module].concat())
}

/// Random loops print what they print after `clang -O0`, for the baseline processor and for this
/// one.
pub fn loops(selection: &Selection) -> Vec<Group> {
    let group = |title: &str, features: &'static [&'static str]| {
        let seeds = selection.seeds_or_first(LOOP_SEEDS).map(Seed);
        Group::new(title, seeds, move |case, &Seed(seed)| {
            let source = generate::loops::program(seed);
            let file = case.folder.file("input.c", &source)?;
            // A fused multiplication would round differently.
            let exact = "-ffp-contract=off";
            let expected = case.llvm.cache.remember("loops", &[source.as_bytes()], || {
                let program = case.folder.join("reference");
                case.llvm.link(std::slice::from_ref(&file), &[], &program).arg(exact).run()?;
                Process::new(program).run()
            });
            let expected = expected.context("making the reference")?;
            let input = case.folder.join("input.ll");
            case.llvm.front_end().arg(exact).args(features).arg(&file).output(&input).run()?;
            case.compiled_prints(&[case.build(&input, "output.ll", &[])?], &[], &expected)
        })
    };
    let groups = [group("loops", &[]), group("loops -march=native -g", &["-march=native", "-g"])];
    for_each_pipeline(&selection.pipelines_from(2), &groups)
}

/// LLVM's verifier accepts the output for random modules.
pub fn llvm_stress(selection: &Selection) -> Vec<Group> {
    let group = Group::new(
        "llvm-stress",
        selection.seeds_or_first(STRESS_SEEDS).map(Seed),
        |case, &Seed(seed)| {
            let generate = || {
                case.llvm.tool("llvm-stress").arg("-size=300").arg(format!("-seed={seed}")).run()
            };
            let module =
                case.llvm.cache.remember("llvm-stress", &[&seed.to_le_bytes()], generate)?;
            case.verify(
                &case.build(&case.folder.file("input.ll", module)?, "output.ll", &[])?.content,
            )
        },
    );
    for_each_pipeline(&selection.pipelines_from(2), &[group])
}

/// What an MLIR program prints when `mlir-opt` and `mlir-translate` lower it.
pub fn mlir_reference(case: &Case<'_>, program: &[u8]) -> Result<Vec<u8>> {
    let expected = case.llvm.cache.remember("mlir-program", &[program], || {
        let lowered = case.llvm.tool("mlir-opt").args(MLIR_LOWERING).filter(program)?;
        let module = case.llvm.tool("mlir-translate").arg("--mlir-to-llvmir").filter(&lowered)?;
        case.llvm.tool("lli").arg("-O0").filter(&module)
    });
    expected.context("making the reference")
}

/// Random MLIR programs print what they print when `mlir-opt` and `mlir-translate` lower them.
pub fn mlir_programs(selection: &Selection) -> Vec<Group> {
    let programs = selection.seeds_or_first(MLIR_SEEDS).map(Input::generated);
    let group = Group::new("mlir-programs", programs, |case, program| {
        let input = program.load(case)?;
        let expected = mlir_reference(case, &input.content)?;
        case.interpreted_prints(
            &case.build(&input.path, "output.ll", &["--emit", "llvm"])?,
            &expected,
        )
    });
    for_each_pipeline(&selection.pipelines_from(0), &[group])
}
