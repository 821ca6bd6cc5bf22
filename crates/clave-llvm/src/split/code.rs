//! Searches that pass over strings and comments, and that confine a stray quote to its line.

use memchr::{memchr, memchr2, memchr3, memrchr3};

use crate::syntax::{Scanner, comment_end, is_name_byte};

/// The first of two bytes from `at` on that is in no string or comment. `at` must be in none.
pub(super) fn find(text: &[u8], mut at: usize, one: u8, other: u8) -> Option<usize> {
    loop {
        let hit = at + memchr3(one, other, b'"', &text[at..])?;
        while at <= hit {
            let stop = memchr(b'/', &text[at..hit]).map_or(hit, |offset| at + offset);
            // Line comments are common and seldom hold a hit, so they are found by looking back
            // from one.
            let previous = memrchr3(b'\n', b'\r', b';', &text[at..stop]).map(|offset| at + offset);
            at = match previous.and_then(|previous| comment_end(text, previous)) {
                Some(end) => end,
                None if stop < hit => comment_end(text, stop).unwrap_or(stop + 1),
                None if text[hit] == b'"' => string_end(text, hit),
                None => return Some(hit),
            };
        }
    }
}

/// Takes one token.
#[inline]
pub(crate) fn skip_token(scanner: &mut Scanner<'_>) {
    match (scanner.peek(), scanner.byte(scanner.at + 1)) {
        (b'"', _) => scanner.advance_to(string_end(scanner.text, scanner.at)),
        (b'%' | b'@' | b'$' | b'c', b'"') => {
            scanner.advance_to(string_end(scanner.text, scanner.at + 1))
        }
        _ => drop(scanner.token()),
    }
}

/// Takes the tokens before the next definition or directive of the module.
pub(super) fn skip_to_top_level(scanner: &mut Scanner<'_>) {
    loop {
        // Initializers are mostly these, and none of them starts anything.
        match scanner.peek() {
            b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'(' | b')' | b',' => {
                scanner.advance_to(scanner.at + 1)
            }
            b'0'..=b'9' | b'i' | b'x' | b'p' => scanner.take(scanner.peek_name()),
            _ if scanner.is_top_level() => return,
            _ => skip_token(scanner),
        }
    }
}

/// The end of the string that opens at `open`.
///
/// A string may span lines. But if the next quote is on another line and looks as if it opens a
/// string, this one is more likely unclosed, and ends with its line.
fn string_end(text: &[u8], open: usize) -> usize {
    let Some(stop) = memchr2(b'"', b'\n', &text[open + 1..]).map(|offset| open + 1 + offset) else {
        return text.len();
    };
    if text[stop] == b'"' {
        return stop + 1;
    }
    let closes = |&end: &usize| {
        text.get(end).is_none_or(|&next| !is_name_byte(next) && !b"\\%<\"".contains(&next))
    };
    memchr(b'"', &text[stop..]).map(|offset| stop + offset + 1).filter(closes).unwrap_or(stop)
}
