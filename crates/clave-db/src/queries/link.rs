//! The items of a module once its files are linked, its target is picked and its generics are
//! specialized.

use clave_decorations::{Fit, Target, target_patterns};
use clave_ir::{Diagnostic, Stage, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::instances::expand;
use super::naming::contested_exports;
use super::reachability::needed_items;
use super::resolution::chosen;
use super::{Db, Item, Mention, Module, header, mentions};

#[derive(PartialEq, salsa::SalsaValue)]
pub(crate) struct Linked<'db> {
    /// The items that were chosen, in the order of the files. The parts of an appending global are
    /// all there.
    pub items: Vec<Item<'db>>,
    /// Those of the items that are made and not read.
    pub instances: Vec<Item<'db>>,
    positions: FxHashMap<Symbol, usize>,
    /// Where the other items of a symbol are, if it has several: a library keeps the definitions
    /// for all targets.
    alternatives: FxHashMap<Symbol, Vec<usize>>,
    /// Those of the items whose comdat another file supplies. They stay only if something needs
    /// them.
    pub(super) spares: FxHashSet<Item<'db>>,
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
        let mut positions = FxHashMap::with_capacity_and_hasher(items.len(), Default::default());
        let mut alternatives = FxHashMap::<_, Vec<_>>::default();
        for (position, &item) in items.iter().enumerate() {
            let Some(mut other) = positions.insert(item.symbol(db), position) else { continue };
            // A definition that names a target stands for all, which tells passes that the choice
            // is still open.
            if target_patterns(&header(db, item)).is_empty() {
                positions.insert(item.symbol(db), std::mem::replace(&mut other, position));
            }
            alternatives.entry(item.symbol(db)).or_default().push(other);
        }
        Self { items, instances, positions, alternatives, spares: FxHashSet::default(), clashes }
    }

    pub(crate) fn find(&self, symbol: Symbol) -> Option<Item<'db>> {
        self.positions.get(&symbol).map(|&position| self.items[position])
    }

    /// The items of `symbol` besides the one that it is found as.
    pub(super) fn alternatives(&self, symbol: Symbol) -> impl Iterator<Item = Item<'db>> {
        self.alternatives.get(&symbol).into_iter().flatten().map(|&position| self.items[position])
    }

    /// This, with `spares` as the items that stay only if something needs them.
    pub(super) fn with_spares(self, spares: FxHashSet<Item<'db>>) -> Self {
        Self { spares, ..self }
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
    let clashes = clash.into_iter().chain(contested_exports(db, &items)).collect();
    let linked = Linked::new(db, items, clashes).with_spares(chosen.spares.clone());
    let is_foreign = |item| {
        header(db, item).defined
            && Target(&db.settings().triple).fit(&header(db, item)) == Fit::Foreign
    };
    if !linked.clashes.is_empty() || !linked.items.iter().any(|&item| is_foreign(item)) {
        return linked;
    }
    let needed = needed_items(db, module, &linked, Stage::Source, |item| !is_foreign(item));
    let missing = |(&user, definition): (&Item<'_>, Item<'_>)| {
        let message = format!(
            "`@{}` is not defined for the target `{}`",
            definition.name(db),
            db.settings().triple
        );
        let error =
            Diagnostic::error("clave::target", message).at(user.symbol(db), "this needs it");
        error
            .at(definition.symbol(db), "it is only for other targets")
            .help("add a definition for this target, or one with none")
    };
    let uses = needed.iter().flat_map(|user| {
        mentions(db, *user, Stage::Source).iter().map(move |&symbol| (user, symbol))
    });
    let foreign_uses = uses.filter_map(|(user, symbol)| {
        Some((user, linked.find(symbol).filter(|&item| is_foreign(item))?))
    });
    let clashes = foreign_uses
        .map(|(user, definition)| Clash {
            error: missing((user, definition)),
            items: [*user, definition],
        })
        .collect();
    Linked::new(db, needed, clashes).with_spares(linked.spares)
}

pub(crate) fn linked(db: &dyn Db, module: Module) -> &Linked<'_> {
    if is_resolved(db, module) { resolved(db, module) } else { chosen(db, module) }
}

#[salsa::tracked(returns(copy))]
pub(super) fn is_resolved(db: &dyn Db, module: Module) -> bool {
    module.is_resolved(db)
}
