//! Finds the files that the command line names.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use camino::{Utf8Path, Utf8PathBuf};
use clave_db::Encoding;
use clave_ir::{Diagnostic, limits};
use walkdir::{DirEntry, WalkDir};

use super::failure;
use super::mark::is_marked_as_output;

/// The argument that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

/// The files that the arguments stand for at one moment.
#[derive(Default, PartialEq)]
pub struct Inputs {
    /// The files, by the path that messages show.
    pub files: BTreeMap<Utf8PathBuf, Input>,
    /// The folders that were searched.
    pub folders: Vec<PathBuf>,
    /// A source in the output folder, which the search has left out.
    pub among_outputs: Option<PathBuf>,
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, PartialEq)]
pub struct Input {
    /// Where to read it. `None` is standard input.
    pub path: Option<Utf8PathBuf>,
    /// Its name below the folder that it was found in, or else its file name.
    pub relative: Utf8PathBuf,
    /// The index of the argument that led to it.
    pub rank: usize,
}

impl Inputs {
    /// Searches folders to any depth, following links, and leaving out hidden names and `output`.
    pub fn find(arguments: &[Utf8PathBuf], output: Option<&Path>) -> Self {
        // A file that clave did not write is a source, even if it stands where the output is to go.
        let output = output.filter(|&path| !path.is_file() || is_marked_as_output(path));
        let mut inputs = Self::default();
        for (rank, argument) in arguments.iter().enumerate() {
            if argument != STANDARD_INPUT && argument.is_dir() {
                inputs.search(argument, rank, output);
            } else {
                let (name, input) = Input::named(argument, rank);
                inputs.files.entry(name).or_insert(input);
            }
        }
        inputs
    }

    fn add(&mut self, path: &Utf8Path, relative: &Utf8Path, rank: usize) {
        let input = Input { path: Some(path.to_owned()), relative: relative.to_owned(), rank };
        self.files.entry(path.to_owned()).or_insert(input);
    }

    fn search(&mut self, folder: &Utf8Path, rank: usize, output: Option<&Path>) {
        let is_output = |path: &Path| {
            output.is_some_and(|output| path.canonicalize().is_ok_and(|path| path == output))
        };
        let mut is_output_inside = false;
        let wanted = |entry: &DirEntry| {
            if entry.depth() == 0 {
                return true;
            }
            let may_be_output = entry.path_is_symlink()
                || output.and_then(Path::file_name) == Some(entry.file_name());
            if is_hidden(entry.path()) {
                return false;
            }
            if may_be_output && is_output(entry.path()) {
                is_output_inside = true;
                return false;
            }
            true
        };
        let mut found = false;
        for entry in walk(folder.as_ref()).filter_entry(wanted) {
            let path = match &entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    self.folders.push(entry.path().to_owned());
                    continue;
                }
                // Reading a pipe or a device might never end.
                Ok(entry) if !entry.file_type().is_file() => continue,
                Ok(entry) => entry.path(),
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => error.path().unwrap_or(folder.as_std_path()),
            };
            let cause = entry.as_ref().err().and_then(walkdir::Error::io_error);
            match Utf8Path::from_path(path) {
                // A link that leads nowhere is reported when it is read.
                Some(path) if Self::is_candidate(path.as_ref()) => {
                    self.add(path, path.strip_prefix(folder).unwrap_or(path), rank);
                    found = true;
                }
                None if Self::is_candidate(path) => {
                    let error = format!("the name of `{}` is not UTF-8", path.display());
                    self.errors
                        .push(Diagnostic::error("clave::file", error).help("rename the file"));
                }
                path => {
                    let cause = cause.filter(|cause| cause.kind() != io::ErrorKind::NotFound);
                    self.errors.extend(
                        cause.map(|cause| failure("search", path.unwrap_or(folder), cause)),
                    );
                }
            }
        }
        if is_output_inside && let Some(output) = output {
            self.among_outputs = first_source(output);
        }
        if !found {
            let error = Diagnostic::error(
                "clave::file",
                format!("there is no .ll, .bc, .mlir or .clb file in `{folder}`"),
            );
            self.errors.push(
                error.help("have your compiler write IR there, as `clang -S -emit-llvm` does"),
            );
        }
    }

    /// Whether a file of this name counts as an input when it is in a folder that is searched.
    pub fn is_candidate(path: &Path) -> bool {
        !is_hidden(path) && Encoding::of_path(Utf8Path::new(&*path.to_string_lossy())).is_some()
    }
}

fn walk(folder: &Path) -> walkdir::IntoIter {
    WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter()
}

/// The first file below `folder` that would be an input, and that clave did not write.
fn first_source(folder: &Path) -> Option<PathBuf> {
    let entries = walk(folder).filter_entry(|entry| !is_hidden(entry.path())).flatten();
    let mut files = entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
    files.find(|path| Inputs::is_candidate(path) && !is_marked_as_output(path))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

impl Input {
    /// The input that an argument names directly, with the name that messages show.
    pub fn named(argument: &Utf8Path, rank: usize) -> (Utf8PathBuf, Self) {
        match argument.as_str() {
            STANDARD_INPUT => {
                ("<stdin>".into(), Self { path: None, relative: "stdin".into(), rank })
            }
            _ => (
                argument.into(),
                Self {
                    path: Some(argument.into()),
                    relative: argument.file_name().unwrap_or_default().into(),
                    rank,
                },
            ),
        }
    }

    /// The file's bytes. It is read and not mapped, since it may be truncated at any time.
    pub fn read(&self) -> Result<Bytes, Diagnostic> {
        let Some(path) = &self.path else {
            return read_within_limit(io::stdin().lock(), 0)
                .map_err(|cause| failure("read", "<stdin>".into(), &cause));
        };
        if let Some(advice) = path.extension().and_then(advice_for_extension) {
            return Err(Diagnostic::error(
                "clave::file",
                format!("`{path}` is not LLVM IR or MLIR"),
            )
            .help(advice));
        }
        let file = std::fs::File::open(path);
        let bytes = file.and_then(|file| read_within_limit(&file, file.metadata()?.len()));
        let bytes = bytes.map_err(|cause| failure("read", path, &cause))?;
        clave_native::view::self_contained(path.as_ref(), bytes)
    }
}

fn read_within_limit(source: impl Read, expected: u64) -> io::Result<Bytes> {
    let too_large = || {
        io::Error::other(format!("it is larger than the limit of {} GiB", limits::FILE_SIZE >> 30))
    };
    let within = |size: u64| {
        usize::try_from(size).ok().filter(|&size| size <= limits::FILE_SIZE).ok_or_else(too_large)
    };
    let mut bytes = Vec::with_capacity(within(expected)?);
    within(source.take(limits::FILE_SIZE as u64 + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes.into())
}

/// What to do with a source file that was given in place of its IR.
fn advice_for_extension(extension: &str) -> Option<&'static str> {
    match extension {
        "c" | "h" | "cc" | "cpp" | "cxx" | "m" => {
            Some("turn it into IR with `clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm`")
        }
        "rs" => Some("turn it into IR with `rustc -O -C no-prepopulate-passes --emit llvm-ir`"),
        _ => None,
    }
}
