//! The names that symbols have in an output. A local symbol yields its name to any symbol that is
//! seen from outside.

use clave_ir::format::OutputItem;
use clave_ir::lower::SupportFunction;
use clave_ir::{Diagnostic, Dialects, Name, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::link::Clash;
use super::reachability::kept;
use super::{Db, Item, Module, header};

/// New names for the local symbols among `items` whose names something else has too.
pub(super) fn renamed(
    db: &dyn Db,
    module: Module,
    items: &[OutputItem<'_>],
) -> FxHashMap<Symbol, Name> {
    let is_lowered = module.files(db).iter().any(|file| file.is_lowered(db));
    if !db.options().link && !is_lowered {
        return FxHashMap::default();
    }
    let named = items.iter().filter(|item| !item.entry.name.bytes().is_empty());
    let (mut locals, others): (Vec<&OutputItem<'_>>, Vec<_>) = named
        .partition(|item| item.entry.symbol.tag() != 0 && item.declaration.linkage().is_local());
    let mut taken: FxHashSet<Name> = others.iter().map(|item| item.entry.name).collect();
    if is_lowered {
        taken.extend(library_callees(items, &db.options().dialects));
    }
    // Assembly cannot be rewritten, so what it may name chooses first.
    let mut pinned: FxHashSet<_> =
        module.files(db).iter().flat_map(|&file| kept(db, file)).copied().collect();
    pinned.extend(items.iter().filter(|item| item.is_used_list()).flat_map(symbols));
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
fn library_callees(items: &[OutputItem<'_>], dialects: &Dialects) -> Vec<Name> {
    let callees: FxHashSet<_> =
        items.iter().flat_map(symbols).filter(|symbol| symbol.tag() == 0).collect();
    let support = callees.iter().filter_map(|&callee| SupportFunction::of(callee, dialects));
    let indirect = support.flat_map(|function| function.callees).map(|callee| Name::new(callee.0));
    indirect.chain(callees.iter().map(|callee| callee.stem())).collect()
}

fn symbols<'a>(item: &'a OutputItem<'_>) -> impl Iterator<Item = Symbol> + 'a {
    item.printed.symbols().map(|(_, symbol)| symbol)
}

/// The private definitions that are exported under a name that another of `items` has too. Neither
/// can yield it.
pub(super) fn contested_exports<'db>(db: &'db dyn Db, items: &[Item<'db>]) -> Vec<Clash<'db>> {
    let is_visible = |item: Item<'db>| {
        !header(db, item).linkage().is_local() && !item.entry(db).name.bytes().is_empty()
    };
    let exports =
        items.iter().copied().filter(|&item| item.symbol(db).tag() != 0 && is_visible(item));
    let exports: FxHashMap<_, _> = exports.map(|item| (item.entry(db).name, item)).collect();
    let contest = |&rival: &Item<'db>| {
        let name = rival.entry(db).name;
        let export = *exports.get(&name).filter(|&&export| export != rival && is_visible(rival))?;
        let error = Diagnostic::error(
            "clave::duplicate_symbol",
            format!("`@{name}` would name two symbols"),
        )
        .at(export.symbol(db), "this is exported, and private to its file")
        .at(rival.symbol(db), "this is another")
        .help("remove `private` to let other files use it, or rename one of them");
        Some(Clash { error, items: [export, rival] })
    };
    items.iter().filter(|_| !exports.is_empty()).filter_map(contest).collect()
}
