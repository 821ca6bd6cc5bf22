//! The database: sources, the modules that they make, and builds.

use std::collections::BTreeMap;

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use clave_ir::format::Assembly;
use clave_ir::machine::Program;
use clave_ir::{Diagnostic, Name};

use crate::build::Queries;
use crate::encoding::identify;
use crate::inputs::Inputs;
use crate::link::Module;
use crate::patch::Patch;
use crate::read::Db;
use crate::{
    Build, BuiltItem, Cancelled, Canceller, Delivery, Encoding, Fallback, Inspected, Language,
    ModuleOptions, Options, Progress, Snapshot,
};

/// Source files, and everything that has been computed from them. It never touches the disk.
///
/// By default each source is a module of its own, or with [`Options::link`] all make one. Besides,
/// any number of [named modules](Self::set_module) can draw on the same sources.
pub struct Database {
    queries: Queries,
    inputs: Inputs,
    /// The default module of each source. The one that links all has no path.
    default_modules: BTreeMap<Option<Utf8PathBuf>, Module>,
    named_modules: BTreeMap<String, NamedModule>,
    patch: Patch,
}

struct NamedModule {
    module: Module,
    paths: Vec<Utf8PathBuf>,
    options: ModuleOptions,
}

impl Database {
    /// A database with no files.
    pub fn new(options: Options) -> Self {
        Self {
            queries: Queries::new(options),
            inputs: Inputs::default(),
            default_modules: BTreeMap::new(),
            named_modules: BTreeMap::new(),
            patch: Patch::default(),
        }
    }

    /// The settings.
    pub fn options(&self) -> &Options {
        self.queries.options()
    }

    /// Adds a file or changes its contents, and says whether that changed anything.
    ///
    /// The extension of `path` gives the format. Without a known one, the text does.
    pub fn set_source(&mut self, path: impl AsRef<Utf8Path>, text: impl Into<Bytes>) -> bool {
        let path = path.as_ref();
        let text = text.into();
        self.set_source_as(path, identify(path, &text), text)
    }

    /// Like [`set_source`](Self::set_source), for a file whose format is known.
    pub fn set_source_as(
        &mut self,
        path: &Utf8Path,
        kind: (Language, Encoding),
        text: Bytes,
    ) -> bool {
        self.inputs.set_source(&mut self.queries, path, kind, text)
    }

    /// Adds an item to the built source at `path`, or replaces the one of its name, and says whether
    /// that changed anything. The source is made if need be, in the place of any file there.
    pub fn set_item(&mut self, path: impl AsRef<Utf8Path>, item: BuiltItem) -> bool {
        self.inputs.built_source(&mut self.queries, path.as_ref()).set(&mut self.queries, item)
    }

    /// Removes an item from the built source at `path`, and says whether there was one.
    pub fn remove_item(&mut self, path: impl AsRef<Utf8Path>, name: Name) -> bool {
        self.inputs.built_mut(path.as_ref()).is_some_and(|source| source.remove(name))
    }

    /// The names of the items that have been set in the built source at `path`.
    pub fn item_names(&self, path: impl AsRef<Utf8Path>) -> Vec<Name> {
        let source = self.inputs.sources.get(path.as_ref());
        source.iter().flat_map(|source| &source.built).flat_map(|built| built.names()).collect()
    }

    /// Gives the built source at `path` the text of a `file` that its positions name, for reports.
    pub fn set_original(&mut self, path: impl AsRef<Utf8Path>, file: Name, text: Bytes) {
        self.inputs.built_source(&mut self.queries, path.as_ref()).set_original(file, text);
    }

    /// Removes a file, and says whether there was one.
    pub fn remove_source(&mut self, path: impl AsRef<Utf8Path>) -> bool {
        let path = path.as_ref();
        if let Some(module) = self.default_modules.remove(&Some(path.to_owned())) {
            self.inputs.remove_module(&mut self.queries, module);
        }
        self.inputs.remove_source(&mut self.queries, path)
    }

    /// Puts a file after all those of lower rank, which decides between weak definitions when
    /// linking. Every file starts with rank 0, and among equals the paths decide, so the order in
    /// which files were added never matters.
    pub fn set_rank(&mut self, path: impl AsRef<Utf8Path>, rank: usize) {
        if let Some(source) = self.inputs.sources.get_mut(path.as_ref()) {
            self.inputs.is_loaded &= source.rank == rank;
            source.rank = rank;
        }
    }

    /// The paths of the files.
    pub fn sources(&self) -> impl Iterator<Item = &Utf8Path> {
        self.inputs.sources.keys().map(Utf8PathBuf::as_path)
    }

    /// Adds or changes a module that links the sources at `paths`, in that order.
    ///
    /// Modules read and verify a file once between them, and a function that two of them would
    /// optimize alike is optimized once.
    pub fn set_module(&mut self, name: &str, paths: Vec<Utf8PathBuf>, options: ModuleOptions) {
        let module = match self.named_modules.get(name) {
            Some(named) => named.module,
            None => self.inputs.new_module(&mut self.queries, Some(name.to_owned())),
        };
        self.named_modules.insert(name.to_owned(), NamedModule { module, paths, options });
    }

    /// Removes a named module with its memos, and says whether there was one. Its sources stay.
    pub fn remove_module(&mut self, name: &str) -> bool {
        let Some(named) = self.named_modules.remove(name) else { return false };
        self.inputs.remove_module(&mut self.queries, named.module);
        true
    }

    /// The named modules, each with the paths of its sources.
    pub fn modules(&self) -> impl Iterator<Item = (&str, &[Utf8PathBuf])> {
        self.named_modules.iter().map(|(name, named)| (name.as_str(), &named.paths[..]))
    }

    /// The size of all sources.
    pub fn source_bytes(&self) -> usize {
        self.inputs.sources.values().map(|source| source.text.len()).sum()
    }

    /// About how much memory no edit will free: all the names, types and attributes that this
    /// process has ever seen, and what is memoized for each symbol.
    pub fn lasting_bytes(&self) -> usize {
        const MEMOS_OF_A_SYMBOL: usize = 1200;
        clave_ir::interned_bytes() + MEMOS_OF_A_SYMBOL * clave_ir::Symbol::count()
    }

    /// A snapshot of the default modules.
    pub fn snapshot(&mut self) -> Snapshot {
        let modules = self.update_default_modules();
        Snapshot { queries: self.queries.for_new_request(), modules }
    }

    /// A snapshot of one named module. It is an error if that, or one of its sources, is missing.
    pub fn snapshot_of(&mut self, name: &str) -> Result<Snapshot, Diagnostic> {
        let missing =
            |what: String| Diagnostic::error("clave::input", format!("there is no {what}"));
        let named =
            self.named_modules.get(name).ok_or_else(|| missing(format!("module `{name}`")))?;
        if let Some(path) = named.paths.iter().find(|path| !self.inputs.sources.contains_key(*path))
        {
            return Err(missing(format!("source `{path}`")));
        }
        if named.paths.is_empty() {
            return Err(missing(format!("source in the module `{name}`")));
        }
        let paths: Vec<&Utf8Path> = named.paths.iter().map(Utf8PathBuf::as_path).collect();
        self.inputs.update_module(&mut self.queries, named.module, &paths, &named.options);
        Ok(Snapshot { queries: self.queries.for_new_request(), modules: vec![named.module] })
    }

    /// [`Snapshot::check`], for the default modules.
    pub fn check(&mut self) -> Result<Build, Cancelled> {
        self.own_snapshot().check()
    }

    /// [`Snapshot::build`], for the default modules.
    pub fn build(&mut self) -> Result<Build, Cancelled> {
        self.own_snapshot().build()
    }

    /// [`Snapshot::build_with`], for the default modules and outputs that are bytes.
    pub fn build_with(
        &mut self,
        write: impl Fn(&Assembly<'_>) -> Result<Vec<u8>, Diagnostic> + Sync,
    ) -> Result<Build, Cancelled> {
        self.own_snapshot().build_with(|assembly| write(assembly).map(Bytes::from))
    }

    /// Compiles the default modules for a loader that keeps what it has been given.
    ///
    /// With [`Options::replaces_functions`] and [`Options::link`], `load` gets only a patch if
    /// built items have only been added, or given new code, since it last succeeded. The build then
    /// tells only of that patch.
    pub fn load_with(
        &mut self,
        fallback: Fallback,
        load: impl Fn(&Program<'_>, Delivery) -> Result<(), Diagnostic> + Sync,
    ) -> Result<Build<()>, Cancelled> {
        if self.inputs.is_loaded
            && let Some(&whole) = self.default_modules.get(&None)
        {
            let Self { queries, inputs, patch, .. } = self;
            let load = |program: &Program<'_>| load(program, Delivery::Patch);
            if let Some(build) = patch.deliver(queries, inputs, whole, fallback, load) {
                return Ok(build);
            }
        }
        let snapshot = self.own_snapshot();
        let build =
            snapshot.compile_with(fallback, |machined| load(&machined.program, Delivery::Whole))?;
        if let [module] = snapshot.modules[..]
            && self.options().replaces_functions
            && self.options().link
            && build.is_ok()
            && self.inputs.sources.values().any(|source| source.built.is_some())
        {
            self.patch.start_from(&self.queries, &mut self.inputs, module);
        }
        Ok(build)
    }

    /// [`Snapshot::save_cache`], for the default modules.
    pub fn save_cache(&mut self) -> Result<(), Cancelled> {
        self.own_snapshot().save_cache()
    }

    /// [`Snapshot::inspect`], for the default modules.
    pub fn inspect(&mut self) -> Vec<Inspected<'_>> {
        let modules = self.update_default_modules();
        crate::inspect::inspect(&self.queries, &modules)
    }

    /// A handle with which another thread can stop the builds that are asked of the database
    /// itself. A snapshot has its own.
    pub fn canceller(&self) -> Canceller {
        self.queries.request().canceller.clone()
    }

    /// A handle with which another thread can follow those builds.
    pub fn progress(&self) -> Progress {
        self.queries.request().progress.clone()
    }

    /// A snapshot of the default modules that has the database's own [`canceller`](Self::canceller)
    /// and [`progress`](Self::progress), and whose builds tell what has changed since its last.
    pub fn own_snapshot(&mut self) -> Snapshot {
        let modules = self.update_default_modules();
        Snapshot { queries: self.queries.clone(), modules }
    }

    /// The default modules: one per source, or one for all.
    fn update_default_modules(&mut self) -> Vec<Module> {
        let options = self.options().module();
        let mut paths: Vec<Utf8PathBuf> = self.inputs.sources.keys().cloned().collect();
        paths.sort_by_key(|path| self.inputs.sources[path].rank);
        let paths: Vec<&Utf8Path> = paths.iter().map(Utf8PathBuf::as_path).collect();
        let size = if options.link { paths.len().max(1) } else { 1 };
        let mut modules = Vec::new();
        for group in paths.chunks(size) {
            let key = if options.link { None } else { Some(group[0].to_owned()) };
            let new = || self.inputs.new_module(&mut self.queries, None);
            let module = *self.default_modules.entry(key).or_insert_with(new);
            self.inputs.update_module(&mut self.queries, module, group, &options);
            modules.push(module);
        }
        modules
    }
}
