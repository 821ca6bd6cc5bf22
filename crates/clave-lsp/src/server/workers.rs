//! Threads that take jobs in order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{Builder, Scope};

use crossbeam_channel::Sender;
use lsp_server::ErrorCode;

use crate::failure::{Answer, Failure};

/// Enough for the deepest nesting that the readers allow.
const STACK_SIZE: usize = 16 << 20;

type Job = Box<dyn FnOnce() + Send>;

/// The threads end once this is dropped and they have done their jobs.
pub(super) struct Workers(Sender<Job>);

impl Workers {
    pub(super) fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        count: usize,
    ) -> std::io::Result<Self> {
        let (sender, receiver) = crossbeam_channel::unbounded::<Job>();
        for jobs in std::iter::repeat_n(receiver, count) {
            let work = move || jobs.into_iter().for_each(|job| job());
            Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work)?;
        }
        Ok(Self(sender))
    }

    pub(super) fn run(&self, job: impl FnOnce() + Send + 'static) {
        self.0.send(Box::new(job)).expect("the threads outlive their jobs, which do not panic");
    }
}

/// What `work` gives, or its panic as an error.
pub(super) fn guarded<T>(work: impl FnOnce() -> Answer<T>) -> Answer<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let reason = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Failure::new(ErrorCode::InternalError, format!("clave failed: {reason}")))
    })
}
