//! Errors, their fixes, and the action that shows a function after the passes.

use lsp_server::{Message, Response};
use serde_json::{Value, json};

use crate::editor::{Editor, string};
use crate::{LLVM, MLIR};

#[test]
fn an_error_comes_with_both_places_and_goes_with_its_cause() {
    let mut editor = Editor::open("a.ll", LLVM);
    editor.replace("%again =", "%sum =");
    let diagnostics = editor.diagnostics();
    assert_eq!(diagnostics[0]["code"], "clave::redefined");
    assert_eq!(editor.places(&json!([diagnostics[0]])), ["13:%sum"]);
    assert_eq!(
        editor.places(&json!([diagnostics[0]["relatedInformation"][0]["location"]])),
        ["10:%sum"]
    );
    editor.replace("%sum = icmp", "%again = icmp");
    assert!(editor.diagnostics().is_empty());
}

#[test]
fn documents_are_checked_apart_and_closing_one_clears_its_errors() {
    let mut editor = Editor::open("a.ll", LLVM);
    assert!(editor.diagnostics().is_empty());
    editor.switch_to("untitled:b", "define void @other() {\n  ret i32 0\n}\n");
    assert_eq!(editor.diagnostics().len(), 1);
    editor.tell("textDocument/didClose", json!({ "textDocument": { "uri": "untitled:b" } }));
    let cleared = editor.notice("textDocument/publishDiagnostics");
    assert_eq!(cleared, json!({ "uri": "untitled:b", "diagnostics": [] }));
}

#[test]
fn suggestions_are_quick_fixes() {
    let intrinsic = "declare i32 @llvm.ctpop.i32(i32)\n";
    let generic = "%a = \"arith.constant\"() <{value = 1 : i32}> : () -> i32\n";
    let cases = [
        ("a.ll", LLVM, "i1 %again", "i1 %agian"),
        ("a.ll", LLVM, "icmp", "icnp"),
        ("a.ll", LLVM, "label %\"the end\"", "label %\"the and\""),
        ("a.ll", LLVM, "ret i32", "ret\u{a0}i32"),
        ("a.ll", intrinsic, "ctpop", "ctpup"),
        ("a.mlir", MLIR, "arith.addi", "arith.adddi"),
        ("a.mlir", MLIR, "br ^exit", "br ^exot"),
        ("a.mlir", MLIR, "-> !word", "-> !wort"),
        ("a.mlir", generic, "constant", "constamt"),
    ];
    for (name, text, right, wrong) in cases {
        let mut editor = Editor::open(name, &text.replacen(right, wrong, 1));
        editor.diagnostics();
        let actions = editor.at("codeAction", wrong);
        assert_eq!(actions[0]["kind"], "quickfix", "{wrong}");
        editor.apply(&actions[0]["edit"]);
        assert_eq!(editor.text, text);
    }
}

const CALLER: &str = "define internal i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}\n\
                      define i32 @main() {\n  %z = call i32 @twice(i32 21)\n  ret i32 %z\n}\n";

fn optimize(editor: &mut Editor, marked: &str) -> Result<Value, String> {
    let command = editor.at("codeAction", marked)[0]["command"].clone();
    editor.ask("workspace/executeCommand", command).map_err(|error| error.message)
}

#[test]
fn a_function_is_shown_after_the_passes() {
    let mut editor = Editor::open("a.ll", CALLER);
    optimize(&mut editor, "ret i32 %z").unwrap();
    let request = editor.wait_for(|message| match message {
        Message::Request(request) => Some(request.clone()),
        _ => None,
    });
    assert_eq!(request.method, "window/showDocument");
    let uri = string(&request.params["uri"]);
    let path = percent_encoding::percent_decode_str(&uri["file://".len()..]).decode_utf8_lossy();
    let text = std::fs::read_to_string(&*path).unwrap();
    assert!(text.contains("@main()") && text.contains("ret i32 42"), "{text}");

    let refusal = Response::new_ok(request.id, json!({ "success": false }));
    editor.connection.sender.send(refusal.into()).unwrap();
    assert!(string(&editor.notice("window/showMessage")["message"]).ends_with("main.O2.ll"));

    // One that is inlined everywhere is shown as it last was.
    optimize(&mut editor, "ret i32 %y").unwrap();

    editor.ask("shutdown", Value::Null).unwrap();
    assert!(!std::fs::exists(&*path).unwrap());
}

#[test]
fn a_file_with_an_error_is_not_optimized() {
    let mut editor = Editor::open("a.ll", &CALLER.replace("%x, %x", "%x, %q"));
    let refusal = optimize(&mut editor, "ret i32 %z").unwrap_err();
    assert_eq!(refusal, "the file has an error: `%q` is not defined");
}
