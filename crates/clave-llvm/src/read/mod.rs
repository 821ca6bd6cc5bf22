//! Builds the body of one item straight from its text.

mod attachments;
mod calls;
mod control;
mod function;
mod global;
mod instructions;
mod locals;
mod memory;
mod records;

use clave_ir::format::{Binding, Key, Parsed, Scope};
use clave_ir::{Attr, Attributes, DataLayout, Name, key};

use crate::draft::Draft;
use crate::parse::{Names, Parser};
use crate::syntax::{Parse, Scanner};

/// What the text of this format's source maps starts with. The printer trusts the names and
/// references of no others.
pub(crate) const SIGNATURE: &[u8] = b"\0llvm";

impl Names for &dyn Scope {
    fn lookup(&self, key: Key) -> Option<Binding> {
        Scope::lookup(*self, key)
    }

    fn layout(&self) -> DataLayout {
        Scope::layout(*self)
    }

    fn similar(&self, key: Key) -> Vec<Name> {
        self.tables().similar(key)
    }
}

struct Reader<'a> {
    input: Parser<'a>,
    locals: locals::Locals<'a>,
    draft: Draft,
}

pub(crate) fn read(text: &[u8], scope: &dyn Scope) -> Parsed {
    let input = Parser::new(Scanner::new(text, 0), &scope);
    let mut reader = Reader { input, locals: locals::Locals::default(), draft: Draft::new() };
    let outcome = reader.item();
    reader.draft.finish(outcome)
}

impl Reader<'_> {
    fn item(&mut self) -> Parse<()> {
        if self.input.peek() == b'@' {
            self.global()?;
        } else {
            self.function()?;
        }
        if !self.input.is_done() {
            return Err(self.input.expected("a definition or declaration"));
        }
        Ok(())
    }

    /// Starts an operation at the next token.
    #[inline]
    fn begin(&mut self) {
        self.draft.begin(self.input.since(self.input.at));
    }

    /// Ends the operation at the last token.
    #[inline]
    fn end(&mut self) {
        self.draft.site.span = self.input.since(self.draft.site.span.start as usize);
    }

    /// Adds a string to the operation's attributes.
    fn string_entry(&mut self, key: Name) -> Parse<()> {
        let value = Attr::string(self.input.string()?);
        self.draft.replace_entry(key, Some(value));
        Ok(())
    }

    /// Adds the attributes of a function or call as a whole.
    #[inline]
    fn function_attributes_entry(&mut self, attributes: Attributes) {
        if !attributes.is_empty() {
            self.draft.entries.push((key::FUNCTION_ATTRIBUTES, attributes.into()));
        }
    }

    /// Takes a comma, unless an attachment follows it.
    #[inline]
    fn more(&mut self) -> bool {
        let mut ahead = self.input.scanner;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.input.scanner = ahead;
        }
        found
    }
}
