//! MLIR's buffers.

use clave_ir::{Op, Opcode, User};
use smallvec::SmallVec;

use super::driver::Combiner;

impl Combiner<'_> {
    /// Erases the allocation `op` with its users, if they only write and free it.
    pub(super) fn drop_unread_buffer(&mut self, op: Op) -> Option<()> {
        let writer = |slot| match self.editor.user(slot) {
            User::Operand(user, 1) if self.editor.opcode(user) == Opcode::MemRefStore => Some(user),
            User::Operand(user, 0) if self.editor.opcode(user) == Opcode::MemRefDealloc => {
                Some(user)
            }
            _ => None,
        };
        let writers = self
            .editor
            .uses(self.editor.result(op))
            .map(writer)
            .collect::<Option<SmallVec<[Op; 8]>>>()?;
        for writer in writers {
            let holder = self.editor.parent_op(writer);
            self.erase(writer);
            // The loop that filled the buffer may now be empty.
            if let Some(holder) = holder {
                self.enqueue(holder);
            }
        }
        self.erase(op);
        Some(())
    }
}
