//! What the items of one file share.
//!
//! The shared text is first [indexed](index) with no names known, in parallel. Then come the
//! target, the types, the symbols, the attribute groups and the metadata that is held by content,
//! each read with the names of those before.

mod check;
mod contents;
mod identity;
mod index;
mod older_forms;
mod symbols;
mod target;
mod types;

use bytes::Bytes;
use clave_ir::format::{Binding, Entry, Interface, Key, Neighbours, Tables};
use clave_ir::{
    Attr, Attributes, Body, DataLayout, Diagnostic, Name, SourceMap, Span, Symbol, Type,
};
use rustc_hash::FxHashMap;

use crate::metadata::{self, Metadata};
use crate::parse::{Names, Parser, key_of, numbered_key, space};
use crate::syntax::{Identifier, Parse, Scanner, redefined};

/// After this many faults in the shared text, the others would only be noise.
const MOST_DIAGNOSTICS: usize = 100;

#[derive(Default)]
pub(crate) struct FileTables {
    text: Bytes,
    bindings: FxHashMap<Key, Binding>,
    neighbours: Neighbours,
    entries: Vec<Entry>,
    kept: Vec<Symbol>,
    layout: DataLayout,
    pub target: Target,
    /// The lines of module assembly, as strings with their quotes.
    pub assembly: Vec<Span>,
    /// The symbols whose names those lines have.
    pub named_in_assembly: Vec<Symbol>,
    /// The named structures, in the order of the file.
    pub types: Vec<(Key, Type)>,
    /// Each comdat with its selection kind, in the order of the file.
    pub comdats: Vec<(Name, &'static str)>,
    /// The first number of each attribute group.
    pub groups: FxHashMap<Attributes, u32>,
    pub metadata: Metadata,
    /// The number of one node for each content.
    pub nodes_by_content: FxHashMap<Attr, u32>,
}

/// The directives that describe the whole file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Target {
    pub source: Option<Name>,
    pub layout: Option<Name>,
    pub triple: Option<Name>,
}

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
    let nodes = std::mem::take(&mut index.nodes);
    let metadata = Metadata::new(
        text.clone(),
        nodes,
        index.named.clone(),
        index.reference_bound,
        &mut diagnostics,
    );
    let is_sound = diagnostics.is_empty();
    let tables = FileTables {
        text: text.clone(),
        metadata,
        assembly: index.assembly.clone(),
        ..FileTables::default()
    };
    let mut loader = Loader { text, tables, definitions: FxHashMap::default(), diagnostics };
    loader.target(&index);
    loader.types(&index.types);
    loader.comdats(&index.comdats);
    loader.symbols(&interface.pieces, salt);
    loader.groups(&index.groups);
    loader.keep_mentioned(&index);
    loader.contents();
    let Loader { tables, mut diagnostics, .. } = loader;
    // A fault in the shared text may have had them sorted before all were known.
    let tables = FileTables { neighbours: Neighbours::default(), ..tables };
    if is_sound {
        metadata::rules::check(&tables.metadata, &mut diagnostics);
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

impl FileTables {
    /// `tables`, if they are of this format.
    pub fn of(tables: &dyn Tables) -> Option<&Self> {
        (tables as &dyn std::any::Any).downcast_ref()
    }

    /// The content of a node that has no identity.
    pub fn content(&self, number: u32) -> Option<Attr> {
        if let Some(&Binding::Attr(content)) = self.bindings.get(&numbered_key(space::NODE, number))
        {
            Some(content)
        } else {
            None
        }
    }

    pub fn text(&self, span: Span) -> &[u8] {
        &self.text[span.range()]
    }
}

impl Names for FileTables {
    fn lookup(&self, key: Key) -> Option<Binding> {
        Tables::lookup(self, key)
    }

    fn similar(&self, key: Key) -> Vec<Name> {
        Tables::similar(self, key)
    }

    fn layout(&self) -> DataLayout {
        self.layout
    }
}

impl Tables for FileTables {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn lookup(&self, key: Key) -> Option<Binding> {
        let opaque_node = || {
            (key.space == space::NODE)
                .then(|| self.metadata.node(key.number))?
                .map(|_| Binding::Opaque)
        };
        self.bindings.get(&key).copied().or_else(opaque_node)
    }

    fn similar(&self, key: Key) -> Vec<Name> {
        self.neighbours.around(key, self.bindings.keys())
    }

    fn layout(&self) -> DataLayout {
        self.layout
    }

    fn layout_text(&self) -> Option<Name> {
        self.target.layout
    }

    fn triple(&self) -> Option<Name> {
        self.target.triple
    }

    fn allows_interposition(&self) -> bool {
        self.metadata.operands_of("!llvm.module.flags").any(|flag| {
            let mut operands = self.metadata.resolve(flag).operands().skip(1);
            operands.next().and_then(|key| key.string()) == Some(b"SemanticInterposition")
                && operands.next().and_then(|value| value.integer()) != Some(0)
        })
    }

    fn comdats(&self) -> &[(Name, &'static str)] {
        &self.comdats
    }

    fn kept(&self) -> &[Symbol] {
        &self.kept
    }

    fn check(&self, body: &Body, map: &SourceMap) -> Vec<Diagnostic> {
        check::check(&self.metadata, body, map)
    }
}
