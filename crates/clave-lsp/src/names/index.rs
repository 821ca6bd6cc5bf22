//! The names that a whole file sees.
//!
//! The index is made from the file's [`Interface`], and its spans are relative to their pieces. An
//! edit inside a function therefore leaves it valid.

use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use clave_ir::format::{Interface, Piece};
use clave_ir::{Dialects, Span};
use rustc_hash::FxHashMap;

use super::{Form, Grammar, Kind, Mention, Name, Role};

pub(crate) struct Index {
    /// In the order of their kinds and names.
    headings: Vec<Heading>,
    /// The statements of each piece that has several.
    pub(super) statements: FxHashMap<usize, Vec<Span>>,
}

/// The definition of a name.
pub(crate) struct Heading {
    kind: Kind,
    name: Name<'static>,
    form: Form,
    piece: usize,
    span: Span,
}

/// The index that some version of a document has last needed.
#[derive(Default)]
pub(crate) struct LatestIndex(Mutex<Option<(Interface, Arc<Index>)>>);

impl LatestIndex {
    /// The index of `text`.
    pub(crate) fn update(
        &self,
        grammar: &dyn Grammar,
        text: &Bytes,
        pieces: &[Piece],
        dialects: &Dialects,
    ) -> Arc<Index> {
        let interface = Interface::new(text.clone(), pieces, 1, dialects);
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let index = match latest.take() {
            Some((earlier, index)) if earlier == interface => index,
            _ => Arc::new(Index::new(grammar, &interface)),
        };
        *latest = Some((interface, Arc::clone(&index)));
        index
    }
}

impl Index {
    fn new(grammar: &dyn Grammar, interface: &Interface) -> Self {
        let mut headings = Vec::new();
        let mut statements = FxHashMap::default();
        for (index, piece) in interface.pieces.iter().enumerate() {
            let base = piece.span.start;
            let relative = |span: Span| Span { start: span.start - base, end: span.end - base };
            let several = grammar.statements(&interface.text, piece);
            for &header in several.as_deref().unwrap_or(&[piece.span]) {
                if let Some(found) = grammar.heading(&interface.text, header, &interface.dialects) {
                    let Mention { span, kind, name, form, .. } = found;
                    let name = name.into_owned();
                    headings.push(Heading { kind, name, form, piece: index, span: relative(span) });
                }
            }
            if let Some(several) = several {
                statements.insert(index, several.into_iter().map(relative).collect());
            }
        }
        headings.sort_by(|left, right| (left.kind, &left.name).cmp(&(right.kind, &right.name)));
        Self { headings, statements }
    }

    /// The definitions whose names start with `prefix`, in the order of those.
    pub(crate) fn starting_with<'a>(&'a self, kind: Kind, prefix: &[u8]) -> &'a [Heading] {
        self.run(kind, prefix, |heading| heading.name.text.starts_with(prefix))
    }

    /// The definitions of `name`. MLIR may have one for each target.
    pub(super) fn named(&self, kind: Kind, name: &Name<'_>) -> impl Iterator<Item = &Heading> {
        let number = name.number;
        let alike = self.run(kind, &name.text, |heading| heading.name.text == name.text);
        alike.iter().filter(move |heading| heading.name.number == number)
    }

    /// The headings from the name `first` on, as long as they match.
    fn run(&self, kind: Kind, first: &[u8], matches: impl Fn(&Heading) -> bool) -> &[Heading] {
        let is_earlier = |heading: &Heading| (heading.kind, &*heading.name.text) < (kind, first);
        let rest = &self.headings[self.headings.partition_point(is_earlier)..];
        &rest[..rest.partition_point(|heading| heading.kind == kind && matches(heading))]
    }
}

impl Heading {
    /// The definition, in the version of the file that has these pieces.
    pub(crate) fn mention(&self, pieces: &[Piece]) -> Mention<'_> {
        let span = self.span.shifted(pieces[self.piece].span.start);
        let name = Name { text: self.name.text.as_ref().into(), number: self.name.number };
        let role = Role::Definition { extent: span, inner: None };
        Mention { span, kind: self.kind, name, form: self.form, role, scope: 0 }
    }
}
