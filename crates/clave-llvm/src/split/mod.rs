//! Finds the items of a file at close to the speed of `memchr`.
//!
//! Every item has an `@name` that is followed by `=` or `(`, so the search is for that, outside
//! strings and comments. Whatever stands between two items is one shared piece, which the tables
//! take apart. A function ends where its braces balance, so its instructions are never looked at.

mod code;
mod version;

use clave_ir::Span;
use clave_ir::format::{Piece, Split};
pub(crate) use code::skip_token;
use memchr::memmem::Finder;

use crate::syntax::{Scanner, is_name_byte};

/// The kinds of [`Piece`].
pub(crate) mod kind {
    /// Any number of types, comdats, groups, metadata and directives.
    pub(crate) const SHARED: u8 = 0;
    /// A variable, alias or ifunc.
    pub(crate) const GLOBAL: u8 = 1;
    pub(crate) const DECLARATION: u8 = 2;
    pub(crate) const DEFINITION: u8 = 3;
    /// A `blockaddress` inside another piece.
    pub(crate) const BLOCK_ADDRESS: u8 = 4;
    /// An empty piece that ends the list. The number of the file's version is added to this.
    pub(crate) const VERSION: u8 = 100;
}

pub(crate) fn split(text: &[u8]) -> Split {
    let mut splitter =
        Splitter { text, pieces: Vec::new(), finder: Finder::new("blockaddress"), damaged: false };
    let mut at = if text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 };
    loop {
        let from = Scanner::new(text, at).at;
        let item = next_item(text, from);
        let start = item.map_or(text.len(), |(start, _)| start);
        if from < start {
            splitter.push(kind::SHARED, from, start, start);
        }
        let Some((_, kind)) = item else { return splitter.finish(Span::new(from, start)) };
        at = splitter.item(kind, start);
    }
}

/// The start and kind of the first item from the token at `from` on.
fn next_item(text: &[u8], from: usize) -> Option<(usize, u8)> {
    let function = |word: &[u8]| match word {
        b"define" => Some(kind::DEFINITION),
        b"declare" => Some(kind::DECLARATION),
        _ => None,
    };
    let mut walker = Scanner::new(text, from);
    if let Some(kind) = function(walker.peek_name()) {
        return Some((from, kind));
    }
    let mut at = from;
    loop {
        let sigil = code::find(text, at, b'@', b'@')?;
        let mut after = Scanner::new(text, sigil);
        code::skip_token(&mut after);
        at = after.at;
        if !matches!(after.peek(), b'=' | b'(') {
            continue;
        }
        while walker.at < sigil {
            if let Some(kind) = function(walker.peek_name()) {
                return Some((walker.at, kind));
            }
            code::skip_token(&mut walker);
        }
        if after.peek() == b'=' {
            return Some((sigil, kind::GLOBAL));
        }
    }
}

struct Splitter<'a> {
    text: &'a [u8],
    pieces: Vec<Piece>,
    finder: Finder<'static>,
    /// Whether some function's braces did not balance. Later searches are then bounded, to keep the
    /// time linear.
    damaged: bool,
}

impl Splitter<'_> {
    /// All pieces, given what follows the last item.
    fn finish(mut self, metadata: Span) -> Split {
        match version::version(self.text, metadata) {
            Ok(version) => {
                self.push(kind::VERSION + version.0 as u8, 0, 0, 0);
                Split { pieces: self.pieces, diagnostics: Vec::new() }
            }
            Err(error) => Split { pieces: Vec::new(), diagnostics: vec![*error] },
        }
    }

    /// Adds the item at `start`, and gives its end.
    fn item(&mut self, kind: u8, start: usize) -> usize {
        let mut scanner = Scanner::new(self.text, start);
        code::skip_token(&mut scanner);
        let (shared, end) = if kind == kind::DEFINITION {
            self.definition(scanner)
        } else {
            code::skip_to_top_level(&mut scanner);
            (scanner.end, scanner.end)
        };
        self.push(kind, start, shared, end);
        end
    }

    /// The end of what the tables need from a function's header, and the end of the function.
    fn definition(&mut self, mut header: Scanner<'_>) -> (usize, usize) {
        let mut named = false;
        let mut depth = 0usize;
        let mut shared = None;
        let mut has_data = false;
        loop {
            match header.peek() {
                b'{' if named && depth == 0 => break,
                _ if header.is_top_level() => return (header.end, header.end),
                b'@' => named = true,
                b'(' => depth += 1,
                b')' => depth = depth.saturating_sub(1),
                b'#' | b'!' => {
                    shared.get_or_insert(header.end);
                    has_data |= header.peek() == b'!'
                        && { header }.eat_node().is_none()
                        && !header.is_metadata_name();
                }
                b'p' => {
                    has_data |=
                        matches!(header.peek_word(), b"prefix" | b"prologue" | b"personality")
                }
                _ => {}
            }
            code::skip_token(&mut header);
        }
        let text = if self.damaged { &self.text[..self.likely_end(header.at)] } else { self.text };
        let end = closing_brace(text, header.at, has_data).unwrap_or_else(|| {
            self.damaged = true;
            self.likely_end(header.at)
        });
        (shared.unwrap_or(header.end), end)
    }

    /// Where a function with unbalanced braces probably ends: before the first line that starts
    /// something else.
    fn likely_end(&self, from: usize) -> usize {
        let lines = memchr::memchr_iter(b'\n', &self.text[from..]).map(|offset| from + offset + 1);
        let mut starts = lines
            .filter(|&line| matches!(self.text.get(line), Some(b'd' | b'a' | b'@' | b'!' | b'$')));
        let end = starts
            .find(|&line| Scanner::new(self.text, line).is_top_level())
            .unwrap_or(self.text.len());
        self.text[..end].trim_ascii_end().len()
    }

    fn push(&mut self, kind: u8, start: usize, shared: usize, end: usize) {
        self.pieces.push(Piece {
            span: Span::new(start, end),
            shared: (shared - start) as u32,
            kind,
        });
        if self.finder.find(&self.text[start..end]).is_some() {
            self.block_addresses(Span::new(start, end));
        }
    }

    fn block_addresses(&mut self, piece: Span) {
        let text = &self.text[..piece.end as usize];
        let mut at = piece.start as usize;
        while let Some(start) = code::find(text, at, b'b', b'b') {
            at = start + 1;
            let mut scanner = Scanner::new(text, start);
            let is_token =
                start > 0 && !is_name_byte(text[start - 1]) && !b"%@!".contains(&text[start - 1]);
            let mut next_starts_with = |&first: &u8| scanner.token().first() == Some(&first);
            if is_token
                && text[start..].starts_with(b"blockaddress")
                && b"b(@,%)".iter().all(&mut next_starts_with)
            {
                let span = scanner.since(start);
                self.pieces.push(Piece {
                    span,
                    shared: span.len() as u32,
                    kind: kind::BLOCK_ADDRESS,
                });
            }
        }
    }
}

/// The end of the function whose first brace is at `at`. If its header `has_data`, braces may come
/// before the code.
fn closing_brace(text: &[u8], mut at: usize, has_data: bool) -> Option<usize> {
    let mut depth = 0usize;
    loop {
        at = code::find(text, at, b'{', b'}')? + 1;
        depth = if text[at - 1] == b'{' { depth + 1 } else { depth.checked_sub(1)? };
        if depth == 0 && (!has_data || Scanner::new(text, at).is_top_level()) {
            return Some(at);
        }
    }
}
