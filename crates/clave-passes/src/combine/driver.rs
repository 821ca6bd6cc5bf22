//! The worklist that decides which operation is looked at next, and by which rewrites.

use std::sync::LazyLock;

use clave_ir::{
    Block, DominatorTree, Editor, Op, Opcode, Operator, Predicate, Shape, Spelling, Traits, Value,
};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{
    addresses, byte_swap, choices, conditions, floats, intrinsics, library, loads, overflow, tables,
};
use crate::Environment;
use crate::analysis::Intrinsic;
use crate::analysis::simplify::simplify_at;
use crate::rewrite::{is_trivially_dead, salvage_debug_values, simplify_arguments};
use crate::rules::{Site, Table};

static RULES: LazyLock<Table> = LazyLock::new(|| Table::new(&tables::FAMILIES));

/// How many visits an operation pays for. Real code needs about two, but cyclic code could be
/// rewritten for ever.
const VISITS_PER_OP: usize = 32;

/// What a [`Combiner`] may do.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    /// Only what creates no operation.
    Folds,
    /// Whatever keeps the control-flow graph, and so these dominators.
    Values(&'a DominatorTree),
    /// Also what changes blocks and regions.
    Structure,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum State {
    /// The sweep has not come here, and may never.
    #[default]
    Ahead,
    Queued,
    Visited,
}

/// Rewrites the operations of a body until none applies.
pub(super) struct Combiner<'a> {
    pub editor: &'a mut Editor,
    pub environment: &'a dyn Environment,
    scope: Scope<'a>,
    is_llvm: bool,
    states: SecondaryMap<Op, State>,
    queue: Vec<Op>,
    fuel: usize,
}

impl<'a> Combiner<'a> {
    pub fn new(editor: &'a mut Editor, environment: &'a dyn Environment, scope: Scope<'a>) -> Self {
        let is_llvm = editor.all_ops().any(|op| is_only_llvm(editor, op));
        let mut states = SecondaryMap::new();
        let fuel = editor.op_count() * VISITS_PER_OP;
        states.resize(editor.op_count());
        Self { editor, environment, scope, is_llvm, states, queue: Vec::new(), fuel }
    }

    /// Works through `blocks`, in which definitions should come before their uses.
    pub fn run(mut self, blocks: &[Block]) {
        let mut ops = Vec::new();
        for &block in blocks {
            simplify_arguments(self.editor, block, self.environment);
            ops.extend(self.editor.ops(block));
            for op in ops.drain(..) {
                if self.states[op] == State::Ahead {
                    self.visit(op);
                    self.drain();
                }
            }
        }
        if let Scope::Structure = self.scope {
            // What these hold, and what uses them, is final only now. The later and inner ones go
            // first.
            ops.extend(self.editor.all_ops().filter(|&op| holds_things(self.editor.opcode(op))));
            for op in ops {
                self.enqueue(op);
            }
            self.drain();
        } else {
            for &block in blocks.iter().rev() {
                simplify_arguments(self.editor, block, self.environment);
            }
        }
    }

    fn drain(&mut self) {
        while let Some(op) = self.queue.pop() {
            self.visit(op);
        }
    }

    fn visit(&mut self, op: Op) {
        self.states[op] = State::Visited;
        if self.fuel == 0 || self.editor.is_erased(op) {
            return;
        }
        self.fuel -= 1;
        if is_trivially_dead(self.editor, op, self.environment) {
            return self.erase(op);
        }
        let first_new = self.editor.op_count();
        let revision = self.editor.revision();
        self.rewrite(op);
        if self.editor.revision() != revision {
            self.enqueue(op);
            for new in (first_new as u32..self.editor.op_count() as u32).rev() {
                self.enqueue(Op::from_u32(new));
            }
        }
    }

    fn rewrite(&mut self, op: Op) {
        let opcode = self.editor.opcode(op);
        if self.editor.results(op).len() == 1 && self.editor.has_used_result(op) {
            let first_new = self.editor.value_count();
            if let Some(value) =
                self.better_value(op, opcode).filter(|&value| value != self.editor.result(op))
            {
                if value.as_u32() as usize >= first_new && self.editor.as_constant(value).is_none()
                {
                    self.editor.name_like(value, self.editor.result(op));
                }
                return self.replace_result(op, value);
            }
        }
        match (self.scope, opcode) {
            (Scope::Folds, _) => None,
            (_, Opcode::GetElementPtr) => self.flatten_address(op),
            (_, Opcode::Store) => self.drop_pointless_store(op),
            (_, Opcode::Call) => match Intrinsic::of(self.editor, op) {
                Some(Intrinsic::Assume) => self.drop_pointless_assumption(op),
                Some(Intrinsic::MemCopy | Intrinsic::MemMove | Intrinsic::MemSet) => {
                    self.shrink_transfer(op)
                }
                _ => None,
            },
            (Scope::Values(_), Opcode::Branch | Opcode::Switch) => self.peel_selector(op),
            (Scope::Values(_), _) => None,
            (_, Opcode::Jump | Opcode::Branch | Opcode::Switch) => self.fold_branch(op),
            (_, Opcode::MemRefAlloc | Opcode::MemRefAlloca) => self.drop_unread_buffer(op),
            (_, Opcode::Dialect(_)) => self.ask_dialect(op),
            _ if opcode.is(Traits::STRUCTURED) => self.simplify_structured(op),
            _ => None,
        };
    }

    /// A value to use in place of the one result of `op`.
    fn better_value(&mut self, op: Op, opcode: Opcode) -> Option<Value> {
        if !matches!(self.scope, Scope::Folds) {
            self.put_constant_last(op);
        }
        let at = &mut Site::new(self.editor, self.environment, op);
        at.is_llvm = self.is_llvm;
        let dominators = match (simplify_at(at), self.scope) {
            (simpler @ Some(_), _) | (simpler, Scope::Folds) => return simpler,
            (None, Scope::Values(dominators)) => Some(dominators),
            (None, Scope::Structure) => None,
        };
        let special = |at: &mut Site<'_>| match opcode {
            Opcode::IntCompare => dominators
                .and_then(|dominators| conditions::decide(at, dominators))
                .or_else(|| addresses::compare(at))
                .or_else(|| intrinsics::compare_ordering(at)),
            Opcode::Sub => addresses::difference(at),
            Opcode::Load => loads::through_select(at),
            Opcode::FDiv => floats::divide(at),
            Opcode::Or => byte_swap::recognize(at),
            Opcode::ExtractValue => overflow::extract(at),
            Opcode::Call => match Intrinsic::of(at.editor, op) {
                Some(intrinsic) => intrinsics::fold(at, intrinsic),
                None => library::fold(at),
            },
            _ => None,
        };
        RULES.apply(at).or_else(|| special(at)).or_else(|| choices::distribute(at, dominators))
    }

    fn put_constant_last(&mut self, op: Op) {
        let (&operator, &[left, right]) = (self.editor.operator(op), self.editor.operands(op))
        else {
            return;
        };
        let info = operator.opcode.info();
        let swaps = info.shape == Shape::Compare || info.traits.contains(Traits::COMMUTATIVE);
        if swaps
            && self.editor.as_constant(left).is_some()
            && self.editor.as_constant(right).is_none()
        {
            let predicate = operator.predicate.map(Predicate::swapped);
            self.editor.set_operator(op, Operator { predicate, ..operator });
            self.editor.swap_operands(op, 0, 1);
        }
    }

    fn ask_dialect(&mut self, op: Op) -> Option<()> {
        let definition = self.editor.opcode(op).definition()?;
        let operands: SmallVec<[Value; 8]> = self.editor.inputs(op).collect();
        let users: SmallVec<[Op; 8]> =
            self.editor.results(op).iter().flat_map(|it| self.editor.users(it)).collect();
        let revision = self.editor.revision();
        definition.canonicalize(self.editor, op);
        (self.editor.revision() != revision).then(|| {
            for user in users {
                self.revisit(user);
            }
            for operand in operands {
                self.release(operand);
            }
        })
    }

    /// Replaces the one result of `op`. Only a dialect's operation can have effects that then keep
    /// it.
    fn replace_result(&mut self, op: Op, value: Value) {
        self.substitute(self.editor.result(op), value);
        if !matches!(self.editor.opcode(op), Opcode::Dialect(_)) {
            self.erase(op);
        }
    }

    /// Makes every use of `old` a use of `new`.
    pub fn substitute(&mut self, old: Value, new: Value) {
        self.revisit_users(old);
        self.editor.replace_all_uses(old, new);
    }

    /// Gives `op` other operands.
    pub fn set_operands(&mut self, op: Op, operands: &[Value]) {
        let old: SmallVec<[Value; 4]> = self.editor.operands(op).into();
        self.editor.set_operands(op, operands);
        for operand in old {
            self.release(operand);
        }
    }

    /// Erases `op`, whatever its effects.
    pub fn erase(&mut self, op: Op) {
        let mut inputs: SmallVec<[Value; 8]> = self.editor.inputs(op).collect();
        if !self.editor.regions(op).is_empty() {
            inputs.extend(self.editor.nested_ops(op).flat_map(|nested| self.editor.inputs(nested)));
        }
        salvage_debug_values(self.editor, op, self.environment);
        self.editor.discard(op);
        for input in inputs {
            self.release(input);
        }
    }

    /// Notes that `value` has lost a use. It may be dead now, or be free to merge with its last
    /// user.
    pub fn release(&mut self, value: Value) {
        let Some(op) = self.editor.defining_op(value) else { return };
        if !self.editor.is_used(value) {
            self.revisit(op);
        } else if let Some(slot) = self.editor.single_use(value) {
            self.revisit(self.editor.user_op(slot));
        }
    }

    pub fn revisit_users(&mut self, value: Value) {
        for user in self.editor.users(value) {
            if self.states[user] == State::Visited {
                self.states[user] = State::Queued;
                self.queue.push(user);
            }
        }
    }

    /// Has `op` visited again, unless the sweep has yet to reach it.
    fn revisit(&mut self, op: Op) {
        if self.states[op] == State::Visited {
            self.enqueue(op);
        }
    }

    /// Has `op` visited before the sweep goes on.
    pub fn enqueue(&mut self, op: Op) {
        if self.editor.block_of(op).is_some()
            && std::mem::replace(&mut self.states[op], State::Queued) != State::Queued
        {
            self.queue.push(op);
        }
    }
}

/// Whether `op` could not have been written in MLIR.
fn is_only_llvm(editor: &Editor, op: Op) -> bool {
    let operator = editor.operator(op);
    let info = editor.opcode(op).info();
    info.mlir.is_empty() && !info.llvm.is_empty() && operator.spelling == Spelling::Default
}

/// Whether what can be done to such an operation depends on operations that the sweep reaches
/// later.
fn holds_things(opcode: Opcode) -> bool {
    opcode.is(Traits::STRUCTURED) || matches!(opcode, Opcode::MemRefAlloc | Opcode::MemRefAlloca)
}
