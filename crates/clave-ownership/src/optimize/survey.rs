//! The questions about lifetimes that the rewrites ask.

use clave_ir::{Body, Op, Value};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::OwnOp;
use crate::analysis::{Event, Flow, Lifetimes, Role, Set};

/// The lifetimes of a valid function, as they were before a batch of rewrites.
pub(super) struct Survey {
    pub lifetimes: Lifetimes,
    /// The `own.copy` and `own.load_copy` operations that give an owned value, each with the step
    /// that defines it, and each after those that dominate it.
    pub copies: Vec<(Op, usize)>,
    ends: SecondaryMap<Value, SmallVec<[usize; 2]>>,
    survivors: SecondaryMap<Value, Option<Set>>,
}

impl Survey {
    /// There is none if the function has no copies, or breaks the rules.
    pub(super) fn new(body: &Body) -> Option<Self> {
        let is_copy = |op| matches!(OwnOp::of(body, op), Some(OwnOp::Copy | OwnOp::LoadCopy));
        if !body.all_ops().any(is_copy) {
            return None;
        }
        let flow = Flow::new(body);
        if !flow.misuses.is_empty() {
            return None;
        }
        let mut copies = Vec::new();
        let mut ends = SecondaryMap::<_, SmallVec<_>>::new();
        for step in flow.order.iter().flat_map(|&node| flow.nodes[node].steps.clone()) {
            let op = flow.steps[step].op;
            match flow.steps[step].event {
                Event::Define(value) if flow.role(value) == Role::Owner && is_copy(op) => {
                    copies.push((op, step))
                }
                Event::End(value) => ends[value].push(step),
                _ => {}
            }
        }
        let lifetimes = Lifetimes::new(body, flow);
        lifetimes.faults.is_empty().then(|| Self {
            lifetimes,
            copies,
            ends,
            survivors: SecondaryMap::new(),
        })
    }

    /// The steps that end `lifetime`.
    pub(super) fn ends(&self, lifetime: Value) -> &[usize] {
        &self.ends[lifetime]
    }

    /// The operation of a step.
    pub(super) fn op(&self, step: usize) -> Op {
        self.lifetimes.flow.steps[step].op
    }

    /// Whether `lifetime` is live just before `step` on every path, on none, or (`None`) on some.
    pub(super) fn is_live(&self, lifetime: Value, step: usize) -> Option<bool> {
        let sets = &self.lifetimes.sets;
        let state = self.lifetimes.before[step];
        let number = self.lifetimes.number(lifetime);
        Some(sets.must_contain(state, number))
            .filter(|&certain| certain == sets.may_contain(state, number))
    }

    /// Whether `lifetime` may be in `set`.
    pub(super) fn is_among(&self, lifetime: Value, set: Set) -> bool {
        self.lifetimes.sets.may_contain(set, self.lifetimes.number(lifetime))
    }

    /// Whether `lifetime` may still be live at a point where `other` ends.
    pub(super) fn may_outlive(&mut self, lifetime: Value, other: Value) -> bool {
        let Lifetimes { sets, before, .. } = &mut self.lifetimes;
        let states = self.ends[other].iter().map(|&step| before[step]);
        let survivors = *self.survivors[other]
            .get_or_insert_with(|| states.fold(Set::EMPTY, |all, state| sets.union(all, state)));
        self.is_among(lifetime, survivors)
    }
}
