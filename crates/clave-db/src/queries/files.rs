//! From a file to its items.

use camino::Utf8PathBuf;
use clave_ir::format::{Binding, Interface, Key, Split, Tables};
use clave_ir::{DataLayout, Diagnostic, Span, limits};
use xxhash_rust::xxh3::xxh3_64;

use super::{Db, Item, Module, SourceFile};

#[salsa::tracked(no_eq)]
pub(crate) fn outline(db: &dyn Db, file: SourceFile) -> Split {
    let text = file.text(db);
    if text.len() > limits::FILE_SIZE {
        let message = format!("the file is larger than the limit of {} GiB", limits::FILE_SIZE >> 30);
        let error = Diagnostic::error("clave::limit", message).at(Span::default(), "").help("split the module");
        return Split { pieces: Vec::new(), diagnostics: vec![error] };
    }
    file.format(db).split(text)
}

#[salsa::tracked]
pub(crate) fn interface(db: &dyn Db, file: SourceFile) -> Interface {
    Interface::new(file.text(db), &outline(db, file).pieces, db.options().threads.get())
        .with_dialects(&db.options().dialects)
}

pub(crate) struct FileTables {
    pub tables: Box<dyn Tables>,
    pub diagnostics: Vec<Diagnostic>,
}

#[salsa::tracked(no_eq)]
pub(crate) fn tables(db: &dyn Db, file: SourceFile) -> FileTables {
    let salt = if db.options().link { salt(db, file) } else { 0 };
    let (tables, diagnostics) = file.format(db).tables(interface(db, file), salt);
    FileTables { tables, diagnostics }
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
    xxh3_64(path.strip_prefix(shared_folder(db, file.module(db))).unwrap_or(path).as_str().as_bytes())
}

/// The folder that holds all files of `module`. Nothing depends on it, so a project that moves keeps its cache.
#[salsa::tracked]
fn shared_folder(db: &dyn Db, module: Module) -> Utf8PathBuf {
    let paths = || module.files(db).iter().map(|file| file.path(db));
    let mut folders = paths().take(1).flat_map(|first| first.ancestors().skip(1));
    folders.find(|folder| paths().all(|path| path.starts_with(folder))).map(Into::into).unwrap_or_default()
}

#[salsa::tracked]
pub(crate) fn items(db: &dyn Db, file: SourceFile) -> Vec<Item<'_>> {
    tables(db, file).tables.entries().iter().map(|&entry| Item::new(db, file, entry.symbol, entry)).collect()
}

#[salsa::tracked(returns(copy))]
pub(super) fn binding(db: &dyn Db, file: SourceFile, key: Key) -> Option<Binding> {
    tables(db, file).tables.lookup(key)
}

#[salsa::tracked(returns(copy))]
pub(super) fn layout(db: &dyn Db, file: SourceFile) -> DataLayout {
    tables(db, file).tables.layout()
}
