//! Conversions between types.

use clave_ir::{Align, Op, Opcode, Type};
use cranelift_codegen::ir::{self, Endianness, InstBuilder, MemFlagsData, types};

use super::{Translator, Values, one, unknown};
use crate::parts::{self, Packed, chunk_of, container};
use crate::unsupported::Result;

impl Translator<'_> {
    pub(super) fn cast(&mut self, op: Op) -> Result<Values> {
        let opcode = self.body.opcode(op);
        let input = self.body.operands(op)[0];
        let from = self.body.type_of(input);
        let to = self.result_type(op);
        let values = self.get(input)?;
        match opcode {
            Opcode::Bitcast => self.bitcast(values, from, to),
            Opcode::SExt => self.resize_integer(values, from, to, true),
            Opcode::Trunc
            | Opcode::ZExt
            | Opcode::PointerToInt
            | Opcode::PointerToAddress
            | Opcode::IntToPointer => self.resize_integer(values, from, to, false),
            _ => {
                let mut results = Values::new();
                for (value, part) in values.into_iter().zip(self.parts(to)?) {
                    let result = self.convert(opcode, value, parts::width(from), part.ty)?;
                    results.push(self.mask(result, parts::width(to)));
                }
                Ok(results)
            }
        }
    }

    /// A conversion to or from a float. None may trap, so those to integers saturate.
    fn convert(
        &mut self,
        opcode: Opcode,
        value: ir::Value,
        width: u32,
        to: ir::Type,
    ) -> Result<ir::Value> {
        Ok(match opcode {
            Opcode::FloatExt => self.ins().fpromote(to, value),
            Opcode::FloatTrunc => self.ins().fdemote(to, value),
            Opcode::SignedToFloat if to.is_vector() => self.ins().fcvt_from_sint(to, value),
            Opcode::FloatToSigned if to.is_vector() => self.ins().fcvt_to_sint_sat(to, value),
            Opcode::UnsignedToFloat if width == 64 => self.ins().fcvt_from_uint(to, value),
            Opcode::FloatToUnsigned if to == types::I64 => self.ins().fcvt_to_uint_sat(to, value),
            Opcode::SignedToFloat => {
                let wide = if width <= 32 { types::I32 } else { types::I64 };
                let value = self.sign_extend(value, width, wide);
                self.ins().fcvt_from_sint(to, value)
            }
            Opcode::UnsignedToFloat => {
                let value = self.resize(value, types::I64);
                self.ins().fcvt_from_sint(to, value)
            }
            Opcode::FloatToSigned | Opcode::FloatToUnsigned => {
                let value = self.ins().fcvt_to_sint_sat(types::I64, value);
                self.resize(value, to)
            }
            _ => return unknown(opcode),
        })
    }

    fn resize_integer(
        &mut self,
        values: Values,
        from: Type,
        to: Type,
        signed: bool,
    ) -> Result<Values> {
        if let Some(packed) = Packed::of(to) {
            let from_mask = from.scalar() == Type::I1;
            let mut chunks = self.resize_lanes(values, packed, signed || from_mask);
            if from_mask && !signed {
                for chunk in &mut chunks {
                    *chunk = self.ins().ineg(*chunk);
                }
            }
            return Ok(chunks);
        }
        let width = parts::width(from);
        if let (&[value], Some(ty)) = (&values[..], parts::scalar(to)) {
            let result =
                if signed { self.sign_extend(value, width, ty) } else { self.resize(value, ty) };
            let is_clean = !signed && width <= parts::width(to);
            return Ok(one(if is_clean { result } else { self.mask(result, parts::width(to)) }));
        }
        // A wide integer is only cut, or filled with zeros.
        let mut limbs = Values::new();
        for value in values {
            limbs.extend(self.words(value));
        }
        let zero = self.word(0);
        let mut limbs = limbs.into_iter().chain(std::iter::repeat(zero));
        let mut results = Values::new();
        for part in self.parts(to)? {
            let low = limbs.next().unwrap_or(zero);
            let value = match part.ty {
                types::I128 => self.ins().iconcat(low, limbs.next().unwrap_or(zero)),
                ty => self.resize(low, ty),
            };
            results.push(self.mask(value, part.bits));
        }
        Ok(results)
    }

    fn bitcast(&mut self, values: Values, from: Type, to: Type) -> Result<Values> {
        if from == to {
            return Ok(values);
        }
        let parts = self.parts(to)?;
        if let Some(mask) = Packed::of(from).filter(|packed| packed.is_mask) {
            return Ok(one(self.mask_bits(&values, mask, parts[0].ty)));
        }
        let sources = self.parts(from)?;
        if sources.iter().map(|part| part.bits).eq(parts.iter().map(|part| part.bits)) {
            let pairs = values.into_iter().zip(parts);
            return Ok(pairs.map(|(value, part)| self.reinterpret(value, part.ty)).collect());
        }
        let size = self.layout.store_size(from).unwrap_or(0);
        let slot = self.temporary(size, Align::ONE)?;
        let address = self.address_of(slot);
        self.store_parts(&values, from, address, 0)?;
        self.load_parts(to, address, 0)
    }

    /// A bit for each lane of a mask.
    fn mask_bits(&mut self, chunks: &[ir::Value], mask: Packed, ty: ir::Type) -> ir::Value {
        let mut result = None;
        for (index, &chunk) in (0..).zip(chunks) {
            let bits = self.ins().vhigh_bits(types::I32, chunk);
            let bits = self.resize(bits, ty);
            result = Some(match result {
                None => bits,
                Some(lower) => {
                    let shift = i64::from(index * mask.lanes_per_chunk());
                    let shifted = self.ins().ishl_imm_u(bits, shift);
                    self.ins().bor(lower, shifted)
                }
            });
        }
        result.expect("a mask has a chunk")
    }

    /// The low bits of `value` as a `ty`. Any bits beyond those of `value` are unspecified.
    pub(super) fn reinterpret(&mut self, value: ir::Value, ty: ir::Type) -> ir::Value {
        let from = self.type_of(value);
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if from == ty {
            return value;
        }
        match (from.is_vector(), ty.is_vector()) {
            (true, true) => self.ins().bitcast(ty, flags, value),
            (true, false) if ty == types::I128 => {
                let words = self.words(value);
                self.ins().iconcat(words[0], words[1])
            }
            (true, false) => {
                let vector = self.reinterpret(value, chunk_of(ty));
                self.ins().extractlane(vector, 0)
            }
            (false, true) if from == types::I128 => {
                let words = self.words(value);
                let low = self.ins().scalar_to_vector(types::I64X2, words[0]);
                let both = self.ins().insertlane(low, words[1], 1);
                self.reinterpret(both, ty)
            }
            (false, true) => {
                let value = if from.bits() < 32 { self.resize(value, types::I32) } else { value };
                let chunk = chunk_of(self.type_of(value));
                let vector = self.ins().scalar_to_vector(chunk, value);
                self.reinterpret(vector, ty)
            }
            (false, false) if from.bits() == ty.bits() => {
                self.ins().bitcast(ty, MemFlagsData::new(), value)
            }
            (false, false) => {
                let bits = self.reinterpret(value, from.as_int());
                let bits = self.resize(bits, ty.as_int());
                self.reinterpret(bits, ty)
            }
        }
    }

    /// The bits of `value` in one or two words. A narrower value is filled with zeros.
    pub(super) fn words(&mut self, value: ir::Value) -> Values {
        let ty = self.type_of(value);
        if ty.is_vector() {
            let vector = self.reinterpret(value, types::I64X2);
            return (0..2).map(|lane| self.ins().extractlane(vector, lane)).collect();
        }
        if ty == types::I128 {
            let (low, high) = self.ins().isplit(value);
            return Values::from_slice(&[low, high]);
        }
        one(self.reinterpret(value, types::I64))
    }

    /// An integer that is cut to `ty`, or filled with zeros.
    pub(super) fn resize(&mut self, value: ir::Value, ty: ir::Type) -> ir::Value {
        match self.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.ins().uextend(ty, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.ins().ireduce(ty, value),
        }
    }

    /// An integer of `width` bits that is filled with its sign, up to all of `ty`.
    pub(super) fn sign_extend(&mut self, value: ir::Value, width: u32, ty: ir::Type) -> ir::Value {
        if width == ty.bits() {
            return value;
        }
        if container(width).is_some_and(|container| container.bits() == width) {
            return self.ins().sextend(ty, value);
        }
        let value = self.resize(value, ty);
        if width == 1 {
            return self.ins().ineg(value);
        }
        let amount = self.word(i64::from(ty.bits() - width));
        let high = self.ins().ishl(value, amount);
        self.ins().sshr(high, amount)
    }

    /// `value` with zeros above `width` bits, if it is a scalar integer.
    pub(super) fn mask(&mut self, value: ir::Value, width: u32) -> ir::Value {
        let ty = self.type_of(value);
        if !ty.is_int() || width >= ty.bits() {
            return value;
        }
        let mask = self.bits(ty, (1 << width) - 1);
        self.ins().band(value, mask)
    }
}
