//! How often each block is likely to run.
//!
//! A function with a profile has a count of its calls, and the weights of its branches are counts
//! too. In any other, weights tell only which way is unlikely, and loops are taken to run often.

use clave_ir::{Attr, Block, Body, Edge, Editor, Opcode, Traits, key};
use cranelift_entity::SecondaryMap;

use crate::analysis::{Behavior, Components, Facts, Loops};

/// How much more often a function or branch must run than a path, for that to be cold.
const UNLIKELY_ODDS: u64 = 50;
/// The count in a profile from which on a block is hot.
const HOT_COUNT: u64 = 10_000;

/// How often a block runs, compared with the rest of its function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum Heat {
    /// The program is about to stop or throw.
    #[default]
    Dying,
    Cold,
    Ordinary,
    InLoop,
    Hot,
}

/// What the inliner knows of a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub heat: Heat,
    /// Whether it is certain to run at most once in each call of the function.
    pub runs_once: bool,
}

pub(super) fn places(editor: &mut Editor) -> SecondaryMap<Block, Place> {
    let dominators = editor.dominators();
    let loops = Loops::new(&dominators);
    let components = Components::new(&dominators);
    let facts = Behavior::facts_of(editor);
    let calls = entry_count(editor);
    let mut counts: SecondaryMap<Block, u64> = SecondaryMap::new();
    let mut places: SecondaryMap<Block, Place> = SecondaryMap::with_capacity(editor.block_count());
    for &block in dominators.reverse_postorder() {
        // A predecessor that closes a cycle has no heat yet, and so has no say.
        let is_cold = |&from: &Block| places[from].heat <= Heat::Cold;
        let follows_cold = Some(block) != editor.entry()
            && dominators.cfg().predecessors(block).iter().all(is_cold);
        let is_unlikely =
            editor.single_incoming(block).is_some_and(|edge| is_unlikely(editor, edge, &loops));
        if let Some(calls) = calls {
            counts[block] = count(editor, block, calls, &counts);
        }
        places[block].runs_once =
            editor.region_count() == 1 && !components.is_in_cycle(&dominators, block);
        places[block].heat = if is_dying(editor, block) {
            Heat::Dying
        } else if counts[block] >= HOT_COUNT {
            Heat::Hot
        } else if calls.is_some_and(|calls| counts[block] <= calls / UNLIKELY_ODDS)
            || calls.is_none() && (facts.contains(Facts::COLD) || follows_cold || is_unlikely)
            || starts_with(editor, block, Opcode::LandingPad)
        {
            Heat::Cold
        } else if loops.innermost(block).is_some() || is_in_structured_loop(editor, block) {
            Heat::InLoop
        } else {
            Heat::Ordinary
        };
    }

    places
}

/// How often a profile says that the function was called.
fn entry_count(body: &Body) -> Option<u64> {
    let [kind, count, ..] = body.operator(body.root()).attributes.get(key::PROFILE)?.items() else {
        return None;
    };
    if kind.as_name()?.bytes() != b"function_entry_count" {
        return None;
    }
    u64::try_from(count.as_int()?).ok()
}

/// How often `block` has run, as far as the edges into it and out of it show.
fn count(editor: &Editor, block: Block, calls: u64, counts: &SecondaryMap<Block, u64>) -> u64 {
    if Some(block) == editor.entry() {
        return calls;
    }
    let along = |edge| match weight(editor, edge) {
        Some(weight) => weight,
        None if starts_with(editor, block, Opcode::LandingPad) => 0,
        None => counts[editor.edge_source_block(edge)],
    };
    let entered = editor.incoming(block).map(along).fold(0, u64::saturating_add);
    entered.max(total_weight(editor, block))
}

/// The weight that its branch or switch gives to `edge`.
fn weight(body: &Body, edge: Edge) -> Option<u64> {
    let branch = body.edge_source(edge);
    let edges = body.edges(branch);
    if edges.len() < 2 || !body.opcode(branch).is(Traits::BRANCH) {
        return None;
    }
    let items: &[Attr] = body.operator(branch).attributes.get(key::PROFILE)?.items();
    let weights = &items[items.len().checked_sub(edges.len())?..];
    weights[edges.position(edge)?].as_constant()?.as_int()?.to_u64()
}

fn total_weight(body: &Body, block: Block) -> u64 {
    body.outgoing(block).iter().map_while(|edge| weight(body, edge)).fold(0, u64::saturating_add)
}

/// Whether weights say that a two-way branch seldom takes `edge`. The only way out of a loop may
/// be light, and is taken all the same.
fn is_unlikely(body: &Body, edge: Edge, loops: &Loops) -> bool {
    let source = body.edge_source_block(edge);
    let is_light = body.outgoing(source).len() == 2
        && weight(body, edge).is_some_and(|own| own < total_weight(body, source) / UNLIKELY_ODDS);
    let ends_loop = loops.innermost(source).is_some_and(|inner| {
        !loops.contains(inner, body.edge_target(edge))
            && body.successors(source).any(|target| target == loops.header(inner))
    });
    is_light && !ends_loop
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

fn starts_with(body: &Body, block: Block, opcode: Opcode) -> bool {
    body.first_op(block).is_some_and(|first| body.opcode(first) == opcode)
}

fn is_in_structured_loop(body: &Body, block: Block) -> bool {
    let owner = body.region_of(block).map(|region| body.region_parent(region));
    owner
        .is_some_and(|owner| body.ancestors(owner).any(|outer| body.opcode(outer).is(Traits::LOOP)))
}
