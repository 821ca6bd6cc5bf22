//! Reads MLIR that is a part of the program, such as the functions that lowered code calls.

use clave_ir::format::{Binding, Interface, Key, Scope, Tables};
use clave_ir::{Body, DataLayout, Dialects, Symbol};

use crate::{file, read};

/// The items of `text`, which uses only the built-in dialects.
///
/// # Panics
///
/// If the text has an error.
pub fn read_items(text: &str) -> Vec<(Symbol, Body)> {
    let pieces = file::split(text.as_bytes()).pieces;
    let dialects = Dialects::default();
    let interface = Interface::new(text.to_owned().into(), &pieces, 1, &dialects);
    let (tables, faults) = file::FileTables::new(&interface, 0);
    assert!(faults.is_empty(), "{faults:?}");
    let scope = Alone { tables: &tables, dialects };
    let mut items = Vec::new();
    for entry in tables.entries() {
        let span = pieces[entry.piece as usize].span;
        let parsed = read::read(&text.as_bytes()[span.range()], entry.symbol, &scope);
        assert!(parsed.diagnostics.is_empty(), "{:?}: {:?}", entry.name, parsed.diagnostics);
        items.push((entry.symbol, parsed.body));
    }
    items
}

struct Alone<'a> {
    tables: &'a dyn Tables,
    dialects: Dialects,
}

impl Scope for Alone<'_> {
    fn lookup(&self, key: Key) -> Option<Binding> {
        self.tables.lookup(key)
    }

    fn tables(&self) -> &dyn Tables {
        self.tables
    }

    fn layout(&self) -> DataLayout {
        self.tables.layout()
    }

    fn dialects(&self) -> &Dialects {
        &self.dialects
    }
}
