//! A table of large facts about the few operations that a search visits.

use clave_ir::Op;
use cranelift_entity::SecondaryMap;

/// Computes the fact about each operation at most once.
pub(super) struct OpCache<T> {
    /// One more than the index into `facts`, or zero.
    places: SecondaryMap<Op, u32>,
    facts: Vec<T>,
}

impl<T> OpCache<T> {
    pub fn new() -> Self {
        Self { places: SecondaryMap::new(), facts: Vec::new() }
    }

    #[inline]
    pub fn get(&mut self, op: Op, compute: impl FnOnce() -> T) -> &T {
        let place = &mut self.places[op];
        if *place == 0 {
            self.facts.push(compute());
            *place = self.facts.len() as u32;
        }
        &self.facts[*place as usize - 1]
    }

    /// Has the fact about `op` computed again when it is next needed.
    #[inline]
    pub fn forget(&mut self, op: Op) {
        if self.places.get(op).is_some_and(|&place| place != 0) {
            self.places[op] = 0;
        }
    }
}
