//! A read-only view of some modules, for one request.

use std::num::NonZeroUsize;

use bytes::Bytes;
use clave_ir::Diagnostic;
use clave_ir::format::Assembly;

use crate::build::{Driver, Queries};
use crate::link::Module;
use crate::{Build, Cancelled, Canceller, Fallback, Inspected, Machined, Progress, emit};

/// Some modules of a [`Database`](crate::Database), as they were when it was taken.
///
/// It shares the database's memos, can go to another thread, and is cancelled by itself. A later
/// change to the database cancels all snapshots, and **waits until they are dropped**. So the
/// thread that makes changes must hold none.
pub struct Snapshot {
    pub(crate) queries: Queries,
    pub(crate) modules: Vec<Module>,
}

impl Snapshot {
    /// Reads, verifies and links. The result has no outputs.
    pub fn check(&self) -> Result<Build, Cancelled> {
        Driver::drive(&self.queries, &self.modules, |driver| {
            driver.check()?;
            Ok(Vec::new())
        })
    }

    /// Checks, optimizes and prints. A panic in one function becomes a report that names it.
    pub fn build(&self) -> Result<Build, Cancelled> {
        Driver::drive(&self.queries, &self.modules, |driver| {
            driver.check()?;
            driver.optimize()?;
            driver.print()?;
            driver.write(|db, module| -> Result<Bytes, _> { emit::output(db, module).clone() })
        })
    }

    /// Like [`build`](Self::build), but `write` makes each output from the printed items of its
    /// module, as a back end does. It is called on every build. A type that the target's own
    /// data layout would change is an error.
    pub fn build_with<T: Send>(
        &self,
        write: impl Fn(&Assembly<'_>) -> Result<T, Diagnostic> + Sync,
    ) -> Result<Build<T>, Cancelled> {
        Driver::drive(&self.queries, &self.modules, |driver| {
            driver.check()?;
            driver.check_layouts();
            driver.optimize()?;
            driver.print()?;
            driver.write(|db, module| emit::assemble(db, module, &write))
        })
    }

    /// Checks, optimizes, and compiles each item with the [code
    /// generator](crate::Options::code_generator). `write` makes each output from the
    /// machine code of its module, and is called on every build.
    pub fn compile_with<T: Send>(
        &self,
        fallback: Fallback,
        write: impl Fn(&Machined<'_>) -> Result<T, Diagnostic> + Sync,
    ) -> Result<Build<T>, Cancelled> {
        Driver::drive(&self.queries, &self.modules, |driver| {
            driver.check()?;
            if !matches!(fallback, Fallback::Refuse(_)) {
                driver.check_layouts();
            }
            driver.optimize()?;
            driver.compile(fallback)?;
            driver.write(|db, module| emit::machine::link_program(db, module, fallback, &write))
        })
    }

    /// Gives the [store](crate::Options::store) the functions that the last build has optimized.
    /// That build must have had no errors. It is best called once the outputs are in use.
    pub fn save_cache(&self) -> Result<(), Cancelled> {
        let queries = self.queries.for_new_request();
        Driver::drive::<()>(&queries, &self.modules, |driver| {
            driver.save_cache()?;
            Ok(Vec::new())
        })?;
        Ok(())
    }

    /// The items that have code, in order. The last build must have had no errors.
    pub fn inspect(&self) -> Vec<Inspected<'_>> {
        crate::inspect::inspect(&self.queries, &self.modules)
    }

    /// A handle with which another thread can stop this snapshot's builds, and no others.
    pub fn canceller(&self) -> Canceller {
        self.queries.request().canceller.clone()
    }

    /// A handle with which another thread can follow them.
    pub fn progress(&self) -> Progress {
        self.queries.request().progress.clone()
    }

    /// Lets its builds use at most so many of the database's threads.
    pub fn limit_threads(&mut self, threads: NonZeroUsize) {
        self.queries.request_mut().threads = threads;
    }
}
