//! Ctrl-C and its kin: they end the process at once, but never halfway through a file, and leave no
//! program or temporary folder behind.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use crate::program::Program;

/// The shell's status for a command that was interrupted.
const INTERRUPTED: i32 = 130;

/// The program that `--run` started.
static RUNNING: Mutex<Option<Program>> = Mutex::new(None);

static HANDLER: Once = Once::new();

/// Handles interrupts from now on, unless the caller has had one ignored, as `nohup` does.
///
/// Without a handler the worst outcome is a stray temporary file, so a failure stops nothing.
pub fn handle() {
    HANDLER.call_once(|| _ = ctrlc::try_set_handler(end));
}

/// Handles interrupts in any case, for a command that only an interrupt ends.
pub fn always_handle() {
    HANDLER.call_once(|| _ = ctrlc::set_handler(end));
}

/// Holds off an interrupt for as long as the guard lives. The guard also gives the program that is
/// running.
pub fn postpone() -> MutexGuard<'static, Option<Program>> {
    handle();
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn end() {
    let mut running = postpone();
    *running = None;
    clave_native::Scratch::remove_all();
    std::process::exit(INTERRUPTED)
}
