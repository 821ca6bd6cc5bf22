//! Moves a load onto the one edge into a join that lacks its value.

use clave_ir::{
    Block, Constant, ConstantKind, Definition, Edge, Editor, Effects, Op, Opcode, Operator,
    Position, Traits, Type, Value,
};

use super::{LoadElimination, Query};
use crate::analysis::alias::{Location, is_about_scopes};
use crate::analysis::pointer::{Address, Base, Extension, is_dereferenceable};
use crate::analysis::{Behavior, Facts, effects};
use crate::memory::sources::ops_before;
use crate::rewrite::without_promises;

impl LoadElimination<'_> {
    /// Whether the load may run on `edge`: whenever the edge is taken, the load is certain to
    /// follow.
    pub(super) fn can_reload(&self, editor: &Editor, query: Query, edge: Edge) -> bool {
        let branch = editor.edge_source(edge);
        let join = editor.edge_target(edge);
        let closes_loop = self.dominators.dominates(join, editor.edge_source_block(edge));
        let passes_on = |op: Op| {
            editor.edges(op).len() <= 1
                && !effects(editor, op, self.environment)
                    .intersects(Effects::UNWIND | Effects::DIVERGE)
        };
        // No code may stand on the edge by which a suspended coroutine leaves.
        editor.opcode(query.load) == Opcode::Load
            && !Behavior::facts_of(editor).contains(Facts::SUSPENDS)
            && (editor.opcode(branch) == Opcode::Jump
                || editor.opcode(branch).is(Traits::BRANCH) && !closes_loop)
            && ops_before(editor, query.load).all(passes_on)
    }

    /// Loads `location` on `edge`. Returns the block that now leads to the join, and the value.
    pub(super) fn reload(
        &mut self,
        editor: &mut Editor,
        query: Query,
        edge: Edge,
        location: &Location,
    ) -> Option<(Block, Value)> {
        let join = editor.edge_target(edge);
        let source = editor.edge_source_block(edge);
        let original = editor.operands(query.load)[0];
        let at_hand = match (editor.definition(original), editor.defining_block(original)) {
            (Definition::Argument(block, index), _) if block == join => {
                Some(editor.edge_arguments(edge)[index as usize])
            }
            (_, Some(block)) if block == join || !self.dominators.dominates(block, join) => None,
            _ => Some(original),
        };
        let is_critical = editor.outgoing(source).len() > 1;
        if at_hand.is_none() && location.address.terms().any(|term| term.scale < 0) {
            return None;
        }
        let block = if is_critical { editor.split_edge(edge) } else { source };
        let at = Position::Before(editor.terminator(block)?);
        let mut operator = *editor.operator(query.load);
        let pointer =
            at_hand.unwrap_or_else(|| self.compute_address(editor, at, query, &location.address));
        // Scopes of `noalias` may be declared between the edge and the load.
        operator.attributes =
            operator.attributes.filter(|key, value| !is_about_scopes(key) && !value.is_opaque());
        let load = editor.create_like(query.load, at, operator, &[pointer], &[query.ty]);
        editor.drop_location(load);
        Some((block, editor.result(load)))
    }

    /// Whether the load could run anywhere in the loop of `header`, with the pointer that it has.
    pub(super) fn can_load_anywhere_in(
        &self,
        editor: &Editor,
        query: Query,
        header: Block,
    ) -> bool {
        let operator = editor.operator(query.load);
        let pointer = editor.operands(query.load)[0];
        let is_outside = editor
            .defining_block(pointer)
            .is_none_or(|home| home != header && self.dominators.dominates(home, header));
        let extent = self.layout.store_size(query.ty).zip(operator.align);
        operator.opcode == Opcode::Load
            && is_outside
            && !Behavior::facts_of(editor).contains(Facts::SUSPENDS)
            && extent.is_some_and(|(size, align)| {
                is_dereferenceable(editor, pointer, size, align, self.environment)
            })
    }

    /// Repeats the load at the end of `block`, without its promises.
    pub(super) fn speculate(&self, editor: &mut Editor, query: Query, block: Block) -> Value {
        let at = Position::Before(editor.terminator(block).expect("a block ends in a terminator"));
        let operator = without_promises(*editor.operator(query.load));
        editor.compute(at, operator, &[editor.operands(query.load)[0]], query.ty)
    }

    fn compute_address(
        &self,
        editor: &mut Editor,
        at: Position,
        query: Query,
        address: &Address,
    ) -> Value {
        let ty = editor.type_of(editor.operands(query.load)[0]);
        let index_type = Type::int(self.layout.index_width(ty.address_space().unwrap_or(0)));
        let step = Operator {
            spelling: editor.operator(query.load).spelling,
            ..Operator::new(Opcode::GetElementPtr)
        };
        let mut pointer = match address.base {
            Base::Value(value) => value,
            Base::Symbol(symbol) => {
                editor.constant(Constant { ty, kind: ConstantKind::Symbol(symbol) })
            }
        };
        for term in address.terms() {
            let index = match term.extension {
                Extension::Unsigned => editor.compute(at, Opcode::ZExt, &[term.value], index_type),
                Extension::Signed | Extension::None => term.value,
            };
            let element = Type::array(Type::I8, term.scale as u64);
            pointer = editor.compute(at, step.with_subject(element), &[pointer, index], ty);
        }
        if address.offset != 0 {
            let offset = editor.integer(index_type, address.offset);
            pointer = editor.compute(at, step.with_subject(Type::I8), &[pointer, offset], ty);
        }
        pointer
    }
}
