//! From a file to its items.

use clave_ir::format::{Binding, Interface, Key, Split, Tables};
use clave_ir::{DataLayout, Diagnostic, Span, limits};
use xxhash_rust::xxh3::xxh3_64;

use super::{Db, Item, SourceFile};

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
}

pub(crate) struct FileTables {
    pub tables: Box<dyn Tables>,
    pub diagnostics: Vec<Diagnostic>,
}

#[salsa::tracked(no_eq)]
pub(crate) fn tables(db: &dyn Db, file: SourceFile) -> FileTables {
    let salt = if db.options().link { xxh3_64(file.path(db).as_str().as_bytes()) } else { 0 };
    let (tables, diagnostics) = file.format(db).tables(interface(db, file), salt);
    FileTables { tables, diagnostics }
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
