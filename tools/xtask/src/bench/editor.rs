//! A language server with one open file, and the time that it takes to answer.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use camino::Utf8Path;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::process::Process;

/// A line and a column, from 0.
pub type Place = (usize, usize);

/// A running server. Dropping it ends it.
pub struct Editor {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    uri: String,
    version: i32,
}

impl Editor {
    /// Starts `server`, and waits until it has found no error in `text`.
    pub fn open(server: &Process, name: &Utf8Path, text: &str) -> Result<Self> {
        let mut command = server.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().with_context(|| format!("cannot start {server}"))?;
        let input = child.stdin.take().context("there is no pipe")?;
        let output = BufReader::new(child.stdout.take().context("there is no pipe")?);
        let mut editor = Self { child, input, output, uri: format!("file:///{name}"), version: 1 };
        let symbols = json!({ "hierarchicalDocumentSymbolSupport": true });
        let capabilities = json!({ "textDocument": { "documentSymbol": symbols } });
        editor.ask("initialize", json!({ "capabilities": capabilities }))?;
        editor.tell("initialized", json!({}))?;
        let item = json!({ "uri": editor.uri, "languageId": "", "version": 1, "text": text });
        editor.tell("textDocument/didOpen", json!({ "textDocument": item }))?;
        ensure!(editor.errors()? == 0, "{} finds an error in {name}", server.program());
        Ok(editor)
    }

    /// Types a letter that makes an error, and takes it back. Gives the time until the error came.
    pub fn mistype(&mut self, (line, column): Place) -> Result<Duration> {
        let start = Instant::now();
        self.replace((line, column), (line, column), "z")?;
        ensure!(self.errors()? > 0, "a letter in line {} makes no error", line + 1);
        let time = start.elapsed();
        self.replace((line, column), (line, column + 1), "")?;
        ensure!(self.errors()? == 0, "the error in line {} stays", line + 1);
        Ok(time)
    }

    /// The time of the request `textDocument/METHOD`, which must find something at `place`.
    pub fn time_request(&mut self, method: &str, place: Place) -> Result<Duration> {
        let params = json!({
            "textDocument": { "uri": self.uri },
            "position": position(place),
            "range": { "start": position(place), "end": position(place) },
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
            "newName": "a_new_name",
        });
        let start = Instant::now();
        let result = self.ask(&format!("textDocument/{method}"), params)?;
        let time = start.elapsed();
        ensure!(!result.is_null() && result != json!([]), "nothing in line {}", place.0 + 1);
        Ok(time)
    }

    fn replace(&mut self, start: Place, end: Place, text: &str) -> Result<()> {
        self.version += 1;
        let range = json!({ "start": position(start), "end": position(end) });
        let params = json!({
            "textDocument": { "uri": self.uri, "version": self.version },
            "contentChanges": [{ "range": range, "text": text }],
        });
        self.tell("textDocument/didChange", params)
    }

    /// Waits for the errors of the current version, and counts them.
    fn errors(&mut self) -> Result<usize> {
        loop {
            if let Message::Notification(Notification { params, .. }) = self.next()?
                && params["version"] == self.version
                && let Some(diagnostics) = params["diagnostics"].as_array()
            {
                return Ok(diagnostics.iter().filter(|it| it["severity"] == 1).count());
            }
        }
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        Message::from(Request::new(0.into(), method.to_owned(), params)).write(&mut self.input)?;
        loop {
            if let Message::Response(response) = self.next()? {
                return response.response_result.map_err(|error| anyhow!(error.message));
            }
        }
    }

    fn tell(&mut self, method: &str, params: Value) -> Result<()> {
        Ok(Message::from(Notification::new(method.to_owned(), params)).write(&mut self.input)?)
    }

    fn next(&mut self) -> Result<Message> {
        Message::read(&mut self.output)?.context("the server has ended")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn position((line, character): Place) -> Value {
    json!({ "line": line, "character": character })
}
