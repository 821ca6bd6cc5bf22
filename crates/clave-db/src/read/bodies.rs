//! From an item's text to its body.

use std::cell::RefCell;
use std::sync::Arc;

use bytes::Bytes;
use clave_ir::extension::Naming;
use clave_ir::format::{Binding, Key, Parsed, Scope, Tables};
use clave_ir::{Body, Constant, DataLayout, Declaration, Diagnostic, Dialects, SourceMap, Symbol};

use super::files::{FileTables, bindings, latest_tables, reading_layout};
use super::{Db, Item, SourceFile, built, fitted, outline, tables};
use crate::{Encoding, Language, Step};

/// A view of the file's current bytes, so no item keeps an earlier version of the file alive.
#[salsa::tracked]
pub(crate) fn text<'db>(db: &'db dyn Db, item: Item<'db>) -> Bytes {
    let file = item.file(db);
    if file.is_built(db) {
        return Bytes::new();
    }
    file.text(db).slice(outline(db, file).pieces[item.entry(db).piece as usize].span.range())
}

#[derive(PartialEq)]
pub(crate) struct ParsedItem {
    pub body: Arc<Body>,
    pub map: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
}

#[salsa::tracked]
pub(crate) fn parsed<'db>(db: &'db dyn Db, item: Item<'db>) -> ParsedItem {
    item.note(db, Step::Read);
    let file = item.file(db);
    let scope = FileScope { db, file, tables: latest_tables(db, file), asked: RefCell::default() };
    let Parsed { body, mut map, diagnostics } = if file.is_built(db) {
        built::read(db, item, &scope)
    } else {
        file.format(db).read(text(db, item), item.symbol(db), &scope)
    };
    if !scope.asked.borrow().is_empty() {
        bindings(db, file, scope.asked.take());
    }
    if file.language(db) == Language::Mlir {
        for Naming(amend) in db.options().dialects.interfaces() {
            amend(&body, &mut map);
        }
    }
    map.trim(&body);
    ParsedItem { body: Arc::new(fitted(body)), map: fitted(map), diagnostics }
}

/// The body without its source map. It stays equal when only names, numbers or lines change.
#[salsa::tracked(returns(deref))]
pub(crate) fn body<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Body> {
    Arc::clone(&parsed(db, item).body)
}

#[salsa::tracked(returns(copy))]
pub(crate) fn header<'db>(db: &'db dyn Db, item: Item<'db>) -> Declaration {
    // A function that nothing reaches is then never read.
    let file = item.file(db);
    if file.encoding(db) == Encoding::Bitcode
        && let Some(header) = tables(db, file).tables.header(item.symbol(db))
    {
        return header;
    }
    let parsed = parsed(db, item);
    let mut header = Declaration::of(&parsed.body);
    // A function that is being edited is still a definition, so its callers keep their memos.
    header.defined |= !parsed.diagnostics.is_empty();
    header
}

/// The symbols that `item` refers to.
#[salsa::tracked]
pub(crate) fn mentions<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Symbol> {
    body(db, item).symbols()
}

/// What the global with this body starts out as.
pub(crate) fn initializer(global: &Body) -> Option<&Constant> {
    global.as_constant(*global.operands(global.root()).first()?)
}

/// Answers from the tables directly, and notes the names. The item then depends on one query that
/// looks them all up, which is as exact as a query per name, and far cheaper to run and to check.
struct FileScope<'db> {
    db: &'db dyn Db,
    file: SourceFile,
    tables: Arc<FileTables>,
    asked: RefCell<Vec<Key>>,
}

impl Scope for FileScope<'_> {
    fn lookup(&self, key: Key) -> Option<Binding> {
        self.asked.borrow_mut().push(key);
        self.tables.tables.lookup(key)
    }

    fn tables(&self) -> &dyn Tables {
        &*tables(self.db, self.file).tables
    }

    fn layout(&self) -> DataLayout {
        reading_layout(self.db, self.file)
    }

    fn dialects(&self) -> &Dialects {
        &self.db.options().dialects
    }
}
