//! Moves parts to and from the places that a [convention](crate::convention) gives them.

use cranelift_codegen::ir::{self, InstBuilder, types};
use smallvec::SmallVec;

use super::Translator;
use super::memory::PLAIN;
use crate::convention::{Extension, Place, Placed, Usage};
use crate::stubs::Stub;

/// What the registers and the stack hold at a call or a return.
#[derive(Default)]
pub(super) struct Registers {
    pub result_address: Option<ir::Value>,
    pub integers: SmallVec<[Option<ir::Value>; 8]>,
    pub floats: SmallVec<[Option<ir::Value>; 8]>,
    /// The words of the stack that are being sent, each with its offset, in order.
    pub stack: Vec<(u32, ir::Value)>,
}

impl Registers {
    /// The registers of `usage`, with nothing in them.
    pub fn empty(usage: &Usage) -> Self {
        let integers = SmallVec::from_elem(None, usage.integers);
        let floats = SmallVec::from_elem(None, usage.floats.len());
        Self { integers, floats, ..Self::default() }
    }

    /// The registers of `usage`, from the values of its signature.
    pub fn new(values: &[ir::Value], usage: &Usage) -> Self {
        let (address, values) = values.split_at(usize::from(usage.has_result_address));
        let (integers, floats) = values.split_at(usage.integers);
        Self {
            result_address: address.first().copied(),
            integers: integers.iter().copied().map(Some).collect(),
            floats: floats.iter().copied().map(Some).collect(),
            stack: Vec::new(),
        }
    }

    /// What the register at `place` holds.
    pub fn word(&self, place: Place) -> ir::Value {
        let value = match place {
            Place::Integer(index) => self.integers[index],
            Place::Float(index) => self.floats[index],
            Place::ResultAddress => self.result_address,
            Place::Stack(_) | Place::X87 => None,
        };
        value.expect("the place is a register that has been received")
    }

    /// Puts a word into the integer register at `place`.
    pub fn set_word(&mut self, place: Place, word: ir::Value) {
        match place {
            Place::Integer(index) => self.integers[index] = Some(word),
            _ => self.result_address = Some(word),
        }
    }
}

impl Translator<'_> {
    /// The values of the signature for `usage`. A register that is skipped gets zero.
    pub(super) fn register_values(
        &mut self,
        registers: &Registers,
        usage: &Usage,
    ) -> Vec<ir::Value> {
        let mut values = Vec::from_iter(registers.result_address);
        let integers = (0..usage.integers).map(|index| (registers.integers.get(index), types::I64));
        let floats =
            usage.floats.iter().enumerate().map(|(index, &ty)| (registers.floats.get(index), ty));
        for (value, ty) in integers.chain(floats) {
            values.push(match value {
                Some(&Some(value)) => value,
                _ => self.bits(ty, 0),
            });
        }
        values
    }

    pub(super) fn send(&mut self, placed: &Placed, value: ir::Value, registers: &mut Registers) {
        let part = placed.part;
        let register = self.machine.float_register(part);
        let mut value = value;
        if placed.place == Place::X87 {
            let (push, _) = x87_stubs(part.ty);
            self.call_stub(push, &[value], &[]);
            return;
        }
        if let Some(register) = register {
            value = self.reinterpret(value, register);
        } else if placed.extension == Extension::Sign && part.bits < 64 {
            value = self.sign_extend(value, part.bits, types::I64);
        }
        match placed.place {
            Place::Float(index) => registers.floats[index] = Some(value),
            Place::Integer(first) => {
                for (index, word) in (first..).zip(self.words(value)) {
                    registers.integers[index] = Some(word);
                }
            }
            Place::Stack(offset) => {
                for (offset, word) in (offset..).step_by(8).zip(self.words(value)) {
                    self.push_word(offset, word, registers);
                }
            }
            place => registers.set_word(place, value),
        }
    }

    /// Members of an array may share a word.
    fn push_word(&mut self, offset: u32, word: ir::Value, registers: &mut Registers) {
        match registers.stack.last_mut() {
            Some((start, lower)) if offset < *start + 8 => {
                let shifted = self.ins().ishl_imm_u(word, i64::from(8 * (offset - *start)));
                *lower = self.ins().bor(*lower, shifted);
            }
            _ => registers.stack.push((offset, word)),
        }
    }

    pub(super) fn receive(&mut self, placed: &Placed, registers: &Registers) -> ir::Value {
        let part = placed.part;
        let value = match placed.place {
            Place::X87 => {
                let (_, pop) = x87_stubs(part.ty);
                self.call_stub(pop, &[], &[part.ty])[0]
            }
            Place::Stack(offset) => {
                let address = self.incoming_address(offset);
                let ty = self.machine.float_register(part).unwrap_or(part.ty);
                self.ins().load(ty, PLAIN, address, 0)
            }
            Place::Integer(first) if part.ty == types::I128 => {
                let high = registers.word(Place::Integer(first + 1));
                self.ins().iconcat(registers.word(placed.place), high)
            }
            place => registers.word(place),
        };
        let value = self.reinterpret(value, part.ty);
        let is_clean = placed.extension == Extension::Zero && part.bits == 1;
        if is_clean { value } else { self.mask(value, part.bits) }
    }
}

/// The stubs that push a value onto the stack of the x87, and pop it.
fn x87_stubs(ty: ir::Type) -> (Stub, Stub) {
    let (push, pop) = match ty {
        types::F32 => ("x87.push.single", "x87.pop.single"),
        types::F64 => ("x87.push.double", "x87.pop.double"),
        _ => ("x87.push.extended", "x87.pop.extended"),
    };
    (Stub::Instructions(push), Stub::Instructions(pop))
}
