//! LLVM's text as tokens, for tools that must work on text with errors.

use std::borrow::Cow;

use clave_ir::{Opcode, Span};

use crate::split::skip_token;
use crate::syntax::{Scanner, spelling, words};

/// The tokens in `span` of `text`, without comments. A name includes its sigil, and a stray quote
/// reaches only to the end of its line.
pub fn tokens(text: &[u8], span: Span) -> impl Iterator<Item = Span> {
    let mut scanner = Scanner::within(text, span);
    std::iter::from_fn(move || {
        let start = scanner.at;
        if scanner.is_done() {
            return None;
        }
        take_token(&mut scanner);
        Some(scanner.since(start))
    })
}

/// The definitions and directives in `span`, which holds no function's code.
pub fn statements(text: &[u8], span: Span) -> impl Iterator<Item = Span> {
    let mut scanner = Scanner::within(text, span);
    std::iter::from_fn(move || {
        let start = scanner.at;
        if scanner.is_done() {
            return None;
        }
        if scanner.eat_word("attributes") {
            take_token(&mut scanner);
        }
        take_token(&mut scanner);
        while !scanner.is_top_level() {
            take_token(&mut scanner);
        }
        Some(scanner.since(start))
    })
}

fn take_token(scanner: &mut Scanner<'_>) {
    if scanner.peek() != b'!' {
        return skip_token(scanner);
    }
    // `! 7` is a node too, but a `!` that ends its line is still being typed.
    let after_sigil = scanner.rest().iter().skip(1).find(|byte| !matches!(byte, b' ' | b'\t'));
    let is_node = after_sigil.is_some_and(u8::is_ascii_digit) && scanner.eat_node().is_some();
    if !is_node {
        skip_token(scanner);
    }
}

/// The opcode of the instruction that starts with `word`. A phi has none.
pub fn opcode(word: &[u8]) -> Option<Opcode> {
    words::opcode(word).or_else(|| words::meaning(&words::TAILS, word).map(|_| Opcode::Call))
}

/// How `name` is written after its sigil.
pub fn spell(name: &[u8]) -> Vec<u8> {
    spelling::quoted(name)
}

/// The name that `raw` stands for, without quotes or escapes.
pub fn unquoted(raw: &[u8]) -> Cow<'_, [u8]> {
    match raw {
        [b'"', inside @ .., b'"'] => spelling::unescape(inside),
        _ => Cow::Borrowed(raw),
    }
}

/// Whether a piece of this kind holds any number of [`statements`], and not one item.
pub fn holds_statements(kind: u8) -> bool {
    kind == crate::split::kind::SHARED
}
