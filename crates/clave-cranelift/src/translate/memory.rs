//! Addresses, loads, stores and atomic operations.

use clave_ir::{AtomicOrdering, Attr, Op, Opcode, Type, Value, key};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, MemFlagsData, types};

use super::{Translator, Values, one};
use crate::Machine;
use crate::data::Steps;
use crate::parts::{self, Part, container};
use crate::unsupported::{Result, refuse};

/// An access that may be unaligned, and may go if nothing needs it.
pub(super) const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();

/// The updates that Cranelift has, with LLVM's words for them.
pub(crate) const ATOMIC_UPDATES: [(&str, AtomicRmwOp); 11] = [
    ("xchg", AtomicRmwOp::Xchg),
    ("add", AtomicRmwOp::Add),
    ("sub", AtomicRmwOp::Sub),
    ("and", AtomicRmwOp::And),
    ("nand", AtomicRmwOp::Nand),
    ("or", AtomicRmwOp::Or),
    ("xor", AtomicRmwOp::Xor),
    ("max", AtomicRmwOp::Smax),
    ("min", AtomicRmwOp::Smin),
    ("umax", AtomicRmwOp::Umax),
    ("umin", AtomicRmwOp::Umin),
];

impl Translator<'_> {
    /// A `getelementptr`, as `(base + index * stride) + offset`, which is one addressing mode.
    pub(super) fn address(&mut self, op: Op) -> Result<ir::Value> {
        let inputs = self.body.operands(op);
        let mut address = self.scalar(inputs[0])?;
        let mut steps = Steps::new(self.body.operator(op).subject, self.layout);
        let mut offset = 0i64;
        for &index in &inputs[1..] {
            if let Some(known) = self.known(index) {
                offset = offset.wrapping_add(steps.constant(known)?);
                continue;
            }
            let width = parts::width(self.body.type_of(index));
            let index = self.scalar(index)?;
            let index = if width < 64 {
                self.sign_extend(index, width, types::I64)
            } else {
                self.resize(index, types::I64)
            };
            let distance = self.scale(index, steps.stride()?);
            address = self.ins().iadd(address, distance);
        }
        Ok(self.offset_by(address, offset))
    }

    pub(super) fn scale(&mut self, index: ir::Value, factor: i64) -> ir::Value {
        match factor {
            1 => index,
            _ if factor.count_ones() == 1 => {
                self.ins().ishl_imm_u(index, i64::from(factor.trailing_zeros()))
            }
            _ => self.ins().imul_imm_s(index, factor),
        }
    }

    pub(super) fn load(&mut self, op: Op) -> Result<Values> {
        let operator = self.body.operator(op);
        let ty = self.result_type(op);
        let address = self.scalar(self.body.operands(op)[0])?;
        if operator.is_plain() {
            return self.load_parts(ty, address, 0);
        }
        if operator.ordering == AtomicOrdering::NotAtomic {
            // A load that may trap stays even if nothing needs it.
            let parts = self.parts(ty)?;
            return parts
                .iter()
                .map(|&part| self.load_part(part, address, 0, MemFlagsData::new()))
                .collect();
        }
        let (part, bits) = self.atomic_types(op, ty)?;
        let value = self.ins().atomic_load(bits, MemFlagsData::trusted(), address);
        Ok(one(self.reinterpret(value, part)))
    }

    pub(super) fn store(&mut self, op: Op) -> Result<()> {
        let operator = self.body.operator(op);
        let inputs = self.body.operands(op);
        let ty = self.body.type_of(inputs[0]);
        if let Some(constant) = self.body.as_constant(inputs[0])
            && operator.is_plain()
            && ty.is_aggregate()
            && (constant.is_zero() || constant.is_undefined())
            && let Some(size) = self.layout.store_size(ty)
        {
            let address = self.scalar(inputs[1])?;
            self.fill_known(address, 0, size);
            return Ok(());
        }
        let values = self.get(inputs[0])?;
        let address = self.scalar(inputs[1])?;
        if operator.ordering == AtomicOrdering::NotAtomic {
            return self.store_parts(&values, ty, address, 0);
        }
        let (_, bits) = self.atomic_types(op, ty)?;
        let value = self.reinterpret(values[0], bits);
        let strongest_plain = match self.machine {
            Machine::X86_64 => AtomicOrdering::Release,
            Machine::Aarch64 => AtomicOrdering::Monotonic,
        };
        if operator.ordering <= strongest_plain && bits != types::I128 {
            self.ins().store(PLAIN, value, address, 0);
        } else {
            self.ins().atomic_store(MemFlagsData::trusted(), value, address);
        }
        Ok(())
    }

    pub(super) fn load_parts(
        &mut self,
        ty: Type,
        address: ir::Value,
        offset: i32,
    ) -> Result<Values> {
        let parts = self.parts(ty)?;
        parts.iter().map(|&part| self.load_part(part, address, offset, PLAIN)).collect()
    }

    fn load_part(
        &mut self,
        part: Part,
        address: ir::Value,
        base: i32,
        flags: MemFlagsData,
    ) -> Result<ir::Value> {
        let offset = base + place(part)?;
        let size = part.bits.div_ceil(8);
        if size == part.ty.bytes() {
            let value = self.ins().load(part.ty, flags, address, offset);
            // Only a store of the same type defines the bits above a narrow integer, but a load
            // that reads anything else must still give some value of the type.
            return Ok(if part.ty.is_int() { self.mask(value, part.bits) } else { value });
        }
        let whole = container(part.bits).unwrap_or(types::I128);
        let mut result = None;
        for (start, piece) in pieces(size) {
            let is_only = piece.bytes() == size && part.ty.is_vector();
            let piece = if is_only && piece == types::I64 { types::F64 } else { piece };
            let value = self.ins().load(piece, flags, address, offset + start as i32);
            let value = if is_only { value } else { self.resize(value, whole) };
            result = Some(match result {
                None => value,
                Some(lower) => {
                    let amount = self.word(i64::from(8 * start));
                    let shifted = self.ins().ishl(value, amount);
                    self.ins().bor(lower, shifted)
                }
            });
        }
        let value = self.reinterpret(result.expect("a part has a byte"), part.ty);
        Ok(if part.bits.is_multiple_of(8) { value } else { self.mask(value, part.bits) })
    }

    pub(super) fn store_parts(
        &mut self,
        values: &[ir::Value],
        ty: Type,
        address: ir::Value,
        base: i32,
    ) -> Result<()> {
        for (&value, part) in values.iter().zip(self.parts(ty)?) {
            let offset = base + place(part)?;
            let size = part.bits.div_ceil(8);
            if size == part.ty.bytes() {
                self.ins().store(PLAIN, value, address, offset);
                continue;
            }
            let bits = self.reinterpret(value, container(part.bits).unwrap_or(types::I128));
            for (start, piece) in pieces(size) {
                let mut value = bits;
                if start > 0 {
                    let amount = self.word(i64::from(8 * start));
                    value = self.ins().ushr(bits, amount);
                }
                let value = self.resize(value, piece);
                self.ins().store(PLAIN, value, address, offset + start as i32);
            }
        }
        Ok(())
    }

    /// The one part of an atomic value of type `ty`, and the integer of its size.
    fn atomic_types(&self, op: Op, ty: Type) -> Result<(ir::Type, ir::Type)> {
        let widest = if self.machine == Machine::X86_64 { 128 } else { 64 };
        let align = self.body.operator(op).align.map_or(u64::MAX, |align| align.bytes());
        match parts::scalar(ty) {
            Some(part)
                if part.bits() == parts::width(ty)
                    && part.bits() <= widest
                    && align >= part.bytes().into() =>
            {
                Ok((part, part.as_int()))
            }
            _ => refuse("an atomic access that is unaligned, or too wide for the machine"),
        }
    }

    pub(super) fn atomic_update(&mut self, op: Op) -> Result<ir::Value> {
        let inputs = self.body.operands(op);
        let word = update_word(self.body, op);
        let Some(&(_, update)) = ATOMIC_UPDATES.iter().find(|row| row.0.as_bytes() == word) else {
            return super::unknown(Opcode::AtomicRmw);
        };
        let (part, bits) = self.atomic_types(op, self.result_type(op))?;
        let address = self.scalar(inputs[0])?;
        let value = self.atomic_operand(inputs[1], bits)?;
        let old = self.ins().atomic_rmw(bits, MemFlagsData::trusted(), update, address, value);
        Ok(self.reinterpret(old, part))
    }

    pub(super) fn compare_exchange(&mut self, op: Op) -> Result<Values> {
        let inputs = self.body.operands(op);
        let (part, bits) = self.atomic_types(op, self.body.type_of(inputs[1]))?;
        let address = self.scalar(inputs[0])?;
        let expected = self.atomic_operand(inputs[1], bits)?;
        let new = self.atomic_operand(inputs[2], bits)?;
        let old = self.ins().atomic_cas(MemFlagsData::trusted(), address, expected, new);
        let succeeded = self.ins().icmp(IntCC::Equal, old, expected);
        Ok(Values::from_slice(&[self.reinterpret(old, part), succeeded]))
    }

    fn atomic_operand(&mut self, value: Value, bits: ir::Type) -> Result<ir::Value> {
        let value = self.scalar(value)?;
        Ok(self.reinterpret(value, bits))
    }

    pub(super) fn fence(&mut self, op: Op) -> Result<()> {
        let operator = self.body.operator(op);
        let scope = operator.attributes.get(key::SYNC_SCOPE).and_then(Attr::as_name);
        let is_within_thread = scope.is_some_and(|scope| scope.bytes() == b"singlethread");
        let is_implied = self.machine == Machine::X86_64
            && operator.ordering != AtomicOrdering::SequentiallyConsistent;
        if !is_within_thread && !is_implied {
            self.ins().fence();
        }
        Ok(())
    }
}

/// LLVM's word for what an `atomicrmw` does.
pub(crate) fn update_word(body: &clave_ir::Body, op: Op) -> &'static [u8] {
    let word = body.operator(op).attributes.get(key::OPERATION).and_then(Attr::as_name);
    word.map_or(&[], |word| word.bytes())
}

fn place(part: Part) -> Result<i32> {
    match part.offset.map(i32::try_from) {
        Some(Ok(offset)) => Ok(offset),
        _ => refuse("an aggregate in memory that holds a vector of partial bytes"),
    }
}

/// The integers that cover fewer than 16 bytes exactly, each with its offset.
fn pieces(size: u32) -> impl Iterator<Item = (u32, ir::Type)> {
    let sizes = [types::I64, types::I32, types::I16, types::I8].into_iter();
    let present = sizes.filter(move |piece| size & piece.bytes() != 0);
    present.map(move |piece| (size & !(2 * piece.bytes() - 1), piece))
}
