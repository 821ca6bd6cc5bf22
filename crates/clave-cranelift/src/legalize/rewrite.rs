//! The small steps that expansions are written in. Each works on scalars and on vectors.

use std::sync::Arc;

use clave_ir::{
    Align, Attr, Constant, ConstantKind, DataLayout, Editor, Int, Name, Op, Opcode, Operator,
    Position, Predicate, Symbol, Type, Value, key,
};

use crate::unsupported::{Result, refuse};
use crate::{Machine, parts};

/// Makes operations in front of the one that they are to replace.
pub(super) struct Rewrite<'a> {
    pub editor: &'a mut Editor,
    pub op: Op,
    pub operator: Operator,
    pub machine: Machine,
    pub layout: DataLayout,
    /// The operands, or the arguments of a call.
    pub inputs: Vec<Value>,
    /// The type of the result, or `void`.
    pub result: Type,
    created: Vec<Op>,
}

impl<'a> Rewrite<'a> {
    pub fn new(editor: &'a mut Editor, op: Op, machine: Machine, layout: DataLayout) -> Self {
        let inputs = editor.as_call(op).map_or(editor.operands(op), |call| call.arguments).to_vec();
        let result = editor.results(op).first().map_or(Type::VOID, |result| editor.type_of(result));
        let operator = *editor.operator(op);
        Self { editor, op, operator, machine, layout, inputs, result, created: Vec::new() }
    }

    /// Replaces the operation, and gives the new ones.
    pub fn finish(self, replacement: Value) -> Vec<Op> {
        if self.result == Type::VOID {
            self.editor.discard(self.op);
        } else {
            self.editor.replace_with_value(self.op, replacement);
        }
        self.created
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(value)
    }

    /// The first `N` inputs.
    pub fn inputs<const N: usize>(&self) -> Result<[Value; N]> {
        match self.inputs.first_chunk() {
            Some(inputs) => Ok(*inputs),
            None => refuse("an intrinsic with too few arguments"),
        }
    }

    /// The result of a new operation. For `void` it is a value that means nothing.
    pub fn compute(
        &mut self,
        operator: impl Into<Operator>,
        operands: &[Value],
        ty: Type,
    ) -> Value {
        let results = if ty == Type::VOID { &[][..] } else { &[ty] };
        let op = self.editor.create(Position::Before(self.op), operator, operands, results);
        self.created.push(op);
        match self.editor.results(op).first() {
            Some(result) => result,
            None => self.editor.poison(Type::I1),
        }
    }

    /// The operation itself, on other inputs.
    pub fn again(&mut self, inputs: &[Value], ty: Type) -> Value {
        let Some(call) = self.editor.as_call(self.op) else {
            return self.compute(self.operator, inputs, ty);
        };
        self.call_value(call.callee, inputs, ty)
    }

    /// A call of a function of the C library, or of an intrinsic.
    pub fn call(&mut self, name: &str, arguments: &[Value], ty: Type) -> Value {
        let callee = self.editor.constant(Constant::symbol(Symbol::external(Name::new(name))));
        self.call_value(callee, arguments, ty)
    }

    fn call_value(&mut self, callee: Value, arguments: &[Value], ty: Type) -> Value {
        let parameters: Vec<Type> = arguments.iter().map(|&value| self.type_of(value)).collect();
        let results = if ty == Type::VOID { &[][..] } else { &[ty] };
        let operator =
            Operator::new(Opcode::Call).with_subject(Type::function(&parameters, results, false));
        self.compute(operator, &[&[callee], arguments].concat(), ty)
    }

    /// The constant with these bits in each lane.
    pub fn bits(&mut self, ty: Type, bits: Int) -> Value {
        let lane = ty.scalar();
        let kind = if lane.is_int() { ConstantKind::Int(bits) } else { ConstantKind::Float(bits) };
        let mut constant = Constant { ty: lane, kind };
        if ty.is_vector() {
            constant = Constant { ty, kind: ConstantKind::Splat(Arc::new(constant)) };
        }
        self.editor.constant(constant)
    }

    pub fn number(&mut self, ty: Type, number: i64) -> Value {
        self.bits(ty, Int::from_i64(parts::width(ty), number))
    }

    pub fn unary(&mut self, opcode: Opcode, value: Value) -> Value {
        self.compute(opcode, &[value], self.type_of(value))
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.compute(opcode, &[left, right], self.type_of(left))
    }

    /// An operation whose second operand is `number`.
    pub fn with(&mut self, opcode: Opcode, left: Value, number: i64) -> Value {
        let right = self.number(self.type_of(left), number);
        self.binary(opcode, left, right)
    }

    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let ty = self.type_of(left).with_scalar(Type::I1);
        self.compute(Operator::compare(predicate), &[left, right], ty)
    }

    pub fn compare_with(&mut self, predicate: Predicate, left: Value, number: i64) -> Value {
        let right = self.number(self.type_of(left), number);
        self.compare(predicate, left, right)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.compute(Opcode::Select, &[condition, if_true, if_false], self.type_of(if_true))
    }

    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.compute(opcode, &[value], ty) }
    }

    /// An integer that is cut or extended to `width`.
    pub fn resize(&mut self, value: Value, width: u32, signed: bool) -> Value {
        let from = self.type_of(value);
        let opcode = if width < parts::width(from) {
            Opcode::Trunc
        } else if signed {
            Opcode::SExt
        } else {
            Opcode::ZExt
        };
        self.cast(opcode, value, from.with_scalar(Type::int(width)))
    }

    /// The bits of a float.
    pub fn as_integer(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        self.cast(Opcode::Bitcast, value, ty.with_scalar(Type::int(parts::width(ty))))
    }

    pub fn member(&mut self, whole: Value, index: u32) -> Value {
        let ty = self.type_of(whole).member(index.into()).unwrap_or(Type::VOID);
        self.compute(at_index(Opcode::ExtractValue, index), &[whole], ty)
    }

    /// A structure or an array.
    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Value {
        let mut whole = self.editor.poison(ty);
        for (&member, index) in members.iter().zip(0..) {
            whole = self.compute(at_index(Opcode::InsertValue, index), &[whole, member], ty);
        }
        whole
    }

    /// The lanes of a vector. Those that have just been put into it are not taken out again.
    pub fn lanes(&mut self, vector: Value) -> Result<Vec<Value>> {
        let ty = self.type_of(vector);
        parts::parts(ty, self.layout)?;
        let mut known = vec![None; parts::length(ty) as usize];
        let mut base = vector;
        for _ in 0..known.len() {
            let editor = &*self.editor;
            let Some(op) = editor.defining_op(base) else { break };
            let (Opcode::InsertElement, &[earlier, lane, index]) =
                (editor.opcode(op), editor.operands(op))
            else {
                break;
            };
            let index = editor.as_int(index).and_then(Int::to_u64);
            let Some(place) = index.and_then(|index| known.get_mut(index as usize)) else { break };
            place.get_or_insert(lane);
            base = earlier;
        }
        let mut lanes = Vec::with_capacity(known.len());
        for (lane, index) in known.into_iter().zip(0..) {
            let constant =
                self.editor.as_constant(base).and_then(|constant| constant.member(index));
            lanes.push(match (lane, constant) {
                (Some(lane), _) => lane,
                (None, Some(constant)) => self.editor.constant(constant),
                (None, None) => {
                    let index = self.number(Type::I32, index as i64);
                    self.compute(Opcode::ExtractElement, &[base, index], ty.scalar())
                }
            });
        }
        Ok(lanes)
    }

    pub fn vector(&mut self, ty: Type, lanes: &[Value]) -> Value {
        let mut vector = self.editor.poison(ty);
        for (&lane, index) in lanes.iter().zip(0..) {
            let index = self.number(Type::I32, index);
            vector = self.compute(Opcode::InsertElement, &[vector, lane, index], ty);
        }
        vector
    }

    /// A slot of the frame for a value of type `ty`.
    pub fn slot(&mut self, ty: Type) -> Value {
        new_slot(self.editor, ty)
    }

    pub fn load(&mut self, address: Value, ty: Type) -> Value {
        self.compute(Operator::new(Opcode::Load).with_align(Align::ONE), &[address], ty)
    }

    pub fn store(&mut self, value: Value, address: Value) -> Value {
        self.compute(
            Operator::new(Opcode::Store).with_align(Align::ONE),
            &[value, address],
            Type::VOID,
        )
    }

    /// The address of the element at `index` among those of type `element` at `base`.
    pub fn element(&mut self, base: Value, element: Type, index: Value) -> Value {
        self.compute(
            Operator::new(Opcode::GetElementPtr).with_subject(element),
            &[base, index],
            Type::PTR,
        )
    }
}

pub(super) fn new_slot(editor: &mut Editor, ty: Type) -> Value {
    let entry = editor.entry().expect("a function with code has an entry");
    let count = editor.integer(Type::I32, 1);
    editor.compute(
        Position::Start(entry),
        Operator::new(Opcode::Alloca).with_subject(ty),
        &[count],
        Type::PTR,
    )
}

fn at_index(opcode: Opcode, index: u32) -> Operator {
    Operator::new(opcode).with_attribute(key::INDICES, Attr::list(&[Attr::int(index.into())]))
}
