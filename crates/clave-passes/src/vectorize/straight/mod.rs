//! Joins alike operations in straight code into vectors: superword-level parallelism, bottom up.
//!
//! A seed is a run of stores to neighbouring addresses, or the operands of a long sum. From it a
//! [`tree`] grows upwards through bundles of alike operations, and replaces them if that lowers the
//! [`cost`]. No store moves past an operation that could see it, and no load past a write to its
//! memory.

mod cost;
mod emit;
mod seeds;
mod tree;

use clave_ir::{Block, Editor, Op, Value};
use rustc_hash::FxHashMap;

use self::seeds::Seed;
use self::tree::Tree;
use super::machine::Machine;
use crate::Environment;
use crate::analysis::has_any_opaque_edge;
use crate::loops::Aim;
use crate::rewrite::remove_unreachable_blocks;

/// How many operations may be looked at, for each operation of the function.
const WORK_PER_OPERATION: usize = 48;

/// Runs the pass.
pub fn vectorize_straight_code(editor: &mut Editor, environment: &dyn Environment) {
    let Some(region) = editor.regions(editor.root()).first() else { return };
    let mut packer = None;
    for block in editor.blocks(region).collect::<Vec<_>>() {
        let (runs, sums) = seeds::find(editor, block, environment);
        if runs.is_empty() && sums.is_empty() {
            continue;
        }
        if packer.is_none() {
            packer = Packer::new(editor, environment);
        }
        let Some(packer) = &mut packer else { return };
        if editor.region_of(block).is_none() || editor.label(block).is_some() {
            continue;
        }
        for run in runs {
            packer.pack_stores(editor, &run);
        }
        for root in sums {
            if let Some(seed) = seeds::sum_at(editor, root, packer) {
                packer.pack(editor, &seed);
            }
        }
    }
}

/// What all trees of a function share.
struct Packer<'a> {
    environment: &'a dyn Environment,
    machine: Machine,
    /// The position of each operation in its block, for the blocks that have been asked about.
    positions: FxHashMap<Op, u32>,
    /// How many more operations may be looked at.
    budget: usize,
}

impl<'a> Packer<'a> {
    fn new(editor: &mut Editor, environment: &'a dyn Environment) -> Option<Self> {
        let machine = Machine::of(editor, environment)?;
        if Aim::of(editor, environment) == Aim::Smallest || has_any_opaque_edge(editor) {
            return None;
        }
        // There an operation may use its own result.
        remove_unreachable_blocks(editor);
        let budget = WORK_PER_OPERATION * editor.op_count();
        Some(Self { environment, machine, positions: FxHashMap::default(), budget })
    }

    /// Tries the widest part of `run` at each of its stores.
    fn pack_stores(&mut self, editor: &mut Editor, run: &[Op]) {
        let ty = editor.type_of(editor.operands(run[0])[0]);
        let bits = self.environment.layout().bit_size(ty).unwrap_or(64) as usize;
        let widest = self.machine.register_bits() as usize / bits;
        let mut rest = run;
        while rest.len() >= 2 {
            let mut widths = (1..=widest.min(rest.len()).ilog2()).rev().map(|power| 1 << power);
            let packed = widths.find(|&lanes| {
                // A part of a register is seldom worth moving there.
                lanes * bits >= 64 && self.pack(editor, &Seed::Stores(rest[..lanes].to_vec()))
            });
            rest = &rest[packed.unwrap_or(1)..];
        }
    }

    /// Returns whether the tree of `seed` has paid.
    fn pack(&mut self, editor: &mut Editor, seed: &Seed) -> bool {
        if self.budget == 0 {
            return false;
        }
        let Some(tree) = Tree::grow(editor, seed, self) else { return false };
        let Some(fates) = cost::weigh(editor, &tree, seed, self) else { return false };
        emit::emit(editor, &tree, seed, &fates, self.environment);
        self.positions.clear();
        true
    }

    fn position(&mut self, editor: &Editor, op: Op) -> u32 {
        if !self.positions.contains_key(&op)
            && let Some(block) = editor.block_of(op)
        {
            for (position, each) in (0..).zip(editor.ops(block)) {
                self.positions.insert(each, position);
                self.spend();
            }
        }
        self.positions.get(&op).copied().unwrap_or(0)
    }

    /// The one of `ops`, which share a block, that comes last.
    fn last_of(&mut self, editor: &Editor, ops: &[Op]) -> Op {
        let last = ops.iter().copied().max_by_key(|&op| self.position(editor, op));
        last.expect("a bundle has members")
    }

    fn spend(&mut self) {
        self.budget = self.budget.saturating_sub(1);
    }
}

/// Whether `block` is a loop by itself, so that what it does counts many times.
fn repeats(editor: &Editor, block: Block) -> bool {
    editor.successors(block).any(|target| target == block)
}

/// The block that defines all of `values`, if there is one.
fn shared_block(editor: &Editor, values: &[Value]) -> Option<Block> {
    let block = editor.defining_block(values[0])?;
    values.iter().all(|&value| editor.defining_block(value) == Some(block)).then_some(block)
}
