//! Gives loops the form that the other passes need: a preheader, and for small ones, exits of their
//! own.
//!
//! A preheader is a block that only the loop follows, and that holds the one edge into it. A loop
//! has none if it is entered by an edge that cannot be redirected.

use std::sync::Arc;

use clave_ir::{BlockPosition, DominatorTree, Edge, Editor, Op, Opcode, Traits, Value};
use smallvec::SmallVec;

use super::SimpleLoop;
use crate::analysis::{BlockOrder, Loop, Loops, has_any_opaque_edge, is_redirectable};
use crate::rewrite::order_reachable_blocks;

/// The most levels of loops that a loop may hold, for its blocks to be examined. It keeps deep
/// nests linear.
const GREATEST_HEIGHT: u32 = 8;
/// The most exits that a loop may have, for each to get a block.
const MOST_EXITS: usize = 8;

/// The loops of a body with no unreachable code.
///
/// It stays right for a loop while only others change that neither hold it nor lie in it.
pub(crate) struct Forest {
    pub dominators: Arc<DominatorTree>,
    pub loops: Loops,
    /// The order from before blocks were added. It knows the cycles that are no loops too.
    pub order: BlockOrder,
}

impl Forest {
    /// Adds preheaders. There is no forest if there is no cycle.
    pub fn prepare(editor: &mut Editor) -> Option<Self> {
        Self::with_exits(editor, |_, _, _| false)
    }

    /// Adds preheaders, and exit blocks to the loops that `needs_exits` picks.
    pub fn with_exits(
        editor: &mut Editor,
        needs_exits: impl Fn(&Editor, &Self, Loop) -> bool,
    ) -> Option<Self> {
        if editor.edge_count() == 0 || has_any_opaque_edge(editor) {
            return None;
        }
        let order = order_reachable_blocks(editor);
        if !order.postorder.iter().any(|&block| order.is_loop_header(block)) {
            return None;
        }
        let dominators = editor.dominators();
        let forest = Self { loops: Loops::new(&dominators), dominators, order };
        let revision = editor.revision();
        let mut exits = Vec::new();
        for each in forest.examined() {
            if needs_exits(editor, &forest, each)
                && forest.exits(editor, each).nth(MOST_EXITS).is_none()
            {
                exits.extend(forest.exits(editor, each));
            }
        }
        for each in forest.examined() {
            forest.add_preheader(editor, each);
        }
        for edge in exits {
            if editor.single_incoming(editor.edge_target(edge)).is_none()
                && editor.opcode(editor.edge_source(edge)).is(Traits::BRANCH)
            {
                editor.split_edge(edge);
            }
        }
        if editor.revision() == revision {
            return Some(forest);
        }
        let dominators = editor.dominators();
        Some(Self { loops: Loops::new(&dominators), dominators, ..forest })
    }

    /// The loops that are worth a look, each before those around it.
    pub fn examined(&self) -> impl DoubleEndedIterator<Item = Loop> {
        self.loops.inner_first().filter(|&each| self.loops.height(each) <= GREATEST_HEIGHT)
    }

    /// The simple loops that hold no other cycle.
    pub fn innermost(&self, editor: &Editor) -> Vec<SimpleLoop<'_>> {
        let leaves = self.loops.inner_first().filter(|&each| self.loops.height(each) == 0);
        let simple = leaves.filter_map(|each| SimpleLoop::new(editor, self, each));
        simple.filter(|subject| !subject.holds_cycle(editor)).collect()
    }

    /// The edges that enter the header from outside.
    fn entries(&self, editor: &Editor, of: Loop) -> SmallVec<[Edge; 2]> {
        let incoming = editor.incoming(self.loops.header(of));
        incoming.filter(|&edge| !self.loops.contains(of, editor.edge_source_block(edge))).collect()
    }

    /// The edge from the preheader.
    pub fn entry(&self, editor: &Editor, of: Loop) -> Option<Edge> {
        match self.entries(editor, of)[..] {
            [edge] if editor.opcode(editor.edge_source(edge)) == Opcode::Jump => Some(edge),
            _ => None,
        }
    }

    /// The edge back to the header, if there is just one.
    pub fn back_edge(&self, editor: &Editor, of: Loop) -> Option<Edge> {
        let mut edges = editor
            .incoming(self.loops.header(of))
            .filter(|&edge| self.loops.contains(of, editor.edge_source_block(edge)));
        match (edges.next(), edges.next()) {
            (Some(edge), None) => Some(edge),
            _ => None,
        }
    }

    /// The edges that leave the loop.
    pub fn exits(&self, editor: &Editor, of: Loop) -> impl Iterator<Item = Edge> {
        let edges = self.loops.blocks(of).iter().flat_map(|&block| editor.outgoing(block));
        edges.filter(move |&edge| !self.loops.contains(of, editor.edge_target(edge)))
    }

    /// The operations in the blocks of the loop and of the loops in it.
    pub fn ops(&self, editor: &Editor, of: Loop) -> impl Iterator<Item = Op> {
        self.loops.blocks(of).iter().flat_map(|&block| editor.ops(block))
    }

    /// Whether `value` is defined outside the loop.
    pub fn is_invariant(&self, editor: &Editor, of: Loop, value: Value) -> bool {
        editor.defining_block(value).is_none_or(|block| !self.loops.contains(of, block))
    }

    fn add_preheader(&self, editor: &mut Editor, of: Loop) {
        let header = self.loops.header(of);
        let entries = self.entries(editor, of);
        let is_pad =
            editor.first_op(header).is_some_and(|first| editor.opcode(first).is(Traits::PAD));
        if is_pad
            || entries.is_empty()
            || self.entry(editor, of).is_some()
            || !entries.iter().all(|&edge| is_redirectable(editor, edge))
        {
            return;
        }
        let preheader = editor.create_block(BlockPosition::Before(header));
        let shares = entries.len() > 1;
        let mut passed = editor.edge_arguments(entries[0]).to_vec();
        if shares {
            for value in &mut passed {
                *value = editor.add_bare_argument(preheader, editor.type_of(*value));
            }
        }
        for &edge in &entries {
            let arguments = if shares { editor.edge_arguments(edge).to_vec() } else { Vec::new() };
            editor.redirect(edge, preheader, &arguments);
        }
        let jump = editor.jump(preheader, header, &passed);
        editor.locate_like(jump, editor.edge_source(entries[0]));
    }
}
