//! The operations of a vector loop, for any number of lanes.
//!
//! Loads and stores keep their order. All else is made when it is first needed, so what only
//! computes addresses or tests for exits is left out. Each block has a mask of the lanes that pass
//! it, and each of its arguments becomes a chain of selects.

use clave_ir::{Block, Constant, Definition, Edge, Editor, Flags, Op, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::bytes::lane_type;
use super::memory::{Memory, Pattern};
use super::outcome::Outcome;
use super::reductions::Reduction;
use crate::Environment;
use crate::loops::evolution::Widening;
use crate::loops::{Evolution, Progression};
use crate::vectorize::lanes::Operation;
use crate::vectorize::machine::lane_bits;

/// The position of a [`Node`] in its plan.
pub(super) type Id = usize;

/// A vector, or a store.
pub(super) struct Node {
    pub kind: Kind,
    /// The type of a lane.
    pub ty: Type,
    /// The width of a lane in a register. A mask is as wide as what was compared.
    pub bits: u32,
    /// Whether all lanes of all rounds are the same, so that it is made before the loop.
    pub is_uniform: bool,
    /// The operation that it stands for.
    pub model: Option<Op>,
}

pub(super) enum Kind {
    Invariant(Value),
    Constant(Constant),
    Counter(Progression),
    /// What the last turn of the vector loop has left for the header's argument at this index.
    Carried(usize),
    /// The same as a scalar, for a tally.
    Total(usize),
    /// A total, plus the number of lanes that a mask has set.
    Tally(Id, Id),
    /// The last lane of the first, then all lanes of the second but its last.
    Shifted(Id, Id),
    /// `has_halves` says that the operands of a product fit half their width.
    Compute {
        operation: Operation,
        operands: SmallVec<[Id; 3]>,
        has_halves: bool,
    },
    Load {
        access: usize,
        mask: Option<Id>,
    },
    /// A strided store has a value for each member of its group.
    Store {
        access: usize,
        values: SmallVec<[Id; 1]>,
        mask: Option<Id>,
    },
}

/// A vector loop. A node's operands come before it.
pub(super) struct Plan {
    pub nodes: Vec<Node>,
    /// For each argument of the header, its value in the next round.
    pub nexts: Vec<Outcome>,
    /// The values that are used after the loop, if the vector loop may take its last round.
    pub results: Option<Vec<(Value, Outcome)>>,
}

impl Plan {
    pub fn of(
        editor: &Editor,
        evolution: &mut Evolution<'_>,
        memory: &Memory,
        has_exact_count: bool,
        environment: &dyn Environment,
    ) -> Option<Self> {
        let subject = evolution.subject;
        let carried = subject.carried(editor);
        let mut reductions = Vec::new();
        for &each in &carried {
            if editor.type_of(each.current).is_vector() {
                return None;
            }
            let is_counter = evolution.of(editor, each.current).is_some();
            reductions.push(if is_counter { None } else { Reduction::of(editor, evolution, each) });
        }
        let mut planner = Planner {
            editor,
            environment,
            evolution,
            memory,
            reductions,
            nodes: Vec::new(),
            known: FxHashMap::default(),
            masks: FxHashMap::default(),
        };
        for index in 0..memory.accesses.len() {
            planner.add_access(index)?;
        }
        let mut nexts = Vec::new();
        for each in &carried {
            if let Some(counter) = planner.evolution.of(editor, each.current) {
                nexts.push(Outcome::Counter(counter.offset(counter.step)));
                continue;
            }
            // This fails if the value depends on itself and is no reduction.
            if planner.reduction_of(each.current).is_none() {
                planner.vector(each.current)?;
            }
            nexts.push(planner.lanes_outcome(each.next)?);
        }
        let mut results = None;
        if has_exact_count && !memory.reads_past_last {
            let needed = planner.nodes.len();
            let outcome = |result| Some((result, planner.outcome(result)?));
            results = subject.results(editor).into_iter().map(outcome).collect();
            if results.is_none() {
                planner.nodes.truncate(needed);
            }
        }
        Some(Self { nodes: planner.nodes, nexts, results })
    }

    /// How the vector loop hands on each scalar.
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.nexts.iter().chain(self.results.iter().flatten().map(|result| &result.1))
    }

    /// Whether the lanes may hold their rounds from the last to the first, since all memory runs
    /// backwards and nothing else tells them apart.
    pub fn is_mirrored(&self, memory: &Memory) -> bool {
        let is_ordered = |node: &Node| matches!(node.kind, Kind::Counter(_) | Kind::Shifted(..));
        memory.patterns.iter().all(|it| matches!(it, Pattern::Backward | Pattern::Uniform))
            && !self.nodes.iter().any(is_ordered)
            && !self.outcomes().any(|outcome| matches!(outcome, Outcome::LastLane(_)))
    }
}

pub(super) struct Planner<'a, 'e> {
    pub editor: &'a Editor,
    environment: &'a dyn Environment,
    pub evolution: &'a mut Evolution<'e>,
    memory: &'a Memory,
    /// For each argument of the header.
    pub reductions: Vec<Option<Reduction>>,
    pub nodes: Vec<Node>,
    /// The node for each value in each type, or `None` while it is being made.
    pub known: FxHashMap<(Value, Type), Option<Id>>,
    masks: FxHashMap<Block, Mask>,
}

/// Which lanes take part. `None` stands for all.
type Mask = Option<Id>;

impl Planner<'_, '_> {
    fn add_access(&mut self, index: usize) -> Option<()> {
        let memory = self.memory;
        let access = &memory.accesses[index];
        if memory.place(index) != index {
            return Some(());
        }
        let pattern = memory.patterns[index];
        let ty = lane_type(access.ty);
        let mut mask = None;
        if !memory.is_harmless[index] || access.is_store {
            mask = self.block_mask(self.editor.block_of(access.op)?)?;
        }
        if let Some(mask) = mask
            && memory.is_harmless[index]
        {
            // The other lanes are written too in this round, so they may get their old values now.
            let new = self.vector(self.editor.operands(access.op)[0])?;
            let old = self.add(Kind::Load { access: index, mask: None }, ty, Some(access.op))?;
            let values = smallvec![self.compute(Opcode::Select, &[mask, new, old], ty, None)?];
            self.add(Kind::Store { access: index, values, mask: None }, ty, Some(access.op))?;
            return Some(());
        }
        if mask.is_some() && (pattern != Pattern::Forward || ty != access.ty) {
            return None;
        }
        if !access.is_store {
            let id = self.add(Kind::Load { access: index, mask }, ty, Some(access.op))?;
            self.nodes[id].is_uniform = pattern == Pattern::Uniform;
            self.known.insert((self.editor.result(access.op), ty), Some(id));
            return Some(());
        }
        let mut members = vec![(index, 0)];
        if let Pattern::Strided { leader, .. } = pattern {
            members = memory.members(leader).collect();
            members.sort_by_key(|member| member.1);
        }
        let mut values = SmallVec::new();
        for &(member, _) in &members {
            values.push(self.vector(self.editor.operands(memory.accesses[member].op)[0])?);
        }
        self.add(Kind::Store { access: members[0].0, values, mask }, ty, Some(access.op))?;
        Some(())
    }

    /// The lanes of `value`.
    pub fn vector(&mut self, value: Value) -> Option<Id> {
        self.low_bits(value, lane_type(self.editor.type_of(value)))
    }

    /// The lanes of `value` in type `ty`, which is its own or a narrower integer.
    pub fn low_bits(&mut self, value: Value, ty: Type) -> Option<Id> {
        if let Some(&known) = self.known.get(&(value, ty)) {
            return known;
        }
        self.known.insert((value, ty), None);
        let id = self.make(value, ty)?;
        self.known.insert((value, ty), Some(id));
        Some(id)
    }

    fn make(&mut self, value: Value, ty: Type) -> Option<Id> {
        let editor = self.editor;
        let is_whole = lane_type(editor.type_of(value)) == ty;
        if let Some(int) = editor.as_int(value) {
            let constant = Constant::int(ty, int.resize_unsigned(ty.int_width()?));
            return self.add(Kind::Constant(constant), ty, None);
        }
        if self.evolution.subject.is_invariant(editor, value) {
            if editor.type_of(value).is_vector() {
                return None;
            }
            return if is_whole {
                self.add(Kind::Invariant(value), ty, None)
            } else {
                self.narrowed(value, ty)
            };
        }
        if let Some(counter) = self.as_counter(value, ty) {
            return self.add(Kind::Counter(counter), ty, None);
        }
        if let Some((intrinsic, [left, right])) = self.saturation(value, ty) {
            let lanes = [self.low_bits(left, ty)?, self.low_bits(right, ty)?];
            let call = Operation::Call(intrinsic, Flags::empty());
            return self.compute(call, &lanes, ty, editor.defining_op(value));
        }
        match editor.definition(value) {
            Definition::Argument(block, index) if block != self.evolution.subject.header => {
                self.join(block, index as usize, ty, |this, input| this.low_bits(input, ty))
            }
            _ if !is_whole => self.narrowed(value, ty),
            Definition::Argument(_, index) => self.carried(index as usize, ty),
            Definition::Result(op) => self.whole(op),
            Definition::Constant(_) | Definition::Removed => None,
        }
    }

    fn as_counter(&mut self, value: Value, ty: Type) -> Option<Progression> {
        let width = ty.int_width().filter(|&width| width >= 8)?;
        self.evolution.at_width(self.editor, value, width, Widening::None)
    }

    fn carried(&mut self, index: usize, ty: Type) -> Option<Id> {
        let carried = self.add(Kind::Carried(index), ty, None)?;
        if self.reductions[index].is_some() {
            return Some(carried);
        }
        let carried_value = self.evolution.subject.carried(self.editor)[index];
        // The counters that get here are pointers or have odd widths, and have no lanes.
        if self.evolution.of(self.editor, carried_value.current).is_some() {
            return None;
        }
        let next = carried_value.next;
        let current = self.vector(next)?;
        self.add(Kind::Shifted(carried, current), ty, None)
    }

    /// The argument of `block` at `index`, from the `lanes` of its inputs.
    pub fn join(
        &mut self,
        block: Block,
        index: usize,
        ty: Type,
        lanes: impl Fn(&mut Self, Value) -> Option<Id>,
    ) -> Option<Id> {
        let editor = self.editor;
        let mut edges: SmallVec<[Edge; 4]> = editor.incoming(block).collect();
        edges.sort_unstable();
        let mut chosen = None;
        for edge in edges {
            let input = lanes(self, editor.edge_arguments(edge)[index])?;
            chosen = Some(match chosen {
                None => input,
                Some(other) => match self.edge_mask(edge)? {
                    Some(mask) => self.compute(Opcode::Select, &[mask, input, other], ty, None)?,
                    None => input,
                },
            });
        }
        chosen
    }

    fn block_mask(&mut self, block: Block) -> Option<Mask> {
        let editor = self.editor;
        if self.evolution.subject.always_passes(editor, block) {
            return Some(None);
        }
        if let Some(&mask) = self.masks.get(&block) {
            return Some(mask);
        }
        let mut union = None;
        for edge in editor.incoming(block) {
            let Some(mask) = self.edge_mask(edge)? else { return Some(None) };
            union = Some(match union {
                Some(other) => self.compute(Opcode::Or, &[other, mask], Type::I1, None)?,
                None => mask,
            });
        }
        self.masks.insert(block, union);
        Some(union)
    }

    fn edge_mask(&mut self, edge: Edge) -> Option<Mask> {
        let editor = self.editor;
        let source = editor.edge_source_block(edge);
        let passing = self.block_mask(source)?;
        let branch = editor.edge_source(edge);
        let subject = self.evolution.subject;
        let may_leave = editor.successors(source).any(|target| !subject.contains(target));
        if editor.opcode(branch) == Opcode::Jump || may_leave {
            return Some(passing);
        }
        let mut taken = self.vector(editor.operands(branch)[0])?;
        if editor.edges(branch).get(0) != edge {
            let all = self.add(Kind::Constant(Constant::bool(true)), Type::I1, None)?;
            taken = self.compute(Opcode::Xor, &[taken, all], Type::I1, None)?;
        }
        // The condition may be poison in the lanes that do not get here.
        if let Some(passing) = passing {
            let none = self.add(Kind::Constant(Constant::bool(false)), Type::I1, None)?;
            taken = self.compute(Opcode::Select, &[passing, taken, none], Type::I1, None)?;
        }
        Some(Some(taken))
    }

    pub fn compute(
        &mut self,
        operation: impl Into<Operation>,
        operands: &[Id],
        ty: Type,
        model: Option<Op>,
    ) -> Option<Id> {
        let operation = operation.into();
        let kind = Kind::Compute { operation, operands: operands.into(), has_halves: false };
        let id = self.add(kind, ty, model)?;
        self.nodes[id].is_uniform = operands.iter().all(|&operand| self.nodes[operand].is_uniform);
        if ty == Type::I1 {
            self.nodes[id].bits = operands.iter().map(|&operand| self.nodes[operand].bits).max()?;
        }
        Some(id)
    }

    pub fn add(&mut self, kind: Kind, ty: Type, model: Option<Op>) -> Option<Id> {
        let bits = if ty == Type::I1 { 8 } else { lane_bits(ty, self.environment)? };
        let is_uniform = matches!(kind, Kind::Invariant(_) | Kind::Constant(_));
        self.nodes.push(Node { kind, ty, bits, is_uniform, model });
        Some(self.nodes.len() - 1)
    }
}
