//! Builds the operations that stand for one that is being lowered.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::bridge::RETYPE;
use super::lowered_type;
use crate::{
    Attr, Constant, ConstantKind, Declarations, Editor, Op, Opcode, Operator, Position, Predicate,
    Traits, Type, Value, key,
};

/// Creates operations just before one [`op`](Self::op), with its source position. It dereferences
/// to the editor.
pub struct Emitter<'a> {
    editor: &'a mut Editor,
    /// The operation that is being lowered.
    pub op: Op,
    /// The rest of the module.
    pub declarations: &'a dyn Declarations,
}

impl<'a> Emitter<'a> {
    /// Prepares to lower `op`, which must stand in a block for anything to be emitted.
    pub fn new(editor: &'a mut Editor, op: Op, declarations: &'a dyn Declarations) -> Self {
        Self { editor, op, declarations }
    }

    /// An emitter that creates operations before `op`, such as the end of a loop's body.
    pub fn at(&mut self, op: Op) -> Emitter<'_> {
        Emitter { editor: self.editor, op, declarations: self.declarations }
    }

    /// The operands of the operation.
    pub fn inputs(&self) -> SmallVec<[Value; 8]> {
        self.operands(self.op).into()
    }

    /// The type of the operation's first result.
    pub fn result_type(&self) -> Type {
        self.type_of(self.result(self.op))
    }

    /// Replaces the operation's results with `values`, and erases it. Each value has the type of
    /// its result, or one that lowers to the same.
    pub fn replace(&mut self, values: &[Value]) {
        let pairs = values.iter().zip(self.results(self.op));
        let values: SmallVec<[Value; 2]> =
            pairs.map(|(&value, result)| self.retype(value, self.type_of(result))).collect();
        self.editor.replace_with_values(self.op, &values);
    }

    /// `value` as one of type `ty`, which must lower to the same as its own.
    pub fn retype(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(*RETYPE, &[value], ty) }
    }

    /// A new operation with any number of results.
    pub fn emit_op(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        results: &[Type],
    ) -> Op {
        self.editor.create(Position::Before(self.op), operator, operands, results)
    }

    /// The result of a new operation that has just one.
    pub fn emit(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        result: Type,
    ) -> Value {
        self.editor.compute(Position::Before(self.op), operator, operands, result)
    }

    /// The result of a new operation that has the type of its operands.
    pub fn binary(&mut self, operator: impl Into<Operator>, left: Value, right: Value) -> Value {
        self.emit(operator, &[left, right], self.type_of(left))
    }

    /// The result of a new comparison.
    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.emit(
            Operator::compare(predicate),
            &[left, right],
            self.type_of(left).with_scalar(Type::I1),
        )
    }

    /// The result of a new `Select`.
    pub fn select(&mut self, condition: Value, chosen: Value, other: Value) -> Value {
        self.emit(Opcode::Select, &[condition, chosen, other], self.type_of(chosen))
    }

    /// The member of `aggregate` at `path`, which has the type `ty`.
    pub fn extract(&mut self, aggregate: Value, path: &[i64], ty: Type) -> Value {
        self.emit(at_path(Opcode::ExtractValue, path), &[aggregate], ty)
    }

    /// `aggregate` with `member` at `path`.
    pub fn insert(&mut self, aggregate: Value, path: &[i64], member: Value) -> Value {
        self.binary(at_path(Opcode::InsertValue, path), aggregate, member)
    }

    /// A stack slot for a value of type `ty` that each run of the operation uses again, so that a
    /// loop does not grow the stack.
    pub fn scratch(&mut self, ty: Type) -> Value {
        let is_boundary = |&op: &Op| self.opcode(op).is(Traits::ISOLATED | Traits::UNKNOWN);
        let function = self.ancestors(self.op).skip(1).find(is_boundary);
        let start = function
            .filter(|&function| self.opcode(function).is(Traits::FUNCTION))
            .and_then(|function| self.first_op(self.child_blocks(function).next()?));
        self.at(start.unwrap_or(self.op)).slot(ty)
    }

    /// A stack slot for a value of type `ty`, which is a new one each time the operation runs.
    pub fn slot(&mut self, ty: Type) -> Value {
        let count = self.integer(Type::I32, 1);
        self.emit(Operator::new(Opcode::Alloca).with_subject(ty), &[count], Type::PTR)
    }

    /// A new stack slot that holds `value`.
    pub fn spill(&mut self, value: Value) -> Value {
        let slot = self.slot(self.type_of(value));
        self.emit_op(Opcode::Store, &[value, slot], &[]);
        slot
    }

    /// The constant of type `ty` that has `lane` in each lane, or `lane` itself for a scalar.
    pub fn splat(&mut self, ty: Type, lane: Constant) -> Value {
        if !ty.is_vector() {
            self.constant(lane)
        } else if lane.is_zero() {
            self.constant(Constant::zero(ty))
        } else {
            self.constant(Constant { ty, kind: ConstantKind::Splat(lane.into()) })
        }
    }

    /// The `index` constant `value`.
    pub fn index(&mut self, value: i64) -> Value {
        self.integer(Type::INDEX, value)
    }

    /// The index `bytes` as the C library takes a size on the target.
    pub fn size(&mut self, bytes: Value) -> Value {
        let ty = Type::int(self.declarations.layout().pointer_width(0));
        self.resize(bytes, ty, Opcode::ZExt)
    }

    /// The sum of two indices. It emits nothing if the sum is known.
    pub fn add(&mut self, left: Value, right: Value) -> Value {
        match (self.known(left), self.known(right)) {
            (Some(left), Some(right)) => self.index(left.wrapping_add(right)),
            (Some(0), _) => right,
            (_, Some(0)) => left,
            _ => self.binary(Opcode::Add, left, right),
        }
    }

    /// The product of two indices. It emits nothing if the product is known.
    pub fn multiply(&mut self, left: Value, right: Value) -> Value {
        match (self.known(left), self.known(right)) {
            (Some(left), Some(right)) => self.index(left.wrapping_mul(right)),
            (Some(1), _) | (_, Some(0)) => right,
            (_, Some(1)) | (Some(0), _) => left,
            _ => self.binary(Opcode::Mul, left, right),
        }
    }

    /// The number that `value` is, if it is a constant.
    pub fn known(&self, value: Value) -> Option<i64> {
        match self.defining_op(value) {
            Some(op) if self.opcode(op) == Opcode::Constant => self.known(self.operands(op)[0]),
            _ => self.as_int(value)?.to_i64(),
        }
    }

    /// The integer `value` truncated to `ty`, or widened to it by `extension`.
    pub fn resize(&mut self, value: Value, ty: Type, extension: Opcode) -> Value {
        let width = |ty: Type| lowered_type(ty, self.declarations).scalar().int_width();
        match width(self.type_of(value)).cmp(&width(ty)) {
            std::cmp::Ordering::Less => self.emit(extension, &[value], ty),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.emit(Opcode::Trunc, &[value], ty),
        }
    }
}

pub(super) fn at_path(opcode: Opcode, path: &[i64]) -> Operator {
    let indices: SmallVec<[Attr; 2]> = path.iter().copied().map(Attr::int).collect();
    Operator::new(opcode).with_attribute(key::INDICES, Attr::list(&indices))
}

impl Deref for Emitter<'_> {
    type Target = Editor;

    fn deref(&self) -> &Editor {
        self.editor
    }
}

impl DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Editor {
        self.editor
    }
}
