//! Shares what passes make of a function between modules, and from one process to the next.
//!
//! A stage is a pure function of its input and of the answers to the questions that its passes ask.
//! A result is kept with a [`Receipt`]: those questions, and fingerprints of the input and of the
//! answers. To use it, a query asks the same questions again, which also gives it the dependencies
//! that the passes would have had. So nothing here decides what is stale, and whatever it holds may
//! be wrong, late or lost at no cost but time.

mod code;
mod entry;
mod pack;
mod questions;
mod shelf;

use std::sync::{Arc, PoisonError, RwLock};

use clave_ir::{Declarations, Description, Fingerprint};
use clave_passes::{Environment, Order};
use rustc_hash::FxHashMap;

use self::code::CodeCache;
use self::pack::Pack;
use self::questions::{Question, Recorder};
use self::shelf::Shelf;
use crate::emit::machine::code_keys;
use crate::link::{Module, form, needed};
use crate::optimize::{Db, Edited, Surroundings, Version, outputs, run_passes, schedule, stages};
use crate::{Step, Store};

#[derive(Default)]
pub(crate) struct Cache {
    pub code: CodeCache,
    shelf: Shelf,
    packs: RwLock<FxHashMap<Module, Arc<Pack>>>,
}

/// What a result was made from.
#[derive(Clone)]
struct Receipt {
    input: u128,
    questions: Vec<Question>,
    answers: u128,
}

impl Cache {
    /// What the passes make of `version`: from another module, from the store, or by running them.
    pub(crate) fn edit<'db>(&self, db: &'db dyn Db, version: Version<'db>) -> Arc<Edited> {
        let surroundings = Surroundings::of_passes(db, version);
        if !is_kept(db, version) {
            version.note_passes(db);
            return run_passes(db, version, &surroundings, &mut |_, _| {}).into_memo();
        }
        let input = input_fingerprint(db, version);
        let holds = |receipt: &Receipt| {
            receipt.answers == questions::fingerprint(db, &surroundings, &receipt.questions)
        };
        if let Some(edited) = self.find(db, version.stage(db).module(db), input, holds) {
            db.note(Step::Reuse, version.file(db), version.symbol(db));
            return edited;
        }
        version.note_passes(db);
        let recorder = Recorder::new(&surroundings);
        let edited = run_passes(db, version, &recorder, &mut |_, _| {}).into_memo();
        let questions = recorder.into_questions();
        let answers = questions::fingerprint(db, &surroundings, &questions);
        self.shelf.put(Receipt { input, questions, answers }, &edited);
        edited
    }

    fn find(
        &self,
        db: &dyn Db,
        module: Module,
        input: u128,
        holds: impl Fn(&Receipt) -> bool,
    ) -> Option<Arc<Edited>> {
        for (receipt, edited) in self.shelf.candidates(input) {
            if holds(&receipt) {
                return Some(edited);
            }
        }
        let pack = self.pack(module)?;
        let entry = pack.find(input, &db.options().dialects)?;
        if !holds(&entry.receipt) {
            return None;
        }
        let (receipt, edited) = entry.decode().ok()?;
        let edited = Arc::new(edited);
        self.shelf.put(receipt, &edited);
        Some(edited)
    }

    fn pack(&self, module: Module) -> Option<Arc<Pack>> {
        self.packs.read().unwrap_or_else(PoisonError::into_inner).get(&module).cloned()
    }

    fn set_pack(&self, module: Module, pack: Pack) {
        self.packs.write().unwrap_or_else(PoisonError::into_inner).insert(module, Arc::new(pack));
    }

    /// Loads the pack of a module that has no faults, if that has not happened yet.
    pub(crate) fn open(&self, db: &dyn Db, module: Module) {
        if let Some(store) = store(db, module)
            && self.pack(module).is_none()
        {
            self.set_pack(module, Pack::load(store, pack_key(db, module)));
        }
    }

    /// The same for its machine code.
    pub(crate) fn open_code(&self, db: &dyn Db, module: Module) {
        self.code.open(module, db.options().store.as_deref(), || pack_key(db, module));
    }

    /// Stores the results of a module that has been built.
    pub(crate) fn save(&self, db: &dyn Db, module: Module, threads: usize) {
        self.code.save(module, db.options().store.as_deref(), || code_keys(db, module));
        let Some(store) = store(db, module) else { return };
        let Some(pack) = self.pack(module) else { return };
        let mut results = Vec::new();
        for stage in stages(db, module) {
            for &version in &outputs(db, stage).all {
                if version.stage(db) == stage
                    && let Some(edited) = version.edited(db)
                    && is_kept(db, version)
                    && let Some(receipt) =
                        self.shelf.receipt(input_fingerprint(db, version), edited)
                {
                    results.push((receipt, &**edited));
                }
            }
        }
        if let Some(saved) = pack.save(store, pack_key(db, module), &results, threads) {
            self.set_pack(module, saved);
        }
    }

    /// Lets go of what was loaded for a module that is gone.
    pub(crate) fn forget(&self, module: Module) {
        self.code.forget(module);
        self.packs.write().unwrap_or_else(PoisonError::into_inner).remove(&module);
    }
}

fn store(db: &dyn Db, module: Module) -> Option<&dyn Store> {
    if schedule(db, module).is_shared { db.options().store.as_deref() } else { None }
}

/// Whether the result for `version` is worth keeping. Carrying out a plan costs less than checking
/// a receipt, and so does anything that is done to an item with no code.
fn is_kept<'db>(db: &'db dyn Db, version: Version<'db>) -> bool {
    let stage = version.stage(db);
    schedule(db, stage.module(db)).is_shared
        && !matches!(stage.order(db), Order::Planned(_))
        && version.header(db).has_code()
}

/// All that the passes on `version` are given without asking.
#[salsa::tracked(returns(copy))]
fn input_fingerprint<'db>(db: &'db dyn Db, version: Version<'db>) -> u128 {
    let input = version.edited_input(db);
    let surroundings = Surroundings::of_passes(db, version);
    let mut description = Description::default();
    description.add(&version.symbol(db));
    description.plain((
        body_fingerprint(db, input),
        input.adjustment(db),
        input.input(db).is_some(),
    ));
    for (_, pass) in version.passes(db) {
        description.plain(pass);
    }
    description.plain((surroundings.level(), surroundings.writes_llvm()));
    description.plain((surroundings.target().triple(), surroundings.layout().fingerprint()));
    description.fingerprint()
}

#[salsa::tracked(returns(copy))]
fn body_fingerprint<'db>(db: &'db dyn Db, version: Version<'db>) -> u128 {
    match (version.input(db), version.edited(db)) {
        (Some(input), Some(edited)) if edited.change.is_none() => body_fingerprint(db, input),
        _ => version.body(db).fingerprint(),
    }
}

/// Where to look for a module's pack. It has to stay the same under nearly all edits, and to differ
/// between most modules. A module with no name is known by the one exported name with the smallest
/// hash, so a project that moves keeps its cache. A wrong pack only gives misses.
fn pack_key(db: &dyn Db, module: Module) -> u128 {
    let mut description = Description::default();
    if let Some(name) = module.name(db) {
        description.plain(name);
    } else {
        let exported = needed(db, module).iter().filter(|member| member.header(db).is_exported());
        description.plain(exported.map(|member| member.symbol(db).fingerprint()).min());
    }
    let options = module.options(db);
    description.plain((&options.pipeline.passes, options.pipeline.level, options.link));
    description.plain((options.target.map(|target| target.triple()), options.ignore_optnone));
    description.plain(form(db, module).language);
    description.fingerprint()
}
