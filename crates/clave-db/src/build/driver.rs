//! The phases of a build. Each runs over all modules at once, and a module with an error drops out
//! of the later ones.

use bytes::Bytes;
use clave_ir::{Diagnostic, Span, Stage};
use rustc_hash::FxHashSet;

use super::{Cancelled, Output, Workers};
use crate::database::Queries;
use crate::queries::{self, Db, Item, Module, SourceFile};
use crate::report::Context;
use crate::{Report, cache};

/// How many items a thread takes at a time, where their order does not matter.
const BATCH: usize = 8;

pub(super) struct Driver<'db> {
    db: &'db Queries,
    workers: &'db Workers,
    modules: Vec<Module>,
    failed: FxHashSet<Module>,
    /// The items that were read without a panic.
    pub read_items: Vec<Item<'db>>,
    pub reports: Vec<Report>,
    pub functions: usize,
    /// The functions that `optnone` keeps from passes.
    skipped: Vec<Item<'db>>,
}

/// Something to work on, and to blame for a panic.
trait Task<'db>: Copy + Sync {
    fn blame(self, db: &'db Queries) -> (Module, String, Context<'db>, clave_ir::Place);
}

impl<'db> Task<'db> for Item<'db> {
    fn blame(self, db: &'db Queries) -> (Module, String, Context<'db>, clave_ir::Place) {
        (
            self.file(db).module(db),
            format!("@{}", self.name(db)),
            Context::Item(self),
            self.entry(db).name_span.into(),
        )
    }
}

impl<'db> Task<'db> for SourceFile {
    fn blame(self, db: &'db Queries) -> (Module, String, Context<'db>, clave_ir::Place) {
        (self.module(db), self.path(db).to_string(), Context::File(self), Span::default().into())
    }
}

impl<'db> Task<'db> for Module {
    fn blame(self, db: &'db Queries) -> (Module, String, Context<'db>, clave_ir::Place) {
        self.files(db)[0].blame(db)
    }
}

impl<'db> Driver<'db> {
    pub(super) fn new(db: &'db Queries, workers: &'db Workers, modules: Vec<Module>) -> Self {
        Self {
            db,
            workers,
            modules,
            failed: FxHashSet::default(),
            read_items: Vec::new(),
            functions: 0,
            skipped: Vec::new(),
            reports: Vec::new(),
        }
    }

    /// Reads and verifies every item, then links.
    pub(super) fn check(&mut self) -> Result<(), Cancelled> {
        let db = self.db;
        let files: Vec<SourceFile> =
            self.modules.iter().flat_map(|module| module.files(db)).copied().collect();
        let files = self.run("reading", files, 1, |db, file| _ = queries::items(db, file))?;
        let items =
            files.iter().flat_map(|&(file, ())| queries::items(db, file)).copied().collect();
        let first = self.reports.len();
        self.verify(items)?;
        let files = files.into_iter().map(|(file, ())| file).collect();
        for (file, ()) in
            self.run("checking", files, 1, |db, file| _ = queries::redefinitions(db, file))?
        {
            self.report_clashes(file.module(db), queries::redefinitions(db, file));
            self.report(
                file.module(db),
                &queries::outline(db, file).diagnostics,
                Context::File(file),
            );
            self.report(
                file.module(db),
                &queries::tables(db, file).diagnostics,
                Context::Interface(file),
            );
        }
        let place = |report: &Report| {
            report.excerpts.first().map(|excerpt| (excerpt.path.clone(), excerpt.span.start))
        };
        self.reports[first..].sort_by_cached_key(place);
        // The tables and the reader both see a faulty header.
        self.reports.dedup_by(|later, earlier| {
            place(later) == place(earlier) && later.message == earlier.message
        });
        for (module, ()) in self
            .run("linking", self.sound_modules(), 1, |db, module| _ = queries::linked(db, module))?
        {
            self.report_clashes(module, &queries::linked(db, module).clashes);
            if let Some([first, other]) = queries::foreign_layout(db, module) {
                let message = format!(
                    "{} and {} have different data layouts",
                    first.path(db),
                    other.path(db)
                );
                let help = "the output gets the first one's; compile all files for one target";
                self.report(
                    module,
                    [&Diagnostic::warning("clave::link", message).help(help)],
                    Context::File(other),
                );
            }
        }
        let instances = self.gather(|db, module| &queries::linked(db, module).instances)?;
        // An item that only uses generics lives on as its instance, and counts once.
        let stands_for = |item: &Item<'db>| {
            Some(item.instance(db)?.template).filter(|other| other.symbol(db) == item.symbol(db))
        };
        let replaced: FxHashSet<_> = instances.iter().filter_map(stands_for).collect();
        self.read_items.retain(|item| !replaced.contains(item));
        self.functions -= replaced
            .iter()
            .filter(|&&item| queries::header(db, item).is_defined_function())
            .count();
        self.verify(instances)
    }

    /// Reports the faults of `items`, and counts the functions.
    fn verify(&mut self, items: Vec<Item<'db>>) -> Result<(), Cancelled> {
        let db = self.db;
        let check = |db: &Queries, item: Item<'_>| {
            let header = queries::header(db, item);
            (
                header.is_defined_function(),
                queries::is_skipped(db, item),
                queries::faults(db, item).is_empty(),
            )
        };
        for (item, (is_function, is_skipped, is_sound)) in
            self.run("checking", items, BATCH, check)?
        {
            self.read_items.push(item);
            self.functions += usize::from(is_function);
            self.skipped.extend(is_skipped.then_some(item));
            if !is_sound {
                self.report(
                    item.file(db).module(db),
                    queries::faults(db, item),
                    Context::Item(item),
                );
            }
        }
        Ok(())
    }

    /// Runs the passes: the first stage in any order, and the second with callees first.
    pub(super) fn optimize(&mut self) -> Result<(), Cancelled> {
        let options = self.db.options();
        let is_bottom_up = !options.pipeline.stage(Stage::Optimized).is_empty();
        let needs_graph = options.needs_call_graph();
        let items = self.gather(|db, module| {
            cache::open(db, module);
            &queries::linked(db, module).items
        })?;
        self.give_notices();
        self.run("simplifying", items, BATCH, |db, item| match needs_graph {
            true => {
                _ = queries::mentions(
                    db,
                    item,
                    if is_bottom_up { Stage::Simplified } else { Stage::Optimized },
                )
            }
            // Every item will be written, and its body is in the processor's cache now.
            false => _ = queries::printed(db, item),
        })?;
        if is_bottom_up {
            let items = self.gather(|db, module| &queries::call_order(db, module).items)?;
            self.run("optimizing", items, 1, |db, item| {
                queries::mentions(db, item, Stage::Optimized);
                queries::origins(db, item, Stage::Optimized);
                if queries::has_passes(db, item, Stage::Optimized) {
                    queries::summary(db, item, Stage::Optimized);
                }
            })?;
        }
        Ok(())
    }

    /// Prints the items that are written.
    pub(super) fn print(&mut self) -> Result<(), Cancelled> {
        let db = self.db;
        let items = self.gather(|db, module| queries::written_items(db, module))?;
        let print = |db: &Queries, item: Item<'_>| {
            queries::printed(db, item).text.as_ref().err().cloned().map(Box::new)
        };
        for (item, error) in self.run("printing", items, BATCH, print)? {
            if let Some(error) = error {
                self.report(item.file(db).module(db), [&*error], Context::Optimized(item));
            }
        }
        Ok(())
    }

    /// Has `emit` make the output of each module.
    pub(super) fn write(
        &mut self,
        emit: impl Fn(&Queries, Module) -> Result<Bytes, Diagnostic> + Sync,
    ) -> Result<Vec<Output>, Cancelled> {
        let db = self.db;
        let modules = self.sound_modules();
        let mut outputs = Vec::new();
        for (module, result) in self.run("writing", modules, 1, emit)? {
            let file = module.files(db)[0];
            let language = module.output_language(db);
            let encoding = module.output_encoding(db);
            match result {
                Ok(bytes) => {
                    outputs.push(Output { input: file.path(db).clone(), language, encoding, bytes })
                }
                Err(error) => self.report(module, [&error], Context::File(file)),
            }
        }
        Ok(outputs)
    }

    /// Stores what the modules with no error have added to the cache.
    pub(super) fn save_cache(&mut self) -> Result<(), Cancelled> {
        self.run("saving", self.sound_modules(), 1, |db, module| cache::save(db, module)).map(drop)
    }

    /// Says why passes are held back, if any are.
    fn give_notices(&mut self) {
        let db = self.db;
        let mut notify = |item: Item<'db>, code, message: String, help: &str| {
            let notice =
                Diagnostic::warning(code, message).at(item.entry(db).name_span, "").help(help);
            self.reports.push(Report::new(db, &notice, Context::Item(item)));
        };
        let mut skipped =
            self.skipped.iter().filter(|item| !self.failed.contains(&item.file(db).module(db)));
        if let Some(&first) = skipped.next() {
            let message = match skipped.count() {
                0 => format!("`@{}` is marked `optnone`, and is not optimized", first.name(db)),
                others => {
                    format!("{} functions are marked `optnone`, and are not optimized", others + 1)
                }
            };
            let help = "`clang -O0` marks every function so; pass --ignore-optnone, \
                        or compile with `-O2 -Xclang -disable-llvm-passes`";
            notify(first, "clave::optnone", message, help);
        }
        for &module in self
            .modules
            .iter()
            .filter(|module| db.options().bisect.is_some() && !self.failed.contains(module))
        {
            if let Some((item, pass, total)) = queries::bisected_step(db, module) {
                let message =
                    format!("the last step that runs is `{}` on `@{}`", pass.name(), item.name(db));
                notify(item, "clave::bisect", message, &format!("the module has {total} steps"));
            }
        }
    }

    fn sound_modules(&self) -> Vec<Module> {
        self.modules.iter().copied().filter(|module| !self.failed.contains(module)).collect()
    }

    /// The items that `select` gives for the modules with no error.
    fn gather(
        &mut self,
        select: impl for<'a> Fn(&'a Queries, Module) -> &'a Vec<Item<'a>> + Sync,
    ) -> Result<Vec<Item<'db>>, Cancelled> {
        let modules =
            self.run("linking", self.sound_modules(), 1, |db, module| _ = select(db, module))?;
        Ok(modules.into_iter().flat_map(|(module, ())| select(self.db, module)).copied().collect())
    }

    /// Runs `work` on all threads, reports the tasks that panic, and gives back the others with
    /// their results.
    fn run<T: Task<'db>, R: Send>(
        &mut self,
        phase: &'static str,
        tasks: Vec<T>,
        batch: usize,
        work: impl Fn(&Queries, T) -> R + Sync,
    ) -> Result<Vec<(T, R)>, Cancelled> {
        self.workers.progress.begin(phase, tasks.len());
        let results = self.workers.run(self.db, &tasks, batch, |db, &task| work(db, task))?;
        let mut blame = |task: T, message: String| {
            let (module, name, context, place) = task.blame(self.db);
            let error = Diagnostic::error("clave::internal", format!("clave failed on `{name}`: {message}"))
                .at(place, "")
                .help("this is a fault in clave, not in the input; --verify-each may name the pass behind it");
            self.report(module, [&error], context);
        };
        let outcomes = tasks.into_iter().zip(results);
        Ok(outcomes
            .filter_map(|(task, result)| {
                Some((task, result.map_err(|message| blame(task, message)).ok()?))
            })
            .collect())
    }

    fn report_clashes(&mut self, module: Module, clashes: &'db [queries::Clash<'db>]) {
        for queries::Clash { error, items } in clashes {
            self.report(module, [error], Context::Names(items));
        }
    }

    fn report<'a>(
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
