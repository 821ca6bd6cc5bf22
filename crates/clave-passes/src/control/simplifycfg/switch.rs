//! Makes switches from chains of comparisons, and takes needless cases out of them.

use clave_ir::{Block, Edge, Op, Opcode, Operator, Position, Predicate, Type, Value, key};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Simplifier;
use crate::analysis::{Comparison, edges_agree};
use crate::rewrite::erase_if_unused;

/// The fewest comparisons that are worth a switch.
const SHORTEST_CHAIN: usize = 3;

/// A branch on whether a value equals a constant.
#[derive(Clone, Copy)]
struct Test {
    subject: Value,
    case: Value,
    equal: Edge,
    unequal: Edge,
}

impl Simplifier<'_> {
    /// Replaces a chain of branches that compare one value with different constants.
    pub(super) fn form_switch(&mut self, branch: Op) -> bool {
        let Some(first) = self.test(branch) else { return false };
        let chain = std::iter::successors(Some(first), |&test| self.next_test(test));
        if chain.clone().nth(SHORTEST_CHAIN - 1).is_none() {
            return false;
        }
        let mut cases = FxHashSet::default();
        let mut targets = FxHashMap::<Block, Edge>::default();
        let mut fits = |edge| {
            edges_agree(
                self.editor,
                *targets.entry(self.editor.edge_target(edge)).or_insert(edge),
                edge,
            )
        };
        let mut chain: Vec<Test> =
            chain.take_while(|test| cases.insert(test.case) && fits(test.equal)).collect();
        // The edge before the last leads to a block of the chain, which nothing else enters.
        chain.pop_if(|last| !fits(last.unequal));
        if chain.len() < SHORTEST_CHAIN {
            return false;
        }
        let last = chain[chain.len() - 1];

        let operands: Vec<Value> =
            [first.subject].into_iter().chain(chain.iter().map(|test| test.case)).collect();
        let edges: Vec<Edge> =
            [last.unequal].into_iter().chain(chain.iter().map(|test| test.equal)).collect();
        let blocks: Vec<Block> =
            chain[1..].iter().map(|test| self.editor.edge_source_block(test.equal)).collect();
        let condition = self.editor.operands(branch)[0];
        self.rebuild(branch, Opcode::Switch, &operands, &edges);
        for block in blocks {
            self.editor.discard_block(block);
        }
        erase_if_unused(self.editor, condition, self.environment);
        true
    }

    fn test(&self, branch: Op) -> Option<Test> {
        let editor = &*self.editor;
        let is_plain = editor.opcode(branch) == Opcode::Branch
            && editor.operator(branch).attributes.is_empty();
        let Comparison { predicate, left, right } =
            Comparison::of(editor, is_plain.then(|| editor.operands(branch)[0])?)?;
        let edges = editor.edges(branch);
        let way = usize::from(predicate == Predicate::Ne);
        let width = editor.as_int(right)?.width();
        (predicate.is_equality() && width <= 64 && editor.type_of(left) != Type::INDEX).then(|| {
            Test { subject: left, case: right, equal: edges.get(way), unequal: edges.get(1 - way) }
        })
    }

    /// The test of the same value that is all that happens when `test` fails.
    fn next_test(&self, test: Test) -> Option<Test> {
        let editor = &*self.editor;
        let comparison = editor.first_op(self.private_target(test.unequal)?)?;
        let branch = editor.next_op(comparison)?;
        let next = self.test(branch).filter(|next| next.subject == test.subject)?;
        let condition = editor.operands(branch)[0];
        (editor.defining_op(condition) == Some(comparison)
            && editor.single_use(condition).is_some())
        .then_some(next)
    }

    /// Drops the cases that agree with the default or cannot happen, and turns a switch with one
    /// case into a branch.
    pub(super) fn trim_switch(&mut self, switch: Op) -> bool {
        let editor = &*self.editor;
        let edges = editor.edges(switch);
        let is_impossible = |edge| self.is_unreachable(editor.edge_target(edge));
        let is_needed = |edge| !edges_agree(editor, edge, edges.get(0)) && !is_impossible(edge);
        let cases = editor.operands(switch).iter().zip(edges).enumerate();
        let (mut operands, mut kept): (SmallVec<[Value; 16]>, SmallVec<[Edge; 16]>) = cases
            .filter(|&(way, (_, edge))| way == 0 || is_needed(edge))
            .map(|(_, (&value, edge))| (value, edge))
            .unzip();
        if matches!(kept.len(), 2 | 3) && is_impossible(kept[0]) {
            kept.swap_remove(0);
            operands.pop();
        }
        if kept.len() == edges.len() && kept.len() != 2 {
            return false;
        }
        for edge in edges.iter() {
            self.queue(self.editor.edge_target(edge));
        }
        if let [default, case] = kept[..] {
            let compare = self.in_dialect_of(switch, Operator::compare(Predicate::Eq));
            let condition =
                self.editor.compute(Position::Before(switch), compare, &operands, Type::I1);
            self.rebuild(switch, Opcode::Branch, &[condition], &[case, default]);
        } else {
            self.rebuild(switch, Opcode::Switch, &operands, &kept);
        }
        true
    }

    /// Gives `terminator` another opcode and operands, and copies of `edges`. Its weights no longer
    /// fit, and go.
    fn rebuild(&mut self, terminator: Op, opcode: Opcode, operands: &[Value], edges: &[Edge]) {
        let arguments: Vec<SmallVec<[Value; 4]>> =
            edges.iter().map(|&edge| self.editor.edge_arguments(edge).into()).collect();
        let targets = edges.iter().map(|&edge| self.editor.edge_target(edge));
        let successors: Vec<(Block, &[Value])> =
            targets.zip(arguments.iter().map(|values| &values[..])).collect();
        let attributes =
            self.editor.operator(terminator).attributes.filter(|name, _| key::is_about_loop(name));
        self.editor.set_operator(
            terminator,
            self.in_dialect_of(terminator, Operator { attributes, ..opcode.into() }),
        );
        self.editor.set_operands(terminator, operands);
        self.editor.set_successors(terminator, &successors);
    }
}
