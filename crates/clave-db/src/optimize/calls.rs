//! The order in which a bottom-up stage takes its functions: callees first.
//!
//! Each function gets a level, and sees the optimized body only of functions on lower levels, so no
//! query waits for itself. Recursion is broken inside each strongly connected component by a
//! depth-first search from the member whose name sorts first. A level thus depends only on what the
//! function can reach: not on the order of the file, on threads, or on earlier edits.

use clave_ir::Symbol;
use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::rosters::{input_of, output_of};
use super::{Db, Stage, StageSymbol, Version, inputs, outputs};
use crate::link::exposure;

/// The outputs of a bottom-up stage that have passes, each after those that it may wait for.
#[salsa::tracked]
pub(crate) fn call_order<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Vec<Version<'db>> {
    let levels = call_levels(db, stage);
    let mut versions = outputs(db, stage).all.clone();
    versions.retain(|version| version.stage(db) == stage && version.input(db).is_some());
    versions.sort_by_cached_key(|version| levels.0.get(&version.symbol(db)).copied());
    versions
}

#[derive(PartialEq)]
struct Levels(FxHashMap<Symbol, u32>);

impl Levels {
    fn is_lower(&self, callee: Symbol, caller: Symbol) -> bool {
        match (self.0.get(&callee), self.0.get(&caller)) {
            (Some(callee), Some(caller)) => callee < caller,
            _ => false,
        }
    }
}

#[salsa::tracked]
fn call_levels<'db>(db: &'db dyn Db, stage: Stage<'db>) -> Levels {
    let mut functions = inputs(db, stage).all.clone();
    functions.retain(|version| version.header(db).is_function());
    functions.sort_by_cached_key(|version| version.symbol(db).stem().bytes());
    let numbers: FxHashMap<Symbol, usize> =
        functions.iter().map(|version| version.symbol(db)).zip(0..).collect();
    let successors = |&function| {
        callees(db, function).0.iter().filter_map(|symbol| numbers.get(symbol).copied()).collect()
    };
    let levels = levels(&functions.iter().map(successors).collect::<Vec<_>>());
    Levels(numbers.into_iter().map(|(symbol, number)| (symbol, levels[number])).collect())
}

/// The functions that `version` calls directly, in the order of its text.
#[salsa::tracked]
fn callees<'db>(db: &'db dyn Db, version: Version<'db>) -> Callees {
    let body = version.body(db);
    Callees(body.all_ops().filter_map(|op| body.as_call(op)?.symbol).collect())
}

/// A set that is equal only to one in the same order.
struct Callees(IndexSet<Symbol, FxBuildHasher>);

impl PartialEq for Callees {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_slice() == other.0.as_slice()
    }
}

/// The last version of a function that some caller may read.
#[derive(Clone, Copy)]
pub(crate) struct Callee<'db> {
    pub version: Version<'db>,
    pub stage: clave_ir::Stage,
}

/// What the passes that make `caller` see of the function `symbol`.
pub(super) fn callee<'db>(
    db: &'db dyn Db,
    caller: Version<'db>,
    symbol: Symbol,
) -> Option<Callee<'db>> {
    let callee = StageSymbol::new(db, caller.stage(db), symbol);
    let is_done = if callees(db, caller.edited_input(db)).0.contains(&symbol) {
        !back_calls(db, caller).contains(&symbol)
    } else {
        is_lower(db, Pair::new(db, caller.stage(db), caller.symbol(db), symbol))
    };
    Some(if is_done {
        Callee { version: output_of(db, callee)?, stage: clave_ir::Stage::Optimized }
    } else {
        Callee { version: input_of(db, callee)?, stage: clave_ir::Stage::Simplified }
    })
}

/// The direct callees of `caller` that are not on a lower level. There are nearly always none.
#[salsa::tracked]
fn back_calls<'db>(db: &'db dyn Db, caller: Version<'db>) -> FxHashSet<Symbol> {
    let levels = call_levels(db, caller.stage(db));
    let is_back_call = |callee: &Symbol| {
        levels.0.contains_key(callee) && !levels.is_lower(*callee, caller.symbol(db))
    };
    callees(db, caller.edited_input(db)).0.iter().copied().filter(is_back_call).collect()
}

/// A caller, and a function that it comes to call only through inlining.
#[salsa::interned(revisions = usize::MAX)]
struct Pair<'db> {
    #[returns(copy)]
    stage: Stage<'db>,
    #[returns(copy)]
    caller: Symbol,
    #[returns(copy)]
    callee: Symbol,
}

#[salsa::tracked(returns(copy))]
fn is_lower<'db>(db: &'db dyn Db, pair: Pair<'db>) -> bool {
    call_levels(db, pair.stage(db)).is_lower(pair.callee(db), pair.caller(db))
}

#[salsa::tracked(returns(copy))]
pub(super) fn has_one_user<'db>(db: &'db dyn Db, symbol: StageSymbol<'db>) -> bool {
    locals_with_one_user(db, symbol.stage(db)).contains(&symbol.symbol(db))
}

#[salsa::tracked]
fn locals_with_one_user<'db>(db: &'db dyn Db, stage: Stage<'db>) -> FxHashSet<Symbol> {
    let inputs = &inputs(db, stage).all;
    let exposure = exposure(db, stage.module(db));
    let mut user_counts = FxHashMap::<Symbol, u32>::default();
    for &symbol in inputs.iter().flat_map(|version| version.mentions(db)) {
        *user_counts.entry(symbol).or_default() += 1;
    }
    let mut locals = FxHashSet::default();
    for version in inputs {
        let symbol = version.symbol(db);
        let header = version.header(db);
        let is_hidden = header.linkage().is_local() && !exposure.is_root(symbol, &header);
        if is_hidden && user_counts.get(&symbol) == Some(&1) {
            locals.insert(symbol);
        }
    }
    locals
}

/// For each node, one more than the highest level among its successors, leaving out the edges that
/// close a cycle.
fn levels(successors: &[Vec<usize>]) -> Vec<u32> {
    let mut levels: Vec<Option<u32>> = vec![None; successors.len()];
    let mut entered = vec![false; successors.len()];
    // Earlier components are finished, so each search stays inside its own.
    for first in first_members(successors) {
        entered[first] = true;
        let mut stack = vec![(first, successors[first].iter())];
        while let Some((node, rest)) = stack.last_mut() {
            if let Some(&next) = rest.find(|&&next| !entered[next]) {
                entered[next] = true;
                stack.push((next, successors[next].iter()));
            } else {
                let below = successors[*node].iter().filter_map(|&next| levels[next]).max();
                levels[*node] = Some(below.map_or(0, |level| level + 1));
                stack.pop();
            }
        }
    }
    levels.into_iter().flatten().collect()
}

/// The smallest node of each strongly connected component. A component comes after those that it
/// reaches.
fn first_members(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::with_capacity(successors.len(), 0);
    for _ in successors {
        graph.add_node(());
    }
    for (node, targets) in successors.iter().enumerate() {
        for &target in targets {
            graph.add_edge(NodeIndex::new(node), NodeIndex::new(target), ());
        }
    }
    let components = kosaraju_scc(&graph);
    components.iter().filter_map(|members| Some(members.iter().min()?.index())).collect()
}

#[cfg(test)]
mod tests {
    use super::levels;

    #[test]
    fn a_cycle_is_broken_at_its_first_member_whoever_calls_into_it() {
        assert_eq!(levels(&[vec![], vec![2], vec![3, 4], vec![1], vec![]]), [0, 2, 1, 0, 0]);
        assert_eq!(levels(&[vec![3], vec![2], vec![3, 4], vec![1], vec![]]), [1, 2, 1, 0, 0]);
    }
}
