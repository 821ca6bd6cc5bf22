//! Finds the blocks of a module, and the bytes that its tables depend on.
//!
//! Those are all of the module but the code of its functions and the numbers that only say where
//! something is. An edit inside one function therefore leaves the tables as they are.

use std::ops::Range;

use clave_ir::format::Piece;
use clave_ir::{Diagnostic, Span};

use crate::Version;
use crate::bitcode::codes::{block, constant, function, identification, module};
use crate::bitcode::container::{self, BLOCK_HEADER, ModuleBlocks};
use crate::bitcode::damaged;
use crate::bitcode::operands::characters;
use crate::bitcode::stream::{Block, BlockInfo, Entry, Extent};
use crate::syntax::{Parse, code};

/// The bytes of a block's header before its length. They hold its kind and width.
const BLOCK_KIND: usize = 4;

/// The piece of the items that have no code. It is empty.
pub(super) const NO_CODE: u32 = 0;

/// The piece of the nth function that has code.
pub(super) fn piece_of(function: usize) -> u32 {
    1 + 2 * function as u32
}

/// Whether the file with these shared `pieces` takes the address of any block.
pub(super) fn shares_code(pieces: &[Piece]) -> bool {
    pieces.get(piece_of(0) as usize).is_some_and(|piece| piece.shared as usize > BLOCK_KIND)
}

pub(super) struct Outline<'a> {
    pub stream: &'a [u8],
    /// Where the stream starts in its file.
    pub offset: usize,
    pub version: Version,
    pub blocks: ModuleBlocks,
    pub info: BlockInfo,
    /// The module's blocks, but for its functions.
    pub shared: Vec<Extent>,
    pub functions: Vec<Code>,
    /// The bits of the operand that says where the offsets of the functions are.
    names_offset: Option<Range<u64>>,
    /// The end of the module without its summary, its hash and those offsets.
    end: usize,
}

/// The block of a function, and those that it starts with.
#[derive(Clone, Copy)]
pub(super) struct Code {
    pub extent: Extent,
    pub constants: Option<Extent>,
    pub metadata: Option<Extent>,
}

impl<'a> Outline<'a> {
    pub fn of(bytes: &'a [u8]) -> Parse<Self> {
        let range = container::stream(bytes)?;
        let stream = &bytes[range.clone()];
        let [blocks] = container::modules(stream)?[..] else {
            let error = Diagnostic::error(code::BITCODE, "this bitcode holds several modules");
            return Err(Box::new(error.help("give them as inputs to be linked")));
        };
        let mut outline = Self {
            stream,
            offset: range.start,
            version: version(stream, blocks.identification)?,
            blocks,
            info: BlockInfo::default(),
            shared: Vec::new(),
            functions: Vec::new(),
            names_offset: None,
            end: blocks.module.start,
        };
        outline.walk()?;
        Ok(outline)
    }

    fn walk(&mut self) -> Parse<()> {
        let mut module = Block::new(self.stream, self.blocks.module, &[]);
        let mut has_info = false;
        loop {
            match module.entry()? {
                Entry::End => return Ok(()),
                Entry::Record(code) => {
                    let start = module.position();
                    module.skip_operands()?;
                    match code {
                        module::NAMES_OFFSET => self.names_offset = Some(start..module.position()),
                        module::HASH => continue,
                        _ => {}
                    }
                }
                Entry::Block(extent) => match extent.id {
                    block::INFO if has_info => return Err(damaged("it defines its blocks twice")),
                    block::INFO => {
                        self.info = BlockInfo::read(self.stream, extent)?;
                        has_info = true;
                    }
                    block::FUNCTION => self.functions.push(self.code(extent)?),
                    block::NAMES | block::SUMMARY | block::FULL_SUMMARY => continue,
                    _ => self.shared.push(extent),
                },
            }
            self.end = module.position().div_ceil(8) as usize;
        }
    }

    /// Looks at the start of a function, up to its first instruction.
    fn code(&self, extent: Extent) -> Parse<Code> {
        let mut code = Code { extent, constants: None, metadata: None };
        let mut block = self.info.open(self.stream, extent);
        loop {
            match block.entry()? {
                Entry::Record(function::BLOCKS) => drop(block.skip_operands()?),
                Entry::Block(inner) if inner.id == block::CONSTANTS && code.constants.is_none() => {
                    code.constants = Some(inner);
                }
                Entry::Block(inner) if inner.id == block::METADATA && code.metadata.is_none() => {
                    code.metadata = Some(inner);
                }
                _ => return Ok(code),
            }
        }
    }

    /// [`NO_CODE`], then the code and the metadata of each function, then all else that is shared.
    pub fn pieces(&self) -> Parse<Vec<Piece>> {
        // A block is known by its name or number, which only the code of its function tells.
        let shares_code = self.takes_block_addresses()?;
        let mut pieces = Vec::with_capacity(2 * self.functions.len() + 16);
        pieces.push(self.piece(0..0));
        for code in &self.functions {
            let whole = self.piece(with_header(code.extent));
            pieces.push(if shares_code {
                whole
            } else {
                Piece { shared: BLOCK_KIND as u32, ..whole }
            });
            pieces.push(self.piece(code.metadata.map_or(0..0, with_header)));
        }
        let header = with_header(self.blocks.module).start;
        pieces
            .push(Piece { shared: BLOCK_KIND as u32, ..self.piece(header..header + BLOCK_HEADER) });
        for extent in [self.blocks.identification, self.blocks.strings] {
            pieces.push(self.piece(extent.map_or(0..0, with_header)));
        }
        let mut holes: Vec<_> =
            self.functions.iter().map(|code| with_header(code.extent)).collect();
        if let Some(bits) = self.names_offset.as_ref().filter(|bits| !bits.is_empty()) {
            let bytes = (bits.start / 8) as usize..bits.end.div_ceil(8) as usize;
            // The operand shares its first and last byte with its neighbours.
            let before = self.stream[bytes.start] & !(u8::MAX << (bits.start % 8));
            let after = self.stream[bytes.end - 1] & !(u8::MAX >> (bits.end.wrapping_neg() % 8));
            pieces.extend([before, after].map(|kind| Piece { kind, ..self.piece(0..0) }));
            holes.insert(holes.partition_point(|hole| hole.start < bytes.start), bytes);
        }
        let mut at = self.blocks.module.start;
        for hole in holes.into_iter().chain(std::iter::once(self.end..self.end)) {
            if at < hole.start {
                pieces.push(self.piece(at..hole.start));
            }
            at = at.max(hole.end);
        }
        Ok(pieces)
    }

    fn piece(&self, range: Range<usize>) -> Piece {
        let span = Span::new(self.offset + range.start, self.offset + range.end);
        Piece { span, shared: range.len() as u32, kind: 0 }
    }

    fn takes_block_addresses(&self) -> Parse<bool> {
        let shared = self.shared.iter().copied().filter(|extent| extent.id == block::CONSTANTS);
        for extent in shared.chain(self.functions.iter().filter_map(|code| code.constants)) {
            let mut block = self.info.open(self.stream, extent);
            loop {
                match block.entry()? {
                    Entry::End => break,
                    Entry::Record(constant::BLOCK_ADDRESS) => return Ok(true),
                    Entry::Record(_) => drop(block.skip_operands()?),
                    Entry::Block(_) => {}
                }
            }
        }
        Ok(false)
    }
}

fn with_header(extent: Extent) -> Range<usize> {
    extent.start - BLOCK_HEADER..extent.end
}

/// The version of LLVM that wrote a module, which must be one that clave knows.
fn version(stream: &[u8], identification: Option<Extent>) -> Parse<Version> {
    let Some(extent) = identification else { return Ok(Version::USUAL) };
    let mut block = Block::new(stream, extent, &[]);
    let mut operands = Vec::new();
    let mut version = Version::USUAL;
    while let Some(code) = block.record(&mut operands)? {
        if code == identification::PRODUCER {
            let producer = characters(&operands);
            version =
                producer.strip_prefix(b"LLVM").and_then(Version::at_start_of).unwrap_or(version);
            version.check()?;
        } else if code == identification::EPOCH && operands != [0] {
            return Err(damaged(
                "it is of another epoch than any version of LLVM that clave knows",
            ));
        }
    }
    Ok(version.max(Version::OLDEST))
}
