//! Definitions and references.

use crate::editor::Editor;
use crate::{LLVM, MLIR};

fn expect(editor: &mut Editor, method: &str, cases: &[(&str, &str)]) {
    for (marked, expected) in cases {
        let found = editor.at(method, marked);
        assert_eq!(editor.places(&found).join(" "), *expected, "{marked}");
    }
}

#[test]
fn llvm_definitions() {
    let mut editor = Editor::open("a.ll", LLVM);
    assert!(editor.diagnostics().is_empty());
    let cases = [
        ("alloca %|node", "1:%node"),
        ("store %|node", "1:%node"),
        ("ptr %|node,", "6:%node"),
        ("%0, %|1", "5:"),
        ("[ %|3", "7:"),
        ("%3, %|2", "6:"),
        ("[ %next|", "11:%next"),
        ("label %|\"the end\"", "15:\"the end\""),
        ("ptr @|\"gr\\C3", "3:@\"größe\""),
        ("areai, %|loop", "9:loop"),
        (") #|3", "25:#3"),
        ("!note !|7", "26:!7"),
        ("ic|mp", ""),
    ];
    expect(&mut editor, "definition", &cases);
}

#[test]
fn llvm_references() {
    let cases = [
        ("%|next = load", "20:%next 21:%next"),
        ("lo|op:", "8:%loop 9:loop 10:%loop 14:%loop 22:%loop"),
        ("%|node = type", "1:%node 6:%node 12:%node"),
        ("@|\"größe", "3:@\"größe\" 20:@\"gr\\C3\\B6\\C3\\9Fe\""),
        ("$|_Z4", "2:$_Z4areai 5:comdat"),
        ("!|7 =", "12:!7 26:!7"),
    ];
    expect(&mut Editor::open("a.ll", LLVM), "references", &cases);
}

#[test]
fn mlir_definitions() {
    let mut editor = Editor::open("a.mlir", MLIR);
    assert!(editor.diagnostics().is_empty());
    let cases = [
        ("%start, %|x", "9:%x"),
        ("yield %|x", "12:%x"),
        ("%|pair#1", "8:%pair"),
        ("addi %|acc", "16:%acc"),
        ("to %|end", "7:%end"),
        ("return %|result", "23:%result"),
        ("br ^|exit", "23:^exit"),
        ("::@|leaf", "4:@leaf"),
        ("call @|leaf", "6:@leaf"),
        ("loc(#|place", "1:#place"),
        ("-> !|word", "2:!word"),
    ];
    expect(&mut editor, "definition", &cases);
}

#[test]
fn mlir_references() {
    let cases = [
        ("%|x = arith.constant 2", "12:%x 13:%x 14:%x"),
        ("@|leaf(!word", "4:@leaf 20:@leaf"),
        ("@|leaf()", "6:@leaf 21:@leaf"),
        ("!|word =", "2:!word 4:!word 7:!word 7:!word"),
    ];
    expect(&mut Editor::open("a.mlir", MLIR), "references", &cases);
}

#[test]
fn the_generic_form_and_loose_operations_have_names_too() {
    let text = r#"%top = "test.make"() : () -> i32
"func.func"() <{function_type = (i32) -> (), sym_name = "f"}> ({
^bb0(%a: i32):
  "func.call"(%a) <{callee = @f}> : (i32) -> ()
  "func.return"() : () -> ()
}) : () -> ()
"test.use"(%top) : (i32) -> ()
"#;
    let cases = [("= @|f", "2:\"f\""), ("(%|a)", "3:%a"), ("(%|top", "1:%top")];
    expect(&mut Editor::open("a.mlir", text), "definition", &cases);
}

#[test]
fn each_start_of_a_new_line_keeps_the_navigation_around_it() {
    let llvm = r#"  %new = call i32 @f({ i32, ptr } { i32 1, ptr @"a b" }, i32 %sum)"#;
    let mlir = r#"    %new, %n = "test.f"(%acc, %i) {key = [1, "a"]} : (i32, index) -> (i1, i1)"#;
    let cases = [
        (
            "a.ll",
            LLVM,
            "  %again",
            llvm,
            [("i1 %|again", "14:%again"), ("ret i32 %|next", "11:%next")],
        ),
        ("a.mlir", MLIR, "    %more", mlir, [("d %|more", "18:%more"), ("(%|total", "16:%total")]),
    ];
    for (name, text, before, line, expected) in cases {
        let mut editor = Editor::open(name, text);
        let start = editor.find(before);
        editor.change(&[(start..start, "\n".to_owned())]);
        for (typed, letter) in line.char_indices() {
            editor.change(&[(start + typed..start + typed, letter.to_string())]);
            expect(&mut editor, "definition", &expected);
        }
    }
}

#[test]
fn positions_are_right_in_each_encoding_and_with_each_line_end() {
    for encoding in ["utf-8", "utf-16", "utf-32"] {
        for end in ["\n", "\r\n", "\r"] {
            let text =
                "\u{feff}@\"é𝄞\" = global ptr @b\n; \u{2028}\u{c}\n@b = global ptr @\"é𝄞\"\n";
            let text = text.replace('\n', end);
            let mut editor = Editor::with(Default::default(), encoding, "%C3%A9.ll", &text);
            expect(&mut editor, "references", &[("ptr @|b", "1:@b 3:@b")]);
            editor.replace("ptr @b", "ptr @\"𝄞\"");
            let diagnostics = editor.diagnostics().into();
            assert_eq!(editor.places(&diagnostics), ["1:@\"𝄞\""]);
        }
    }
}
