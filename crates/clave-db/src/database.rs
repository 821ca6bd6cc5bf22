//! The database and its inputs.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use clave_passes::Pipeline;
use salsa::Setter;

use crate::build::{Journal, Workers};
use crate::cache::Packs;
use crate::encoding::identify;
use crate::queries::{Db, LatestTables, Module, SourceFile};
use crate::{Canceller, Encoding, Language, Options, Progress, Record};

/// Source files, and everything that has been computed from them. It never touches the disk.
pub struct Database {
    pub(crate) queries: Queries,
    pub(crate) workers: Workers,
    pub(crate) journal: Journal,
    /// Every file that was ever set. Salsa never frees an input, so a path keeps its own.
    files: BTreeMap<Utf8PathBuf, Slot>,
    linked: Option<Module>,
}

struct Slot {
    file: SourceFile,
    present: bool,
    rank: usize,
}

/// A handle on the memos. Each thread has its own.
#[salsa::db]
#[derive(Clone)]
pub(crate) struct Queries {
    storage: salsa::Storage<Self>,
    settings: Arc<Settings>,
}

/// What queries may read without depending on it. Each part never changes, or says why reading it
/// is sound.
pub(crate) struct Settings {
    pub options: Options,
    /// The pipeline for MLIR that is written as LLVM IR.
    pub lowering_pipeline: Pipeline,
    /// The target, or else this machine.
    pub triple: String,
    pub canceller: Canceller,
    pub packs: Packs,
    pub latest_tables: LatestTables,
}

#[salsa::db]
impl salsa::Database for Queries {}

#[salsa::db]
impl Db for Queries {
    fn settings(&self) -> &Settings {
        &self.settings
    }
}

impl Database {
    /// A database with no files.
    pub fn new(options: Options) -> Self {
        let options = Options { pipeline: clave_lower::settled(options.pipeline), ..options };
        let journal = Journal::default();
        let storage =
            salsa::Storage::new((options.record > Record::Nothing).then(|| journal.listener()));
        let workers = Workers::new(options.threads);
        let link = options.link;
        let lowering_pipeline = clave_lower::with_lowering(&options.pipeline);
        let triple = options.target.clone().unwrap_or_else(host_triple);
        let settings = Arc::new(Settings {
            options,
            lowering_pipeline,
            triple,
            canceller: Canceller::default(),
            packs: Packs::default(),
            latest_tables: LatestTables::default(),
        });
        let queries = Queries { storage, settings };
        let linked = link.then(|| Module::new(&queries, Vec::new()));
        Self { queries, workers, journal, files: BTreeMap::new(), linked }
    }

    /// The settings.
    pub fn options(&self) -> &Options {
        self.queries.options()
    }

    /// Adds a file or changes its contents, and says whether that changed anything.
    ///
    /// The extension of `path` gives the format. Without a known one, the text does.
    pub fn set_source(&mut self, path: impl AsRef<Utf8Path>, text: impl Into<Bytes>) -> bool {
        let path = path.as_ref();
        let text = text.into();
        self.set_source_as(path, identify(path, &text), text)
    }

    /// Like [`set_source`](Self::set_source), for a file whose format is known.
    pub fn set_source_as(
        &mut self,
        path: &Utf8Path,
        kind: (Language, Encoding),
        text: Bytes,
    ) -> bool {
        let db = &mut self.queries;
        let Slot { file, present, .. } = self.files.entry(path.to_owned()).or_insert_with(|| {
            let alone = Module::new(db, Vec::new());
            let file = SourceFile::new(
                db,
                path.to_owned(),
                kind,
                Bytes::new(),
                alone,
                self.linked.unwrap_or(alone),
            );
            alone.set_files(db).to(vec![file]);
            Slot { file, present: false, rank: 0 }
        });
        // Setting an input reruns its readers even if the value is equal.
        let new_kind = file.kind(db) != kind;
        let new_text = *file.text(db) != text;
        if new_kind {
            file.set_kind(db).to(kind);
        }
        if new_text {
            file.set_text(db).to(text);
        }
        !std::mem::replace(present, true) || new_kind || new_text
    }

    /// Removes a file, and says whether there was one.
    pub fn remove_source(&mut self, path: impl AsRef<Utf8Path>) -> bool {
        let Some(Slot { file, present: present @ true, .. }) = self.files.get_mut(path.as_ref())
        else {
            return false;
        };
        *present = false;
        file.set_text(&mut self.queries).to(Bytes::new());
        // Finding that the file has no items frees their memos.
        crate::queries::items(&self.queries, *file);
        true
    }

    /// Puts a file after all those of lower rank, which decides between weak definitions when
    /// linking. Every file starts with rank 0, and among equals the paths decide, so the order in
    /// which files were added never matters.
    pub fn set_rank(&mut self, path: impl AsRef<Utf8Path>, rank: usize) {
        self.files.get_mut(path.as_ref()).into_iter().for_each(|slot| slot.rank = rank);
    }

    /// The paths of the files.
    pub fn sources(&self) -> impl Iterator<Item = &Utf8Path> {
        self.files.iter().filter(|(_, slot)| slot.present).map(|(path, _)| path.as_path())
    }

    /// A handle with which another thread can stop a build.
    pub fn canceller(&self) -> Canceller {
        self.queries.settings.canceller.clone()
    }

    /// A handle with which another thread can follow a build.
    pub fn progress(&self) -> Progress {
        self.workers.progress.clone()
    }

    /// The modules to build: one per file, or one for all.
    pub(crate) fn modules(&mut self) -> Vec<Module> {
        let mut slots: Vec<_> = self.files.values().filter(|slot| slot.present).collect();
        slots.sort_by_key(|slot| slot.rank);
        let files: Vec<_> = slots.iter().map(|slot| slot.file).collect();
        match self.linked {
            Some(module) if !files.is_empty() => {
                if *module.files(&self.queries) != files {
                    module.set_files(&mut self.queries).to(files);
                }
                vec![module]
            }
            _ => files.iter().map(|file| file.alone(&self.queries)).collect(),
        }
    }
}

/// This machine, as far as picking definitions and a layout goes.
fn host_triple() -> String {
    use std::env::consts::{ARCH, OS};
    let system = if OS == "macos" { "apple-darwin".to_owned() } else { format!("unknown-{OS}") };
    format!("{ARCH}-{system}{}", if cfg!(target_env = "gnu") { "-gnu" } else { "" })
}
