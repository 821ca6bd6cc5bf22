//! Finds the source maps that a trace leads to.

use std::cell::OnceCell;

use clave_ir::format::{Sources, Tables};
use clave_ir::lower::{DebugRequest, SourcePosition};
use clave_ir::{Attr, Name, Op, SourceMap, Trace};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::link::{Member, Module, ModuleSymbol, resolve};
use crate::optimize::{Db, Version};
use crate::read::{Item, SourceFile, tables};
use crate::report::piece_start;
use crate::{Encoding, Language};

/// Finds what each frame of a trace was read from, when the printer first asks.
pub(super) struct Frames<'a, 'db> {
    db: &'db dyn Db,
    version: Version<'db>,
    trace: Option<&'a Trace>,
    found: Vec<OnceCell<Found<'db>>>,
}

struct Found<'db> {
    member: Member<'db>,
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
            Found { member, file, position, map: member.map(db) }
        })
    }
}

/// The frames as a locator needs them under `-g`: each operation of MLIR's text has a location.
pub(super) struct Lined<'a, 'db> {
    frames: Frames<'a, 'db>,
    maps: Vec<Option<SourceMap>>,
}

impl<'a, 'db> Lined<'a, 'db> {
    pub(super) fn new(frames: Frames<'a, 'db>, wants_lines: bool) -> Self {
        let db = frames.db;
        let lined = |frame| {
            let Found { member, file, map, .. } = *frames.find(frame);
            if file.language(db) != Language::Mlir || file.is_built(db) {
                return None;
            }
            let position = |offset| Some(position_in(db, member.item(db), offset));
            let name = Name::new(member.name(db));
            let request = DebugRequest { name, map, positions: Some(&position) };
            clave_mlir::with_lines(&request, frames.tables(frame))
        };
        let count = if wants_lines { frames.found.len() } else { 0 };
        Self { maps: (0..count).map(lined).collect(), frames }
    }
}

impl Sources for Lined<'_, '_> {
    fn map(&self, frame: usize) -> &SourceMap {
        self.maps.get(frame).and_then(Option::as_ref).unwrap_or_else(|| self.frames.map(frame))
    }

    fn file(&self, frame: usize) -> u32 {
        self.frames.file(frame)
    }

    fn tables(&self, frame: usize) -> &dyn Tables {
        self.frames.tables(frame)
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

    fn debug_locations(&self, frame: usize) -> SecondaryMap<Op, Option<Attr>> {
        let db = self.db;
        let Found { member, file, map, .. } = *self.find(frame);
        let wants_lines = self.version.stage(db).module(db).options(db).print.line_tables;
        let may_state_lines = !file.is_built(db) && map.ops[Op::from_u32(0)].location.is_some();
        if file.language(db) != Language::Mlir || !wants_lines && !may_state_lines {
            return SecondaryMap::new();
        }
        let Some(described) = self.tables(frame).described() else { return SecondaryMap::new() };
        let position = |offset| Some(position_in(db, member.item(db), offset));
        let positions: Option<&dyn Fn(u32) -> _> =
            if wants_lines && !file.is_built(db) { Some(&position) } else { None };
        let name = Name::new(member.name(db));
        described.debug_locations(&DebugRequest { name, map, positions })
    }
}

/// Where an offset in the text of `item` is in its file.
fn position_in<'db>(db: &'db dyn Db, item: Item<'db>, offset: u32) -> SourcePosition {
    let file = item.file(db);
    let name = Name::new(file.path(db).as_str());
    if file.encoding(db) != Encoding::Text {
        return SourcePosition { file: name, line: 0, column: 0 };
    }
    let offset = piece_start(db, item) + offset;
    let starts = line_starts(db, file);
    let line = starts.partition_point(|&start| start <= offset);
    SourcePosition { file: name, line: line as u32, column: 1 + offset - starts[line - 1] }
}

#[salsa::tracked]
fn line_starts(db: &dyn Db, file: SourceFile) -> Vec<u32> {
    let ends = memchr::memchr_iter(b'\n', file.text(db));
    std::iter::once(0).chain(ends.map(|end| end as u32 + 1)).collect()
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
