//! Reads MLIR that is a part of the program, such as the functions that lowered code calls.

use clave_ir::format::{Interface, Tables, WholeFile};
use clave_ir::{Body, Dialects, Symbol};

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
    let scope = WholeFile { tables: &tables, dialects: &dialects };
    let mut items = Vec::new();
    for entry in tables.entries() {
        let span = pieces[entry.piece as usize].span;
        let parsed = read::read(&text.as_bytes()[span.range()], entry.symbol, &scope);
        assert!(parsed.diagnostics.is_empty(), "{:?}: {:?}", entry.name, parsed.diagnostics);
        items.push((entry.symbol, parsed.body));
    }
    items
}
