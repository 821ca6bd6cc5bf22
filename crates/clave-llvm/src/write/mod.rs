//! Joins printed items and what they share into a file. It runs on every edit, so it mostly copies.

mod appending;
mod holes;
mod metadata;
mod preamble;
mod units;

use clave_ir::format::{Assembly, Hole, OutputItem};
use clave_ir::lower::SupportFunction;
use clave_ir::{Diagnostic, Linkage, Name, Symbol, Type};
use holes::Spellings;
pub use units::Units;

use crate::module::{self, File};
use crate::print::Text;

/// More bytes than the average hole is filled with, even among mangled names. Room that is never
/// written costs nothing, while too little means a copy of the whole output.
const BYTES_PER_HOLE: usize = 128;

struct Writer<'a> {
    assembly: &'a Assembly<'a>,
    files: Vec<File<'a>>,
    spellings: Spellings<'a>,
    output: Vec<u8>,
}

pub(crate) fn write(assembly: &Assembly<'_>) -> Result<Vec<u8>, Diagnostic> {
    units::check_names(assembly)?;
    let mut writer = Writer::new(assembly, |files| Spellings::new(assembly, files));
    let items = assembly
        .items
        .iter()
        .map(|item| item.printed.text.len() + item.printed.holes.len() * BYTES_PER_HOLE);
    let assembly_code = writer.files.iter().map(|file| 2 * file.tables.assembly.size());
    let nodes = writer.files.iter().filter_map(|file| file.tables.metadata.text());
    let runs = nodes.flat_map(|nodes| &nodes.runs).map(|run| run.span.len() + BYTES_PER_HOLE);
    writer.output.reserve(items.chain(assembly_code).chain(runs).sum());
    writer.preamble();
    writer.items()?;
    writer.declarations();
    writer.groups();
    writer.metadata()?;
    Ok(writer.output)
}

impl<'a> Writer<'a> {
    fn new(
        assembly: &'a Assembly<'a>,
        spellings: impl FnOnce(&[File<'a>]) -> Spellings<'a>,
    ) -> Self {
        let files = module::files(assembly);
        Self { assembly, spellings: spellings(&files), files, output: Vec::new() }
    }

    /// Starts a new part of the file.
    fn blank_line(&mut self) {
        if !self.output.is_empty() && !self.output.ends_with(b"\n\n") {
            self.output.push(b'\n');
        }
    }

    fn emit(&mut self, text: &Text) {
        self.spellings.fill_text(&mut self.output, text);
    }

    /// Writes `text` after a blank line, unless it is empty.
    fn section(&mut self, text: &Text) {
        if !text.bytes.is_empty() {
            self.blank_line();
            self.emit(text);
        }
    }

    fn items(&mut self) -> Result<(), Diagnostic> {
        let is_linked = self.assembly.files.len() > 1;
        let is_appending =
            |item: &&OutputItem<'_>| is_linked && item.declaration.linkage() == Linkage::Appending;
        let appending: Vec<_> = self.assembly.items.iter().filter(is_appending).collect();
        let mut after_function = true;
        for item in self.assembly.items {
            let is_function = item.declaration.is_function();
            if std::mem::replace(&mut after_function, is_function) || is_function {
                self.blank_line();
            }
            let parts: Vec<_> = appending
                .iter()
                .copied()
                .filter(|part| part.entry.symbol == item.entry.symbol)
                .collect();
            let start = self.output.len();
            match parts[..] {
                [first, _, ..] if std::ptr::eq(first, item) => self.join(&parts)?,
                [_, _, ..] => {}
                _ => self.spellings.fill_item(&mut self.output, item.printed),
            }
            if self.spellings.units.is_some_and(|units| units.is_promoted(item)) {
                units::promote(&mut self.output, start);
            }
            self.spellings.first_fresh += u64::from(item.printed.fresh);
        }
        for function in self.spellings.take_support_functions(self.assembly.dialects) {
            self.support_function(function);
        }
        Ok(())
    }

    /// Declares what passes and lowerings call and no file has.
    fn declarations(&mut self) {
        for (symbol, signature) in self.spellings.take_undeclared() {
            let mut text = Text::default();
            text.push("declare ");
            text.result_type(signature);
            text.byte(b' ');
            text.hole(Hole::Symbol(symbol));
            text.parameters(signature);
            text.byte(b'\n');
            self.section(&text);
        }
    }

    fn support_function(&mut self, function: &SupportFunction) {
        self.blank_line();
        self.output.extend_from_slice(function.definition.as_bytes());
        // Spelling a callee is what gets it declared.
        let mut callees = Text::default();
        for &(name, parameters, results) in function.callees {
            callees.hole(Hole::Callee(
                Symbol::external(Name::new(name)),
                Type::function(parameters, results, false),
            ));
        }
        self.spellings.fill_text(&mut Vec::new(), &callees);
    }

    fn groups(&mut self) {
        let mut groups: Vec<_> =
            self.spellings.groups.iter().map(|(&group, &number)| (number, group)).collect();
        groups.sort_by_key(|group| group.0);
        let mut text = Text::default();
        for (number, group) in groups {
            text.push("attributes #");
            text.number(number);
            text.push(" = {");
            for &(key, value) in group.entries() {
                text.attribute(key, value, true);
            }
            text.push(" }\n");
        }
        self.section(&text);
    }
}
