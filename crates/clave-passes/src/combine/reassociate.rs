//! Reorders chains of one associative and commutative operation.
//!
//! The terms of a chain are sorted by the depth of their loops, with the constants last. What is
//! the same in each round then forms one operand, which can leave the loop, and the constants
//! fold. A chain is left alone unless one of the two happens, since the new order loses `nsw`.
//!
//! Floats are reordered only where `reassoc` and `nsz` allow it.

use clave_ir::{Block, Editor, Flags, Op, Opcode, Operator, Position, Traits, Value};
use smallvec::SmallVec;

use crate::Environment;
use crate::analysis::Loops;

/// The most terms of a chain.
const MOST_TERMS: usize = 16;
const FREE_ORDER: Flags = Flags::REASSOCIATE.union(Flags::NO_SIGNED_ZEROS);

/// Runs the pass.
pub fn reassociate(editor: &mut Editor, _: &dyn Environment) {
    let is_root = |&op: &Op| {
        is_associative(editor.operator(op))
            && editor.operands(op).iter().any(|&operand| link(editor, op, operand).is_some())
            && !editor
                .users(editor.result(op))
                .take(1)
                .any(|user| link(editor, user, editor.result(op)).is_some())
    };
    let roots: Vec<Op> = editor.all_ops().filter(is_root).collect();
    if roots.is_empty() {
        return;
    }
    let dominators = editor.dominators();
    let loops = Loops::new(&dominators);
    for root in roots {
        if let Some(block) = editor.block_of(root).filter(|&block| dominators.is_reachable(block))
            && let Some(chain) = Chain::of(editor, root)
        {
            chain.reorder(editor, block, &loops);
        }
    }
}

fn is_associative(operator: &Operator) -> bool {
    let is_free = matches!(operator.opcode, Opcode::FAdd | Opcode::FMul)
        && operator.flags.contains(FREE_ORDER);
    (is_free || operator.opcode.is(Traits::ASSOCIATIVE) && operator.opcode.is(Traits::COMMUTATIVE))
        && operator.attributes.is_empty()
}

/// The operation behind `operand`, if it is part of the same chain as its `user`.
fn link(editor: &Editor, user: Op, operand: Value) -> Option<Op> {
    let op = editor.defining_op(operand)?;
    let is_part = editor.opcode(op) == editor.opcode(user)
        && is_associative(editor.operator(op))
        && is_associative(editor.operator(user))
        && editor.block_of(op) == editor.block_of(user)
        && editor.single_use(operand).is_some();
    is_part.then_some(op)
}

struct Chain {
    /// The root, and then each operation after its user.
    ops: SmallVec<[Op; MOST_TERMS]>,
    terms: SmallVec<[Value; MOST_TERMS]>,
}

impl Chain {
    fn of(editor: &Editor, root: Op) -> Option<Self> {
        let mut chain = Self { ops: SmallVec::from_elem(root, 1), terms: SmallVec::new() };
        let mut done = 0;
        while let Some(&op) = chain.ops.get(done) {
            for &operand in editor.operands(op).iter().rev() {
                match link(editor, op, operand) {
                    Some(inner) => chain.ops.push(inner),
                    None => chain.terms.push(operand),
                }
            }
            if chain.ops.len() == MOST_TERMS {
                return None;
            }
            done += 1;
        }
        chain.terms.reverse();
        Some(chain)
    }

    fn reorder(mut self, editor: &mut Editor, block: Block, loops: &Loops) {
        let root = self.ops[0];
        // The number of loops around the chain in which a term may change.
        let depth = |term| {
            let around =
                std::iter::successors(loops.innermost(block), |&inner| loops.parent(inner));
            editor
                .defining_block(term)
                .map_or(0, |home| around.filter(|&each| loops.contains(each, home)).count())
        };
        let is_constant = |term| editor.as_constant(term).is_some();
        let own_depth = depth(editor.result(root));
        let invariants = self
            .terms
            .iter()
            .filter(|&&term| !is_constant(term) && depth(term) < own_depth)
            .count();
        let is_grouped = |op: &Op| editor.operands(*op).iter().all(|&term| depth(term) < own_depth);
        let constants = self.terms.iter().filter(|&&term| is_constant(term)).count();
        let gains = constants >= 2 || invariants >= 2 && !self.ops.iter().any(is_grouped);
        let flags =
            self.ops.iter().fold(Flags::all(), |flags, &op| flags & editor.operator(op).flags);
        // An index that may not overflow can be widened, which is worth more.
        let is_extended =
            editor.users(editor.result(root)).any(|user| editor.opcode(user) == Opcode::SExt);
        if !gains || is_extended && flags.contains(Flags::NO_SIGNED_WRAP) {
            return;
        }
        self.terms.sort_by_key(|&term| (is_constant(term), depth(term)));

        let old = *editor.operator(root);
        // Every part of a sum that does not wrap is smaller than the whole. A part of a float's may
        // overflow.
        let kept = match old.opcode {
            Opcode::Add => Flags::NO_UNSIGNED_WRAP,
            _ => Flags::FAST - Flags::NO_INFINITIES - Flags::NO_NANS,
        };
        let operator = Operator { flags: flags & kept, ..old };
        let ty = editor.type_of(editor.result(root));
        let mut combine =
            |left, right| editor.compute(Position::Before(root), operator, &[left, right], ty);
        let (variables, constants) = self.terms.split_at(self.terms.len() - constants);
        let groups = [variables, constants].map(|terms| terms.iter().copied().reduce(&mut combine));
        let total = groups.into_iter().flatten().reduce(combine).expect("a chain has terms");
        editor.name_like(total, editor.result(root));
        editor.replace_all_uses(editor.result(root), total);
        for op in self.ops {
            editor.discard(op);
        }
    }
}
