//! Leads edges past blocks that hold nothing but a terminator.

use clave_ir::{Block, Definition, Edge, Op, Opcode, Value, key};
use smallvec::SmallVec;

use super::Simplifier;
use crate::analysis::{chosen_way, is_redirectable, only_op};

/// The most edges that are searched for one that would conflict, or for the case of a constant.
const MOST_SEARCHED: usize = 256;

impl Simplifier<'_> {
    /// Leads the edges into a block that only jumps straight to its target.
    ///
    /// The block stays if it gathers the ways into or around a loop, or if its jump holds the
    /// loop's hints.
    pub(super) fn bypass_empty_block(&mut self, block: Block) -> bool {
        let editor = &*self.editor;
        let Some(jump) = only_op(editor, block).filter(|&op| editor.opcode(op) == Opcode::Jump)
        else {
            return false;
        };
        let onward = editor.edges(jump).get(0);
        let target = editor.edge_target(onward);
        let shapes_loop = self.order.is_loop_header(block)
            || self.order.is_loop_header(target) && editor.single_incoming(block).is_none();
        let is_kept = shapes_loop || editor.operator(jump).attributes.has(key::LOOP);
        !is_kept
            && editor.single_incoming(target).is_none()
            && self.bypass(block, jump, |_, _| Some(onward))
    }

    /// Leads the edges that give a constant to a block which only branches on it straight to the
    /// chosen successor.
    pub(super) fn bypass_decided_block(&mut self, block: Block) -> bool {
        let editor = &*self.editor;
        let Some(choice) = only_op(editor, block) else {
            return false;
        };
        if self.order.is_loop_header(block) || editor.edges(choice).len() > MOST_SEARCHED {
            return false;
        }
        let selector = editor.operands(choice)[0];
        let Some(index) = editor.arguments(block).iter().position(|&argument| argument == selector)
        else {
            return false;
        };
        let changed = self.bypass(block, choice, |this, edge| {
            let way = chosen_way(
                this.editor,
                choice,
                this.editor.as_constant(*this.editor.edge_arguments(edge).get(index)?)?,
            )?;
            Some(this.editor.edges(choice).get(way))
                .filter(|&way| !this.order.is_loop_header(this.editor.edge_target(way)))
        });
        self.lost_edge |= changed;
        changed
    }

    fn bypass(
        &mut self,
        block: Block,
        terminator: Op,
        onward: impl Fn(&Self, Edge) -> Option<Edge>,
    ) -> bool {
        let editor = &*self.editor;
        let stays_inside =
            |&argument: &Value| editor.users(argument).all(|user| user == terminator);
        if editor.label(block).is_some()
            || editor.is_entry(block)
            || !editor.arguments(block).iter().all(stays_inside)
        {
            return false;
        }
        let revision = editor.revision();
        for edge in editor.incoming(block).collect::<SmallVec<[Edge; 8]>>() {
            if let Some(onward) = onward(self, edge) {
                self.skip(edge, onward);
            }
        }
        let changed = self.editor.revision() != revision;
        if changed {
            self.forget_arguments(block);
        }
        if changed && self.editor.incoming(block).next().is_none() {
            for edge in self.editor.edges(terminator).iter() {
                self.queue(self.editor.edge_target(edge));
            }
            self.editor.discard_block(block);
        }
        changed
    }

    /// Makes `edge` go where `onward` goes, which leaves its target.
    fn skip(&mut self, edge: Edge, onward: Edge) {
        let editor = &*self.editor;
        let block = editor.edge_target(edge);
        let target = editor.edge_target(onward);
        if target == block || !is_redirectable(editor, edge) {
            return;
        }
        // The hints of one loop must not come to close another.
        let closes_loop = editor.operator(editor.edge_source(edge)).attributes.has(key::LOOP);
        if closes_loop && self.order.is_loop_header(target) {
            return;
        }
        let translate = |&value: &Value| match editor.definition(value) {
            Definition::Argument(owner, index) if owner == block => {
                editor.edge_arguments(edge)[index as usize]
            }
            _ => value,
        };
        let arguments: SmallVec<[Value; 8]> =
            editor.edge_arguments(onward).iter().map(translate).collect();
        if self.can_enter(editor.edge_source(edge), target, &arguments) {
            self.editor.redirect(edge, target, &arguments);
            self.queue(self.editor.edge_source_block(edge));
        }
    }

    /// Whether `terminator` can gain an edge to `target` with these arguments. Those that it has
    /// there must agree.
    pub(super) fn can_enter(&self, terminator: Op, target: Block, arguments: &[Value]) -> bool {
        if arguments.is_empty() {
            return true;
        }
        let editor = &*self.editor;
        let mut leaving = editor.edges(terminator).iter();
        let mut entering = editor.incoming(target);
        for _ in 0..MOST_SEARCHED {
            let (Some(leaving), Some(entering)) = (leaving.next(), entering.next()) else {
                return true;
            };
            let is_parallel = |&edge: &Edge| {
                editor.edge_source(edge) == terminator && editor.edge_target(edge) == target
            };
            if let Some(parallel) = [leaving, entering].into_iter().find(is_parallel) {
                return editor.edge_arguments(parallel) == arguments;
            }
        }
        false
    }

    /// The arguments of a bypassed block no longer reach the debug records of later ones.
    fn forget_arguments(&mut self, block: Block) {
        for index in 0..self.editor.arguments(block).len() {
            let argument = self.editor.arguments(block)[index];
            while let Some(slot) = { self.editor.weak_uses(argument).next() } {
                let poison = self.editor.poison(self.editor.type_of(argument));
                self.editor.set_use(slot, poison);
            }
        }
    }
}
