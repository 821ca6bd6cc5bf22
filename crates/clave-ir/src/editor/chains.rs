//! Many doubly linked lists in two flat tables.

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityRef, SecondaryMap};

/// A list of members for each key. A member is in at most one list, and joins or leaves it in
/// constant time.
pub(super) struct Chains<K: EntityRef, M: EntityRef + ReservedValue> {
    heads: SecondaryMap<K, PackedOption<M>>,
    /// The previous and the next member.
    links: SecondaryMap<M, (PackedOption<M>, PackedOption<M>)>,
}

impl<K: EntityRef, M: EntityRef + ReservedValue> Chains<K, M> {
    pub(super) fn with_sizes(keys: usize, members: usize) -> Self {
        let mut chains = Self { heads: SecondaryMap::new(), links: SecondaryMap::new() };
        chains.heads.resize(keys);
        chains.links.resize(members);
        chains
    }

    #[inline]
    pub(super) fn first(&self, key: K) -> Option<M> {
        self.heads[key].expand()
    }

    #[inline]
    pub(super) fn single(&self, key: K) -> Option<M> {
        self.first(key).filter(|&first| self.links[first].1.is_none())
    }

    #[inline]
    pub(super) fn members(&self, key: K) -> impl Iterator<Item = M> + Clone {
        std::iter::successors(self.first(key), |&member| self.links[member].1.expand())
    }

    #[inline]
    pub(super) fn insert(&mut self, key: K, member: M) {
        let next = std::mem::replace(&mut self.heads[key], member.into());
        self.links[member] = (None.into(), next);
        if let Some(next) = next.expand() {
            self.links[next].0 = member.into();
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, key: K, member: M) {
        let (previous, next) = self.links[member];
        match previous.expand() {
            Some(previous) => self.links[previous].1 = next,
            None => self.heads[key] = next,
        }
        if let Some(next) = next.expand() {
            self.links[next].0 = previous;
        }
    }
}
