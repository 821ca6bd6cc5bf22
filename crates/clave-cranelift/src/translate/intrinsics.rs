//! The intrinsics that are instructions of the machine or parts of its conventions, and inline
//! assembly that does nothing.

use clave_ir::{Attr, AttrKind, Body, Call, ConstantKind, Op, Value};
use cranelift_codegen::ir::{self, InstBuilder, TrapCode, types};

use super::memory::PLAIN;
use super::{Translator, Values, one};
use crate::stubs::Stub;
use crate::unsupported::{Result, refuse, refuse_module};
use crate::{Machine, intrinsic};

/// Copies and fills of up to this many bytes are done in place.
const LONGEST_INLINE: u64 = 128;

/// The code of every trap.
pub(super) const TRAP: TrapCode = TrapCode::unwrap_user(1);

/// The text and the constraints of inline assembly.
#[derive(Clone, Copy)]
pub(super) struct Assembly {
    text: &'static [u8],
    constraints: &'static [u8],
}

/// The inline assembly that `call` runs, if that is its callee.
pub(super) fn assembly(body: &Body, call: Call<'_>) -> Option<Assembly> {
    let ConstantKind::Other(attr) = body.as_constant(call.callee)?.kind else { return None };
    let AttrKind::Tagged(tag, [text, constraints, ..]) = attr.kind() else { return None };
    if tag.bytes() != b"asm" {
        return None;
    }
    let bytes = |attr: &Attr| attr.as_name().map_or(&[][..], |name| name.bytes());
    Some(Assembly { text: bytes(text), constraints: bytes(constraints) })
}

impl Translator<'_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &'static str,
        op: Op,
        call: Call<'_>,
    ) -> Result<Values> {
        if intrinsic::is_hint(name) {
            return Ok(Values::new());
        }
        let is_x86 = self.machine == Machine::X86_64;
        match (name, call.arguments) {
            ("memcpy" | "memmove" | "memcpy.inline", &[to, from, size, _]) => {
                self.copy(name, to, from, size)?;
            }
            ("memset" | "memset.inline", &[to, byte, size, _]) => {
                self.fill(to, byte, size)?;
            }
            ("va_start", &[list]) => {
                let list = self.scalar(list)?;
                self.start_list(list)?;
            }
            ("va_copy", &[to, from]) => {
                let to = self.scalar(to)?;
                let from = self.scalar(from)?;
                self.copy_known(to, from, self.machine.list_size());
            }
            ("stackrestore", &[pointer]) => {
                let pointer = self.scalar(pointer)?;
                self.release(pointer);
            }
            ("trap" | "ubsantrap", _) => {
                self.ins().trap(TRAP);
                let rest = self.dfg().make_block();
                self.start(rest, true);
            }
            ("debugtrap", _) => _ = self.ins().debugtrap(),
            ("x86.sse2.pause", _) if is_x86 => {
                _ = self.call_stub(Stub::Instructions("pause"), &[], &[])
            }
            ("x86.sse2.mfence" | "x86.sse.sfence", _) if is_x86 => _ = self.ins().fence(),
            _ => return self.intrinsic_value(name, op, call),
        }
        Ok(Values::new())
    }

    fn intrinsic_value(&mut self, name: &'static str, op: Op, call: Call<'_>) -> Result<Values> {
        if let Some(stub) = name.strip_prefix("clave.").and_then(Stub::named) {
            return self.call_instructions(stub, call);
        }
        if let (Some(name), &[left, right]) = (name.strip_suffix(".with.overflow"), call.arguments)
        {
            let left = self.scalar(left)?;
            let right = self.scalar(right)?;
            return Ok(self.with_overflow(name, left, right));
        }
        Ok(match (name, call.arguments) {
            ("expect" | "expect.with.probability" | "threadlocal.address", &[value, ..]) => {
                self.get(value)?
            }
            ("stacksave", []) => one(self.ins().get_stack_pointer(types::I64)),
            ("returnaddress", &[depth]) if self.known(depth) == Some(0) => {
                one(self.ins().get_return_address(types::I64))
            }
            ("frameaddress", &[depth]) if self.known(depth) == Some(0) => {
                one(self.ins().get_frame_pointer(types::I64))
            }
            ("eh.typeid.for", &[type_info]) => {
                let number = self.type_number(self.body.as_constant(type_info))?;
                one(self.bits(types::I32, number.into()))
            }
            _ => {
                let mut operands = Vec::new();
                for &argument in call.arguments {
                    operands.push(self.get(argument)?);
                }
                let mut results = Values::new();
                for index in 0..operands.first().map_or(1, Values::len) {
                    let inputs: Vec<_> =
                        operands.iter().filter_map(|parts| parts.get(index).copied()).collect();
                    results.push(self.instruction(name, op, &inputs)?);
                }
                results
            }
        })
    }

    /// An intrinsic on one scalar or chunk of each operand.
    fn instruction(&mut self, name: &str, op: Op, operands: &[ir::Value]) -> Result<ir::Value> {
        let is_x86 = self.machine == Machine::X86_64;
        Ok(match (name, operands) {
            ("fmuladd", &[left, right, addend]) if is_x86 => {
                let product = self.ins().fmul(left, right);
                self.ins().fadd(product, addend)
            }
            ("fmuladd", &[left, right, addend]) => self.ins().fma(left, right, addend),
            ("bitreverse", &[value]) => self.ins().bitrev(value),
            ("uadd.sat", &[left, right]) => self.ins().uadd_sat(left, right),
            ("usub.sat", &[left, right]) => self.ins().usub_sat(left, right),
            ("sadd.sat", &[left, right]) => self.ins().sadd_sat(left, right),
            ("ssub.sat", &[left, right]) => self.ins().ssub_sat(left, right),
            ("fptosi.sat" | "fptoui.sat", &[value]) => {
                let ty = self.parts(self.result_type(op))?[0].ty;
                if name == "fptosi.sat" {
                    self.ins().fcvt_to_sint_sat(ty, value)
                } else {
                    self.ins().fcvt_to_uint_sat(ty, value)
                }
            }
            ("x86.ssse3.pshuf.b.128" | "x86.avx2.pshuf.b", &[table, indices]) if is_x86 => {
                self.ins().x86_pshufb(table, indices)
            }
            ("aarch64.neon.tbl1", &[table, indices]) if !is_x86 => {
                self.ins().swizzle(table, indices)
            }
            _ if name.starts_with("instrprof.") || name.starts_with("coro.") => {
                return refuse_module(format!("the intrinsic `llvm.{name}`"));
            }
            _ => return refuse(format!("the intrinsic `llvm.{name}`")),
        })
    }

    fn call_instructions(&mut self, stub: Stub, call: Call<'_>) -> Result<Values> {
        let machine = self.machine;
        let register = |part: crate::parts::Part| machine.float_register(part).unwrap_or(part.ty);
        let mut arguments = Vec::new();
        for &argument in call.arguments {
            let value = self.scalar(argument)?;
            let part = self.parts(self.body.type_of(argument))?[0];
            arguments.push(self.reinterpret(value, register(part)));
        }
        let Some(&result) = call.operator.subject.results().first() else {
            return Ok(self.call_stub(stub, &arguments, &[]));
        };
        let part = self.parts(result)?[0];
        let value = self.call_stub(stub, &arguments, &[register(part)])[0];
        Ok(one(self.reinterpret(value, part.ty)))
    }

    /// The size of a copy or a fill, if it is short enough to be done in place.
    fn short_size(&self, size: Value) -> Option<u64> {
        self.body.as_int(size)?.to_u64().filter(|&size| size <= LONGEST_INLINE)
    }

    fn copy(&mut self, name: &str, to: Value, from: Value, size: Value) -> Result<()> {
        let to = self.scalar(to)?;
        let from = self.scalar(from)?;
        if let Some(size) = self.short_size(size) {
            self.copy_known(to, from, size);
            return Ok(());
        }
        if name == "memcpy.inline" {
            return refuse("a long `llvm.memcpy.inline`");
        }
        let size = self.scalar(size)?;
        let size = self.resize(size, types::I64);
        self.call_library(name, &[to, from, size], &[]);
        Ok(())
    }

    /// All loads come first, so the two ranges may overlap.
    fn copy_known(&mut self, to: ir::Value, from: ir::Value, size: u64) {
        let (ty, offsets) = cover(size);
        let values: Vec<_> =
            offsets.iter().map(|&offset| self.ins().load(ty, PLAIN, from, offset)).collect();
        for (value, offset) in values.into_iter().zip(offsets) {
            self.ins().store(PLAIN, value, to, offset);
        }
    }

    fn fill(&mut self, to: Value, byte: Value, size: Value) -> Result<()> {
        let to = self.scalar(to)?;
        if let (Some(byte), Some(size)) = (self.known(byte), self.short_size(size)) {
            self.fill_known(to, byte as u8, size);
            return Ok(());
        }
        let byte = self.scalar(byte)?;
        let byte = self.resize(byte, types::I32);
        let size = self.scalar(size)?;
        let size = self.resize(size, types::I64);
        self.call_library("memset", &[to, byte, size], &[]);
        Ok(())
    }

    pub(super) fn fill_known(&mut self, to: ir::Value, byte: u8, size: u64) {
        if size > LONGEST_INLINE {
            let byte = self.bits(types::I32, byte.into());
            let size = self.word(size as i64);
            self.call_library("memset", &[to, byte, size], &[]);
            return;
        }
        let (ty, offsets) = cover(size);
        let value = self.bits(ty, u128::from_le_bytes([byte; 16]));
        for offset in offsets {
            self.ins().store(PLAIN, value, to, offset);
        }
    }

    /// Assembly with no instruction but padding is a barrier, whose outputs are its tied inputs.
    pub(super) fn assembly(&mut self, assembly: Assembly, call: Call<'_>) -> Result<Values> {
        let text = String::from_utf8_lossy(assembly.text);
        if text.split(['\n', ';']).any(defines_name) {
            return refuse_module("inline assembly that defines a name");
        }
        if !text.lines().all(does_nothing) {
            return refuse("inline assembly");
        }
        let constraints = String::from_utf8_lossy(assembly.constraints);
        let is_result =
            |constraint: &&str| constraint.starts_with('=') && !constraint.contains('*');
        let inputs = constraints.split(',').filter(|constraint| !is_result(constraint));
        let inputs: Vec<&str> = inputs.collect();
        let mut values = Values::new();
        for (output, constraint) in constraints.split(',').enumerate() {
            if !is_result(&constraint) {
                continue;
            }
            let tied = inputs.iter().position(|input| input.parse() == Ok(output));
            let Some(&input) = tied.and_then(|position| call.arguments.get(position)) else {
                return refuse("inline assembly that reads a register");
            };
            values.extend(self.get(input)?);
        }
        let mut expected = Vec::new();
        for &result in call.operator.subject.results() {
            expected.extend(self.parts(result)?.iter().map(|part| part.ty));
        }
        if !values.iter().map(|&value| self.type_of(value)).eq(expected) {
            return refuse("inline assembly that changes the type of a value");
        }
        Ok(values)
    }
}

/// Whether other items may rely on a statement, and so must be assembled with it.
fn defines_name(statement: &str) -> bool {
    const DIRECTIVES: [&str; 6] = [".macro", ".include", ".set", ".equ", ".symver", ".weak"];
    let Some(word) = statement.split_whitespace().next() else { return false };
    let is_label = word.contains(':')
        && !word.starts_with(|first: char| first.is_ascii_digit())
        && !word.contains("${:");
    !does_nothing(statement) && (is_label || DIRECTIVES.contains(&word))
}

fn does_nothing(line: &str) -> bool {
    let line = line.trim();
    let is_comment = line.starts_with("//")
        || line.starts_with("# ")
        || line
            .strip_prefix("/*")
            .and_then(|rest| rest.split_once("*/"))
            .is_some_and(|(_, rest)| rest.is_empty());
    let is_padding =
        line.strip_prefix(".p2align ").is_some_and(|power| power.parse::<u8>().is_ok());
    is_comment || is_padding || matches!(line, "" | "nop")
}

/// The widest access that fits `size` bytes, and offsets at which it covers them. The last may
/// overlap the one before.
fn cover(size: u64) -> (ir::Type, Vec<i32>) {
    let widths = [types::I8X16, types::I64, types::I32, types::I16];
    let ty = widths.into_iter().find(|ty| u64::from(ty.bytes()) <= size).unwrap_or(types::I8);
    let step = u64::from(ty.bytes());
    let offsets = (0..size).step_by(step as usize).map(|offset| offset.min(size - step) as i32);
    (ty, offsets.collect())
}
