//! The open documents, and the database that has a source and a module for each.
//!
//! Edits reach the database only when a snapshot is wanted, so a burst of them costs one change.

use std::collections::BTreeMap;
use std::sync::Arc;

use clave_db::{Database, Encoding, ModuleOptions, Options, Snapshot};
use clave_ir::Dialects;
use lsp_server::ErrorCode;
use lsp_types::Uri;

use crate::document::Document;
use crate::failure::{Answer, Failure};

pub(super) struct Workspace {
    database: Database,
    documents: BTreeMap<Uri, Arc<Document>>,
    /// The documents whose text the database does not have yet.
    unsent: Vec<Uri>,
    /// The documents whose errors are not known, the one that was last edited at the end.
    unchecked: Vec<Uri>,
}

impl Workspace {
    pub(super) fn new(options: Options) -> Self {
        Self {
            database: Database::new(options),
            documents: BTreeMap::new(),
            unsent: Vec::new(),
            unchecked: Vec::new(),
        }
    }

    pub(super) fn dialects(&self) -> &Dialects {
        &self.database.options().dialects
    }

    pub(super) fn document(&self, uri: &Uri) -> Answer<Arc<Document>> {
        let message = || format!("`{}` is not open", uri.as_str());
        let document = self.documents.get(uri).cloned();
        document.ok_or_else(|| Failure::new(ErrorCode::InvalidParams, message()))
    }

    /// Adds a document, or replaces its last version. One that is no whole module has only
    /// navigation.
    pub(super) fn set(&mut self, document: Document, is_module: bool) {
        let uri = document.file.uri.clone();
        if is_module {
            self.forget_work(&uri);
            self.unsent.push(uri.clone());
            self.unchecked.push(uri.clone());
        }
        self.documents.insert(uri, Arc::new(document));
    }

    pub(super) fn remove(&mut self, uri: &Uri) {
        self.forget_work(uri);
        self.documents.remove(uri);
        self.database.remove_module(uri.as_str());
        self.database.remove_source(uri.as_str());
    }

    pub(super) fn next_to_check(&self) -> Option<Arc<Document>> {
        self.documents.get(self.unchecked.last()?).cloned()
    }

    /// Notes that `document` has been checked, unless it is outdated. Says whether it is current.
    pub(super) fn mark_checked(&mut self, document: &Arc<Document>) -> bool {
        let uri = &document.file.uri;
        let is_current = self.documents.get(uri).is_some_and(|open| Arc::ptr_eq(open, document));
        if is_current {
            self.unchecked.retain(|other| other != uri);
        }
        is_current
    }

    /// The module of a document, if it is one.
    pub(super) fn snapshot(&mut self, uri: &Uri) -> Option<Snapshot> {
        // A change would cancel the snapshot, so all are made before it is taken.
        for uri in std::mem::take(&mut self.unsent) {
            let document = &self.documents[&uri];
            let name = uri.as_str();
            let kind = (document.file.language, Encoding::Text);
            self.database.set_source_as(name.into(), kind, document.bytes().clone());
            let options = ModuleOptions { link: false, ..self.database.options().module() };
            self.database.set_module(name, vec![name.into()], options);
            // A module's first snapshot is a change too.
            _ = self.database.snapshot_of(name);
        }
        self.database.snapshot_of(uri.as_str()).ok()
    }

    fn forget_work(&mut self, uri: &Uri) {
        self.unsent.retain(|other| other != uri);
        self.unchecked.retain(|other| other != uri);
    }
}
