//! Finds and runs the programs that compile and link. No shell is involved.

use std::borrow::Cow;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};

use camino::Utf8Path;
use clave_ir::Diagnostic;

/// The LLVM whose text clave writes.
const LLVM_VERSION: u32 = 22;
/// How many later versions are looked for by name.
const LATER_VERSIONS: u32 = 8;
const INSTALL_LLVM: &str = "install LLVM 22 or later (on Debian, `apt install llvm-22 lld-22`)";

/// LLVM's code generator.
pub(crate) struct Compiler {
    pub path: PathBuf,
    /// All that it says about itself, which goes into the key of whatever it compiles.
    pub version: Vec<u8>,
}

impl Compiler {
    /// The `chosen` one, or else the first on `PATH` that is new enough.
    pub(crate) fn find(chosen: Option<&Utf8Path>) -> Result<Self, Diagnostic> {
        let candidates = chosen.map_or_else(|| installed("llc"), |path| vec![path.into()]);
        let mut problem = missing("llc", &format!("{INSTALL_LLVM}, or name it with --llc"));
        for path in candidates {
            let version = run(Command::new(&path).arg("--version"), &[])?;
            let message = match major_version(&version) {
                Some(LLVM_VERSION..) => return Ok(Self { path, version }),
                Some(major) => {
                    format!("`{}` is from LLVM {major}, which is too old", path.display())
                }
                None => format!("`{}` is not LLVM's `llc`", path.display()),
            };
            problem = Diagnostic { message, ..problem };
        }
        Err(problem)
    }

    /// `unit` with its coroutines split into plain functions, which `llc` needs and only LLVM's
    /// `opt` can do.
    pub(crate) fn without_coroutines<'a>(
        &self,
        unit: &'a [u8],
    ) -> Result<Cow<'a, [u8]>, Diagnostic> {
        if memchr::memmem::find(unit, b"@llvm.coro.").is_none() {
            return Ok(unit.into());
        }
        let passes = "-passes=coro-early,cgscc(coro-split),coro-cleanup";
        run(Command::new(self.sibling("opt")?).arg(passes), unit).map(Cow::from)
    }

    /// Another of LLVM's tools: the one beside the compiler, or else one on `PATH`.
    pub(crate) fn sibling(&self, name: &str) -> Result<PathBuf, Diagnostic> {
        let beside = self
            .path
            .canonicalize()
            .ok()
            .and_then(|path| which::which(path.with_file_name(name)).ok());
        beside
            .or_else(|| installed(name).into_iter().next())
            .ok_or_else(|| missing(name, INSTALL_LLVM))
    }
}

/// The C compiler driver that links: the `chosen` one, or the first on `PATH`.
pub(crate) fn driver(chosen: Option<&Utf8Path>) -> Result<PathBuf, Diagnostic> {
    let found = || ["cc", "clang", "gcc"].into_iter().flat_map(installed).next();
    let help = "install a C compiler (on Debian, `apt install gcc`), or name one with --linker";
    chosen.map(PathBuf::from).or_else(found).ok_or_else(|| missing("cc", help))
}

/// The programs on `PATH` that are called `name`, with a version or without.
fn installed(name: &str) -> Vec<PathBuf> {
    let versioned =
        (LLVM_VERSION..=LLVM_VERSION + LATER_VERSIONS).map(|version| format!("{name}-{version}"));
    versioned.chain([name.to_owned()]).filter_map(|name| which::which(name).ok()).collect()
}

fn major_version(version: &[u8]) -> Option<u32> {
    String::from_utf8_lossy(version).split_once("LLVM version ")?.1.split('.').next()?.parse().ok()
}

fn missing(name: &str, help: &str) -> Diagnostic {
    Diagnostic::error("clave::tool", format!("native outputs need `{name}`, which is not on PATH"))
        .help(help)
}

/// What tools have printed although they succeeded.
#[derive(Default)]
pub(crate) struct Remarks(Mutex<Vec<Diagnostic>>);

impl Remarks {
    /// Runs `command`, and keeps all that it prints as a warning.
    pub(crate) fn run(&self, command: &mut Command) -> Result<(), Diagnostic> {
        let Output { stdout, stderr, .. } = output(command, &[])?;
        let text = [stdout, stderr].concat();
        if !text.trim_ascii().is_empty() {
            let warning = Diagnostic::warning(
                "clave::tool",
                format!("`{}` says", command.get_program().display()),
            );
            self.0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(warning.help(String::from_utf8_lossy(&text).trim()));
        }
        Ok(())
    }

    pub(crate) fn take(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Runs `command` with `input`, and gives its standard output. If it fails, the error holds what it
/// said.
pub(crate) fn run(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    output(command, input).map(|output| output.stdout)
}

fn output(command: &mut Command, input: &[u8]) -> Result<Output, Diagnostic> {
    let program = command.get_program().display().to_string();
    let cannot =
        |cause| Diagnostic::error("clave::tool", format!("cannot run `{program}`: {cause}"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot)?;
    let pipe = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // A tool that stops reading has failed, and says why itself.
        scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(input)));
        child.wait_with_output()
    });
    match output.map_err(cannot)? {
        output if output.status.success() => Ok(output),
        output => {
            Err(Diagnostic::error("clave::tool", format!("`{program}` failed ({})", output.status))
                .help(String::from_utf8_lossy(&output.stderr).trim()))
        }
    }
}
