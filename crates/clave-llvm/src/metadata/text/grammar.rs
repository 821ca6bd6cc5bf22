//! Checks the syntax of metadata without building it, and notices whether it is spaced as LLVM
//! prints it.

use clave_ir::{Diagnostic, Span, limits};

use super::{Definition, UsualLocation, View};
use crate::metadata::dwarf;
use crate::metadata::schema::{Content, Kind, Schema, schemas};
use crate::parse::too_deep;
use crate::syntax::spelling::show;
use crate::syntax::{Parse, Scanner, code, fault};

pub(crate) struct Checker<'a> {
    pub scanner: Scanner<'a>,
    /// One more than the largest number that was referred to.
    pub reference_bound: u64,
    /// The typed constants other than plain integers. They can be checked only once all names are
    /// known.
    pub values: Vec<Span>,
    /// The number of spaces that the current node has in LLVM's spelling.
    spaces: usize,
    /// Whether each of those spaces is there, and nothing else calls for respelling.
    regular: bool,
    depth: usize,
}

impl<'a> Checker<'a> {
    pub fn new(scanner: Scanner<'a>) -> Self {
        Self { scanner, reference_bound: 0, values: Vec::new(), spaces: 0, regular: true, depth: 0 }
    }

    /// A definition such as `!7 = distinct !{}`.
    #[inline]
    pub fn definition(&mut self) -> Parse<Definition> {
        if let Some(node) = self.usual_location() {
            return Ok(node);
        }
        let start = self.scanner.at;
        let skipped = self.scanner.skipped;
        self.spaces = 0;
        self.regular = true;
        self.depth = 0;
        let number =
            self.scanner.eat_node().ok_or_else(|| self.scanner.expected("a node's number"))?;
        self.space();
        self.scanner.expect(b'=')?;
        self.space();
        let distinct = self.scanner.eat_word("distinct");
        if distinct {
            self.space();
        }
        let kind = self.node(distinct)?;
        let inner_spaces = self.scanner.skipped - skipped - (self.scanner.at - self.scanner.end);
        let canonical = self.regular && inner_spaces == self.spaces;
        Ok(Definition {
            number,
            span: self.scanner.since(start),
            kind,
            distinct,
            canonical,
            ends_line: self.ends_line(),
        })
    }

    #[inline]
    fn usual_location(&mut self) -> Option<Definition> {
        let start = self.scanner.at;
        let (number, end) = self.scanner.digits(start + 1);
        let number = u32::try_from(number?).ok()?;
        if !self.scanner.text[end..].starts_with(b" = ") {
            return None;
        }
        let UsualLocation { location, end } =
            UsualLocation::read(&self.scanner, end + b" = ".len())?;
        let referred = location.scope.max(location.inlined_at.unwrap_or(0));
        self.reference_bound = self.reference_bound.max(u64::from(referred) + 1);
        self.scanner.advance_to(end);
        let span = self.scanner.since(start);
        Some(Definition {
            number,
            span,
            kind: Kind::Location,
            distinct: false,
            canonical: true,
            ends_line: self.ends_line(),
        })
    }

    fn ends_line(&self) -> bool {
        self.scanner.byte(self.scanner.end) == b'\n'
    }

    /// The operands of named metadata.
    pub fn named_operands(&mut self) -> Parse<()> {
        self.depth = 0;
        self.scanner.expect(b'!')?;
        self.scanner.expect(b'{')?;
        self.list(b'}', |checker| {
            if checker.reference() {
                return Ok(());
            }
            if !checker.scanner.is_word("!DIExpression") {
                return Err(checker.scanner.expected("a node such as `!0`"));
            }
            checker.node(false).map(drop)
        })
    }

    /// Notes that one space follows the last token.
    #[inline]
    fn space(&mut self) {
        self.spaces += 1;
        self.regular &= self.scanner.byte(self.scanner.end) == b' ';
    }

    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parse<()>) -> Parse<()> {
        if self.scanner.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.scanner.eat(b',') {
                return self.scanner.expect(close);
            }
            self.space();
        }
    }

    #[inline]
    fn reference(&mut self) -> bool {
        let number = self.scanner.eat_node();
        self.reference_bound =
            self.reference_bound.max(number.map_or(0, |number| u64::from(number) + 1));
        number.is_some()
    }

    /// A tuple or specialized node that is written out.
    pub fn node(&mut self, distinct: bool) -> Parse<Kind> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(too_deep(self.scanner.next_span()));
        }
        let kind = if self.scanner.is_metadata_name() {
            self.specialized(distinct)?
        } else if self.scanner.eat(b'!') {
            self.operands().map(|()| Kind::Tuple)?
        } else {
            return Err(self.scanner.expected("a node such as `!{}`"));
        };
        self.depth -= 1;
        Ok(kind)
    }

    fn operands(&mut self) -> Parse<()> {
        self.scanner.expect(b'{')?;
        self.list(b'}', Self::nullable)
    }

    #[inline]
    fn nullable(&mut self) -> Parse<()> {
        if self.reference() || self.scanner.eat_word("null") { Ok(()) } else { self.metadata() }
    }

    /// A reference, string, node or typed constant.
    fn metadata(&mut self) -> Parse<()> {
        if self.reference() {
            return Ok(());
        }
        let mut ahead = self.scanner;
        if !ahead.eat(b'!') {
            return self.value();
        }
        if ahead.peek() != b'"' {
            return self.node(false).map(drop);
        }
        self.scanner = ahead;
        self.scanner.raw_string().map(drop)
    }

    fn value(&mut self) -> Parse<()> {
        let start = self.scanner.at;
        let mut ahead = self.scanner;
        if ahead.eat_any(&["i64", "i32", "i16", "i8"]).is_some() && { ahead }.signed().is_ok() {
            self.scanner = ahead;
            self.space();
            return self.scanner.signed().map(drop);
        }
        self.scanner.skip_operand();
        if self.scanner.at == start {
            return Err(self.scanner.expected("metadata"));
        }
        self.regular = false;
        self.values.push(self.scanner.since(start));
        Ok(())
    }

    fn specialized(&mut self, distinct: bool) -> Parse<Kind> {
        let before = self.scanner;
        let name = self.scanner.metadata_name()?;
        let schema = schemas().iter().find(|schema| schema.name.as_bytes() == name);
        let schema = schema.ok_or_else(|| {
            before.expected_among("a kind of node", schemas().iter().map(|row| row.name))
        })?;
        self.scanner.expect(b'(')?;
        if schema.kind == Kind::Expression {
            return self.list(b')', Self::expression_element).map(|()| Kind::Expression);
        }
        let mut seen = 0u64;
        let mut next = 0;
        self.list(b')', |checker| {
            next = checker.field(schema, &mut seen, next)? + 1;
            Ok(())
        })?;
        let at_name = |message: String| fault(code::METADATA, before.next_span(), message);
        if let Some(missing) =
            schema.fields.get((schema.required & !seen).trailing_zeros() as usize)
        {
            return Err(at_name(format!("`{}` needs the field `{}`", schema.name, missing.name)));
        }
        let view = View { text: self.scanner.text, span: self.scanner.since(before.at) };
        match cross_field_fault(schema.kind, view, distinct) {
            Some(message) => Err(at_name(message.to_owned())),
            None => Ok(schema.kind),
        }
    }

    fn expression_element(&mut self) -> Parse<()> {
        dwarf::expression_element(&mut self.scanner).map(drop)
    }

    /// Checks one field, and gives its index. It is `likely` at that index or soon after.
    #[inline]
    fn field(&mut self, schema: &Schema, seen: &mut u64, likely: usize) -> Parse<usize> {
        let word = self.scanner.peek_word();
        let mut indices = (likely..schema.fields.len()).chain(0..likely);
        let Some(index) = indices.find(|&index| schema.fields[index].name.as_bytes() == word)
        else {
            let what = format!("a field of `{}`", schema.name);
            return Err(self
                .scanner
                .expected_among(&what, schema.fields.iter().map(|field| field.name)));
        };
        if *seen >> index & 1 == 1 {
            return Err(self.refuse(word, "is given twice"));
        }
        *seen |= 1 << index;
        self.scanner.take(word);
        self.scanner.expect(b':')?;
        self.space();
        self.content(word, schema.fields[index].content).map(|()| index)
    }

    #[cold]
    fn refuse(&self, field: &[u8], complaint: &str) -> Box<Diagnostic> {
        fault(code::METADATA, self.scanner.next_span(), format!("`{}` {complaint}", show(field)))
    }

    #[inline]
    fn content(&mut self, field: &[u8], content: Content) -> Parse<()> {
        let is_number = matches!(self.scanner.peek(), b'0'..=b'9' | b'-');
        match content {
            Content::Present | Content::Count if self.scanner.is_word("null") => {
                Err(self.refuse(field, "cannot be null"))
            }
            Content::Name if self.scanner.rest().starts_with(b"\"\"") => {
                Err(self.refuse(field, "cannot be empty"))
            }
            Content::Count if { self.scanner }.signed().is_ok_and(|count| count < -1) => {
                Err(self.refuse(field, "cannot be below -1"))
            }
            Content::Bound | Content::Count if is_number => self.scanner.signed().map(drop),
            Content::Size if is_number => self.scanner.unsigned(u64::MAX).map(drop),
            Content::Node | Content::Present | Content::Bound | Content::Count | Content::Size => {
                self.nullable()
            }
            Content::String | Content::Name => self.scanner.raw_string().map(drop),
            Content::Unsigned(limit) => self.scanner.unsigned(limit).map(drop),
            Content::Bool if self.scanner.eat_word("true") || self.scanner.eat_word("false") => {
                Ok(())
            }
            Content::Bool => Err(self.scanner.expected("`true` or `false`")),
            Content::Signed if is_number => self.scanner.signed().map(drop),
            Content::Signed | Content::Integer => {
                let token = self.scanner.peek_name();
                let digits = token.strip_prefix(b"-").unwrap_or(token);
                if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
                    return Err(self.scanner.expected("an integer"));
                }
                self.scanner.take(token);
                Ok(())
            }
            Content::Keyword(family) => family.expect(&mut self.scanner).map(drop),
            Content::Set(family) => loop {
                family.expect(&mut self.scanner)?;
                if self.scanner.peek() != b'|' {
                    return Ok(());
                }
                self.space();
                self.scanner.expect(b'|')?;
                self.space();
            },
            Content::Operands => self.operands(),
        }
    }
}

/// What is wrong with a node whose fields are right one by one.
#[inline]
fn cross_field_fault(kind: Kind, view: View<'_>, distinct: bool) -> Option<&'static str> {
    let has = |field| view.field(field).is_some();
    match kind {
        Kind::CompileUnit | Kind::AssignId if !distinct => {
            Some("this kind of node must be `distinct`")
        }
        Kind::CompileUnit if has("language") == has("sourceLanguageName") => {
            Some("a compile unit needs either `language` or `sourceLanguageName`")
        }
        Kind::Subprogram if !distinct && view.is_definition() => {
            Some("a subprogram's definition must be `distinct`")
        }
        Kind::File if has("checksum") != has("checksumkind") => {
            Some("`checksum` and `checksumkind` go together")
        }
        Kind::Enumerator
            if view.is("isUnsigned", "true") && view.field("value")?.bytes().starts_with(b"-") =>
        {
            Some("an unsigned enumerator cannot be negative")
        }
        _ => None,
    }
}
