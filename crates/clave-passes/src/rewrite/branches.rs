//! Removing edges, and the blocks that lose their last one.

use clave_ir::{Block, Edge, Editor, Op, Opcode, Operator, Position, Spelling, Value, key};
use smallvec::{SmallVec, smallvec};

use super::erase_if_unused;
use crate::Environment;
use crate::analysis::{BlockOrder, chosen_way, constant_of};

/// The most blocks of a loop that keeps its hints when the branch that closes it is folded.
const LARGEST_HINTED_LOOP: usize = 64;

/// Replaces a branch or switch on a constant with a jump. Returns whether `terminator` was one.
pub fn fold_constant_terminator(
    editor: &mut Editor,
    terminator: Op,
    environment: &dyn Environment,
) -> bool {
    let edges = editor.edges(terminator);
    if !edges.is_empty()
        && let Some(&selector) = editor.operands(terminator).first()
        && let Some(selector) = constant_of(editor, selector)
        && let Some(way) = chosen_way(editor, terminator, selector)
    {
        fold_to_jump(editor, edges.get(way), environment);
        return true;
    }
    false
}

/// Replaces the branch or switch that `edge` leaves with a jump along it, and erases its condition
/// if that dies.
pub fn fold_to_jump(editor: &mut Editor, edge: Edge, environment: &dyn Environment) -> Op {
    let arguments: SmallVec<[Value; 8]> = editor.edge_arguments(edge).into();
    replace_with_jump(
        editor,
        editor.edge_source(edge),
        editor.edge_target(edge),
        &arguments,
        environment,
    )
}

/// Replaces a branch or switch with a jump to `target`, and erases its condition if that dies.
pub fn replace_with_jump(
    editor: &mut Editor,
    terminator: Op,
    target: Block,
    arguments: &[Value],
    environment: &dyn Environment,
) -> Op {
    let old = *editor.operator(terminator);
    let condition = editor.operands(terminator).first().copied();
    let keeps_hints = old.attributes.has(key::LOOP) && closes_own_loop(editor, terminator, target);
    let attributes = old.attributes.filter(|name, _| keeps_hints && key::is_about_loop(name));
    editor.set_operator(
        terminator,
        Operator { attributes, spelling: old.spelling, ..Opcode::Jump.into() },
    );
    editor.set_operands(terminator, &[]);
    editor.set_successors(terminator, &[(target, arguments)]);
    if let Some(condition) = condition {
        erase_if_unused(editor, condition, environment);
    }
    terminator
}

/// Whether `target` is the header of the innermost loop that `terminator` closes: each way to the
/// terminator passes it, and none of the terminator's other targets after that.
fn closes_own_loop(editor: &Editor, terminator: Op, target: Block) -> bool {
    let Some(latch) = editor.block_of(terminator) else { return false };
    let mut members: SmallVec<[Block; 16]> = smallvec![latch];
    let mut done = 0;
    while let Some(&block) = members.get(done) {
        done += 1;
        if block == target {
            continue;
        }
        if editor.is_entry(block) || editor.successors(latch).any(|other| other == block) {
            return false;
        }
        for predecessor in editor.predecessors(block) {
            if members.len() > LARGEST_HINTED_LOOP {
                return false;
            }
            if !members.contains(&predecessor) {
                members.push(predecessor);
            }
        }
    }
    members.contains(&target)
}

/// Turns an invoke into a call and a jump along its normal edge. The call keeps the invoke's handle
/// and result.
pub fn invoke_to_call(editor: &mut Editor, invoke: Op) {
    let old = *editor.operator(invoke);
    let normal = editor.edges(invoke).get(0);
    let arguments: SmallVec<[Value; 8]> = editor.edge_arguments(normal).into();
    editor.jump(editor.edge_source_block(normal), editor.edge_target(normal), &arguments);
    editor.set_successors(invoke, &[]);
    let attributes =
        old.attributes.filter(|name, _| name != key::PROFILE && !key::is_about_loop(name));
    editor.set_operator(invoke, Operator { opcode: Opcode::Call, attributes, ..old });
}

/// Replaces `first` and all after it in its block with `Unreachable`.
pub fn make_unreachable(editor: &mut Editor, first: Op) {
    let is_llvm_dialect =
        editor.ancestors(first).any(|op| editor.operator(op).spelling == Spelling::Llvm);
    let spelling = if is_llvm_dialect { Spelling::Llvm } else { Spelling::Default };
    let end = editor.create(
        Position::Before(first),
        Operator { spelling, ..Opcode::Unreachable.into() },
        &[],
        &[],
    );
    while let Some(op) = editor.next_op(end) {
        editor.discard(op);
    }
}

/// Appends `block` to its predecessor, if a jump from there is the only way in. Returns whether it
/// is.
pub fn merge_into_predecessor(editor: &mut Editor, block: Block) -> bool {
    let Some(edge) = editor.single_incoming(block) else { return false };
    let jump = editor.edge_source(edge);
    let predecessor = editor.edge_source_block(edge);
    if editor.opcode(jump) != Opcode::Jump || predecessor == block || editor.label(block).is_some()
    {
        return false;
    }
    for index in 0..editor.arguments(block).len() {
        editor.replace_all_uses(editor.arguments(block)[index], editor.edge_arguments(edge)[index]);
    }
    editor.discard(jump);
    if let Some(first) = editor.first_op(block) {
        editor.move_tail(first, predecessor);
    }
    editor.discard_block(block);
    true
}

/// Erases the blocks that the entry of their region does not reach. Returns whether there were any.
///
/// One whose address is taken stays, with nothing in it but `Unreachable`.
pub fn remove_unreachable_blocks(editor: &mut Editor) -> bool {
    let revision = editor.revision();
    order_reachable_blocks(editor);
    editor.revision() != revision
}

/// Like [`remove_unreachable_blocks`], and returns the order of the others.
pub fn order_reachable_blocks(editor: &mut Editor) -> BlockOrder {
    let mut order = BlockOrder::new(editor);
    let dead: Vec<Block> = order.unreachable_blocks(editor).collect();
    for &block in &dead {
        match (editor.label(block), editor.first_op(block)) {
            (Some(_), Some(first)) if editor.opcode(first) == Opcode::Unreachable => {}
            (Some(_), Some(first)) => make_unreachable(editor, first),
            _ => editor.discard_block(block),
        }
    }
    for &block in dead.iter() {
        editor.retain_arguments(block, |_, _| false);
    }
    // Regions may have gone with the blocks that held them.
    if !dead.is_empty() && editor.region_count() > 1 {
        order.postorder.retain(|&block| editor.region_of(block).is_some());
    }
    order
}
