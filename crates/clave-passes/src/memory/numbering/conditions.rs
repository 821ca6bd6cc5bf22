//! The constants that values are known to equal, because a branch on them was taken.

use clave_ir::{Block, Constant, DominatorTree, Edge, Editor, Op, Opcode, Predicate, Type, Value};
use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

/// How many values one condition can tell about.
const BUDGET: usize = 8;

/// For each value, a constant that it equals in all that some block dominates.
pub(super) struct Conditions<'a> {
    dominators: &'a DominatorTree,
    known: SecondaryMap<Value, Option<(Value, Block)>>,
}

impl<'a> Conditions<'a> {
    pub fn new(dominators: &'a DominatorTree) -> Self {
        Self { dominators, known: SecondaryMap::new() }
    }

    /// The constant that `value` equals in `block`.
    #[inline]
    pub fn constant(&self, value: Value, block: Block) -> Option<Value> {
        let (constant, from) = self.known[value]?;
        self.dominators.dominates(from, block).then_some(constant)
    }

    /// Puts known constants into the operands of `op`. On edges that is done for booleans only, since other constants
    /// would make equal arguments differ and cost an instruction each.
    #[inline]
    pub fn apply(&self, editor: &mut Editor, op: Op, block: Block) {
        for slot in editor.operand_uses(op) {
            if let Some(constant) = self.constant(editor.used_value(slot), block) {
                editor.set_use(slot, constant);
            }
        }
        for edge in editor.edges(op) {
            for slot in editor.edge_uses(edge) {
                let constant = self.constant(editor.used_value(slot), block);
                if let Some(constant) = constant.filter(|&constant| editor.type_of(constant) == Type::I1) {
                    editor.set_use(slot, constant);
                }
            }
        }
    }

    /// Learns from `edge`, which is the only way into its target.
    pub fn learn_from_edge(&mut self, editor: &mut Editor, edge: Edge) {
        let (branch, block) = (editor.edge_source(edge), editor.edge_target(edge));
        match (editor.opcode(branch), editor.edges(branch).position(edge)) {
            (Opcode::Branch, Some(index)) => self.learn(editor, editor.operands(branch)[0], index == 0, block),
            (Opcode::Switch, Some(case @ 1..)) => {
                self.equate(editor, editor.operands(branch)[0], editor.operands(branch)[case], block);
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
                (Opcode::IntCompare, &[left, right]) if editor.operator(op).predicate == equality => {
                    self.equate(editor, left, right, block);
                }
                _ => {}
            }
        }
    }

    /// Of pointers, only null is put in: another address may be equal and yet belong to another object.
    fn equate(&mut self, editor: &Editor, value: Value, constant: Value, block: Block) {
        let is_exact =
            |constant: &Constant| constant.as_int().is_some() || constant.ty == Type::PTR && constant.is_zero();
        let is_slot = editor.defining_op(value).is_some_and(|op| editor.opcode(op) == Opcode::Alloca);
        if editor.as_constant(constant).is_some_and(is_exact)
            && editor.as_constant(value).is_none()
            && !is_slot
            && self.constant(value, block).is_none()
        {
            self.known[value] = Some((constant, block));
        }
    }
}
