//! From a file to its items.

use std::sync::{Arc, PoisonError, RwLock};

use bytes::Bytes;
use clave_ir::format::{Binding, Interface, Key, Piece, Split, Tables};
use clave_ir::{DataLayout, Diagnostic, Name, Span, Symbol, Target, limits};
use clave_llvm::bitcode;
use rustc_hash::FxHashMap;

use super::{Db, Item, SourceFile, built};

#[salsa::tracked(no_eq)]
pub(crate) fn outline(db: &dyn Db, file: SourceFile) -> Split {
    match refusal(file.text(db)) {
        Some(error) => {
            Split { pieces: Vec::new(), diagnostics: vec![error.at(Span::default(), "")] }
        }
        None => file.format(db).split(file.text(db)),
    }
}

/// Why no format should even look at `bytes`.
fn refusal(bytes: &Bytes) -> Option<Diagnostic> {
    if bytes.len() > limits::FILE_SIZE {
        let message =
            format!("the file is larger than the limit of {} GiB", limits::FILE_SIZE >> 30);
        return Some(Diagnostic::error("clave::limit", message).help("split the module"));
    }
    // A container that can be taken apart has been, so any other is refused here.
    if let Err(error) = bitcode::unpack(bytes) {
        return Some(error);
    }
    let (message, help) = match &**bytes {
        [b'M', b'L', 0xef, b'R', ..] => {
            ("this is MLIR's bytecode, not text", "convert it with `mlir-opt FILE -o FILE.mlir`")
        }
        _ if bitcode::is_machine_code(bytes) => (
            "this is machine code, not IR",
            "have your compiler write IR, as `clang -S -emit-llvm` does",
        ),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("this file is in UTF-16", "save it as UTF-8"),
        _ => return None,
    };
    Some(Diagnostic::error("clave::syntax", message).help(help))
}

#[salsa::tracked]
fn interface(db: &dyn Db, file: SourceFile) -> Interface {
    let options = db.options();
    let pieces = &outline(db, file).pieces;
    let text = file.text(db).clone();
    let interface = Interface::new(text, pieces, options.threads.get(), &options.dialects);
    Interface { target: file.reading(db).target, ..interface }
}

pub(crate) struct FileTables {
    pub tables: Box<dyn Tables>,
    pub diagnostics: Vec<Diagnostic>,
    /// Where the pieces stood when the tables were read. The spans of the diagnostics belong to
    /// that version of the file.
    pub pieces: Vec<Piece>,
}

impl FileTables {
    /// The tables that printers and writers understand.
    pub(crate) fn of_text(&self) -> &dyn Tables {
        self.tables.underlying().unwrap_or(&*self.tables)
    }
}

/// What [`tables`] last gave for each file.
#[derive(Default)]
pub(crate) struct LatestTables(RwLock<FxHashMap<SourceFile, Arc<FileTables>>>);

/// The tables of a file that has items, without depending on them. An item exists only once
/// [`items`] is up to date, and so these are too. The caller must then depend on whatever it has
/// read.
pub(super) fn latest_tables(db: &dyn Db, file: SourceFile) -> Arc<FileTables> {
    Arc::clone(&db.latest_tables().0.read().unwrap_or_else(PoisonError::into_inner)[&file])
}

#[salsa::tracked(no_eq, returns(deref))]
pub(crate) fn tables(db: &dyn Db, file: SourceFile) -> Arc<FileTables> {
    let tables = Arc::new(if file.is_built(db) {
        FileTables { tables: built::tables(db, file), diagnostics: Vec::new(), pieces: Vec::new() }
    } else {
        let interface = interface(db, file);
        let (tables, diagnostics) = file.format(db).tables(interface, file.reading(db).salt);
        FileTables { tables, diagnostics, pieces: interface.pieces.clone() }
    });
    let mut latest = db.latest_tables().0.write().unwrap_or_else(PoisonError::into_inner);
    latest.insert(file, Arc::clone(&tables));
    tables
}

#[salsa::tracked]
pub(crate) fn items(db: &dyn Db, file: SourceFile) -> Vec<Item<'_>> {
    let entries = tables(db, file).tables.entries();
    entries.iter().map(|&entry| Item::new(db, file, entry.symbol, entry)).collect()
}

#[salsa::tracked]
pub(super) fn bindings(db: &dyn Db, file: SourceFile, keys: Vec<Key>) -> Vec<Option<Binding>> {
    let tables = &tables(db, file).tables;
    keys.into_iter().map(|key| tables.lookup(key)).collect()
}

/// The symbols that something outside all items of `file` mentions.
#[salsa::tracked]
pub(crate) fn kept(db: &dyn Db, file: SourceFile) -> Vec<Symbol> {
    tables(db, file).tables.kept().to_vec()
}

#[salsa::tracked(returns(copy))]
pub(crate) fn allows_interposition(db: &dyn Db, file: SourceFile) -> bool {
    tables(db, file).of_text().allows_interposition()
}

/// The layout that the file's format reads it with.
#[salsa::tracked(returns(copy))]
pub(super) fn reading_layout(db: &dyn Db, file: SourceFile) -> DataLayout {
    tables(db, file).tables.layout()
}

/// What is known of the machine that some code is for.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Machine {
    pub named_target: Option<Target>,
    pub stated_layout: Option<DataLayout>,
    /// How that is spelled.
    layout_text: Option<Name>,
}

impl Machine {
    pub(crate) fn target(self) -> Target {
        self.named_target.unwrap_or_else(Target::host)
    }

    /// Whatever compiles a module that states no layout gives it its target's, so passes must
    /// assume the same. A file with neither is [refused](target_fault).
    pub(crate) fn layout(self) -> DataLayout {
        self.stated_layout.or_else(|| self.target().layout()).unwrap_or_default()
    }

    /// This machine, with what it leaves open taken from `other`. So is a layout that is a later
    /// LLVM's form of its own.
    pub(crate) fn or(self, other: Self) -> Self {
        let texts = self.layout_text.zip(other.layout_text);
        let is_outdated = texts.is_some_and(|(old, new)| clave_llvm::is_layout_upgrade(old, new));
        let laid_out = if is_outdated || self.stated_layout.is_none() { other } else { self };
        Self { named_target: self.named_target.or(other.named_target), ..laid_out }
    }
}

#[salsa::tracked(returns(copy))]
pub(crate) fn machine(db: &dyn Db, file: SourceFile) -> Machine {
    let tables = &tables(db, file).tables;
    let named_target = file.reading(db).target.or_else(|| tables.target());
    Machine {
        named_target,
        stated_layout: tables.stated_layout(),
        layout_text: tables.layout_text(),
    }
}

/// Why the sizes of the types in `file` are unknown, or wrong for its target.
pub(crate) fn target_fault(db: &dyn Db, file: SourceFile) -> Option<Diagnostic> {
    let machine = machine(db, file);
    let target = machine.target();
    let is_chosen = file.reading(db).target.is_some();
    let essence = |layout: DataLayout| (layout.pointer_width(0), layout.is_big_endian());
    let error = match (machine.stated_layout, target.layout()) {
        (None, None) => target.unknown_layout(),
        (Some(stated), Some(implied)) if is_chosen && essence(stated) != essence(implied) => {
            let message = format!("the file's data layout is not for the target `{target}`");
            Diagnostic::error("clave::layout", message)
                .help("its pointers or its byte order differ; compile it again for this target")
        }
        _ => return None,
    };
    Some(error.at(Span::default(), ""))
}
