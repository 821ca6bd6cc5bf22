//! Decides which item each symbol of a module stands for, by the rules of `llvm-link`.

use clave_ir::{Attr, Declaration, Diagnostic, Linkage, Name, Symbol, key};
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::layout;
use super::{Db, Item, Mention, Module, SourceFile, header, items};

#[derive(PartialEq, salsa::SalsaValue)]
pub(crate) struct Linked<'db> {
    /// The items that were chosen, in the order of the files. The parts of an appending global are all there.
    pub items: Vec<Item<'db>>,
    positions: FxHashMap<Symbol, usize>,
    pub clashes: Vec<Clash<'db>>,
}

/// Two items that cannot share their symbol. The error's labels are theirs, in order.
#[derive(PartialEq, salsa::SalsaValue)]
pub(crate) struct Clash<'db> {
    pub error: Diagnostic,
    pub items: [Item<'db>; 2],
}

impl<'db> Linked<'db> {
    fn new(db: &'db dyn Db, items: Vec<Item<'db>>, clashes: Vec<Clash<'db>>) -> Self {
        Self { positions: items.iter().map(|item| item.symbol(db)).zip(0..).collect(), items, clashes }
    }

    pub(crate) fn find(&self, symbol: Symbol) -> Option<Item<'db>> {
        self.positions.get(&symbol).map(|&position| self.items[position])
    }
}

#[salsa::tracked(returns(copy))]
pub(crate) fn resolve<'db>(db: &'db dyn Db, mention: Mention<'db>) -> Option<Item<'db>> {
    linked(db, mention.module(db)).find(mention.symbol(db))
}

#[salsa::tracked]
pub(crate) fn linked(db: &dyn Db, module: Module) -> Linked<'_> {
    let files = module.files(db);
    let all: Vec<Item<'_>> = files.iter().flat_map(|&file| items(db, file)).copied().collect();
    if files.len() == 1 {
        return Linked::new(db, all, Vec::new());
    }
    let mut linker =
        Linker { db, chosen: FxHashMap::default(), clashes: Vec::new(), comdat_owners: FxHashMap::default() };
    all.iter().for_each(|&item| linker.add(item));
    let is_chosen =
        |&item: &Item<'_>| linker.chosen[&item.symbol(db)] == item || header(db, item).linkage() == Linkage::Appending;
    Linked::new(db, all.into_iter().filter(is_chosen).collect(), linker.clashes)
}

struct Linker<'db> {
    db: &'db dyn Db,
    chosen: FxHashMap<Symbol, Item<'db>>,
    clashes: Vec<Clash<'db>>,
    /// The first file that has each comdat. The others' members give way to its own.
    comdat_owners: FxHashMap<Attr, SourceFile>,
}

/// How strongly an item claims its symbol. Among equals the first wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    WeakReference,
    Reference,
    Copy,
    LinkOnce,
    Weak,
    /// The largest wins.
    Common(u64),
    Appending,
    Strong,
}

impl<'db> Linker<'db> {
    fn add(&mut self, item: Item<'db>) {
        let (db, claim) = (self.db, self.claim(item));
        let rival = *self.chosen.entry(item.symbol(db)).or_insert(item);
        if rival == item {
            return;
        }
        let rival_claim = self.claim(rival);
        if let Some(error) = clash(db, [item, rival], [claim, rival_claim]) {
            self.clashes.push(Clash { error, items: [item, rival] });
        } else if claim > rival_claim {
            self.chosen.insert(item.symbol(db), item);
        }
    }

    fn claim(&mut self, item: Item<'db>) -> Claim {
        let (header, file) = (header(self.db, item), item.file(self.db));
        let comdat = header.operator.attributes.get(key::COMDAT).filter(|_| !header.linkage().is_local());
        let gives_way = comdat.is_some_and(|comdat| *self.comdat_owners.entry(comdat).or_insert(file) != file);
        match header.linkage() {
            Linkage::ExternWeak => Claim::WeakReference,
            _ if !header.defined => Claim::Reference,
            _ if gives_way => Claim::Copy,
            Linkage::AvailableExternally => Claim::Copy,
            Linkage::LinkOnce | Linkage::LinkOnceOdr => Claim::LinkOnce,
            Linkage::Weak | Linkage::WeakOdr => Claim::Weak,
            Linkage::Common => {
                Claim::Common(layout(self.db, file).allocation_size(header.operator.subject).unwrap_or(0))
            }
            Linkage::Appending => Claim::Appending,
            Linkage::External | Linkage::Internal | Linkage::Private => Claim::Strong,
        }
    }
}

fn clash<'db>(db: &'db dyn Db, items: [Item<'db>; 2], claims: [Claim; 2]) -> Option<Diagnostic> {
    let symbol = items[0].symbol(db);
    let error = |code, problem: &str, labels: [String; 2]| {
        let [here, there] = labels;
        Diagnostic::error(code, format!("`@{}` {problem}", symbol.stem())).at(symbol, here).at(symbol, there)
    };
    if claims == [Claim::Strong; 2] {
        let labels = ["defined again here", "first defined here"].map(String::from);
        let error = error("clave::duplicate_symbol", "is defined in two files", labels);
        return Some(error.help("remove one definition, or make it private to its file"));
    }
    let headers = items.map(|item| header(db, item));
    let strict = items.iter().any(|item| item.file(db).language(db) == crate::Language::Mlir);
    let mixes_appending =
        claims.contains(&Claim::Appending) && claims[0] != claims[1] && !claims.contains(&Claim::Reference);
    (mixes_appending || strict && !agree(headers)).then(|| {
        let describe = |item: Item<'db>| {
            format!("here it is `{}`", item.file(db).format(db).type_name(header(db, item).operator.subject))
        };
        error("clave::mismatched_symbol", "means different things in two files", items.map(describe))
    })
}

/// LLVM lets files disagree on a symbol's type, since each use states its own. MLIR does not.
fn agree([first, second]: [Declaration; 2]) -> bool {
    first.is_function() == second.is_function() && first.operator.subject == second.operator.subject
}

/// New names for the local symbols among `items` whose names another item has too.
pub(super) fn renamed<'db>(db: &'db dyn Db, items: &[Item<'db>]) -> FxHashMap<Symbol, Name> {
    let entries = || items.iter().map(|item| item.entry(db)).filter(|entry| !entry.name.bytes().is_empty());
    let mut taken: FxHashSet<Name> =
        entries().filter(|entry| entry.symbol.tag() == 0).map(|entry| entry.name).collect();
    let clashing: Vec<_> = entries().filter(|entry| entry.symbol.tag() != 0 && !taken.insert(entry.name)).collect();
    let mut suffixes = FxHashMap::<Name, u32>::default();
    let mut fresh = |name: Name| loop {
        let suffix = suffixes.entry(name).or_default();
        *suffix += 1;
        let candidate = Name::new([name.bytes(), format!(".{suffix}").as_bytes()].concat());
        if taken.insert(candidate) {
            break candidate;
        }
    };
    clashing.into_iter().map(|entry| (entry.symbol, fresh(entry.name))).collect()
}
