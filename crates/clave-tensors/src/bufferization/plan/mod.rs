//! Decides for one function which tensors share a buffer, which are copied, and where each buffer
//! is freed. It changes nothing.
//!
//! An operation writes in place if the [storage](super::storage) allows it, and else into a copy.
//! What crosses the edge of a region or a block either stays in one buffer on all paths, or is handed over
//! with the duty to free it. So no flag at run time has to say who owns a buffer.

mod control;
mod destinations;
mod frees;
mod lending;

use clave_ir::lower::lowered_type;
use clave_ir::{
    Block, ConstantKind, Declarations, DominatorTree, Editor, Op, Opcode, Position, Region, Traits,
    Value,
};
use clave_mlir::attributes::{as_typed, is_dense, stored_elements, typed};
use clave_mlir::types::{Shaped, with_element};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::role::{Convention, Role, is_plain_tensor};
use super::storage::{Lifetime, Memory, Place, Right, input};
use super::{Boundaries, BufferizationOp};
use crate::inspect::Inspect;
use crate::linalg::Structured;
use crate::tensor::TensorOp;

/// What an operation gets in place of the buffer of an operand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Substitute {
    /// A new buffer of its shape.
    Blank,
    /// A new buffer with its elements.
    Copy,
}

#[derive(Default)]
pub(super) struct Plan {
    /// The operations that have to do with tensors, each before those that it leads to.
    pub steps: Vec<(Op, Role)>,
    /// By operation and operand.
    pub substitutes: FxHashMap<(Op, usize), Substitute>,
    /// The results of loops and choices that are in the same buffer as another tensor, on all
    /// paths.
    pub pinned: FxHashMap<Value, Value>,
    /// The tensors whose buffers have no layout, where their operation cannot tell that by itself.
    pub dense: FxHashSet<Value>,
    /// The insertions that have nothing to do.
    pub idle: FxHashSet<Op>,
    /// The tensors that come from what is not bufferized.
    pub imports: Vec<Value>,
    /// The arguments of blocks that branches lead to.
    pub merged: Vec<Value>,
    /// The tensor whose buffer is to be freed at each place.
    pub frees: Vec<(Position, Value)>,
    /// The operations for which the plan is wrong, and why. It must be made again without them.
    pub refusals: Vec<(Op, &'static str)>,
}

type Tensors = SmallVec<[(usize, Value); 4]>;

pub(super) struct Planner<'a> {
    pub editor: &'a Editor,
    pub dominators: &'a DominatorTree,
    pub declarations: &'a dyn Declarations,
    pub boundaries: Boundaries,
    pub memory: Memory<'a>,
    pub plan: Plan,
}

impl Planner<'_> {
    /// The plan for `function`. Without a `convention`, its parameters stay tensors.
    pub fn plan(mut self, function: Op, convention: Option<&Convention>) -> Plan {
        if let Some(convention) = convention
            && let Some(entry) = self.editor.child_blocks(function).next()
        {
            for (index, parameter) in self.tensors(self.editor.arguments(entry).iter().copied()) {
                let right = if convention.may_write(index) { Right::Write } else { Right::Read };
                self.memory.create(parameter, right, convention.is_dense);
            }
        }
        self.regions(function);
        self.check_destinations();
        if self.boundaries == Boundaries::Final {
            self.free_storages();
        }
        self.plan
    }

    /// The tensors among `values`, with their positions.
    fn tensors(&self, values: impl IntoIterator<Item = Value>) -> Tensors {
        values
            .into_iter()
            .enumerate()
            .filter(|pair| is_plain_tensor(self.editor.type_of(pair.1)))
            .collect()
    }

    fn tensor_operands(&self, op: Op) -> Tensors {
        self.tensors(self.editor.operands(op).iter().copied())
    }

    fn regions(&mut self, op: Op) {
        for region in self.editor.regions(op) {
            for block in self.blocks_in_order(region) {
                self.block(block);
            }
        }
    }

    fn blocks_in_order(&self, region: Region) -> SmallVec<[Block; 1]> {
        let editor = self.editor;
        if editor.blocks(region).nth(1).is_none() {
            return editor.blocks(region).collect();
        }
        let all = self.dominators.reverse_postorder().iter().copied();
        all.filter(|&block| editor.region_of(block) == Some(region)).collect()
    }

    fn block(&mut self, block: Block) {
        let editor = self.editor;
        let is_merge = !editor.is_entry(block)
            && editor
                .incoming(block)
                .all(|edge| editor.opcode(editor.edge_source(edge)).is(Traits::BRANCH));
        for (_, argument) in self.tensors(editor.arguments(block).iter().copied()) {
            if is_merge {
                self.plan.merged.push(argument);
                self.memory.create(argument, Right::Own, true);
            } else if !self.memory.places.contains_key(&argument) {
                self.import(argument);
            }
        }
        for op in editor.ops(block) {
            let mut values = editor.inputs(op).chain(editor.results(op));
            if editor.opcode(op).is(Traits::FUNCTION) {
                continue;
            } else if values.any(|value| is_plain_tensor(editor.type_of(value))) {
                self.operation(op);
            } else {
                self.regions(op);
            }
        }
    }

    fn import(&mut self, tensor: Value) {
        self.plan.imports.push(tensor);
        self.memory.create(tensor, Right::Read, false);
    }

    fn operation(&mut self, op: Op) {
        let editor = self.editor;
        let operands = self.tensor_operands(op);
        // In a graph a use may come first.
        let is_ready = editor.opcode(op) == Opcode::Constant
            || operands.iter().all(|(_, operand)| self.memory.places.contains_key(operand));
        let role = if is_ready { Role::of(editor, op, self.boundaries) } else { Role::Foreign };
        self.plan.steps.push((op, role.clone()));
        match role {
            Role::Allocate => self.memory.create(editor.result(op), Right::Own, true),
            Role::Constant => self.constant(op),
            Role::Read | Role::Measure | Role::Terminator => {}
            Role::Update(outputs) => {
                for (operand, result) in outputs.zip(editor.results(op)) {
                    self.update(op, operand, result);
                }
                self.regions(op);
            }
            Role::Slice => self.view(op, false, Some(op)),
            Role::Cast => self.cast(op),
            Role::Reshape if self.memory.rely_on_density(operands[0].1) => {
                self.view(op, true, None)
            }
            Role::Reshape => self.substitute(op, 0, Substitute::Copy, editor.result(op)),
            Role::ToTensor => self.adopt_buffer(op),
            Role::ToBuffer => self.lend_buffer(op),
            Role::Release if self.memory.may_take(op, 0) => {
                self.memory.storage(operands[0].1).right = Right::Write
            }
            Role::Release => _ = self.plan.idle.insert(op),
            Role::Call => self.call(op),
            Role::Return | Role::Branch => self.hand_over_all(op),
            Role::Loop | Role::SharedLoop => self.carry(op, role == Role::SharedLoop),
            Role::While => self.while_loop(op),
            Role::Choice => self.choice(op),
            Role::Foreign => self.foreign(op),
        }
    }

    /// Its global has no place in the source, so elements that cannot be lowered are reported here.
    fn constant(&mut self, op: Op) {
        let editor = self.editor;
        let result = editor.result(op);
        self.memory.create(result, Right::Read, true);
        let written = editor.element(result);
        let is_native = written.is_int() || written.float_kind().is_some();
        if self.boundaries == Boundaries::Final
            && let Some(&ConstantKind::Other(attr)) = editor.literal(result).map(|it| &it.kind)
            && !(is_native && is_dense(attr))
            && let Some((literal, ty)) = as_typed(attr)
        {
            let element =
                if is_native { written } else { lowered_type(written, self.declarations) };
            let fault = stored_elements(typed(literal, with_element(ty, element))).err();
            self.plan.refusals.extend(fault.map(|reason| (op, reason)));
        }
    }

    /// Gives `op` a new buffer for an operand, which `result` then owns.
    fn substitute(&mut self, op: Op, operand: usize, substitute: Substitute, result: Value) {
        self.plan.substitutes.insert((op, operand), substitute);
        self.memory.create(result, Right::Own, true);
    }

    /// Whether `op` may write to the buffer of an operand. If so, it is taken to.
    fn write(&mut self, op: Op, operand: usize) -> bool {
        let may_write = self.memory.may_write(op, operand);
        self.memory.storage(self.editor.operands(op)[operand]).is_written |= may_write;
        may_write
    }

    fn update(&mut self, op: Op, operand: usize, result: Value) {
        let editor = self.editor;
        let tensor = editor.operands(op)[operand];
        let place = self.memory.places[&tensor];
        let is_materialized = BufferizationOp::of(editor, op) == Some(BufferizationOp::Materialize)
            && self.memory.places[&editor.operands(op)[0]].identity == place.identity;
        if is_materialized || self.memory.is_in_its_slot(op) {
            self.plan.idle.insert(op);
        } else if !self.write(op, operand) {
            return self.substitute(op, operand, self.substitute_for(op, operand), result);
        }
        self.memory.settle(result, place);
    }

    /// A copy, unless the operand has no elements yet, or `op` replaces them all unseen.
    fn substitute_for(&self, op: Op, operand: usize) -> Substitute {
        let editor = self.editor;
        let is_blank = TensorOp::Empty.defining(editor, input(editor, op, operand)).is_some();
        let is_overwritten = match Structured::of(editor, op).zip(editor.sole_block(op, 0)) {
            Some((nest, (block, _))) => {
                nest.maps[operand].is_permutation()
                    && !editor.is_used(editor.arguments(block)[operand])
            }
            None => BufferizationOp::of(editor, op) == Some(BufferizationOp::Materialize),
        };
        if is_blank || is_overwritten { Substitute::Blank } else { Substitute::Copy }
    }

    fn view(&mut self, op: Op, is_dense: bool, window: Option<Op>) {
        let source = self.memory.places[&self.editor.operands(op)[0]];
        let identity = self.editor.result(op);
        self.memory.settle(
            identity,
            Place { storage: source.storage, identity, is_dense, window: window.or(source.window) },
        );
    }

    fn cast(&mut self, op: Op) {
        let source = self.editor.operands(op)[0];
        let is_ranked =
            |value| Shaped::of(self.editor.type_of(value)).is_some_and(|it| it.shape.is_some());
        let is_dense = if is_ranked(source) && is_ranked(self.editor.result(op)) {
            self.memory.places[&source].is_dense
        } else {
            self.memory.rely_on_density(source)
        };
        if is_dense {
            self.plan.dense.insert(self.editor.result(op));
        }
        self.view(op, is_dense, None);
    }

    fn adopt_buffer(&mut self, op: Op) {
        let editor = self.editor;
        let result = editor.result(op);
        let Some(buffer) = Shaped::of(editor.type_of(editor.operands(op)[0])) else { return };
        // Without `restrict`, the program may change the buffer while the tensor is in use.
        if !editor.has_property(op, "restrict")
            || buffer.shape.is_some() && buffer.strides().is_none()
        {
            return self.substitute(op, 0, Substitute::Copy, result);
        }
        let right = if editor.has_property(op, "writable") { Right::Write } else { Right::Read };
        self.memory.create(result, right, buffer.shape.is_some() && buffer.layout.is_none());
    }

    fn call(&mut self, op: Op) {
        let convention = Convention::of_callee(self.editor, op, self.declarations, self.boundaries);
        for (operand, _) in self.tensor_operands(op) {
            if convention.may_write(operand - 1) && !self.write(op, operand) {
                self.plan.substitutes.insert((op, operand), Substitute::Copy);
            }
        }
        self.own_results(op);
    }

    fn own_results(&mut self, op: Op) {
        for (_, result) in self.tensors(self.editor.results(op)) {
            self.memory.create(result, Right::Own, true);
        }
    }

    /// Has `op` pass on a buffer with the duty to free it: the operand's own if it can, or a copy.
    fn hand_over(&mut self, op: Op, operand: usize) {
        if self.memory.may_take(op, operand) {
            self.memory.storage(input(self.editor, op, operand)).right = Right::Write;
        } else {
            self.plan.substitutes.insert((op, operand), self.substitute_for(op, operand));
        }
    }

    fn hand_over_all(&mut self, op: Op) {
        for (operand, _) in self.tensors(self.editor.inputs(op)) {
            self.hand_over(op, operand);
        }
    }

    fn foreign(&mut self, op: Op) {
        for input in self.editor.inputs(op) {
            if self.memory.places.contains_key(&input) {
                self.memory.prolong(input, Lifetime::Unknown);
            }
        }
        self.regions(op);
        for (_, result) in self.tensors(self.editor.results(op)) {
            self.import(result);
        }
    }
}

/// The terminator of `block`, if it leaves the region.
fn exit(editor: &Editor, block: Block) -> Option<Op> {
    editor
        .terminator(block)
        .filter(|&end| editor.edges(end).is_empty() && editor.opcode(end) != Opcode::Unreachable)
}

fn exits(editor: &Editor, op: Op) -> SmallVec<[Op; 2]> {
    editor.child_blocks(op).filter_map(|block| exit(editor, block)).collect()
}

fn is_defined_in(editor: &Editor, value: Value, op: Op) -> bool {
    let region = editor.defining_block(value).and_then(|block| editor.region_of(block));
    region.is_some_and(|region| editor.is_within(editor.region_parent(region), op))
}
