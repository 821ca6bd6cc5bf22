//! Where each buffer is freed: after its last use, or on each edge behind which it is dead.

use clave_ir::{Block, Editor, Op, Position};
use rustc_hash::FxHashSet;

use super::Planner;
use crate::bufferization::storage::{Lifetime, Right, Storage};

impl Planner<'_> {
    pub(super) fn free_storages(&mut self) {
        let editor = self.editor;
        for storage in self.memory.storages.iter().filter(|storage| storage.right == Right::Own) {
            let positions = match (storage.lifetime, self.memory.last_user(storage)) {
                (Lifetime::Block, None) => Ok(vec![Position::Start(storage.home)]),
                (Lifetime::Block, Some(last)) if editor.next_op(last).is_none() => {
                    Ok(vec![Position::Before(last)])
                }
                (Lifetime::Block, Some(last)) => Ok(vec![Position::After(last)]),
                (Lifetime::Region | Lifetime::Scope, _) => {
                    ends_of_life(editor, storage.home, self.needing(storage))
                }
                (Lifetime::Unknown, _) => continue,
            };
            match positions {
                Ok(all) => self.plan.frees.extend(all.into_iter().map(|at| (at, storage.root))),
                Err(end) => self.plan.refusals.push((end, "a tensor cannot be freed on its edge")),
            }
        }
    }

    /// The blocks that need `storage`, in the region that defines it.
    fn needing(&self, storage: &Storage) -> Vec<Block> {
        let editor = self.editor;
        let region = editor.region_of(storage.home);
        if storage.lifetime == Lifetime::Scope {
            let blocks = region.into_iter().flat_map(|region| editor.blocks(region));
            return blocks.filter(|&it| self.dominators.dominates(storage.home, it)).collect();
        }
        let block_around = |user| {
            let mut blocks = editor.ancestors(user).filter_map(|op| editor.block_of(op));
            blocks.find(|&block| editor.region_of(block) == region)
        };
        storage.members.iter().flat_map(|&it| editor.users(it)).filter_map(block_around).collect()
    }
}

/// Where what `home` defines dies, if the `pending` blocks need it. The error is a terminator with
/// an edge that has no block of its own.
fn ends_of_life(
    editor: &Editor,
    home: Block,
    mut pending: Vec<Block>,
) -> Result<Vec<Position>, Op> {
    let mut live_on_entry = FxHashSet::default();
    let mut blocks = vec![home];
    while let Some(block) = pending.pop() {
        if block != home && live_on_entry.insert(block) {
            blocks.push(block);
            pending.extend(editor.predecessors(block));
        }
    }
    let mut positions = Vec::new();
    for end in blocks.into_iter().filter_map(|block| editor.terminator(block)) {
        let targets = editor.edges(end).iter().map(|edge| editor.edge_target(edge));
        let (live, dead): (Vec<_>, Vec<_>) = targets.partition(|it| live_on_entry.contains(it));
        if live.is_empty() {
            positions.push(Position::Before(end));
            continue;
        }
        for target in dead {
            editor.single_incoming(target).ok_or(end)?;
            positions.push(Position::Start(target));
        }
    }
    Ok(positions)
}
