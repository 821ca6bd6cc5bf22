//! Metadata that is held by content.

use clave_ir::format::Binding;
use clave_ir::{Attr, AttrKind, name};
use smallvec::SmallVec;

use super::{Parser, numbered_key, space};
use crate::metadata::dwarf;
use crate::syntax::{Parse, undefined};

impl Parser<'_> {
    /// The content of any metadata.
    ///
    /// Metadata that has identity gives `None`, and then the position is unspecified.
    #[inline]
    pub fn content(&mut self) -> Parse<Option<Attr>> {
        let start = self.at;
        let Some(number) = self.eat_node() else { return self.nested(Self::written_content) };
        let raw = &self.text[start..self.end];
        match self.remembered(raw, || numbered_key(space::NODE, number)) {
            Some(Binding::Attr(attr)) => Ok(Some(attr)),
            Some(_) => Ok(None),
            None => Err(Box::new(undefined(raw, self.since(start)))),
        }
    }

    /// The hints of the loop whose node comes next, if it has any. Nothing is consumed.
    pub fn loop_hints(&self) -> Option<Attr> {
        let mut ahead = self.scanner;
        match self.names.lookup(numbered_key(space::LOOP_HINTS, ahead.eat_node()?))? {
            Binding::Attr(hints) => Some(hints),
            _ => None,
        }
    }

    fn written_content(&mut self) -> Parse<Option<Attr>> {
        if self.eat_word("!DIExpression") {
            return self.debug_expression().map(Some);
        }
        if self.is_metadata_name() {
            return Ok(None);
        }
        if !self.eat(b'!') {
            return Ok(Some(Attr::from(&self.typed_constant()?)));
        }
        if self.peek() == b'"' {
            return Ok(Some(Attr::string(self.string()?)));
        }
        self.expect(b'{')?;
        let mut items = SmallVec::<[Attr; 8]>::new();
        let mut more = !self.eat(b'}');
        while more {
            let item = if self.eat_word("null") { Some(Attr::UNIT) } else { self.content()? };
            let Some(item) = item else { return Ok(None) };
            items.push(item);
            more = self.separator(b'}')?;
        }
        Ok(Some(Attr::list(&items)))
    }

    fn debug_expression(&mut self) -> Parse<Attr> {
        let mut items = SmallVec::<[Attr; 8]>::new();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            items.push(match dwarf::expression_word(parser)? {
                Some(word) => Attr::text(word),
                None => Attr::int(parser.unsigned(u64::MAX)? as i64),
            });
            Ok(())
        })?;
        Ok(Attr::new(AttrKind::Tagged(name!("DIExpression"), &items)))
    }
}
