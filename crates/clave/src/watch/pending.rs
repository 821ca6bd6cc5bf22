//! The changes that have been seen and not yet built, and when they are complete.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use clave_db::Canceller;
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind};

use super::interests::{Interests, Meaning};

/// How long a file that is gone has to come back. Some editors delete it, then write it anew.
const REMOVAL_GRACE: Duration = Duration::from_millis(150);

/// How long a writer may be silent before it counts as done. Linux reports the closing of a file,
/// so there this only matters for a writer that never closes it.
const WRITER_PATIENCE: Duration =
    if cfg!(target_os = "linux") { Duration::from_secs(5) } else { Duration::from_millis(50) };

pub enum Changes {
    /// Only the contents of these inputs.
    Contents(BTreeSet<Utf8PathBuf>),
    Anything,
}

pub struct Pending {
    state: Mutex<State>,
    changed: Condvar,
    canceller: Canceller,
}

#[derive(Default)]
struct State {
    /// When each changed path counts as complete, unless it is heard of again.
    deadlines: HashMap<PathBuf, Instant>,
    /// The changed files that hold inputs.
    files: HashMap<PathBuf, Vec<Utf8PathBuf>>,
    layout_changed: bool,
}

impl Pending {
    pub fn new(canceller: Canceller) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), canceller }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes note of an event. `None` means that some may have been lost.
    pub fn note(&self, event: Option<Event>, interests: &Interests) {
        let Some(event) = event.filter(|event| !event.need_rescan()) else {
            return self.add(Path::new(""), Meaning::Layout, Duration::ZERO);
        };
        for path in &event.paths {
            if let Some(meaning) = interests.meaning(path)
                && let Some(delay) = delay(event.kind, path)
            {
                self.add(path, meaning, delay);
            }
        }
    }

    fn add(&self, path: &Path, meaning: Meaning<'_>, delay: Duration) {
        let mut state = self.lock();
        self.canceller.cancel();
        match meaning {
            Meaning::Contents(names) => _ = state.files.insert(path.to_owned(), names.to_vec()),
            Meaning::Layout => state.layout_changed = true,
        }
        let deadline = Instant::now() + delay;
        if state
            .deadlines
            .insert(path.to_owned(), deadline)
            .is_none_or(|earlier| deadline < earlier)
        {
            self.changed.notify_one();
        }
    }

    /// Sleeps until something has changed and all changes are complete, then lets builds run again.
    pub fn wait(&self) -> Changes {
        let mut state = self.lock();
        loop {
            state = match state
                .deadlines
                .values()
                .max()
                .map(|last| last.checked_duration_since(Instant::now()))
            {
                None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
                Some(Some(rest)) => {
                    self.changed.wait_timeout(state, rest).unwrap_or_else(PoisonError::into_inner).0
                }
                Some(None) => break,
            };
        }
        self.canceller.reset();
        let State { files, layout_changed, .. } = std::mem::take(&mut *state);
        let is_plain_file =
            |path: &PathBuf| path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        if layout_changed || !files.keys().all(is_plain_file) {
            return Changes::Anything;
        }
        Changes::Contents(files.into_values().flatten().collect())
    }
}

/// How long to wait for more after an event, or `None` if it says nothing new.
fn delay(kind: EventKind, path: &Path) -> Option<Duration> {
    Some(match kind {
        EventKind::Access(AccessKind::Close(AccessMode::Write)) => Duration::ZERO,
        // Each half of a rename has its own event too.
        EventKind::Access(_) | EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => {
            return None;
        }
        EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Duration::ZERO,
        EventKind::Modify(ModifyKind::Name(_)) | EventKind::Remove(_) => REMOVAL_GRACE,
        // Nobody will close it. More may follow, though.
        EventKind::Create(_) if is_born_complete(path) => REMOVAL_GRACE,
        _ => WRITER_PATIENCE,
    })
}

/// Whether a new path is a folder or a link. A hard link has its contents from the start. A file
/// that got them from a writer has an event for that still to come, which sets a later deadline.
fn is_born_complete(path: &Path) -> bool {
    !path.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use notify::event::CreateKind;

    use super::*;

    #[test]
    fn a_new_file_waits_for_its_writer_and_a_hard_link_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file.ll");
        let link = folder.path().join("link.ll");
        std::fs::write(&file, "").unwrap();
        assert_eq!(delay(EventKind::Create(CreateKind::File), &file), Some(WRITER_PATIENCE));
        std::fs::write(&file, "; whole").unwrap();
        std::fs::hard_link(&file, &link).unwrap();
        assert_eq!(delay(EventKind::Create(CreateKind::File), &link), Some(REMOVAL_GRACE));
    }
}
