//! The side table of a body as it was read.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use super::Span;
use crate::{Block, Body, Op, Value};

/// The names, spans and metadata numbers of one item, indexed by the handles of its body as it was
/// read.
///
/// After passes, a [`Trace`](super::Trace) leads back to those handles. Spans are relative to the
/// item's text.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct SourceMap {
    /// The site of each operation.
    pub ops: SecondaryMap<Op, Site>,
    /// The user's name for each value.
    pub values: SecondaryMap<Value, LocalName>,
    /// The user's name for each block.
    pub blocks: SecondaryMap<Block, LocalName>,
    /// The sites of block arguments that are more than a name: phis, and MLIR's arguments with a
    /// location.
    pub arguments: BTreeMap<Value, Site>,
    /// For a phi whose entries are not in the order of the edges in the layout: the source block of
    /// each entry.
    pub entry_orders: BTreeMap<Value, Box<[Block]>>,
    /// The references of all sites.
    pub references: Vec<Reference>,
    /// The bytes of all names and textual references.
    pub text: Vec<u8>,
}

/// Where an operation was written, and what it refers to outside the body.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Site {
    /// The operation's text. For one with regions, only up to the first.
    pub span: Span,
    /// The index in [`SourceMap::references`] of what `AttrKind::Opaque(0)` stands for. The others
    /// follow it.
    pub first_reference: u32,
    /// The index in [`SourceMap::references`] of the debug location.
    pub location: Option<u32>,
}

/// Metadata or a location that a body must not hold, because it moves when other items change.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Reference {
    /// A numbered node of the item's file.
    Node(u32),
    /// Something written in place, as a span of [`SourceMap::text`] that only the format
    /// understands.
    Text(Span),
}

/// What the user called a value or block. It is found in the text by the span of what defines it.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum LocalName {
    /// Nothing.
    #[default]
    None,
    /// A number, as in `%7`.
    Number(u32),
    /// A span of [`SourceMap::text`], spelled as the format prints it after the sigil, with any
    /// quotes and escapes.
    Text(Span),
}

impl SourceMap {
    /// Sizes the tables for about `ops` operations, which is far cheaper than letting each entry
    /// grow them.
    pub fn make_room(&mut self, ops: usize) {
        self.ops.resize(ops.max(self.ops.values().len()));
        self.values.resize(ops.max(self.values.values().len()));
    }

    /// Drops the entries that `body` has no use for.
    pub fn trim(&mut self, body: &Body) {
        self.ops.resize(body.op_count().min(self.ops.values().len()));
        self.values.resize(body.value_count().min(self.values.values().len()));
    }

    /// Stores the bytes of a name or reference.
    #[inline]
    pub fn store(&mut self, bytes: &[u8]) -> Span {
        let start = self.text.len();
        self.text.extend_from_slice(bytes);
        Span::new(start, self.text.len())
    }

    /// The bytes that [`store`](Self::store) was given.
    #[inline]
    pub fn bytes(&self, span: Span) -> &[u8] {
        &self.text[span.range()]
    }

    /// What `AttrKind::Opaque(index)` stands for at `site`.
    #[inline]
    pub fn reference(&self, site: &Site, index: u32) -> Reference {
        self.references[(site.first_reference + index) as usize]
    }

    /// The debug location of `site`.
    #[inline]
    pub fn location(&self, site: &Site) -> Option<Reference> {
        site.location.map(|index| self.references[index as usize])
    }

    /// `name` as it stands after its sigil, for a message.
    pub fn spell(&self, name: LocalName) -> Option<String> {
        match name {
            LocalName::None => None,
            LocalName::Number(number) => Some(number.to_string()),
            LocalName::Text(span) => Some(String::from_utf8_lossy(self.bytes(span)).into_owned()),
        }
    }
}
