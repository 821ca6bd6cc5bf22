//! Encodes each item on its own, and joins them.

use bytes::Bytes;
use clave_ir::format::{Assembly, Encoded, Entry, OutputItem, Printable, Sources, Writer};
use clave_ir::{Body, Declaration, Diagnostic, MadeItem, Symbol, Trace};
use clave_passes::Order;
use rustc_hash::FxHashMap;

use super::frames::{Frames, file_positions};
use super::naming::renamed;
use crate::link::{Form, Module, form};
use crate::optimize::{
    Change, Db, Roster, Stage, Surroundings, Version, continue_trace, inputs, made_entry, outputs,
    run_passes, schedule,
};
use crate::read::tables;
use crate::{Encoding, Language, Step};

/// The versions that go into the output of `module`, in order. The items that its last stage makes
/// are [printed](PrintedItem::made) with their makers.
pub(crate) fn written(db: &dyn Db, module: Module) -> &Roster<'_> {
    let end = Stage::end(db, module);
    match end.previous(db) {
        Some(last) => outputs(db, last),
        None => inputs(db, end),
    }
}

pub(crate) struct PrintedItem {
    symbol: Symbol,
    declaration: Declaration,
    encoded: Box<dyn Encoded>,
    /// The items that the last stage has made for it.
    made: Vec<PrintedItem>,
}

/// The places of an error are parts of the version's body.
#[salsa::tracked]
pub(crate) fn printed<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
) -> Result<PrintedItem, Diagnostic> {
    db.note(Step::Print, version.file(db), version.symbol(db));
    let stage = version.stage(db);
    if version.input(db).is_none() {
        return print_with_made(db, version, version.body(db), version.origins(db), &[]);
    }
    if is_only_printed(db, stage) {
        version.note_passes(db);
        let edited = run_passes(db, version, &Surroundings::of_passes(db, version), &mut |_, _| {});
        let Some(Change { body, trace }) = &edited.change else {
            let input = version.edited_input(db);
            return print_with_made(db, version, input.body(db), input.origins(db), &edited.made);
        };
        let trace = continue_trace(db, version, trace);
        return print_with_made(db, version, body, Some(&trace), &edited.made);
    }
    let edited = version.edited(db).expect("a version with an input is edited");
    let made = if stage.is_last(db) { &edited.made[..] } else { &[] };
    let body = match &edited.change {
        Some(change) => &change.body,
        None => version.edited_input(db).body(db),
    };
    print_with_made(db, version, body, version.origins(db), made)
}

/// Whether nothing but the printer will ever read what `stage` gives, so that it needs no memos.
fn is_only_printed<'db>(db: &'db dyn Db, stage: Stage<'db>) -> bool {
    db.options().builds_once
        && stage.is_last(db)
        && stage.order(db) == Order::Any
        && !schedule(db, stage.module(db)).is_shared
}

fn print_with_made<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    body: &Body,
    trace: Option<&Trace>,
    made: &[MadeItem],
) -> Result<PrintedItem, Diagnostic> {
    check_lowered(db, version, body)?;
    let print_one = |symbol, body, trace| print_item(db, version, symbol, body, trace);
    let from_nothing = Trace::default();
    let mut item = print_one(version.symbol(db), body, trace)?;
    for MadeItem { symbol, body } in made {
        // Its places would be taken for parts of the maker.
        let unplaced = |error| Diagnostic { labels: Vec::new(), ..error };
        item.made.push(print_one(*symbol, body, Some(&from_nothing)).map_err(unplaced)?);
    }
    Ok(item)
}

fn print_item<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    symbol: Symbol,
    body: &Body,
    trace: Option<&Trace>,
) -> Result<PrintedItem, Diagnostic> {
    let draft = Draft { symbol, body, trace, sources: &Frames::new(db, version, trace) };
    let encoded = print(db, version, writer(form(db, version.stage(db).module(db))), &draft)?;
    Ok(PrintedItem { symbol, declaration: Declaration::of(body), encoded, made: Vec::new() })
}

/// Refuses a body that stems from `version`, if it had to be lowered and something has stayed.
pub(super) fn check_lowered<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    body: &Body,
) -> Result<(), Diagnostic> {
    let form = form(db, version.stage(db).module(db));
    let is_lowered = form.is_lowered && version.file(db).language(db) == Language::Mlir;
    if is_lowered && let Some(refusal) = clave_ir::lower::refusal(body) {
        return Err(refusal);
    }
    Ok(())
}

/// What `version` knows of the other items of the output.
pub(super) fn final_view<'db>(db: &'db dyn Db, version: Version<'db>) -> Surroundings<'db> {
    let end = Stage::end(db, version.stage(db).module(db));
    // The inputs of the end would wait for the passes on all other items.
    match end.previous(db) {
        Some(last) if !last.rewrites_headers(db) => Surroundings::at(db, version, last),
        _ => Surroundings::at(db, version, end),
    }
}

/// A body with what leads from it to its names and lines.
pub(super) struct Draft<'a> {
    pub symbol: Symbol,
    pub body: &'a Body,
    pub trace: Option<&'a Trace>,
    pub sources: &'a dyn Sources,
}

/// Encodes a body that stems from `version`.
pub(super) fn print<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    writer: &dyn Writer,
    draft: &Draft<'_>,
) -> Result<Box<dyn Encoded>, Diagnostic> {
    let module = version.stage(db).module(db);
    writer.encode(&Printable {
        symbol: draft.symbol,
        body: draft.body,
        trace: draft.trace,
        sources: draft.sources,
        declarations: &final_view(db, version),
        dialects: &db.options().dialects,
        options: module.options(db).print,
        version: newest_version(db, module),
    })
}

/// What encodes the items of a module, and joins them.
fn writer(form: Form) -> &'static dyn Writer {
    match (form.language, form.encoding) {
        (Language::Llvm, Encoding::Bitcode) => &clave_llvm::Bitcode,
        (language, _) => language.writer(),
    }
}

/// The version of the newest tool that has written one of the module's files.
#[salsa::tracked(returns(copy))]
fn newest_version(db: &dyn Db, module: Module) -> Option<u32> {
    module.files(db).iter().filter_map(|&file| tables(db, file).of_text().version()).max()
}

/// The output of a module whose items all print.
#[salsa::tracked(no_eq)]
pub(crate) fn output(db: &dyn Db, module: Module) -> Result<Bytes, Diagnostic> {
    let form = form(db, module);
    let options = db.options();
    if form.encoding == Encoding::Bitcode && form.language == Language::Mlir {
        let error = Diagnostic::error("clave::emit", "bitcode holds LLVM IR, and this is MLIR");
        return Err(error.help("lower it with `--emit llvm` first"));
    }
    let bytes = Bytes::from(assemble(db, module, |assembly| writer(form).join(assembly))?);
    if form.encoding != Encoding::Bytecode {
        return Ok(bytes);
    }
    Ok(form.language.bytecode().encode(&bytes, &options.dialects, options.threads.get())?.into())
}

/// Gives the printed items of `module` to `write`.
pub(crate) fn assemble<T>(
    db: &dyn Db,
    module: Module,
    write: impl FnOnce(&Assembly<'_>) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    assemble_items(db, module, &output_items(db, module)?, write)
}

/// An item of a part of a module. It stems from `version`, and may have another header.
pub(super) struct Subset<'db> {
    pub version: Version<'db>,
    pub entry: Entry,
    pub body: Body,
    /// Whether the body has the handles of the version's.
    pub is_traced: bool,
}

/// Prints `subset` as if it were all of `module`, and gives that to `write`.
pub(super) fn assemble_subset<'db, T>(
    db: &'db dyn Db,
    module: Module,
    subset: &[Subset<'db>],
    write: impl FnOnce(&Assembly<'_>) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let from_nothing = Trace::default();
    let mut printed = Vec::with_capacity(subset.len());
    for &Subset { version, entry, ref body, is_traced } in subset {
        let trace = if is_traced { version.origins(db) } else { Some(&from_nothing) };
        printed.push(print_item(db, version, entry.symbol, body, trace)?);
    }
    let positions = file_positions(db, module);
    let pairs = subset.iter().zip(&printed);
    let items: Vec<_> = pairs
        .map(|(item, printed)| printed.in_output(item.entry, positions[&item.version.file(db)]))
        .collect();
    assemble_items(db, module, &items, write)
}

fn assemble_items<T>(
    db: &dyn Db,
    module: Module,
    items: &[OutputItem<'_>],
    write: impl FnOnce(&Assembly<'_>) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let files: Vec<_> = module.files(db).iter().map(|&file| tables(db, file).of_text()).collect();
    let options = module.options(db);
    write(&Assembly {
        files: &files,
        items,
        renamed: &renamed(db, module, items),
        dialects: &db.options().dialects,
        target: options.target.map(|target| target.triple()),
        options: options.print,
        threads: db.options().threads.get(),
    })
}

fn output_items(db: &dyn Db, module: Module) -> Result<Vec<OutputItem<'_>>, Diagnostic> {
    let positions = file_positions(db, module);
    let written = &written(db, module).all;
    let mut items = Vec::with_capacity(written.len());
    let mut made = Vec::new();
    for &version in written {
        let item = printed(db, version).as_ref().map_err(Diagnostic::clone)?;
        let file = positions[&version.file(db)];
        items.push(item.in_output(version.entry(db), file));
        made.extend(item.made.iter().map(|made| made.in_output(made_entry(made.symbol), file)));
    }
    if made.is_empty() {
        return Ok(items);
    }
    let mut known: FxHashMap<_, _> = items.iter().map(|item| item.entry.symbol).zip(0..).collect();
    for item in made {
        let position = *known.entry(item.entry.symbol).or_insert(items.len());
        if position == items.len() {
            items.push(item);
        } else if item.declaration.defined && !items[position].declaration.defined {
            items[position] = item;
        }
    }
    Ok(items)
}

impl PartialEq for PrintedItem {
    fn eq(&self, other: &Self) -> bool {
        self.symbol == other.symbol
            && self.declaration == other.declaration
            && *self.encoded == *other.encoded
            && self.made == other.made
    }
}

impl PrintedItem {
    fn in_output(&self, entry: Entry, file: u32) -> OutputItem<'_> {
        OutputItem { entry, file, declaration: self.declaration, encoded: &*self.encoded }
    }
}
