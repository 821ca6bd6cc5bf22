//! What the writers of LLVM IR ask about a file of another format.

use cranelift_entity::SecondaryMap;

use crate::{Attr, Name, Op, SourceMap};

/// The parts of a file that no body holds. Metadata is given [by content](crate::node).
pub trait Described {
    /// Each operand of LLVM's named metadata, with that name and its sigil.
    fn named_metadata(&self) -> &[(Name, Attr)];

    /// The lines of the file's assembly, as strings.
    fn assembly(&self) -> &[Attr];

    /// The width in bits that the file asks for its `index` type, if it asks for one.
    fn index_width(&self) -> Option<u32>;

    /// Whether one of the file's items is a module.
    fn has_nested_module(&self) -> bool;

    /// The `DISubprogram` of an item's root, and the `DILocation` of each other operation.
    fn debug_locations(&self, request: &DebugRequest<'_>) -> SecondaryMap<Op, Option<Attr>>;

    /// The place in the user's own source that the file gives for an operation as it was read.
    fn source_position(&self, op: Op, map: &SourceMap) -> Option<SourcePosition>;
}

/// A place in a source file. Lines and columns count from 1, and 0 stands for none.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct SourcePosition {
    /// The file's name.
    pub file: Name,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// An item whose [debug locations](Described::debug_locations) are wanted.
pub struct DebugRequest<'a> {
    /// What it is called.
    pub name: Name,
    /// Its source map.
    pub map: &'a SourceMap,
    /// Where an offset in its text is, if line tables are to be made where the file has none.
    pub positions: Option<&'a dyn Fn(u32) -> Option<SourcePosition>>,
}
