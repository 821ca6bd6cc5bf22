//! The bits of an integer that are the same in every execution.

use clave_ir::{Block, Definition, Editor, Flags, Op, Opcode, Value};

use super::{Bits, Range};
use crate::analysis::has_opaque_edges;

/// How many operations are looked through on the way from a value to its inputs.
const DEPTH: u32 = 5;
/// The most edges over which a block argument is examined.
const MAX_EDGES: usize = 4;

/// Which bits of an integer are certain.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct KnownBits {
    /// The bits that are clear.
    pub zeros: Bits,
    /// The bits that are set.
    pub ones: Bits,
}

impl KnownBits {
    /// What is known of `value`, if it is an integer that [`Bits`] can hold.
    pub fn of(editor: &Editor, value: Value) -> Option<Self> {
        Some(Self::of_value(editor, value, Bits::width_of(editor.type_of(value))?, DEPTH))
    }

    /// The value, if every bit is known.
    pub fn constant(self) -> Option<Bits> {
        (self.ones == self.possible()).then_some(self.ones)
    }

    /// The bits that may be set, which is also the largest unsigned value.
    pub fn possible(self) -> Bits {
        !self.zeros
    }

    /// Whether the sign bit is clear.
    pub fn is_non_negative(self) -> bool {
        self.zeros.is_negative()
    }

    /// Whether the value may be `bits`.
    pub fn allows(self, bits: Bits) -> bool {
        self.ones.is_within(bits) && bits.is_within(self.possible())
    }

    fn exactly(bits: Bits) -> Self {
        Self { zeros: !bits, ones: bits }
    }

    fn within(possible: Bits) -> Self {
        Self { zeros: !possible, ones: Bits::zero(possible.width()) }
    }

    fn unknown(width: u32) -> Self {
        Self::within(Bits::ones(width))
    }

    fn is_unknown(self) -> bool {
        self.zeros == 0 && self.ones == 0
    }

    fn map(self, apply: impl Fn(Bits) -> Bits) -> Self {
        Self { zeros: apply(self.zeros), ones: apply(self.ones) }
    }

    /// What holds of a value that is one of the two.
    fn either(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    fn low_zeros(self) -> u32 {
        self.possible().trailing_zeros()
    }

    fn with_clear_sign(self, clear: bool) -> Self {
        let sign = Bits::sign(self.ones.width());
        if clear { Self { zeros: self.zeros | sign, ones: self.ones & !sign } } else { self }
    }

    /// A bit of a sum is known where both addends' are, and the carry into it is the same for the
    /// extreme sums.
    fn sum(self, other: Self, carry: u32) -> Self {
        let largest = self.possible() + other.possible() + carry;
        let smallest = self.ones + other.ones + carry;
        let carries = !(largest ^ self.zeros ^ other.zeros) | (smallest ^ self.ones ^ other.ones);
        let certain = (self.zeros | self.ones) & (other.zeros | other.ones) & carries;
        Self { zeros: !largest & certain, ones: smallest & certain }
    }

    fn product(self, other: Self) -> Self {
        let ones = Bits::ones(self.ones.width());
        let largest =
            self.possible().checked_unsigned(u128::checked_mul, other.possible()).unwrap_or(ones);
        Self::within(largest.smeared() & ones << (self.low_zeros() + other.low_zeros()))
    }

    fn of_value(editor: &Editor, value: Value, width: u32, depth: u32) -> Self {
        let known = match editor.definition(value) {
            Definition::Constant(_) => Bits::of(editor, value).map(Self::exactly),
            Definition::Result(op) if depth > 0 => Self::of_op(editor, op, width, depth - 1),
            Definition::Argument(block, index) if !editor.is_entry(block) => (depth > 1)
                .then(|| Self::of_argument(editor, block, index as usize, width))
                .flatten(),
            Definition::Argument(..) => Self::promised(editor, value),
            _ => None,
        };
        known.unwrap_or_else(|| Self::unknown(width))
    }

    fn promised(editor: &Editor, value: Value) -> Option<Self> {
        Some(Self::within(Range::promised(editor, value)?.largest().smeared()))
    }

    fn of_op(editor: &Editor, op: Op, width: u32, depth: u32) -> Option<Self> {
        let operator = editor.operator(op);
        let operands = editor.operands(op);
        let operand = |index: usize| {
            let value = *operands.get(index)?;
            Some(Self::of_value(editor, value, Bits::width_of(editor.type_of(value))?, depth))
        };
        // The right operand is more often a constant, and if nothing is known of it the left one
        // need not be asked.
        let both = || {
            operand(1)
                .filter(|right| !right.is_unknown())
                .and_then(|right| Some((operand(0)?, right)))
        };
        let amount = || Some(Bits::of(editor, *operands.get(1)?)?.amount());
        let ones = Bits::ones(width);
        let no_signed_wrap = operator.flags.contains(Flags::NO_SIGNED_WRAP);
        let stays_positive = |left: Self, right: Self| {
            no_signed_wrap && left.is_non_negative() && right.is_non_negative()
        };
        Some(match operator.opcode {
            Opcode::And => {
                let left = operand(0)?;
                let right = operand(1)?;
                Self { zeros: left.zeros | right.zeros, ones: left.ones & right.ones }
            }
            Opcode::Or => both().map(|(left, right)| Self {
                zeros: left.zeros & right.zeros,
                ones: left.ones | right.ones,
            })?,
            Opcode::Xor => both().map(|(left, right)| Self {
                zeros: left.zeros & right.zeros | left.ones & right.ones,
                ones: left.zeros & right.ones | left.ones & right.zeros,
            })?,
            Opcode::Add => both().map(|(left, right)| {
                left.sum(right, 0).with_clear_sign(stays_positive(left, right))
            })?,
            Opcode::Sub => both()
                .map(|(left, right)| left.sum(Self { zeros: right.ones, ones: right.zeros }, 1))?,
            Opcode::Mul => both().map(|(left, right)| {
                left.product(right).with_clear_sign(stays_positive(left, right))
            })?,
            Opcode::Shl => {
                let left = operand(0)?;
                let shifted = match amount() {
                    Some(amount) => {
                        Self { zeros: !(left.possible() << amount), ones: left.ones << amount }
                    }
                    None => Self::within(ones << left.low_zeros()),
                };
                shifted.with_clear_sign(no_signed_wrap && left.is_non_negative())
            }
            Opcode::LShr => match (operand(0)?, amount()) {
                (left, Some(amount)) => {
                    Self { zeros: !(left.possible() >> amount), ones: left.ones >> amount }
                }
                (left, None) => Self::within(left.possible().smeared()),
            },
            Opcode::AShr => amount()
                .and_then(|amount| Some(operand(0)?.map(|bits| bits.shift_right_signed(amount))))?,
            Opcode::UDiv => {
                let largest = operand(0)?.possible();
                let divisor = operand(1)?.ones;
                Self::within(
                    largest
                        .checked_unsigned(u128::checked_div, divisor)
                        .unwrap_or(largest)
                        .smeared(),
                )
            }
            Opcode::URem | Opcode::UMin => {
                Self::within(operand(0)?.possible().min(operand(1)?.possible()).smeared())
            }
            Opcode::SMax => {
                let left = operand(0)?;
                let right = operand(1)?;
                left.either(right)
                    .with_clear_sign(left.is_non_negative() || right.is_non_negative())
            }
            Opcode::SMin | Opcode::UMax => both().map(|(left, right)| left.either(right))?,
            Opcode::Select => operand(2).filter(|arm| !arm.is_unknown())?.either(operand(1)?),
            Opcode::Abs => {
                Self::unknown(width).with_clear_sign(operator.flags.contains(Flags::POISON_AT_EDGE))
            }
            Opcode::CountOnes | Opcode::LeadingZeros | Opcode::TrailingZeros => {
                Self::within(Bits::new(width, width.into()).smeared())
            }
            Opcode::Trunc | Opcode::SExt | Opcode::IndexCast => {
                operand(0)?.map(|bits| bits.resize_signed(width))
            }
            Opcode::ZExt | Opcode::IndexCastUnsigned => {
                let narrow =
                    operand(0)?.with_clear_sign(operator.flags.contains(Flags::NON_NEGATIVE));
                Self {
                    zeros: !narrow.possible().resize_unsigned(width),
                    ones: narrow.ones.resize_unsigned(width),
                }
            }
            _ if operator.attributes.is_empty() => return None,
            _ => Self::promised(editor, editor.results(op).first()?)?,
        })
    }

    /// Merges a shallow look at each input. One that counts up from the argument keeps its sign and
    /// low zeros.
    fn of_argument(editor: &Editor, block: Block, index: usize, width: u32) -> Option<Self> {
        let argument = editor.arguments(block)[index];
        let mut merged: Option<Self> = None;
        for (nth, edge) in editor.incoming(block).enumerate() {
            if nth >= MAX_EDGES || has_opaque_edges(editor, editor.edge_source(edge)) {
                return None;
            }
            let input = *editor.edge_arguments(edge).get(index)?;
            let increment =
                editor.defining_op(input).filter(|&op| editor.opcode(op) == Opcode::Add);
            let known = match increment.map(|op| (editor.operands(op), editor.operator(op).flags)) {
                Some((&[counter, step], flags)) if counter == argument => {
                    let step = Self::of_value(editor, step, width, 1);
                    Self::within(Bits::ones(width) << step.low_zeros()).with_clear_sign(
                        flags.contains(Flags::NO_SIGNED_WRAP) && step.is_non_negative(),
                    )
                }
                _ => Self::of_value(editor, input, width, 1),
            };
            merged = Some(merged.map_or(known, |merged| merged.either(known)));
            if merged.is_some_and(Self::is_unknown) {
                return None;
            }
        }
        merged
    }
}

/// How many of the highest bits of an integer are certain to be equal. It is at least one.
pub fn sign_bits(editor: &Editor, value: Value) -> u32 {
    let counted = KnownBits::of(editor, value)
        .map_or(1, |known| (!known.zeros.max(known.ones)).leading_zeros());
    counted.max(copied_sign_bits(editor, value, DEPTH).unwrap_or(1))
}

fn copied_sign_bits(editor: &Editor, value: Value, depth: u32) -> Option<u32> {
    if let Some(bits) = Bits::of(editor, value) {
        return Some(bits.min(!bits).leading_zeros());
    }
    if depth == 0 {
        return None;
    }
    let op = editor.defining_op(value)?;
    let operands = editor.operands(op);
    let width = editor.type_of(value).int_width()?;
    let operand = |index: usize| copied_sign_bits(editor, operands[index], depth - 1).unwrap_or(1);
    let amount = || Some(Bits::of(editor, operands[1])?.amount());
    let count = match editor.opcode(op) {
        Opcode::SExt | Opcode::Trunc => {
            (operand(0) + width).checked_sub(editor.type_of(operands[0]).int_width()?)?
        }
        Opcode::ZExt => width - editor.type_of(operands[0]).int_width()?,
        Opcode::AShr => operand(0) + amount().unwrap_or(0),
        Opcode::Shl => operand(0).checked_sub(amount()?)?,
        Opcode::And | Opcode::Or | Opcode::Xor | Opcode::SMin | Opcode::SMax => {
            operand(0).min(operand(1))
        }
        Opcode::Add | Opcode::Sub => operand(0).min(operand(1)) - 1,
        Opcode::Select => operand(1).min(operand(2)),
        _ => 1,
    };
    Some(count.clamp(1, width.max(1)))
}
