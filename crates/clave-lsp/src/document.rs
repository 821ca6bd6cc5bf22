//! One version of an open file. It never changes, and works out each view of itself on first use.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use clave_db::Language;
use clave_ir::format::Piece;
use clave_ir::{Dialects, Span};
use lsp_types::{Location, Uri};

use crate::features::fixes::Fix;
use crate::names::{self, Grammar, Index, LatestIndex, Layout, Scan};
use crate::text::Text;

/// What all versions of a document share.
pub(crate) struct File {
    pub uri: Uri,
    pub language: Language,
    pub dialects: Dialects,
    pub latest_index: LatestIndex,
}

pub(crate) struct Document {
    pub file: Arc<File>,
    pub version: i32,
    pub text: Text,
    /// They are known once this version has been checked.
    pub fixes: OnceLock<Vec<Fix>>,
    bytes: OnceLock<Bytes>,
    layout: OnceLock<Layout>,
    index: OnceLock<Arc<Index>>,
}

impl Document {
    pub(crate) fn new(file: Arc<File>, version: i32, text: Text) -> Self {
        Self {
            file,
            version,
            text,
            fixes: OnceLock::new(),
            bytes: OnceLock::new(),
            layout: OnceLock::new(),
            index: OnceLock::new(),
        }
    }

    pub(crate) fn bytes(&self) -> &Bytes {
        self.bytes.get_or_init(|| self.text.to_bytes())
    }

    pub(crate) fn slice(&self, span: Span) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes()[span.range()])
    }

    pub(crate) fn location(&self, span: Span) -> Location {
        Location::new(self.file.uri.clone(), self.text.range(span))
    }

    pub(crate) fn grammar(&self) -> &'static dyn Grammar {
        names::grammar(self.file.language)
    }

    /// Takes the pieces that a check has found, which saves splitting the text again.
    pub(crate) fn adopt_pieces(&self, pieces: &[Piece]) {
        self.layout.get_or_init(|| Layout::new(pieces.to_vec()));
    }

    pub(crate) fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::new(self.file.language.pieces(self.bytes())))
    }

    pub(crate) fn index(&self) -> &Index {
        let File { latest_index, dialects, .. } = &*self.file;
        self.index.get_or_init(|| {
            latest_index.update(self.grammar(), self.bytes(), &self.layout().pieces, dialects)
        })
    }

    pub(crate) fn scan(&self, statement: Span) -> Scan<'_> {
        self.grammar().scan(self.bytes(), statement, &self.file.dialects)
    }
}
