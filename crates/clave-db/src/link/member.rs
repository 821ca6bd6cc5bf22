//! The members of a module: the items of its files, and the instances that linking makes of them.

use std::sync::Arc;

use clave_ir::format::Entry;
use clave_ir::{Attr, Body, Declaration, Name, SourceMap, Symbol, key};

use super::Module;
use super::instances::specialized;
use super::merging::{Merge, declaration_like};
use crate::read::{self, Db, Item, SourceFile};

#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub(crate) enum Member<'db> {
    Read(Item<'db>),
    Made(Instance<'db>),
}

/// A member that is made from another. It is memoized, optimized and printed like any other.
#[salsa::tracked]
pub(crate) struct Instance<'db> {
    #[returns(copy)]
    pub module: Module,
    #[returns(copy)]
    pub symbol: Symbol,
    #[returns(copy)]
    pub template: Member<'db>,
    #[returns(copy)]
    pub recipe: Recipe,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, salsa::SalsaValue)]
pub(crate) enum Recipe {
    /// With a `List` of arguments, which is empty unless the template is generic.
    Specialize(Attr),
    /// Only a declaration like the template.
    Declare,
    /// With what the items that lost its symbol leave to it.
    Merge(Merge),
}

impl<'db> Member<'db> {
    pub(super) fn instance(
        self,
        db: &'db dyn Db,
        module: Module,
        symbol: Symbol,
        recipe: Recipe,
    ) -> Self {
        Self::Made(Instance::new(db, module, symbol, self, recipe))
    }

    /// The item that it is, or is made from. It has that item's handles, names and lines.
    pub(crate) fn item(self, db: &'db dyn Db) -> Item<'db> {
        match self {
            Self::Read(item) => item,
            Self::Made(instance) => instance.template(db).item(db),
        }
    }

    pub(crate) fn file(self, db: &'db dyn Db) -> SourceFile {
        self.item(db).file(db)
    }

    pub(crate) fn symbol(self, db: &'db dyn Db) -> Symbol {
        match self {
            Self::Read(item) => item.symbol(db),
            Self::Made(instance) => instance.symbol(db),
        }
    }

    pub(crate) fn entry(self, db: &'db dyn Db) -> Entry {
        let entry = self.item(db).entry(db);
        let symbol = self.symbol(db);
        if symbol == entry.symbol { entry } else { Entry { symbol, name: symbol.stem(), ..entry } }
    }

    /// What the user calls it, without the sigil.
    pub(crate) fn name(self, db: &'db dyn Db) -> String {
        read::name_of(self.entry(db))
    }

    pub(crate) fn header(self, db: &'db dyn Db) -> Declaration {
        match self {
            Self::Read(item) => read::header(db, item),
            Self::Made(instance) => instance_header(db, instance),
        }
    }

    /// The comdat that it names.
    pub(super) fn comdat(self, db: &'db dyn Db) -> Option<Name> {
        self.header(db).operator.attributes.get(key::COMDAT)?.as_name()
    }

    pub(crate) fn body(self, db: &'db dyn Db) -> &'db Body {
        match self {
            Self::Read(item) => read::body(db, item),
            Self::Made(instance) => instance_body(db, instance),
        }
    }

    pub(crate) fn map(self, db: &'db dyn Db) -> &'db SourceMap {
        &read::parsed(db, self.item(db)).map
    }

    /// The symbols that it refers to.
    pub(crate) fn mentions(self, db: &'db dyn Db) -> &'db [Symbol] {
        match self {
            Self::Read(item) => read::mentions(db, item),
            Self::Made(instance) => instance_mentions(db, instance),
        }
    }
}

/// Only a specialization needs a body for this, so linking reads no other.
#[salsa::tracked(returns(copy))]
fn instance_header<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Declaration {
    match instance.recipe(db) {
        Recipe::Merge(merge) => merge.header(instance.template(db).header(db)),
        Recipe::Declare | Recipe::Specialize(_) => Declaration::of(instance_body(db, instance)),
    }
}

#[salsa::tracked(returns(deref))]
fn instance_body<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Arc<Body> {
    let template = instance.template(db);
    match instance.recipe(db) {
        Recipe::Merge(merge) => Arc::new(merge.apply(template.body(db))),
        Recipe::Declare => {
            Arc::new(declaration_like(template.header(db), template.file(db).language(db)))
        }
        Recipe::Specialize(_) => match specialized(db, instance) {
            Ok(made) => Arc::clone(&made.body),
            Err(_) => Arc::new(template.body(db).clone()),
        },
    }
}

#[salsa::tracked]
fn instance_mentions<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Vec<Symbol> {
    instance_body(db, instance).symbols()
}
