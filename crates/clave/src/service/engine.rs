//! Does jobs: optimizes a module in a warm database, and has the back end compile it.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use clave_db::{
    Boundary, Canceller, Database, Language, ModuleOptions, Options, Pass, Report, Store,
};
use clave_ir::{Diagnostic, Name};
use clave_native::{Backend, DiskCache, Jobs, Request, Threads};

use super::databases::Databases;
use super::protocol::{Done, Job};
use crate::Tool;
use crate::messages::{NativeWork, Summary};

/// Less bitcode than this is optimized sooner than a thread starts.
const BYTES_PER_THREAD: usize = 128 << 10;

/// The passes whose work `finish-loops` does, with the cleaning that it does between them.
#[rustfmt::skip]
const PARTS_OF_FINISH_LOOPS: [&str; 10] = [
    "simple-loop-unswitch", "loop-peel", "simplifycfg", "licm", "indvars", "loop-idiom",
    "loop-deletion", "loop-vectorize", "loop-load-elim", "loop-unroll",
];

pub struct Engine {
    tool: Tool,
    options: Options,
    backend: Backend,
    databases: Databases,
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
            databases: Databases::default(),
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
        let shared = self.databases.for_job(job, &self.options);
        let Some(mut database) = shared.lock_and_lend() else {
            let error = Diagnostic::error("clave::internal", "clave failed in another build");
            return Err(error.help("build again"));
        };
        let jobs = &shared.borrowing(jobs);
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
        if let Some(mut database) = self.databases.for_job(job, &self.options).lock()
            && let Ok(snapshot) = database.snapshot_of(&job.name)
        {
            _ = snapshot.save_cache();
        }
    }

    pub fn warm_databases(&self) -> usize {
        self.databases.count()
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
        pipeline.passes = without(&pipeline.passes, &job.skipped_passes, &self.tool);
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

/// `passes` without the `skipped` ones, also where those are a part of another.
fn without(passes: &[&'static Pass], skipped: &[String], tool: &Tool) -> Vec<&'static Pass> {
    let is_skipped = |name: &&str| skipped.iter().any(|skipped| skipped == name);
    let mut kept = Vec::new();
    for &pass in passes {
        if pass.name() == "finish-loops" && PARTS_OF_FINISH_LOOPS.iter().any(is_skipped) {
            kept.extend(PARTS_OF_FINISH_LOOPS.iter().flat_map(|name| tool.pass(name)));
        } else {
            kept.push(pass);
        }
    }
    kept.retain(|pass| !pass.names.iter().any(is_skipped));
    kept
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

#[cfg(test)]
mod tests {
    use clave_db::{Level, Pipeline};

    use super::*;
    use crate::service::{LOOP_VECTORIZER, SLP_VECTORIZER};

    #[test]
    fn a_skipped_pass_does_not_run_inside_another() {
        let tool = Tool::clave();
        let all = Pipeline::from(Level::O2).passes;
        assert_eq!(without(&all, &[], &tool), all);
        let kept = without(&all, &[LOOP_VECTORIZER, SLP_VECTORIZER].map(String::from), &tool);
        assert!(kept.iter().all(|pass| pass.name() != "finish-loops"));
        assert!(kept.iter().all(|pass| !pass.name().contains("vectorize")));
        assert_eq!(kept.len(), all.len() - 3 + PARTS_OF_FINISH_LOOPS.len());
    }
}
