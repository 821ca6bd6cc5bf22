//! The suite that judges the bitcode which clave reads and writes.

use anyhow::{Context as _, Result};

use super::Context;
use super::case::{Artifact, Case, NoReference};
use super::compare::without_predecessors;
use super::group::{Group, for_each_pipeline};
use super::inputs::{self, Input};
use super::selection::Selection;
use super::text::LLVM_PERCENT;

/// Without passes, a module stays the same through text and bitcode in any direction. With passes,
/// it does not matter which of the two it is read from or written as.
pub fn bitcode(context: &Context, selection: &Selection) -> Result<Vec<Group>> {
    let public = context.public_files("llvm/valid")?;
    let own = [inputs::traps()?, context.corpus_files(selection)?].concat();
    let mut groups = vec![
        Group::new("bitcode public", public.clone(), stays_the_same)
            .requiring_percent(LLVM_PERCENT),
        Group::new("bitcode corpus", own.clone(), stays_the_same),
    ];
    let optimized = [
        Group::new("bitcode public", public, optimizes_alike).requiring_percent(LLVM_PERCENT),
        Group::new("bitcode corpus", own, optimizes_alike),
    ];
    groups.extend(for_each_pipeline(&selection.pipelines_from(2), &optimized));
    Ok(groups)
}

fn stays_the_same(case: &Case<'_>, input: &Input) -> Result<()> {
    let [text, bitcode] = from_opt(case, input)?;
    let expected = disassembled(case, &bitcode).context(NoReference)?;
    all_give(case, [&text, &bitcode], &expected)
}

fn optimizes_alike(case: &Case<'_>, input: &Input) -> Result<()> {
    let [text, bitcode] = from_opt(case, input)?;
    let expected = disassembled(case, &case.build(&text.path, "text.ll", &[])?)?;
    all_give(case, [&text, &bitcode], &expected)
}

/// Checks each way through clave that has bitcode at either end.
fn all_give(case: &Case<'_>, [text, bitcode]: [&Artifact; 2], expected: &[u8]) -> Result<()> {
    for (source, name) in [(text, "text.bc"), (bitcode, "bitcode.bc"), (bitcode, "bitcode.ll")] {
        let output = case.build(&source.path, name, &[])?;
        case.same("llvm-dis", expected, &disassembled(case, &output)?).context(name)?;
    }
    Ok(())
}

/// The bitcode that `opt` writes for `input`, after its text. LLVM upgrades old forms otherwise in
/// text than in bitcode, so the text has been through it too.
fn from_opt(case: &Case<'_>, input: &Input) -> Result<[Artifact; 2]> {
    let original = input.load(case)?.content;
    let write = || case.llvm.tool("opt").filter(&original);
    let bitcode =
        case.llvm.cache.remember("opt-bitcode", &[&original], write).context(NoReference)?;
    let print = || case.llvm.tool("llvm-dis").filter(&bitcode);
    let text = case.llvm.cache.remember("llvm-dis", &[&bitcode], print).context(NoReference)?;
    Ok([case.write("input.ll", text)?, case.write("input.bc", bitcode)?])
}

/// What `llvm-dis` prints for `module`, once `opt` has verified it and written it as bitcode.
fn disassembled(case: &Case<'_>, module: &Artifact) -> Result<Vec<u8>> {
    let print = || {
        let bitcode = case.llvm.tool("opt").filter(&module.content)?;
        Ok(without_predecessors(&case.llvm.tool("llvm-dis").filter(&bitcode)?))
    };
    let printed = case.llvm.cache.remember("opt-llvm-dis", &[&module.content], print);
    printed.with_context(|| format!("on {}", module.path.file_name().unwrap_or_default()))
}
