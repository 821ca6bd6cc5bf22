//! Snapshots of which steps an edit makes run again.

use std::fmt::Write;

use clave_db::{Cancelled, Database, Level, Options, Pass, Pipeline};
use clave_passes::Reach;

use crate::{fresh, options};

const PROGRAM: &str = include_str!("../../../../testdata/incremental/program.ll");

/// An edit's description, and what it replaces with what.
type Edit = (&'static str, &'static [(&'static str, &'static str)]);

const EDITS: &[Edit] = &[
    ("a constant", &[("mul nsw i32 %value, 3", "mul nsw i32 %value, 5")]),
    ("a new block", &[("  ret i32 %size", "  br label %last\nlast:\n  ret i32 %size")]),
    (
        "a dead instruction",
        &[("  ret i32 %scaled", "  %dead = add i32 %scaled, 1\n  ret i32 %scaled")],
    ),
    ("renamed locals", &[("%scaled", "%tripled"), ("%loop", "%again"), ("loop:", "again:")]),
    (
        "comments and white space",
        &[
            ("  ret i32 %scaled", "\n\t; done\n\tret   i32 %scaled"),
            ("declare", "; outside\ndeclare"),
        ],
    ),
    ("a renumbered string", &[("@.str.1", "@.str.7")]),
    ("a renumbered attribute group", &[("#0", "#4")]),
    ("a renumbered type", &[("%struct.anon.0", "%struct.anon.3")]),
    ("renumbered metadata", &[("!10", "!30"), ("!12", "!32"), ("!20", "!40"), ("!21", "!41")]),
    ("shifted lines", &[("line: 4", "line: 14"), ("line: 5", "line: 15")]),
    (
        "a new neighbour",
        &[("define i32 @main", "define void @extra() {\n  ret void\n}\ndefine i32 @main")],
    ),
    ("a signature", &[("declare i32 @puts(ptr)", "declare i32 @puts(ptr, ...)")]),
    ("an attribute", &[("declare i32 @puts(ptr)", "declare i32 @puts(ptr) nounwind")]),
    ("a string", &[("hello", "howdy")]),
    ("an initializer", &[("@limit = constant i32 10", "@limit = constant i32 11")]),
    ("a variable's initializer", &[("@counter = global i32 0", "@counter = global i32 1")]),
    ("a type's fields", &[("type { i32, i32 }", "type { i32, i32, i8 }")]),
];

fn reruns(level: Level) -> String {
    let mut transcript = String::new();
    for (description, replacements) in EDITS {
        let edited = replacements.iter().fold(PROGRAM.to_owned(), |text, (old, new)| {
            assert!(text.contains(old), "the program has no `{old}`");
            text.replace(old, new)
        });
        let mut database = Database::new(options(level));
        database.set_source("program.ll", PROGRAM);
        assert_eq!(database.build().unwrap().reports, []);
        database.set_source("program.ll", edited.clone());
        let build = database.build().unwrap();
        assert_eq!(build.reports, []);
        assert_eq!(
            build.text(),
            fresh(options(level), [("program.ll", &*edited)]).text(),
            "{description}"
        );
        writeln!(transcript, "{description}").unwrap();
        for activity in &build.activity {
            writeln!(transcript, "    {activity}").unwrap();
        }
    }
    transcript
}

#[test]
fn what_each_edit_reruns_at_o1() {
    insta::assert_snapshot!(reruns(Level::O1));
}

#[test]
fn what_each_edit_reruns_at_o2() {
    insta::assert_snapshot!(reruns(Level::O2));
}

#[test]
fn a_broken_function_costs_the_others_nothing() {
    for (old, broken) in [
        ("mul nsw", "mull nsw"),
        ("ret i32 %scaled", "ret i64 %scaled"),
        ("%scaled\n}", "%scaled\n"),
    ] {
        let mut database = Database::new(options(Level::O1));
        database.set_source("program.ll", PROGRAM);
        let before = database.build().unwrap();
        database.set_source("program.ll", PROGRAM.replace(old, broken));
        let failed = database.build().unwrap();
        assert!(!failed.is_ok() && failed.outputs.is_empty(), "{broken}");
        database.set_source("program.ll", PROGRAM);
        let mended = database.build().unwrap();
        assert_eq!(mended.outputs, before.outputs);
        assert!(
            mended.optimized().iter().all(|&name| name == "scale"),
            "{broken}: {:?}",
            mended.optimized()
        );
    }
}

#[test]
fn a_panic_names_its_function_and_the_database_goes_on() {
    static FUSSY: Pass = Pass {
        names: &["fussy"],
        summary: "Fails on the number 3.",
        reach: Reach::Function,
        run: |editor, _| {
            assert!(
                !editor.constants().contains(&clave_ir::Constant::integer(clave_ir::Type::I32, 3))
            )
        },
    };
    let mut database =
        Database::new(Options { pipeline: Pipeline::new(vec![&FUSSY]), ..Options::default() });
    database.set_source("program.ll", PROGRAM);
    let failed = database.build().unwrap();
    assert!(
        matches!(&failed.reports[..], [report] if report.message.contains("`@scale`")),
        "{:?}",
        failed.reports
    );
    database.set_source("program.ll", PROGRAM.replace("%value, 3", "%value, 4"));
    let mended = database.build().unwrap();
    assert_eq!((mended.is_ok(), mended.optimized()), (true, vec!["scale"]));
}

#[test]
fn a_build_that_is_cancelled_halfway_leaves_the_next_one_right() {
    static CANCELLER: std::sync::Mutex<Option<clave_db::Canceller>> = std::sync::Mutex::new(None);
    static CANCEL: Pass = Pass {
        names: &["cancel"],
        summary: "Cancels the first build that runs it.",
        reach: Reach::Function,
        run: |_, _| {
            if let Some(canceller) = CANCELLER.lock().unwrap().take() {
                canceller.cancel();
            }
        },
    };
    let mut options = options(Level::O2);
    options.pipeline.passes.insert(1, &CANCEL);
    let mut database = Database::new(options.clone());
    *CANCELLER.lock().unwrap() = Some(database.canceller());
    database.set_source("program.ll", PROGRAM);
    assert_eq!(database.build().err(), Some(Cancelled));
    database.canceller().reset();
    assert_eq!(
        database.build().unwrap().outputs,
        fresh(options, [("program.ll", PROGRAM)]).outputs
    );
}

#[test]
fn a_moved_line_of_rust_runs_no_pass() {
    let program = include_str!("../../../../testdata/incremental/locations.ll");
    let mut moved = program.replace(":7:13: 7:16", ":8:13: 8:16");
    for line in [6, 5] {
        moved = moved.replace(&format!("000{line}"), &format!("000{}", line + 1));
        moved = moved.replace(&format!("\\0{line}\\"), &format!("\\0{}\\", line + 1));
    }
    let mut database = Database::new(options(Level::O2));
    database.set_source("main.ll", program);
    database.build().unwrap();
    database.set_source("main.ll", moved.clone());
    let build = database.build().unwrap();
    assert_eq!(build.optimized(), [""; 0]);
    assert_eq!(build.text(), fresh(options(Level::O2), [("main.ll", &*moved)]).text());
}
