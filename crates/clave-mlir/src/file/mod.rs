//! A file as a whole: its pieces, what they share, and putting them together again.
//!
//! The items are the top-level operations of the file, or of the one module that it consists of. If
//! one of them has results, which others could use, the whole module is a single item.

mod description;
mod heading;
mod split;
mod tables;
mod write;

use clave_ir::format::Key;
use clave_ir::{Name, Symbol, name};
pub(crate) use split::{skip_shared, split};
pub(crate) use tables::FileTables;
pub(crate) use write::{copy_renaming, write};

/// The kinds of piece.
pub(crate) mod piece {
    /// An operation with no code in a region.
    pub const ITEM: u8 = 0;
    /// An operation with some.
    pub const ITEM_WITH_CODE: u8 = 1;
    pub const ALIAS: u8 = 2;
    pub const RESOURCES: u8 = 3;
    /// The outermost module, up to its first operation.
    pub const HEADER: u8 = 4;
    /// The outermost module, from its closing brace.
    pub const FOOTER: u8 = 5;
    /// The outermost module as one item.
    pub const WHOLE_MODULE: u8 = 6;
    /// All operations of a file with no outermost module, as one item.
    pub const LOOSE_OPS: u8 = 7;
}

/// The key of the alias or symbol that is written with this sigil and name.
pub(crate) fn key(sigil: u8, name: &[u8]) -> Key {
    Key { space: sigil, name: Name::new(name), number: 0 }
}

/// The key of the blob that `dense_resource<name>` stands for.
pub(crate) fn resource_key(name: &[u8]) -> Key {
    key(b'{', name)
}

/// The stem of an item that defines no symbol.
fn unnamed() -> Name {
    name!("<operation>")
}

fn whole_module() -> Name {
    name!("<module>")
}

/// The stem of an item that is all operations of a file.
pub(crate) fn loose_ops() -> Name {
    name!("<file>")
}

/// Whether `symbol` stands for the whole module of its file. The root of that item is the module.
pub fn is_whole(symbol: Symbol) -> bool {
    symbol.tag() != 0 && [whole_module(), loose_ops()].contains(&symbol.stem())
}

/// Whether `symbol` only identifies an item that has no name.
pub fn is_anonymous(symbol: Symbol) -> bool {
    symbol.tag() != 0 && symbol.stem() == unnamed() || is_whole(symbol)
}

/// The tag of the symbols inside nested modules. No item has it.
const NESTED: u64 = 1;

/// What `@name` is inside a nested module. There it is found by its stem.
pub fn nested_symbol(name: Name) -> Symbol {
    Symbol::tagged(name, NESTED)
}

/// Whether `symbol` was written inside a nested module.
pub fn is_nested(symbol: Symbol) -> bool {
    symbol.tag() == NESTED
}

/// The symbol that only the file with this salt knows, told apart by `ordinal` from others of its
/// stem.
fn local_symbol(stem: Name, salt: u64, ordinal: u64) -> Symbol {
    Symbol::tagged(stem, xxhash_rust::xxh3::xxh3_64_with_seed(&ordinal.to_le_bytes(), salt) | 2)
}

/// Where the outermost module of `text` has the key `name` in its attributes.
pub fn module_attribute_span(text: &[u8], name: &str) -> Option<clave_ir::Span> {
    let is_key = |&start: &usize| {
        let line = text[..start].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        !line.ends_with(b"#") && !line.trim_ascii_start().starts_with(b"//")
    };
    let mut pieces = split(text).pieces;
    pieces.retain(|it| matches!(it.kind, piece::HEADER | piece::FOOTER | piece::WHOLE_MODULE));
    pieces.iter().find_map(|piece| {
        let found = memchr::memmem::find_iter(&text[piece.span.range()], name);
        let start = found.map(|offset| piece.span.start as usize + offset).find(is_key)?;
        Some(clave_ir::Span::new(start, start + name.len()))
    })
}
