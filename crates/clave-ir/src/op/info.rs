//! The columns of the op table.

use super::Flags;

/// What is known about every operation with one opcode.
#[derive(Clone, Copy, Debug)]
pub struct OpInfo {
    /// LLVM's word for it. One that starts with `llvm.` is an intrinsic, which is printed as a
    /// call. Empty if there is none, and the operation must be lowered first.
    pub llvm: &'static str,
    /// MLIR's name for it, outside the `index` and `llvm` dialects. Empty if there is none.
    pub mlir: &'static str,
    /// The rule for its operands and results.
    pub shape: Shape,
    /// The flags that it accepts.
    pub flags: Flags,
    /// What it may do besides computing its results.
    pub effects: Effects,
    /// Its structural and algebraic properties.
    pub traits: Traits,
}

impl OpInfo {
    /// A row with no spelling, effect or trait, to fill in.
    pub const PURE: Self = Self {
        llvm: "",
        mlir: "",
        shape: Shape::Special,
        flags: Flags::empty(),
        effects: Effects::empty(),
        traits: Traits::empty(),
    };

    /// What must be assumed of an operation that nothing defines.
    pub const UNKNOWN: Self =
        Self { effects: Effects::WORST, traits: Traits::UNKNOWN, ..Self::PURE };
}

/// The rule for a regular operation's operands and results. Each also applies lane by lane.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shape {
    /// This many integers of one type give another.
    Int(u8),
    /// This many floats of one type give another.
    Float(u8),
    /// Two values of one type give a boolean.
    Compare,
    /// One value gives a value of another type.
    Cast,
    /// The opcode has a rule of its own.
    Special,
}

bitflags::bitflags! {
    /// What an operation may do besides computing its results.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Effects: u8 {
        /// It may read memory.
        const READ = 1;
        /// It may write or free memory, or be observed in any other way.
        const WRITE = 1 << 1;
        /// Each execution gives a distinct result. It can go if unused, but never be merged or
        /// moved.
        const ALLOCATE = 1 << 2;
        /// It may unwind.
        const UNWIND = 1 << 3;
        /// It may never finish.
        const DIVERGE = 1 << 4;
        /// It is undefined for some operands, so it must not run where it would not have.
        const UNDEFINED = 1 << 5;

        /// The effects that keep an unused operation.
        const OBSERVABLE = Self::WRITE.bits() | Self::UNWIND.bits() | Self::DIVERGE.bits();
        /// Every effect.
        const WORST = 0x3f;
    }
}

bitflags::bitflags! {
    /// Structural and algebraic properties of an opcode.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Traits: u32 {
        /// Its two operands can be swapped.
        const COMMUTATIVE = 1;
        /// `(a ∘ b) ∘ c` is `a ∘ (b ∘ c)`.
        const ASSOCIATIVE = 1 << 1;
        /// `a ∘ a` is `a`.
        const IDEMPOTENT = 1 << 2;
        /// It ends a block.
        const TERMINATOR = 1 << 3;
        /// It is a terminator that only picks an edge. Its edges can be split and redirected.
        const BRANCH = 1 << 4;
        /// Its first operand is a callee, and its subject the signature. See [`Call`](crate::Call).
        const CALL = 1 << 5;
        /// It receives an exception, and must come first in its block.
        const PAD = 1 << 6;
        /// Its result is its one operand, a constant.
        const CONSTANT = 1 << 7;
        /// It defines a function: its subject is the signature, and its region the code.
        const FUNCTION = 1 << 8;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 9;
        /// Its regions run as part of it, in order, so it also has the effects of what they hold.
        const STRUCTURED = 1 << 10;
        /// A region may run many times.
        const LOOP = 1 << 11;
        /// Its regions are unordered: they need no terminator, and a use may precede its
        /// definition.
        const GRAPH = 1 << 12;
        /// It stands only attached to another operation.
        const DECORATION = 1 << 13;
        /// A decoration that follows its operands when they are replaced, but does not keep them
        /// alive.
        const WEAK = 1 << 14;
        /// A decoration of the point before its host. It stays at that point when the host moves or
        /// goes.
        const POSITIONAL = 1 << 15;
        /// Nothing defines it. It may be a terminator, and its regions may be of any kind.
        const UNKNOWN = 1 << 16;
        /// It must not be duplicated or merged with another.
        const UNIQUE = 1 << 17;
        /// It relies on which values are the parameters of its function, which is thus not inlined.
        const SCOPED = 1 << 18;
    }
}
