//! What a symbol means within one file.

use std::cell::OnceCell;

use clave_ir::{DataLayout, Declaration, Declarations, Dialect, Symbol, Target};
use rustc_hash::FxHashMap;

use super::{Db, Item, Machine, SourceFile, header, items, machine};
use crate::answers::Answers;

/// A symbol as the items of a file see it, whether or not anything defines it. Like the symbol it
/// is never freed, which spares each query that uses one a dependency.
#[salsa::interned(revisions = usize::MAX)]
struct FileSymbol<'db> {
    #[returns(copy)]
    file: SourceFile,
    #[returns(copy)]
    symbol: Symbol,
}

/// The first item that `file` has for `symbol`.
pub(crate) fn in_file(db: &dyn Db, file: SourceFile, symbol: Symbol) -> Option<Item<'_>> {
    item_of(db, FileSymbol::new(db, file, symbol))
}

#[salsa::tracked(returns(copy))]
fn item_of<'db>(db: &'db dyn Db, symbol: FileSymbol<'db>) -> Option<Item<'db>> {
    find(db, symbol)
}

#[salsa::tracked(returns(copy))]
fn header_of<'db>(db: &'db dyn Db, symbol: FileSymbol<'db>) -> Option<Declaration> {
    Some(header(db, find(db, symbol)?))
}

fn find<'db>(db: &'db dyn Db, symbol: FileSymbol<'db>) -> Option<Item<'db>> {
    let file = symbol.file(db);
    let &position = positions(db, file).get(&symbol.symbol(db))?;
    Some(items(db, file)[position])
}

#[salsa::tracked]
fn positions(db: &dyn Db, file: SourceFile) -> FxHashMap<Symbol, usize> {
    let items = items(db, file).iter().enumerate().rev();
    items.map(|(position, item)| (item.symbol(db), position)).collect()
}

/// The headers of a file's items, as it has them.
pub(crate) struct FileDeclarations<'db> {
    db: &'db dyn Db,
    file: SourceFile,
    machine: OnceCell<Machine>,
    headers: Answers<Option<Declaration>>,
}

impl<'db> FileDeclarations<'db> {
    pub(crate) fn new(db: &'db dyn Db, file: SourceFile) -> Self {
        Self { db, file, machine: OnceCell::new(), headers: Answers::default() }
    }

    fn machine(&self) -> Machine {
        *self.machine.get_or_init(|| machine(self.db, self.file))
    }
}

impl Declarations for FileDeclarations<'_> {
    fn layout(&self) -> DataLayout {
        self.machine().layout()
    }

    fn target(&self) -> Target {
        self.machine().target()
    }

    fn declaration(&self, symbol: Symbol) -> Option<Declaration> {
        let Self { db, file, .. } = *self;
        self.headers.get(symbol, || header_of(db, FileSymbol::new(db, file, symbol)))
    }

    fn dialects(&self) -> &[&'static Dialect] {
        self.db.options().dialects.all()
    }
}
