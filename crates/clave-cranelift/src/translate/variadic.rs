//! The arguments of a variadic function, as the System V and AAPCS64 conventions list them.

use clave_ir::{Align, Op, Type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};

use super::memory::PLAIN;
use super::passing::Registers;
use super::{Translator, Values};
use crate::Machine;
use crate::convention::FLOAT_REGISTERS;
use crate::unsupported::{Result, refuse};

/// The bytes in which the vector registers are saved. They follow the integer registers.
const FLOAT_AREA: i32 = 16 * FLOAT_REGISTERS as i32;

impl Machine {
    /// The size of a `va_list`.
    pub(super) fn list_size(self) -> u64 {
        match self {
            Self::X86_64 => 24,
            Self::Aarch64 => 32,
        }
    }

    fn integer_area(self) -> i32 {
        8 * self.integer_registers() as i32
    }
}

impl Translator<'_> {
    /// Saves the registers that may hold further arguments.
    pub(super) fn save_registers(&mut self, registers: &Registers) -> Result<()> {
        let integer_area = self.machine.integer_area();
        let align = Align::new(16).unwrap_or(Align::ONE);
        let slot = self.temporary((integer_area + FLOAT_AREA) as u64, align)?;
        self.frame.saved_registers = Some(slot);
        let area = self.address_of(slot);
        let named = &self.own.passed;
        let integers = (0..).step_by(8).zip(&registers.integers).skip(named.integers);
        let floats = (integer_area..).step_by(16).zip(&registers.floats).skip(named.floats.len());
        for (offset, value) in integers.chain(floats) {
            if let Some(value) = *value {
                self.ins().store(PLAIN, value, area, offset);
            }
        }
        Ok(())
    }

    /// `va_start`.
    pub(super) fn start_list(&mut self, list: ir::Value) -> Result<()> {
        let Some(slot) = self.frame.saved_registers else {
            return refuse("`va_start` in a function that is not variadic");
        };
        let named = &self.own.passed;
        let integer_area = i64::from(self.machine.integer_area());
        let integers = 8 * named.integers as i64;
        let floats = 16 * named.floats.len() as i64;
        let area = self.address_of(slot);
        let stack = self.incoming_address(named.stack);
        let number = |this: &mut Self, number: i64| this.bits(types::I32, number as u128);
        let fields = match self.machine {
            Machine::X86_64 => {
                vec![number(self, integers), number(self, integer_area + floats), stack, area]
            }
            Machine::Aarch64 => vec![
                stack,
                self.offset_by(area, integer_area),
                self.offset_by(area, integer_area + i64::from(FLOAT_AREA)),
                number(self, integers - integer_area),
                number(self, floats - i64::from(FLOAT_AREA)),
            ],
        };
        let mut offset = 0;
        for field in fields {
            self.ins().store(PLAIN, field, list, offset);
            offset += self.type_of(field).bytes() as i32;
        }
        Ok(())
    }

    /// The instruction `va_arg`, for a scalar that one register holds.
    pub(super) fn next_argument(&mut self, op: Op) -> Result<Values> {
        let ty = self.result_type(op);
        let is_float = ty == Type::F32 || ty == Type::F64;
        if !is_float && !ty.is_pointer() && ty.int_width().is_none_or(|width| width > 64) {
            return refuse("`va_arg` of a type that is no word or `double`");
        }
        let integer_area = self.machine.integer_area();
        let cursor = match (self.machine, is_float) {
            (Machine::X86_64, false) => Cursor { offset: 0, base: 16, stack: 8, end: integer_area },
            (Machine::X86_64, true) => {
                Cursor { offset: 4, base: 16, stack: 8, end: integer_area + FLOAT_AREA }
            }
            (Machine::Aarch64, false) => Cursor { offset: 24, base: 8, stack: 0, end: 0 },
            (Machine::Aarch64, true) => Cursor { offset: 28, base: 16, stack: 0, end: 0 },
        };
        let list = self.scalar(self.body.operands(op)[0])?;
        let offset = self.ins().load(types::I32, PLAIN, list, cursor.offset);
        let base = self.ins().load(types::I64, PLAIN, list, cursor.base);
        let stack = self.ins().load(types::I64, PLAIN, list, cursor.stack);
        let is_saved = self.ins().icmp_imm_s(IntCC::SignedLessThan, offset, i64::from(cursor.end));

        let next_offset = self.offset_by(offset, if is_float { 16 } else { 8 });
        let next_offset = self.ins().select(is_saved, next_offset, offset);
        self.ins().store(PLAIN, next_offset, list, cursor.offset);
        let next_stack = self.offset_by(stack, 8);
        let next_stack = self.ins().select(is_saved, stack, next_stack);
        self.ins().store(PLAIN, next_stack, list, cursor.stack);

        let distance = self.ins().sextend(types::I64, offset);
        let saved = self.ins().iadd(base, distance);
        let address = self.ins().select(is_saved, saved, stack);
        self.load_parts(ty, address, 0)
    }
}

/// The fields of a `va_list` that lead to the next argument of one class.
struct Cursor {
    offset: i32,
    base: i32,
    stack: i32,
    /// The offset at which the saved registers are used up.
    end: i32,
}
