//! Runs the passes. Each stage is memoized as a whole, and a body that comes out equal stops the
//! stages after it.

use std::sync::Arc;

use clave_ir::{Body, Editor, Stage, Trace, name};
use clave_passes::analysis::Summary;
use clave_passes::{Environment, Pass, Reach};

use super::environment::Surroundings;
use super::instances::has_open_types;
use super::reading::{source_body, without_optnone};
use super::verification::faults_after_passes;
use super::{Db, Item, Mention, dominators, fitted, header, linked, parsed, resolve};
use crate::cache::{self, Question, Recorder};
use crate::{Language, Record};

/// The body of `item` after `stage`. Only a module with no faults may be asked for more than its
/// source.
pub(crate) fn body<'db>(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> &'db Body {
    match last_stage(db, item, stage) {
        Stage::Source => source_body(db, item),
        Stage::Simplified => simplified_body(db, item),
        Stage::Optimized => optimized_body(db, item),
    }
}

/// Shows `read` the body of `item` after all passes, with its [origins]. It spares a printer the
/// memo of the body alone, and even that of the stage where nothing else will ask for it.
pub(super) fn with_result<'db, R>(
    db: &'db dyn Db,
    item: Item<'db>,
    read: impl FnOnce(&Body, Option<&Trace>) -> R,
) -> R {
    let options = db.options();
    match last_stage(db, item, Stage::Optimized) {
        Stage::Source => read(&parsed(db, item).body, None),
        Stage::Simplified
            if options.builds_once
                && options.record == Record::Nothing
                && !options.needs_call_graph() =>
        {
            let edited = run_stage(db, item, Stage::Simplified, &mut |_, _| {});
            read(&edited.body, Some(&edited.trace))
        }
        stage => read(&edited(db, item, stage).body, origins(db, item, stage)),
    }
}

/// Leads from that body to the source maps, unless it is the source.
pub(crate) fn origins<'db>(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> Option<&'db Trace> {
    match last_stage(db, item, stage) {
        Stage::Source => None,
        Stage::Simplified => Some(&edited(db, item, Stage::Simplified).trace),
        Stage::Optimized => Some(optimized_origins(db, item)),
    }
}

staged! {
    pub(crate) fn summary(db, item, stage) -> Summary {
        let inlined = match last_stage(db, item, stage) {
            Stage::Source => &[][..],
            stage => &edited(db, item, stage).trace.frames,
        };
        Summary::of(body(db, item, stage), inlined, &Surroundings::for_stage(db, item, stage))
    }
}

/// Whether any pass that leads to `stage` applies to `item`.
pub(crate) fn has_passes<'db>(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> bool {
    let passes = item.file(db).pipeline(db).stage(stage);
    !passes.is_empty() && passes.iter().any(applies_to(db, item))
}

/// Whether `optnone` keeps some pass away from `item`.
pub(crate) fn is_skipped<'db>(db: &'db dyn Db, item: Item<'db>) -> bool {
    let header = header(db, item);
    header.defined
        && header.has(name!("optnone"))
        && !db.options().pipeline.passes.iter().all(applies_to(db, item))
}

fn applies_to<'db>(db: &'db dyn Db, item: Item<'db>) -> impl Fn(&&'static Pass) -> bool {
    let header = header(db, item);
    let has_code = header.has_code();
    let wanted = has_code && !header.has(name!("optnone"));
    move |pass| match pass.reach {
        // How a generic is lowered depends on its arguments, so only its specializations are.
        Reach::Item => clave_generics::Definition::of(&header.operator).is_none(),
        Reach::Mandatory => has_code,
        Reach::Function | Reach::BottomUp | Reach::Module => wanted,
    }
}

/// The last stage, up to `stage`, in which anything happens to `item`.
fn last_stage<'db>(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> Stage {
    let stages = [Stage::Optimized, Stage::Simplified].into_iter();
    stages
        .filter(|&later| later <= stage)
        .find(|&stage| has_passes(db, item, stage))
        .unwrap_or(Stage::Source)
}

#[derive(PartialEq)]
pub(crate) struct Edited {
    pub body: Arc<Body>,
    pub trace: Trace,
    /// What the passes asked, if there is a cache that needs to know.
    pub questions: Vec<Question>,
}

impl Edited {
    fn into_memo(self) -> Arc<Self> {
        Arc::new(Self {
            body: Arc::new(fitted(Arc::unwrap_or_clone(self.body))),
            trace: fitted(self.trace),
            ..self
        })
    }
}

fn edited<'db>(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> &'db Edited {
    if cache::store(db).is_some() {
        cache::cached(db, item, stage)
    } else {
        run_passes(db, item, stage)
    }
}

pub(crate) fn run_passes<'db>(db: &'db dyn Db, item: Item<'db>, stage: Stage) -> &'db Arc<Edited> {
    if stage == Stage::Optimized { optimized(db, item) } else { simplified(db, item) }
}

/// The stage that the passes leading to `stage` start from.
pub(crate) fn input_stage(stage: Stage) -> Stage {
    if stage == Stage::Optimized { Stage::Simplified } else { Stage::Source }
}

#[salsa::tracked]
fn simplified<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Edited> {
    run_stage(db, item, Stage::Simplified, &mut |_, _| {}).into_memo()
}

#[salsa::tracked(returns(deref))]
fn simplified_body<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Body> {
    Arc::clone(&edited(db, item, Stage::Simplified).body)
}

#[salsa::tracked]
fn optimized<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Edited> {
    run_stage(db, item, Stage::Optimized, &mut |_, _| {}).into_memo()
}

#[salsa::tracked(returns(deref))]
fn optimized_body<'db>(db: &'db dyn Db, item: Item<'db>) -> Arc<Body> {
    Arc::clone(&edited(db, item, Stage::Optimized).body)
}

#[salsa::tracked]
fn optimized_origins<'db>(db: &'db dyn Db, item: Item<'db>) -> Trace {
    continue_trace(db, item, &edited(db, item, Stage::Optimized).trace)
}

/// Continues the trace of the passes that lead to [`Stage::Optimized`] back to the source maps.
pub(crate) fn continue_trace<'db>(db: &'db dyn Db, item: Item<'db>, trace: &Trace) -> Trace {
    let module = item.file(db).module(db);
    trace.after(origins(db, item, Stage::Simplified), |frame| {
        origins(db, resolve(db, Mention::new(db, module, frame.callee))?, frame.stage)
    })
}

/// Runs the passes that lead to `stage`, and shows `observe` the editor after each.
pub(crate) fn run_stage<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    stage: Stage,
    observe: &mut dyn FnMut(&'static Pass, &Editor),
) -> Edited {
    let mut editor = start_edit(db, item, input_stage(stage));
    let pipeline = item.file(db).pipeline(db);
    let surroundings = Surroundings::for_stage(db, item, stage);
    let earlier =
        if stage == Stage::Optimized { pipeline.stage(Stage::Simplified).len() } else { 0 };
    let allowed = db.options().bisect.map_or(usize::MAX, |_| bisected_passes(db, item));
    let allowed = if item.file(db).language(db) == Language::Mlir && has_open_types(db, item) {
        0
    } else {
        allowed
    };
    let applies = applies_to(db, item);
    let recorder = Recorder::new(&surroundings);
    let environment: &dyn Environment =
        if cache::store(db).is_some() { &recorder } else { &surroundings };
    for (pass, position) in pipeline.stage(stage).iter().zip(earlier..) {
        if applies(pass)
            && (position < allowed || matches!(pass.reach, Reach::Item | Reach::Mandatory))
        {
            surroundings.poll();
            let before = editor.revision();
            (pass.run)(&mut editor, environment);
            if db.options().verify_each && editor.revision() != before {
                let faults = faults_after_passes(db, item, &editor.snapshot().0);
                assert!(
                    faults.is_empty(),
                    "`{}` left invalid IR: {}",
                    pass.name(),
                    faults[0].message
                );
            }
            observe(pass, &editor);
        }
    }
    let (body, trace) = editor.finish();
    Edited { body: Arc::new(body), trace, questions: recorder.into_questions() }
}

fn start_edit<'db>(db: &'db dyn Db, item: Item<'db>, input: Stage) -> Editor {
    let body = body(db, item, input).clone();
    let mut editor = match input {
        Stage::Source if body.block_count() > 0 => {
            Editor::with_dominators(body, Arc::clone(dominators(db, item)))
        }
        _ => Editor::new(body),
    };
    if db.options().ignore_optnone {
        editor.set_operator(editor.root(), without_optnone(*editor.operator(editor.root())));
    }
    editor
}

/// How many of the pipeline's passes `item` gets under [`Options::bisect`](crate::Options::bisect).
#[salsa::tracked(returns(copy))]
fn bisected_passes<'db>(db: &'db dyn Db, item: Item<'db>) -> usize {
    let file = item.file(db);
    let steps = db.options().bisect.unwrap_or(usize::MAX);
    let earlier =
        bisected_functions(db, file.module(db)).iter().take_while(|&&other| other != item).count();
    steps.saturating_sub(earlier * file.pipeline(db).passes.len())
}

#[salsa::tracked]
fn bisected_functions(db: &dyn Db, module: super::Module) -> Vec<Item<'_>> {
    let has_code = |&item: &Item<'_>| header(db, item).has_code();
    linked(db, module).items.iter().copied().filter(has_code).collect()
}

/// The last step that bisection lets run in `module`, and the number of all its steps.
pub(crate) fn bisected_step(
    db: &dyn Db,
    module: super::Module,
) -> Option<(Item<'_>, &'static Pass, usize)> {
    let functions = bisected_functions(db, module);
    let passes = &functions.first()?.file(db).pipeline(db).passes;
    let total = functions.len() * passes.len();
    let step = db.options().bisect?.min(total).checked_sub(1)?;
    Some((functions[step / passes.len()], passes[step % passes.len()], total))
}
