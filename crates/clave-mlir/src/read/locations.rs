//! Reads locations. They are checked and kept as text beside the body, with their aliases
//! unresolved.

use clave_ir::{Reference, Span};

use super::Parser;
use crate::scanner::Result;

impl Parser<'_> {
    /// Reads `loc(..)` into the source map, if that comes next, and gives its index there.
    #[inline]
    pub(super) fn optional_location(&mut self) -> Result<Option<u32>> {
        if !self.is_at("loc") {
            return Ok(None);
        }
        let inside = self.location()?;
        let stored = self.map.store(&self.scanner.flattened(inside.range()));
        self.map.references.push(Reference::Text(stored));
        Ok(Some(self.map.references.len() as u32 - 1))
    }

    /// Reads `loc(..)`, and gives the span of what the parentheses hold.
    pub(crate) fn location(&mut self) -> Result<Span> {
        self.expect("loc")?;
        self.expect("(")?;
        let start = self.position();
        self.bare_location()?;
        let inside = self.span_from(start);
        self.expect(")").map(|()| inside)
    }

    fn bare_location(&mut self) -> Result<()> {
        self.nested(|parser| match parser.peek() {
            b'#' => {
                parser.suffixed(b'#', "a location")?;
                parser.skip_angled()
            }
            b'"' => parser.named_location(),
            _ if parser.eat("unknown") => Ok(()),
            _ if parser.eat("callsite") => {
                parser.expect("(")?;
                parser.bare_location()?;
                parser.expect("at")?;
                parser.bare_location()?;
                parser.expect(")")
            }
            _ if parser.eat("fused") => {
                parser.skip_angled()?;
                parser.list("[", "]", Self::bare_location)
            }
            _ => Err(parser.expected("a location")),
        })
    }

    /// Reads `"name"`, `"name"(location)` or `"file":line:column to line:column`.
    fn named_location(&mut self) -> Result<()> {
        self.string()?;
        if self.eat("(") {
            self.bare_location()?;
            return self.expect(")");
        }
        for _ in 0..2 {
            if !self.eat(":") {
                return Ok(());
            }
            self.line_or_column()?;
        }
        if self.eat("to") {
            if !self.is_at(":") {
                self.line_or_column()?;
            }
            self.expect(":")?;
            self.line_or_column()?;
        }
        Ok(())
    }

    fn line_or_column(&mut self) -> Result<()> {
        let start = self.position();
        if u32::try_from(self.extent()?).is_err() {
            return Err(self.error_from(start, "a line or column must fit in 32 bits"));
        }
        Ok(())
    }

    fn skip_angled(&mut self) -> Result<()> {
        if self.is_at("<") { self.balanced().map(drop) } else { Ok(()) }
    }
}
