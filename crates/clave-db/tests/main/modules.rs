//! Named modules: what they share, what they read, and how their builds are cancelled.

use clave_db::{Boundary, Build, Cancelled, Database, Level, ModuleOptions, Options, Step};
use clave_ir::{Name, Target};

const LIBRARY: &str = "
define i32 @triple(i32 %x) noinline {
  %result = mul i32 %x, 3
  ret i32 %result
}
define linkonce_odr i32 @spare() {
  ret i32 1
}
define i32 @broken() {
  ret i64 0
}
";

fn program(name: &str) -> String {
    format!(
        "declare i32 @triple(i32)\n\
         define i32 @main(i32 %x) {{\n  %{name} = call i32 @triple(i32 %x)\n  ret i32 %{name}\n}}\n"
    )
}

fn names(list: &[&str]) -> rustc_hash::FxHashSet<Name> {
    list.iter().map(Name::new).collect()
}

fn exporting(list: &[&str]) -> ModuleOptions {
    let boundary = Boundary { exported: Some(names(list)), ..Boundary::default() };
    ModuleOptions { boundary, ..ModuleOptions::default() }
}

/// A database with the library, and a program of this name that is linked with it.
fn add_program(database: &mut Database, name: &str, options: ModuleOptions) {
    database.set_source("library.ll", LIBRARY);
    database.set_source(format!("{name}.ll"), program(name));
    database.set_module(name, vec![format!("{name}.ll").into(), "library.ll".into()], options);
}

fn build(database: &mut Database, name: &str) -> Build {
    database.snapshot_of(name).unwrap().build().unwrap()
}

#[test]
fn only_what_the_exported_symbols_reach_is_checked_and_written() {
    let mut database = Database::new(Options::default());
    add_program(&mut database, "first", exporting(&["main", "spare", "absent"]));
    let built = build(&mut database, "first");
    assert_eq!((built.reports.len(), built.functions), (0, 3));
    let text = built.text().unwrap();
    for header in ["define i32 @main", "define internal i32 @triple", "linkonce_odr i32 @spare"] {
        assert!(text.contains(header), "{header}: {text}");
    }
    assert!(!text.contains("broken"));

    add_program(&mut database, "first", exporting(&["main", "broken"]));
    assert!(!build(&mut database, "first").is_ok());
}

#[test]
fn two_programs_read_and_optimize_their_library_once() {
    let mut database = Database::new(Options::default());
    add_program(&mut database, "first", exporting(&["main"]));
    add_program(&mut database, "second", exporting(&["main"]));
    assert!(build(&mut database, "first").optimized().contains(&"triple"));
    let second = build(&mut database, "second");
    let triple = second.activity.iter().find(|activity| activity.function == "triple").unwrap();
    assert_eq!(triple.steps, [Step::Reuse, Step::Print]);
}

#[test]
fn the_linker_may_replace_and_override_definitions() {
    let mut database = Database::new(Options::default());
    let library = "define i32 @wrapped() {\n  ret i32 1\n}\ndefine weak i32 @native() {\n  ret i32 2\n}\n\
                   define i32 @main() {\n  %a = call i32 @wrapped()\n  %b = call i32 @native()\n  \
                   %sum = add i32 %a, %b\n  ret i32 %sum\n}\n";
    database.set_source("a.ll", library);
    let mut options = exporting(&["main"]);
    options.boundary.replaceable = names(&["wrapped"]);
    options.boundary.overridden = names(&["native"]);
    database.set_module("program", vec!["a.ll".into()], options);
    let built = build(&mut database, "program");
    let text = built.text().unwrap();
    for line in ["define i32 @wrapped", "call i32 @wrapped", "declare i32 @native()"] {
        assert!(text.contains(line), "{line}: {text}");
    }
}

#[test]
fn each_module_has_its_own_target_and_pipeline() {
    let mut database = Database::new(Options::default());
    let size = "@offsets = constant [3 x i32] [i32 0, i32 4, i32 8]\n\
                define i32 @size() {\n  %second = getelementptr ptr, ptr @offsets, i32 1\n  \
                %size = load i32, ptr %second\n  ret i32 %size\n}\n";
    database.set_source("size.ll", size);
    for (triple, level, expected) in [
        ("wasm32-unknown-unknown", Level::O2, "ret i32 4"),
        ("x86_64-unknown-linux-gnu", Level::O2, "ret i32 8"),
        ("aarch64-unknown-linux-gnu", Level::O0, "ret i32 %size"),
    ] {
        let target = Some(Target::parse(triple));
        let options = ModuleOptions { target, pipeline: level.into(), ..ModuleOptions::default() };
        database.set_module(triple, vec!["size.ll".into()], options);
        assert!(build(&mut database, triple).text().unwrap().contains(expected), "{triple}");
    }
}

#[test]
fn cancelling_one_request_leaves_the_others_alone() {
    let mut database = Database::new(Options::default());
    add_program(&mut database, "first", exporting(&["main"]));
    let cancelled = database.snapshot_of("first").unwrap();
    let other = database.snapshot_of("first").unwrap();
    cancelled.canceller().cancel();
    let other = std::thread::spawn(move || other.build());
    assert_eq!(cancelled.build().err(), Some(Cancelled));
    assert!(other.join().unwrap().unwrap().is_ok());
}

#[test]
fn a_change_cancels_the_snapshots_of_other_threads() {
    let mut database = Database::new(Options::default());
    add_program(&mut database, "first", exporting(&["main"]));
    let snapshot = database.snapshot_of("first").unwrap();
    let reader = std::thread::spawn(move || while snapshot.build().is_ok() {});
    database.set_source("first.ll", program("renamed"));
    reader.join().unwrap();
    assert!(build(&mut database, "first").text().unwrap().contains("%renamed"));
}
