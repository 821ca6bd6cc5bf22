//! The intrinsics that stay calls in the IR, because they have no opcode.

mod attributes;

use clave_ir::{Body, Call, Op, Opcode, Symbol, recent};

use super::{Behavior, Facts};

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
    /// One that builds a coroutine, and stands for code that exists only once that is split.
    Coroutine,
    /// One that works on the handle of a coroutine, from outside.
    CoroutineHandle,
    /// Any other.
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
            (b"coro", b"resume" | b"destroy" | b"done" | b"promise" | b"noop") => {
                Self::CoroutineHandle
            }
            (b"coro", _) => Self::Coroutine,
            (b"localescape" | b"icall" | b"gcroot" | b"call" | b"seh", _)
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

    /// Whether it has a meaning only in the function that it was written in.
    pub fn is_bound_to_frame(self) -> bool {
        matches!(self, Self::FrameBound | Self::Coroutine)
    }

    /// What `call`, whose callee is `symbol`, does.
    pub(super) fn behavior(self, body: &Body, call: &Call<'_>, symbol: Symbol) -> Behavior {
        let listed = attributes::of(symbol);
        let unwinding = listed.facts & Facts::NO_UNWIND;
        match self {
            Self::MemCopy | Self::MemMove | Self::MemSet if is_volatile(body, call) => {
                Behavior { facts: unwinding, ..Behavior::UNKNOWN }
            }
            // Older files put a size before the slot.
            Self::LifetimeStart | Self::LifetimeEnd => listed.with_arguments("mm"),
            // These give pointers into their arguments, and read and write the frame behind them.
            // What LLVM lists holds only after its own first steps of lowering.
            Self::CoroutineHandle => Behavior { facts: unwinding, ..Behavior::UNKNOWN },
            Self::Coroutine => Behavior {
                facts: unwinding | Facts::CONVERGENT | Facts::NO_DUPLICATE,
                ..Behavior::UNKNOWN
            },
            // Each copy may give its own answer, since none is promised.
            Self::IsConstant => Behavior { facts: listed.facts - Facts::CONVERGENT, ..listed },

            Self::Expect => Behavior { facts: listed.facts | Facts::SPECULATABLE, ..listed },
            _ => listed,
        }
    }
}

/// Whether the last argument of a transfer may be set.
fn is_volatile(body: &Body, call: &Call<'_>) -> bool {
    let flag = call.arguments.last().and_then(|&flag| body.as_int(flag));
    flag.is_none_or(|flag| !flag.is_zero())
}
