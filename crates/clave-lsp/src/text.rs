//! A text that takes edits, and converts between offsets and the protocol's positions.
//!
//! It is a rope, so neither costs more in a large file or on a long line.

use bytes::Bytes;
use clave_ir::Span;
use lsp_types::{Position, Range, TextDocumentContentChangeEvent};
use ropey::Rope;

/// What the columns of positions count.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    Utf8,
    Utf16,
    Utf32,
}

impl Unit {
    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|unit| unit.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Text {
    rope: Rope,
    unit: Unit,
}

impl Text {
    pub(crate) fn new(text: &str, unit: Unit) -> Self {
        Self { rope: Rope::from_str(text), unit }
    }

    pub(crate) fn apply(&mut self, change: &TextDocumentContentChangeEvent) {
        let Some(range) = change.range else {
            self.rope = Rope::from_str(&change.text);
            return;
        };
        let (one, other) = (self.character(range.start), self.character(range.end));
        self.rope.remove(one.min(other)..one.max(other));
        self.rope.insert(one.min(other), &change.text);
    }

    pub(crate) fn to_bytes(&self) -> Bytes {
        String::from(&self.rope).into()
    }

    /// A position past the end of its line stands for that end, and one inside a character for its
    /// start.
    pub(crate) fn offset(&self, position: Position) -> u32 {
        self.rope.char_to_byte(self.character(position)) as u32
    }

    pub(crate) fn position(&self, offset: u32) -> Position {
        let character = self.rope.byte_to_char(self.rope.len_bytes().min(offset as usize));
        let line = self.rope.char_to_line(character);
        let column = self.units_before(character) - self.units_before(self.rope.line_to_char(line));
        Position::new(line as u32, column as u32)
    }

    pub(crate) fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub(crate) fn line_of(&self, offset: u32) -> u32 {
        self.rope.byte_to_line(self.rope.len_bytes().min(offset as usize)) as u32
    }

    /// The line that holds `offset`, without its end.
    pub(crate) fn line_around(&self, offset: u32) -> Span {
        let line = self.line_of(offset);
        let [start, end] = [0, u32::MAX].map(|column| self.offset(Position::new(line, column)));
        Span { start, end }
    }

    /// The number of characters before `position`.
    fn character(&self, position: Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else {
            return self.rope.len_chars();
        };
        let start = self.rope.line_to_char(position.line as usize);
        let backwards = line.chars_at(line.len_chars()).reversed();
        let line_break = backwards.take_while(|letter| matches!(letter, '\n' | '\r')).count();
        let end = self.units_before(start + line.len_chars() - line_break);
        let units = end.min(self.units_before(start).saturating_add(position.character as usize));
        match self.unit {
            Unit::Utf8 => self.rope.byte_to_char(units),
            Unit::Utf16 => self.rope.utf16_cu_to_char(units),
            Unit::Utf32 => units,
        }
    }

    fn units_before(&self, character: usize) -> usize {
        match self.unit {
            Unit::Utf8 => self.rope.char_to_byte(character),
            Unit::Utf16 => self.rope.char_to_utf16_cu(character),
            Unit::Utf32 => character,
        }
    }
}
