//! Compares sums in the light of the branches that lead to the loop.
//!
//! Each term gets an interval. A sum whose interval fits its width cannot wrap, so two such sums
//! can be subtracted as true integers, which cancels their common terms. One known comparison may
//! bridge what is left.

use std::cell::RefCell;
use std::iter::successors;

use clave_ir::{Editor, Flags, Opcode, Predicate, Value};
use rustc_hash::FxHashMap;

use super::{Evolution, Linear, Term, Widening};
use crate::analysis::{Comparison, Fact, KnownBits, Range};
use crate::loops::{Carried, SimpleLoop};

/// How many dominators of a loop are searched for branches.
const MOST_DOMINATORS: usize = 24;
/// How many of the loops around a loop are searched for counters, and how many arguments of each.
const MOST_OUTER_LOOPS: usize = 2;
const MOST_COUNTERS: usize = 6;
/// The most comparisons that are kept.
const MOST_ORDERS: usize = 24;

/// How the bits of a number are read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Reading {
    Signed,
    Unsigned,
}

impl Reading {
    pub fn of(predicate: Predicate) -> Self {
        if predicate.is_signed() { Self::Signed } else { Self::Unsigned }
    }

    /// The widening that keeps a number's value.
    pub fn widening(self) -> Widening {
        if self == Self::Signed { Widening::Signed } else { Widening::Unsigned }
    }

    /// All numbers of `width` bits.
    pub fn all(self, width: u32) -> Interval {
        let least = if self == Self::Signed { -(1 << (width - 1)) } else { 0 };
        Interval { least, greatest: least + (1 << width) - 1 }
    }

    fn other(self) -> Self {
        if self == Self::Signed { Self::Unsigned } else { Self::Signed }
    }
}

/// The integers between two others, both included.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    pub least: i128,
    pub greatest: i128,
}

impl Interval {
    fn holds(self, other: Self) -> bool {
        self.least <= other.least && other.greatest <= self.greatest
    }

    fn meet(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), greatest: self.greatest.min(other.greatest) }
    }
}

/// That `low + gap <= high`, as true integers.
#[derive(Clone)]
pub(super) struct Order {
    pub low: Linear,
    pub gap: i128,
    pub high: Linear,
    pub reading: Reading,
}

impl Order {
    /// What `left predicate right` says, unless it is an equality.
    pub fn of(left: Linear, predicate: Predicate, right: Linear) -> Option<Self> {
        use Predicate::*;
        let (low, gap, high) = match predicate {
            Ult | Slt => (left, 1, right),
            Ule | Sle => (left, 0, right),
            Ugt | Sgt => (right, 1, left),
            Uge | Sge => (right, 0, left),
            _ => return None,
        };
        Some(Self { low, gap, high, reading: Reading::of(predicate) })
    }
}

/// What is known of the sums of one width.
#[derive(Default)]
pub(super) struct Orders {
    known: Vec<Order>,
    /// Sums that are not zero.
    nonzero: Vec<Linear>,
    /// What the definitions of terms say, as far as it has been asked for.
    ranges: RefCell<FxHashMap<Value, Option<Range>>>,
}

impl Evolution<'_> {
    /// Whether `left predicate right` is certain to hold when the loop is entered.
    pub fn proves(
        &mut self,
        editor: &Editor,
        left: &Linear,
        predicate: Predicate,
        right: &Linear,
    ) -> bool {
        let difference = left.minus(right);
        if let Some(order) = Order::of(left.clone(), predicate, right.clone()) {
            return self.proves_order(editor, &order);
        }
        match difference.as_signed() {
            Some(difference) => (difference == 0) == (predicate == Predicate::Eq),
            None => {
                predicate == Predicate::Ne
                    && [Predicate::Ult, Predicate::Ugt, Predicate::Slt, Predicate::Sgt]
                        .into_iter()
                        .any(|strict| self.proves(editor, left, strict, right))
            }
        }
    }

    pub(super) fn proves_order(&mut self, editor: &Editor, wanted: &Order) -> bool {
        let width = wanted.low.width;
        if !self.orders.contains_key(&width) {
            let orders = self.gather_orders(editor, width);
            self.orders.insert(width, orders);
        }
        let mut extrema = Vec::new();
        for term in wanted.low.terms.iter().chain(&wanted.high.terms) {
            self.describe_extremum(editor, *term, width, &mut extrema);
        }
        let prover = Prover { editor, orders: &self.orders[&width], extrema: &extrema, width };
        prover.proves(wanted)
    }

    fn gather_orders(&mut self, editor: &Editor, width: u32) -> Orders {
        let forest = self.subject.forest;
        let mut orders = Orders::default();
        let dominators = successors(Some(self.subject.header), |&at| forest.dominators.parent(at));
        for block in dominators.take(MOST_DOMINATORS) {
            let Some(edge) = editor.single_incoming(block) else { continue };
            // Another loop may have been copied since the dominators were found.
            let source_loop = forest.loops.innermost(editor.edge_source_block(edge));
            if source_loop.is_some_and(|other| !forest.loops.contains(other, self.subject.header)) {
                continue;
            }
            for fact in Fact::on_edge(editor, edge) {
                if let Fact::Holds(comparison) = fact
                    && orders.known.len() + orders.nonzero.len() < MOST_ORDERS
                {
                    self.note(editor, comparison, width, &mut orders);
                }
            }
        }
        let outer_loops = successors(Some(self.subject.of), |&inner| forest.loops.parent(inner));
        for outer in outer_loops.skip(1).take(MOST_OUTER_LOOPS) {
            if let Some(outer) = SimpleLoop::new(editor, forest, outer) {
                self.note_counters(editor, outer, width, &mut orders);
            }
        }
        orders
    }

    /// Adds what holds of the counters of an `outer` loop in all its rounds, by induction.
    fn note_counters(
        &mut self,
        editor: &Editor,
        outer: SimpleLoop<'_>,
        width: u32,
        orders: &mut Orders,
    ) {
        for carried in outer.carried(editor).into_iter().take(MOST_COUNTERS) {
            let Carried { current, start, next } = carried;
            let about = |predicate, right| Comparison { predicate, left: current, right };
            let Some(increment) = self.increment(editor, carried, Widening::None) else { continue };
            if increment.flags.contains(Flags::NO_UNSIGNED_WRAP) && increment.step > 0 {
                self.note(editor, about(Predicate::Uge, start), width, orders);
            }
            if increment.flags.contains(Flags::NO_SIGNED_WRAP) && editor.type_of(current).is_int() {
                let onwards = if increment.step > 0 { Predicate::Sge } else { Predicate::Sle };
                self.note(editor, about(onwards, start), width, orders);
            }
            for fact in Fact::on_edge(editor, outer.back) {
                let Fact::Holds(mut test) = fact else { continue };
                if test.left != next || !outer.is_invariant(editor, test.right) {
                    continue;
                }
                if test.predicate == Predicate::Ne && increment.step == 1 {
                    test.predicate = Predicate::Ult;
                }
                let mut at_start = Orders::default();
                self.note(editor, Comparison { left: start, ..test }, width, &mut at_start);
                let prover = Prover { editor, orders, extrema: &[], width };
                if at_start.known.first().is_some_and(|wanted| prover.proves(wanted)) {
                    self.note(editor, about(test.predicate, test.right), width, orders);
                }
            }
        }
    }

    fn note(&mut self, editor: &Editor, known: Comparison, width: u32, orders: &mut Orders) {
        let Some(own_width) = self.width_of(editor.type_of(known.left)) else { return };
        let widenings: &[Widening] = match known.predicate {
            _ if own_width > width => &[],
            _ if own_width == width => &[Widening::None],
            Predicate::Ne => &[Widening::Signed, Widening::Unsigned],
            predicate => &[Reading::of(predicate).widening()],
        };
        for &widening in widenings {
            let Some(left) = self.at_width(editor, known.left, width, widening) else { return };
            let Some(right) = self.at_width(editor, known.right, width, widening) else { return };
            if known.predicate == Predicate::Ne {
                orders.nonzero.push(left.start.minus(&right.start));
            } else {
                orders.known.extend(Order::of(left.start, known.predicate, right.start));
            }
        }
    }

    /// Adds how `term` compares with its operands, if it is a minimum or a maximum.
    fn describe_extremum(&mut self, editor: &Editor, term: Term, width: u32, to: &mut Vec<Order>) {
        let Some(op) = editor.defining_op(term.value) else { return };
        let predicate = match editor.opcode(op) {
            Opcode::UMin => Predicate::Ule,
            Opcode::UMax => Predicate::Uge,
            Opcode::SMin => Predicate::Sle,
            Opcode::SMax => Predicate::Sge,
            _ => return,
        };
        let widening = Reading::of(predicate).widening();
        if term.widening != widening && editor.type_of(term.value).int_width() != Some(width) {
            return;
        }
        for &operand in editor.operands(op) {
            if let Some(bound) = self.at_width(editor, operand, width, widening) {
                let own = Linear::of(width, term.value, term.widening);
                to.extend(Order::of(own, predicate, bound.start));
            }
        }
    }
}

struct Prover<'a> {
    editor: &'a Editor,
    orders: &'a Orders,
    extrema: &'a [Order],
    width: u32,
}

impl Prover<'_> {
    fn proves(&self, wanted: &Order) -> bool {
        let Order { low, gap, high, reading } = wanted;
        let mut widest = self.gap(low, high, *reading);
        // Both readings order the numbers below the sign bit alike.
        let is_small = |sum| self.interval(sum, Reading::Signed).is_some_and(|all| all.least >= 0);
        if widest < *gap && is_small(low) && is_small(high) {
            widest = widest.max(self.gap(low, high, reading.other()));
        }
        widest >= *gap || widest == 0 && *gap == 1 && self.is_nonzero(&high.minus(low))
    }

    fn known(&self) -> impl Iterator<Item = &Order> {
        self.orders.known.iter().chain(self.extrema)
    }

    fn is_nonzero(&self, sum: &Linear) -> bool {
        self.orders.nonzero.iter().any(|known| known == sum || *known == sum.times(-1))
    }

    /// The least that `high - low` can be.
    fn gap(&self, low: &Linear, high: &Linear, reading: Reading) -> i128 {
        let mut widest = self.direct_gap(low, high, reading);
        let is_related = |first: &Linear, second: &Linear| {
            first.terms.iter().any(|term| second.terms.iter().any(|it| it.value == term.value))
        };
        for known in self.known() {
            if known.reading == reading && is_related(high, &known.high) {
                let before = self.direct_gap(low, &known.low, reading);
                let after = self.direct_gap(&known.high, high, reading);
                widest = widest.max(before + known.gap + after);
            }
        }
        widest
    }

    fn direct_gap(&self, low: &Linear, high: &Linear, reading: Reading) -> i128 {
        if low == high {
            return 0;
        }
        let all = reading.all(self.width);
        let low_interval = self.interval(low, reading);
        let high_interval = self.interval(high, reading);
        let apart = high_interval.unwrap_or(all).least - low_interval.unwrap_or(all).greatest;
        if low_interval.is_none() || high_interval.is_none() {
            return apart;
        }
        let mut least = constant_of(high, reading) - constant_of(low, reading);
        let factor_in = |sum: &Linear, term: &Term| {
            let is_same = |it: &&Term| (it.value, it.widening) == (term.value, term.widening);
            sum.terms.iter().find(is_same).map_or(0, |found| i128::from(found.factor))
        };
        let only_low = low.terms.iter().filter(|term| factor_in(high, term) == 0);
        for term in high.terms.iter().chain(only_low) {
            let factor = factor_in(high, term) - factor_in(low, term);
            let Some(part) = scaled(self.term_interval(*term, reading), factor) else {
                return apart;
            };
            least += part.least;
        }
        least.max(apart)
    }

    /// The values of `sum`, if it cannot wrap.
    fn interval(&self, sum: &Linear, reading: Reading) -> Option<Interval> {
        let constant = constant_of(sum, reading);
        let mut total = Interval { least: constant, greatest: constant };
        for &term in &sum.terms {
            let part = scaled(self.term_interval(term, reading), term.factor.into())?;
            total.least += part.least;
            total.greatest += part.greatest;
        }
        reading.all(self.width).holds(total).then_some(total)
    }

    /// The values of `term` without its factor.
    fn term_interval(&self, term: Term, reading: Reading) -> Interval {
        let own = self.term_interval_by(term, reading);
        let other = self.term_interval_by(term, reading.other());
        let small = Reading::Signed.all(self.width).meet(Reading::Unsigned.all(self.width));
        let mut interval = if small.holds(other) { own.meet(other) } else { own };
        if interval.least == 0
            && self.is_nonzero(&Linear::of(self.width, term.value, term.widening))
        {
            interval.least = 1;
        }
        interval
    }

    fn term_interval_by(&self, term: Term, reading: Reading) -> Interval {
        let all = reading.all(self.width);
        let own_reading = match term.widening {
            Widening::None => reading,
            Widening::Signed => Reading::Signed,
            Widening::Unsigned => Reading::Unsigned,
        };
        let range = *self.orders.ranges.borrow_mut().entry(term.value).or_insert_with(|| {
            Some(Range::of(self.editor, term.value, KnownBits::of(self.editor, term.value)?))
        });
        let defined = range.map(|range| interval_of(range, own_reading));
        let mut interval = defined.filter(|&defined| all.holds(defined)).unwrap_or(all);
        let is_term = |sum: &Linear| sum.as_term() == Some(Term { factor: 1, ..term });
        let bound = |sum: &Linear| sum.terms.is_empty().then(|| constant_of(sum, reading));
        for known in self.known().filter(|known| known.reading == reading) {
            if is_term(&known.high) {
                let least = bound(&known.low).unwrap_or(all.least) + known.gap;
                interval.least = interval.least.max(least);
            }
            if is_term(&known.low) {
                let greatest = bound(&known.high).unwrap_or(all.greatest) - known.gap;
                interval.greatest = interval.greatest.min(greatest);
            }
        }
        interval
    }
}

/// The constant of `sum`. Beside terms, a negative one is a subtraction in either reading.
fn constant_of(sum: &Linear, reading: Reading) -> i128 {
    match sum.as_unsigned() {
        Some(number) if reading == Reading::Unsigned => number.into(),
        _ => sum.constant.into(),
    }
}

/// `interval` times `factor`, unless a sum of such could overflow.
fn scaled(interval: Interval, factor: i128) -> Option<Interval> {
    if factor.abs() >> 48 != 0 {
        return None;
    }
    let first = interval.least * factor;
    let second = interval.greatest * factor;
    Some(Interval { least: first.min(second), greatest: first.max(second) })
}

/// An interval that holds `range`.
fn interval_of(range: Range, reading: Reading) -> Interval {
    let [least, greatest] = [range.start, range.last()].map(|bits| match reading {
        Reading::Signed => bits.signed(),
        Reading::Unsigned => bits.unsigned() as i128,
    });
    let all = reading.all(range.start.width());
    if least <= greatest { Interval { least, greatest } } else { all }
}
