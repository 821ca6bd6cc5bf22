//! Whole files: their layout, both forms, edits and linking.

use clave_db::{Database, Level, Options};
use clave_ir::format::PrintOptions;

use crate::{SAMPLES, build, options, outcome, round_trip};

#[test]
fn the_output_reads_back_as_itself() {
    for sample in SAMPLES {
        let output = round_trip(sample).unwrap();
        assert_eq!(round_trip(&output).unwrap(), output);
    }
}

#[test]
fn the_generic_form_means_the_same() {
    for sample in SAMPLES {
        let print = PrintOptions { generic: true, ..PrintOptions::default() };
        let generic = |source: &str| {
            outcome(&build(Options { print, ..options(Level::O0) }, &[source.as_bytes()])).unwrap()
        };
        let first = generic(sample);
        assert!(!first.contains(" func.func") && !first.contains("= arith."));
        assert_eq!(generic(&round_trip(&first).unwrap()), first);
    }
}

#[test]
fn layout_changes_nothing() {
    for sample in SAMPLES {
        let expected = round_trip(sample);
        let code = sample.lines().filter(|line| !line.starts_with("//")).collect::<Vec<_>>();
        assert_eq!(round_trip(format!("\u{feff}{}", sample.replace('\n', "\r\n"))), expected);
        assert_eq!(round_trip(code.join(" ")), expected);
        assert_eq!(round_trip(code.join("\t// } \" {\n\t")), expected);
    }
}

#[test]
fn an_edit_inside_a_module_optimizes_one_function() {
    let module = |answer: u32| {
        format!(
            "#place = loc(\"a.c\":{answer}:1)
            module {{
              func.func @answer() -> i32 {{ %0 = arith.constant {answer} : i32 return %0 : i32 }}
              func.func @other() {{ return loc(#place) }}
            }}"
        )
    };
    let mut database = Database::new(options(Level::O1));
    database.set_source("a.mlir", module(1));
    assert_eq!(database.build().unwrap().optimized(), ["answer", "other"]);
    database.set_source("a.mlir", module(2));
    let build = database.build().unwrap();
    assert_eq!(build.optimized(), ["answer"]);
    assert!(build.text().unwrap().contains("\"a.c\":2:1"));
}

#[test]
fn linking_keeps_private_names_and_aliases_apart() {
    let file = |name: &str| {
        format!(
            "#note = #my.note<{name}, @helper>
            #place = loc(\"{name}\")
            func.func private @helper() {{ return }}
            func.func @{name}() {{ call @helper() {{note = #note}} : () -> () loc(#place) return }}"
        )
    };
    let linked = build(
        Options { link: true, ..options(Level::O0) },
        &[file("first").as_bytes(), file("second").as_bytes()],
    );
    let output = outcome(&linked).unwrap();
    let call = output.lines().rfind(|line| line.contains("call @")).unwrap();
    let renamed = call.split(['@', '(']).nth(1).unwrap();
    assert_ne!(renamed, "helper");
    assert!(call.ends_with("{note = #file1$note} : () -> () loc(#file1$place)"), "{output}");
    assert!(output.contains(&format!("#file1$note = #my.note<second, @{renamed}>")), "{output}");
    assert_eq!(round_trip(&output).unwrap(), output);
}

#[test]
fn an_empty_file_is_an_empty_module() {
    assert_eq!(round_trip("// nothing").unwrap(), "module {\n}\n");
}
