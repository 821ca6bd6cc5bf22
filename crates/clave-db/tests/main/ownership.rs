//! The ownership examples, from text to text.

use clave_db::{
    Build, Database, Language, Level, Options, Pipeline, Report, named_passes, standard_pipeline,
};
use clave_ir::format::PrintOptions;

use crate::{fresh, options};

const PATH: &str = "example.mlir";

/// Each example's name and text.
fn examples() -> Vec<(String, String)> {
    let folder = std::fs::read_dir(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../testdata/examples/ownership"
    ))
    .unwrap();
    let paths = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|found| found == "mlir"));
    let examples: Vec<_> = paths
        .map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap()))
        .collect();
    assert!(examples.len() >= 5);
    examples
}

fn output(options: Options, name: &str, text: &str) -> String {
    let build = fresh(options, [(PATH, text)]);
    assert!(build.is_ok(), "{name}: {:#?}", build.reports);
    build.text().unwrap().to_owned()
}

fn check(database: &mut Database, lines: &[&str]) -> Build {
    database.set_source(PATH, lines.join("\n"));
    database.check().unwrap()
}

#[test]
fn deleting_or_repeating_any_end_of_a_lifetime_is_a_located_error() {
    let mut database = Database::new(options(Level::O0));
    for (name, text) in examples() {
        let lines: Vec<&str> = text.lines().collect();
        assert!(check(&mut database, &lines).is_ok(), "{name}");
        let is_end = |line: &str| {
            ["own.destroy", "own.end_borrow"].iter().any(|op| line.trim_start().starts_with(op))
        };
        for index in (0..lines.len()).filter(|&index| is_end(lines[index])) {
            for copies in [0, 2] {
                let edited =
                    [&lines[..index], &[lines[index]; 2][..copies], &lines[index + 1..]].concat();
                let reports = check(&mut database, &edited).reports;
                let is_located = |report: &Report| {
                    report.code.starts_with("clave::own::") && !report.excerpts.is_empty()
                };
                assert!(
                    reports.iter().any(is_located),
                    "{name}:{} written {copies} times: {reports:#?}",
                    index + 1
                );
            }
        }
    }
}

#[test]
fn the_examples_stay_valid_after_each_pass_and_read_back() {
    let mut all: Vec<_> = named_passes(&Default::default())
        .into_iter()
        .filter(|pass| pass.name() != "convert-to-llvm")
        .collect();
    all.extend(all.clone());
    for (name, text) in examples() {
        for pipeline in
            [standard_pipeline(Level::O1), standard_pipeline(Level::O2), Pipeline::new(all.clone())]
        {
            let optimized = output(Options { pipeline, ..options(Level::O0) }, &name, &text);
            output(options(Level::O0), &name, &optimized);
        }
    }
}

#[test]
fn the_generic_form_says_the_same() {
    for (name, text) in examples() {
        let generic = || Options {
            print: PrintOptions { generic: true, ..PrintOptions::default() },
            ..options(Level::O0)
        };
        let direct = output(generic(), &name, &text);
        let custom = output(options(Level::O0), &name, &text);
        assert_eq!(output(generic(), &name, &custom), direct, "{name}");
        assert_eq!(output(generic(), &name, &direct), direct, "{name}");
    }
}

#[test]
fn the_examples_lower_to_valid_llvm_that_needs_only_the_c_library() {
    for (name, text) in examples() {
        for level in [Level::O0, Level::O1, Level::O2] {
            let lowering = Options {
                pipeline: standard_pipeline(level),
                emit: Some(Language::Llvm),
                ..options(level)
            };
            let lowered = output(lowering, &name, &text);
            let reread = fresh(options(Level::O0), [("example.ll", lowered.as_str())]);
            assert!(reread.is_ok(), "{name}: {:#?}", reread.reports);
            for declaration in lowered.lines().filter(|line| line.starts_with("declare ")) {
                let known = ["@putchar(", "@malloc(", "@free(", "@abort(", "@llvm."];
                assert!(
                    known.iter().any(|function| declaration.contains(function)),
                    "{name}: {declaration}"
                );
            }
        }
    }
}
