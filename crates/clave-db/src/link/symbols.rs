//! A module's members by their symbols.

use clave_decorations::target_patterns;
use clave_ir::{Diagnostic, Symbol};
use clave_passes::plan::{Survey, Surveyed};
use clave_passes::program::needed_items;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::plumbing::AsId;

use super::{Member, Module};
use crate::read::Db;

/// A symbol as a module's members see it, whether or not anything defines it.
#[salsa::interned(revisions = usize::MAX)]
pub(crate) struct ModuleSymbol<'db> {
    #[returns(copy)]
    pub module: Module,
    #[returns(copy)]
    pub symbol: Symbol,
}

/// An error that concerns two members. Its labels are theirs, in order.
#[derive(Clone, PartialEq, salsa::SalsaValue)]
pub(crate) struct Clash<'db> {
    pub error: Diagnostic,
    pub members: [Member<'db>; 2],
}

#[derive(Clone, PartialEq, salsa::SalsaValue)]
pub(crate) struct Members<'db> {
    /// In the order of the files. The parts of an appending global are all there, and in a library
    /// so are the definitions for all targets.
    pub all: Vec<Member<'db>>,
    positions: FxHashMap<Symbol, usize>,
    /// The symbols of those whose comdat another file supplies. They stay only if something needs
    /// them.
    pub spares: FxHashSet<Symbol>,
    pub clashes: Vec<Clash<'db>>,
}

impl<'db> Members<'db> {
    pub(super) fn new(
        db: &'db dyn Db,
        all: Vec<Member<'db>>,
        spares: FxHashSet<Symbol>,
        clashes: Vec<Clash<'db>>,
    ) -> Self {
        let mut positions = FxHashMap::with_capacity_and_hasher(all.len(), Default::default());
        for (position, member) in all.iter().enumerate() {
            let standing = positions.entry(member.symbol(db)).or_insert(position);
            if *standing != position && !target_patterns(&member.header(db)).is_empty() {
                *standing = position;
            }
        }
        Self { all, positions, spares, clashes }
    }

    pub(crate) fn find(&self, symbol: Symbol) -> Option<Member<'db>> {
        self.positions.get(&symbol).map(|&position| self.all[position])
    }

    /// For each member, whether one that passes `is_root` reaches it. See [`needed_items`].
    pub(super) fn reached(
        &self,
        db: &'db dyn Db,
        is_root: impl Fn(&Surveyed) -> bool,
        prepare: impl FnMut(&[usize]) -> bool,
    ) -> Vec<bool> {
        let survey = |member: &Member<'db>| {
            let mut item = Surveyed {
                symbol: member.symbol(db),
                header: member.header(db),
                file: member.file(db).as_id().index(),
                is_root: false,
            };
            item.is_root = is_root(&item);
            item
        };
        let survey = Survey {
            items: self.all.iter().map(survey).collect(),
            mentions: &|position| self.all[position].mentions(db),
            facts: &|_| None,
        };
        needed_items(&survey, prepare)
    }

    /// The members whose flag is set.
    pub(super) fn select(&self, flags: &[bool]) -> Vec<Member<'db>> {
        self.all.iter().zip(flags).filter(|pair| *pair.1).map(|pair| *pair.0).collect()
    }
}
