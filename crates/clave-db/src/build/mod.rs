//! A build: asks for every query in an order that keeps all threads busy and the stack shallow.

mod checking;
mod compiling;
mod driver;
mod journal;
mod optimizing;
mod queries;
mod reasons;
mod workers;

use bytes::Bytes;
use camino::Utf8PathBuf;
pub(crate) use driver::Driver;
pub use journal::Activity;
pub(crate) use queries::Queries;

use crate::{Encoding, Language, Report};

/// The result of building or checking some modules. A back end may make outputs of its own type.
#[derive(Clone, Debug)]
pub struct Build<T = Bytes> {
    /// The output of each module that has no error, in the order of the files.
    pub outputs: Vec<Output<T>>,
    /// The errors and warnings.
    pub reports: Vec<Report>,
    /// The number of functions that the files define. Where the exported symbols are known, it
    /// counts only those that they reach.
    pub functions: usize,
    /// What ran since the last build that was not cancelled, as far as
    /// [`Options::record`](crate::Options) asks.
    pub activity: Vec<Activity>,
}

/// One optimized module.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Output<T = Bytes> {
    /// The path of its input, or of the first if they are linked.
    pub input: Utf8PathBuf,
    /// Its language.
    pub language: Language,
    /// Whether it is text or bytecode.
    pub encoding: Encoding,
    /// Its contents.
    pub bytes: T,
}

impl<T> Build<T> {
    /// Whether there was no error.
    pub fn is_ok(&self) -> bool {
        !self.reports.iter().any(Report::is_error)
    }

    /// The functions on which any pass ran.
    pub fn optimized(&self) -> Vec<&str> {
        let has_passes =
            |activity: &&Activity| activity.steps.iter().any(|step| step.runs_passes());
        self.activity.iter().filter(has_passes).map(|activity| activity.function.as_str()).collect()
    }
}

impl Build {
    /// The first output, if it is text.
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.outputs.first()?.bytes).ok()
    }
}
