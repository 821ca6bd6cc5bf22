//! A handle on the memos, and what comes with it.

use std::num::NonZeroUsize;
use std::sync::Arc;

use bytes::Bytes;
use clave_ir::Symbol;
use salsa::Database as _;

use super::journal::Journal;
use super::workers::Workers;
use crate::cache::Cache;
use crate::link::Module;
use crate::optimize::{self, Edited, Version};
use crate::read::{self, LatestTables, SourceFile};
use crate::{Canceller, Options, Progress, Record, Step};

/// A handle on the memos, for one request. Each thread has its own.
#[salsa::db]
#[derive(Clone)]
pub(crate) struct Queries {
    storage: salsa::Storage<Self>,
    shared: Arc<Shared>,
    request: Request,
}

/// What all requests to one database share, besides the memos.
struct Shared {
    options: Options,
    latest_tables: LatestTables,
    cache: Cache,
    workers: Workers,
}

/// What the threads that work on one request share.
#[derive(Clone)]
pub(crate) struct Request {
    pub canceller: Canceller,
    pub progress: Progress,
    pub threads: NonZeroUsize,
    pub(super) journal: Arc<Journal>,
}

impl Request {
    fn new(threads: NonZeroUsize) -> Self {
        Self {
            canceller: Canceller::default(),
            progress: Progress::default(),
            threads,
            journal: Arc::default(),
        }
    }
}

impl Queries {
    pub(crate) fn new(options: Options) -> Self {
        let request = Request::new(options.threads);
        let shared = Shared {
            workers: Workers::new(options.threads),
            options: Options {
                dialects: clave_dialects::with_standard(&options.dialects),
                ..options
            },
            latest_tables: LatestTables::default(),
            cache: Cache::default(),
        };
        Self { storage: salsa::Storage::default(), shared: Arc::new(shared), request }
    }

    /// A handle on the same memos, for another request.
    pub(crate) fn for_new_request(&self) -> Self {
        Self { request: Request::new(self.shared.options.threads), ..self.clone() }
    }

    pub(crate) fn request(&self) -> &Request {
        &self.request
    }

    pub(crate) fn request_mut(&mut self) -> &mut Request {
        &mut self.request
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.shared.cache
    }

    pub(super) fn workers(&self) -> &Workers {
        &self.shared.workers
    }
}

#[salsa::db]
impl salsa::Database for Queries {}

#[salsa::db]
impl read::Db for Queries {
    fn options(&self) -> &Options {
        &self.shared.options
    }

    fn latest_tables(&self) -> &LatestTables {
        &self.shared.latest_tables
    }

    fn note(&self, step: Step, file: SourceFile, symbol: Symbol) {
        if self.shared.options.record > Record::Nothing {
            self.request.journal.note(step, file, symbol);
        }
    }

    fn poll(&self) {
        if self.request.canceller.is_cancelled() {
            self.cancellation_token().cancel();
        }
        self.unwind_if_revision_cancelled();
    }
}

#[salsa::db]
impl optimize::Db for Queries {
    fn edit<'db>(&'db self, version: Version<'db>) -> Arc<Edited> {
        self.shared.cache.edit(self, version)
    }

    fn load_code(&self, module: Module, key: u128) -> Option<Bytes> {
        self.shared.cache.code.load(module, key)
    }

    fn store_code(&self, module: Module, key: u128, bytes: Bytes) {
        self.shared.cache.code.store(module, key, bytes);
    }
}
