//! Recognizes a byte swap that is spelled with shifts and masks, by following each byte to its
//! source.

use clave_ir::{Editor, Opcode, Value};

use crate::analysis::Bits;
use crate::rules::Site;

/// How many operations are looked at.
const BUDGET: u32 = 32;

/// A rearrangement of one value. Each byte holds one more than the index of the byte that it
/// copies, or zero.
#[derive(Clone, Copy)]
struct Shuffle {
    source: Value,
    bytes: Bits,
}

/// The site's `Or` as a `ByteSwap`.
pub(super) fn recognize(at: &mut Site<'_>) -> Option<Value> {
    let width = at.width();
    let has_many_parts =
        at.editor.operands(at.op).iter().any(|&part| at.definition(part, &[Opcode::Or]).is_some());
    if !matches!(width, 32 | 64) || !has_many_parts || !at.can_build(Opcode::ByteSwap) {
        return None;
    }
    let shuffle = trace(at.editor, at.editor.result(at.op), width, &mut { BUDGET })?;
    let reversed = Bits::new(64, 0x0102_0304_0506_0708) >> (64 - width);
    (shuffle.bytes.unsigned() == reversed.unsigned())
        .then(|| at.create(Opcode::ByteSwap.into(), &[shuffle.source], at.ty))
}

fn trace(editor: &Editor, value: Value, width: u32, budget: &mut u32) -> Option<Shuffle> {
    *budget = budget.checked_sub(1)?;
    let itself = Shuffle { source: value, bytes: Bits::new(width, 0x0807_0605_0403_0201) };
    let Some(op) = editor.defining_op(value) else { return Some(itself) };
    let operands = editor.operands(op);
    let mut operand = |index: usize| trace(editor, operands[index], width, budget);
    let is_whole_bytes =
        |mask: Bits| mask.unsigned().to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xff));
    let (first, bytes) =
        match (editor.opcode(op), operands.get(1).and_then(|&right| Bits::of(editor, right))) {
            (Opcode::Shl, Some(amount)) if amount & 7 == 0 => {
                operand(0).map(|inner| (inner, inner.bytes << amount))?
            }
            (Opcode::LShr, Some(amount)) if amount & 7 == 0 => {
                operand(0).map(|inner| (inner, inner.bytes >> amount))?
            }
            (Opcode::And, Some(mask)) if is_whole_bytes(mask) => {
                operand(0).map(|inner| (inner, inner.bytes & mask))?
            }
            (Opcode::Or, None) => {
                let left = operand(0)?;
                let right = operand(1)?;
                let [left_bytes, right_bytes] =
                    [left, right].map(|side| side.bytes.unsigned().to_le_bytes());
                let overlap = left_bytes
                    .iter()
                    .zip(right_bytes)
                    .any(|(&left, right)| left != 0 && right != 0);
                (left.source == right.source && !overlap)
                    .then_some((left, left.bytes | right.bytes))?
            }
            _ => return Some(itself),
        };
    Some(Shuffle { bytes, ..first })
}
