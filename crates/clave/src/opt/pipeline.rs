//! Reads the pipelines of `opt -passes=` and `mlir-opt --pass-pipeline=`.
//!
//! Each pass knows what it runs on, so the nesting only has to be well formed. Most parameters only
//! tune the original pass, and are accepted and not used. Those that would change the calling
//! convention are refused.

use clave_db::{Level, Pass, standard_pipeline};
use clave_ir::Diagnostic;

use crate::arguments;
use crate::files::wrong_call;

/// What `opt` nests passes in. `mlir-opt` nests them in the name of an operation, which has a dot.
const NESTS: [&str; 7] = ["module", "cgscc", "function", "loop", "loop-mssa", "devirt", "any"];

/// The options of MLIR's lowerings that change how values are passed, each with the values that
/// clave has.
const CONVENTIONS: [(&str, &[&str]); 3] = [
    ("use-bare-ptr-memref-call-conv", &["0", "false"]),
    ("use-generic-functions", &["0", "false"]),
    ("index-bitwidth", &["0", "64"]),
];

pub fn parse(text: &str) -> Result<Vec<&'static Pass>, Diagnostic> {
    let malformed = || {
        wrong_call(format!("the pipeline `{text}` is malformed"), "check its brackets and commas")
    };
    let mut passes = Vec::new();
    let mut rest = text.trim();
    let mut depth = 0usize;
    while !rest.is_empty() {
        let name;
        (name, rest) = rest.split_at(rest.find([',', '(', ')', '<', '{']).unwrap_or(rest.len()));
        let parameters = take_parameters(&mut rest).ok_or_else(malformed)?;
        match (name.trim(), rest.chars().next()) {
            (name, Some('(')) if NESTS.contains(&name) || name.contains('.') => depth += 1,
            (name, Some('(')) => {
                return Err(wrong_call(
                    format!("passes cannot be nested in `{name}`"),
                    "try `function`",
                )
                .suggest(name, NESTS));
            }
            (_, Some('<' | '{')) => return Err(malformed()),
            (name, next) => {
                passes.extend(named(name, parameters)?);
                depth = depth.checked_sub(usize::from(next == Some(')'))).ok_or_else(malformed)?;
            }
        }
        rest = rest.get(1..).unwrap_or_default();
    }
    if depth == 0 { Ok(passes) } else { Err(malformed()) }
}

/// Takes `<...>` or `{...}` from the front of `rest`, and gives what is inside. It fails if they
/// are not closed.
fn take_parameters<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let Some(open @ ('<' | '{')) = rest.chars().next() else { return Some("") };
    let close = if open == '<' { '>' } else { '}' };
    let mut depth = 0;
    let end = rest.find(|character| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth == 0
    })?;
    let parameters = &rest[1..end];
    let after = rest[end + 1..].trim_start();
    *rest = after;
    after.chars().next().is_none_or(|next| ",()".contains(next)).then_some(parameters)
}

fn named(name: &str, parameters: &str) -> Result<Vec<&'static Pass>, Diagnostic> {
    check_parameters(parameters)?;
    Ok(match (name, parameters) {
        // Lowering needs no help with views.
        ("expand-strided-metadata", _) => Vec::new(),
        // The input is always verified, and analyses run when a pass needs them.
        ("" | "verify" | "require" | "invalidate", _) | ("default", "O0") => Vec::new(),
        ("default", "O1") => standard_pipeline(Level::O1).passes,
        ("default", "O2" | "O3" | "Os" | "Oz") => standard_pipeline(Level::O2).passes,
        _ => vec![
            arguments::pass(name)
                .map_err(|help| wrong_call(format!("`{name}` is not supported"), &help))?,
        ],
    })
}

pub fn check_parameters(parameters: &str) -> Result<(), Diagnostic> {
    let is_foreign = |parameter: &&str| {
        let (name, value) = parameter.split_once('=').unwrap_or((parameter, "true"));
        CONVENTIONS.iter().any(|&(known, values)| known == name && !values.contains(&value))
    };
    match parameters.split_whitespace().find(is_foreign) {
        Some(parameter) => Err(wrong_call(
            format!("`{parameter}` is not supported"),
            "clave has only MLIR's default convention",
        )),
        None => Ok(()),
    }
}
