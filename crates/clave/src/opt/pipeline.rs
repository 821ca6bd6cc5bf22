//! Reads the pipelines of `opt -passes=` and `mlir-opt --pass-pipeline=`.
//!
//! Each of LLVM's passes knows what it runs on, so the nesting only has to be well formed.

use clave_db::{Level, Pass};
use clave_ir::Diagnostic;

use super::parameters;
use crate::Tool;
use crate::files::wrong_call;

/// The passes that have nothing to do: the input is always verified, analyses run when a pass needs
/// them, and lowering needs no help with views.
const IDLE: [&str; 4] = ["verify", "require", "invalidate", "expand-strided-metadata"];

/// What `opt` nests passes in. `mlir-opt` nests them in the name of an operation, which has a dot.
const NESTS: [&str; 7] = ["module", "cgscc", "function", "loop", "loop-mssa", "devirt", "any"];

pub fn parse(tool: &Tool, text: &str) -> Result<Vec<&'static Pass>, Diagnostic> {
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
                passes.extend(named(tool, name, parameters)?);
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
    if after.starts_with(|next| !",()".contains(next)) {
        return None;
    }
    Some(parameters)
}

pub fn is_pass(tool: &Tool, name: &str) -> bool {
    IDLE.contains(&name) || tool.pass(name).is_ok()
}

/// The passes that one name in a pipeline stands for.
pub fn named(tool: &Tool, name: &str, parameters: &str) -> Result<Vec<&'static Pass>, Diagnostic> {
    if name.is_empty() || IDLE.contains(&name) {
        return Ok(Vec::new());
    }
    if name == "default" {
        let level = match parameters {
            "O0" => Level::O0,
            "O1" => Level::O1,
            "O2" | "O3" | "Os" | "Oz" => Level::O2,
            _ => {
                let message = format!("`default<{parameters}>` names no level");
                return Err(wrong_call(message, "try `default<O2>`"));
            }
        };
        return Ok((tool.pipeline)(level).passes);
    }
    let pass = tool.pass(name)?;
    parameters::check(name, parameters)?;
    Ok(vec![pass])
}
