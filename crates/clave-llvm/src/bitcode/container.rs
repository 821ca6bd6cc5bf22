//! Finds the streams and modules in a file, without looking into any module.

use std::ops::Range;

use super::codes::{block, list};
use super::damaged;
use super::stream::{Block, Entry, Extent, MAGIC};
use crate::syntax::Parse;

/// What starts the header that Apple's tools put before a stream.
const WRAPPER: [u8; 4] = [0xde, 0xc0, 0x17, 0x0b];

/// The bytes that a block takes before its entries, outside all other blocks.
pub(crate) const BLOCK_HEADER: usize = 8;

/// Whether `bytes` start as bitcode does, with or without a wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&WRAPPER)
}

/// The table of symbols that linkers read in place of the modules, and the strings that it uses.
pub fn symbol_table(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let stream = &bytes[stream(bytes).ok()?];
    let blocks = top_blocks(stream).ok()?;
    let symbols = blocks.iter().position(|extent| extent.id == block::SYMBOLS)?;
    let strings = blocks[symbols..].iter().find(|extent| extent.id == block::STRINGS)?;
    Some((&stream[blob(stream, blocks[symbols]).ok()?], &stream[blob(stream, *strings).ok()?]))
}

/// Where the stream is in a file.
pub(crate) fn stream(bytes: &[u8]) -> Parse<Range<usize>> {
    let mut range = 0..bytes.len();
    if bytes.starts_with(&WRAPPER) {
        let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
        let (start, length) =
            word(8).zip(word(12)).ok_or_else(|| damaged("its wrapper is cut off"))?;
        range = start..start + length;
    }
    match bytes.get(range.clone()) {
        Some(stream) if stream.starts_with(&MAGIC) => Ok(range),
        Some(_) => Err(damaged("it does not start as bitcode does")),
        None => Err(damaged("it is shorter than its wrapper says")),
    }
}

/// The blocks of a stream that no other holds.
///
/// A linker joins the embedded streams of its objects, with zeros between them, and archivers pad
/// a stream at its end.
pub(crate) fn top_blocks(stream: &[u8]) -> Parse<Vec<Extent>> {
    let mut blocks = Vec::new();
    let mut at = 0;
    while stream.len() - at > BLOCK_HEADER {
        if stream[at..].starts_with(&MAGIC) || stream[at..].starts_with(&[0; 4]) {
            at += 4;
            continue;
        }
        let Entry::Block(extent) = Block::top(stream, at).entry()? else {
            return Err(damaged("something other than a block stands outside its modules"));
        };
        blocks.push(extent);
        at = extent.end;
    }
    Ok(blocks)
}

/// The blocks that make up one module.
#[derive(Clone, Copy)]
pub(crate) struct ModuleBlocks {
    pub identification: Option<Extent>,
    pub module: Extent,
    /// The next table of strings, which several modules may share.
    pub strings: Option<Extent>,
}

/// The modules of a stream.
pub(crate) fn modules(stream: &[u8]) -> Parse<Vec<ModuleBlocks>> {
    let mut modules = Vec::<ModuleBlocks>::new();
    let mut identification = None;
    for extent in top_blocks(stream)? {
        match extent.id {
            block::IDENTIFICATION => identification = Some(extent),
            block::MODULE => {
                let identification = identification.take();
                modules.push(ModuleBlocks { identification, module: extent, strings: None });
            }
            block::STRINGS => {
                for module in modules.iter_mut().rev().take_while(|module| module.strings.is_none())
                {
                    module.strings = Some(extent);
                }
            }
            _ => {}
        }
    }
    if modules.is_empty() {
        return Err(damaged("it holds no module"));
    }
    Ok(modules)
}

/// The bytes of a table of strings or symbols.
pub(crate) fn blob(stream: &[u8], extent: Extent) -> Parse<Range<usize>> {
    let mut block = Block::new(stream, extent, &[]);
    match block.record(&mut Vec::new())? {
        Some(list::ENTRY) => Ok(block.blob),
        _ => Err(damaged("a table of strings is empty")),
    }
}
