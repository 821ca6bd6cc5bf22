//! How many rounds pass a loop's tests.
//!
//! Every count is a lower bound: so many rounds are certain to pass. An exact one also says that
//! the next round fails. That may rest on a promise not to wrap, whose breach would be undefined
//! behaviour once the test is reached.

use clave_ir::{Edge, Editor, Flags, Opcode, Predicate, Type, Value};
use smallvec::SmallVec;

use super::order::Order;
use super::{Evolution, Linear, Progression, Reading, Term, Widening, conjuncts};
use crate::analysis::{Comparison, Fact};

/// The most tests of a loop that are counted.
const MOST_COUNTS: usize = 12;

/// How many rounds pass one test.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Count {
    /// `distance / divisor + extra` if the guard holds, and else none.
    Steps {
        distance: Linear,
        divisor: u64,
        extra: u64,
        /// The test in the first round, unless it need not be asked.
        guard: Option<Box<(Linear, Predicate, Linear)>>,
        is_exact: bool,
    },
    /// All if this invariant has this value, and else none.
    AllIf(Value, bool),
}

impl Count {
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Steps { is_exact: true, .. })
    }

    /// The count as a sum, if it is one.
    pub fn as_linear(&self) -> Option<Linear> {
        let Self::Steps { distance, divisor, extra, guard: None, .. } = self else { return None };
        if *divisor == 1 {
            return Some(distance.offset(*extra as i64));
        }
        let number = (distance.as_unsigned()? / divisor).wrapping_add(*extra);
        Some(Linear::constant(distance.width, number as i64))
    }

    pub fn as_constant(&self) -> Option<u64> {
        self.as_linear()?.as_unsigned()
    }
}

/// The counts of all tests of a loop.
pub(crate) struct Rounds {
    /// The least of them is a number of rounds that go on to another.
    pub counts: SmallVec<[Count; 2]>,
    /// Whether the only test is at the latch and is exact, so that one more round is the last.
    pub is_exact: bool,
}

impl Rounds {
    /// Whether a count has a term of `sum`.
    pub fn depend_on(&self, sum: &Linear) -> bool {
        let is_shared = |term: &Term| sum.terms.iter().any(|other| other.value == term.value);
        self.counts.iter().any(|count| {
            matches!(count, Count::Steps { distance, .. } if distance.terms.iter().any(is_shared))
        })
    }

    /// The least count that is a constant.
    pub fn constant_bound(&self) -> Option<u64> {
        self.counts.iter().filter_map(Count::as_constant).min()
    }
}

impl Evolution<'_> {
    /// The counts of the loop's tests, if each has one.
    pub fn rounds(&mut self, editor: &Editor) -> Option<Rounds> {
        let subject = self.subject;
        let mut counts = SmallVec::<[Count; 2]>::new();
        for exit in subject.exits(editor) {
            for test in self.tests_before(editor, exit)? {
                let count = self.count(editor, test)?;
                if counts.len() == MOST_COUNTS {
                    return None;
                }
                if !counts.contains(&count) {
                    counts.push(count);
                }
            }
        }
        let is_exact = matches!(&counts[..], [only] if only.is_exact());
        let is_exact = is_exact && subject.leaves_at_latch(editor);
        (!counts.is_empty()).then_some(Rounds { counts, is_exact })
    }

    /// What must all hold for a round not to take `exit`, if each round decides that.
    pub fn tests_before(&self, editor: &Editor, exit: Edge) -> Option<SmallVec<[Fact; 2]>> {
        let branch = editor.edge_source(exit);
        let block = editor.edge_source_block(exit);
        if editor.opcode(branch) != Opcode::Branch
            || !self.subject.always_passes(editor, block)
            || self.subject.forest.loops.innermost(block) != Some(self.subject.of)
        {
            return None;
        }
        let stays_if = editor.edges(branch).get(0) != exit;
        Some(conjuncts(editor, editor.operands(branch)[0], stays_if))
    }

    /// The exact counts among the loop's tests. No round comes after any of them.
    pub fn limits(&mut self, editor: &Editor) -> SmallVec<[Count; 2]> {
        let subject = self.subject;
        let mut limits = SmallVec::new();
        for exit in subject.exits(editor).take(MOST_COUNTS) {
            for test in self.tests_before(editor, exit).unwrap_or_default() {
                limits.extend(self.count(editor, test).filter(Count::is_exact));
            }
        }
        limits
    }

    /// The exact count of `test`, if that is a constant.
    pub fn constant_count(&mut self, editor: &Editor, test: Fact) -> Option<u64> {
        let Fact::Holds(Comparison { left, right, .. }) = test else { return None };
        if self.of(editor, left)?.start.terms != self.of(editor, right)?.start.terms {
            return None;
        }
        self.count(editor, test).filter(Count::is_exact)?.as_constant()
    }

    /// How many rounds pass `test`.
    pub fn count(&mut self, editor: &Editor, test: Fact) -> Option<Count> {
        let test = match test {
            Fact::Holds(test) => test,
            Fact::Flag(flag, outcome) => {
                let is_invariant = self.subject.is_invariant(editor, flag);
                let is_boolean = editor.type_of(flag) == Type::I1;
                return (is_invariant && is_boolean).then_some(Count::AllIf(flag, outcome));
            }
        };
        let left = self.of(editor, test.left)?;
        let right = self.of(editor, test.right)?;
        let index_width = self.width_of(Type::PTR)?;
        if left.start.width > index_width {
            return None;
        }
        if left.step == 0 && right.step == 0 {
            let distance = Linear::constant(index_width, -1);
            let guard = Some(Box::new((left.start, test.predicate, right.start)));
            return Some(Count::Steps { distance, divisor: 1, extra: 0, guard, is_exact: false });
        }
        match test.predicate {
            Predicate::Eq => None,
            Predicate::Ne => self.count_until_equal(editor, test, &left, &right),
            Predicate::Ult | Predicate::Ule | Predicate::Slt | Predicate::Sle => {
                self.count_while_below(editor, test, &left, &right)
            }
            predicate => {
                let swapped = Comparison {
                    predicate: predicate.swapped(),
                    left: test.right,
                    right: test.left,
                };
                self.count_while_below(editor, swapped, &right, &left)
            }
        }
    }

    fn count_until_equal(
        &self,
        editor: &Editor,
        test: Comparison,
        left: &Progression,
        right: &Progression,
    ) -> Option<Count> {
        let difference = left.plus_multiple(right, -1);
        if difference.step == 0 {
            return None;
        }
        let distance = difference.start.times(-difference.step.signum());
        let divisor = difference.step.unsigned_abs();
        // A counter that steps past the other side would have to wrap to meet it.
        let cannot_miss = distance.as_unsigned().is_none()
            && self.moving_promises(editor, test).intersects(Flags::NO_WRAP);
        let is_exact = distance.is_multiple_of(divisor) || cannot_miss;
        Some(Count::Steps { distance, divisor, extra: 0, guard: None, is_exact })
    }

    fn count_while_below(
        &mut self,
        editor: &Editor,
        test: Comparison,
        low: &Progression,
        high: &Progression,
    ) -> Option<Count> {
        let width = low.start.width;
        let first = Order::of(low.start.clone(), test.predicate, high.start.clone())?;
        let all = first.reading.all(width);
        let approaches = low.step >= 0 && high.step <= 0;
        // Sides that part keep their order until one of them wraps.
        let mut distance = match (low.step, high.step) {
            _ if approaches => high.start.minus(&low.start).offset(-first.gap as i64),
            (_, 0) => low.start.minus(&Linear::constant(width, all.least as i64)),
            (0, _) => Linear::constant(width, all.greatest as i64).minus(&high.start),
            _ => return None,
        };
        let divisor = low.step.unsigned_abs().checked_add(high.step.unsigned_abs())?;
        if divisor >> (width - 1) != 0 {
            return None;
        }
        let is_exact = approaches && self.cannot_wrap_past(editor, test, low, high, &first);
        let mut extra = 1;
        let mut guard = Some(Box::new((low.start.clone(), test.predicate, high.start.clone())));
        if divisor == 1 {
            distance = distance.offset(1);
            extra = 0;
        }
        // A difference of zero is the right count where a strict test fails at once.
        let enough = if divisor == 1 && approaches { 0 } else { first.gap };
        let opposite = Order { low: high.start.clone(), high: low.start.clone(), ..first };
        if self.proves_order(editor, &Order { gap: enough, ..first.clone() }) {
            guard = None;
        } else if self.proves_order(editor, &Order { gap: 1 - first.gap, ..opposite }) {
            let distance = Linear::constant(width, 0);
            return Some(Count::Steps {
                distance,
                divisor: 1,
                extra: 0,
                guard: None,
                is_exact: true,
            });
        }
        Some(Count::Steps { distance, divisor, extra, guard, is_exact })
    }

    /// Whether the moving side of a test that is about to fail cannot wrap and pass it again.
    fn cannot_wrap_past(
        &mut self,
        editor: &Editor,
        test: Comparison,
        low: &Progression,
        high: &Progression,
        first: &Order,
    ) -> bool {
        let width = low.start.width;
        let all = first.reading.all(width);
        let room = i128::from(low.step) - i128::from(high.step) - first.gap;
        let (low_end, high_end) = match (low.step, high.step) {
            _ if room == 0 => return true,
            (_, 0) => (high.start.clone(), Linear::constant(width, all.greatest as i64)),
            (0, _) => (Linear::constant(width, all.least as i64), low.start.clone()),
            _ => return false,
        };
        let is_address = editor.type_of(test.left).is_pointer();
        let promise = match first.reading {
            Reading::Unsigned if is_address => Flags::NO_WRAP,
            Reading::Unsigned => Flags::NO_UNSIGNED_WRAP,
            Reading::Signed if is_address => Flags::empty(),
            Reading::Signed => Flags::NO_SIGNED_WRAP,
        };
        // A count of every number of its width would itself wrap to zero.
        let least = Linear::constant(width, all.least as i64);
        let leaves_one_out = Order { low: least, gap: 1, high: low.start.clone(), ..*first };
        let may_overflow =
            room == 1 && first.gap == 0 && !self.proves_order(editor, &leaves_one_out);
        let has_room = Order { low: low_end, gap: room, high: high_end, reading: first.reading };
        !may_overflow && self.moving_promises(editor, test).intersects(promise)
            || self.proves_order(editor, &has_room)
    }

    /// What the increment promises, if `test` compares a counter with an invariant.
    fn moving_promises(&self, editor: &Editor, test: Comparison) -> Flags {
        let moving = match [test.left, test.right].map(|it| self.subject.is_invariant(editor, it)) {
            [false, true] => test.left,
            [true, false] => test.right,
            _ => return Flags::empty(),
        };
        let carried = self.subject.carried(editor);
        let counter = carried.iter().find(|it| it.current == moving || it.next == moving);
        let Some(increment) = counter.and_then(|&it| self.increment(editor, it, Widening::None))
        else {
            return Flags::empty();
        };
        // Under `nuw`, adding a negative constant is a long step upwards.
        if increment.step < 0 { increment.flags - Flags::NO_UNSIGNED_WRAP } else { increment.flags }
    }
}
