//! Stores, copies and fills that do nothing, or that fit in a register.

use clave_ir::{Align, ConstantKind, Op, Opcode, Operator, Position, Spelling, Type};

use super::driver::Combiner;
use crate::analysis::Transfer;

impl Combiner<'_> {
    /// Erases a store of `poison`, which whatever is in memory already refines.
    pub(super) fn drop_pointless_store(&mut self, op: Op) -> Option<()> {
        let stored = self.editor.as_constant(self.editor.operands(op)[0])?;
        (stored.kind == ConstantKind::Poison && self.editor.operator(op).is_plain())
            .then(|| self.erase(op))
    }

    /// Makes a `memset` of up to eight bytes or a copy of one a store, and erases a transfer of
    /// none.
    ///
    /// A longer copy stays. As one integer, it would spread the poison in a byte to the others.
    pub(super) fn shrink_transfer(&mut self, op: Op) -> Option<()> {
        if self.editor.operator(op).spelling != Spelling::Default {
            return None;
        }
        let transfer = Transfer::of(self.editor, op)?;
        let here = Position::Before(op);
        let value = match (transfer.size?, transfer.fills()) {
            (0, _) => {
                self.erase(op);
                return Some(());
            }
            (1, true) => transfer.source,
            (1, false) => {
                let load = Operator::new(Opcode::Load).with_align(Align::ONE);
                self.editor.compute(here, load, &[transfer.source], Type::I8)
            }
            (size @ (2 | 4 | 8), true) => {
                let byte = self.editor.as_int(transfer.source)?.to_u64()?;
                self.editor
                    .integer(Type::int(8 * size as u32), byte.wrapping_mul(u64::MAX / 0xff) as i64)
            }
            _ => return None,
        };
        let store = Operator::new(Opcode::Store)
            .with_align(transfer.align(self.editor, Transfer::DESTINATION));
        self.editor.create(here, store, &[value, transfer.destination], &[]);
        self.erase(op);
        Some(())
    }
}
