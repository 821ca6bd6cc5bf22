//! Passes that decide for a whole module, and still change it one item at a time.
//!
//! ```text
//! facts (per item) ─ plan (per module) ─ decision (per symbol) ─ rewrite (per item)
//! ```
//!
//! Each step is memoized. An edit that leaves an item's facts equal makes no new plan, and a new
//! plan rewrites only the items that read a decision which has changed.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use clave_ir::{Body, Declaration, Editor, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Environment;

/// The first two steps of a [planned](crate::Reach::Module) pass. The pass's own function is the
/// rewrite, and reads [`Environment::decision`].
pub struct Planner {
    /// What the plan needs to know of an item, beyond its header and the symbols that it mentions.
    pub facts: Option<fn(&Body, &dyn Environment) -> Note>,
    /// Makes the plan.
    pub plan: fn(&Survey<'_>) -> Plan,
}

impl PartialEq for Planner {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Planner {}

impl fmt::Debug for Planner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Planner")
    }
}

/// The rewrite of a pass whose plans name no item to rewrite.
pub fn no_rewrite(_: &mut Editor, _: &dyn Environment) {}

/// A module, as a planner sees it. Items are known by their position.
pub struct Survey<'a> {
    /// The items, in the order of the output. A few may share a symbol, as the parts of an
    /// appending global do.
    pub items: Vec<Surveyed>,
    /// The symbols that an item refers to.
    pub mentions: &'a dyn Fn(usize) -> &'a [Symbol],
    /// An item's [facts](Planner::facts).
    pub facts: &'a dyn Fn(usize) -> Option<&'a Note>,
}

/// One item of a [`Survey`].
#[derive(Clone, Copy)]
pub struct Surveyed {
    /// Its symbol.
    pub symbol: Symbol,
    /// Its header.
    pub header: Declaration,
    /// A number that the items of one file share.
    pub file: u32,
    /// Whether something outside all items may use it: another module, assembly or metadata.
    pub is_root: bool,
}

/// What is to happen to a module.
#[derive(Default, PartialEq)]
pub struct Plan {
    /// The positions of the items that leave it.
    pub dropped: FxHashSet<usize>,
    /// The items that the pass runs on.
    pub rewritten: FxHashSet<Symbol>,
    /// What it is told about a symbol, whichever item it runs on.
    pub decisions: FxHashMap<Symbol, Note>,
}

/// A value of a pass's own type. It is cheap to clone, and equal to another if the values are.
#[derive(Clone)]
pub struct Note(Arc<dyn Comparable>);

impl Note {
    /// Wraps `value`.
    pub fn new<T: Any + Eq + Send + Sync>(value: T) -> Self {
        Self(Arc::new(value))
    }

    /// The value, if it is a `T`.
    pub fn get<T: Any>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Note {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other)
    }
}

trait Comparable: Any + Send + Sync {
    fn equals(&self, other: &Note) -> bool;
}

impl<T: Any + Eq + Send + Sync> Comparable for T {
    fn equals(&self, other: &Note) -> bool {
        other.get() == Some(self)
    }
}
