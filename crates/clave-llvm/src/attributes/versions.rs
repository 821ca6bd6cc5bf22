//! Brings the attributes of older versions of LLVM into today's form, and back.

use clave_ir::{Attr, Attributes, Name, name, recent};

use super::packed::Memory;
use super::{Entries, FUNCTION, Kind, Packed, set};
use crate::Version;
use crate::parse::packed_number;
use crate::version::Feature;

/// What the attributes from before `memory` allow a function: first the accesses, then the
/// locations, each from the narrowest.
const OLD_ACCESSES: [(u64, &str); 3] = [(0, "readnone"), (0x555, "readonly"), (0xaaa, "writeonly")];
const OLD_LOCATIONS: [(u64, &str); 3] = [
    (Memory::ARGUMENTS, "argmemonly"),
    (Memory::INACCESSIBLE, "inaccessiblememonly"),
    (Memory::ARGUMENTS | Memory::INACCESSIBLE, "inaccessiblemem_or_argmemonly"),
];

/// Replaces the older attributes among `entries`, which stand at `place`.
#[inline]
pub(crate) fn upgrade(entries: &mut Entries, place: u8) {
    if place == FUNCTION {
        return upgrade_memory(entries);
    }
    if entries.iter().any(|entry| entry.0 == name!("nocapture")) {
        for entry in std::mem::take(entries) {
            let is_old = entry.0 == name!("nocapture");
            set(entries, if is_old { (name!("captures"), Attr::text("none")) } else { entry });
        }
    }
}

fn upgrade_memory(entries: &mut Entries) {
    let mut memory = Memory::ALL;
    entries.retain(|entry| {
        let mut old = OLD_ACCESSES.iter().chain(&OLD_LOCATIONS);
        let row = old.find(|row| row.1.as_bytes() == entry.0.bytes());
        memory &= row.map_or(Memory::ALL, |row| row.0);
        row.is_none()
    });
    if memory != Memory::ALL
        && let Some(value) = Packed::Memory.spell(memory)
    {
        set(entries, (name!("memory"), value));
    }
}

/// The attributes of a function, parameter or result, as `version` spells them.
///
/// A module of that version has newer attributes only where clave has upgraded or inferred them.
/// Those merely promise something, so they can be weakened or dropped.
#[inline]
pub(crate) fn spelled_for(attributes: Attributes, version: Version) -> Attributes {
    if version >= Version::USUAL || attributes.is_empty() {
        return attributes;
    }
    recent!((Attributes, Version) => Attributes, (attributes, version), downgrade)
}

fn downgrade((attributes, version): (Attributes, Version)) -> Attributes {
    let mut entries = Entries::new();
    for &(key, value) in attributes.entries() {
        if key == name!("memory") {
            downgrade_memory(value, version, &mut entries);
        } else if key == name!("captures") && !version.has(Feature::Captures) {
            if value == Attr::text("none") {
                entries.push((name!("nocapture"), Attr::UNIT));
            }
        } else if Kind::named(key.bytes()).is_none_or(|(kind, _)| kind.since <= version) {
            entries.push((key, value));
        }
    }
    Attributes::new(&entries)
}

fn downgrade_memory(value: Attr, version: Version, entries: &mut Entries) {
    let Some(memory) = packed_number(Packed::Memory, value).map(Memory) else { return };
    let mut unnamed = Memory::OTHER | Memory::TARGETS;
    if !version.has(Feature::ErrnoMemory) {
        unnamed |= Memory::ERRNO;
    }
    let memory = memory.with(unnamed, memory.access(unnamed));
    if version.has(Feature::MemoryAttribute) {
        entries.extend(Packed::Memory.spell(memory.0).map(|value| (name!("memory"), value)));
        return;
    }
    // `readnone` must stand alone.
    let tables = if memory.0 == 0 { &[OLD_ACCESSES][..] } else { &[OLD_ACCESSES, OLD_LOCATIONS] };
    for table in tables {
        let narrowest = table.iter().find(|row| memory.0 & !row.0 == 0);
        entries.extend(narrowest.map(|row| (Name::new(row.1), Attr::UNIT)));
    }
}
