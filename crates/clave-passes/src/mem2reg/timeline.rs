//! Puts blocks and accesses in the preorder of the dominator tree, so that what a point dominates
//! is an interval.
//!
//! A nested region comes at the place of its operation.

use clave_ir::{Block, Body, DominatorTree, Op, Region, Value};

use super::Slot;

/// A point in the preorder.
pub(super) type Time = u32;

/// When a block is visited.
#[derive(Clone, Copy, Default)]
pub(super) struct Visit {
    /// Before its first operation.
    pub start: Time,
    /// After its last operation.
    pub end: Time,
    /// After everything that it dominates.
    pub leave: Time,
}

/// A load or store of a slot in a reachable block.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub time: Time,
    pub block: Block,
    /// What is loaded or stored.
    pub value: Value,
    pub is_store: bool,
    /// The index of the next event of the same slot.
    next: u32,
}

const NONE: u32 = u32::MAX;

pub(super) struct Timeline {
    visits: Vec<Visit>,
    events: Vec<Event>,
    /// The first and the last event of each slot.
    ends: Vec<(u32, u32)>,
    /// The index of the slot that each value is the address of.
    slot_indices: Vec<u32>,
    clock: Time,
}

impl Timeline {
    pub fn new(body: &Body, tree: &DominatorTree, slots: &[Slot]) -> Self {
        let mut timeline = Self {
            visits: vec![Visit::default(); body.block_count()],
            events: Vec::with_capacity(body.op_count() / 2),
            ends: vec![(NONE, NONE); slots.len()],
            slot_indices: vec![NONE; body.value_count()],
            clock: 0,
        };
        for (slot, index) in slots.iter().zip(0..) {
            timeline.slot_indices[slot.address.as_u32() as usize] = index;
        }
        for region in body.regions(body.root()).iter() {
            timeline.visit_region(body, tree, region);
        }
        timeline
    }

    /// The times of `block`. Those of an unreachable block lie before every definition.
    #[inline]
    pub fn visit(&self, block: Block) -> Visit {
        self.visits[block.as_u32() as usize]
    }

    /// The events of the slot at `index`, in order.
    pub fn events(&self, index: usize) -> impl Iterator<Item = &Event> {
        let first = self.events.get(self.ends[index].0 as usize);
        std::iter::successors(first, |event| self.events.get(event.next as usize))
    }

    /// It recurses as deep as regions nest.
    fn visit_region(&mut self, body: &Body, tree: &DominatorTree, region: Region) {
        let Some(entry) = body.first_block(region) else { return };
        let blocks = tree.preorder()[tree.subtree(entry)]
            .iter()
            .filter(|&&block| body.region_of(block) == Some(region));
        for &block in blocks.clone() {
            let start = self.tick();
            for op in body.ops(block) {
                self.note(body, block, op);
                for region in body.regions(op).iter() {
                    self.visit_region(body, tree, region);
                }
            }
            self.visits[block.as_u32() as usize] =
                Visit { start, end: self.tick(), leave: self.tick() };
        }
        for &block in blocks.rev().filter(|&&block| block != entry) {
            let leave = self.visit(block).leave;
            if let Some(parent) =
                tree.parent(block).map(|parent| &mut self.visits[parent.as_u32() as usize])
            {
                parent.leave = parent.leave.max(leave);
            }
        }
    }

    #[inline]
    fn note(&mut self, body: &Body, block: Block, op: Op) {
        let Some(access) = body.as_access(op) else { return };
        let Some((first, last)) =
            self.ends.get_mut(self.slot_indices[access.address.as_u32() as usize] as usize)
        else {
            return;
        };
        let index = self.events.len() as u32;
        match self.events.get_mut(std::mem::replace(last, index) as usize) {
            Some(previous) => previous.next = index,
            None => *first = index,
        }
        let time = self.tick();
        let value = access.stored.unwrap_or_else(|| body.result(op));
        self.events.push(Event {
            time,
            block,
            value,
            is_store: access.stored.is_some(),
            next: NONE,
        });
    }

    fn tick(&mut self) -> Time {
        self.clock += 1;
        self.clock
    }
}

/// What gives a slot its value.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// Nothing.
    Uninitialized,
    /// A store of this value.
    Stored(Value),
    /// The join with this index.
    Join(u32),
}

/// A source, with the interval that it dominates.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub start: Time,
    pub leave: Time,
    pub source: Source,
}

/// The closest dominating source of one slot, at every time.
#[derive(Default)]
pub(super) struct History {
    /// The times at which it changes, in order.
    changes: Vec<(Time, Source)>,
    open: Vec<Scope>,
}

impl History {
    /// Starts over with `scopes`, which must be in the order of their starts.
    pub fn rebuild(&mut self, scopes: &[Scope]) {
        self.changes.clear();
        self.changes.push((0, Source::Uninitialized));
        for &scope in scopes {
            self.close_until(scope.start);
            self.open.push(scope);
            self.changes.push((scope.start, scope.source));
        }
        self.close_until(Time::MAX);
    }

    /// The source that holds at `time`.
    #[inline]
    pub fn at(&self, time: Time) -> Source {
        self.changes[self.changes.partition_point(|change| change.0 <= time) - 1].1
    }

    fn close_until(&mut self, time: Time) {
        while let Some(closed) = self.open.pop_if(|scope| scope.leave < time) {
            self.changes.push((
                closed.leave,
                self.open.last().map_or(Source::Uninitialized, |outer| outer.source),
            ));
        }
    }
}
