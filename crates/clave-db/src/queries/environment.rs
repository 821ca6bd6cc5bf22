//! Answers what the verifier, the passes and the printers ask about other items, each through a
//! narrow query.

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;

use clave_ir::{
    Attr, Body, Constant, DataLayout, Declaration, Declarations, Flags, Linkage, Opcode, Stage,
    Symbol, key,
};
use clave_passes::Environment;
use clave_passes::analysis::Summary;
use rustc_hash::FxHashMap;

use super::calls::{Callee, callee_stage, has_one_user};
use super::files::{allows_interposition, layout};
use super::instances::has_open_types;
use super::link::is_resolved;
use super::{Db, Item, Mention, Module, body, header, input_language, resolve, summary};
use crate::Language;

/// One item's view of a module. It remembers the answers, since passes ask the same again and
/// again.
pub(crate) struct Surroundings<'db> {
    db: &'db dyn Db,
    item: Item<'db>,
    module: Module,
    sees_callees: bool,
    /// Whether an LLVM item looks as the MLIR file of `item` declares it, which it equals only once
    /// that is lowered.
    sees_own_declarations: bool,
    layout: OnceCell<DataLayout>,
    declarations: Answers<Symbol, Option<Declaration>>,
    initializers: Answers<Symbol, Option<&'db Constant>>,
    summaries: Answers<Symbol, Option<&'db Summary>>,
}

impl<'db> Surroundings<'db> {
    pub(super) fn new(db: &'db dyn Db, item: Item<'db>, module: Module) -> Self {
        Self {
            db,
            item,
            module,
            sees_callees: false,
            sees_own_declarations: false,
            layout: OnceCell::new(),
            declarations: Answers::default(),
            initializers: Answers::default(),
            summaries: Answers::default(),
        }
    }

    pub(super) fn for_verifier(db: &'db dyn Db, item: Item<'db>, module: Module) -> Self {
        Self {
            sees_own_declarations: item.file(db).language(db) == Language::Mlir,
            ..Self::new(db, item, module)
        }
    }

    /// The view of the passes that lead to `stage`.
    pub(crate) fn for_stage(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> Self {
        Self {
            sees_callees: stage == Stage::Optimized,
            ..Self::new(db, item, item.file(db).module(db))
        }
    }

    fn mention(&self, symbol: Symbol) -> Mention<'db> {
        Mention::new(self.db, self.module, symbol)
    }

    pub(crate) fn item(&self, symbol: Symbol) -> Option<Item<'db>> {
        resolve(self.db, self.mention(symbol))
    }

    fn defined_function(&self, symbol: Symbol) -> Option<Symbol> {
        self.declaration(symbol).filter(Declaration::is_defined_function).and(Some(symbol))
    }

    pub(crate) fn callee_item(&self, symbol: Symbol) -> Option<Callee<'db>> {
        let symbol = self.sees_callees.then(|| self.defined_function(symbol))??;
        callee_stage(self.db, self.item, symbol)
    }
}

impl Declarations for Surroundings<'_> {
    fn layout(&self) -> DataLayout {
        *self.layout.get_or_init(|| layout(self.db, self.item.file(self.db)))
    }

    fn declaration(&self, symbol: Symbol) -> Option<Declaration> {
        let db = self.db;
        let is_llvm = |item: Item<'_>| item.file(db).language(db) == Language::Llvm;
        let own = || declaration(db, Mention::new(db, self.item.file(db).alone(db), symbol));
        self.declarations.get(symbol, || {
            let is_foreign = self.sees_own_declarations && self.item(symbol).is_some_and(is_llvm);
            is_foreign.then(own).flatten().or_else(|| declaration(db, self.mention(symbol)))
        })
    }

    fn dialects(&self) -> &[&'static clave_ir::Dialect] {
        self.db.options().dialects.all()
    }
}

impl Environment for Surroundings<'_> {
    fn current(&self) -> Symbol {
        self.item.symbol(self.db)
    }

    fn initializer(&self, symbol: Symbol) -> Option<&Constant> {
        self.initializers.get(symbol, || initializer(self.db, self.mention(symbol)).as_ref())
    }

    fn source(&self, symbol: Symbol) -> Option<&Body> {
        Some(body(self.db, self.item(self.defined_function(symbol)?)?, Stage::Source))
    }

    fn summary(&self, symbol: Symbol) -> Option<&Summary> {
        self.summaries.get(symbol, || {
            self.callee_item(symbol).map(|Callee { item, stage }| summary(self.db, item, stage))
        })
    }

    fn callee(&self, symbol: Symbol) -> Option<(Stage, &Body)> {
        self.callee_item(symbol).map(|Callee { item, stage }| (stage, body(self.db, item, stage)))
    }

    fn has_one_user(&self, symbol: Symbol) -> bool {
        self.sees_callees && has_one_user(self.db, self.mention(symbol))
    }

    fn is_llvm(&self) -> bool {
        input_language(self.db, self.module) == Language::Llvm
    }

    fn poll(&self) {
        if self.db.settings().canceller.is_cancelled() {
            self.db.cancellation_token().cancel();
            self.db.unwind_if_revision_cancelled();
        }
    }
}

#[salsa::tracked(returns(copy))]
fn declaration<'db>(db: &'db dyn Db, mention: Mention<'db>) -> Option<Declaration> {
    let item = resolve(db, mention)?;
    let mut header = header(db, item);
    let attributes = header.operator.attributes;
    let is_preemptible =
        ![key::LINKAGE, key::DSO_LOCAL, key::VISIBILITY].into_iter().any(|key| attributes.has(key));
    let is_interposed = || {
        is_preemptible
            && header.operator.opcode != Opcode::Alias
            && allows_interposition(db, item.file(db))
    };
    let awaits_linking = || {
        item.file(db).language(db) == Language::Mlir
            && !is_resolved(db, mention.module(db))
            && (clave_decorations::depends_on_target(&header) || has_open_types(db, item))
    };
    // To a pass, a definition that a later linker may replace is as good as a weak one.
    if header.defined && (is_interposed() || awaits_linking()) {
        header.operator =
            header.operator.with_attribute(key::LINKAGE, Attr::text(Linkage::Weak.word()));
    }
    Some(header)
}

#[salsa::tracked]
fn initializer<'db>(db: &'db dyn Db, mention: Mention<'db>) -> Option<Constant> {
    let item = resolve(db, mention)
        .filter(|_| declaration(db, mention).is_some_and(|header| is_fixed_constant(&header)))?;
    super::reading::initializer(db, item).cloned()
}

fn is_fixed_constant(header: &Declaration) -> bool {
    header.operator.opcode == Opcode::Global
        && header.operator.flags.contains(Flags::CONSTANT)
        && !header.linkage().is_replaceable()
        && !header.operator.attributes.has(key::EXTERNALLY_INITIALIZED)
}

struct Answers<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Answers<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Hash + Eq, V: Copy> Answers<K, V> {
    fn get(&self, question: K, ask: impl FnOnce() -> V) -> V {
        *self.0.borrow_mut().entry(question).or_insert_with(ask)
    }
}
