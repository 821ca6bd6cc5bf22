//! Stores, copies and fills that do nothing, or that fit in a register.

use clave_ir::{Constant, ConstantKind, Int, Op, Opcode, Operator, Position, Spelling, Type};

use super::driver::Combiner;
use crate::analysis::Transfer;

impl Combiner<'_> {
    /// Erases a store of `poison`, which whatever is in memory already refines.
    pub(super) fn drop_pointless_store(&mut self, op: Op) -> Option<()> {
        let stored = self.editor.as_constant(self.editor.operands(op)[0])?;
        (stored.kind == ConstantKind::Poison && self.editor.operator(op).is_plain())
            .then(|| self.erase(op))
    }

    /// Makes a `memcpy`, `memmove` or `memset` of up to eight bytes a store, or erases it if it
    /// changes nothing.
    pub(super) fn shrink_transfer(&mut self, op: Op) -> Option<()> {
        if self.editor.operator(op).spelling != Spelling::Default {
            return None;
        }
        let transfer = Transfer::of(self.editor, op)?;
        if transfer.size != Some(0) && transfer.source != transfer.destination {
            let width = 8 * transfer.size.filter(|size| matches!(size, 1 | 2 | 4 | 8))? as u32;
            let ty = Type::int(width);
            let here = Position::Before(op);
            let [load, store] =
                [(Opcode::Load, Transfer::SOURCE), (Opcode::Store, Transfer::DESTINATION)].map(
                    |(opcode, argument)| {
                        Operator::new(opcode).with_align(transfer.align(self.editor, argument))
                    },
                );
            let value = if transfer.fills() {
                let byte = self.editor.as_int(transfer.source)?.to_u64()?;
                self.editor.constant(Constant::int(
                    ty,
                    Int::from_u64(width, byte.wrapping_mul(u64::MAX / 0xff)),
                ))
            } else {
                self.editor.compute(here, load, &[transfer.source], ty)
            };
            self.editor.create(here, store, &[value, transfer.destination], &[]);
        }
        self.erase(op);
        Some(())
    }
}
