//! The native outputs of `build` and `watch`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use bytes::Bytes;
use clave_db::{Build, Cancelled, Canceller, Database, Pipeline, Progress, Snapshot, Store};
use clave_ir::{Diagnostic, Target};

use clave_native::view::replaced_symbols;
use clave_native::{
    Artifact, Backend, CodeGenerator, CodeOptions, Compiled, LocalJobs, Packager, Recent, Request,
    Toolchain, WorkerCommand,
};

use crate::Tool;
use crate::arguments::BuildArguments;
use crate::environment::{own_executable, setting};
use crate::files::wrong_call;
use crate::messages::{NativeWork, explain_refusals};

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

/// The code generator that `option` or else CLAVE_BACKEND names, if either does.
pub fn chosen_generator(
    option: Option<CodeGenerator>,
) -> Result<Option<CodeGenerator>, Diagnostic> {
    setting(&option, "CLAVE_BACKEND")
}

/// `options` with the code generator that CLAVE_BACKEND names, if it is set.
pub fn with_chosen_generator(options: CodeOptions) -> Result<CodeOptions, Diagnostic> {
    Ok(CodeOptions { generator: chosen_generator(None)?.unwrap_or(options.generator), ..options })
}

/// Compiles and packages the modules of one database.
pub struct Native {
    backend: Backend,
    units: Arc<Recent>,
    options: CodeOptions,
    packager: Packager,
    isolated: Vec<Vec<u8>>,
    /// Whether to say which functions need LLVM.
    explains: bool,
    has_told_of_variables: AtomicBool,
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
        let toolchain = Toolchain { llc, ..Toolchain::of_process() };
        let mut options = CodeOptions { form: artifact.form(), ..CodeOptions::new(level) };
        let obstacle = options.beyond_cranelift(Some(
            build.sources.target.as_deref().map_or_else(Target::host, Target::parse),
        ));
        let mut warnings = Vec::new();
        match (chosen_generator(build.backend)?, obstacle) {
            (Some(CodeGenerator::Cranelift), Some(obstacle)) => {
                return Err(wrong_call(
                    format!("Cranelift cannot compile for {obstacle}"),
                    "use --backend llvm",
                ));
            }
            (Some(chosen), _) => options.generator = chosen,
            (None, None) if !toolchain.has_llvm() => {
                options.generator = CodeGenerator::Cranelift;
                let warning = Diagnostic::warning(
                    "clave::backend",
                    "there is no LLVM, so Cranelift makes the machine code",
                );
                warnings.push(
                    warning.help("install LLVM for faster programs, or pass --backend cranelift"),
                );
            }
            (None, _) => {}
        }
        Ok(Self {
            explains: build.sources.explain,
            has_told_of_variables: AtomicBool::new(false),
            backend: Backend::new(worker(), Some(units.clone())),
            units,
            options,
            packager: Packager {
                artifact,
                toolchain,
                linker: setting(&build.linker, "CLAVE_LINKER")?.map(Into::into),
                linker_arguments: build.linker_arguments.clone(),
            },
            isolated: replaced_symbols(&build.linker_arguments),
            jobs: LocalJobs::inherit(database.options().threads),
            canceller: database.canceller(),
            progress: database.progress(),
            warnings: Mutex::new(warnings),
            work: Mutex::default(),
        })
    }

    pub fn artifact(&self) -> Artifact {
        self.packager.artifact
    }

    /// Builds the modules of `snapshot`.
    pub fn build(&self, snapshot: &Snapshot) -> Result<Build, Cancelled> {
        let request = Request {
            options: &self.options,
            toolchain: &self.packager.toolchain,
            cut: self.packager.cut(),
            isolated: &self.isolated,
            jobs: &self.jobs,
            canceller: &self.canceller,
            progress: &self.progress,
        };
        self.backend.build(snapshot, &request, |compile, limits| {
            if self.explains {
                explain_refusals(limits.refusals);
            }
            if limits.drops_variables && !self.has_told_of_variables.swap(true, Ordering::Relaxed) {
                let warning = Diagnostic::warning(
                    "clave::backend",
                    "Cranelift's debug information has lines and functions, but no variables",
                );
                let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
                warnings.push(warning.help("for variables, use --backend llvm"));
            }
            self.emit(compile)
        })
    }

    /// The output of one module, whose objects `compile` makes.
    fn emit(
        &self,
        compile: &dyn Fn() -> Result<Compiled, Diagnostic>,
    ) -> Result<Bytes, Diagnostic> {
        let started = Instant::now();
        let compiled = compile()?;
        let compiling = started.elapsed();
        let packaged = self.packager.package(&compiled)?;
        let mut work = self.work.lock().unwrap_or_else(PoisonError::into_inner);
        work.add(&compiled, compiling);
        work.linking += started.elapsed() - compiling;
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.extend(compiled.warnings.into_iter().chain(packaged.warning));
        Ok(packaged.bytes)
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
