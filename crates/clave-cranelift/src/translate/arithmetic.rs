//! Arithmetic, comparisons and selects, on scalars and on each chunk of a vector alike.

use clave_ir::{Op, Opcode, Predicate, Type, key};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, InstBuilder, types};
use smallvec::SmallVec;

use super::{Translator, Values, one, unknown};
use crate::Machine;
use crate::parts::{self, Packed};
use crate::unsupported::{Result, refuse};

impl Translator<'_> {
    pub(super) fn arithmetic(&mut self, op: Op) -> Result<Values> {
        if let Some(result) = self.divide_by_constant(op)? {
            return Ok(one(result));
        }
        let opcode = self.body.opcode(op);
        let inputs = self.body.operands(op);
        let ty = self.result_type(op);
        let is_shift = matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr);
        let mut operands = SmallVec::<[Values; 3]>::new();
        operands.push(self.get(inputs[0])?);
        for &input in &inputs[1..] {
            operands.push(match self.known(input) {
                // Cranelift shifts all lanes by one scalar.
                Some(amount) if is_shift => {
                    let amount = self.bits(types::I32, amount as u128);
                    Values::from_elem(amount, operands[0].len())
                }
                _ => self.get(input)?,
            });
        }
        let may_carry = matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl);
        let mut results = Values::new();
        for index in 0..operands[0].len() {
            let inputs: SmallVec<[_; 3]> = operands.iter().map(|parts| parts[index]).collect();
            let result = self.compute(opcode, &inputs)?;
            results.push(if may_carry { self.mask(result, parts::width(ty)) } else { result });
        }
        Ok(results)
    }

    fn compute(&mut self, opcode: Opcode, operands: &[ir::Value]) -> Result<ir::Value> {
        let ins = self.ins();
        Ok(match (opcode, operands) {
            (Opcode::Add, &[left, right]) => ins.iadd(left, right),
            (Opcode::Sub, &[left, right]) => ins.isub(left, right),
            (Opcode::Mul, &[left, right]) => ins.imul(left, right),
            (Opcode::UDiv, &[left, right]) => ins.udiv(left, right),
            (Opcode::SDiv, &[left, right]) => ins.sdiv(left, right),
            (Opcode::URem, &[left, right]) => ins.urem(left, right),
            (Opcode::SRem, &[left, right]) => ins.srem(left, right),
            (Opcode::Shl, &[left, right]) => ins.ishl(left, right),
            (Opcode::LShr, &[left, right]) => ins.ushr(left, right),
            (Opcode::AShr, &[left, right]) => ins.sshr(left, right),
            (Opcode::And, &[left, right]) => ins.band(left, right),
            (Opcode::Or, &[left, right]) => ins.bor(left, right),
            (Opcode::Xor, &[left, right]) => ins.bxor(left, right),
            (Opcode::SMin, &[left, right]) => ins.smin(left, right),
            (Opcode::SMax, &[left, right]) => ins.smax(left, right),
            (Opcode::UMin, &[left, right]) => ins.umin(left, right),
            (Opcode::UMax, &[left, right]) => ins.umax(left, right),
            (Opcode::Abs, &[value]) => ins.iabs(value),
            (Opcode::CountOnes, &[value]) => ins.popcnt(value),
            (Opcode::LeadingZeros, &[value]) => ins.clz(value),
            (Opcode::TrailingZeros, &[value]) => ins.ctz(value),
            (Opcode::ByteSwap, &[value]) => ins.bswap(value),
            (Opcode::FunnelLeft, &[value, _, amount]) => ins.rotl(value, amount),
            (Opcode::FunnelRight, &[value, _, amount]) => ins.rotr(value, amount),
            (Opcode::FNeg, &[value]) => ins.fneg(value),
            (Opcode::FAdd, &[left, right]) => ins.fadd(left, right),
            (Opcode::FSub, &[left, right]) => ins.fsub(left, right),
            (Opcode::FMul, &[left, right]) => ins.fmul(left, right),
            (Opcode::FDiv, &[left, right]) => ins.fdiv(left, right),
            (Opcode::Minimum, &[left, right]) => ins.fmin(left, right),
            (Opcode::Maximum, &[left, right]) => ins.fmax(left, right),
            (Opcode::FAbs, &[value]) => ins.fabs(value),
            (Opcode::CopySign, &[value, sign]) => ins.fcopysign(value, sign),
            (Opcode::Fma, &[left, right, addend]) => ins.fma(left, right, addend),
            (Opcode::Sqrt, &[value]) => ins.sqrt(value),
            (Opcode::Floor, &[value]) => ins.floor(value),
            (Opcode::Ceil, &[value]) => ins.ceil(value),
            (Opcode::RoundToZero, &[value]) => ins.trunc(value),
            (Opcode::RoundEven, &[value]) => ins.nearest(value),
            _ => return unknown(opcode),
        })
    }

    pub(super) fn compare(&mut self, op: Op) -> Result<Values> {
        let Some(predicate) = self.body.operator(op).predicate else {
            return refuse("a comparison with no predicate");
        };
        let inputs = self.body.operands(op);
        let left = self.get(inputs[0])?;
        let right = self.get(inputs[1])?;
        let mut results = Values::new();
        for (&left, &right) in left.iter().zip(&right) {
            results.push(self.holds(predicate, left, right));
        }
        Ok(match Packed::of(self.result_type(op)) {
            Some(mask) => self.resize_lanes(results, mask, true),
            None => results,
        })
    }

    /// The `i1` that says whether `condition` has the value `wanted`.
    /// A comparison is inverted, so that its flags decide directly.
    pub(super) fn condition(
        &mut self,
        condition: clave_ir::Value,
        wanted: bool,
    ) -> Result<ir::Value> {
        let value = self.scalar(condition)?;
        if wanted {
            return Ok(value);
        }
        let dfg = &self.cursor.func.dfg;
        let definition = dfg.value_def(value).inst().map(|inst| dfg.insts[inst]);
        Ok(match definition {
            Some(ir::InstructionData::IntCompare { cond, args: [left, right], .. }) => {
                self.ins().icmp(ir::condcodes::CondCode::complement(cond), left, right)
            }
            Some(ir::InstructionData::FloatCompare { cond, args: [left, right], .. })
                if self.machine == Machine::X86_64 =>
            {
                self.ins().fcmp(ir::condcodes::CondCode::complement(cond), left, right)
            }
            _ => self.ins().icmp_imm_u(IntCC::Equal, value, 0),
        })
    }

    fn holds(&mut self, predicate: Predicate, left: ir::Value, right: ir::Value) -> ir::Value {
        if let Some(code) = integer_code(predicate) {
            return self.ins().icmp(code, left, right);
        }
        let is_vector = self.type_of(left).is_vector();
        let has_all = self.machine == Machine::X86_64 && !is_vector;
        if let Some(code) = float_code(predicate, has_all) {
            return self.ins().fcmp(code, left, right);
        }
        match predicate {
            Predicate::False => {
                let any = self.ins().fcmp(FloatCC::Equal, left, right);
                self.ins().bxor(any, any)
            }
            Predicate::One => {
                let less = self.ins().fcmp(FloatCC::LessThan, left, right);
                let greater = self.ins().fcmp(FloatCC::GreaterThan, left, right);
                self.ins().bor(less, greater)
            }
            _ => {
                let inverse = self.holds(predicate.inverse(), left, right);
                if is_vector { self.ins().bnot(inverse) } else { self.ins().bxor_imm_u(inverse, 1) }
            }
        }
    }

    pub(super) fn select(&mut self, op: Op) -> Result<Values> {
        let inputs = self.body.operands(op);
        let if_true = self.get(inputs[1])?;
        let if_false = self.get(inputs[2])?;
        let pairs = if_true.into_iter().zip(if_false);
        if self.body.type_of(inputs[0]) == Type::I1 {
            let condition = self.scalar(inputs[0])?;
            return Ok(pairs
                .map(|(first, second)| self.ins().select(condition, first, second))
                .collect());
        }
        let Some(packed) = Packed::of(self.result_type(op)) else { return unknown(Opcode::Select) };
        let masks = self.get(inputs[0])?;
        let mut results = Values::new();
        for (mask, (first, second)) in self.resize_lanes(masks, packed, true).into_iter().zip(pairs)
        {
            let mask = self.reinterpret(mask, packed.chunk());
            results.push(self.ins().bitselect(mask, first, second));
        }
        Ok(results)
    }

    /// An `extractvalue` or an `insertvalue`, which only picks parts.
    pub(super) fn member(&mut self, op: Op) -> Result<Values> {
        let inputs = self.body.operands(op);
        let mut ty = self.body.type_of(inputs[0]);
        let mut start = 0;
        let path = self.body.operator(op).attributes.get(key::INDICES);
        for index in path.iter().flat_map(|path| path.items()).filter_map(|index| index.as_int()) {
            for earlier in 0..index as u64 {
                start += self.parts(ty.member(earlier).unwrap_or(Type::VOID))?.len();
            }
            ty = ty.member(index as u64).unwrap_or(Type::VOID);
        }
        self.pick_parts(op, start, ty)
    }

    /// The parts from `start` on that hold a member of type `ty`, or the whole with those replaced.
    pub(super) fn pick_parts(&mut self, op: Op, start: usize, ty: Type) -> Result<Values> {
        let inputs = self.body.operands(op);
        let range = start..start + self.parts(ty)?.len();
        let mut whole = self.get(inputs[0])?;
        if matches!(self.body.opcode(op), Opcode::ExtractValue | Opcode::ExtractElement) {
            return Ok(Values::from_slice(&whole[range]));
        }
        whole[range].copy_from_slice(&self.get(inputs[1])?);
        Ok(whole)
    }

    /// An operation that also tells whether it has overflowed.
    pub(super) fn with_overflow(
        &mut self,
        name: &str,
        left: ir::Value,
        right: ir::Value,
    ) -> Values {
        let ins = self.ins();
        let (value, overflow) = match name {
            "sadd" => ins.sadd_overflow(left, right),
            "uadd" => ins.uadd_overflow(left, right),
            "ssub" => ins.ssub_overflow(left, right),
            "usub" => ins.usub_overflow(left, right),
            "smul" => ins.smul_overflow(left, right),
            _ => ins.umul_overflow(left, right),
        };
        let mut pair = one(value);
        pair.push(overflow);
        pair
    }
}

fn integer_code(predicate: Predicate) -> Option<IntCC> {
    Some(match predicate {
        Predicate::Eq => IntCC::Equal,
        Predicate::Ne => IntCC::NotEqual,
        Predicate::Ugt => IntCC::UnsignedGreaterThan,
        Predicate::Uge => IntCC::UnsignedGreaterThanOrEqual,
        Predicate::Ult => IntCC::UnsignedLessThan,
        Predicate::Ule => IntCC::UnsignedLessThanOrEqual,
        Predicate::Sgt => IntCC::SignedGreaterThan,
        Predicate::Sge => IntCC::SignedGreaterThanOrEqual,
        Predicate::Slt => IntCC::SignedLessThan,
        Predicate::Sle => IntCC::SignedLessThanOrEqual,
        _ => return None,
    })
}

/// Only scalars on x86-64 have all conditions.
fn float_code(predicate: Predicate, has_all: bool) -> Option<FloatCC> {
    Some(match predicate {
        Predicate::Oeq => FloatCC::Equal,
        Predicate::Une => FloatCC::NotEqual,
        Predicate::Ogt => FloatCC::GreaterThan,
        Predicate::Oge => FloatCC::GreaterThanOrEqual,
        Predicate::Olt => FloatCC::LessThan,
        Predicate::Ole => FloatCC::LessThanOrEqual,
        Predicate::Ord => FloatCC::Ordered,
        Predicate::Uno => FloatCC::Unordered,
        Predicate::One if has_all => FloatCC::OrderedNotEqual,
        Predicate::Ueq if has_all => FloatCC::UnorderedOrEqual,
        Predicate::FloatUgt if has_all => FloatCC::UnorderedOrGreaterThan,
        Predicate::FloatUge if has_all => FloatCC::UnorderedOrGreaterThanOrEqual,
        Predicate::FloatUlt if has_all => FloatCC::UnorderedOrLessThan,
        Predicate::FloatUle if has_all => FloatCC::UnorderedOrLessThanOrEqual,
        _ => return None,
    })
}
