//! `cargo clave`: cargo, with rustc as a front end only and clave as the linker.
//!
//! This program plays four parts, which it tells apart by the name that it is started under:
//!
//! | Name | Started by | Job |
//! |---|---|---|
//! | `cargo-clave` | The user | Starts cargo for a named target, with a folder of its own |
//! | `clave-rustc` | cargo, in place of rustc | Has rustc write unoptimized bitcode |
//! | `clave-rustdoc` | cargo, in place of rustdoc | Has documentation tests link that bitcode |
//! | `clave-link` | rustc, in place of the linker | Optimizes and compiles the whole program |
//!
//! With a named target, cargo compiles build scripts and procedural macros without `--target`,
//! which is how they are known and left alone.

mod command_line;
mod compiler;
mod configuration;
mod linker;
mod rustc_flags;
mod session;
mod settings;
mod static_library;
mod watch;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use clave_ir::Diagnostic;

use self::command_line::{CommandLine, Request};
use self::session::Session;
use crate::Tool;
use crate::arguments::MessageFormat;
use crate::messages::Messages;

const RUSTC: &str = "clave-rustc";
const RUSTDOC: &str = "clave-rustdoc";
const LINKER: &str = "clave-link";

/// `cargo clave ARGUMENTS`.
pub fn main(tool: &Tool, arguments: Vec<OsString>) -> ExitCode {
    conclude(run(tool, arguments))
}

/// Plays the part that `program` names, if it is one of those that cargo and rustc start.
pub fn play_part(tool: &Tool, program: &Path) -> Option<ExitCode> {
    let arguments = || std::env::args_os().skip(1).collect();
    Some(conclude(match program.file_name()?.to_str()? {
        RUSTC => compiler::rustc(tool, arguments()),
        RUSTDOC => compiler::rustdoc(arguments()),
        LINKER => linker::link(tool, arguments()),
        _ => return None,
    }))
}

fn run(tool: &Tool, arguments: Vec<OsString>) -> Result<ExitCode, Diagnostic> {
    let print = |text: &str| {
        crate::files::write_standard_output(text.as_bytes()).map(|()| ExitCode::SUCCESS)
    };
    let line = match CommandLine::parse(arguments)? {
        Request::Help => return print(command_line::HELP),
        Request::Version => return print(&format!("cargo-clave {}\n", tool.version)),
        Request::Cargo(line) => line,
    };
    let session = Session::new(tool, &line)?;
    if line.watches {
        return watch::watch(&session, &line);
    }
    if let Some(mut cargo) = session.clean_for_host(&line) {
        let status = wait_for(&mut cargo)?;
        if status != ExitCode::SUCCESS {
            return Ok(status);
        }
    }
    let mut cargo = session.cargo(&line);
    // A temporary folder has to outlive cargo, and be removed afterwards.
    if session.is_temporary() { wait_for(&mut cargo) } else { Err(become_program(&mut cargo)) }
}

fn conclude(outcome: Result<ExitCode, Diagnostic>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        let status = if error.code == "clave::usage" { 2 } else { 1 };
        Messages::new(MessageFormat::Human).error(error);
        ExitCode::from(status)
    })
}

/// Replaces this process. It returns only if that fails.
fn become_program(command: &mut Command) -> Diagnostic {
    let cause = command.exec();
    cannot_run(command, &cause)
}

fn wait_for(command: &mut Command) -> Result<ExitCode, Diagnostic> {
    match command.status() {
        Ok(status) => Ok(crate::cc::exit_code(status)),
        Err(cause) => Err(cannot_run(command, &cause)),
    }
}

fn cannot_run(command: &Command, cause: &std::io::Error) -> Diagnostic {
    let program = command.get_program().display();
    Diagnostic::error("clave::tool", format!("cannot run `{program}`: {cause}"))
}
