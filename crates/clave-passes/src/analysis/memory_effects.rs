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
    /// The C library's `errno`, which is an `int` that a module may address.
    pub errno: Effects,
    /// Globals, and whatever has escaped.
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
        Self { arguments: access, inaccessible: access, errno: access, other: access }
    }

    /// The access to memory of any kind.
    pub fn any(self) -> Effects {
        self.arguments | self.inaccessible | self.errno | self.other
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
                "errnomem" => effects.errno = access,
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
            errno: self.errno | with.errno,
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
            errno: self.errno & with.errno,
            other: self.other & with.other,
        }
    }
}

/// Writes what the parentheses of `memory(...)` hold. Older readers have no word for `errno`, so it
/// counts as other memory.
impl fmt::Display for MemoryEffects {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |access| {
            Self::WORDS.iter().find(|entry| entry.1 == access).map_or("readwrite", |entry| entry.0)
        };
        let other = self.other | self.errno;
        let mut separator = "";
        if !other.is_empty() || *self == Self::NONE {
            formatter.write_str(word(other))?;
            separator = ", ";
        }
        for (location, access) in
            [("argmem", self.arguments), ("inaccessiblemem", self.inaccessible)]
        {
            if access != other {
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
    fn errno_is_printed_as_other_memory() {
        let effects = MemoryEffects::parse("errnomem: write");
        assert_eq!([effects.errno, effects.other], [Effects::WRITE, Effects::empty()]);
        assert_eq!(effects.to_string(), "write, argmem: none, inaccessiblemem: none");
    }
}
