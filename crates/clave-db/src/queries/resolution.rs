//! Decides which item each symbol of a module stands for: by the rules of `llvm-link`, and by target.

use clave_decorations::{Fit, Target};
use clave_ir::{Attr, Declaration, Diagnostic, Linkage, Symbol, key};
use rustc_hash::FxHashMap;

use super::files::layout;
use super::link::{Clash, Linked};
use super::{Db, Item, Module, SourceFile, header, items};

#[salsa::tracked]
pub(super) fn chosen(db: &dyn Db, module: Module) -> Linked<'_> {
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
    /// A definition for other targets. It is an error if it is chosen and needed.
    Foreign,
    Copy,
    LinkOnce,
    Weak,
    /// The largest wins.
    Common(u64),
    Appending,
    Strong(Fit),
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
        let fit = Target(&self.db.settings().triple).fit(&header);
        match header.linkage() {
            Linkage::ExternWeak => Claim::WeakReference,
            _ if !header.defined => Claim::Reference,
            _ if fit == Fit::Foreign => Claim::Foreign,
            _ if gives_way => Claim::Copy,
            Linkage::AvailableExternally => Claim::Copy,
            Linkage::LinkOnce | Linkage::LinkOnceOdr => Claim::LinkOnce,
            Linkage::Weak | Linkage::WeakOdr => Claim::Weak,
            Linkage::Common => {
                Claim::Common(layout(self.db, file).allocation_size(header.operator.subject).unwrap_or(0))
            }
            Linkage::Appending => Claim::Appending,
            Linkage::External | Linkage::Internal | Linkage::Private => Claim::Strong(fit),
        }
    }
}

fn clash<'db>(db: &'db dyn Db, items: [Item<'db>; 2], claims: [Claim; 2]) -> Option<Diagnostic> {
    let symbol = items[0].symbol(db);
    let error = |code, problem: &str, labels: [String; 2]| {
        let [here, there] = labels;
        Diagnostic::error(code, format!("`@{}` {problem}", symbol.stem())).at(symbol, here).at(symbol, there)
    };
    if matches!(claims[0], Claim::Strong(_)) && claims[0] == claims[1] {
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
