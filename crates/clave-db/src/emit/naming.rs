//! The names that symbols have in an output. A local symbol yields its name to any symbol that is
//! seen from outside.

use clave_ir::format::OutputItem;
use clave_ir::{Name, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::link::{Module, form};
use crate::read::{Db, kept};

/// New names for the local symbols among `items` whose names something else has too.
pub(super) fn renamed(
    db: &dyn Db,
    module: Module,
    items: &[OutputItem<'_>],
) -> FxHashMap<Symbol, Name> {
    let is_lowered = form(db, module).is_lowered;
    if !module.options(db).link && !is_lowered {
        return FxHashMap::default();
    }
    let named = items.iter().filter(|item| !item.entry.name.bytes().is_empty());
    let (mut locals, others): (Vec<&OutputItem<'_>>, Vec<_>) = named
        .partition(|item| item.entry.symbol.tag() != 0 && item.declaration.linkage().is_local());
    let mut taken: FxHashSet<Name> = others.iter().map(|item| item.entry.name).collect();
    if is_lowered {
        taken.extend(library_callees(items));
    }
    // Assembly cannot be rewritten, so what it may name chooses first.
    let mut pinned: FxHashSet<_> =
        module.files(db).iter().flat_map(|&file| kept(db, file)).copied().collect();
    pinned.extend(
        items.iter().filter(|item| item.is_used_list()).flat_map(|item| item.encoded.symbols()),
    );
    locals.sort_by_key(|item| !pinned.contains(&item.entry.symbol));
    locals.retain(|item| !taken.insert(item.entry.name));

    let mut suffixes = FxHashMap::<Name, u32>::default();
    let mut fresh = |name: Name| loop {
        let suffix = suffixes.entry(name).or_default();
        *suffix += 1;
        let candidate = Name::new([name.bytes(), format!(".{suffix}").as_bytes()].concat());
        if taken.insert(candidate) {
            break candidate;
        }
    };
    locals.into_iter().map(|item| (item.entry.symbol, fresh(item.entry.name))).collect()
}

/// The outside functions that `items` call. Lowering adds such calls, whatever the file's own
/// symbols are called.
fn library_callees(items: &[OutputItem<'_>]) -> Vec<Name> {
    let callees: FxHashSet<_> = items
        .iter()
        .flat_map(|item| item.encoded.symbols())
        .filter(|symbol| symbol.tag() == 0)
        .collect();
    callees.iter().map(|callee| callee.stem()).collect()
}
