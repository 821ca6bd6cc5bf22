//! Which definition wins, and what an edit costs, when files are linked.

use clave_db::{Database, Encoding, Level, Options};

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
    let caller =
        "declare i32 @answer()\ndefine i32 @main() {\n  %x = call i32 @answer()\n  ret i32 %x\n}";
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

/// What linking `files` gives: the output, or else each error's message.
fn link(files: &[(&str, &str)]) -> String {
    let build = fresh(linking(Level::O0), files.iter().copied());
    let messages =
        || build.reports.iter().map(|report| format!("error: {}\n", report.message)).collect();
    build.text().map_or_else(messages, str::to_owned)
}

/// Links each pair of LLVM files, whose lines are separated by semicolons.
fn transcript(pairs: &[[&str; 2]]) -> String {
    let case = |pair: &[&str; 2]| {
        let [first, second] = pair.map(|text| text.replace("; ", "\n"));
        format!(
            "a: {}\nb: {}\n{}\n",
            pair[0],
            pair[1],
            link(&[("a.ll", &first), ("b.ll", &second)])
        )
    };
    pairs.iter().map(case).collect()
}

#[test]
fn the_losers_of_a_symbol_leave_their_demands_to_the_winner() {
    insta::assert_snapshot!(transcript(&[
        ["declare hidden void @x()", "define protected void @x() { ret void }"],
        ["@x = external global i32", "@x = unnamed_addr constant i32 1"],
        [
            "@x = weak_odr unnamed_addr constant i32 1",
            "@x = weak_odr local_unnamed_addr constant i32 1"
        ],
        ["@x = external constant i32; @user = global ptr @x", "@x = external global i32"],
        ["@x = common global i32 0, align 16", "@x = common global i64 0, align 8"],
        ["@x = external addrspace(1) global i32", "@x = global i32 1"],
        ["@x = appending global [1 x i8] c\"a\"", "@x = appending constant [1 x i8] c\"b\""],
    ]));
}

#[test]
fn a_comdat_is_selected_as_a_whole() {
    let copy = |selection: &str, value: &str| {
        format!("$x = comdat {selection}; @x = global {value}, comdat")
    };
    let member = |value: u32| {
        format!(
            "$x = comdat any; @x = linkonce_odr global i32 0, comdat; @also = alias i32, ptr @x; \
             @only{value} = weak_odr global i8 0, comdat($x); \
             @llvm.global_ctors = appending global [1 x {{i32, ptr, ptr}}] [{{i32, ptr, ptr}} {{i32 1, ptr @set, ptr @x}}]; \
             define internal void @set() comdat($x) {{ store i32 {value}, ptr @x; ret void }}"
        )
    };
    insta::assert_snapshot!(transcript(&[
        [&member(1), &member(2)],
        [&copy("any", "i32 1"), &copy("largest", "i64 2")],
        [&copy("samesize", "i32 1"), &copy("samesize", "i32 2")],
        [&copy("samesize", "i32 1"), &copy("samesize", "i64 1")],
        [&copy("exactmatch", "i32 1"), &copy("exactmatch", "i32 1")],
        [&copy("exactmatch", "i32 1"), &copy("exactmatch", "i32 2")],
        [&copy("nodeduplicate", "i32 1"), &copy("nodeduplicate", "i32 1")],
        [&copy("any", "i32 1"), &copy("samesize", "i32 1")],
    ]));
}

#[test]
fn a_local_symbol_that_assembly_names_keeps_its_name() {
    let named = "module asm \".quad x\"; @x = internal global i32 2";
    let inline = "@x = internal global i32 2; @llvm.used = appending global [1 x ptr] [ptr @x]; \
                  define void @f() { call void asm \"incl x\", \"\"(); ret void }";
    let plain = "@x = internal global i32 1; @user = global ptr @x";
    insta::assert_snapshot!(transcript(&[
        [plain, named],
        [plain, inline],
        [named, named],
        ["@x = global i8 1", inline]
    ]));
}

#[test]
fn module_flags_merge_by_their_behavior() {
    let flag = |behavior: u32, value: &str| {
        format!("!llvm.module.flags = !{{!0}}; !0 = !{{i32 {behavior}, !\"k\", {value}}}")
    };
    let required = "!llvm.module.flags = !{!0, !1}; !0 = !{i32 1, !\"k\", i32 1}; !1 = !{i32 3, !\"r\", !{!\"k\", i32 1}}";
    let options = "!llvm.linker.options = !{!0}; !0 = !{!\"-lm\"}";
    insta::assert_snapshot!(transcript(&[
        [&flag(1, "i32 1"), &flag(1, "i32 2")],
        [&flag(1, "i32 1"), &flag(4, "i32 2")],
        [required, &flag(4, "i32 2")],
        [&flag(6, "!{i8 1, i8 2}"), &flag(6, "!{i8 2, i8 3}")],
        [&flag(8, "i32 1"), ""],
        [options, options],
    ]));
}

#[test]
fn mlir_must_agree_with_llvm_once_it_is_lowered() {
    let source = "func.func private @size(!own.ref) -> index
        gen.func @drop<T>(%x: !own.ref) { %size = func.call @size(%x) : (!own.ref) -> index\nfunc.return }
        func.func @main(%x: !own.ref) { gen.call @drop<i1>(%x) : (!own.ref) -> ()\nreturn }";
    let user = ("a.mlir", source);
    assert!(link(&[user, ("b.ll", "define i64 @size(ptr) { ret i64 0 }")]).starts_with("define"));
    assert_eq!(
        link(&[user, ("b.ll", "define i32 @size(ptr) { ret i32 0 }")]),
        "error: `@size` has two meanings\n"
    );
}

#[test]
fn an_exported_symbol_is_never_renamed() {
    let export = ("b.mlir", "func.func private @f() { return } decorated [deco.export]");
    let local = (
        "a.mlir",
        "func.func private @f() { return }\nfunc.func @g() { call @f() : () -> ()\nreturn }",
    );
    assert!(link(&[local, export]).contains("@f() {\n    return\n  } decorated [deco.export]"));
    assert_eq!(
        link(&[("a.mlir", "func.func private @f()"), export]),
        "error: `@f` would name two symbols\n"
    );
}

#[test]
fn a_library_keeps_the_definitions_for_every_target() {
    let source = include_str!("../../../../testdata/decorations/targets.mlir");
    let library = fresh(
        Options { encoding: Some(Encoding::Bytecode), ..options(Level::O2) },
        [("a.mlir", source)],
    );
    for (target, width) in [("wasm32-unknown-unknown", 4), ("avr", 2), ("x86_64-linux", 8)] {
        let mut database =
            Database::new(Options { target: Some(target.to_owned()), ..linking(Level::O2) });
        database.set_source("a.clb", library.outputs[0].bytes.clone());
        let linked = database.build().unwrap().outputs[0].bytes.clone();
        let mut database =
            Database::new(Options { encoding: Some(Encoding::Text), ..options(Level::O0) });
        database.set_source("b.clb", linked);
        assert!(
            database
                .build()
                .unwrap()
                .text()
                .unwrap()
                .contains(&format!("constant {} : i32", 2 * width))
        );
    }
}

#[test]
fn different_data_layouts_get_a_warning() {
    let files = [
        ("a.ll", "target datalayout = \"p:32:32\""),
        ("b.ll", ""),
        ("c.ll", "target datalayout = \"E\""),
    ];
    let build = fresh(linking(Level::O0), files);
    assert!(build.is_ok());
    assert_eq!(build.reports[0].message, "a.ll and c.ll have different data layouts");
}

#[test]
fn the_assembly_of_each_file_keeps_its_meaning() {
    const TWICE: &str = r#"module asm ".macro twice\0Anop\0A.endm""#;
    const USED: &str = r#"module asm ".macro twice\0Aret\0A.endm"; define void @f() { call void asm "twice", ""() ret void }"#;
    insta::assert_snapshot!(transcript(&[
        [r#"module asm ".data""#, r#"module asm "ret""#],
        [TWICE, TWICE],
        [USED, TWICE],
        [r#"module asm "top: jmp top""#, r#"module asm "top: jmp top""#],
        [r#"module asm "top: jmp top""#, "define void @top() { ret void }"],
        [
            r#"module asm "top:""#,
            r#"module asm "top:"; @top = external global i8; @p = global ptr @top"#
        ],
        [r#"module asm ".weak f\0Af: jmp f""#, r#"module asm ".weak f\0Af: jmp f\0A.size f, .-f""#],
        [r#"module asm ".weak f\0Af: ret""#, "define void @f() { ret void }"],
    ]));
}

#[test]
fn the_address_of_a_block_needs_the_definition_that_wins() {
    const PLAIN: &str = "define linkonce_odr void @f() { ret void }";
    const LABELLED: &str = "@p = global ptr blockaddress(@f, %end); \
        define linkonce_odr void @f() { br label %end end: ret void }";
    insta::assert_snapshot!(transcript(&[[PLAIN, LABELLED], [LABELLED, PLAIN]]));
}

#[test]
fn debug_types_merge_by_identifier_and_a_definition_wins() {
    let defined = include_str!("../../../../testdata/units/types.ll");
    let renamed = |prefix: &str| defined.replace("void @", &format!("void @{prefix}"));
    let declared = renamed("a").replace("elements: !{!4}", "flags: DIFlagFwdDecl");
    let linked = link(&[("a.ll", &declared), ("b.ll", &renamed("b")), ("c.ll", &renamed("c"))]);
    let shared: Vec<_> = linked.lines().filter(|line| line.contains("_ZTS6Shared")).collect();
    let [shared] = shared[..] else { panic!("{linked}") };
    assert!(shared.contains("elements:"), "{shared}");
    let (number, _) = shared.split_once(' ').unwrap();
    assert_eq!(linked.matches(&format!("types: !{{{number}}}")).count(), 3, "{linked}");
}

#[test]
fn an_older_layout_and_older_flags_are_upgraded() {
    let file = |layout: &str, behavior: u32, level: u32| {
        format!(
            "target datalayout = \"{layout}\"\n!llvm.module.flags = !{{!0}}\n\
             !0 = !{{i32 {behavior}, !\"PIC Level\", i32 {level}}}\n"
        )
    };
    let old = file("e-i64:64-n64", 7, 1)
        + "define ptr @second(ptr %p) {\n  %q = getelementptr {i8, i128}, ptr %p, i64 0, i32 1\n  ret ptr %q\n}";
    let new = file("e-i64:64-i128:128-n32:64", 8, 2);
    for [first, second] in [[&*old, &*new], [&*new, &*old]] {
        let build = fresh(linking(Level::O2), [("a.ll", first), ("b.ll", second)]);
        assert!(build.reports.is_empty(), "{:?}", build.reports);
        let text = build.text().unwrap();
        assert!(text.contains("\"e-i64:64-i128:128-n32:64\""), "{text}");
        assert!(text.contains("!{i32 8, !\"PIC Level\", i32 1}"), "{text}");
        assert!(text.contains("i8, ptr %p, i64 16"), "{text}");
    }
}
