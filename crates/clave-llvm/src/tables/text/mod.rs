//! Fills the tables from the shared text of a file.
//!
//! The text is first [indexed](index) with no names known, in parallel. Then come the target, the
//! types, the symbols and the attribute groups, each read with the names of those before.

mod index;
mod symbols;
mod target;
mod types;

use clave_ir::format::{Binding, Interface, Key, Neighbours};
use clave_ir::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::{FileTables, MOST_DIAGNOSTICS, ModuleAssembly};
use crate::metadata::Metadata;
use crate::metadata::text::TextNodes;
use crate::parse::{Names, Parser, key_of, numbered_key, space};
use crate::syntax::{Identifier, Parse, Scanner, redefined};

/// The tables while they are made.
struct Loader<'a> {
    text: &'a [u8],
    tables: FileTables,
    /// Where each name is defined.
    definitions: FxHashMap<Key, Span>,
    diagnostics: Vec<Diagnostic>,
}

pub(crate) fn load(interface: &Interface, salt: u64) -> (FileTables, Vec<Diagnostic>) {
    let text = &interface.text;
    let mut index = index::index(interface);
    let mut diagnostics = std::mem::take(&mut index.diagnostics);
    let nodes = TextNodes::new(text.clone(), std::mem::take(&mut index.nodes), &mut diagnostics);
    if diagnostics.is_empty() {
        nodes.report_undefined(&index.named, index.reference_bound, &mut diagnostics);
    }
    let is_sound = diagnostics.is_empty();
    let lines = index.assembly.iter().map(|line| text.slice(line.range())).collect();
    let tables = FileTables {
        metadata: Metadata::of_text(nodes, std::mem::take(&mut index.named)),
        assembly: ModuleAssembly::Quoted(lines),
        ..FileTables::default()
    };
    let mut loader = Loader { text, tables, definitions: FxHashMap::default(), diagnostics };
    loader.version(&interface.pieces);
    loader.assembly_properties(&index);
    loader.target(&index, interface.target);
    loader.types(&index.types);
    loader.comdats(&index.comdats);
    loader.symbols(&interface.pieces, salt);
    loader.groups(&index.groups);
    let mentioned = loader.mentioned(&index);
    let Loader { mut tables, mut diagnostics, .. } = loader;
    // A fault in the shared text may have had them sorted before all were known.
    tables.neighbours = Neighbours::default();
    let breaches = tables.finish(mentioned);
    if is_sound {
        diagnostics.extend(breaches);
    }
    diagnostics.truncate(MOST_DIAGNOSTICS);
    (tables, diagnostics)
}

impl Loader<'_> {
    /// Reads all of `span` with the names known so far, and reports any fault.
    fn read<T>(&mut self, span: Span, read: impl FnOnce(&mut Parser<'_>) -> Parse<T>) -> Option<T> {
        let outcome = read_all(self.text, span, &self.tables, read);
        self.report(outcome)
    }

    fn report<T>(&mut self, outcome: Parse<T>) -> Option<T> {
        outcome.map_err(|error| self.diagnostics.push(*error)).ok()
    }

    /// Records the definition of `key`, unless it is a second one.
    fn define(&mut self, key: Key, name: Span) -> bool {
        let first = *self.definitions.entry(key).or_insert(name);
        if first != name {
            self.diagnostics.push(redefined(&self.text[name.range()], name, first));
        }
        first == name
    }

    fn comdats(&mut self, comdats: &[(Identifier<'_>, &'static str)]) {
        for (name, selection) in comdats {
            let key = key_of(name);
            if self.define(key, name.span) {
                self.tables.bindings.insert(key, Binding::Opaque);
                self.tables.comdats.push((key.name, selection));
            }
        }
    }

    fn groups(&mut self, groups: &[(u32, Span)]) {
        for &(number, span) in groups {
            if let Some(group) = self.read(span, |parser| parser.group()) {
                self.tables
                    .bindings
                    .insert(numbered_key(space::GROUP, number), Binding::Attributes(group));
            }
        }
        // A later definition replaces an earlier one, so only now is each number's content known.
        for &(number, _) in groups {
            if let Some(&Binding::Attributes(group)) =
                self.tables.bindings.get(&numbered_key(space::GROUP, number))
            {
                self.tables.groups.entry(group).or_insert(number);
            }
        }
    }
}

/// Reads `span`, which must hold nothing more.
fn read_all<T>(
    text: &[u8],
    span: Span,
    names: &dyn Names,
    read: impl FnOnce(&mut Parser<'_>) -> Parse<T>,
) -> Parse<T> {
    let mut parser = Parser::new(Scanner::within(text, span), names);
    let result = read(&mut parser)?;
    if parser.is_done() { Ok(result) } else { Err(parser.expected("nothing more")) }
}
