//! Decides whose copy of each comdat counts. The members of the other copies give way.

use std::collections::hash_map::Entry;

use clave_ir::{Diagnostic, Name, Opcode, Stage, Symbol, key};
use rustc_hash::FxHashMap;

use super::files::layout;
use super::link::Clash;
use super::reading::initializer;
use super::{Db, Item, Mention, SourceFile, header, mentions, resolve, tables};

/// How many aliases of aliases are followed.
const LONGEST_ALIAS_CHAIN: usize = 64;

/// For each comdat of which only one copy is kept, the file that has that copy.
pub(super) struct Comdats(FxHashMap<Name, SourceFile>);

/// One file's copy of a comdat.
#[derive(Clone, Copy)]
struct Candidate<'db> {
    member: Item<'db>,
    selection: &'static str,
}

impl Comdats {
    /// Chooses among the comdats of `items`, which are in the order of their files.
    pub(super) fn choose<'db>(
        db: &'db dyn Db,
        items: &[Item<'db>],
        clashes: &mut Vec<Clash<'db>>,
    ) -> Self {
        let mut winners = FxHashMap::default();
        let mut latest_files = FxHashMap::default();
        for &member in items {
            let file = member.file(db);
            let Some(name) =
                comdat(db, member).filter(|&name| latest_files.insert(name, file) != Some(file))
            else {
                continue;
            };
            let candidate = Candidate {
                member,
                selection: selections(db, file).get(&name).copied().unwrap_or("any"),
            };
            match winners.entry(name) {
                Entry::Vacant(entry) => _ = entry.insert(candidate),
                Entry::Occupied(mut entry) => match select(db, name, *entry.get(), candidate) {
                    Ok(winner) => _ = entry.insert(winner),
                    Err(error) => {
                        clashes.push(Clash { error, items: [member, entry.get().member] })
                    }
                },
            }
        }
        let single = winners.into_iter().filter(|(_, winner)| winner.selection != "nodeduplicate");
        Self(single.map(|(name, winner)| (name, winner.member.file(db))).collect())
    }

    /// Whether `item` belongs to a copy that does not count. An alias belongs where its target
    /// does.
    pub(super) fn gives_way<'db>(&self, db: &'db dyn Db, item: Item<'db>) -> bool {
        let owner = || self.0.get(&comdat(db, aliased(db, item))?);
        !self.0.is_empty() && owner().is_some_and(|&owner| owner != item.file(db))
    }
}

/// The comdat that `item` names.
pub(super) fn comdat<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Name> {
    header(db, item).operator.attributes.get(key::COMDAT)?.as_name()
}

#[salsa::tracked]
fn selections(db: &dyn Db, file: SourceFile) -> FxHashMap<Name, &'static str> {
    tables(db, file).of_text().comdats().iter().copied().collect()
}

/// The one of two copies that counts.
fn select<'db>(
    db: &'db dyn Db,
    name: Name,
    first: Candidate<'db>,
    second: Candidate<'db>,
) -> Result<Candidate<'db>, Diagnostic> {
    let leader = |candidate: Candidate<'db>| {
        Some(aliased(db, in_file(db, candidate.member.file(db), Symbol::external(name))?))
    };
    let size = |candidate| {
        leader(candidate).and_then(|item| {
            layout(db, item.file(db)).allocation_size(header(db, item).operator.subject)
        })
    };
    let content = |candidate| leader(candidate).and_then(|item| initializer(db, item));
    let problem = match (first.selection, second.selection) {
        ("any", "any") | ("nodeduplicate", "nodeduplicate") => return Ok(first),
        ("any" | "largest", "any" | "largest") => {
            return Ok(if size(second) > size(first) { second } else { first });
        }
        ("samesize", "samesize") if size(first) != size(second) => {
            "must have the same size in every file"
        }
        ("exactmatch", "exactmatch") if content(first) != content(second) => {
            "must have the same content in every file"
        }
        (one, other) if one == other => return Ok(first),
        _ => "is selected differently in two files",
    };
    let error = Diagnostic::error("clave::link", format!("the comdat `${name}` {problem}"));
    let label = |error: Diagnostic, candidate: Candidate<'db>| {
        error.at(
            candidate.member.symbol(db),
            format!("in a comdat that is `{}`", candidate.selection),
        )
    };
    Err([second, first].into_iter().fold(error, label))
}

/// The item of its own file that `item` is another name for, or else itself.
fn aliased<'db>(db: &'db dyn Db, item: Item<'db>) -> Item<'db> {
    let target = |&alias: &Item<'db>| {
        let alias =
            Some(alias).filter(|&alias| header(db, alias).operator.opcode == Opcode::Alias)?;
        in_file(db, alias.file(db), *mentions(db, alias, Stage::Source).first()?)
    };
    std::iter::successors(Some(item), target).take(LONGEST_ALIAS_CHAIN).last().unwrap_or(item)
}

/// The item that `file` itself has for `symbol`.
pub(super) fn in_file(db: &dyn Db, file: SourceFile, symbol: Symbol) -> Option<Item<'_>> {
    resolve(db, Mention::new(db, file.alone(db), symbol))
}
