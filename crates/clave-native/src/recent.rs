//! Keeps the units of the last build in memory, whatever becomes of the disk cache.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use clave_db::Store;
use rustc_hash::FxHashMap;

/// A store in memory, in front of another.
pub struct Recent {
    behind: Option<Arc<dyn Store>>,
    entries: Mutex<FxHashMap<u128, Entry>>,
}

struct Entry {
    bytes: Bytes,
    is_used: bool,
}

impl Recent {
    /// An empty one.
    pub fn new(behind: Option<Arc<dyn Store>>) -> Self {
        Self { behind, entries: Mutex::default() }
    }

    /// Frees what has not been used since the last call.
    pub fn forget_unused(&self) {
        self.entries().retain(|_, entry| std::mem::take(&mut entry.is_used));
    }

    fn entries(&self) -> MutexGuard<'_, FxHashMap<u128, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for Recent {
    fn load(&self, key: u128) -> Option<Bytes> {
        if let Some(entry) = self.entries().get_mut(&key) {
            entry.is_used = true;
            return Some(entry.bytes.clone());
        }
        let bytes = self.behind.as_ref()?.load(key)?;
        self.entries().insert(key, Entry { bytes: bytes.clone(), is_used: true });
        Some(bytes)
    }

    fn save(&self, key: u128, bytes: &[u8]) {
        self.entries().insert(key, Entry { bytes: Bytes::copy_from_slice(bytes), is_used: true });
        if let Some(behind) = &self.behind {
            behind.save(key, bytes);
        }
    }
}
