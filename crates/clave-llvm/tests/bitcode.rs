//! Bitcode gives the same items as the text of the same module.
//!
//! Each `NAME.bc` in `modules` was written by LLVM, and `NAME.ll` is what the same version
//! prints for it.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use clave_ir::format::{Binding, Interface, Key, Parsed, Reader, Scope, Tables};
use clave_ir::{DataLayout, Declaration, Diagnostic, Dialects, Symbol};
use clave_llvm::{Bitcode, Llvm};

struct File {
    tables: Box<dyn Tables>,
    dialects: Dialects,
}

impl Scope for File {
    fn lookup(&self, key: Key) -> Option<Binding> {
        self.tables.lookup(key)
    }

    fn tables(&self) -> &dyn Tables {
        &*self.tables
    }

    fn layout(&self) -> DataLayout {
        self.tables.layout()
    }

    fn dialects(&self) -> &Dialects {
        &self.dialects
    }
}

fn interface(format: &dyn Reader, bytes: &Bytes) -> Interface {
    Interface::new(bytes.clone(), &format.split(bytes).pieces, 1, &Dialects::default())
}

/// The tables and the items of a file, or its first fault.
fn read(format: &dyn Reader, bytes: &Bytes) -> Result<(File, Vec<(Symbol, Parsed)>), Diagnostic> {
    let split = format.split(bytes);
    let (tables, diagnostics) = format.tables(&interface(format, bytes), 0);
    let file = File { tables, dialects: Dialects::default() };
    let mut items = Vec::new();
    for entry in file.tables.entries() {
        let piece = &bytes[split.pieces[entry.piece as usize].span.range()];
        items.push((entry.symbol, format.read(piece, entry.symbol, &file)));
    }
    let of_items = items.iter().flat_map(|item| &item.1.diagnostics);
    match split.diagnostics.iter().chain(&diagnostics).chain(of_items).next() {
        Some(fault) => Err(fault.clone()),
        None => Ok((file, items)),
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/modules")
}

fn modules() -> Vec<PathBuf> {
    let paths = folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension() == Some("bc".as_ref())).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

fn load(path: &Path) -> Bytes {
    std::fs::read(path).unwrap().into()
}

/// How the items of the bitcode at `path` differ from those of its text.
fn difference(path: &Path) -> Option<String> {
    let (text, expected) = match read(&Llvm, &load(&path.with_extension("ll"))) {
        Ok(read) => read,
        Err(fault) => return Some(format!("the text is refused: {}", fault.message)),
    };
    let (bitcode, items) = match read(&Bitcode, &load(path)) {
        Ok(read) => read,
        Err(fault) => return Some(format!("the bitcode is refused: {}", fault.message)),
    };
    if items.len() != expected.len() || text.tables.kept().len() != bitcode.tables.kept().len() {
        return Some("the items, or those that are kept, differ in number".to_owned());
    }
    for ((symbol, item), (expected_symbol, expected)) in items.iter().zip(&expected) {
        if symbol != expected_symbol {
            return Some(format!("{symbol:?} is not {expected_symbol:?}"));
        }
        if item.body != expected.body {
            let [found, expected] = [item, expected].map(|item| format!("{:#?}", item.body));
            let lines =
                found.lines().zip(expected.lines()).find(|(found, expected)| found != expected);
            return Some(format!("the body of {symbol:?} differs, first in {lines:?}"));
        }
        let names = |item: &Parsed| {
            let names = item.map.values.values().chain(item.map.blocks.values());
            names.filter_map(|&name| item.map.spell(name)).collect::<Vec<_>>()
        };
        if names(item) != names(expected) {
            return Some(format!("the names in {symbol:?} differ"));
        }
        let header = item.body.entry().map(|_| Declaration::of(&item.body));
        if bitcode.tables.header(*symbol) != header {
            return Some(format!("the tables have another header for {symbol:?}"));
        }
    }
    None
}

#[test]
fn bodies_are_equal_to_those_from_text() {
    let mut differences = Vec::new();
    for path in modules() {
        differences.extend(difference(&path).map(|how| format!("{}: {how}", path.display())));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// A file with some bits changed is read or refused, and one that is cut off is refused.
#[test]
fn damage_is_refused() {
    let mut random = fastrand::Rng::with_seed(14);
    let mut refused = 0;
    for path in modules() {
        let bytes = load(&path);
        for _ in 0..150 {
            let mut changed = bytes.to_vec();
            for _ in 0..random.usize(1..=3) {
                changed[random.usize(..bytes.len())] ^= 1 << random.u8(..8);
            }
            refused += usize::from(read(&Bitcode, &changed.into()).is_err());
        }
        // The table of strings is last, and no module can do without it.
        for length in (0..bytes.len() - 8).step_by(61) {
            assert!(read(&Bitcode, &bytes.slice(..length)).is_err(), "{path:?} cut at {length}");
        }
    }
    assert!(refused > 0);
}

#[test]
fn only_an_edit_outside_the_code_changes_what_items_share() {
    let [before, edited, grown] = ["edit-before", "edit-code", "edit-global"]
        .map(|name| interface(&Bitcode, &load(&folder().join(name).with_extension("bc"))));
    assert!(before.text.len() != edited.text.len() && before == edited);
    assert!(before != grown);
}
