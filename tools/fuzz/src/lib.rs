//! What every fuzz target does with its input.

use std::num::NonZeroUsize;

use clave_db::{Database, Options, Record};

/// Reads and verifies `bytes` as the file `path`, and optimizes them at `-O2` if they are valid.
///
/// libFuzzer stops at any panic, even one that the database would turn into a report.
pub fn build(path: &str, bytes: Vec<u8>) {
    let options = Options {
        threads: NonZeroUsize::MIN,
        record: Record::Nothing,
        verify_each: true,
        ..Options::default()
    };
    let mut database = Database::new(options);
    database.set_source(path, bytes);
    let build = database.build().expect("nothing cancels this build");
    assert!(
        build.reports.iter().all(|report| report.code != "clave::internal"),
        "{:?}",
        build.reports
    );
}
