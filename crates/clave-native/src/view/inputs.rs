//! Finds and opens the inputs of a link, in the linker's order.
//!
//! What cannot be found or understood is left out: it is not bitcode, so the real linker gets it
//! and says what is wrong.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use clave_ir::Diagnostic;
use clave_llvm::bitcode::{self, is_bitcode};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind};

use super::arguments::{Argument, Arguments, Meaning};
use super::script::Script;
use super::{symbols, unsupported};

/// How deep linker scripts may name each other.
const DEEPEST_SCRIPT: usize = 16;

/// An object, an archive or a shared library.
pub(super) struct Input {
    pub path: PathBuf,
    /// The words of the command line that name it. One that a script names has none.
    pub words: Option<Range<usize>>,
    pub kind: Kind,
    /// Whether a member is linked only if it defines something that is missing.
    pub is_lazy: bool,
    /// GNU's linkers take a lazy member only for the inputs of its own group. An input outside any
    /// group is one by itself.
    pub group: usize,
    /// The members of an archive, or else the file itself.
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Object,
    Archive,
    Shared,
}

/// A file in an archive.
#[derive(Clone)]
pub struct Member {
    /// Its name there.
    pub name: Vec<u8>,
    /// Its contents.
    pub bytes: Bytes,
    /// Whether those are bitcode.
    pub is_bitcode: bool,
}

impl Input {
    pub(super) fn has_bitcode(&self) -> bool {
        self.members.iter().any(|member| member.is_bitcode)
    }
}

/// The inputs, and the linker scripts among them.
pub(super) struct Loaded {
    pub inputs: Vec<Input>,
    pub scripts: Vec<Script>,
}

/// What the flags before an input have said.
#[derive(Clone, Copy, Default)]
struct State {
    is_whole: bool,
    is_static: bool,
}

struct Loader<'a> {
    loaded: Loaded,
    prefers_embedded: &'a dyn Fn(&Path) -> bool,
    sysroot: &'a str,
    folders: Vec<PathBuf>,
    state: State,
    is_lazy: bool,
    group: usize,
    open_groups: usize,
}

pub(super) fn load(
    arguments: &Arguments,
    prefers_embedded: &dyn Fn(&Path) -> bool,
) -> Result<Loaded, Diagnostic> {
    let mut loader = Loader {
        loaded: Loaded { inputs: Vec::new(), scripts: Vec::new() },
        prefers_embedded,
        sysroot: arguments.values(Meaning::Sysroot).last().unwrap_or_default(),
        folders: Vec::new(),
        state: State::default(),
        is_lazy: false,
        group: 0,
        open_groups: 0,
    };
    loader.folders =
        arguments.values(Meaning::SearchFolder).map(|name| loader.rooted(name)).collect();
    let mut saved = Vec::new();
    for Argument { meaning, value, words } in &arguments.0 {
        let mut path = None;
        match *meaning {
            Meaning::File => path = Some(value.into()),
            Meaning::Library => path = loader.library(value),
            Meaning::Script => path = loader.file(value),
            Meaning::WholeArchive(is_on) => loader.state.is_whole = is_on,
            Meaning::StaticOnly(is_on) => loader.state.is_static = is_on,
            Meaning::Group(is_on) => loader.set_group(is_on),
            Meaning::Lazy(is_on) => {
                loader.is_lazy = is_on;
                loader.set_group(is_on);
            }
            Meaning::PushState => saved.push(loader.state),
            Meaning::PopState => loader.state = saved.pop().unwrap_or(loader.state),
            _ => {}
        }
        if let Some(path) = path {
            loader.add(path, Some(words.clone()), 0)?;
        }
    }
    Ok(loader.loaded)
}

impl Loader<'_> {
    fn rooted(&self, name: &str) -> PathBuf {
        match name.strip_prefix('=').or(name.strip_prefix("$SYSROOT")) {
            Some(rest) => format!("{}{rest}", self.sysroot).into(),
            None => name.into(),
        }
    }

    /// The file for `-lname`.
    fn library(&self, name: &str) -> Option<PathBuf> {
        let names = match name.strip_prefix(':') {
            Some(exact) => vec![exact.to_owned()],
            None if self.state.is_static => vec![format!("lib{name}.a")],
            None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
        };
        let paths =
            |folder: &PathBuf| names.iter().map(|name| folder.join(name)).collect::<Vec<_>>();
        self.folders.iter().flat_map(paths).find(|path| path.is_file())
    }

    /// A file in the working folder or in a library folder.
    fn file(&self, name: &str) -> Option<PathBuf> {
        let searched = self.folders.iter().map(|folder| folder.join(name));
        [self.rooted(name)].into_iter().chain(searched).find(|path| path.is_file())
    }

    /// The file that the script at `script` means by `name`.
    fn named_by_script(&self, script: &Path, name: &str) -> Option<PathBuf> {
        if let Some(library) = name.strip_prefix("-l") {
            return self.library(library);
        }
        if name.starts_with('/') && script.starts_with(self.sysroot) {
            return Some(format!("{}{name}", self.sysroot).into());
        }
        let beside = script.with_file_name(name);
        if beside.is_file() { Some(beside) } else { self.file(name) }
    }

    fn set_group(&mut self, opens: bool) {
        if !opens {
            self.open_groups = self.open_groups.saturating_sub(1);
            return;
        }
        self.group += usize::from(self.open_groups == 0);
        self.open_groups += 1;
    }

    fn add(
        &mut self,
        path: PathBuf,
        words: Option<Range<usize>>,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        let Some(bytes) = map(&path) else { return Ok(()) };
        let kind = match object::File::parse(&*bytes).map(|file| file.kind()) {
            Ok(ObjectKind::Dynamic) => Kind::Shared,
            Ok(_) => Kind::Object,
            Err(_) if is_bitcode(&bytes) => Kind::Object,
            Err(_) if ArchiveFile::parse(&*bytes).is_ok() => Kind::Archive,
            Err(_) => return self.add_script(&path, &bytes, depth),
        };
        let mut members = match kind {
            Kind::Archive => archive_members(&path, &bytes, &map)?,
            Kind::Object | Kind::Shared => vec![Member::new(b"", bytes)],
        };
        if (self.prefers_embedded)(&path) {
            members = members.into_iter().map(Member::embedded).collect();
        }
        let is_lazy = match kind {
            Kind::Object => self.is_lazy && !self.state.is_whole,
            Kind::Archive => !self.state.is_whole,
            Kind::Shared => false,
        };
        self.group += usize::from(self.open_groups == 0);
        let input = Input { path, words, kind, is_lazy, group: self.group, members };
        if input.words.is_none() && input.has_bitcode() {
            return Err(unsupported(format!(
                "`{}`, which is bitcode, in a linker script",
                input.path.display()
            )));
        }
        self.loaded.inputs.push(input);
        Ok(())
    }

    fn add_script(&mut self, path: &Path, bytes: &[u8], depth: usize) -> Result<(), Diagnostic> {
        if depth == DEEPEST_SCRIPT {
            return Err(unsupported(format!("`{}`, which names itself", path.display())));
        }
        let script = Script::parse(&String::from_utf8_lossy(bytes))?;
        for folder in &script.search_folders {
            self.folders.push(self.rooted(folder));
        }
        self.set_group(true);
        for name in &script.inputs {
            if let Some(input) = self.named_by_script(path, name) {
                self.add(input, None, depth + 1)?;
            }
        }
        self.set_group(false);
        self.loaded.scripts.push(script);
        Ok(())
    }
}

impl Member {
    /// A member of this name and these contents.
    pub fn new(name: &[u8], bytes: Bytes) -> Self {
        Self { name: name.to_vec(), is_bitcode: is_bitcode(&bytes), bytes }
    }

    /// The names that its bitcode defines for other files.
    pub fn definitions(&self) -> Vec<&[u8]> {
        let symbols = symbols::of_bitcode(&self.bytes).unwrap_or_default();
        let defined = symbols.into_iter().filter(|symbol| symbol.role.is_definition());
        defined.map(|symbol| symbol.name).collect()
    }

    /// The bitcode that it was compiled from, if it holds that.
    fn embedded(self) -> Self {
        match bitcode::embedded(&self.bytes) {
            Some(bitcode) => Self::new(&self.name, bitcode),
            None => self,
        }
    }
}

/// The `bytes` of the file at `path`. If that is a thin archive, it is given with its members in
/// it.
pub fn self_contained(path: &Path, bytes: Bytes) -> Result<Bytes, Diagnostic> {
    if !bitcode::is_thin_archive(&bytes) {
        return Ok(bytes);
    }
    // They are not mapped, since under `clave watch` they may be truncated at any time.
    let read = |path: &Path| Some(path.is_file().then(|| std::fs::read(path))?.ok()?.into());
    write_archive(&archive_members(path, &bytes, &read)?)
}

/// The members of the archive at `path`.
pub fn read_archive(path: &Path) -> Result<Vec<Member>, Diagnostic> {
    let missing = || Diagnostic::error("clave::file", format!("cannot read `{}`", path.display()));
    archive_members(path, &map(path).ok_or_else(missing)?, &map)
}

/// An archive of `members`, with an index.
pub fn write_archive(members: &[Member]) -> Result<Bytes, Diagnostic> {
    let members: Vec<_> = members.iter().map(|member| (&*member.name, &*member.bytes)).collect();
    Ok(crate::archive::write(&members)?.into())
}

/// The files that the thin archive at `path` names, whether they exist or not. Any other file names
/// none.
pub fn thin_members(path: &Path) -> Vec<PathBuf> {
    let read = || {
        let mut file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
        let mut bytes = object::archive::THIN_MAGIC.to_vec();
        file.read_exact(&mut bytes).ok()?;
        bitcode::is_thin_archive(&bytes).then(|| file.read_to_end(&mut bytes))?.ok()?;
        bitcode::archive_members(&bytes.into(), &|_| Ok(Bytes::new())).ok()
    };
    read().into_iter().flatten().map(|member| path.with_file_name(member.name)).collect()
}

/// The index is not used: GNU's `ar` may leave bitcode out of it.
fn archive_members(
    path: &Path,
    bytes: &Bytes,
    load: &dyn Fn(&Path) -> Option<Bytes>,
) -> Result<Vec<Member>, Diagnostic> {
    let damaged = |cause: &dyn std::fmt::Display| {
        Diagnostic::error("clave::file", format!("cannot read `{}`: {cause}", path.display()))
    };
    let open = |name: &str| {
        let missing = || Diagnostic::error("clave::file", format!("`{name}` is missing"));
        load(&path.with_file_name(name)).ok_or_else(missing)
    };
    let members =
        bitcode::archive_members(bytes, &open).map_err(|error| damaged(&error.message))?;
    Ok(members
        .into_iter()
        .map(|member| Member::new(member.name.as_bytes(), member.bytes))
        .collect())
}

/// Libraries are large, and only their tables of symbols are read.
#[expect(unsafe_code, reason = "a mapped file can change")]
fn map(path: &Path) -> Option<Bytes> {
    if !path.is_file() {
        return None;
    }
    // SAFETY: like every linker, it relies on the build not to change its inputs while it runs.
    let map = unsafe { memmap2::Mmap::map(&std::fs::File::open(path).ok()?) };
    map.ok().map(Bytes::from_owner)
}
