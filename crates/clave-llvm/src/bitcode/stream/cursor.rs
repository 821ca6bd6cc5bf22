//! Takes numbers from a string of bits.

use super::{CHARACTERS, Encoding};

/// A position in some bytes. Past their end it reads zeros, so that its user needs to
/// [check](Self::is_sound) only once for each record.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    /// In bits.
    pub position: u64,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], position: u64) -> Self {
        Self { bytes, position }
    }

    /// Whether all that was read lies within the bytes, and no number was too large.
    #[inline]
    pub fn is_sound(&self) -> bool {
        self.position <= self.end()
    }

    /// How many bits are left.
    #[inline]
    pub fn remaining(&self) -> u64 {
        self.end().saturating_sub(self.position)
    }

    #[inline]
    fn end(&self) -> u64 {
        self.bytes.len() as u64 * 8
    }

    /// At least the next 56 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let index = (self.position / 8) as usize;
        let word = match self.bytes.get(index..index + 8).and_then(|word| word.first_chunk()) {
            Some(word) => u64::from_le_bytes(*word),
            None => last_word(self.bytes, index),
        };
        word >> (self.position % 8)
    }

    /// A number of at most 32 bits.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    /// A number in chunks of 2 to 32 bits.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut value = 0;
        let mut shift = 0;
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return value;
            }
            shift += width - 1;
            if shift >= u64::BITS {
                self.position = self.end() + 1;
                return 0;
            }
        }
    }

    #[inline(always)]
    pub fn number(&mut self, encoding: Encoding) -> u64 {
        match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width.into()),
            Encoding::Variable(width) => self.variable(width.into()),
            Encoding::Character => CHARACTERS[self.fixed(6) as usize].into(),
        }
    }

    /// Moves past `count` numbers.
    #[inline]
    pub fn skip(&mut self, encoding: Encoding, mut count: usize) {
        /// The highest bit of each of nine chunks of six bits.
        const MORE: u64 = 0o404040404040404040;
        match encoding {
            Encoding::Literal(_) => {}
            Encoding::Fixed(width) => self.position += u64::from(width) * count as u64,
            Encoding::Character => self.position += 6 * count as u64,
            // Records that have no abbreviation are most of a file's debug information. A chunk
            // whose highest bit is clear ends a number, so those are found nine chunks at a time.
            Encoding::Variable(6) => {
                while count > 0 {
                    let mut ends = !self.peek() & MORE;
                    let mut step = 54;
                    while ends != 0 && count > 0 {
                        step = ends.trailing_zeros() + 1;
                        ends &= ends - 1;
                        count -= 1;
                    }
                    self.position += u64::from(step);
                }
            }
            Encoding::Variable(width) => {
                for _ in 0..count {
                    self.variable(width.into());
                }
            }
        }
    }

    /// Moves to the start of a word, and gives its offset in bytes.
    pub fn align(&mut self) -> usize {
        self.position = self.position.next_multiple_of(32);
        (self.position / 8) as usize
    }
}

/// The bytes from `index` on, which are fewer than eight.
#[cold]
fn last_word(bytes: &[u8], index: usize) -> u64 {
    let rest = bytes.get(index..).unwrap_or_default();
    let mut word = [0; 8];
    word[..rest.len()].copy_from_slice(rest);
    u64::from_le_bytes(word)
}
