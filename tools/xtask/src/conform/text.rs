//! The suites that judge clave's output as text, without running it.

use anyhow::{Context as _, Result, ensure};

use super::Context;
use super::case::{Case, NoReference};
use super::compare::{keeps_debug_information, without_predecessors};
use super::group::{Group, for_each_pipeline};
use super::inputs::{self, Input};
use super::oracle::VERIFY;
use super::selection::Selection;
use crate::clave;

/// The shares of the public files that must pass. The project's own files and the corpus must all
/// pass.
pub const LLVM_PERCENT: usize = 99;
pub const MLIR_PERCENT: usize = 98;
const INVALID_PERCENT: usize = 90;

/// Fixtures with one of these in their path are meant to be refused, even where LLVM is more
/// lenient.
const REFUSED_FIXTURES: [&str; 3] = ["invalid", "error", "diagnostics"];

/// `opt -S` prints the same for the `-O0` output as for the input.
pub fn llvm_round_trip(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    let mut fixtures = inputs::project_files("testdata", "ll")?;
    fixtures.retain(|input| !REFUSED_FIXTURES.iter().any(|word| input.to_string().contains(word)));
    Ok(vec![
        Group::new("llvm-round-trip public", context.public_files("llvm/valid")?, same_to_opt)
            .requiring_percent(LLVM_PERCENT),
        Group::new("llvm-round-trip testdata", fixtures, |case, input| {
            // Some fixtures are faulty on purpose.
            case.verify(&input.load(case)?.content).context(NoReference)?;
            same_to_opt(case, input)
        }),
        Group::new("llvm-round-trip corpus", context.corpus_files(selection)?, same_to_opt),
    ])
}

fn same_to_opt(case: &Case<'_>, input: &Input) -> Result<()> {
    let input = input.load(case)?;
    let cache = &case.llvm.cache;
    let print = |module| Ok(without_predecessors(&case.llvm.tool("opt").arg("-S").filter(module)?));
    let expected = cache
        .remember("opt-print", &[&input.content], || print(&input.content))
        .context("on the input")?;
    let output = case.build(&input.path, "output.ll", &[])?;
    cache.check("llvm-round-trip", &[&input.content, &output.content], || {
        case.same("opt", &expected, &print(&output.content).context("on the output")?)
    })
}

/// `opt -passes=verify` accepts the optimized output, and the debug information is still there.
pub fn llvm_verify(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    let group = Group::new("llvm-verify", llvm_inputs(context, selection)?, |case, input| {
        let input = input.load(case)?;
        let output = case.build(&input.path, "output.ll", &[])?.content;
        let verdict = case.verify(&output).and_then(|()| {
            keeps_debug_information(
                &String::from_utf8_lossy(&input.content),
                &String::from_utf8_lossy(&output),
            )
        });
        if verdict.is_err() && case.verify(&input.content).is_err() {
            // Debug information that was invalid on the way in may be invalid or gone on the way
            // out.
            return case.llvm.tool("opt").args(VERIFY).filter(&output).map(drop);
        }
        verdict
    });
    Ok(for_each_pipeline(&selection.pipelines_from(1), &[group]))
}

fn llvm_inputs(context: &Context, selection: &Selection) -> Result<Vec<Input>> {
    Ok([context.public_files("llvm/valid")?, inputs::traps()?, context.corpus_files(selection)?]
        .concat())
}

/// The invalid files of `format` are refused with a location.
pub fn invalid(context: &Context, format: &str) -> Result<Vec<Group>> {
    let inputs = context.public_files(&format!("{format}/invalid"))?;
    let group = Group::new(format!("{format}-invalid"), inputs, |case, input| {
        let path = input.load(case)?.path;
        let outcome =
            case.attempt(case.clave.check(&path).args(["--message-format", "json"]), &path)?;
        ensure!(outcome.code() == Some(1), "accepted");
        let is_located = |event: &serde_json::Value| {
            event["severity"] == "error"
                && ["line", "column"].iter().all(|&key| event[key].as_u64() >= Some(1))
        };
        ensure!(
            clave::events(&outcome.stdout)?.iter().any(is_located),
            "refused without a location"
        );
        Ok(())
    });
    Ok(vec![group.requiring_percent(INVALID_PERCENT)])
}

/// `mlir-opt` prints the same for the `-O0` output as for the input.
pub fn mlir_valid(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    Ok(vec![
        Group::new("mlir-valid public", context.public_files("mlir/valid")?, same_to_mlir_opt)
            .requiring_percent(MLIR_PERCENT),
        Group::new("mlir-valid generated", inputs::generated(selection), same_to_mlir_opt),
    ])
}

/// The same, for other dialects after `mlir-opt` has put them into generic form.
pub fn mlir_other(context: &Context) -> Result<Vec<Group>> {
    let group = Group::new("mlir-other", context.public_files("mlir/other")?, same_to_mlir_opt);
    Ok(vec![group.requiring_percent(MLIR_PERCENT)])
}

/// `mlir-opt` prints the same for the output as for `input`.
pub fn same_to_mlir_opt(case: &Case<'_>, input: &Input) -> Result<()> {
    let expected = input.generic_form(case, &input.load(case)?.content).context("on the input")?;
    case.same("mlir-opt", &expected, &output_in_generic_form(case, input)?)
}

/// How `mlir-opt` prints what clave makes of `input`.
pub fn output_in_generic_form(case: &Case<'_>, input: &Input) -> Result<Vec<u8>> {
    let output = case.build(&input.load(case)?.path, "output.mlir", &[])?;
    input.generic_form(case, &output.content).context("on the output")
}

/// `mlir-opt` accepts the optimized output.
pub fn mlir_verify(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    let check = |case: &Case<'_>, input: &Input| output_in_generic_form(case, input).map(drop);
    let groups = [
        Group::new("mlir-verify valid", context.public_files("mlir/valid")?, check)
            .requiring_percent(MLIR_PERCENT),
        Group::new("mlir-verify other", context.public_files("mlir/other")?, check)
            .requiring_percent(MLIR_PERCENT),
        Group::new("mlir-verify generated", inputs::generated(selection), check),
    ];
    Ok(for_each_pipeline(&selection.pipelines_from(1), &groups))
}

/// Text to bytecode to text equals text to text.
pub fn bytecode(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    let mlir = [
        context.public_files("mlir/valid")?,
        context.public_files("mlir/other")?,
        inputs::generated(selection),
    ];
    Ok(vec![
        Group::new("bytecode llvm", llvm_inputs(context, selection)?, |case, input| {
            same_through_bytecode(case, input, "ll")
        }),
        Group::new("bytecode mlir", mlir.concat(), |case, input| {
            same_through_bytecode(case, input, "mlir")
        }),
    ])
}

fn same_through_bytecode(case: &Case<'_>, input: &Input, extension: &str) -> Result<()> {
    let text = input.load(case)?.path;
    // A file that clave cannot read as text counts against the round-trip suites, and has nothing
    // to compare here.
    let direct = case
        .attempt(case.clave.build(&text).arg(case.pipeline), &text)?
        .successful()
        .context(NoReference)?;
    let bytecode = case.build(&text, "output.clb", &[])?;
    case.same(
        "text",
        &direct.stdout,
        &case.build(&bytecode.path, &format!("output.{extension}"), &[])?.content,
    )
}
