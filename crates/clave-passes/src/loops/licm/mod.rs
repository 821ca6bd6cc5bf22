//! Loop-invariant code motion.
//!
//! An operation whose operands come from outside a loop moves to the preheader, if it has no
//! effects or is certain to run anyway. A load moves if nothing in the loop may write its memory.
//! Inner loops go first, so that an operation can leave a whole nest. Memory that the loop does
//! write may still [live in a register](promotion).

mod promotion;

use std::cell::OnceCell;

use clave_ir::{Block, Editor, Effects, Op, Opcode, Operator, Position, Traits, key, name};

use super::Forest;
use super::accesses::in_any_round;
use super::hints::Hints;
use crate::Environment;
use crate::analysis::alias::{AliasAnalysis, Footprint, Location, is_about_scopes};
use crate::analysis::pointer::is_dereferenceable;
use crate::analysis::{Loop, effects, is_safe_to_speculate};
use crate::rewrite::SsaUpdater;

/// The most operations that may write, or read, memory in a loop, for each to be compared with an
/// access.
const MOST_ACCESSES: usize = 128;

/// Works on `loops`, which need exit blocks if they [may sink](may_sink_store) a store.
pub(super) fn move_invariants(
    editor: &mut Editor,
    forest: &Forest,
    loops: &[Loop],
    environment: &dyn Environment,
) {
    let mut analysis = AliasAnalysis::new(environment);
    let mut updater = SsaUpdater::default();
    for &each in loops {
        let latch = forest.back_edge(editor, each).map(|edge| editor.edge_source(edge));
        if latch.is_some_and(|latch| Hints::of(editor, latch).forbids_motion) {
            continue;
        }
        if let Some(entry) = forest.entry(editor, each) {
            let preheader_end = editor.edge_source(entry);
            let mut motion =
                Motion::new(editor, forest, each, preheader_end, &mut analysis, environment);
            motion.hoist();
            motion.promote(&mut updater);
        }
    }
}

/// Works on the loops of `scf`.
pub(super) fn hoist_from_structured_loops(editor: &mut Editor, environment: &dyn Environment) {
    if editor.region_count() < 2 {
        return;
    }
    let loops: Vec<Op> =
        editor.all_ops().filter(|&op| editor.opcode(op).is(Traits::LOOP)).collect();
    for &outer in loops.iter().rev() {
        if editor.opcode(outer).is(Traits::ISOLATED | Traits::GRAPH) {
            continue;
        }
        for op in editor.child_blocks(outer).flat_map(|block| editor.ops(block)).collect::<Vec<_>>()
        {
            let owner = |value| {
                Some(editor.region_parent(editor.region_of(editor.defining_block(value)?)?))
            };
            if editor.operands(op).iter().all(|&operand| owner(operand) != Some(outer))
                && is_movable(editor, op)
                && is_safe_to_speculate(editor, op, environment)
            {
                editor.place(op, Position::Before(outer));
            }
        }
    }
}

fn is_movable(editor: &Editor, op: Op) -> bool {
    editor.regions(op).is_empty()
        && !editor.opcode(op).is(Traits::TERMINATOR | Traits::PAD)
        && !editor.results(op).is_empty()
        && editor
            .operands(op)
            .iter()
            .copied()
            .chain(editor.results(op))
            .all(|value| editor.type_of(value).is_mergeable())
}

/// Whether the loop may have a store to sink, once its address has been hoisted.
pub(super) fn may_sink_store(editor: &Editor, forest: &Forest, of: Loop) -> bool {
    let is_outside = |&value: &_| forest.is_invariant(editor, of, value);
    let is_invariant = |address| {
        let offset =
            editor.defining_op(address).filter(|&op| editor.opcode(op) == Opcode::GetElementPtr);
        is_outside(&address) || offset.is_some_and(|op| editor.operands(op).iter().all(is_outside))
    };
    let mut ops = forest.ops(editor, of);
    ops.any(|op| editor.opcode(op) == Opcode::Store && is_invariant(editor.operands(op)[1]))
}

/// The work on one loop.
struct Motion<'a, 'e> {
    editor: &'a mut Editor,
    forest: &'a Forest,
    of: Loop,
    /// The preheader's terminator.
    preheader_end: Op,
    analysis: &'a mut AliasAnalysis<'e>,
    environment: &'e dyn Environment,
    /// What the loop may write, once that has been asked for, unless it is too much to list.
    writers: OnceCell<Option<Vec<(Op, Footprint)>>>,
    /// The plain loads and stores of invariant addresses that are left, each with whether it is
    /// certain to run.
    accesses: Vec<(Op, bool)>,
}

impl<'a, 'e> Motion<'a, 'e> {
    fn new(
        editor: &'a mut Editor,
        forest: &'a Forest,
        of: Loop,
        preheader_end: Op,
        analysis: &'a mut AliasAnalysis<'e>,
        environment: &'e dyn Environment,
    ) -> Self {
        Self {
            editor,
            forest,
            of,
            preheader_end,
            analysis,
            environment,
            writers: OnceCell::new(),
            accesses: Vec::new(),
        }
    }

    fn hoist(&mut self) {
        let forest = self.forest;
        let unavoidable = self.last_unavoidable_block();
        // Whether control is certain to get this far, unless it takes another path through the
        // loop.
        let mut arrives = true;
        for (index, &block) in forest.loops.blocks(self.of).iter().enumerate() {
            arrives &= index == 0 || !forest.order.is_loop_header(block);
            let is_own = forest.loops.innermost(block) == Some(self.of);
            let is_unavoidable = is_own && forest.dominators.dominates(block, unavoidable);
            let mut cursor = self.editor.first_op(block);
            while let Some(op) = cursor {
                cursor = self.editor.next_op(op);
                let is_certain = arrives && is_unavoidable;
                if is_own && self.can_hoist(op, is_certain) {
                    self.move_to_preheader(op, is_certain);
                    continue;
                }
                let access = self.editor.as_access(op).filter(|access| {
                    access.plain && self.editor.type_of(access.address).is_pointer()
                });
                if access
                    .is_some_and(|access| forest.is_invariant(self.editor, self.of, access.address))
                {
                    self.accesses.push((op, is_certain));
                }
                arrives = arrives
                    && !effects(self.editor, op, self.environment)
                        .intersects(Effects::UNWIND | Effects::DIVERGE);
            }
        }
    }

    /// The deepest block that each round passes before it leaves the loop or starts over.
    fn last_unavoidable_block(&self) -> Block {
        let forest = self.forest;
        let header = self.forest.loops.header(self.of);
        let ends_round = |target| target == header || !forest.loops.contains(self.of, target);
        let ends = forest
            .loops
            .blocks(self.of)
            .iter()
            .copied()
            .filter(|&block| self.editor.successors(block).any(ends_round));
        ends.reduce(|first, second| {
            forest.dominators.common_dominator(first, second).unwrap_or(header)
        })
        .unwrap_or(header)
    }

    fn can_hoist(&mut self, op: Op, is_certain: bool) -> bool {
        let editor = &*self.editor;
        if !editor
            .operands(op)
            .iter()
            .all(|&operand| self.forest.is_invariant(editor, self.of, operand))
            || !is_movable(editor, op)
        {
            return false;
        }
        let effects = effects(editor, op, self.environment);
        if !(Effects::READ | Effects::UNDEFINED).contains(effects) {
            return false;
        }
        if !effects.contains(Effects::READ) {
            return is_certain || effects.is_empty();
        }
        let Some(location) = Location::of(editor, op, self.environment) else {
            return is_certain && self.reads_nothing_written(op);
        };
        (location.invariant || self.is_never_written(&location))
            && (is_certain || self.can_be_loaded(op))
    }

    fn find_writers(&self) {
        let writes = |op| self.analysis.writes(self.editor, op);
        self.writers.get_or_init(|| footprints(self.editor, self.forest, self.of, writes));
    }

    fn is_never_written(&mut self, location: &Location) -> bool {
        self.find_writers();
        let Some(Some(writers)) = self.writers.get() else { return false };
        !writers.iter().any(|(_, written)| self.analysis.touches(self.editor, written, location))
    }

    /// Whether nothing in the loop writes what the call `op` reads.
    fn reads_nothing_written(&mut self, op: Op) -> bool {
        self.find_writers();
        let Some(Some(writers)) = self.writers.get() else { return false };
        let Some(read) = self.analysis.reads(self.editor, op) else { return writers.is_empty() };
        writers.iter().all(|(_, written)| {
            written.location().is_some_and(|&location| {
                !self.analysis.touches(self.editor, &read, &in_any_round(location))
            })
        })
    }

    /// Whether the memory that `access` uses can be read wherever its address is defined.
    fn can_be_loaded(&self, access: Op) -> bool {
        let editor = &*self.editor;
        let align = self.editor.operator(access).align;
        let Some(access) =
            editor.as_access(access).filter(|access| editor.type_of(access.address).is_pointer())
        else {
            return false;
        };
        let size = self.environment.layout().store_size(access.ty);
        size.zip(align).is_some_and(|(size, align)| {
            is_dereferenceable(editor, access.address, size, align, self.environment)
        })
    }

    fn move_to_preheader(&mut self, op: Op, is_certain: bool) {
        self.editor.place(op, Position::Before(self.preheader_end));
        let operator = *self.editor.operator(op);
        // A call must keep a location, since it may be inlined later.
        if !operator.opcode.is(Traits::CALL) {
            self.editor.drop_location(op);
        }
        if !is_certain && !operator.attributes.is_empty() {
            // These make a wrong value poison. Other metadata may make it undefined behaviour.
            let harmless = [name!("!range"), name!("!nonnull"), name!("!align"), name!("!fpmath")];
            let is_promise = |word| key::is_metadata(word) || is_about_scopes(word);
            let attributes =
                operator.attributes.filter(|word, _| !is_promise(word) || harmless.contains(&word));
            self.editor.set_operator(op, Operator { attributes, ..operator });
        }
    }
}

/// The operations of a loop that have a `footprint`, unless there are too many.
fn footprints(
    editor: &Editor,
    forest: &Forest,
    of: Loop,
    footprint: impl Fn(Op) -> Option<Footprint>,
) -> Option<Vec<(Op, Footprint)>> {
    let found = forest.ops(editor, of).filter_map(|op| Some((op, footprint(op)?)));
    let found: Vec<_> = found.take(MOST_ACCESSES + 1).collect();
    (found.len() <= MOST_ACCESSES).then_some(found)
}
