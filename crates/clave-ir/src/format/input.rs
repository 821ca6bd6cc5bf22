//! The values that pass between the steps of reading.

use std::any::Any;

use bytes::Bytes;

use crate::{
    Attr, Attributes, Body, DataLayout, Diagnostic, Dialects, Name, SourceMap, Span, Symbol,
    Target, Type,
};

/// The pieces of a file.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Split {
    /// The pieces, items in the order of the file.
    pub pieces: Vec<Piece>,
    /// What could not be split. Spans are relative to the file.
    pub diagnostics: Vec<Diagnostic>,
}

/// A part of a file: an item, or something that items share. Pieces may overlap.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Piece {
    /// The whole piece. An item's should leave out the comments and blank lines around it.
    pub span: Span,
    /// How many of its first bytes the tables need: a function's header, or all of anything else.
    pub shared: u32,
    /// What kind of piece it is, in the format's own numbering.
    pub kind: u8,
}

/// The shared bytes of every piece of a file. Two are equal if those bytes are, wherever they
/// stand, so an edit inside a function leaves it equal. Nothing outside its pieces may be read.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// The file, as it was when this was made.
    pub text: Bytes,
    /// The file's pieces, in the same order, each cut down to its shared bytes.
    pub pieces: Vec<Piece>,
    /// How many threads may work on it.
    pub threads: usize,
    /// The dialects that the user has added.
    pub dialects: Dialects,
    /// The target that the user has put in place of the file's own.
    pub target: Option<Target>,
}

impl Interface {
    /// The interface of the file with this text and these pieces.
    pub fn new(text: Bytes, pieces: &[Piece], threads: usize, dialects: &Dialects) -> Self {
        let cut = |piece: &Piece| Piece {
            span: Span { end: piece.span.start + piece.shared, ..piece.span },
            ..*piece
        };
        let pieces = pieces.iter().map(cut).collect();
        Self { text, pieces, threads, dialects: dialects.clone(), target: None }
    }

    fn contents(&self) -> impl Iterator<Item = (u8, &[u8])> {
        self.pieces.iter().map(|piece| (piece.kind, &self.text[piece.span.range()]))
    }
}

impl PartialEq for Interface {
    fn eq(&self, other: &Self) -> bool {
        self.contents().eq(other.contents())
            && self.dialects == other.dialects
            && self.target == other.target
    }
}

/// What the items of one file share: its symbols, types, aliases, metadata and target.
pub trait Tables: Any + Send + Sync {
    /// The items, in the order in which they are written out. Only in MLIR may two have the same
    /// symbol, since they may be for different targets. Whoever picks targets must refuse any
    /// others.
    fn entries(&self) -> &[Entry];

    /// What a name means in this file.
    fn lookup(&self, key: Key) -> Option<Binding>;

    /// The names of the same kind as `key`, without their sigils, for suggesting one.
    fn similar(&self, key: Key) -> Vec<Name>;

    /// The sizes of types on the file's target.
    fn layout(&self) -> DataLayout;

    /// The data layout string, if the file states one.
    fn layout_text(&self) -> Option<Name>;

    /// The target triple.
    fn triple(&self) -> Option<Name>;

    /// The layout that the file states, as opposed to one that its triple implies.
    fn stated_layout(&self) -> Option<DataLayout> {
        if self.layout_text()?.bytes().is_empty() {
            return None;
        }
        Some(self.layout())
    }

    /// The target that the file names.
    fn target(&self) -> Option<Target> {
        let triple = self.triple()?;
        if triple.bytes().is_empty() {
            return None;
        }
        Some(Target::parse(&triple.text()))
    }

    /// Whether the dynamic linker may replace an ordinary definition that is not `dso_local` with
    /// one that does something else.
    fn allows_interposition(&self) -> bool {
        false
    }

    /// Whether the file has assembly outside its functions.
    fn has_assembly(&self) -> bool {
        false
    }

    /// What the writers of LLVM IR need, if the file is of another format.
    fn described(&self) -> Option<&dyn crate::lower::Described> {
        None
    }

    /// Each comdat with LLVM's word for how a copy of it is selected.
    fn comdats(&self) -> &[(Name, &'static str)] {
        &[]
    }

    /// The symbols that something outside all items mentions, such as metadata or module assembly.
    /// They are never dropped.
    fn kept(&self) -> &[Symbol];

    /// Checks what an item's source map refers to, which neither reading nor verifying may depend
    /// on. It runs for every item whenever the tables change, so it must be quick.
    fn check(&self, body: &Body, map: &SourceMap) -> Vec<Diagnostic>;

    /// The header of `symbol`, if the tables know it without reading the item.
    fn header(&self, _symbol: Symbol) -> Option<crate::Declaration> {
        None
    }

    /// The major version of the tool that wrote the file, if its language has several.
    fn version(&self) -> Option<u32> {
        None
    }

    /// What finds the positions in the user's source for an item with this source map.
    fn locator<'a>(&'a self, _map: &'a SourceMap) -> Option<Box<dyn super::Locator + 'a>> {
        None
    }

    /// The tables of the language that these stand on, if the file is not its text. Writers get
    /// those.
    fn underlying(&self) -> Option<&dyn Tables> {
        None
    }
}

/// One item of a file.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Entry {
    /// Its identity.
    pub symbol: Symbol,
    /// What the file calls it, without sigil, quotes or escapes. It is empty if the item has only a
    /// number, or nothing.
    pub name: Name,
    /// The number of an unnamed global.
    pub number: Option<u32>,
    /// The index of its piece.
    pub piece: u32,
    /// Where its name stands in that piece.
    pub name_span: Span,
}

/// A name that an item may use and another piece defines.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Key {
    /// The name space, in the format's own numbering.
    pub space: u8,
    /// The name, or the empty name if it is a number.
    pub name: Name,
    /// The number, or 0 if it is a name.
    pub number: u32,
}

/// What a [`Key`] means. It must stay equal while the meaning does, however the file is renumbered.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Binding {
    /// A symbol, with the type of its address.
    Symbol(Symbol, Type),
    /// A type.
    Type(Type),
    /// An attribute, or metadata by content.
    Attr(Attr),
    /// A group of attributes.
    Attributes(Attributes),
    /// Something that exists, and that a body refers to only through its source map.
    Opaque,
}

/// An item's view of its file while it is read. The item depends on each name that it looks up, and
/// on no other. Each lookup is noted, so a reader remembers the answers.
pub trait Scope {
    /// See [`Tables::lookup`].
    fn lookup(&self, key: Key) -> Option<Binding>;

    /// The file's tables. The item then depends on all that they hold, so this is for reporting
    /// errors.
    fn tables(&self) -> &dyn Tables;

    /// See [`Tables::layout`].
    fn layout(&self) -> DataLayout;

    /// The dialects that the user has added.
    fn dialects(&self) -> &Dialects;
}

/// The scope of a file that is read at once, with no database.
pub struct WholeFile<'a> {
    /// The file's tables.
    pub tables: &'a dyn Tables,
    /// The dialects that it may use.
    pub dialects: &'a Dialects,
}

impl Scope for WholeFile<'_> {
    fn lookup(&self, key: Key) -> Option<Binding> {
        self.tables.lookup(key)
    }

    fn tables(&self) -> &dyn Tables {
        self.tables
    }

    fn layout(&self) -> DataLayout {
        self.tables.layout()
    }

    fn dialects(&self) -> &Dialects {
        self.dialects
    }
}

/// The result of reading an item.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Parsed {
    /// The item. After an error it is only as much of the root as was read, and nothing is verified
    /// or optimized.
    pub body: Body,
    /// Its names, spans and references.
    pub map: SourceMap,
    /// What is wrong with the text. The places are `Place::Text` or `Place::Symbol`.
    pub diagnostics: Vec<Diagnostic>,
}
