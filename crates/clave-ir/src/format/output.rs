//! The values that pass between the steps of writing.

use std::any::Any;

use rustc_hash::FxHashMap;

use cranelift_entity::SecondaryMap;

use super::{Entry, Tables};
use crate::{
    Attr, Attributes, Body, Declaration, Declarations, Dialects, Linkage, Name, SourceMap, Symbol,
    Trace, Type,
};

/// Choices about the form of the output.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct PrintOptions {
    /// Writes every MLIR operation in the generic form.
    pub generic: bool,
    /// Leaves MLIR's locations out.
    pub omit_locations: bool,
    /// Gives lowered MLIR that has no debug information the lines of its locations, or its own.
    pub line_tables: bool,
}

/// An item that is ready to be encoded.
pub struct Printable<'a> {
    /// The item's identity.
    pub symbol: Symbol,
    /// What to print.
    pub body: &'a Body,
    /// Leads from the body to the source maps. `None` if the body is as it was read.
    pub trace: Option<&'a Trace>,
    /// What each frame of the trace was read from.
    pub sources: &'a dyn Sources,
    /// The headers of other items.
    pub declarations: &'a dyn Declarations,
    /// The dialects that the user has added.
    pub dialects: &'a Dialects,
    /// The form of the output.
    pub options: PrintOptions,
    /// The newest [version](Tables::version) among the files of the output.
    pub version: Option<u32>,
}

/// What the frames of a [`Trace`] were read from. Each call records a dependency.
pub trait Sources {
    /// The source map of a frame. It may come from another format than the one that prints.
    fn map(&self, frame: usize) -> &SourceMap;

    /// The position of the frame's file in [`Assembly::files`].
    fn file(&self, frame: usize) -> u32;

    /// The tables of the frame's file. The text then depends on all that they hold, so ask only for
    /// metadata that has to be rewritten, such as the locations of inlined code.
    fn tables(&self, frame: usize) -> &dyn Tables;

    /// See [`Described::debug_locations`](crate::lower::Described::debug_locations).
    fn debug_locations(&self, _frame: usize) -> SecondaryMap<crate::Op, Option<crate::Attr>> {
        SecondaryMap::new()
    }
}

/// An item as a [`Writer`](super::Writer) has encoded it.
pub trait Encoded: Any + Send + Sync {
    /// The symbols that it mentions, in order. They may repeat, and include its own.
    fn symbols(&self) -> Vec<Symbol>;

    /// About how many bytes its text has or would have.
    fn size(&self) -> usize;

    /// Its text, if it is any.
    fn as_text(&self) -> Option<&Printed>;

    /// Whether `other` is the same.
    fn equals(&self, other: &dyn Encoded) -> bool;
}

impl PartialEq for dyn Encoded {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

/// The text of an item, with holes for what depends on the rest of the output.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Printed {
    /// The text without the holes.
    pub text: Vec<u8>,
    /// Each hole with its offset in the text, in order.
    pub holes: Vec<(u32, Hole)>,
    /// Where the item ends in the text. What follows defines its fresh metadata, and goes to the
    /// end of the file.
    pub end: u32,
    /// The number of fresh metadata nodes.
    pub fresh: u32,
}

impl Encoded for Printed {
    fn symbols(&self) -> Vec<Symbol> {
        let symbol = |&(_, hole): &(u32, Hole)| match hole {
            Hole::Symbol(symbol) | Hole::Callee(symbol, _) => Some(symbol),
            _ => None,
        };
        self.holes.iter().filter_map(symbol).collect()
    }

    fn size(&self) -> usize {
        self.text.len()
    }

    fn as_text(&self) -> Option<&Printed> {
        Some(self)
    }

    fn equals(&self, other: &dyn Encoded) -> bool {
        other.as_text() == Some(self)
    }
}

/// Something whose spelling the writer decides.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Hole {
    /// The name of a symbol.
    Symbol(Symbol),
    /// The name of a function that is called with this signature. The writer declares it if no file
    /// does, which is how passes and lowerings get at intrinsics and the C library.
    Callee(Symbol, Type),
    /// A named type.
    Type(Type),
    /// A group of attributes.
    Attributes(Attributes),
    /// Metadata that is held by content.
    Attr(Attr),
    /// A numbered node.
    Node {
        /// The position of its file in [`Assembly::files`].
        file: u32,
        /// Its number in that file.
        number: u32,
    },
    /// The item's nth fresh node.
    Fresh(u32),
}

/// Everything that goes into one output.
pub struct Assembly<'a> {
    /// The tables of each input. There are several when linking. They may come from another format
    /// than the one that writes.
    pub files: &'a [&'a dyn Tables],
    /// The items to write, in order. Those that nothing needs are already left out.
    pub items: &'a [OutputItem<'a>],
    /// The local symbols that linking has renamed, since their names clash.
    pub renamed: &'a FxHashMap<Symbol, Name>,
    /// The dialects that the user has added.
    pub dialects: &'a Dialects,
    /// The target triple, if the user chose one.
    pub target: Option<&'a str>,
    /// The form of the output.
    pub options: PrintOptions,
    /// How many threads may work on it.
    pub threads: usize,
}

/// One item of an [`Assembly`].
#[derive(Clone, Copy)]
pub struct OutputItem<'a> {
    /// Its symbol and name.
    pub entry: Entry,
    /// The position of its file in [`Assembly::files`].
    pub file: u32,
    /// Its header, after the passes.
    pub declaration: Declaration,
    /// What the writer has made of it.
    pub encoded: &'a dyn Encoded,
}

impl OutputItem<'_> {
    /// Whether it is `llvm.used` or `llvm.compiler.used`, whose members assembly may name.
    pub fn is_used_list(&self) -> bool {
        self.declaration.linkage() == Linkage::Appending
            && self.entry.name.bytes().ends_with(b".used")
    }
}
