//! Opening, editing and closing documents, and cancelling requests.

use std::sync::Arc;

use clave_db::Language;
use lsp_server::{ErrorCode, Notification, RequestId};
use lsp_types::notification::{LogMessage, PublishDiagnostics};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    LogMessageParams, MessageType, PublishDiagnosticsParams, TextDocumentItem,
};
use serde_json::Value;

use super::requests::parameters;
use super::workers::guarded;
use super::{Server, Stage};
use crate::client::Client;
use crate::document::{Document, File};
use crate::failure::{Answer, Failure};
use crate::text::Text;

impl Server {
    pub(super) fn notification(&mut self, Notification { method, params }: Notification) {
        let Stage::Running(client) = self.stage else { return };
        let outcome = guarded(|| match method.as_str() {
            "textDocument/didOpen" => self.open(client, params),
            "textDocument/didChange" => self.change(params),
            "textDocument/didClose" => self.close(params),
            "$/cancelRequest" => self.cancel(&params),
            _ => Ok(()),
        });
        // A notification has no response that could carry the error.
        if let Err(failure) = outcome {
            let message = format!("{method}: {}", failure.message);
            self.notify::<LogMessage>(LogMessageParams { typ: MessageType::ERROR, message });
        }
    }

    fn open(&mut self, client: Client, params: Value) -> Answer<()> {
        let DidOpenTextDocumentParams { text_document: item } = parameters(params)?;
        let file = File {
            language: language(&item),
            uri: item.uri,
            dialects: self.workspace.dialects().clone(),
            latest_index: Default::default(),
        };
        self.replace(Document::new(
            Arc::new(file),
            item.version,
            Text::new(&item.text, client.unit),
        ));
        Ok(())
    }

    fn change(&mut self, params: Value) -> Answer<()> {
        let DidChangeTextDocumentParams { text_document, content_changes } = parameters(params)?;
        let earlier = self.workspace.document(&text_document.uri)?;
        let mut text = earlier.text.clone();
        for change in &content_changes {
            text.apply(change);
        }
        self.replace(Document::new(Arc::clone(&earlier.file), text_document.version, text));
        Ok(())
    }

    fn replace(&mut self, document: Document) {
        self.cancel_check();
        let is_module = !self.previews.holds(&document.file.uri);
        self.workspace.set(document, is_module);
    }

    fn close(&mut self, params: Value) -> Answer<()> {
        let DidCloseTextDocumentParams { text_document } = parameters(params)?;
        self.workspace.remove(&text_document.uri);
        let none = PublishDiagnosticsParams::new(text_document.uri, Vec::new(), None);
        self.notify::<PublishDiagnostics>(none);
        Ok(())
    }

    fn cancel(&mut self, params: &Value) -> Answer<()> {
        let id: RequestId = serde_json::from_value(params["id"].clone())?;
        if let Some(canceller) = self.pending.remove(&id) {
            canceller.cancel();
            self.respond(id, Err(Failure::new(ErrorCode::RequestCanceled, "cancelled")));
        }
        Ok(())
    }
}

/// The extension decides, as for the other commands. Then the editor does, and then the text.
fn language(item: &TextDocumentItem) -> Language {
    if let Some(language) = Language::of_path(item.uri.path().as_str().into()) {
        return language;
    }
    match item.language_id.as_str() {
        "llvm" => Language::Llvm,
        "mlir" => Language::Mlir,
        _ => Language::of_text(item.text.as_bytes()),
    }
}
