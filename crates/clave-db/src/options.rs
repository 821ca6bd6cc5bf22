//! What a database builds, and how.

use std::num::NonZeroUsize;
use std::sync::Arc;

use bytes::Bytes;
use clave_ir::format::PrintOptions;
use clave_ir::machine::CodeGenerator;
use clave_ir::{Dialects, Name, Target};
use clave_passes::{Level, Pipeline};
use rustc_hash::FxHashSet;

use crate::{Encoding, Language};

/// The settings of a [`Database`](crate::Database). They hold for its whole life.
///
/// Those up to `print` describe the modules that its sources make by default. A
/// [named module](crate::Database::set_module) has [`ModuleOptions`] of its own.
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
    /// What the system's linker will do with the output.
    pub boundary: Boundary,
    /// The target triple. By default it is the input's.
    pub target: Option<String>,
    /// Whether to take `optnone`, and the `noinline` that comes with it, off functions.
    pub ignore_optnone: bool,
    /// The form of the outputs.
    pub print: PrintOptions,
    /// Whether to verify each function after each pass, and report the pass that breaks it.
    pub verify_each: bool,
    /// Runs only this many of a module's steps, where a step is one pass on one function.
    pub bisect: Option<usize>,
    /// The dialects that inputs may use, besides those that come with clave.
    pub dialects: Dialects,
    /// Where to keep optimized functions for later processes. See
    /// [`Database::save_cache`](crate::Database::save_cache).
    pub store: Option<Arc<dyn Store>>,
    /// What [`Snapshot::compile_with`](crate::Snapshot::compile_with) makes machine code with.
    pub code_generator: Option<Arc<dyn CodeGenerator>>,
    /// The number of threads. Outputs do not depend on it.
    pub threads: NonZeroUsize,
    /// How much a build tells about the work that it did.
    pub record: Record,
    /// Whether the first build is expected to be the only one. It then keeps less for later ones,
    /// which stay right but redo more.
    pub builds_once: bool,
    /// Whether built functions will be replaced in running code. Every built item then stays with
    /// its header, and no pass looks into a public built function from outside. See
    /// [`Database::load_with`](crate::Database::load_with).
    pub replaces_functions: bool,
}

/// How one module is built. The fields mean what those of [`Options`] do.
#[derive(Clone, PartialEq, Eq, Debug)]
#[expect(missing_docs, reason = "`Options` describes them")]
pub struct ModuleOptions {
    pub pipeline: Pipeline,
    pub emit: Option<Language>,
    pub encoding: Option<Encoding>,
    /// Whether the module is final, as one of several files always is.
    pub link: bool,
    pub boundary: Boundary,
    pub target: Option<Target>,
    pub ignore_optnone: bool,
    pub print: PrintOptions,
}

/// What the rest of a program does with a module's symbols. Names that no file has do not matter.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Boundary {
    /// All the symbols that it uses, if they are known. The others become internal, and only what
    /// these reach is read, checked and written.
    pub exported: Option<FxHashSet<Name>>,
    /// The symbols whose uses it may lead elsewhere, as `--wrap` does. They are exported, and no
    /// pass relies on their definitions.
    pub replaceable: FxHashSet<Name>,
    /// The symbols that it defines itself. The module's definitions become declarations.
    pub overridden: FxHashSet<Name>,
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

/// Somewhere that bytes outlast the process.
///
/// It may forget anything at any time. It must never return other bytes than were saved under the
/// key by this same build of the program, with the same passes and dialects compiled in.
pub trait Store: Send + Sync {
    /// What was saved under `key`.
    fn load(&self, key: u128) -> Option<Bytes>;

    /// Keeps `bytes` under `key`, if it can.
    fn save(&self, key: u128, bytes: &[u8]);
}

impl Options {
    /// The options of the modules that the sources make by default.
    pub fn module(&self) -> ModuleOptions {
        ModuleOptions {
            pipeline: self.pipeline.clone(),
            emit: self.emit,
            encoding: self.encoding,
            link: self.link,
            boundary: self.boundary.clone(),
            target: self.target.as_deref().map(Target::parse),
            ignore_optnone: self.ignore_optnone,
            print: self.print,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            pipeline: Level::default().into(),
            emit: None,
            encoding: None,
            link: false,
            boundary: Boundary::default(),
            target: None,
            ignore_optnone: false,
            print: PrintOptions::default(),
            verify_each: false,
            bisect: None,
            dialects: Dialects::default(),
            store: None,
            code_generator: None,
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            record: Record::Steps,
            builds_once: false,
            replaces_functions: false,
        }
    }
}

impl Default for ModuleOptions {
    fn default() -> Self {
        Options::default().module()
    }
}
