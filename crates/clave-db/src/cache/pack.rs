//! The cached results of one module, with the pool that they refer to.
//!
//! The pool is only ever extended, so a reference into it means the same in every process that
//! loads the pack. That is what lets the bytes of a body serve as its fingerprint.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use clave_bytecode::wire::{Decoded, Reader, Writer, require};
use clave_bytecode::{Pool, PoolWriter};
use clave_ir::{Dialects, Stage, Symbol};
use rustc_hash::FxHashMap;

use super::entry::{self, Entry, STAGES};
use crate::queries::Edited;

type Key = (Symbol, Stage);

#[derive(Default)]
pub(super) struct Pack {
    pool: Pool,
    loaded: FxHashMap<Key, Bytes>,
    /// The size of the pool when it was last built from nothing.
    clean_size: Option<usize>,
    additions: Mutex<Additions>,
}

#[derive(Default)]
struct Additions {
    pool: PoolWriter,
    entries: FxHashMap<Key, Bytes>,
    is_saved: bool,
}

impl Pack {
    pub(super) fn read(bytes: &Bytes, dialects: &Dialects) -> Decoded<Self> {
        const SLACK: usize = 1 << 16;
        let mut input = Reader { bytes };
        let clean_size = input.number::<usize>()?;
        let records = input.string()?;
        require(
            records.len() <= 2 * clean_size + SLACK,
            "the pool is mostly left over from earlier edits",
        )?;
        let pool = Pool::read(records, &[], &|name| {
            dialects.opcode(name).or_else(|| crate::encoding::own_opcode(name))
        })?;
        require(pool.missing_definition().is_none(), "a dialect is missing")?;
        let loaded = input.list(|input| {
            Ok(((pool.symbol(input)?, *input.pick(&STAGES)?), bytes.slice_ref(input.string()?)))
        })?;
        let additions =
            Additions { pool: PoolWriter::extending(&pool, records), ..Additions::default() };
        Ok(Self { pool, loaded, clean_size: Some(clean_size), additions: Mutex::new(additions) })
    }

    /// The pack with the entries of the symbols that pass `keep`, unless nothing is new.
    pub(super) fn write(&self, keep: impl Fn(Symbol) -> bool) -> Option<Vec<u8>> {
        let Additions { pool, entries, is_saved } = &mut *self.additions();
        if entries.is_empty() || std::mem::replace(is_saved, true) {
            return None;
        }
        let unchanged = self.loaded.iter().filter(|(key, _)| !entries.contains_key(key));
        let kept: Vec<_> = unchanged.chain(&*entries).filter(|(key, _)| keep(key.0)).collect();
        let mut table = Writer::default();
        table.count(kept.len());
        for (&(symbol, stage), entry) in kept {
            pool.symbol(&mut table, symbol);
            table.number(stage as u8);
            table.string(entry);
        }
        let mut out = Writer::default();
        out.count(self.clean_size.unwrap_or(pool.records().len()));
        out.string(pool.records());
        out.bytes.append(&mut table.bytes);
        Some(out.bytes)
    }

    /// The loaded entry under `key`, if it was made from this input.
    pub(super) fn find(&self, key: Key, input: u128) -> Option<Entry<'_>> {
        Entry::read(&self.pool, self.loaded.get(&key)?, input).ok()
    }

    pub(super) fn insert(&self, key: Key, input: u128, answers: u128, edited: &Edited) {
        let bytes = self.encode(|pool, out| entry::write(pool, out, [input, answers], edited));
        let mut additions = self.additions();
        additions.entries.insert(key, bytes.into());
        additions.is_saved = false;
    }

    /// The bytes that `write` makes with the pack's pool. It must not ask for a query, since the
    /// pool is locked.
    pub(super) fn encode(&self, write: impl FnOnce(&mut PoolWriter, &mut Writer)) -> Vec<u8> {
        let mut out = Writer::default();
        write(&mut self.additions().pool, &mut out);
        out.bytes
    }

    fn additions(&self) -> MutexGuard<'_, Additions> {
        self.additions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
