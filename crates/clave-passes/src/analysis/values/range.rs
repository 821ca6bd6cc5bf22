//! Intervals of integers, which may wrap around.

use clave_ir::{Attr, Body, Definition, Editor, Flags, Opcode, Predicate, Value, name};

use super::{Bits, KnownBits, promise};
use crate::analysis::{Intrinsic, has_opaque_edges};

/// How many operations and block arguments are looked through.
const DEPTH: u32 = 3;
/// The most edges over which a block argument is examined.
const MOST_EDGES: usize = 6;

/// The integers from `start` to `start + span`, both included. It is never empty.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    /// The first member.
    pub start: Bits,
    /// One less than the number of members.
    pub span: Bits,
}

impl Range {
    /// The range from `first` up to `last`.
    pub fn between(first: Bits, last: Bits) -> Self {
        Self { start: first, span: last - first }
    }

    /// The integers `x` for which `x predicate bound` holds, unless there are none.
    pub fn satisfying(predicate: Predicate, bound: Bits) -> Option<Self> {
        let least = if predicate.is_signed() {
            Bits::sign(bound.width())
        } else {
            Bits::zero(bound.width())
        };
        let greatest = least - 1;
        match predicate {
            Predicate::Eq => Some(Self::between(bound, bound)),
            Predicate::Ne => Some(Self::between(bound + 1, bound - 1)),
            Predicate::Ult | Predicate::Slt => {
                (bound != least).then(|| Self::between(least, bound - 1))
            }
            Predicate::Ule | Predicate::Sle => Some(Self::between(least, bound)),
            Predicate::Ugt | Predicate::Sgt => {
                (bound != greatest).then(|| Self::between(bound + 1, greatest))
            }
            _ => Some(Self::between(bound, greatest)),
        }
    }

    /// A range that holds `value`, of which `known` is known.
    pub fn of(editor: &Editor, value: Value, known: KnownBits) -> Self {
        let by_bits = Self::between(known.ones, known.possible());
        Self::by_definition(editor, value, DEPTH)
            .map_or(by_bits, |range| range.intersection(by_bits).unwrap_or(range))
    }

    /// The range that an attribute or metadata gives to `value`.
    pub(super) fn promised(body: &Body, value: Value) -> Option<Self> {
        let bound = |attr: Attr| Bits::of_int(attr.as_constant()?.as_int()?);
        let &[first, end] = promise(body, value, name!("range"), name!("!range"))?.items() else {
            return None;
        };
        let range = Self::between(bound(first)?, bound(end)? - 1);
        (body.type_of(value).int_width() == Some(range.start.width())).then_some(range)
    }

    fn by_definition(editor: &Editor, value: Value, depth: u32) -> Option<Self> {
        let op = match editor.definition(value) {
            Definition::Result(op) => op,
            Definition::Constant(_) => {
                return Bits::of(editor, value).map(|bits| Self::between(bits, bits));
            }
            Definition::Argument(block, index) if !editor.is_entry(block) => {
                let input = |(nth, edge)| {
                    if nth < MOST_EDGES && !has_opaque_edges(editor, editor.edge_source(edge)) {
                        editor.edge_arguments(edge).get(index as usize).copied()
                    } else {
                        None
                    }
                };
                return Self::of_any(editor, editor.incoming(block).enumerate().map(input), depth);
            }
            _ => return Self::promised(editor, value),
        };
        let operator = editor.operator(op);
        let operands = editor.operands(op);
        let width = Bits::width_of(editor.type_of(value))?;
        let constant = || Bits::of(editor, operands[1]);
        let inner = || Self::by_definition(editor, operands[0], depth.checked_sub(1)?);
        match operator.opcode {
            Opcode::Select => Self::of_any(editor, operands[1..].iter().copied().map(Some), depth),
            Opcode::Call
                if matches!(
                    Intrinsic::of(editor, op),
                    Some(Intrinsic::SignedCompare | Intrinsic::UnsignedCompare)
                ) =>
            {
                Some(Self::between(Bits::ones(width), Bits::new(width, 1)))
            }
            Opcode::URem => Self::satisfying(Predicate::Ult, constant()?),
            Opcode::UMin => Self::satisfying(Predicate::Ule, constant()?),
            Opcode::UMax => Self::satisfying(Predicate::Uge, constant()?),
            Opcode::SMin => Self::satisfying(Predicate::Sle, constant()?),
            Opcode::SMax => Self::satisfying(Predicate::Sge, constant()?),
            Opcode::SRem => constant()
                .filter(|divisor| divisor.signed() > 0)
                .map(|divisor| Self::between(!divisor + 2, divisor - 1)),
            Opcode::Add => {
                let addend = constant()?;
                let no_wrap = operator.flags.contains(Flags::NO_UNSIGNED_WRAP);
                match inner() {
                    Some(range) => Some(range.shifted(addend)),
                    None if no_wrap => Self::satisfying(Predicate::Uge, addend),
                    None => None,
                }
            }
            Opcode::CountOnes | Opcode::LeadingZeros | Opcode::TrailingZeros => {
                Self::satisfying(Predicate::Ule, Bits::new(width, width.into()))
            }
            Opcode::ZExt => {
                let narrow = Bits::width_of(editor.type_of(operands[0]))?;
                let largest = inner().map_or(Bits::ones(narrow), Self::largest);
                Self::satisfying(Predicate::Ule, largest.resize_unsigned(width))
            }
            Opcode::SExt => {
                let least =
                    Bits::sign(Bits::width_of(editor.type_of(operands[0]))?).resize_signed(width);
                Some(Self::between(least, !least))
            }
            _ => Self::promised(editor, value),
        }
    }

    /// A range that holds each of `inputs`, unless one is missing.
    fn of_any(
        editor: &Editor,
        inputs: impl Iterator<Item = Option<Value>>,
        depth: u32,
    ) -> Option<Self> {
        let depth = depth.checked_sub(1)?;
        let mut all: Option<Self> = None;
        for input in inputs {
            let range = Self::by_definition(editor, input?, depth)?;
            all = Some(all.unwrap_or(range).hull(range)?);
        }
        all
    }

    /// The smallest range that holds the members of both, unless that is all integers.
    fn hull(self, other: Self) -> Option<Self> {
        let candidates = [
            self,
            other,
            Self::between(self.start, other.last()),
            Self::between(other.start, self.last()),
        ];
        candidates
            .into_iter()
            .filter(|hull| hull.contains(self) && hull.contains(other))
            .min_by_key(|hull| hull.span)
    }

    /// The last member.
    pub fn last(self) -> Bits {
        self.start + self.span
    }

    /// The largest member, read as unsigned.
    pub fn largest(self) -> Bits {
        if self.last() < self.start { Bits::ones(self.start.width()) } else { self.last() }
    }

    /// Every member plus `offset`.
    pub fn shifted(self, offset: Bits) -> Self {
        Self { start: self.start + offset, ..self }
    }

    /// Whether every member of `other` is a member.
    pub fn contains(self, other: Self) -> bool {
        let gap = other.start - self.start;
        self.span == -1 || gap <= self.span && other.span <= self.span - gap
    }

    /// The members of both, if they make one range.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let starts_inside = |outer: Self, inner: Self| inner.start - outer.start <= outer.span;
        match (starts_inside(self, other), starts_inside(other, self)) {
            _ if self.contains(other) => Some(other),
            _ if other.contains(self) => Some(self),
            (true, false) => Some(Self::between(other.start, self.last())),
            (false, true) => Some(Self::between(self.start, other.last())),
            _ => None,
        }
    }

    /// The answer that `x predicate bound` has for every member `x`, if they agree.
    pub fn decides(self, predicate: Predicate, bound: Bits) -> Option<bool> {
        let always = |predicate| {
            Self::satisfying(predicate, bound).is_some_and(|range| range.contains(self))
        };
        if always(predicate) { Some(true) } else { always(predicate.inverse()).then_some(false) }
    }

    /// The one comparison with a constant that tests for membership. It is an equality if it can
    /// be, and else strict.
    pub fn as_comparison(self) -> Option<(Predicate, Bits)> {
        let before = self.start - 1;
        let after = self.last() + 1;
        Some(match self {
            _ if self.span == -1 => return None,
            _ if self.span == 0 => (Predicate::Eq, self.start),
            _ if self.span == -2 => (Predicate::Ne, before),
            _ if self.start.is_sign() => (Predicate::Slt, after),
            _ if after.is_sign() => (Predicate::Sgt, before),
            _ if self.start == 0 => (Predicate::Ult, after),
            _ if after == 0 => (Predicate::Ugt, before),
            _ => return None,
        })
    }
}
