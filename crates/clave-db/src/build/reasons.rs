//! Puts into words why queries ran again.
//!
//! Salsa says what ran, but not which value had changed. So this keeps a fingerprint of each item,
//! and names a changed one that the function refers to. It only explains: nothing is recomputed or
//! skipped because of it.

use std::hash::{BuildHasher, Hash};

use clave_ir::{DataLayout, Declaration, Stage, Symbol};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Step;
use crate::database::Queries;
use crate::queries::{self, Item, Module, SourceFile};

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
    /// The change of each symbol, with the symbol's name and whether it is a function.
    shared: FxHashMap<(Module, Symbol), (Change, String, bool)>,
}

impl History {
    /// Notes the present state of the `touched` items, and says how it differs from the last.
    pub(super) fn advance<'db>(
        &mut self,
        db: &'db Queries,
        items: &[Item<'db>],
        touched: &[(Item<'db>, Vec<Step>)],
    ) -> Changes {
        let key = |item: Item<'db>| (item.file(db), item.symbol(db));
        let present: FxHashSet<_> = items.iter().map(|&item| key(item)).collect();
        self.fingerprints.retain(|key, _| present.contains(key));
        let mut changes = Changes::default();
        for &(item, ref steps) in touched {
            let now = Fingerprint::of(db, item);
            let own = self
                .fingerprints
                .insert(key(item), now)
                .map_or(Some(Change::New), |before| now.since(before));
            changes.own.extend(own.map(|change| (key(item), change)));
            let optimized =
                steps.iter().any(|step| step.runs_passes()).then_some(Change::Optimized);
            if let Some(change) = own.into_iter().chain(optimized).min() {
                let entry = (change, item.name(db), now.header.is_function());
                changes.shared.insert((item.file(db).module(db), item.symbol(db)), entry);
            }
        }
        changes
    }
}

impl Fingerprint {
    fn of<'db>(db: &'db Queries, item: Item<'db>) -> Self {
        fn hash(value: impl Hash) -> u64 {
            FxBuildHasher.hash_one(value)
        }
        Self {
            text: hash(queries::text(db, item)),
            source: hash(queries::body(db, item, Stage::Source)),
            header: queries::header(db, item),
            layout: queries::tables(db, item.file(db)).tables.layout(),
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
    pub(super) fn reason<'db>(&self, db: &'db Queries, item: Item<'db>, steps: &[Step]) -> String {
        let own = self.own.get(&(item.file(db), item.symbol(db))).copied();
        let only_spelled = steps.iter().all(|step| matches!(step, Step::Read | Step::Print));
        let reason = match own {
            Some(Change::New) => "it is new",
            Some(Change::Layout) => "the data layout changed",
            Some(Change::Signature) => "its signature changed",
            Some(Change::Attributes) => "its attributes changed",
            Some(Change::Body) => "its body changed",
            Some(Change::Meaning) => "a type, attribute or constant that it uses changed",
            Some(Change::Spelling) if only_spelled => "only names, numbers or layout changed",
            _ => match self.changed_neighbour(db, item, steps) {
                Some(reason) => return reason,
                None if only_spelled => "names, numbers or lines that it refers to changed",
                None => "something that it reaches through other symbols changed",
            },
        };
        reason.to_owned()
    }

    fn changed_neighbour<'db>(
        &self,
        db: &'db Queries,
        item: Item<'db>,
        steps: &[Step],
    ) -> Option<String> {
        let module = item.file(db).module(db);
        let others = queries::body(db, item, Stage::Source)
            .symbols()
            .into_iter()
            .filter(|&other| other != item.symbol(db));
        let (change, name, is_function) =
            others.filter_map(|other| self.shared.get(&(module, other))).min()?;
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
