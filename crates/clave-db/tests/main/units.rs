//! What the units of a module hold, and which of them an edit changes.

use std::sync::Mutex;

use clave_db::{Database, Encoding, Level, Options};
use clave_llvm::{Digests, Units};
use xxhash_rust::xxh3::xxh3_128;

use crate::options;

const SHAPES: &str = include_str!("../../../../testdata/units/shapes.ll");
const TYPES: &str = include_str!("../../../../testdata/units/types.ll");

struct Written {
    bytes: Vec<u8>,
    /// Whether its digest was known without writing it.
    was_known: bool,
}

fn database(encoding: Encoding, files: &[(&str, &str)]) -> Database {
    let link = files.len() > 1;
    let mut database =
        Database::new(Options { encoding: Some(encoding), link, ..options(Level::O0) });
    for &(path, text) in files {
        database.set_source(path, text.to_owned());
    }
    database
}

/// The units that the module gives if each group is cut off.
fn units(database: &mut Database) -> Vec<Written> {
    digested_units(database, &Digests::default())
}

/// The same, after checking what `digests` says of each.
fn digested_units(database: &mut Database, digests: &Digests) -> Vec<Written> {
    let written = Mutex::new(Vec::new());
    let build = database.build_with(|assembly| {
        let units = Units::new(assembly)?;
        for unit in units.cut(units.groups(), false) {
            let bytes = unit.write()?;
            let digested = digests.of(&unit)?;
            assert_eq!(digested.digest, xxh3_128(&bytes));
            written.lock().unwrap().push(Written { bytes, was_known: digested.written.is_none() });
        }
        Ok(Vec::new())
    });
    assert_eq!(build.unwrap().reports, []);
    written.into_inner().unwrap()
}

fn transcript(files: &[(&str, &str)]) -> String {
    let units = units(&mut database(Encoding::Text, files));
    let texts: Vec<_> = units.iter().map(|unit| String::from_utf8_lossy(&unit.bytes)).collect();
    texts.join("--------\n")
}

#[test]
fn a_unit_declares_what_it_mentions_and_holds_what_only_the_assembler_resolves() {
    insta::assert_snapshot!(transcript(&[("shapes.ll", SHAPES)]));
}

#[test]
fn a_debug_type_is_defined_in_one_unit() {
    insta::assert_snapshot!(transcript(&[("types.ll", TYPES)]));
}

#[test]
fn each_file_is_assembled_apart() {
    let file = |name: &str| {
        format!(
            "module asm \".macro twice\\0A.endm\\0Alocal: .data\"\n\
             define void @{name}() {{\n  call void asm \"twice\", \"\"()\n  ret void\n}}"
        )
    };
    insta::assert_snapshot!(transcript(&[("a.ll", &file("a")), ("b.ll", &file("b"))]));
}

/// The positions of the units that have to be written once the first of `files` is `edited`.
fn written_again(encoding: Encoding, files: &[(&str, &str)], edited: &str) -> Vec<usize> {
    let digests = Digests::default();
    let mut database = database(encoding, files);
    digested_units(&mut database, &digests);
    database.set_source(files[0].0, edited.to_owned());
    let after = digested_units(&mut database, &digests);
    (0..after.len()).filter(|&position| !after[position].was_known).collect()
}

#[test]
fn an_edit_in_a_function_writes_one_unit_again() {
    let edited = SHAPES.replace("store i32 1", "store i32 2");
    for encoding in [Encoding::Text, Encoding::Bitcode] {
        assert_eq!(written_again(encoding, &[("shapes.ll", SHAPES)], &edited).len(), 1);
    }
}

#[test]
fn a_changed_header_writes_the_units_that_declare_it_again() {
    let edited = SHAPES.replace("code_model \"large\"", "code_model \"small\"");
    let digests = Digests::default();
    let mut database = database(Encoding::Bitcode, &[("shapes.ll", SHAPES)]);
    let before = digested_units(&mut database, &digests);
    database.set_source("shapes.ll", edited);
    let after = digested_units(&mut database, &digests);
    let changed = before.iter().zip(&after).filter(|(old, new)| old.bytes != new.bytes);
    let were_known: Vec<_> = changed.map(|(_, new)| new.was_known).collect();
    assert_eq!(were_known, [false, false]);
}

#[test]
fn changed_debug_information_writes_only_the_units_that_reach_it_again() {
    let other = TYPES.replace("void @", "void @other_");
    let unrelated = other.replace("Shared", "Single");
    let named_alike = other.replace("_ZTS6Shared", "_ZTS5Other");
    let apart = TYPES.replace("Shared", "Single");
    let larger = TYPES.replace("line: 1, size: 64", "line: 1, size: 128");
    for encoding in [Encoding::Text, Encoding::Bitcode] {
        // Three units for the functions of each file come first, and then those for types.
        let again = |first: &str, second: &str, edited: &str| {
            written_again(encoding, &[("a.ll", first), ("b.ll", second)], edited)
        };
        assert_eq!(again(TYPES, &unrelated, &larger), [0, 1, 2, 6]);
        // The second file's type is merged into the first's, or comes to be, or no longer is.
        assert_eq!(again(TYPES, &other, &larger), [0, 1, 2, 3, 4, 5, 6]);
        assert_eq!(again(&apart, &other, TYPES), [0, 1, 2, 3, 4, 5, 6]);
        assert_eq!(again(TYPES, &other, &apart), [0, 1, 2, 3, 4, 5, 6, 7]);
        // Its name comes to mean two types, so its units define it.
        assert_eq!(again(&apart, &named_alike, TYPES), [0, 1, 2, 3, 4, 5]);
    }
}

#[test]
fn a_unit_holds_the_same_as_bitcode_and_as_text() {
    let lines = |name: &str, unit: Written| {
        let mut database =
            Database::new(Options { encoding: Some(Encoding::Text), ..options(Level::O0) });
        database.set_source(name, unit.bytes);
        let build = database.build().unwrap();
        let mut lines: Vec<_> = build.text().expect(name).lines().map(str::to_owned).collect();
        // Bitcode has its variables before its functions.
        lines.retain(|line| !line.is_empty());
        lines.sort();
        lines
    };
    let [texts, bitcodes] = [Encoding::Text, Encoding::Bitcode]
        .map(|encoding| units(&mut database(encoding, &[("shapes.ll", SHAPES)])));
    assert_eq!(texts.len(), bitcodes.len());
    for (text, bitcode) in texts.into_iter().zip(bitcodes) {
        assert_eq!(lines("unit.bc", bitcode), lines("unit.ll", text));
    }
}
