//! Hover.

use crate::editor::{Editor, string};
use crate::{LLVM, MLIR};

fn hover(editor: &mut Editor, marked: &str) -> String {
    string(&editor.at("hover", marked)["contents"]["value"])
}

fn expect(editor: &mut Editor, cases: &[(&str, &str)]) {
    for (marked, expected) in cases {
        let text = hover(editor, marked);
        assert!(text.contains(expected), "{marked}: {text}");
    }
}

#[test]
fn llvm_names_are_explained() {
    let cases = [
        ("i1 %|again", "%again: i1\n"),
        ("[ %|3", "%3: i32\n"),
        ("ptr %|node,", "%node: ptr\n"),
        ("store %|node", "%node = type { i32, ptr }"),
        ("call i32 @|_Z", "```text\narea(int)\n```"),
        ("call i32 @|_Z", "\ndefine i32 @_Z4areai(i32 %0, i32) #3 comdat\n```"),
        (") #|3", "attributes #3 = { nounwind }"),
    ];
    expect(&mut Editor::open("a.ll", LLVM), &cases);
}

#[test]
fn mlir_names_are_explained() {
    let cases = [
        ("%start, %|x", "%x: f32\n"),
        ("yield %|x", "%x: i32\n"),
        ("%|pair#1", "%pair#0: i32\n%pair#1: f32\n"),
        ("addi %|acc", "%acc: i32\n"),
        ("-> !|word", "!word = i32"),
        ("yield %|more", "at sum.c:3:9"),
        ("loc(#|place", "at sum.c:3:9"),
        ("} l|oc", "at if.c:1:2"),
    ];
    expect(&mut Editor::open("a.mlir", MLIR), &cases);
}

#[test]
fn a_debug_location_is_followed_through_inlining() {
    let text = r#"define i32 @f(i32 %x) !dbg !3 {
  %y = add i32 %x, 1, !dbg !5
  ret i32 %y, !dbg !6
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 10, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "g", file: !1, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocation(line: 2, column: 5, scope: !4, inlinedAt: !6)
!6 = !DILocation(line: 11, column: 3, scope: !3)
!7 = !DISubroutineType(types: !{})
"#;
    let cases = [
        ("1, !d|bg", "at f.c:2:5\ninlined at f.c:11:3"),
        ("ret i32 %|y", "at f.c:2:5"),
        ("!dbg !|6", "at f.c:11:3"),
        ("@|f", "at f.c:10"),
    ];
    expect(&mut Editor::open("a.ll", text), &cases);
}

#[test]
fn the_users_text_cannot_leave_its_code_block() {
    let text = hover(&mut Editor::open("a.ll", LLVM), "!note !|7");
    assert_eq!(text, "````llvm\n!7 = !{!\"``` *stars*\"}\n````");
}

#[test]
fn a_function_that_does_not_read_still_shows_the_defining_line() {
    let mut editor = Editor::open("a.ll", &LLVM.replace("  br label", "  %half = add\n  br label"));
    assert_eq!(hover(&mut editor, "i1 %|again"), "```llvm\n%again = icmp ult i32 %next, 9\n```");
}
