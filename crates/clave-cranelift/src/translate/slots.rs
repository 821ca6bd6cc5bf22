//! Lets stack slots that are never alive together share their bytes.
//!
//! A slot may be alive from a `lifetime.start` until each path has passed a `lifetime.end`. That is
//! a forward problem on bits. Each slot then gets the range of positions in reverse postorder that
//! covers all of it, and slots whose ranges do not overlap share a home.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use clave_ir::{Body, DominatorTree, Op, Value};
use cranelift_codegen::entity::EntityRef;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::intrinsic;

/// Beyond this many slots times blocks, nothing is shared, which keeps the time near-linear.
const MOST_BITS: usize = 1 << 26;

/// The positions at which a slot may be alive.
#[derive(Clone, Copy)]
struct Life {
    first: u32,
    last: u32,
}

#[derive(Clone, Copy)]
struct Marker {
    slot: usize,
    starts: bool,
}

/// The number of each slot's home. `sizes` has the slots' sizes.
pub(super) fn homes(
    body: &Body,
    dominators: &DominatorTree,
    slots: &[Value],
    sizes: &[u64],
) -> Vec<usize> {
    let mut homes: Vec<usize> = (0..slots.len()).collect();
    if slots.len() < 2 || slots.len() * body.block_count() > MOST_BITS {
        return homes;
    }
    let lives = lives(body, dominators, slots);
    let mut order: Vec<(Life, usize)> =
        lives.iter().enumerate().filter_map(|(slot, life)| Some(((*life)?, slot))).collect();
    order.sort_by_key(|(life, _)| life.first);
    // Only slots of about one size share, so that a small one never keeps a large home taken.
    let mut taken: FxHashMap<u32, BinaryHeap<Reverse<(u32, usize)>>> = FxHashMap::default();
    for (life, slot) in order {
        let class = taken.entry(sizes[slot].max(8).ilog2()).or_default();
        if let Some(&Reverse((free_after, home))) = class.peek()
            && free_after < life.first
        {
            class.pop();
            homes[slot] = home;
        }
        class.push(Reverse((life.last, homes[slot])));
    }
    homes
}

/// The life of each slot that has a `lifetime.start`. Any other is always alive.
fn lives(body: &Body, dominators: &DominatorTree, slots: &[Value]) -> Vec<Option<Life>> {
    let numbers: FxHashMap<Value, usize> = slots.iter().copied().zip(0..).collect();
    let blocks = dominators.reverse_postorder();
    let mut markers = vec![Vec::new(); body.block_count()];
    for &block in blocks {
        for op in body.ops(block) {
            match marker(body, op) {
                Some((pointer, starts)) if numbers.contains_key(&pointer) => {
                    markers[block.index()].push(Marker { slot: numbers[&pointer], starts });
                }
                // A marker on what may be any slot says nothing sure about the others.
                Some((pointer, _)) if body.as_constant(pointer).is_none() => {
                    return vec![None; slots.len()];
                }
                _ => {}
            }
        }
    }

    let mut on_entry = vec![FixedBitSet::with_capacity(slots.len()); body.block_count()];
    let mut alive = FixedBitSet::with_capacity(slots.len());
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in blocks {
            alive.clone_from(&on_entry[block.index()]);
            for marker in &markers[block.index()] {
                alive.set(marker.slot, marker.starts);
            }
            for next in body.successors(block) {
                has_changed |= !alive.is_subset(&on_entry[next.index()]);
                on_entry[next.index()].union_with(&alive);
            }
        }
    }

    let mut lives: Vec<Option<Life>> = vec![None; slots.len()];
    let mut position = 0;
    let mut touch = |slot: usize, position: u32| {
        lives[slot].get_or_insert(Life { first: position, last: position }).last = position;
    };
    for &block in blocks {
        alive.clone_from(&on_entry[block.index()]);
        position += 1;
        for slot in alive.ones() {
            touch(slot, position);
        }
        for marker in &markers[block.index()] {
            position += 1;
            if marker.starts || alive.contains(marker.slot) {
                touch(marker.slot, position);
            }
            alive.set(marker.slot, marker.starts);
        }
        for slot in alive.ones() {
            touch(slot, position);
        }
    }
    lives
}

/// The pointer of a lifetime marker, and whether it starts the life.
fn marker(body: &Body, op: Op) -> Option<(Value, bool)> {
    let starts = match intrinsic::called(body, op)? {
        "lifetime.start" => true,
        "lifetime.end" => false,
        _ => return None,
    };
    Some((*body.as_call(op)?.arguments.last()?, starts))
}
