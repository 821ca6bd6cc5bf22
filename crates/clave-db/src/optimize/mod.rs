//! Takes the members of a module through the stages of its pipeline.
//!
//! ```text
//! needed ─ inputs ─┬─ (call order, or facts ─ plan) ─ outputs ─ inputs of the next stage ─ …
//!                  └─ edited ─ body ─ summary, mentions
//! ```
//!
//! A stage is memoized per item and as a whole. A body that comes out equal stops the stages after
//! it.

mod calls;
mod environment;
mod made;
mod passes;
mod plans;
mod rosters;
mod stages;
mod version;

use std::sync::Arc;

pub(crate) use calls::call_order;
pub(crate) use environment::Surroundings;
pub(crate) use made::made_versions;
pub(crate) use passes::{BisectedStep, bisected_step, is_skipped, run_passes};
pub(crate) use plans::facts;
pub(crate) use rosters::{Roster, inputs, outputs};
pub(crate) use stages::{Stage, StageSymbol, schedule, stages};
pub(crate) use version::{Change, Edited, Version, continue_trace, made_entry, summary};

use crate::read;

/// Lets a later part of the crate stand between a query and the passes.
#[salsa::db]
pub(crate) trait Db: read::Db {
    /// What [`run_passes`] gives for `version`, perhaps from an earlier run.
    fn edit<'db>(&'db self, version: Version<'db>) -> Arc<Edited>;

    /// The machine code that has been [stored](Self::store_code) under `key`.
    fn load_code(&self, module: crate::link::Module, key: u128) -> Option<bytes::Bytes>;

    /// Keeps machine code of `module`.
    fn store_code(&self, module: crate::link::Module, key: u128, bytes: bytes::Bytes);
}
