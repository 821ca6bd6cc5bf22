//! The immortal store behind names, symbols, types and attributes.
//!
//! Equal values get equal 32-bit ids, on any thread. Ids follow the order of first use, which
//! differs between runs, so no handle implements `Ord`, and output must never depend on an id or on
//! the order of a map keyed by one.

mod name;
mod recent;
mod symbol;

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
pub use name::Name;
pub use recent::Recent;
use rustc_hash::FxBuildHasher;
pub use symbol::Symbol;

const SHARDS: usize = 32;
const CACHE_SLOTS: usize = 8192;

static BYTES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The id last found for each hash, which spares hot values the lock. A hit is checked against
    /// the store, so all stores can share it.
    static CACHE: [Cell<u32>; CACHE_SLOTS] = const { [const { Cell::new(u32::MAX) }; CACHE_SLOTS] };
}

pub(crate) struct Store<T> {
    /// Each value with its [digest](Self::digest), or 0 until that is asked for.
    values: boxcar::Vec<(T, AtomicU64)>,
    shards: [Mutex<HashTable<(u32, u64)>>; SHARDS],
}

impl<T> Store<T> {
    pub(crate) const fn new() -> Self {
        Self {
            values: boxcar::Vec::new(),
            shards: [const { Mutex::new(HashTable::new()) }; SHARDS],
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: u32) -> &T {
        &self.values[id as usize].0
    }

    /// A hash of the value's content. `compute` gives it, the first time.
    #[inline]
    pub(crate) fn digest(&self, id: u32, compute: impl FnOnce(&T) -> u64) -> u64 {
        let (value, slot) = &self.values[id as usize];
        let mut digest = slot.load(Ordering::Relaxed);
        if digest == 0 {
            digest = compute(value);
            slot.store(digest, Ordering::Relaxed);
        }
        digest
    }

    /// The id of the stored value that `matches` the key. `make` supplies the value if there is
    /// none yet.
    #[inline]
    pub(crate) fn intern(
        &self,
        key: impl Hash,
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> u32 {
        let hash = FxBuildHasher.hash_one(key);
        let slot = hash as usize % CACHE_SLOTS;
        let cached = CACHE.with(|cache| cache[slot].get());
        if cached != u32::MAX
            && self.values.get(cached as usize).is_some_and(|slot| matches(&slot.0))
        {
            return cached;
        }
        let mut shard = self.shards[(hash >> 32) as usize % SHARDS]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let entry = shard.entry(
            hash,
            |&(id, other)| other == hash && matches(self.get(id)),
            |&(_, hash)| hash,
        );
        let insert = || {
            count_bytes(size_of::<(T, AtomicU64)>() + 2 * size_of::<(u32, u64)>());
            (self.values.push((make(), AtomicU64::new(0))) as u32, hash)
        };
        let id = entry.or_insert_with(insert).get().0;
        CACHE.with(|cache| cache[slot].set(id));
        id
    }
}

/// A copy of `items` that lives as long as the process.
pub(crate) fn leak<T: Clone>(items: &[T]) -> &'static [T] {
    count_bytes(size_of_val(items));
    Box::leak(items.into())
}

pub(crate) fn count_bytes(bytes: usize) {
    BYTES.fetch_add(bytes, Ordering::Relaxed);
}

/// About how much memory all that was ever interned takes. None of it is freed before the process
/// ends.
pub fn interned_bytes() -> usize {
    BYTES.load(Ordering::Relaxed)
}
