//! Calls of functions, of the C library and of stubs.

use clave_ir::{Attributes, Call, Flags, Name, Op, Opcode, Symbol, Type, key};
use cranelift_codegen::ir::{self, AbiParam, ArgumentPurpose, InstBuilder, Signature, types};
use cranelift_codegen::isa::CallConv;

use super::memory::PLAIN;
use super::passing::Registers;
use super::{External, Source, Translator, Values};
use crate::convention::{Convention, Passing, Returning, Site};
use crate::machine::has_feature;
use crate::stubs::Stub;
use crate::unsupported::{Result, refuse};
use crate::{Machine, intrinsic};

/// A `byval` argument of up to this many bytes is passed word by word.
const SMALL_COPY: u32 = 64;

/// What is called.
#[derive(Clone, Copy)]
pub(super) enum Callee {
    Direct(External),
    Indirect(ir::Value),
}

/// A call as Cranelift sees it.
pub(super) struct MachineCall {
    pub callee: Callee,
    pub signature: Signature,
    pub arguments: Vec<ir::Value>,
}

/// The convention by which the function itself is called.
pub(super) fn own_convention(source: Source<'_>) -> Result<Convention> {
    let operator = source.body.operator(source.body.root());
    let signature = operator.subject;
    let parameters = signature.parameters().iter().copied();
    let attributes = [operator.attributes, Attributes::EMPTY];
    convention(source, parameters, signature.results(), attributes, true)
}

/// A callee that `is_ours` is sure to come from this back end if the code is loaded directly.
fn convention(
    source: Source<'_>,
    arguments: impl Iterator<Item = Type>,
    results: &[Type],
    attributes: [Attributes; 2],
    is_ours: bool,
) -> Result<Convention> {
    let function = source.body.operator(source.body.root()).attributes.of_function();
    let site = Site { attributes, has_wide_registers: has_feature(function, "avx") };
    let layout = source.declarations.layout();
    let convention = Convention::new(source.options.machine, layout, arguments, results, site)?;
    match convention.deviation {
        Some(construct) if !(is_ours && source.options.runs_here) => refuse(construct),
        _ => Ok(convention),
    }
}

impl Translator<'_> {
    pub(super) fn call(&mut self, op: Op) -> Result<()> {
        let body = self.body;
        let Some(call) = body.as_call(op) else { return super::unknown(Opcode::Call) };
        let values = if let Some(name) = intrinsic::called(body, op) {
            self.intrinsic(name, op, call)?
        } else if let Some(assembly) = super::intrinsics::assembly(body, call) {
            self.assembly(assembly, call)?
        } else {
            return self.call_function(op, call);
        };
        self.define_results(op, &values);
        if let Some(normal) = body.edges(op).first() {
            self.jump(normal)?;
        }
        Ok(())
    }

    fn define_results(&mut self, op: Op, values: &[ir::Value]) {
        if let Some(result) = self.body.results(op).first() {
            self.define(result, values);
        }
    }

    fn call_function(&mut self, op: Op, call: Call<'_>) -> Result<()> {
        let body = self.body;
        let operator = call.operator;
        let bundles = operator.attributes.get(key::BUNDLES);
        if bundles.is_some_and(|bundles| !bundles.items().is_empty()) {
            return refuse("a call with an operand bundle");
        }
        let declaration =
            call.symbol.and_then(|symbol| self.source.declarations.declaration(symbol));
        let declared = match declaration {
            Some(found) if found.operator.subject == operator.subject => found.operator.attributes,
            _ => Attributes::EMPTY,
        };
        let is_ours = call.symbol.is_none() || declaration.is_some_and(|found| found.defined);
        let types = call.arguments.iter().map(|&argument| body.type_of(argument));
        let results = operator.subject.results();
        let attributes = [operator.attributes, declared];
        let convention = convention(self.source, types, results, attributes, is_ours)?;

        let mut registers = Registers::empty(&convention.passed);
        let mut copies = Vec::new();
        for (&argument, passing) in call.arguments.iter().zip(&convention.arguments) {
            let values = self.get(argument)?;
            match *passing {
                Passing::Parts(ref parts) => {
                    for (part, value) in parts.iter().zip(values) {
                        self.send(part, value, &mut registers);
                    }
                }
                Passing::Copied { offset, size }
                    if size > SMALL_COPY
                        && self.machine == Machine::X86_64
                        && size.is_multiple_of(8) =>
                {
                    registers.stack.push((offset, values[0]));
                    copies.push((offset, size));
                }
                Passing::Copied { offset, size } => {
                    self.send_copy(values[0], offset, size, &mut registers)?
                }
            }
        }
        if operator.flags.contains(Flags::MUST_TAIL) {
            return self.tail_call(op, call, &convention, registers, !copies.is_empty());
        }
        let mut result_slot = None;
        if let Returning::Memory(place) = convention.result {
            let size = self.layout.allocation_size(results[0]).unwrap_or(u64::MAX);
            let slot = self.temporary(
                size,
                self.layout.preferred_align(results[0]).unwrap_or(clave_ir::Align::ONE),
            )?;
            let address = self.address_of(slot);
            registers.set_word(place, address);
            result_slot = Some(slot);
        }

        let callee = self.callee(call, &convention, &mut registers)?;
        let machine_call = self.machine_call(callee, &convention, &registers, &copies);
        let returned = if operator.opcode == Opcode::Invoke {
            self.invoke(op, machine_call)?
        } else {
            self.emit_call(machine_call)
        };
        let registers = Registers::new(&returned, &convention.returned);
        let values = match (&convention.result, result_slot) {
            (Returning::Parts(parts), _) => {
                parts.iter().map(|part| self.receive(part, &registers)).collect()
            }
            (Returning::Memory(_), slot) => {
                let address = self.address_of(slot.expect("the call has passed one"));
                self.load_parts(results[0], address, 0)?
            }
        };
        self.define_results(op, &values);
        if let Some(normal) = body.edges(op).first() {
            self.jump(normal)?;
        }
        Ok(())
    }

    fn send_copy(
        &mut self,
        address: ir::Value,
        offset: u32,
        size: u32,
        registers: &mut Registers,
    ) -> Result<()> {
        if size as usize > 8 * crate::parts::MOST_PARTS {
            return refuse("a `byval` argument of this size");
        }
        for start in (0..size).step_by(8) {
            let bytes = Type::int(8 * (size - start).min(8));
            let piece = self.load_parts(bytes, address, start as i32)?[0];
            registers.stack.push((offset + start, self.resize(piece, types::I64)));
        }
        Ok(())
    }

    fn callee(
        &mut self,
        call: Call<'_>,
        convention: &Convention,
        registers: &mut Registers,
    ) -> Result<Callee> {
        let vectors = convention.passed.floats.len() as u8;
        let counts_vectors = self.machine == Machine::X86_64 && call.operator.subject.is_variadic();
        if let Some(symbol) = call.symbol {
            let symbol = self.symbol_index(symbol);
            if counts_vectors {
                return Ok(Callee::Direct(External::Stub(Stub::Variadic { vectors, symbol })));
            }
            return Ok(Callee::Direct(External::Symbol(symbol)));
        }
        let address = self.scalar(call.callee)?;
        if !counts_vectors {
            return Ok(Callee::Indirect(address));
        }
        let offset = convention.passed.stack;
        registers.stack.push((offset, address));
        Ok(Callee::Direct(External::Stub(Stub::IndirectVariadic { vectors, offset })))
    }

    /// `copies` has the offset and size of each word of the stack that stands for what it points
    /// at.
    fn machine_call(
        &mut self,
        callee: Callee,
        convention: &Convention,
        registers: &Registers,
        copies: &[(u32, u32)],
    ) -> MachineCall {
        let mut passed = convention.passed.clone();
        if !registers.stack.is_empty() {
            // Cranelift puts words on the stack only once the registers are full.
            passed.integers = self.machine.integer_registers();
        }
        let mut arguments = self.register_values(registers, &passed);
        let mut stack = Vec::new();
        let mut end = 0;
        for &(offset, word) in &registers.stack {
            while end < offset {
                arguments.push(self.word(0));
                stack.push(AbiParam::new(types::I64));
                end += 8;
            }
            arguments.push(word);
            let copy = copies.iter().find(|copy| copy.0 == offset);
            stack.push(match copy {
                Some(&(_, size)) => {
                    AbiParam::special(types::I64, ArgumentPurpose::StructArgument(size))
                }
                None => AbiParam::new(types::I64),
            });
            end += copy.map_or(8, |copy| copy.1);
        }
        MachineCall { callee, signature: convention.signature(&passed, &stack), arguments }
    }

    /// The callee has this function's signature, so its arguments fit where this one's are.
    fn tail_call(
        &mut self,
        op: Op,
        call: Call<'_>,
        convention: &Convention,
        mut registers: Registers,
        has_large_copy: bool,
    ) -> Result<()> {
        if call.operator.subject.is_variadic() || has_large_copy {
            return refuse("a `musttail` call that is variadic, or has a large `byval` argument");
        }
        for (offset, word) in std::mem::take(&mut registers.stack) {
            let address = self.incoming_address(offset);
            self.ins().store(PLAIN, word, address, 0);
        }
        if let Returning::Memory(place) = convention.result
            && let Some(address) = self.result_address()
        {
            registers.set_word(place, address);
        }
        registers.stack.push((0, self.scalar(call.callee)?));
        let callee = Callee::Direct(External::Stub(Stub::TailCall));
        let machine_call = self.machine_call(callee, convention, &registers, &[]);
        self.emit_call(machine_call);
        // The return that follows is never reached.
        if let Some(result) = self.body.results(op).first() {
            let values = self.constant(&clave_ir::Constant::poison(self.body.type_of(result)))?;
            self.define(result, &values);
        }
        Ok(())
    }

    pub(super) fn function(&mut self, external: External, signature: ir::SigRef) -> ir::FuncRef {
        let name = self.name(external);
        let data = ir::ExtFuncData { name, signature, colocated: true, patchable: false };
        self.cursor.func.import_function(data)
    }

    pub(super) fn signature(&mut self, signature: Signature) -> ir::SigRef {
        if let Some(&known) = self.signatures.get(&signature) {
            return known;
        }
        let new = self.cursor.func.import_signature(signature.clone());
        self.signatures.insert(signature, new);
        new
    }

    fn emit_call(&mut self, call: MachineCall) -> Values {
        let signature = self.signature(call.signature);
        let instruction = match call.callee {
            Callee::Direct(external) => {
                let function = self.function(external, signature);
                self.ins().call(function, &call.arguments)
            }
            Callee::Indirect(address) => {
                self.ins().call_indirect(signature, address, &call.arguments)
            }
        };
        Values::from_slice(self.dfg().inst_results(instruction))
    }

    /// A call whose few arguments and results need no convention of ours.
    fn call_plainly(
        &mut self,
        external: External,
        arguments: &[ir::Value],
        results: &[ir::Type],
    ) -> Values {
        let mut signature = Signature::new(CallConv::SystemV);
        signature.params.extend(arguments.iter().map(|&value| AbiParam::new(self.type_of(value))));
        signature.returns.extend(results.iter().map(|&ty| AbiParam::new(ty)));
        let callee = Callee::Direct(external);
        self.emit_call(MachineCall { callee, signature, arguments: arguments.to_vec() })
    }

    pub(super) fn call_library(
        &mut self,
        name: &str,
        arguments: &[ir::Value],
        results: &[ir::Type],
    ) -> Values {
        let symbol = self.symbol_index(Symbol::external(Name::new(name)));
        self.call_plainly(External::Symbol(symbol), arguments, results)
    }

    pub(super) fn call_stub(
        &mut self,
        stub: Stub,
        arguments: &[ir::Value],
        results: &[ir::Type],
    ) -> Values {
        self.call_plainly(External::Stub(stub), arguments, results)
    }
}
