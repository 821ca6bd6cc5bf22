//! What passes ask about the rest of the module, and a fingerprint of the answers.

use std::cell::RefCell;

use clave_bytecode::wire::Writer;
use clave_ir::{Body, Constant, DataLayout, Declaration, Declarations, Stage, Symbol};
use clave_passes::Environment;
use clave_passes::analysis::Summary;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_128;

use super::pack::Pack;
use super::{body_fingerprint, summary_fingerprint};
use crate::queries::{Db, Surroundings};

/// One call of an [`Environment`].
pub(crate) type Question = (Topic, Symbol);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    Declaration,
    Initializer,
    Source,
    Summary,
    Callee,
    HasOneUser,
}

impl Topic {
    pub(super) const ALL: [Self; 6] = [
        Self::Declaration,
        Self::Initializer,
        Self::Source,
        Self::Summary,
        Self::Callee,
        Self::HasOneUser,
    ];
}

/// An environment that notes what it is asked.
pub(crate) struct Recorder<'a> {
    inner: &'a dyn Environment,
    asked: RefCell<IndexSet<Question, FxBuildHasher>>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(inner: &'a dyn Environment) -> Self {
        Self { inner, asked: RefCell::default() }
    }

    pub(crate) fn into_questions(self) -> Vec<Question> {
        self.asked.into_inner().into_iter().collect()
    }

    fn note(&self, topic: Topic, symbol: Symbol) -> &'a dyn Environment {
        self.asked.borrow_mut().insert((topic, symbol));
        self.inner
    }
}

impl Declarations for Recorder<'_> {
    fn layout(&self) -> DataLayout {
        self.inner.layout()
    }

    fn declaration(&self, symbol: Symbol) -> Option<Declaration> {
        self.note(Topic::Declaration, symbol).declaration(symbol)
    }

    fn dialects(&self) -> &[&'static clave_ir::Dialect] {
        self.inner.dialects()
    }
}

impl Environment for Recorder<'_> {
    fn current(&self) -> Symbol {
        self.inner.current()
    }

    fn initializer(&self, symbol: Symbol) -> Option<&Constant> {
        self.note(Topic::Initializer, symbol).initializer(symbol)
    }

    fn source(&self, symbol: Symbol) -> Option<&Body> {
        self.note(Topic::Source, symbol).source(symbol)
    }

    fn summary(&self, symbol: Symbol) -> Option<&Summary> {
        self.note(Topic::Summary, symbol).summary(symbol)
    }

    fn callee(&self, symbol: Symbol) -> Option<(Stage, &Body)> {
        self.note(Topic::Callee, symbol).callee(symbol)
    }

    fn has_one_user(&self, symbol: Symbol) -> bool {
        self.note(Topic::HasOneUser, symbol).has_one_user(symbol)
    }

    fn is_llvm(&self) -> bool {
        self.inner.is_llvm()
    }

    fn poll(&self) {
        self.inner.poll();
    }
}

/// A fingerprint of the data layout and of today's answers to `questions`.
pub(super) fn fingerprint<'db>(
    db: &'db dyn Db,
    pack: &Pack,
    asked: &Surroundings<'db>,
    questions: &[Question],
) -> u128 {
    let mut answers = Writer::default();
    answers.number(asked.layout().fingerprint());
    for &(topic, symbol) in questions {
        let of_item = |fingerprint: &u128, stage: Stage| {
            [&fingerprint.to_le_bytes()[..], &[stage as u8]].concat()
        };
        let source = || {
            asked
                .item(symbol)
                .map(|item| of_item(body_fingerprint(db, item, Stage::Source), Stage::Source))
        };
        let callee = || asked.callee_item(symbol);
        let answer = match topic {
            Topic::Declaration => asked.declaration(symbol).map(|header| {
                pack.encode(|pool, out| {
                    pool.operator(out, header.operator);
                    pool.dictionary(out, header.decorations);
                    out.number(header.defined);
                })
            }),
            Topic::Initializer => asked.initializer(symbol).and_then(|_| source()),
            Topic::Source => asked.source(symbol).and_then(|_| source()),
            Topic::Summary => callee().map(|callee| {
                of_item(summary_fingerprint(db, callee.item, callee.stage), callee.stage)
            }),
            Topic::Callee => callee().map(|callee| {
                of_item(body_fingerprint(db, callee.item, callee.stage), callee.stage)
            }),
            Topic::HasOneUser => asked.has_one_user(symbol).then(|| vec![1]),
        };
        answers.string(&answer.unwrap_or_default());
    }
    xxh3_128(&answers.bytes)
}
