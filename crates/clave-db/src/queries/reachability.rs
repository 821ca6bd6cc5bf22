//! Which items the rest of a module needs.

use clave_ir::{Stage, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::comdats::comdat;
use super::link::Linked;
use super::{Db, Item, Module, body, header, linked, tables};

staged! {
    /// The symbols that `item` refers to after `stage`.
    pub(crate) fn mentions(db, item, stage) -> Vec<Symbol> {
        body(db, item, stage).symbols()
    }
}

/// The items of `module` that are left after `stage`, in order. Unless the unused ones are dropped,
/// that is all.
pub(super) fn surviving_items(db: &dyn Db, module: Module, stage: Stage) -> Vec<Item<'_>> {
    let linked = linked(db, module);
    if !db.options().link && !db.options().pipeline.drops_unused_items() {
        return linked.items.clone();
    }
    needed_items(db, module, linked, stage, |_| true)
}

/// The items that others outside the module may use, if they pass `may_be_root`, with all that
/// those need after `stage`.
pub(super) fn needed_items<'db>(
    db: &'db dyn Db,
    module: Module,
    linked: &Linked<'db>,
    stage: Stage,
    may_be_root: impl Fn(Item<'db>) -> bool,
) -> Vec<Item<'db>> {
    let mut pending = Vec::new();
    let mut comdats = FxHashMap::<_, Vec<Item<'_>>>::default();
    let comdat_of = |item: Item<'db>| Some((comdat(db, item)?, item.file(db)));
    for &item in &linked.items {
        let header = header(db, item);
        if header.defined
            && !header.linkage().is_discardable()
            && may_be_root(item)
            && !linked.spares.contains(&item)
        {
            pending.push(item);
        }
        if let Some(comdat) = comdat_of(item) {
            comdats.entry(comdat).or_default().push(item);
        }
    }
    for &file in module.files(db) {
        pending.extend(kept(db, file).iter().filter_map(|&symbol| linked.find(symbol)));
    }
    let mut needed = FxHashSet::default();
    while let Some(item) = pending.pop() {
        if needed.insert(item) {
            pending
                .extend(mentions(db, item, stage).iter().filter_map(|&symbol| linked.find(symbol)));
            pending.extend(linked.alternatives(item.symbol(db)));
            // The system's linker keeps or drops a comdat as a whole, so none may lose a member.
            pending.extend(
                comdat_of(item).and_then(|comdat| comdats.remove(&comdat)).into_iter().flatten(),
            );
        }
    }
    linked.items.iter().copied().filter(|item| needed.contains(item)).collect()
}

#[salsa::tracked]
pub(super) fn kept(db: &dyn Db, file: super::SourceFile) -> Vec<Symbol> {
    tables(db, file).tables.kept().to_vec()
}
