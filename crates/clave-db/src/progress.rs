//! How far a build has come, for another thread to show.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// The phase that a build is in, and how much of it is done.
#[derive(Clone, Default, Debug)]
pub struct Progress(Arc<State>);

#[derive(Default, Debug)]
struct State {
    phase: Mutex<(&'static str, usize)>,
    done: AtomicUsize,
}

impl Progress {
    /// Starts a phase with this much to do.
    pub fn begin(&self, phase: &'static str, total: usize) {
        *self.0.phase.lock().unwrap_or_else(PoisonError::into_inner) = (phase, total);
        self.0.done.store(0, Ordering::Relaxed);
    }

    /// Counts some of it as done.
    pub fn advance(&self, amount: usize) {
        self.0.done.fetch_add(amount, Ordering::Relaxed);
    }

    /// The phase, how much of it is done, and how much there is.
    pub fn read(&self) -> (&'static str, usize, usize) {
        let (phase, total) = *self.0.phase.lock().unwrap_or_else(PoisonError::into_inner);
        (phase, self.0.done.load(Ordering::Relaxed).min(total), total)
    }
}
