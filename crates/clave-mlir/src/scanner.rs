//! A cursor over MLIR's text. It always rests on the first byte of a token, so looking ahead is
//! reading one byte.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use clave_ir::{Diagnostic, Span};
use memchr::{memchr, memchr2, memchr3};

/// The outcome of reading something.
pub type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// The most bytes of an unexpected token that a message quotes.
const LONGEST_QUOTE: usize = 40;

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
        byte += 1;
    }
    table
};

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    IS_WORD_BYTE[byte as usize]
}

#[inline]
pub(crate) fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

/// The length of the name that `text` starts with, of the kind that follows `%`, `^`, `#` or `!`.
#[inline]
pub(crate) fn suffix_length(text: &[u8]) -> usize {
    match text.first() {
        Some(b'0'..=b'9') => text.iter().take_while(|byte| byte.is_ascii_digit()).count(),
        _ => text.iter().take_while(|&&byte| is_word_byte(byte) || byte == b'-').count(),
    }
}

/// The offset after the string that opens at `start`, if it is closed on its line.
pub(crate) fn string_end(text: &[u8], start: usize) -> Option<usize> {
    let mut position = start + 1;
    loop {
        position += memchr3(b'"', b'\\', b'\n', text.get(position..)?)?;
        match text[position] {
            b'"' => return Some(position + 1),
            b'\\' => position += 2,
            _ => return None,
        }
    }
}

/// An error at `span`.
#[cold]
pub(crate) fn error(code: &'static str, span: Span, message: impl Display) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(code, message.to_string()).at(span, ""))
}

/// `bytes` as a message shows them.
pub(crate) fn shown(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// Reads tokens. White space and comments between them are skipped.
#[derive(Clone)]
pub struct Scanner<'a> {
    pub(crate) text: &'a [u8],
    position: usize,
    previous_end: usize,
}

impl<'a> Scanner<'a> {
    /// A scanner at the first token from `start` on.
    pub(crate) fn new(text: &'a [u8], start: usize) -> Self {
        let mut scanner = Self { text, position: start, previous_end: start };
        scanner.advance(0);
        scanner
    }

    /// The offset of the next token.
    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// The span from `start` to the end of the last token that was read.
    #[inline]
    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.previous_end.max(start))
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.text.get(self.position).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    /// Whether the next token touches the one before.
    pub(crate) fn is_adjacent(&self) -> bool {
        self.position == self.previous_end
    }

    /// Takes `length` bytes as a token.
    #[inline]
    pub(crate) fn advance(&mut self, length: usize) -> &'a [u8] {
        let token = &self.text[self.position..self.position + length];
        let mut position = self.position + length;
        self.previous_end = position;
        loop {
            match self.text.get(position) {
                Some(b' ' | b'\n' | b'\t' | b'\r') => position += 1,
                Some(b'/') if self.text.get(position + 1) == Some(&b'/') => {
                    position = memchr2(b'\n', b'\r', &self.text[position..])
                        .map_or(self.text.len(), |at| position + at);
                }
                _ => break,
            }
        }
        self.position = position;
        token
    }

    /// Whether the next token is this keyword or punctuation.
    #[inline]
    pub fn is_at(&self, token: &str) -> bool {
        let rest = self.rest();
        let token = token.as_bytes();
        rest.first() == token.first()
            && (token.len() == 1 || rest.starts_with(token))
            && !(starts_word(token[0])
                && rest.get(token.len()).is_some_and(|&next| is_word_byte(next)))
    }

    /// Reads this keyword or punctuation, if it comes next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_there = self.is_at(token);
        if is_there {
            self.advance(token.len());
        }
        is_there
    }

    /// Reads this keyword or punctuation.
    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// The word that comes next, which is empty if something else does.
    #[inline]
    pub fn peek_word(&self) -> &'a [u8] {
        let rest = self.rest();
        let length = if starts_word(self.peek()) {
            rest.iter().take_while(|&&byte| is_word_byte(byte)).count()
        } else {
            0
        };
        &rest[..length]
    }

    /// Reads a word. `what` says what is expected, as in "a key".
    pub fn word(&mut self, what: &str) -> Result<&'a [u8]> {
        match self.peek_word().len() {
            0 => Err(self.expected(what)),
            length => Ok(self.advance(length)),
        }
    }

    /// Reads one of `words`, if one comes next, and gives its index.
    pub fn eat_one_of(&mut self, words: &[&str]) -> Option<usize> {
        words.iter().position(|word| !word.is_empty() && self.eat(word))
    }

    /// Reads one of `words`, and gives its index.
    pub fn one_of(&mut self, words: &[&str]) -> Result<usize> {
        self.eat_one_of(words).ok_or_else(|| {
            let words: Vec<_> = words
                .iter()
                .filter(|word| !word.is_empty())
                .map(|word| format!("`{word}`"))
                .collect();
            self.expected(format_args!("one of {}", words.join(", ")))
        })
    }

    /// Reads a name after `sigil`, and gives it without the sigil.
    #[inline]
    pub(crate) fn suffixed(&mut self, sigil: u8, what: &str) -> Result<&'a [u8]> {
        match self.rest() {
            [first, name @ ..] if *first == sigil => match suffix_length(name) {
                0 => Err(self.expected(what)),
                length => Ok(&self.advance(length + 1)[1..]),
            },
            _ => Err(self.expected(what)),
        }
    }

    /// Reads a string, and gives it without quotes and escapes.
    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.position;
        let end = string_end(self.text, start)
            .ok_or_else(|| self.error_here("this string is never closed"))?;
        let content = &self.advance(end - start)[1..end - start - 1];
        if memchr(b'\\', content).is_none() {
            return Ok(Cow::Borrowed(content));
        }
        unescape(content)
            .map(Cow::Owned)
            .ok_or_else(|| self.error_from(start, "this string has an unknown escape"))
    }

    /// Reads a word or a string.
    pub(crate) fn key(&mut self, what: &str) -> Result<Cow<'a, [u8]>> {
        if self.peek() == b'"' { self.string() } else { self.word(what).map(Cow::Borrowed) }
    }

    /// Reads `@name` or `@"name"`, and gives the name.
    pub fn symbol_name(&mut self) -> Result<Cow<'a, [u8]>> {
        match self.rest() {
            [b'@', next, ..] if *next == b'"' || starts_word(*next) => {
                self.advance(1);
                self.key("a symbol")
            }
            _ => Err(self.expected("a symbol such as `@name`")),
        }
    }

    /// Skips the bracket that comes next, up to and including its partner. Comments inside are not
    /// understood, as in the body of a dialect's type.
    pub(crate) fn balanced(&mut self) -> Result<&'a [u8]> {
        let mut open = smallvec::SmallVec::<[u8; 32]>::new();
        let mut position = self.position;
        while let Some(&byte) = self.text.get(position) {
            position += 1;
            match byte {
                b'(' => open.push(b')'),
                b'[' | b'{' | b'<' => open.push(byte + 2),
                b'-' if self.text.get(position) == Some(&b'>') => position += 1,
                // Comparisons in integer sets open and close nothing.
                b'>' if open.last() == Some(&b')') => {}
                b')' if open.ends_with(b")>") => open.truncate(open.len() - 2),
                b')' | b']' | b'}' | b'>' if open.pop() != Some(byte) => break,
                b'"' => position = string_end(self.text, position - 1).unwrap_or(self.text.len()),
                _ => {}
            }
            if open.is_empty() {
                return Ok(self.advance(position - self.position));
            }
        }
        Err(self.error_here(format_args!("this `{}` is never closed", self.peek() as char)))
    }

    /// The tokens in `range` on one line.
    pub(crate) fn flattened(&self, range: Range<usize>) -> Cow<'a, [u8]> {
        if memchr2(b'\n', b'\r', &self.text[range.clone()]).is_none() {
            return Cow::Borrowed(&self.text[range]);
        }
        let mut scanner = Self::new(&self.text[..range.end], range.start);
        let mut line = Vec::new();
        while !scanner.at_end() {
            line.extend((!scanner.is_adjacent()).then_some(b' '));
            line.extend_from_slice(scanner.advance(scanner.token_length()));
        }
        Cow::Owned(line)
    }

    /// The length of the next token, whatever it is.
    pub(crate) fn token_length(&self) -> usize {
        let word = |text: &[u8]| text.iter().take_while(|&&byte| is_word_byte(byte)).count();
        match self.rest() {
            [] => 0,
            [b'"', ..] => string_end(self.text, self.position).map_or(1, |end| end - self.position),
            [b'-', b'>', ..] => 2,
            [b'%' | b'^' | b'#' | b'!', name @ ..] => 1 + suffix_length(name),
            [b'@', b'"', ..] => {
                string_end(self.text, self.position + 1).map_or(1, |end| end - self.position)
            }
            [b'@', name @ ..] => 1 + word(name),
            rest @ [0x80..=0xff, ..] => rest.iter().take_while(|byte| !byte.is_ascii()).count(),
            rest => word(rest).max(1),
        }
    }

    /// The error for finding the next token where `what` should be.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Box<Diagnostic> {
        if self.at_end() {
            let last = Span::new(self.previous_end.saturating_sub(1), self.previous_end);
            return error("clave::syntax", last, format_args!("expected {what} after this"));
        }
        let token = &self.rest()[..self.token_length().min(LONGEST_QUOTE)];
        self.error_here(format_args!(
            "expected {what}, but found `{}`",
            shown(token).replace(char::is_control, "?")
        ))
    }

    /// An error at the next token.
    #[cold]
    pub fn error_here(&self, message: impl Display) -> Box<Diagnostic> {
        error(
            "clave::syntax",
            Span::new(self.position, self.position + self.token_length()),
            message,
        )
    }

    /// An error at what was read since `start`.
    #[cold]
    pub fn error_from(&self, start: usize, message: impl Display) -> Box<Diagnostic> {
        error("clave::syntax", self.span_from(start), message)
    }
}

pub(crate) fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some(((high as char).to_digit(16)? * 16 + (low as char).to_digit(16)?) as u8)
}

fn unescape(mut content: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(content.len());
    loop {
        let (byte, rest) = match content {
            [] => return Some(bytes),
            [b'\\', b'n', rest @ ..] => (b'\n', rest),
            [b'\\', b't', rest @ ..] => (b'\t', rest),
            [b'\\', byte @ (b'\\' | b'"'), rest @ ..] => (*byte, rest),
            [b'\\', high, low, rest @ ..] => (hex_byte(*high, *low)?, rest),
            [b'\\', ..] => return None,
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        content = rest;
    }
}

/// Where `text` may mention an alias or a symbol: each `#name`, `!name` and `@name` outside
/// strings, with its sigil.
pub(crate) fn mentions(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let start =
                position + text[position..].iter().position(|byte| b"\"#!@[".contains(byte))?;
            if text[start] == b'[' {
                position = start + 1;
                let digits =
                    text[position..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                if text[..start].ends_with(b"distinct")
                    && text[position + digits..].starts_with(b"]<")
                {
                    position += digits + 1;
                    return Some(start - "distinct".len()..position);
                }
                continue;
            }
            let scanner = Scanner { text, position: start, previous_end: start };
            position = start + scanner.token_length();
            let names_dialect =
                text[start..position].contains(&b'.') || text.get(position) == Some(&b'<');
            if position > start + 1
                && (text[start] == b'@' || text[start] != b'"' && !names_dialect)
            {
                return Some(start..position);
            }
        }
    })
}
