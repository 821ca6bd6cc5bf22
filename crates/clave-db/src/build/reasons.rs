//! Puts into words why queries ran again.
//!
//! The journal says what ran, but not which value had changed. So this keeps a fingerprint of each
//! item, and names a changed one that the function refers to. It only explains: nothing is
//! recomputed or skipped because of it.

use std::hash::{BuildHasher, Hash};

use clave_ir::{DataLayout, Declaration, Symbol};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::journal::{Placed, Touched};
use crate::Step;
use crate::link::{Member, Module};
use crate::read::{self, Db, SourceFile};

#[derive(Default)]
pub(super) struct History {
    fingerprints: FxHashMap<(SourceFile, Symbol), Fingerprint>,
}

#[derive(Clone, Copy, PartialEq)]
struct Fingerprint {
    text: u64,
    source: u64,
    header: Declaration,
    layout: DataLayout,
}

/// What happened to an item, from what explains the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    New,
    Layout,
    Signature,
    Attributes,
    Body,
    /// The text is the same, and means something else.
    Meaning,
    /// Passes ran on it.
    Optimized,
    Spelling,
}

#[derive(Default)]
pub(super) struct Changes {
    own: FxHashMap<(SourceFile, Symbol), Change>,
    shared: FxHashMap<(Module, Symbol), Neighbour>,
}

/// A changed symbol, as those that refer to it see it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Neighbour {
    change: Change,
    name: String,
    is_function: bool,
}

impl History {
    /// Notes the present state of the `touched` items, and says how it differs from the last.
    pub(super) fn advance<'db>(
        &mut self,
        db: &'db dyn Db,
        members: &[Placed<'db>],
        touched: &[Touched<'db>],
    ) -> Changes {
        let key = |member: Member<'db>| (member.file(db), member.symbol(db));
        let present: FxHashSet<_> = members.iter().map(|placed| key(placed.member)).collect();
        self.fingerprints.retain(|key, _| present.contains(key));
        let mut changes = Changes::default();
        for &Touched { placed: Placed { module, member }, ref steps } in touched {
            let now = Fingerprint::of(db, member);
            let own = match self.fingerprints.insert(key(member), now) {
                Some(before) => now.since(before),
                None => Some(Change::New),
            };
            changes.own.extend(own.map(|change| (key(member), change)));
            let optimized =
                steps.iter().any(|step| step.runs_passes()).then_some(Change::Optimized);
            if let Some(change) = own.into_iter().chain(optimized).min() {
                let name = member.name(db);
                let neighbour = Neighbour { change, name, is_function: now.header.is_function() };
                changes.shared.insert((module, member.symbol(db)), neighbour);
            }
        }
        changes
    }
}

impl Fingerprint {
    fn of<'db>(db: &'db dyn Db, member: Member<'db>) -> Self {
        fn hash(value: impl Hash) -> u64 {
            FxBuildHasher.hash_one(value)
        }
        let item = member.item(db);
        let text = if item.file(db).is_built(db) {
            hash((read::body(db, item), &member.map(db).text))
        } else {
            hash(read::text(db, item))
        };
        Self {
            text,
            source: hash(member.body(db)),
            header: member.header(db),
            layout: read::machine(db, member.file(db)).layout(),
        }
    }

    fn since(self, before: Self) -> Option<Change> {
        let differences = [
            (self.layout != before.layout, Change::Layout),
            (self.header.operator.subject != before.header.operator.subject, Change::Signature),
            (self.header != before.header, Change::Attributes),
            (self.source != before.source && self.text != before.text, Change::Body),
            (self.source != before.source, Change::Meaning),
            (self.text != before.text, Change::Spelling),
        ];
        differences.into_iter().find(|difference| difference.0).map(|difference| difference.1)
    }
}

impl Changes {
    pub(super) fn reason<'db>(&self, db: &'db dyn Db, touched: &Touched<'db>) -> String {
        let Touched { placed: Placed { member, .. }, steps } = touched;
        let own = self.own.get(&(member.file(db), member.symbol(db))).copied();
        let is_reused = steps.contains(&Step::Reuse);
        // What a plan has decided is carried out anew, since that is cheaper than the cache.
        let is_optimized = steps.contains(&Step::Simplify) || steps.contains(&Step::Optimize);
        let only_spelled = steps.iter().all(|step| matches!(step, Step::Read | Step::Print));
        let reason = match own {
            Some(Change::New) if is_reused && !is_optimized => "it was in the cache",
            Some(Change::New) if is_reused => "something that it relies on is not as it was cached",
            Some(Change::New) => "it is new",
            Some(Change::Layout) => "the data layout changed",
            Some(Change::Signature) => "its signature changed",
            Some(Change::Attributes) => "its attributes changed",
            Some(Change::Body) => "its body changed",
            Some(Change::Meaning) => "a type, attribute or constant that it uses changed",
            Some(Change::Spelling) if only_spelled => "only names, numbers or layout changed",
            _ => match self.changed_neighbour(db, touched) {
                Some(reason) => return reason,
                None if only_spelled => "names, numbers or lines that it refers to changed",
                None => "something that it reaches through other symbols changed",
            },
        };
        reason.to_owned()
    }

    fn changed_neighbour<'db>(&self, db: &'db dyn Db, touched: &Touched<'db>) -> Option<String> {
        let Touched { placed: Placed { module, member }, steps } = touched;
        let others = member.mentions(db).iter().filter(|&&other| other != member.symbol(db));
        let Neighbour { change, name, is_function } =
            others.filter_map(|&other| self.shared.get(&(*module, other))).min()?;
        Some(match (change, is_function) {
            (Change::New, _) => format!("{name} is new"),
            (Change::Layout, _) => "the data layout changed".to_owned(),
            (Change::Signature, true) => format!("the signature of {name} changed"),
            (Change::Signature, false) => format!("the type of {name} changed"),
            (Change::Attributes, _) => format!("the attributes of {name} changed"),
            (Change::Body | Change::Meaning, true) => format!("the body of {name} changed"),
            (Change::Body | Change::Meaning, false) => format!("the initializer of {name} changed"),
            (Change::Optimized, _) if steps.contains(&Step::Optimize) => {
                format!("{name} was optimized again")
            }
            (Change::Optimized | Change::Spelling, _) => return None,
        })
    }
}
