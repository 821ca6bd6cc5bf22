//! From the items of some files to the members of one module.
//!
//! ```text
//! items ─ chosen ─ linked ─ needed
//! ```
//!
//! `chosen` picks an item for each symbol, `linked` specializes templates for the target, and
//! `needed` leaves out what the exported symbols do not reach.

mod boundary;
mod comdats;
mod instances;
mod layouts;
mod linked;
mod member;
mod merging;
mod resolution;
mod symbols;

pub(crate) use boundary::{exposure, needed, needed_positions};
use clave_ir::{Diagnostic, Span};
pub(crate) use instances::instance_faults;
pub(crate) use layouts::layout_conflict;
pub(crate) use linked::{linked, resolve};
pub(crate) use member::Member;
pub(crate) use resolution::redefinitions;
pub(crate) use symbols::{Clash, ModuleSymbol};

use crate::read::{self, Db, Machine, SourceFile};
use crate::{Boundary, Encoding, Language, ModuleOptions};

/// The files that make one output, and how they are built.
#[salsa::input]
pub(crate) struct Module {
    /// What the user calls it. The modules that a database's sources make by default have no name.
    pub name: Option<String>,
    pub files: Vec<SourceFile>,
    /// Without their boundary, which changes far more often than the rest.
    pub options: ModuleOptions,
    pub boundary: Boundary,
}

/// What follows from a module's files and options, and seldom changes with them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Form {
    /// The language of the output.
    pub language: Language,
    /// The encoding of the output.
    pub encoding: Encoding,
    /// Whether it has MLIR that is written as LLVM IR.
    pub is_lowered: bool,
    /// Whether it has MLIR that is linked or lowered. Only then are targets picked and templates
    /// specialized. Otherwise they stay, as a library has them.
    pub is_resolved: bool,
    /// What holds for the files that do not say.
    pub machine: Machine,
}

#[salsa::tracked(returns(copy))]
pub(crate) fn form(db: &dyn Db, module: Module) -> Form {
    let options = module.options(db);
    let files = module.files(db);
    let is_mlir = |file: &SourceFile| file.language(db) == Language::Mlir;
    let has_mlir = files.iter().any(is_mlir);
    let language = match options.emit {
        Some(language) => language,
        None if files.iter().all(is_mlir) => Language::Mlir,
        None => Language::Llvm,
    };
    let all_are = |encoding| files.iter().all(|file| file.encoding(db) == encoding);
    let encoding = match options.encoding {
        Some(encoding) => encoding,
        None if options.emit.is_some() => Encoding::Text,
        None if all_are(Encoding::Bytecode) => Encoding::Bytecode,
        None if all_are(Encoding::Bitcode) => Encoding::Bitcode,
        None => Encoding::Text,
    };
    let is_lowered = has_mlir && language == Language::Llvm;
    let machines = files.iter().map(|&file| read::machine(db, file));
    Form {
        language,
        encoding,
        is_lowered,
        is_resolved: is_lowered || has_mlir && options.link,
        machine: machines.fold(Machine::default(), Machine::or),
    }
}

/// The machine that the items of `file` are optimized for.
pub(crate) fn machine(db: &dyn Db, module: Module, file: SourceFile) -> Machine {
    read::machine(db, file).or(form(db, module).machine)
}

/// A file whose data layout is not that of the output, and a warning about it.
pub(crate) fn foreign_layout(db: &dyn Db, module: Module) -> Option<(SourceFile, Diagnostic)> {
    let stated = |file: &&SourceFile| machine(db, module, **file).stated_layout;
    let files = module.files(db).iter();
    let mut stating = files.filter(|&&file| read::machine(db, file).stated_layout.is_some());
    let first = stating.next()?;
    let other = stating.find(|file| stated(file) != stated(&first))?;
    let message = format!("{} and {} have different data layouts", first.name(db), other.name(db));
    let help = "the output gets the first one's; compile all files for one target";
    Some((*other, Diagnostic::warning("clave::link", message).help(help)))
}

/// Why `file` cannot be lowered, if it asks for an `index` of another width than its target has.
pub(crate) fn index_fault(db: &dyn Db, module: Module, file: SourceFile) -> Option<Diagnostic> {
    let asked = read::tables(db, file).tables.described()?.index_width()?;
    let width = machine(db, module, file).layout().index_width(0);
    if asked == width || !form(db, module).is_lowered {
        return None;
    }
    let message = format!("`dlti.dl_spec` gives `index` {asked} bits, but the target has {width}");
    let is_text = file.encoding(db) == Encoding::Text;
    let place = is_text.then(|| clave_mlir::module_attribute_span(file.text(db), "dlti.dl_spec"));
    let place: Span = place.flatten().unwrap_or_default();
    let error = Diagnostic::error("clave::layout", message).at(place, "");
    Some(error.help("remove that entry, or name a target of that width with --target"))
}
