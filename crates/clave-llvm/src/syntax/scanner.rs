//! A cursor over text. It builds no tokens: callers ask for what the grammar allows next.

use std::borrow::Cow;

use clave_ir::{Diagnostic, Span};
use memchr::{memchr, memchr2, memmem};

use super::spelling::{invisible, show, unescape};
use super::{Parse, code, fault};

const WORD: u8 = 1;
const NAME: u8 = 2;
const SPACE: u8 = 4;
const COMMENT: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => WORD | NAME,
            b'-' | b'$' | b'.' => NAME,
            b' ' | b'\t' | b'\n' | b'\r' => SPACE,
            b';' | b'/' => COMMENT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Whether `byte` may stand in a name without quotes.
#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    CLASSES[byte as usize] & NAME != 0
}

/// The end of the comment that starts at `at`, if one does.
pub(crate) fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    match &text[at..] {
        [b';', rest @ ..] => {
            Some(memchr2(b'\n', b'\r', rest).map_or(text.len(), |length| at + 1 + length))
        }
        [b'/', b'*', rest @ ..] => {
            Some(memmem::find(rest, b"*/").map_or(text.len(), |length| at + 4 + length))
        }
        _ => None,
    }
}

/// A position in a text, always at the start of a token or at the end. Copy it to look ahead.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    pub text: &'a [u8],
    /// Where the next token starts.
    pub at: usize,
    /// Where the last token ended.
    pub end: usize,
    /// The number of bytes of white space and comments so far.
    pub skipped: usize,
}

/// A name or number with its sigil.
#[derive(Clone, Copy)]
pub(crate) struct Identifier<'a> {
    /// The token as it is written.
    pub raw: &'a [u8],
    pub span: Span,
    pub number: Option<u32>,
}

impl<'a> Identifier<'a> {
    /// The name without sigil, quotes or escapes. It is empty for a number.
    pub fn name(&self) -> Cow<'a, [u8]> {
        match &self.raw[1..] {
            _ if self.number.is_some() => Cow::Borrowed(&[]),
            [b'"', quoted @ .., _] => unescape(quoted),
            plain => Cow::Borrowed(plain),
        }
    }
}

impl<'a> Scanner<'a> {
    /// A scanner at the first token from `at` on.
    pub fn new(text: &'a [u8], at: usize) -> Self {
        let mut scanner = Self { text, at, end: at, skipped: 0 };
        scanner.advance_to(at);
        scanner
    }

    /// A scanner over a part of `text`, whose positions are those of the whole.
    pub fn within(text: &'a [u8], span: Span) -> Self {
        Self::new(&text[..span.end as usize], span.start as usize)
    }

    /// The byte at a position, or 0 past the end.
    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn class(&self, at: usize) -> u8 {
        self.text.get(at).map_or(0, |&byte| CLASSES[byte as usize])
    }

    #[inline(always)]
    fn run_end(&self, mut at: usize, class: u8) -> usize {
        while self.class(at) & class != 0 {
            at += 1;
        }
        at
    }

    /// Ends the current token at `end`, and moves to the next.
    #[inline(always)]
    pub fn advance_to(&mut self, end: usize) {
        let mut at = self.run_end(end, SPACE);
        if self.class(at) == COMMENT {
            at = self.skip_comments(at);
        }
        self.skipped += at - end;
        self.end = end;
        self.at = at;
    }

    #[inline(never)]
    fn skip_comments(&self, mut at: usize) -> usize {
        while let Some(end) = comment_end(self.text, at) {
            if end == self.text.len()
                && self.text[at] == b'/'
                && !self.text[at + 2..].ends_with(b"*/")
            {
                break;
            }
            at = self.run_end(end, SPACE);
        }
        at
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The text from the next token on.
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// From `start` to the end of the last token.
    #[inline]
    pub fn since(&self, start: usize) -> Span {
        Span::new(start, self.end.max(start))
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance_to(self.at + 1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Parse<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_token(&[byte])) }
    }

    /// The next keyword, which is empty if something else comes next.
    #[inline(always)]
    pub fn peek_word(&self) -> &'a [u8] {
        &self.text[self.at..self.run_end(self.at, WORD)]
    }

    /// The characters of a name, from the next token on.
    #[inline(always)]
    pub fn peek_name(&self) -> &'a [u8] {
        &self.text[self.at..self.run_end(self.at, NAME)]
    }

    /// Moves past `token`, which was peeked.
    #[inline(always)]
    pub fn take(&mut self, token: &[u8]) {
        self.advance_to(self.at + token.len());
    }

    #[inline(always)]
    pub fn is_word(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && self.class(self.at + word.len()) & WORD == 0
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.is_word(word);
        if found {
            self.take(word.as_bytes());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Parse<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_token(word.as_bytes())) }
    }

    /// Takes the next keyword if `meaning` knows it.
    #[inline(always)]
    pub fn eat_known<T>(&mut self, meaning: impl FnOnce(&'a [u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let known = meaning(word)?;
        self.take(word);
        Some(known)
    }

    /// Takes the next keyword if it is one of `words`.
    pub fn eat_any(&mut self, words: &[&'static str]) -> Option<&'static str> {
        self.eat_known(|word| words.iter().copied().find(|known| known.as_bytes() == word))
    }

    pub fn eat_ellipsis(&mut self) -> bool {
        let found = self.rest().starts_with(b"...");
        if found {
            self.take(b"...");
        }
        found
    }

    /// The value of the digits at `at`, unless it overflows, and their end.
    #[inline(always)]
    pub fn digits(&self, start: usize) -> (Option<u64>, usize) {
        let mut at = start;
        let mut value = 0u64;
        while let digit @ 0..=9 = self.byte(at).wrapping_sub(b'0') {
            value = value.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        match at - start {
            0 => (None, at),
            1..=19 => (Some(value), at),
            _ => (
                str::from_utf8(&self.text[start..at]).ok().and_then(|digits| digits.parse().ok()),
                at,
            ),
        }
    }

    /// An unsigned integer of at most `limit`.
    #[inline]
    pub fn unsigned(&mut self, limit: u64) -> Parse<u64> {
        match self.digits(self.at) {
            (Some(value), end) if value <= limit => {
                self.advance_to(end);
                Ok(value)
            }
            _ => self.unusual_unsigned(limit),
        }
    }

    #[cold]
    fn unusual_unsigned(&mut self, limit: u64) -> Parse<u64> {
        let word = self.peek_word();
        let value = word
            .strip_prefix(b"u0x")
            .and_then(|digits| u64::from_str_radix(&show(digits), 16).ok());
        match value {
            Some(value) if value <= limit => {
                self.take(word);
                Ok(value)
            }
            None if !self.peek().is_ascii_digit() => Err(self.expected("an unsigned integer")),
            _ => Err(fault(
                code::SYNTAX,
                self.next_span(),
                format!("this number is too large: the limit is {limit}"),
            )),
        }
    }

    #[inline]
    pub fn unsigned_32(&mut self) -> Parse<u32> {
        Ok(self.unsigned(u32::MAX.into())? as u32)
    }

    /// An integer that fits 64 signed bits.
    pub fn signed(&mut self) -> Parse<i64> {
        if self.peek() == b'-' && self.byte(self.at + 1).is_ascii_digit() {
            self.at += 1;
            return Ok((self.unsigned(1 << 63)? as i64).wrapping_neg());
        }
        Ok(self.unsigned(i64::MAX as u64)? as i64)
    }

    fn quote_end(&self, open: usize) -> Parse<usize> {
        match memchr(b'"', &self.text[open + 1..]) {
            Some(length) => Ok(open + length + 2),
            None => {
                Err(fault(code::SYNTAX, Span::new(open, open + 1), "this string is never closed"))
            }
        }
    }

    /// What stands between the quotes of a string, with its escapes.
    pub fn raw_string(&mut self) -> Parse<&'a [u8]> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.at;
        let end = self.quote_end(self.at)?;
        self.advance_to(end);
        Ok(&self.text[start + 1..end - 1])
    }

    /// The bytes that a string stands for.
    pub fn string(&mut self) -> Parse<Cow<'a, [u8]>> {
        self.raw_string().map(unescape)
    }

    /// A name or number after `sigil`.
    #[inline(always)]
    pub fn identifier(&mut self, sigil: u8) -> Parse<Identifier<'a>> {
        let start = self.at;
        let (number, end) = match self.byte(start + 1) {
            _ if self.peek() != sigil => return Err(self.expected_name(sigil)),
            b'0'..=b'9' => match self.digits(start + 1) {
                (Some(number), end) if number < u32::MAX.into() => (Some(number as u32), end),
                _ => return Err(fault(code::LIMIT, self.next_span(), "this number is too large")),
            },
            b'"' => (None, self.quoted_name_end(start + 1)?),
            byte if is_name_byte(byte) => (None, self.run_end(start + 2, NAME)),
            _ => return Err(self.expected_name(sigil)),
        };
        self.advance_to(end);
        Ok(Identifier { raw: &self.text[start..end], span: Span::new(start, end), number })
    }

    fn quoted_name_end(&self, open: usize) -> Parse<usize> {
        let end = self.quote_end(open)?;
        if unescape(&self.text[open..end]).contains(&0) {
            return Err(fault(
                code::SYNTAX,
                Span::new(open, end),
                "a name cannot hold a zero byte",
            ));
        }
        Ok(end)
    }

    /// Whether a name such as `!dbg` or `!DIFile` comes next.
    #[inline]
    pub fn is_metadata_name(&self) -> bool {
        let first = self.byte(self.at + 1);
        self.peek() == b'!' && !first.is_ascii_digit() && (is_name_byte(first) || first == b'\\')
    }

    /// A name such as `!dbg`, with its sigil.
    #[inline]
    pub fn metadata_name(&mut self) -> Parse<&'a [u8]> {
        if !self.is_metadata_name() {
            return Err(self.expected("a name such as `!dbg`"));
        }
        let mut end = self.run_end(self.at + 1, NAME);
        while self.byte(end) == b'\\' {
            end = self.run_end(end + 1, NAME);
        }
        let name = &self.text[self.at..end];
        self.advance_to(end);
        Ok(name)
    }

    /// Takes a reference such as `!7`.
    #[inline(always)]
    pub fn eat_node(&mut self) -> Option<u32> {
        if self.peek() != b'!' {
            return None;
        }
        // LLVM allows space after the `!`.
        let is_apart = self.class(self.at + 1) & (SPACE | COMMENT) != 0;
        let start = if is_apart { self.token_after(self.at + 1) } else { self.at + 1 };
        let (number, end) = self.digits(start);
        let number = u32::try_from(number?).ok()?;
        self.skipped += start - self.at - 1;
        self.advance_to(end);
        Some(number)
    }

    #[cold]
    fn token_after(&self, at: usize) -> usize {
        Self::new(self.text, at).at
    }

    /// Takes any one token. It is empty only at the end.
    pub fn token(&mut self) -> &'a [u8] {
        let start = self.at;
        let string = |open| self.quote_end(open).unwrap_or(self.text.len());
        let end = match (self.peek(), self.byte(start + 1)) {
            _ if self.is_done() => return &[],
            (b'"', _) => string(start),
            (b'%' | b'@' | b'$' | b'c', b'"') => string(start + 1),
            (b'%' | b'@' | b'#' | b'^', _) => self.run_end(start + 1, NAME),
            (b'!', _) if self.is_metadata_name() => {
                return self.metadata_name().unwrap_or_default();
            }
            (b'/', b'*') => self.text.len(),
            (b'0'..=b'9' | b'-' | b'+', _) => match self.run_end(start + 1, NAME) {
                end if self.byte(end) == b'+' => self.run_end(end + 1, NAME),
                end => end,
            },
            (first, _) if is_name_byte(first) => self.run_end(start, NAME),
            _ => {
                start
                    + 1
                    + self.text[start + 1..].iter().take_while(|&&byte| byte & 0xc0 == 0x80).count()
            }
        };
        self.advance_to(end);
        &self.text[start..end]
    }

    /// The remaining tokens.
    pub fn tokens(mut self) -> impl Iterator<Item = (Span, &'a [u8])> {
        std::iter::from_fn(move || {
            let start = self.at;
            Some(self.token())
                .filter(|token| !token.is_empty())
                .map(|token| (self.since(start), token))
        })
    }

    /// Skips tokens up to a comma or closing bracket that is not nested in them.
    pub fn skip_operand(&mut self) {
        let mut depth = 0usize;
        while !self.is_done() {
            match self.peek() {
                b',' | b')' | b']' | b'}' | b'>' if depth == 0 => return,
                b'=' => return,
                b'(' | b'[' | b'{' | b'<' => depth += 1,
                b')' | b']' | b'}' | b'>' => depth -= 1,
                _ => {}
            }
            self.token();
        }
    }

    /// Whether a definition or directive of the module starts here.
    pub fn is_top_level(&self) -> bool {
        let mut ahead = *self;
        match self.peek() {
            b'!' if ahead.eat_node().is_some() => ahead.peek() == b'=',
            b'@' | b'%' | b'$' | b'!' | b'^' => !ahead.token().is_empty() && ahead.peek() == b'=',
            b't' => ahead.eat_word("target") && ahead.peek() != b'(',
            b'm' => ahead.eat_word("module") && ahead.peek() != b':',
            b'd' | b'a' | b's' | b'u' => matches!(
                self.peek_name(),
                b"define"
                    | b"declare"
                    | b"attributes"
                    | b"source_filename"
                    | b"uselistorder"
                    | b"uselistorder_bb"
            ),
            _ => self.is_done(),
        }
    }

    /// The span of the next token, or of the last byte if there is none.
    pub fn next_span(&self) -> Span {
        if self.is_done() {
            return Span::new(self.end.saturating_sub(1), self.end);
        }
        let token = { *self }.token();
        Span::new(self.at, self.at + memchr2(b'\n', b'\r', token).unwrap_or(token.len()))
    }

    /// The error for finding the next token in place of `what`.
    #[cold]
    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        if let Some(error) = self.invisible_character() {
            return error;
        }
        let span = self.next_span();
        let found = match &self.text[span.range()] {
            _ if self.is_done() => "nothing more".to_owned(),
            [b'/', b'*', ..] => "a comment that is never closed".to_owned(),
            token => format!("`{}`", show(token).chars().take(40).collect::<String>()),
        };
        let error = Diagnostic::error(code::SYNTAX, format!("expected {what}, found {found}"));
        Box::new(error.at(span, format!("expected {what}")))
    }

    /// The error for a character that looks like white space and is none, as the next token or the
    /// one after.
    fn invisible_character(&self) -> Option<Box<Diagnostic>> {
        let (span, character) =
            self.tokens().take(2).find_map(|(span, token)| Some((span, invisible(token)?)))?;
        let message = format!(
            "the invisible character U+{:04X} is not white space in LLVM IR",
            character as u32
        );
        Some(Box::new(fault(code::SYNTAX, span, message).help("replace it with a plain space")))
    }

    /// Like [`expected`](Self::expected), with a suggestion from the keywords that would do.
    #[cold]
    pub fn expected_among<'k>(
        &self,
        what: &str,
        words: impl IntoIterator<Item = &'k str>,
    ) -> Box<Diagnostic> {
        Box::new(self.expected(what).suggest(&show({ *self }.token()), words))
    }

    #[cold]
    fn expected_token(&self, token: &[u8]) -> Box<Diagnostic> {
        self.expected(&format!("`{}`", show(token)))
    }

    #[cold]
    fn expected_name(&self, sigil: u8) -> Box<Diagnostic> {
        self.expected(&format!("a name such as `{}name`", sigil as char))
    }
}
