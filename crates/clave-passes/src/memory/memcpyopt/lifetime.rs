//! When a stack slot is certain to be dead.

use clave_ir::{Editor, Op, Value};
use smallvec::{SmallVec, smallvec};

use crate::analysis::Intrinsic;

/// How many operations and edges the search may visit.
const BUDGET: usize = 1000;

/// The lifetime marker of `slot` that `op` is.
pub(super) fn marker_of(editor: &Editor, op: Op, slot: Value) -> Option<Intrinsic> {
    if editor.operands(op).last() != Some(&slot) {
        return None;
    }
    Intrinsic::of(editor, op).filter(|intrinsic| intrinsic.is_lifetime_marker())
}

/// Whether `slot` is dead whenever control comes to `start`, which may otherwise restart its life.
pub(super) fn is_dead_before(editor: &Editor, start: Op, slot: Value) -> bool {
    let markers = editor.users(slot).filter(|&op| marker_of(editor, op, slot).is_some());
    let marked: SmallVec<[_; 8]> = markers.filter_map(|op| editor.block_of(op)).collect();
    let Some(home) = editor.block_of(start) else { return false };
    let mut pending: SmallVec<[_; 8]> = smallvec![(home, editor.previous_op(start))];
    let mut visited = rustc_hash::FxHashSet::default();
    let mut work = 0;
    while let Some((block, last)) = pending.pop() {
        let mut nearest = None;
        if marked.contains(&block) {
            let ops = std::iter::successors(last, |&op| editor.previous_op(op));
            for op in ops.take(BUDGET) {
                work += 1;
                nearest = marker_of(editor, op, slot);
                if nearest.is_some() {
                    break;
                }
            }
        }
        if work >= BUDGET || nearest == Some(Intrinsic::LifetimeStart) {
            return false;
        }
        if nearest.is_none() {
            for source in editor.predecessors(block).filter(|&source| visited.insert(source)) {
                work += 1;
                pending.push((source, editor.terminator(source)));
            }
        }
    }
    true
}
