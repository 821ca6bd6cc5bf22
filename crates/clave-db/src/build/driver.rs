//! Runs the phases of a build. Each goes over all modules at once, and a module with an error drops
//! out of the later ones.

use std::panic::AssertUnwindSafe;

use clave_ir::{Diagnostic, Place, Span};
use rustc_hash::FxHashSet;

use super::journal::Placed;
use super::{Build, Output, Queries};
use crate::link::{Clash, Module, form};
use crate::optimize::{Stage, Version};
use crate::read::{SourceFile, name_of};
use crate::report::Context;
use crate::{Cancelled, Report};

/// How many items a thread takes at a time, where their order does not matter.
pub(super) const BATCH: usize = 8;

pub(crate) struct Driver<'db> {
    pub(super) db: &'db Queries,
    modules: &'db [Module],
    failed: FxHashSet<Module>,
    pub(super) reports: Vec<Report>,
    /// The members that were checked without a panic.
    pub(super) checked: Vec<Placed<'db>>,
    pub(super) functions: usize,
    /// The functions that `optnone` keeps from passes.
    pub(super) skipped: Vec<Placed<'db>>,
}

/// Something to work on, and to blame for a panic.
pub(super) trait Task<'db>: Copy + Sync {
    fn culprit(self, db: &'db Queries) -> Culprit<'db>;
}

pub(super) struct Culprit<'db> {
    module: Module,
    name: String,
    context: Context<'db>,
    place: Place,
}

impl<'db> Task<'db> for Placed<'db> {
    fn culprit(self, db: &'db Queries) -> Culprit<'db> {
        let Self { module, member } = self;
        let entry = member.entry(db);
        let name = format!("@{}", name_of(entry));
        let context = Context::Member(module, member);
        Culprit { module, name, context, place: entry.name_span.into() }
    }
}

impl<'db> Task<'db> for Version<'db> {
    fn culprit(self, db: &'db Queries) -> Culprit<'db> {
        Placed { module: self.stage(db).module(db), member: self.stock(db).member }.culprit(db)
    }
}

impl<'db> Task<'db> for (Module, SourceFile) {
    fn culprit(self, db: &'db Queries) -> Culprit<'db> {
        let (module, file) = self;
        let name = file.path(db).to_string();
        Culprit { module, name, context: Context::File(file), place: Span::default().into() }
    }
}

impl<'db> Task<'db> for Module {
    fn culprit(self, db: &'db Queries) -> Culprit<'db> {
        (self, self.files(db)[0]).culprit(db)
    }
}

impl<'db> Task<'db> for Stage<'db> {
    fn culprit(self, db: &'db Queries) -> Culprit<'db> {
        self.module(db).culprit(db)
    }
}

impl<'db> Task<'db> for (Stage<'db>, Version<'db>) {
    fn culprit(self, db: &'db Queries) -> Culprit<'db> {
        self.1.culprit(db)
    }
}

impl<'db> Driver<'db> {
    /// Builds `modules` through `phases`.
    pub(crate) fn drive<T>(
        db: &'db Queries,
        modules: &'db [Module],
        phases: impl FnOnce(&mut Self) -> Result<Vec<Output<T>>, Cancelled>,
    ) -> Result<Build<T>, Cancelled> {
        let mut driver = Self {
            db,
            modules,
            failed: FxHashSet::default(),
            reports: Vec::new(),
            checked: Vec::new(),
            functions: 0,
            skipped: Vec::new(),
        };
        let build = || {
            let outputs = phases(&mut driver)?;
            let activity = db.request().journal.take(db, &driver.checked);
            Ok(Build { outputs, functions: driver.functions, reports: driver.reports, activity })
        };
        salsa::Cancelled::catch(AssertUnwindSafe(build)).unwrap_or(Err(Cancelled))
    }

    /// Has `emit` make the output of each module.
    pub(crate) fn write<T: Send>(
        &mut self,
        emit: impl Fn(&Queries, Module) -> Result<T, Diagnostic> + Sync,
    ) -> Result<Vec<Output<T>>, Cancelled> {
        let db = self.db;
        let mut outputs = Vec::new();
        for (module, result) in self.run("writing", self.sound_modules(), 1, emit)? {
            let file = module.files(db)[0];
            let form = form(db, module);
            match result {
                Ok(bytes) => outputs.push(Output {
                    input: file.path(db).clone(),
                    language: form.language,
                    encoding: form.encoding,
                    bytes,
                }),
                Err(error) => self.report(module, [&error], Context::File(file)),
            }
        }
        Ok(outputs)
    }

    /// Stores what the modules with no error have added to the cache.
    pub(crate) fn save_cache(&mut self) -> Result<(), Cancelled> {
        let modules = self.sound_modules();
        let threads = self.db.request().threads.get().div_ceil(modules.len().max(1));
        self.run("saving", modules, 1, |db, module| db.cache().save(db, module, threads))?;
        Ok(())
    }

    pub(super) fn is_sound(&self, module: Module) -> bool {
        !self.failed.contains(&module)
    }

    pub(super) fn sound_modules(&self) -> Vec<Module> {
        self.modules.iter().copied().filter(|&module| self.is_sound(module)).collect()
    }

    /// Runs `work` on all threads for the memos that it leaves, and gives the tasks that did not
    /// panic.
    pub(super) fn prepare<T: Task<'db>>(
        &mut self,
        phase: &'static str,
        tasks: Vec<T>,
        batch: usize,
        work: impl Fn(&Queries, T) + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        Ok(self.run(phase, tasks, batch, work)?.into_iter().map(|done| done.0).collect())
    }

    /// Runs `work` on all threads, reports the tasks that panic, and gives back the others with
    /// their results.
    pub(super) fn run<T: Task<'db>, R: Send>(
        &mut self,
        phase: &'static str,
        tasks: Vec<T>,
        batch: usize,
        work: impl Fn(&Queries, T) -> R + Sync,
    ) -> Result<Vec<(T, R)>, Cancelled> {
        let db = self.db;
        db.request().progress.begin(phase, tasks.len());
        let outcomes = db.workers().run(db, &tasks, batch, |db, &task| work(db, task))?;
        let mut done = Vec::with_capacity(tasks.len());
        for (task, outcome) in tasks.into_iter().zip(outcomes) {
            match outcome {
                Ok(result) => done.push((task, result)),
                Err(message) => self.blame(task.culprit(db), &message),
            }
        }
        Ok(done)
    }

    fn blame(&mut self, culprit: Culprit<'db>, message: &str) {
        let Culprit { module, name, context, place } = culprit;
        let help = "this is a fault in clave, not in the input; \
                    --verify-each may name the pass behind it";
        let message = format!("clave failed on `{name}`: {message}");
        let error = Diagnostic::error("clave::internal", message).at(place, "").help(help);
        self.report(module, [&error], context);
    }

    pub(super) fn report_clashes(&mut self, module: Module, clashes: &'db [Clash<'db>]) {
        for Clash { error, members } in clashes {
            self.report(module, [error], Context::Names(members));
        }
    }

    pub(super) fn report<'a>(
        &mut self,
        module: Module,
        found: impl IntoIterator<Item = &'a Diagnostic>,
        context: Context<'db>,
    ) {
        for diagnostic in found {
            if diagnostic.is_error() {
                self.failed.insert(module);
            }
            self.reports.push(Report::new(self.db, diagnostic, context));
        }
    }
}
