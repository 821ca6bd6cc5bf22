//! The intrinsics that stay calls in the IR, because they have no opcode.

use clave_ir::{Body, Call, Op, Opcode, Symbol, recent};

use super::behavior::well_known;
use super::{Behavior, Facts, MemoryEffects};

/// An LLVM intrinsic that passes know. Each variant lists the call's arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Intrinsic {
    /// `destination, source, length, volatile`, with no partial overlap.
    MemCopy,
    /// `destination, source, length, volatile`.
    MemMove,
    /// `destination, byte, length, volatile`.
    MemSet,
    /// `slot`. Older files put a size first, so take the last argument.
    LifetimeStart,
    /// `slot`, likewise.
    LifetimeEnd,
    /// `condition`.
    Assume,
    /// `value, expected`, and perhaps a probability.
    Expect,
    /// `value`.
    IsConstant,
    /// `pointer, minimum, null is unknown, dynamic`.
    ObjectSize,
    /// `scope list`.
    NoAliasScope,
    /// No arguments. Gives the stack pointer.
    StackSave,
    /// `saved stack pointer`.
    StackRestore,
    /// `list`.
    VaStart,
    /// No arguments. Stops the program.
    Trap,
    /// `left, right`. Gives the wrapping result and whether it overflowed, like the five after it.
    SignedAddWithOverflow,
    /// `left, right`.
    UnsignedAddWithOverflow,
    /// `left, right`.
    SignedSubWithOverflow,
    /// `left, right`.
    UnsignedSubWithOverflow,
    /// `left, right`.
    SignedMulWithOverflow,
    /// `left, right`.
    UnsignedMulWithOverflow,
    /// `left, right`. Clamps the result, like the three after it.
    SignedAddSaturating,
    /// `left, right`.
    UnsignedAddSaturating,
    /// `left, right`.
    SignedSubSaturating,
    /// `left, right`.
    UnsignedSubSaturating,
    /// `left, right`. Gives -1, 0 or 1.
    SignedCompare,
    /// `left, right`. Gives -1, 0 or 1.
    UnsignedCompare,
    /// `factor, factor, addend`, fused or not.
    MultiplyAdd,
    /// One whose meaning depends on the frame that it runs in, such as `llvm.localescape`.
    FrameBound,
    /// Any other. Its declaration says what it does.
    Other,
}

impl Intrinsic {
    /// The intrinsic that `op` calls, if it calls one.
    #[inline]
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        if body.opcode(op) != Opcode::Call {
            return None;
        }
        Self::named(body.as_constant(*body.operands(op).first()?)?.as_symbol()?)
    }

    /// The intrinsic that `symbol` is, if it is one.
    pub fn named(symbol: Symbol) -> Option<Self> {
        recent!(Symbol => Option<Intrinsic>, symbol, Self::parse)
    }

    fn parse(symbol: Symbol) -> Option<Self> {
        let name = symbol.external_name()?.strip_prefix(b"llvm.")?;
        let mut words = name.split(|&byte| byte == b'.');
        Some(match (words.next()?, words.next().unwrap_or_default()) {
            (b"lifetime", b"start") => Self::LifetimeStart,
            (b"lifetime", b"end") => Self::LifetimeEnd,
            (_, b"element" | b"inline") => Self::Other,
            (b"memcpy", _) => Self::MemCopy,
            (b"memmove", _) => Self::MemMove,
            (b"memset", _) => Self::MemSet,
            (b"assume", _) => Self::Assume,
            (b"expect", _) => Self::Expect,
            (b"is", b"constant") => Self::IsConstant,
            (b"objectsize", _) => Self::ObjectSize,
            (b"experimental", b"noalias") => Self::NoAliasScope,
            (b"stacksave", _) => Self::StackSave,
            (b"stackrestore", _) => Self::StackRestore,
            (b"va_start", _) => Self::VaStart,
            (b"trap", _) => Self::Trap,
            (b"sadd", b"with") => Self::SignedAddWithOverflow,
            (b"uadd", b"with") => Self::UnsignedAddWithOverflow,
            (b"ssub", b"with") => Self::SignedSubWithOverflow,
            (b"usub", b"with") => Self::UnsignedSubWithOverflow,
            (b"smul", b"with") => Self::SignedMulWithOverflow,
            (b"umul", b"with") => Self::UnsignedMulWithOverflow,
            (b"sadd", b"sat") => Self::SignedAddSaturating,
            (b"uadd", b"sat") => Self::UnsignedAddSaturating,
            (b"ssub", b"sat") => Self::SignedSubSaturating,
            (b"usub", b"sat") => Self::UnsignedSubSaturating,
            (b"scmp", _) => Self::SignedCompare,
            (b"ucmp", _) => Self::UnsignedCompare,
            (b"fmuladd", _) => Self::MultiplyAdd,
            (b"localescape" | b"icall" | b"gcroot" | b"coro" | b"call" | b"seh", _)
            | (b"experimental", b"deoptimize" | b"guard" | b"convergence")
            | (b"eh", b"sjlj" | b"return" | b"unwind") => Self::FrameBound,
            _ => Self::Other,
        })
    }

    /// Whether it starts or ends the lifetime of a stack slot.
    pub fn is_lifetime_marker(self) -> bool {
        matches!(self, Self::LifetimeStart | Self::LifetimeEnd)
    }

    /// Whether it only informs the optimizer, so that it costs nothing and may always be dropped.
    pub fn is_hint(self) -> bool {
        matches!(self, Self::LifetimeStart | Self::LifetimeEnd | Self::Assume | Self::NoAliasScope)
    }

    /// What `call` does, unless only the declaration can tell.
    pub(super) fn behavior(self, body: &Body, call: &Call<'_>) -> Option<Behavior> {
        let touching = |arguments| Some(well_known(arguments, MemoryEffects::NONE, Facts::empty()));
        let is_volatile = || {
            !call
                .arguments
                .last()
                .and_then(|&flag| body.as_int(flag))
                .is_some_and(|flag| flag.is_zero())
        };
        match self {
            Self::MemCopy | Self::MemMove | Self::MemSet if is_volatile() => {
                Some(Behavior { facts: Facts::NO_UNWIND, ..Behavior::UNKNOWN })
            }
            Self::MemCopy | Self::MemMove => touching("wr"),
            Self::MemSet => touching("w"),
            Self::LifetimeStart | Self::LifetimeEnd => touching("mm"),
            Self::Assume | Self::NoAliasScope => {
                Some(well_known("", MemoryEffects::INACCESSIBLE, Facts::empty()))
            }
            Self::StackSave | Self::StackRestore => {
                Some(well_known("", MemoryEffects::ANY, Facts::empty()))
            }
            Self::IsConstant | Self::VaStart | Self::Trap | Self::FrameBound | Self::Other => None,
            _ => Some(well_known("", MemoryEffects::NONE, Facts::SPECULATABLE)),
        }
    }
}
