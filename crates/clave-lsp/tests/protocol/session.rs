//! The life of a session, cancellation, and messages that make no sense.

use std::io::{BufRead, BufReader, Read, Write};

use clave_db::Options;
use clave_ir::{Dialect, Dialects};
use clave_mlir::TypeSyntax;
use lsp_server::{Connection, ErrorCode, Message, ResponseError};
use serde_json::{Value, json};

use crate::LLVM;
use crate::editor::{Editor, capabilities, list, string};

fn is_error(outcome: Result<Value, ResponseError>, code: ErrorCode) -> bool {
    outcome.is_err_and(|error| error.code == code as i32)
}

/// A session in which all that `speak` says has arrived before the server starts.
fn queued(speak: impl FnOnce(&mut Editor)) -> Editor {
    let (server, connection) = Connection::memory();
    let mut editor = Editor::on(connection, "utf-16");
    editor.send("initialize", capabilities("utf-16"));
    editor.switch_to("file:///a.ll", LLVM);
    speak(&mut editor);
    std::thread::spawn(|| clave_lsp::serve(Options::default(), server));
    editor
}

#[test]
fn a_session_starts_and_ends_in_order() {
    for shuts_down in [true, false] {
        let (server, connection) = Connection::memory();
        let server = std::thread::spawn(|| clave_lsp::serve(Options::default(), server));
        let mut editor = Editor::on(connection, "utf-16");
        assert!(is_error(editor.ask("shutdown", Value::Null), ErrorCode::ServerNotInitialized));
        let greeting = editor.ask("initialize", Value::Null).unwrap();
        assert_eq!(greeting["capabilities"]["positionEncoding"], "utf-16");
        assert!(is_error(editor.ask("initialize", json!({})), ErrorCode::InvalidRequest));
        if shuts_down {
            editor.ask("shutdown", Value::Null).unwrap();
            assert!(is_error(editor.ask_at("hover", 0, ""), ErrorCode::InvalidRequest));
        }
        editor.tell("exit", Value::Null);
        assert_eq!(server.join().unwrap().is_ok(), shuts_down);
    }
}

#[test]
fn a_plain_client_gets_plain_answers() {
    let (server, connection) = Connection::memory();
    std::thread::spawn(|| clave_lsp::serve(Options::default(), server));
    let mut editor = Editor::on(connection, "utf-16");
    editor.ask("initialize", json!({ "capabilities": {} })).unwrap();
    editor.switch_to("file:///süß [1].ll", LLVM);
    assert_eq!(editor.at("hover", ") #|3")["contents"]["value"], "attributes #3 = { nounwind }");
    let symbols = list(&editor.at("documentSymbol", ""));
    assert_eq!(symbols[4]["containerName"], "@_Z4areai");
    assert_eq!(symbols[4]["location"]["uri"], "file:///s%C3%BC%C3%9F%20%5B1%5D.ll");
}

#[test]
fn a_cancelled_request_gets_one_response() {
    let mut id = 0;
    let mut editor = queued(|editor| {
        id = editor
            .send("textDocument/documentSymbol", json!({ "textDocument": { "uri": editor.uri } }));
        editor.tell("$/cancelRequest", json!({ "id": id }));
        editor.tell("$/cancelRequest", json!({ "id": "unknown" }));
    });
    assert!(is_error(editor.response(id), ErrorCode::RequestCanceled));
    assert!(editor.diagnostics().is_empty());
    editor.tell("exit", Value::Null);
    let is_response = |message| matches!(message, Message::Response(_));
    assert!(!editor.connection.receiver.iter().any(is_response));
}

#[test]
fn no_errors_of_an_outdated_version_are_published() {
    let mut editor = queued(|editor| {
        editor.replace("icmp", "icm");
        editor.replace("icm", "icmp");
    });
    let published = editor.notice("textDocument/publishDiagnostics");
    assert_eq!(published, json!({ "uri": editor.uri, "version": 3, "diagnostics": [] }));
}

#[test]
fn requests_that_make_no_sense_get_errors() {
    let mut editor = Editor::open("a.ll", LLVM);
    let elsewhere = json!({ "textDocument": { "uri": "file:///closed.ll" } });
    let cases = [
        ("textDocument/unheardOf", json!({}), ErrorCode::MethodNotFound),
        ("textDocument/hover", json!(7), ErrorCode::InvalidParams),
        (
            "textDocument/hover",
            json!({ "textDocument": { "uri": editor.uri } }),
            ErrorCode::InvalidParams,
        ),
        ("textDocument/foldingRange", elsewhere, ErrorCode::InvalidParams),
        ("workspace/executeCommand", json!({ "command": "other" }), ErrorCode::InvalidParams),
        (
            "workspace/executeCommand",
            json!({ "command": "clave.showOptimized" }),
            ErrorCode::InvalidParams,
        ),
    ];
    for (method, params, code) in cases {
        assert!(is_error(editor.ask(method, params), code), "{method}");
    }
    editor.tell("textDocument/didChange", json!([]));
    assert!(string(&editor.notice("window/logMessage")["message"]).contains("didChange"));
    let far = json!({ "line": u32::MAX, "character": u32::MAX });
    let params = json!({ "textDocument": { "uri": editor.uri }, "position": far });
    assert_eq!(editor.ask("textDocument/hover", params).unwrap(), Value::Null);
}

#[test]
fn bytes_that_are_no_message_get_errors_and_the_session_goes_on() {
    let (input, mut to_server) = std::io::pipe().unwrap();
    let (from_server, output) = std::io::pipe().unwrap();
    let server = std::thread::spawn(|| clave_lsp::serve_streams(Options::default(), input, output));
    let mut from_server = BufReader::new(from_server);
    let framed = |content: &str| format!("Content-Length: {}\r\n\r\n{content}", content.len());
    let cases = [
        (framed("{ not JSON"), json!([null, -32700])),
        (framed("[]"), json!([null, -32600])),
        (framed(r#"{"id": 4}"#), json!([4, -32600])),
        (framed(r#"{"id": 1.5, "method": "initialize"}"#), json!([1.5, -32600])),
        ("Content-Length: many\r\n\r\n{}".to_owned(), json!([null, -32700])),
        (framed(r#"{"id": 5, "method": "initialize"}"#), json!([5, null])),
    ];
    for (bytes, expected) in cases {
        to_server.write_all(bytes.as_bytes()).unwrap();
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(from_server.read_line(&mut header).unwrap(), 0);
        }
        let length = header["Content-Length:".len()..].trim().parse().unwrap();
        let response: Value = serde_json::from_reader(from_server.by_ref().take(length)).unwrap();
        assert_eq!(json!([response["id"], response["error"]["code"]]), expected, "{bytes}");
    }
    to_server.write_all(b"Content-Length: 99999999999999\r\n\r\n{").unwrap();
    drop(to_server);
    assert!(server.join().unwrap().is_err());
}

static TOY: Dialect = Dialect {
    name: "toy",
    ops: &[],
    interfaces: &[
        &TypeSyntax { name: "toy.box", check: |_| Ok(()) },
        &TypeSyntax { name: "toy.faulty", check: |_| panic!("the dialect has a fault") },
    ],
};

#[test]
fn a_tools_dialect_is_checked_and_its_panic_is_an_error() {
    let options = Options { dialects: Dialects::default().with(&TOY), ..Options::default() };
    let text = "func.func @f() {\n  %a = \"test.make\"() : () -> !toy.bux\n  return\n}\n";
    let mut editor = Editor::with(options, "utf-8", "a.mlir", text);
    assert!(string(&editor.diagnostics()[0]["message"]).ends_with("did you mean `toy.box`?"));
    editor.replace("bux", "faulty");
    assert_eq!(editor.diagnostics()[0]["code"], "clave::internal");
    assert!(is_error(editor.ask_at("hover", editor.find("%a"), ""), ErrorCode::InternalError));
    editor.replace("faulty", "box");
    assert!(editor.diagnostics().is_empty());
}
