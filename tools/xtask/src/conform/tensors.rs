//! The suites for `linalg`, `vector`, `affine`, `tensor` and `bufferization`.

use anyhow::{Context as _, Result, ensure};

use super::Context;
use super::case::{Artifact, Case, NoReference};
use super::group::{Group, for_each_pipeline};
use super::inputs::{self, Input};
use super::oracle::PROGRAM_SECONDS;
use super::random::Seed;
use super::selection::Selection;
use super::text::{MLIR_PERCENT, output_in_generic_form, same_to_mlir_opt};
use crate::generate;
use crate::llvm::TENSOR_LOWERING;
use crate::process::Process;

/// The share of the real programs that must print the same.
const RUNNING_PERCENT: usize = 95;
const SEEDS: u64 = 500;
/// The processor time after which a program is too long to serve as a reference.
const REFERENCE_SECONDS: u32 = 10;
/// How programs declare the clock whose readings they print, and a definition in its place.
const CLOCK: &str = "func.func private @rtclock() -> f64";
const STOPPED_CLOCK: &str =
    "func.func private @rtclock() -> f64 { %now = arith.constant 0.0 : f64 return %now : f64 }";

/// The dialects whose custom forms clave reads.
const KNOWN_DIALECTS: &str =
    "affine arith bufferization builtin cf func index linalg llvm math memref scf tensor ub vector";

/// Files in the custom form are read as they are written, and `mlir-opt` accepts them after
/// `canonicalize,cse`.
pub fn text(context: &Context) -> Result<Vec<Group>> {
    let kernels = context.public_files("mlir/kernels")?;
    let others: Vec<Input> =
        context.public_files("mlir/other")?.into_iter().map(Input::into_written).collect();
    let own = inputs::project_files("testdata/tensors/syntax", "mlir")?;
    let mut groups = Vec::new();
    for (name, inputs, percent) in [
        ("kernels", kernels, MLIR_PERCENT),
        ("other", others, MLIR_PERCENT),
        ("testdata", own, 100),
    ] {
        let same = Group::new(format!("tensor-text {name}"), inputs.clone(), |case, input| {
            require_known_dialects(case, input)?;
            same_to_mlir_opt(case, input)
        });
        let accepted = Group::new(same.title.clone(), inputs, |case, input| {
            require_known_dialects(case, input)?;
            output_in_generic_form(case, input).map(drop)
        });
        groups.push(same.requiring_percent(percent));
        groups.extend(for_each_pipeline(
            &["--passes=canonicalize,cse".to_owned()],
            &[accepted.requiring_percent(percent)],
        ));
    }
    Ok(groups)
}

fn require_known_dialects(case: &Case<'_>, input: &Input) -> Result<()> {
    let generic = input.generic_form(case, &input.load(case)?.content).context("on the input")?;
    for line in String::from_utf8_lossy(&generic).lines() {
        // In the generic form an operation's name is the first string of its line.
        if let Some((head, _)) = line.split_once("\"(")
            && let Some((_, name)) = head.split_once('"')
            && let Some((dialect, _)) = name.split_once('.')
        {
            ensure!(KNOWN_DIALECTS.split(' ').any(|known| known == dialect), NoReference);
        }
    }
    Ok(())
}

/// Real programs print what they print when MLIR's own tools lower them: at each level, and with
/// those tools' flags.
pub fn kernels(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    // Some public ones run for minutes, and some print what lies beyond their arrays.
    let public =
        if selection.is_sample() { Vec::new() } else { context.public_files("mlir/kernels")? };
    let own = inputs::project_files("testdata/tensors/programs", "mlir")?;
    let mut groups = Vec::new();
    for (name, inputs, percent) in [("public", public, RUNNING_PERCENT), ("testdata", own, 100)] {
        let built = Group::new(format!("tensor-kernels {name}"), inputs.clone(), |case, input| {
            let (input, expected) =
                with_reference(case, &input.load(case)?.content, &TENSOR_LOWERING)?;
            let program = case.build(&input.path, "program", &["--emit", "exe", "--", "-lm"])?;
            case.same("printed", &expected, &printed(Process::new(program.path), PROGRAM_SECONDS)?)
        });
        groups.extend(for_each_pipeline(
            &selection.pipelines_from(0),
            &[built.requiring_percent(percent)],
        ));
        let flagged =
            Group::new(format!("tensor-kernels {name} clave opt"), inputs, |case, input| {
                let (input, expected) =
                    with_reference(case, &input.load(case)?.content, &TENSOR_LOWERING)?;
                same_through_flags(case, &input, &expected)
            });
        groups.push(flagged.requiring_percent(percent));
    }
    Ok(groups)
}

/// Random programs print the same as through MLIR's own tools, and neither misuse nor leak memory.
pub fn programs(selection: &Selection) -> Vec<Group> {
    let load = |case: &Case<'_>, seed: u64| {
        // By default MLIR refuses a loop that gives another buffer than it takes. Its analysis of
        // what can be written in place is wrong for a few of these programs, so it copies instead.
        let mut flags = TENSOR_LOWERING;
        flags[1] = "--one-shot-bufferize=bufferize-function-boundaries copy-before-write \
                    allow-return-allocs-from-loops";
        with_reference(case, generate::tensors::program(seed).as_bytes(), &flags)
    };
    let seeds = || selection.seeds_or_first(SEEDS).map(Seed);
    let built = Group::new("tensor-programs", seeds(), move |case, &Seed(seed)| {
        let (input, expected) = load(case, seed)?;
        case.prints_under_valgrind(
            &case.build(&input.path, "output.ll", &["--emit", "llvm"])?,
            &expected,
        )
    });
    let mut groups = for_each_pipeline(&selection.pipelines_from(0), &[built]);
    groups.push(Group::new("tensor-programs clave opt", seeds(), move |case, &Seed(seed)| {
        let (input, expected) = load(case, seed)?;
        same_through_flags(case, &input, &expected)
    }));
    groups
}

/// The program with a clock that stands still, and what it prints after `mlir-opt` with `flags`.
fn with_reference(case: &Case<'_>, source: &[u8], flags: &[&str]) -> Result<(Artifact, Vec<u8>)> {
    let source = String::from_utf8_lossy(source).replace(CLOCK, STOPPED_CLOCK);
    ensure!(source.contains("@main"), NoReference);
    let input = case.write("input.mlir", source.into_bytes())?;
    // A first byte tells a program that prints nothing from one that has no reference.
    let marked = case.llvm.cache.remember(
        "tensor-program",
        &[flags.join(" ").as_bytes(), &input.content],
        || {
            // On a few programs these passes never end.
            let lowering = case.llvm.tool("mlir-opt").limit_seconds(REFERENCE_SECONDS);
            let lowered = lowering.args(flags).filter(&input.content);
            let printed =
                lowered.and_then(|lowered| translate_and_run(case, &lowered, REFERENCE_SECONDS));
            Ok(printed.map(|printed| [b"+", &printed[..]].concat()).unwrap_or_default())
        },
    )?;
    Ok((input, marked.get(1..).context(NoReference)?.to_vec()))
}

fn same_through_flags(case: &Case<'_>, input: &Artifact, expected: &[u8]) -> Result<()> {
    let call = case.clave.opt(&input.path).args(TENSOR_LOWERING);
    let lowered =
        case.write("output.mlir", case.attempt(call, &input.path)?.successful()?.stdout)?;
    case.llvm.cache.check("tensor-flags", &[&lowered.content, expected], || {
        case.same("printed", expected, &translate_and_run(case, &lowered.content, PROGRAM_SECONDS)?)
    })
}

/// What a module of the `llvm` dialect prints with MLIR's own run time.
fn translate_and_run(case: &Case<'_>, lowered: &[u8], seconds: u32) -> Result<Vec<u8>> {
    let module = case.llvm.tool("mlir-translate").arg("--mlir-to-llvmir").filter(lowered)?;
    let program = case.folder.join("translated");
    let module = case.folder.file("translated.ll", module)?;
    case.llvm.link(&[module], &case.llvm.mlir_run_time()?, &program).arg("-O1").run()?;
    printed(Process::new(program), seconds)
}

/// What `program` prints, without addresses. Its `main` may return anything, or nothing.
fn printed(program: Process, seconds: u32) -> Result<Vec<u8>> {
    let outcome = program.limit_seconds(seconds).attempt(&[])?;
    ensure!(outcome.code().is_some(), "{outcome}");
    let text = String::from_utf8_lossy(&outcome.stdout);
    let mut pieces = text.split("0x");
    let first = pieces.next().unwrap_or_default();
    let rest =
        pieces.map(|piece| piece.trim_start_matches(|digit: char| digit.is_ascii_hexdigit()));
    Ok(std::iter::once(first).chain(rest).collect::<Vec<_>>().join("0x").into_bytes())
}
