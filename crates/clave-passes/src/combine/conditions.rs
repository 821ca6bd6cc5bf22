//! Comparisons that an earlier branch or assumption has already answered.
//!
//! The search starts from the compared value, and follows its uses to other comparisons and on to
//! where those are tested. So it costs nothing for a value that is compared only once, and the
//! distance does not matter.

use clave_ir::{
    Constant, Definition, DominatorTree, Edge, Editor, Flags, Op, Opcode, Predicate, Value,
};

use super::driver::Combiner;
use crate::analysis::{Bits, Comparison, Fact, Intrinsic, has_plain_arguments, is_non_null};
use crate::rules::Site;

/// How many uses of one value are followed.
const MAX_USES: usize = 16;
/// How many `And`s and `Or`s may lie between a comparison and its test.
const DEPTH: u32 = 2;
/// How far back an assumption is looked for within one block.
const MAX_DISTANCE: usize = 32;

/// The most edges over which a block argument is examined.
const MAX_EDGES: usize = 4;

/// The answer to the site's comparison.
pub(super) fn decide(at: &mut Site<'_>, dominators: &DominatorTree) -> Option<Value> {
    let editor: &Editor = at.editor;
    let question = Comparison::of(editor, editor.result(at.op))?;
    let answer = answer_at(editor, dominators, question, at.op)
        .or_else(|| answer_on_edges(at, dominators, question))?;
    Some(at.editor.constant(Constant::bool(answer)))
}

/// The answer to `question` that the tests and assumptions before `place` give.
fn answer_at(
    editor: &Editor,
    dominators: &DominatorTree,
    question: Comparison,
    place: Op,
) -> Option<bool> {
    if editor.as_constant(question.left).is_some() {
        return None;
    }
    editor.users(question.left).take(MAX_USES).filter(|&user| user != place).find_map(|user| {
        let condition = editor.results(user).first()?;
        let fact = Comparison::of(editor, condition)?;
        let answer_if = |outcome| {
            let answer = if outcome { fact } else { fact.inverse() }.implies(editor, question)?;
            is_certain(editor, dominators, (condition, outcome), place, DEPTH).then_some(answer)
        };
        answer_if(true).or_else(|| answer_if(false))
    })
}

/// The answer to a `question` about a block argument, if each edge gives the same for its own
/// input.
fn answer_on_edges(
    at: &Site<'_>,
    dominators: &DominatorTree,
    question: Comparison,
) -> Option<bool> {
    let editor: &Editor = at.editor;
    let Definition::Argument(block, _) = editor.definition(question.left) else { return None };
    let is_argument = |value| matches!(editor.definition(value), Definition::Argument(owner, _) if owner == block);
    let is_earlier = |value| {
        editor
            .defining_block(value)
            .is_none_or(|home| home != block && dominators.dominates(home, block))
    };
    if editor.incoming(block).nth(MAX_EDGES).is_some()
        || !is_argument(question.right) && !is_earlier(question.right)
        || !has_plain_arguments(editor, block)
    {
        return None;
    }
    let mut common = None;
    for edge in editor.incoming(block) {
        let input = |value| match editor.definition(value) {
            Definition::Argument(owner, index) if owner == block => {
                editor.edge_arguments(edge)[index as usize]
            }
            _ => value,
        };
        let mut there =
            Comparison { left: input(question.left), right: input(question.right), ..question };
        if editor.as_constant(there.left).is_some() && editor.as_constant(there.right).is_none() {
            there = there.swapped();
        }
        let answer = answer_on_edge(at, dominators, there, edge)?;
        if *common.get_or_insert(answer) != answer {
            return None;
        }
    }
    common
}

fn answer_on_edge(
    at: &Site<'_>,
    dominators: &DominatorTree,
    question: Comparison,
    edge: Edge,
) -> Option<bool> {
    let editor: &Editor = at.editor;
    if let Some(answer) =
        Fact::on_edge(editor, edge).iter().find_map(|fact| fact.decides(editor, question))
    {
        return Some(answer);
    }
    let tests_null = question.predicate.is_equality()
        && editor.as_constant(question.right).is_some_and(Constant::is_zero);
    if tests_null && is_non_null(editor, question.left, at.environment) {
        return Some(question.predicate == Predicate::Ne);
    }
    question
        .answer(editor)
        .or_else(|| answer_at(editor, dominators, question, editor.edge_source(edge)))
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
