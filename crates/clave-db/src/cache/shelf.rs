//! The results that are in memory, by the fingerprint of their input.
//!
//! The shelf keeps none alive. A result is there for as long as some module's memo holds it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Receipt;
use crate::optimize::Edited;

const COMPARTMENTS: usize = 32;

#[derive(Default)]
pub(super) struct Shelf([Mutex<Compartment>; COMPARTMENTS]);

#[derive(Default)]
struct Compartment {
    results: FxHashMap<u128, SmallVec<[Shelved; 1]>>,
    /// How many results may be added before those that are gone are swept out.
    allowance: usize,
}

struct Shelved {
    receipt: Arc<Receipt>,
    edited: Weak<Edited>,
}

impl Shelf {
    pub(super) fn put(&self, receipt: Receipt, edited: &Arc<Edited>) {
        let mut compartment = self.compartment(receipt.input);
        if compartment.allowance == 0 {
            compartment.results.retain(|_, results| {
                results.retain(|result| result.edited.strong_count() > 0);
                !results.is_empty()
            });
            compartment.allowance = compartment.results.len() / 2 + 1;
        }
        compartment.allowance -= 1;
        let results = compartment.results.entry(receipt.input).or_default();
        results.push(Shelved { receipt: Arc::new(receipt), edited: Arc::downgrade(edited) });
    }

    /// The results that were made from `input`, whatever their passes were told.
    pub(super) fn candidates(&self, input: u128) -> Vec<(Arc<Receipt>, Arc<Edited>)> {
        let compartment = self.compartment(input);
        let results = compartment.results.get(&input).into_iter().flatten();
        let alive =
            |result: &Shelved| Some((Arc::clone(&result.receipt), result.edited.upgrade()?));
        results.filter_map(alive).collect()
    }

    /// The receipt of this very result.
    pub(super) fn receipt(&self, input: u128, edited: &Arc<Edited>) -> Option<Arc<Receipt>> {
        let compartment = self.compartment(input);
        let mut results = compartment.results.get(&input)?.iter();
        let result = results.find(|result| result.edited.as_ptr() == Arc::as_ptr(edited))?;
        Some(Arc::clone(&result.receipt))
    }

    fn compartment(&self, input: u128) -> MutexGuard<'_, Compartment> {
        let index = (input >> 64) as usize % COMPARTMENTS;
        self.0[index].lock().unwrap_or_else(PoisonError::into_inner)
    }
}
