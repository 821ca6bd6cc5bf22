//! Finds a position of a built item in the author's file.

use bytes::Bytes;
use clave_ir::Span;
use clave_ir::lower::SourcePosition;

/// The last line and column that blank text is made up for.
const FARTHEST: u32 = 1 << 20;

/// The text to show for `position`, and the token there. If `text` is missing or has no such line,
/// it is blank, so that the line and the column still come out right.
pub(crate) fn show(position: SourcePosition, text: Option<&Bytes>) -> Option<(Bytes, Span)> {
    let lines = position.line.checked_sub(1)? as usize;
    let columns = position.column.saturating_sub(1) as usize;
    if let Some(text) = text
        && let Some(span) = token_at(text, lines, columns)
    {
        return Some((text.clone(), span));
    }
    if position.line.max(position.column) > FARTHEST {
        return None;
    }
    let blank = "\n".repeat(lines) + &" ".repeat(columns);
    let span = Span::new(blank.len(), blank.len());
    Some((blank.into(), span))
}

/// The word, or else the character, after so many lines and characters.
fn token_at(text: &[u8], lines: usize, columns: usize) -> Option<Span> {
    let line_start = match lines.checked_sub(1) {
        Some(earlier) => memchr::memchr_iter(b'\n', text).nth(earlier)? + 1,
        None if text.starts_with("\u{feff}".as_bytes()) => '\u{feff}'.len_utf8(),
        None => 0,
    };
    let line = text[line_start..].split(|&byte| byte == b'\n').next()?;
    let line = std::str::from_utf8(line).ok()?;
    let offset = line.char_indices().map(|(offset, _)| offset).chain([line.len()]).nth(columns)?;
    let rest = &line[offset..];
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let word = rest.len() - rest.trim_start_matches(is_in_word).len();
    let length = word.max(rest.chars().next().map_or(0, char::len_utf8));
    Some(Span::new(line_start + offset, line_start + offset + length))
}
