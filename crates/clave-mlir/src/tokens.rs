//! MLIR's text as tokens, for tools that must work on text with errors.

use std::borrow::Cow;

use clave_ir::{Dialects, Span};

use crate::file::piece;
use crate::print::Text;
use crate::scanner::{Scanner, suffix_length};
use crate::syntax::catalog;

/// The tokens in `span` of `text`, without comments. A name includes its sigil.
pub fn tokens(text: &[u8], span: Span) -> impl Iterator<Item = Span> {
    let mut scanner = Scanner::new(&text[..span.end as usize], span.start as usize);
    std::iter::from_fn(move || {
        let start = scanner.position();
        if scanner.at_end() {
            return None;
        }
        scanner.advance(scanner.token_length());
        Some(scanner.span_from(start))
    })
}

/// Whether the custom form that starts with `word` defines a symbol.
pub fn defines_symbol(word: &[u8], dialects: &Dialects) -> bool {
    word == b"module" || catalog().find(word, dialects).is_some_and(|kind| kind.defines_symbol())
}

/// Whether `name` may follow `%`, `^`, `#` or `!`.
pub fn is_suffix(name: &[u8]) -> bool {
    !name.is_empty() && suffix_length(name) == name.len()
}

/// How the symbol `name` is written after its sigil.
pub fn spell(name: &[u8]) -> String {
    Text::alone(|text| text.key(name))
}

/// The name that `raw` stands for, without quotes or escapes.
pub fn unquoted(raw: &[u8]) -> Cow<'_, [u8]> {
    Scanner::new(raw, 0).key("").ok().filter(|_| raw[0] == b'"').unwrap_or(Cow::Borrowed(raw))
}

/// Whether a piece of this kind is the start of the outermost module, or holds resources.
pub fn is_envelope(kind: u8) -> bool {
    [piece::HEADER, piece::RESOURCES].contains(&kind)
}
