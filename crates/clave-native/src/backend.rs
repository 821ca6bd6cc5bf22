//! From the items of a module to the machine code of its units.

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use clave_cranelift::DebugUnits;
use clave_db::{Canceller, Progress, Store};
use clave_ir::format::Assembly;
use clave_ir::{Diagnostic, Name, ObjectFormat, Target};
use clave_llvm::{Digested, Digests, Unit, Units};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::generator::{self, Code, Failure, Generator, Pool, Task};
use crate::needs::Needs;
use crate::partition::partition;
use crate::process::tool_error;
use crate::{CodeOptions, Form, Jobs, Relocation, Toolchain, WorkerCommand, jobs};

/// Merging the units of an object starts two programs, which fewer units would not repay.
const FEWEST_TO_MERGE: usize = 4;

/// Compiles modules with LLVM. One can serve many threads and many modules.
pub struct Backend {
    pool: Pool,
    store: Option<Arc<dyn Store>>,
    digests: Digests,
    pub(crate) debug_units: DebugUnits,
}

/// What to do with one module.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The settings of the code generator.
    pub options: &'a CodeOptions,
    /// Where to find it.
    pub toolchain: &'a Toolchain,
    /// Whether the module may be cut into units.
    pub cut: Cut,
    /// The symbols that get a unit each, so that the linker sees every reference to them.
    pub isolated: &'a [Vec<u8>],
    /// Allows more threads.
    pub jobs: &'a dyn Jobs,
    /// Stops the work between two units.
    pub canceller: &'a Canceller,
    /// Follows it.
    pub progress: &'a Progress,
}

/// Whether a module may be cut into units.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Cut {
    /// No.
    Never,
    /// Yes, if they can be merged into one object again.
    ForObject,
    /// Yes. The linker gets them all.
    ForLinker,
}

/// The machine code of a module.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Compiled {
    /// The machine that it is for.
    pub target: Target,
    /// The code of each unit.
    pub objects: Vec<Bytes>,
    /// The local symbols that have been made visible to other units, by their new names.
    pub promoted: Vec<Name>,
    /// How many of the units were not in the store.
    pub compiled: usize,
    /// What the code generator has printed although it succeeded.
    pub warnings: Vec<Diagnostic>,
}

impl Backend {
    /// A back end that keeps compiled units in `store`. Without a `worker` it cannot use LLVM's
    /// library, and starts a program for each unit.
    pub fn new(worker: Option<WorkerCommand>, store: Option<Arc<dyn Store>>) -> Self {
        Self {
            pool: Pool::new(worker),
            store,
            digests: Digests::default(),
            debug_units: DebugUnits::default(),
        }
    }

    /// Compiles the units of `assembly` that the store does not have.
    pub fn compile(
        &self,
        assembly: &Assembly<'_>,
        request: &Request<'_>,
    ) -> Result<Compiled, Diagnostic> {
        let own_target = assembly.files.iter().find_map(|file| file.target());
        let target = assembly.target.map(Target::parse).or(own_target).unwrap_or_else(Target::host);
        let needs = Needs::of(assembly)?;
        let units = Units::new(assembly)?;
        if units.has_named_metadata("!llvm.gcov") && !needs.has_gcov_counters {
            let error = Diagnostic::error("clave::unsupported", "clave cannot add gcov's counters");
            return Err(
                error.help("use clave-cc, or `-fprofile-instr-generate -fcoverage-mapping`")
            );
        }
        let mut parts = Vec::new();
        if may_cut(request, &needs, target) {
            parts = partition(assembly.items, &units.groups(), request.isolated);
        }
        let is_whole =
            parts.len() < if request.cut == Cut::ForObject { FEWEST_TO_MERGE } else { 2 };
        let mut options = request.options.clone();
        if target.object_format() == ObjectFormat::Wasm {
            options.relocation = Relocation::Static;
        }
        // Merging objects renumbers the symbols that the table refers to.
        options.address_significance &= is_whole || request.cut == Cut::ForLinker;
        let list = if is_whole {
            vec![units.whole()]
        } else {
            units.cut(parts, request.cut == Cut::ForLinker)
        };
        let task =
            Task { options: &options, target, passes: &needs.passes, toolchain: request.toolchain };
        let mut compiled = self.compile_with_any(request, &task, &list, units.version().0)?;
        if !is_whole {
            compiled.promoted = units.promoted();
        }
        Ok(compiled)
    }

    /// Tries each code generator of at least the major version `oldest`, until one is suitable.
    fn compile_with_any(
        &self,
        request: &Request<'_>,
        task: &Task<'_>,
        units: &[Unit<'_>],
        oldest: u32,
    ) -> Result<Compiled, Diagnostic> {
        let mut first_reason = None;
        for candidate in generator::candidates(request.toolchain) {
            let generator = candidate.examine(oldest);
            match generator.and_then(|generator| self.compile_all(&generator, request, task, units))
            {
                Ok(compiled) => return Ok(compiled),
                Err(Failure::Error(error)) => return Err(error),
                Err(Failure::Unsuitable(reason)) => _ = first_reason.get_or_insert(reason),
            }
        }
        Err(generator::missing(first_reason, oldest))
    }

    /// Compiles the largest unit first, so that no thread is left alone with it at the end.
    fn compile_all(
        &self,
        generator: &Generator,
        request: &Request<'_>,
        task: &Task<'_>,
        units: &[Unit<'_>],
    ) -> Result<Compiled, Failure> {
        let sizes: Vec<usize> = units.iter().map(Unit::size).collect();
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(sizes[index]));
        request.progress.begin("compiling", sizes.iter().sum());
        let has_failed = AtomicBool::new(false);
        let results = jobs::map(request.jobs, order.len(), |position| {
            if request.canceller.is_cancelled() || has_failed.load(Ordering::Relaxed) {
                return Err(None);
            }
            let index = order[position];
            let result = self.code(generator, task, &units[index]);
            has_failed.fetch_or(result.is_err(), Ordering::Relaxed);
            request.progress.advance(sizes[index]);
            result.map_err(Some)
        });
        let mut compiled = Compiled {
            target: task.target,
            objects: vec![Bytes::new(); order.len()],
            promoted: Vec::new(),
            compiled: 0,
            warnings: Vec::new(),
        };
        let mut is_complete = true;
        for (index, result) in order.into_iter().zip(results) {
            match result {
                Ok(Found::Stored(bytes)) => compiled.objects[index] = bytes,
                Ok(Found::Compiled(code)) => compiled.add(index, code),
                Err(Some(failure)) => return Err(failure),
                Err(None) => is_complete = false,
            }
        }
        if is_complete { Ok(compiled) } else { Err(tool_error("cancelled").into()) }
    }

    /// The code of a unit: from the store, or from the generator.
    fn code(
        &self,
        generator: &Generator,
        task: &Task<'_>,
        unit: &Unit<'_>,
    ) -> Result<Found, Failure> {
        let compile = |bytes: &[u8]| generator.compile(&self.pool, task, bytes);
        let is_pure = !unit.may_read_files() && task.options.split_dwarf.is_none();
        let (Some(store), true) = (&self.store, is_pure) else {
            return compile(&unit.write()?).map(Found::Compiled);
        };
        let Digested { digest, written } = self.digests.of(unit)?;
        let mut hasher = Xxh3::new();
        (generator.identity, task.options, task.passes, task.target.triple(), digest)
            .hash(&mut hasher);
        let key = hasher.digest128();
        if let Some(bytes) = store.load(key) {
            return Ok(Found::Stored(bytes));
        }
        let code = compile(&written.map_or_else(|| unit.write(), Ok)?)?;
        // The next build must give the warnings too.
        if code.remarks.is_empty() {
            store.save(key, &code.bytes);
        }
        Ok(Found::Compiled(code))
    }
}

enum Found {
    Stored(Bytes),
    Compiled(Code),
}

impl Compiled {
    fn add(&mut self, index: usize, code: Code) {
        self.objects[index] = code.bytes;
        self.compiled += 1;
        let warning = Diagnostic::warning("clave::tool", "LLVM says").help(&code.remarks);
        if !code.remarks.is_empty() && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

fn may_cut(request: &Request<'_>, needs: &Needs, target: Target) -> bool {
    let options = request.options;
    if needs.is_whole || options.form == Form::Assembly || options.split_dwarf.is_some() {
        return false;
    }
    match request.cut {
        Cut::Never => false,
        // Only ELF objects can be merged with their local symbols made local again.
        Cut::ForObject => target.object_format() == ObjectFormat::Elf,
        Cut::ForLinker => true,
    }
}
