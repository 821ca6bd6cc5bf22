//! The versions of LLVM, and the one table of what each brought.
//!
//! Attributes and the fields of metadata name their first version in their own tables, and
//! `split::version` has the words by which a text shows its own.

use std::fmt;

use clave_ir::{Diagnostic, Flags, Opcode};

use crate::syntax::{Parse, code};

/// A major version of LLVM.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Version(pub u32);

/// Something that older versions of LLVM cannot read, or that they spell in another way.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Feature {
    /// `memory(..)`, in place of `readonly` and its kin on a function.
    MemoryAttribute,
    /// `disjoint` on `or`, and `nneg` on `zext`.
    DisjointAndNonNegative,
    /// The names of `llvm.stacksave` and `llvm.stackrestore` end in an address space.
    StackAddressSpaces,
    /// `#dbg_value`, in place of calls of `llvm.dbg.*`.
    DebugRecords,
    /// `!"expected"` before branch weights that come from a hint.
    ExpectedWeights,
    /// `nuw` and `nsw` on `trunc`, and `nneg` on `uitofp`.
    CastFlags,
    /// `nuw`, `nusw` and `inrange(..)` on `getelementptr`.
    AddressFlags,
    /// `splat (i32 1)`, in place of a list of lanes.
    Splat,
    /// `samesign` on `icmp`, and fast-math flags on `fptrunc` and `fpext`.
    SameSign,
    /// `captures(..)`, in place of `nocapture`.
    Captures,
    /// The location `errnomem`.
    ErrnoMemory,
    /// The sizes of debug types are metadata, and locations have atoms.
    SizesAsMetadata,
    /// The locations `target_mem0` and `target_mem1`.
    TargetMemory,
    /// `llvm.lifetime.*` has no size, and `llvm.masked.*` no alignment.
    ShorterIntrinsics,
    /// Fast-math flags on `uitofp` and `sitofp`.
    FastConversions,
    /// `dead_on_return` may have a size, and `memory` is packed in its third form.
    SizedDeadOnReturn,
    /// A decimal literal is rounded to its type.
    RoundedLiterals,
}

impl Feature {
    /// The first version that has the feature.
    pub const fn since(self) -> Version {
        use Feature::*;
        Version(match self {
            MemoryAttribute => 16,
            DisjointAndNonNegative | StackAddressSpaces => 18,
            DebugRecords | ExpectedWeights | CastFlags | AddressFlags => 19,
            Splat | SameSign => 20,
            Captures | ErrnoMemory | SizesAsMetadata => 21,
            TargetMemory | ShorterIntrinsics => 22,
            FastConversions | SizedDeadOnReturn | RoundedLiterals => 23,
        })
    }
}

/// The flags that an opcode has not always had.
const LATER_FLAGS: [(Opcode, Flags, Feature); 10] = [
    (Opcode::Or, Flags::DISJOINT, Feature::DisjointAndNonNegative),
    (Opcode::ZExt, Flags::NON_NEGATIVE, Feature::DisjointAndNonNegative),
    (Opcode::Trunc, Flags::NO_WRAP, Feature::CastFlags),
    (Opcode::UnsignedToFloat, Flags::NON_NEGATIVE, Feature::CastFlags),
    (Opcode::GetElementPtr, Flags::NO_WRAP, Feature::AddressFlags),
    (Opcode::IntCompare, Flags::SAME_SIGN, Feature::SameSign),
    (Opcode::FloatTrunc, Flags::FAST, Feature::SameSign),
    (Opcode::FloatExt, Flags::FAST, Feature::SameSign),
    (Opcode::UnsignedToFloat, Flags::FAST, Feature::FastConversions),
    (Opcode::SignedToFloat, Flags::FAST, Feature::FastConversions),
];

impl Version {
    /// The oldest version that clave writes for.
    pub const OLDEST: Self = Self(15);
    /// The version of a module that shows no sign of another.
    pub const USUAL: Self = Self(22);
    /// The newest version that clave reads.
    pub const NEWEST: Self = Self(23);

    /// The version that `item` is written for.
    pub(crate) fn of(item: &clave_ir::format::Printable<'_>) -> Self {
        item.version.map_or(Self::USUAL, Self)
    }

    /// Whether this version has `feature`.
    #[inline]
    pub(crate) fn has(self, feature: Feature) -> bool {
        self >= feature.since()
    }

    /// The `flags` of `opcode` that this version knows. The others only promise something.
    #[inline]
    pub(crate) fn known_flags(self, opcode: Opcode, mut flags: Flags) -> Flags {
        if flags.intersects(Flags::PROMISES) {
            for (owner, later, feature) in LATER_FLAGS {
                if owner == opcode && !self.has(feature) {
                    flags.remove(later);
                }
            }
        }
        flags
    }

    /// Refuses a version that is newer than clave.
    pub(crate) fn check(self) -> Parse<()> {
        if self <= Self::NEWEST {
            return Ok(());
        }
        let message = format!("this is from {self}, and clave reads up to {}", Self::NEWEST);
        let help = "update clave, or use an older compiler";
        Err(Box::new(Diagnostic::error(code::VERSION, message).help(help)))
    }

    /// The version whose number starts `text`, as in `22.1.2`.
    pub(crate) fn at_start_of(text: &[u8]) -> Option<Self> {
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        str::from_utf8(&text[..digits]).ok()?.parse().ok().map(Self)
    }
}

impl Default for Version {
    fn default() -> Self {
        Self::USUAL
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "LLVM {}", self.0)
    }
}
