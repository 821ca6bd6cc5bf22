//! The queries behind a planned pass: facts per item, one plan, and a decision per symbol.

use clave_passes::plan::{Survey, Surveyed};
use clave_passes::{Note, Order, Plan, Planner};
use salsa::plumbing::AsId;

use super::{Db, Stage, StageSymbol, Surroundings, Version, inputs};
use crate::link::exposure;

#[salsa::tracked]
pub(super) fn plan<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Plan {
    let Some(planner) = planner(db, stage) else { return Plan::default() };
    let versions = &inputs(db, stage).all;
    let exposure = exposure(db, stage.module(db));
    let survey = |version: &Version<'db>| {
        let symbol = version.symbol(db);
        let header = version.header(db);
        let file = version.file(db).as_id().index();
        Surveyed { symbol, header, file, is_root: exposure.is_root(symbol, &header) }
    };
    (planner.plan)(&Survey {
        items: versions.iter().map(survey).collect(),
        mentions: &|position| versions[position].mentions(db),
        facts: &|position| facts(db, stage, versions[position]),
    })
}

/// What the plan of `stage` needs to know of one of its inputs, if it asks for anything.
pub(crate) fn facts<'db>(
    db: &'db dyn Db,
    stage: Stage<'db>,
    input: Version<'db>,
) -> Option<&'db Note> {
    planner(db, stage)?.facts?;
    gathered_facts(db, Examined::new(db, stage, input)).as_ref()
}

/// An input of a planned stage.
#[salsa::interned]
struct Examined<'db> {
    #[returns(copy)]
    stage: Stage<'db>,
    #[returns(copy)]
    input: Version<'db>,
}

#[salsa::tracked]
fn gathered_facts<'db>(db: &'db dyn Db, examined: Examined<'db>) -> Option<Note> {
    let stage = examined.stage(db);
    let input = examined.input(db);
    let gather = planner(db, stage)?.facts?;
    Some(gather(input.body(db), &Surroundings::at(db, input, stage)))
}

#[salsa::tracked]
pub(super) fn decision<'db>(db: &'db dyn Db, symbol: StageSymbol<'db>) -> Option<Note> {
    plan(db, symbol.stage(db)).decisions.get(&symbol.symbol(db)).cloned()
}

fn planner<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Option<&'static Planner> {
    match stage.order(db) {
        Order::Planned(planner) => Some(planner),
        Order::Any | Order::BottomUp => None,
    }
}
