//! Replaces loads with values that are already at hand.
//!
//! From a load, a search goes backwards until it meets a store, load or transfer that holds the
//! bytes, or something that may change them. Where paths join it goes on along each, with the
//! address translated through the block's arguments. If every path has the value, new block
//! arguments carry it to the load. If all edges into the nearest join but one have it, the load
//! moves onto that edge (partial redundancy elimination).
//!
//! The search never passes the definition of a value in the address, so it never compares two
//! iterations' addresses.

mod paths;
mod reload;

use clave_ir::{
    Block, DataLayout, Definition, DominatorTree, Edge, Editor, Flags, Name, Op, Opcode, Operator,
    Position, Type, Value, name,
};
use cranelift_entity::SecondaryMap;
use paths::Node;
use rustc_hash::FxHashMap;

use super::bits::is_plain_data;
use super::bytewise::is_copied;
use super::cache::OpCache;
use super::emit::{Emitter, Place};
use super::sources::{Event, Finding, Source};
use crate::Environment;
use crate::analysis::alias::{AliasAnalysis, Location};
use crate::analysis::pointer::Object;
use crate::analysis::{Transfer, has_opaque_edges, simplify};
use crate::rewrite::SsaUpdater;

/// How many operations and edges the search for one load may visit.
const BUDGET: usize = 500;
/// Through how many copies in a row a load is followed.
const COPY_DEPTH: usize = 4;

/// What is kept from one load to the next.
pub(super) struct LoadElimination<'a> {
    environment: &'a dyn Environment,
    layout: DataLayout,
    /// Of the graph before any edge was split.
    dominators: &'a DominatorTree,
    alias: AliasAnalysis<'a>,
    events: OpCache<Event>,
    budget: usize,
    nodes: Vec<Node>,
    /// For a block, its place in `nodes`, if the node there agrees.
    node_of: SecondaryMap<Block, u32>,
    /// The unreachable blocks that lead to those of `nodes`.
    dead_ends: Vec<Block>,
    updater: SsaUpdater,
    /// Loads that were created to read from the source of a copy.
    created: Vec<Op>,
    /// The value of each load that has been replaced. It stays until the end, so that later loads
    /// find that value there and need not build it again.
    replaced: FxHashMap<Op, Value>,
}

/// The load that is being replaced.
#[derive(Clone, Copy)]
struct Query {
    load: Op,
    ty: Type,
}

impl<'a> LoadElimination<'a> {
    pub fn new(
        editor: &Editor,
        dominators: &'a DominatorTree,
        environment: &'a dyn Environment,
    ) -> Self {
        Self {
            environment,
            layout: environment.layout(),
            dominators,
            alias: AliasAnalysis::with_order(editor, dominators, environment),
            events: OpCache::new(),
            budget: 0,
            nodes: Vec::new(),
            node_of: SecondaryMap::new(),
            dead_ends: Vec::new(),
            updater: SsaUpdater::default(),
            created: Vec::new(),
            replaced: FxHashMap::default(),
        }
    }

    /// Takes note that the operands of `op` have become final.
    #[inline]
    pub fn refresh(&mut self, op: Op) {
        self.events.forget(op);
    }

    /// Replaces the plain `load` if it can.
    pub fn eliminate(&mut self, editor: &mut Editor, load: Op) {
        let Some(mut value) = self.value_of(editor, load) else { return };
        for _ in 0..COPY_DEPTH {
            let Some(created) = self.created.pop() else { break };
            if let Some(known) = simplify(editor, created, self.environment)
                .or_else(|| self.value_of(editor, created))
            {
                if value == editor.result(created) {
                    value = known;
                }
                editor.replace_with_value(created, known);
            }
        }
        self.created.clear();
        // Round a loop, one of those may have found its value in this very load.
        editor.replace_all_uses(editor.result(load), value);
        // The value may have kept a promise that makes it poison, which this load shared and a
        // later one does not.
        let attributes = editor.operator(load).attributes;
        let has_promise = attributes.entries().iter().any(|entry| is_promise(entry.0));
        if has_promise && !attributes.has(name!("!noundef")) {
            editor.discard(load);
        } else {
            self.replaced.insert(load, value);
        }
    }

    /// The value that the load or store `access` shows memory to hold, whether or not it has been
    /// replaced.
    pub fn held_by(&self, editor: &Editor, access: Op) -> Value {
        self.replaced.get(&access).copied().unwrap_or_else(|| held_value(editor, access))
    }

    /// Erases the loads that have been replaced.
    pub fn finish(self, editor: &mut Editor) {
        let mut loads: Vec<Op> = self.replaced.into_keys().collect();
        loads.sort_unstable();
        for load in loads {
            editor.discard(load);
        }
    }

    fn value_of(&mut self, editor: &mut Editor, load: Op) -> Option<Value> {
        let query = Query { load, ty: editor.type_of(editor.result(load)) };
        let event =
            self.events.get(load, || Event::of(editor, load, &self.alias, self.environment));
        let &Event::Load(mut location) = event else { return None };
        if location.size.exact().is_none() || !query.ty.is_mergeable() {
            return None;
        }
        self.budget = BUDGET;
        let mut block = editor.block_of(load)?;
        let mut last = editor.previous_op(load);
        loop {
            match self.scan(editor, query, last, &location) {
                Finding::Source(source) => {
                    return Some(self.read(editor, query, source, Some(load)));
                }
                Finding::Barrier => return None,
                Finding::Nothing => {}
            }
            let Some(edge) = editor.single_incoming(block) else {
                // The bytes of a scalar are not worth a vector register.
                if is_copied(editor, load) && query.ty.is_vector() {
                    return None;
                }
                return self.merge_paths(editor, query, block, &location);
            };
            location = self.translate(editor, edge, &location)?;
            block = editor.edge_source_block(edge);
            last = Some(editor.edge_source(edge));
        }
    }

    /// Searches from `last` up to the start of its block.
    fn scan(
        &mut self,
        editor: &Editor,
        query: Query,
        mut last: Option<Op>,
        location: &Location,
    ) -> Finding {
        while let Some(op) = last {
            let Some(budget) = self.budget.checked_sub(1) else { return Finding::Barrier };
            self.budget = budget;
            let event = if Event::is_possible(editor, op) {
                self.events.get(op, || Event::of(editor, op, &self.alias, self.environment))
            } else {
                &Event::None
            };
            let only_reads = matches!(event, Event::Load(_));
            match event.inspect(editor, op, location, &mut self.alias) {
                Finding::Source(source) if self.can_read(editor, query, source, location) => {
                    return Finding::Source(source);
                }
                Finding::Source(_) if only_reads => {}
                Finding::Nothing => {}
                Finding::Barrier if editor.opcode(op) == Opcode::Select => {
                    return self
                        .at_both_arms(editor, query, op, location)
                        .map_or(Finding::Barrier, Finding::Source);
                }
                _ => return Finding::Barrier,
            }
            last = editor.previous_op(op);
        }
        Finding::Nothing
    }

    /// The accesses in the block of `select` that hold `location` for each of its arms.
    fn at_both_arms(
        &mut self,
        editor: &Editor,
        query: Query,
        select: Op,
        location: &Location,
    ) -> Option<Source> {
        let mut accesses = [select; 2];
        for (access, &arm) in accesses.iter_mut().zip(&editor.operands(select)[1..]) {
            let pick = |value| if value == editor.result(select) { arm } else { value };
            let address = location.address.substitute(editor, self.layout, pick)?;
            let there = Location::new(editor, address, location.size, self.environment);
            let Finding::Source(Source::Access(op, 0)) =
                self.scan(editor, query, editor.previous_op(select), &there)
            else {
                return None;
            };
            if editor.type_of(held_value(editor, op)) != query.ty {
                return None;
            }
            *access = op;
        }
        Some(Source::Chosen(select, accesses))
    }

    /// `location` in terms of the values at the source of `edge`.
    fn translate(&self, editor: &Editor, edge: Edge, location: &Location) -> Option<Location> {
        if has_opaque_edges(editor, editor.edge_source(edge)) {
            return None;
        }
        let block = editor.edge_target(edge);
        let index_of = |value| match editor.definition(value) {
            Definition::Argument(owner, index) if owner == block => Some(index as usize),
            _ => None,
        };
        if location.address.values().all(|value| index_of(value).is_none()) {
            return Some(*location);
        }
        let incoming =
            |value| index_of(value).map_or(value, |index| editor.edge_arguments(edge)[index]);
        let address = location.address.substitute(editor, self.layout, incoming)?;
        Some(Location {
            tag: location.tag,
            scopes: location.scopes,
            ..Location::new(editor, address, location.size, self.environment)
        })
    }

    fn can_read(&self, editor: &Editor, query: Query, source: Source, location: &Location) -> bool {
        let is_plain =
            |ty| is_plain_data(ty, self.layout) && editor.opcode(query.load) == Opcode::Load;
        match source {
            Source::Access(op, _) => {
                let ty = editor.type_of(held_value(editor, op));
                ty == query.ty
                    || is_plain(ty)
                        && is_plain(query.ty)
                        && self.shows_each_byte(editor, op, query.ty)
            }
            Source::Transfer(transfer, _) if transfer.fills() => is_plain(query.ty),
            // Reading the original pays if the copy may then go, or if the original is a constant.
            Source::Transfer(transfer, _) => {
                let original =
                    Location::at(editor, transfer.source, location.size, self.environment).object;
                matches!(location.object, Object::Slot(_))
                    || matches!(original, Object::Constant(_))
            }
            Source::Chosen(..) | Source::Undefined => true,
        }
    }

    /// Whether what `access` holds tells as much about memory as a load of `ty` would.
    fn shows_each_byte(&self, editor: &Editor, access: Op, ty: Type) -> bool {
        let Some(loaded) = editor.results(access).first() else { return true };
        let held = editor.type_of(loaded);
        let bits = |ty| self.layout.bit_size(ty).unwrap_or(0);
        // A load of `i1` or `i20` says nothing of the other bits in its bytes, and one poison byte
        // makes a whole scalar poison.
        bits(held) % 8 == 0
            && (editor.operator(access).attributes.has(name!("!noundef"))
                || bits(held.scalar()) == 8
                || !ty.is_vector() && bits(held) == bits(ty))
    }

    /// The value that `source` gives the load. What has to be computed goes before `at`, or else
    /// next to the source.
    fn read(&mut self, editor: &mut Editor, query: Query, source: Source, at: Option<Op>) -> Value {
        let layout = self.layout;
        match source {
            Source::Access(op, offset) => {
                weaken_promises(editor, op, query.load);
                let whole = self.held_by(editor, op);
                let model = at.or(editor.next_op(op)).unwrap_or(op);
                Emitter { editor, model, layout }.bits().extract(whole, offset, query.ty)
            }
            Source::Transfer(transfer, _) if transfer.fills() => {
                Emitter { editor, model: at.unwrap_or(transfer.op), layout }
                    .bits()
                    .splat(transfer.source, query.ty)
            }
            Source::Transfer(transfer, offset) => {
                let place = Place::new(transfer.source, transfer.align(editor, Transfer::SOURCE))
                    .plus(offset);
                let value = Emitter { editor, model: transfer.op, layout }.load(place, query.ty);
                self.created.extend(editor.defining_op(value));
                value
            }
            Source::Chosen(select, accesses) => {
                for access in accesses {
                    weaken_promises(editor, access, query.load);
                }
                let [first, second] = accesses.map(|access| self.held_by(editor, access));
                let operator = Operator { flags: Flags::empty(), ..*editor.operator(select) };
                editor.compute(
                    Position::After(select),
                    operator,
                    &[editor.operands(select)[0], first, second],
                    query.ty,
                )
            }
            Source::Undefined => editor.undef(query.ty),
        }
    }
}

/// The value that the load or store `access` shows memory to hold.
pub(super) fn held_value(editor: &Editor, access: Op) -> Value {
    editor.results(access).first().unwrap_or_else(|| editor.operands(access)[0])
}

/// Whether the metadata `key` makes a loaded value poison if it does not hold.
fn is_promise(key: Name) -> bool {
    matches!(key.bytes(), b"!range" | b"!nonnull" | b"!align" | b"!nofpclass")
}

/// Prepares the access `kept` to stand for the load `other` too, by dropping what could make its
/// result poison.
pub(super) fn weaken_promises(editor: &mut Editor, kept: Op, other: Op) {
    let operator = *editor.operator(kept);
    let others = editor.operator(other).attributes;
    // With `!noundef`, a broken promise is undefined behaviour at the first load already.
    if operator.attributes.is_empty() || operator.attributes.has(name!("!noundef")) {
        return;
    }
    let same_bytes = editor.results(kept).first().map(|result| editor.type_of(result))
        == Some(editor.type_of(editor.result(other)));
    let attributes = operator
        .attributes
        .filter(|key, value| !is_promise(key) || same_bytes && others.get(key) == Some(value));
    editor.set_operator(kept, Operator { attributes, ..operator });
}
