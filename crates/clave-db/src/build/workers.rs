//! Asks for many queries at once, on several threads.

use std::any::Any;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Progress;
use crate::database::Queries;
use crate::queries::Db;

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

/// The build was stopped by a [`Canceller`].
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("the build was cancelled")]
pub struct Cancelled;

/// The threads besides the caller's. They start when there is first enough to do.
pub(crate) struct Workers {
    pub progress: Progress,
    count: usize,
    pool: OnceLock<Option<rayon::ThreadPool>>,
}

/// Enough for the deepest nesting that the limits allow.
const STACK_SIZE: usize = 16 << 20;

impl Workers {
    pub(crate) fn new(threads: NonZeroUsize) -> Self {
        Self { progress: Progress::default(), count: threads.get() - 1, pool: OnceLock::new() }
    }

    /// Calls `work` on each task, and gives in order what each returned, or the message of its
    /// panic.
    ///
    /// Tasks start in order, in runs of `batch`. With runs of one, a task that needs an earlier
    /// one's queries finds them done or under way, and so never recurses into them.
    pub(super) fn run<T: Sync, R: Send>(
        &self,
        db: &Queries,
        tasks: &[T],
        batch: usize,
        work: impl Fn(&Queries, &T) -> R + Sync,
    ) -> Result<Vec<Result<R, String>>, Cancelled> {
        let next = AtomicUsize::new(0);
        let results = Mutex::new(Vec::new());
        let canceller = &db.settings().canceller;
        let drain = |db: Queries| {
            let mut own = Vec::new();
            let runs = std::iter::repeat_with(|| next.fetch_add(batch, Ordering::Relaxed));
            for index in runs
                .inspect(|_| self.progress.advance(batch))
                .flat_map(|start| start..start + batch)
            {
                let Some(task) = tasks.get(index).filter(|_| !canceller.is_cancelled()) else {
                    break;
                };
                // Catching inside a query would lose its dependencies, so it happens here, once per
                // task.
                let result = catch_unwind(AssertUnwindSafe(|| work(&db, task)));
                own.push((index, result.map_err(|payload| message(&*payload))));
            }
            results.lock().unwrap_or_else(PoisonError::into_inner).append(&mut own);
        };
        let helpers = self.count.min(tasks.len().saturating_sub(1) / batch);
        match (helpers > 0).then(|| self.pool()).flatten() {
            Some(pool) => pool.in_place_scope(|scope| {
                for db in std::iter::repeat_n(db, helpers).cloned() {
                    scope.spawn(|_| drain(db));
                }
                drain(db.clone());
            }),
            None => drain(db.clone()),
        }
        if canceller.is_cancelled() {
            return Err(Cancelled);
        }
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }

    /// The pool, unless the system refuses to start threads.
    fn pool(&self) -> Option<&rayon::ThreadPool> {
        let builder =
            || rayon::ThreadPoolBuilder::new().num_threads(self.count).stack_size(STACK_SIZE);
        self.pool.get_or_init(|| builder().build().ok()).as_ref()
    }
}

fn message(payload: &(dyn Any + Send)) -> String {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or_else(|| payload.downcast_ref::<&str>().copied());
    text.unwrap_or("something that it needs has failed").to_owned()
}
