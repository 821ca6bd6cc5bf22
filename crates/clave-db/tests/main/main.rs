//! Tests of the database through its public interface.

mod bitcode;
mod bytecode;
mod edits;
mod generics;
mod linking;
mod llvm;
mod modules;
mod ownership;
mod reruns;
mod units;

use clave_db::{Build, Database, Level, Options, Record};

fn options(level: Level) -> Options {
    Options {
        pipeline: level.into(),
        record: Record::Reasons,
        verify_each: true,
        ..Options::default()
    }
}

/// The first build of a new database with these files.
fn fresh<'a>(options: Options, files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Build {
    let mut database = Database::new(options);
    for (path, text) in files {
        database.set_source(path, text.to_owned());
    }
    database.build().unwrap()
}
