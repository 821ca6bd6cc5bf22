//! Replaces an operation with an earlier one that dominates it and computes the same
//! (dominator-based value numbering).
//!
//! One depth-first walk of the dominator tree and the nested regions simplifies each operation,
//! then looks it up in a hash table. What reads memory matches only within one generation, which
//! ends at every write. Values that a branch has tested are known beyond it. The survivor keeps
//! only the promises that both made.
//!
//! Never merged: what allocates, is volatile, atomic or unique, has regions or opaque attributes,
//! or gives a token.

mod arguments;
mod conditions;
mod table;

use clave_ir::{
    Block, Constant, DominatorTree, Editor, Effects, Flags, Op, Opcode, Operator, Traits, Type,
};
use conditions::Conditions;
use cranelift_entity::SecondaryMap;
use table::{Epoch, Expression, Table};

use super::loads::{LoadElimination, held_value, weaken_promises};
use crate::Environment;
use crate::analysis::{Intrinsic, effects, simplify};
use crate::rewrite::{is_trivially_dead, remove_trivial_arguments, salvage_debug_values};

/// Removes the redundancy that takes no alias analysis to see.
pub fn early_cse(editor: &mut Editor, environment: &dyn Environment) {
    let dominators = editor.dominators();
    Numbering::new(editor, &dominators, environment).run(editor);
}

/// Does what [`early_cse`] does, merges equal block arguments, and eliminates loads across writes
/// and joins.
pub fn gvn(editor: &mut Editor, environment: &dyn Environment) {
    let dominators = editor.dominators();
    let loads = Some(LoadElimination::new(editor, &dominators, environment));
    Numbering { loads, ..Numbering::new(editor, &dominators, environment) }.run(editor);
    arguments::merge_equal_cycles(editor, dominators.reverse_postorder());
}

struct Numbering<'a> {
    environment: &'a dyn Environment,
    dominators: &'a DominatorTree,
    table: Table,
    conditions: Conditions<'a>,
    loads: Option<LoadElimination<'a>>,
    tasks: Vec<Task>,
    epoch: Epoch,
    /// The last number given to a scope or generation.
    counter: u32,
    /// How many writes have been seen.
    writes: u32,
    /// The generation at the end of each block that has been visited.
    last_generation: SecondaryMap<Block, u32>,
}

/// What is left of the walk.
enum Task {
    Enter {
        block: Block,
        scope: u32,
        generation: Option<u32>,
    },
    /// Go on after this operation, whose regions are done. The rest is from before them.
    Resume {
        op: Op,
        epoch: Epoch,
        writes: u32,
    },
}

impl<'a> Numbering<'a> {
    fn new(
        editor: &Editor,
        dominators: &'a DominatorTree,
        environment: &'a dyn Environment,
    ) -> Self {
        Self {
            environment,
            dominators,
            table: Table::with_capacity(editor.op_count() / 2),
            conditions: Conditions::new(dominators),
            loads: None,
            tasks: Vec::new(),
            epoch: Epoch { scope: 0, generation: 0 },
            counter: 0,
            writes: 0,
            last_generation: SecondaryMap::with_capacity(editor.block_count()),
        }
    }

    fn run(mut self, editor: &mut Editor) {
        self.enter_regions(editor, editor.root());
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Enter { block, scope, generation } => {
                    let generation = generation
                        .or_else(|| self.common_generation(block))
                        .unwrap_or_else(|| self.fresh());
                    self.epoch = Epoch { scope, generation };
                    self.enter_block(editor, block);
                    self.visit_ops(editor, block, editor.first_op(block));
                }
                Task::Resume { op, epoch, writes } => {
                    self.epoch = epoch;
                    if writes != self.writes
                        || editor.opcode(op).info().effects.contains(Effects::WRITE)
                    {
                        self.note_write();
                    }
                    let block = editor.block_of(op).expect("only the root stands in no block");
                    self.visit_ops(editor, block, editor.next_op(op));
                }
            }
        }
        if let Some(loads) = self.loads {
            loads.finish(editor);
        }
    }

    fn enter_regions(&mut self, editor: &mut Editor, op: Op) {
        let opcode = editor.opcode(op);
        let is_open = opcode.is(Traits::STRUCTURED) && !opcode.is(Traits::ISOLATED);
        let runs_once = matches!(opcode, Opcode::If | Opcode::IndexSwitch | Opcode::ExecuteRegion);
        for region in editor.regions(op).iter().rev() {
            let Some(block) = editor.first_block(region) else { continue };
            let scope = if is_open { self.epoch.scope } else { self.fresh() };
            let generation = Some(if runs_once { self.epoch.generation } else { self.fresh() });
            self.tasks.push(Task::Enter { block, scope, generation });
        }
    }

    /// The generation that all predecessors end in. One that closes a loop has none yet.
    fn common_generation(&self, block: Block) -> Option<u32> {
        let mut generations = self
            .dominators
            .cfg()
            .predecessors(block)
            .iter()
            .map(|&source| self.last_generation[source]);
        generations.next().filter(|&first| first != 0 && generations.all(|other| other == first))
    }

    fn enter_block(&mut self, editor: &mut Editor, block: Block) {
        remove_trivial_arguments(editor, block);
        if self.loads.is_some() {
            arguments::merge_equal_arguments(editor, block);
        }
        if let Some(edge) = editor.single_incoming(block) {
            self.conditions.learn_from_edge(editor, edge);
        }
    }

    /// Visits the rest of `block`, or as much as comes before an operation with regions.
    fn visit_ops(&mut self, editor: &mut Editor, block: Block, mut next: Option<Op>) {
        let region = editor.region_of(block);
        let is_ordered = region.is_some_and(|region| {
            !editor.opcode(editor.region_parent(region)).is(Traits::GRAPH | Traits::UNKNOWN)
        });
        while let Some(op) = next {
            next = editor.next_op(op);
            if !editor.regions(op).is_empty() {
                self.tasks.push(Task::Resume { op, epoch: self.epoch, writes: self.writes });
                return self.enter_regions(editor, op);
            }
            self.visit(editor, op, block, is_ordered);
        }
        self.last_generation[block] = self.epoch.generation;
        let children = self
            .dominators
            .children(block)
            .iter()
            .rev()
            .filter(|&&child| editor.region_of(child) == region);
        self.tasks.extend(children.map(|&block| Task::Enter {
            block,
            scope: self.epoch.scope,
            generation: None,
        }));
    }

    fn visit(&mut self, editor: &mut Editor, op: Op, block: Block, is_ordered: bool) {
        self.conditions.apply(editor, op, block);
        if let Some(value) = simplify(editor, op, self.environment) {
            editor.replace_all_uses(editor.result(op), value);
        }
        if is_trivially_dead(editor, op, self.environment) {
            salvage_debug_values(editor, op, self.environment);
            return editor.discard(op);
        }
        let effects = effects(editor, op, self.environment);
        if effects.intersects(Effects::READ | Effects::WRITE) {
            if let Some(loads) = &mut self.loads {
                loads.refresh(op);
            }
            if !is_ordered {
                return self.note_write();
            }
        }
        match editor.as_access(op).filter(|access| access.plain) {
            Some(access) if access.stored.is_some() => {
                self.note_write();
                self.table.leader(editor, op, self.epoch, |_| false);
            }
            Some(_) => self.visit_load(editor, op, block),
            None if effects.contains(Effects::WRITE) => match Intrinsic::of(editor, op) {
                Some(Intrinsic::Assume) => {
                    self.conditions.learn(editor, editor.operands(op)[1], true, block)
                }
                // Around a lifetime marker memory is undefined, and may as well be what it was.
                Some(intrinsic) if intrinsic.is_hint() => {}
                _ => self.note_write(),
            },
            None if is_mergeable(editor, op, effects) => {
                self.visit_expression(editor, op, block, effects)
            }
            None => {}
        }
    }

    fn visit_load(&mut self, editor: &mut Editor, load: Op, block: Block) {
        if let Some(leader) = self.leader(editor, load, block, self.epoch) {
            weaken_promises(editor, leader, load);
            let value = match &self.loads {
                Some(loads) => loads.held_by(editor, leader),
                None => held_value(editor, leader),
            };
            editor.replace_with_value(load, value);
        } else if let Some(loads) = &mut self.loads {
            loads.eliminate(editor, load);
        }
    }

    fn visit_expression(&mut self, editor: &mut Editor, op: Op, block: Block, effects: Effects) {
        let epoch = if effects.contains(Effects::READ) {
            self.epoch
        } else {
            Epoch { generation: 0, ..self.epoch }
        };
        if let Some(outcome) = self.outcome_by_negation(editor, op, block) {
            let outcome = editor.constant(Constant::bool(outcome));
            editor.replace_with_value(op, outcome);
        } else if let Some(leader) = self.leader(editor, op, block, epoch) {
            let kept = *editor.operator(leader);
            let results = editor.results(leader);
            let flags = kept.flags & (editor.operator(op).flags | !Flags::PROMISES);
            editor.set_operator(leader, Operator { flags, ..kept });
            for (old, new) in editor.results(op).iter().zip(results) {
                editor.replace_all_uses(old, new);
            }
            editor.discard(op);
        }
    }

    /// The outcome of the comparison `op`, if a branch has decided its negation.
    fn outcome_by_negation(&self, editor: &Editor, op: Op, block: Block) -> Option<bool> {
        editor.operator(op).predicate?;
        let negation =
            self.table.find(editor, &Expression::of(editor, op).negated()?, self.epoch.scope)?;
        Some(editor.as_int(self.conditions.known(editor.result(negation), block)?)?.is_zero())
    }

    #[inline]
    fn leader(&mut self, editor: &Editor, op: Op, block: Block, epoch: Epoch) -> Option<Op> {
        let later_types =
            |op| editor.results(op).iter().skip(1).map(|result| editor.type_of(result));
        self.table.leader(editor, op, epoch, |leader| {
            editor.block_of(leader).is_some_and(|home| self.dominators.dominates(home, block))
                && later_types(leader).eq(later_types(op))
        })
    }

    fn note_write(&mut self) {
        self.writes += 1;
        self.epoch.generation = self.fresh();
    }

    fn fresh(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }
}

/// Whether `op`, which writes no memory, can stand for another like it. If it unwinds or diverges,
/// that one never runs.
fn is_mergeable(editor: &Editor, op: Op, effects: Effects) -> bool {
    let operator = editor.operator(op);
    let has_metadata_operand =
        || editor.operands(op).iter().any(|&operand| editor.type_of(operand) == Type::METADATA);
    editor.results(op).first().is_some_and(|result| editor.type_of(result).is_mergeable())
        && !effects.contains(Effects::ALLOCATE)
        && !operator.opcode.is(Traits::TERMINATOR | Traits::UNIQUE | Traits::PAD | Traits::UNKNOWN)
        && operator.is_plain()
        && !operator.attributes.entries().iter().any(|entry| entry.1.is_opaque())
        && editor.decorations(op).all(|decoration| editor.opcode(decoration).is(Traits::WEAK))
        && !(operator.opcode == Opcode::Call && has_metadata_operand())
}
