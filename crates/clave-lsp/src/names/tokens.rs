//! The tokens of one statement, for looking back and ahead.

use clave_ir::Span;

/// An index that is out of range, as one before the first wraps to, gives an empty token.
pub(super) struct Tokens<'a> {
    text: &'a [u8],
    spans: Vec<Span>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a [u8], spans: Vec<Span>) -> Self {
        Self { text, spans }
    }

    pub(super) fn count(&self) -> usize {
        self.spans.len()
    }

    pub(super) fn span(&self, index: usize) -> Span {
        self.spans.get(index).copied().unwrap_or_default()
    }

    pub(super) fn at(&self, index: usize) -> &'a [u8] {
        &self.text[self.span(index).range()]
    }

    pub(super) fn before(&self, index: usize) -> &'a [u8] {
        self.at(index.wrapping_sub(1))
    }

    /// Where the token before `index` ends.
    pub(super) fn end_before(&self, index: usize) -> u32 {
        self.span(index.wrapping_sub(1)).end
    }

    /// Whether nothing stands between this token and the one before.
    pub(super) fn touches(&self, index: usize) -> bool {
        index > 0 && self.end_before(index) == self.span(index).start
    }

    /// Whether it is the first token of its line. The end of the statement counts as one.
    pub(super) fn starts_line(&self, index: usize) -> bool {
        if index == 0 || index >= self.count() {
            return true;
        }
        let gap = Span { start: self.end_before(index), end: self.span(index).start };
        self.text[gap.range()].iter().any(|byte| matches!(byte, b'\n' | b'\r'))
    }
}
