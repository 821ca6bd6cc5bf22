//! The identity of functions and globals.

use std::fmt;

use super::{Name, Store};

static SYMBOLS: Store<(Name, u64)> = Store::new();

/// Identifies a function or global in a way that survives renumbering.
///
/// An externally visible symbol is its name. One that is local to its file is the stem of its name
/// (`.str` for `.str.17`) and a tag, which its format derives from the content and the file. The
/// name to print for a symbol is therefore known only to the file's
/// [`Tables`](crate::format::Tables).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// The externally visible symbol called `name`.
    pub fn external(name: Name) -> Self {
        Self::tagged(name, 0)
    }

    /// The symbol with this stem and tag. The tag 0 is that of external symbols.
    pub fn tagged(stem: Name, tag: u64) -> Self {
        Self(SYMBOLS.intern((stem, tag), |stored| *stored == (stem, tag), || (stem, tag)))
    }

    /// How many symbols this process has made.
    pub fn count() -> usize {
        SYMBOLS.values.count()
    }

    /// The name of an external symbol, or the stem of a local one.
    pub fn stem(self) -> Name {
        SYMBOLS.get(self.0).0
    }

    /// What tells this symbol from others with its stem. It is the same in every run.
    pub fn tag(self) -> u64 {
        SYMBOLS.get(self.0).1
    }

    /// The name, if the symbol is externally visible. Library functions and intrinsics are
    /// recognized by it.
    pub fn external_name(self) -> Option<&'static [u8]> {
        let &(name, tag) = SYMBOLS.get(self.0);
        (tag == 0).then(|| name.bytes())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tag() {
            0 => write!(formatter, "@{}", self.stem()),
            tag => write!(formatter, "@{}#{tag:x}", self.stem()),
        }
    }
}
