//! Tests of the format through the database. What it prints for each construct is in
//! `testdata/mlir`.

mod dialects;
mod files;
mod hostile;

use clave_db::{Build, Database, Level, Options};

fn options(level: Level) -> Options {
    Options { pipeline: level.into(), verify_each: true, ..Options::default() }
}

fn build(options: Options, sources: &[&[u8]]) -> Build {
    let mut database = Database::new(options);
    for (index, source) in sources.iter().enumerate() {
        database.set_source(format!("{index}.mlir"), source.to_vec());
    }
    database.build().unwrap()
}

/// The output, or else the first error.
fn outcome(build: &Build) -> Result<String, String> {
    match build.reports.iter().find(|report| report.is_error()) {
        Some(report) => Err(report.message.clone()),
        None => Ok(build.text().unwrap().into()),
    }
}

fn round_trip(source: impl AsRef<[u8]>) -> Result<String, String> {
    outcome(&build(options(Level::O0), &[source.as_ref()]))
}

macro_rules! samples {
    ($($name:literal),*) => { [$(include_str!(concat!("../../../../testdata/mlir/", $name, ".mlir"))),*] };
}

const SAMPLES: [&str; 9] = samples!(
    "arith",
    "attributes",
    "control",
    "decorations",
    "llvm",
    "locations",
    "memref",
    "symbols",
    "values-outside-functions"
);
