//! Numbers the lifetimes, and finds which are live at each step.
//!
//! It is a forward dataflow analysis with two facts per lifetime: live on every path, and live on
//! some. A use or an end needs the first. A return, or a second run of a definition, needs the
//! second to be false. That is exact, since each lifetime's state along a path depends on no
//! other's. In a valid function all paths to a point agree, unless they can no longer return, so
//! one sweep settles it.

mod borrows;

use clave_ir::{Body, Value};
use cranelift_entity::SecondaryMap;

use super::sets::Sets;
use super::{Event, Flow, Set};

/// The most faults that are looked for.
const MOST_FAULTS: usize = 20;

/// A step at which a lifetime is not as it must be. The step's event tells what is wrong.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub node: usize,
    pub step: usize,
    pub lifetime: Value,
}

/// The lifetimes of one function.
pub(crate) struct Lifetimes {
    pub flow: Flow,
    pub sets: Sets,
    /// The first faults, at most one for each lifetime. If there are any, the states are
    /// incomplete.
    pub faults: Vec<Fault>,
    /// For each step, what is live just before it.
    pub before: Vec<Set>,
    /// For each node, what is live at its start.
    pub entering: Vec<Option<Set>>,
    values: Vec<Value>,
    numbers: SecondaryMap<Value, u32>,
    /// For a guaranteed value, the lifetimes that must be live wherever it is used. A scope is
    /// among its own.
    needs: SecondaryMap<Value, Set>,
    /// For a value, the earliest one that is certainly the same object.
    objects: SecondaryMap<Value, Option<Value>>,
}

impl Lifetimes {
    /// Analyzes `body`, whose graph must have no misuses.
    pub(crate) fn new(body: &Body, flow: Flow) -> Self {
        let mut values = Vec::new();
        let mut numbers = SecondaryMap::with_default(u32::MAX);
        for step in flow.order.iter().flat_map(|&node| &flow.steps[flow.nodes[node].steps.clone()])
        {
            // An unreachable definition can have reachable uses in a region that has no order.
            if let Event::Define(value) | Event::Use(value) | Event::End(value) = step.event
                && flow.role(value).is_lifetime()
                && numbers[value] == u32::MAX
            {
                numbers[value] = values.len() as u32;
                values.push(value);
            }
        }
        let mut lifetimes = Self {
            sets: Sets::new(values.len()),
            faults: Vec::new(),
            before: vec![Set::EMPTY; flow.steps.len()],
            entering: vec![None; flow.nodes.len()],
            flow,
            values,
            numbers,
            needs: SecondaryMap::new(),
            objects: SecondaryMap::new(),
        };
        lifetimes.solve();
        if lifetimes.faults.is_empty() {
            lifetimes.check_borrows(body);
        }
        lifetimes
    }

    /// The number of a value that is a lifetime, in reachable code.
    pub(crate) fn number(&self, lifetime: Value) -> u32 {
        self.numbers[lifetime]
    }

    /// The first `most` lifetimes that may be in `set`.
    pub(crate) fn members(&self, set: Set, most: usize) -> Vec<Value> {
        self.sets
            .members(set, most)
            .into_iter()
            .map(|number| self.values[number as usize])
            .collect()
    }

    /// Sweeps until nothing changes. States only get worse, so a fault that shows early is real,
    /// and ends the search.
    fn solve(&mut self) {
        let mut is_due = vec![false; self.flow.nodes.len()];
        for &entry in &self.flow.entries {
            self.entering[entry] = Some(Set::EMPTY);
            is_due[entry] = true;
        }
        while self.faults.is_empty() && is_due.contains(&true) {
            for position in 0..self.flow.order.len() {
                let node = self.flow.order[position];
                let (true, Some(state)) = (std::mem::take(&mut is_due[node]), self.entering[node])
                else {
                    continue;
                };
                let state = self.flow.nodes[node]
                    .steps
                    .clone()
                    .fold(state, |state, step| self.step(node, step, state));
                for &next in &self.flow.nodes[node].successors {
                    let merged = Some(
                        self.entering[next]
                            .map_or(state, |earlier| self.sets.merge(earlier, state)),
                    );
                    is_due[next] |= std::mem::replace(&mut self.entering[next], merged) != merged;
                }
            }
        }
    }

    /// Checks one step as far as it concerns a lifetime itself, and gives the state after it.
    fn step(&mut self, node: usize, step: usize, state: Set) -> Set {
        self.before[step] = state;
        match self.flow.steps[step].event {
            Event::Define(value) if self.flow.role(value).is_lifetime() => {
                if self.sets.may_contain(state, self.numbers[value]) {
                    self.record(node, step, value);
                }
                self.sets.with(state, self.numbers[value])
            }
            Event::End(value) => {
                if !self.sets.must_contain(state, self.numbers[value]) {
                    self.record(node, step, value);
                }
                self.sets.without(state, self.numbers[value])
            }
            Event::Exit => {
                for value in self.members(state, MOST_FAULTS) {
                    self.record(node, step, value);
                }
                state
            }
            _ => state,
        }
    }

    fn record(&mut self, node: usize, step: usize, lifetime: Value) {
        if self.faults.len() < MOST_FAULTS
            && self.faults.iter().all(|fault| fault.lifetime != lifetime)
        {
            self.faults.push(Fault { node, step, lifetime });
        }
    }
}
