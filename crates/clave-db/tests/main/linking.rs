//! Which definition wins, and what an edit costs, when files are linked.

use clave_db::{Database, Level, Options};

use crate::{fresh, options};

fn linking(level: Level) -> Options {
    Options { link: true, ..options(level) }
}

#[test]
fn llvm_modules_link_by_the_rules_of_llvm_link() {
    let first = include_str!("../../../../testdata/linking/first.ll");
    let second = include_str!("../../../../testdata/linking/second.ll");
    let build = fresh(linking(Level::O0), [("first.ll", first), ("second.ll", second)]);
    assert_eq!(build.reports, []);
    insta::assert_snapshot!(build.text().unwrap());
}

#[test]
fn ranks_decide_between_weak_definitions() {
    let mut database = Database::new(linking(Level::O0));
    database.set_source("a.ll", "@x = weak global i8 1");
    database.set_source("b.ll", "@x = weak global i8 2");
    assert_eq!(database.build().unwrap().text(), Some("@x = weak global i8 1\n"));
    database.set_rank("a.ll", 1);
    assert_eq!(database.build().unwrap().text(), Some("@x = weak global i8 2\n"));
}

#[test]
fn an_edit_reaches_another_file_only_through_inlining() {
    let callee = |answer: u32| format!("define i32 @answer() {{\n  ret i32 {answer}\n}}");
    let caller = "declare i32 @answer()\ndefine i32 @main() {\n  %x = call i32 @answer()\n  ret i32 %x\n}";
    for (level, expected) in [(Level::O1, &["answer"][..]), (Level::O2, &["answer", "main"])] {
        let mut database = Database::new(linking(level));
        database.set_source("a.ll", callee(1));
        database.set_source("b.ll", caller);
        database.build().unwrap();
        database.set_source("a.ll", callee(2));
        let build = database.build().unwrap();
        assert_eq!(build.optimized(), expected);
        assert_eq!(build.text().unwrap().matches("ret i32 2").count(), expected.len());
    }
}
