//! LLVM's `memory(...)` attribute, parsed.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use clave_ir::Effects;

/// The memory that a function may touch. Each field holds at most [`Effects::READ`] and
/// [`Effects::WRITE`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MemoryEffects {
    /// Through its pointer arguments.
    pub arguments: Effects,
    /// What the module cannot address, such as the allocator's state.
    pub inaccessible: Effects,
    /// Globals, `errno`, and whatever has escaped.
    pub other: Effects,
}

impl MemoryEffects {
    /// Reading and writing.
    pub const READ_WRITE: Effects = Effects::READ.union(Effects::WRITE);
    /// No memory.
    pub const NONE: Self = Self::everywhere(Effects::empty());
    /// All memory, in every way.
    pub const ANY: Self = Self::everywhere(Self::READ_WRITE);
    /// Only what the arguments point to.
    pub const ARGUMENTS: Self = Self { arguments: Self::READ_WRITE, ..Self::NONE };
    /// Only what the module cannot address.
    pub const INACCESSIBLE: Self = Self { inaccessible: Self::READ_WRITE, ..Self::NONE };

    const WORDS: [(&str, Effects); 4] = [
        ("none", Effects::empty()),
        ("read", Effects::READ),
        ("write", Effects::WRITE),
        ("readwrite", Self::READ_WRITE),
    ];

    /// The same access to all memory.
    pub const fn everywhere(access: Effects) -> Self {
        Self { arguments: access, inaccessible: access, other: access }
    }

    /// The access to memory of any kind.
    pub fn any(self) -> Effects {
        self.arguments | self.inaccessible | self.other
    }

    /// Reads what the parentheses of `memory(...)` hold. A location with no field of its own widens
    /// `other`.
    pub fn parse(text: &str) -> Self {
        let mut effects = Self::NONE;
        for part in text.split(',') {
            let (location, word) = part.split_once(':').unwrap_or(("", part));
            let access = Self::WORDS
                .iter()
                .find(|entry| entry.0 == word.trim())
                .map_or(Self::READ_WRITE, |entry| entry.1);
            match location.trim() {
                "" => effects = effects | Self::everywhere(access),
                "argmem" => effects.arguments = access,
                "inaccessiblemem" => effects.inaccessible = access,
                _ => effects.other |= access,
            }
        }
        effects
    }
}

/// What either allows.
impl BitOr for MemoryEffects {
    type Output = Self;

    fn bitor(self, with: Self) -> Self {
        Self {
            arguments: self.arguments | with.arguments,
            inaccessible: self.inaccessible | with.inaccessible,
            other: self.other | with.other,
        }
    }
}

/// What both allow.
impl BitAnd for MemoryEffects {
    type Output = Self;

    fn bitand(self, with: Self) -> Self {
        Self {
            arguments: self.arguments & with.arguments,
            inaccessible: self.inaccessible & with.inaccessible,
            other: self.other & with.other,
        }
    }
}

/// Writes what the parentheses of `memory(...)` hold.
impl fmt::Display for MemoryEffects {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |access| {
            Self::WORDS.iter().find(|entry| entry.1 == access).map_or("readwrite", |entry| entry.0)
        };
        let mut separator = "";
        if !self.other.is_empty() || *self == Self::NONE {
            formatter.write_str(word(self.other))?;
            separator = ", ";
        }
        for (location, access) in
            [("argmem", self.arguments), ("inaccessiblemem", self.inaccessible)]
        {
            if access != self.other {
                write!(formatter, "{separator}{location}: {}", word(access))?;
                separator = ", ";
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printing_inverts_parsing() {
        for text in [
            "none",
            "read",
            "argmem: write",
            "readwrite, argmem: none",
            "argmem: read, inaccessiblemem: write",
        ] {
            assert_eq!(MemoryEffects::parse(text).to_string(), text);
        }
    }

    #[test]
    fn errno_is_other_memory() {
        assert_eq!(MemoryEffects::parse("errnomem: write").other, Effects::WRITE);
        assert_eq!(MemoryEffects::parse("read, errnomem: none").other, Effects::READ);
    }
}
