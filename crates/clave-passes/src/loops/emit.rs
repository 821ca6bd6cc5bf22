//! Creates the arithmetic of sums and counts. It folds what it can, and repeats nothing.

use clave_ir::{
    Constant, Editor, Flags, Name, Op, Opcode, Operator, Position, Predicate, Traits, Type, Value,
    eval,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::evolution::{Count, Linear, Progression, Rounds, Term, Widening};
use crate::Environment;
use crate::analysis::is_well_defined;
use crate::rewrite::create_call;

/// Creates operations before one that exists. They promise nothing, so they add no poison.
pub(crate) struct Emitter<'a> {
    pub editor: &'a mut Editor,
    pub environment: &'a dyn Environment,
    before: Op,
    /// The operation whose source position they get.
    pub model: Op,
    made: FxHashMap<(Operator, SmallVec<[Value; 3]>, Type), Value>,
}

impl<'a> Emitter<'a> {
    pub fn before(editor: &'a mut Editor, environment: &'a dyn Environment, before: Op) -> Self {
        Self { editor, environment, before, model: before, made: FxHashMap::default() }
    }

    /// Goes on before `op`, which all that has been made must dominate.
    pub fn advance_to(&mut self, op: Op) {
        self.before = op;
        self.model = op;
    }

    /// The type of offsets and of numbers of rounds.
    pub fn index_type(&self) -> Type {
        Type::int(self.environment.layout().index_width(0))
    }

    /// A new operation, which may have effects.
    pub fn create(&mut self, operator: Operator, operands: &[Value], results: &[Type]) -> Op {
        let at = Position::Before(self.before);
        self.editor.create_like(self.model, at, operator, operands, results)
    }

    /// The result of an operation that has no effects.
    pub fn compute(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        ty: Type,
    ) -> Value {
        let key = (operator.into(), SmallVec::from_slice(operands), ty);
        if let Some(&made) = self.made.get(&key) {
            return made;
        }
        let value = self.fold(&key.0, operands, ty).unwrap_or_else(|| {
            let op = self.create(key.0, operands, &[ty]);
            self.editor.result(op)
        });
        self.made.insert(key, value);
        value
    }

    /// Folds by constants alone. An analysis of the operands could be misled by a block argument
    /// whose edges are still to come.
    fn fold(&mut self, operator: &Operator, operands: &[Value], ty: Type) -> Option<Value> {
        use Opcode::{Add, And, GetElementPtr, LShr, Mul, Or, Select, Shl, Sub, UMin, Xor};
        let editor = &*self.editor;
        let constants: Option<SmallVec<[&Constant; 3]>> =
            operands.iter().map(|&operand| editor.as_constant(operand)).collect();
        let layout = self.environment.layout();
        let evaluate = |all: SmallVec<[&Constant; 3]>| eval(operator, &all, ty, layout);
        if let Some(constant) = constants.and_then(evaluate) {
            return Some(self.editor.constant(constant));
        }
        if let (Select, &[condition, if_true, if_false]) = (operator.opcode, operands) {
            return Some(if editor.as_int(condition)?.is_zero() { if_false } else { if_true });
        }
        let &[left, right] = operands else { return None };
        let number = editor.as_int(right)?;
        match operator.opcode {
            Add | Sub | Or | Xor | Shl | LShr | GetElementPtr if number.is_zero() => Some(left),
            Mul | And if number.is_zero() => Some(right),
            And | UMin if number.is_ones() => Some(left),
            Mul if number.is_one() => Some(left),
            _ => None,
        }
    }

    /// A call of the external function `name`.
    pub fn call(&mut self, name: &str, flags: Flags, arguments: &[Value], results: &[Type]) -> Op {
        let at = Position::Before(self.before);
        let call = create_call(self.editor, at, Name::new(name), arguments, results);
        self.editor.locate_like(call, self.model);
        self.editor.set_operator(call, self.editor.operator(call).with_flags(flags));
        call
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let is_swapped = opcode.is(Traits::COMMUTATIVE) && self.editor.as_constant(left).is_some();
        let operands = if is_swapped { [right, left] } else { [left, right] };
        self.compute(opcode, &operands, self.editor.type_of(left))
    }

    pub fn with_constant(&mut self, opcode: Opcode, left: Value, number: i64) -> Value {
        let right = self.editor.integer(self.editor.type_of(left), number);
        self.binary(opcode, left, right)
    }

    pub fn compare(&mut self, left: Value, predicate: Predicate, right: Value) -> Value {
        self.compute(Operator::compare(predicate), &[left, right], Type::I1)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.editor.type_of(if_true);
        self.compute(Opcode::Select, &[condition, if_true, if_false], ty)
    }

    /// `value`, safe to branch on.
    pub fn freeze(&mut self, value: Value) -> Value {
        if is_well_defined(self.editor, value) {
            return value;
        }
        self.compute(Opcode::Freeze, &[value], self.editor.type_of(value))
    }

    /// An integer or an address, truncated or widened to `width` bits.
    pub fn resize(&mut self, value: Value, width: u32, widening: Widening) -> Value {
        let ty = Type::int(width);
        let opcode = match self.editor.type_of(value).int_width() {
            None => Opcode::PointerToInt,
            Some(own) if own == width => return value,
            Some(own) if own > width => Opcode::Trunc,
            Some(_) if widening == Widening::Signed => Opcode::SExt,
            Some(_) => Opcode::ZExt,
        };
        self.compute(opcode, &[value], ty)
    }

    pub fn scale(&mut self, value: Value, factor: i64) -> Value {
        if factor > 0 && factor.count_ones() == 1 {
            return self.with_constant(Opcode::Shl, value, factor.trailing_zeros().into());
        }
        self.with_constant(Opcode::Mul, value, factor)
    }

    /// `pointer`, moved by `bytes`.
    pub fn advance(&mut self, pointer: Value, bytes: Value) -> Value {
        let operator = Operator::new(Opcode::GetElementPtr).with_subject(Type::I8);
        self.compute(operator, &[pointer, bytes], Type::PTR)
    }

    /// `sum` as an integer.
    pub fn integer(&mut self, sum: &Linear) -> Value {
        let mut total = self.editor.integer(Type::int(sum.width), 0);
        let (added, subtracted): (Vec<Term>, Vec<Term>) =
            sum.terms.iter().partition(|term| term.factor > 0);
        for term in added.into_iter().chain(subtracted) {
            let value = self.resize(term.value, sum.width, term.widening);
            let part = self.scale(value, term.factor.wrapping_abs());
            total =
                self.binary(if term.factor > 0 { Opcode::Add } else { Opcode::Sub }, total, part);
        }
        self.with_constant(Opcode::Add, total, sum.constant)
    }

    /// `sum` as a pointer, derived from the one among its terms.
    pub fn pointer(&mut self, sum: &Linear) -> Value {
        let (base, offset) = match sum.base(self.editor) {
            Some(base) => (base, sum.minus(&Linear::of(sum.width, base, Widening::None))),
            None => (self.editor.constant(Constant::zero(Type::PTR)), sum.clone()),
        };
        let offset = self.integer(&offset);
        self.advance(base, offset)
    }

    /// What a value of type `ty` is in the round `round`.
    pub fn in_round(&mut self, progression: &Progression, ty: Type, round: Value) -> Value {
        let round = self.resize(round, progression.start.width, Widening::Unsigned);
        if progression.step < 0 && ty.is_int() {
            let way = self.scale(round, progression.step.wrapping_neg());
            let start = self.integer(&progression.start);
            return self.binary(Opcode::Sub, start, way);
        }
        let way = self.scale(round, progression.step);
        if ty.is_pointer() {
            let start = self.pointer(&progression.start);
            return self.advance(start, way);
        }
        let start = self.integer(&progression.start);
        self.binary(Opcode::Add, start, way)
    }

    /// `count`, in the type of offsets.
    pub fn count(&mut self, count: &Count) -> Value {
        let ty = self.index_type();
        let none = self.editor.integer(ty, 0);
        let (distance, divisor, extra, guard) = match count {
            Count::Steps { distance, divisor, extra, guard, .. } => {
                (distance, divisor, extra, guard)
            }
            &Count::AllIf(flag, outcome) => {
                let all = self.editor.integer(ty, -1);
                let [if_true, if_false] = if outcome { [all, none] } else { [none, all] };
                return self.select(flag, if_true, if_false);
            }
        };
        let distance = self.integer(distance);
        let quotient = if divisor.is_power_of_two() {
            self.with_constant(Opcode::LShr, distance, divisor.trailing_zeros().into())
        } else {
            self.with_constant(Opcode::UDiv, distance, *divisor as i64)
        };
        let steps = self.with_constant(Opcode::Add, quotient, *extra as i64);
        let steps =
            self.resize(steps, self.environment.layout().index_width(0), Widening::Unsigned);
        let Some((left, predicate, right)) = guard.as_deref() else { return steps };
        let left = self.integer(left);
        let right = self.integer(right);
        let passes = self.compare(left, *predicate, right);
        self.select(passes, steps, none)
    }

    /// How many rounds are certain to run to their end. If that is too many for the type of
    /// offsets, it is none.
    pub fn whole_rounds(&mut self, rounds: &Rounds) -> Value {
        if rounds.is_exact {
            return match rounds.counts[0].as_linear() {
                Some(count) if Type::int(count.width) == self.index_type() => {
                    self.integer(&count.offset(1))
                }
                _ => {
                    let count = self.count(&rounds.counts[0]);
                    self.with_constant(Opcode::Add, count, 1)
                }
            };
        }
        let mut least = self.editor.integer(self.index_type(), -1);
        for count in &rounds.counts {
            // The loop may end before it would have branched on this one.
            let count = self.count(count);
            let count = self.freeze(count);
            least = self.binary(Opcode::UMin, count, least);
        }
        least
    }
}
