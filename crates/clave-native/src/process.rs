//! Runs other programs, and gives them a folder to work in. No shell is involved.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use clave_ir::Diagnostic;

/// Where a crash report of LLVM's starts. It is about LLVM's insides, and of no use to the user.
const CRASH_DUMP: [&str; 2] = ["PLEASE submit a bug report", "Stack dump:"];

/// What a program that succeeded has printed.
pub(crate) struct Printed {
    pub output: Vec<u8>,
    pub remarks: String,
}

/// Runs `command` with `input`. If it fails, the error holds what it said.
pub(crate) fn run(command: &mut Command, input: &[u8]) -> Result<Printed, Diagnostic> {
    let program = command.get_program().display().to_string();
    let cannot = |cause| tool_error(format!("cannot run `{program}`: {cause}"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(cannot)?;
    let mut pipe = child.stdin.take().expect("the input is piped");
    let output = std::thread::scope(|scope| {
        // A tool that stops reading has failed, and says why itself.
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output()
    });
    let output = output.map_err(cannot)?;
    let remarks = without_crash_dump(&output.stderr);
    if output.status.success() {
        return Ok(Printed { output: output.stdout, remarks });
    }
    Err(with_remarks(tool_error(format!("`{program}` failed ({})", output.status)), remarks))
}

pub(crate) fn without_crash_dump(said: &[u8]) -> String {
    let said = String::from_utf8_lossy(said);
    let end = CRASH_DUMP.iter().filter_map(|start| said.find(start)).min();
    said[..end.unwrap_or(said.len())].trim().to_owned()
}

pub(crate) fn tool_error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("clave::tool", message)
}

pub(crate) fn with_remarks(error: Diagnostic, remarks: String) -> Diagnostic {
    if remarks.is_empty() { error } else { error.help(remarks) }
}

/// A temporary folder that only the user can enter. It goes when this is dropped.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    /// Makes an empty one.
    pub fn new() -> Result<Self, Diagnostic> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("clave").permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut live = live_folders();
        let folder = builder.tempdir_in(Self::parent()).map_err(scratch_failure)?;
        live.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    /// Removes those of all threads, for a process that is about to end without unwinding.
    pub fn remove_all() {
        for folder in live_folders().drain(..) {
            _ = std::fs::remove_dir_all(folder);
        }
    }

    /// The system's folder for temporary files. An empty `TMPDIR` counts as not set.
    pub fn parent() -> PathBuf {
        let folder = std::env::temp_dir();
        if folder.as_os_str().is_empty() { "/tmp".into() } else { folder }
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a file in it or below it, and gives its path.
    pub fn write(&self, name: &str, contents: &[u8]) -> Result<PathBuf, Diagnostic> {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(self.path())).map_err(scratch_failure)?;
        std::fs::write(&path, contents).map_err(scratch_failure)?;
        Ok(path)
    }

    /// Writes the objects of a module's units, and gives their paths.
    pub(crate) fn write_objects(&self, objects: &[Bytes]) -> Result<Vec<PathBuf>, Diagnostic> {
        let write = |(index, object): (usize, &Bytes)| self.write(&format!("{index}.o"), object);
        objects.iter().enumerate().map(write).collect()
    }

    /// Runs `command` with `-o` and a file in the folder. It gives the file's contents as the
    /// output, and all that the command printed as its remarks.
    pub(crate) fn produce(&self, command: &mut Command) -> Result<Printed, Diagnostic> {
        let path = self.path().join("program");
        let printed = run(command.arg("-o").arg(&path), &[])?;
        let output = std::fs::read(path).map_err(|cause| {
            tool_error(format!("`{}` wrote no output: {cause}", command.get_program().display()))
        })?;
        let remarks = String::from_utf8_lossy(&printed.output) + &*printed.remarks;
        Ok(Printed { output, remarks: remarks.trim().to_owned() })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        live_folders().retain(|folder| folder != self.path());
    }
}

fn live_folders() -> MutexGuard<'static, Vec<PathBuf>> {
    static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn scratch_failure(cause: std::io::Error) -> Diagnostic {
    Diagnostic::error("clave::file", format!("cannot use the temporary folder: {cause}"))
        .help("TMPDIR chooses another")
}
