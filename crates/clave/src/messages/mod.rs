//! Tells the user, or a script, what happened.

mod binary;
mod human;
mod json;
mod progress;
mod snippet;
mod summary;

use std::time::Duration;

use clave_db::{Build, Report};
use clave_ir::Diagnostic;
pub use human::explain_refusals;
pub use human::{allows_colour, say};
pub use progress::with_progress_bar;
pub use snippet::printable;
pub use summary::{NativeWork, Summary};

use crate::Status;
use crate::arguments::MessageFormat;

#[derive(Clone, Copy)]
pub struct Messages {
    format: MessageFormat,
    /// Whether each build ends with a line that sums it up.
    summaries: bool,
}

impl Messages {
    pub fn new(format: MessageFormat) -> Self {
        Self { format, summaries: false }
    }

    pub fn with_summaries(self) -> Self {
        Self { summaries: true, ..self }
    }

    pub fn uses_standard_output(self) -> bool {
        self.format == MessageFormat::Json
    }

    /// Whether the messages say which functions were optimized.
    pub fn tells_activity(self) -> bool {
        self.summaries || self.format == MessageFormat::Json
    }

    pub fn reports(self, reports: &[Report]) {
        let reports = &binary::condensed(reports);
        match self.format {
            MessageFormat::Human => human::reports(reports),
            MessageFormat::Json => json::reports(reports),
        }
    }

    pub fn error(self, error: Diagnostic) {
        self.reports(&[Report::unlocated(error)]);
    }

    /// Reports the error of a command's last step, if it has one.
    pub fn outcome(self, outcome: Result<(), Diagnostic>) -> Status {
        let Err(error) = outcome else { return Status::Success };
        self.error(error);
        Status::Failure
    }

    /// Ends a build, whose outputs are in place.
    pub fn finished(self, build: &Build, native: Option<NativeWork>, time: Duration) {
        self.reports(&build.reports);
        human::explain(&build.activity);
        match self.format {
            MessageFormat::Human if self.summaries => human::summary(build, native, time),
            MessageFormat::Human => {}
            MessageFormat::Json => json::finished(build, time),
        }
    }
}
