//! The modules that the suites read.

use anyhow::{Context as _, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::Context;
use super::case::{Artifact, Case};
use super::selection::Selection;
use crate::corpus::Program;
use crate::{files, generate};

/// How many generated programs join the MLIR files of a suite by default.
const GENERATED_INPUTS: u64 = 20;

/// A module, and the name that reports and filters know it by.
#[derive(Clone)]
pub struct Input {
    name: String,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    File(Utf8PathBuf),
    /// An MLIR file with dialects that clave reads in generic form only.
    OtherDialects(Utf8PathBuf),
    /// Such a file as it is written.
    AsWritten(Utf8PathBuf),
    Seed(u64),
}

impl Input {
    /// The random MLIR program of `seed`.
    pub fn generated(seed: u64) -> Self {
        Self { name: format!("seed-{seed}"), origin: Origin::Seed(seed) }
    }

    /// The same file, with no conversion to the generic form.
    pub fn into_written(self) -> Self {
        match self.origin {
            Origin::OtherDialects(path) => Self { origin: Origin::AsWritten(path), ..self },
            _ => self,
        }
    }

    /// The file that clave gets.
    pub fn load(&self, case: &Case<'_>) -> Result<Artifact> {
        let text = match &self.origin {
            Origin::File(path) | Origin::AsWritten(path) => return Artifact::read(path.clone()),
            Origin::OtherDialects(path) => {
                self.generic_form(case, &files::read(path)?).context("on the input")?
            }
            Origin::Seed(seed) => generate::mlir::program(*seed).into_bytes(),
        };
        case.write("input.mlir", text)
    }

    /// How `mlir-opt` prints `module`, which stems from this input.
    pub fn generic_form(&self, case: &Case<'_>, module: &[u8]) -> Result<Vec<u8>> {
        let is_other = matches!(self.origin, Origin::OtherDialects(_) | Origin::AsWritten(_));
        let flags = if is_other { "--allow-unregistered-dialect" } else { "" };
        case.llvm.cache.remember("mlir-print", &[flags.as_bytes(), module], || {
            case.llvm
                .tool("mlir-opt")
                .arg("--mlir-print-op-generic")
                .args(flags.split_whitespace())
                .filter(module)
        })
    }
}

impl std::fmt::Display for Input {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl Context {
    /// The files in `part` of the public folder, such as `llvm/valid`. None if that folder was not
    /// given.
    pub fn public_files(&self, part: &str) -> Result<Vec<Input>> {
        let Some(public) = &self.public else { return Ok(Vec::new()) };
        let extension = if part.starts_with("llvm") { "ll" } else { "mlir" };
        let origin = if part == "mlir/other" { Origin::OtherDialects } else { Origin::File };
        listed(&public.join(part), &format!("public/{part}"), extension, origin)
    }

    /// The modules of the selected corpus programs, as far as they can be had without a download.
    pub fn corpus_files(&self, selection: &Selection) -> Result<Vec<Input>> {
        let is_at_hand = |&program: &Program| self.corpus.has(program) || !program.needs_sources();
        let programs: Vec<_> = selection.programs().iter().copied().filter(is_at_hand).collect();
        let programs = self.corpus.prepare(&self.llvm, &programs)?;
        let lists = programs
            .iter()
            .map(|program| listed(&program.folder, &program.to_string(), "ll", Origin::File));
        Ok(lists.collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The files below `folder` of this project that end in `extension`.
pub fn project_files(folder: &str, extension: &str) -> Result<Vec<Input>> {
    listed(&files::in_project(folder), folder, extension, Origin::File)
}

/// The traps: small programs that exit with 0 unless the rule in their name is broken.
pub fn traps() -> Result<Vec<Input>> {
    project_files("testdata/traps", "ll")
}

/// The programs that lowering once got wrong.
pub fn mlir_traps() -> Result<Vec<Input>> {
    project_files("testdata/traps", "mlir")
}

/// A few random MLIR programs.
pub fn generated(selection: &Selection) -> Vec<Input> {
    selection.seeds_or_first(GENERATED_INPUTS).map(Input::generated).collect()
}

fn listed(
    folder: &Utf8Path,
    prefix: &str,
    extension: &str,
    origin: fn(Utf8PathBuf) -> Origin,
) -> Result<Vec<Input>> {
    let paths = files::with_extension(folder, extension)?;
    ensure!(!paths.is_empty(), "{folder} has no .{extension} files");
    let input = |path: Utf8PathBuf| {
        let name = format!("{prefix}/{}", path.strip_prefix(folder)?);
        Ok(Input { name, origin: origin(path) })
    };
    paths.into_iter().map(input).collect()
}
