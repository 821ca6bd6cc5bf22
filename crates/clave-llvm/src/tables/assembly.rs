//! The assembly code that stands outside all functions of a file.

use std::borrow::Cow;

use bytes::Bytes;
use clave_ir::Symbol;
use clave_ir::format::Entry;
use rustc_hash::FxHashMap;

use crate::syntax::assembly_words;
use crate::syntax::spelling::unescape;

/// The code as its file has it. rustc embeds megabytes of bitcode in it, so it is not converted
/// unless the output needs another form.
#[derive(Clone)]
pub(crate) enum ModuleAssembly {
    /// Each line as a string of LLVM's text, with its quotes and escapes.
    Quoted(Vec<Bytes>),
    /// The lines, with a line feed after each.
    Plain(Bytes),
}

impl Default for ModuleAssembly {
    fn default() -> Self {
        Self::plain(Bytes::new())
    }
}

impl ModuleAssembly {
    pub fn plain(code: Bytes) -> Self {
        Self::Plain(code)
    }

    pub fn is_empty(&self) -> bool {
        self.size() == 0
    }

    /// Whether any of it reaches a program. The bitcode that rustc embeds does not: it is data in
    /// sections that the linker leaves out.
    pub fn reaches_program(&self) -> bool {
        let is_excluded = |line: &[u8]| line.starts_with(b".section ") && line.ends_with(b",\"e\"");
        let statements = self.statements();
        !self.is_empty()
            && (statements.is_empty() || !statements.iter().all(|line| is_excluded(line)))
    }

    /// About how many bytes it has.
    pub fn size(&self) -> usize {
        match self {
            Self::Quoted(lines) => lines.iter().map(Bytes::len).sum(),
            Self::Plain(code) => code.len(),
        }
    }

    /// The lines, without their line feeds.
    pub fn lines(&self) -> Vec<Cow<'_, [u8]>> {
        self.lines_that(|_| true)
    }

    /// The lines that are not mere data.
    pub fn statements(&self) -> Vec<Cow<'_, [u8]>> {
        self.lines_that(|line| !line.starts_with(b".asci"))
    }

    fn lines_that(&self, are_wanted: impl Fn(&&[u8]) -> bool) -> Vec<Cow<'_, [u8]>> {
        match self {
            Self::Quoted(lines) => {
                let insides = lines.iter().map(|line| &line[1..line.len() - 1]);
                insides.filter(are_wanted).map(unescape).collect()
            }
            Self::Plain(code) => {
                let lines = code.split_inclusive(|&byte| byte == b'\n');
                let lines = lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line));
                lines.filter(are_wanted).map(Cow::Borrowed).collect()
            }
        }
    }

    /// The symbols among `entries` whose names it has.
    pub(super) fn named_among(&self, entries: &[Entry]) -> Vec<Symbol> {
        let lines = self.statements();
        if lines.is_empty() {
            return Vec::new();
        }
        let symbols: FxHashMap<_, _> =
            entries.iter().map(|entry| (entry.name.bytes(), entry.symbol)).collect();
        // A word may start with `$` for an immediate, or with the `_` that some targets put before
        // every name.
        let symbol = |word: &[u8]| symbols.get(word).or_else(|| symbols.get(&word[1..])).copied();
        lines.iter().flat_map(|line| assembly_words(line)).filter_map(symbol).collect()
    }
}
