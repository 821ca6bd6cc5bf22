//! Reads the entries of one block.
//!
//! No length in the stream is trusted: each is compared with the bits that are left, so a record
//! takes memory in proportion to its size in the file.

use std::borrow::Cow;
use std::ops::Range;

use super::{
    Abbreviation, Cursor, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding,
    FIRST_ABBREVIATION, TOP_WIDTH, Tail, UNABBREVIATED,
};
use crate::bitcode::codes::{block, block_info};
use crate::bitcode::damaged;
use crate::syntax::Parse;

/// The most single numbers in an abbreviation. Literals take no bits, so this bounds how much a
/// record can grow when it is read.
const MOST_OPERANDS: u64 = 64;
const WIDEST: u64 = 32;

/// Where a block is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Extent {
    pub id: u32,
    /// The width of the identifiers that start its entries.
    pub width: u32,
    /// The offset in bytes of its first entry. The word before holds its length.
    pub start: usize,
    pub end: usize,
}

/// What comes next in a block.
pub(crate) enum Entry {
    End,
    /// An inner block, which has been skipped.
    Block(Extent),
    /// The code of a record, whose operands must be read or skipped next.
    Record(u32),
}

/// The abbreviations that each kind of block starts with.
#[derive(Default)]
pub(crate) struct BlockInfo([Vec<Abbreviation>; block::COUNT]);

impl BlockInfo {
    /// Reads the block that defines them.
    pub fn read(bytes: &[u8], extent: Extent) -> Parse<Self> {
        let mut info = Self::default();
        let mut block = Block::new(bytes, extent, &[]);
        let mut operands = Vec::new();
        let mut subject = None::<usize>;
        loop {
            let code = block.record(&mut operands)?;
            let defined = block.abbreviations.to_mut().drain(..);
            match subject.and_then(|id| info.0.get_mut(id)) {
                Some(list) => list.extend(defined),
                None => drop(defined),
            }
            match code {
                Some(block_info::SUBJECT) => subject = operands.first().map(|&id| id as usize),
                Some(_) => {}
                None => return Ok(info),
            }
        }
    }

    /// Starts on the block at `extent`, which lies within `bytes`.
    pub fn open<'a>(&'a self, bytes: &'a [u8], extent: Extent) -> Block<'a> {
        Block::new(bytes, extent, self.0.get(extent.id as usize).map_or(&[], Vec::as_slice))
    }
}

/// A position in a block.
pub(crate) struct Block<'a> {
    cursor: Cursor<'a>,
    width: u32,
    pub abbreviations: Cow<'a, [Abbreviation]>,
    /// The index of the current record's abbreviation.
    current: Option<usize>,
    /// Where the latest entry starts, in bits.
    pub entry_start: u64,
    /// The bytes of the latest record that had a blob.
    pub blob: Range<usize>,
}

impl<'a> Block<'a> {
    /// Starts on the block at `extent`, with these abbreviations.
    pub fn new(bytes: &'a [u8], extent: Extent, abbreviations: &'a [Abbreviation]) -> Self {
        let start = extent.start as u64 * 8;
        Self {
            cursor: Cursor::new(&bytes[..extent.end], start),
            width: extent.width,
            abbreviations: Cow::Borrowed(abbreviations),
            current: None,
            entry_start: start,
            blob: 0..0,
        }
    }

    /// Starts outside all blocks, at the byte `start`.
    pub fn top(bytes: &'a [u8], start: usize) -> Self {
        Self::new(bytes, Extent { id: u32::MAX, width: TOP_WIDTH, start, end: bytes.len() }, &[])
    }

    /// In bits.
    pub fn position(&self) -> u64 {
        self.cursor.position
    }

    /// Goes to an entry that was seen before.
    pub fn seek(&mut self, entry_start: u64) {
        self.cursor.position = entry_start;
    }

    /// The next entry. Definitions of abbreviations are taken on the way.
    #[inline]
    pub fn entry(&mut self) -> Parse<Entry> {
        loop {
            self.entry_start = self.cursor.position;
            let code = match self.cursor.fixed(self.width) {
                END_BLOCK => return self.check().map(|()| Entry::End),
                ENTER_BLOCK => return self.inner_block().map(Entry::Block),
                DEFINE_ABBREVIATION => {
                    self.define()?;
                    continue;
                }
                UNABBREVIATED => {
                    self.current = None;
                    self.cursor.variable(6)
                }
                id => {
                    let index = (id - FIRST_ABBREVIATION) as usize;
                    let Some(abbreviation) = self.abbreviations.get(index) else {
                        return Err(damaged("a record has an abbreviation that is not defined"));
                    };
                    self.current = Some(index);
                    self.cursor.number(abbreviation.code)
                }
            };
            return Ok(Entry::Record(u32::try_from(code).unwrap_or(u32::MAX)));
        }
    }

    /// The code of the next record, whose operands replace `operands`. Inner blocks are skipped.
    #[inline]
    pub fn record(&mut self, operands: &mut Vec<u64>) -> Parse<Option<u32>> {
        loop {
            match self.entry()? {
                Entry::End => return Ok(None),
                Entry::Block(_) => {}
                Entry::Record(code) => {
                    operands.clear();
                    self.operands(operands)?;
                    return Ok(Some(code));
                }
            }
        }
    }

    /// Appends the operands of the current record.
    #[inline]
    pub fn operands(&mut self, operands: &mut Vec<u64>) -> Parse<()> {
        let mut cursor = self.cursor;
        let Some(index) = self.current else {
            let count = length(&mut cursor, 6)?;
            operands.extend((0..count).map(|_| cursor.variable(6)));
            self.cursor = cursor;
            return self.check();
        };
        let abbreviation = &self.abbreviations[index];
        operands.extend(abbreviation.operands.iter().map(|&encoding| cursor.number(encoding)));
        match abbreviation.tail {
            Tail::None => {}
            Tail::Array(element) => {
                let count = length(&mut cursor, 1)?;
                operands.extend((0..count).map(|_| cursor.number(element)));
            }
            Tail::Blob => self.blob = blob(&mut cursor)?,
        }
        self.cursor = cursor;
        self.check()
    }

    /// Moves past the operands of the current record, and gives the first or else zero.
    #[inline]
    pub fn skip_operands(&mut self) -> Parse<u64> {
        let mut cursor = self.cursor;
        let mut first = None;
        let (singles, tail) = match self.current.map(|index| &self.abbreviations[index]) {
            Some(abbreviation) => (&abbreviation.operands[..], abbreviation.tail),
            None => (&[][..], Tail::Array(Encoding::Variable(6))),
        };
        for &encoding in singles {
            first.get_or_insert(cursor.number(encoding));
        }
        match tail {
            Tail::None => {}
            Tail::Array(element) => {
                let count = length(&mut cursor, 1)?;
                if count > 0 {
                    first.get_or_insert(cursor.number(element));
                    cursor.skip(element, count - 1);
                }
            }
            Tail::Blob => self.blob = blob(&mut cursor)?,
        }
        self.cursor = cursor;
        self.check()?;
        Ok(first.unwrap_or(0))
    }

    #[inline]
    fn check(&self) -> Parse<()> {
        if self.cursor.is_sound() { Ok(()) } else { Err(damaged("a block ends within a record")) }
    }

    fn inner_block(&mut self) -> Parse<Extent> {
        let id = self.cursor.variable(8);
        let width = self.cursor.variable(4);
        self.cursor.align();
        let words = self.cursor.fixed(32);
        let start = self.cursor.align();
        self.cursor.position += words * 32;
        if !self.cursor.is_sound() {
            return Err(damaged("it ends within a block"));
        }
        if !(2..=WIDEST).contains(&width) {
            return Err(damaged("a block has identifiers of an impossible width"));
        }
        let id = u32::try_from(id).unwrap_or(u32::MAX);
        Ok(Extent { id, width: width as u32, start, end: self.cursor.align() })
    }

    fn define(&mut self) -> Parse<()> {
        let abbreviation = definition(&mut self.cursor);
        let abbreviation = abbreviation.ok_or_else(|| damaged("an abbreviation makes no sense"))?;
        self.abbreviations.to_mut().push(abbreviation);
        self.check()
    }
}

/// The length of a list whose elements take at least `least` bits each.
#[inline(always)]
fn length(cursor: &mut Cursor<'_>, least: u64) -> Parse<usize> {
    let count = cursor.variable(6);
    if count.saturating_mul(least) > cursor.remaining() {
        return Err(damaged("a record is longer than its block"));
    }
    Ok(count as usize)
}

fn blob(cursor: &mut Cursor<'_>) -> Parse<Range<usize>> {
    let count = length(cursor, 8)?;
    let start = cursor.align();
    cursor.position += count as u64 * 8;
    cursor.align();
    Ok(start..start + count)
}

/// One part of the definition of an abbreviation.
enum Part {
    Number(Encoding),
    Array,
    Blob,
}

fn definition(cursor: &mut Cursor<'_>) -> Option<Abbreviation> {
    let count = cursor.variable(5);
    if !(1..=MOST_OPERANDS).contains(&count) {
        return None;
    }
    let Part::Number(code) = part(cursor)? else { return None };
    let mut operands = Vec::with_capacity(count as usize);
    for left in (0..count - 1).rev() {
        let tail = match part(cursor)? {
            Part::Number(encoding) => {
                operands.push(encoding);
                continue;
            }
            Part::Array if left == 1 => match part(cursor)? {
                Part::Number(Encoding::Literal(_)) | Part::Array | Part::Blob => return None,
                Part::Number(element) => Tail::Array(element),
            },
            Part::Blob if left == 0 => Tail::Blob,
            Part::Array | Part::Blob => return None,
        };
        return Some(Abbreviation { code, operands, tail });
    }
    Some(Abbreviation { code, operands, tail: Tail::None })
}

fn part(cursor: &mut Cursor<'_>) -> Option<Part> {
    if cursor.fixed(1) == 1 {
        return Some(Part::Number(Encoding::Literal(cursor.variable(8))));
    }
    match cursor.fixed(3) {
        kind @ (1 | 2) => match (kind, cursor.variable(5)) {
            (_, 0) => Some(Part::Number(Encoding::Literal(0))),
            (1, width @ ..=WIDEST) => Some(Part::Number(Encoding::Fixed(width as u8))),
            (2, width @ 2..=WIDEST) => Some(Part::Number(Encoding::Variable(width as u8))),
            _ => None,
        },
        3 => Some(Part::Array),
        4 => Some(Part::Number(Encoding::Character)),
        5 => Some(Part::Blob),
        _ => None,
    }
}
