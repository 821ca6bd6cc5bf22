//! The order in which functions are optimized: callees first.
//!
//! Each function gets a level, and sees the optimized body only of functions on lower levels, so no
//! query waits for itself. Recursion is broken inside each strongly connected component (Tarjan's
//! algorithm) by a depth-first search from the member whose name sorts first. A level thus depends
//! only on what the function can reach: not on the order of the file, on threads, or on earlier
//! edits.

use clave_ir::{Stage, Symbol};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::reachability::{kept, surviving_items};
use super::{Db, Item, Mention, Module, body, header, mentions, resolve};

#[derive(PartialEq, salsa::SalsaValue)]
pub(crate) struct CallOrder<'db> {
    /// The items that survive simplification, by level.
    pub items: Vec<Item<'db>>,
    levels: FxHashMap<Symbol, u32>,
    user_counts: FxHashMap<Symbol, u32>,
}

#[salsa::tracked]
pub(crate) fn call_order(db: &dyn Db, module: Module) -> CallOrder<'_> {
    let mut items = surviving_items(db, module, Stage::Simplified);
    let mut user_counts = FxHashMap::default();
    let mentioned = items.iter().flat_map(|&item| mentions(db, item, Stage::Simplified));
    for &symbol in mentioned.chain(module.files(db).iter().flat_map(|&file| kept(db, file))) {
        *user_counts.entry(symbol).or_default() += 1;
    }
    let mut functions: Vec<_> =
        items.iter().copied().filter(|&item| header(db, item).is_function()).collect();
    functions.sort_by_cached_key(|item| item.symbol(db).stem().bytes());
    let numbers: FxHashMap<Symbol, usize> =
        functions.iter().map(|item| item.symbol(db)).zip(0..).collect();
    let calls = |&item| {
        callees(db, item).0.iter().filter_map(|symbol| numbers.get(symbol).copied()).collect()
    };
    let by_number = levels(&functions.iter().map(calls).collect::<Vec<_>>());
    let levels: FxHashMap<_, _> =
        numbers.iter().map(|(&symbol, &number)| (symbol, by_number[number])).collect();
    items.sort_by_cached_key(|item| levels.get(&item.symbol(db)).copied());
    CallOrder { items, levels, user_counts }
}

/// The functions that `item` calls directly, in the order of its text.
#[salsa::tracked]
fn callees<'db>(db: &'db dyn Db, item: Item<'db>) -> Callees {
    let body = body(db, item, Stage::Simplified);
    Callees(body.all_ops().filter_map(|op| body.as_call(op)?.symbol).collect())
}

/// A set that is equal only to one in the same order.
struct Callees(IndexSet<Symbol, FxBuildHasher>);

impl PartialEq for Callees {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_slice() == other.0.as_slice()
    }
}

/// A function, and the last of its bodies that some caller may read.
#[derive(Clone, Copy, PartialEq, salsa::SalsaValue)]
pub(crate) struct Callee<'db> {
    pub item: Item<'db>,
    pub stage: Stage,
}

pub(super) fn callee_stage<'db>(
    db: &'db dyn Db,
    caller: Item<'db>,
    callee: Symbol,
) -> Option<Callee<'db>> {
    let module = caller.file(db).module(db);
    let is_lower = match callees(db, caller).0.contains(&callee) {
        true => !back_calls(db, caller).contains(&callee),
        false => is_lower(db, Pair::new(db, module, caller.symbol(db), callee)),
    };
    let stage = if is_lower { Stage::Optimized } else { Stage::Simplified };
    Some(Callee { item: resolve(db, Mention::new(db, module, callee))?, stage })
}

/// The direct callees of `item` that are not on a lower level. There are nearly always none.
#[salsa::tracked]
fn back_calls<'db>(db: &'db dyn Db, item: Item<'db>) -> FxHashSet<Symbol> {
    let order = call_order(db, item.file(db).module(db));
    callees(db, item)
        .0
        .iter()
        .copied()
        .filter(|&callee| {
            order.levels.contains_key(&callee) && !order.is_lower(callee, item.symbol(db))
        })
        .collect()
}

/// A caller, and a function that it comes to call only through inlining.
#[salsa::interned(revisions = usize::MAX)]
struct Pair<'db> {
    #[returns(copy)]
    module: Module,
    #[returns(copy)]
    caller: Symbol,
    #[returns(copy)]
    callee: Symbol,
}

#[salsa::tracked(returns(copy))]
fn is_lower<'db>(db: &'db dyn Db, pair: Pair<'db>) -> bool {
    call_order(db, pair.module(db)).is_lower(pair.callee(db), pair.caller(db))
}

impl CallOrder<'_> {
    fn is_lower(&self, callee: Symbol, caller: Symbol) -> bool {
        self.levels
            .get(&callee)
            .zip(self.levels.get(&caller))
            .is_some_and(|(callee, caller)| callee < caller)
    }
}

#[salsa::tracked(returns(copy))]
pub(super) fn has_one_user<'db>(db: &'db dyn Db, mention: Mention<'db>) -> bool {
    resolve(db, mention).is_some_and(|item| header(db, item).linkage().is_local())
        && call_order(db, mention.module(db)).user_counts.get(&mention.symbol(db)) == Some(&1)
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
    const FINISHED: usize = usize::MAX;
    // For a node that is still open: the lowest position in `open` that it is known to reach.
    let mut lowest: Vec<Option<usize>> = vec![None; successors.len()];
    let mut open = Vec::new();
    let mut firsts = Vec::new();
    let mut stack = Vec::new();
    for root in 0..successors.len() {
        let mut next = Some(root).filter(|&root| lowest[root].is_none());
        loop {
            if let Some(node) = next {
                lowest[node] = Some(open.len());
                stack.push((node, open.len(), successors[node].iter()));
                open.push(node);
            }
            let Some((node, position, rest)) = stack.last_mut() else { break };
            next = rest.copied().find(|&next| lowest[next].is_none());
            if next.is_none() {
                lowest[*node] = successors[*node]
                    .iter()
                    .chain([&*node])
                    .filter_map(|&other| lowest[other])
                    .min();
                if lowest[*node] == Some(*position) {
                    firsts.extend(open[*position..].iter().min());
                    open.drain(*position..).for_each(|member| lowest[member] = Some(FINISHED));
                }
                stack.pop();
            }
        }
    }
    firsts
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
