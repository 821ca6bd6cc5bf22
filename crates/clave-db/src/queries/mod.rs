//! Every salsa input and query.
//!
//! ```text
//! file ─ outline ─┬─ interface ─ tables ─ items
//!                 └─ text ─ parsed ─ body ─┬─ graph ─ dominators ─ verified ─ ownership_verified
//!                                          └─ simplified ─ optimized ─ printed ─ output
//! ```
//!
//! A query that gives a large value is followed by narrow ones that pick a part of it. When the
//! part comes out equal, nothing that read only the part runs again.

/// Defines a query on an item and a stage as one query per stage. A pair as a key would have to be
/// interned, and that costs more than the rest of checking the memo.
macro_rules! staged {
    ($(#[$doc:meta])* $visibility:vis fn $name:ident($db:ident, $item:ident, $stage:ident) -> $result:ty $body:block) => {
        $(#[$doc])*
        $visibility fn $name<'db>(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> &'db $result {
            fn compute<'db>($db: &'db dyn Db, $item: Item<'db>, $stage: Stage) -> $result $body
            staged!(@queries $result: at_source Source, at_simplified Simplified, at_optimized Optimized);
            match stage {
                Stage::Source => at_source(db, item),
                Stage::Simplified => at_simplified(db, item),
                Stage::Optimized => at_optimized(db, item),
            }
        }
    };
    (@queries $result:ty: $($query:ident $stage:ident),*) => {$(
        #[salsa::tracked]
        fn $query<'db>(db: &'db dyn Db, item: Item<'db>) -> $result {
            compute(db, item, Stage::$stage)
        }
    )*};
}

mod calls;
mod comdats;
mod draft;
mod environment;
mod files;
mod instances;
mod link;
mod merging;
mod naming;
mod reachability;
mod reading;
mod resolution;
mod stages;
mod verification;
mod writing;

use bytes::Bytes;
pub(crate) use calls::call_order;
use camino::Utf8PathBuf;
use clave_ir::Symbol;
use clave_ir::format::{Entry, Format};
use clave_passes::Pipeline;
pub(crate) use draft::draft;
pub(crate) use environment::Surroundings;
pub(crate) use files::{LatestTables, foreign_layout, items, outline, tables};
pub(crate) use link::{Clash, linked, resolve};
pub(crate) use reachability::mentions;
pub(crate) use reading::{header, parsed, text};
pub(crate) use resolution::redefinitions;
pub(crate) use staged;
pub(crate) use stages::{
    Edited, bisected_step, body, continue_trace, has_passes, input_stage, is_skipped, origins,
    run_passes, run_stage, summary,
};
pub(crate) use verification::{dominators, faults};
pub(crate) use writing::{assemble, frame_item, output, printed, written_items};

use crate::database::Settings;
use crate::{Encoding, Language, Options};

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn settings(&self) -> &Settings;

    fn options(&self) -> &Options {
        &self.settings().options
    }
}

#[salsa::input]
pub(crate) struct SourceFile {
    pub path: Utf8PathBuf,
    #[returns(copy)]
    pub kind: (Language, Encoding),
    pub text: Bytes,
    /// The module of this file alone, in which it is verified.
    #[returns(copy)]
    pub alone: Module,
    /// The module that the file is built in.
    #[returns(copy)]
    pub module: Module,
}

/// The files that make one output.
#[salsa::input]
pub(crate) struct Module {
    pub files: Vec<SourceFile>,
}

/// A function, global or other top-level operation of a file. Its memos go when it does.
#[salsa::tracked]
pub(crate) struct Item<'db> {
    #[returns(copy)]
    pub file: SourceFile,
    #[returns(copy)]
    pub symbol: Symbol,
    /// What it is made from, unless it is read from its file.
    #[returns(copy)]
    pub instance: Option<instances::Instance<'db>>,
    /// Its current name and position, which change more often than it does.
    #[tracked]
    #[returns(copy)]
    pub entry: Entry,
}

/// A symbol as a module's items see it, whether or not anything defines it. Like the symbol it is
/// never freed, which spares each query that uses one a dependency.
#[salsa::interned(revisions = usize::MAX)]
pub(crate) struct Mention<'db> {
    #[returns(copy)]
    pub module: Module,
    #[returns(copy)]
    pub symbol: Symbol,
}

impl SourceFile {
    pub(crate) fn format(self, db: &dyn Db) -> &'static dyn Format {
        match self.kind(db) {
            (language, Encoding::Text) => language.format(),
            (language, Encoding::Bytecode) => language.bytecode(),
        }
    }

    pub(crate) fn language(self, db: &dyn Db) -> Language {
        self.kind(db).0
    }

    pub(crate) fn is_bytecode(self, db: &dyn Db) -> bool {
        self.kind(db).1 == Encoding::Bytecode
    }

    /// Whether the file is MLIR that is written as LLVM IR.
    pub(crate) fn is_lowered(self, db: &dyn Db) -> bool {
        self.language(db) == Language::Mlir && self.module(db).output_language(db) == Language::Llvm
    }

    pub(crate) fn pipeline(self, db: &dyn Db) -> &Pipeline {
        if self.is_lowered(db) { &db.settings().lowering_pipeline } else { &db.options().pipeline }
    }
}

impl Module {
    pub(crate) fn output_language(self, db: &dyn Db) -> Language {
        db.options().emit.unwrap_or_else(|| input_language(db, self))
    }

    /// Whether the module is MLIR, in part or whole, that is linked or lowered. Only then are
    /// targets picked and generics specialized. Otherwise they stay, as a library has them.
    fn is_resolved(self, db: &dyn Db) -> bool {
        let is_final = db.options().link || self.output_language(db) == Language::Llvm;
        is_final
            && self
                .files(db)
                .iter()
                .any(|file| file.module(db) == self && file.language(db) == Language::Mlir)
    }

    pub(crate) fn output_encoding(self, db: &dyn Db) -> Encoding {
        let all_bytecode = || {
            db.options().emit.is_none() && self.files(db).iter().all(|file| file.is_bytecode(db))
        };
        db.options()
            .encoding
            .unwrap_or_else(|| if all_bytecode() { Encoding::Bytecode } else { Encoding::Text })
    }
}

/// The format that can hold all of a module's files.
#[salsa::tracked(returns(copy))]
fn input_language(db: &dyn Db, module: Module) -> Language {
    let all_mlir = module.files(db).iter().all(|file| file.language(db) == Language::Mlir);
    if all_mlir { Language::Mlir } else { Language::Llvm }
}

impl<'db> Item<'db> {
    /// The module that the item is verified in: its file alone, unless it is made from other files
    /// too.
    pub(crate) fn home(self, db: &'db dyn Db) -> Module {
        let file = self.file(db);
        if self.instance(db).is_some_and(|instance| instance.draws_on_other_files()) {
            file.module(db)
        } else {
            file.alone(db)
        }
    }

    /// What the user calls the item, without the sigil.
    pub(crate) fn name(self, db: &'db dyn Db) -> String {
        let entry = self.entry(db);
        entry.number.map_or_else(|| entry.name.to_string(), |number| number.to_string())
    }
}

/// A copy of `value` whose vectors have no spare room. Memos are most of the memory, and fresh
/// memory is slow to get, while the original's is used again for the next item.
fn fitted<T: Clone>(value: T) -> T {
    T::clone(&value)
}
