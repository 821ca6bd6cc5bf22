//! A build: asks for every query in an order that keeps all threads busy and the stack shallow.

mod driver;
mod journal;
mod progress;
mod reasons;
mod workers;

use bytes::Bytes;
use camino::Utf8PathBuf;
use clave_ir::Diagnostic;
use clave_ir::format::Assembly;
use driver::Driver;
pub(crate) use journal::Journal;
pub use journal::{Activity, Step};
pub use progress::Progress;
pub(crate) use workers::Workers;
pub use workers::{Cancelled, Canceller};

use crate::database::Queries;
use crate::queries::{self, Module};
use crate::{Database, Encoding, Language, Report};

/// The result of building or checking all files of a database.
#[derive(Clone, Debug)]
pub struct Build {
    /// The output of each module that has no error, in the order of the files.
    pub outputs: Vec<Output>,
    /// The errors and warnings.
    pub reports: Vec<Report>,
    /// The number of functions that the files define.
    pub functions: usize,
    /// What ran since the last build that was not cancelled, as far as
    /// [`Options::record`](crate::Options) asks.
    pub activity: Vec<Activity>,
}

/// One optimized module.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Output {
    /// The path of its input, or of the first if they are linked.
    pub input: Utf8PathBuf,
    /// Its language.
    pub language: Language,
    /// Whether it is text or bytecode.
    pub encoding: Encoding,
    /// Its contents.
    pub bytes: Bytes,
}

impl Build {
    /// Whether there was no error.
    pub fn is_ok(&self) -> bool {
        !self.reports.iter().any(Report::is_error)
    }

    /// The first output, if it is text.
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.outputs.first()?.bytes).ok()
    }

    /// The functions on which any pass ran.
    pub fn optimized(&self) -> Vec<&str> {
        let has_passes =
            |activity: &&Activity| activity.steps.iter().any(|step| step.runs_passes());
        self.activity.iter().filter(has_passes).map(|activity| activity.function.as_str()).collect()
    }
}

impl Database {
    /// Reads, verifies and links all files. The result has no outputs.
    pub fn check(&mut self) -> Result<Build, Cancelled> {
        self.drive(|driver| driver.check().map(|()| Vec::new()))
    }

    /// Checks, optimizes and prints all files. A panic in one function becomes a report that names
    /// it.
    pub fn build(&mut self) -> Result<Build, Cancelled> {
        self.build_through(|db, module| queries::output(db, module).clone())
    }

    /// Like [`build`](Self::build), but `emit` makes each output from the printed items of its
    /// module, as a back end does.
    pub fn build_with(
        &mut self,
        emit: impl Fn(&Assembly<'_>) -> Result<Vec<u8>, Diagnostic> + Sync,
    ) -> Result<Build, Cancelled> {
        self.build_through(|db, module| queries::assemble(db, module, &emit).map(Bytes::from))
    }

    fn build_through(
        &mut self,
        emit: impl Fn(&Queries, Module) -> Result<Bytes, Diagnostic> + Sync,
    ) -> Result<Build, Cancelled> {
        self.drive(|driver| {
            driver.check()?;
            driver.optimize()?;
            driver.print()?;
            driver.write(emit)
        })
    }

    /// Gives the [store](crate::Options::store) the functions that builds have optimized. It takes
    /// time in proportion to the modules that have changed, so it is best called once the outputs
    /// are in use.
    pub fn save_cache(&mut self) -> Result<(), Cancelled> {
        let modules = self.modules();
        Driver::new(&self.queries, &self.workers, modules).save_cache()
    }

    fn drive(
        &mut self,
        phases: impl FnOnce(&mut Driver<'_>) -> Result<Vec<Output>, Cancelled>,
    ) -> Result<Build, Cancelled> {
        let modules = self.modules();
        let mut driver = Driver::new(&self.queries, &self.workers, modules);
        let outputs = phases(&mut driver)?;
        let activity = self.journal.take(&self.queries, &driver.read_items);
        Ok(Build { outputs, functions: driver.functions, reports: driver.reports, activity })
    }
}
