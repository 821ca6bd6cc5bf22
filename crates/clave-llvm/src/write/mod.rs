//! Joins printed items and what they share into a file. It runs on every edit, so it mostly copies.

mod holes;
mod metadata;
mod preamble;

use clave_ir::format::{Hole, Printed};
use clave_ir::{Diagnostic, Span};
use holes::Spellings;

use crate::attributes::spelled_for;
use crate::encoded::Form;
use crate::module::{Member, Module};
use crate::print::Text;

/// More bytes than the average hole is filled with, even among mangled names. Room that is never
/// written costs nothing, while too little means a copy of the whole output.
const BYTES_PER_HOLE: usize = 128;

struct Writer<'a> {
    module: &'a Module<'a>,
    spellings: Spellings<'a>,
    /// The compile units that are yet to be listed.
    compile_units: Vec<Hole>,
    output: Vec<u8>,
}

pub(crate) fn join(module: &Module<'_>) -> Result<Vec<u8>, Diagnostic> {
    let spellings = Spellings::new(module);
    let mut writer = Writer { module, spellings, compile_units: Vec::new(), output: Vec::new() };
    writer.output.reserve(room_for(module));
    if !module.is_unit() {
        writer.preamble();
    }
    writer.items();
    writer.declarations()?;
    writer.groups();
    writer.metadata()?;
    if module.is_unit() {
        // A type must be defined before it is used, and only now is it known which are.
        let rest = std::mem::take(&mut writer.output);
        writer.preamble();
        writer.output.extend(rest);
    }
    Ok(writer.output)
}

fn room_for(module: &Module<'_>) -> usize {
    let items = module.members.iter().map(|member| member.text().0);
    let items = items.map(|printed| printed.text.len() + printed.holes.len() * BYTES_PER_HOLE);
    let assembly = module.code.iter().map(|fragment| 2 * fragment.code.size());
    let nodes = module.kept_files().iter().filter_map(|file| file.tables.metadata.text());
    let runs = nodes.flat_map(|nodes| &nodes.runs).map(|run| run.span.len() + BYTES_PER_HOLE);
    items.chain(assembly).chain(runs).sum()
}

impl Member<'_> {
    /// Its text, and the words in it that say how it links.
    fn text(&self) -> (&Printed, Span) {
        match &self.item.form {
            Form::Text { printed, linking } => (printed, *linking),
            _ => unreachable!("one writer encodes all items of a module"),
        }
    }
}

impl Writer<'_> {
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

    fn items(&mut self) {
        let mut after_function = true;
        for member in &self.module.members {
            let is_function = member.declaration.is_function();
            if std::mem::replace(&mut after_function, is_function) || is_function {
                self.blank_line();
            }
            self.item(member);
            self.spellings.first_fresh += u64::from(member.text().0.fresh);
        }
    }

    /// Writes an item without its fresh nodes.
    fn item(&mut self, member: &Member<'_>) {
        let (printed, linking) = member.text();
        let (holes, _) = holes::split(printed);
        let end = printed.end as usize;
        if !member.is_relinked {
            return self.spellings.fill(&mut self.output, &printed.text, holes, 0..end);
        }
        let (before, after) = holes.split_at(holes.partition_point(|hole| hole.0 <= linking.start));
        let mut words = Text::default();
        words.linking(member.declaration.operator.attributes);
        self.spellings.fill(&mut self.output, &printed.text, before, 0..linking.start as usize);
        self.emit(&words);
        self.spellings.fill(&mut self.output, &printed.text, after, linking.end as usize..end);
    }

    /// Declares what has been mentioned and is no member. Gives whether there was any.
    fn declarations(&mut self) -> Result<bool, Diagnostic> {
        let mut has_any = false;
        while let Some((symbol, signature)) = self.spellings.next_undeclared() {
            if let Some(declaration) = self.module.declare(symbol, signature)? {
                self.blank_line();
                self.item(&declaration);
                has_any = true;
            }
        }
        Ok(has_any)
    }

    /// Defines the attribute groups that have been mentioned since the last call.
    fn groups(&mut self) {
        let mut groups = std::mem::take(&mut self.spellings.new_groups);
        groups.sort_by_key(|group| group.0);
        let mut text = Text::default();
        for (number, group) in groups {
            text.push("attributes #");
            text.number(number);
            text.push(" = {");
            for &(key, value) in spelled_for(group, self.module.version).entries() {
                text.attribute(key, value, true);
            }
            text.push(" }\n");
        }
        self.section(&text);
    }
}
