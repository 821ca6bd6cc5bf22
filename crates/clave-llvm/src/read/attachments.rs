//! Metadata that an item mentions. What has identity goes into the source map, and the rest into
//! the body.

use clave_ir::{Attr, Name, Reference, key, name};

use super::Reader;
use crate::metadata::Checker;
use crate::syntax::Parse;

impl Reader<'_> {
    /// The attachments that end an instruction.
    #[inline]
    pub(super) fn instruction_attachments(&mut self) -> Parse<()> {
        while self.input.eat(b',') {
            let key = match self.input.rest() {
                [b'!', b'd', b'b', b'g', b' ', ..] => {
                    self.input.take(b"!dbg");
                    None
                }
                [b'!', b't', b'b', b'a', b'a', b' ', ..] => {
                    self.input.take(b"!tbaa");
                    Some(key::TBAA)
                }
                _ => {
                    Some(self.input.metadata_name()?).filter(|name| name != b"!dbg").map(Name::new)
                }
            };
            let Some(key) = key else {
                self.location()?;
                continue;
            };
            if key == key::LOOP {
                self.entries.retain(|entry| entry.0 != key::LOOP_HINTS);
                if let Some(hints) = self.input.loop_hints() {
                    self.entries.push((key::LOOP_HINTS, hints));
                }
            }
            // A place in the front end's source moves with every edit above it, as a debug location
            // does.
            let node = if key == name!("!srcloc") { self.opaque_node()? } else { self.node()? };
            if !self.entries.is_empty() {
                self.entries.retain(|entry| entry.0 != key);
            }
            self.entries.push((key, node));
        }
        Ok(())
    }

    /// One attachment of a function or global, which may have several of a kind.
    ///
    /// A `!dbg` is also the root's location, which tells the printer that an inlined function had
    /// debug information.
    pub(super) fn symbol_attachment(&mut self) -> Parse<()> {
        let key = Name::new(self.input.metadata_name()?);
        let node = if key == name!("!dbg") {
            self.site.location = Some(self.map.references.len() as u32);
            self.opaque_node()?
        } else {
            self.node()?
        };
        self.entries.push((key, node));
        Ok(())
    }

    /// The debug location of the operation.
    #[inline]
    pub(super) fn location(&mut self) -> Parse<()> {
        self.site.location = Some(self.map.references.len() as u32);
        self.opaque_node().map(drop)
    }

    /// A node, by content if it has no identity.
    #[inline]
    pub(super) fn node(&mut self) -> Parse<Attr> {
        let mut ahead = self.input.scanner;
        if !ahead.eat(b'!') || ahead.peek() == b'"' {
            return Err(self.input.expected("a node such as `!0`"));
        }
        self.metadata()
    }

    /// Any metadata, by content if it has no identity.
    #[inline]
    pub(super) fn metadata(&mut self) -> Parse<Attr> {
        let before = self.input.scanner;
        if let Some(content) = self.input.content()? {
            return Ok(content);
        }
        self.input.scanner = before;
        self.opaque_node()
    }

    /// A node that the body does not look into. Whether it exists is for the tables to check.
    #[inline]
    pub(super) fn opaque_node(&mut self) -> Parse<Attr> {
        let reference = match self.input.eat_node() {
            Some(number) => Reference::Node(number),
            None => self.written_node()?,
        };
        self.map.references.push(reference);
        Ok(Attr::opaque(self.map.references.len() as u32 - 1 - self.site.first_reference))
    }

    fn written_node(&mut self) -> Parse<Reference> {
        let start = self.input.at;
        let mut checker = Checker::new(self.input.scanner);
        checker.node(false)?;
        for span in checker.values {
            self.input.advance_to(span.start as usize);
            self.input.typed_constant()?;
        }
        self.input.scanner = checker.scanner;
        Ok(Reference::Text(self.map.store(&self.input.text[start..self.input.end])))
    }
}
