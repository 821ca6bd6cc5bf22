//! Hands what one round stores to the load of the next round that would read it back.
//!
//! The first round's value is loaded before the loop, so no exit may come before the load. No other
//! write may reach the memory in between.

use clave_ir::{Editor, Opcode, Operator};

use super::{Access, Emitter, Evolution};
use crate::Environment;
use crate::analysis::alias::AliasAnalysis;
use crate::rewrite::erase_if_unused;

/// The most loads and stores of a loop that is examined.
const MOST_ACCESSES: usize = 24;

pub(super) fn forward_stores(
    editor: &mut Editor,
    evolution: &mut Evolution<'_>,
    environment: &dyn Environment,
) {
    let subject = evolution.subject;
    let has_store = subject.ops(editor).any(|op| editor.opcode(op) == Opcode::Store);
    if !has_store || !environment.writes_llvm() {
        return;
    }
    let accesses: Vec<Access> = subject
        .ops(editor)
        .filter_map(|op| Access::of(editor, op, evolution, None, environment))
        .take(MOST_ACCESSES)
        .collect();
    let mut aliases = AliasAnalysis::new(environment);
    let mut pairs = Vec::new();
    let precedes_exits = |load: &Access| {
        let block = editor.block_of(load.op).unwrap_or(subject.header);
        let dominators = &subject.forest.dominators;
        subject
            .exits(editor)
            .all(|exit| dominators.dominates(block, editor.edge_source_block(exit)))
    };
    for load in accesses.iter().filter(|access| !access.is_store && access.is_certain) {
        let Some(store) = accesses.iter().find(|store| feeds_next_round(store, load)) else {
            continue;
        };
        let disturbs = |op| match accesses.iter().find(|other| other.op == op) {
            Some(other) if !other.is_store || op == store.op || misses(other, load) => false,
            _ => aliases.may_write(editor, op, &load.location),
        };
        if precedes_exits(load) && !subject.ops(editor).any(disturbs) {
            pairs.push((load, store.op));
        }
    }
    if pairs.is_empty() || subject.may_stop(editor, environment) {
        return;
    }
    let mut emitter = Emitter::before(editor, environment, subject.preheader_end(editor));
    let mut starts = Vec::new();
    for (load, _) in &pairs {
        let address = emitter.pointer(&load.address.start);
        let operator = Operator::new(Opcode::Load).with_align(load.align);
        let first = emitter.create(operator, &[address], &[load.ty]);
        starts.push(emitter.editor.result(first));
    }
    for ((load, store), start) in pairs.into_iter().zip(starts) {
        let carried = editor.add_bare_argument(subject.header, load.ty);
        editor.push_edge_argument(subject.entry, start);
        editor.push_edge_argument(subject.back, editor.operands(store)[0]);
        let address = editor.operands(load.op)[0];
        editor.replace_with_value(load.op, carried);
        erase_if_unused(editor, address, environment);
    }
}

fn feeds_next_round(store: &Access, load: &Access) -> bool {
    let step = load.address.step;
    store.is_store
        && store.is_certain
        && store.ty == load.ty
        && step.unsigned_abs() >= load.size.unsigned_abs()
        && store.address.distance_from(&load.address) == Some(step)
}

/// Whether `store` is certain to miss `load` of the same round and of the next.
fn misses(store: &Access, load: &Access) -> bool {
    let Some(distance) = store.address.distance_from(&load.address) else { return false };
    let is_apart = |distance: i64| distance >= load.size || distance <= -store.size;
    is_apart(distance) && distance.checked_sub(load.address.step).is_some_and(is_apart)
}
