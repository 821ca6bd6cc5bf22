//! Metadata that an item mentions. What has identity goes into the source map, and the rest into
//! the body.

use clave_ir::{Attr, Name, Reference, key, name};

use super::Reader;
use crate::draft::is_positional;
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
                    self.location()?;
                    continue;
                }
                [b'!', b't', b'b', b'a', b'a', b' ', ..] => {
                    self.input.take(b"!tbaa");
                    key::TBAA
                }
                _ => Name::new(self.input.metadata_name()?),
            };
            if key == name!("!dbg") {
                self.location()?;
                continue;
            }
            if key == key::LOOP {
                self.draft.replace_entry(key::LOOP_HINTS, self.input.loop_hints());
            }
            let node = if is_positional(key) { self.opaque_node()? } else { self.node()? };
            self.draft.replace_entry(key, Some(node));
        }
        Ok(())
    }

    /// One attachment of a function or global, which may have several of a kind.
    ///
    /// A `!dbg` is also the root's location, which tells the printer that an inlined function had
    /// debug information.
    pub(super) fn symbol_attachment(&mut self) -> Parse<()> {
        let key = Name::new(self.input.metadata_name()?);
        let node = if key == name!("!dbg") { self.location()? } else { self.node()? };
        self.draft.entries.push((key, node));
        Ok(())
    }

    /// The debug location of the operation.
    #[inline]
    pub(super) fn location(&mut self) -> Parse<Attr> {
        let reference = self.reference()?;
        Ok(self.draft.locate(reference))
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
        let reference = self.reference()?;
        Ok(self.draft.opaque(reference))
    }

    #[inline]
    fn reference(&mut self) -> Parse<Reference> {
        match self.input.eat_node() {
            Some(number) => Ok(Reference::Node(number)),
            None => self.written_node(),
        }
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
        Ok(Reference::Text(self.draft.map.store(&self.input.text[start..self.input.end])))
    }
}
