//! Inlines the calls whose callees are small enough for the place of the call.
//!
//! Callees are optimized first, so their sizes are final. The decision rests on the callee's
//! [summary](crate::analysis::Summary). Its body is read only to inline it, or when constants or
//! stack slots among the arguments are likely to make it small enough.
//!
//! The calls in an inlined body are judged again in the next round, if their new place has anything
//! to offer that the old one lacked: known arguments, a loop, or target features. So are the
//! indirect calls that have become direct.

use clave_ir::{Body, Editor, Op, Opcode, Stage, Symbol, Traits, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::heat::{Heat, Place, places};
use super::inlining::{Scopes, Site, inline_call};
use crate::analysis::{
    Behavior, CALL_COST, Facts, InlineCost, Known, LARGEST_CALLEE, fits_when_folded,
};
use crate::{Environment, Level, memory};

/// The cost that inlining may add at a call.
#[derive(Clone, Copy)]
struct Thresholds {
    ordinary: u32,
    /// For a callee with `inlinehint` or `hot`.
    hinted: u32,
    /// On a path that seldom runs.
    cold: u32,
    /// Where a profile shows that the call runs often.
    hot: u32,
    /// What the first two are multiplied by in a loop.
    loop_factor: u32,
}

#[rustfmt::skip]
const THRESHOLDS: [(Level, Thresholds); 4] = [
    (Level::O2, Thresholds { ordinary: 45, hinted: 65, cold: 9, hot: 300, loop_factor: 2 }),
    (Level::O3, Thresholds { ordinary: 60, hinted: 90, cold: 9, hot: 600, loop_factor: 2 }),
    (Level::Os, Thresholds { ordinary: 10, hinted: 20, cold: 3, hot: 45, loop_factor: 1 }),
    (Level::Oz, Thresholds { ordinary: 1, hinted: 1, cold: 0, hot: 1, loop_factor: 1 }),
];
/// How many times the threshold a callee may cost, for its arguments to be worth a look.
const FOLDING_FACTOR: u32 = 6;
/// The operations that a caller may gain beyond twice its own number. After that, only calls that
/// shrink it are inlined.
const GROWTH_BUDGET: usize = 20_000;
/// How often calls are judged: the function's own, and then those that inlining has brought in.
const ROUNDS: usize = 5;
/// Through how many loads and offsets the callee of an indirect call is followed.
const ORIGIN_DEPTH: usize = 6;

struct Candidate {
    call: Op,
    /// The functions that it has come through. Inlining one again would unroll a recursion.
    history: SmallVec<[Symbol; ROUNDS]>,
}

/// Runs the pass.
pub fn inline(editor: &mut Editor, environment: &dyn Environment) {
    let calls = editor.all_ops().filter(|&op| may_be_inlined(editor, op, environment));
    let mut candidates: Vec<Candidate> =
        calls.map(|call| Candidate { call, history: SmallVec::new() }).collect();
    if candidates.is_empty() {
        return;
    }
    let mut inliner = Inliner::new(editor, &candidates, environment);
    for _ in 0..ROUNDS {
        let places = places(editor);
        // Inlining moves what follows a call to other blocks.
        let place = |call| editor.block_of(call).map_or_else(Place::default, |block| places[block]);
        let placed: Vec<(Place, Candidate)> =
            candidates.drain(..).map(|it| (place(it.call), it)).collect();
        for (place, candidate) in placed.into_iter().rev() {
            inliner.consider(editor, &candidate, place, &mut candidates);
        }
        candidates.reverse();
        if candidates.is_empty() {
            candidates = inliner.resolve_indirect_calls(editor);
        }
        if candidates.is_empty() {
            break;
        }
    }
}

fn may_be_inlined(body: &Body, op: Op, environment: &dyn Environment) -> bool {
    let summary = body.as_call(op).and_then(|call| environment.summary(call.symbol?));
    summary.is_some_and(|summary| summary.inlining.is_some())
}

struct Inliner<'a> {
    environment: &'a dyn Environment,
    thresholds: Thresholds,
    /// How often the function itself calls each callee.
    call_counts: FxHashMap<Symbol, u32>,
    /// The number of operations from which on the function may not grow.
    limit: usize,
    scopes: Scopes,
    /// The indirect calls, whose callees inlining may yet show.
    indirect: Vec<Candidate>,
    /// Whether anything has been inlined since they were last looked at.
    has_inlined: bool,
}

impl<'a> Inliner<'a> {
    fn new(body: &Body, candidates: &[Candidate], environment: &'a dyn Environment) -> Self {
        let mut call_counts: FxHashMap<Symbol, u32> = FxHashMap::default();
        for symbol in candidates.iter().filter_map(|it| body.as_call(it.call)?.symbol) {
            *call_counts.entry(symbol).or_default() += 1;
        }
        let indirect = body.all_ops().filter(|&op| is_indirect(body, op));
        let indirect = indirect.map(|call| Candidate { call, history: SmallVec::new() }).collect();
        let facts = Behavior::facts_of(body);
        let level = match environment.level() {
            _ if facts.contains(Facts::MINIMIZE_SIZE) => Level::Oz,
            Level::O2 | Level::O3 if facts.contains(Facts::OPTIMIZE_SIZE) => Level::Os,
            level => level,
        };
        let row = THRESHOLDS.iter().find(|row| row.0 == level).unwrap_or(&THRESHOLDS[0]);
        Self {
            environment,
            thresholds: row.1,
            call_counts,
            limit: 3 * body.op_count() + GROWTH_BUDGET,
            scopes: Scopes::free_in(body),
            indirect,
            has_inlined: false,
        }
    }

    /// The indirect calls that turn out to be direct once slots and loads are simplified, as those
    /// through a constant table of methods do.
    fn resolve_indirect_calls(&mut self, editor: &mut Editor) -> Vec<Candidate> {
        self.indirect.retain(|candidate| !editor.is_erased(candidate.call));
        let may_resolve =
            |candidate: &Candidate| has_visible_origin(editor, editor.operands(candidate.call)[0]);
        if !std::mem::take(&mut self.has_inlined) || !self.indirect.iter().any(may_resolve) {
            return Vec::new();
        }
        memory::sroa(editor, self.environment);
        memory::gvn(editor, self.environment);
        let is_resolved =
            |candidate: &mut Candidate| may_be_inlined(editor, candidate.call, self.environment);
        self.indirect.extract_if(.., is_resolved).collect()
    }

    /// Inlines `candidate` if that pays, and adds the calls to judge again to `uncovered`, from the
    /// last.
    fn consider(
        &mut self,
        editor: &mut Editor,
        candidate: &Candidate,
        place: Place,
        uncovered: &mut Vec<Candidate>,
    ) {
        let environment = self.environment;
        let Some(site) = Site::of(editor, candidate.call, Facts::empty(), environment) else {
            return;
        };
        let heat = if editor.op_count() > self.limit { Heat::Dying } else { place.heat };
        if candidate.history.contains(&site.symbol)
            || !self.is_wanted(editor, &site, heat, candidate)
        {
            return;
        }
        let Some((stage, body)) = environment.callee(site.symbol) else { return };
        if !site.accepts(editor, body) {
            return;
        }
        let is_better_place =
            stage != Stage::Optimized || heat >= Heat::InLoop || site.changes_features(editor);
        let scopes = place.runs_once.then_some(&mut self.scopes);
        let calls = inline_call(editor, &site, (site.symbol, stage, body), scopes, environment);
        self.has_inlined = true;
        let mut history = candidate.history.clone();
        history.push(site.symbol);
        for (original, call) in calls.into_iter().rev() {
            let knows_more = |(&before, &after): (&Value, &Value)| {
                !is_known(body, before) && is_known(editor, after)
            };
            let has_news =
                body.operands(original).iter().zip(editor.operands(call)).any(knows_more);
            if is_indirect(editor, call) {
                self.indirect.push(Candidate { call, history: history.clone() });
            } else if (is_better_place || has_news) && may_be_inlined(editor, call, environment) {
                uncovered.push(Candidate { call, history: history.clone() });
            }
        }
    }

    fn is_wanted(&self, body: &Body, site: &Site, heat: Heat, candidate: &Candidate) -> bool {
        let Some(cost) = self.environment.summary(site.symbol).and_then(|it| it.inlining) else {
            return false;
        };
        if site.facts.contains(Facts::ALWAYS_INLINE)
            || self.is_small_enough(body, site, &cost, heat)
        {
            return true;
        }
        // The callee goes once its only call is inlined. But a slow path must not make its caller
        // too large to be inlined in turn.
        let largest = if heat >= Heat::InLoop { LARGEST_CALLEE } else { LARGEST_CALLEE / 2 };
        cost.size <= largest
            && candidate.history.is_empty()
            && !is_cold(site, heat)
            && self.call_counts.get(&site.symbol) == Some(&1)
            && self.environment.has_one_user(site.symbol)
    }

    fn is_small_enough(&self, body: &Body, site: &Site, cost: &InlineCost, heat: Heat) -> bool {
        let arguments = &body.operands(site.call)[1..];
        let limit = self.threshold(site, cost, heat) + CALL_COST + arguments.len() as u32;
        if cost.size < limit {
            return true;
        }
        let is_folded = |(index, &argument): (usize, &Value)| {
            cost.foldable.contains(index) && body.as_constant(argument).is_some()
        };
        let is_promising = cost.size <= FOLDING_FACTOR * limit
            && arguments.iter().enumerate().any(is_folded)
            || cost.size <= 2 * limit && arguments.iter().any(|&argument| is_slot(body, argument));
        if !is_promising {
            return false;
        }
        let Some((_, callee)) = self.environment.callee(site.symbol) else { return false };
        let known = |&argument: &Value| match body.as_constant(argument) {
            Some(constant) => Some(Known::Constant(constant.clone())),
            None => is_slot(body, argument).then_some(Known::Slot),
        };
        let known: Vec<Option<Known>> = arguments.iter().map(known).collect();
        fits_when_folded(callee, &known, limit, self.environment)
    }

    fn threshold(&self, site: &Site, cost: &InlineCost, heat: Heat) -> u32 {
        let Thresholds { ordinary, hinted, cold, hot, loop_factor } = self.thresholds;
        let usual =
            if site.facts.intersects(Facts::INLINE_HINT | Facts::HOT) { hinted } else { ordinary };
        match heat {
            Heat::Dying => 0,
            _ if is_cold(site, heat) => cold,
            Heat::Hot => hot,
            Heat::InLoop if loop_factor > 1 => loop_factor * usual,
            _ if cost.straight => usual + usual / 2,
            _ => usual,
        }
    }
}

fn is_indirect(body: &Body, op: Op) -> bool {
    body.opcode(op).is(Traits::CALL) && body.as_constant(body.operands(op)[0]).is_none()
}

/// Whether `pointer` is loaded, in a few steps, from memory whose content the function may know.
fn has_visible_origin(body: &Body, mut pointer: Value) -> bool {
    for _ in 0..ORIGIN_DEPTH {
        let Some(op) = body.defining_op(pointer) else {
            return body.as_constant(pointer).is_some();
        };
        match body.opcode(op) {
            Opcode::Load | Opcode::GetElementPtr | Opcode::ExtractValue => {
                pointer = body.operands(op)[0]
            }
            Opcode::Alloca | Opcode::InsertValue => return true,
            _ => {
                return Behavior::of_attributes(body.operator(op).attributes)
                    .facts
                    .contains(Facts::FRESH_RESULT);
            }
        }
    }
    false
}

fn is_cold(site: &Site, heat: Heat) -> bool {
    heat <= Heat::Cold || site.facts.intersects(Facts::COLD | Facts::NO_RETURN)
}

/// Whether a callee may shrink for being given `value`.
fn is_known(body: &Body, value: Value) -> bool {
    body.as_constant(value).is_some() || is_slot(body, value)
}

fn is_slot(body: &Body, pointer: Value) -> bool {
    let is_alloca =
        |value| body.defining_op(value).is_some_and(|op| body.opcode(op) == Opcode::Alloca);
    match body.defining_op(pointer) {
        Some(op) if body.opcode(op) == Opcode::GetElementPtr => is_alloca(body.operands(op)[0]),
        _ => is_alloca(pointer),
    }
}
