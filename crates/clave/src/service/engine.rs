//! Does jobs, and keeps the databases of recent ones warm.
//!
//! Each object has a database of its own, so many compile at once. All programs share one, so a
//! library that several of them link is read and optimized once.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use clave_db::{Boundary, Canceller, Database, Language, ModuleOptions, Options, Report, Store};
use clave_ir::{Diagnostic, Name};
use clave_native::{Backend, DiskCache, Jobs, Request, Threads};

use super::protocol::{Done, Job};
use crate::Tool;
use crate::messages::{NativeWork, Summary};

/// How many databases stay warm.
const MOST_DATABASES: usize = 64;
/// Less bitcode than this is optimized sooner than a thread starts.
const BYTES_PER_THREAD: usize = 128 << 10;

pub struct Engine {
    tool: Tool,
    options: Options,
    backend: Backend,
    /// The one that was used last comes last.
    databases: Mutex<Vec<Warm>>,
}

struct Warm {
    /// The job that it is for. The database of all programs has none.
    name: Option<String>,
    database: Arc<Mutex<Database>>,
}

impl Engine {
    pub fn new(tool: &Tool, cache: Option<DiskCache>, builds_once: bool) -> Self {
        let store = cache.map(|cache| Arc::new(cache) as Arc<dyn Store>);
        Self {
            tool: tool.clone(),
            options: Options {
                store: store.clone(),
                code_generator: Some(clave_native::code_generator()),
                builds_once,
                ..tool.options()
            },
            backend: Backend::new(crate::native::worker(), store),
            databases: Mutex::default(),
        }
    }

    /// Does `job`, whose files have these `contents`. An error is the first of the job's.
    pub fn run(
        &self,
        job: &Job,
        contents: &[Bytes],
        jobs: &dyn Jobs,
        canceller: &Canceller,
    ) -> Result<Done, Diagnostic> {
        let database = self.database(job);
        let mut database = database.lock().map_err(|_| self.discard(job))?;
        let started = Instant::now();
        self.load(&mut database, job, contents);
        let mut snapshot = database.snapshot_of(&job.name)?;
        let size: usize = contents.iter().map(Bytes::len).sum();
        let threads = Threads::take(jobs, self.options.threads.get().min(size / BYTES_PER_THREAD));
        snapshot.limit_threads(threads.count());
        let threads = Mutex::new(Some(threads));
        let isolated: Vec<_> =
            job.program.iter().flat_map(|program| &program.replaceable).cloned().collect();
        let request = Request {
            options: &job.code,
            toolchain: &job.toolchain,
            cut: job.cut,
            isolated: &isolated,
            jobs,
            canceller,
            progress: &snapshot.progress(),
        };
        let build = self.backend.build(&snapshot, &request, |compile, _| {
            // The back end takes tokens by itself.
            drop(threads.lock().map(|mut threads| threads.take()));
            let started = Instant::now();
            Ok((compile()?, started.elapsed()))
        });
        let mut build = build
            .map_err(|cancelled| Diagnostic::error("clave::compile", cancelled.to_string()))?;
        let Some(output) = build.outputs.pop() else {
            return Err(first_error(&build.reports));
        };
        let (compiled, compiling) = output.bytes;
        let mut work = NativeWork::default();
        work.add(&compiled, compiling);
        Ok(Done { compiled, summary: Summary::new(&build, Some(work), started.elapsed()) })
    }

    /// Gives the disk cache the functions of a job that has just been done without an error.
    pub fn save(&self, job: &Job) {
        if let Ok(mut database) = self.database(job).lock()
            && let Ok(snapshot) = database.snapshot_of(&job.name)
        {
            _ = snapshot.save_cache();
        }
    }

    pub fn warm_databases(&self) -> usize {
        self.databases().len()
    }

    fn databases(&self) -> MutexGuard<'_, Vec<Warm>> {
        self.databases.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn database(&self, job: &Job) -> Arc<Mutex<Database>> {
        let name = database_name(job);
        let mut databases = self.databases();
        let database = match databases.iter().position(|warm| warm.name == name) {
            Some(index) => databases.remove(index).database,
            None => Arc::new(Mutex::new(Database::new(self.options.clone()))),
        };
        databases.push(Warm { name, database: Arc::clone(&database) });
        if databases.len() > MOST_DATABASES {
            // The database of the programs has cost the most, and stays.
            let oldest = usize::from(databases[0].name.is_none());
            let evicted = databases.remove(oldest);
            drop(databases);
            drop(evicted);
        }
        database
    }

    /// Forgets a database in which an earlier job has panicked.
    fn discard(&self, job: &Job) -> Diagnostic {
        self.databases().retain(|warm| warm.name != database_name(job));
        Diagnostic::error("clave::internal", "clave failed in an earlier build").help("build again")
    }

    fn load(&self, database: &mut Database, job: &Job, contents: &[Bytes]) {
        let paths: Vec<_> = job.files.iter().map(Utf8PathBuf::from).collect();
        for (path, bytes) in paths.iter().zip(contents) {
            database.set_source(path, bytes.clone());
        }
        database.set_module(&job.name, paths, self.module_options(job));
        let used: HashSet<&Utf8PathBuf> = database.modules().flat_map(|(_, paths)| paths).collect();
        let unused = database.sources().map(Utf8Path::to_owned).filter(|path| !used.contains(path));
        for path in unused.collect::<Vec<_>>() {
            database.remove_source(path);
        }
    }

    fn module_options(&self, job: &Job) -> ModuleOptions {
        let mut pipeline = crate::native::compilable((self.tool.pipeline)(job.level), &self.tool);
        pipeline
            .passes
            .retain(|pass| !job.skipped_passes.iter().any(|name| pass.names.contains(&&**name)));
        let names = |names: &BTreeSet<Vec<u8>>| names.iter().map(Name::new).collect();
        let boundary = job.program.as_ref().map(|program| Boundary {
            exported: Some(names(&program.exported)),
            replaceable: names(&program.replaceable),
            overridden: names(&program.overridden),
        });
        ModuleOptions {
            pipeline,
            emit: Some(Language::Llvm),
            encoding: Some(crate::format::Emit::Obj.encoding()),
            link: boundary.is_some(),
            boundary: boundary.unwrap_or_default(),
            ..self.options.module()
        }
    }
}

fn database_name(job: &Job) -> Option<String> {
    if job.program.is_some() { None } else { Some(job.name.clone()) }
}

fn first_error(reports: &[Report]) -> Diagnostic {
    let report = reports
        .iter()
        .find(|report| report.is_error())
        .expect("only an error keeps an output back");
    let place =
        report.excerpts.first().map(|excerpt| format!("{}: ", excerpt.path)).unwrap_or_default();
    Diagnostic {
        help: report.help.clone(),
        ..Diagnostic::error(report.code, place + &report.message)
    }
}
