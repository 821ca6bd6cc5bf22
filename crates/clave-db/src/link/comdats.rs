//! Decides whose copy of each comdat counts. The members of the other copies give way.

use std::collections::hash_map::Entry;

use clave_ir::{Diagnostic, Name, Opcode, Symbol};
use rustc_hash::FxHashMap;

use super::{Clash, Member};
use crate::read::{self, Db, Item, SourceFile, header, in_file};

/// How many aliases of aliases are followed.
const LONGEST_ALIAS_CHAIN: usize = 64;

/// For each comdat of which only one copy is kept, the file that has that copy.
#[derive(Default)]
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
            let Some(name) = Member::Read(member).comdat(db) else { continue };
            if latest_files.insert(name, file) == Some(file) {
                continue;
            }
            let selection = selections(db, file).get(&name).copied().unwrap_or("any");
            let candidate = Candidate { member, selection };
            match winners.entry(name) {
                Entry::Vacant(entry) => _ = entry.insert(candidate),
                Entry::Occupied(mut entry) => match select(db, name, *entry.get(), candidate) {
                    Ok(winner) => _ = entry.insert(winner),
                    Err(error) => {
                        let members = [member, entry.get().member].map(Member::Read);
                        clashes.push(Clash { error, members });
                    }
                },
            }
        }
        winners.retain(|_, winner| winner.selection != "nodeduplicate");
        Self(winners.into_iter().map(|(name, winner)| (name, winner.member.file(db))).collect())
    }

    /// Whether `item` belongs to a copy that does not count. An alias belongs where its target
    /// does.
    pub(super) fn gives_way<'db>(&self, db: &'db dyn Db, item: Item<'db>) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let Some(comdat) = Member::Read(aliased(db, item)).comdat(db) else { return false };
        self.0.get(&comdat).is_some_and(|&owner| owner != item.file(db))
    }
}

#[salsa::tracked]
fn selections(db: &dyn Db, file: SourceFile) -> FxHashMap<Name, &'static str> {
    read::tables(db, file).of_text().comdats().iter().copied().collect()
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
    let size = |candidate| size_of_global(db, leader(candidate)?);
    let content = |candidate| read::initializer(read::body(db, leader(candidate)?));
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
    let mut error = Diagnostic::error("clave::link", format!("the comdat `${name}` {problem}"));
    for Candidate { member, selection } in [second, first] {
        error = error.at(member.symbol(db), format!("in a comdat that is `{selection}`"));
    }
    Err(error)
}

pub(super) fn size_of_global<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<u64> {
    read::machine(db, item.file(db)).layout().allocation_size(header(db, item).operator.subject)
}

/// The item of its own file that `item` is another name for, or else itself.
fn aliased<'db>(db: &'db dyn Db, mut item: Item<'db>) -> Item<'db> {
    for _ in 0..LONGEST_ALIAS_CHAIN {
        if header(db, item).operator.opcode != Opcode::Alias {
            break;
        }
        let target = read::mentions(db, item).first();
        match target.and_then(|&symbol| in_file(db, item.file(db), symbol)) {
            Some(target) => item = target,
            None => break,
        }
    }
    item
}
