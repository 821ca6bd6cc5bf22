//! The databases that are kept warm, and whose turn it is with each.
//!
//! Each object has a database of its own, so many compile at once. Programs with a file in common
//! share one, so a library is read and optimized once for all of them. They take turns, and each
//! that waits lends its thread to the one at work.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clave_db::{Database, Options};
use clave_native::Jobs;

use super::Job;

const MOST_DATABASES: usize = 64;

/// The one that was used last comes last.
#[derive(Default)]
pub struct Databases(Mutex<Vec<Entry>>);

struct Entry {
    is_for_programs: bool,
    /// The names of its jobs, and of the files of those that are programs.
    names: HashSet<String>,
    shared: Arc<Shared>,
}

/// A database, and the jobs that wait for it.
pub struct Shared {
    database: Mutex<Database>,
    /// How many of them have not lent their thread.
    idle: AtomicUsize,
}

impl Databases {
    pub fn count(&self) -> usize {
        self.entries().len()
    }

    /// The database for `job`. A new one gets `options`.
    pub fn for_job(&self, job: &Job, options: &Options) -> Arc<Shared> {
        let is_for_programs = job.program.is_some();
        let files = if is_for_programs { &job.files[..] } else { &[] };
        let mut entries = self.entries();
        // A job has panicked in it.
        entries.retain(|entry| !entry.shared.database.is_poisoned());
        let find = |name| {
            entries.iter().rposition(|entry| {
                entry.is_for_programs == is_for_programs && entry.names.contains(name)
            })
        };
        let mut entry = match std::iter::once(&job.name).chain(files).find_map(find) {
            Some(index) => entries.remove(index),
            None => {
                let database = Mutex::new(Database::new(options.clone()));
                let shared = Arc::new(Shared { database, idle: AtomicUsize::new(0) });
                Entry { is_for_programs, names: HashSet::new(), shared }
            }
        };
        entry.names.extend(files.iter().chain([&job.name]).cloned());
        let shared = Arc::clone(&entry.shared);
        entries.push(entry);
        if entries.len() > MOST_DATABASES {
            // Programs have cost the most, and go last.
            let oldest = entries.iter().position(|entry| !entry.is_for_programs).unwrap_or(0);
            let evicted = entries.remove(oldest);
            // Freeing it takes time, for which nobody else should wait.
            drop(entries);
            drop(evicted);
        }
        shared
    }

    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shared {
    /// Waits for the database, unless a job has panicked in it.
    pub fn lock(&self) -> Option<MutexGuard<'_, Database>> {
        self.database.lock().ok()
    }

    /// The same, for a job whose client has a thread to lend meanwhile.
    pub fn lock_and_lend(&self) -> Option<MutexGuard<'_, Database>> {
        self.idle.fetch_add(1, Ordering::SeqCst);
        let database = self.lock();
        // The job before has given back all that it borrowed.
        self.idle.fetch_sub(1, Ordering::SeqCst);
        database
    }

    /// The threads of the jobs that wait, and then those of `own`. Only for the job at work.
    pub fn borrowing<'a>(&'a self, own: &'a dyn Jobs) -> impl Jobs + 'a {
        Borrowing { idle: &self.idle, borrowed: AtomicUsize::new(0), own }
    }
}

struct Borrowing<'a> {
    idle: &'a AtomicUsize,
    borrowed: AtomicUsize,
    own: &'a dyn Jobs,
}

impl Jobs for Borrowing<'_> {
    fn try_acquire(&self) -> bool {
        transfer(self.idle, &self.borrowed) || self.own.try_acquire()
    }

    fn release(&self) {
        if !transfer(&self.borrowed, self.idle) {
            self.own.release();
        }
    }
}

/// Moves one from a count to another, if the first has one.
fn transfer(from: &AtomicUsize, to: &AtomicUsize) -> bool {
    let has_one =
        from.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |count| count.checked_sub(1)).is_ok();
    to.fetch_add(usize::from(has_one), Ordering::SeqCst);
    has_one
}

#[cfg(test)]
mod tests {
    use clave_native::{CodeOptions, Cut, LocalJobs, Toolchain};

    use super::super::protocol::Boundary;
    use super::*;

    fn program(name: &str, files: [&str; 2]) -> Job {
        let [exported, replaceable, overridden] = Default::default();
        Job {
            name: name.to_owned(),
            files: files.map(String::from).into(),
            level: Default::default(),
            skipped_passes: Vec::new(),
            program: Some(Boundary { exported, replaceable, overridden }),
            code: CodeOptions::new(Default::default()),
            toolchain: Toolchain::of_process(),
            cut: Cut::ForLinker,
        }
    }

    #[test]
    fn only_programs_with_a_file_in_common_share_a_database() {
        let databases = Databases::default();
        let of = |job: &Job| databases.for_job(job, &Options::default());
        let first = of(&program("one", ["one.o", "library.o"]));
        assert!(Arc::ptr_eq(&first, &of(&program("two", ["two.o", "library.o"]))));
        assert!(!Arc::ptr_eq(&first, &of(&program("three", ["three.o", "other.o"]))));
        assert!(!Arc::ptr_eq(
            &first,
            &of(&Job { program: None, ..program("one", ["one.o", "library.o"]) })
        ));
    }

    #[test]
    fn a_job_that_waits_lends_its_thread() {
        let shared = Databases::default().for_job(&program("one", ["a", "b"]), &Options::default());
        let no_tokens = LocalJobs::inherit(std::num::NonZeroUsize::MIN);
        std::thread::scope(|scope| {
            let _at_work = shared.lock_and_lend();
            let jobs = shared.borrowing(&no_tokens);
            assert!(!jobs.try_acquire());
            scope.spawn(|| drop(shared.lock_and_lend()));
            while !jobs.try_acquire() {
                std::thread::yield_now();
            }
            assert!(!jobs.try_acquire());
            jobs.release();
        });
        assert_eq!(shared.idle.load(Ordering::SeqCst), 0);
    }
}
