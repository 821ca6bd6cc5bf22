//! Makes structured operations carry the slots that their regions store to.
//!
//! Each channel of such an operation gains a lane per slot. The slot is loaded just before each
//! sender, and stored just after each receiver. From then on no store reaches a load outside its
//! own region or around the loop, so renaming can treat a nested region as a branch that never
//! comes back.

use std::collections::BTreeMap;

use clave_ir::{BlockPosition, Editor, Op, Opcode, Position, Type, Value};

use super::Slot;
use crate::analysis::Channel;

pub(super) fn carry_through_regions(editor: &mut Editor, slots: &[Slot]) {
    if editor.region_count() == 1 {
        return;
    }
    let mut carried: BTreeMap<Op, Vec<Slot>> = BTreeMap::new();
    for slot in slots {
        let home =
            editor.region_parent(editor.region_of(slot.block).expect("a slot stands in a region"));
        let is_store =
            |&user: &Op| editor.as_access(user).is_some_and(|access| access.stored.is_some());
        for store in editor.users(slot.address).filter(is_store) {
            for owner in editor.ancestors(store).skip(1).take_while(|&owner| owner != home) {
                let lanes = carried.entry(owner).or_default();
                if lanes.last().is_some_and(|last| last.address == slot.address) {
                    break;
                }
                lanes.push(*slot);
            }
        }
    }
    for (owner, slots) in carried {
        give_every_region_a_block(editor, owner);
        for channel in Channel::all(editor, owner) {
            add_lanes(editor, channel, &slots);
        }
    }
}

fn give_every_region_a_block(editor: &mut Editor, owner: Op) {
    for region in editor.regions(owner) {
        if editor.first_block(region).is_none() {
            let block = editor.create_block(BlockPosition::End(region));
            editor.create_like(owner, Position::End(block), Opcode::Yield, &[], &[]);
        }
    }
}

fn add_lanes(editor: &mut Editor, channel: Channel, slots: &[Slot]) {
    for (sender, _) in channel.senders(editor) {
        let mut operands = editor.operands(sender).to_vec();
        operands.extend(slots.iter().map(|slot| load(editor, slot, Position::Before(sender))));
        editor.set_operands(sender, &operands);
    }
    if let Some(block) = channel.block {
        for slot in slots {
            let argument = editor.add_bare_argument(block, slot.ty);
            store(editor, slot, argument, Position::Start(block));
        }
    }
    if channel.has_results {
        let types: Vec<Type> = slots.iter().map(|slot| slot.ty).collect();
        let results = editor.reshape_results(channel.owner, |_| true, &types);
        for (slot, result) in slots.iter().rev().zip(results.iter().rev()) {
            store(editor, slot, result, Position::After(channel.owner));
        }
    }
}

/// Like [`store`], it leaves out the indices of a buffer, since the access is gone before the pass
/// ends.
fn load(editor: &mut Editor, slot: &Slot, at: Position) -> Value {
    editor.compute(at, Opcode::Load, &[slot.address], slot.ty)
}

fn store(editor: &mut Editor, slot: &Slot, value: Value, at: Position) {
    editor.create(at, Opcode::Store, &[value, slot.address], &[]);
}
