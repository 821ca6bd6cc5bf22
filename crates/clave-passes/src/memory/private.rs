//! Lists the accesses to a local object that nothing else can reach.

use clave_ir::{Editor, Effects, Op, Opcode, User, Value};
use smallvec::{SmallVec, smallvec};

use crate::Environment;
use crate::analysis::alias::{Escape, argument_escape};
use crate::analysis::{Behavior, Intrinsic};

/// Every use of an object whose address goes only into address arithmetic, plain accesses and calls
/// that keep none.
#[derive(Default)]
pub(super) struct PrivateObject {
    /// Each operation that reads or writes it, once, in the order of the handles.
    pub accesses: SmallVec<[(Op, Effects); 8]>,
    /// The starts and ends of its lifetime.
    pub markers: SmallVec<[Op; 4]>,
    /// Whether a callee may compare its address with another.
    pub is_address_observed: bool,
    /// Whether a callee may access it with a type tag.
    pub is_tagged_elsewhere: bool,
}

impl PrivateObject {
    /// The uses of `object`, if it is private and has no more than `budget`.
    pub fn of(
        editor: &Editor,
        object: Value,
        mut budget: usize,
        environment: &dyn Environment,
    ) -> Option<Self> {
        let mut private = Self::default();
        let mut pending: SmallVec<[Value; 8]> = smallvec![object];
        while let Some(pointer) = pending.pop() {
            for slot in editor.uses(pointer) {
                budget = budget.checked_sub(1)?;
                let User::Operand(op, index) = editor.user(slot) else { return None };
                let is_plain = editor.operator(op).is_plain();
                match (editor.opcode(op), index) {
                    (Opcode::GetElementPtr, 0) => pending.push(editor.result(op)),
                    (Opcode::Load | Opcode::MemRefLoad, 0) if is_plain => {
                        private.accesses.push((op, Effects::READ))
                    }
                    (Opcode::Store | Opcode::MemRefStore, 1) if is_plain => {
                        private.accesses.push((op, Effects::WRITE))
                    }
                    (Opcode::MemRefDealloc, 0) => private.markers.push(op),
                    _ if Intrinsic::of(editor, op).is_some_and(Intrinsic::is_lifetime_marker) => {
                        private.markers.push(op)
                    }
                    (Opcode::Call | Opcode::Invoke, 1..) => {
                        let behavior = Behavior::of_call(editor, op, environment);
                        if behavior.captures(index - 1) {
                            if argument_escape(editor, op, index - 1, environment) != Escape::None {
                                return None;
                            }
                            private.is_address_observed = true;
                        }
                        private.is_tagged_elsewhere |= !behavior.untagged.contains(index - 1)
                            && !behavior.access(index - 1).is_empty();
                        private.accesses.push((op, behavior.access(index - 1)));
                    }
                    _ => return None,
                }
            }
        }
        private.accesses.sort_unstable_by_key(|access| access.0);
        private.accesses.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            if is_same {
                earlier.1 |= later.1;
            }
            is_same
        });
        Some(private)
    }

    /// How `op` accesses the object, if it does.
    #[inline]
    pub fn access(&self, op: Op) -> Option<Effects> {
        self.accesses
            .binary_search_by_key(&op, |access| access.0)
            .ok()
            .map(|index| self.accesses[index].1)
    }
}
