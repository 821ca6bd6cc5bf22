//! `clave-cc` and `clave-c++`: clang's command line, with clave as the optimizer.
//!
//! clang stays the driver and the front end. What a command line means is read from the `-cc1` and
//! linker commands that clang makes of it. Whatever clave cannot honour or fails at is left to
//! clang, unchanged.

mod archiver;
mod command_line;
mod compile;
mod flags;
mod front_end;
mod pragmas;
mod rehearsed;
mod single;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

pub use archiver::become_archiver;
use clave_ir::Diagnostic;
use clave_native::Toolchain;
use command_line::{CommandLine, Route};

use crate::Tool;
use crate::environment::variable;
use crate::messages::say;
use crate::service::Service;

/// The programs that may stand on `PATH` under clang's name, and would lead back here.
const STAND_INS: [&str; 5] = ["clave-cc", "clave-c++", "ccache", "sccache", "distcc"];

/// Which of clang's two names is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    C,
    Cxx,
}

/// Why clang is to do the work.
struct Declined(String);

impl From<Diagnostic> for Declined {
    fn from(error: Diagnostic) -> Self {
        match error.help {
            Some(help) => Self(format!("{} ({help})", error.message)),
            None => Self(error.message),
        }
    }
}

/// One call of the compiler.
struct Call<'a> {
    name: &'static str,
    clang: PathBuf,
    /// For clang, with its mode first.
    arguments: Vec<String>,
    is_verbose: bool,
    service: Service<'a>,
}

pub fn main(tool: &Tool, mode: Mode, mut arguments: Vec<OsString>) -> ExitCode {
    let name = if mode == Mode::C { "clave-cc" } else { "clave-c++" };
    let service = Service::new(tool);
    let Some(clang) = find_clang() else {
        say(&format!(
            "{name}: error: there is no clang on PATH; install it, or name it with CLAVE_CLANG\n"
        ));
        return ExitCode::FAILURE;
    };
    let texts: Option<Vec<String>> =
        arguments.iter().map(|word| word.to_str().map(String::from)).collect();
    let line = CommandLine::parse(texts.as_deref());
    if mode == Mode::Cxx {
        arguments.insert(0, "--driver-mode=g++".into());
    }
    let attempt = || {
        let call = Call {
            name,
            clang: clang.clone(),
            arguments: arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
            is_verbose: line.is_verbose,
            service: service?,
        };
        match &line.route {
            Route::Clang(reason) => Err(Declined(reason.clone())),
            Route::Version => call.version(tool),
            Route::Single(single) => single::run(&call, single),
            Route::Rehearsed { links } => rehearsed::run(&call, *links),
        }
    };
    let reason = match attempt() {
        Ok(status) => return status,
        Err(Declined(reason)) => reason,
    };
    remark(name, line.is_verbose, format_args!("left to clang: {reason}"));
    let cause = Command::new(&clang).args(arguments).exec();
    say(&format!("{name}: error: cannot run `{}`: {cause}\n", clang.display()));
    ExitCode::FAILURE
}

fn find_clang() -> Option<PathBuf> {
    if let Some(named) = variable("CLAVE_CLANG") {
        return Some(named.into());
    }
    let is_real = |path: &PathBuf| {
        path.canonicalize().is_ok_and(|real| !STAND_INS.iter().any(|name| real.ends_with(name)))
    };
    Toolchain::of_process().installed("clang").find(is_real)
}

/// Says `line` if `-v` asks for it, and adds it to the file that `CLAVE_LOG` names.
pub fn remark(name: &str, is_verbose: bool, line: impl Display) {
    let line = format!("{name}: {line}\n");
    if is_verbose {
        say(&line);
    }
    if let Some(path) = variable("CLAVE_LOG")
        && let Err(cause) = append(path.as_ref(), &line)
    {
        say(&format!("{name}: warning: cannot write `{}`: {cause}\n", path.display()));
    }
}

fn append(path: &Path, line: &str) -> std::io::Result<()> {
    std::fs::File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())
}

impl Call<'_> {
    /// clang's version comes first, for the build systems that read it. ccache can hash all of it.
    fn version(&self, tool: &Tool) -> Result<ExitCode, Declined> {
        let status =
            Command::new(&self.clang).args(&self.arguments).status().map_err(cannot_run)?;
        let line = format!("{} {} ({})\n", self.name, tool.version, tool.build);
        crate::files::write_standard_output(line.as_bytes())?;
        Ok(exit_code(status))
    }

    fn remark(&self, line: impl Display) {
        remark(self.name, self.is_verbose, line);
    }
}

fn cannot_run(cause: std::io::Error) -> Declined {
    Declined(format!("it cannot be run: {cause}"))
}

pub fn exit_code(status: ExitStatus) -> ExitCode {
    status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))
}
