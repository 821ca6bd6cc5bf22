//! The ways out of a function: returns, unwinding, and code that is never reached.

use clave_ir::{
    Block, BlockPosition, Constant, Edge, Editor, Effects, Flags, Op, Opcode, Operator, Position,
    Value,
};
use smallvec::SmallVec;

use super::Simplifier;
use crate::Environment;
use crate::analysis::{Behavior, Facts, Intrinsic, effects, only_op};
use crate::rewrite::{
    erase_if_dead, erase_if_unused, erase_with_operands, fold_to_jump, invoke_to_call,
    make_unreachable,
};

/// Ends each block of a function at its first call that never returns, or that assumes what is
/// false.
pub(super) fn cut_after_endless_calls(editor: &mut Editor, environment: &dyn Environment) {
    for call in (0..editor.op_count() as u32).map(Op::from_u32) {
        if editor.opcode(call) == Opcode::Call
            && let Some(first) = first_unreached(editor, call, environment)
            && editor
                .parent_op(call)
                .is_some_and(|parent| editor.opcode(parent) == Opcode::Function)
        {
            make_unreachable(editor, first);
        }
    }
}

/// `call` or the operation after it, if a defined execution never gets there.
fn first_unreached(editor: &Editor, call: Op, environment: &dyn Environment) -> Option<Op> {
    let next = editor.next_op(call)?;
    if Intrinsic::of(editor, call) == Some(Intrinsic::Assume) {
        let condition = editor.as_constant(editor.operands(call)[1])?;
        return (condition.is_zero() || condition.is_undefined()).then_some(call);
    }
    if editor.opcode(next) == Opcode::Unreachable
        || editor.operator(call).flags.contains(Flags::MUST_TAIL)
    {
        return None;
    }
    Behavior::of_call(editor, call, environment).facts.contains(Facts::NO_RETURN).then_some(next)
}

/// Lets the blocks of the function that only return jump to one that does, so that branches to them
/// can become selects.
pub(super) fn merge_returns(editor: &mut Editor) {
    let is_return =
        |&op: &Op| editor.opcode(op) == Opcode::Return && editor.operator(op).attributes.is_empty();
    let blocks = editor.child_blocks(editor.root());
    let returns: SmallVec<[Op; 4]> =
        blocks.filter_map(|block| only_op(editor, block)).filter(is_return).collect();
    let [_, .., last] = returns[..] else { return };
    if editor.opcode(editor.root()) != Opcode::Function {
        return;
    }
    let Some(last_block) = editor.block_of(last) else {
        return;
    };
    let operator = *editor.operator(last);
    let types = editor.operator(editor.root()).subject.results();
    if !types.iter().all(|ty| ty.is_mergeable()) {
        return;
    }
    let exit = editor.create_block(BlockPosition::After(last_block));
    let results: Vec<Value> = types.iter().map(|&ty| editor.add_bare_argument(exit, ty)).collect();
    editor.create_like(last, Position::End(exit), operator, &results, &[]);
    for op in returns {
        let operands: SmallVec<[Value; 2]> = editor.operands(op).into();
        editor.set_operator(op, Operator { opcode: Opcode::Jump, ..operator });
        editor.set_operands(op, &[]);
        editor.set_successors(op, &[(exit, &operands)]);
    }
}

impl Simplifier<'_> {
    /// Turns an invoke into a call if it never unwinds, or if its landing pad does nothing.
    ///
    /// Funclets are left alone, since some of their personalities also catch faults of the
    /// hardware.
    pub(super) fn drop_unwind_edge(&mut self, invoke: Op) -> bool {
        let editor = &*self.editor;
        let unwind = editor.edges(invoke).get(1);
        let pad = editor
            .first_op(editor.edge_target(unwind))
            .filter(|&op| editor.opcode(op) == Opcode::LandingPad);
        let never_unwinds =
            || Behavior::of_call(editor, invoke, self.environment).facts.contains(Facts::NO_UNWIND);
        if !pad.is_some_and(|pad| self.does_nothing(pad) || never_unwinds()) {
            return false;
        }
        self.lose(unwind);
        invoke_to_call(self.editor, invoke);
        true
    }

    /// Whether `pad` is a cleanup that resumes at once, or whether it is never reached.
    fn does_nothing(&self, pad: Op) -> bool {
        const MOST_MARKERS: usize = 16;
        let editor = &*self.editor;
        let mut rest =
            std::iter::successors(editor.next_op(pad), |&op| editor.next_op(op)).take(MOST_MARKERS);
        let Some(next) = rest.find(|&op| Intrinsic::of(editor, op) != Some(Intrinsic::LifetimeEnd))
        else {
            return false;
        };
        let resumed = match editor.opcode(next) {
            Opcode::Unreachable => return true,
            Opcode::Resume => Some(editor.operands(next)[0]),
            Opcode::Jump => self.resumed_along(editor.edges(next).get(0)),
            _ => None,
        };
        editor.operands(pad).is_empty() && resumed == Some(editor.result(pad))
    }

    /// The exception that the target of `edge` does nothing but resume.
    fn resumed_along(&self, edge: Edge) -> Option<Value> {
        let editor = &*self.editor;
        let block = self.editor.edge_target(edge);
        let exception = editor
            .operands(only_op(editor, block).filter(|&op| editor.opcode(op) == Opcode::Resume)?)[0];
        let index = editor.arguments(block).iter().position(|&argument| argument == exception);
        Some(index.map_or(exception, |index| editor.edge_arguments(edge)[index]))
    }

    /// Whether `block` holds nothing but `Unreachable`.
    pub(super) fn is_unreachable(&self, block: Block) -> bool {
        self.editor.first_op(block).is_some_and(|op| self.editor.opcode(op) == Opcode::Unreachable)
    }

    /// Puts `outcome` in the place of the condition of `branch`, which cannot go the other way, if
    /// the branch is certain to follow wherever that is computed.
    fn settle_condition(&mut self, branch: Op, outcome: bool) {
        const DISTANCE: usize = 32;
        let editor = &*self.editor;
        let condition = editor.operands(branch)[0];
        let passes_on = |&op: &Op| {
            !effects(editor, op, self.environment).intersects(Effects::UNWIND | Effects::DIVERGE)
        };
        let before =
            std::iter::successors(editor.previous_op(branch), |&op| editor.previous_op(op));
        if editor.single_use(condition).is_none()
            && before
                .take(DISTANCE)
                .take_while(passes_on)
                .any(|op| editor.defining_op(condition) == Some(op))
        {
            let outcome = self.editor.constant(Constant::bool(outcome));
            self.editor.replace_all_uses(condition, outcome);
            erase_if_unused(self.editor, condition, self.environment);
        }
    }

    /// Takes away the branches to a block that does nothing before its `Unreachable`.
    pub(super) fn avoid_unreachable(&mut self, block: Block) -> bool {
        let before_end = |editor: &Editor| editor.previous_op(editor.terminator(block)?);
        while let Some(op) = before_end(self.editor) {
            if Intrinsic::of(self.editor, op).is_some_and(Intrinsic::is_hint) {
                erase_with_operands(self.editor, op, self.environment);
            } else if !erase_if_dead(self.editor, op, self.environment) {
                break;
            }
        }
        if !self.is_unreachable(block) {
            return false;
        }
        let revision = self.editor.revision();
        for edge in self.editor.incoming(block).collect::<SmallVec<[Edge; 8]>>() {
            let source = self.editor.edge_source(edge);
            let Some(way) = self.editor.edges(source).position(edge) else { continue };
            let predecessor = self.editor.edge_source_block(edge);
            match self.editor.opcode(source) {
                Opcode::Jump => make_unreachable(self.editor, source),
                Opcode::Branch => {
                    self.settle_condition(source, way == 1);
                    fold_to_jump(
                        self.editor,
                        self.editor.edges(source).get(1 - way),
                        self.environment,
                    );
                }
                _ => {}
            }
            self.queue_decider(predecessor);
            self.queue(predecessor);
        }
        self.editor.revision() != revision
    }
}
