//! Finds the top-level operations of a file without reading them.
//!
//! Nothing marks the end of an operation, so this looks for the start of the next: outside all
//! brackets, that is a word with a dot, `module`, a string before a parenthesis, or a value.
//! Regions are skipped by counting braces.

use clave_ir::Span;
use clave_ir::format::{Piece, Split};
use memchr::{memchr, memchr2, memchr3, memmem};

use super::piece;
use crate::scanner::{Scanner, string_end};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Functions that are indented further are not told apart by layout, which bounds the searches that
/// find nothing.
const DEEPEST_INDENTATION: usize = 16;

pub(crate) fn split(text: &[u8]) -> Split {
    let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let attempt = |by_layout, enters_module| {
        let scanner = Scanner::new(text, start);
        let mut splitter = Splitter::new(scanner, by_layout);
        splitter.file(enters_module).then_some(splitter)
    };
    let attempt = |by_layout| {
        attempt(by_layout, true)
            .or_else(|| attempt(by_layout, false))
            .expect("only entering can fail")
    };
    let splitter = Some(attempt(false))
        .filter(|splitter| splitter.is_balanced)
        .unwrap_or_else(|| attempt(true));
    Split { pieces: splitter.finish(), diagnostics: Vec::new() }
}

/// Skips the definition of an alias or of resources, if one comes next.
pub(crate) fn skip_shared(scanner: &mut Scanner<'_>) -> bool {
    let mut splitter = Splitter::new(scanner.clone(), false);
    let is_skipped = splitter.shared();
    *scanner = splitter.scanner;
    is_skipped
}

struct Splitter<'a> {
    scanner: Scanner<'a>,
    pieces: Vec<Piece>,
    /// Whether a function also ends where a line starts like it. That confines a missing brace to
    /// one function.
    by_layout: bool,
    is_balanced: bool,
    angles_close: bool,
    has_results: bool,
    /// Where the next comment may start.
    next_slash: usize,
}

impl<'a> Splitter<'a> {
    fn new(scanner: Scanner<'a>, by_layout: bool) -> Self {
        Self {
            scanner,
            pieces: Vec::new(),
            by_layout,
            is_balanced: true,
            angles_close: true,
            has_results: false,
            next_slash: 0,
        }
    }

    /// Fails if it is to enter a module that turns out not to be alone.
    fn file(&mut self, enters_module: bool) -> bool {
        let mut ops = 0;
        let mut has_entered = false;
        while !self.scanner.at_end() {
            if self.shared() {
                continue;
            }
            if has_entered {
                return false;
            }
            has_entered = enters_module && ops == 0 && self.at_module() && self.module();
            if !has_entered {
                self.item();
            }
            ops += 1;
        }
        true
    }

    fn finish(mut self) -> Vec<Piece> {
        if self.has_results {
            let is_shared = |piece: &Piece| [piece::ALIAS, piece::RESOURCES].contains(&piece.kind);
            let ops: Vec<_> = self.pieces.extract_if(.., |piece| !is_shared(piece)).collect();
            let kind =
                if ops[0].kind == piece::HEADER { piece::WHOLE_MODULE } else { piece::LOOSE_OPS };
            self.pieces.push(Piece {
                span: Span { start: ops[0].span.start, end: ops[ops.len() - 1].span.end },
                shared: 0,
                kind,
            });
        }
        self.pieces
    }

    fn shared(&mut self) -> bool {
        let start = self.scanner.position();
        if self.scanner.is_at("{-#") {
            let rest = self.scanner.rest();
            self.scanner.advance(memmem::find(rest, b"#-}").map_or(rest.len(), |at| at + 3));
            self.push(start, piece::RESOURCES);
        } else if matches!(self.scanner.peek(), b'#' | b'!') {
            self.token();
            self.scanner.eat("=");
            self.rest_of_piece(usize::MAX);
            self.push(start, piece::ALIAS);
        }
        self.scanner.position() > start
    }

    fn at_module(&self) -> bool {
        ["module", "builtin.module", "\"builtin.module\""]
            .iter()
            .any(|name| self.scanner.is_at(name))
    }

    /// Splits a module into its header, its items and its footer, unless it is written in an
    /// unusual way.
    fn module(&mut self) -> bool {
        let before = self.scanner.clone();
        let start = self.scanner.position();
        if !self.module_header() {
            self.scanner = before;
            return false;
        }
        let first = self.pieces.len();
        let had_results = self.has_results;
        self.push(start, piece::HEADER);
        while !self.scanner.at_end() && !matches!(self.scanner.peek(), b'}' | b'^') {
            self.item();
        }
        if self.scanner.peek() == b'^' {
            self.scanner = before;
            self.has_results = had_results;
            self.pieces.truncate(first);
            return false;
        }
        let start = self.scanner.position();
        self.is_balanced &= self.scanner.eat("}");
        self.rest_of_piece(usize::MAX);
        self.push(start, piece::FOOTER);
        true
    }

    fn module_header(&mut self) -> bool {
        let is_generic = self.scanner.peek() == b'"';
        self.token();
        let scanner = &mut self.scanner;
        let is_usual = if is_generic {
            scanner.eat("(")
                && scanner.eat(")")
                && (!scanner.is_at("<") || scanner.balanced().is_ok())
                && scanner.eat("(")
        } else {
            (scanner.peek() != b'@' || scanner.symbol_name().is_ok())
                && (!scanner.eat("attributes") || self.braces(usize::MAX))
        };
        let scanner = &mut self.scanner;
        is_usual
            && scanner.eat("{")
            && (scanner.suffixed(b'^', "").is_err()
                || (!scanner.eat("(") || scanner.eat(")")) && scanner.eat(":"))
    }

    fn item(&mut self) {
        let start = self.scanner.position();
        let limit =
            if self.by_layout { self.next_sibling().unwrap_or(usize::MAX) } else { usize::MAX };
        self.has_results |= self.scanner.peek() == b'%';
        let is_generic = self.scanner.peek() == b'"';
        // The tables list the selectors of a comdat.
        let is_shared = self.scanner.is_at("llvm.comdat") || self.scanner.is_at("\"llvm.comdat\"");
        self.token();
        let mut code = self.rest_of_piece(limit);
        if is_shared {
            code = None;
        }
        self.push(start, if code.is_some() { piece::ITEM_WITH_CODE } else { piece::ITEM });
        let header = code.map(|code| &self.scanner.text[start..code]);
        // Older text has the name after the regions.
        if let (Some(header), Some(piece)) = (header, self.pieces.last_mut())
            && (!is_generic || memmem::find(header, b"sym_name").is_some())
        {
            piece.shared = header.len() as u32;
        }
    }

    /// The start of the next line that has the indentation and the first word of this one.
    fn next_sibling(&self) -> Option<usize> {
        let text = self.scanner.text;
        let start = self.scanner.position();
        let indentation =
            text[..start].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        let line = &text[start - indentation..start + self.scanner.token_length()];
        let is_function = indentation <= DEEPEST_INDENTATION
            && line.strip_suffix(b"\"").unwrap_or(line).ends_with(b".func");
        is_function
            .then(|| memmem::find(&text[start..], &[b"\n", line].concat()))
            .flatten()
            .map(|at| start + at)
    }

    /// Goes on to the next piece, but not past `limit`. Gives where the first region with code
    /// opens.
    fn rest_of_piece(&mut self, limit: usize) -> Option<usize> {
        let mut depth = 0usize;
        let mut code = None;
        let mut previous = &b""[..];
        while !self.scanner.at_end() && self.scanner.position() < limit {
            let start = self.scanner.position();
            match self.scanner.peek() {
                b'}' => break,
                _ if depth == 0 && self.at_piece() => break,
                b'{' => {
                    let opens_region = previous == b"(" || depth == 0 && previous != b"attributes";
                    let is_empty = Scanner::new(self.scanner.text, start + 1).peek() == b'}';
                    code = code.or((opens_region && !is_empty).then_some(start));
                    self.is_balanced &= self.braces(limit);
                }
                // After one that is never closed, looking for the end of each would take quadratic
                // time.
                b'<' if depth == 0 && self.angles_close => {
                    self.angles_close = self.scanner.balanced().is_ok()
                }
                byte => {
                    depth = depth.saturating_add_signed(
                        isize::from(b"([".contains(&byte)) - isize::from(b")]".contains(&byte)),
                    );
                    self.token();
                }
            }
            previous = &self.scanner.text[self.scanner.span_from(start).range()];
        }
        self.is_balanced &= depth == 0;
        code
    }

    /// Whether an operation, an alias or resources start here.
    fn at_piece(&self) -> bool {
        let after = || {
            let mut ahead = self.scanner.clone();
            ahead.advance(ahead.token_length());
            ahead.peek()
        };
        match self.scanner.peek() {
            b'%' => matches!(after(), b'=' | b',' | b':'),
            b'"' => after() == b'(',
            b'#' | b'!' => after() == b'=' && !self.follows(b':'),
            b'{' => self.scanner.is_at("{-#"),
            _ => self.scanner.peek_word().contains(&b'.') || self.scanner.is_at("module"),
        }
    }

    /// Whether the last token ended with `byte`.
    fn follows(&self, byte: u8) -> bool {
        self.scanner.text[..self.scanner.span_from(0).end as usize].ends_with(&[byte])
    }

    /// Skips from an opening brace to its partner, and says whether there is one before `limit`.
    fn braces(&mut self, limit: usize) -> bool {
        let start = self.scanner.position();
        let whole = self.scanner.text;
        let text = &whole[..limit.min(whole.len())];
        let mut position = start;
        let mut depth = 0;
        while let Some(found) = text
            .get(position..)
            .and_then(|rest| memchr3(b'{', b'}', b'"', rest))
            .map(|at| position + at)
        {
            if self.next_slash < position {
                self.next_slash =
                    memchr(b'/', &whole[position..]).map_or(usize::MAX, |at| position + at);
            }
            if self.next_slash < found {
                let rest = &text[self.next_slash..];
                let comment = rest
                    .starts_with(b"//")
                    .then(|| memchr2(b'\r', b'\n', rest).unwrap_or(rest.len()));
                position = self.next_slash + comment.unwrap_or(1);
                continue;
            }
            position = if text[found] == b'"' {
                string_end(text, found).unwrap_or(found + 1)
            } else {
                found + 1
            };
            depth += isize::from(text[found] == b'{') - isize::from(text[found] == b'}');
            if depth <= 0 {
                self.scanner.advance(position - start);
                return true;
            }
        }
        self.scanner.advance(text[start..].trim_ascii_end().len());
        false
    }

    fn token(&mut self) {
        self.scanner.advance(self.scanner.token_length());
    }

    fn push(&mut self, start: usize, kind: u8) {
        let span = self.scanner.span_from(start);
        self.pieces.push(Piece { span, shared: span.len() as u32, kind });
    }
}
