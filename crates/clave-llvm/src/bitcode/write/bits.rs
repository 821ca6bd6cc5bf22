//! Turns [records](Records) into bits, once the numbers of all that they need are known.

use std::sync::LazyLock;

use super::WIDTH;
use super::records::{Records, Word};
use crate::bitcode::codes::{block, block_info, constant, function, name};
use crate::bitcode::stream::{
    Abbreviation, Encoding, FIRST_ABBREVIATION, Tail, Writer, from_signed,
};
use crate::metadata::Location;

const BYTES: Tail = Tail::Array(Encoding::Fixed(8));
const NUMBERS: Tail = Tail::Array(Encoding::Variable(6));

/// The commonest records, each with its block, its code, the size of the chunks of each operand,
/// and its tail. Any numbers fit.
const ABBREVIATED: [(u32, u32, &[u8], Tail); 27] = [
    (block::FUNCTION, function::LOAD, &[6, 6, 4, 2], Tail::None),
    (block::FUNCTION, function::STORE, &[6, 6, 4, 2], Tail::None),
    (block::FUNCTION, function::ALLOCA, &[6, 6, 14, 8, 2], Tail::None),
    (block::FUNCTION, function::BRANCH, &[7], Tail::None),
    (block::FUNCTION, function::BRANCH, &[7, 7, 3], Tail::None),
    (block::FUNCTION, function::BINARY, &[6, 6, 5], Tail::None),
    (block::FUNCTION, function::BINARY, &[6, 6, 5, 3], Tail::None),
    (block::FUNCTION, function::CAST, &[4, 6, 5], Tail::None),
    (block::FUNCTION, function::COMPARE, &[4, 6, 7], Tail::None),
    (block::FUNCTION, function::ELEMENT_ADDRESS, &[4, 6], NUMBERS),
    (block::FUNCTION, function::PHI, &[6], NUMBERS),
    (block::FUNCTION, function::CALL, &[6, 17, 8, 8], NUMBERS),
    (block::FUNCTION, function::SAME_LOCATION, &[], Tail::None),
    (block::FUNCTION, function::LOCATION, &[10, 7, 10, 6, 2], Tail::None),
    (block::FUNCTION, function::LOCATION, &[10, 7, 10, 6, 2, 6, 3], Tail::None),
    (block::FUNCTION, function::DEBUG_DECLARE, &[10, 10, 10, 10], Tail::None),
    (block::FUNCTION, function::DEBUG_VALUE, &[10, 10, 10, 10], Tail::None),
    (block::FUNCTION, function::DEBUG_PLAIN_VALUE, &[10, 10, 10, 6], Tail::None),
    (block::CONSTANTS, constant::TYPE, &[6], Tail::None),
    (block::CONSTANTS, constant::ZERO, &[], Tail::None),
    (block::CONSTANTS, constant::INTEGER, &[8], Tail::None),
    (block::CONSTANTS, constant::STRING, &[], BYTES),
    (block::CONSTANTS, constant::AGGREGATE, &[], Tail::Array(Encoding::Variable(8))),
    (block::CONSTANTS, constant::DATA, &[], Tail::Array(Encoding::Variable(9))),
    (block::NAMES, name::VALUE, &[8], BYTES),
    (block::NAMES, name::BLOCK, &[6], BYTES),
    (block::ATTACHMENTS, crate::bitcode::codes::metadata::ATTACHMENT, &[8, 3, 8], Tail::None),
];

/// The abbreviations of one kind of block.
#[derive(Default)]
struct Inherited {
    all: Vec<Abbreviation>,
    /// The indices of those for each code.
    by_code: Vec<Vec<usize>>,
}

fn inherited(block: u32) -> &'static Inherited {
    static BLOCKS: LazyLock<[Inherited; block::COUNT]> = LazyLock::new(|| {
        let mut blocks: [Inherited; block::COUNT] = Default::default();
        for (block, code, chunks, tail) in ABBREVIATED {
            let Inherited { all, by_code } = &mut blocks[block as usize];
            let operands: Vec<_> = chunks.iter().copied().map(Encoding::Variable).collect();
            by_code.resize(by_code.len().max(code as usize + 1), Vec::new());
            by_code[code as usize].push(all.len());
            all.push(Abbreviation::new(code, &operands, tail));
        }
        blocks
    });
    &BLOCKS[block as usize]
}

/// Writes the block that gives the other blocks their abbreviations.
pub(super) fn write_abbreviations(writer: &mut Writer) {
    writer.enter(block::INFO, 2);
    for block in (0..block::COUNT as u32).filter(|&block| !inherited(block).all.is_empty()) {
        writer.record(block_info::SUBJECT, &[block.into()]);
        for abbreviation in &inherited(block).all {
            writer.define(abbreviation);
        }
    }
    writer.exit();
}

/// The numbers that some records lack.
pub(super) struct Numbers<'a> {
    /// The number of each need.
    pub needs: &'a [u32],
    /// The absolute number of the first local value.
    pub first_local: u32,
    /// Each location that is a node, over the numbers of its metadata.
    pub locations: &'a [Option<Location>],
}

/// The entries of a block of kind `id`, from these `words` of `records`.
pub(super) fn block_entries(
    id: u32,
    records: &Records,
    words: &[u32],
    numbers: &Numbers<'_>,
) -> Vec<u8> {
    let mut writer = Writer::inside(WIDTH, inherited(id).all.len());
    writer.reserve(words.len() + words.len() / 2);
    let mut abbreviations = inherited(id);
    let mut operands = Vec::<u64>::with_capacity(64);
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        let (kind, payload) = Word::split(word);
        let need = || numbers.needs[payload as usize];
        let mut next = || words.next().unwrap_or(0);
        match kind {
            Word::Number => operands.push(payload.into()),
            Word::Wide => operands.push(u64::from(next()) | u64::from(next()) << 32),
            Word::Local => operands.push((numbers.first_local + payload).into()),
            Word::Need => operands.push(need().into()),
            Word::NeedPlusOne => operands.push((need() + 1).into()),
            Word::Distance => {
                operands.push((numbers.first_local + next()).wrapping_sub(need()).into())
            }
            Word::SignedDistance => {
                operands.push(from_signed((numbers.first_local + next() - need()).into()));
            }
            Word::String => {
                operands.extend(records.strings[payload as usize].iter().copied().map(u64::from));
            }
            Word::End => record(&mut writer, abbreviations, payload, &mut operands),
            Word::Location => {
                location_operands(numbers.locations[payload as usize], &mut operands);
                record(&mut writer, abbreviations, function::LOCATION, &mut operands);
            }
            Word::Enter => {
                abbreviations = inherited(payload);
                writer.enter_inheriting(payload, WIDTH, abbreviations.all.len());
            }
            Word::Exit => {
                abbreviations = inherited(id);
                writer.exit();
            }
        }
    }
    writer.finish_block()
}

/// Writes a record, and clears its `operands`.
#[inline(always)]
fn record(writer: &mut Writer, abbreviations: &Inherited, code: u32, operands: &mut Vec<u64>) {
    let fits = |&&index: &&usize| match &abbreviations.all[index] {
        Abbreviation { operands: singles, tail: Tail::None, .. } => singles.len() == operands.len(),
        Abbreviation { operands: singles, .. } => singles.len() <= operands.len(),
    };
    match abbreviations.by_code.get(code as usize).and_then(|indices| indices.iter().find(fits)) {
        Some(&index) => {
            writer.abbreviated(
                FIRST_ABBREVIATION + index as u64,
                &abbreviations.all[index],
                operands,
            );
        }
        None => writer.record(code, operands),
    }
    operands.clear();
}

/// A node that is no location becomes one with no scope, which is none.
fn location_operands(location: Option<Location>, operands: &mut Vec<u64>) {
    let Some(location) = location else { return operands.extend([0; 5]) };
    let call = location.inlined_at.map_or(0, |call| call + 1);
    let fields = [location.line, location.column.into(), location.scope + 1, call];
    operands.extend(fields.map(u64::from));
    operands.push(location.is_implicit.into());
    if location.has_atom() {
        operands.extend([location.atom_group, location.atom_rank.into()]);
    }
}
