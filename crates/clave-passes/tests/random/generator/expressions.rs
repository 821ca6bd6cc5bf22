//! Integers, conditions, and values of other types that are made of them.

use clave_ir::Opcode::*;
use clave_ir::{Attr, Attributes, Constant, Flags, Operator, Predicate, Type, Value, key};

use super::Writer;

const INTEGERS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

impl Writer<'_> {
    pub(super) fn small(&mut self, ty: Type) -> Value {
        let number = self.random.i64(0..4) + self.salt;
        self.integer(ty, number)
    }

    /// An integer that is computed by at most `depth` levels of operations.
    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> Value {
        match self.random.u8(..if depth == 0 { 6 } else { 18 }) {
            0 => self.small(ty),
            1 => {
                let number =
                    self.random.choice([-1, 7, 8, 100, 255, -128, 0xff00, i32::MAX.into()]);
                self.integer(ty, number.unwrap())
            }
            2 if !self.style.has_poison => {
                let stored = self.random.choice(INTEGERS).unwrap();
                let value = self.load(stored);
                self.resize(value, ty)
            }
            2..6 => {
                let variable = match self.counters.last() {
                    Some(&(counter, _)) if self.random.bool() => counter,
                    _ => self.variable(),
                };
                let value = self.fetch(variable);
                self.resize(value, ty)
            }
            6 => {
                let other = self.random.choice(INTEGERS).unwrap();
                let value = self.expression(other, depth - 1);
                self.resize(value, ty)
            }
            7 => {
                let operands = [
                    self.condition(),
                    self.expression(ty, depth - 1),
                    self.expression(ty, depth - 1),
                ];
                self.compute(Select, &operands, ty)
            }
            8 | 9 => {
                let opcode = self.random.choice([Shl, LShr, AShr, UDiv, SDiv, URem, SRem]).unwrap();
                let amount = self.random.i64(1..8);
                let operands = [self.expression(ty, depth - 1), self.integer(ty, amount)];
                self.compute(opcode, &operands, ty)
            }
            10 => self.checked(ty, depth - 1),
            _ => self.binary(ty, depth - 1),
        }
    }

    fn binary(&mut self, ty: Type, depth: u32) -> Value {
        let opcode =
            self.random.choice([Add, Add, Add, Sub, Mul, And, Or, Xor, SMin, UMax]).unwrap();
        let mut operator = Operator::new(opcode);
        if self.random.u8(..6) == 0 {
            operator.flags = opcode.info().flags
                & self.random.choice([Flags::NO_SIGNED_WRAP, Flags::NO_WRAP]).unwrap();
        }
        let operands = [self.expression(ty, depth), self.expression(ty, depth)];
        self.compute(operator, &operands, ty)
    }

    /// The result of checked arithmetic, or a small number if it overflows.
    fn checked(&mut self, ty: Type, depth: u32) -> Value {
        let word = self.random.choice(["uadd", "usub", "umul", "sadd", "ssub"]).unwrap();
        let operands = [self.expression(ty, depth), self.expression(ty, depth)];
        let name = format!("llvm.{word}.with.overflow.{ty:?}");
        let call =
            self.call(&name, &operands, &[Type::structure(&[ty, Type::I1])], Attributes::EMPTY);
        let pair = self.builder.result(call);
        let operands = [
            self.compute(at_member(ExtractValue, 1), &[pair], Type::I1),
            self.small(ty),
            self.compute(at_member(ExtractValue, 0), &[pair], ty),
        ];
        self.compute(Select, &operands, ty)
    }

    pub(super) fn condition(&mut self) -> Value {
        if self.random.u8(..8) == 0 {
            let opcode = self.random.choice([And, Or]).unwrap();
            let operands = [self.condition(), self.condition()];
            return self.compute(opcode, &operands, Type::I1);
        }
        let predicate = self.random.choice(Predicate::INT).unwrap().0;
        let variable = self.variable();
        let depth = u32::from(self.random.u8(..4) == 0);
        let operands = [self.fetch(variable), self.expression(Type::I32, depth)];
        self.compute(Operator::compare(predicate), &operands, Type::I1)
    }

    pub(super) fn resize(&mut self, value: Value, ty: Type) -> Value {
        let opcode = match self.builder.type_of(value).int_width().cmp(&ty.int_width()) {
            std::cmp::Ordering::Equal => return value,
            std::cmp::Ordering::Less => self.random.choice([ZExt, SExt]).unwrap(),
            std::cmp::Ordering::Greater => Trunc,
        };
        self.compute(opcode, &[value], ty)
    }

    /// A value of any type to put into an object, which may be poison in whole or in part.
    pub(super) fn content(&mut self, ty: Type) -> Value {
        if self.style.has_poison && self.random.u8(..5) == 0 {
            return self.builder.constant(Constant::poison(ty));
        }
        if ty == Type::F64 {
            let bits = self.expression(Type::I64, 1);
            return self.compute(Bitcast, &[bits], ty);
        }
        let Some(count) = ty.member_count() else { return self.expression(ty, 2) };
        let mut whole = self.builder.constant(Constant::poison(ty));
        for index in 0..count {
            let member = self.content(ty.member(index).unwrap());
            whole = if ty.is_vector() {
                let lane = self.integer(Type::I64, index as i64);
                self.compute(InsertElement, &[whole, member, lane], ty)
            } else {
                self.compute(at_member(InsertValue, index as i64), &[whole, member], ty)
            };
        }
        if ty.is_vector() && self.random.bool() {
            let opcode = self.random.choice([Add, Xor, Mul]).unwrap();
            let other = self.load(ty);
            whole = self.compute(opcode, &[whole, other], ty);
        }
        whole
    }
}

fn at_member(opcode: clave_ir::Opcode, index: i64) -> Operator {
    Operator::new(opcode).with_attribute(key::INDICES, Attr::list(&[Attr::int(index)]))
}
