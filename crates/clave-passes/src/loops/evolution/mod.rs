//! How the integers and pointers of a loop change from round to round, and when the loop ends.
//!
//! A value is described as a [`Progression`]: a [`Linear`] start and a constant step. An extension
//! is pushed down to the terms through the operations that promise not to wrap, so a description
//! holds whenever the value is not poison. [`count`] finds the round in which a test fails, and
//! [`order`] compares sums in the light of the branches that lead to the loop.

mod conditions;
mod count;
mod linear;
mod order;

use clave_ir::{ConstantKind, DataLayout, Editor, Flags, Int, Op, Opcode, Type, Value};
use rustc_hash::FxHashMap;

pub(crate) use self::conditions::conjuncts;
pub(crate) use self::count::{Count, Rounds};
pub(crate) use self::linear::{Linear, Progression, Term, Widening};
pub(crate) use self::order::Reading;
use super::{Carried, SimpleLoop};
use crate::analysis::pointer::constant_offset;

/// How many operations are looked through.
const DEPTH: u32 = 12;
/// The most terms of a sum.
const MOST_TERMS: usize = 6;

/// The analysis of one loop. It stays right while the loop and what it uses do not change.
pub(crate) struct Evolution<'a> {
    pub subject: SimpleLoop<'a>,
    pub layout: DataLayout,
    known: FxHashMap<Question, Option<Progression>>,
    /// What the branches before the loop say, for each width that has been asked about.
    orders: FxHashMap<u32, order::Orders>,
    /// What has been taken for granted, while that is allowed.
    assumptions: Option<Vec<Assumption>>,
}

/// A value, as a number of some width.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Question {
    value: Value,
    width: u32,
    widening: Widening,
}

/// Something that has to be checked at run time.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Assumption {
    /// A progression stays within the numbers of a narrower type.
    InRange { wide: Progression, narrow_width: u32, reading: Reading },
    /// A stride is one.
    IsOne(Linear),
}

/// What a round adds to an argument of the header.
#[derive(Clone, Copy)]
pub(crate) struct Increment {
    pub step: i64,
    /// The promises that all its operations make.
    pub flags: Flags,
}

impl<'a> Evolution<'a> {
    /// An analysis that knows nothing yet. Making one costs nothing.
    pub fn new(subject: SimpleLoop<'a>, layout: DataLayout) -> Self {
        let known = FxHashMap::default();
        Self { subject, layout, known, orders: FxHashMap::default(), assumptions: None }
    }

    /// The width of the progressions of type `ty`, if there are any.
    pub fn width_of(&self, ty: Type) -> Option<u32> {
        let width = match ty.address_space() {
            Some(0) if self.layout.is_integral(0) => {
                let width = self.layout.index_width(0);
                (width == self.layout.pointer_width(0)).then_some(width)?
            }
            None if ty != Type::INDEX => ty.int_width()?,
            _ => return None,
        };
        (2..=64).contains(&width).then_some(width)
    }

    /// How `value` changes.
    pub fn of(&mut self, editor: &Editor, value: Value) -> Option<Progression> {
        self.at_width(editor, value, self.width_of(editor.type_of(value))?, Widening::None)
    }

    /// How `value` changes, once it has been truncated or widened.
    pub fn at_width(
        &mut self,
        editor: &Editor,
        value: Value,
        width: u32,
        widening: Widening,
    ) -> Option<Progression> {
        self.evolve(editor, Question { value, width, widening }, DEPTH)
    }

    /// Like [`of`](Self::of), but it may add to `assumptions` that narrow values do not wrap, and
    /// that strides are one.
    pub fn assuming(
        &mut self,
        editor: &Editor,
        value: Value,
        assumptions: &mut Vec<Assumption>,
    ) -> Option<Progression> {
        if let Some(certain) = self.of(editor, value) {
            return Some(certain);
        }
        let assumed = Some(std::mem::take(assumptions));
        let mut daring = Self { assumptions: assumed, ..Self::new(self.subject, self.layout) };
        let found = daring.of(editor, value);
        *assumptions = daring.assumptions.unwrap_or_default();
        found
    }

    /// The constant that each round adds to `carried`, if that is all that happens to it. Its
    /// constants are read as `widening` says.
    pub fn increment(
        &self,
        editor: &Editor,
        carried: Carried,
        widening: Widening,
    ) -> Option<Increment> {
        let mut total = Increment { step: 0, flags: Flags::NO_WRAP };
        let mut value = carried.next;
        for _ in 0..DEPTH {
            if value == carried.current {
                return Some(total);
            }
            let op = editor.defining_op(value)?;
            let (&first, rest) = editor.operands(op).split_first()?;
            let amount = || number(editor.as_int(*rest.first()?)?, widening);
            let step = match editor.opcode(op) {
                Opcode::Add => amount()?,
                Opcode::Sub => amount()?.wrapping_neg(),
                Opcode::GetElementPtr => {
                    let indices = rest.iter().map(|&index| editor.as_int(index));
                    constant_offset(editor.operator(op).subject, indices, self.layout)?
                }
                _ => return None,
            };
            total.step = total.step.wrapping_add(step);
            total.flags &= promises(editor, op);
            value = first;
        }
        None
    }

    fn evolve(&mut self, editor: &Editor, asked: Question, depth: u32) -> Option<Progression> {
        let own_width = self.width_of(editor.type_of(asked.value))?;
        let widening = if own_width >= asked.width { Widening::None } else { asked.widening };
        let asked = Question { widening, ..asked };
        if let Some(constant) = editor.as_constant(asked.value) {
            return Some(Progression::fixed(match &constant.kind {
                ConstantKind::Int(int) => Linear::constant(asked.width, number(int, widening)?),
                ConstantKind::Zero => Linear::constant(asked.width, 0),
                ConstantKind::Undef | ConstantKind::Poison => return None,
                _ => Linear::of(asked.width, asked.value, widening),
            }));
        }
        if let Some(known) = self.known.get(&asked) {
            return known.clone();
        }
        // A value that depends on itself, other than by an increment, finds this.
        self.known.insert(asked, None);
        let mut found = None;
        if depth > 0 {
            found = self.take_apart(editor, asked, depth - 1);
            found.take_if(|found| found.start.terms.len() > MOST_TERMS);
        }
        if found.is_none() && self.subject.is_invariant(editor, asked.value) {
            found = Some(Progression::fixed(Linear::of(asked.width, asked.value, widening)));
        }
        if found.is_none() && widening != Widening::None {
            found = self.assume_no_wrap(editor, asked, own_width);
        }
        self.known.insert(asked, found.clone());
        found
    }

    fn take_apart(&mut self, editor: &Editor, asked: Question, depth: u32) -> Option<Progression> {
        if let Some(carried) = self.subject.as_carried(editor, asked.value) {
            return self.counter(editor, carried, asked, depth);
        }
        let op = editor.defining_op(asked.value)?;
        let operator = editor.operator(op);
        let operands = editor.operands(op);
        let commutes = promises(editor, op).contains(needed_promise(asked.widening));
        let is_daring = self.assumptions.is_some();
        let mut part = |index: usize, widening| {
            self.evolve(editor, Question { value: operands[index], widening, ..asked }, depth)
        };
        let right = || number(editor.as_int(operands[1])?, asked.widening);
        let mut sum =
            |sign| Some(part(0, asked.widening)?.plus_multiple(&part(1, asked.widening)?, sign));
        match operator.opcode {
            Opcode::Add if commutes => sum(1),
            Opcode::Or if operator.flags.contains(Flags::DISJOINT) => sum(1),
            Opcode::Sub if commutes => sum(-1),
            Opcode::Mul if commutes && let Some(factor) = right() => {
                Some(part(0, asked.widening)?.times(factor))
            }
            Opcode::Mul if commutes && is_daring => {
                let factors = [part(0, asked.widening)?, part(1, asked.widening)?];
                self.assume_unit_stride(factors)
            }
            Opcode::Shl if commutes => {
                let amount = right().filter(|amount| (0..63).contains(amount))?;
                Some(part(0, asked.widening)?.times(1 << amount))
            }
            Opcode::Xor if asked.widening != Widening::Unsigned && right() == Some(-1) => {
                Some(part(0, asked.widening)?.times(-1).offset(-1))
            }
            Opcode::Trunc if commutes => part(0, asked.widening),
            Opcode::SExt if asked.widening != Widening::Unsigned => part(0, Widening::Signed),
            Opcode::ZExt if operator.flags.contains(Flags::NON_NEGATIVE) => {
                part(0, Widening::Signed).or_else(|| part(0, Widening::Unsigned))
            }
            Opcode::ZExt => part(0, Widening::Unsigned),
            Opcode::GetElementPtr if asked.widening == Widening::None => {
                self.address(editor, op, asked.width, depth)
            }
            _ => None,
        }
    }

    fn counter(
        &mut self,
        editor: &Editor,
        carried: Carried,
        asked: Question,
        depth: u32,
    ) -> Option<Progression> {
        let start = self.evolve(editor, Question { value: carried.start, ..asked }, depth)?.start;
        if let Some(increment) = self.increment(editor, carried, asked.widening) {
            let commutes = increment.flags.contains(needed_promise(asked.widening));
            let step = linear::wrap(increment.step, asked.width);
            return commutes.then_some(Progression { start, step });
        }
        // It may trail another counter by one round.
        let next = self.evolve(editor, Question { value: carried.next, ..asked }, depth)?;
        (start.offset(next.step) == next.start).then_some(Progression { start, step: next.step })
    }

    fn address(&mut self, editor: &Editor, op: Op, width: u32, depth: u32) -> Option<Progression> {
        let (&base, indices) = editor.operands(op).split_first()?;
        let part = |value| Question { value, width, widening: Widening::Signed };
        let layout = self.layout;
        // The offset with one variable index at 1 and the others at 0.
        let offset_with = |chosen: Option<usize>| {
            let bits = [Int::zero(64), Int::from_u64(64, 1)];
            let numbers = indices.iter().enumerate().map(|(position, &index)| {
                editor.as_int(index).or(Some(&bits[usize::from(chosen == Some(position))]))
            });
            constant_offset(editor.operator(op).subject, numbers, layout)
        };
        let constant = offset_with(None)?;
        let mut address = self.evolve(editor, part(base), depth)?.offset(constant);
        for (position, &index) in indices.iter().enumerate() {
            if editor.as_int(index).is_none() {
                let scale = offset_with(Some(position))?.wrapping_sub(constant);
                address = address.plus_multiple(&self.evolve(editor, part(index), depth)?, scale);
            }
        }
        Some(address)
    }

    /// Widens a narrow progression as if it did not wrap.
    fn assume_no_wrap(
        &mut self,
        editor: &Editor,
        asked: Question,
        own_width: u32,
    ) -> Option<Progression> {
        // The check needs room to tell a value that has left the narrow range from one in it.
        if self.assumptions.is_none() || asked.width < own_width + 2 {
            return None;
        }
        let narrow = self.at_width(editor, asked.value, own_width, Widening::None)?;
        let reading =
            if asked.widening == Widening::Signed { Reading::Signed } else { Reading::Unsigned };
        // Any wide sum with the same low bits is right for as long as it stays in the narrow range.
        let mut start = Linear::constant(asked.width, narrow.start.constant);
        for term in &narrow.start.terms {
            let is_narrow = self.width_of(editor.type_of(term.value))? < asked.width;
            let widening = match term.widening {
                Widening::None if is_narrow => asked.widening,
                widening => widening,
            };
            if editor.type_of(term.value).is_pointer() {
                return None;
            }
            start =
                start.plus_multiple(&Linear::of(asked.width, term.value, widening), term.factor);
        }
        let wide = Progression { start, step: narrow.step };
        self.assume(Assumption::InRange { wide: wide.clone(), narrow_width: own_width, reading })?;
        Some(wide)
    }

    /// The product of a counter and an invariant, if that is assumed to be one.
    fn assume_unit_stride(&mut self, factors: [Progression; 2]) -> Option<Progression> {
        let [counter, stride] = match factors {
            [first, second] if first.step == 0 => [second, first],
            factors => factors,
        };
        if counter.step == 0 || stride.step != 0 || stride.start.as_term().is_none() {
            return None;
        }
        self.assume(Assumption::IsOne(stride.start))?;
        Some(counter)
    }

    fn assume(&mut self, assumption: Assumption) -> Option<()> {
        let assumptions = self.assumptions.as_mut()?;
        if !assumptions.contains(&assumption) {
            assumptions.push(assumption);
        }
        Some(())
    }
}

/// The promise that lets an operation commute with `widening`.
fn needed_promise(widening: Widening) -> Flags {
    match widening {
        Widening::None => Flags::empty(),
        Widening::Signed => Flags::NO_SIGNED_WRAP,
        Widening::Unsigned => Flags::NO_UNSIGNED_WRAP,
    }
}

/// What `op` promises about wrapping. For an address, `nsw` stands for `nusw`.
fn promises(editor: &Editor, op: Op) -> Flags {
    let flags = editor.operator(op).flags;
    if flags.contains(Flags::IN_BOUNDS) { flags | Flags::NO_SIGNED_WRAP } else { flags }
}

fn number(int: &Int, widening: Widening) -> Option<i64> {
    if widening == Widening::Unsigned { Some(int.to_u64()? as i64) } else { int.to_i64() }
}
