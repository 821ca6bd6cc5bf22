//! What one comparison says about another.

use std::cmp::Ordering;

use clave_ir::{Body, Editor, Opcode, Predicate, Value};

use super::{Bits, KnownBits, Range};

/// The statement `left predicate right`, about scalar integers or pointers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Comparison {
    /// What is stated.
    pub predicate: Predicate,
    /// The first operand.
    pub left: Value,
    /// The second operand.
    pub right: Value,
}

impl Comparison {
    /// The comparison that `condition` is the result of.
    pub fn of(body: &Body, condition: Value) -> Option<Self> {
        let op = body.defining_op(condition).filter(|&op| body.opcode(op) == Opcode::IntCompare)?;
        let &[left, right] = body.operands(op) else { return None };
        if !body.type_of(condition).is_int() {
            return None;
        }
        let predicate = body.operator(op).predicate?;
        Some(Self { predicate, left, right })
    }

    /// The opposite statement.
    pub fn inverse(self) -> Self {
        Self { predicate: self.predicate.inverse(), ..self }
    }

    /// The same statement with its operands exchanged.
    pub fn swapped(self) -> Self {
        Self { predicate: self.predicate.swapped(), left: self.right, right: self.left }
    }

    /// Whether it holds, if the definition of its left operand and the constant on its right decide
    /// that.
    pub fn answer(self, editor: &Editor) -> Option<bool> {
        let bound = Bits::of(editor, self.right)?;
        let known = KnownBits::of(editor, self.left)?;
        if self.predicate.is_equality() && !known.allows(bound) {
            return Some(self.predicate == Predicate::Ne);
        }
        Range::of(editor, self.left, known).decides(self.predicate, bound)
    }

    /// Whether `other` holds, given that this does.
    pub fn implies(self, body: &Body, other: Self) -> Option<bool> {
        if (self.left, self.right) == (other.left, other.right)
            && self.is_alike(other.predicate)
            && let Some(answer) = self.decides(other.predicate)
        {
            return Some(answer);
        }
        if (self.left, self.right) == (other.right, other.left) && self.is_alike(other.predicate) {
            return self.decides(other.predicate.swapped());
        }
        let bound = Bits::of(body, other.right)?;
        let (subject, offset) = without_offset(body, other.left, bound.width());
        let range = self.range_of(body, other.left, bound.width());
        range
            .or_else(|| Some(self.range_of(body, subject, bound.width())?.shifted(offset)))?
            .decides(other.predicate, bound)
    }

    /// A range that this statement confines `value` to.
    fn range_of(self, body: &Body, value: Value, width: u32) -> Option<Range> {
        if let Some(bound) = Bits::of(body, self.right) {
            let (subject, offset) = without_offset(body, self.left, bound.width());
            let range = Range::satisfying(self.predicate, bound)?;
            return if self.left == value {
                Some(range)
            } else {
                (subject == value).then(|| range.shifted(-offset))
            };
        }
        // Whatever the other side is, a strict order leaves out one end.
        let predicate = if self.left == value { self.predicate } else { self.predicate.swapped() };
        let end = match predicate {
            _ if self.left != value && self.right != value => return None,
            Predicate::Ult => Bits::ones(width),
            Predicate::Ugt => Bits::zero(width),
            Predicate::Slt => !Bits::sign(width),
            Predicate::Sgt => Bits::sign(width),
            _ => return None,
        };
        Range::satisfying(predicate, end)
    }

    /// Whether both predicates can be read in one order.
    fn is_alike(self, other: Predicate) -> bool {
        self.predicate.is_equality()
            || other.is_equality()
            || self.predicate.is_signed() == other.is_signed()
    }

    /// The answer of `other` on the same operands.
    fn decides(self, other: Predicate) -> Option<bool> {
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(Some).into_iter();
        let mut answers =
            orders.filter(|&order| self.predicate.holds(order)).map(|order| other.holds(order));
        answers.next().filter(|&first| answers.all(|answer| answer == first))
    }
}

/// `value` as another value plus a constant, which may be zero.
fn without_offset(body: &Body, value: Value, width: u32) -> (Value, Bits) {
    let sum = body
        .defining_op(value)
        .filter(|&op| body.opcode(op) == Opcode::Add)
        .map(|op| body.operands(op));
    sum.and_then(|operands| Some((operands[0], Bits::of(body, operands[1])?)))
        .unwrap_or((value, Bits::zero(width)))
}
