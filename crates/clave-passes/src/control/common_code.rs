//! Merges what both ways of a branch start with, and what all ways into a join end with.
//!
//! Operations go in lockstep, so none passes another and any effect may move. One that sinks may
//! differ in one operand, which becomes an argument of the join: two stores to one address become
//! one, and arms that are left empty become selects later.
//!
//! Calls stay, so that a backtrace tells them apart. So does whatever would get a variable where it
//! had a constant or a stack slot.

use clave_ir::{Block, Edge, Editor, Flags, Op, Opcode, Operator, Position, Shape, Traits, Value};
use smallvec::SmallVec;

use crate::Environment;
use crate::analysis::{BlockOrder, Intrinsic};
use crate::rewrite::without_promises;

/// The most ways into a join that are compared.
const MOST_WAYS: usize = 8;
/// The most arguments that a join may have, for more to be added.
const MOST_ARGUMENTS: usize = 16;

type Ops = SmallVec<[Op; MOST_WAYS]>;

/// Runs the pass.
pub fn merge_common_code(editor: &mut Editor, _: &dyn Environment) {
    if editor.block_count() < 3 {
        return;
    }
    let order = BlockOrder::new(editor);
    for &block in &order.postorder {
        while hoist_first(editor, block).is_some() {}
    }
    for &block in order.postorder.iter().rev().filter(|&&block| !order.is_loop_header(block)) {
        while sink_last(editor, block, &order).is_some() {}
    }
}

/// Moves the operation that both successors of `block` start with before its branch.
fn hoist_first(editor: &mut Editor, block: Block) -> Option<()> {
    let branch = editor.terminator(block).filter(|&op| editor.opcode(op) == Opcode::Branch)?;
    let first_op = |target| editor.single_incoming(target).and(editor.first_op(target));
    let ops: Ops = editor.successors(block).map(first_op).collect::<Option<_>>()?;
    let is_outside = |&operand: &Value| editor.defining_block(operand) != editor.block_of(ops[0]);
    if !are_alike(editor, &ops)
        || editor.operands(ops[0]) != editor.operands(ops[1])
        || !editor.operands(ops[0]).iter().all(is_outside)
    {
        return None;
    }
    merge(editor, &ops, Position::Before(branch));
    Some(())
}

/// Moves the operation that all predecessors of `join` end with to its start.
fn sink_last(editor: &mut Editor, join: Block, order: &BlockOrder) -> Option<()> {
    let edges: SmallVec<[Edge; MOST_WAYS]> = editor.incoming(join).take(MOST_WAYS + 1).collect();
    if !(2..=MOST_WAYS).contains(&edges.len()) || editor.arguments(join).len() > MOST_ARGUMENTS {
        return None;
    }
    let last_op = |&edge: &Edge| {
        let jump = editor.edge_source(edge);
        let is_plain = editor.opcode(jump) == Opcode::Jump
            && order.is_reachable(editor.edge_source_block(edge));
        if is_plain { editor.previous_op(jump) } else { None }
    };
    let ops: Ops = edges.iter().map(last_op).collect::<Option<_>>()?;
    if !are_alike(editor, &ops) {
        return None;
    }
    let receiver = match editor.results(ops[0]).first() {
        Some(_) => Some(common_receiver(editor, &edges, &ops)?),
        None => None,
    };
    let operand = |op, index: usize| editor.operands(op)[index];
    let mut differing = (0..editor.operands(ops[0]).len())
        .filter(|&index| ops.iter().any(|&op| operand(op, index) != operand(ops[0], index)));
    if let Some(index) = differing.next() {
        if differing.next().is_some() || !ops.iter().all(|&op| may_vary(editor, op, index)) {
            return None;
        }
        let argument =
            editor.add_bare_argument(join, editor.type_of(editor.operands(ops[0])[index]));
        for (&edge, &op) in edges.iter().zip(&ops) {
            editor.push_edge_argument(edge, editor.operands(op)[index]);
        }
        editor.set_operand(ops[0], index, argument);
    }
    if let Some(receiver) = receiver {
        for &op in &ops {
            // The debug records of the arms would come before the value.
            let poison = editor.poison(editor.type_of(receiver));
            editor.replace_all_uses(editor.result(op), poison);
        }
        editor.replace_all_uses(receiver, editor.result(ops[0]));
        editor.retain_arguments(join, |_, argument| argument != receiver);
    }
    merge(editor, &ops, Position::Start(join));
    Some(())
}

/// The argument of the join that is the only use of each result of `ops`.
fn common_receiver(editor: &Editor, edges: &[Edge], ops: &[Op]) -> Option<Value> {
    let index =
        editor.edge_arguments(edges[0]).iter().position(|&value| value == editor.result(ops[0]))?;
    let is_only_passed = |(&edge, &op): (&Edge, &Op)| {
        editor.single_use(editor.result(op)) == Some(editor.edge_uses(edge).get(index))
    };
    edges
        .iter()
        .zip(ops)
        .all(is_only_passed)
        .then(|| editor.arguments(editor.edge_target(edges[0]))[index])
}

/// Whether the operand of `op` at `index` costs no more as a variable.
fn may_vary(editor: &Editor, op: Op, index: usize) -> bool {
    let operand = editor.operands(op)[index];
    match editor.opcode(op) {
        Opcode::Store => {
            index == 0
                && editor
                    .defining_op(operand)
                    .is_none_or(|source| editor.opcode(source) != Opcode::Alloca)
        }
        opcode => opcode.info().shape != Shape::Special && editor.as_constant(operand).is_none(),
    }
}

/// Whether `ops` can be merged, as far as their operators and types go.
fn are_alike(editor: &Editor, ops: &[Op]) -> bool {
    let opcode = editor.opcode(ops[0]);
    let is_movable = opcode.info().shape != Shape::Special
        || matches!(
            opcode,
            Opcode::Load
                | Opcode::Store
                | Opcode::GetElementPtr
                | Opcode::Select
                | Opcode::ExtractValue
        )
        || Intrinsic::of(editor, ops[0]) == Some(Intrinsic::LifetimeEnd);
    if !is_movable
        || matches!(opcode, Opcode::Dialect(_))
        || ops.iter().any(|&op| editor.opcode(op) != opcode)
    {
        return false;
    }
    let essence = |op| {
        let operator = without_promises(*editor.operator(op));
        Operator { flags: operator.flags - Flags::PROMISES, align: None, ..operator }
    };
    let types = |op| editor.inputs(op).chain(editor.results(op)).map(|value| editor.type_of(value));
    ops.iter().all(|&op| {
        essence(op) == essence(ops[0])
            && editor.operator(op).is_plain()
            && types(op).eq(types(ops[0]))
            && types(op).all(|ty| ty.is_mergeable())
            && editor.decorations(op).all(|record| editor.opcode(record).is(Traits::POSITIONAL))
    })
}

/// Puts the first of `ops` at `position` in place of all, with only the promises that each made.
fn merge(editor: &mut Editor, ops: &[Op], position: Position) {
    let mut merged = *editor.operator(ops[0]);
    for &op in &ops[1..] {
        let other = *editor.operator(op);
        merged.flags &= other.flags;
        merged.align = merged.align.min(other.align);
        merged.attributes = merged
            .attributes
            .filter(|key, value| !value.is_opaque() && other.attributes.get(key) == Some(value));
        let results: SmallVec<[Value; 1]> = editor.results(ops[0]).iter().collect();
        editor.replace_with_values(op, &results);
    }
    editor.set_operator(ops[0], merged);
    editor.place(ops[0], position);
    editor.drop_location(ops[0]);
}
