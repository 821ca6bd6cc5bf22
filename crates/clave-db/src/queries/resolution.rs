//! Decides which item each symbol of a module stands for: by the rules of `llvm-link`, and by
//! target.

use clave_decorations::{Fit, Target, target_patterns};
use clave_ir::lower::{lowered_signature, lowered_type};
use clave_ir::{Diagnostic, Flags, Linkage, Name, Symbol, Type, key};
use indexmap::IndexMap;
use memchr::memmem;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::comdats::{Comdats, in_file};
use super::environment::Surroundings;
use super::files::layout;
use super::instances::merged;
use super::link::{Clash, Linked, is_resolved};
use super::merging::Merge;
use super::{Db, Item, Module, SourceFile, header, items, parsed, text};
use crate::Language;

#[salsa::tracked]
pub(super) fn chosen(db: &dyn Db, module: Module) -> Linked<'_> {
    let files = module.files(db);
    let all: Vec<Item<'_>> = files.iter().flat_map(|&file| items(db, file)).copied().collect();
    if files.len() == 1 && !is_resolved(db, module) {
        return Linked::new(db, all, Vec::new());
    }
    let mut clashes = Vec::new();
    let comdats = Comdats::choose(db, if files.len() == 1 { &[] } else { &all }, &mut clashes);
    let mut linker = Linker { db, contests: FxHashMap::default(), clashes, comdats };
    all.iter().for_each(|&item| linker.add(item));
    let items: Vec<_> = all.into_iter().filter_map(|item| linker.survivor(item)).collect();
    let spares = items.iter().copied().filter(|&item| linker.comdats.gives_way(db, item)).collect();
    Linked::new(db, items, linker.clashes).with_spares(spares)
}

/// The symbols that `file` has several times, other than as definitions for different targets.
#[salsa::tracked]
pub(crate) fn redefinitions<'db>(db: &'db dyn Db, file: SourceFile) -> Vec<Clash<'db>> {
    let is_sound = |item| parsed(db, item).diagnostics.is_empty();
    // An item that cannot be read has lost its decorations, so its targets are unknown unless it
    // has none.
    let has_known_targets =
        |&item: &Item<'db>| is_sound(item) || memmem::find(text(db, item), b"decorated").is_none();
    let mut clashes = Vec::new();
    for mut group in repeated(db, file) {
        group.retain(has_known_targets);
        let mut by_targets = FxHashMap::<Vec<Name>, _>::default();
        for &item in &group {
            let first = group[0];
            let earlier = *by_targets.entry(target_patterns(&header(db, item))).or_insert(item);
            let is_declared = [first, item].iter().any(|&item| !header(db, item).defined);
            let rival = if is_declared { first } else { earlier };
            if rival != item {
                let error = defined_again(item.symbol(db), "clave::redefined", "is defined twice");
                clashes.push(Clash { error, items: [item, rival] });
            } else if is_sound(item) && is_sound(first) && !agree(db, [item, first]) {
                clashes.push(Clash { error: mismatch(db, [item, first]), items: [item, first] });
            }
        }
    }
    clashes
}

/// The items of `file` that share a symbol, in groups.
fn repeated(db: &dyn Db, file: SourceFile) -> Vec<Vec<Item<'_>>> {
    let items = if file.language(db) == Language::Mlir { &items(db, file)[..] } else { &[] };
    let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    items.iter().for_each(|&item| groups.entry(item.symbol(db)).or_default().push(item));
    groups.into_values().filter(|group| group.len() > 1).collect()
}

struct Linker<'db> {
    db: &'db dyn Db,
    contests: FxHashMap<Symbol, Contest<'db>>,
    clashes: Vec<Clash<'db>>,
    comdats: Comdats,
}

/// The items that claim one symbol.
struct Contest<'db> {
    winner: Item<'db>,
    claim: Claim,
    losers: Vec<Item<'db>>,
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
        let db = self.db;
        let claim = self.claim(item);
        let contest = self.contests.entry(item.symbol(db)).or_insert(Contest {
            winner: item,
            claim,
            losers: Vec::new(),
        });
        if contest.winner == item {
            return;
        }
        if let Some(error) = clash(db, [item, contest.winner], [claim, contest.claim]) {
            self.clashes.push(Clash { error, items: [item, contest.winner] });
        } else if claim > contest.claim {
            contest.losers.push(std::mem::replace(&mut contest.winner, item));
            contest.claim = claim;
        } else {
            contest.losers.push(item);
        }
    }

    /// What `item` is in the linked module, if it has a place there.
    fn survivor(&self, item: Item<'db>) -> Option<Item<'db>> {
        let db = self.db;
        let Contest { winner, claim, losers } = &self.contests[&item.symbol(self.db)];
        let is_llvm = |item: &Item<'db>| item.file(db).language(db) == Language::Llvm;
        let merge =
            if *claim == Claim::Appending && header(db, item).linkage() == Linkage::Appending {
                Merge::of_constructors(db, item, |symbol| self.is_lost(item.file(db), symbol))
            } else if *winner != item {
                return None;
            } else if is_llvm(&item) && !losers.is_empty() {
                Merge::of_rivals(
                    header(db, item),
                    losers.iter().copied().filter(is_llvm).map(|loser| header(db, loser)),
                )
            } else {
                None
            };
        Some(merge.map_or(item, |merge| merged(db, item, merge)))
    }

    /// Whether `file` defines `symbol` as one of several copies, and another copy counts.
    fn is_lost(&self, file: SourceFile, symbol: Symbol) -> bool {
        let Some(contest) = self.contests.get(&symbol).filter(|contest| !contest.losers.is_empty())
        else {
            return false;
        };
        in_file(self.db, file, symbol).is_some_and(|own| {
            self.comdats.gives_way(self.db, own)
                || contest.winner != own && contest.claim == self.claim(own)
        })
    }

    fn claim(&self, item: Item<'db>) -> Claim {
        let header = header(self.db, item);
        let file = item.file(self.db);
        let fit = Target(&self.db.settings().triple).fit(&header);
        match header.linkage() {
            Linkage::ExternWeak => Claim::WeakReference,
            _ if !header.defined => Claim::Reference,
            _ if fit == Fit::Foreign => Claim::Foreign,
            _ if self.comdats.gives_way(self.db, item) => Claim::Copy,
            Linkage::AvailableExternally => Claim::Copy,
            Linkage::LinkOnce | Linkage::LinkOnceOdr => Claim::LinkOnce,
            Linkage::Weak | Linkage::WeakOdr => Claim::Weak,
            Linkage::Common => Claim::Common(
                layout(self.db, file).allocation_size(header.operator.subject).unwrap_or(0),
            ),
            Linkage::Appending => Claim::Appending,
            Linkage::External | Linkage::Internal | Linkage::Private => Claim::Strong(fit),
        }
    }
}

fn clash<'db>(db: &'db dyn Db, items: [Item<'db>; 2], claims: [Claim; 2]) -> Option<Diagnostic> {
    if matches!(claims[0], Claim::Strong(_)) && claims[0] == claims[1] {
        let (problem, help) = match claims[0] {
            Claim::Strong(Fit::Named(_)) => {
                ("has two definitions for this target", "let one name more of the target")
            }
            _ => {
                ("is defined in two files", "remove one definition, or make it private to its file")
            }
        };
        return Some(
            defined_again(items[0].symbol(db), "clave::duplicate_symbol", problem).help(help),
        );
    }
    let is_constant = |item| header(db, item).operator.flags.contains(Flags::CONSTANT);
    let appends = match claims {
        [Claim::Appending, Claim::Appending] => is_constant(items[0]) == is_constant(items[1]),
        _ => !claims.contains(&Claim::Appending) || claims.contains(&Claim::Reference),
    };
    (!appends || !agree(db, items)).then(|| mismatch(db, items))
}

fn defined_again(symbol: Symbol, code: &'static str, problem: &str) -> Diagnostic {
    let error = Diagnostic::error(code, format!("`@{}` {problem}", symbol.stem()));
    error.at(symbol, "defined again").at(symbol, "first defined here")
}

fn mismatch<'db>(db: &'db dyn Db, items: [Item<'db>; 2]) -> Diagnostic {
    let symbol = items[0].symbol(db);
    let error = Diagnostic::error(
        "clave::mismatched_symbol",
        format!("`@{}` has two meanings", symbol.stem()),
    );
    items.into_iter().fold(error, |error, item| {
        let header = header(db, item);
        let format = item.file(db).format(db);
        let mut words = Vec::new();
        words.extend((header.linkage() == Linkage::Appending).then(|| "appending".to_owned()));
        words.extend(address_space(db, item).map(|space| format!("addrspace({space})")));
        words
            .extend(header.operator.flags.contains(Flags::CONSTANT).then(|| "constant".to_owned()));
        words.push(format.type_name(header.operator.subject));
        error.at(symbol, format!("here it is `{}`", words.join(" ")))
    })
}

/// LLVM lets files disagree on a symbol's type, since each use states its own. MLIR does not, and
/// must agree with LLVM once it is lowered.
fn agree<'db>(db: &'db dyn Db, items: [Item<'db>; 2]) -> bool {
    let [first, second] = items.map(|item| header(db, item));
    let same_types = match items.map(|item| item.file(db).language(db)) {
        [Language::Llvm, Language::Llvm] => {
            return address_space(db, items[0]) == address_space(db, items[1]);
        }
        _ if first.operator.subject == second.operator.subject => true,
        [Language::Mlir, Language::Mlir] => false,
        _ => lowered_subject(db, items[0]) == lowered_subject(db, items[1]),
    };
    same_types && first.is_function() == second.is_function()
}

fn address_space<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<i64> {
    header(db, item)
        .operator
        .attributes
        .get(key::ADDRESS_SPACE)?
        .as_int()
        .filter(|&space| space != 0)
}

fn lowered_subject<'db>(db: &'db dyn Db, item: Item<'db>) -> Type {
    let header = header(db, item);
    let surroundings = Surroundings::new(db, item, item.file(db).alone(db));
    let lower = if header.is_function() { lowered_signature } else { lowered_type };
    lower(header.operator.subject, &surroundings)
}
