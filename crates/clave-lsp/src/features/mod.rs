//! What an editor can ask. Each answer is written once, for both languages.

pub(crate) mod completion;
pub(crate) mod diagnostics;
pub(crate) mod fixes;
pub(crate) mod folding;
pub(crate) mod hover;
pub(crate) mod navigation;
pub(crate) mod optimized;
pub(crate) mod outline;
mod parsed;
pub(crate) mod rename;

use std::sync::Arc;

use clave_db::{Cancelled, Canceller, Snapshot};
use clave_ir::Span;
use lsp_types::{
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextEdit,
    WorkspaceEdit,
};

use crate::client::Client;
use crate::document::Document;
use crate::names::{Form, Mention};

/// What one request works with.
pub(crate) struct Context {
    pub document: Arc<Document>,
    pub client: Client,
    pub canceller: Canceller,
    /// The document's module, for the requests that need more than tokens.
    pub snapshot: Option<Snapshot>,
}

impl Context {
    pub(crate) fn poll(&self) -> Result<(), Cancelled> {
        if self.canceller.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// The edit that puts each text in the place of its span.
    fn edit(&self, replacements: Vec<(Span, String)>) -> WorkspaceEdit {
        let Document { file, version, text, .. } = &*self.document;
        let edits =
            replacements.into_iter().map(|(span, new)| TextEdit::new(text.range(span), new));
        let uri = file.uri.clone();
        if !self.client.checks_versions_of_edits {
            return WorkspaceEdit::new([(uri, edits.collect())].into());
        }
        let text_document = OptionalVersionedTextDocumentIdentifier::new(uri, *version);
        let edit = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
        let document_changes = Some(DocumentChanges::Edits(vec![edit]));
        WorkspaceEdit { document_changes, ..WorkspaceEdit::default() }
    }
}

/// How a use of `definition` is written.
fn spelling(document: &Document, definition: &Mention<'_>) -> String {
    let sigil = document.grammar().sigil(definition.kind);
    match definition.form {
        Form::Sigil | Form::Label => format!("{sigil}{}", document.slice(definition.name_span())),
        Form::Implied => format!("{sigil}{}", String::from_utf8_lossy(&definition.name.text)),
        Form::String => {
            let as_use = Mention { form: Form::Sigil, ..definition.clone() };
            let name = document.grammar().respell(&as_use, &definition.name);
            format!("{sigil}{}", name.unwrap_or_default())
        }
    }
}

/// The text at `span`, cut off after `longest` bytes.
fn excerpt(document: &Document, span: Span, longest: u32) -> String {
    let end = span.end.min(span.start.saturating_add(longest));
    let text = document.slice(Span { end, ..span });
    if end == span.end {
        return text.trim().to_owned();
    }
    format!("{} …", text.trim_end_matches(char::REPLACEMENT_CHARACTER).trim())
}
