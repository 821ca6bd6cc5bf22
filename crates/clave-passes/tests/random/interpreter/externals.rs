//! The functions that a program only declares: intrinsics, the C library, and the outside world.

use clave_ir::{Align, Body, Constant, ConstantKind, Flags, Op, Opcode, Operator, Type};
use clave_passes::analysis::Transfer;

use super::memory::Byte;
use super::{Machine, Reading, Step, Stop, number, pointer};

/// `malloc` fails from this size on.
const TOO_LARGE: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Saved {
    address: u64,
    /// Whether more than the address was given.
    is_accessible: bool,
    /// Whether its object has died since.
    dangles: bool,
}

impl Machine<'_> {
    pub(super) fn external(
        &mut self,
        body: &Body,
        call: Op,
        name: &str,
        arguments: &[Constant],
    ) -> Step<Option<Constant>> {
        if let Some(intrinsic) = name.strip_prefix("llvm.") {
            return self.intrinsic(body, call, intrinsic, arguments);
        }
        match name {
            "observe" => self.note("a number", &arguments[0]),
            "may_throw" if number(&arguments[0])? != 0 => return Err(Stop::Unwound),
            "may_throw" => {}
            "keep" | "keep_address" => {
                let address = number(&arguments[0])?;
                self.saved = Some(Saved { address, is_accessible: name == "keep", dangles: false });
            }
            "is_kept" => {
                let saved = self.saved()?.map(|saved| saved.address);
                self.note("a comparison", &Constant::bool(saved == Some(number(&arguments[0])?)));
            }
            "meddle" => self.meddle()?,
            "malloc" if number(&arguments[0])? >= TOO_LARGE => {
                self.increment("errno");
                return Ok(Some(pointer(0)));
            }
            "malloc" | "obtain" => {
                let bytes = self.fresh_bytes(number(&arguments[0])?);
                return Ok(Some(pointer(self.memory.allocate(bytes, Align::new(16).unwrap()))));
            }
            "free" => self.end_life(number(&arguments[0])?)?,
            "_ZdlPv" => {
                self.end_life(number(&arguments[0])?)?;
                self.show_memory();
                self.increment("first");
            }
            _ => panic!("the interpreter does not know `{name}`"),
        }
        Ok(None)
    }

    /// The saved pointer. Where a dead object was, another may be by now.
    fn saved(&self) -> Step<Option<Saved>> {
        if self.reading == Reading::Loose && self.saved.is_some_and(|saved| saved.dangles) {
            return Err(Stop::Undefined("a dangling pointer"));
        }
        Ok(self.saved)
    }

    /// Reads all that the outside world can reach, and changes some of it.
    fn meddle(&mut self) -> Step<()> {
        self.show_memory();
        self.increment("second");
        if let Some(saved) = self.saved()?.filter(|saved| saved.is_accessible) {
            let size = self.module.object_size as usize;
            let bytes = self.memory.bytes(saved.address, size, Align::ONE)?;
            let seen = bytes.iter().map(|byte| byte.value).collect();
            bytes[0] = Byte { value: Some(3), tag: None };
            self.events.push(super::Event { what: "the saved object", bytes: seen });
        }
        Ok(())
    }

    fn increment(&mut self, global: &str) {
        let address = self.globals.iter().find(|entry| entry.0.stem().text() == global).unwrap().1;
        let byte = &mut self.memory.object(address).unwrap().bytes[0];
        *byte = Byte { value: byte.value.map(|value| value.wrapping_add(1)), tag: None };
    }

    pub(super) fn end_life(&mut self, address: u64) -> Step<()> {
        self.memory.object(address)?.is_alive = false;
        if let Some(saved) = &mut self.saved {
            saved.dangles |= saved.address == address;
        }
        Ok(())
    }

    fn intrinsic(
        &mut self,
        body: &Body,
        call: Op,
        name: &str,
        arguments: &[Constant],
    ) -> Step<Option<Constant>> {
        match name.split('.').collect::<Vec<_>>()[..] {
            ["memcpy" | "memmove" | "memset", ..] => self.transfer(body, call, name, arguments)?,
            ["lifetime", "start", ..] => {
                let address = number(&arguments[0])?;
                let size = self.memory.object(address)?.bytes.len();
                let fresh = self.fresh_bytes(size as u64);
                let object = self.memory.object(address)?;
                object.bytes = fresh.into_iter().map(|value| Byte { value, tag: None }).collect();
                object.is_alive = true;
            }
            ["lifetime", "end", ..] => self.end_life(number(&arguments[0])?)?,
            ["assume"] if number(&arguments[0])? == 0 => {
                return Err(Stop::Undefined("a false assumption"));
            }
            ["assume"] => {}
            ["trap"] => return Err(Stop::Trapped),
            ["vector", "reduce", word, ..] => return self.reduce(word, &arguments[0]).map(Some),
            [word, "with", "overflow", ..] => {
                let members = self.checked(word, arguments)?.into();
                let ty = body.type_of(body.result(call));
                return Ok(Some(Constant { ty, kind: ConstantKind::Aggregate(members) }));
            }
            [word @ ("uadd" | "usub"), "sat", ..] => {
                let [value, overflows] = self.checked(word, arguments)?;
                let limit = Constant::integer(value.ty, -i64::from(word == "uadd"));
                let ty = value.ty;
                return self
                    .compute(&Opcode::Select.into(), &[overflows, limit, value], ty)
                    .map(Some);
            }
            _ => panic!("the interpreter does not know `llvm.{name}`"),
        }
        Ok(None)
    }

    fn transfer(&mut self, body: &Body, call: Op, name: &str, arguments: &[Constant]) -> Step<()> {
        let transfer = Transfer::of(body, call).unwrap();
        let size = number(&arguments[2])? as usize;
        if size == 0 {
            return Ok(());
        }
        let destination = number(&arguments[0])?;
        let values: Vec<Option<u8>> = if transfer.fills() {
            vec![number(&arguments[1]).ok().map(|byte| byte as u8); size.min(TOO_LARGE as usize)]
        } else {
            let source = number(&arguments[1])?;
            if name.starts_with("memcpy")
                && (1..size as u64).contains(&source.abs_diff(destination))
            {
                return Err(Stop::Undefined("a copy that overlaps"));
            }
            let align = transfer.align(body, Transfer::SOURCE);
            self.memory.bytes(source, size, align)?.iter().map(|byte| byte.value).collect()
        };
        let align = transfer.align(body, Transfer::DESTINATION);
        for (byte, value) in self.memory.bytes(destination, size, align)?.iter_mut().zip(values) {
            *byte = Byte { value, tag: None };
        }
        Ok(())
    }

    fn reduce(&mut self, word: &str, vector: &Constant) -> Step<Constant> {
        let operator = Operator::new(opcode_named(word));
        let mut total = vector.member(0).unwrap();
        for index in 1..vector.ty.member_count().unwrap() {
            total = self.compute(
                &operator,
                &[total, vector.member(index).unwrap()],
                vector.ty.scalar(),
            )?;
        }
        Ok(total)
    }

    /// The result of arithmetic such as `uadd`, and whether it overflows.
    fn checked(&mut self, word: &str, operands: &[Constant]) -> Step<[Constant; 2]> {
        let ty = operands[0].ty;
        let operator = Operator::new(opcode_named(&word[1..]));
        let promise =
            if word.starts_with('s') { Flags::NO_SIGNED_WRAP } else { Flags::NO_UNSIGNED_WRAP };
        let value = self.compute(&operator, operands, ty)?;
        if value.is_undefined() {
            return Ok([value, Constant::poison(Type::I1)]);
        }
        let overflows = self.compute(&operator.with_flags(promise), operands, ty)?.is_undefined();
        Ok([value, Constant::bool(overflows)])
    }
}

fn opcode_named(word: &str) -> Opcode {
    let spells = |opcode: &&Opcode| opcode.info().llvm.trim_start_matches("llvm.") == word;
    *Opcode::BUILT_IN.iter().find(spells).unwrap()
}
