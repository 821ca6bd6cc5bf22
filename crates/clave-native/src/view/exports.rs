//! Decides which of the bitcode's symbols stay visible to the linker.

use clave_ir::Diagnostic;

use super::arguments::{Arguments, Meaning};
use super::script::{Patterns, Script, identifiers};
use super::symbols::Symbol;

/// What the command line and the scripts keep visible, whether or not an object refers to it.
pub(super) struct Exports {
    /// The symbols that they name.
    named: Patterns,
    /// The symbols that go into the dynamic table, unless they are hidden.
    dynamic: Patterns,
}

impl Exports {
    pub(super) fn new(arguments: &Arguments, scripts: &[Script]) -> Result<Self, Diagnostic> {
        let mut named = Patterns::default();
        for name in arguments.values(Meaning::Define).flat_map(identifiers) {
            named.add(name);
        }
        for name in scripts.iter().flat_map(|script| &script.mentioned) {
            named.add(name);
        }
        for name in arguments.values(Meaning::Wrap) {
            named.add(name);
        }
        let mut dynamic = Patterns::default();
        for pattern in arguments.values(Meaning::ExportPattern) {
            dynamic.add(pattern);
        }
        for path in arguments.values(Meaning::ExportList) {
            dynamic.add_script(&read(path)?);
        }
        let mut hides_the_rest = false;
        for path in arguments.values(Meaning::VersionScript) {
            hides_the_rest |= dynamic.add_script(&read(path)?);
        }
        let exports_all = arguments.has(Meaning::Shared) || arguments.has(Meaning::ExportAll);
        if exports_all && !hides_the_rest {
            dynamic.add("*");
        }
        Ok(Self { named, dynamic })
    }

    pub(super) fn keeps(&self, symbol: &Symbol<'_>) -> bool {
        symbol.is_pinned
            || self.named.may_match(symbol.name)
            || (symbol.is_exportable && self.dynamic.may_match(symbol.name))
    }
}

fn read(path: &str) -> Result<String, Diagnostic> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(cause) => {
            Err(Diagnostic::error("clave::file", format!("cannot read `{path}`: {cause}")))
        }
    }
}
