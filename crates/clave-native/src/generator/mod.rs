//! LLVM's code generator, in whichever form the user has it.
//!
//! The shared library is preferred, since one worker process then compiles many units. `llc`,
//! `clang` and `rust-lld` cost a process per unit.

mod library;
mod pool;
mod programs;
mod worker;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use bytes::Bytes;
use clave_ir::{Diagnostic, Target};
pub(crate) use pool::Pool;
pub use pool::WorkerCommand;
pub use worker::serve_as_worker;
use xxhash_rust::xxh3::xxh3_128;

use crate::process::{run, tool_error};
use crate::toolchain::{libraries_beside, program_in, rust_lld_beside};
use crate::{CodeOptions, Toolchain};

/// Something that may be a code generator.
pub(crate) struct Candidate {
    kind: Kind,
    path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// The shared library of this major version.
    Library(u32),
    Llc,
    Clang,
    RustLld,
}

/// A code generator that is new enough for its input.
pub(crate) struct Generator {
    kind: Kind,
    path: PathBuf,
    /// Tells it from other versions and builds, in the key of whatever it compiles.
    pub identity: u128,
}

/// All that the units of one module share.
pub(crate) struct Task<'a> {
    pub options: &'a CodeOptions,
    pub target: Target,
    /// The passes that run first.
    pub passes: &'a str,
    pub toolchain: &'a Toolchain,
}

/// The machine code of one unit.
pub(crate) struct Code {
    pub bytes: Bytes,
    /// LLVM's warnings.
    pub remarks: String,
}

/// Why there is no machine code.
pub(crate) enum Failure {
    /// This generator cannot do it, and another may.
    Unsuitable(String),
    /// No generator would do better.
    Error(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

/// What there is to try, the best first.
pub(crate) fn candidates(toolchain: &Toolchain) -> Box<dyn Iterator<Item = Candidate> + '_> {
    match &toolchain.llc {
        Some(llc) => Box::new(std::iter::once(Candidate { kind: Kind::Llc, path: llc.clone() })),
        None => Box::new(toolchain.folders().flat_map(|folder| candidates_in(&folder))),
    }
}

fn candidates_in(folder: &Path) -> Vec<Candidate> {
    let libraries = libraries_beside(folder).into_iter();
    let libraries =
        libraries.map(|(version, path)| Candidate { kind: Kind::Library(version), path });
    let programs = [
        (Kind::Llc, program_in(folder, "llc")),
        (Kind::Clang, program_in(folder, "clang")),
        (Kind::RustLld, rust_lld_beside(folder)),
    ];
    let programs =
        programs.into_iter().filter_map(|(kind, path)| Some(Candidate { kind, path: path? }));
    libraries.chain(programs).collect()
}

impl Candidate {
    /// The generator, if it is one of at least the major version `oldest`.
    pub(crate) fn examine(self, oldest: u32) -> Result<Generator, Failure> {
        let Self { kind, path } = self;
        let (version, description) = match kind {
            Kind::Library(version) => (version, describe_library(&path)?),
            Kind::Llc => describe_program(&path, &[], "LLVM version ")?,
            Kind::Clang => describe_program(&path, &[], "clang version ")?,
            Kind::RustLld => describe_program(&path, &["-flavor", "gnu"], "LLD ")?,
        };
        if version < oldest {
            let reason = format!("`{}` is from LLVM {version}, which is too old", path.display());
            return Err(Failure::Unsuitable(reason));
        }
        Ok(Generator { kind, path, identity: xxh3_128(&description) })
    }
}

/// The library's name and size, and its first page, which holds the headers and the build id.
fn describe_library(path: &Path) -> Result<Vec<u8>, Failure> {
    let describe = || {
        let file = std::fs::File::open(path)?;
        let mut description =
            format!("{:?} {}", path.file_name(), file.metadata()?.len()).into_bytes();
        file.take(4096).read_to_end(&mut description)?;
        std::io::Result::Ok(description)
    };
    describe()
        .map_err(|cause| Failure::Unsuitable(format!("cannot read `{}`: {cause}", path.display())))
}

/// The major version that follows `label` in what the program says about itself, and all of that.
fn describe_program(path: &Path, flags: &[&str], label: &str) -> Result<(u32, Vec<u8>), Failure> {
    let said = run(Command::new(path).args(flags).arg("--version"), &[]);
    let said = said.map_err(|error| Failure::Unsuitable(error.message))?.output;
    let major = |text: &str| text.split_once(label)?.1.split('.').next()?.parse().ok();
    match major(&String::from_utf8_lossy(&said)) {
        Some(version) => Ok((version, said)),
        None => Err(Failure::Unsuitable(format!("`{}` is not from LLVM", path.display()))),
    }
}

impl Generator {
    /// Compiles a unit, which is bitcode or text.
    pub(crate) fn compile(
        &self,
        pool: &Pool,
        task: &Task<'_>,
        unit: &[u8],
    ) -> Result<Code, Failure> {
        match self.kind {
            Kind::Library(_) => pool.compile(&self.path, task, unit),
            Kind::Llc => programs::llc(&self.path, task, unit),
            Kind::Clang => programs::clang(&self.path, task, unit),
            Kind::RustLld => programs::rust_lld(&self.path, task, unit),
        }
    }
}

/// The error for when no candidate would do. `reason` is why the first would not.
pub(crate) fn missing(reason: Option<String>, oldest: u32) -> Diagnostic {
    let absent = "native outputs need LLVM's code generator, and there is none on PATH";
    tool_error(reason.unwrap_or_else(|| absent.to_owned())).help(format!(
        "install LLVM {oldest} or later (on Debian, `apt install llvm-{oldest} lld-{oldest}`), \
         or name its `llc` with --llc"
    ))
}
