//! Interned byte strings.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZeroU32;
use std::sync::LazyLock;

use super::{Store, leak};
use crate::key;

static NAMES: LazyLock<Store<&'static [u8]>> = LazyLock::new(|| {
    let store = Store::new();
    for text in key::SPELLINGS.iter().map(|text| text.as_bytes()) {
        store.intern(text, |stored| *stored == text, || text);
    }
    store
});

/// An interned string of bytes, which need not be UTF-8.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(NonZeroU32);

impl Name {
    /// Interns `text`. For a literal, [`name!`](crate::name) does so only once.
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        let text = text.as_ref();
        Self::from_id(NAMES.intern(text, |stored| *stored == text, || leak(text)))
    }

    pub(crate) const fn from_id(id: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(id))
    }

    /// The string's bytes.
    #[inline]
    pub fn bytes(self) -> &'static [u8] {
        NAMES.get(self.0.get() - 1)
    }

    #[inline]
    pub(crate) fn digest(self) -> u64 {
        NAMES.digest(self.0.get() - 1, |bytes| xxhash_rust::xxh3::xxh3_64(bytes))
    }

    /// The string, with bytes that are not UTF-8 replaced.
    pub fn text(self) -> Cow<'static, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

/// The [`Name`] of a string literal, interned on first use.
#[macro_export]
macro_rules! name {
    ($text:expr) => {{
        static NAME: ::std::sync::LazyLock<$crate::Name> =
            ::std::sync::LazyLock::new(|| $crate::Name::new($text));
        *NAME
    }};
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(formatter)
    }
}
