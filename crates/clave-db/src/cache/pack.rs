//! The stored results of one module.
//!
//! Thousands of small files load far more slowly than a few large ones, so results are stored in
//! volumes, each with a pool of its own. A pack is a list of volumes. Saving writes what is new
//! into new volumes, one per thread, and drops the volumes that are small or mostly out of date.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use clave_bytecode::wire::{Decoded, Reader, Writer};
use clave_bytecode::{Pool, PoolWriter};
use clave_ir::Dialects;
use clave_ir::format::in_parallel;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::Receipt;
use super::entry::{self, Entry, read_fingerprint, write_fingerprint};
use crate::Store;
use crate::optimize::Edited;

/// A volume with fewer results that are still in use is written anew, along with the new ones.
const FEWEST_RESULTS: usize = 64;

/// A result with what it was made from.
pub(super) type Kept<'a> = (Arc<Receipt>, &'a Edited);

#[derive(Default)]
pub(super) struct Pack {
    /// From the newest.
    volumes: Vec<Arc<Volume>>,
}

struct Volume {
    key: u128,
    records: Bytes,
    pool: OnceLock<Option<Pool>>,
    /// By the fingerprint of the input: that of the answers, and the rest of the entry.
    entries: FxHashMap<u128, (u128, Bytes)>,
}

impl Pack {
    /// As much of the pack under `key` as the store still has.
    pub(super) fn load(store: &dyn Store, key: u128) -> Self {
        let list = store.load(key).unwrap_or_default();
        let keys: Vec<u128> = Reader { bytes: &list }.list(read_fingerprint).unwrap_or_default();
        let load = |key| Volume::read(key, &store.load(key)?).ok().map(Arc::new);
        Self { volumes: keys.into_iter().filter_map(load).collect() }
    }

    /// The newest entry that was made from `input`.
    pub(super) fn find(&self, input: u128, dialects: &Dialects) -> Option<Entry<'_>> {
        let volume = &self.volumes[self.volume_of(input)?];
        let (answers, bytes) = &volume.entries[&input];
        Entry::read(volume.pool(dialects)?, bytes, input, *answers).ok()
    }

    fn volume_of(&self, input: u128) -> Option<usize> {
        self.volumes.iter().position(|volume| volume.entries.contains_key(&input))
    }

    /// Stores a pack that has `results`, and gives it, unless this one has them all.
    pub(super) fn save(
        &self,
        store: &dyn Store,
        key: u128,
        results: &[Kept<'_>],
        threads: usize,
    ) -> Option<Self> {
        let mut unwritten = Vec::new();
        let mut in_use = vec![Vec::new(); self.volumes.len()];
        for result in results {
            let Receipt { input, answers, .. } = *result.0;
            match self.volume_of(input) {
                Some(index) if self.volumes[index].entries[&input].0 == answers => {
                    in_use[index].push(result);
                }
                _ => unwritten.push(result),
            }
        }
        if unwritten.is_empty() {
            return None;
        }
        let mut kept = Vec::new();
        for (volume, used) in self.volumes.iter().zip(in_use) {
            if used.len() >= FEWEST_RESULTS.max(volume.entries.len() / 2) {
                kept.push(Arc::clone(volume));
            } else {
                unwritten.extend(used);
            }
        }

        let count = threads.min(unwritten.len().div_ceil(2 * FEWEST_RESULTS));
        let write = |first| Volume::write(store, unwritten[first..].iter().step_by(count).copied());
        let mut volumes: Vec<_> = in_parallel(0..count, write).into_iter().flatten().collect();
        volumes.append(&mut kept);
        let mut list = Writer::default();
        list.count(volumes.len());
        for volume in &volumes {
            write_fingerprint(&mut list, volume.key);
        }
        store.save(key, &list.bytes);
        Some(Self { volumes })
    }
}

impl Volume {
    fn write<'a>(
        store: &dyn Store,
        results: impl ExactSizeIterator<Item = &'a Kept<'a>>,
    ) -> Option<Arc<Self>> {
        let mut pool = PoolWriter::default();
        let mut out = Writer::default();
        let mut scratch = Writer::default();
        out.count(results.len());
        for (receipt, edited) in results {
            scratch.bytes.clear();
            entry::write(&mut pool, &mut scratch, &receipt.questions, edited);
            write_fingerprint(&mut out, receipt.input);
            write_fingerprint(&mut out, receipt.answers);
            out.string(&scratch.bytes);
        }
        out.string(pool.records());
        let key = xxh3_128(&out.bytes);
        store.save(key, &out.bytes);
        Self::read(key, &out.bytes.into()).ok().map(Arc::new)
    }

    fn read(key: u128, bytes: &Bytes) -> Decoded<Self> {
        let mut input = Reader { bytes };
        let entries = input.list(|input| {
            let fingerprint = read_fingerprint(input)?;
            let answers = read_fingerprint(input)?;
            Ok((fingerprint, (answers, bytes.slice_ref(input.string()?))))
        })?;
        let records = bytes.slice_ref(input.string()?);
        Ok(Self { key, records, pool: OnceLock::new(), entries })
    }

    fn pool(&self, dialects: &Dialects) -> Option<&Pool> {
        let opcode =
            |name: &[u8]| dialects.opcode(name).or_else(|| crate::encoding::own_opcode(name));
        let read = || {
            let pool = Pool::read(&self.records, &[], &opcode).ok()?;
            pool.missing_definition().is_none().then_some(pool)
        };
        self.pool.get_or_init(read).as_ref()
    }
}
