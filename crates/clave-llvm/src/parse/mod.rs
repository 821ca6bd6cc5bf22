//! The grammar that items and tables share: types, constants, attributes and metadata by content.

mod attributes;
mod constants;
mod expressions;
mod floats;
mod metadata;
pub(crate) mod numbers;
mod packed;
mod symbols;
mod types;

use std::cell::OnceCell;
use std::ops::{Deref, DerefMut};

pub(crate) use attributes::ranges_of;
use clave_ir::format::{Binding, Key};
use clave_ir::{DataLayout, Diagnostic, Name, Span, Type, limits};
pub(crate) use constants::{assembly_constant, tagged_constant};
pub(crate) use packed::packed_number;
use rustc_hash::FxHashMap;
pub(crate) use types::{Role, target_type};

pub(crate) use crate::attributes::Entries;
use crate::print::type_name;
use crate::syntax::spelling::{quoted, show};
use crate::syntax::{Identifier, Parse, Scanner, code, fault, undefined, words};

/// The name spaces of a [`Key`]. Most are the sigil.
pub(crate) mod space {
    pub(crate) const SYMBOL: u8 = b'@';
    pub(crate) const TYPE: u8 = b'%';
    pub(crate) const COMDAT: u8 = b'$';
    pub(crate) const GROUP: u8 = b'#';
    pub(crate) const NODE: u8 = b'!';
    /// Under the number of a loop's node, a `List` of its hints.
    pub(crate) const LOOP_HINTS: u8 = b'~';
    /// Under a function's name, a `List` with the labels of its blocks whose address is taken.
    pub(crate) const LABELS: u8 = b':';
    /// Under the number 0, the file's version as an `Int`.
    pub(crate) const VERSION: u8 = b'v';
}

/// The key of `identifier` in the name space of its sigil.
pub(crate) fn key_of(identifier: &Identifier<'_>) -> Key {
    Key {
        space: identifier.raw[0],
        name: Name::new(identifier.name()),
        number: identifier.number.unwrap_or(0),
    }
}

/// The key of a node or group.
pub(crate) fn numbered_key(space: u8, number: u32) -> Key {
    Key { space, name: clave_ir::name!(""), number }
}

/// What the names of a module mean.
pub(crate) trait Names {
    /// A symbol that is [`Binding::Opaque`] is not known yet, and fits any type.
    fn lookup(&self, key: Key) -> Option<Binding>;

    fn layout(&self) -> DataLayout;

    /// The names to suggest in place of `key`.
    fn similar(&self, _key: Key) -> Vec<Name> {
        Vec::new()
    }
}

/// The names of text that mentions none.
struct NoNames;

impl Names for NoNames {
    fn lookup(&self, _key: Key) -> Option<Binding> {
        None
    }

    fn layout(&self) -> DataLayout {
        DataLayout::default()
    }
}

/// A [`Scanner`] that knows what names mean.
pub(crate) struct Parser<'a> {
    pub scanner: Scanner<'a>,
    names: &'a dyn Names,
    /// The meanings so far, by the token as it is written.
    known: FxHashMap<&'a [u8], Option<Binding>>,
    layout: OnceCell<DataLayout>,
    depth: usize,
    /// Whether it is reading an [operand](Self::operand_constant).
    takes_retired: bool,
}

impl<'a> Parser<'a> {
    pub fn new(scanner: Scanner<'a>, names: &'a dyn Names) -> Self {
        Self {
            scanner,
            names,
            known: FxHashMap::default(),
            layout: OnceCell::new(),
            depth: 0,
            takes_retired: false,
        }
    }

    pub fn layout(&self) -> DataLayout {
        *self.layout.get_or_init(|| self.names.layout())
    }

    /// The meaning of a key that is asked for only once.
    pub fn lookup(&self, key: Key) -> Option<Binding> {
        self.names.lookup(key)
    }

    /// The meaning of the token `raw`, whose key is made only when it is first met.
    #[inline]
    fn remembered(&mut self, raw: &'a [u8], key: impl FnOnce() -> Key) -> Option<Binding> {
        *self.known.entry(raw).or_insert_with(|| self.names.lookup(key()))
    }

    #[inline]
    fn resolve(&mut self, identifier: &Identifier<'a>) -> Option<Binding> {
        self.remembered(identifier.raw, || key_of(identifier))
    }

    #[cold]
    pub fn undefined(&self, identifier: &Identifier<'_>) -> Box<Diagnostic> {
        let sigil = identifier.raw[0] as char;
        let similar = if identifier.number.is_some() {
            Vec::new()
        } else {
            self.names.similar(key_of(identifier))
        };
        let candidates =
            similar.iter().map(|name| format!("{sigil}{}", show(&quoted(name.bytes()))));
        Box::new(
            undefined(identifier.raw, identifier.span).suggest(&show(identifier.raw), candidates),
        )
    }

    /// Reads something that may hold more of its kind.
    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(self.next_span()));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads items with commas between them, up to and including `close`.
    #[inline]
    pub fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parse<()>) -> Parse<()> {
        let mut more = !self.eat(close);
        while more {
            item(self)?;
            more = self.separator(close)?;
        }
        Ok(())
    }

    /// Takes a comma and gives true, or takes `close` and gives false.
    #[inline]
    pub fn separator(&mut self, close: u8) -> Parse<bool> {
        match self.peek() {
            b',' => Ok(self.eat(b',')),
            _ if self.eat(close) => Ok(false),
            _ if close == b')' => Err(self.expected_among("`,` or `)`", words::attributes())),
            _ => Err(self.expected(&format!("`,` or `{}`", close as char))),
        }
    }

    #[inline]
    pub fn parenthesized<T>(&mut self, read: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.expect(b'(')?;
        let inside = read(self)?;
        self.expect(b')')?;
        Ok(inside)
    }
}

impl<'a> Deref for Parser<'a> {
    type Target = Scanner<'a>;

    #[inline(always)]
    fn deref(&self) -> &Scanner<'a> {
        &self.scanner
    }
}

impl DerefMut for Parser<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scanner
    }
}

#[cold]
pub(crate) fn too_deep(span: Span) -> Box<Diagnostic> {
    fault(code::LIMIT, span, format!("this is nested more than {} deep", limits::NESTING))
}

/// The error for `what`, whose type is not the one that its place needs.
#[cold]
pub(crate) fn mismatch(what: &str, span: Span, found: Type, expected: Type) -> Box<Diagnostic> {
    let found = type_name(found);
    let expected = type_name(expected);
    let message = format!("{what} has type `{found}`, but `{expected}` is expected");
    Box::new(Diagnostic::error(code::TYPE, message).at(span, format!("expected `{expected}`")))
}

/// The error for a type that cannot be `role`.
#[cold]
pub(crate) fn unfit(ty: Type, span: Span, role: &str) -> Box<Diagnostic> {
    fault(code::TYPE, span, format!("`{}` cannot be {role}", type_name(ty)))
}
