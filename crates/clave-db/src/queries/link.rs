//! The items of a module once its files are linked, its target is picked and its generics are specialized.

use clave_decorations::{Fit, Target};
use clave_ir::{Diagnostic, Name, Stage, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::instances::expand;
use super::reachability::needed_items;
use super::resolution::chosen;
use super::{Db, Item, Mention, Module, header, mentions};

#[derive(PartialEq, salsa::SalsaValue)]
pub(crate) struct Linked<'db> {
    /// The items that were chosen, in the order of the files. The parts of an appending global are all there.
    pub items: Vec<Item<'db>>,
    /// Those of the items that are made and not read.
    pub instances: Vec<Item<'db>>,
    positions: FxHashMap<Symbol, usize>,
    pub clashes: Vec<Clash<'db>>,
}

/// An error that concerns two items. Its labels are theirs, in order.
#[derive(Clone, PartialEq, salsa::SalsaValue)]
pub(crate) struct Clash<'db> {
    pub error: Diagnostic,
    pub items: [Item<'db>; 2],
}

impl<'db> Linked<'db> {
    pub(super) fn new(db: &'db dyn Db, items: Vec<Item<'db>>, clashes: Vec<Clash<'db>>) -> Self {
        let instances = items.iter().copied().filter(|item| item.instance(db).is_some()).collect();
        Self { instances, positions: items.iter().map(|item| item.symbol(db)).zip(0..).collect(), items, clashes }
    }

    pub(crate) fn find(&self, symbol: Symbol) -> Option<Item<'db>> {
        self.positions.get(&symbol).map(|&position| self.items[position])
    }
}

#[salsa::tracked(returns(copy))]
pub(crate) fn resolve<'db>(db: &'db dyn Db, mention: Mention<'db>) -> Option<Item<'db>> {
    linked(db, mention.module(db)).find(mention.symbol(db))
}

#[salsa::tracked]
fn resolved(db: &dyn Db, module: Module) -> Linked<'_> {
    let chosen = chosen(db, module);
    if !chosen.clashes.is_empty() {
        return Linked::new(db, chosen.items.clone(), chosen.clashes.clone());
    }
    let (items, clash) = expand(db, module, &chosen.items);
    let linked = Linked::new(db, items, Vec::from_iter(clash));
    let is_foreign =
        |item| header(db, item).defined && Target(&db.settings().triple).fit(&header(db, item)) == Fit::Foreign;
    if !linked.clashes.is_empty() || !linked.items.iter().any(|&item| is_foreign(item)) {
        return linked;
    }
    let needed = needed_items(db, module, &linked, Stage::Source, |item| !is_foreign(item));
    let missing = |(&user, definition): (&Item<'_>, Item<'_>)| {
        let message = format!("`@{}` is not defined for the target `{}`", definition.name(db), db.settings().triple);
        let error = Diagnostic::error("clave::target", message).at(user.symbol(db), "this needs it");
        error
            .at(definition.symbol(db), "it is only for other targets")
            .help("add a definition for this target, or one with none")
    };
    let uses =
        needed.iter().flat_map(|user| mentions(db, *user, Stage::Source).iter().map(move |&symbol| (user, symbol)));
    let foreign_uses =
        uses.filter_map(|(user, symbol)| Some((user, linked.find(symbol).filter(|&item| is_foreign(item))?)));
    let clashes = foreign_uses
        .map(|(user, definition)| Clash { error: missing((user, definition)), items: [*user, definition] })
        .collect();
    Linked::new(db, needed, clashes)
}

pub(crate) fn linked(db: &dyn Db, module: Module) -> &Linked<'_> {
    if is_resolved(db, module) { resolved(db, module) } else { chosen(db, module) }
}

#[salsa::tracked(returns(copy))]
fn is_resolved(db: &dyn Db, module: Module) -> bool {
    module.is_resolved(db)
}

/// New names for the local symbols among `items` whose names another item has too.
pub(super) fn renamed<'db>(db: &'db dyn Db, items: &[Item<'db>]) -> FxHashMap<Symbol, Name> {
    let entries = || items.iter().map(|item| item.entry(db)).filter(|entry| !entry.name.bytes().is_empty());
    let mut taken: FxHashSet<Name> =
        entries().filter(|entry| entry.symbol.tag() == 0).map(|entry| entry.name).collect();
    let clashing: Vec<_> = entries().filter(|entry| entry.symbol.tag() != 0 && !taken.insert(entry.name)).collect();
    let mut suffixes = FxHashMap::<Name, u32>::default();
    let mut fresh = |name: Name| loop {
        let suffix = suffixes.entry(name).or_default();
        *suffix += 1;
        let candidate = Name::new([name.bytes(), format!(".{suffix}").as_bytes()].concat());
        if taken.insert(candidate) {
            break candidate;
        }
    };
    clashing.into_iter().map(|entry| (entry.symbol, fresh(entry.name))).collect()
}
