//! A function as a graph of the events that matter to lifetimes.
//!
//! A node is a straight run of operations, or one link between two runs. Structured regions are
//! spliced in, so nothing after this needs to know about them. Any other region is a graph of its
//! own. Unreachable code is left out.

use std::ops::Range;

use clave_ir::{Block, Body, Effects, Op, Opcode, Region, Traits, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::links::is_transparent;
use super::role::forwarding_receivers;
use super::{Link, Role, Target, links};
use crate::types::{is_address, is_managed};
use crate::{Constraint, Demand, Kind, OwnOp, operand_constraint};

/// Something that happens to a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Event {
    /// It gets its value.
    Define(Value),
    /// It must be valid.
    Use(Value),
    /// Its lifetime ends.
    End(Value),
    /// The memory at this address may change.
    Write(Value),
    /// The operation may run other code, or release an object.
    Effect,
    /// The function returns.
    Exit,
}

/// An event with the operation that causes it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub op: Op,
    pub event: Event,
}

/// Events that follow one another.
#[derive(Clone, Default)]
pub(crate) struct Node {
    pub steps: Range<usize>,
    pub successors: SmallVec<[usize; 2]>,
    /// For a link: the operation that it leaves, and which of that one's links it is.
    pub link: Option<(Op, usize)>,
}

/// A use that is wrong wherever it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Misuse {
    /// The operand's constraint refuses the value's kind.
    Refused(Op, Value, Constraint),
    /// The use would end a lifetime that the value does not have.
    Ended(Op, Value),
    /// The use stands in a region of this operation, which may run at any time.
    Captured(Op, Value, Op),
    /// A call gives a guaranteed result.
    Returned(Op, Value),
}

impl Misuse {
    /// The operation at fault.
    pub(crate) fn op(self) -> Op {
        let (Self::Refused(op, ..)
        | Self::Ended(op, _)
        | Self::Captured(op, ..)
        | Self::Returned(op, _)) = self;
        op
    }
}

/// The graph.
#[derive(Default)]
pub(crate) struct Flow {
    pub steps: Vec<Step>,
    pub nodes: Vec<Node>,
    /// The nodes in reverse postorder.
    pub order: Vec<usize>,
    pub entries: Vec<usize>,
    pub roles: SecondaryMap<Value, Option<Role>>,
    pub misuses: Vec<Misuse>,
}

impl Flow {
    /// The graph of `body`, which must have passed the IR's verifier.
    pub(crate) fn new(body: &Body) -> Self {
        let mut builder = FlowBuilder {
            body,
            flow: Self::default(),
            starts: SecondaryMap::new(),
            continuations: FxHashMap::default(),
            frames: SecondaryMap::new(),
            pending: Vec::new(),
        };
        for receiver in forwarding_receivers(body) {
            builder.flow.roles[receiver] = Some(Role::Projection);
        }
        for block in body.all_blocks() {
            builder.frame(block);
        }
        while let Some((node, target)) = builder.pending.pop() {
            builder.run(node, target);
        }
        let mut flow = builder.flow;
        flow.order = flow.reverse_postorder();
        flow
    }

    /// The role of a value that some event mentions.
    pub(crate) fn role(&self, value: Value) -> Role {
        self.roles[value].unwrap_or(Role::Untracked)
    }

    /// The link that `node` stands for, with the operation that it leaves.
    pub(crate) fn link<'a>(&self, body: &'a Body, node: usize) -> Option<(Op, Link<'a>)> {
        let (op, index) = self.nodes[node].link?;
        let link = if body.edges(op).is_empty() {
            links(body, op)[index]
        } else {
            Link::along(body, body.edges(op).get(index))
        };
        Some((op, link))
    }

    fn reverse_postorder(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut seen = vec![false; self.nodes.len()];
        let mut stack: Vec<_> = self
            .entries
            .iter()
            .map(|&entry| (entry, self.nodes[entry].successors.iter()))
            .collect();
        while let Some((node, successors)) = stack.last_mut() {
            match successors.next_back() {
                Some(&next) if std::mem::replace(&mut seen[next], true) => {}
                Some(&next) => stack.push((next, self.nodes[next].successors.iter())),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

struct FlowBuilder<'a> {
    body: &'a Body,
    flow: Flow,
    starts: SecondaryMap<Block, Option<usize>>,
    continuations: FxHashMap<Op, usize>,
    /// For each block, the innermost region around it that is a graph of its own.
    frames: SecondaryMap<Block, Option<Region>>,
    pending: Vec<(usize, Target)>,
}

impl FlowBuilder<'_> {
    /// Notes the frame of `block`, and starts a graph if the block starts a frame. Outer blocks
    /// must come first.
    fn frame(&mut self, block: Block) {
        let Some(region) = self.body.region_of(block) else { return };
        let owner = self.body.region_parent(region);
        match self.body.block_of(owner) {
            Some(outer) if is_transparent(self.body, owner) => {
                self.frames[block] = self.frames[outer]
            }
            _ => {
                self.frames[block] = Some(region);
                if self.body.is_entry(block) {
                    let first = self.flow.steps.len();
                    self.define(owner, self.body.arguments(block).iter().copied());
                    let entry = self.finish_node(first, Target::Block(block), None);
                    self.flow.entries.push(entry);
                }
            }
        }
    }

    /// Adds a node with the steps from `first` on, which leads to `target`.
    fn finish_node(&mut self, first: usize, target: Target, link: Option<(Op, usize)>) -> usize {
        let fresh = self.flow.nodes.len();
        let next = match target {
            Target::Block(block) => *self.starts[block].get_or_insert(fresh),
            Target::After(op) => *self.continuations.entry(op).or_insert(fresh),
        };
        if next == fresh {
            self.flow.nodes.push(Node::default());
            self.pending.push((next, target));
        }
        self.flow.nodes.push(Node {
            steps: first..self.flow.steps.len(),
            successors: [next].into_iter().collect(),
            link,
        });
        self.flow.nodes.len() - 1
    }

    /// Fills `node` with the operations from `start` to the next one that has links.
    fn run(&mut self, node: usize, start: Target) {
        let body = self.body;
        let first = self.flow.steps.len();
        let mut cursor = match start {
            Target::Block(block) => body.first_op(block),
            Target::After(op) => body.next_op(op),
        };
        while let Some(op) = cursor {
            let links = links(body, op);
            let carried = links
                .first()
                .filter(|link| link.edge.is_none())
                .map_or(0, |link| link.arguments.len());
            let operands = &body.operands(op)[..body.operands(op).len() - carried];
            self.uses(op, operands, |index| operand_constraint(body, op, index));
            self.effects(op);
            if !links.is_empty() {
                self.flow.nodes[node].steps = first..self.flow.steps.len();
                self.flow.nodes[node].successors = links
                    .iter()
                    .enumerate()
                    .map(|(index, link)| self.link(op, index, link))
                    .collect();
                return;
            }
            self.define_results(op);
            cursor = body.next_op(op);
            if cursor.is_none() && body.opcode(op) != Opcode::Unreachable {
                self.push(op, Event::Exit);
            }
        }
        self.flow.nodes[node].steps = first..self.flow.steps.len();
    }

    /// The node for a link. A terminator's results exist on its first edge only.
    fn link(&mut self, op: Op, index: usize, link: &Link<'_>) -> usize {
        let body = self.body;
        let first = self.flow.steps.len();
        let receivers = link.target.receivers(body);
        let mut forwarded = SmallVec::<[Value; 4]>::new();
        let mut handed = SmallVec::<[Value; 4]>::new();
        for (position, &argument) in link.arguments.iter().enumerate() {
            match receivers.get(position).map(|&receiver| self.role(receiver)) {
                Some(Role::Projection) => forwarded.push(argument),
                _ => handed.push(argument),
            }
        }
        // These go first, since the same link may hand on the scopes that they rely on.
        self.uses(op, &forwarded, |_| Constraint::BORROW);
        self.uses(op, &handed, |position| {
            Constraint::of_block_argument(body.type_of(handed[position]))
        });
        if index == 0 && link.edge.is_some() {
            self.define_results(op);
        }
        self.define(op, receivers);
        self.finish_node(first, link.target, Some((op, index)))
    }

    /// Scopes are checked before anything ends, and what must stay live is checked afterwards. So
    /// one operation may end a scope together with its owner, but may not consume a value that it
    /// also borrows.
    fn uses(&mut self, op: Op, values: &[Value], constraint: impl Fn(usize) -> Constraint) {
        let mut ended = SmallVec::<[Value; 4]>::new();
        let mut live = SmallVec::<[Value; 4]>::new();
        for (index, &value) in values.iter().enumerate() {
            let kind = Kind::of(self.body, value);
            if kind == Kind::Trivial {
                continue;
            }
            let constraint = constraint(index);
            let role = self.role(value);
            match (self.capturing_op(op, value), constraint.demand(kind)) {
                (Some(owner), _) => self.flow.misuses.push(Misuse::Captured(op, value, owner)),
                (_, None) => self.flow.misuses.push(Misuse::Refused(op, value, constraint)),
                _ if role == Role::Untracked => {}
                (_, Some(Demand::Live)) => live.push(value),
                _ if role.is_lifetime() && !is_address(self.body.type_of(value)) => {
                    ended.push(value)
                }
                _ => self.flow.misuses.push(Misuse::Ended(op, value)),
            }
        }
        for &value in &ended {
            if self.role(value) == Role::Scope {
                self.push(op, Event::Use(value));
            }
        }
        let events = ended.into_iter().map(Event::End).chain(live.into_iter().map(Event::Use));
        self.flow.steps.extend(events.map(|event| Step { op, event }));
    }

    /// Whatever is not of the dialect may write to each address that it is given.
    fn effects(&mut self, op: Op) {
        let body = self.body;
        let sort = OwnOp::of(self.body, op);
        if sort.is_none_or(OwnOp::writes) {
            for &operand in body.operands(op) {
                if is_address(body.type_of(operand)) {
                    self.push(op, Event::Write(operand));
                }
            }
        }
        if may_run_code(body, op) {
            self.push(op, Event::Effect);
        }
    }

    fn define_results(&mut self, op: Op) {
        for result in self.body.results(op).iter() {
            if self.role(result) == Role::Projection && self.body.opcode(op).is(Traits::CALL) {
                self.flow.misuses.push(Misuse::Returned(op, result));
            } else {
                self.define(op, [result]);
            }
        }
    }

    fn define(&mut self, op: Op, values: impl IntoIterator<Item = Value>) {
        for value in values {
            if self.role(value) != Role::Untracked {
                self.push(op, Event::Define(value));
            }
        }
    }

    fn capturing_op(&self, op: Op, value: Value) -> Option<Op> {
        let frame = self.frames[self.body.block_of(op)?]?;
        (self.frames[self.body.defining_block(value)?] != Some(frame))
            .then(|| self.body.region_parent(frame))
    }

    fn role(&mut self, value: Value) -> Role {
        *self.flow.roles[value].get_or_insert_with(|| Role::of(self.body, value))
    }

    fn push(&mut self, op: Op, event: Event) {
        self.flow.steps.push(Step { op, event });
    }
}

/// Whether `op` may call, run a destructor, or do something that the dialect knows nothing about.
fn may_run_code(body: &Body, op: Op) -> bool {
    match (OwnOp::of(body, op), body.opcode(op)) {
        (Some(OwnOp::Destroy), _) => Kind::of(body, body.operands(op)[0]) != Kind::Trivial,
        (Some(OwnOp::StoreAssign), _) => is_managed(body.type_of(body.operands(op)[0])),
        (Some(_), _) => false,
        (None, opcode @ Opcode::Dialect(_)) => {
            opcode.info().effects.contains(Effects::WRITE) || !body.regions(op).is_empty()
        }
        (None, opcode) => opcode.is(Traits::CALL),
    }
}
