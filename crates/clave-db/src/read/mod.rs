//! From the bytes of a file to its verified items. Nothing here knows of modules, so all that
//! share a file share this work.
//!
//! ```text
//! file ─ outline ─┬─ interface ─ tables ─ items
//!                 └─ text ─ parsed ─ body ─ graph ─ dominators ─ verified
//! ```
//!
//! A query that gives a large value is followed by narrow ones that pick a part of it. When the
//! part comes out equal, nothing that read only the part runs again.

mod bodies;
mod built;
mod files;
mod symbols;
mod verification;

use std::sync::Arc;

pub(crate) use bodies::{body, header, initializer, mentions, parsed, text};
pub use built::BuiltItem;
pub(crate) use built::{ItemInput, Listed, built_item};
use bytes::Bytes;
use camino::Utf8PathBuf;
use clave_ir::format::{Entry, Reader};
use clave_ir::{Name, Symbol, Target};
pub(crate) use files::{
    FileTables, LatestTables, Machine, allows_interposition, items, kept, machine, outline, tables,
    target_fault,
};
use rustc_hash::FxHashMap;
pub(crate) use symbols::{FileDeclarations, in_file};
pub(crate) use verification::{Subject, dominators, faults};

use crate::{Encoding, Language, Options, Step};

/// What queries may read without depending on it. Each part never changes, or says why reading it
/// is sound.
#[salsa::db]
pub(crate) trait Db: salsa::Database {
    /// The options, with the standard dialects added.
    fn options(&self) -> &Options;

    fn latest_tables(&self) -> &LatestTables;

    /// Tells the current request that a step really runs on an item.
    fn note(&self, step: Step, file: SourceFile, symbol: Symbol);

    /// Unwinds if the current request has been cancelled.
    fn poll(&self);
}

#[salsa::input]
pub(crate) struct SourceFile {
    pub path: Utf8PathBuf,
    /// Which module of the source at `path` it is. This is empty unless that is a container.
    pub member: String,
    #[returns(copy)]
    pub kind: (Language, Encoding),
    pub text: Bytes,
    #[returns(copy)]
    pub reading: Reading,
    /// Whether a program has built it. Its text then is empty.
    #[default]
    #[returns(copy)]
    pub is_built: bool,
    /// The items that the program has built.
    #[default]
    pub listing: Arc<[Listed]>,
    /// The texts of the files that their positions name. Only reports read them.
    #[default]
    pub originals: Arc<FxHashMap<Name, Bytes>>,
}

/// What reading a file depends on, besides its bytes. Modules that agree in it share the file.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Reading {
    /// Keeps the file's local symbols apart from those of the files that it is linked with.
    pub salt: u64,
    /// The target that replaces the file's own.
    pub target: Option<Target>,
}

/// A function, global or other top-level operation of a file. Its memos go when it does.
#[salsa::tracked]
pub(crate) struct Item<'db> {
    #[returns(copy)]
    pub file: SourceFile,
    #[returns(copy)]
    pub symbol: Symbol,
    /// Its current name and position, which change more often than it does.
    #[tracked]
    #[returns(copy)]
    pub entry: Entry,
}

impl SourceFile {
    pub(crate) fn format(self, db: &dyn Db) -> &'static dyn Reader {
        match self.kind(db) {
            (language, Encoding::Text) => language.format(),
            (language, Encoding::Bytecode) => language.bytecode(),
            (_, Encoding::Bitcode) => &clave_llvm::Bitcode,
        }
    }

    /// What messages call it, such as `libz.a(crc32.o)`.
    pub(crate) fn name(self, db: &dyn Db) -> Utf8PathBuf {
        match self.member(db).as_str() {
            "" => self.path(db).clone(),
            member => format!("{}({member})", self.path(db)).into(),
        }
    }

    /// See [`Options::replaces_functions`].
    pub(crate) fn is_replaced_live(self, db: &dyn Db) -> bool {
        db.options().replaces_functions && self.is_built(db)
    }

    pub(crate) fn language(self, db: &dyn Db) -> Language {
        self.kind(db).0
    }

    pub(crate) fn encoding(self, db: &dyn Db) -> Encoding {
        self.kind(db).1
    }
}

impl<'db> Item<'db> {
    fn note(self, db: &'db dyn Db, step: Step) {
        db.note(step, self.file(db), self.symbol(db));
    }
}

/// What the user calls an item, without the sigil.
pub(crate) fn name_of(entry: Entry) -> String {
    match entry.number {
        Some(number) => number.to_string(),
        None => entry.name.to_string(),
    }
}

/// A copy of `value` whose vectors have no spare room. Memos are most of the memory, and fresh
/// memory is slow to get, while the original's is used again for the next item.
pub(crate) fn fitted<T: Clone>(value: T) -> T {
    T::clone(&value)
}
