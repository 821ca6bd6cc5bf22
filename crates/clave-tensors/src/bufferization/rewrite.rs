//! Carries out a [plan](super::plan).
//!
//! Each tensor is replaced with its buffer as soon as that exists, so an operation finds buffers as
//! its operands. Those that are replaced stay until the end, since they mark where to free.

use clave_ir::lower::{Emitter, Parts};
use clave_ir::{
    Attr, Body, Builder, ConstantKind, Fingerprint, Linkage, Name, Op, Opcode, Operator, Position,
    Symbol, Type, Value, key,
};
use clave_mlir::types::Shaped;
use rustc_hash::FxHashMap;

use super::buffers::{cast, copy, densified, duplicate, insert_slice, reshaped_as, subview};
use super::calls::adopt_results;
use super::cleanup::{drop_pinned, erase_unused, export};
use super::plan::{Plan, Substitute};
use super::role::{Convention, Role, dense_type, is_plain_tensor, strided_type};
use super::{Boundaries, BufferizationOp};
use crate::emit::{ALIGNMENT, Emit};
use crate::inspect::{Inspect, extents};
use crate::operation::{operator, standard};
use crate::tensor::TensorOp;

struct Rewriter<'a, 'e> {
    emitter: &'a mut Emitter<'e>,
    plan: &'a Plan,
    boundaries: Boundaries,
    /// What each tensor has been replaced with.
    buffers: FxHashMap<Value, Value>,
    replaced: Vec<Op>,
    /// For each call, the last operation that still needs its arguments.
    call_ends: FxHashMap<Op, Op>,
    /// The operands that must be tensors again, with their types.
    exports: Vec<(Op, usize, Type)>,
}

/// Rewrites the function that `emitter` is at.
pub(super) fn rewrite(emitter: &mut Emitter<'_>, plan: &Plan, boundaries: Boundaries) {
    let function = emitter.op;
    let first_new = emitter.op_count();
    let mut rewriter = Rewriter {
        emitter,
        plan,
        boundaries,
        buffers: FxHashMap::default(),
        replaced: Vec::new(),
        call_ends: FxHashMap::default(),
        exports: Vec::new(),
    };
    rewriter.bridge_foreign_ops();
    for &argument in &plan.merged {
        let ty = dense_type(rewriter.emitter.type_of(argument));
        rewriter.emitter.set_type(argument, ty);
    }
    for (op, role) in &plan.steps {
        rewriter.emitter.op = *op;
        rewriter.step(role);
    }
    rewriter.finish(first_new);
    emitter.op = function;
}

impl Rewriter<'_, '_> {
    fn bridge_foreign_ops(&mut self) {
        let emitter = &mut *self.emitter;
        for &(op, _) in self.plan.steps.iter().filter(|step| step.1 == Role::Foreign) {
            for (index, input) in Body::inputs(emitter, op).enumerate() {
                if is_plain_tensor(emitter.type_of(input)) && emitter.as_constant(input).is_none() {
                    self.exports.push((op, index, emitter.type_of(input)));
                }
            }
        }
        let read_only = operator(BufferizationOp::ToBuffer, &[("read_only", Attr::UNIT)]);
        for &tensor in &self.plan.imports {
            let position = match (emitter.defining_op(tensor), emitter.defining_block(tensor)) {
                (Some(source), _) => Position::After(source),
                (_, Some(block)) => Position::Start(block),
                _ => continue,
            };
            let ty = strided_type(emitter.type_of(tensor));
            let bridge = emitter.create(position, read_only, &[tensor], &[ty]);
            // Later passes take a constant out of its block, so its bridge keeps the refusal too.
            if let Some(source) = emitter.defining_op(tensor)
                && emitter.opcode(source) == Opcode::Constant
                && emitter.operator(source).is_refused()
            {
                let refused = Operator { opcode: read_only.opcode, ..*emitter.operator(source) };
                emitter.set_operator(bridge, refused);
                emitter.locate_like(bridge, source);
            }
            let buffer = emitter.result(bridge);
            emitter.replace_uses_if(tensor, buffer, |editor, slot| editor.user_op(slot) != bridge);
            self.buffers.insert(tensor, buffer);
        }
    }

    fn step(&mut self, role: &Role) {
        let op = self.emitter.op;
        if *role == Role::Terminator && TensorOp::of(self.emitter, op).is_some() {
            return self.parallel_insertion();
        }
        let substitutes = self.substitute_operands(op);
        let inputs = self.emitter.inputs();
        match role {
            Role::Allocate => self.allocate(),
            Role::Constant => self.constant(),
            Role::Read | Role::Measure => self.read(),
            Role::Update(outputs) => self.update(&inputs[outputs.clone()]),
            Role::Slice => {
                let view = subview(self.emitter, op, inputs[0], self.emitter.result_type());
                self.replace_with(view);
            }
            Role::Cast => self.cast(),
            Role::Reshape => self.reshape(),
            Role::ToTensor => {
                let buffer =
                    reshaped_as(self.emitter.type_of(inputs[0]), self.emitter.result_type());
                let buffer = cast(self.emitter, inputs[0], buffer);
                self.replace_with(buffer);
            }
            Role::ToBuffer => {
                let buffer = cast(self.emitter, inputs[0], self.emitter.result_type());
                self.replace_with(buffer);
            }
            Role::Release => {
                if !self.plan.idle.contains(&op) {
                    self.emitter.emit_op(Opcode::MemRefDealloc, &inputs, &[]);
                }
                self.replaced.push(op);
            }
            Role::Call => self.call(substitutes),
            Role::Loop | Role::SharedLoop | Role::While | Role::Choice => self.region_op(role),
            Role::Branch => self.cast_edge_arguments(),
            Role::Terminator | Role::Return | Role::Foreign => {}
        }
    }

    /// Gives `op` the new buffers that the plan asks for, and returns those.
    fn substitute_operands(&mut self, op: Op) -> Parts {
        let mut buffers = Parts::new();
        for (index, slot) in self.emitter.input_uses(op).enumerate().collect::<Vec<_>>() {
            if let Some(&substitute) = self.plan.substitutes.get(&(op, index)) {
                let old = self.emitter.used_value(slot);
                let new = duplicate(self.emitter, old, substitute);
                self.emitter.set_use(slot, new);
                buffers.push(new);
            }
        }
        buffers
    }

    fn settle(&mut self, tensor: Value, buffer: Value) {
        self.emitter.replace_all_uses(tensor, buffer);
        self.buffers.insert(tensor, buffer);
    }

    /// Puts `value` in the place of the operation's result.
    fn replace_with(&mut self, value: Value) {
        let op = self.emitter.op;
        let result = self.emitter.result(op);
        if self.emitter.defining_op(value).is_some_and(|source| source > op) {
            self.emitter.name_like(value, result);
        }
        self.settle(result, value);
        self.replaced.push(op);
    }

    fn allocate(&mut self) {
        let emitter = &mut *self.emitter;
        let ty = emitter.result_type();
        let buffer = match *emitter.group(emitter.op, "copy") {
            [source] => duplicate(emitter, source, Substitute::Copy),
            _ => {
                let sizes = Parts::from(emitter.group(emitter.op, "sizes"));
                emitter.allocate(clave_mlir::types::element(ty), &extents(ty), &sizes)
            }
        };
        self.replace_with(buffer);
    }

    /// Makes a private global of the elements. It is named by its content, so functions share it.
    fn constant(&mut self) {
        let emitter = &mut *self.emitter;
        let Some(&ConstantKind::Other(elements)) =
            emitter.as_constant(emitter.inputs()[0]).map(|it| &it.kind)
        else {
            return;
        };
        let ty = dense_type(emitter.result_type());
        let properties = [
            ("constant", Attr::UNIT),
            ("initial_value", elements),
            ("sym_visibility", Attr::string("private")),
            ("type", ty.into()),
        ];
        let global = operator(standard("memref.global"), &properties)
            .with_align(ALIGNMENT)
            .with_attribute(key::LINKAGE, Attr::text(Linkage::Internal.word()));
        let global = Builder::new(global).finish();
        // MLIR's text has no tags, so the name must tell the constants apart too.
        let tag = global.fingerprint() as u64;
        let symbol = Symbol::tagged(Name::new(format!("__constant_{tag:016x}")), tag);
        emitter.add_item(symbol, global);
        let buffer = emitter.emit(
            operator(standard("memref.get_global"), &[("name", symbol.into())]),
            &[],
            ty,
        );
        self.replace_with(buffer);
    }

    fn read(&mut self) {
        let emitter = &mut *self.emitter;
        let op = emitter.op;
        let opcode = match TensorOp::of(emitter, op) {
            Some(TensorOp::Extract) => Opcode::MemRefLoad,
            Some(TensorOp::Dim) => standard("memref.dim"),
            Some(TensorOp::Rank) => standard("memref.rank"),
            _ if BufferizationOp::of(emitter, op).is_some() => return self.update(&[]),
            _ => return,
        };
        let changed = Operator { opcode, ..*emitter.operator(op) };
        emitter.set_operator(op, changed);
    }

    /// Rewrites an operation whose results are in the buffers of its `outputs`.
    fn update(&mut self, outputs: &[Value]) {
        let op = self.emitter.op;
        for (result, &buffer) in self.emitter.results(op).iter().zip(outputs) {
            self.settle(result, buffer);
        }
        let emitter = &mut *self.emitter;
        let inputs = emitter.inputs();
        match TensorOp::of(emitter, op) {
            _ if self.plan.idle.contains(&op) => {}
            Some(TensorOp::Insert) => emitter.store(inputs[0], inputs[1], &inputs[2..]),
            Some(_) => insert_slice(emitter, op),
            None if BufferizationOp::of(emitter, op).is_some() => {
                copy(emitter, inputs[0], inputs[1])
            }
            None => {
                emitter.reshape_results(op, |_| false, &[]);
                return;
            }
        }
        self.replaced.push(op);
    }

    /// Inserts before the terminator of the `scf.forall`, after all that is to be inserted is safe.
    fn parallel_insertion(&mut self) {
        let op = self.emitter.op;
        let Some(end) = self.emitter.parent_op(op) else { return };
        self.emitter.op = end;
        if self.emitter.previous_op(op).is_none() {
            for insertion in self.emitter.nested_ops(end).collect::<Vec<_>>() {
                self.substitute_operands(insertion);
            }
        }
        if !self.plan.idle.contains(&op) {
            insert_slice(self.emitter, op);
        }
        if self.plan.substitutes.contains_key(&(op, 0)) {
            let temporary = self.emitter.operands(op)[0];
            self.emitter.emit_op(Opcode::MemRefDealloc, &[temporary], &[]);
        }
        self.replaced.push(op);
    }

    fn cast(&mut self) {
        let source = self.emitter.inputs()[0];
        let from = self.emitter.type_of(source);
        let result = self.emitter.result(self.emitter.op);
        let to = self.emitter.type_of(result);
        let is_unranked = Shaped::of(from).is_some_and(|buffer| buffer.shape.is_none());
        let ty = if is_unranked && self.plan.dense.contains(&result) {
            dense_type(to)
        } else {
            reshaped_as(from, to)
        };
        let buffer = cast(self.emitter, source, ty);
        self.replace_with(buffer);
    }

    fn reshape(&mut self) {
        let emitter = &mut *self.emitter;
        let op = emitter.op;
        let mut operands = emitter.inputs();
        let mut temporary = None;
        let name = match TensorOp::of(emitter, op) {
            Some(TensorOp::ExpandShape) => "memref.expand_shape",
            Some(TensorOp::CollapseShape) => "memref.collapse_shape",
            _ => {
                temporary = densified(emitter, operands[1]);
                operands[1] = temporary.unwrap_or(operands[1]);
                "memref.reshape"
            }
        };
        let view = Operator { opcode: standard(name), ..*emitter.operator(op) };
        let view = emitter.emit(view, &operands, dense_type(emitter.result_type()));
        if let Some(temporary) = temporary {
            emitter.emit_op(Opcode::MemRefDealloc, &[temporary], &[]);
        }
        self.replace_with(view);
    }

    fn call(&mut self, mut temporaries: Parts) {
        let emitter = &mut *self.emitter;
        let op = emitter.op;
        let convention = Convention::of_callee(emitter, op, emitter.declarations, self.boundaries);
        let written = *emitter.operator(op);
        let Some(next) = emitter.next_op(op) else { return };
        let adopts = convention.is_external && self.boundaries == Boundaries::Final;
        let tensors: Parts =
            emitter.results(op).iter().filter(|&it| is_plain_tensor(emitter.type_of(it))).collect();
        let signature = super::buffer_signature(written.subject, convention.is_dense, !adopts);
        for (operand, (&old, &new)) in
            (1..).zip(written.subject.parameters().iter().zip(signature.parameters()))
        {
            if old == new {
                continue;
            }
            let mut buffer = emitter.operands(op)[operand];
            if convention.is_dense
                && let Some(temporary) = densified(emitter, buffer)
            {
                if convention.may_write(operand - 1) {
                    copy(&mut emitter.at(next), temporary, buffer);
                }
                temporaries.push(temporary);
                buffer = temporary;
            }
            let buffer = cast(emitter, buffer, new);
            emitter.set_operand(op, operand, buffer);
        }
        emitter.set_operator(op, written.with_subject(signature));
        for (result, &ty) in emitter.results(op).iter().zip(signature.results()) {
            emitter.set_type(result, ty);
        }
        let after = &mut emitter.at(next);
        if adopts {
            let copies = adopt_results(after, op, &tensors);
            self.buffers.extend(tensors.into_iter().zip(copies));
        }
        for temporary in temporaries {
            after.emit_op(Opcode::MemRefDealloc, &[temporary], &[]);
        }
        self.call_ends.extend(after.previous_op(next).map(|end| (op, end)));
    }

    /// Replaces the results and arguments that are pinned, and makes buffers of the others.
    fn region_op(&mut self, role: &Role) {
        let op = self.emitter.op;
        let results = self.emitter.results(op);
        let arguments: Parts = self
            .emitter
            .regions(op)
            .iter()
            .filter_map(|region| self.emitter.first_block(region))
            .flat_map(|block| self.emitter.arguments(block))
            .copied()
            .collect();
        for (from_end, result) in (1..).zip(results.iter().rev()) {
            let Some(&tensor) = self.plan.pinned.get(&result) else { continue };
            if *role == Role::Choice {
                self.settle(result, self.buffer_of(tensor));
                continue;
            }
            let operands = self.emitter.operands(op);
            let buffer = operands[operands.len() - from_end];
            self.settle(result, buffer);
            self.settle(arguments[arguments.len() - from_end], buffer);
        }
        for value in results.iter().chain(arguments) {
            let ty = self.emitter.type_of(value);
            if is_plain_tensor(ty) {
                self.emitter.set_type(value, dense_type(ty));
            }
        }
    }

    fn buffer_of(&self, tensor: Value) -> Value {
        self.buffers.get(&tensor).copied().unwrap_or(tensor)
    }

    fn cast_edge_arguments(&mut self) {
        let emitter = &mut *self.emitter;
        for edge in emitter.edges(emitter.op) {
            let targets = Parts::from(emitter.arguments(emitter.edge_target(edge)));
            for (slot, target) in emitter.edge_uses(edge).iter().zip(targets) {
                let passed = cast(emitter, emitter.used_value(slot), emitter.type_of(target));
                emitter.set_use(slot, passed);
            }
        }
    }

    fn finish(mut self, first_new: usize) {
        for &(position, tensor) in &self.plan.frees {
            let position = match position {
                Position::After(op) => Position::After(*self.call_ends.get(&op).unwrap_or(&op)),
                _ => position,
            };
            let buffer = self.buffer_of(tensor);
            self.emitter.create(position, Opcode::MemRefDealloc, &[buffer], &[]);
        }
        for (op, index, ty) in std::mem::take(&mut self.exports) {
            export(self.emitter, op, index, ty);
        }
        for &op in &self.replaced {
            self.emitter.discard(op);
        }
        for (op, role) in &self.plan.steps {
            if matches!(role, Role::Loop | Role::SharedLoop | Role::Choice) {
                drop_pinned(self.emitter, *op, role, self.plan);
            }
        }
        erase_unused(self.emitter, first_new);
    }
}
