//! From an item's text to its body.

use std::sync::Arc;

use bytes::Bytes;
use clave_ir::format::{Binding, Key, Parsed, Scope, Tables};
use clave_ir::{Body, DataLayout, Declaration, Diagnostic, Dialects, Operator, SourceMap, key, name};

use super::files::{binding, layout};
use super::{Db, Item, SourceFile, outline, tables};

/// A view of the file's current bytes, so no item keeps an earlier version of the file alive.
#[salsa::tracked]
pub(crate) fn text<'db>(db: &'db dyn Db, item: Item<'db>) -> Bytes {
    let file = item.file(db);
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
    let file = item.file(db);
    let Parsed { body, map, diagnostics } =
        file.format(db).read(text(db, item), item.symbol(db), &FileScope { db, file });
    ParsedItem { body: Arc::new(body), map, diagnostics }
}

/// The body without its source map. It stays equal when only names, numbers or lines change.
#[salsa::tracked(returns(deref))]
pub(super) fn source_body<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Body> {
    Arc::clone(&parsed(db, item).body)
}

#[salsa::tracked(returns(copy))]
pub(crate) fn header<'db>(db: &'db dyn Db, item: Item<'db>) -> Declaration {
    let parsed = parsed(db, item);
    let mut header = Declaration::of(&parsed.body);
    // A function that is being edited is still a definition, so its callers keep their memos.
    header.defined |= !parsed.diagnostics.is_empty();
    if db.options().ignore_optnone {
        header.operator = without_optnone(header.operator);
    }
    header
}

/// `optnone` requires `noinline`, so a front end's `noinline` says nothing beside it.
pub(super) fn without_optnone(function: Operator) -> Operator {
    let attributes = function.attributes.of_function();
    if !attributes.has(name!("optnone")) {
        return function;
    }
    function.with_attribute(key::FUNCTION_ATTRIBUTES, attributes.without(name!("optnone")).without(name!("noinline")))
}

struct FileScope<'db> {
    db: &'db dyn Db,
    file: SourceFile,
}

impl Scope for FileScope<'_> {
    fn lookup(&self, key: Key) -> Option<Binding> {
        binding(self.db, self.file, key)
    }

    fn tables(&self) -> &dyn Tables {
        &*tables(self.db, self.file).tables
    }

    fn layout(&self) -> DataLayout {
        layout(self.db, self.file)
    }

    fn dialects(&self) -> &Dialects {
        &self.db.options().dialects
    }
}
