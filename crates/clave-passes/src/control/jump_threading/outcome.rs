//! Evaluates the condition of a block with what one edge into it provides.

use clave_ir::{Constant, Definition, Edge, Editor, Opcode, Value};
use smallvec::SmallVec;

use crate::Environment;
use crate::analysis::{Comparison, Fact, chosen_way, evaluate};

/// How many edges on the only way to a block are asked for facts.
const EDGES_BACK: usize = 4;
/// How many operations deep a condition is followed.
const DEPTH: usize = 4;

/// The index of the edge along which the target of `edge` is left, if entering it along `edge`
/// decides that.
///
/// The target must end in a branch or switch.
pub(super) fn way_after(
    editor: &mut Editor,
    edge: Edge,
    environment: &dyn Environment,
) -> Option<usize> {
    let choice = editor.terminator(editor.edge_target(edge))?;
    let path = std::iter::successors(Some(edge), |&edge| {
        editor.single_incoming(editor.edge_source_block(edge))
    });
    let facts = path.take(EDGES_BACK).flat_map(|edge| Fact::on_edge(editor, edge)).collect();
    let selector = editor.operands(choice)[0];
    let selector = Entrance { editor, environment, edge, facts }.inside(selector, DEPTH)?;
    chosen_way(editor, choice, editor.as_constant(selector)?)
}

struct Entrance<'a> {
    editor: &'a mut Editor,
    environment: &'a dyn Environment,
    edge: Edge,
    facts: SmallVec<[Fact; 16]>,
}

impl Entrance<'_> {
    /// What `value` will be in the block, as a constant or a value from before the edge.
    fn inside(&mut self, value: Value, depth: usize) -> Option<Value> {
        match self.editor.definition(value) {
            _ if self.editor.defining_block(value) != Some(self.editor.edge_target(self.edge)) => {
                self.before(value, depth)
            }
            Definition::Argument(_, index) => {
                self.before(self.editor.edge_arguments(self.edge)[index as usize], depth)
            }
            _ => self.compute(value, depth, Self::inside),
        }
    }

    /// What `value` is known to equal on the edge, which may be itself.
    fn before(&mut self, value: Value, depth: usize) -> Option<Value> {
        let known = self.facts.iter().find_map(|fact| fact.constant_for(self.editor, value));
        known.or_else(|| self.compute(value, depth, Self::before)).or(Some(value))
    }

    /// The constant that the operation behind `value` gives on its operands as `resolve` finds
    /// them.
    fn compute(
        &mut self,
        value: Value,
        depth: usize,
        resolve: fn(&mut Self, Value, usize) -> Option<Value>,
    ) -> Option<Value> {
        let op = self.editor.defining_op(value)?;
        let depth = depth.checked_sub(1)?;
        let opcode = self.editor.opcode(op);
        let operands = self.editor.operands(op);
        let is_pure = opcode.info().effects.is_empty() && self.editor.regions(op).is_empty();
        if !is_pure
            || opcode == Opcode::Freeze
            || operands.len() > 3
            || self.editor.results(op).len() != 1
        {
            return None;
        }
        let mut operands = SmallVec::<[Value; 3]>::from(operands);
        let mut is_resolved = true;
        for operand in &mut operands {
            match resolve(self, *operand, depth) {
                Some(resolved) => *operand = resolved,
                None => is_resolved = false,
            }
        }
        let result = evaluate(self.editor, op, &operands, self.environment);
        if result.is_some_and(|result| self.editor.as_constant(result).is_some()) {
            return result;
        }
        if !is_resolved {
            return None;
        }
        let predicate = Comparison::of(self.editor, value)?.predicate;
        let comparison = Comparison { predicate, left: operands[0], right: operands[1] };
        let editor = &*self.editor;
        let decide = |fact: Fact| fact.decides(editor, comparison);
        let tested = self
            .facts
            .iter()
            .copied()
            .chain(Fact::assumed_of(editor, comparison.left))
            .find_map(decide);
        let answer = match tested {
            Some(answer) => answer,
            // The comparison itself has been asked already.
            None if editor.operands(op) == &operands[..] => return None,
            None => comparison.answer(editor)?,
        };
        Some(self.editor.constant(Constant::bool(answer)))
    }
}
