//! Reads the pipelines of `opt -passes=` and `mlir-opt --pass-pipeline=`.
//!
//! Each of LLVM's passes knows what it runs on, so that nesting only has to be well formed. MLIR
//! nests passes in the name of an operation, their anchor, and they run only inside such items.

use clave_db::{Level, Pipeline};
use clave_ir::{Diagnostic, Name};

use super::parameters;
use crate::Tool;
use crate::files::wrong_call;

/// The passes that have nothing to do: the input is always verified, and analyses run when a pass
/// needs them.
const IDLE: [&str; 3] = ["verify", "require", "invalidate"];

/// The nests that limit nothing.
const NESTS: [&str; 7] = ["module", "cgscc", "function", "loop", "loop-mssa", "devirt", "any"];

/// The operation that is the whole input.
const ROOT: &str = "builtin.module";

/// The passes that the flags have named so far.
#[derive(Default)]
pub struct Passes(Pipeline);

impl Passes {
    pub fn is_known(tool: &Tool, name: &str) -> bool {
        IDLE.contains(&name) || tool.pass(name).is_ok()
    }

    pub fn add_level(&mut self, tool: &Tool, level: Level) {
        self.0.passes.extend((tool.pipeline)(level).passes);
        self.0.level = Some(level);
    }

    pub fn add_pipeline(&mut self, tool: &Tool, text: &str) -> Result<(), Diagnostic> {
        let malformed = || {
            wrong_call(
                format!("the pipeline `{text}` is malformed"),
                "check its brackets and commas",
            )
        };
        let mut rest = text.trim();
        let mut nests = Vec::new();
        while !rest.is_empty() {
            let name;
            (name, rest) =
                rest.split_at(rest.find([',', '(', ')', '<', '{']).unwrap_or(rest.len()));
            let parameters = take_parameters(&mut rest).ok_or_else(malformed)?;
            match (name.trim(), rest.chars().next()) {
                (name, Some('(')) if NESTS.contains(&name) || name.contains('.') => {
                    nests.push(name)
                }
                (name, Some('(')) => {
                    let message = format!("passes cannot be nested in `{name}`");
                    return Err(wrong_call(message, "try `function`").suggest(name, NESTS));
                }
                (_, Some('<' | '{')) => return Err(malformed()),
                (name, next) => {
                    self.add_named(tool, name, parameters, &nests)?;
                    if next == Some(')') {
                        nests.pop().ok_or_else(malformed)?;
                    }
                }
            }
            rest = rest.get(1..).unwrap_or_default();
        }
        if nests.is_empty() { Ok(()) } else { Err(malformed()) }
    }

    /// Adds what one name stands for. `nests` are the names around it, the outermost first.
    pub fn add_named(
        &mut self,
        tool: &Tool,
        name: &str,
        parameters: &str,
        nests: &[&str],
    ) -> Result<(), Diagnostic> {
        if name.is_empty() || IDLE.contains(&name) {
            return Ok(());
        }
        if name == "default" {
            let level =
                parameters.strip_prefix('O').and_then(|name| crate::level::parse(name).ok());
            let no_level = || {
                wrong_call(format!("`default<{parameters}>` names no level"), "try `default<O2>`")
            };
            self.add_level(tool, level.ok_or_else(no_level)?);
            return Ok(());
        }
        let pass = parameters::choose(tool, name, parameters)?;
        let below_root = nests.strip_prefix(&[ROOT]).unwrap_or(nests);
        let anchors: Vec<_> =
            below_root.iter().copied().filter(|nest| !NESTS.contains(nest)).collect();
        let is_for_module = matches!(pass.reach, clave_db::Reach::Module(_));
        match anchors[..] {
            [] => self.0.push(pass, None),
            [anchor] if !is_for_module => self.0.push(pass, Some(Name::new(anchor))),
            _ => {
                let message =
                    format!("`{name}` cannot be limited to `{}`", anchors.join("` and `"));
                return Err(wrong_call(message, "nest it less deeply"));
            }
        }
        Ok(())
    }

    pub fn finish(&self) -> Pipeline {
        self.0.clone()
    }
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
    *rest = rest[end + 1..].trim_start();
    if rest.starts_with(|next| !",()".contains(next)) {
        return None;
    }
    Some(parameters)
}
