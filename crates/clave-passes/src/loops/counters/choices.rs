//! Replaces a select with one of its arms wherever a branch has decided which.
//!
//! An inlined iterator advances by `select(more, next, current)` and then branches on `more`. Only
//! with the select out of the way does the counter show.

use std::iter::successors;

use clave_ir::{Block, Edge, Editor, Op, Opcode, Type, Use, User};
use smallvec::SmallVec;

use crate::analysis::Fact;
use crate::loops::SimpleLoop;
use crate::loops::evolution::conjuncts;

/// How many dominators of a use are searched for a branch.
const MOST_DOMINATORS: usize = 8;
/// The most uses of one select that are examined.
const MOST_USES: usize = 8;

pub(super) fn resolve_choices(editor: &mut Editor, subject: &SimpleLoop<'_>) {
    let is_choice = |&op: &Op| {
        editor.opcode(op) == Opcode::Select && editor.type_of(editor.operands(op)[0]) == Type::I1
    };
    let selects: SmallVec<[Op; 8]> = subject.ops(editor).filter(is_choice).collect();
    // An arm may be an earlier select.
    for &select in selects.iter().rev() {
        let Some(home) = editor.block_of(select) else { continue };
        let &[condition, if_true, if_false] = editor.operands(select) else { continue };
        let uses: SmallVec<[Use; MOST_USES]> =
            editor.uses(editor.result(select)).take(MOST_USES).collect();
        for slot in uses {
            let known = facts_at(editor, subject, slot, home);
            let follows = |outcome| {
                !known.is_empty()
                    && conjuncts(editor, condition, outcome).iter().all(|it| known.contains(it))
            };
            if follows(true) {
                editor.set_use(slot, if_true);
            } else if follows(false) {
                editor.set_use(slot, if_false);
            }
        }
    }
}

/// What the branches from `home` to the use `slot` have tested.
fn facts_at(editor: &Editor, subject: &SimpleLoop<'_>, slot: Use, home: Block) -> Vec<Fact> {
    let mut edges: SmallVec<[Edge; 4]> = SmallVec::new();
    if let User::Argument(edge, _) = editor.user(slot) {
        edges.push(edge);
    }
    let start = editor.block_of(editor.user_op(slot));
    let dominators = successors(start, |&block| subject.forest.dominators.parent(block));
    for block in dominators.take(MOST_DOMINATORS).take_while(|&block| block != home) {
        edges.extend(editor.single_incoming(block));
    }
    let mut facts = Vec::new();
    for edge in edges {
        let branch = editor.edge_source(edge);
        if editor.opcode(branch) == Opcode::Branch {
            let outcome = editor.edges(branch).get(0) == edge;
            facts.extend(conjuncts(editor, editor.operands(branch)[0], outcome));
        }
    }
    facts
}
