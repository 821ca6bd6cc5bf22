//! Comparisons that an earlier branch or assumption has already answered.
//!
//! The search starts from the compared value, and follows its uses to other comparisons and on to
//! where those are tested. So it costs nothing for a value that is compared only once, and the
//! distance does not matter.

use clave_ir::{Constant, DominatorTree, Editor, Flags, Op, Opcode, Value};

use super::driver::Combiner;
use crate::analysis::{Bits, Comparison, Intrinsic};
use crate::rules::Site;

/// How many uses of one value are followed.
const MAX_USES: usize = 16;
/// How many `And`s and `Or`s may lie between a comparison and its test.
const DEPTH: u32 = 2;
/// How far back an assumption is looked for within one block.
const MAX_DISTANCE: usize = 32;

/// The answer to the site's comparison.
pub(super) fn decide(at: &mut Site<'_>, dominators: &DominatorTree) -> Option<Value> {
    let editor: &Editor = at.editor;
    let question = Comparison::of(editor, editor.result(at.op))?;
    if editor.as_constant(question.left).is_some() {
        return None;
    }
    let answer = editor
        .users(question.left)
        .take(MAX_USES)
        .filter(|&user| user != at.op)
        .find_map(|user| {
            let condition = editor.results(user).first()?;
            let fact = Comparison::of(editor, condition)?;
            let answer_if = |outcome| {
                let answer =
                    if outcome { fact } else { fact.inverse() }.implies(editor, question)?;
                is_certain(editor, dominators, (condition, outcome), at.op, DEPTH).then_some(answer)
            };
            answer_if(true).or_else(|| answer_if(false))
        })?;
    Some(at.editor.constant(Constant::bool(answer)))
}

/// Whether `condition` must have had `outcome` for control to be at `place`.
fn is_certain(
    editor: &Editor,
    dominators: &DominatorTree,
    fact: (Value, bool),
    place: Op,
    depth: u32,
) -> bool {
    let ((condition, outcome), Some(block)) = (fact, editor.block_of(place)) else { return false };
    let is = |value, bit: bool| Bits::of(editor, value).is_some_and(|bits| bits == i64::from(bit));
    editor.users(condition).take(MAX_USES).any(|user| {
        let onward = || {
            depth > 0
                && is_certain(editor, dominators, (editor.result(user), outcome), place, depth - 1)
        };
        match (editor.opcode(user), editor.operands(user)) {
            (Opcode::Branch, &[tested]) => {
                tested == condition
                    && dominators.edge_dominates(
                        editor,
                        editor.edges(user).get((!outcome).into()),
                        block,
                    )
            }
            (Opcode::Call, &[_, assumed, ..])
                if Intrinsic::of(editor, user) == Some(Intrinsic::Assume) =>
            {
                outcome && assumed == condition && precedes(editor, dominators, user, place)
            }
            (Opcode::And, _) => outcome && onward(),
            (Opcode::Or, _) => !outcome && onward(),
            (Opcode::Select, &[first, if_true, if_false]) => {
                let (second, other) =
                    if outcome { (if_true, if_false) } else { (if_false, if_true) };
                let is_logic =
                    editor.type_of(other) == editor.type_of(condition) && is(other, !outcome);
                is_logic && [first, second].contains(&condition) && onward()
            }
            _ => false,
        }
    })
}

fn precedes(editor: &Editor, dominators: &DominatorTree, first: Op, second: Op) -> bool {
    match (editor.block_of(first), editor.block_of(second)) {
        (Some(earlier), Some(later)) if earlier != later => dominators.dominates(earlier, later),
        _ => std::iter::successors(Some(second), |&op| editor.previous_op(op))
            .take(MAX_DISTANCE)
            .any(|op| op == first),
    }
}

impl Combiner<'_> {
    /// Erases an assumption that says nothing, or that is about a value which nothing else uses.
    pub(super) fn drop_pointless_assumption(&mut self, op: Op) -> Option<()> {
        let editor: &Editor = self.editor;
        let &[_, condition] = editor.operands(op) else { return None };
        let is_private = |value| editor.single_use(value).is_some();
        let is_pointless = match Comparison::of(editor, condition) {
            Some(fact) => {
                is_private(condition)
                    && is_private(fact.left)
                    && editor.as_constant(fact.right).is_some()
            }
            None => editor.as_int(condition)?.is_one(),
        };
        (is_pointless && !editor.operator(op).flags.contains(Flags::BUNDLES))
            .then(|| self.erase(op))
    }
}
