//! Ctrl-C and its kin: they end the process at once, but never halfway through a file, and leave no
//! program behind.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use crate::program::Program;

/// The shell's status for a command that was interrupted.
const INTERRUPTED: i32 = 130;

/// The program that `--run` started.
static RUNNING: Mutex<Option<Program>> = Mutex::new(None);

/// Holds off an interrupt for as long as the guard lives. The guard also gives the program that is
/// running.
pub fn postpone() -> MutexGuard<'static, Option<Program>> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without a handler the worst outcome is a stray hidden file, so a failure to set it stops
        // nothing.
        _ = ctrlc::set_handler(|| {
            let mut running = postpone();
            *running = None;
            std::process::exit(INTERRUPTED)
        });
    });
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}
