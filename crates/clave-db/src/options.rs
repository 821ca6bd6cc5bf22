//! What a database builds, and how.

use std::num::NonZeroUsize;
use std::sync::Arc;

use clave_ir::format::PrintOptions;
use clave_ir::{Dialects, Stage};
use clave_passes::{Level, Pipeline};

use crate::{Encoding, Language, Store, standard_dialects, standard_pipeline};

/// The settings of a [`Database`](crate::Database). They hold for its whole life.
#[derive(Clone)]
pub struct Options {
    /// The passes to run.
    pub pipeline: Pipeline,
    /// The language of the outputs. By default each has that of its input.
    pub emit: Option<Language>,
    /// Whether the outputs are text or bytecode. By default each is what its input is, or text if
    /// `emit` is given.
    pub encoding: Option<Encoding>,
    /// Whether all files make one module, and so one output.
    pub link: bool,
    /// The target triple. By default it is the input's.
    pub target: Option<String>,
    /// Whether to take `optnone`, and the `noinline` that comes with it, off functions.
    pub ignore_optnone: bool,
    /// Whether to verify each function after each pass, and report the pass that breaks it.
    pub verify_each: bool,
    /// Runs only this many of a module's steps, where a step is one pass on one function.
    pub bisect: Option<usize>,
    /// The form of the outputs.
    pub print: PrintOptions,
    /// The dialects that inputs may use, besides MLIR's own. By default those are clave's: add to
    /// them.
    pub dialects: Dialects,
    /// Where to keep optimized functions for later processes. See
    /// [`Database::save_cache`](crate::Database::save_cache).
    pub store: Option<Arc<dyn Store>>,
    /// The number of threads. Outputs do not depend on it.
    pub threads: NonZeroUsize,
    /// How much a build tells about the work that it did.
    pub record: Record,
    /// Whether the first build is expected to be the only one. It then keeps less for later ones,
    /// which stay right but redo more.
    pub builds_once: bool,
}

/// How much a [`Build`](crate::Build) tells about its work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Record {
    /// Nothing, which is a little faster.
    Nothing,
    /// Which steps ran on which functions.
    Steps,
    /// Those, and why they ran.
    Reasons,
}

impl Options {
    /// Whether anything but the printer reads what the passes make of an item.
    pub(crate) fn needs_call_graph(&self) -> bool {
        self.link
            || self.pipeline.drops_unused_items()
            || !self.pipeline.stage(Stage::Optimized).is_empty()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            pipeline: standard_pipeline(Level::default()),
            emit: None,
            encoding: None,
            store: None,
            link: false,
            target: None,
            ignore_optnone: false,
            verify_each: false,
            bisect: None,
            print: PrintOptions::default(),
            dialects: standard_dialects(),
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            record: Record::Steps,
            builds_once: false,
        }
    }
}
