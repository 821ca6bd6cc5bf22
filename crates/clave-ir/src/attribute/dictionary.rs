//! Interned dictionaries of attributes.

use std::fmt;

use smallvec::SmallVec;

use crate::fingerprint::digest;
use crate::intern::{Store, leak};
use crate::{Attr, Name, key};

static DICTIONARIES: Store<&'static [(Name, Attr)]> = Store::new();

/// Named attributes, in the order in which they were given. The [`key`] module lists the names that
/// have a meaning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attributes(u32);

impl Attributes {
    /// The dictionary with no entries.
    pub const EMPTY: Self = Self(u32::MAX);

    /// The dictionary with these entries.
    #[inline]
    pub fn new(entries: &[(Name, Attr)]) -> Self {
        if entries.is_empty() {
            return Self::EMPTY;
        }
        Self(DICTIONARIES.intern(entries, |stored| *stored == entries, || leak(entries)))
    }

    /// The entries.
    #[inline]
    pub fn entries(self) -> &'static [(Name, Attr)] {
        if self.is_empty() { &[] } else { DICTIONARIES.get(self.0) }
    }

    #[inline]
    pub(crate) fn digest(self) -> u64 {
        if self.is_empty() { 0 } else { DICTIONARIES.digest(self.0, |entries| digest(*entries)) }
    }

    /// Whether there are no entries.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// The value under `key`.
    #[inline]
    pub fn get(self, key: Name) -> Option<Attr> {
        self.entries().iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Whether there is a value under `key`.
    #[inline]
    pub fn has(self, key: Name) -> bool {
        self.get(key).is_some()
    }

    /// The dictionary with `key` set to `value`.
    pub fn with(self, key: Name, value: impl Into<Attr>) -> Self {
        let mut entries = SmallVec::<[_; 16]>::from_slice(self.entries());
        match entries.iter_mut().find(|entry| entry.0 == key) {
            Some(entry) => entry.1 = value.into(),
            None => entries.push((key, value.into())),
        }
        Self::new(&entries)
    }

    /// The dictionary without `key`.
    pub fn without(self, key: Name) -> Self {
        self.filter(|other, _| other != key)
    }

    /// The dictionary of the entries that pass `keep`.
    #[inline]
    pub fn filter(self, mut keep: impl FnMut(Name, Attr) -> bool) -> Self {
        let entries = self.entries();
        let kept: SmallVec<[_; 16]> =
            entries.iter().copied().filter(|&(key, value)| keep(key, value)).collect();
        if kept.len() == entries.len() { self } else { Self::new(&kept) }
    }

    /// The attributes that a function or call has as a whole, such as `nounwind`.
    pub fn of_function(self) -> Self {
        self.get(key::FUNCTION_ATTRIBUTES).map_or(Self::EMPTY, Attr::entries)
    }

    /// The attributes of one parameter of a function, or of one argument of a call.
    pub fn of_argument(self, index: usize) -> Self {
        self.nth_dictionary(key::ARGUMENT_ATTRIBUTES, index)
    }

    /// The attributes of one result of a function or call.
    pub fn of_result(self, index: usize) -> Self {
        self.nth_dictionary(key::RESULT_ATTRIBUTES, index)
    }

    fn nth_dictionary(self, key: Name, index: usize) -> Self {
        self.get(key)
            .and_then(|list| list.items().get(index))
            .map_or(Self::EMPTY, |entry| entry.entries())
    }
}

impl Default for Attributes {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl fmt::Debug for Attributes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_map()
            .entries(self.entries().iter().map(|(key, value)| (key, value)))
            .finish()
    }
}
