//! Sets of lifetimes as hash-consed tries.
//!
//! A set is a handle, equal sets have equal handles, and changing one member costs the height of
//! the trie. Combining two sets skips what they share and remembers the rest, so it costs about as
//! much as what has changed since a like pair was combined.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A leaf covers 64 lifetimes, and any other node four children.
const LEAF_BITS: u32 = 6;
const BRANCH_BITS: u32 = 2;

/// A set whose members are certain (live on every path) or only possible (live on some).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Set(u32);

impl Set {
    pub(crate) const EMPTY: Self = Self(0);
}

/// Four children, or in a leaf the two halves of the certain members and those of the possible
/// ones.
type Node = [u32; 4];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Merge,
    Union,
    Common,
    Uncertain,
}

/// The store behind [`Set`]s.
pub(crate) struct Sets {
    height: u32,
    nodes: IndexSet<Node, FxBuildHasher>,
    combined: FxHashMap<(Operation, u32, Set, Set), Set>,
}

impl Sets {
    /// A store for sets of the numbers below `count`.
    pub(crate) fn new(count: usize) -> Self {
        let height =
            count.next_power_of_two().ilog2().saturating_sub(LEAF_BITS).div_ceil(BRANCH_BITS);
        Self { height, nodes: IndexSet::from_iter([[0; 4]]), combined: FxHashMap::default() }
    }

    /// Whether `member` is certainly in `set`.
    pub(crate) fn must_contain(&self, set: Set, member: u32) -> bool {
        self.membership(set, member).0
    }

    /// Whether `member` is possibly in `set`.
    pub(crate) fn may_contain(&self, set: Set, member: u32) -> bool {
        self.membership(set, member).1
    }

    /// `set` with `member` as a certain member.
    pub(crate) fn with(&mut self, set: Set, member: u32) -> Set {
        self.update(set, self.height, member, true)
    }

    /// `set` without `member`.
    pub(crate) fn without(&mut self, set: Set, member: u32) -> Set {
        self.update(set, self.height, member, false)
    }

    /// What holds where two paths meet: a member is certain if it is on both, and possible if it is
    /// on either.
    pub(crate) fn merge(&mut self, left: Set, right: Set) -> Set {
        self.combine(Operation::Merge, self.height, left, right)
    }

    /// The members of either.
    pub(crate) fn union(&mut self, left: Set, right: Set) -> Set {
        self.combine(Operation::Union, self.height, left, right)
    }

    /// What is possible in both.
    pub(crate) fn common(&mut self, left: Set, right: Set) -> Set {
        self.combine(Operation::Common, self.height, left, right)
    }

    /// The members of `wanted` that are not certain in `state`.
    pub(crate) fn uncertain(&mut self, wanted: Set, state: Set) -> Set {
        self.combine(Operation::Uncertain, self.height, wanted, state)
    }

    /// The `most` smallest possible members.
    pub(crate) fn members(&self, set: Set, most: usize) -> Vec<u32> {
        let mut members = Vec::new();
        self.collect(set, self.height, 0, most, &mut members);
        members
    }

    fn node(&self, set: Set) -> Node {
        self.nodes[set.0 as usize]
    }

    fn intern(&mut self, node: Node) -> Set {
        Set(self.nodes.insert_full(node).0 as u32)
    }

    fn leaf(&mut self, certain: u64, possible: u64) -> Set {
        self.intern([
            certain as u32,
            (certain >> 32) as u32,
            possible as u32,
            (possible >> 32) as u32,
        ])
    }

    fn bits(&self, leaf: Set) -> (u64, u64) {
        let halves = self.node(leaf).map(u64::from);
        (halves[0] | halves[1] << 32, halves[2] | halves[3] << 32)
    }

    fn membership(&self, set: Set, member: u32) -> (bool, bool) {
        let leaf = (1..=self.height)
            .rev()
            .fold(set, |set, level| Set(self.node(set)[child(member, level)]));
        let (certain, possible) = self.bits(leaf);
        (certain & bit(member) != 0, possible & bit(member) != 0)
    }

    fn update(&mut self, set: Set, level: u32, member: u32, present: bool) -> Set {
        if level == 0 {
            let change = |bits: u64| if present { bits | bit(member) } else { bits & !bit(member) };
            let (certain, possible) = self.bits(set);
            return self.leaf(change(certain), change(possible));
        }
        let mut node = self.node(set);
        let index = child(member, level);
        node[index] = self.update(Set(node[index]), level - 1, member, present).0;
        self.intern(node)
    }

    fn combine(&mut self, operation: Operation, level: u32, left: Set, right: Set) -> Set {
        match (operation, left, right) {
            (Operation::Merge | Operation::Union, ..) if left == right => return left,
            (Operation::Union, Set::EMPTY, other) | (Operation::Union, other, Set::EMPTY) => {
                return other;
            }
            (Operation::Common | Operation::Uncertain, Set::EMPTY, _)
            | (Operation::Common, _, Set::EMPTY) => {
                return Set::EMPTY;
            }
            _ => {}
        }
        if level == 0 {
            let (left_certain, left_possible) = self.bits(left);
            let (right_certain, right_possible) = self.bits(right);
            return match operation {
                Operation::Merge => {
                    self.leaf(left_certain & right_certain, left_possible | right_possible)
                }
                Operation::Union => {
                    self.leaf(left_certain | right_certain, left_possible | right_possible)
                }
                Operation::Common => self.leaf(0, left_possible & right_possible),
                Operation::Uncertain => self.leaf(0, left_possible & !right_certain),
            };
        }
        if let Some(&known) = self.combined.get(&(operation, level, left, right)) {
            return known;
        }
        let lefts = self.node(left);
        let rights = self.node(right);
        let node = std::array::from_fn(|index| {
            self.combine(operation, level - 1, Set(lefts[index]), Set(rights[index])).0
        });
        let result = self.intern(node);
        self.combined.insert((operation, level, left, right), result);
        result
    }

    fn collect(&self, set: Set, level: u32, prefix: u32, most: usize, members: &mut Vec<u32>) {
        if level == 0 {
            let mut bits = self.bits(set).1;
            while bits != 0 && members.len() < most {
                members.push(prefix << LEAF_BITS | bits.trailing_zeros());
                bits &= bits - 1;
            }
        } else if set != Set::EMPTY && members.len() < most {
            for (child, index) in self.node(set).into_iter().zip(0..) {
                self.collect(Set(child), level - 1, prefix << BRANCH_BITS | index, most, members);
            }
        }
    }
}

fn child(member: u32, level: u32) -> usize {
    (member >> (LEAF_BITS + BRANCH_BITS * (level - 1))) as usize % (1 << BRANCH_BITS)
}

fn bit(member: u32) -> u64 {
    1 << (member % (1 << LEAF_BITS))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each number, whether it is certain and whether it is possible.
    type Model = Vec<(bool, bool)>;

    #[test]
    fn sets_agree_with_plain_vectors() {
        for count in [1, 64, 65, 257, 1100] {
            let mut random = fastrand::Rng::with_seed(count as u64);
            let mut sets = Sets::new(count);
            let mut known: Vec<(Set, Model)> = vec![(Set::EMPTY, vec![(false, false); count])];
            for _ in 0..400 {
                let (left, mut model) =
                    known[known.len() - 1 - random.usize(..known.len().min(3))].clone();
                let (right, other) = known[random.usize(..known.len())].clone();
                let member = random.usize(..count);
                let choice = random.u8(..20);
                for (index, (own, other)) in model.iter_mut().zip(other).enumerate() {
                    *own = match choice {
                        0 => (own.0 && other.0, own.1 || other.1),
                        1..4 => (own.0 || other.0, own.1 || other.1),
                        4 => (false, own.1 && other.1),
                        5 => (false, own.1 && !other.0),
                        _ if index == member => (choice > 7, choice > 7),
                        _ => *own,
                    };
                }
                let set = match choice {
                    0 => sets.merge(left, right),
                    1..4 => sets.union(left, right),
                    4 => sets.common(left, right),
                    5 => sets.uncertain(left, right),
                    6..8 => sets.without(left, member as u32),
                    _ => sets.with(left, member as u32),
                };
                let numbers = 0..count as u32;
                assert_eq!(
                    numbers.clone().map(|number| sets.membership(set, number)).collect::<Model>(),
                    model
                );
                let possible: Vec<u32> =
                    numbers.filter(|&number| model[number as usize].1).collect();
                assert_eq!(sets.members(set, usize::MAX), possible);
                assert!(known.iter().all(|earlier| (earlier.0 == set) == (earlier.1 == model)));
                known.push((set, model));
            }
        }
    }
}
