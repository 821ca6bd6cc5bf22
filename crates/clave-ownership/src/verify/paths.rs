//! Searches the graph for the places that explain a fault.

use std::collections::VecDeque;
use std::ops::Range;

use clave_ir::Value;

use crate::analysis::{Event, Fault, Flow, Lifetimes};

/// The graph, seen backwards from one fault.
pub(super) struct Paths<'a> {
    analysis: &'a Lifetimes,
    flow: &'a Flow,
    fault: Fault,
    predecessors: Vec<Vec<usize>>,
}

impl<'a> Paths<'a> {
    pub(super) fn new(analysis: &'a Lifetimes, fault: Fault) -> Self {
        let flow = &analysis.flow;
        let mut predecessors = vec![Vec::new(); flow.nodes.len()];
        for &node in &flow.order {
            for &next in flow.nodes[node].successors.iter() {
                predecessors[next].push(node);
            }
        }
        Self { analysis, flow, fault, predecessors }
    }

    /// The nearest step that ends the lifetime on a path to the fault.
    pub(super) fn earlier_end(&self) -> Option<usize> {
        let mut found = None;
        self.search([self.fault.node], self.before_fault(), |_, change| {
            found = found.or(change.filter(|&step| self.is_end(step)));
            change.is_none()
        });
        found
    }

    /// The steps that end the lifetime.
    pub(super) fn ends(&self) -> impl Iterator<Item = usize> {
        (0..self.flow.steps.len()).filter(|&step| self.is_end(step))
    }

    /// For a leak, the link after which the lifetime can no longer end, though it could before.
    pub(super) fn losing_link(&self) -> Option<usize> {
        let first_change =
            |node: usize| self.flow.nodes[node].steps.clone().find(|&step| self.is_change(step));
        let ending = (0..self.flow.nodes.len())
            .filter(|&node| first_change(node).is_some_and(|step| self.is_end(step)));
        let mut can_end_after = vec![false; self.flow.nodes.len()];
        self.search(ending, 0..0, |node, change| {
            can_end_after[node] = true;
            change.is_none()
        });

        let mut found = None;
        let number = self.analysis.number(self.fault.lifetime);
        self.search([self.fault.node], self.before_fault(), |node, change| {
            let is_live = self.analysis.entering[node]
                .is_some_and(|state| self.analysis.sets.may_contain(state, number));
            let goes_on = change.is_none() && is_live && !can_end_after[node];
            let follows_choice =
                self.predecessors[node].iter().any(|&source| can_end_after[source]);
            if goes_on && follows_choice && self.flow.nodes[node].link.is_some() {
                found = found.or(Some(node));
            }
            goes_on
        });
        let is_own_link =
            self.predecessors[self.fault.node].iter().any(|&source| can_end_after[source]);
        found.or(Some(self.fault.node)
            .filter(|&node| is_own_link && self.flow.nodes[node].link.is_some()))
    }

    fn before_fault(&self) -> Range<usize> {
        self.flow.nodes[self.fault.node].steps.start..self.fault.step
    }

    /// Goes backwards through the steps `first`, and then breadth first through what leads to
    /// `starts`. `visit` sees each node with the last step in it that begins or ends the lifetime,
    /// and says whether to go on from there.
    fn search(
        &self,
        starts: impl IntoIterator<Item = usize>,
        first: Range<usize>,
        mut visit: impl FnMut(usize, Option<usize>) -> bool,
    ) {
        let last_change = |steps: Range<usize>| steps.rev().find(|&step| self.is_change(step));
        if let Some(step) = last_change(first) {
            visit(self.fault.node, Some(step));
            return;
        }
        let mut pending = VecDeque::from_iter(starts);
        let mut seen = vec![false; self.flow.nodes.len()];
        while let Some(later) = pending.pop_front() {
            for &node in &self.predecessors[later] {
                if !std::mem::replace(&mut seen[node], true)
                    && visit(node, last_change(self.flow.nodes[node].steps.clone()))
                {
                    pending.push_back(node);
                }
            }
        }
    }

    fn is_end(&self, step: usize) -> bool {
        self.flow.steps[step].event == Event::End(self.lifetime())
    }

    fn is_change(&self, step: usize) -> bool {
        self.is_end(step) || self.flow.steps[step].event == Event::Define(self.lifetime())
    }

    fn lifetime(&self) -> Value {
        self.fault.lifetime
    }
}
