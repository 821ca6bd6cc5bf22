//! Works out which lifetimes each guaranteed value relies on, and checks that they are live
//! wherever it is used.
//!
//! The end of a scope counts as a use, which is how an owner that is consumed while borrowed shows.

use clave_ir::{Body, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Lifetimes, MOST_FAULTS};
use crate::analysis::{Event, Role, Set};
use crate::ops::{field_index, properties};
use crate::{Demand, Kind, OwnOp, operand_constraint};

/// What addresses of one field certainly agree on: the object or else the address itself, and the
/// index.
type Field = (Value, Option<usize>);

impl Lifetimes {
    /// Checks every use and every write against the states, which must be complete.
    pub(super) fn check_borrows(&mut self, body: &Body) {
        while self.propagate_needs(body) {}
        let readers = self.readers(body);
        for position in 0..self.flow.order.len() {
            let node = self.flow.order[position];
            for step in self.flow.nodes[node].steps.clone() {
                let wrong = match self.flow.steps[step].event {
                    Event::Use(value) => {
                        let needs = self.needs(value);
                        self.sets.uncertain(needs, self.before[step])
                    }
                    Event::Write(address) => {
                        let readers =
                            readers.get(&self.field(body, address)).copied().unwrap_or_default();
                        self.sets.common(readers, self.before[step])
                    }
                    _ => continue,
                };
                // Of a scope and its owner, the innermost is to blame, and that has the larger
                // number.
                if let Some(&lifetime) = self.members(wrong, MOST_FAULTS).last() {
                    self.record(node, step, lifetime);
                }
            }
        }
    }

    /// The lifetimes that must be live wherever `value` is used.
    pub(crate) fn needs(&mut self, value: Value) -> Set {
        if self.flow.role(value) == Role::Owner {
            self.sets.with(Set::EMPTY, self.numbers[value])
        } else {
            self.needs[value]
        }
    }

    /// One sweep that hands needs from operands to results and along links. It says whether
    /// another is due, which only a back edge can cause.
    fn propagate_needs(&mut self, body: &Body) -> bool {
        let mut is_stale = false;
        let mut is_read = SecondaryMap::<Value, bool>::new();
        for position in 0..self.flow.order.len() {
            let node = self.flow.order[position];
            for step in self.flow.nodes[node].steps.clone() {
                match self.flow.steps[step].event {
                    Event::Define(value) => self.derive_needs(body, value),
                    Event::Use(value) => is_read[value] = true,
                    _ => {}
                }
            }
            for (receiver, needs) in self.received_needs(body, node) {
                let needs = self.sets.union(self.needs[receiver], needs);
                is_stale |= self.needs[receiver] != needs && is_read[receiver];
                self.needs[receiver] = needs;
            }
        }
        is_stale
    }

    fn derive_needs(&mut self, body: &Body, value: Value) {
        let source = body.defining_op(value).filter(|&op| body.regions(op).is_empty());
        if let Some(op) = source
            && matches!(OwnOp::of(body, op), Some(OwnOp::BeginBorrow | OwnOp::Copy | OwnOp::Move))
        {
            self.objects[value] = Some(self.object(body.operands(op)[0]));
        }
        let mut needs = match self.flow.role(value) {
            Role::Scope => self.sets.with(self.needs[value], self.numbers[value]),
            Role::Projection => self.needs[value],
            _ => return,
        };
        if let Some(op) = source {
            for (index, &operand) in body.operands(op).iter().enumerate() {
                if operand_constraint(body, op, index).demand(Kind::of(body, operand))
                    == Some(Demand::Live)
                {
                    let inherited = self.needs(operand);
                    needs = self.sets.union(needs, inherited);
                }
            }
        }
        self.needs[value] = needs;
    }

    /// The guaranteed receivers of a link, each with what it needs from there on. Where the link
    /// also passes a lifetime that is needed, that is the lifetime's receiver.
    fn received_needs(&mut self, body: &Body, node: usize) -> Vec<(Value, Set)> {
        let mut guaranteed = self.passed(body, node);
        guaranteed.retain(|&(_, receiver)| Kind::of(body, receiver) == Kind::Guaranteed);
        if guaranteed.is_empty() {
            return Vec::new();
        }
        let heirs: FxHashMap<Value, Value> = self.handed(body, node).into_iter().collect();
        let ended =
            heirs.keys().fold(Set::EMPTY, |set, &old| self.sets.with(set, self.numbers[old]));
        let merged = self.entering[self.flow.nodes[node].successors[0]].unwrap_or_default();
        let mut received = Vec::new();
        for (argument, receiver) in guaranteed {
            let renamed = self.sets.common(self.needs[argument], ended);
            let mut needs = self.without(self.needs[argument], renamed);
            for old in self.members(renamed, usize::MAX) {
                needs = self.sets.with(needs, self.numbers[heirs[&old]]);
            }
            // What is not live on every way to the target can never be ended from there on.
            let stranded = self.sets.uncertain(needs, merged);
            received.push((receiver, self.without(needs, stranded)));
        }
        received
    }

    fn without(&mut self, set: Set, removed: Set) -> Set {
        let numbers = self.sets.members(removed, usize::MAX);
        numbers.into_iter().fold(set, |set, number| self.sets.without(set, number))
    }

    /// The arguments of the link that `node` may stand for, each with its receiver.
    fn passed(&self, body: &Body, node: usize) -> Vec<(Value, Value)> {
        if self.flow.nodes[node].steps.is_empty() {
            return Vec::new();
        }
        let Some((_, link)) = self.flow.link(body, node) else { return Vec::new() };
        link.arguments.iter().copied().zip(link.target.receivers(body)).collect()
    }

    /// The lifetimes that a link ends, each with the one that continues it.
    fn handed(&self, body: &Body, node: usize) -> Vec<(Value, Value)> {
        let mut pairs = self.passed(body, node);
        pairs.retain(|&(argument, receiver)| {
            self.flow.role(argument).is_lifetime() && self.flow.role(receiver).is_lifetime()
        });
        pairs
    }

    /// For each field, the borrowing loads from it and all their reborrows.
    fn readers(&mut self, body: &Body) -> FxHashMap<Field, Set> {
        let load = |&scope: &Value| {
            Some((scope, body.operands(OwnOp::defining(body, scope, OwnOp::LoadBorrow)?)[0]))
        };
        let loads: Vec<(Value, Value)> = self.values.iter().filter_map(load).collect();
        let mut readers = FxHashMap::default();
        if loads.is_empty() {
            return readers;
        }
        let mut pairs: Vec<_> =
            self.flow.order.iter().rev().flat_map(|&node| self.handed(body, node)).collect();
        pairs.retain(|&(argument, _)| self.flow.role(argument) == Role::Scope);
        let mut heirs = SecondaryMap::<Value, Set>::new();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &(scope, reborrow) in &pairs {
                let inherited = self.sets.with(heirs[reborrow], self.numbers[reborrow]);
                let all = self.sets.union(heirs[scope], inherited);
                has_grown |= std::mem::replace(&mut heirs[scope], all) != all;
            }
        }
        for (scope, address) in loads {
            let field = self.field(body, address);
            let scopes = self.sets.with(heirs[scope], self.numbers[scope]);
            let all = readers.entry(field).or_default();
            *all = self.sets.union(*all, scopes);
        }
        readers
    }

    fn object(&self, value: Value) -> Value {
        self.objects[value].unwrap_or(value)
    }

    fn field(&self, body: &Body, address: Value) -> Field {
        match OwnOp::defining(body, address, OwnOp::Field) {
            Some(op) => (self.object(body.operands(op)[0]), field_index(properties(body, op))),
            None => (address, None),
        }
    }
}
