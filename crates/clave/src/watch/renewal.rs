//! Keeps a long watch from growing without bound.
//!
//! Names, types and constants are interned for the life of the process, so each one that an edit
//! has ever brought stays. When there is too much of that, a new process takes this one's place,
//! with the same id and the same streams, and starts from the disk cache.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use clave_db::Database;
use clave_ir::Diagnostic;

use crate::interrupt;
use crate::project::Project;

/// What edits may leave behind in the smallest project. A build holds about ten times the size of
/// its sources, so twice that size on top keeps the growth to about a fifth.
const LEAST_ALLOWANCE: usize = 2 << 20;

/// Tells when the process is due to be replaced.
#[derive(Default)]
pub struct Renewal {
    /// What the first good build left for good.
    baseline: Option<usize>,
}

impl Renewal {
    /// The program to replace this process with, if that is due after a good build.
    pub fn successor(&mut self, database: &Database) -> Option<PathBuf> {
        let lasting = database.lasting_bytes();
        let growth = lasting - *self.baseline.get_or_insert(lasting);
        if growth <= LEAST_ALLOWANCE + 2 * database.source_bytes() {
            return None;
        }
        std::env::current_exe().ok().filter(|program| program.is_file())
    }
}

/// Leaves the next build of `project` to a new process. It returns only if that fails.
pub fn hand_over(mut project: Project, program: PathBuf) -> Diagnostic {
    // The new process will not know the outputs of the files that have just gone.
    project.remove_orphans();
    drop(project);
    let mut running = interrupt::postpone();
    *running = None;
    let mut arguments = std::env::args_os();
    let name = arguments.next().unwrap_or_default();
    let cause = Command::new(program).arg0(name).args(arguments).exec();
    Diagnostic::error("clave::watch", format!("cannot start afresh: {cause}"))
}
