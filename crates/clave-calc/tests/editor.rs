//! The program's own `lsp` command knows its dialect.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

#[test]
fn a_misspelled_operation_of_the_dialect_gets_a_suggestion() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clave-calc"));
    let mut server =
        command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut send =
        |json: &str| write!(input, "Content-Length: {}\r\n\r\n{json}", json.len()).unwrap();
    send(r#"{"id": 1, "method": "initialize", "params": {"capabilities": {}}}"#);
    send(
        r#"{"method": "textDocument/didOpen", "params": {"textDocument": {
            "uri": "file:///a.mlir", "languageId": "mlir", "version": 1, "text": "calc.prinnt"}}}"#,
    );

    let mut output = BufReader::new(server.stdout.take().unwrap()).split(b'}');
    let message = output
        .by_ref()
        .map(|part| String::from_utf8(part.unwrap()).unwrap())
        .find(|part| part.contains("\"message\""))
        .unwrap();
    assert!(message.contains("did you mean `calc.print`?"), "{message}");

    send(r#"{"id": 2, "method": "shutdown"}"#);
    send(r#"{"method": "exit"}"#);
    assert!(server.wait().unwrap().success());
}
