//! Asks for many queries at once, on several threads.

use std::any::Any;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::Queries;
use crate::Cancelled;

/// Enough for the deepest nesting that the limits allow.
const STACK_SIZE: usize = 16 << 20;

/// The threads besides the caller's. They start when there is first enough to do.
pub(crate) struct Workers {
    count: usize,
    pool: OnceLock<Option<rayon::ThreadPool>>,
}

/// What a task returned, or the message of its panic.
pub(super) type Outcome<R> = Result<R, String>;

impl Workers {
    pub(crate) fn new(threads: NonZeroUsize) -> Self {
        Self { count: threads.get() - 1, pool: OnceLock::new() }
    }

    /// Calls `work` on each task, and gives the outcomes in order.
    ///
    /// Tasks start in order, in runs of `batch`. With runs of one, a task that needs an earlier
    /// one's queries finds them done or under way, and so never recurses into them.
    pub(super) fn run<T: Sync, R: Send>(
        &self,
        db: &Queries,
        tasks: &[T],
        batch: usize,
        work: impl Fn(&Queries, &T) -> R + Sync,
    ) -> Result<Vec<Outcome<R>>, Cancelled> {
        let request = db.request();
        let next = AtomicUsize::new(0);
        let is_overtaken = AtomicBool::new(false);
        let is_cancelled =
            || request.canceller.is_cancelled() || is_overtaken.load(Ordering::Relaxed);
        let results = Mutex::new(Vec::with_capacity(tasks.len()));
        let drain = |db: Queries| {
            let mut own = Vec::new();
            while !is_cancelled() {
                let start = next.fetch_add(batch, Ordering::Relaxed);
                if start >= tasks.len() {
                    break;
                }
                for (index, task) in tasks.iter().enumerate().skip(start).take(batch) {
                    // Catching inside a query would lose its dependencies, so it happens here.
                    match catch_unwind(AssertUnwindSafe(|| work(&db, task))) {
                        Ok(result) => own.push((index, Ok(result))),
                        Err(payload) if is_pending_write(&*payload) => {
                            is_overtaken.store(true, Ordering::Relaxed);
                        }
                        Err(payload) => own.push((index, Err(message(&*payload)))),
                    }
                }
                request.progress.advance(batch);
            }
            results.lock().unwrap_or_else(PoisonError::into_inner).append(&mut own);
        };

        let allowed = self.count.min(request.threads.get() - 1);
        let helpers = allowed.min(tasks.len().saturating_sub(1) / batch);
        if helpers > 0
            && let Some(pool) = self.pool()
        {
            pool.in_place_scope(|scope| {
                for db in std::iter::repeat_n(db, helpers).cloned() {
                    scope.spawn(|_| drain(db));
                }
                drain(db.clone());
            });
        } else {
            drain(db.clone());
        }
        if is_cancelled() {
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

/// Whether a query has unwound because an input is about to change.
fn is_pending_write(payload: &(dyn Any + Send)) -> bool {
    matches!(payload.downcast_ref(), Some(salsa::Cancelled::PendingWrite))
}

fn message(payload: &(dyn Any + Send)) -> String {
    if let Some(text) = payload.downcast_ref::<String>() {
        return text.clone();
    }
    payload.downcast_ref::<&str>().unwrap_or(&"something that it needs has failed").to_string()
}
