//! A small cache for pure functions of interned values.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

const SLOTS: usize = 2048;

type Slot<K, V> = Cell<Option<(K, V)>>;

/// The latest answers of one function, for one thread. [`recent!`](crate::recent) declares and asks
/// it.
///
/// The slots are on the heap, since thread-local storage is taken from the stack of every thread.
pub struct Recent<K, V>(Box<[Slot<K, V>; SLOTS]>);

impl<K: Copy + Eq + Hash, V: Copy> Recent<K, V> {
    /// A cache with no answers.
    #[expect(clippy::new_without_default, reason = "only the macro makes one")]
    pub fn new() -> Self {
        Self(Box::new([const { Cell::new(None) }; SLOTS]))
    }

    /// What `compute` gives for `key`.
    #[inline]
    pub fn get(&self, key: K, compute: fn(K) -> V) -> V {
        let slot = &self.0[FxBuildHasher.hash_one(key) as usize % SLOTS];
        match slot.get() {
            Some((known, value)) if known == key => value,
            _ => {
                let value = compute(key);
                slot.set(Some((key, value)));
                value
            }
        }
    }
}

/// Calls a function, unless this thread has lately called it with the same key.
///
/// The same types and attributes recur throughout a module, so what is derived from one is worth
/// keeping. The function can capture nothing, so it cannot hide a dependency from an incremental
/// build.
///
/// ```
/// use clave_ir::{Type, recent};
///
/// assert!(recent!(Type => bool, Type::PTR, |ty| ty.is_pointer()));
/// ```
#[macro_export]
macro_rules! recent {
    ($key_type:ty => $value_type:ty, $key:expr, $compute:expr) => {{
        ::std::thread_local! {
            static RECENT: $crate::Recent<$key_type, $value_type> = $crate::Recent::new();
        }
        RECENT.with(|recent| recent.get($key, $compute))
    }};
}
