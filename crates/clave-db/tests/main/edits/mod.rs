//! After each of a long random sequence of edits, a build equals a fresh one.

mod llvm;
mod mlir;
mod modules;
mod program;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use clave_db::{Database, Language, Level, Options, Store};
use fastrand::Rng;
use program::Program;

use crate::{fresh, options};

const SEEDS: u64 = 3;
const EDITS: usize = 80;

fn check(language: Language, options: Options) {
    let one_thread = Options { threads: NonZeroUsize::MIN, ..options.clone() };
    let mut good = 0;
    let mut bad = 0;
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let mut program = Program::new(&mut random);
        let mut database =
            Database::new(Options { threads: NonZeroUsize::new(3).unwrap(), ..options.clone() });
        for step in 0..EDITS {
            let files = program.files(language);
            for path in database.sources().map(ToOwned::to_owned).collect::<Vec<_>>() {
                if !files.iter().any(|file| file.0 == path) {
                    database.remove_source(path);
                }
            }
            for (path, text) in &files {
                database.set_source(path, text.clone());
            }
            let incremental = database.build().unwrap();
            let expected =
                fresh(one_thread.clone(), files.iter().map(|(path, text)| (&**path, &**text)));
            assert_eq!(incremental.reports, expected.reports, "seed {seed}, edit {step}");
            assert_eq!(incremental.outputs, expected.outputs, "seed {seed}, edit {step}");
            assert!(
                expected.reports.iter().all(|report| report.code != "clave::internal"),
                "{:?}",
                expected.reports
            );
            assert!(program.is_damaged() || expected.is_ok(), "{:?}\n{files:#?}", expected.reports);
            *(if expected.is_ok() { &mut good } else { &mut bad }) += 1;
            program.edit(&mut random);
        }
    }
    assert!(good > 2 * bad && bad > 0, "{good} builds succeeded and {bad} failed");
}

#[test]
fn llvm_at_o1() {
    check(Language::Llvm, options(Level::O1));
}

#[test]
fn llvm_at_o2() {
    check(Language::Llvm, options(Level::O2));
}

#[test]
fn llvm_linked() {
    check(Language::Llvm, Options { link: true, ..options(Level::O2) });
}

#[test]
fn mlir_at_o2() {
    check(Language::Mlir, options(Level::O2));
}

#[test]
fn mlir_linked_and_lowered() {
    check(Language::Mlir, Options { link: true, emit: Some(Language::Llvm), ..options(Level::O2) });
}

/// A store in memory.
#[derive(Default)]
struct Shelf(Mutex<HashMap<u128, Bytes>>);

impl Store for Shelf {
    fn load(&self, key: u128) -> Option<Bytes> {
        self.0.lock().unwrap().get(&key).cloned()
    }

    fn save(&self, key: u128, bytes: &[u8]) {
        self.0.lock().unwrap().insert(key, bytes.to_vec().into());
    }
}

#[test]
fn a_new_database_with_the_cache_of_earlier_edits() {
    for (language, link) in
        [(Language::Llvm, false), (Language::Llvm, true), (Language::Mlir, true)]
    {
        let uncached = Options { link, verify_each: false, ..options(Level::O2) };
        let cached = Options { store: Some(Arc::new(Shelf::default())), ..uncached.clone() };
        let mut random = Rng::with_seed(SEEDS);
        let mut optimized = [0, 0];
        let mut program = Program::new(&mut random);
        for step in 0..EDITS {
            let builds = [&cached, &uncached].map(|options| {
                let mut database = Database::new(options.clone());
                for (path, text) in program.files(language) {
                    database.set_source(path, text);
                }
                database.build().and_then(|build| database.save_cache().map(|()| build)).unwrap()
            });
            assert_eq!(builds[0].outputs, builds[1].outputs, "edit {step}");
            optimized = [0, 1].map(|index| optimized[index] + builds[index].optimized().len());
            program.edit(&mut random);
        }
        assert!(optimized[0] * 2 < optimized[1], "{optimized:?}");
    }
}
