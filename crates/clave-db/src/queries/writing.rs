//! From optimized bodies to the bytes of an output.

use std::cell::OnceCell;

use bytes::Bytes;
use clave_ir::format::{Assembly, Format, OutputItem, Printable, Printed, Sources, Tables};
use clave_ir::{Body, Declaration, Diagnostic, SourceMap, Stage, Trace};
use rustc_hash::FxHashMap;

use super::environment::Surroundings;
use super::naming::renamed;
use super::reachability::surviving_items;
use super::{Db, Item, Mention, Module, SourceFile, fitted, parsed, resolve, tables};
use crate::Encoding;

#[derive(PartialEq)]
pub(crate) struct PrintedItem {
    declaration: Declaration,
    /// The places of an error are parts of the optimized body.
    pub text: Result<Printed, Diagnostic>,
}

#[salsa::tracked]
pub(crate) fn printed<'db>(db: &'db dyn Db, item: Item<'db>) -> PrintedItem {
    let format = item.file(db).module(db).output_language(db).format();
    super::stages::with_result(db, item, |body, trace| PrintedItem {
        declaration: Declaration::of(body),
        text: print(db, item, format, (body, trace), &Frames::new(db, item, trace)).map(fitted),
    })
}

pub(super) fn print<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    format: &dyn Format,
    (body, trace): (&Body, Option<&Trace>),
    sources: &dyn Sources,
) -> Result<Printed, Diagnostic> {
    let module = item.file(db).module(db);
    let options = db.options();
    format.print(&Printable {
        symbol: item.symbol(db),
        body,
        trace,
        sources,
        declarations: &Surroundings::new(db, item, module),
        dialects: &options.dialects,
        options: options.print,
    })
}

/// The items that go into the output of `module`, in order.
#[salsa::tracked]
pub(crate) fn written_items(db: &dyn Db, module: Module) -> Vec<Item<'_>> {
    surviving_items(db, module, Stage::Optimized)
}

/// The output of a module whose items all print.
#[salsa::tracked(no_eq)]
pub(crate) fn output(db: &dyn Db, module: Module) -> Result<Bytes, Diagnostic> {
    let language = module.output_language(db);
    let options = db.options();
    let text =
        assemble(db, module, |assembly| language.format().write(assembly)).map(Bytes::from)?;
    match module.output_encoding(db) {
        Encoding::Text => Ok(text),
        Encoding::Bytecode => language
            .bytecode()
            .encode(&text, &options.dialects, options.threads.get())
            .map(Bytes::from),
    }
}

/// Gives the printed items of `module` to `write`.
pub(crate) fn assemble<'db>(
    db: &'db dyn Db,
    module: Module,
    write: impl FnOnce(&Assembly<'_>) -> Result<Vec<u8>, Diagnostic>,
) -> Result<Vec<u8>, Diagnostic> {
    let options = db.options();
    let written = written_items(db, module);
    let positions = file_positions(db, module);
    let output_item = |&item: &Item<'db>| {
        let PrintedItem { declaration, text } = printed(db, item);
        let printed = text.as_ref().map_err(Diagnostic::clone)?;
        Ok(OutputItem {
            entry: item.entry(db),
            file: positions[&item.file(db)],
            declaration: *declaration,
            printed,
        })
    };
    let items = written.iter().map(output_item).collect::<Result<Vec<_>, Diagnostic>>()?;
    write(&Assembly {
        files: &module.files(db).iter().map(|&file| tables(db, file).of_text()).collect::<Vec<_>>(),
        items: &items,
        renamed: &renamed(db, module, &items),
        dialects: &options.dialects,
        target: options.target.as_deref(),
        options: options.print,
        threads: options.threads.get(),
    })
}

#[salsa::tracked]
fn file_positions(db: &dyn Db, module: Module) -> FxHashMap<SourceFile, u32> {
    module.files(db).iter().copied().zip(0..).collect()
}

/// Finds what each frame of a trace was read from, when the printer first asks.
pub(super) struct Frames<'a, 'db> {
    db: &'db dyn Db,
    item: Item<'db>,
    trace: Option<&'a Trace>,
    found: Vec<OnceCell<Found<'db>>>,
}

struct Found<'db> {
    file: SourceFile,
    position: u32,
    map: &'db SourceMap,
}

impl<'a, 'db> Frames<'a, 'db> {
    pub(super) fn new(db: &'db dyn Db, item: Item<'db>, trace: Option<&'a Trace>) -> Self {
        let count = 1 + trace.map_or(0, |trace| trace.frames.len());
        Self { db, item, trace, found: std::iter::repeat_with(OnceCell::new).take(count).collect() }
    }

    fn find(&self, frame: usize) -> &Found<'db> {
        self.found[frame].get_or_init(|| {
            let db = self.db;
            let item = frame_item(self.db, self.item, self.trace, frame);
            let file = item.file(db);
            Found {
                file,
                position: file_positions(db, file.module(db))[&file],
                map: &parsed(db, item).map,
            }
        })
    }
}

/// The item that a frame of the trace of `item` came from.
pub(crate) fn frame_item<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    trace: Option<&Trace>,
    frame: usize,
) -> Item<'db> {
    let Some((trace, index)) = trace.zip(frame.checked_sub(1)) else { return item };
    let callee = Mention::new(db, item.file(db).module(db), trace.frames[index].callee);
    resolve(db, callee).expect("an inlined function is defined")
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
