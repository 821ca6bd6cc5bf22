//! From the items of a module to one object or executable.

use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bytes::Bytes;
use camino::Utf8PathBuf;
use clave_db::{Canceller, Database, Level, Progress, Store};
use clave_ir::format::{Assembly, Format};
use clave_ir::{Diagnostic, Name};
use clave_llvm::{Llvm, Units};
use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::link::{Link, is_elf};
use crate::partition::partition;
use crate::tools::{Compiler, Remarks, run};

/// What a [`Backend`] makes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Artifact {
    /// An object file.
    Object,
    /// A program, or for WebAssembly a module.
    Executable,
}

/// The settings of a [`Backend`].
#[derive(Clone)]
pub struct BackendOptions {
    /// What to make.
    pub artifact: Artifact,
    /// How hard `llc` works.
    pub level: Level,
    /// The `llc` to use. By default it is found on `PATH`.
    pub llc: Option<Utf8PathBuf>,
    /// The C compiler driver that links. By default it is found on `PATH`.
    pub linker: Option<Utf8PathBuf>,
    /// What the linker gets after the objects.
    pub linker_arguments: Vec<String>,
    /// Where to keep compiled units for later processes.
    pub store: Option<Arc<dyn Store>>,
}

/// Compiles and links the modules of a database. Give [`Backend::emit`] to
/// [`Database::build_with`].
pub struct Backend {
    options: BackendOptions,
    compiler: OnceLock<Compiler>,
    threads: rayon::ThreadPool,
    canceller: Canceller,
    progress: Progress,
    remarks: Remarks,
    /// The objects of the build before the last [`forget_unused`](Self::forget_unused), and those
    /// used since.
    objects: Mutex<[FxHashMap<u128, Bytes>; 2]>,
}

impl Backend {
    /// A back end for the LLVM modules of `database`, with as many threads.
    pub fn new(options: BackendOptions, database: &Database) -> Result<Self, Diagnostic> {
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(database.options().threads.get()).build();
        Ok(Self {
            options,
            compiler: OnceLock::new(),
            threads: threads.map_err(|cause| {
                Diagnostic::error("clave::tool", format!("cannot start threads: {cause}"))
            })?,
            canceller: database.canceller(),
            progress: database.progress(),
            remarks: Remarks::default(),
            objects: Mutex::default(),
        })
    }

    /// What it makes.
    pub fn artifact(&self) -> Artifact {
        self.options.artifact
    }

    /// The object or executable of one module.
    pub fn emit(&self, assembly: &Assembly<'_>) -> Result<Vec<u8>, Diagnostic> {
        let own_triple = assembly.files.iter().find_map(|file| file.triple()).map(Name::text);
        let triple = assembly.target.or(own_triple.as_deref());
        let compiler = self.compiler()?;
        let units = Units::new(assembly)?;
        let mut parts = partition(assembly.items, &units.groups());
        // Only ELF objects can be merged with their local symbols made local again.
        if self.options.artifact == Artifact::Object && (parts.len() == 1 || !is_elf(triple)) {
            let whole = Llvm.write(assembly)?;
            return self.threads.install(|| self.object(compiler, triple, &whole)).map(Vec::from);
        }
        parts.iter_mut().for_each(|part| part.sort_unstable());
        let objects = self.compile_all(&parts, assembly, |index| {
            self.object(compiler, triple, &units.write(&parts[index], index == 0)?)
        })?;
        let link = Link::new(&self.options, compiler, &self.remarks, &objects)?;
        match self.options.artifact {
            Artifact::Object => link.object(&units.promoted()),
            Artifact::Executable if is_web_assembly(triple) => link.web_assembly(),
            Artifact::Executable => link.executable(triple),
        }
    }

    /// Takes what the linker has printed in links that succeeded, as warnings.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.remarks.take()
    }

    /// Frees the objects that no module has used since the last call. A daemon calls it after each
    /// good build.
    pub fn forget_unused(&self) {
        let [earlier, current] = &mut *self.objects.lock().unwrap_or_else(PoisonError::into_inner);
        *earlier = std::mem::take(current);
    }

    /// A failure is not remembered, so a daemon notices when the tool has been installed.
    fn compiler(&self) -> Result<&Compiler, Diagnostic> {
        match self.compiler.get() {
            Some(compiler) => Ok(compiler),
            None => Compiler::find(self.options.llc.as_deref())
                .map(|found| self.compiler.get_or_init(|| found)),
        }
    }

    /// Calls `compile` for each part, the largest first so that no thread is left alone with it at
    /// the end.
    fn compile_all(
        &self,
        parts: &[Vec<usize>],
        assembly: &Assembly<'_>,
        compile: impl Fn(usize) -> Result<Bytes, Diagnostic> + Sync,
    ) -> Result<Vec<Bytes>, Diagnostic> {
        let size = |&index: &usize| {
            parts[index].iter().map(|&item| assembly.items[item].printed.text.len()).sum::<usize>()
        };
        let mut order: Vec<usize> = (0..parts.len()).collect();
        order.sort_by_cached_key(|index| std::cmp::Reverse(size(index)));
        self.progress.begin("compiling", order.iter().map(size).sum());
        let work =
            |index: usize| (index, compile(index).inspect(|_| self.progress.advance(size(&index))));
        let mut objects: Vec<_> =
            self.threads.install(|| order.into_iter().par_bridge().map(work).collect());
        objects.sort_by_key(|object| object.0);
        objects.into_iter().map(|object| object.1).collect()
    }

    /// The object for the text of a unit: from memory, from the store, or from the compiler.
    fn object(
        &self,
        compiler: &Compiler,
        triple: Option<&str>,
        text: &[u8],
    ) -> Result<Bytes, Diagnostic> {
        let level = ["-O0", "-O1", "-O2"][self.options.level as usize];
        let relocation = if is_web_assembly(triple) {
            "-relocation-model=static"
        } else {
            "-relocation-model=pic"
        };
        let arguments = [level, relocation, "-filetype=obj", "-o", "-"];
        let compile = || match self.canceller.is_cancelled() {
            true => Err(Diagnostic::error("clave::tool", "cancelled")),
            false => run(
                Command::new(&compiler.path).args(arguments),
                &compiler.without_coroutines(text)?,
            ),
        };
        if reads_other_files(text) {
            return compile().map(Bytes::from);
        }
        let mut hasher = Xxh3::new();
        [&compiler.version, arguments.join(" ").as_bytes(), text]
            .into_iter()
            .for_each(|part| hasher.update(part));
        let key = hasher.digest128();
        let store = self.options.store.as_deref();
        let objects = || self.objects.lock().unwrap_or_else(PoisonError::into_inner);
        let remembered = objects().iter().find_map(|objects| objects.get(&key).cloned());
        let object = match remembered.or_else(|| store?.load(key)) {
            Some(object) => object,
            None => {
                let object = compile()?;
                store.inspect(|store| store.save(key, &object));
                object.into()
            }
        };
        objects()[1].insert(key, object.clone());
        Ok(object)
    }
}

/// Whether the assembly in a unit takes in a file, so that the unit's text does not decide its
/// object.
fn reads_other_files(unit: &[u8]) -> bool {
    memmem::find_iter(unit, b"asm ").any(|start| {
        let line = unit[start..]
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        [".incbin", ".include"]
            .iter()
            .any(|directive| memmem::find(&line, directive.as_bytes()).is_some())
    })
}

fn is_web_assembly(triple: Option<&str>) -> bool {
    triple.is_some_and(|triple| triple.starts_with("wasm"))
}
