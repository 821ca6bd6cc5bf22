//! Answers what the passes and the printers ask about other items, each through a narrow query.

use std::cell::OnceCell;

use clave_ir::{
    Attr, Body, Constant, DataLayout, Declaration, Declarations, Dialect, Flags, Linkage, Opcode,
    Symbol, Target, key,
};
use clave_passes::analysis::Summary;
use clave_passes::{Environment, Level, Note, Order};

use super::calls::{Callee, callee, has_one_user};
use super::passes::is_unsettled;
use super::plans::decision;
use super::rosters::input_of;
use super::{Db, Stage, StageSymbol, Version, inputs, schedule, summary};
use crate::Language;
use crate::answers::Answers;
use crate::link::{self, form};
use crate::read::{self, FileDeclarations, Machine};

/// One item's view of the inputs of a stage. It remembers the answers, since passes ask the same
/// again and again.
pub(crate) struct Surroundings<'db> {
    db: &'db dyn Db,
    version: Version<'db>,
    stage: Stage<'db>,
    /// Which of the stage's callees and decisions are seen. Only its own passes see any.
    order: Order,
    /// What an MLIR file declares for the module's LLVM items, which equals their own headers only
    /// once it is lowered.
    own_declarations: Option<FileDeclarations<'db>>,
    machine: OnceCell<Machine>,
    writes_llvm: OnceCell<bool>,
    declarations: Answers<Option<Declaration>>,
    initializers: Answers<Option<&'db Constant>>,
    summaries: Answers<Option<&'db Summary>>,
}

impl<'db> Surroundings<'db> {
    /// The headers and initializers that `version` sees at `stage`.
    pub(crate) fn at(db: &'db dyn Db, version: Version<'db>, stage: Stage<'db>) -> Self {
        Self {
            db,
            version,
            stage,
            order: Order::Any,
            own_declarations: None,
            machine: OnceCell::new(),
            writes_llvm: OnceCell::new(),
            declarations: Answers::default(),
            initializers: Answers::default(),
            summaries: Answers::default(),
        }
    }

    /// The same, at its own stage.
    pub(crate) fn new(db: &'db dyn Db, version: Version<'db>) -> Self {
        Self::at(db, version, version.stage(db))
    }

    /// The view of the passes that make `version`.
    pub(crate) fn of_passes(db: &'db dyn Db, version: Version<'db>) -> Self {
        Self { order: version.stage(db).order(db), ..Self::new(db, version) }
    }

    pub(super) fn of_verifier(db: &'db dyn Db, version: Version<'db>) -> Self {
        let file = version.file(db);
        let mut surroundings = Self::new(db, version);
        if file.language(db) == Language::Mlir {
            surroundings.own_declarations = Some(FileDeclarations::new(db, file));
        }
        surroundings
    }

    fn symbol(&self, symbol: Symbol) -> StageSymbol<'db> {
        StageSymbol::new(self.db, self.stage, symbol)
    }

    /// The version of `symbol` that the stage starts from.
    pub(crate) fn input(&self, symbol: Symbol) -> Option<Version<'db>> {
        input_of(self.db, self.symbol(symbol))
    }

    fn is_defined_function(&self, symbol: Symbol) -> bool {
        self.declaration(symbol).is_some_and(|header| header.is_defined_function())
    }

    /// The version behind [`Environment::callee`].
    pub(crate) fn callee_version(&self, symbol: Symbol) -> Option<Callee<'db>> {
        if self.order != Order::BottomUp || !self.is_defined_function(symbol) {
            return None;
        }
        callee(self.db, self.version, symbol)
    }

    fn machine(&self) -> Machine {
        let Self { db, version, stage, .. } = *self;
        *self.machine.get_or_init(|| machine(db, version, stage))
    }
}

impl Declarations for Surroundings<'_> {
    fn layout(&self) -> DataLayout {
        self.machine().layout()
    }

    fn target(&self) -> Target {
        self.machine().target()
    }

    fn declaration(&self, symbol: Symbol) -> Option<Declaration> {
        let db = self.db;
        if let Some(own) = &self.own_declarations
            && self.input(symbol).is_some_and(|input| input.file(db).language(db) == Language::Llvm)
            && let Some(declared) = own.declaration(symbol)
        {
            return Some(declared);
        }
        self.declarations.get(symbol, || declaration(db, self.symbol(symbol)))
    }

    fn dialects(&self) -> &[&'static Dialect] {
        self.db.options().dialects.all()
    }
}

impl Environment for Surroundings<'_> {
    fn current(&self) -> Symbol {
        self.version.symbol(self.db)
    }

    fn level(&self) -> Level {
        schedule(self.db, self.stage.module(self.db)).level.unwrap_or_default()
    }

    fn initializer(&self, symbol: Symbol) -> Option<&Constant> {
        self.initializers.get(symbol, || initializer(self.db, self.symbol(symbol)).as_ref())
    }

    fn source(&self, symbol: Symbol) -> Option<&Body> {
        if !self.is_defined_function(symbol) {
            return None;
        }
        Some(self.input(symbol)?.body(self.db))
    }

    fn summary(&self, symbol: Symbol) -> Option<&Summary> {
        self.summaries.get(symbol, || Some(summary(self.db, self.callee_version(symbol)?.version)))
    }

    fn callee(&self, symbol: Symbol) -> Option<(clave_ir::Stage, &Body)> {
        let Callee { version, stage } = self.callee_version(symbol)?;
        Some((stage, version.body(self.db)))
    }

    fn has_one_user(&self, symbol: Symbol) -> bool {
        self.order == Order::BottomUp && has_one_user(self.db, self.symbol(symbol))
    }

    fn decision(&self, symbol: Symbol) -> Option<&Note> {
        match self.order {
            Order::Planned(_) => decision(self.db, self.symbol(symbol)).as_ref(),
            Order::Any | Order::BottomUp => None,
        }
    }

    fn writes_llvm(&self) -> bool {
        let Self { db, version, stage, .. } = *self;
        *self.writes_llvm.get_or_init(|| {
            let module = stage.module(db);
            let start = stage.run(db).map_or(usize::MAX, |run| run.start);
            let is_lowered = schedule(db, module).lowering.is_some_and(|lowering| lowering < start);
            form(db, module).language == Language::Llvm
                && (is_lowered || version.file(db).language(db) == Language::Llvm)
        })
    }

    fn poll(&self) {
        self.db.poll();
    }
}

fn machine<'db>(db: &'db dyn Db, version: Version<'db>, stage: Stage<'db>) -> Machine {
    link::machine(db, stage.module(db), version.file(db))
}

#[salsa::tracked(returns(copy))]
fn declaration<'db>(db: &'db dyn Db, symbol: StageSymbol<'db>) -> Option<Declaration> {
    let version = inputs(db, symbol.stage(db)).find(symbol.symbol(db))?;
    let mut header = version.header(db);
    // To a pass, a definition that a later linker may replace is as good as a weak one.
    if header.defined && may_be_replaced(db, version, &header) {
        let weak = Attr::text(Linkage::Weak.word());
        header.operator = header.operator.with_attribute(key::LINKAGE, weak);
    }
    Some(header)
}

fn may_be_replaced<'db>(db: &'db dyn Db, version: Version<'db>, header: &Declaration) -> bool {
    let module = version.stage(db).module(db);
    let file = version.file(db);
    let symbol = version.symbol(db);
    if symbol.tag() == 0 && module.boundary(db).replaceable.contains(&symbol.stem()) {
        return true;
    }
    if symbol.tag() == 0 && header.is_function() && file.is_replaced_live(db) {
        return !header.has(clave_ir::name!("alwaysinline"));
    }
    if file.language(db) == Language::Mlir && !form(db, module).is_resolved {
        // Another file may bring a definition for the target. A list of passes that the user has
        // named does what it does in `mlir-opt`, which knows of no such thing.
        let is_default = header.is_function()
            && !header.linkage().is_local()
            && schedule(db, module).level.is_some();
        return is_default
            || clave_decorations::depends_on_target(header)
            || is_unsettled(db, version);
    }
    let binds_locally = [key::LINKAGE, key::DSO_LOCAL, key::VISIBILITY]
        .into_iter()
        .any(|key| header.operator.attributes.has(key));
    !binds_locally
        && header.operator.opcode != Opcode::Alias
        && read::allows_interposition(db, file)
}

#[salsa::tracked]
fn initializer<'db>(db: &'db dyn Db, symbol: StageSymbol<'db>) -> Option<Constant> {
    let header = declaration(db, symbol)?;
    let is_fixed = header.operator.opcode == Opcode::Global
        && header.operator.flags.contains(Flags::CONSTANT)
        && !header.linkage().is_replaceable()
        && !header.operator.attributes.has(key::EXTERNALLY_INITIALIZED);
    if !is_fixed {
        return None;
    }
    let version = inputs(db, symbol.stage(db)).find(symbol.symbol(db))?;
    read::initializer(version.body(db)).cloned()
}
