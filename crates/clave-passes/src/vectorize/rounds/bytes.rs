//! A few bytes that are moved as they are.
//!
//! A copy of 2, 4 or 8 bytes is no integer, since poison in one byte must not spread to the others.
//! It is a `memcpy`, or a vector of bytes. The vectorizer freezes such bytes, and then takes them
//! as one lane.

use clave_ir::{Editor, Op, Opcode, Operator, Position, Type, TypeKind};

use crate::analysis::Transfer;
use crate::loops::SimpleLoop;
use crate::vectorize::lanes::vector_of;

/// The type of the lane that holds a value of type `ty`.
pub(super) fn lane_type(ty: Type) -> Type {
    match ty.kind() {
        TypeKind::Vector { element: Type::I8, length: bytes @ (2 | 4 | 8), scalable: false } => {
            Type::int(8 * bytes)
        }
        _ => ty,
    }
}

/// `op` as a copy that fits a lane.
pub(super) fn small_copy(editor: &Editor, op: Op) -> Option<Transfer> {
    Transfer::of(editor, op).filter(|copy| !copy.fills() && matches!(copy.size, Some(2 | 4 | 8)))
}

/// Turns the small copies of `subject` into loads and stores of bytes, which mean the same.
pub(super) fn expand_small_copies(editor: &mut Editor, subject: &SimpleLoop<'_>) {
    let copies: Vec<Transfer> =
        subject.ops(editor).filter_map(|op| small_copy(editor, op)).collect();
    for copy in copies {
        let at = Position::Before(copy.op);
        let load = Operator::new(Opcode::Load).with_align(copy.align(editor, Transfer::SOURCE));
        let store =
            Operator::new(Opcode::Store).with_align(copy.align(editor, Transfer::DESTINATION));
        let ty = vector_of(Type::I8, copy.size.unwrap_or(1) as u32);
        let bytes = editor.compute(at, load, &[copy.source], ty);
        editor.create(at, store, &[bytes, copy.destination], &[]);
        editor.discard(copy.op);
    }
}
