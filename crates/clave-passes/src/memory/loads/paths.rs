//! Follows a load's location along all paths into a join, and merges the values that they have.

use clave_ir::{Block, Edge, Editor, Opcode, Value};

use super::{LoadElimination, Query};
use crate::analysis::Intrinsic;
use crate::analysis::alias::Location;
use crate::memory::sources::{Finding, Source};

/// The content of the location at the end of one block. The first node is that at the start of the
/// join instead.
pub(super) struct Node {
    block: Block,
    location: Location,
    /// Nothing if the block leaves the location as it was.
    source: Option<Source>,
    /// Whether the location is loaded anew at the end of the block.
    is_reloaded: bool,
    /// The node that the search came from.
    successor: usize,
}

/// The node of the join's start.
const JOIN: usize = 0;
/// How many operations of a block are searched for the call that makes it slow.
const SLOW_PATH: usize = 32;

impl LoadElimination<'_> {
    /// The content of `location` at the start of `join`.
    pub(super) fn merge_paths(
        &mut self,
        editor: &mut Editor,
        query: Query,
        join: Block,
        location: &Location,
    ) -> Option<Value> {
        self.nodes.clear();
        self.nodes.push(Node {
            block: join,
            location: *location,
            source: None,
            is_reloaded: false,
            successor: JOIN,
        });
        self.dead_ends.clear();
        let mut lacking = None;
        let mut found = false;
        for edge in editor.incoming(join) {
            let known = self.nodes.len();
            if self.search_paths(editor, query, edge).is_some() {
                found |= self.is_live(editor, edge);
            } else if lacking.replace(edge).is_none()
                && self.is_live(editor, edge)
                && self.can_reload(editor, query, edge)
            {
                self.nodes.truncate(known);
            } else {
                return None;
            }
        }
        if !found || self.skips_reload(editor) {
            return None;
        }
        self.updater.start(editor.result(query.load));
        if let Some(edge) = lacking {
            let there = self.translate(editor, edge, location)?;
            let (block, value) = self.reload(editor, query, edge, &there)?;
            self.updater.define(block, value);
        }
        Some(self.read_sources(editor, query))
    }

    /// Succeeds if every path to `edge` has a source.
    fn search_paths(&mut self, editor: &Editor, query: Query, edge: Edge) -> Option<()> {
        let mut next = self.nodes.len();
        self.cross(editor, edge, JOIN)?;
        while let Some(&Node { block, location, .. }) = self.nodes.get(next) {
            let is_join = block == self.nodes[JOIN].block;
            match self.scan(editor, query, editor.terminator(block), &location) {
                // Round a loop, the load finds itself.
                Finding::Source(Source::Access(op, _)) if op == query.load && is_join => {}
                Finding::Source(source) => self.nodes[next].source = Some(source),
                Finding::Nothing if is_join => {
                    if location.address != self.nodes[JOIN].location.address {
                        return None;
                    }
                }
                Finding::Nothing if !editor.is_entry(block) => {
                    for edge in editor.incoming(block) {
                        self.cross(editor, edge, next)?;
                    }
                }
                Finding::Barrier if !is_join => {
                    self.reload_on_slow_path(editor, query, edge, next)?
                }
                Finding::Nothing | Finding::Barrier => return None,
            }
            next += 1;
        }
        Some(())
    }

    /// Plans to load anew after the call in `node`, if that is the only such place on the way round
    /// a loop to `latch` and does not run in each round. The call may be why the load does not
    /// follow, so that must be safe anyway.
    fn reload_on_slow_path(
        &mut self,
        editor: &Editor,
        query: Query,
        latch: Edge,
        node: usize,
    ) -> Option<()> {
        let header = self.nodes[JOIN].block;
        let mut place = node;
        if editor.opcode(editor.terminator(self.nodes[node].block)?) == Opcode::Invoke {
            place = self.nodes[node].successor;
        }
        let Node { block, location, .. } = self.nodes[place];
        let is_known = |block| self.dominators.is_reachable(block);
        let end = editor.edge_source_block(latch);
        let is_slow_path = place != JOIN
            && is_known(block)
            && is_known(end)
            && self.dominators.dominates(header, end)
            && self.dominators.dominates(header, block)
            && !self.dominators.dominates(block, end)
            && editor.opcode(editor.terminator(block)?) == Opcode::Jump
            && (place == node || editor.single_incoming(block).is_some())
            && editor
                .ops(self.nodes[node].block)
                .take(SLOW_PATH)
                .any(|op| editor.as_call(op).is_some() && Intrinsic::of(editor, op).is_none());
        if !is_slow_path
            || location.address != self.nodes[JOIN].location.address
            || self.nodes.iter().any(|node| node.is_reloaded)
            || !self.can_load_anywhere_in(editor, query, header)
        {
            return None;
        }
        self.nodes[place].is_reloaded = true;
        Some(())
    }

    /// Whether a path leads from an invoke to the join by way of its pad, and so past the load
    /// after it.
    fn skips_reload(&self, editor: &Editor) -> bool {
        let Some(reloaded) = self.nodes.iter().find(|node| node.is_reloaded) else { return false };
        let Some(edge) = editor.single_incoming(reloaded.block) else { return false };
        editor.opcode(editor.edge_source(edge)) == Opcode::Invoke
            && editor
                .successors(editor.edge_source_block(edge))
                .skip(1)
                .any(|pad| pad == self.nodes[JOIN].block || self.node_at(pad).is_some())
    }

    /// Goes back along `edge` from the node `from`. It fails if the source block is needed with two
    /// addresses.
    fn cross(&mut self, editor: &Editor, edge: Edge, from: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        let block = editor.edge_source_block(edge);
        if !self.is_live(editor, edge) {
            self.dead_ends.push(block);
            return Some(());
        }
        let location = self.translate(editor, edge, &self.nodes[from].location)?;
        match self.node_at(block) {
            Some(node) => (self.nodes[node].location.address == location.address).then_some(()),
            None => {
                self.node_of[block] = self.nodes.len() as u32;
                self.nodes.push(Node {
                    block,
                    location,
                    source: None,
                    is_reloaded: false,
                    successor: from,
                });
                Some(())
            }
        }
    }

    /// Whether `edge` can be taken. A block that the dominator tree lacks was made by splitting one
    /// that can.
    fn is_live(&self, editor: &Editor, edge: Edge) -> bool {
        let source = editor.edge_source_block(edge);
        self.dominators.is_reachable(source)
            || source.as_u32() as usize >= self.dominators.cfg().block_count()
    }

    fn node_at(&self, block: Block) -> Option<usize> {
        let index = self.node_of[block] as usize;
        self.nodes.get(index).filter(|node| index != JOIN && node.block == block).map(|_| index)
    }

    /// Reads the sources, and carries their values to the start of the join.
    fn read_sources(&mut self, editor: &mut Editor, query: Query) -> Value {
        for index in 0..self.nodes.len() {
            let Node { block, source, is_reloaded, .. } = self.nodes[index];
            if is_reloaded {
                let value = self.speculate(editor, query, block);
                self.updater.define(block, value);
            }
            if let Some(source) = source {
                let value = self.read(editor, query, source, None);
                self.updater.define(block, value);
            }
        }
        for block in std::mem::take(&mut self.dead_ends) {
            self.updater.define(block, editor.poison(query.ty));
        }
        self.updater.value_at_start(editor, self.nodes[JOIN].block)
    }
}
