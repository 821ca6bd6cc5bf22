//! Aggressive dead code elimination.
//!
//! Everything is dead until an observable effect is found to depend on it, through operands, block
//! arguments, the channels of structured operations, or control. So cycles of dead values go too,
//! and so do branches that decide nothing. A loop stays unless it is known to end, as a `For` is.

mod liveness;

use clave_ir::{Block, Editor, Op, Traits, Value};
use liveness::Liveness;

use crate::Environment;
use crate::analysis::Channel;
use crate::rewrite::{
    fold_to_jump, order_reachable_blocks, remove_unreachable_blocks, salvage_debug_values,
};

/// Erases the operations, arguments, results and branches that no effect depends on.
pub fn adce(editor: &mut Editor, environment: &dyn Environment) {
    let order = order_reachable_blocks(editor);
    let liveness = Liveness::new(editor, &order, environment);
    let mut branches = Vec::new();
    let mut structured = Vec::new();
    // Users go before what they use, so that a debug record is salvaged along a whole chain.
    for &op in &liveness.dead_ops {
        if editor.opcode(op).is(Traits::BRANCH) {
            branches.push(op);
        } else if !editor.opcode(op).is(Traits::TERMINATOR) {
            salvage_debug_values(editor, op, environment);
            editor.discard(op);
        }
    }
    for &block in &order.postorder {
        if !editor.is_entry(block) {
            remove_dead_arguments(editor, block, &liveness);
        } else if let Some(region) = editor.region_of(block) {
            structured.push(editor.region_parent(region));
        }
    }
    structured.sort_unstable();
    structured.dedup();
    for owner in structured {
        for channel in Channel::all(editor, owner) {
            remove_dead_lanes(editor, channel, &liveness);
        }
    }
    fold_branches(editor, branches, environment);
}

#[inline]
fn remove_dead_arguments(editor: &mut Editor, block: Block, liveness: &Liveness) {
    if !editor.arguments(block).iter().all(|&argument| liveness.is_live(argument)) {
        editor.retain_arguments(block, |_, argument| liveness.is_live(argument));
    }
}

fn remove_dead_lanes(editor: &mut Editor, channel: Channel, liveness: &Liveness) {
    let receivers: Vec<Value> = match channel.block {
        Some(block) => editor.arguments(block)[channel.first_argument..].to_vec(),
        None => editor.results(channel.owner).iter().collect(),
    };
    let live: Vec<bool> =
        receivers.into_iter().map(|receiver| liveness.is_live(receiver)).collect();
    if !live.contains(&false) {
        return;
    }
    let after = |count: usize| std::iter::repeat_n(true, count).chain(live.iter().copied());
    for (sender, first) in channel.senders(editor) {
        let operands = editor
            .operands(sender)
            .iter()
            .zip(after(first))
            .filter(|pair| pair.1)
            .map(|pair| *pair.0);
        editor.set_operands(sender, &operands.collect::<Vec<_>>());
    }
    if let Some(block) = channel.block {
        let mut kept = after(channel.first_argument);
        editor.retain_arguments(block, |_, _| kept.next() == Some(true));
    }
    if channel.has_results {
        editor.reshape_results(channel.owner, |result| liveness.is_live(result), &[]);
    }
}

/// All edges of a dead branch lead through dead blocks to the same place, so any one will do.
fn fold_branches(editor: &mut Editor, branches: Vec<Op>, environment: &dyn Environment) {
    let revision = editor.revision();
    for edges in branches.into_iter().map(|branch| editor.edges(branch)).collect::<Vec<_>>() {
        if let Some(edge) = edges.first() {
            fold_to_jump(editor, edge, environment);
        }
    }
    if editor.revision() != revision {
        remove_unreachable_blocks(editor);
    }
}
