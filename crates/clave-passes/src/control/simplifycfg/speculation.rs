//! Running the operations of a block before the branch that leads to it.

use clave_ir::{Block, Op, Opcode, Operator, Position, Traits, Value};

use super::Simplifier;
use crate::analysis::pointer::is_dereferenceable;
use crate::analysis::{Intrinsic, is_safe_to_speculate};
use crate::rewrite::without_promises;

impl Simplifier<'_> {
    /// The cost of running all but the terminator of `block` in vain, if that is safe and within
    /// `budget`.
    pub(super) fn speculation_cost(&self, block: Block, budget: usize) -> Option<usize> {
        let editor = &*self.editor;
        let mut total = 0;
        for (count, op) in editor.ops_reversed(block).skip(1).enumerate() {
            total += self.cost(op)?;
            if total > budget
                || count > 2 * budget
                || !is_safe_to_speculate(editor, op, self.environment) && !self.is_safe_load(op)
            {
                return None;
            }
        }
        Some(total)
    }

    fn is_safe_load(&self, op: Op) -> bool {
        let editor = &*self.editor;
        let operator = editor.operator(op);
        if operator.opcode != Opcode::Load || !operator.is_plain() {
            return false;
        }
        let size = self.environment.layout().store_size(editor.type_of(editor.result(op)));
        size.zip(operator.align).is_some_and(|(size, align)| {
            is_dereferenceable(editor, editor.operands(op)[0], size, align, self.environment)
        })
    }

    fn cost(&self, op: Op) -> Option<usize> {
        use Opcode::*;
        let editor = &*self.editor;
        let is_constant = |&index: &Value| editor.as_constant(index).is_some();
        match editor.opcode(op) {
            Constant | Trunc | Bitcast | PointerToInt | IntToPointer | ExtractValue | IndexCast => {
                Some(0)
            }
            ZExt if editor.type_of(editor.operands(op)[0]) == clave_ir::Type::I1 => Some(0),
            GetElementPtr if editor.operands(op)[1..].iter().all(is_constant) => Some(0),
            UDiv | SDiv | URem | SRem | CeilUDiv | CeilSDiv | FloorSDiv | FDiv | FRem | Sqrt
            | Dialect(_) => None,
            Call => {
                use Intrinsic::*;
                let is_cheap = matches!(
                    Intrinsic::of(editor, op)?,
                    UnsignedAddSaturating
                        | UnsignedSubSaturating
                        | SignedCompare
                        | UnsignedCompare
                        | MultiplyAdd
                );
                is_cheap.then_some(1)
            }
            opcode => (!opcode.is(Traits::CALL | Traits::STRUCTURED)).then_some(1),
        }
    }

    /// Moves all but the terminator of `block` before `branch`. Their debug records, which would
    /// now lie, stay behind.
    pub(super) fn hoist(&mut self, block: Block, branch: Op) {
        while let Some(op) =
            self.editor.first_op(block).filter(|&op| self.editor.next_op(op).is_some())
        {
            self.editor.place(op, Position::Before(branch));
            self.editor.drop_location(op);
            if self.editor.opcode(op) == Opcode::Load {
                self.editor.set_operator(op, without_promises(*self.editor.operator(op)));
            }
        }
    }

    /// A select before `branch`, in its dialect.
    pub(super) fn select(
        &mut self,
        branch: Op,
        condition: Value,
        if_true: Value,
        if_false: Value,
    ) -> Value {
        let ty = self.editor.type_of(if_true);
        let is_bit = |value, bit| {
            self.editor.as_int(value).is_some_and(|int| int.width() == 1 && int.is_one() == bit)
        };
        if if_true == if_false {
            if_true
        } else if is_bit(if_true, true) && is_bit(if_false, false) {
            condition
        } else {
            let operator = self.in_dialect_of(branch, Opcode::Select.into());
            self.editor.compute(
                Position::Before(branch),
                operator,
                &[condition, if_true, if_false],
                ty,
            )
        }
    }

    /// `operator`, spelled to go with `branch`.
    pub(super) fn in_dialect_of(&self, branch: Op, operator: Operator) -> Operator {
        Operator { spelling: self.editor.operator(branch).spelling, ..operator }
    }
}
