//! Constants, and the addresses of symbols.

use clave_ir::{Constant, ConstantKind, Int, Name, Opcode, Symbol, key};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::{External, Translator, Values, one};
use crate::data::Evaluator;
use crate::function::label_number;
use crate::parts::{self, Packed};
use crate::unsupported::{Result, refuse};

/// The function that gives loaded code its thread's copy of a variable.
pub(crate) const THREAD_LOCAL_ADDRESS: &str = "clave.thread_local_address";

/// How the address of a symbol is found.
#[derive(Clone, Copy)]
pub(super) struct Address {
    value: ir::GlobalValue,
    is_thread_local: bool,
}

impl Translator<'_> {
    pub(super) fn constant(&mut self, constant: &Constant) -> Result<Values> {
        match &constant.kind {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                if let Some(ty) = parts::scalar(constant.ty) {
                    return Ok(one(self.bits(ty, bits.to_u128().unwrap_or(0))));
                }
                let mut limbs = Values::new();
                for index in 0..self.parts(constant.ty)?.len() as u32 {
                    let limb = bits.shift_right_unsigned(64 * index).resize_unsigned(64);
                    limbs.push(self.bits(types::I64, limb.to_u128().unwrap_or(0)));
                }
                Ok(limbs)
            }
            ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => {
                Ok(self.parts(constant.ty)?.iter().map(|part| self.bits(part.ty, 0)).collect())
            }
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) | ConstantKind::Bytes(_) => {
                self.parts(constant.ty)?;
                if let Some(packed) = Packed::of(constant.ty) {
                    return self.packed_constant(constant, packed);
                }
                let mut values = Values::new();
                for member in (0..).map_while(|index| constant.member(index)) {
                    values.extend(self.constant(&member)?);
                }
                Ok(values)
            }
            _ => Ok(one(self.linked_constant(constant)?)),
        }
    }

    /// The value of type `ty` with the low bits of `bits`.
    pub(super) fn bits(&mut self, ty: ir::Type, bits: u128) -> ir::Value {
        match ty {
            types::F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.ins().f64const(Ieee64::with_bits(bits as u64)),
            types::I128 => {
                let low = self.bits(types::I64, bits);
                let high = self.bits(types::I64, bits >> 64);
                self.ins().iconcat(low, high)
            }
            _ if ty.is_vector() => {
                let data = self.dfg().constants.insert(bits.to_le_bytes()[..].into());
                self.ins().vconst(ty, data)
            }
            _ => self.ins().iconst(ty, (bits as u64 & u64::MAX >> (64 - ty.bits())) as i64),
        }
    }

    /// A number as wide as an address.
    pub(super) fn word(&mut self, number: i64) -> ir::Value {
        self.ins().iconst(types::I64, number)
    }

    /// `address`, `offset` bytes further on.
    pub(super) fn offset_by(&mut self, address: ir::Value, offset: i64) -> ir::Value {
        if offset == 0 { address } else { self.ins().iadd_imm_s(address, offset) }
    }

    fn packed_constant(&mut self, constant: &Constant, packed: Packed) -> Result<Values> {
        let lanes: Vec<Constant> = (0..).map_while(|index| constant.member(index)).collect();
        let mut chunks = Values::new();
        for lanes in lanes.chunks(packed.lanes_per_chunk() as usize) {
            let mut bits = 0;
            let mut computed = Vec::new();
            for (index, lane) in lanes.iter().enumerate() {
                match &lane.kind {
                    ConstantKind::Int(value) | ConstantKind::Float(value) => {
                        let value = value.resize_signed(packed.lane.bits()).to_u128().unwrap_or(0);
                        bits |= value << (index as u32 * packed.lane.bits());
                    }
                    _ if lane.is_zero() || lane.is_undefined() => {}
                    _ => computed.push((index, self.linked_constant(lane)?)),
                }
            }
            let mut chunk = self.bits(packed.chunk(), bits);
            for (index, lane) in computed {
                chunk = self.put_lane(chunk, lane, index as u8, packed);
            }
            chunks.push(chunk);
        }
        Ok(chunks)
    }

    /// A scalar that may depend on addresses.
    fn linked_constant(&mut self, constant: &Constant) -> Result<ir::Value> {
        let Some(ty) = parts::scalar(constant.ty).filter(|ty| ty.is_int()) else {
            return refuse("a constant expression that is no integer or plain pointer");
        };
        let source = self.source;
        let labels = |function: Symbol, label: Name| {
            if function != source.symbol {
                return refuse("the address of a block of another function");
            }
            Ok(label_number(&source.body.labels(), label))
        };
        let sum = match (Evaluator { layout: self.layout, labels: &labels }).sum(constant) {
            Ok(sum) => sum,
            Err(unsupported) => return self.computed_constant(constant).ok_or(unsupported),
        };
        let mut value = match sum.added {
            Some(symbol) => {
                let address = self.symbol_address(symbol);
                self.offset_by(address, sum.offset)
            }
            None => self.word(sum.offset),
        };
        if let Some(symbol) = sum.subtracted {
            let address = self.symbol_address(symbol);
            value = self.ins().isub(value, address);
        }
        let value = self.resize(value, ty);
        Ok(self.mask(value, parts::width(constant.ty)))
    }

    /// An expression that no linker could finish, but code can.
    fn computed_constant(&mut self, constant: &Constant) -> Option<ir::Value> {
        let ConstantKind::Expression(expression) = &constant.kind else { return None };
        let mut operands = Values::new();
        for operand in &expression.operands {
            parts::scalar(operand.ty).filter(|ty| ty.is_int())?;
            operands.extend(self.constant(operand).ok()?);
        }
        let value = match (expression.operator.opcode, &operands[..]) {
            (Opcode::Add, &[left, right]) => self.ins().iadd(left, right),
            (Opcode::Sub, &[left, right]) => self.ins().isub(left, right),
            (Opcode::Xor, &[left, right]) => self.ins().bxor(left, right),
            (Opcode::Trunc | Opcode::PointerToInt | Opcode::IntToPointer, &[value]) => {
                self.resize(value, parts::scalar(constant.ty)?)
            }
            _ => return None,
        };
        Some(self.mask(value, parts::width(constant.ty)))
    }

    fn symbol_address(&mut self, symbol: Symbol) -> ir::Value {
        let is_loaded = self.source.options.runs_here;
        let address = match self.addresses.get(&symbol) {
            Some(&address) => address,
            None => {
                let declaration = self.source.declarations.declaration(symbol);
                let is_thread_local = declaration
                    .is_some_and(|found| found.operator.attributes.has(key::THREAD_LOCAL));
                let index = self.symbol_index(symbol);
                let name = self.name(External::Symbol(index));
                let tls = is_thread_local && !is_loaded;
                let data =
                    ir::GlobalValueData::Symbol { name, offset: 0.into(), colocated: false, tls };
                let address =
                    Address { value: self.cursor.func.create_global_value(data), is_thread_local };
                self.addresses.insert(symbol, address);
                address
            }
        };
        if address.is_thread_local && !is_loaded {
            return self.ins().tls_value(types::I64, address.value);
        }
        let value = self.ins().symbol_value(types::I64, address.value);
        if address.is_thread_local {
            return self.call_library(THREAD_LOCAL_ADDRESS, &[value], &[types::I64])[0];
        }
        value
    }

    /// The number that `value` is, if it is a constant or a vector of one constant.
    pub(super) fn known(&self, value: clave_ir::Value) -> Option<i64> {
        crate::legalize::uniform(self.body, value).as_ref().and_then(Int::to_i64)
    }
}
