//! Bitcode as an input: its containers, its errors, and what an edit of it runs again.

use clave_db::{Boundary, Build, Database, Level, Options, Step};
use clave_ir::Name;

use crate::options;

/// A file of `clave-llvm`'s tests.
fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../clave-llvm/tests/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn to_text(level: Level) -> Options {
    Options { encoding: Some(clave_db::Encoding::Text), ..options(level) }
}

fn build(options: Options, path: &str, bytes: Vec<u8>) -> Build {
    let mut database = Database::new(options);
    database.set_source(path, bytes);
    database.build().unwrap()
}

/// The functions that a build ran `step` on.
fn ran(build: &Build, step: Step) -> Vec<&str> {
    let active = build.activity.iter().filter(|activity| activity.steps.contains(&step));
    active.map(|activity| activity.function.as_str()).collect()
}

#[test]
fn the_modules_of_a_container_are_linked() {
    for (name, definitions) in [("wrapped.bc", 2), ("joined.bc", 4), ("mixed.a", 4)] {
        let built = build(to_text(Level::O0), name, sample(&format!("containers/{name}")));
        let text = built.text().unwrap_or_else(|| panic!("{name}: {:?}", built.reports));
        assert_eq!(text.matches("\ndefine ").count(), definitions, "{name}: {text}");
        assert_eq!(built.outputs[0].input, name);
    }
}

#[test]
fn a_member_with_no_bitcode_is_refused_by_name() {
    let built = build(to_text(Level::O0), "native.a", sample("containers/native.a"));
    let [report] = &built.reports[..] else { panic!("{:?}", built.reports) };
    assert_eq!(report.message, "this is machine code, not IR");
    assert_eq!(report.excerpts[0].path, "native.a(native.o)");
}

#[test]
fn a_container_may_gain_and_lose_members() {
    let mut database = Database::new(to_text(Level::O2));
    for name in ["mixed.a", "joined.bc", "wrapped.bc", "mixed.a"] {
        let bytes = sample(&format!("containers/{name}"));
        assert!(database.set_source("input", bytes.clone()));
        assert!(!database.set_source("input", bytes.clone()));
        let fresh = build(to_text(Level::O2), "input", bytes);
        assert_eq!(database.build().unwrap().text().unwrap(), fresh.text().unwrap(), "{name}");
    }
}

#[test]
fn an_error_names_the_instruction_and_its_source() {
    let built = build(to_text(Level::O0), "input.bc", sample("modules/misplaced-use.bc"));
    let places = built.reports[0].excerpts.iter().map(|excerpt| &excerpt.source[..]);
    let places: Vec<_> = places.map(String::from_utf8_lossy).collect();
    let expected = [
        "@f, instruction 1 (arithmetic), at main.c:3:12",
        "@f, instruction 2 (load), at main.c:4:7",
    ];
    assert_eq!(places, expected);
}

#[test]
fn a_function_that_nothing_reaches_is_not_read() {
    let exported = Some([Name::new("sound")].into_iter().collect());
    let options =
        Options { boundary: Boundary { exported, ..Boundary::default() }, ..to_text(Level::O2) };
    let built = build(options, "input.bc", sample("modules/misplaced-use.bc"));
    assert!(built.is_ok(), "{:?}", built.reports);
    assert_eq!(ran(&built, Step::Read), ["sound"]);
}

#[test]
fn an_edit_reads_only_its_function_again() {
    let mut database = Database::new(to_text(Level::O2));
    database.set_source("input.bc", sample("modules/edit-before.bc"));
    database.build().unwrap();
    database.set_source("input.bc", sample("modules/edit-code.bc"));
    assert_eq!(ran(&database.build().unwrap(), Step::Read), ["f"]);
}

/// Whatever is still valid with one bit changed is optimized and written.
#[test]
fn damage_never_ends_in_a_panic() {
    let mut random = fastrand::Rng::with_seed(23);
    let rounds = std::env::var("CLAVE_MUTATIONS").map_or(40, |rounds| rounds.parse().unwrap());
    for name in ["clang-23", "constants", "debug-information", "instructions", "symbols"] {
        let bytes = sample(&format!("modules/{name}.bc"));
        for _ in 0..rounds {
            let bit = random.usize(..8 * bytes.len());
            let mut changed = bytes.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            let options = if random.bool() { options(Level::O2) } else { to_text(Level::O2) };
            let reports = build(options, "input.bc", changed).reports;
            let is_internal = reports.iter().any(|report| report.code == "clave::internal");
            assert!(!is_internal, "{name} with bit {bit} changed: {reports:?}");
        }
    }
}

#[test]
fn an_object_is_read_only_if_its_bitcode_stands_for_all_its_code() {
    let read = |name| build(to_text(Level::O0), name, sample(&format!("containers/{name}")));
    let whole = read("joined-with-bitcode.o");
    assert_eq!(whole.text().unwrap().matches("\ndefine ").count(), 2);
    // The bitcode declares `@native`, and the other source has only a constructor.
    for (name, lost) in [("joined-with-code.o", "native"), ("joined-with-local.o", "local.c")] {
        let message = format!("this object has machine code for `{lost}`, which its bitcode lacks");
        assert_eq!(read(name).reports[0].message, message);
    }
}
