//! Moves a branch on an invariant out of a loop, by giving each outcome a copy of the loop.
//!
//! Where one outcome leaves the loop at once, its copy is no loop, and little code is added.

use clave_ir::{Constant, Editor, Mapping, Op, Opcode, Value};

use super::copy::{Copier, copy_loop};
use super::prefix::make_branch;
use super::{Emitter, SimpleLoop};
use crate::Environment;
use crate::analysis::op_cost;
use crate::rewrite::fold_constant_terminator;

/// The most operations of a loop that is examined.
const LARGEST_LOOP: usize = 200;

/// Unswitches one branch, if that adds code of at most `budget`. Returns whether it has.
pub(super) fn unswitch(
    editor: &mut Editor,
    subject: &SimpleLoop<'_>,
    budget: u32,
    copier: &mut Copier,
    environment: &dyn Environment,
) -> bool {
    let Some(condition) = cheapest_invariant(editor, subject, budget) else { return false };
    if !environment.writes_llvm() || !copier.can_copy(editor, subject, LARGEST_LOOP, environment) {
        return false;
    }
    let results = subject.results(editor);
    subject.forget_unused_results(editor);
    let users: Vec<Op> =
        subject.ops(editor).filter(|&op| editor.operands(op).contains(&condition)).collect();
    let copy = copy_loop(editor, subject);

    let jump = subject.preheader_end(editor);
    // The loop might never have reached the branch.
    let frozen = Emitter::before(editor, environment, jump).freeze(condition);
    let starts = editor.edge_arguments(subject.entry).to_vec();
    let ways = [(copy.block(subject.header), &starts[..]), (subject.header, &starts[..])];
    make_branch(editor, jump, frozen, ways);
    copier.repair(editor, &results, std::slice::from_ref(&copy));

    for (version, outcome) in [(&copy, true), (&Mapping::default(), false)] {
        let known = editor.constant(Constant::bool(outcome));
        let users: Vec<Op> =
            users.iter().map(|user| *version.ops.get(user).unwrap_or(user)).collect();
        editor.replace_uses_if(condition, known, |editor, slot| {
            users.contains(&editor.user_op(slot))
        });
        for user in users {
            if !editor.is_erased(user) {
                fold_constant_terminator(editor, user, environment);
            }
        }
    }
    true
}

/// The invariant condition that is cheapest to unswitch, if it is within `budget`.
fn cheapest_invariant(editor: &Editor, subject: &SimpleLoop<'_>, budget: u32) -> Option<Value> {
    let mut size = 0;
    let mut any = None;
    for &block in subject.blocks() {
        size += editor.ops(block).map(|op| op_cost(editor, op)).sum::<u32>();
        if size > budget {
            return None;
        }
        let branch = editor.terminator(block)?;
        if editor.opcode(branch) != Opcode::Branch {
            continue;
        }
        let condition = editor.operands(branch)[0];
        if editor.as_constant(condition).is_some() || !subject.is_invariant(editor, condition) {
            continue;
        }
        // Only the blocks so far would stand in both copies.
        let leaves = editor.successors(block).any(|target| !subject.contains(target));
        if leaves && subject.always_passes(editor, block) {
            return Some(condition);
        }
        any = any.or(Some(condition));
    }
    any
}
