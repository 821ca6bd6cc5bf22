//! The operations that let a lowered value keep its old type until all operations are lowered.

use std::sync::LazyLock;

use super::Emitter;
use super::buffer::part_path;
use crate::{Body, Declarations, Editor, Op, OpDefinition, OpInfo, Opcode, Value};

struct Bridge(OpInfo);

impl OpDefinition for Bridge {
    fn info(&self) -> &OpInfo {
        &self.0
    }
}

static RETYPE_DEFINITION: Bridge = Bridge(OpInfo { mlir: "clave.retype", ..OpInfo::PURE });
static GATHER_DEFINITION: Bridge = Bridge(OpInfo { mlir: "clave.gather", ..OpInfo::PURE });

/// Gives its operand another type, which lowers to the same.
pub(super) static RETYPE: LazyLock<Opcode> = LazyLock::new(|| Opcode::of(&RETYPE_DEFINITION));

/// Makes a buffer from its parts. Users take the parts straight from it, so most descriptors are
/// never built.
pub(super) static GATHER: LazyLock<Opcode> = LazyLock::new(|| Opcode::of(&GATHER_DEFINITION));

/// The parts of `buffer`, if they are at hand.
pub(super) fn gathered(body: &Body, mut buffer: Value) -> Option<&[Value]> {
    // In unreachable code, a value may be defined by itself.
    for _ in 0..crate::limits::NESTING {
        let op = body.defining_op(buffer)?;
        if body.opcode(op) == *GATHER {
            return Some(body.operands(op));
        }
        if body.opcode(op) != *RETYPE {
            break;
        }
        buffer = body.operands(op)[0];
    }
    None
}

/// Removes what [`Emitter`] has left to keep types intact. All values must get their lowered types
/// right after.
pub fn remove_bridges(editor: &mut Editor, declarations: &dyn Declarations) {
    for op in ops_with(editor, *RETYPE) {
        editor.replace_with_value(op, editor.operands(op)[0]);
    }
    for op in ops_with(editor, *GATHER) {
        if editor.has_used_result(op) {
            build_descriptor(&mut Emitter::new(editor, op, declarations));
        } else {
            editor.discard(op);
        }
    }
}

fn ops_with(body: &Body, opcode: Opcode) -> Vec<Op> {
    let all = (0..body.op_count() as u32).map(Op::from_u32);
    all.filter(|&op| body.opcode(op) == opcode && !body.is_erased(op)).collect()
}

fn build_descriptor(emitter: &mut Emitter<'_>) {
    let parts = emitter.inputs();
    let ty = emitter.result_type();
    let mut whole = emitter.poison(ty);
    for (index, &part) in parts.iter().enumerate() {
        whole = emitter.insert(whole, &part_path(index, parts.len()), part);
    }
    emitter.replace(&[whole]);
}
