//! Takes a function's block apart.
//!
//! An instruction's location, debug records, attachments and name all come after it, while its
//! operation is made with them. So all records are decoded first, and sorted by instruction.

use std::collections::BTreeMap;

use clave_ir::{Name, Span, Type};

use super::super::pool::Pool;
use super::super::{Module, outline};
use crate::bitcode::codes::function::*;
use crate::bitcode::codes::{block, metadata, name};
use crate::bitcode::container::BLOCK_HEADER;
use crate::bitcode::damaged;
use crate::bitcode::numbers::CALL_HAS_FLAGS;
use crate::bitcode::operands::{Operands, characters, element, unknown};
use crate::bitcode::stream::{Block, Entry, Extent};
use crate::syntax::Parse;
use crate::syntax::spelling::quoted;

/// What the module knows of a function's block.
#[derive(Clone, Copy)]
pub(crate) struct Code {
    /// Its position among those of all functions.
    pub index: usize,
    /// See [`Extent::width`].
    pub width: u32,
    /// Which block of metadata is its own.
    pub segment: Option<usize>,
}

/// Each span is of the scan's numbers, and empty if there is no such record.
#[derive(Clone, Copy)]
pub(crate) struct Instruction {
    pub code: u32,
    pub operands: Span,
    pub location: Span,
    pub attachments: Span,
    /// Where its bundles and debug records end among all. They start where those of the one before
    /// end.
    pub extras_end: u32,
}

#[derive(Default)]
pub(crate) struct Scan {
    /// The operands of all records.
    numbers: Vec<u64>,
    pub instructions: Vec<Instruction>,
    /// The code and the operands of each bundle and debug record.
    pub extras: Vec<(u32, Span)>,
    pub block_count: usize,
    pub(super) constants: Pool,
    /// The attachments of the function itself.
    pub attachments: Span,
    /// The characters of each name, by the index of a value in the function or of a block.
    value_names: Vec<Span>,
    block_names: Vec<Span>,
}

impl Scan {
    /// Decodes the function whose block, with its header, is `piece`.
    pub fn of(piece: &[u8], code: Code, module: &Module) -> Parse<Self> {
        let extent = Extent {
            id: block::FUNCTION,
            width: code.width,
            start: BLOCK_HEADER,
            end: piece.len(),
        };
        let mut block = module.info.open(piece, extent);
        // An instruction takes about six bytes, and a number about one.
        let mut scan = Self {
            numbers: Vec::with_capacity(piece.len()),
            instructions: Vec::with_capacity(piece.len() / 6),
            ..Self::default()
        };
        let mut location = Span::default();
        let mut has_metadata = false;
        loop {
            match block.entry()? {
                Entry::Record(code) => {
                    let operands = scan.take(&mut block)?;
                    scan.record(code, operands, &mut location)?;
                }
                Entry::Block(inner) => {
                    let is_early = scan.instructions.is_empty();
                    let block = module.info.open(piece, inner);
                    match inner.id {
                        block::CONSTANTS if is_early && scan.constants.entries.is_empty() => {
                            scan.constants.read(block, module, &mut Vec::new())?;
                        }
                        block::METADATA if code.segment.is_some() && !has_metadata => {
                            has_metadata = true;
                        }
                        block::CONSTANTS | block::METADATA => {
                            return Err(damaged("a block stands among the instructions"));
                        }
                        block::NAMES => scan.names(block, module)?,
                        block::ATTACHMENTS => scan.attach(block)?,
                        _ => {}
                    }
                }
                Entry::End => break,
            }
        }
        if scan.block_count == 0 || scan.block_count > scan.instructions.len() {
            return Err(damaged("a function has another number of blocks than it says"));
        }
        Ok(scan)
    }

    #[inline]
    pub fn operands(&self, span: Span) -> Operands<'_> {
        Operands(&self.numbers[span.range()])
    }

    /// Keeps the operands of the current record.
    #[inline]
    fn take(&mut self, block: &mut Block<'_>) -> Parse<Span> {
        let start = self.numbers.len();
        block.operands(&mut self.numbers)?;
        if self.numbers.len() > u32::MAX as usize {
            return Err(damaged("a function is too large"));
        }
        Ok(Span::new(start, self.numbers.len()))
    }

    #[inline]
    fn record(&mut self, code: u32, operands: Span, location: &mut Span) -> Parse<()> {
        let stray = || damaged("a debug location or record belongs to no instruction");
        match code {
            BLOCKS => self.block_count = self.operands(operands).next()? as usize,
            BLOCK_ADDRESS_USERS => {}
            LOCATION | SAME_LOCATION => {
                if code == LOCATION {
                    *location = operands;
                }
                self.instructions.last_mut().ok_or_else(stray)?.location = *location;
            }
            BUNDLE => self.extras.push((code, operands)),
            DEBUG_VALUE..=DEBUG_DECLARE_VALUE => {
                self.extras.push((code, operands));
                self.instructions.last_mut().ok_or_else(stray)?.extras_end =
                    self.extras.len() as u32;
            }
            _ => self.instructions.push(Instruction {
                code,
                operands,
                location: Span::default(),
                attachments: Span::default(),
                extras_end: self.extras.len() as u32,
            }),
        }
        Ok(())
    }

    /// Visits the code and the operands of each record of an inner block.
    fn each_record(
        &mut self,
        mut block: Block<'_>,
        mut visit: impl FnMut(&mut Self, u32, Span) -> Parse<()>,
    ) -> Parse<()> {
        loop {
            match block.entry()? {
                Entry::End => return Ok(()),
                Entry::Block(_) => {}
                Entry::Record(code) => {
                    let operands = self.take(&mut block)?;
                    visit(self, code, operands)?;
                }
            }
        }
    }

    fn attach(&mut self, block: Block<'_>) -> Parse<()> {
        self.each_record(block, |scan, code, operands| {
            if code != metadata::ATTACHMENT {
                return Err(unknown("kind of record", code.into()));
            }
            if operands.len() % 2 == 0 {
                scan.attachments = operands;
                return Ok(());
            }
            let index = scan.operands(operands).next()?;
            let instruction = scan.instructions.get_mut(index as usize);
            instruction.ok_or_else(|| unknown("instruction", index))?.attachments =
                Span { start: operands.start + 1, ..operands };
            Ok(())
        })
    }

    fn names(&mut self, block: Block<'_>, module: &Module) -> Parse<()> {
        // Parameters count too, but their number is not known here.
        let most = self.constants.entries.len() + self.instructions.len() + (1 << 16);
        self.each_record(block, |scan, code, operands| {
            let number = scan.operands(operands).next()?;
            let (names, index) = match code {
                name::VALUE => {
                    (&mut scan.value_names, number.wrapping_sub(module.value_count() as u64))
                }
                name::BLOCK => (&mut scan.block_names, number),
                _ => return Err(unknown("kind of name", code.into())),
            };
            if index >= most as u64 {
                return Err(unknown("value or block", number));
            }
            if names.len() <= index as usize {
                names.resize(index as usize + 1, Span::default());
            }
            names[index as usize] = Span { start: operands.start + 1, ..operands };
            Ok(())
        })
    }

    /// The characters of the name of the function's nth value, which may be none.
    #[inline]
    pub fn value_name(&self, index: usize) -> &[u64] {
        self.value_names.get(index).map_or(&[], |&span| self.operands(span).0)
    }

    #[inline]
    pub fn block_name(&self, index: usize) -> &[u64] {
        self.block_names.get(index).map_or(&[], |&span| self.operands(span).0)
    }

    /// Whether `instruction` defines a value.
    pub fn has_result(&self, instruction: &Instruction, module: &Module) -> Parse<bool> {
        let operands = self.operands(instruction.operands).0;
        let at = |index: u64| element(operands, index, "operand").copied();
        let signature = match instruction.code {
            CALL => at(if at(1)? & CALL_HAS_FLAGS != 0 { 3 } else { 2 })?,
            INVOKE => at(4)?,
            CALL_BRANCH => at(at(3)?.saturating_add(4))?,
            STORE | ATOMIC_STORE | FENCE => return Ok(false),
            code => return Ok(code == CATCH_SWITCH || !is_terminator(code)),
        };
        Ok(!module.ty(signature)?.results().is_empty())
    }

    /// The name or number that text has for each block.
    fn block_labels(&self, signature: Type, module: &Module) -> Parse<Vec<Vec<u8>>> {
        let parameters = signature.parameters().len();
        let mut number = (0..parameters).filter(|&index| self.value_name(index).is_empty()).count();
        let mut value = parameters + self.constants.entries.len();
        let mut labels = Vec::new();
        for block in
            self.instructions.split_inclusive(|instruction| is_terminator(instruction.code))
        {
            match self.block_name(labels.len()) {
                [] => {
                    labels.push(number.to_string().into_bytes());
                    number += 1;
                }
                name => labels.push(quoted(&characters(name))),
            }
            for instruction in block {
                if self.has_result(instruction, module)? {
                    number += usize::from(self.value_name(value).is_empty());
                    value += 1;
                }
            }
        }
        Ok(labels)
    }
}

#[inline]
pub(super) fn is_terminator(code: u32) -> bool {
    matches!(
        code,
        RETURN
            | BRANCH
            | SWITCH
            | INDIRECT_BRANCH
            | INVOKE
            | CALL_BRANCH
            | UNREACHABLE
            | RESUME
            | CATCH_SWITCH
            | CATCH_RETURN
            | CLEANUP_RETURN
    )
}

/// The label of each block whose address is taken, by its function's value and its position.
pub(in crate::bitcode::read) fn labels(
    module: &Module,
    functions: &[outline::Code],
) -> Parse<BTreeMap<(u64, u64), Name>> {
    let mut taken: Vec<_> = module.constants.block_addresses().collect();
    for extent in functions.iter().filter_map(|function| function.constants) {
        let mut pool = Pool::default();
        pool.read(module.info.open(&module.stream, extent), module, &mut Vec::new())?;
        taken.extend(pool.block_addresses());
    }
    taken.sort_unstable();
    let mut labels = BTreeMap::new();
    for addresses in taken.chunk_by(|left, right| left.0 == right.0) {
        let global = element(&module.globals, addresses[0].0, "function")?;
        let code = global.code.ok_or_else(|| damaged("a block of a declaration is named"))?;
        let Extent { start, end, .. } = functions[code.index].extent;
        let scan = Scan::of(&module.stream[start - BLOCK_HEADER..end], code, module)?;
        let names = scan.block_labels(global.subject, module)?;
        for &address in addresses {
            labels.insert(address, Name::new(element(&names, address.1, "block")?));
        }
    }
    Ok(labels)
}
