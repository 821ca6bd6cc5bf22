//! Finds the parts of a node in its text, for the checker and for pointing at a fault.

use clave_ir::Span;
use memchr::memmem;

use crate::syntax::Scanner;

/// The text of one piece of metadata: a node that is written out, a reference, a string, a constant
/// or a field's value.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub text: &'a [u8],
    pub span: Span,
}

impl<'a> View<'a> {
    pub fn bytes(self) -> &'a [u8] {
        &self.text[self.span.range()]
    }

    pub fn scanner(self) -> Scanner<'a> {
        Scanner::within(self.text, self.span)
    }

    /// The operands of a tuple, or the `name: value` of each field of a specialized node.
    pub fn operands(self) -> impl Iterator<Item = View<'a>> {
        let mut scanner = self.scanner();
        scanner.token();
        std::iter::from_fn(move || {
            if !matches!(scanner.token(), b"(" | b"{" | b",") {
                return None;
            }
            let start = scanner.at;
            scanner.skip_operand();
            (scanner.at > start).then(|| View { span: scanner.since(start), ..self })
        })
    }

    /// The name and value of each field.
    fn fields(self) -> impl Iterator<Item = (&'a [u8], View<'a>)> {
        self.operands().filter_map(|field| {
            let mut scanner = field.scanner();
            let name = scanner.token();
            scanner
                .eat(b':')
                .then(|| (name, View { span: Span::new(scanner.at, scanner.text.len()), ..field }))
        })
    }

    /// The value of a field, unless it is absent or `null`.
    pub fn field(self, name: &str) -> Option<View<'a>> {
        memmem::find(self.bytes(), name.as_bytes())?;
        self.fields()
            .find(|field| field.0 == name.as_bytes())
            .map(|field| field.1)
            .filter(|value| !value.is_null())
    }

    fn is_null(self) -> bool {
        self.bytes() == b"null"
    }

    /// Whether `word` is the value of `field`, or one of its flags.
    pub fn is(self, field: &str, word: &str) -> bool {
        self.field(field)
            .is_some_and(|value| value.scanner().tokens().any(|token| token.1 == word.as_bytes()))
    }

    /// Whether a subprogram is a definition, in the old spelling or the new.
    pub fn is_definition(self) -> bool {
        match self.field("spFlags") {
            Some(_) => self.is("spFlags", "DISPFlagDefinition"),
            None => !self.is("isDefinition", "false"),
        }
    }

    /// Every reference in the text, at any depth.
    pub fn references(self) -> impl Iterator<Item = (Span, u32)> {
        let mut scanner = self.scanner();
        std::iter::from_fn(move || {
            while !scanner.is_done() {
                let start = scanner.at;
                match scanner.eat_node() {
                    Some(number) => return Some((scanner.since(start), number)),
                    None => scanner.token(),
                };
            }
            None
        })
    }
}
