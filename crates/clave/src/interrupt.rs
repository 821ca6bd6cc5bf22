//! Ctrl-C and its kin: they end the process at once, but never halfway through a file, and leave no
//! program behind.

use std::process::Child;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// The shell's status for a command that was interrupted.
const INTERRUPTED: i32 = 130;

/// The program that `--run` started.
static RUNNING: Mutex<Option<Child>> = Mutex::new(None);

/// Holds off an interrupt for as long as the guard lives. The guard also gives the program that is
/// running.
pub fn postpone() -> MutexGuard<'static, Option<Child>> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without a handler the worst outcome is a stray hidden file, so a failure to set it stops
        // nothing.
        _ = ctrlc::set_handler(|| {
            let mut running = postpone();
            stop(&mut running);
            std::process::exit(INTERRUPTED)
        });
    });
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends the program, if one was started. It may well have ended by itself.
pub fn stop(running: &mut Option<Child>) {
    if let Some(mut program) = running.take() {
        _ = program.kill();
        _ = program.wait();
    }
}
