//! Refuses a program that replaces an allocator which its libraries use too.
//!
//! In an executable, the libraries would call the replacement. Here they are bound already, so one
//! allocator would be given the other's memory.

use clave_ir::machine::ProgramItem;
use clave_ir::{Attr, Diagnostic, Name, Symbol, key, name};
use rustc_hash::FxHashSet;

use super::{Extent, Image, failure};
use crate::item::Compiled;

/// Each function that a program may replace for the whole process, and its name in the source.
#[rustfmt::skip]
const REPLACEABLE: [(&str, &[&str]); 14] = [
    ("malloc", &["malloc"]),
    ("free", &["free"]),
    ("calloc", &["calloc"]),
    ("realloc", &["realloc"]),
    ("aligned_alloc", &["aligned_alloc"]),
    ("posix_memalign", &["posix_memalign"]),
    ("memalign", &["memalign"]),
    ("valloc", &["valloc"]),
    ("pvalloc", &["pvalloc"]),
    ("reallocarray", &["reallocarray"]),
    ("operator new", &[
        "_Znwm", "_ZnwmRKSt9nothrow_t", "_ZnwmSt11align_val_t",
        "_ZnwmSt11align_val_tRKSt9nothrow_t",
    ]),
    ("operator new[]", &[
        "_Znam", "_ZnamRKSt9nothrow_t", "_ZnamSt11align_val_t",
        "_ZnamSt11align_val_tRKSt9nothrow_t",
    ]),
    ("operator delete", &[
        "_ZdlPv", "_ZdlPvm", "_ZdlPvRKSt9nothrow_t", "_ZdlPvSt11align_val_t",
        "_ZdlPvmSt11align_val_t", "_ZdlPvSt11align_val_tRKSt9nothrow_t",
    ]),
    ("operator delete[]", &[
        "_ZdaPv", "_ZdaPvm", "_ZdaPvRKSt9nothrow_t", "_ZdaPvSt11align_val_t",
        "_ZdaPvmSt11align_val_t", "_ZdaPvSt11align_val_tRKSt9nothrow_t",
    ]),
];

/// The functions that libraries expect a program to be able to replace. An [`Image`] can refuse a
/// replacement only if the optimizer has left it visible.
pub fn allocation_functions() -> impl Iterator<Item = Name> {
    REPLACEABLE.iter().flat_map(|row| row.1).map(|&name| Name::new(name))
}

impl Image {
    pub(super) fn check_allocators(
        &self,
        items: &[ProgramItem<'_>],
        extent: Extent,
    ) -> Result<(), Diagnostic> {
        let is_kept = |symbol: Symbol| extent == Extent::Part && self.is_loaded(symbol);
        let visible = items.iter().filter(|item| item.code.is_some() && is_visible(item));
        let visible: FxHashSet<Symbol> = visible.map(|item| item.symbol).collect();
        let is_replaced = |&name: &&str| {
            let symbol = Symbol::external(Name::new(name));
            visible.contains(&symbol) || is_kept(symbol)
        };
        let Some((title, names)) = REPLACEABLE.iter().find(|row| row.1.iter().any(is_replaced))
        else {
            return Ok(());
        };

        let mut used: Vec<_> = items.iter().flat_map(|item| Compiled::of(item).symbols()).collect();
        if extent == Extent::Part {
            let outside = self.entries.iter().filter(|(_, entry)| entry.content.is_none());
            used.extend(outside.map(|(&symbol, _)| symbol));
        }
        let defined: FxHashSet<Symbol> =
            items.iter().filter(|item| item.code.is_some()).map(|item| item.symbol).collect();
        // Of the system's libraries, only that of C++ calls the operators.
        let is_for_all = !is_mangled(names[0].as_bytes()) || self.host.has_named_libraries();
        let may_allocate = |&symbol: &Symbol| {
            let name = symbol.stem().bytes();
            let is_own = defined.contains(&symbol) || is_kept(symbol) || self.host.defines(name);
            !is_own && (is_for_all || is_mangled(name))
        };
        if !used.iter().any(may_allocate) {
            return Ok(());
        }
        let message = format!(
            "the program replaces `{title}`, but its libraries would go on using their own"
        );
        Err(failure(message).help("build a program instead, with `clave build --emit exe`"))
    }
}

/// Whether a library would see `item` in an executable.
fn is_visible(item: &ProgramItem<'_>) -> bool {
    let visibility = item.declaration.operator.attributes.get(key::VISIBILITY);
    !item.declaration.linkage().is_local()
        && visibility.and_then(Attr::as_name) != Some(name!("hidden"))
}

fn is_mangled(name: &[u8]) -> bool {
    name.starts_with(b"_Z")
}
