//! Where the statements of a file stand.

use clave_ir::Span;
use clave_ir::format::Piece;

pub(crate) struct Layout {
    /// As the format's `split` gives them.
    pub pieces: Vec<Piece>,
    /// The indices of the pieces that are inside no other, in the order of the text.
    pub(super) outer: Vec<usize>,
    /// Where each other piece starts. In LLVM these are the addresses of blocks.
    pub(super) inner: Vec<u32>,
}

/// An item, or one definition that items share.
#[derive(Clone, Copy)]
pub(crate) struct Statement {
    pub span: Span,
    pub has_code: bool,
}

impl Layout {
    pub(crate) fn new(pieces: Vec<Piece>) -> Self {
        let mut outer: Vec<usize> = (0..pieces.len()).collect();
        outer.sort_by_key(|&index| pieces[index].span.start);
        let mut inner = Vec::new();
        let mut end = 0;
        outer.retain(|&index| {
            let span = pieces[index].span;
            if span.is_empty() {
                return false;
            }
            if span.start < end {
                inner.push(span.start);
                return false;
            }
            end = span.end;
            true
        });
        Self { pieces, outer, inner }
    }

    /// The index of the piece that `offset` is in, or ends at.
    pub(super) fn piece_at(&self, offset: u32) -> Option<usize> {
        let count = self.outer.partition_point(|&index| self.pieces[index].span.start <= offset);
        let index = *self.outer[..count].last()?;
        (offset <= self.pieces[index].span.end).then_some(index)
    }
}

impl Statement {
    pub(super) fn of(piece: &Piece) -> Self {
        Self { span: piece.span, has_code: (piece.shared as usize) < piece.span.len() }
    }
}
