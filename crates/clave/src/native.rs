//! The native outputs of `build` and `watch`.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use clave_db::{Canceller, Database, Pipeline, Progress, Store};
use clave_ir::Diagnostic;
use clave_ir::format::Assembly;
use clave_native::view::replaced_symbols;
use clave_native::{
    Artifact, Backend, CodeOptions, LocalJobs, Packager, Recent, Request, Toolchain, WorkerCommand,
};

use crate::Tool;
use crate::arguments::BuildArguments;
use crate::environment::{own_executable, setting};
use crate::messages::NativeWork;

/// The hidden command that serves as a worker.
pub const WORKER: &str = "code-generator";

/// How this program starts itself as a worker.
pub fn worker() -> Option<WorkerCommand> {
    Some(WorkerCommand { program: own_executable()?, arguments: vec![WORKER.into()] })
}

/// Some functions exist only to be inlined, so even a pipeline with no passes needs that much for a
/// program to link.
pub fn compilable(mut pipeline: Pipeline, tool: &Tool) -> Pipeline {
    if pipeline.passes.is_empty() {
        pipeline.passes.extend(tool.pass("always-inline"));
    }
    pipeline
}

/// Compiles and packages the modules of one database.
pub struct Native {
    backend: Backend,
    units: Arc<Recent>,
    options: CodeOptions,
    packager: Packager,
    isolated: Vec<Vec<u8>>,
    jobs: LocalJobs,
    canceller: Canceller,
    progress: Progress,
    warnings: Mutex<Vec<Diagnostic>>,
    work: Mutex<NativeWork>,
}

impl Native {
    /// An error is a wrong call.
    pub fn new(
        build: &BuildArguments,
        artifact: Artifact,
        store: Option<Arc<dyn Store>>,
        database: &Database,
    ) -> Result<Self, Diagnostic> {
        let units = Arc::new(Recent::new(store));
        let level = build.passes.level.unwrap_or_default();
        let llc = setting(&build.llc, "CLAVE_LLC")?.map(Into::into);
        Ok(Self {
            backend: Backend::new(worker(), Some(units.clone())),
            units,
            options: CodeOptions { form: artifact.form(), ..CodeOptions::new(level) },
            packager: Packager {
                artifact,
                toolchain: Toolchain { llc, ..Toolchain::of_process() },
                linker: setting(&build.linker, "CLAVE_LINKER")?.map(Into::into),
                linker_arguments: build.linker_arguments.clone(),
            },
            isolated: replaced_symbols(&build.linker_arguments),
            jobs: LocalJobs::inherit(database.options().threads),
            canceller: database.canceller(),
            progress: database.progress(),
            warnings: Mutex::default(),
            work: Mutex::default(),
        })
    }

    pub fn artifact(&self) -> Artifact {
        self.packager.artifact
    }

    /// The output of one module.
    pub fn emit(&self, assembly: &Assembly<'_>) -> Result<Vec<u8>, Diagnostic> {
        let request = Request {
            options: &self.options,
            toolchain: &self.packager.toolchain,
            cut: self.packager.cut(),
            isolated: &self.isolated,
            jobs: &self.jobs,
            canceller: &self.canceller,
            progress: &self.progress,
        };
        let started = Instant::now();
        let compiled = self.backend.compile(assembly, &request)?;
        let compiling = started.elapsed();
        let packaged = self.packager.package(&compiled)?;
        let mut work = self.work.lock().unwrap_or_else(PoisonError::into_inner);
        work.add(&compiled, compiling);
        work.linking += started.elapsed() - compiling;
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.extend(compiled.warnings.into_iter().chain(packaged.warning));
        Ok(packaged.bytes.into())
    }

    /// Takes what the tools have printed although they succeeded.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Takes the account of the work since the last call.
    pub fn take_work(&self) -> NativeWork {
        std::mem::take(&mut self.work.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Frees the units that no module has used since the last call.
    pub fn forget_unused(&self) {
        self.units.forget_unused();
    }
}
