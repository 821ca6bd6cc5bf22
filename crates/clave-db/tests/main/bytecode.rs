//! Bytecode gives back what went in, and damage gives errors.

use std::path::Path;

use bytes::Bytes;
use clave_db::{Build, Database, Encoding, Level, Options};
use fastrand::Rng;

use crate::options;

const TESTDATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata");
/// Where the checksum is in a file, and where what it covers starts.
const CHECKSUM: std::ops::Range<usize> = 12..20;

fn convert(name: &str, input: impl Into<Bytes>, encoding: Encoding) -> Build {
    let mut database = Database::new(Options { encoding: Some(encoding), ..options(Level::O0) });
    database.set_source(name, input);
    database.build().unwrap()
}

fn output(name: &str, input: impl Into<Bytes>, encoding: Encoding) -> Option<Bytes> {
    Some(convert(name, input, encoding).outputs.pop()?.bytes)
}

/// The name and contents of each file under `folder` that has one of these extensions.
fn files(folder: &str, extensions: &[&str]) -> Vec<(String, Bytes)> {
    let entries =
        walkdir::WalkDir::new(Path::new(TESTDATA).join(folder)).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| {
        extensions.iter().any(|&extension| path.extension() == Some(extension.as_ref()))
    });
    wanted
        .map(|path| (path.to_str().unwrap().to_owned(), std::fs::read(path).unwrap().into()))
        .collect()
}

#[test]
fn every_valid_test_file_survives_bytecode() {
    let mut checked = 0;
    for (name, source) in files("", &["ll", "mlir"]) {
        let Some(text) = output(&name, source.clone(), Encoding::Text) else { continue };
        let bytecode = output(&name, source, Encoding::Bytecode).expect(&name);
        assert_eq!(output("module.clb", bytecode, Encoding::Text), Some(text), "{name}");
        checked += 1;
    }
    assert!(checked > 30, "only {checked} files are valid");
}

#[test]
fn the_samples_of_version_1_still_open() {
    let samples = files("bytecode", &["clb"]);
    assert_eq!(samples.len(), 2);
    for (name, bytecode) in samples {
        let source = name.strip_suffix(".clb").unwrap();
        let expected =
            output(source, std::fs::read(source).unwrap(), Encoding::Text).expect(source);
        assert_eq!(output(&name, bytecode, Encoding::Text), Some(expected), "{name}");
    }
}

#[test]
fn damage_is_refused() {
    for (_, sound) in files("bytecode", &["clb"]) {
        let truncated = (0..sound.len()).step_by(7).map(|length| sound[..length].to_vec());
        let flipped = (0..sound.len())
            .step_by(5)
            .map(|at| [&sound[..at], &[sound[at] ^ 0x10], &sound[at + 1..]].concat());
        for damaged in truncated.chain(flipped) {
            let build = convert("module.clb", damaged, Encoding::Text);
            assert!(
                matches!(&build.reports[..], [report] if report.code == "clave::bytecode"),
                "{:?}",
                build.reports
            );
        }
        let newer = [&sound[..8], &[2], &sound[9..]].concat();
        assert!(
            convert("module.clb", newer, Encoding::Text).reports[0]
                .message
                .contains("format version 2")
        );
    }
}

#[test]
fn damage_behind_a_right_checksum_causes_no_panic() {
    let mut random = Rng::with_seed(1);
    let mut refused = 0;
    for (_, sound) in files("bytecode", &["clb"]) {
        for _ in 0..1500 {
            let mut damaged = sound.to_vec();
            for _ in 0..random.u8(1..4) {
                // A run of bytes with the high bit set is a huge count.
                let at = random.usize(CHECKSUM.end..damaged.len());
                let length = if random.u8(..8) == 0 { random.usize(..6) } else { 0 };
                let end = damaged.len().min(at + length);
                damaged[at..end].fill(0xff);
                damaged[at] ^= 1 << random.u8(..8);
            }
            let checksum = xxhash_rust::xxh3::xxh3_64(&damaged[CHECKSUM.end..]);
            damaged[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
            let build = convert("module.clb", damaged, Encoding::Text);
            assert!(
                build.reports.iter().all(|report| report.code != "clave::internal"),
                "{:?}",
                build.reports
            );
            refused += usize::from(!build.is_ok());
        }
    }
    assert!(refused > 1000, "only {refused} were refused");
}
