//! Which versions go into each stage, and which come out.

use clave_decorations::target_patterns;
use clave_ir::{Declaration, Symbol};
use clave_passes::Order;
use rustc_hash::FxHashMap;

use super::made::made_versions;
use super::passes::{adjusted, has_optnone, has_passes};
use super::plans::plan;
use super::version::{Adjustment, Making, Stock};
use super::{Db, Stage, StageSymbol, Version};
use crate::link::{exposure, needed};

/// The items of a module at one point of its pipeline.
#[derive(PartialEq, salsa::SalsaValue)]
pub(crate) struct Roster<'db> {
    /// In the order of the output.
    pub all: Vec<Version<'db>>,
    positions: FxHashMap<Symbol, usize>,
}

impl<'db> Roster<'db> {
    fn new(db: &'db dyn Db, all: Vec<Version<'db>>) -> Self {
        let mut positions = FxHashMap::with_capacity_and_hasher(all.len(), Default::default());
        for (position, version) in all.iter().enumerate() {
            let standing = positions.entry(version.symbol(db)).or_insert(position);
            // A definition that names a target stands for all, which tells passes that the choice
            // is still open.
            if *standing != position && !target_patterns(&version.header(db)).is_empty() {
                *standing = position;
            }
        }
        Self { all, positions }
    }

    pub(crate) fn find(&self, symbol: Symbol) -> Option<Version<'db>> {
        self.positions.get(&symbol).map(|&position| self.all[position])
    }
}

/// What the passes of `stage` start from.
pub(crate) fn inputs<'db>(db: &'db dyn Db, stage: Stage<'db>) -> &'db Roster<'db> {
    match stage.previous(db) {
        None => linked_versions(db, stage),
        Some(previous) if made_versions(db, stage).versions.is_empty() => outputs(db, previous),
        Some(_) => with_made_versions(db, stage),
    }
}

#[salsa::tracked(returns(copy))]
pub(super) fn input_of<'db>(db: &'db dyn Db, symbol: StageSymbol<'db>) -> Option<Version<'db>> {
    inputs(db, symbol.stage(db)).find(symbol.symbol(db))
}

#[salsa::tracked(returns(copy))]
pub(super) fn output_of<'db>(db: &'db dyn Db, symbol: StageSymbol<'db>) -> Option<Version<'db>> {
    outputs(db, symbol.stage(db)).find(symbol.symbol(db))
}

#[salsa::tracked]
fn linked_versions<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Roster<'db> {
    let module = stage.module(db);
    let exposure = exposure(db, module);
    let ignores_optnone = module.options(db).ignore_optnone;
    let mut versions = Vec::new();
    for &member in needed(db, module) {
        let symbol = member.symbol(db);
        let header = member.header(db);
        let adjustment = Adjustment {
            drops_optnone: ignores_optnone && has_optnone(&header.operator),
            internalizes: exposure.hides(symbol, &header),
        };
        let header = Declaration { operator: adjusted(header.operator, adjustment), ..header };
        let making = Making::Linked(adjustment);
        let stock = Stock { member, is_made: false };
        versions.push(Version::new(db, stage, symbol, making, stock, Some(header)));
    }
    Roster::new(db, versions)
}

/// A made definition takes the place of a declaration, and a made declaration yields to one.
#[salsa::tracked]
fn with_made_versions<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Roster<'db> {
    let previous = stage.previous(db).expect("nothing is made before the first stage");
    let roster = outputs(db, previous);
    let mut versions = roster.all.clone();
    for &made in &made_versions(db, stage).versions {
        match roster.positions.get(&made.symbol(db)) {
            None => versions.push(made),
            Some(&position) if made.header(db).defined => versions[position] = made,
            Some(_) => {}
        }
    }
    Roster::new(db, versions)
}

/// What the passes of `stage` leave, without the items that they make. An item that they do not
/// touch keeps its version.
#[salsa::tracked]
pub(crate) fn outputs<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Roster<'db> {
    let inputs = &inputs(db, stage).all;
    let Some(run) = stage.run(db) else { return Roster::new(db, Vec::new()) };
    let edit = |input: Version<'db>, header| {
        Version::new(db, stage, input.symbol(db), Making::Edited(input), input.stock(db), header)
    };
    let mut versions = Vec::with_capacity(inputs.len());
    if let Order::Planned(_) = run.order {
        let plan = plan(db, stage);
        for (position, &input) in inputs.iter().enumerate() {
            if !plan.dropped.contains(&position) {
                let is_rewritten = plan.rewritten.contains(&input.symbol(db));
                versions.push(if is_rewritten { edit(input, None) } else { input });
            }
        }
    } else {
        for &input in inputs {
            let is_touched = has_passes(db, stage, input);
            versions.push(if is_touched { edit(input, Some(input.header(db))) } else { input });
        }
    }
    Roster::new(db, versions)
}
