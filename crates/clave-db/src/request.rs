//! What belongs to one request for a build, and not to the memos that all requests share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stops a build from another thread.
#[derive(Clone, Default, Debug)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Makes the running build, and every later one until [`reset`](Self::reset), end soon with
    /// [`Cancelled`]. What it has computed stays memoized.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    /// Lets builds run again.
    pub fn reset(&self) {
        self.0.store(false, Ordering::SeqCst);
    }

    /// Whether builds are being cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// The build was stopped by a [`Canceller`], or by a change to the database.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("the build was cancelled")]
pub struct Cancelled;

/// A memoized step on the way from a function's text to its output.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Step {
    /// Builds the body from the text.
    Read,
    /// Computes the dominator tree.
    Dominance,
    /// Checks the body.
    Verify,
    /// Takes what passes have made of it from the cache, or from another module.
    Reuse,
    /// Runs the passes that need no optimized callee.
    Simplify,
    /// Carries out a plan for the whole module.
    Rewrite,
    /// Inlines, and runs the remaining passes.
    Optimize,
    /// Turns the result into text.
    Print,
    /// Makes machine code of the result.
    Compile,
}

impl Step {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Dominance => "dominance",
            Self::Verify => "verify",
            Self::Reuse => "reuse",
            Self::Simplify => "simplify",
            Self::Rewrite => "rewrite",
            Self::Optimize => "optimize",
            Self::Print => "print",
            Self::Compile => "compile",
        }
    }

    pub(crate) fn runs_passes(self) -> bool {
        matches!(self, Self::Simplify | Self::Rewrite | Self::Optimize)
    }
}
