//! The program that `watch --run` starts.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use clave_ir::Diagnostic;

use crate::interrupt;
use crate::messages::{Messages, say};

/// The pause between two looks at a running program doubles, from the first of these up to the
/// second.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// Stops the program that the last good build started, and starts the one at `path`.
pub fn restart(path: &Path, messages: Messages) -> Result<(), Diagnostic> {
    let mut running = interrupt::postpone();
    interrupt::stop(&mut running);
    let output =
        if messages.uses_standard_output() { std::io::stderr().into() } else { Stdio::inherit() };
    let failure = |cause| {
        Diagnostic::error("clave::run", format!("cannot run `{}`: {cause}", path.display()))
    };
    let id = running.insert(Command::new(path).stdout(output).spawn().map_err(failure)?).id();
    std::thread::spawn(move || report_failure(id));
    Ok(())
}

/// Says so if the program fails by itself. It polls, because a thread that waits for a child keeps
/// others from stopping it.
fn report_failure(id: u32) {
    let mut pause = FIRST_PAUSE;
    loop {
        std::thread::sleep(pause);
        let status = interrupt::postpone()
            .as_mut()
            .filter(|program| program.id() == id)
            .map(Child::try_wait);
        match status {
            Some(Ok(None)) => pause = LONGEST_PAUSE.min(pause * 2),
            Some(Ok(Some(status))) if !status.success() => {
                return say(&format!("the program ended with {status}\n"));
            }
            _ => return,
        }
    }
}
