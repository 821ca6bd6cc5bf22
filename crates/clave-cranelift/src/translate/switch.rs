//! Switches and computed jumps, as a binary search over jump tables and single cases.
//!
//! The address of a block is a small [number](crate::function::label_number), so a computed jump is
//! a switch on that.

use clave_ir::{Edge, Op, Opcode};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, JumpTableData, types};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::function::label_number;
use crate::unsupported::Result;

/// The fewest runs of cases that are worth a table.
const SMALLEST_TABLE: usize = 4;
/// The most entries that a table has for each run in it.
const SPARSEST_TABLE: u128 = 10;
/// Up to this many clusters are tried one after another.
const LONGEST_CHAIN: usize = 3;

/// Consecutive values that go to one block.
#[derive(Clone, Copy)]
struct Run {
    first: u128,
    last: u128,
    target: ir::Block,
}

/// What is switched on, and where the values without a case go.
#[derive(Clone, Copy)]
struct Subject {
    value: ir::Value,
    default: ir::Block,
    is_cold: bool,
    /// Whether the value is sure to have a case.
    is_covered: bool,
}

impl Translator<'_> {
    pub(super) fn switch(&mut self, op: Op) -> Result<()> {
        let body = self.body;
        let value = self.scalar(body.operands(op)[0])?;
        let edges = body.edges(op);
        let Some(default) = edges.first() else {
            self.ins().trap(super::intrinsics::TRAP);
            return Ok(());
        };
        let mut cases: Vec<(u128, Edge)> = Vec::new();
        if body.opcode(op) == Opcode::Switch {
            for (&case, edge) in body.operands(op).iter().zip(edges).skip(1) {
                cases.push((body.as_int(case).and_then(|case| case.to_u128()).unwrap_or(0), edge));
            }
        } else {
            let labels = body.labels();
            for edge in edges {
                if let Some(label) = body.label(body.edge_target(edge)) {
                    cases.push((label_number(&labels, label) as u128, edge));
                }
            }
        }
        cases.sort_by_key(|case| case.0);
        cases.dedup_by_key(|case| case.0);

        let mut detours = Vec::new();
        let mut targets = FxHashMap::default();
        let mut target = |this: &mut Self, edge: Edge| {
            *targets.entry((body.edge_target(edge), body.edge_arguments(edge))).or_insert_with(
                || {
                    let detour = this.dfg().make_block();
                    detours.push((detour, edge));
                    detour
                },
            )
        };
        let first_op = body.first_op(body.edge_target(default));
        let is_covered = body.opcode(op) == Opcode::IndirectBranch
            || first_op.is_some_and(|first| body.opcode(first) == Opcode::Unreachable);
        let is_cold = self.is_in_cold_block();
        let subject = Subject { value, default: target(self, default), is_cold, is_covered };
        let mut runs: Vec<Run> = Vec::new();
        for (case, edge) in cases {
            let target = target(self, edge);
            match runs.last_mut() {
                Some(run) if run.target == target && run.last + 1 == case => run.last = case,
                _ => runs.push(Run { first: case, last: case, target }),
            }
        }
        self.search(subject, &clusters(&runs));
        self.finish_detours(detours)
    }

    fn search(&mut self, subject: Subject, clusters: &[&[Run]]) {
        if clusters.len() > LONGEST_CHAIN {
            let (lower, upper) = clusters.split_at(clusters.len() / 2);
            let pivot = self.bits(self.type_of(subject.value), upper[0][0].first);
            let is_lower = self.ins().icmp(IntCC::UnsignedLessThan, subject.value, pivot);
            let halves = [lower, upper].map(|half| (self.dfg().make_block(), half));
            self.ins().brif(is_lower, halves[0].0, &[], halves[1].0, &[]);
            for (block, half) in halves {
                self.start(block, subject.is_cold);
                self.search(subject, half);
            }
            return;
        }
        let Some((last, earlier)) = clusters.split_last() else {
            self.ins().jump(subject.default, &[]);
            return;
        };
        for cluster in earlier {
            let next = self.dfg().make_block();
            self.try_cluster(
                Subject { default: next, is_covered: false, ..subject },
                cluster,
                subject.default,
            );
            self.start(next, subject.is_cold);
        }
        self.try_cluster(subject, last, subject.default);
    }

    /// Values between the runs of a table go to `gap`.
    fn try_cluster(&mut self, subject: Subject, runs: &[Run], gap: ir::Block) {
        let ty = self.type_of(subject.value);
        if subject.is_covered
            && let [run] = runs
        {
            self.ins().jump(run.target, &[]);
            return;
        }
        // A few more entries are cheaper than a subtraction. No other cluster may have their values.
        let first =
            if subject.is_covered && runs[0].first < SPARSEST_TABLE { 0 } else { runs[0].first };
        let span = runs[runs.len() - 1].last - first;
        let start = self.bits(ty, first);
        if span == 0 {
            let is_case = self.ins().icmp(IntCC::Equal, subject.value, start);
            self.ins().brif(is_case, runs[0].target, &[], subject.default, &[]);
            return;
        }
        let mut index =
            if first == 0 { subject.value } else { self.ins().isub(subject.value, start) };
        if runs.len() == 1 || (ty.bits() > 32 && !subject.is_covered) {
            let limit = self.bits(ty, span);
            let is_inside = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, index, limit);
            if let [run] = runs {
                self.ins().brif(is_inside, run.target, &[], subject.default, &[]);
                return;
            }
            let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThan, index, limit);
            let inside = self.dfg().make_block();
            self.ins().brif(is_outside, subject.default, &[], inside, &[]);
            self.start(inside, subject.is_cold);
        }
        index = self.resize(index, types::I32);
        let mut entries = Vec::new();
        for run in runs {
            let gap = self.dfg().block_call(gap, &[]);
            entries.resize((run.first - first) as usize, gap);
            let target = self.dfg().block_call(run.target, &[]);
            entries.resize((run.last - first) as usize + 1, target);
        }
        let default = self.dfg().block_call(subject.default, &[]);
        let table = self.cursor.func.create_jump_table(JumpTableData::new(default, &entries));
        self.ins().br_table(index, table);
    }
}

/// Groups the runs greedily into tables that are dense enough, and runs that stand alone.
fn clusters(mut runs: &[Run]) -> Vec<&[Run]> {
    let mut clusters = Vec::new();
    while let Some(first) = runs.first() {
        let mut length = 1;
        for (run, count) in runs.iter().zip(1..) {
            let span = run.last - first.first;
            if span < count * SPARSEST_TABLE {
                length = count as usize;
            } else if span >= (count + SMALLEST_TABLE as u128) * SPARSEST_TABLE {
                break;
            }
        }
        let (cluster, rest) = runs.split_at(if length < SMALLEST_TABLE { 1 } else { length });
        clusters.push(cluster);
        runs = rest;
    }
    clusters
}
