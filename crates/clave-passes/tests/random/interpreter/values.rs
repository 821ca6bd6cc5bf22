//! The operations that compute values, and that access memory.

use clave_ir::{
    Align, Attr, Constant, ConstantKind, Flags, Int, Op, Opcode, Operator, Type, eval, key, name,
};
use clave_passes::analysis::Intrinsic;
use clave_passes::analysis::pointer::{constant_offset, slot_size};

use super::memory::{Byte, decode, encode};
use super::{Frame, Machine, Reading, Step, Stop, number, pointer};

impl Machine<'_> {
    /// `constant` with addresses for its symbols, and with a choice made for each `undef`.
    pub(super) fn resolve(&mut self, constant: &Constant) -> Constant {
        match &constant.kind {
            ConstantKind::Symbol(symbol) => pointer(
                self.globals.iter().find(|global| global.0 == *symbol).map_or(1, |global| global.1),
            ),
            ConstantKind::Zero if constant.ty.is_pointer() => pointer(0),
            ConstantKind::Undef => self.freeze(&Constant::poison(constant.ty)),
            ConstantKind::Aggregate(members) => {
                let members = members.iter().map(|member| self.resolve(member)).collect();
                Constant { ty: constant.ty, kind: ConstantKind::Aggregate(members) }
            }
            ConstantKind::Expression(expression) => {
                let operands: Vec<_> =
                    expression.operands.iter().map(|it| self.resolve(it)).collect();
                self.compute(&expression.operator, &operands, constant.ty).unwrap()
            }
            _ => constant.clone(),
        }
    }

    /// Bytes that may be anything.
    pub(super) fn fresh_bytes(&mut self, size: u64) -> Vec<Option<u8>> {
        (0..size).map(|_| (self.reading == Reading::Concrete).then(|| self.noise.u8(..))).collect()
    }

    fn freeze(&mut self, value: &Constant) -> Constant {
        if let Some(count) = value.ty.member_count() {
            let members =
                (0..count).map(|index| self.freeze(&value.member(index).unwrap())).collect();
            return Constant { ty: value.ty, kind: ConstantKind::Aggregate(members) };
        }
        if !value.is_undefined() {
            return value.clone();
        }
        let layout = self.module.layout;
        decode(&self.fresh_bytes(layout.store_size(value.ty).unwrap()), value.ty, layout)
    }

    pub(super) fn compute(
        &mut self,
        operator: &Operator,
        operands: &[Constant],
        ty: Type,
    ) -> Step<Constant> {
        let layout = self.module.layout;
        let has_bytes = |ty: Type| layout.bit_size(ty.scalar()).unwrap().is_multiple_of(8);
        let mut operator = *operator;
        match operator.opcode {
            Opcode::Load => return self.load(&operator, number(&operands[0])?, ty),
            Opcode::GetElementPtr => return Ok(self.offset(&operator, operands)),
            Opcode::Freeze => return Ok(self.freeze(&operands[0])),
            Opcode::LandingPad => return Ok(Constant::poison(ty)),
            Opcode::Bitcast if has_bytes(ty) && has_bytes(operands[0].ty) => {
                return Ok(decode(&encode(&operands[0], layout), ty, layout));
            }
            Opcode::PointerToInt | Opcode::IntToPointer => {
                if ty.is_pointer() && operands[0].ty == Type::I64 || ty == Type::I64 {
                    return Ok(operands[0].clone());
                }
                operator.opcode = if ty.is_pointer() { Opcode::ZExt } else { Opcode::Trunc };
            }
            _ => {}
        }
        let ty = if ty.is_pointer() { Type::I64 } else { ty };
        let operands: Vec<&Constant> = operands.iter().collect();
        eval(&operator, &operands, ty, layout).ok_or(Stop::Undefined("arithmetic with no result"))
    }

    fn offset(&mut self, operator: &Operator, operands: &[Constant]) -> Constant {
        let indices = operands[1..].iter().map(Constant::as_int);
        let (Ok(base), Some(offset)) =
            (number(&operands[0]), constant_offset(operator.subject, indices, self.module.layout))
        else {
            return Constant::poison(Type::I64);
        };
        let address = base.wrapping_add_signed(offset);
        let mut start = |address| self.memory.object(address).map(|object| object.start).ok();
        let stays_inside = offset == 0 || start(base).is_some() && start(base) == start(address);
        if operator.flags.contains(Flags::IN_BOUNDS) && !stays_inside
            || operator.flags.contains(Flags::NO_UNSIGNED_WRAP) && offset < 0
        {
            return Constant::poison(Type::I64);
        }
        pointer(address)
    }

    /// A slot whose life has a marked start is dead until then.
    pub(super) fn allocate_slot(&mut self, frame: &mut Frame<'_>, alloca: Op) -> u64 {
        let body = frame.body;
        let bytes = self.fresh_bytes(slot_size(body, alloca, self.module.layout).unwrap());
        let address =
            self.memory.allocate(bytes, body.operator(alloca).align.unwrap_or(Align::ONE));
        let starts_it = |op| {
            body.operands(op).last() == Some(&body.result(alloca))
                && Intrinsic::of(body, op) == Some(Intrinsic::LifetimeStart)
        };
        self.memory.object(address).unwrap().is_alive = !body.all_ops().any(starts_it);
        frame.slots.push(address);
        address
    }

    fn load(&mut self, operator: &Operator, address: u64, ty: Type) -> Step<Constant> {
        let layout = self.module.layout;
        let size = layout.store_size(ty).unwrap() as usize;
        if !self.memory.object(address)?.is_alive {
            return Ok(decode(&vec![None; size], ty, layout));
        }
        let bytes = self.memory.bytes(address, size, operator.align.unwrap_or(Align::ONE))?;
        let tag = operator.attributes.get(key::TBAA);
        if bytes.iter().any(|byte| byte.tag.zip(tag).is_some_and(|tags| tags.0 != tags.1)) {
            return Err(Stop::Undefined("a load with another type tag than its store"));
        }
        let values: Vec<_> = bytes.iter().map(|byte| byte.value).collect();
        let mut value = decode(&values, ty, layout);
        if operator.attributes.get(name!("!range")).is_some_and(|range| !is_in_range(&value, range))
        {
            value = Constant::poison(ty);
        }
        if operator.attributes.has(name!("!noundef")) && value.is_undefined() {
            return Err(Stop::Undefined("a load of poison with `!noundef`"));
        }
        if operator.flags.contains(Flags::VOLATILE) {
            self.note("a volatile load", &value);
        }
        Ok(value)
    }

    pub(super) fn store(
        &mut self,
        operator: &Operator,
        value: &Constant,
        address: u64,
    ) -> Step<()> {
        if operator.flags.contains(Flags::VOLATILE) {
            self.note("a volatile store", value);
        }
        let values = encode(value, self.module.layout);
        let tag = operator.attributes.get(key::TBAA);
        let bytes =
            self.memory.bytes(address, values.len(), operator.align.unwrap_or(Align::ONE))?;
        for (byte, value) in bytes.iter_mut().zip(values) {
            *byte = Byte { value, tag };
        }
        Ok(())
    }
}

fn is_in_range(value: &Constant, range: Attr) -> bool {
    let bound =
        |index: usize| -> &Int { range.items()[index].as_constant().unwrap().as_int().unwrap() };
    let span = bound(1).wrapping_sub(bound(0));
    value.as_int().is_some_and(|value| value.wrapping_sub(bound(0)).compare_unsigned(&span).is_lt())
}
