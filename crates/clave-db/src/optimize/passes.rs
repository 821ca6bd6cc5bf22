//! Runs the passes of one stage on one item.

use std::sync::Arc;

use clave_ir::extension::{Templates, Unsettled};
use clave_ir::{
    Attr, Body, Declaration, Diagnostic, Editor, Linkage, Name, Opcode, Operator, Spelling, key,
    name,
};
use clave_passes::{Environment, Order, Pass, Reach};

use super::stages::is_optional;
use super::version::{Adjustment, Making};
use super::{Change, Db, Edited, Stage, Surroundings, Version, schedule};
use crate::link::{Member, Module, form, needed};
use crate::read::{self, Subject};
use crate::{Language, Step};

/// Runs the passes that make `version`, and shows `observe` the editor after each.
pub(crate) fn run_passes<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    environment: &dyn Environment,
    observe: &mut dyn FnMut(&'static Pass, &Editor),
) -> Edited {
    let mut editor = start_edit(db, version);
    for (position, pass) in version.passes(db) {
        db.poll();
        let before = editor.revision();
        (pass.run)(&mut editor, environment);
        if db.options().verify_each && editor.revision() != before {
            let faults = faults_after(db, version, position, &editor.snapshot().0);
            assert!(faults.is_empty(), "`{}` left invalid IR: {}", pass.name(), faults[0].message);
        }
        observe(pass, &editor);
    }
    clave_lower::adopt_made_items(&mut editor, environment);
    let made = editor.take_made_items();
    // Only a body that has been through an edit is numbered as equal programs are.
    if editor.revision() == 0 && version.edited_input(db).input(db).is_some() {
        return Edited { change: None, made };
    }
    let (body, trace) = editor.finish();
    Edited { change: Some(Change { body: Arc::new(body), trace }), made }
}

impl<'db> Version<'db> {
    /// The passes that make this version, each with its position in the pipeline.
    pub(crate) fn passes(self, db: &'db dyn Db) -> Vec<(usize, &'static Pass)> {
        let stage = self.stage(db);
        let Some(run) = stage.run(db) else { return Vec::new() };
        let candidate = Candidate::new(db, stage.module(db), self.edited_input(db));
        let allowed =
            if db.options().bisect.is_some() { bisected_passes(db, self) } else { usize::MAX };
        let is_settled = !is_unsettled(db, self.edited_input(db));
        let mut passes = Vec::with_capacity(run.passes.len());
        for (&pass, position) in run.passes.iter().zip(run.start..) {
            if candidate.takes(pass, position)
                && (is_settled && position < allowed || !is_optional(pass))
            {
                passes.push((position, pass));
            }
        }
        passes
    }

    /// The version that the passes start from, for one that has passes.
    pub(crate) fn edited_input(self, db: &'db dyn Db) -> Self {
        self.input(db).expect("only a version with an input has passes")
    }

    /// What happens to its root before any pass runs on it.
    pub(crate) fn adjustment(self, db: &'db dyn Db) -> Adjustment {
        match self.making(db) {
            Making::Linked(adjustment) => adjustment,
            Making::Made(_) | Making::Edited(_) => Adjustment::default(),
        }
    }

    /// Tells the current request that its passes really run.
    pub(crate) fn note_passes(self, db: &'db dyn Db) {
        let stage = self.stage(db);
        let earlier = &schedule(db, stage.module(db)).runs[..stage.index(db)];
        let step = match stage.order(db) {
            Order::Any if earlier.iter().any(|run| run.order == Order::BottomUp) => Step::Optimize,
            Order::Any => Step::Simplify,
            Order::Planned(_) => Step::Rewrite,
            Order::BottomUp => Step::Optimize,
        };
        db.note(step, self.file(db), self.symbol(db));
    }
}

fn start_edit<'db>(db: &'db dyn Db, version: Version<'db>) -> Editor {
    let input = version.edited_input(db);
    let body = input.body(db).clone();
    let Making::Linked(adjustment) = input.making(db) else { return Editor::new(body) };
    let mut editor = if body.block_count() > 0 {
        let dominators = read::dominators(db, input.stock(db).member.item(db));
        Editor::with_dominators(body, Arc::clone(dominators))
    } else {
        Editor::new(body)
    };
    if adjustment != Adjustment::default() {
        let root = editor.root();
        editor.set_operator(root, adjusted(*editor.operator(root), adjustment));
    }
    editor
}

pub(super) fn has_optnone(root: &Operator) -> bool {
    root.attributes.of_function().has(name!("optnone"))
}

pub(super) fn adjusted(mut root: Operator, adjustment: Adjustment) -> Operator {
    if adjustment.drops_optnone {
        // `optnone` requires `noinline`, so a front end's `noinline` says nothing beside it.
        let attributes = root.attributes.of_function();
        let attributes = attributes.without(name!("optnone")).without(name!("noinline"));
        root = root.with_attribute(key::FUNCTION_ATTRIBUTES, attributes);
    }
    if adjustment.internalizes {
        let outward = [key::VISIBILITY, key::DSO_LOCAL, key::COMDAT, name!("$dll_storage")];
        root.attributes = root.attributes.filter(|key, _| !outward.contains(&key));
        root = root.with_attribute(key::LINKAGE, Attr::text(Linkage::Internal.word()));
    }
    root
}

/// Whether `stage`, which has no plan, does anything to `input`.
pub(super) fn has_passes<'db>(db: &'db dyn Db, stage: Stage<'db>, input: Version<'db>) -> bool {
    let Some(run) = stage.run(db) else { return false };
    let candidate = Candidate::new(db, stage.module(db), input);
    let mut passes = run.passes.iter().zip(run.start..);
    passes.any(|(pass, position)| candidate.takes(pass, position))
        || input.adjustment(db).internalizes
}

/// Whether `optnone` keeps some pass away from an item with this header.
pub(crate) fn is_skipped(db: &dyn Db, module: Module, header: &Declaration) -> bool {
    let options = module.options(db);
    header.defined
        && has_optnone(&header.operator)
        && !options.ignore_optnone
        && options.pipeline.passes.iter().any(|pass| is_optional(pass))
}

/// What decides whether a pass runs on an item.
struct Candidate<'db> {
    header: Declaration,
    /// Whether it is MLIR and no template. How a template is lowered depends on its arguments, so
    /// only its specializations are.
    can_be_lowered: bool,
    anchors: &'db [Option<Name>],
}

impl<'db> Candidate<'db> {
    fn new(db: &'db dyn Db, module: Module, input: Version<'db>) -> Self {
        let header = input.header(db);
        let mut dialects = db.options().dialects.interfaces::<Templates>();
        let can_be_lowered = input.file(db).language(db) == Language::Mlir
            && !dialects.any(|templates| (templates.is_template)(&header.operator));
        Self { header, can_be_lowered, anchors: &schedule(db, module).anchors }
    }

    fn takes(&self, pass: &Pass, position: usize) -> bool {
        let is_in_reach = match pass.reach {
            Reach::Module(_) => return true,
            Reach::Item => self.can_be_lowered,
            Reach::Mandatory => self.header.has_code(),
            Reach::Function | Reach::BottomUp => {
                self.header.has_code() && !has_optnone(&self.header.operator)
            }
        };
        is_in_reach && self.anchors[position].is_none_or(|anchor| anchor == self.root_name())
    }

    fn root_name(&self) -> Name {
        match self.header.operator {
            Operator { opcode: Opcode::Function, spelling: Spelling::Llvm, .. } => {
                name!("llvm.func")
            }
            Operator { opcode, .. } => opcode.name(),
        }
    }
}

/// Whether the meaning of `version` still depends on how it will be specialized.
pub(super) fn is_unsettled<'db>(db: &'db dyn Db, version: Version<'db>) -> bool {
    version.file(db).language(db) == Language::Mlir
        && !form(db, version.stage(db).module(db)).is_resolved
        && has_open_types(db, version)
}

#[salsa::tracked(returns(copy))]
fn has_open_types<'db>(db: &'db dyn Db, version: Version<'db>) -> bool {
    let body = version.stock(db).member.body(db);
    db.options().dialects.interfaces().any(|Unsettled(is_unsettled)| is_unsettled(body))
}

/// What is wrong with `body`, which the pass at `position` has left.
fn faults_after<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    position: usize,
    body: &Body,
) -> Vec<Diagnostic> {
    let module = version.stage(db).module(db);
    let file = version.file(db);
    let language = match schedule(db, module).lowering {
        _ if file.language(db) == Language::Llvm => Some(Language::Llvm),
        None => Some(Language::Mlir),
        Some(lowering) if position >= lowering && form(db, module).is_lowered => {
            // The output is refused for what is left, with a better message.
            if clave_ir::lower::refusal(body).is_some() { None } else { Some(Language::Llvm) }
        }
        // A body on its way from one format to the other keeps the rules of neither.
        Some(_) => None,
    };
    let declarations = &Surroundings::of_verifier(db, version);
    let subject = Subject { db, file, symbol: version.symbol(db), body, model: None, declarations };
    let mut faults = subject.faults(language);
    // A pass may use an item that it makes, or call an intrinsic or the C library.
    faults.retain(|fault| fault.code != "clave::undefined");
    faults
}

/// How many of the pipeline's passes an item gets under [`Options::bisect`](crate::Options).
#[salsa::tracked(returns(copy))]
fn bisected_passes<'db>(db: &'db dyn Db, version: Version<'db>) -> usize {
    let module = version.stage(db).module(db);
    let member = version.stock(db).member;
    let steps = db.options().bisect.unwrap_or(usize::MAX);
    let earlier = bisected_functions(db, module).iter().take_while(|&&other| other != member);
    steps.saturating_sub(earlier.count() * all_passes(db, module).len())
}

#[salsa::tracked]
fn bisected_functions(db: &dyn Db, module: Module) -> Vec<Member<'_>> {
    needed(db, module).iter().copied().filter(|member| member.header(db).has_code()).collect()
}

fn all_passes(db: &dyn Db, module: Module) -> Vec<&'static Pass> {
    schedule(db, module).runs.iter().flat_map(|run| &run.passes).copied().collect()
}

/// The last step that bisection lets run in a module.
pub(crate) struct BisectedStep<'db> {
    pub member: Member<'db>,
    pub pass: &'static Pass,
    /// The number of all steps.
    pub total: usize,
}

pub(crate) fn bisected_step(db: &dyn Db, module: Module) -> Option<BisectedStep<'_>> {
    let steps = db.options().bisect?;
    let functions = bisected_functions(db, module);
    let passes = all_passes(db, module);
    let total = functions.len() * passes.len();
    let step = steps.min(total).checked_sub(1)?;
    let member = functions[step / passes.len()];
    Some(BisectedStep { member, pass: passes[step % passes.len()], total })
}
