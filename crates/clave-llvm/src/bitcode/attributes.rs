//! The attributes in the record of a group, in both directions.

use clave_ir::{Align, Attr, Attributes, Constant, Int, Name, Type};

use super::damaged;
use super::numbers::encode_wide;
use super::operands::{Operands, unknown};
use super::stream::from_signed;
use crate::Version;
use crate::attributes::packed::{self, Memory};
use crate::attributes::{self, Entries, Form, Kind, Packed};
use crate::parse::{packed_number, ranges_of};
use crate::syntax::Parse;
use crate::version::Feature;

/// The place of a group that is about a function as a whole. The result's is 0, and those of the
/// parameters follow that.
pub(crate) const FUNCTION_PLACE: u64 = u32::MAX as u64;

// What starts each attribute.
const FLAG: u64 = 0;
const NUMBER: u64 = 1;
const KEY: u64 = 3;
const KEY_AND_VALUE: u64 = 4;
const TYPE: u64 = 6;
const RANGE: u64 = 7;
const RANGES: u64 = 8;

/// In place of the size of a `dead_on_return`.
const NO_SIZE: u64 = u64::MAX;
/// Where the number of a `memory` says which form it has.
const MEMORY_FORM: u32 = 56;

/// The attributes at `place` that all `operands` stand for.
pub(crate) fn decode(
    mut operands: Operands<'_>,
    place: u8,
    types: &[Type],
    version: Version,
) -> Parse<Attributes> {
    let mut entries = Entries::new();
    while let Some(tag) = operands.optional() {
        if let KEY | KEY_AND_VALUE = tag {
            let key = operands.terminated()?;
            let value = if tag == KEY { Vec::new() } else { operands.terminated()? };
            attributes::set(&mut entries, attributes::string_entry(&key, &value));
            continue;
        }
        let code = operands.next()?;
        let kind = Kind::with_code(code).ok_or_else(|| unknown("attribute", code))?;
        if let Some(message) = kind.misplaced(place) {
            return Err(damaged(&message));
        }
        let value = match (tag, kind.form) {
            (FLAG, Form::Flag | Form::OptionalSize | Form::Packed(Packed::UnwindTable)) => {
                Some(Attr::UNIT)
            }
            (NUMBER, form) => decode_number(form, operands.next()?, version),
            (TYPE, Form::Type) => Some(Attr::from(*operands.index_into(types, "type")?)),
            (RANGE, Form::Range) => {
                let width = operands.width()?;
                let bound = |bound| Attr::from(&Constant::int(Type::int(width), bound));
                Some(Attr::list(&operands.range(width)?.map(bound)))
            }
            (RANGES, Form::Ranges) => decode_ranges(&mut operands)?,
            _ => None,
        };
        let Some(value) = value else {
            return Err(damaged(&format!("`{}` has an impossible value", kind.word)));
        };
        attributes::set(&mut entries, (Name::new(kind.word), value));
    }
    attributes::upgrade(&mut entries, place);
    Ok(Attributes::new(&entries))
}

fn decode_number(form: Form, number: u64, version: Version) -> Option<Attr> {
    match form {
        Form::OptionalSize if number == NO_SIZE => Some(Attr::UNIT),
        Form::Alignment if number <= 1 << 32 => Some(Attr::int(Align::new(number)?.bytes() as i64)),
        Form::Size | Form::OptionalSize if number > 0 => Some(Attr::int(number as i64)),
        Form::Packed(Packed::Memory) => Packed::Memory.spell(decode_memory(number, version)?.0),
        Form::Packed(packed) => packed.spell(number),
        _ => None,
    }
}

/// The locations that `version` does not know are a part of its other memory.
fn decode_memory(number: u64, version: Version) -> Option<Memory> {
    let memory = Memory(number & ((1 << MEMORY_FORM) - 1));
    match number >> MEMORY_FORM {
        // Here other memory has the bits that `errno` has since.
        0 => Some(memory.with(Memory::OTHER | Memory::TARGETS, memory.access(Memory::ERRNO))),
        1 if !version.has(Feature::TargetMemory) => {
            Some(memory.with(Memory::TARGETS, memory.access(Memory::OTHER)))
        }
        1 | 2 => Some(memory),
        _ => None,
    }
}

fn encode_memory(memory: u64, version: Version) -> u64 {
    if version.has(Feature::SizedDeadOnReturn) {
        2 << MEMORY_FORM | memory
    } else if version.has(Feature::TargetMemory) {
        1 << MEMORY_FORM | memory
    } else if version.has(Feature::ErrnoMemory) {
        1 << MEMORY_FORM | memory & !Memory::TARGETS
    } else {
        memory & !(Memory::OTHER | Memory::TARGETS)
    }
}

fn decode_ranges(operands: &mut Operands<'_>) -> Parse<Option<Attr>> {
    let count = operands.next()?;
    let width = operands.width()?;
    let mut ranges = Vec::new();
    for _ in 0..count {
        let [low, high] = operands.range(width)?;
        let Some(range) = low.to_i64().zip(high.to_i64()) else { return Ok(None) };
        ranges.push(range);
    }
    Ok(packed::initialized_ranges(&ranges))
}

/// Appends the operands for `attributes`, [as `version` spells them](attributes::spelled_for),
/// which may leave none. Gives the key of an attribute that bitcode cannot hold.
pub(crate) fn encode(
    attributes: Attributes,
    version: Version,
    type_number: &mut dyn FnMut(Type) -> u64,
    operands: &mut Vec<u64>,
) -> Result<(), Name> {
    for &(key, value) in attributes::spelled_for(attributes, version).entries() {
        encode_one(key, value, version, type_number, operands).ok_or(key)?;
    }
    Ok(())
}

fn encode_one(
    key: Name,
    value: Attr,
    version: Version,
    type_number: &mut dyn FnMut(Type) -> u64,
    operands: &mut Vec<u64>,
) -> Option<()> {
    if let Some(key) = key.bytes().strip_prefix(b"\"") {
        let value = value.as_name()?.bytes();
        let (tag, parts) =
            if value.is_empty() { (KEY, &[key][..]) } else { (KEY_AND_VALUE, &[key, value][..]) };
        operands.push(tag);
        for part in parts {
            operands.extend(part.iter().map(|&byte| u64::from(byte)).chain([0]));
        }
        return Some(());
    }
    let (&Kind { code, form, .. }, _) = Kind::named(key.bytes())?;
    match form {
        Form::Flag => operands.extend([FLAG, code]),
        Form::OptionalSize if value == Attr::UNIT && !version.has(Feature::SizedDeadOnReturn) => {
            operands.extend([FLAG, code]);
        }
        Form::OptionalSize if value == Attr::UNIT => operands.extend([NUMBER, code, NO_SIZE]),
        Form::Alignment | Form::Size | Form::OptionalSize => {
            operands.extend([NUMBER, code, value.as_int()? as u64]);
        }
        Form::Packed(Packed::Memory) => {
            let memory = packed_number(Packed::Memory, value)?;
            operands.extend([NUMBER, code, encode_memory(memory, version)]);
        }
        Form::Packed(packed) => operands.extend([NUMBER, code, packed_number(packed, value)?]),
        Form::Type => operands.extend([TYPE, code, type_number(value.as_type()?)]),
        Form::Range => {
            let [low, high] = value.items() else { return None };
            let low = low.as_constant()?.as_int()?;
            operands.extend([RANGE, code, low.width().into()]);
            encode_range(low, high.as_constant()?.as_int()?, operands);
        }
        Form::Ranges => {
            let ranges = ranges_of(value)?;
            operands.extend([RANGES, code, ranges.len() as u64, 64]);
            operands.extend(ranges.iter().flat_map(|&(low, high)| [low, high].map(from_signed)));
        }
    }
    Some(())
}

/// Appends the bounds of a range, without their width.
fn encode_range(low: &Int, high: &Int, operands: &mut Vec<u64>) {
    if low.width() <= 64 {
        operands.extend([low, high].iter().filter_map(|bound| bound.to_i64()).map(from_signed));
        return;
    }
    let counts = operands.len();
    operands.push(0);
    operands[counts] = encode_wide(low, operands) | encode_wide(high, operands) << 32;
}
