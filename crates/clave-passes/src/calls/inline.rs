//! Inlines the calls whose callees are small enough for the place of the call.
//!
//! Callees are optimized first, so their sizes are final and the calls left in them have been
//! judged already. The decision rests on the callee's [summary](crate::analysis::Summary). Its body
//! is read only to inline it, or when constants or stack slots among the arguments are likely to
//! make it small enough.

use clave_ir::{Attr, Block, Body, Edge, Editor, Op, Opcode, Stage, Symbol, Traits, Value, key};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::inlining::{Site, inline_call};
use crate::Environment;
use crate::analysis::{
    Behavior, CALL_COST, Facts, InlineCost, Known, LARGEST_CALLEE, Loops, fits_when_folded,
};

/// The cost that inlining may add at an ordinary call. It and the next two correspond to LLVM's.
const THRESHOLD: u32 = 45;
/// The same for a callee with `inlinehint`.
const HINTED_THRESHOLD: u32 = 65;
/// The same on a path that seldom runs, or where size matters most.
const COLD_THRESHOLD: u32 = 9;
/// How many times the threshold a callee may cost, for its arguments to be worth a look.
const FOLDING_FACTOR: u32 = 6;
/// The operations that a caller may gain beyond twice its own number. After that, only calls that
/// shrink it are inlined.
const GROWTH_BUDGET: usize = 20_000;
/// How much heavier one edge of a branch must be, for the other to be cold.
const UNLIKELY_ODDS: u64 = 50;
/// How many times the calls that inlining uncovers are inlined in turn.
const ROUNDS: u8 = 3;

/// How often a call is likely to run, compared with the rest of its function.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Heat {
    /// The program is about to stop or throw.
    #[default]
    Dying,
    Cold,
    Ordinary,
    InLoop,
}

struct Candidate {
    call: Op,
    heat: Heat,
    round: u8,
}

/// Runs the pass.
pub fn inline(editor: &mut Editor, environment: &dyn Environment) {
    let mut pending = candidates(editor, environment);
    let mut call_counts: FxHashMap<Symbol, u32> = FxHashMap::default();
    for symbol in pending.iter().filter_map(|candidate| editor.as_call(candidate.call)?.symbol) {
        *call_counts.entry(symbol).or_default() += 1;
    }
    let limit = 3 * editor.op_count() + GROWTH_BUDGET;
    while let Some(Candidate { call, heat, round }) = pending.pop() {
        let Some(site) = Site::of(editor, call, Facts::empty(), environment) else { continue };
        let Some(cost) = environment.summary(site.symbol).and_then(|summary| summary.inlining)
        else {
            continue;
        };
        let heat = if editor.op_count() > limit { Heat::Dying } else { heat };
        // A slow path must not make its caller too large to be inlined in turn.
        let is_only_call =
            || round == 0 && !is_cold(&site, heat) && call_counts.get(&site.symbol) == Some(&1);
        let is_wanted = site.facts.contains(Facts::ALWAYS_INLINE)
            || is_small_enough(editor, &site, &cost, heat, environment)
            || cost.size <= LARGEST_CALLEE
                && is_only_call()
                && environment.has_one_user(site.symbol);
        let callee = is_wanted.then(|| environment.callee(site.symbol)).flatten();
        let Some((stage, body)) = callee.filter(|callee| site.accepts(editor, callee.1)) else {
            continue;
        };
        let is_new = |original| {
            stage != Stage::Optimized
                || body.as_call(original).is_some_and(|call| call.symbol.is_none())
        };
        let calls = inline_call(editor, &site, (site.symbol, stage, body), environment);
        let uncovered =
            calls.into_iter().filter(|&(original, _)| round < ROUNDS && is_new(original));
        pending.extend(uncovered.map(|(_, call)| Candidate { call, heat, round: round + 1 }));
    }
}

/// The reachable calls of defined functions, in the order of the text.
fn candidates(editor: &mut Editor, environment: &dyn Environment) -> Vec<Candidate> {
    let may_be_inlined = |&op: &Op| {
        let summary = editor.as_call(op).and_then(|call| environment.summary(call.symbol?));
        summary.is_some_and(|summary| summary.inlining.is_some())
    };
    let calls: Vec<Op> = editor.all_ops().filter(may_be_inlined).collect();
    if calls.is_empty() {
        return Vec::new();
    }
    let heats = heats(editor);
    let heat = |call| editor.block_of(call).map_or(Heat::Dying, |block| heats[block]);
    calls.into_iter().map(|call| Candidate { call, heat: heat(call), round: 0 }).collect()
}

fn heats(editor: &mut Editor) -> SecondaryMap<Block, Heat> {
    let dominators = editor.dominators();
    let loops = Loops::new(&dominators);
    let facts = Behavior::of_attributes(editor.operator(editor.root()).attributes).facts;
    let is_frugal = facts.intersects(Facts::OPTIMIZE_SIZE | Facts::COLD);
    let mut heats = SecondaryMap::with_capacity(editor.block_count());
    for &block in dominators.reverse_postorder() {
        // A predecessor that closes a cycle has no heat yet, and so has no say.
        let is_cold = |&from: &Block| matches!(heats[from], Heat::Cold | Heat::Dying);
        let follows_cold = Some(block) != editor.entry()
            && dominators.cfg().predecessors(block).iter().all(is_cold);
        let is_unlikely =
            editor.single_incoming(block).is_some_and(|edge| is_unlikely(editor, edge));
        heats[block] = if is_dying(editor, block) {
            Heat::Dying
        } else if is_frugal
            || follows_cold
            || is_unlikely
            || starts_with(editor, block, Opcode::LandingPad)
        {
            Heat::Cold
        } else if loops.innermost(block).is_some() || is_in_structured_loop(editor, block) {
            Heat::InLoop
        } else {
            Heat::Ordinary
        };
    }
    heats
}

/// Whether only an exception leads out of `block`.
fn is_dying(body: &Body, block: Block) -> bool {
    body.terminator(block).is_some_and(|last| match body.opcode(last) {
        Opcode::Invoke => {
            starts_with(body, body.edge_target(body.edges(last).get(0)), Opcode::Unreachable)
        }
        opcode => opcode == Opcode::Unreachable,
    })
}

/// Whether the weights of a branch say that it takes `edge` less than once in [`UNLIKELY_ODDS`]
/// times.
fn is_unlikely(body: &Body, edge: Edge) -> bool {
    let branch = body.edge_source(edge);
    if body.opcode(branch) != Opcode::Branch {
        return false;
    }
    let profile = body.operator(branch).attributes.get(key::PROFILE);
    let Some([.., first, second]) = profile.map(Attr::items) else { return false };
    let (own, other) =
        if body.edges(branch).get(0) == edge { (first, second) } else { (second, first) };
    let weight = |weight: &Attr| weight.as_constant()?.as_int()?.to_u64();
    weight(own).zip(weight(other)).is_some_and(|(own, other)| own < other / UNLIKELY_ODDS)
}

fn starts_with(body: &Body, block: Block, opcode: Opcode) -> bool {
    body.first_op(block).is_some_and(|first| body.opcode(first) == opcode)
}

fn is_in_structured_loop(body: &Body, block: Block) -> bool {
    let owner = body.region_of(block).map(|region| body.region_parent(region));
    owner
        .is_some_and(|owner| body.ancestors(owner).any(|outer| body.opcode(outer).is(Traits::LOOP)))
}

fn is_small_enough(
    body: &Body,
    site: &Site,
    cost: &InlineCost,
    heat: Heat,
    environment: &dyn Environment,
) -> bool {
    let arguments = &body.operands(site.call)[1..];
    let limit = threshold(site, cost, heat) + CALL_COST + arguments.len() as u32;
    if cost.size < limit {
        return true;
    }
    let is_folded = |(index, &argument): (usize, &Value)| {
        cost.foldable.contains(index) && body.as_constant(argument).is_some()
    };
    let is_promising = cost.size <= FOLDING_FACTOR * limit
        && arguments.iter().enumerate().any(is_folded)
        || cost.size <= 2 * limit && arguments.iter().any(|&argument| is_slot(body, argument));
    let known = |&argument: &Value| {
        body.as_constant(argument)
            .cloned()
            .map(Known::Constant)
            .or(is_slot(body, argument).then_some(Known::Slot))
    };
    is_promising
        && environment.callee(site.symbol).is_some_and(|(_, callee)| {
            fits_when_folded(
                callee,
                &arguments.iter().map(known).collect::<Vec<_>>(),
                limit,
                environment,
            )
        })
}

fn threshold(site: &Site, cost: &InlineCost, heat: Heat) -> u32 {
    let usual = if site.facts.contains(Facts::INLINE_HINT) { HINTED_THRESHOLD } else { THRESHOLD };
    match heat {
        Heat::Dying => 0,
        _ if is_cold(site, heat) => COLD_THRESHOLD,
        Heat::InLoop => 2 * usual,
        _ if cost.straight => usual + usual / 2,
        _ => usual,
    }
}

fn is_cold(site: &Site, heat: Heat) -> bool {
    matches!(heat, Heat::Dying | Heat::Cold)
        || site.facts.intersects(Facts::COLD | Facts::NO_RETURN)
}

fn is_slot(body: &Body, pointer: Value) -> bool {
    let opcode_of = |value| body.defining_op(value).map(|op| (body.opcode(op), op));
    match opcode_of(pointer) {
        Some((Opcode::GetElementPtr, op)) => {
            matches!(opcode_of(body.operands(op)[0]), Some((Opcode::Alloca, _)))
        }
        found => matches!(found, Some((Opcode::Alloca, _))),
    }
}
