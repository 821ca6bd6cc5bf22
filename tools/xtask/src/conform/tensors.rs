//! The suites for `linalg`, `vector`, `affine`, `tensor` and `bufferization`.

use anyhow::{Context as _, Result, ensure};

use super::Context;
use super::case::{Case, NoReference};
use super::group::{Group, for_each_pipeline};
use super::inputs::{self, Input};
use super::text::{MLIR_PERCENT, output_in_generic_form, same_to_mlir_opt};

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
