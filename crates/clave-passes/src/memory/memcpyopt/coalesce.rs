//! Merges the two slots at the ends of a copy, as a register allocator coalesces a move.
//!
//! They may share memory if neither is written while the other is live, except by the copy. A
//! backward search from each read finds where a slot is live: up to a lifetime marker, or a
//! transfer that overwrites it all.

use clave_ir::{Block, Editor, Effects, Op, Value};
use rustc_hash::FxHashSet;

use super::{Copies, forget_distinctions, keeps_type, stand_in_for};
use crate::analysis::Transfer;
use crate::memory::private::PrivateObject;

/// How many operations and edges the search for one slot may visit.
const BUDGET: usize = 1000;

impl Copies<'_> {
    pub(super) fn coalesce(&mut self, editor: &mut Editor, copy: &Transfer) -> Option<()> {
        if self.slot(editor, copy.destination).is_none()
            || editor.type_of(copy.source) != editor.type_of(copy.destination)
        {
            return None;
        }
        let (kept, source) = self.temporary(editor, copy.source, copy.size)?;
        let (absorbed, destination) = self.temporary(editor, copy.destination, copy.size)?;
        let is_shared = |op: Op| op != copy.op && destination.access(op).is_some();
        if source.is_address_observed && destination.is_address_observed
            || source.accesses.iter().any(|access| is_shared(access.0))
        {
            return None;
        }
        let keeps_type = keeps_type(editor, copy);
        if source.is_tagged_elsewhere && destination.is_tagged_elsewhere && !keeps_type {
            return None;
        }
        survives(editor, copy, copy.source, &source, &destination)?;
        survives(editor, copy, copy.destination, &destination, &source)?;

        for &marker in source.markers.iter() {
            editor.discard(marker);
        }
        if destination.is_tagged_elsewhere && !keeps_type {
            forget_distinctions(editor, &source);
        }
        stand_in_for(editor, kept, absorbed);
        self.replace_slot(editor, copy, (absorbed, destination), copy.source, copy.source);
        Some(())
    }
}

/// Succeeds if nothing but `copy` writes `other` while `slot`, with these `uses`, is live.
fn survives(
    editor: &Editor,
    copy: &Transfer,
    slot: Value,
    uses: &PrivateObject,
    other: &PrivateObject,
) -> Option<()> {
    let reads = uses.accesses.iter().filter(|access| access.1.contains(Effects::READ));
    let mut pending: Vec<(Block, Option<Op>)> =
        reads.filter_map(|&(op, _)| Some((editor.block_of(op)?, editor.previous_op(op)))).collect();
    let mut visited = FxHashSet::default();
    let mut budget = BUDGET;
    let overwrites = |op| {
        Transfer::of(editor, op)
            .is_some_and(|write| write.destination == slot && write.size == copy.size)
    };
    'paths: while let Some((block, mut last)) = pending.pop() {
        while let Some(op) = last {
            budget = budget.checked_sub(1)?;
            // An earlier read has a search of its own.
            let ends = |access: Effects| access.contains(Effects::READ) || overwrites(op);
            if uses.access(op).is_some_and(ends) || uses.markers.contains(&op) {
                continue 'paths;
            }
            if other.access(op).is_some_and(|access| access.contains(Effects::WRITE)) {
                return None;
            }
            last = editor.previous_op(op);
        }
        for source in editor.predecessors(block) {
            budget = budget.checked_sub(1)?;
            pending.extend(visited.insert(source).then(|| (source, editor.terminator(source))));
        }
    }
    Some(())
}
