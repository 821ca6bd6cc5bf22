//! Loops with one way in and one way back, which is what most passes work on.

use clave_ir::{Block, Definition, Edge, Editor, Effects, Op, Traits, Use, User, Value, key};
use smallvec::SmallVec;

use super::Forest;
use super::hints::Hints;
use crate::Environment;
use crate::analysis::{Loop, effects, op_cost};

/// A loop with a preheader and one edge back to its header.
#[derive(Clone, Copy)]
pub(crate) struct SimpleLoop<'a> {
    pub forest: &'a Forest,
    pub of: Loop,
    pub header: Block,
    /// The edge from the preheader.
    pub entry: Edge,
    /// The edge that starts the next round.
    pub back: Edge,
    /// The terminator that `back` leaves.
    pub latch: Op,
}

/// An argument of a loop's header, with what it is given.
#[derive(Clone, Copy)]
pub(crate) struct Carried {
    /// The argument.
    pub current: Value,
    /// Its value in the first round.
    pub start: Value,
    /// Its value in the next round.
    pub next: Value,
}

impl<'a> SimpleLoop<'a> {
    /// The loop `of`, if it is simple.
    pub fn new(editor: &Editor, forest: &'a Forest, of: Loop) -> Option<Self> {
        let entry = forest.entry(editor, of)?;
        let back = forest.back_edge(editor, of)?;
        let header = forest.loops.header(of);
        Some(Self { forest, of, header, entry, back, latch: editor.edge_source(back) })
    }

    /// Its blocks, each after its dominators.
    pub fn blocks(&self) -> &'a [Block] {
        self.forest.loops.blocks(self.of)
    }

    pub fn ops(&self, editor: &Editor) -> impl Iterator<Item = Op> {
        self.forest.ops(editor, self.of)
    }

    pub fn exits(&self, editor: &Editor) -> impl Iterator<Item = Edge> {
        self.forest.exits(editor, self.of)
    }

    /// The edge that leaves it, if there is just one.
    pub fn only_exit(&self, editor: &Editor) -> Option<Edge> {
        let mut exits = self.exits(editor);
        match (exits.next(), exits.next()) {
            (Some(exit), None) => Some(exit),
            _ => None,
        }
    }

    /// Whether only its latch leaves it, so that each round runs to its end.
    pub fn leaves_at_latch(&self, editor: &Editor) -> bool {
        self.only_exit(editor).is_some_and(|exit| editor.edge_source(exit) == self.latch)
    }

    pub fn contains(&self, block: Block) -> bool {
        self.forest.loops.contains(self.of, block)
    }

    pub fn is_invariant(&self, editor: &Editor, value: Value) -> bool {
        self.forest.is_invariant(editor, self.of, value)
    }

    /// Whether each round that reaches the latch has passed `block`.
    pub fn always_passes(&self, editor: &Editor, block: Block) -> bool {
        self.forest.dominators.dominates(block, editor.edge_source_block(self.back))
    }

    /// The preheader's terminator.
    pub fn preheader_end(&self, editor: &Editor) -> Op {
        editor.edge_source(self.entry)
    }

    /// The arguments of its header.
    pub fn carried(&self, editor: &Editor) -> SmallVec<[Carried; 4]> {
        let arguments = editor.arguments(self.header).iter();
        arguments.filter_map(|&argument| self.as_carried(editor, argument)).collect()
    }

    /// `value` as an argument of its header.
    pub fn as_carried(&self, editor: &Editor, value: Value) -> Option<Carried> {
        match editor.definition(value) {
            Definition::Argument(block, index) if block == self.header => Some(Carried {
                current: value,
                start: editor.edge_arguments(self.entry)[index as usize],
                next: editor.edge_arguments(self.back)[index as usize],
            }),
            _ => None,
        }
    }

    /// Its hints. Those on a latch that also closes an inner loop belong to that one.
    pub fn hints(&self, editor: &Editor) -> Hints {
        let end = editor.edge_source_block(self.back);
        if self.forest.loops.innermost(end) == Some(self.of) {
            Hints::of(editor, self.latch)
        } else {
            Hints::default()
        }
    }

    /// How many rounds it takes each time it is entered, if its latch has weights.
    pub fn profiled_rounds(&self, editor: &Editor) -> Option<u64> {
        let profile = editor.operator(self.latch).attributes.get(key::PROFILE)?;
        let weights =
            profile.items().iter().filter_map(|item| item.as_constant()?.as_int()?.to_u64());
        let [first, second] = weights.collect::<SmallVec<[u64; 2]>>()[..] else { return None };
        let goes_on_first = editor.edges(self.latch).get(0) == self.back;
        let (back, out) = if goes_on_first { (first, second) } else { (second, first) };
        Some((back / out.max(1)).saturating_add(1))
    }

    /// The cost of its operations.
    pub fn size(&self, editor: &Editor) -> u32 {
        self.ops(editor).map(|op| op_cost(editor, op)).sum()
    }

    /// Whether a round may pass a block twice.
    pub fn holds_cycle(&self, editor: &Editor) -> bool {
        let is_revisited = |&block: &Block| self.forest.order.is_loop_header(block);
        self.blocks()[1..].iter().any(is_revisited)
            || self.ops(editor).any(|op| !editor.regions(op).is_empty())
    }

    /// Whether it calls a function, as opposed to an intrinsic that becomes a few instructions.
    pub fn has_call(&self, editor: &Editor) -> bool {
        self.ops(editor).any(|op| editor.opcode(op).is(Traits::CALL) && op_cost(editor, op) > 1)
    }

    /// Whether a round may end otherwise than by an edge.
    pub fn may_stop(&self, editor: &Editor, environment: &dyn Environment) -> bool {
        let stops = Effects::UNWIND | Effects::DIVERGE;
        self.ops(editor).any(|op| effects(editor, op, environment).intersects(stops))
    }

    /// The values that it defines.
    pub fn values(&self, editor: &Editor) -> impl Iterator<Item = Value> {
        self.blocks().iter().flat_map(|&block| defined_values(editor, block))
    }

    /// Whether `slot` is used after the loop. An argument of an exit is.
    pub fn is_after(&self, editor: &Editor, slot: Use) -> bool {
        let block = match editor.user(slot) {
            User::Argument(edge, _) if !self.contains(editor.edge_target(edge)) => None,
            _ => editor.ancestors(editor.user_op(slot)).find_map(|op| editor.block_of(op)),
        };
        block.is_none_or(|block| !self.contains(block))
    }

    /// Those of its values that are used after it.
    pub fn results(&self, editor: &Editor) -> Vec<Value> {
        let is_result = |&value: &Value| editor.uses(value).any(|slot| self.is_after(editor, slot));
        self.values(editor).filter(is_result).collect()
    }

    /// Makes each use of `old` after the loop a use of `new`.
    pub fn replace_result(&self, editor: &mut Editor, old: Value, new: Value) {
        editor.replace_uses_if(old, new, |editor, slot| self.is_after(editor, slot));
    }

    /// Takes from the debug records after the loop those of its values that nothing else uses
    /// there, before a way round the loop is added.
    pub fn forget_unused_results(&self, editor: &mut Editor) {
        let is_stranded = |&value: &Value| {
            editor.weak_uses(value).any(|slot| self.is_after(editor, slot))
                && !editor.uses(value).any(|slot| self.is_after(editor, slot))
        };
        for value in self.values(editor).filter(is_stranded).collect::<Vec<_>>() {
            let poison = editor.poison(editor.type_of(value));
            self.replace_result(editor, value, poison);
        }
    }
}

/// The arguments of `block` and the results of its operations.
pub(super) fn defined_values(editor: &Editor, block: Block) -> impl Iterator<Item = Value> {
    let results = editor.ops(block).flat_map(|op| editor.results(op));
    editor.arguments(block).iter().copied().chain(results)
}
