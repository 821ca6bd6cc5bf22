//! Spares a query the cost of being asked the same again and again.

use std::cell::RefCell;

use clave_ir::Symbol;
use rustc_hash::FxHashMap;

/// The answers that one question has had so far, for each symbol.
pub(crate) struct Answers<T>(RefCell<FxHashMap<Symbol, T>>);

impl<T> Default for Answers<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Copy> Answers<T> {
    pub(crate) fn get(&self, symbol: Symbol, ask: impl FnOnce() -> T) -> T {
        *self.0.borrow_mut().entry(symbol).or_insert_with(ask)
    }
}
