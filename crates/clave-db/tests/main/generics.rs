//! The generics example: what it becomes, and what edits of it cost.

use std::fmt::Write;

use clave_db::{Database, Encoding, Language, Level, Options};

use crate::options;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/examples/generics");
const FILES: [&str; 8] =
    ["letters", "list", "main", "numbers", "ordered", "put", "put_wasm", "sort"];

fn source(name: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{name}.mlir")).unwrap()
}

fn example(options: Options) -> Database {
    let mut database = Database::new(Options { link: true, emit: Some(Language::Llvm), ..options });
    for name in FILES {
        database.set_source(format!("{name}.mlir"), source(name));
    }
    database
}

fn text(mut database: Database) -> String {
    let build = database.build().unwrap();
    assert_eq!(build.reports, []);
    build.text().unwrap().to_owned()
}

#[test]
fn every_call_becomes_direct() {
    let text = text(example(options(Level::O0)));
    let calls: Vec<_> = text.lines().filter(|line| line.contains("call ")).collect();
    assert!(calls.len() > 50 && calls.iter().all(|call| call.contains(" @")), "{text}");
    assert_eq!(text.matches("define internal void @\"sort<").count(), 3);
    assert!(text.contains("llvm.loop.unroll.disable"));
}

#[test]
fn the_target_picks_its_definition() {
    for (target, present, absent) in [
        ("x86_64-unknown-linux-gnu", "@putchar", "@host_put"),
        ("wasm32-unknown-unknown", "@host_put", "@putchar"),
    ] {
        let text = text(example(Options { target: Some(target.into()), ..options(Level::O1) }));
        assert!(text.contains(present) && !text.contains(absent), "{text}");
    }
}

#[test]
fn a_definition_for_other_targets_only_is_an_error_where_it_is_needed() {
    let mut database =
        example(Options { target: Some("x86_64-unknown-linux-gnu".into()), ..options(Level::O0) });
    database.remove_source("put.mlir");
    let reports = database.build().unwrap().reports;
    assert!(
        !reports.is_empty() && reports.iter().all(|report| report.code == "clave::target"),
        "{reports:?}"
    );
    database.remove_source("main.mlir");
    assert_eq!(database.build().unwrap().reports, []);
}

#[test]
fn libraries_can_be_shipped_optimized_as_bytecode() {
    let mut program = example(options(Level::O2));
    for name in FILES {
        let mut library =
            Database::new(Options { encoding: Some(Encoding::Bytecode), ..options(Level::O2) });
        library.set_source("library.mlir", source(name));
        let mut build = library.build().unwrap();
        assert_eq!(build.reports, []);
        program.remove_source(format!("{name}.mlir"));
        program.set_source(format!("{name}.clb"), build.outputs.remove(0).bytes);
    }
    assert!(text(program).contains("define i32 @main"));
}

#[test]
fn what_each_edit_specializes_again() {
    let edits = [
        ("another entry in a witness table", "letters", "less = @less,", "less = @greater,"),
        ("the body of a witness", "numbers", "cmpi ult", "cmpi ugt"),
        (
            "a new call with known arguments",
            "main",
            "  %success =",
            "  gen.call @print<i8, @Alphabetical>(%letters) : (!letters) -> ()\n  %success =",
        ),
        (
            "a new call with new arguments",
            "main",
            "  %success =",
            "  gen.call @delete<f64>(%none) : (!gen.apply<@List, f64>) -> ()\n  %success =",
        ),
        (
            "the body of a generic",
            "list",
            "%one = arith.constant 1 : i64\n  %length",
            "%one = arith.constant 2 : i64\n  %length",
        ),
    ];
    let greater = "func.func private @greater(%a: i8, %b: i8) -> i1 {\n  %c = arith.cmpi ugt, %a, %b : i8\n  return %c : i1\n}\n";
    let none = "  %null = llvm.mlir.zero : !llvm.ptr\n  %none = gen.cast %null : !llvm.ptr to !gen.apply<@List, f64>\n  %zero =";
    let mut transcript = String::new();
    for (description, name, old, new) in edits {
        let original =
            source(name).replacen("  %zero =", if name == "main" { none } else { "  %zero =" }, 1)
                + greater;
        assert!(original.contains(old), "{description}");
        let mut database = example(options(Level::O1));
        let path = format!("{name}.mlir");
        database.set_source(&path, original.clone());
        database.build().unwrap();
        database.set_source(&path, original.replace(old, new));
        let build = database.build().unwrap();
        assert_eq!(build.reports, []);
        let mut fresh = example(options(Level::O1));
        fresh.set_source(&path, original.replace(old, new));
        assert_eq!(build.text(), Some(&*text(fresh)));
        writeln!(transcript, "{description}").unwrap();
        for activity in &build.activity {
            writeln!(transcript, "    {activity}").unwrap();
        }
    }
    insta::assert_snapshot!(transcript);
}
