//! Finds the source maps that a trace leads to.

use std::cell::OnceCell;

use clave_ir::format::{Sources, Tables};
use clave_ir::{SourceMap, Trace};
use rustc_hash::FxHashMap;

use crate::link::{Member, Module, ModuleSymbol, resolve};
use crate::optimize::{Db, Version};
use crate::read::{SourceFile, tables};

/// Finds what each frame of a trace was read from, when the printer first asks.
pub(super) struct Frames<'a, 'db> {
    db: &'db dyn Db,
    version: Version<'db>,
    trace: Option<&'a Trace>,
    found: Vec<OnceCell<Found<'db>>>,
}

struct Found<'db> {
    file: SourceFile,
    position: u32,
    map: &'db SourceMap,
}

impl<'a, 'db> Frames<'a, 'db> {
    pub(super) fn new(db: &'db dyn Db, version: Version<'db>, trace: Option<&'a Trace>) -> Self {
        let count = 1 + trace.map_or(0, |trace| trace.frames.len());
        let found = std::iter::repeat_with(OnceCell::new).take(count).collect();
        Self { db, version, trace, found }
    }

    fn find(&self, frame: usize) -> &Found<'db> {
        let Self { db, version, trace, .. } = *self;
        self.found[frame].get_or_init(|| {
            let member = frame_member(db, version, trace, frame);
            let file = member.file(db);
            let position = file_positions(db, version.stage(db).module(db))[&file];
            Found { file, position, map: member.map(db) }
        })
    }
}

impl Sources for Frames<'_, '_> {
    fn map(&self, frame: usize) -> &SourceMap {
        self.find(frame).map
    }

    fn file(&self, frame: usize) -> u32 {
        self.find(frame).position
    }

    fn tables(&self, frame: usize) -> &dyn Tables {
        tables(self.db, self.find(frame).file).of_text()
    }
}

/// The member that a frame of the trace of `version` came from. No part of a made item has an
/// origin, so any member will do for one.
pub(crate) fn frame_member<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    trace: Option<&Trace>,
    frame: usize,
) -> Member<'db> {
    if let Some(trace) = trace
        && let Some(index) = frame.checked_sub(1)
    {
        let module = version.stage(db).module(db);
        let callee = ModuleSymbol::new(db, module, trace.frames[index].callee);
        if let Some(member) = resolve(db, callee) {
            return member;
        }
    }
    version.stock(db).member
}

#[salsa::tracked]
pub(super) fn file_positions(db: &dyn Db, module: Module) -> FxHashMap<SourceFile, u32> {
    module.files(db).iter().copied().zip(0..).collect()
}
