//! Keeps optimized functions from one process to the next.
//!
//! A stage is a pure function of its input body and of the answers to the questions that its passes
//! ask. An entry holds the result, the questions, and a fingerprint of the input and the answers.
//! To use it, a query asks the same questions again, which also gives it the dependencies that the
//! passes would have had.
//!
//! The entries of one module share a [pack](pack::Pack), which is loaded and stored as a whole.

mod entry;
mod pack;
mod questions;

use std::sync::{Arc, PoisonError, RwLock};

use bytes::Bytes;
use clave_ir::Stage;
use clave_passes::Environment;
pub(crate) use questions::{Question, Recorder};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use self::pack::Pack;
use crate::queries::{
    Db, Edited, Item, Module, Surroundings, body, header, input_stage, linked, run_passes, staged,
    summary,
};

/// Somewhere that bytes outlast the process.
///
/// It may forget anything at any time. It must never return other bytes than were saved under the
/// key by this same build of the program, with the same passes and dialects compiled in.
pub trait Store: Send + Sync {
    /// What was saved under `key`.
    fn load(&self, key: u128) -> Option<Bytes>;

    /// Keeps `bytes` under `key`, if it can.
    fn save(&self, key: u128, bytes: &[u8]);
}

/// The pack of each module. Once open, a pack is never replaced, so queries may read it without
/// depending on it.
#[derive(Default)]
pub(crate) struct Packs(RwLock<FxHashMap<Module, Arc<Pack>>>);

impl Packs {
    fn get(&self, module: Module) -> Option<Arc<Pack>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&module).cloned()
    }
}

/// The store, unless the options ask to see passes run.
pub(crate) fn store(db: &dyn Db) -> Option<&dyn Store> {
    let options = db.options();
    options.store.as_deref().filter(|_| !options.verify_each && options.bisect.is_none())
}

/// Loads the pack of a module that has no faults, if that has not happened yet.
pub(crate) fn open(db: &dyn Db, module: Module) {
    let packs = &db.settings().packs;
    if let Some(store) = store(db).filter(|_| packs.get(module).is_none()) {
        let pack = store
            .load(pack_key(db, module))
            .and_then(|bytes| Pack::read(&bytes, &db.options().dialects).ok());
        packs
            .0
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(module, Arc::new(pack.unwrap_or_default()));
    }
}

/// Stores the pack of a module that has no faults, if it has gained anything.
pub(crate) fn save(db: &dyn Db, module: Module) {
    let Some((store, pack)) = store(db).zip(db.settings().packs.get(module)) else { return };
    let linked = linked(db, module);
    if let Some(bytes) = pack.write(|symbol| linked.find(symbol).is_some()) {
        store.save(pack_key(db, module), &bytes);
    }
}

/// Where to look for a module's pack. It has to stay the same under nearly all edits, and to differ
/// between most modules, so it comes from the one exported name with the smallest hash. A wrong
/// pack only gives misses.
fn pack_key(db: &dyn Db, module: Module) -> u128 {
    let is_exported = |&&item: &&Item<'_>| {
        header(db, item).defined && !header(db, item).linkage().is_discardable()
    };
    let names = linked(db, module)
        .items
        .iter()
        .filter(is_exported)
        .map(|item| xxh3_64(item.symbol(db).stem().bytes()));
    let options = db.options();
    let settings = (
        &options.pipeline,
        options.link,
        &options.target,
        options.ignore_optnone,
        module.output_language(db),
    );
    xxh3_128(format!("{:?} {settings:?}", names.min()).as_bytes())
}

fn pack_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Pack> {
    db.settings()
        .packs
        .get(item.file(db).module(db))
        .expect("a module's pack is opened before its passes run")
}

staged! {
    /// The result of a stage, from the cache if it is there.
    pub(crate) fn cached(db, item, stage) -> Arc<Edited> {
        let pack = pack_of(db, item);
        let key = (item.symbol(db), stage);
        let surroundings = Surroundings::for_stage(db, item, stage);
        let input = body_fingerprint(db, item, input_stage(stage))
            ^ u128::from(item.file(db).is_lowered(db))
            ^ u128::from(surroundings.is_llvm()) << 1;
        let answers = |questions: &[Question]| questions::fingerprint(db, &pack, &surroundings, questions);
        if let Some(found) = pack.find(key, input).filter(|found| found.answers == answers(&found.questions))
            && let Ok(edited) = found.decode()
        {
            return Arc::new(edited);
        }
        let edited = run_passes(db, item, stage);
        pack.insert(key, input, answers(&edited.questions), edited);
        Arc::clone(edited)
    }
}

staged! {
    fn body_fingerprint(db, item, stage) -> u128 {
        let body = body(db, item, stage);
        xxh3_128(&pack_of(db, item).encode(|pool, out| pool.numbered_body(out, body)))
    }
}

staged! {
    fn summary_fingerprint(db, item, stage) -> u128 {
        xxh3_128(format!("{:?}", summary(db, item, stage)).as_bytes())
    }
}
