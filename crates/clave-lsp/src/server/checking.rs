//! Checks one document at a time, the last edited first. A check that is cancelled keeps its memos,
//! and starts again when its turn comes.

use std::sync::Arc;

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Range};

use super::workers::guarded;
use super::{Event, Server, Stage};
use crate::document::Document;
use crate::features::diagnostics;

impl Server {
    pub(super) fn start_check(&mut self) {
        if self.check.is_some() || !matches!(self.stage, Stage::Running(_)) {
            return;
        }
        let Some(document) = self.workspace.next_to_check() else { return };
        let Some(snapshot) = self.workspace.snapshot(&document.file.uri) else { return };
        self.check = Some(snapshot.canceller());
        let events = self.events.clone();
        self.checker.run(move || {
            let found = guarded(|| Ok(diagnostics::check(&document, &snapshot).ok()));
            let found = found.unwrap_or_else(|failure| {
                Some(vec![Diagnostic::new_simple(Range::default(), failure.message)])
            });
            drop(snapshot);
            _ = events.send(Event::Checked(document, found));
        });
    }

    pub(super) fn cancel_check(&self) {
        if let Some(check) = &self.check {
            check.cancel();
        }
    }

    pub(super) fn end_check(&mut self, document: &Arc<Document>, found: Option<Vec<Diagnostic>>) {
        self.check = None;
        if let Some(diagnostics) = found
            && self.workspace.mark_checked(document)
        {
            let uri = document.file.uri.clone();
            let version = Some(document.version);
            self.notify::<PublishDiagnostics>(PublishDiagnosticsParams {
                uri,
                diagnostics,
                version,
            });
        }
    }
}
