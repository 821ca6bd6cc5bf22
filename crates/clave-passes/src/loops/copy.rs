//! Copies whole loops, and mends the uses of their results.

use clave_ir::{Block, BlockPosition, Edge, Editor, Mapping, Value};

use super::SimpleLoop;
use super::simple::defined_values;
use crate::Environment;
use crate::analysis::is_duplicable;
use crate::rewrite::SsaUpdater;

/// How many blocks the repair of SSA form may pass, for each block of the function.
const WALKS_PER_BLOCK: usize = 64;

/// Makes the copies of one pass, and keeps its budget.
pub(crate) struct Copier {
    updater: SsaUpdater,
    budget: usize,
}

impl Copier {
    pub fn new(editor: &Editor) -> Self {
        Self { updater: SsaUpdater::default(), budget: WALKS_PER_BLOCK * editor.block_count() }
    }

    /// Whether `subject` may be copied, and has at most `largest` operations and block arguments.
    pub fn can_copy(
        &self,
        editor: &Editor,
        subject: &SimpleLoop<'_>,
        largest: usize,
        environment: &dyn Environment,
    ) -> bool {
        let is_simple =
            |op| editor.regions(op).is_empty() && is_duplicable(editor, op, environment);
        let is_plain = |&block: &Block| {
            editor.label(block).is_none()
                && defined_values(editor, block).all(|value| editor.type_of(value).is_mergeable())
        };
        let arguments = subject.blocks().iter().map(|&block| editor.arguments(block).len());
        self.updater.walked() <= self.budget
            && subject.ops(editor).nth(largest).is_none()
            && arguments.sum::<usize>() <= largest
            && subject.blocks().iter().all(is_plain)
            && subject.ops(editor).all(is_simple)
    }

    /// Makes each use after the loop take its value from whichever of `copies` it follows, or from
    /// the loop itself. `results` are the loop's from before it was copied.
    pub fn repair(&mut self, editor: &mut Editor, results: &[Value], copies: &[Mapping]) {
        for &value in results {
            let home = editor.defining_block(value).expect("the value is defined in the loop");
            let copies: Vec<_> =
                copies.iter().map(|copy| (copy.block(home), copy.value(value))).collect();
            self.updater.repair(editor, value, &copies);
        }
    }
}

/// A copy of `subject` that nothing enters yet, laid out before it.
pub(super) fn copy_loop(editor: &mut Editor, subject: &SimpleLoop<'_>) -> Mapping {
    let mut mapping = Mapping::default();
    editor.clone_blocks(subject.blocks(), BlockPosition::Before(subject.header), &mut mapping);
    mapping
}

/// Makes `count` copies of `subject` that each run one round. `entry` leads to the first, each to
/// the next, and the last to the loop itself.
pub(super) fn chain_copies(
    editor: &mut Editor,
    subject: &SimpleLoop<'_>,
    mut entry: Edge,
    count: usize,
) -> Vec<Mapping> {
    let copies: Vec<Mapping> = (0..count).map(|_| copy_loop(editor, subject)).collect();
    for copy in &copies {
        retarget(editor, entry, copy.block(subject.header));
        entry = copied_edge(editor, subject.back, copy);
    }
    retarget(editor, entry, subject.header);
    copies
}

/// What stands for `edge` in `copy`.
pub(super) fn copied_edge(editor: &Editor, edge: Edge, copy: &Mapping) -> Edge {
    let source = editor.edge_source(edge);
    let way = editor.edges(source).position(edge).expect("an edge belongs to its source");
    editor.edges(copy.ops[&source]).get(way)
}

fn retarget(editor: &mut Editor, edge: Edge, target: Block) {
    let arguments = editor.edge_arguments(edge).to_vec();
    editor.redirect(edge, target, &arguments);
}
