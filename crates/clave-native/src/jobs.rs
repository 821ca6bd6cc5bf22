//! Shares the processor with the rest of a build.
//!
//! A command may always use one thread. Each further one needs a token, which comes from the
//! jobserver of make or cargo if there is one. Nothing ever waits for a token.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::thread::Scope;

/// Enough for the deepest nesting that the limits allow.
const STACK_SIZE: usize = 16 << 20;

pub(crate) static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));

/// The threads of this process that are at work. It keeps a daemon from starting a thread per core
/// for each of its clients.
static BUSY: AtomicUsize = AtomicUsize::new(0);

/// A source of tokens, each of which allows one more thread.
pub trait Jobs: Sync {
    /// Takes a token, if one is free now.
    fn try_acquire(&self) -> bool;

    /// Gives a token back.
    fn release(&self);
}

/// The tokens of this process.
pub struct LocalJobs {
    most: usize,
    server: Option<jobserver::Client>,
    /// The tokens in use. Without a jobserver they are only counted.
    held: Mutex<Vec<Option<jobserver::Acquired>>>,
}

impl LocalJobs {
    /// Tokens for at most `threads` threads in all, from the jobserver that the environment names.
    ///
    /// Call it before the process opens any file: make may name descriptors that it has not passed
    /// on, and a file could then have taken their numbers.
    #[expect(unsafe_code, reason = "the jobserver is a pair of inherited descriptors")]
    pub fn inherit(threads: NonZeroUsize) -> Self {
        static SERVER: OnceLock<Option<jobserver::Client>> = OnceLock::new();
        // SAFETY: it runs once, checks that the descriptors are open pipes, and duplicates them.
        let inherit = || unsafe { jobserver::Client::from_env_ext(true) }.client.ok();
        let server = SERVER.get_or_init(inherit).clone();
        // Before version 4.4, make shows its jobserver only to the rules that run make again.
        let of_make = std::env::var("MAKEFLAGS").ok().and_then(|flags| most_jobs(&flags));
        let threads = of_make.map_or(threads, |jobs| threads.min(jobs));
        Self { most: threads.get() - 1, server, held: Mutex::default() }
    }
}

/// The number after make's `-j`.
fn most_jobs(flags: &str) -> Option<NonZeroUsize> {
    let mut options = flags.split(' ').take_while(|&word| word != "--");
    options.find_map(|word| word.strip_prefix("-j")?.parse().ok())
}

impl Jobs for LocalJobs {
    fn try_acquire(&self) -> bool {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        if held.len() == self.most {
            return false;
        }
        match self.server.as_ref().map(jobserver::Client::try_acquire) {
            None => held.push(None),
            Some(Ok(Some(token))) => held.push(Some(token)),
            Some(Ok(None) | Err(_)) => return false,
        }
        true
    }

    fn release(&self) {
        self.held.lock().unwrap_or_else(PoisonError::into_inner).pop();
    }
}

/// The right to run one thread.
struct Slot<'a>(Option<&'a dyn Jobs>);

impl<'a> Slot<'a> {
    /// The one that needs no token.
    fn own() -> Self {
        BUSY.fetch_add(1, Ordering::Relaxed);
        Self(None)
    }

    fn further(jobs: &'a dyn Jobs) -> Option<Self> {
        if BUSY.load(Ordering::Relaxed) >= *CORES || !jobs.try_acquire() {
            return None;
        }
        BUSY.fetch_add(1, Ordering::Relaxed);
        Some(Self(Some(jobs)))
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        BUSY.fetch_sub(1, Ordering::Relaxed);
        if let Some(jobs) = self.0 {
            jobs.release();
        }
    }
}

/// The right to run some threads, for as long as it lives.
pub struct Threads<'a>(Vec<Slot<'a>>);

impl<'a> Threads<'a> {
    /// The caller's own thread, and as many more as are free now, up to `most` in all.
    pub fn take(jobs: &'a dyn Jobs, most: usize) -> Self {
        let mut slots = vec![Slot::own()];
        while slots.len() < most
            && let Some(slot) = Slot::further(jobs)
        {
            slots.push(slot);
        }
        Self(slots)
    }

    /// How many threads may run.
    pub fn count(&self) -> NonZeroUsize {
        NonZeroUsize::new(self.0.len()).expect("the caller's own thread is among them")
    }
}

/// Calls `work` on the numbers below `count`, starting them in order, and gives the results in
/// order. More threads join in as tokens become free.
pub(crate) fn map<R: Send>(
    jobs: &dyn Jobs,
    count: usize,
    work: impl Fn(usize) -> R + Sync,
) -> Vec<R> {
    let queue = Queue { jobs, count, work: &work, next: 0.into(), results: Mutex::default() };
    std::thread::scope(|scope| queue.drain(scope, Slot::own()));
    let mut results = queue.results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

struct Queue<'a, R> {
    jobs: &'a dyn Jobs,
    count: usize,
    work: &'a (dyn Fn(usize) -> R + Sync),
    next: AtomicUsize,
    results: Mutex<Vec<(usize, R)>>,
}

impl<R: Send> Queue<'_, R> {
    fn drain<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>, _slot: Slot<'scope>) {
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            if index >= self.count {
                return;
            }
            if index + 1 < self.count
                && let Some(slot) = Slot::further(self.jobs)
            {
                // If the system refuses a thread, the others do its share.
                let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
                _ = thread.spawn_scoped(scope, move || self.drain(scope, slot));
            }
            let result = (self.work)(index);
            self.results.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_of_make_limit_the_threads() {
        assert_eq!(most_jobs("s -j3 --jobserver-auth=3,4"), NonZeroUsize::new(3));
        assert_eq!(most_jobs(" -j -- -j5"), None);
    }

    #[test]
    fn threads_stay_within_the_jobserver_and_give_its_tokens_back() {
        for tokens in [0, 1] {
            let server = jobserver::Client::new(tokens).unwrap();
            let jobs = LocalJobs { most: 8, server: Some(server.clone()), held: Mutex::default() };
            let running = AtomicUsize::new(0);
            let results = map(&jobs, 200, |index| {
                assert!(running.fetch_add(1, Ordering::SeqCst) <= tokens);
                std::thread::yield_now();
                running.fetch_sub(1, Ordering::SeqCst);
                index
            });
            assert_eq!(results, Vec::from_iter(0..200));
            assert_eq!(server.available().unwrap(), tokens);
        }
    }
}
