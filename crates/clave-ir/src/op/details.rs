//! The small fields of an [`Operator`](super::Operator).

use std::num::NonZeroU8;

bitflags::bitflags! {
    /// Promises and modifiers. Which ones an opcode accepts is a column of the op table.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Flags: u32 {
        /// Poison on unsigned overflow.
        const NO_UNSIGNED_WRAP = 1;
        /// Poison on signed overflow. On `GetElementPtr` it is `nusw`.
        const NO_SIGNED_WRAP = 1 << 1;
        /// Poison if bits or a remainder are lost.
        const EXACT = 1 << 2;
        /// Poison if the operands share a set bit.
        const DISJOINT = 1 << 3;
        /// Poison if the operand is negative.
        const NON_NEGATIVE = 1 << 4;
        /// Poison if the operands' signs differ.
        const SAME_SIGN = 1 << 5;
        /// Poison if the address leaves its object. It implies `nusw`, whether or not that is set.
        const IN_BOUNDS = 1 << 6;
        /// Poison at the edge case: the smallest integer for `Abs`, and zero for the counts of
        /// zeros.
        const POISON_AT_EDGE = 1 << 7;
        /// `reassoc`.
        const REASSOCIATE = 1 << 8;
        /// `nnan`.
        const NO_NANS = 1 << 9;
        /// `ninf`.
        const NO_INFINITIES = 1 << 10;
        /// `nsz`.
        const NO_SIGNED_ZEROS = 1 << 11;
        /// `arcp`.
        const RECIPROCAL = 1 << 12;
        /// `contract`.
        const CONTRACT = 1 << 13;
        /// `afn`.
        const APPROXIMATE = 1 << 14;
        /// The access must happen as written.
        const VOLATILE = 1 << 15;
        /// The exchange may fail for no reason.
        const WEAK = 1 << 16;
        /// The callee does not touch the caller's stack.
        const TAIL = 1 << 17;
        /// The call must stay next to its return.
        const MUST_TAIL = 1 << 18;
        /// The call must not become a jump.
        const NO_TAIL = 1 << 19;
        /// The call has operand bundles.
        const BUNDLES = 1 << 20;
        /// The slot is an `inalloca` argument.
        const IN_ALLOCA = 1 << 21;
        /// The slot is a `swifterror` argument.
        const SWIFT_ERROR = 1 << 22;
        /// The landing pad runs cleanups.
        const CLEANUP = 1 << 23;
        /// The last edge of a `CatchSwitch` is where it unwinds to.
        const UNWIND_EDGE = 1 << 24;
        /// The global never changes.
        const CONSTANT = 1 << 25;
        /// The bounds of a `For` compare as unsigned.
        const UNSIGNED = 1 << 26;
        /// The debug record's operands are a `DIArgList`.
        const ARGUMENT_LIST = 1 << 27;

        /// Both promises about overflow.
        const NO_WRAP = 0b11;
        /// All the fast-math flags.
        const FAST = 0x7f << 8;
        /// The flags that only promise something, so that dropping them is always right.
        const PROMISES = 0x7fff;
    }
}

/// What a comparison asks.
///
/// The low four bits are the outcomes for which it holds: equal, greater, less, and unordered.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[expect(missing_docs, reason = "the variants are LLVM's and MLIR's own words")]
#[rustfmt::skip]
pub enum Predicate {
    False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, FloatUgt, FloatUge, FloatUlt, FloatUle, Une, True,
    Eq = 0x11, Ugt, Uge, Ult, Ule, Ne,
    Sgt = 0x22, Sge, Slt, Sle,
}

impl Predicate {
    /// The predicates on integers with their spellings, in MLIR's order.
    #[rustfmt::skip]
    pub const INT: [(Self, &str); 10] = [
        (Self::Eq, "eq"), (Self::Ne, "ne"), (Self::Slt, "slt"), (Self::Sle, "sle"), (Self::Sgt, "sgt"),
        (Self::Sge, "sge"), (Self::Ult, "ult"), (Self::Ule, "ule"), (Self::Ugt, "ugt"), (Self::Uge, "uge"),
    ];

    /// The predicates on floats with their spellings, in MLIR's order.
    #[rustfmt::skip]
    pub const FLOAT: [(Self, &str); 16] = [
        (Self::False, "false"), (Self::Oeq, "oeq"), (Self::Ogt, "ogt"), (Self::Oge, "oge"), (Self::Olt, "olt"),
        (Self::Ole, "ole"), (Self::One, "one"), (Self::Ord, "ord"), (Self::Ueq, "ueq"), (Self::FloatUgt, "ugt"),
        (Self::FloatUge, "uge"), (Self::FloatUlt, "ult"), (Self::FloatUle, "ule"), (Self::Une, "une"),
        (Self::Uno, "uno"), (Self::True, "true"),
    ];

    /// Whether it compares floats.
    pub const fn is_float(self) -> bool {
        (self as u8) < 0x10
    }

    /// Whether it orders integers as signed.
    pub const fn is_signed(self) -> bool {
        self as u8 >= 0x20
    }

    /// Whether it is `eq` or `ne` on integers.
    pub const fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether it holds for operands in this order. `None` stands for unordered floats.
    pub fn holds(self, order: Option<std::cmp::Ordering>) -> bool {
        let outcome = order.map_or(8, |order| [4, 1, 2][(order as i8 + 1) as usize]);
        self as u8 & outcome != 0
    }

    /// The predicate that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        self.sibling(self as u8 ^ if self.is_float() { 15 } else { 7 })
    }

    /// The predicate that asks the same of swapped operands.
    pub fn swapped(self) -> Self {
        let bits = self as u8;
        self.sibling(bits & !6 | (bits & 2) << 1 | (bits & 4) >> 1)
    }

    /// The word for it in both formats.
    pub fn word(self) -> &'static str {
        self.family().iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    fn family(self) -> &'static [(Self, &'static str)] {
        if self.is_float() { &Self::FLOAT } else { &Self::INT }
    }

    fn sibling(self, bits: u8) -> Self {
        self.family()
            .iter()
            .find(|entry| entry.0 as u8 == bits)
            .expect("predicates are closed under both")
            .0
    }
}

/// An alignment in bytes: a power of two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Align(NonZeroU8);

impl Align {
    /// No alignment at all.
    pub const ONE: Self = Self(NonZeroU8::MIN);

    /// The alignment of `bytes`, if that is a power of two.
    pub const fn new(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() { Some(Self::of_offset(bytes)) } else { None }
    }

    const fn of_offset(offset: u64) -> Self {
        Self(NonZeroU8::MIN.saturating_add(offset.trailing_zeros() as u8))
    }

    /// The alignment in bytes.
    pub const fn bytes(self) -> u64 {
        1 << (self.0.get() - 1)
    }

    /// What is left of this alignment `offset` bytes further on.
    pub fn at_offset(self, offset: u64) -> Self {
        self.min(Self::of_offset(offset))
    }
}

/// The ordering of an atomic operation, from the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
#[expect(missing_docs, reason = "the variants are LLVM's own words")]
pub enum AtomicOrdering {
    #[default]
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

/// Which MLIR dialect spells an opcode that several have. It never changes the meaning.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Spelling {
    /// The one in the op table, or else whichever suits the types.
    #[default]
    Default,
    /// The `index` dialect.
    Index,
    /// The `llvm` dialect.
    Llvm,
}
