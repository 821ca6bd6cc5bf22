//! From a file to its items.

use std::sync::{Arc, PoisonError, RwLock};

use camino::Utf8PathBuf;
use clave_ir::format::{Binding, Interface, Key, Piece, Split, Tables};
use clave_ir::{DataLayout, Diagnostic, Span, limits};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Db, Item, Module, SourceFile};

#[salsa::tracked(no_eq)]
pub(crate) fn outline(db: &dyn Db, file: SourceFile) -> Split {
    match refusal(file.text(db)) {
        Some(error) => {
            Split { pieces: Vec::new(), diagnostics: vec![error.at(Span::default(), "")] }
        }
        None => file.format(db).split(file.text(db)),
    }
}

/// Why no format should even look at `bytes`.
fn refusal(bytes: &[u8]) -> Option<Diagnostic> {
    if bytes.len() > limits::FILE_SIZE {
        let message =
            format!("the file is larger than the limit of {} GiB", limits::FILE_SIZE >> 30);
        return Some(Diagnostic::error("clave::limit", message).help("split the module"));
    }
    let (message, help) = match bytes {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => (
            "this is LLVM bitcode, not text",
            "run `llvm-dis` on it, and give clave the `.ll` file",
        ),
        [b'M', b'L', 0xef, b'R', ..] => {
            ("this is MLIR's bytecode, not text", "convert it with `mlir-opt FILE -o FILE.mlir`")
        }
        [0x7f, b'E', b'L', b'F', ..] => (
            "this is machine code, not IR",
            "have your compiler write IR, as `clang -S -emit-llvm` does",
        ),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("this file is in UTF-16", "save it as UTF-8"),
        _ => return None,
    };
    Some(Diagnostic::error("clave::syntax", message).help(help))
}

#[salsa::tracked]
fn interface(db: &dyn Db, file: SourceFile) -> Interface {
    Interface::new(
        file.text(db).clone(),
        &outline(db, file).pieces,
        db.options().threads.get(),
        &db.options().dialects,
    )
}

pub(crate) struct FileTables {
    pub tables: Box<dyn Tables>,
    pub diagnostics: Vec<Diagnostic>,
    /// Where the pieces stood when the tables were read. The spans of the diagnostics belong to
    /// that version of the file.
    pub pieces: Vec<Piece>,
}

/// What [`tables`] last gave for each file.
#[derive(Default)]
pub(crate) struct LatestTables(RwLock<FxHashMap<SourceFile, Arc<FileTables>>>);

/// The tables of a file that has items, without depending on them. An item exists only once
/// [`items`] is up to date, and so these are too. The caller must then depend on whatever it has
/// read.
pub(super) fn latest_tables(db: &dyn Db, file: SourceFile) -> Arc<FileTables> {
    Arc::clone(&db.settings().latest_tables.0.read().unwrap_or_else(PoisonError::into_inner)[&file])
}

#[salsa::tracked(no_eq, returns(deref))]
pub(crate) fn tables(db: &dyn Db, file: SourceFile) -> Arc<FileTables> {
    let salt = if db.options().link { salt(db, file) } else { 0 };
    let (tables, diagnostics) = file.format(db).tables(interface(db, file), salt);
    let tables =
        Arc::new(FileTables { tables, diagnostics, pieces: interface(db, file).pieces.clone() });
    db.settings()
        .latest_tables
        .0
        .write()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(file, Arc::clone(&tables));
    tables
}

impl FileTables {
    /// The tables that printers and writers understand.
    pub(super) fn of_text(&self) -> &dyn Tables {
        self.tables.underlying().unwrap_or(&*self.tables)
    }
}

/// What keeps the local symbols of `file` apart from those of the files that it is linked with.
#[salsa::tracked(returns(copy))]
fn salt(db: &dyn Db, file: SourceFile) -> u64 {
    let path = file.path(db);
    xxh3_64(
        path.strip_prefix(shared_folder(db, file.module(db))).unwrap_or(path).as_str().as_bytes(),
    )
}

/// The folder that holds all files of `module`. Nothing depends on it, so a project that moves
/// keeps its cache.
#[salsa::tracked]
fn shared_folder(db: &dyn Db, module: Module) -> Utf8PathBuf {
    let paths = || module.files(db).iter().map(|file| file.path(db));
    let mut folders = paths().take(1).flat_map(|first| first.ancestors().skip(1));
    folders
        .find(|folder| paths().all(|path| path.starts_with(folder)))
        .map(Into::into)
        .unwrap_or_default()
}

#[salsa::tracked]
pub(crate) fn items(db: &dyn Db, file: SourceFile) -> Vec<Item<'_>> {
    tables(db, file)
        .tables
        .entries()
        .iter()
        .map(|&entry| Item::new(db, file, entry.symbol, None, entry))
        .collect()
}

#[salsa::tracked]
pub(super) fn bindings(db: &dyn Db, file: SourceFile, keys: Vec<Key>) -> Vec<Option<Binding>> {
    let tables = &tables(db, file).tables;
    keys.into_iter().map(|key| tables.lookup(key)).collect()
}

#[salsa::tracked(returns(copy))]
pub(super) fn stated_layout(db: &dyn Db, file: SourceFile) -> DataLayout {
    tables(db, file).tables.layout()
}

#[salsa::tracked(returns(copy))]
pub(super) fn layout(db: &dyn Db, file: SourceFile) -> DataLayout {
    let tables = &tables(db, file).tables;
    if tables.layout() != DataLayout::default() {
        return tables.layout();
    }
    // Whatever compiles a module that states no layout gives it its target's, so passes must assume
    // the same.
    let own_triple =
        tables.triple().filter(|_| db.options().target.is_none()).map(|triple| triple.text());
    DataLayout::of_triple(own_triple.as_deref().unwrap_or(&db.settings().triple))
}

/// The first file of `module` that states a data layout, and one that states another, if there is
/// one.
pub(crate) fn foreign_layout(db: &dyn Db, module: Module) -> Option<[SourceFile; 2]> {
    let mut stating = module
        .files(db)
        .iter()
        .copied()
        .filter(|&file| stated_layout(db, file) != DataLayout::default());
    let first = stating.next()?;
    Some([first, stating.find(|&file| stated_layout(db, file) != stated_layout(db, first))?])
}

#[salsa::tracked(returns(copy))]
pub(super) fn allows_interposition(db: &dyn Db, file: SourceFile) -> bool {
    tables(db, file).of_text().allows_interposition()
}
