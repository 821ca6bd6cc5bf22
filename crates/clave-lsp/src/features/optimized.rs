//! Shows a function after the passes.
//!
//! The protocol has no way to show text that is in no file. So the result goes to a temporary one,
//! which the editor is asked to open.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use camino::Utf8PathBuf;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeAction, Command, ExecuteCommandParams, MessageType, Position, ShowMessageParams,
    TextDocumentPositionParams, Uri,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use tempfile::TempDir;

use super::{Context, excerpt};
use crate::failure::{Answer, Failure};
use crate::names::{Mention, Resolver};

pub(crate) const KIND: &str = "source.optimized";
pub(crate) const COMMAND: &str = "clave.showOptimized";

/// How much of a function's name a title or a file's name holds.
const LONGEST_NAME: u32 = 60;
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The files that have been shown. They go when the server ends.
#[derive(Default)]
pub(crate) struct Previews {
    folder: OnceLock<TempDir>,
    count: AtomicUsize,
}

/// The action for the function at `position`.
pub(super) fn action(context: &Context, position: Position) -> Option<CodeAction> {
    let document = &*context.document;
    let name = excerpt(document, function_at(context, position)?.span, LONGEST_NAME);
    let title = format!("Show {name} after -O2");
    let place = json!({ "textDocument": { "uri": document.file.uri }, "position": position });
    let command = Some(Command::new(title.clone(), COMMAND.to_owned(), Some(vec![place])));
    Some(CodeAction { title, kind: Some(KIND.into()), command, ..CodeAction::default() })
}

/// The place that an [`action`] has put in its command.
pub(crate) fn place(params: ExecuteCommandParams) -> Answer<TextDocumentPositionParams> {
    if params.command != COMMAND {
        let message = format!("there is no command `{}`", params.command);
        return Err(Failure::new(ErrorCode::InvalidParams, message));
    }
    Ok(serde_json::from_value(params.arguments.into_iter().next().unwrap_or_default())?)
}

/// Optimizes the function at `position`, and gives the message that shows it.
pub(crate) fn show(context: &Context, position: Position, previews: &Previews) -> Answer<Message> {
    let document = &*context.document;
    let no_function = || Failure::refused("there is no function here that the passes work on");
    let function = function_at(context, position).ok_or_else(no_function)?;
    let snapshot = context.snapshot.as_ref().ok_or_else(no_function)?;
    let build = snapshot
        .optimize_item_at(function.span.start)
        .map_err(|_| Failure::refused("an edit has interrupted the passes; ask again"))?;
    if let Some(error) = build.reports.iter().find(|report| report.is_error()) {
        return Err(Failure::refused(format!("the file has an error: {}", error.message)));
    }
    if build.outputs.is_empty() {
        return Err(no_function());
    }
    let texts: Vec<_> = build.outputs.into_iter().map(|output| output.bytes).collect();
    let plain = function.name.text.iter().filter(|&&it| it.is_ascii_alphanumeric() || it == b'_');
    let stem: String = plain.take(LONGEST_NAME as usize).map(|&byte| char::from(byte)).collect();
    let name = format!("{stem}.O2.{}", document.file.language.extension());
    let path = previews
        .write(&name, &texts.join("\n"))
        .map_err(|error| Failure::refused(format!("cannot write a temporary file: {error}")))?;
    let uri = format!("file://{}", utf8_percent_encode(path.as_str(), ESCAPED_IN_PATHS));
    let params = json!({ "uri": uri, "takeFocus": true });
    // Helix can do this without saying so, so every editor is asked. With the path as the id, a
    // refusal says which file was not shown.
    Ok(Request::new(path.into_string().into(), "window/showDocument".to_owned(), params).into())
}

/// What to tell the user, if this response says that the editor has not shown a file.
pub(crate) fn unless_shown(response: &Response) -> Option<Message> {
    let is_shown = response.response_result.as_ref().is_ok_and(|result| result["success"] == true);
    let id = json!(response.id);
    let path = id.as_str().filter(|_| !is_shown)?;
    let message = format!("The optimized function is in {path}");
    let params = ShowMessageParams { typ: MessageType::INFO, message };
    Some(Notification::new("window/showMessage".to_owned(), params).into())
}

/// The definition of the name of the item with code at `position`.
fn function_at(context: &Context, position: Position) -> Option<Mention<'_>> {
    let document = &*context.document;
    let statement = Resolver::new(document).statement_at(document.text.offset(position))?;
    if !statement.has_code {
        return None;
    }
    document.grammar().heading(document.bytes(), statement.span, &document.file.dialects)
}

impl Previews {
    /// Whether `uri` is one of the files. Those hold a function without what it refers to.
    pub(crate) fn holds(&self, uri: &Uri) -> bool {
        let name = self.folder.get().and_then(|folder| folder.path().file_name()?.to_str());
        name.is_some_and(|name| uri.as_str().contains(name))
    }

    /// Each text gets a folder, since an editor may still show an earlier one of that name.
    fn write(&self, name: &str, text: &str) -> std::io::Result<Utf8PathBuf> {
        let all = match self.folder.get() {
            Some(folder) => folder,
            None => {
                let new = TempDir::with_prefix("clave-lsp-")?;
                self.folder.get_or_init(|| new)
            }
        };
        let folder = all.path().join(self.count.fetch_add(1, Ordering::Relaxed).to_string());
        std::fs::create_dir_all(&folder)?;
        let path = Utf8PathBuf::try_from(folder.join(name)).map_err(|it| it.into_io_error())?;
        std::fs::write(&path, text)?;
        Ok(path)
    }
}
