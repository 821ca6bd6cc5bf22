//! The machine code of each module, by the keys that the code generator gives it.
//!
//! A module's code is stored in a fixed number of volumes, so that an edit rewrites a small part.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use bytes::Bytes;
use clave_bytecode::wire::{Reader, Writer};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::entry::{read_fingerprint, write_fingerprint};
use crate::Store;
use crate::link::Module;

const VOLUMES: usize = 16;

#[derive(Default)]
pub(crate) struct CodeCache(RwLock<FxHashMap<Module, Arc<ModuleCode>>>);

struct ModuleCode {
    /// What the store knows the module by.
    key: u128,
    volumes: [Mutex<Volume>; VOLUMES],
}

#[derive(Default)]
struct Volume {
    entries: FxHashMap<u128, Bytes>,
    /// Whether it has entries that the store lacks.
    is_ahead: bool,
}

impl CodeCache {
    fn modules(&self) -> std::sync::RwLockReadGuard<'_, FxHashMap<Module, Arc<ModuleCode>>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Loads what `store` has under `key`, unless the module is open already.
    pub(super) fn open(
        &self,
        module: Module,
        store: Option<&dyn Store>,
        key: impl FnOnce() -> u128,
    ) {
        if self.modules().contains_key(&module) {
            return;
        }
        let key = key();
        let volumes = std::array::from_fn(|index| {
            let bytes = store.and_then(|store| store.load(volume_key(key, index)));
            Mutex::new(bytes.and_then(|bytes| Volume::read(&bytes)).unwrap_or_default())
        });
        let mut modules = self.0.write().unwrap_or_else(PoisonError::into_inner);
        modules.insert(module, Arc::new(ModuleCode { key, volumes }));
    }

    /// The code under `key`, from this module or from any other.
    pub(crate) fn load(&self, module: Module, key: u128) -> Option<Bytes> {
        let modules = self.modules();
        let find = |code: &ModuleCode| code.volume(key).entries.get(&key).cloned();
        let own = modules.get(&module)?;
        if let Some(bytes) = find(own) {
            return Some(bytes);
        }
        let bytes = modules.values().find_map(|other| find(other))?;
        own.volume(key).add(key, bytes.clone());
        Some(bytes)
    }

    pub(crate) fn store(&self, module: Module, key: u128, bytes: Bytes) {
        if let Some(code) = self.modules().get(&module) {
            code.volume(key).add(key, bytes);
        }
    }

    /// Gives `store` the volumes that have grown, without the code that is no longer `in_use`.
    pub(super) fn save(
        &self,
        module: Module,
        store: Option<&dyn Store>,
        in_use: impl FnOnce() -> FxHashSet<u128>,
    ) {
        let Some(code) = self.modules().get(&module).cloned() else { return };
        if !code.volumes.iter().any(|volume| lock(volume).is_ahead) {
            return;
        }
        let in_use = in_use();
        for (index, volume) in code.volumes.iter().enumerate() {
            let mut volume = lock(volume);
            if !std::mem::take(&mut volume.is_ahead) {
                continue;
            }
            volume.entries.retain(|key, _| in_use.contains(key));
            if let Some(store) = store {
                store.save(volume_key(code.key, index), &volume.write());
            }
        }
    }

    pub(super) fn forget(&self, module: Module) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).remove(&module);
    }
}

fn lock(volume: &Mutex<Volume>) -> MutexGuard<'_, Volume> {
    volume.lock().unwrap_or_else(PoisonError::into_inner)
}

fn volume_key(module: u128, index: usize) -> u128 {
    xxh3_128_with_seed(&module.to_le_bytes(), index as u64)
}

impl ModuleCode {
    fn volume(&self, key: u128) -> MutexGuard<'_, Volume> {
        lock(&self.volumes[(key >> 64) as usize % VOLUMES])
    }
}

impl Volume {
    fn add(&mut self, key: u128, bytes: Bytes) {
        self.entries.insert(key, bytes);
        self.is_ahead = true;
    }

    fn read(bytes: &Bytes) -> Option<Self> {
        let entries = Reader { bytes }
            .list(|input| Ok((read_fingerprint(input)?, bytes.slice_ref(input.string()?))));
        Some(Self { entries: entries.ok()?, is_ahead: false })
    }

    fn write(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.count(self.entries.len());
        for (&key, bytes) in &self.entries {
            write_fingerprint(&mut out, key);
            out.string(bytes);
        }
        out.bytes
    }
}
