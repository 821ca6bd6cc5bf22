//! The program that `watch --run` starts.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use clave_ir::Diagnostic;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use crate::interrupt;
use crate::messages::{Messages, say};

/// A running program. Dropping it ends the program, and the processes that it has started.
///
/// It is not reaped before that, so no other process can have taken its id.
pub struct Program(Child);

impl Program {
    fn id(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = rustix::process::kill_process_group(self.id(), Signal::KILL);
        _ = self.0.wait();
    }
}

/// Stops the program that the last good build started, and starts the one at `path`.
pub fn restart(path: &Path, messages: Messages) -> Result<(), Diagnostic> {
    let mut command = Command::new(path);
    if messages.uses_standard_output() {
        command.stdout(std::io::stderr());
    }
    replace(&mut command)
}

/// Stops the program that is running, and starts `command`.
pub fn replace(command: &mut Command) -> Result<(), Diagnostic> {
    let mut running = interrupt::postpone();
    *running = None;
    // A process group alone would be in the background, where reading the terminal stops it.
    let child = in_new_session(command).spawn().map_err(|cause| {
        let program = command.get_program().display();
        Diagnostic::error("clave::run", format!("cannot run `{program}`: {cause}"))
    })?;
    let id = running.insert(Program(child)).id();
    std::thread::spawn(move || report_failure(id));
    Ok(())
}

/// Has `command` lead a session and a process group of its own.
#[expect(unsafe_code, reason = "the standard library has no safe way to call `setsid`")]
pub fn in_new_session(command: &mut Command) -> &mut Command {
    // SAFETY: the closure makes one system call, which neither allocates nor takes a lock.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }
}

/// Says so if the program fails by itself.
fn report_failure(id: Pid) {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let wait = || rustix::process::waitid(WaitId::Pid(id), options);
    let Ok(Some(status)) = rustix::io::retry_on_intr(wait) else { return };
    let was_stopped = interrupt::postpone().as_ref().is_none_or(|program| program.id() != id);
    if was_stopped {
        return;
    }
    if let Some(signal) = status.terminating_signal() {
        let status: std::process::ExitStatus =
            std::os::unix::process::ExitStatusExt::from_raw(signal);
        say(&format!("the program ended with {status}\n"));
    } else if let Some(code @ 1..) = status.exit_status() {
        say(&format!("the program ended with exit status: {code}\n"));
    }
}
