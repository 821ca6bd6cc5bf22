//! Loads through a select of pointers, as `std::min` and its like leave them.

use clave_ir::{Align, Editor, Effects, Op, Opcode, Value};

use crate::Environment;

use crate::analysis::pointer::is_dereferenceable;
use crate::analysis::{Behavior, Facts, Intrinsic, effects};
use crate::rewrite::without_promises;
use crate::rules::Site;

/// How many selects deep the pointers may lie.
const DEPTH: u32 = 3;
/// How far back an earlier access is looked for.
const DISTANCE: usize = 24;

/// The site's load as a select of two, if both are safe and one is from a slot that may then go.
pub(super) fn through_select(at: &mut Site<'_>) -> Option<Value> {
    let select = at.definition(at.editor.operands(at.op)[0], &[Opcode::Select])?;
    let &[condition, first, second] = at.editor.operands(select) else { return None };
    let old = *at.editor.operator(at.op);
    let load = Load {
        editor: at.editor,
        environment: at.environment,
        op: at.op,
        size: at.environment.layout().store_size(at.ty)?,
        align: old.align?,
    };
    let pointer = at.editor.result(select);
    if !old.is_plain()
        || !at.ty.is_mergeable()
        || !may_be_slot(at.editor, pointer, DEPTH)
        || !load.is_safe(pointer, DEPTH)
    {
        return None;
    }

    let [first, second] =
        [first, second].map(|arm| at.create(without_promises(old), &[arm], at.ty));
    Some(at.create(Opcode::Select.into(), &[condition, first, second], at.ty))
}

fn may_be_slot(editor: &Editor, pointer: Value, depth: u32) -> bool {
    editor.defining_op(pointer).is_some_and(|op| match editor.opcode(op) {
        Opcode::Select if depth > 0 => {
            editor.operands(op)[1..].iter().any(|&arm| may_be_slot(editor, arm, depth - 1))
        }
        opcode => opcode == Opcode::Alloca,
    })
}

struct Load<'a> {
    editor: &'a Editor,
    environment: &'a dyn Environment,
    op: Op,
    size: u64,
    align: Align,
}

impl Load<'_> {
    /// Whether it could go through `pointer`, and through each arm of that, where it stands.
    fn is_safe(&self, pointer: Value, depth: u32) -> bool {
        match self.editor.defining_op(pointer) {
            Some(op) if self.editor.opcode(op) == Opcode::Select => {
                depth > 0
                    && self.editor.operands(op)[1..].iter().all(|&arm| self.is_safe(arm, depth - 1))
            }
            _ => {
                is_dereferenceable(self.editor, pointer, self.size, self.align, self.environment)
                    || self.follows_access(pointer)
            }
        }
    }

    /// Whether an access through `pointer` has just succeeded, and nothing since may have freed the
    /// memory.
    fn follows_access(&self, pointer: Value) -> bool {
        let editor = self.editor;
        if Behavior::facts_of(editor).contains(Facts::SANITIZED) {
            return false;
        }
        let before =
            std::iter::successors(editor.previous_op(self.op), |&op| editor.previous_op(op));
        for op in before.take(DISTANCE) {
            if let Some(access) = editor.as_access(op).filter(|access| access.plain) {
                let is_as_large =
                    self.environment.layout().store_size(access.ty) >= Some(self.size);
                if access.address == pointer
                    && is_as_large
                    && editor.operator(op).align >= Some(self.align)
                {
                    return true;
                }
            } else if effects(editor, op, self.environment).contains(Effects::WRITE)
                && !Intrinsic::of(editor, op).is_some_and(Intrinsic::is_hint)
            {
                return false;
            }
        }
        false
    }
}
