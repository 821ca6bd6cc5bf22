//! Looks inside the items of a database that has built without errors. Nothing here is memoized.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use clave_ir::{Body, DominatorTree, SourceMap};
use clave_passes::Pass;

use crate::emit::draft;
use crate::link::Module;
use crate::optimize::{
    Db, Stage, Surroundings, Version, continue_trace, inputs, outputs, run_passes, stages,
};
use crate::read;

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
pub struct Moment {
    /// The pass that has just run.
    pub pass: Option<&'static Pass>,
    /// How long that took.
    pub time: Duration,
    /// The item's text, if it was asked for.
    pub text: String,
}

/// What the [`Moment`]s of a replay hold.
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
    /// Its version before any pass.
    linked: Version<'a>,
}

/// The items of `modules` that have code, in order.
pub(crate) fn inspect<'a>(db: &'a dyn Db, modules: &[Module]) -> Vec<Inspected<'a>> {
    let versions = modules.iter().flat_map(|&module| &inputs(db, Stage::new(db, module, 0)).all);
    let with_code = versions.filter(|version| version.header(db).has_code());
    with_code.map(|&linked| Inspected { db, linked }).collect()
}

impl<'a> Inspected<'a> {
    /// The item's name, without its sigil.
    pub fn name(&self) -> String {
        self.linked.stock(self.db).member.name(self.db)
    }

    /// The item as it was read.
    pub fn source(&self) -> Source<'a> {
        let db = self.db;
        let member = self.linked.stock(db).member;
        Source {
            text: read::text(db, member.item(db)),
            body: member.body(db),
            map: member.map(db),
            dominators: read::dominators(db, member.item(db)),
        }
    }

    /// Runs the passes again, and gives the item before the first and after each.
    pub fn replay(&self, detail: Detail) -> Vec<Moment> {
        let Self { db, linked } = *self;
        let names_all = detail == Detail::StableText;
        let mut first = Moment { pass: None, time: Duration::ZERO, text: String::new() };
        if detail != Detail::Times {
            first.text = draft(db, linked, linked.body(db), None, names_all);
        }
        let mut moments = vec![first];
        for version in self.later_versions() {
            let mut started = Instant::now();
            run_passes(db, version, &Surroundings::of_passes(db, version), &mut |pass, editor| {
                let time = started.elapsed();
                let mut text = String::new();
                if detail != Detail::Times {
                    let (body, trace) = editor.snapshot();
                    let trace = continue_trace(db, version, &trace);
                    text = draft(db, version, &body, Some(&trace), names_all);
                }
                moments.push(Moment { pass: Some(pass), time, text });
                started = Instant::now();
            });
        }
        moments
    }

    pub(crate) fn item(&self) -> read::Item<'a> {
        self.linked.stock(self.db).member.item(self.db)
    }

    /// Its text after the last stage, or before the one that drops it.
    pub(crate) fn last_text(&self) -> String {
        let db = self.db;
        let last = self.later_versions().pop().unwrap_or(self.linked);
        draft(db, last, last.body(db), last.origins(db), false)
    }

    /// What each stage that touches the item makes of it, until it is dropped.
    fn later_versions(&self) -> Vec<Version<'a>> {
        let db = self.db;
        let mut versions = Vec::new();
        let mut latest = self.linked;
        for stage in stages(db, latest.stage(db).module(db)) {
            let roster = outputs(db, stage);
            let follows = |version: &Version<'a>| version.input(db) == Some(latest);
            let next = match roster.find(latest.symbol(db)) {
                Some(next) if follows(&next) => Some(next),
                // Definitions for several targets share a symbol.
                Some(other) if other != latest => roster.all.iter().copied().find(follows),
                _ => None,
            };
            versions.extend(next);
            latest = next.unwrap_or(latest);
        }
        versions
    }
}
