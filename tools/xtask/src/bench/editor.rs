//! A language server with one open file, and the time that it takes to answer.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use camino::Utf8Path;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::process::Process;

/// The protocol's number for taking only the changed parts of a text.
const INCREMENTAL: u32 = 2;

/// A line and a column, from 0.
pub type Place = (usize, usize);

/// A running server. Dropping it ends it.
pub struct Editor {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    uri: String,
    version: i32,
    /// For a server that asks for all the text after each edit, as `mlir-lsp-server` does.
    whole_text: Option<String>,
}

impl Editor {
    /// Starts `server`, and waits until it has found no error in `text`.
    pub fn open(server: &Process, name: &Utf8Path, text: &str) -> Result<Self> {
        let mut command = server.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().with_context(|| format!("cannot start {server}"))?;
        let input = child.stdin.take().context("there is no pipe")?;
        let output = BufReader::new(child.stdout.take().context("there is no pipe")?);
        let uri = format!("file:///{name}");
        let mut editor = Self { child, input, output, uri, version: 1, whole_text: None };
        let symbols = json!({ "hierarchicalDocumentSymbolSupport": true });
        let capabilities = json!({ "textDocument": { "documentSymbol": symbols } });
        let greeting = editor.ask("initialize", json!({ "capabilities": capabilities }))?;
        let takes_edits = greeting["capabilities"]["textDocumentSync"]["change"] == INCREMENTAL;
        editor.whole_text = (!takes_edits).then(|| text.to_owned());
        editor.tell("initialized", json!({}))?;
        let item = json!({ "uri": editor.uri, "languageId": "", "version": 1, "text": text });
        editor.tell("textDocument/didOpen", json!({ "textDocument": item }))?;
        ensure!(editor.faulty_lines()?.is_empty(), "{} finds an error in {name}", server.program());
        Ok(editor)
    }

    /// Types a letter that makes an error, and takes it back. Gives the time until the error came.
    pub fn mistype(&mut self, (line, column): Place) -> Result<Duration> {
        let (time, faulty) = self.replace((line, column), 0, "z")?;
        ensure!(faulty.contains(&line), "a letter in line {} makes no error there", line + 1);
        let (_, faulty) = self.replace((line, column), 1, "")?;
        ensure!(faulty.is_empty(), "the error in line {} stays", line + 1);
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

    /// Replaces `length` letters, and gives the time until the errors came, and their lines. Making
    /// the message is the editor's work, and does not count.
    fn replace(&mut self, at: Place, length: usize, new: &str) -> Result<(Duration, Vec<usize>)> {
        let (line, column) = at;
        let change = match &mut self.whole_text {
            Some(text) => {
                let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
                text.replace_range(start + column..start + column + length, new);
                json!({ "text": text })
            }
            None => {
                let range =
                    json!({ "start": position(at), "end": position((line, column + length)) });
                json!({ "range": range, "text": new })
            }
        };
        self.version += 1;
        let document = json!({ "uri": self.uri, "version": self.version });
        let params = json!({ "textDocument": document, "contentChanges": [change] });
        let mut bytes = Vec::new();
        let notification = Notification::new("textDocument/didChange".to_owned(), params);
        Message::from(notification).write(&mut bytes)?;
        let start = Instant::now();
        self.input.write_all(&bytes)?;
        let faulty = self.faulty_lines()?;
        Ok((start.elapsed(), faulty))
    }

    /// Waits for the errors of the current version.
    fn faulty_lines(&mut self) -> Result<Vec<usize>> {
        loop {
            if let Message::Notification(Notification { params, .. }) = self.next()?
                && params["version"] == self.version
                && let Some(diagnostics) = params["diagnostics"].as_array()
            {
                let errors = diagnostics.iter().filter(|it| it["severity"] == 1);
                let lines = errors.filter_map(|it| it["range"]["start"]["line"].as_u64());
                return Ok(lines.map(|line| line as usize).collect());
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
