//! Marks the calls that end a function as `tail`, which lets the back end turn them into jumps.
//!
//! The marker promises that the callee does not touch the caller's stack. That is certain when the
//! function has no stack slot, or when none escapes or is passed to the call.

use clave_ir::{Editor, Flags, Op, Opcode, name};

use crate::Environment;
use crate::analysis::alias::{AliasAnalysis, Escape};
use crate::analysis::pointer::{Base, Object};
use crate::analysis::{Behavior, Facts, Intrinsic};

/// Runs the pass, after turning the function's calls of itself into [loops](super::tail_recursion).
pub fn eliminate_tail_calls(editor: &mut Editor, environment: &dyn Environment) {
    super::eliminate_tail_recursion(editor, environment);
    if !environment.writes_llvm() {
        return;
    }
    let mut calls: Vec<Op> = editor
        .child_blocks(editor.root())
        .filter_map(|block| last_call(editor, editor.terminator(block)?))
        .collect();
    retain_stackless(editor, &mut calls, environment);
    for call in calls {
        editor.set_operator(call, editor.operator(call).with_flags(Flags::TAIL));
    }
}

/// Keeps those of `calls` that cannot touch the function's stack.
pub(super) fn retain_stackless(
    editor: &Editor,
    calls: &mut Vec<Op>,
    environment: &dyn Environment,
) {
    let root = editor.operator(editor.root());
    let is_on_stack = |index| {
        let words = [name!("byval"), name!("inalloca"), name!("preallocated")];
        words.into_iter().any(|word| root.attributes.of_argument(index).has(word))
    };
    if calls.is_empty()
        || root.subject.is_variadic()
        || (0..root.subject.parameters().len()).any(is_on_stack)
    {
        return calls.clear();
    }
    let mut analysis = AliasAnalysis::new(environment);
    let mut has_slots = false;
    for op in editor.all_ops() {
        let is_exposed = match editor.opcode(op) {
            Opcode::Alloca => {
                analysis.escape(editor, Object::Slot(editor.result(op))) != Escape::None
            }
            Opcode::Call | Opcode::Invoke => {
                Intrinsic::of(editor, op).is_some_and(Intrinsic::is_bound_to_frame)
                    || Behavior::of_call(editor, op, environment)
                        .facts
                        .contains(Facts::RETURNS_TWICE)
            }
            _ => false,
        };
        if is_exposed {
            return calls.clear();
        }
        has_slots |= editor.opcode(op) == Opcode::Alloca;
    }
    let may_be_slot = |&argument: &_| {
        let ty = editor.type_of(argument);
        ty.is_vector()
            || ty.is_pointer()
                && matches!(
                    Object::of(editor, Base::Value(argument), environment),
                    Object::Slot(_) | Object::Unknown
                )
    };
    calls.retain(|&call| !(has_slots && editor.operands(call)[1..].iter().any(may_be_slot)));
}

/// The call that only hints and a jump separate from a return, by way of `terminator`.
fn last_call(editor: &Editor, terminator: Op) -> Option<Op> {
    let is_code = |&op: &Op| !Intrinsic::of(editor, op).is_some_and(Intrinsic::is_hint);
    let last = match editor.edges(terminator).first() {
        Some(edge) if editor.opcode(terminator) == Opcode::Jump => {
            editor.ops(editor.edge_target(edge)).find(is_code)?
        }
        _ => terminator,
    };
    if editor.opcode(last) != Opcode::Return {
        return None;
    }
    let block = editor.block_of(terminator)?;
    let call = editor.ops_reversed(block).skip(1).find(is_code)?;
    let is_fixed =
        editor.operator(call).flags.intersects(Flags::MUST_TAIL | Flags::NO_TAIL | Flags::BUNDLES);
    let frees_slots = Intrinsic::of(editor, call) == Some(Intrinsic::StackRestore);
    (editor.opcode(call) == Opcode::Call && !is_fixed && !frees_slots).then_some(call)
}
