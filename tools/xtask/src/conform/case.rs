//! One run of one check: its folder, its calls of clave, and the report of its failure.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::Context;
use super::group::{Check, Group};
use super::tally::Verdict;
use crate::clave::Clave;
use crate::files::{self, Scratch};
use crate::llvm::Llvm;
use crate::process::{Outcome, Process, in_one_line};

/// Where cases have their folders. Only those of failed cases stay.
const FOLDERS: &str = "target/conform";
/// How long the folder of a failed case stays.
const KEPT_FOR: Duration = Duration::from_secs(6 * 60 * 60);
/// How many characters of the reason for a failure its line shows.
const SHOWN_REASON: usize = 360;
/// The processor time after which clave counts as hanging on a file of under a megabyte.
const HANG_SECONDS: u32 = 20;
/// The same for any other input, native code generation included.
const LARGE_HANG_SECONDS: u32 = 600;
/// How a panic shows, also one that clave has caught and turned into a report.
const PANIC_SIGNS: [&str; 4] = ["panicked", "clave::panic", "clave::internal", "internal error"];

/// The error of a case that ends in [`Verdict::Crashed`].
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Crash(String);

/// The error of a case that ends in [`Verdict::NoReference`].
#[derive(Debug, thiserror::Error)]
#[error("there is no reference")]
pub struct NoReference;

/// What a check works with.
pub struct Case<'a> {
    /// The program under test.
    pub clave: &'a Clave,
    /// The reference tools.
    pub llvm: &'a Llvm,
    /// The option that tells clave which passes to run.
    pub pipeline: &'a str,
    /// The place for all files that would help to understand a failure.
    pub folder: Scratch,
    clave_calls: RefCell<Vec<String>>,
}

/// A file that a check has made.
pub struct Artifact {
    /// Where it is.
    pub path: Utf8PathBuf,
    /// What it holds.
    pub content: Vec<u8>,
}

impl Artifact {
    /// The file at `path`.
    pub fn read(path: Utf8PathBuf) -> Result<Self> {
        Ok(Self { content: files::read(&path)?, path })
    }
}

impl Case<'_> {
    /// Writes a file into the case's folder.
    pub fn write(&self, name: &str, content: Vec<u8>) -> Result<Artifact> {
        Ok(Artifact { path: self.folder.file(name, &content)?, content })
    }

    /// Has clave build `input` into the file `name` of the case's folder, with the case's pipeline
    /// and `flags`.
    pub fn build(&self, input: &Utf8Path, name: &str, flags: &[&str]) -> Result<Artifact> {
        let output = self.folder.join(name);
        self.attempt(
            self.clave.build(input).arg(self.pipeline).output(&output).args(flags),
            input,
        )?
        .successful()?;
        Artifact::read(output)
    }

    /// Runs a call of clave on `input`. Any end but success or an orderly refusal is a crash.
    pub fn attempt(&self, call: Process, input: &Utf8Path) -> Result<Outcome> {
        self.clave_calls.borrow_mut().push(call.to_string());
        let is_small =
            input.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() < 1 << 20);
        let outcome = call
            .limit_seconds(if is_small { HANG_SECONDS } else { LARGE_HANG_SECONDS })
            .attempt(&[])?;
        let is_orderly = match outcome.code() {
            Some(0) => !outcome.stderr.contains("panicked at"),
            Some(1) => {
                let stdout = String::from_utf8_lossy(&outcome.stdout);
                !PANIC_SIGNS
                    .iter()
                    .any(|sign| outcome.stderr.contains(sign) || stdout.contains(sign))
            }
            _ => false,
        };
        if !is_orderly {
            bail!(Crash(outcome.to_string()));
        }
        Ok(outcome)
    }

    /// Runs a step of a project's build to a successful end, and keeps what it prints.
    pub fn step(&self, step: &Process) -> Result<Vec<u8>> {
        let outcome = step.attempt(&[])?;
        self.folder.file("last-step.txt", [&outcome.stdout, outcome.stderr.as_bytes()].concat())?;
        Ok(outcome.successful()?.stdout)
    }

    /// Keeps the folder, with the calls of clave and the whole `reason` in `failure.txt`, and
    /// returns its path.
    fn keep(self, reason: &str) -> Result<Utf8PathBuf> {
        self.folder
            .file("failure.txt", format!("{}\n\n{reason}\n", self.clave_calls.take().join("\n")))?;
        Ok(self.folder.keep())
    }
}

/// Runs the case `name` of `group`. A failure is printed as one line.
pub fn judge(context: &Context, group: &Group, name: &str, check: &Check) -> Verdict {
    let report = |label: &str, reason: &str, folder: &str| {
        println!(
            "{label} {} {name}: {:.SHOWN_REASON$} [{folder}]",
            group.title,
            in_one_line(reason)
        );
    };
    let attempt = || -> Result<Verdict> {
        let prefix = format!("{:.60}-", Utf8Path::new(name).file_stem().unwrap_or_default());
        let folder = Scratch::inside(&files::in_project(FOLDERS), &prefix)?;
        let clave = &context.clave;
        let llvm = &context.llvm;
        let case = Case {
            clave,
            llvm,
            pipeline: &group.pipeline,
            folder,
            clave_calls: RefCell::default(),
        };
        let Err(error) = check(&case) else { return Ok(Verdict::Passed) };
        if error.is::<NoReference>() {
            return Ok(Verdict::NoReference);
        }
        let (verdict, label) = if error.is::<Crash>() {
            (Verdict::Crashed, "CRASH")
        } else {
            (Verdict::Failed, "FAIL")
        };
        let reason = format!("{error:#}");
        report(
            label,
            &reason,
            &format!("{FOLDERS}/{}", case.keep(&reason)?.file_name().unwrap_or_default()),
        );
        Ok(verdict)
    };
    attempt().unwrap_or_else(|error| {
        report("FAIL", &format!("{error:#}"), "no files");
        Verdict::Failed
    })
}

/// Removes the folders that earlier runs have left. One that cannot be removed does no harm.
pub fn remove_old_folders() {
    for entry in std::fs::read_dir(FOLDERS).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age > Some(KEPT_FOR) {
            _ = std::fs::remove_dir_all(entry.path());
        }
    }
}
