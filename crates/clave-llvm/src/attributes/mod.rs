//! The attributes of functions, parameters and results, apart from how text or bitcode writes them.

mod kinds;
pub(crate) mod packed;
mod versions;

use std::sync::LazyLock;

use clave_ir::{Attr, Attributes, Name, name};
pub(crate) use kinds::{FUNCTION, Form, KINDS, Kind, PARAMETER, RESULT};
pub(crate) use packed::Packed;
use smallvec::SmallVec;
pub(crate) use versions::{spelled_for, upgrade};

/// The entries of a dictionary that is being read.
pub(crate) type Entries = SmallVec<[(Name, Attr); 8]>;

/// `noundef` alone, which clang puts on nearly every argument, and the same as one value.
pub(crate) static NO_UNDEF: LazyLock<(Attributes, Attr)> = LazyLock::new(|| {
    let attributes = Attributes::new(&[(name!("noundef"), Attr::UNIT)]);
    (attributes, attributes.into())
});

/// Sets `key`, in place of any value that it had.
pub(crate) fn set(entries: &mut Entries, (key, value): (Name, Attr)) {
    match entries.iter_mut().find(|entry| entry.0 == key) {
        Some(entry) => entry.1 = value,
        None => entries.push((key, value)),
    }
}

/// The entry for `"key"="value"`.
pub(crate) fn string_entry(key: &[u8], value: &[u8]) -> (Name, Attr) {
    (Name::new([b"\"", key].concat()), Attr::string(value))
}

/// The attributes of each parameter or result as one value, unless none has any.
#[inline]
pub(crate) fn list(each: &[Attributes]) -> Option<Attr> {
    let last = each.iter().rposition(|attributes| !attributes.is_empty())?;
    let dictionary = |&attributes: &Attributes| {
        if attributes == NO_UNDEF.0 { NO_UNDEF.1 } else { attributes.into() }
    };
    let dictionaries: SmallVec<[Attr; 8]> = each[..=last].iter().map(dictionary).collect();
    Some(Attr::list(&dictionaries))
}
