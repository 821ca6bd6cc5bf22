//! The `clave` command: arguments, files, watching and messages.

mod arguments;
mod cache;
mod files;
mod interrupt;
mod messages;
mod opt;
mod program;
mod project;
mod show;
mod watch;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
use messages::Messages;
use project::Project;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How a command ended. It is the exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Success = 0,
    /// The input is faulty, or a step failed.
    Failure = 1,
    /// The command line makes no sense.
    WrongCall = 2,
}

fn main() -> ExitCode {
    let Arguments { command, message_format } = Arguments::parse();
    let messages = Messages::new(message_format);
    // A panic in a query becomes a report. Its own message is for those who ask for a backtrace.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let status = std::panic::catch_unwind(|| run(command, messages)).unwrap_or_else(|_| {
        let error = clave_ir::Diagnostic::error("clave::internal", "clave failed");
        messages.error(error.help("this is a fault in clave; set RUST_BACKTRACE=1 to see where"));
        Ok(Status::Failure)
    });
    let status = status.unwrap_or_else(|wrong_call| {
        messages.error(wrong_call);
        Status::WrongCall
    });
    ExitCode::from(status as u8)
}

/// Runs a command. An error is a wrong call.
fn run(command: Command, messages: Messages) -> Result<Status, clave_ir::Diagnostic> {
    match command {
        Command::Build(build) => Project::building(&build, messages)?.run_once(),
        Command::Check(sources) => Project::checking(&sources, messages)?.run_once(),
        Command::Watch { build, run } => watch::watch(Project::watching(&build, run, messages)?),
        Command::Opt { flags } => opt::run(&flags, messages),
        Command::Show(arguments) => show::run(arguments, messages),
        Command::Cache { action, cache } => Ok(messages.outcome(cache.run(action))),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "clave", &mut script);
            Ok(messages.outcome(files::write_standard_output(&script)))
        }
    }
}
