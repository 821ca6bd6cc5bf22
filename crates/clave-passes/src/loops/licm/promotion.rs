//! Keeps a memory cell in a register while a loop runs.
//!
//! The cell has one invariant address, and only plain stores to that address may change it. It is
//! loaded in the preheader, and the loop's loads become the value that was last stored. The stores
//! move to the exits as well, if nothing else can look at the cell meanwhile and a store there adds
//! no race.

use clave_ir::{
    Attributes, Block, Editor, Effects, Op, Opcode, Operator, Position, Traits, Value, key,
};
use rustc_hash::FxHashMap;

use super::{MOST_ACCESSES, Motion, footprints};
use crate::analysis::alias::{Escape, Footprint, Location};
use crate::analysis::pointer::Object;
use crate::analysis::{Behavior, Facts, effects};
use crate::rewrite::SsaUpdater;

/// The most cells that one loop gets registers for.
const MOST_CELLS: usize = 16;

struct Cell {
    address: Value,
    /// Its loads and stores, in the order of the loop's blocks.
    accesses: Vec<Op>,
    location: Location,
    /// What all accesses have in common.
    operator: Operator,
    is_certainly_accessed: bool,
    is_certainly_stored: bool,
}

impl Motion<'_, '_> {
    pub(super) fn promote(&mut self, updater: &mut SsaUpdater) {
        if self.accesses.len() > 2 * MOST_ACCESSES {
            return;
        }
        let mut addresses: Vec<Value> = Vec::new();
        for &(store, _) in
            self.accesses.iter().filter(|access| self.editor.opcode(access.0) == Opcode::Store)
        {
            let address = self.editor.operands(store)[1];
            if !addresses.contains(&address) {
                addresses.push(address);
            }
        }
        if addresses.is_empty() {
            return;
        }
        self.find_writers();
        let Some(Some(writers)) = self.writers.take() else { return };
        let mut cells: Vec<Cell> =
            addresses.into_iter().filter_map(|address| self.cell_at(address)).collect();
        cells.retain(|cell| {
            (cell.is_certainly_accessed || self.can_be_loaded(cell.accesses[0]))
                && !self.is_touched(cell, &writers)
        });
        cells.truncate(MOST_CELLS);
        if cells.is_empty() {
            return;
        }
        // The frame of a coroutine may be gone at an exit.
        let may_suspend = Behavior::facts_of(self.editor).contains(Facts::SUSPENDS);
        let exits = if may_suspend { None } else { self.own_exits() };
        let readers = footprints(self.editor, self.forest, self.of, |op| {
            self.analysis.reads(self.editor, op)
        });
        let may_stop = self.forest.ops(self.editor, self.of).any(|op| {
            effects(self.editor, op, self.environment)
                .intersects(Effects::UNWIND | Effects::DIVERGE)
        });
        // All is decided before anything changes, since the footprints name values that promotion
        // replaces.
        let mut can_sink = |cell: &Cell| {
            let is_private = matches!(cell.location.object, Object::Slot(_))
                && self.analysis.escape(self.editor, cell.location.object) == Escape::None;
            (is_private || cell.is_certainly_stored && !may_stop)
                && readers.as_ref().is_some_and(|readers| !self.is_touched(cell, readers))
        };
        let sinks: Vec<bool> = cells.iter().map(|cell| exits.is_some() && can_sink(cell)).collect();
        for (cell, sinks) in cells.iter().zip(sinks) {
            let exits = if sinks { exits.as_deref() } else { None };
            if exits.is_some()
                || cell.accesses.iter().any(|&op| self.editor.opcode(op) == Opcode::Load)
            {
                rewrite(self.editor, cell, self.preheader_end, exits, updater);
            }
        }
    }

    /// The cell at `address`, if all its accesses have one type.
    fn cell_at(&self, address: Value) -> Option<Cell> {
        let editor = &*self.editor;
        let own = || {
            self.accesses.iter().filter(|access| editor.operands(access.0).last() == Some(&address))
        };
        let first = own().next()?.0;
        let ty = editor.as_access(first)?.ty;
        let mut location = Location::of(editor, first, self.environment)?;
        let mut operator = *editor.operator(first);
        let mut tag = operator.attributes.get(key::TBAA).filter(|tag| !tag.is_opaque());
        for &(op, _) in own() {
            if editor.as_access(op)?.ty != ty || !ty.is_mergeable() || ty.is_aggregate() {
                return None;
            }
            if editor.operator(op).attributes.get(key::TBAA) != tag {
                tag = None;
            }
            operator.align = operator.align.min(editor.operator(op).align);
        }
        location.tag = location.tag.and(tag);
        location.invariant = false;
        operator.attributes =
            tag.map_or(Attributes::EMPTY, |tag| Attributes::EMPTY.with(key::TBAA, tag));
        Some(Cell {
            address,
            accesses: own().map(|access| access.0).collect(),
            location,
            operator,
            is_certainly_accessed: own().any(|access| access.1),
            is_certainly_stored: own()
                .any(|access| access.1 && editor.opcode(access.0) == Opcode::Store),
        })
    }

    /// Whether one of `others`, apart from the cell's own accesses, may touch it.
    fn is_touched(&mut self, cell: &Cell, others: &[(Op, Footprint)]) -> bool {
        let mut foreign = others.iter().filter(|other| !cell.accesses.contains(&other.0));
        foreign.any(|(_, footprint)| self.analysis.touches(self.editor, footprint, &cell.location))
    }

    /// The blocks that the loop leaves to, if it ends and each can take a store that runs only
    /// after it.
    fn own_exits(&self) -> Option<Vec<Block>> {
        let editor = &*self.editor;
        let takes_store = |&block: &Block| {
            editor.single_incoming(block).is_some()
                && !editor.first_op(block).is_some_and(|first| editor.opcode(first).is(Traits::PAD))
        };
        let exits = self
            .forest
            .exits(editor, self.of)
            .map(|edge| Some(editor.edge_target(edge)).filter(takes_store));
        exits.collect::<Option<Vec<_>>>().filter(|exits| !exits.is_empty())
    }
}

/// Replaces the loads of `cell`, and moves its stores to `exits` if there are any.
fn rewrite(
    editor: &mut Editor,
    cell: &Cell,
    preheader_end: Op,
    exits: Option<&[Block]>,
    updater: &mut SsaUpdater,
) {
    let block_of =
        |editor: &Editor, op| editor.block_of(op).expect("the operation stands in a block");
    let ty = editor.as_access(cell.accesses[0]).expect("a cell has accesses").ty;
    // The first access need not run in the first round, so its type tag may not hold yet.
    let attributes =
        if cell.is_certainly_accessed { cell.operator.attributes } else { Attributes::EMPTY };
    let load = Operator { opcode: Opcode::Load, attributes, ..cell.operator };
    let initial = editor.compute(Position::Before(preheader_end), load, &[cell.address], ty);
    updater.start(initial);
    updater.define(block_of(editor, preheader_end), initial);
    let (stores, loads): (Vec<Op>, Vec<Op>) =
        cell.accesses.iter().partition(|&&op| editor.opcode(op) == Opcode::Store);
    for &store in &stores {
        updater.define(block_of(editor, store), editor.operands(store)[0]);
    }
    for &exit in exits.unwrap_or_default() {
        let value = updater.value_at_start(editor, exit);
        editor.create(
            Position::Start(exit),
            Operator { opcode: Opcode::Store, ..load },
            &[value, cell.address],
            &[],
        );
    }
    // A stored value may itself be one of the loads, so none is erased before all have their
    // answer.
    let mut answers: FxHashMap<Value, Value> = FxHashMap::default();
    let mut last_stored = None;
    for &op in &cell.accesses {
        let block = block_of(editor, op);
        if editor.opcode(op) == Opcode::Store {
            last_stored = Some((block, editor.operands(op)[0]));
            continue;
        }
        let in_block = last_stored.filter(|stored| stored.0 == block).map(|stored| stored.1);
        let value = in_block.unwrap_or_else(|| updater.value_at_start(editor, block));
        answers.insert(editor.result(op), answers.get(&value).copied().unwrap_or(value));
    }
    for load in loads {
        editor.replace_with_value(load, answers[&editor.result(load)]);
    }
    if exits.is_some() {
        for store in stores {
            editor.discard(store);
        }
    }
}
