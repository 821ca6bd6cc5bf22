//! An index of a module's metadata, from which each node is decoded when it is asked for.
//!
//! Metadata that only one function uses stands in that function, and continues the numbers of the
//! module's own. Here each function's follows that of the one before, so that numbers are unique.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use clave_ir::format::in_parallel;
use clave_ir::{Name, Span, Symbol};
use rustc_hash::FxHashSet;

use super::Module;
use super::constants::Constants;
use super::pool::Pooled;
use crate::bitcode::codes::metadata::*;
use crate::bitcode::operands::{Operands, characters, unknown};
use crate::bitcode::stream::{Abbreviation, Block, BlockInfo, Cursor, Entry, Extent};
use crate::bitcode::{damaged, layouts};
use crate::metadata::{Kind, Named, Node, Operand, Records, Shape};
use crate::syntax::Parse;
use crate::syntax::spelling::metadata_name;
use crate::tables::Remembered;

/// Fewer bytes than this are not worth a thread.
const SMALLEST_PART: usize = 1 << 17;

/// What a number stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum What {
    String,
    /// A constant, or a value of a function.
    Value,
    /// The values of a `DIArgList`.
    Arguments,
    Node(Shape),
}

#[derive(Clone, Copy)]
struct Slot {
    what: What,
    /// Where a string starts in bytes, or a record in bits.
    position: u64,
    /// The length of a string, or the index of a record's segment.
    detail: u32,
}

/// One block of metadata.
struct Segment {
    extent: Extent,
    /// The module's, for one of its own blocks.
    numbering: Numbering,
    /// The numbers that it defines.
    first: u32,
    count: u32,
    abbreviations: Vec<Abbreviation>,
    /// For each of those numbers, once any is asked for.
    contents: OnceLock<Box<[Remembered]>>,
}

/// Turns the numbers in the records of one function into those of the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Numbering {
    /// How many numbers the module has of its own.
    shared: u32,
    first: u32,
    count: u32,
}

impl Numbering {
    #[inline]
    pub fn number(self, written: u64) -> Parse<u32> {
        match written.checked_sub(self.shared.into()) {
            None => Ok(written as u32),
            Some(index) if index < self.count.into() => Ok(self.first + index as u32),
            Some(_) => Err(unknown("metadata", written)),
        }
    }
}

#[derive(Default)]
pub(super) struct Nodes {
    slots: Vec<Slot>,
    segments: Vec<Segment>,
    /// The numbering outside all functions.
    pub shared: Numbering,
    /// The records that define no number, such as those of named metadata.
    pub others: Vec<(u32, Box<[u64]>)>,
}

impl Nodes {
    /// Indexes the blocks at `extents`, of which the first `shared` are the module's own.
    pub fn index(
        stream: &[u8],
        info: &BlockInfo,
        extents: &[Extent],
        shared: usize,
        threads: usize,
    ) -> Parse<Self> {
        let parts = in_parallel(parts(extents, threads), |part| {
            let mut nodes = Self::default();
            for index in part {
                nodes.add(info.open(stream, extents[index]), extents[index], index, stream)?;
            }
            Parse::Ok(nodes)
        });
        let mut parts = parts.into_iter();
        let mut nodes = parts.next().unwrap_or_else(|| Ok(Self::default()))?;
        for part in parts {
            let part = part?;
            nodes.slots.extend(part.slots);
            nodes.segments.extend(part.segments);
            nodes.others.extend(part.others);
        }
        if nodes.slots.len() > i32::MAX as usize {
            return Err(damaged("it has more metadata than can be numbered"));
        }
        nodes.shared.shared = nodes.segments[..shared].iter().map(|segment| segment.count).sum();
        let mut first = 0;
        for (index, segment) in nodes.segments.iter_mut().enumerate() {
            let count = if index < shared { 0 } else { segment.count };
            segment.numbering = Numbering { first, count, ..nodes.shared };
            segment.first = first;
            first += segment.count;
        }
        Ok(nodes)
    }

    fn add(
        &mut self,
        mut block: Block<'_>,
        extent: Extent,
        index: usize,
        stream: &[u8],
    ) -> Parse<()> {
        let first = self.slots.len();
        loop {
            let code = match block.entry()? {
                Entry::End => break,
                Entry::Block(_) => continue,
                Entry::Record(code) => code,
            };
            if let STRINGS | NAME | NAMED_NODE | SYMBOL_ATTACHMENT = code {
                let mut operands = Vec::new();
                block.operands(&mut operands)?;
                if code == STRINGS {
                    self.add_strings(Operands(&operands), &block, stream)?;
                } else {
                    self.others.push((code, operands.into()));
                }
                continue;
            }
            let header = block.skip_operands()?;
            let what = match (code, layouts::kind_of(code)) {
                (_, Some(kind @ Kind::Tuple)) => {
                    What::Node(Shape { kind, distinct: code == DISTINCT_TUPLE })
                }
                (_, Some(kind)) => What::Node(Shape { kind, distinct: header & 1 == 1 }),
                (VALUE, _) => What::Value,
                (ARGUMENT_LIST, _) => What::Arguments,
                (INDEX_OFFSET | INDEX, _) => continue,
                _ => return Err(unknown("kind of metadata", code.into())),
            };
            self.slots.push(Slot { what, position: block.entry_start, detail: index as u32 });
        }
        self.segments.push(Segment {
            extent,
            numbering: Numbering::default(),
            first: 0,
            count: (self.slots.len() - first) as u32,
            abbreviations: block.abbreviations.into_owned(),
            contents: OnceLock::new(),
        });
        Ok(())
    }

    fn add_strings(
        &mut self,
        mut operands: Operands<'_>,
        block: &Block<'_>,
        stream: &[u8],
    ) -> Parse<()> {
        let overrun = || damaged("a string of its metadata lies outside their table");
        let count = operands.next()?;
        let offset = operands.next()?;
        let lengths = stream[block.blob.clone()].get(..offset as usize).ok_or_else(overrun)?;
        let mut lengths = Cursor::new(lengths, 0);
        let mut position = block.blob.start as u64 + offset;
        for _ in 0..count {
            let length = lengths.variable(6);
            if !lengths.is_sound() || length > block.blob.end as u64 - position {
                return Err(overrun());
            }
            self.slots.push(Slot { what: What::String, position, detail: length as u32 });
            position += length;
        }
        Ok(())
    }

    /// The numbering in the function whose metadata is the segment at `index`.
    pub fn numbering(&self, index: Option<usize>) -> Numbering {
        index.map_or(self.shared, |index| self.segments[index].numbering)
    }

    /// What a number that a [`Numbering`] gave stands for.
    #[inline]
    pub fn what(&self, number: u32) -> What {
        self.slots[number as usize].what
    }
}

/// Divides `extents` into runs of about equal size.
fn parts(extents: &[Extent], threads: usize) -> Vec<std::ops::Range<usize>> {
    let total: usize = extents.iter().map(|extent| extent.end - extent.start).sum();
    let share = total.div_ceil(threads.max(1)).max(SMALLEST_PART);
    let mut parts = Vec::new();
    let mut start = 0;
    let mut size = 0;
    for (index, extent) in extents.iter().enumerate() {
        size += extent.end - extent.start;
        if size >= share || index + 1 == extents.len() {
            parts.push(start..index + 1);
            start = index + 1;
            size = 0;
        }
    }
    parts
}

impl Module {
    /// Reads the record that defines `number`, which is no string, and gives its code.
    #[inline]
    pub(super) fn metadata_record(&self, number: u32, operands: &mut Vec<u64>) -> Parse<u32> {
        let slot = self.nodes.slots[number as usize];
        let segment = &self.nodes.segments[slot.detail as usize];
        let mut block = Block::new(&self.stream, segment.extent, &segment.abbreviations);
        block.seek(slot.position);
        block.record(operands)?.ok_or_else(|| unknown("metadata", number.into()))
    }

    /// The type and the number of the value that the metadata `number` is.
    #[inline]
    pub(super) fn metadata_value(&self, number: u32) -> Parse<(clave_ir::Type, u64)> {
        with_room(|operands| match (self.metadata_record(number, operands)?, &operands[..]) {
            (VALUE, &[ty, value]) => Ok((self.value_type(ty)?, value)),
            _ => Err(unknown("value as metadata", number.into())),
        })
    }

    /// The metadata `number` as an operand of a node.
    #[inline]
    pub(super) fn operand(&self, number: u32) -> Parse<Operand<'_>> {
        let Slot { what, position, detail } = self.nodes.slots[number as usize];
        match what {
            What::Node(_) => Ok(Operand::Node(number)),
            What::String => {
                let bytes = &self.stream[position as usize..][..detail as usize];
                Ok(Operand::String(Cow::Borrowed(bytes)))
            }
            What::Value => {
                let (_, value) = self.metadata_value(number)?;
                Ok(Operand::Constant(Box::new(Constants::new(self).get(value)?)))
            }
            What::Arguments => Err(damaged("a list of arguments stands outside a debug record")),
        }
    }

    /// The number of the node that a record of `numbering` writes as `written`.
    #[inline]
    pub(super) fn node_number(&self, numbering: Numbering, written: u64) -> Parse<u32> {
        let number = numbering.number(written)?;
        match self.nodes.what(number) {
            What::Node(_) => Ok(number),
            _ => Err(unknown("node", written)),
        }
    }

    fn decode(&self, number: u32) -> Option<Node<'_>> {
        let slot = self.nodes.slots.get(number as usize)?;
        let What::Node(_) = slot.what else { return None };
        let numbering = self.nodes.segments[slot.detail as usize].numbering;
        with_room(|operands| {
            let code = self.metadata_record(number, operands).ok()?;
            let resolve = |written| self.operand(numbering.number(written).ok()?).ok();
            layouts::decode(code, operands, resolve)
        })
    }

    /// The named metadata.
    pub(super) fn named_metadata(&self) -> Parse<Vec<Named>> {
        let mut named = Vec::new();
        let mut name = None;
        for (code, operands) in &self.nodes.others {
            if *code == NAME && !operands.is_empty() {
                name = Some(Name::new(metadata_name(&characters(operands))));
            } else if *code == NAMED_NODE {
                let name = name.take().ok_or_else(|| damaged("named metadata has no name"))?;
                let node =
                    |&written| self.node_number(self.nodes.shared, written).map(Operand::Node);
                let operands = operands.iter().map(node).collect::<Parse<_>>()?;
                named.push(Named { name, operands, span: Span::default() });
            }
        }
        Ok(named)
    }

    /// The symbols that nodes mention. Those that only instructions use as metadata do not count.
    pub(super) fn mentioned_symbols(&self) -> Vec<Symbol> {
        let mut mentioned = Vec::new();
        let shared = self.symbolic_values(0..self.nodes.shared.shared);
        for segment in &self.nodes.segments {
            let numbering = segment.numbering;
            let own = self.symbolic_values(numbering.first..numbering.first + numbering.count);
            if shared.is_empty() && own.is_empty() {
                continue;
            }
            let is_symbolic = |written: &u64| {
                let number = numbering.number(written.wrapping_sub(1));
                number.is_ok_and(|number| shared.contains(&number) || own.contains(&number))
            };
            let mut operands = Vec::new();
            for number in segment.first..segment.first + segment.count {
                let What::Node(Shape { kind, .. }) = self.nodes.what(number) else { continue };
                if matches!(kind, Kind::Location | Kind::LocalVariable | Kind::LexicalBlock)
                    || self.metadata_record(number, &mut operands).is_err()
                    || !operands.iter().any(is_symbolic)
                {
                    continue;
                }
                for operand in self.decode(number).map(|node| node.operands).unwrap_or_default() {
                    if let Operand::Constant(constant) = operand {
                        mentioned.extend(constant.symbols());
                    }
                }
            }
        }
        mentioned
    }

    /// Those of `numbers` that are constants of the module and may hold a symbol.
    fn symbolic_values(&self, numbers: std::ops::Range<u32>) -> FxHashSet<u32> {
        let may_be_symbolic = |(_, value): (_, u64)| match value
            .checked_sub(self.addresses.len() as u64)
        {
            Some(index) => {
                matches!(self.constants.entries.get(index as usize), Some(Pooled::Composite { .. }))
            }
            None => true,
        };
        let values = numbers.filter(|&number| self.nodes.what(number) == What::Value);
        values.filter(|&number| self.metadata_value(number).is_ok_and(may_be_symbolic)).collect()
    }
}

/// Runs `work` with a list for the operands of a record, which is seldom a new one.
#[inline]
fn with_room<T>(work: impl FnOnce(&mut Vec<u64>) -> T) -> T {
    thread_local! {
        static SPARE: std::cell::RefCell<Vec<Vec<u64>>> = const { std::cell::RefCell::new(Vec::new()) };
    }
    let mut operands = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    let result = work(&mut operands);
    SPARE.with_borrow_mut(|spare| spare.push(operands));
    result
}

impl Records for Arc<Module> {
    fn numbers_of(&self, kind: Kind) -> Vec<u32> {
        let is_wanted = |&number: &u32| self.shape(number).is_some_and(|shape| shape.kind == kind);
        (0..self.nodes.slots.len() as u32).filter(is_wanted).collect()
    }

    #[inline]
    fn shape(&self, number: u32) -> Option<Shape> {
        match self.nodes.slots.get(number as usize)?.what {
            What::Node(shape) => Some(shape),
            _ => None,
        }
    }

    fn node(&self, number: u32) -> Option<Node<'_>> {
        self.decode(number)
    }

    fn remembered(&self, number: u32) -> &Remembered {
        let segment = &self.nodes.segments[self.nodes.slots[number as usize].detail as usize];
        let empty = || (0..segment.count).map(|_| Remembered::new()).collect();
        &segment.contents.get_or_init(empty)[(number - segment.first) as usize]
    }
}
