//! After each of a long random sequence of edits, a build equals a fresh one.

mod llvm;
mod mlir;
mod program;

use std::num::NonZeroUsize;

use clave_db::{Database, Language, Level, Options};
use fastrand::Rng;
use program::Program;

use crate::{fresh, options};

const SEEDS: u64 = 3;
const EDITS: usize = 80;

fn check(language: Language, options: Options) {
    let one_thread = Options { threads: NonZeroUsize::MIN, ..options.clone() };
    let (mut good, mut bad) = (0, 0);
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let mut program = Program::new(&mut random);
        let mut database = Database::new(Options { threads: NonZeroUsize::new(3).unwrap(), ..options.clone() });
        for step in 0..EDITS {
            let files = program.files(language);
            for path in database.sources().map(ToOwned::to_owned).collect::<Vec<_>>() {
                if !files.iter().any(|file| file.0 == path) {
                    database.remove_source(path);
                }
            }
            files.iter().for_each(|(path, text)| _ = database.set_source(path, text.clone()));
            let incremental = database.build().unwrap();
            let expected = fresh(one_thread.clone(), files.iter().map(|(path, text)| (&**path, &**text)));
            assert_eq!(incremental.reports, expected.reports, "seed {seed}, edit {step}");
            assert_eq!(incremental.outputs, expected.outputs, "seed {seed}, edit {step}");
            assert!(expected.reports.iter().all(|report| report.code != "clave::internal"), "{:?}", expected.reports);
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
