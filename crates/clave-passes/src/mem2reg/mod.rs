//! Promotes stack slots to SSA values.
//!
//! A slot qualifies when it holds one element, and every use is a lifetime marker or a load or
//! store of its whole type that is not volatile. One sweep puts all accesses on a timeline, on
//! which the store that reaches a point is found by a binary search. A block argument may go on the
//! iterated dominance frontier of the stores, and is made only once a load turns out to need it.
//! That gives pruned SSA with no liveness analysis, so the cost of a slot follows its accesses and
//! joins, and not the size of the function.
//!
//! A structured operation whose regions store to a slot is first made to carry the slot's value.

mod carry;
mod debug;
mod rename;
mod slot;
mod timeline;

use clave_ir::{Editor, Opcode, Value};
use slot::Slot;

use crate::Environment;
use crate::analysis::has_any_opaque_edge;

/// Promoting a slot frees those whose addresses it held. This many levels of them are followed.
const MOST_ROUNDS: usize = 4;

/// Promotes every slot that qualifies.
pub fn mem2reg(editor: &mut Editor, _: &dyn Environment) {
    let allocas = editor
        .all_ops()
        .filter(|&op| matches!(editor.opcode(op), Opcode::Alloca | Opcode::MemRefAlloca));
    let mut addresses: Vec<Value> = allocas.map(|op| editor.result(op)).collect();
    for _ in 0..MOST_ROUNDS {
        let count = addresses.len();
        promote_slots(editor, &addresses);
        addresses.retain(|&address| editor.defining_block(address).is_some());
        if addresses.len() == count {
            break;
        }
    }
}

/// Promotes those of the distinct `addresses` that are slots which qualify. It keeps the
/// control-flow graph, but for giving an `If` its second block.
pub fn promote_slots(editor: &mut Editor, addresses: &[Value]) {
    let slots: Vec<Slot> =
        addresses.iter().filter_map(|&address| Slot::of(editor, address)).collect();
    if slots.is_empty() || has_any_opaque_edge(editor) {
        return;
    }
    carry::carry_through_regions(editor, &slots);
    rename::rename(editor, &slots);
}

/// Whether `address` is a slot that qualifies for promotion.
pub fn is_promotable(editor: &Editor, address: Value) -> bool {
    Slot::of(editor, address).is_some()
}
