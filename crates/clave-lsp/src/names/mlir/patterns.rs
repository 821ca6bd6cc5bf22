//! The runs of tokens that define names in MLIR.
//!
//! Each operation has a syntax of its own, but they all define names in the same few ways. These
//! functions look ahead from a token to tell them.

use crate::names::tokens::Tokens;

/// Whether the token could be the name of an operation.
pub(super) fn is_operation_name(tokens: &Tokens<'_>, index: usize) -> bool {
    match tokens.at(index) {
        [b'"', ..] => tokens.at(index + 1) == b"(",
        b"module" => true,
        word @ [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => word.contains(&b'.'),
        _ => false,
    }
}

/// The index after the values from `index` on, as in `%a, %b:2`. A list that starts in the middle
/// of a line ends with it, since its last comma may be the last thing typed.
pub(super) fn after_values(tokens: &Tokens<'_>, mut index: usize) -> usize {
    let may_wrap = tokens.starts_line(index) || tokens.before(index) == b"(";
    loop {
        index += 1;
        if tokens.at(index) == b":" && tokens.at(index + 1).first().is_some_and(u8::is_ascii_digit)
        {
            index += 2;
        }
        let goes_on = tokens.at(index) == b"," && tokens.at(index + 1).starts_with(b"%");
        if !goes_on || !may_wrap && tokens.starts_line(index + 1) {
            return index;
        }
        index += 1;
    }
}

/// Whether the value before an `=` is the variable of a loop, as in `scf.for %i = ...`.
pub(super) fn is_loop_variable(tokens: &Tokens<'_>, index: usize) -> bool {
    let follows_name = is_operation_name(tokens, index.wrapping_sub(1));
    if !follows_name && tokens.before(index) != b"unsigned" {
        return false;
    }
    // At the start of a line, only the bound tells it from the result of the next operation.
    let has_bound = !tokens.starts_line(index + 2)
        && matches!(tokens.at(index + 2), [b'%' | b'#' | b'-' | b'0'..=b'9', ..]);
    has_bound || !tokens.starts_line(index)
}

/// Whether the `^name` starts a block, and is no successor.
pub(super) fn is_label(tokens: &Tokens<'_>, index: usize) -> bool {
    if tokens.at(index + 1) != b"(" {
        return tokens.at(index + 1) == b":" && tokens.before(index) != b"unwind";
    }
    let mut depth = 0usize;
    for next in index + 1.. {
        match tokens.at(next) {
            b"(" => depth += 1,
            b")" if depth == 1 => {
                return tokens.at(next + 1) == b":" && tokens.before(index) != b"unwind";
            }
            b")" => depth -= 1,
            [] | [b'^', ..] => break,
            _ => {}
        }
    }
    // The arguments are still being typed.
    tokens.starts_line(index) && !matches!(tokens.before(index), b"," | b"[" | b":")
}

/// Whether the `{` opens attributes, and no region.
pub(super) fn is_dictionary(tokens: &Tokens<'_>, index: usize) -> bool {
    let starts_with_key = match tokens.at(index + 1) {
        b"}" => return true,
        [b'"' | b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => true,
        _ => false,
    };
    matches!(tokens.before(index), b"attributes" | b"<" | b"=")
        || starts_with_key && matches!(tokens.at(index + 2), b"=" | b"," | b"}")
}

/// Whether the `#name` or `!name` is an alias: no dialect's attribute or type, and not the `#1` of
/// `%x#1`.
pub(super) fn is_alias(tokens: &Tokens<'_>, index: usize) -> bool {
    let picks_result = tokens.touches(index) && tokens.before(index).starts_with(b"%");
    let has_body = tokens.at(index + 1) == b"<" && tokens.touches(index + 1);
    !picks_result && !has_body && !tokens.at(index).contains(&b'.')
}

/// Whether the `@name` follows `@other::`.
pub(super) fn is_member(tokens: &Tokens<'_>, index: usize) -> bool {
    /// Resolving a reference recurses once for each part.
    const MOST_PARTS: usize = 64;
    let follows_symbol = |&at: &usize| {
        at >= 3
            && tokens.at(at - 1) == b":"
            && tokens.at(at - 2) == b":"
            && tokens.at(at - 3).starts_with(b"@")
    };
    let parts = (0..=index).rev().step_by(3).take(MOST_PARTS).take_while(follows_symbol);
    (1..MOST_PARTS).contains(&parts.count())
}
