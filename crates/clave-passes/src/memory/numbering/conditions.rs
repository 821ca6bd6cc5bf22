//! What values are known to equal, because a branch was taken.

use clave_ir::{Block, Constant, DominatorTree, Edge, Editor, Op, Opcode, Predicate, Type, Value};
use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

/// How many values one condition can tell about.
const BUDGET: usize = 8;

/// For each value, a constant or an earlier value that it equals in all that some block dominates.
pub(super) struct Conditions<'a> {
    dominators: &'a DominatorTree,
    known: SecondaryMap<Value, Option<(Value, Block)>>,
}

impl<'a> Conditions<'a> {
    pub fn new(dominators: &'a DominatorTree) -> Self {
        Self { dominators, known: SecondaryMap::new() }
    }

    /// What `value` equals in `block`.
    #[inline]
    pub fn known(&self, value: Value, block: Block) -> Option<Value> {
        let (equal, from) = self.known[value]?;
        self.dominators.dominates(from, block).then_some(equal)
    }

    /// Puts what is known into the inputs of `op`. Of constants, edges get only booleans, since the
    /// others would make equal arguments differ and cost an instruction each.
    #[inline]
    pub fn apply(&self, editor: &mut Editor, op: Op, block: Block) {
        for slot in editor.operand_uses(op) {
            if let Some(equal) = self.known(editor.used_value(slot), block) {
                editor.set_use(slot, equal);
            }
        }
        for edge in editor.edges(op) {
            for slot in editor.edge_uses(edge) {
                let is_free = |&equal: &Value| {
                    editor.type_of(equal) == Type::I1 || editor.as_constant(equal).is_none()
                };
                if let Some(equal) = self.known(editor.used_value(slot), block).filter(is_free) {
                    editor.set_use(slot, equal);
                }
            }
        }
    }

    /// Learns from `edge`, which is the only way into its target.
    pub fn learn_from_edge(&mut self, editor: &mut Editor, edge: Edge) {
        let branch = editor.edge_source(edge);
        let block = editor.edge_target(edge);
        match (editor.opcode(branch), editor.edges(branch).position(edge)) {
            (Opcode::Branch, Some(index)) => {
                self.learn(editor, editor.operands(branch)[0], index == 0, block)
            }
            (Opcode::Switch, Some(case @ 1..)) => {
                self.equate(
                    editor,
                    editor.operands(branch)[0],
                    editor.operands(branch)[case],
                    block,
                );
            }
            _ => {}
        }
    }

    /// Learns that `condition` is `outcome` from here on, in `block` and all that it dominates.
    pub fn learn(&mut self, editor: &mut Editor, condition: Value, outcome: bool, block: Block) {
        let constant = editor.constant(Constant::bool(outcome));
        let mut pending: SmallVec<[Value; 4]> = smallvec![condition];
        for _ in 0..BUDGET {
            let Some(value) = pending.pop() else { break };
            self.equate(editor, value, constant, block);
            self.decide_selects(editor, value, outcome, block);
            let Some(op) = editor.defining_op(value) else { continue };
            let is_opposite = |arm| editor.as_int(arm).is_some_and(|arm| arm.is_zero() == outcome);
            let equality = Some(if outcome { Predicate::Eq } else { Predicate::Ne });
            match (editor.opcode(op), editor.operands(op)) {
                (Opcode::And, operands) if outcome => pending.extend_from_slice(operands),
                (Opcode::Or, operands) if !outcome => pending.extend_from_slice(operands),
                (Opcode::Select, &[first, second, other]) if outcome && is_opposite(other) => {
                    pending.extend([first, second])
                }
                (Opcode::Select, &[first, other, second]) if !outcome && is_opposite(other) => {
                    pending.extend([first, second])
                }
                (Opcode::IntCompare, &[left, right])
                    if editor.operator(op).predicate == equality =>
                {
                    self.equate(editor, left, right, block);
                }
                _ => {}
            }
        }
    }

    /// Learns which arm the earlier selects on `condition` have chosen.
    fn decide_selects(&mut self, editor: &Editor, condition: Value, outcome: bool, block: Block) {
        for select in
            editor.users(condition).take(BUDGET).filter(|&op| editor.opcode(op) == Opcode::Select)
        {
            let operands = editor.operands(select);
            let result = editor.result(select);
            let is_earlier = editor
                .block_of(select)
                .is_some_and(|home| home != block && self.dominators.dominates(home, block));
            if operands[0] == condition
                && is_earlier
                && editor.region_count() == 1
                && self.known(result, block).is_none()
            {
                self.known[result] = Some((operands[if outcome { 1 } else { 2 }], block));
            }
        }
    }

    /// Of pointers, only null is put in: another address may be equal and yet belong to another
    /// object.
    fn equate(&mut self, editor: &Editor, value: Value, constant: Value, block: Block) {
        let is_exact = |constant: &Constant| {
            constant.as_int().is_some() || constant.ty == Type::PTR && constant.is_zero()
        };
        let is_slot =
            editor.defining_op(value).is_some_and(|op| editor.opcode(op) == Opcode::Alloca);
        if editor.as_constant(constant).is_some_and(is_exact)
            && editor.as_constant(value).is_none()
            && !is_slot
            && self.known(value, block).is_none()
        {
            self.known[value] = Some((constant, block));
        }
    }
}
