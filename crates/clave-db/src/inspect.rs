//! Looks inside the items of a database that has built without errors. Nothing here is memoized.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use clave_ir::{Body, DominatorTree, SourceMap, Stage};
use clave_passes::Pass;

use crate::Database;
use crate::queries::{self, Db, Item};

/// An item as it was read.
pub struct Source<'a> {
    /// Its text, which the spans of the map are relative to.
    pub text: &'a Bytes,
    /// Its body.
    pub body: &'a Body,
    /// Its names and spans.
    pub map: &'a SourceMap,
    /// The dominators of its body.
    pub dominators: &'a Arc<DominatorTree>,
}

/// An item before any pass, or after one.
pub struct Snapshot {
    /// The pass that has just run.
    pub pass: Option<&'static Pass>,
    /// How long that took.
    pub time: Duration,
    /// The item's text, if it was asked for.
    pub text: String,
}

/// What the [`Snapshot`]s of a replay hold.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Detail {
    /// No text.
    Times,
    /// The text as it would be written.
    Text,
    /// The text with the input's numbered values given names, so that removing one does not change
    /// all the others.
    StableText,
}

/// An item with code.
#[derive(Clone, Copy)]
pub struct Inspected<'a> {
    db: &'a dyn Db,
    item: Item<'a>,
}

impl Database {
    /// The items that have code, in order. The last build must have had no errors.
    pub fn inspect(&mut self) -> Vec<Inspected<'_>> {
        let modules = self.modules();
        let db = &self.queries;
        let items = modules.into_iter().flat_map(|module| &queries::linked(db, module).items);
        items
            .filter(|&&item| queries::header(db, item).has_code())
            .map(|&item| Inspected { db, item })
            .collect()
    }
}

impl<'a> Inspected<'a> {
    /// The item's name, without its sigil.
    pub fn name(&self) -> String {
        self.item.name(self.db)
    }

    /// The item as it was read.
    pub fn source(&self) -> Source<'a> {
        let Self { db, item } = *self;
        let parsed = queries::parsed(self.db, self.item);
        Source {
            text: queries::text(db, item),
            body: &parsed.body,
            map: &parsed.map,
            dominators: queries::dominators(db, item),
        }
    }

    /// Runs the passes again, and gives the item before the first and after each.
    pub fn replay(&self, detail: Detail) -> Vec<Snapshot> {
        let Self { db, item } = *self;
        let text = |body: &Body, trace| {
            queries::draft(db, item, body, trace, detail == Detail::StableText)
        };
        let first =
            (detail != Detail::Times).then(|| text(queries::body(db, item, Stage::Source), None));
        let mut snapshots =
            vec![Snapshot { pass: None, time: Duration::ZERO, text: first.unwrap_or_default() }];
        for stage in [Stage::Simplified, Stage::Optimized]
            .into_iter()
            .filter(|&stage| queries::has_passes(db, item, stage))
        {
            let mut started = Instant::now();
            queries::run_stage(db, item, stage, &mut |pass, editor| {
                let time = started.elapsed();
                let text = (detail != Detail::Times).then(|| {
                    let (body, trace) = editor.snapshot();
                    text(
                        &body,
                        Some(if stage == Stage::Optimized {
                            queries::continue_trace(db, item, &trace)
                        } else {
                            trace
                        }),
                    )
                });
                snapshots.push(Snapshot { pass: Some(pass), time, text: text.unwrap_or_default() });
                started = Instant::now();
            });
        }
        snapshots
    }
}
