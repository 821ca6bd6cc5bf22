//! The stages that a module goes through.

use clave_ir::{Name, Symbol};
use clave_passes::{Level, Order, Pass, Reach, Run, table};

use super::Db;
use crate::link::{Module, form};
use crate::read::tables;

/// One run of a module's passes. The stage after the last one has no passes, and stands for the
/// output.
#[salsa::interned(revisions = usize::MAX)]
pub(crate) struct Stage<'db> {
    #[returns(copy)]
    pub module: Module,
    #[returns(copy)]
    pub index: usize,
}

/// A symbol as the passes of a stage see it, whether or not anything defines it.
#[salsa::interned(revisions = usize::MAX)]
pub(crate) struct StageSymbol<'db> {
    #[returns(copy)]
    pub stage: Stage<'db>,
    #[returns(copy)]
    pub symbol: Symbol,
}

/// A module's pipeline, with what the module itself calls for.
#[derive(PartialEq)]
pub(crate) struct Schedule {
    pub runs: Vec<Run>,
    pub level: Option<Level>,
    /// The [anchor](clave_passes::Anchor) of each pass, by its position.
    pub anchors: Vec<Option<Name>>,
    /// The position of the pass that ends the lowering of MLIR to LLVM's operations.
    pub lowering: Option<usize>,
    /// Whether work on the module is shared with other modules and processes.
    pub is_shared: bool,
}

#[salsa::tracked]
pub(crate) fn schedule(db: &dyn Db, module: Module) -> Schedule {
    let options = module.options(db);
    let mut pipeline = clave_lower::settled(options.pipeline.clone());
    if form(db, module).is_lowered {
        pipeline = clave_lower::with_lowering(&pipeline);
    }
    if options.link && !pipeline.drops_unused_items() {
        pipeline.passes.push(&table::GLOBAL_DCE);
    }
    // A function that stood for its equals could not be replaced alone.
    if module.files(db).iter().any(|file| file.is_replaced_live(db)) {
        pipeline.passes.retain(|&pass| pass != &table::MERGE_FUNCTIONS);
    }
    let mut runs = pipeline.runs();
    // Symbols become internal in the first stage, so that one must not wait for others.
    if options.link && runs[0].order != Order::Any {
        runs.insert(0, Run { start: 0, passes: Vec::new(), order: Order::Any });
    }
    // The items of nested modules are checked against each other as they enter a stage.
    if form(db, module).is_lowered && has_nested_module(db, module) {
        runs.push(Run { start: pipeline.passes.len(), passes: Vec::new(), order: Order::Any });
    }
    let lowering = clave_lower::end_of_lowering(&pipeline);
    let anchors = (0..pipeline.passes.len()).map(|position| pipeline.anchor_at(position)).collect();
    let settings = db.options();
    let watches_passes = settings.verify_each || settings.bisect.is_some();
    let is_shared = !watches_passes && (settings.store.is_some() || module.name(db).is_some());
    Schedule { runs, level: pipeline.level, anchors, lowering, is_shared }
}

fn has_nested_module(db: &dyn Db, module: Module) -> bool {
    let files = module.files(db).iter();
    let mut described = files.filter_map(|&file| tables(db, file).tables.described());
    described.any(|file| file.has_nested_module())
}

/// The stages of `module` that have passes, in order.
pub(crate) fn stages(db: &dyn Db, module: Module) -> impl Iterator<Item = Stage<'_>> {
    (0..schedule(db, module).runs.len()).map(move |index| Stage::new(db, module, index))
}

impl<'db> Stage<'db> {
    /// The stage that stands for the output of `module`.
    pub(crate) fn end(db: &'db dyn Db, module: Module) -> Self {
        Self::new(db, module, schedule(db, module).runs.len())
    }

    pub(crate) fn previous(self, db: &'db dyn Db) -> Option<Self> {
        Some(Self::new(db, self.module(db), self.index(db).checked_sub(1)?))
    }

    pub(crate) fn run(self, db: &'db dyn Db) -> Option<&'db Run> {
        schedule(db, self.module(db)).runs.get(self.index(db))
    }

    pub(crate) fn order(self, db: &'db dyn Db) -> Order {
        self.run(db).map_or(Order::Any, |run| run.order)
    }

    /// Whether other items may know an item by another header after this stage than before.
    pub(crate) fn rewrites_headers(self, db: &'db dyn Db) -> bool {
        matches!(self.order(db), Order::Planned(planner) if planner.facts.is_some())
    }

    pub(crate) fn is_last(self, db: &'db dyn Db) -> bool {
        self.index(db) + 1 == schedule(db, self.module(db)).runs.len()
    }
}

/// Whether bisecting may leave `pass` out for some items and not for others.
pub(super) fn is_optional(pass: &Pass) -> bool {
    matches!(pass.reach, Reach::Function | Reach::BottomUp)
}
