//! Decides which item each symbol of a module stands for: by the rules of `llvm-link`, and by
//! target.

use clave_decorations::{Fit, Target, target_patterns};
use clave_ir::lower::{lowered_signature, lowered_type};
use clave_ir::{Declaration, Diagnostic, Flags, Linkage, Name, Symbol, Type, key};
use indexmap::IndexMap;
use memchr::memmem;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::comdats::{Comdats, size_of_global};
use super::member::Recipe;
use super::merging::Merge;
use super::symbols::Members;
use super::{Clash, Member, Module, form};
use crate::Language;
use crate::read::{self, Db, FileDeclarations, Item, SourceFile, header, in_file};

#[salsa::tracked]
pub(super) fn chosen(db: &dyn Db, module: Module) -> Members<'_> {
    let files = module.files(db);
    let items: Vec<Item<'_>> =
        files.iter().flat_map(|&file| read::items(db, file)).copied().collect();
    let overridden = &module.boundary(db).overridden;
    if files.len() == 1 && !form(db, module).is_resolved && overridden.is_empty() {
        let members = items.into_iter().map(Member::Read).collect();
        return Members::new(db, members, FxHashSet::default(), Vec::new());
    }

    let mut clashes = Vec::new();
    let comdats = if files.len() > 1 {
        Comdats::choose(db, &items, &mut clashes)
    } else {
        Comdats::default()
    };
    let contests = FxHashMap::with_capacity_and_hasher(items.len(), FxBuildHasher);
    let mut linker = Linker { db, module, overridden, contests, clashes, comdats };
    for &item in &items {
        linker.add(item);
    }
    let mut members = Vec::with_capacity(linker.contests.len());
    let mut spares = FxHashSet::default();
    for item in items {
        let Some(member) = linker.survivor(item) else { continue };
        members.push(member);
        if linker.comdats.gives_way(db, item) {
            spares.insert(item.symbol(db));
        }
    }
    Members::new(db, members, spares, linker.clashes)
}

/// How well the definition with this header suits the target of `module`.
pub(super) fn fit(db: &dyn Db, module: Module, header: &Declaration) -> Fit {
    if header.decorations.is_empty() {
        return Fit::Untargeted;
    }
    Target(form(db, module).machine.target().triple()).fit(header)
}

struct Linker<'db> {
    db: &'db dyn Db,
    module: Module,
    overridden: &'db FxHashSet<Name>,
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
        let first = Contest { winner: item, claim, losers: Vec::new() };
        let contest = self.contests.entry(item.symbol(db)).or_insert(first);
        if contest.winner == item {
            return;
        }
        let rivals = [item, contest.winner];
        if let Some(error) = clash(db, rivals, [claim, contest.claim]) {
            self.clashes.push(Clash { error, members: rivals.map(Member::Read) });
        } else if claim > contest.claim {
            contest.losers.push(std::mem::replace(&mut contest.winner, item));
            contest.claim = claim;
        } else {
            contest.losers.push(item);
        }
    }

    /// What `item` is in the linked module, if it has a place there.
    fn survivor(&self, item: Item<'db>) -> Option<Member<'db>> {
        let db = self.db;
        let symbol = item.symbol(db);
        let Contest { winner, claim, losers } = &self.contests[&symbol];
        let is_llvm = |item: &Item<'db>| item.file(db).language(db) == Language::Llvm;
        let is_part = *claim == Claim::Appending && header(db, item).defined;
        let recipe = if is_part {
            let is_lost = |tied| self.is_lost(item.file(db), tied);
            Merge::of_constructors(db, item, is_lost).map(Recipe::Merge)
        } else if *winner != item {
            return None;
        } else if self.is_overridden(symbol) && header(db, item).defined && is_llvm(&item) {
            Some(Recipe::Declare)
        } else if !losers.is_empty() && is_llvm(&item) {
            let losers = losers.iter().copied().filter(is_llvm).map(|loser| header(db, loser));
            Merge::of_rivals(header(db, item), losers).map(Recipe::Merge)
        } else {
            None
        };
        Some(match recipe {
            Some(recipe) => Member::Read(item).instance(db, self.module, symbol, recipe),
            None => Member::Read(item),
        })
    }

    fn is_overridden(&self, symbol: Symbol) -> bool {
        !self.overridden.is_empty() && symbol.tag() == 0 && self.overridden.contains(&symbol.stem())
    }

    /// Whether `file` defines `symbol` as one of several copies, and another copy counts.
    fn is_lost(&self, file: SourceFile, symbol: Symbol) -> bool {
        let Some(contest) = self.contests.get(&symbol) else { return false };
        let Some(own) = in_file(self.db, file, symbol) else { return false };
        if self.is_overridden(symbol) {
            return header(self.db, own).defined;
        }
        let is_beaten = contest.winner != own && contest.claim == self.claim(own);
        !contest.losers.is_empty() && (is_beaten || self.comdats.gives_way(self.db, own))
    }

    fn claim(&self, item: Item<'db>) -> Claim {
        let header = header(self.db, item);
        let fit = fit(self.db, self.module, &header);
        match header.linkage() {
            Linkage::ExternWeak => Claim::WeakReference,
            _ if !header.defined => Claim::Reference,
            _ if fit == Fit::Foreign => Claim::Foreign,
            _ if self.comdats.gives_way(self.db, item) => Claim::Copy,
            Linkage::AvailableExternally => Claim::Copy,
            Linkage::LinkOnce | Linkage::LinkOnceOdr => Claim::LinkOnce,
            Linkage::Weak | Linkage::WeakOdr => Claim::Weak,
            Linkage::Common => Claim::Common(size_of_global(self.db, item).unwrap_or(0)),
            Linkage::Appending => Claim::Appending,
            Linkage::External | Linkage::Internal | Linkage::Private => Claim::Strong(fit),
        }
    }
}

/// The symbols that `file` has several times, other than as definitions for different targets.
#[salsa::tracked]
pub(crate) fn redefinitions<'db>(db: &'db dyn Db, file: SourceFile) -> Vec<Clash<'db>> {
    let is_sound = |item| read::parsed(db, item).diagnostics.is_empty();
    // An item that cannot be read has lost its decorations, so its targets are unknown unless it
    // has none.
    let has_known_targets = |&item: &Item<'db>| {
        is_sound(item) || memmem::find(read::text(db, item), b"decorated").is_none()
    };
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
                clashes.push(Clash { error, members: [item, rival].map(Member::Read) });
            } else if is_sound(item) && is_sound(first) && !agree(db, [item, first]) {
                let error = mismatch(db, [item, first]);
                clashes.push(Clash { error, members: [item, first].map(Member::Read) });
            }
        }
    }
    clashes
}

/// The items of `file` that share a symbol, in groups. Only MLIR's tables allow any.
fn repeated(db: &dyn Db, file: SourceFile) -> Vec<Vec<Item<'_>>> {
    if file.language(db) != Language::Mlir {
        return Vec::new();
    }
    let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for &item in read::items(db, file) {
        groups.entry(item.symbol(db)).or_default().push(item);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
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
        let error = defined_again(items[0].symbol(db), "clave::duplicate_symbol", problem);
        return Some(error.help(help));
    }
    let is_constant = |item| header(db, item).operator.flags.contains(Flags::CONSTANT);
    let appends = match claims {
        [Claim::Appending, Claim::Appending] => is_constant(items[0]) == is_constant(items[1]),
        _ => !claims.contains(&Claim::Appending) || claims.contains(&Claim::Reference),
    };
    if appends && agree(db, items) { None } else { Some(mismatch(db, items)) }
}

fn defined_again(symbol: Symbol, code: &'static str, problem: &str) -> Diagnostic {
    let error = Diagnostic::error(code, format!("`@{}` {problem}", symbol.stem()));
    error.at(symbol, "defined again").at(symbol, "first defined here")
}

fn mismatch<'db>(db: &'db dyn Db, items: [Item<'db>; 2]) -> Diagnostic {
    let symbol = items[0].symbol(db);
    let message = format!("`@{}` has two meanings", symbol.stem());
    let mut error = Diagnostic::error("clave::mismatched_symbol", message);
    for item in items {
        let header = header(db, item);
        let storage = Storage::of(&header);
        let mut words = Vec::new();
        if header.linkage() == Linkage::Appending {
            words.push("appending".to_owned());
        }
        if storage.is_thread_local {
            words.push("thread_local".to_owned());
        }
        if storage.address_space != 0 {
            words.push(format!("addrspace({})", storage.address_space));
        }
        if header.operator.flags.contains(Flags::CONSTANT) {
            words.push("constant".to_owned());
        }
        words.push(item.file(db).format(db).type_name(header.operator.subject));
        error = error.at(symbol, format!("here it is `{}`", words.join(" ")));
    }
    error
}

/// Where a symbol lives. All files must agree on that.
#[derive(PartialEq)]
struct Storage {
    address_space: i64,
    is_thread_local: bool,
}

impl Storage {
    fn of(header: &Declaration) -> Self {
        let attributes = header.operator.attributes;
        let address_space = attributes.get(key::ADDRESS_SPACE).and_then(|space| space.as_int());
        Self {
            address_space: address_space.unwrap_or(0),
            is_thread_local: attributes.has(key::THREAD_LOCAL),
        }
    }
}

/// LLVM lets files disagree on a symbol's type, since each use states its own. MLIR does not, and
/// must agree with LLVM once it is lowered.
fn agree<'db>(db: &'db dyn Db, items: [Item<'db>; 2]) -> bool {
    let [first, second] = items.map(|item| header(db, item));
    let same_types = match items.map(|item| item.file(db).language(db)) {
        [Language::Llvm, Language::Llvm] => return Storage::of(&first) == Storage::of(&second),
        _ if first.operator.subject == second.operator.subject => true,
        [Language::Mlir, Language::Mlir] => false,
        _ => lowered_subject(db, items[0]) == lowered_subject(db, items[1]),
    };
    same_types && first.is_function() == second.is_function()
}

fn lowered_subject<'db>(db: &'db dyn Db, item: Item<'db>) -> Type {
    let header = header(db, item);
    let lower = if header.is_function() { lowered_signature } else { lowered_type };
    lower(header.operator.subject, &FileDeclarations::new(db, item.file(db)))
}
