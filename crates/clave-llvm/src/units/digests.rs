//! Tells the digest of a unit's bytes, without writing a unit that has not changed.
//!
//! Items and tables have serial numbers, which are equal only for equal content. A unit is found by
//! a fingerprint of those that it holds or declares. Its debug information may lead to any file, and
//! only writing shows to which. So what was consulted then is kept, and is looked up again.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clave_ir::format::Encoded;
use clave_ir::{Diagnostic, Symbol, key};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::Unit;
use super::unit::Role;
use crate::module::Consulted;

/// How many consulted files and types are remembered in all.
const MOST_WEIGHT: usize = 1 << 21;

/// As how many of those a unit itself counts.
const WEIGHT_OF_UNIT: usize = 16;

/// The digests of the units that this process has written.
#[derive(Default)]
pub struct Digests(Mutex<Memory>);

/// The digest of a unit's bytes.
pub struct Digested {
    /// The digest.
    pub digest: u128,
    /// The bytes, if they had to be written for it.
    pub written: Option<Vec<u8>>,
}

#[derive(Default)]
struct Memory {
    by_fingerprint: FxHashMap<u128, Arc<Known>>,
    weight: usize,
}

struct Known {
    digest: u128,
    consulted: Consulted,
    /// A hash of what was found there.
    findings: u128,
}

impl Digests {
    /// The digest of what `unit` [writes](Unit::write).
    pub fn of(&self, unit: &Unit<'_>) -> Result<Digested, Diagnostic> {
        let fingerprint = unit.fingerprint()?;
        let known = self.memory().by_fingerprint.get(&fingerprint).cloned();
        if let Some(known) = known
            && known.findings == unit.findings(&known.consulted)
        {
            return Ok(Digested { digest: known.digest, written: None });
        }
        let module = unit.module()?;
        let bytes = module.write()?;
        let consulted = module.into_consulted();
        let digest = xxh3_128(&bytes);
        let known = Known { digest, findings: unit.findings(&consulted), consulted };
        self.memory().insert(fingerprint, known);
        Ok(Digested { digest, written: Some(bytes) })
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Memory {
    fn insert(&mut self, fingerprint: u128, known: Known) {
        if self.weight >= MOST_WEIGHT {
            *self = Self::default();
        }
        self.weight += WEIGHT_OF_UNIT + known.consulted.files.len() + known.consulted.types.len();
        self.by_fingerprint.insert(fingerprint, Arc::new(known));
    }
}

impl Unit<'_> {
    /// A hash of all that its bytes depend on, but for what writing it consults.
    fn fingerprint(&self) -> Result<u128, Diagnostic> {
        let program = &self.units.program;
        let mut hasher = Xxh3::new();
        (self.common_hash()?, self.role, self.members().len(), &self.assembled).hash(&mut hasher);
        let mut files = self.assembled.clone();
        let mut symbols = Vec::new();
        for &index in self.members() {
            let item = program.item(index);
            self.hash_item(&mut hasher, index);
            symbols.extend(item.symbols());
            let declaration = &program.assembly.items[index].declaration;
            if item.has_nodes() || declaration.operator.attributes.has(key::COMDAT) {
                files.push(program.assembly.items[index].file);
                files.extend(&item.inlined_files);
            }
        }
        if matches!(self.role, Role::Whole | Role::First) {
            files.extend(program.files.iter().map(|file| file.position));
        }
        files.sort_unstable();
        files.dedup();
        self.hash_symbols(&mut hasher, symbols);
        self.hash_files(&mut hasher, files);
        if self.role == Role::First {
            let mut described: Vec<_> = self.units.described.iter().collect();
            described.sort_unstable();
            described.hash(&mut hasher);
        }
        Ok(hasher.digest128())
    }

    /// A hash of what the program now has in the `consulted` places.
    fn findings(&self, consulted: &Consulted) -> u128 {
        let mut hasher = Xxh3::new();
        self.hash_files(&mut hasher, consulted.files.iter().copied());
        for &(file, number) in &consulted.types {
            let merged = self.units.program.merged.get(&(file, number));
            (merged, self.only_declares(file, number)).hash(&mut hasher);
        }
        hasher.digest128()
    }

    /// A hash of the target, the flags, and whatever else a unit with no items holds.
    fn common_hash(&self) -> Result<u128, Diagnostic> {
        if let Some(&known) = self.units.common.get() {
            return Ok(known);
        }
        let empty = Unit::new(self.units, Role::Other, Vec::new(), Vec::new()).write()?;
        Ok(*self.units.common.get_or_init(|| xxh3_128(&empty)))
    }

    /// Hashes the tables of `files`, and the items that those mention.
    fn hash_files(&self, hasher: &mut Xxh3, files: impl IntoIterator<Item = u32>) {
        let program = &self.units.program;
        let mut symbols = Vec::new();
        for file in files {
            program.tables(file).map(|tables| tables.serial.0).hash(hasher);
            if let Some(tables) = program.assembly.files.get(file as usize) {
                symbols.extend(tables.kept());
            }
        }
        self.hash_symbols(hasher, symbols);
    }

    fn hash_symbols(&self, hasher: &mut Xxh3, symbols: Vec<Symbol>) {
        let mut seen = FxHashSet::default();
        for symbol in symbols.into_iter().filter(|&symbol| seen.insert(symbol)) {
            match self.units.program.position(symbol) {
                Some(index) => self.hash_item(hasher, index),
                None => hasher.update(&[0]),
            }
        }
    }

    fn hash_item(&self, hasher: &mut Xxh3, index: usize) {
        let member = self.units.program.member(index);
        (member.item.serial.0, member.file).hash(hasher);
        // A promoted item is named by its symbol, which its serial implies.
        if self.role == Role::Whole || !self.units.is_promoted(index) {
            hasher.update(member.name.bytes());
        }
        hasher.update(&[0]);
    }
}
