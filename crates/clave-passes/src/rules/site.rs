//! The place where a rule is tried, and the questions that its pattern and condition ask.

use std::cell::Cell;

use clave_ir::{Editor, Op, Opcode, Predicate, Traits, Type, Value, key};

use crate::Environment;
use crate::analysis::{Bits, Comparison, KnownBits, Range, sign_bits};

/// An operation with one result that is to be rewritten.
pub struct Site<'a> {
    /// The body.
    pub editor: &'a mut Editor,
    pub(crate) environment: &'a dyn Environment,
    /// The operation.
    pub op: Op,
    /// The type of the result.
    pub ty: Type,
    /// Whether the body is certain to be LLVM's, so that it may hold the opcodes that MLIR cannot
    /// spell.
    pub(crate) is_llvm: bool,
    /// The last answers of [`known`](Self::known). Neighbouring rules tend to ask about the same
    /// values.
    recent: [Cell<Option<(Value, KnownBits)>>; 2],
}

impl<'a> Site<'a> {
    pub(crate) fn new(editor: &'a mut Editor, environment: &'a dyn Environment, op: Op) -> Self {
        let ty = editor.type_of(editor.result(op));
        Self { editor, environment, op, ty, is_llvm: false, recent: Default::default() }
    }

    /// Whether rules understand the operation's types and attributes.
    pub fn is_scalar(&self) -> bool {
        let has_scalars =
            is_scalar(self.ty) && is_scalar(self.editor.type_of(self.editor.operands(self.op)[0]));
        (has_scalars || self.is_from_dialect(self.op))
            && !self.editor.operator(self.op).attributes.has(key::PROPERTIES)
    }

    /// The operation that defines `value`, if it has one of `opcodes` and works on scalars.
    #[inline]
    pub fn definition(&self, value: Value, opcodes: &[Opcode]) -> Option<Op> {
        let op = self
            .editor
            .defining_op(value)
            .filter(|&op| opcodes.contains(&self.editor.opcode(op)))?;
        let first = *self.editor.operands(op).first()?;
        (is_scalar(self.editor.type_of(first)) || self.is_plain_dialect_op(op)).then_some(op)
    }

    fn is_from_dialect(&self, op: Op) -> bool {
        matches!(self.editor.opcode(op), Opcode::Dialect(_))
    }

    fn is_plain_dialect_op(&self, op: Op) -> bool {
        self.is_from_dialect(op) && !self.editor.operator(op).attributes.has(key::PROPERTIES)
    }

    /// The ways to read the two operands of `op`, each with its predicate.
    #[inline]
    pub fn orders(
        &self,
        op: Op,
    ) -> impl Iterator<Item = (Option<Predicate>, Value, Value)> + use<> {
        let operator = self.editor.operator(op);
        let operands = self.editor.operands(op);
        let predicate = operator.predicate;
        let left = operands[0];
        let right = operands[operands.len().min(2) - 1];
        // Only the arity of a built-in operation is known from its opcode.
        let is_pair = operands.len() == 2 || operands.len() > 2 && !self.is_from_dialect(op);
        // A constant on the right is where every pattern expects it.
        let swaps = self.editor.as_constant(right).is_none()
            && (predicate.is_some() || operator.opcode.is(Traits::COMMUTATIVE));
        let order = move |nth| {
            if nth == 0 {
                (predicate, left, right)
            } else {
                (predicate.map(Predicate::swapped), right, left)
            }
        };
        (0..if is_pair { 1 + u8::from(swaps) } else { 0 }).map(order)
    }

    /// The width of the result, or zero if it is no integer.
    pub fn width(&self) -> u32 {
        self.ty.int_width().unwrap_or(0)
    }

    /// The width of `value`, or zero if it is no integer.
    pub fn width_of(&self, value: Value) -> u32 {
        self.editor.type_of(value).int_width().unwrap_or(0)
    }

    /// Whether `value` has the type of the result.
    pub fn fits(&self, value: Value) -> bool {
        self.editor.type_of(value) == self.ty
    }

    /// Whether two values have one type.
    pub fn same_type(&self, first: Value, second: Value) -> bool {
        self.editor.type_of(first) == self.editor.type_of(second)
    }

    /// The known bits of `value`, which must be an integer.
    pub fn known(&self, value: Value) -> KnownBits {
        if let Some((_, known)) =
            self.recent.iter().filter_map(Cell::get).find(|entry| entry.0 == value)
        {
            return known;
        }
        let known = KnownBits::of(self.editor, value).expect("rules ask only about integers");
        self.recent[1].set(self.recent[0].replace(Some((value, known))));
        known
    }

    /// The bits of `value` that may be set.
    pub fn possible(&self, value: Value) -> Bits {
        self.known(value).possible()
    }

    /// Whether the sign bit of `value` is known to be clear.
    pub fn is_non_negative(&self, value: Value) -> bool {
        self.known(value).is_non_negative()
    }

    /// Whether `width` bits hold `value`, read as signed.
    pub fn fits_signed(&self, value: Value, width: u32) -> bool {
        sign_bits(self.editor, value) + width > self.width_of(value)
    }

    /// The answer that `value predicate bound` always has.
    pub fn decides(&self, value: Value, predicate: Predicate, bound: Bits) -> Option<bool> {
        let known = self.known(value);
        if predicate.is_equality() && !known.allows(bound) {
            return Some(predicate == Predicate::Ne);
        }
        Range::of(self.editor, value, known).decides(predicate, bound)
    }

    /// The answer of the comparison `question`, given that the comparison `fact` has `outcome`.
    pub fn given(&self, fact: Value, outcome: bool, question: Value) -> Option<bool> {
        let fact = Comparison::of(self.editor, fact)?;
        let question = Comparison::of(self.editor, question)?;
        if outcome { fact } else { fact.inverse() }.implies(self.editor, question)
    }
}

#[inline]
fn is_scalar(ty: Type) -> bool {
    Bits::width_of(ty).is_some() || ty.is_pointer() || ty.float_kind().is_some()
}
