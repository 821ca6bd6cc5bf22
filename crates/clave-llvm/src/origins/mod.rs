//! Decides the metadata of an item's output, for text and bitcode alike.
//!
//! A body holds neither locations nor nodes with identity. They are found through the trace in the
//! source maps, and those of inlined code are rewritten, which makes [fresh](Fresh) nodes.

mod attachments;
mod locations;
mod records;
mod sources;

pub(crate) use attachments::attached;
use clave_ir::format::{Hole, Printable};
use clave_ir::{Attr, Reference, Span};
pub(crate) use records::Record;
use rustc_hash::FxHashMap;
pub(crate) use sources::{Provenance, Sources};

use crate::Version;
use crate::metadata::{Location, Node, Operand};

/// The metadata of one item.
pub(crate) struct Origins<'a> {
    pub sources: Sources<'a>,
    /// The nodes that the item needs beyond those of its files.
    pub fresh: Vec<Fresh<'a>>,
    version: Version,
    /// Whether passes have run on a function that has a subprogram.
    is_rewritten: bool,
    /// For each inlined frame, the distinct location of its call.
    calls: Vec<Hole>,
    copies: FxHashMap<Original, Hole>,
    line_zero: Option<Hole>,
}

/// A node that is made for one item.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) enum Fresh<'a> {
    Location {
        location: Location<Hole>,
        distinct: bool,
    },
    /// Any other. The numbers in it are those of `file`.
    Other {
        file: u32,
        node: Node<'a>,
    },
}

impl Fresh<'_> {
    pub fn into_owned(self) -> Fresh<'static> {
        match self {
            Self::Location { location, distinct } => Fresh::Location { location, distinct },
            Self::Other { file, node } => Fresh::Other { file, node: node.into_owned() },
        }
    }
}

/// Metadata that an instruction or a header refers to.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    /// A numbered node, a fresh one, or content.
    Hole(Hole),
    /// A node that the source map of a frame holds in place.
    Written { frame: usize, span: Span },
}

/// A node of some frame that is copied only once for each role.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Original {
    Location(usize, Reference),
    Stored(usize, Location),
    /// A link in a chain of `inlinedAt`.
    Call(usize, u32),
    CallByContent(usize, Attr),
    Loop(usize, Reference),
}

impl<'a> Origins<'a> {
    pub fn new(item: &'a Printable<'a>) -> Self {
        Self {
            sources: Sources::new(item),
            fresh: Vec::new(),
            version: Version::of(item),
            is_rewritten: false,
            calls: Vec::new(),
            copies: FxHashMap::default(),
            line_zero: None,
        }
    }

    /// What `reference` of `frame` is in the output, if it needs no rewriting.
    #[inline]
    fn link(&self, frame: usize, reference: Reference) -> Link {
        if let Some(content) = self.sources.content(frame, reference) {
            return Link::Hole(Hole::Attr(content));
        }
        match reference {
            Reference::Node(number) => Link::Hole(self.numbered(frame, number)),
            Reference::Text(span) => Link::Written { frame, span },
        }
    }

    #[inline]
    fn numbered(&self, frame: usize, number: u32) -> Hole {
        Hole::Node { file: self.sources.frames[frame].file, number }
    }

    /// Metadata that is an operand, by content or opaque.
    pub fn operand(&self, attr: Attr, provenance: Provenance<'_>) -> Link {
        match self.sources.reference(provenance, attr) {
            Some(reference) => self.link(provenance.frame, reference),
            None => Link::Hole(Hole::Attr(attr)),
        }
    }

    /// `link` as a node of its own, for an output that cannot write it in place.
    pub fn hoisted(&mut self, link: Link) -> Hole {
        let (frame, span) = match link {
            Link::Hole(hole) => return hole,
            Link::Written { frame, span } => (frame, span),
        };
        if let Some(location) = Location::stored(self.sources.frames[frame].map, span) {
            return self.once(Original::Stored(frame, location), |origins| {
                let location = location.map(|number| origins.numbered(frame, number));
                origins.define(Fresh::Location { location, distinct: false })
            });
        }
        let node = self.sources.node(frame, Reference::Text(span));
        self.hole(frame, node.map_or(Operand::Null, Operand::from))
    }

    /// The node that `operand` of `frame` is or refers to. Anything else becomes an empty tuple.
    fn hole(&mut self, frame: usize, operand: Operand<'a>) -> Hole {
        match operand {
            Operand::Node(number) => self.numbered(frame, number),
            Operand::Inline(node) => self.define_in(frame, *node),
            Operand::Content(content) => Hole::Attr(content),
            _ => Hole::Attr(Attr::list(&[])),
        }
    }

    fn define(&mut self, fresh: Fresh<'a>) -> Hole {
        self.fresh.push(fresh);
        Hole::Fresh(self.fresh.len() as u32 - 1)
    }

    fn define_in(&mut self, frame: usize, node: Node<'a>) -> Hole {
        self.define(Fresh::Other { file: self.sources.frames[frame].file, node })
    }

    fn once(&mut self, original: Original, copy: impl FnOnce(&mut Self) -> Hole) -> Hole {
        if let Some(&known) = self.copies.get(&original) {
            return known;
        }
        let copy = copy(self);
        self.copies.insert(original, copy);
        copy
    }
}
