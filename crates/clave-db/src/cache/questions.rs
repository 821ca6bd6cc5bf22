//! What passes ask about the rest of the module, and a fingerprint of the answers.

use std::cell::RefCell;

use clave_ir::{
    Body, Constant, DataLayout, Declaration, Declarations, Description, Dialect, Stage, Symbol,
    Target,
};
use clave_passes::analysis::Summary;
use clave_passes::{Environment, Level, Note};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::body_fingerprint;
use crate::optimize::{Db, Surroundings};

/// One call of an [`Environment`].
pub(super) type Question = (Topic, Symbol);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Topic {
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
pub(super) struct Recorder<'a> {
    inner: &'a dyn Environment,
    asked: RefCell<IndexSet<Question, FxBuildHasher>>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(inner: &'a dyn Environment) -> Self {
        Self { inner, asked: RefCell::default() }
    }

    pub(super) fn into_questions(self) -> Vec<Question> {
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

    fn target(&self) -> Target {
        self.inner.target()
    }

    fn declaration(&self, symbol: Symbol) -> Option<Declaration> {
        self.note(Topic::Declaration, symbol).declaration(symbol)
    }

    fn dialects(&self) -> &[&'static Dialect] {
        self.inner.dialects()
    }
}

impl Environment for Recorder<'_> {
    fn current(&self) -> Symbol {
        self.inner.current()
    }

    fn level(&self) -> Level {
        self.inner.level()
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

    fn decision(&self, _: Symbol) -> Option<&Note> {
        // The results of planned stages are not kept, and no other stage has a decision.
        None
    }

    fn writes_llvm(&self) -> bool {
        self.inner.writes_llvm()
    }

    fn poll(&self) {
        self.inner.poll();
    }
}

/// A fingerprint of today's answers to `questions`.
pub(super) fn fingerprint<'db>(
    db: &'db dyn Db,
    asked: &Surroundings<'db>,
    questions: &[Question],
) -> u128 {
    let mut answers = Description::default();
    for &(topic, symbol) in questions {
        let input = || asked.input(symbol).map(|version| body_fingerprint(db, version));
        match topic {
            Topic::Declaration => answers.add(&asked.declaration(symbol)),
            Topic::Initializer => answers.plain(asked.initializer(symbol).and_then(|_| input())),
            Topic::Source => answers.plain(asked.source(symbol).and_then(|_| input())),
            Topic::Summary => answers.plain(asked.summary(symbol)),
            Topic::Callee => {
                let callee = asked.callee_version(symbol);
                answers.plain(callee.map(|it| (it.stage, body_fingerprint(db, it.version))))
            }
            Topic::HasOneUser => answers.plain(asked.has_one_user(symbol)),
        };
    }
    answers.fingerprint()
}
