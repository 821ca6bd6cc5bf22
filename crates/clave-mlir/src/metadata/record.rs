//! Reads the text of an attribute such as `#llvm.di_label<name = "retry", line = 4>`.

use clave_ir::{Attr, AttrKind, Name, limits};

use crate::attributes::{tag, untagged};
use crate::scanner::Scanner;

/// A dialect's attribute, as its name and its fields.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    /// The name without `#llvm.`. It is empty where the context implies it.
    pub name: Name,
    /// Each value with its key. One that is written with no key has that of the one before, or
    /// else the empty one.
    pub fields: Vec<(Name, Term)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Term {
    Word(Name),
    Number(i64),
    String(Name),
    List(Vec<Term>),
    /// Also a word with arguments in parentheses.
    Record(Record),
    /// What the text mentions: an alias's attribute, a symbol, a type or an identity.
    Mention(Attr),
}

impl Record {
    pub(crate) fn of(attr: Attr) -> Option<Self> {
        // The mentions become `%0`, `%1` and so on.
        let mut text = Vec::new();
        let mut mentions = Vec::new();
        for &part in untagged(attr, tag::VERBATIM)? {
            if let AttrKind::Text(piece) = part.kind() {
                text.extend_from_slice(piece.bytes());
            } else {
                text.extend_from_slice(format!("%{} ", mentions.len()).as_bytes());
                mentions.push(part);
            }
        }
        match (Reader { scanner: Scanner::new(&text, 0), mentions }).term(0)? {
            Term::Record(record) => Some(record),
            _ => None,
        }
    }

    /// The values under `key`.
    pub(crate) fn all(&self, key: &str) -> impl Iterator<Item = &Term> {
        self.fields
            .iter()
            .filter(move |field| field.0.bytes() == key.as_bytes())
            .map(|field| &field.1)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Term> {
        self.all(key).next()
    }

    /// The value at `index`, whatever its key.
    pub(crate) fn at(&self, index: usize) -> Option<&Term> {
        self.fields.get(index).map(|field| &field.1)
    }

    pub(crate) fn is_set(&self, key: &str) -> bool {
        self.get(key).and_then(Term::number).is_some_and(|number| number != 0)
    }
}

impl Term {
    pub(crate) fn record(&self) -> Option<Record> {
        match self {
            Self::Record(record) => Some(record.clone()),
            Self::Mention(attr) => Record::of(*attr),
            _ => None,
        }
    }

    /// A number or a truth value.
    pub(crate) fn number(&self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Word(word) if word.bytes() == b"true" => Some(1),
            Self::Word(word) if word.bytes() == b"false" => Some(0),
            Self::Mention(attr) => attr.as_int(),
            _ => None,
        }
    }

    /// A word or a string.
    pub(crate) fn text(&self) -> Option<Name> {
        match self {
            Self::Word(text) | Self::String(text) => Some(*text),
            Self::Mention(attr) => attr.as_name(),
            _ => None,
        }
    }

    /// What tells a `distinct[N]<>` or a string from all others.
    pub(crate) fn identity(&self) -> Option<Attr> {
        match self {
            Self::String(text) => Some(Attr::string(text.bytes())),
            Self::Mention(attr) => match untagged(*attr, tag::VERBATIM) {
                Some(parts) => parts.first().copied(),
                None => Some(*attr),
            },
            _ => None,
        }
    }

    pub(crate) fn items(&self) -> &[Term] {
        if let Self::List(items) = self { items } else { &[] }
    }
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    mentions: Vec<Attr>,
}

impl Reader<'_> {
    fn term(&mut self, depth: usize) -> Option<Term> {
        if depth > limits::NESTING {
            return None;
        }
        let term = match self.scanner.peek() {
            b'%' => self.mention()?,
            b'"' => Term::String(Name::new(self.scanner.string().ok()?)),
            b'0'..=b'9' | b'-' => self.number()?,
            b'[' => Term::List(self.values("[", "]", depth)?),
            b'{' => Term::List(self.values("{", "}", depth)?),
            b'<' => self.record(b"", ["<", ">"], depth)?,
            b'@' => Term::String(Name::new(self.scanner.symbol_name().ok()?)),
            b'#' => {
                let name = self.scanner.suffixed(b'#', "").ok()?;
                self.record(name.strip_prefix(b"llvm.").unwrap_or(name), ["<", ">"], depth)?
            }
            _ => self.word(depth)?,
        };
        Some(term)
    }

    fn mention(&mut self) -> Option<Term> {
        let index = std::str::from_utf8(self.scanner.suffixed(b'%', "").ok()?).ok()?;
        let attr = *self.mentions.get(index.parse::<usize>().ok()?)?;
        if untagged(attr, tag::DISTINCT).is_some() {
            self.scanner.balanced().ok()?;
        }
        Some(Term::Mention(attr))
    }

    /// Any 64 bits, signed or not. The type is skipped.
    fn number(&mut self) -> Option<Term> {
        let is_negative = self.scanner.eat("-");
        let digits = self.scanner.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = std::str::from_utf8(self.scanner.advance(digits)).ok()?;
        let magnitude = digits.parse::<u64>().ok()?.cast_signed();
        if self.scanner.eat(":") {
            self.scanner.word("").ok()?;
        }
        Some(Term::Number(if is_negative { magnitude.wrapping_neg() } else { magnitude }))
    }

    fn word(&mut self, depth: usize) -> Option<Term> {
        let word = self.scanner.word("").ok()?;
        if word == b"loc" || self.scanner.is_at("<") {
            // Nothing needs a location here, or the inside of a built-in attribute.
            self.scanner.balanced().ok()?;
        } else if self.scanner.is_at("(") {
            return self.record(word, ["(", ")"], depth);
        }
        if self.scanner.eat(":") {
            self.word(depth + 1)?;
        }
        Some(Term::Word(Name::new(word)))
    }

    fn values(&mut self, open: &str, close: &str, depth: usize) -> Option<Vec<Term>> {
        let fields = self.fields([open, close], depth)?;
        Some(fields.into_iter().map(|field| field.1).collect())
    }

    fn record(&mut self, name: &[u8], brackets: [&str; 2], depth: usize) -> Option<Term> {
        let has_fields = self.scanner.is_at(brackets[0]);
        let fields = if has_fields { self.fields(brackets, depth)? } else { Vec::new() };
        Some(Term::Record(Record { name: Name::new(name), fields }))
    }

    fn fields(&mut self, [open, close]: [&str; 2], depth: usize) -> Option<Vec<(Name, Term)>> {
        self.scanner.expect(open).ok()?;
        let mut fields = Vec::new();
        let mut key = Name::new("");
        while !self.scanner.eat(close) {
            let mut value = self.term(depth + 1)?;
            if self.scanner.eat("=") {
                key = value.text().unwrap_or(Name::new(""));
                value = self.term(depth + 1)?;
            }
            fields.push((key, value));
            let _ = self.scanner.eat_one_of(&[",", "in"]);
        }
        Some(fields)
    }
}
