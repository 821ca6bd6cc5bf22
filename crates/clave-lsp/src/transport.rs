//! Messages as bytes. `lsp_server`'s own transport ends at the first message that it cannot read;
//! this one answers with an error and goes on.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::thread;

use clave_db::Options;
use crossbeam_channel::{Receiver, Sender, select_biased};
use lsp_server::{Connection, ErrorCode, Message};
use serde_json::{Value, json};

use crate::Error;

const LONGEST_HEADER: u64 = 4096;
const LENGTH_FIELD: &str = "content-length:";

/// Like [`serve`](crate::serve), for a client at the other end of two streams.
pub fn serve_streams(
    options: Options,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> Result<(), Error> {
    let (server, Connection { sender, receiver }) = Connection::memory();
    let (complain, complaints) = crossbeam_channel::unbounded();
    // Nothing can interrupt a read, so this thread is left to end with its stream.
    thread::Builder::new().spawn(move || read_all(BufReader::new(input), &sender, &complain))?;
    let writer = thread::Builder::new().spawn(move || write_all(output, &receiver, complaints))?;
    let outcome = crate::serve(options, server);
    _ = writer.join();
    outcome
}

fn read_all(
    mut input: impl BufRead,
    messages: &Sender<Message>,
    complaints: &Sender<Value>,
) -> io::Result<()> {
    loop {
        let message = match read_length(&mut input)? {
            Some(length) => {
                let mut content = Vec::new();
                // The length may be a lie, so memory is taken only as the bytes come.
                if input.by_ref().take(length).read_to_end(&mut content)? as u64 != length {
                    return Ok(());
                }
                parse(&content)
            }
            None => {
                Err(complaint(Value::Null, ErrorCode::ParseError, "there is no Content-Length"))
            }
        };
        let is_heard = match message {
            Ok(message) => messages.send(message).is_ok(),
            Err(complaint) => complaints.send(complaint).is_ok(),
        };
        if !is_heard {
            return Ok(());
        }
    }
}

/// Reads the headers of a message. The field may follow the unread rest of a faulty one.
fn read_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if line.trim().is_empty() {
            return Ok(length);
        }
        if let Some((_, digits)) = line.rsplit_once(LENGTH_FIELD) {
            length = digits.trim().parse().ok();
        }
    }
}

/// The message, or the response that says why it is none.
fn parse(content: &[u8]) -> Result<Message, Value> {
    let value: Value = serde_json::from_str(&String::from_utf8_lossy(content))
        .map_err(|error| complaint(Value::Null, ErrorCode::ParseError, &error.to_string()))?;
    let id = value.get("id").cloned();
    let message = match (value.get("method"), &id) {
        (Some(_), Some(_)) => serde_json::from_value(value).map(Message::Request),
        (Some(_), None) => serde_json::from_value(value).map(Message::Notification),
        (None, _) => serde_json::from_value(value).map(Message::Response),
    };
    let id = id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default();
    let reason = "this is no request, response or notification";
    message.map_err(|_| complaint(id, ErrorCode::InvalidRequest, reason))
}

fn complaint(id: Value, code: ErrorCode, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } })
}

fn write_all(
    output: impl Write,
    messages: &Receiver<Message>,
    mut complaints: Receiver<Value>,
) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    loop {
        select_biased! {
            recv(complaints) -> complaint => match complaint {
                Ok(complaint) => {
                    let content = complaint.to_string();
                    write!(output, "Content-Length: {}\r\n\r\n{content}", content.len())?;
                    output.flush()?;
                }
                Err(_) => complaints = crossbeam_channel::never(),
            },
            recv(messages) -> message => match message {
                Ok(message) => message.write(&mut output)?,
                Err(_) => return Ok(()),
            },
        }
    }
}
