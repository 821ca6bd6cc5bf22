//! What the units of a module hold, and which of them an edit changes.

use std::sync::Mutex;

use clave_db::{Database, Encoding, Level, Options};
use clave_llvm::Units;

use crate::options;

const SHAPES: &str = include_str!("../../../../testdata/units/shapes.ll");
const TYPES: &str = include_str!("../../../../testdata/units/types.ll");

struct Written {
    bytes: Vec<u8>,
    fingerprint: u128,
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
    let written = Mutex::new(Vec::new());
    let build = database.build_with(|assembly| {
        let units = Units::new(assembly)?;
        for unit in units.cut(units.groups(), false) {
            let unit = Written { bytes: unit.write()?, fingerprint: unit.fingerprint()? };
            written.lock().unwrap().push(unit);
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

#[test]
fn an_edit_changes_the_bytes_and_the_fingerprint_of_one_unit() {
    for encoding in [Encoding::Text, Encoding::Bitcode] {
        let mut database = database(encoding, &[("shapes.ll", SHAPES)]);
        let before = units(&mut database);
        database.set_source("shapes.ll", SHAPES.replace("store i32 1", "store i32 2"));
        let after = units(&mut database);
        assert_eq!(before.len(), after.len());
        let mut changed = 0;
        for (old, new) in before.iter().zip(&after) {
            assert_eq!(old.bytes == new.bytes, old.fingerprint == new.fingerprint, "{encoding:?}");
            changed += usize::from(old.bytes != new.bytes);
        }
        assert_eq!(changed, 1, "{encoding:?}");
    }
}

#[test]
fn a_changed_header_changes_the_fingerprint_of_the_units_that_declare_it() {
    let mut database = database(Encoding::Bitcode, &[("shapes.ll", SHAPES)]);
    let before = units(&mut database);
    database
        .set_source("shapes.ll", SHAPES.replace("code_model \"large\"", "code_model \"small\""));
    let after = units(&mut database);
    let changed = before.iter().zip(&after).filter(|(old, new)| old.bytes != new.bytes);
    let fingerprints: Vec<_> =
        changed.map(|(old, new)| old.fingerprint != new.fingerprint).collect();
    assert_eq!(fingerprints, [true, true]);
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
