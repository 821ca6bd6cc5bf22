//! The container under bitcode: nested blocks of records, each a code and a list of numbers.
//!
//! A record is written in full, or through an abbreviation that says how wide each number is. A
//! block starts on a word and states its length, so it can be skipped, read or written on its own.

mod cursor;
mod read;
mod write;

pub(crate) use cursor::Cursor;
pub(crate) use read::{Block, BlockInfo, Entry, Extent};
pub(crate) use write::Writer;

/// The first bytes of a stream.
pub(crate) const MAGIC: [u8; 4] = *b"BC\xc0\xde";

/// The width of the identifiers outside all blocks.
const TOP_WIDTH: u32 = 2;

/// What starts an entry of a block, unless it is an abbreviation's own identifier.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
/// The identifier of a block's first abbreviation. The inherited ones come first.
pub(crate) const FIRST_ABBREVIATION: u64 = 4;

/// The characters that six bits can stand for.
const CHARACTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How one number is written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Encoding {
    /// Not at all, since it is always this.
    Literal(u64),
    /// In this many bits.
    Fixed(u8),
    /// In chunks of this many bits, whose highest says that another follows.
    Variable(u8),
    /// As one of [`CHARACTERS`].
    Character,
}

/// What may follow the single numbers of a record.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Tail {
    None,
    /// Any number of numbers.
    Array(Encoding),
    /// Any number of bytes, which start on a word.
    Blob,
}

/// The shape of some records.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Abbreviation {
    pub code: Encoding,
    pub operands: Vec<Encoding>,
    pub tail: Tail,
}

impl Abbreviation {
    /// An abbreviation for records with this `code`.
    pub fn new(code: u32, operands: &[Encoding], tail: Tail) -> Self {
        Self { code: Encoding::Literal(code.into()), operands: operands.to_vec(), tail }
    }
}

/// A signed number as records hold it: its magnitude, then its sign in the lowest bit.
#[inline]
pub(crate) fn from_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

/// The inverse of [`from_signed`].
#[inline]
pub(crate) fn to_signed(operand: u64) -> i64 {
    match operand {
        1 => i64::MIN,
        _ if operand & 1 == 1 => -((operand >> 1) as i64),
        _ => (operand >> 1) as i64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_as_they_were_written() {
        let name = Abbreviation::new(7, &[Encoding::Fixed(3)], Tail::Array(Encoding::Character));
        let blob = Abbreviation::new(9, &[Encoding::Variable(4)], Tail::Blob);
        let wide = [0, 31, 32, u64::MAX, from_signed(i64::MIN)];
        let mut writer = Writer::new();
        writer.enter(20, 3);
        let name_id = writer.define(&name);
        let blob_id = writer.define(&blob);
        writer.record(1, &wide);
        writer.abbreviated(name_id, &name, &[5, b'a'.into(), b'_'.into()]);
        writer.blob(blob_id, &blob, &[1000], b"hello");
        writer.exit();
        let bytes = writer.finish();

        let Ok(Entry::Block(extent)) = Block::top(&bytes, 0).entry() else { panic!("no block") };
        let info = BlockInfo::default();
        let mut block = info.open(&bytes, extent);
        let mut next = || {
            let mut operands = Vec::new();
            (block.record(&mut operands).unwrap(), operands)
        };
        assert_eq!(next(), (Some(1), wide.to_vec()));
        assert_eq!(next(), (Some(7), vec![5, 97, 95]));
        assert_eq!(next(), (Some(9), vec![1000]));
        assert_eq!(next(), (None, vec![]));
        assert_eq!(&bytes[block.blob.clone()], b"hello");
        assert_eq!(to_signed(wide[4]), i64::MIN);
    }
}
