//! The attributes that are one number in bitcode, and the one spelling that LLVM prints for each.

use clave_ir::Attr;

use crate::syntax::words::spelling;

/// How a number stands for the text of an attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Packed {
    /// A bit for each of [`ALLOCATION_KINDS`].
    AllocationKind,
    /// Two halves: the index of a size, and that of a count or [`NO_COUNT`].
    AllocationSize,
    /// Two sets of [`CAPTURES`]: what is captured otherwise, and in the low bits what by returning.
    Captures,
    /// Two bits for each mode of [`DENORMAL_MODES`]: of results and operands, then the same for
    /// `float`.
    Denormals,
    /// A set of [`FLOAT_CLASSES`].
    FloatClasses,
    /// See [`Memory`].
    Memory,
    /// Two halves: the least and the greatest scale.
    ScaleRange,
    /// [`SYNCHRONOUS`] or [`ASYNCHRONOUS`].
    UnwindTable,
}

pub(crate) const NO_COUNT: u64 = u32::MAX as u64;
pub(crate) const SYNCHRONOUS: u64 = 1;
pub(crate) const ASYNCHRONOUS: u64 = 2;

pub(crate) const ALLOCATION_KINDS: [(u64, &str); 6] = [
    (1, "alloc"),
    (2, "realloc"),
    (4, "free"),
    (8, "uninitialized"),
    (16, "zeroed"),
    (32, "aligned"),
];

pub(crate) const CAPTURES: [(u64, &str); 5] = [
    (0, "none"),
    (3, "address"),
    (1, "address_is_null"),
    (12, "provenance"),
    (4, "read_provenance"),
];

pub(crate) const DENORMAL_MODES: [(u64, &str); 4] =
    [(0, "ieee"), (1, "preservesign"), (2, "positivezero"), (3, "dynamic")];

#[rustfmt::skip]
pub(crate) const FLOAT_CLASSES: [(u64, &str); 16] = [
    (0x3ff, "all"),
    (0x003, "nan"),  (0x001, "snan"),  (0x002, "qnan"),
    (0x204, "inf"),  (0x004, "ninf"),  (0x200, "pinf"),
    (0x060, "zero"), (0x020, "nzero"), (0x040, "pzero"),
    (0x090, "sub"),  (0x010, "nsub"),  (0x080, "psub"),
    (0x108, "norm"), (0x008, "nnorm"), (0x100, "pnorm"),
];

pub(crate) const ACCESSES: [(u64, &str); 4] =
    [(0, "none"), (1, "read"), (2, "write"), (3, "readwrite")];

/// The locations that have a name, each as the bits that it has in a [`Memory`].
pub(crate) const LOCATIONS: [(u64, &str); 5] = [
    (Memory::ARGUMENTS, "argmem"),
    (Memory::INACCESSIBLE, "inaccessiblemem"),
    (Memory::ERRNO, "errnomem"),
    (0x300, "target_mem0"),
    (0xc00, "target_mem1"),
];

/// What a function may do to memory: one of [`ACCESSES`] for each location.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Memory(pub u64);

impl Memory {
    pub const ARGUMENTS: u64 = 0x003;
    pub const INACCESSIBLE: u64 = 0x00c;
    pub const ERRNO: u64 = 0x030;
    pub const OTHER: u64 = 0x0c0;
    pub const TARGETS: u64 = 0xf00;
    pub const ALL: u64 = 0xfff;

    /// The same `access` to every location.
    pub const fn everywhere(access: u64) -> Self {
        Self(access * 0x555)
    }

    /// What may be done to any of `locations`.
    pub fn access(self, locations: u64) -> u64 {
        (0..6).fold(0, |access, index| access | (self.0 & locations) >> (2 * index) & 3)
    }

    /// The same, but with `access` to `locations`.
    pub fn with(self, locations: u64, access: u64) -> Self {
        Self(self.0 & !locations | Self::everywhere(access).0 & locations)
    }

    fn text(self) -> String {
        let other = self.access(Self::OTHER);
        let mut parts = Vec::new();
        if other != 0 || self.0 == 0 {
            parts.push(spelling(&ACCESSES, other).to_owned());
        }
        for (location, word) in LOCATIONS {
            let access = self.access(location);
            if access != other {
                parts.push(format!("{word}: {}", spelling(&ACCESSES, access)));
            }
        }
        parts.join(", ")
    }
}

impl Packed {
    /// The value of the attribute that `number` stands for, if it stands for any.
    pub fn spell(self, number: u64) -> Option<Attr> {
        let high = number >> 32;
        let low = number & u64::from(u32::MAX);
        let text = match self {
            Self::AllocationKind if (1..64).contains(&number) => {
                format!("\"{}\"", covering(&ALLOCATION_KINDS, number).join(","))
            }
            Self::AllocationSize if low == NO_COUNT => high.to_string(),
            Self::AllocationSize if low != high => format!("{high},{low}"),
            Self::Captures if number < 256 => captures(number >> 4, number & 15)?,
            Self::Denormals if number < 256 => denormals(number & 15, number >> 4),
            Self::FloatClasses if (1..0x400).contains(&number) => {
                covering(&FLOAT_CLASSES, number).join(" ")
            }
            Self::Memory if number <= Memory::ALL => Memory(number).text(),
            Self::ScaleRange => format!("{high},{low}"),
            Self::UnwindTable if number == SYNCHRONOUS => "sync".to_owned(),
            Self::UnwindTable if number == ASYNCHRONOUS => return Some(Attr::UNIT),
            _ => return None,
        };
        Some(Attr::text(text))
    }
}

/// The first words of `table` that together stand for `bits`.
fn covering(table: &[(u64, &'static str)], mut bits: u64) -> Vec<&'static str> {
    let mut words = Vec::new();
    for &(set, word) in table {
        if set != 0 && bits & set == set {
            bits &= !set;
            words.push(word);
        }
    }
    words
}

fn captures(other: u64, returned: u64) -> Option<String> {
    let components = |bits: u64| match bits {
        0 => Some("none".to_owned()),
        // The greater component of each pair includes the lesser.
        _ if bits & 3 == 2 || bits & 12 == 8 => None,
        _ => Some(covering(&CAPTURES, bits).join(", ")),
    };
    Some(match other {
        _ if other == returned => components(other)?,
        0 => format!("ret: {}", components(returned)?),
        _ => format!("{}, ret: {}", components(other)?, components(returned)?),
    })
}

fn denormals(default: u64, float: u64) -> String {
    let modes = |bits: u64| {
        let output = spelling(&DENORMAL_MODES, bits & 3);
        let input = spelling(&DENORMAL_MODES, bits >> 2);
        if output == input { output.to_owned() } else { format!("{output}|{input}") }
    };
    match default {
        _ if default == float => modes(default),
        0 => format!("float: {}", modes(float)),
        _ => format!("{}, float: {}", modes(default), modes(float)),
    }
}

/// The value of `initializes`, if the `ranges` are in order, apart and not empty.
pub(crate) fn initialized_ranges(ranges: &[(i64, i64)]) -> Option<Attr> {
    let bounds = ranges.iter().flat_map(|&(low, high)| [low, high]);
    if ranges.is_empty() || !bounds.is_sorted_by(|left, right| left < right) {
        return None;
    }
    let texts: Vec<_> = ranges.iter().map(|(low, high)| format!("({low}, {high})")).collect();
    Some(Attr::text(texts.join(", ")))
}
