//! A client with one open document.

use std::collections::VecDeque;
use std::time::Duration;

use clave_db::Options;
use lsp_server::{Connection, Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

/// After this long a server counts as hanging.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub connection: Connection,
    pub uri: String,
    pub text: String,
    pub version: i32,
    encoding: &'static str,
    next_id: i32,
    /// What has arrived while something else was awaited.
    unread: VecDeque<Message>,
}

pub fn capabilities(encoding: &str) -> Value {
    json!({ "capabilities": {
        "general": { "positionEncodings": ["ebcdic", encoding] },
        "textDocument": {
            "hover": { "contentFormat": ["markdown"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
        },
    }})
}

impl Editor {
    pub fn open(name: &str, text: &str) -> Self {
        Self::with(Options::default(), "utf-16", name, text)
    }

    pub fn with(options: Options, encoding: &'static str, name: &str, text: &str) -> Self {
        let (server, connection) = Connection::memory();
        std::thread::spawn(|| clave_lsp::serve(options, server));
        let mut editor = Self::on(connection, encoding);
        let greeting = editor.ask("initialize", capabilities(encoding)).unwrap();
        assert_eq!(greeting["capabilities"]["positionEncoding"], encoding);
        editor.switch_to(&format!("file:///{name}"), text);
        editor
    }

    /// A client that has said nothing yet.
    pub fn on(connection: Connection, encoding: &'static str) -> Self {
        let (uri, text) = Default::default();
        Self { connection, uri, text, version: 0, encoding, next_id: 0, unread: VecDeque::new() }
    }

    pub fn switch_to(&mut self, uri: &str, text: &str) {
        self.uri = uri.to_owned();
        self.text = text.to_owned();
        self.version += 1;
        let item = json!({ "uri": uri, "languageId": "", "version": self.version, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": item }));
    }

    pub fn tell(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    /// Sends a request, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> i32 {
        self.next_id += 1;
        let request = Request::new(self.next_id.into(), method.into(), params);
        self.connection.sender.send(request.into()).unwrap();
        self.next_id
    }

    pub fn response(&mut self, id: i32) -> Result<Value, ResponseError> {
        self.wait_for(|message| match message {
            Message::Response(it) if it.id == id.into() => Some(it.response_result.clone()),
            _ => None,
        })
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        let id = self.send(method, params);
        self.response(id)
    }

    /// Asks about `offset`. The parameters are enough for any request.
    pub fn ask_at(
        &mut self,
        method: &str,
        offset: usize,
        name: &str,
    ) -> Result<Value, ResponseError> {
        let position = self.position(offset);
        let params = json!({
            "textDocument": { "uri": self.uri },
            "position": position,
            "range": { "start": position, "end": position },
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
            "newName": name,
        });
        self.ask(&format!("textDocument/{method}"), params)
    }

    /// Asks about the place that the `|` in `marked` stands for.
    pub fn at(&mut self, method: &str, marked: &str) -> Value {
        self.ask_at(method, self.find(marked), "").unwrap()
    }

    pub fn find(&self, marked: &str) -> usize {
        let start = self.text.find(&marked.replace('|', "")).expect(marked);
        start + marked.find('|').unwrap_or(0)
    }

    pub fn wait_for<T>(&mut self, pick: impl Fn(&Message) -> Option<T>) -> T {
        if let Some(index) = self.unread.iter().position(|message| pick(message).is_some()) {
            return pick(&self.unread.remove(index).unwrap()).unwrap();
        }
        loop {
            let message = self.connection.receiver.recv_timeout(PATIENCE).unwrap();
            match pick(&message) {
                Some(picked) => return picked,
                None => self.unread.push_back(message),
            }
        }
    }

    /// The parameters of the next notification of this kind.
    pub fn notice(&mut self, method: &str) -> Value {
        self.wait_for(|message| match message {
            Message::Notification(it) if it.method == method => Some(it.params.clone()),
            _ => None,
        })
    }

    /// The diagnostics of the current version.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        loop {
            let published = self.notice("textDocument/publishDiagnostics");
            if published["version"] == self.version {
                return list(&published["diagnostics"]);
            }
        }
    }

    /// Makes the replacements one after the other, as one change.
    pub fn change(&mut self, replacements: &[(std::ops::Range<usize>, String)]) {
        let mut changes = Vec::new();
        for (span, new) in replacements {
            changes.push(json!({ "range": self.range(span.clone()), "text": new }));
            self.text.replace_range(span.clone(), new);
        }
        self.version += 1;
        let document = json!({ "uri": self.uri, "version": self.version });
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    pub fn replace(&mut self, old: &str, new: &str) {
        let start = self.find(old);
        self.change(&[(start..start + old.len(), new.to_owned())]);
    }

    /// Applies a workspace edit.
    pub fn apply(&mut self, edit: &Value) {
        let edits = list(&edit["changes"][&self.uri]);
        let plain = |edit: &Value| (self.span(&edit["range"]), string(&edit["newText"]));
        self.change(&edits.iter().rev().map(plain).collect::<Vec<_>>());
    }

    pub fn range(&self, span: std::ops::Range<usize>) -> Value {
        json!({ "start": self.position(span.start), "end": self.position(span.end) })
    }

    pub fn position(&self, offset: usize) -> Value {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[starts[line]..self.text.floor_char_boundary(offset)];
        let character: usize = before.chars().map(|letter| self.width(letter)).sum();
        json!({ "line": line, "character": character })
    }

    pub fn span(&self, range: &Value) -> std::ops::Range<usize> {
        let starts = self.line_starts();
        let offset = |position: &Value| {
            let mut offset = starts[position["line"].as_u64().unwrap() as usize];
            let mut left = position["character"].as_u64().unwrap() as usize;
            while left > 0 {
                let letter = self.text[offset..].chars().next().unwrap();
                left -= self.width(letter);
                offset += letter.len_utf8();
            }
            offset
        };
        offset(&range["start"])..offset(&range["end"])
    }

    /// Each location as `LINE:TEXT`, with lines from 1.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let place = |location: &Value| {
            let line = location["range"]["start"]["line"].as_u64().unwrap() + 1;
            format!("{line}:{}", &self.text[self.span(&location["range"])])
        };
        list(locations).iter().map(place).collect()
    }

    fn width(&self, letter: char) -> usize {
        match self.encoding {
            "utf-8" => letter.len_utf8(),
            "utf-16" => letter.len_utf16(),
            _ => 1,
        }
    }

    fn line_starts(&self) -> Vec<usize> {
        let breaks = self.text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = breaks.filter(|&at| !self.text[at..].starts_with("\r\n"));
        std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
    }
}

pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list")).clone()
}

pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string")).to_owned()
}
