//! From the arguments of the process to a command, and from its outcome to the exit status.

use std::panic::AssertUnwindSafe;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use clave_ir::Diagnostic;

use crate::arguments::{Arguments, Command};
use crate::cc::{self, Mode};
use crate::messages::Messages;
use crate::project::Project;
use crate::service::{DaemonAction, run_daemon_command};
use crate::{Tool, cargo, environment, files, opt, show, watch};

/// How a command ended. It is the exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// The input is faulty, or a step failed.
    Failure = 1,
    /// The command line makes no sense.
    WrongCall = 2,
}

pub fn main(tool: &Tool) -> ExitCode {
    // A panic in a query becomes a report. Its own message is for those who ask for a backtrace.
    if environment::variable("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    // A compiler's arguments are clang's alone, and it is started too often to wait for clap.
    let mut words = std::env::args_os();
    if let Some(status) = cargo::play_part(tool, words.next().unwrap_or_default().as_ref()) {
        return status;
    }
    match words.next().as_ref().and_then(|word| word.to_str()) {
        Some("cargo") => return cargo::main(tool, words.collect()),
        Some("cc") => return cc::main(tool, Mode::C, words.collect()),
        Some(name @ ("llvm-ar" | "llvm-ranlib")) => return cc::become_archiver(name, words),
        Some("c++") => return cc::main(tool, Mode::Cxx, words.collect()),
        _ => {}
    }
    let Arguments { command, message_format } =
        Arguments::from_arg_matches(&grammar(tool).get_matches())
            .unwrap_or_else(|error| error.exit());
    let messages = Messages::new(message_format);
    let status = match std::panic::catch_unwind(AssertUnwindSafe(|| run(tool, command, messages))) {
        Ok(Ok(status)) => status,
        Ok(Err(wrong_call)) => {
            messages.error(wrong_call);
            Status::WrongCall
        }
        Err(_panic) => {
            let help = "this is a fault in clave; set RUST_BACKTRACE=1 to see where";
            messages.error(Diagnostic::error("clave::internal", "clave failed").help(help));
            Status::Failure
        }
    };
    ExitCode::from(status as u8)
}

pub fn grammar(tool: &Tool) -> clap::Command {
    let command = Arguments::command().name(tool.name).version(tool.version);
    with_examples_for(tool, command).mut_subcommands(|inner| with_examples_for(tool, inner))
}

/// Has the examples in the help of `command` call `tool`.
fn with_examples_for(tool: &Tool, command: clap::Command) -> clap::Command {
    let Some(examples) = command.get_after_help() else { return command };
    let examples = examples.to_string().replace("  clave ", &format!("  {} ", tool.name));
    command.after_help(examples)
}

/// Runs a command. An error is a wrong call.
fn run(tool: &Tool, command: Command, messages: Messages) -> Result<Status, Diagnostic> {
    match command {
        Command::Build(build) => Project::building(tool, &build, messages)?.run_once(),
        Command::Run(arguments) => crate::run::run(tool, arguments, messages),
        Command::Check(sources) => Project::checking(tool, &sources, messages)?.run_once(),
        Command::Watch { build, run } => {
            watch::watch(Project::watching(tool, &build, run, messages)?)
        }
        Command::Opt { flags } => opt::run(tool, &flags, messages),
        Command::Show(arguments) => show::run(tool, arguments, messages),
        Command::Lsp { .. } => Ok(crate::lsp::run(tool)),
        Command::Cache { action, cache } => {
            Ok(messages.outcome(crate::cache::run(cache.open(tool)?, action)))
        }
        Command::Daemon { action, cache } => {
            let action = action.unwrap_or(DaemonAction::Status);
            Ok(messages.outcome(run_daemon_command(tool, cache.open(tool)?, action)))
        }
        Command::Cc(_) | Command::Cxx(_) | Command::Cargo(_) => Err(files::wrong_call(
            "this command takes only the options of clang, or of cargo",
            "put the command first",
        )),
        Command::Worker => Ok(if clave_native::serve_as_worker().is_ok() {
            Status::Success
        } else {
            Status::Failure
        }),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar(tool), tool.name, &mut script);
            Ok(messages.outcome(files::write_standard_output(&script)))
        }
    }
}
