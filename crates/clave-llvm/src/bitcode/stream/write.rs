//! Writes blocks and records.

use super::{
    Abbreviation, CHARACTERS, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding,
    FIRST_ABBREVIATION, TOP_WIDTH, Tail, UNABBREVIATED,
};

/// A stream that is being written.
pub(crate) struct Writer {
    /// Whole words.
    bytes: Vec<u8>,
    /// The bits that do not fill a word yet, and their number.
    pending: u64,
    count: u32,
    scope: Scope,
    outer: Vec<Scope>,
}

/// An open block.
#[derive(Clone, Copy)]
struct Scope {
    width: u32,
    /// The offset of its first entry.
    start: usize,
    next_abbreviation: u64,
}

impl Writer {
    /// A writer outside all blocks.
    pub fn new() -> Self {
        Self::inside(TOP_WIDTH, 0)
    }

    /// A writer for the entries of one block, which starts with `inherited` abbreviations. Give
    /// what it [writes](Self::finish_block) to [`append_block`](Self::append_block).
    pub fn inside(width: u32, inherited: usize) -> Self {
        let next_abbreviation = FIRST_ABBREVIATION + inherited as u64;
        let scope = Scope { width, start: 0, next_abbreviation };
        Self { bytes: Vec::new(), pending: 0, count: 0, scope, outer: Vec::new() }
    }

    /// Makes room for this many more bytes.
    pub fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes);
    }

    /// A number that fits `width` bits, which are at most 32.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u32) {
        debug_assert!(width <= 32 && value >> width == 0);
        self.pending |= value << self.count;
        self.count += width;
        if self.count >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.count -= 32;
        }
    }

    /// A number in chunks of `width` bits.
    #[inline(always)]
    pub fn variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    /// Fills the current word.
    pub fn align(&mut self) {
        self.fixed(0, (32 - self.count) % 32);
    }

    /// Bytes that start on a word, and the zeros that fill the last.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.align();
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    /// Opens a block that inherits no abbreviations.
    pub fn enter(&mut self, id: u32, width: u32) {
        self.enter_inheriting(id, width, 0);
    }

    /// Opens a block that starts with `inherited` abbreviations.
    pub fn enter_inheriting(&mut self, id: u32, width: u32, inherited: usize) {
        self.block_header(id, width, 0);
        self.outer.push(self.scope);
        let next_abbreviation = FIRST_ABBREVIATION + inherited as u64;
        self.scope = Scope { width, start: self.bytes.len(), next_abbreviation };
    }

    /// Closes the latest block.
    pub fn exit(&mut self) {
        self.start(END_BLOCK);
        self.align();
        let start = self.scope.start;
        let words = (self.bytes.len() - start) as u32 / 4;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        self.scope = self.outer.pop().expect("a block is open");
    }

    /// Adds a block whose `entries` were written [on their own](Self::inside).
    pub fn append_block(&mut self, id: u32, width: u32, entries: &[u8]) {
        self.block_header(id, width, entries.len() / 4);
        self.bytes(entries);
    }

    fn block_header(&mut self, id: u32, width: u32, words: usize) {
        self.start(ENTER_BLOCK);
        self.variable(id.into(), 8);
        self.variable(width.into(), 4);
        self.align();
        self.fixed(words as u64, 32);
    }

    /// Starts an entry. After an abbreviation's identifier, the caller writes the numbers.
    #[inline(always)]
    pub fn start(&mut self, id: u64) {
        self.fixed(id, self.scope.width);
    }

    /// Defines an abbreviation, and gives its identifier in the current block.
    pub fn define(&mut self, abbreviation: &Abbreviation) -> u64 {
        let (tail_parts, tail_kind) = match abbreviation.tail {
            Tail::None => (0, None),
            Tail::Array(_) => (2, Some(3)),
            Tail::Blob => (1, Some(5)),
        };
        self.start(DEFINE_ABBREVIATION);
        self.variable(1 + abbreviation.operands.len() as u64 + tail_parts, 5);
        self.encoding(abbreviation.code);
        for &encoding in &abbreviation.operands {
            self.encoding(encoding);
        }
        if let Some(kind) = tail_kind {
            self.fixed(kind << 1, 4);
        }
        if let Tail::Array(element) = abbreviation.tail {
            self.encoding(element);
        }
        self.scope.next_abbreviation += 1;
        self.scope.next_abbreviation - 1
    }

    fn encoding(&mut self, encoding: Encoding) {
        let (kind, width) = match encoding {
            Encoding::Literal(value) => {
                self.fixed(1, 1);
                return self.variable(value, 8);
            }
            Encoding::Fixed(width) => (1, Some(width)),
            Encoding::Variable(width) => (2, Some(width)),
            Encoding::Character => (4, None),
        };
        self.fixed(kind << 1, 4);
        if let Some(width) = width {
            self.variable(width.into(), 5);
        }
    }

    /// A record with no abbreviation.
    #[inline]
    pub fn record(&mut self, code: u32, operands: &[u64]) {
        self.start(UNABBREVIATED);
        self.variable(code.into(), 6);
        self.variable(operands.len() as u64, 6);
        for &operand in operands {
            self.variable(operand, 6);
        }
    }

    /// A record whose `operands` fit the abbreviation `id`, which states its code.
    #[inline]
    pub fn abbreviated(&mut self, id: u64, abbreviation: &Abbreviation, operands: &[u64]) {
        self.start(id);
        let (singles, rest) = operands.split_at(abbreviation.operands.len());
        for (&operand, &encoding) in singles.iter().zip(&abbreviation.operands) {
            self.number(operand, encoding);
        }
        if let Tail::Array(element) = abbreviation.tail {
            self.variable(rest.len() as u64, 6);
            for &operand in rest {
                self.number(operand, element);
            }
        }
    }

    /// A record whose abbreviation ends in a blob.
    pub fn blob(&mut self, id: u64, abbreviation: &Abbreviation, operands: &[u64], blob: &[u8]) {
        self.abbreviated(id, abbreviation, operands);
        self.variable(blob.len() as u64, 6);
        self.bytes(blob);
    }

    #[inline(always)]
    fn number(&mut self, value: u64, encoding: Encoding) {
        match encoding {
            Encoding::Literal(literal) => debug_assert_eq!(value, literal),
            Encoding::Fixed(width) => self.fixed(value, width.into()),
            Encoding::Variable(width) => self.variable(value, width.into()),
            Encoding::Character => {
                let index = CHARACTERS.iter().position(|&byte| u64::from(byte) == value);
                self.fixed(index.expect("the character has six bits") as u64, 6);
            }
        }
    }

    /// The entries of the block that the writer was made [for](Self::inside), with its end.
    pub fn finish_block(mut self) -> Vec<u8> {
        self.start(END_BLOCK);
        self.finish()
    }

    /// All that was written, in whole words.
    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }
}
