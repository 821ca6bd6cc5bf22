//! The functions through which C calls MLIR's, or is called by them: `llvm.emit_c_interface`.
//!
//! The C side passes each buffer as the address of its descriptor. A result that is a structure
//! goes to an address, which comes first.

use super::buffer::{part_path, part_types};
use super::emitter::at_path;
use super::{lowered_signature, lowered_type};
use crate::{
    Block, Body, Builder, Constant, Declarations, Name, Op, Opcode, Operator, Spelling, Symbol,
    Type, Value, name,
};

/// On a lowered function that C calls: the `Type` of its signature as it was written.
pub fn c_interface_key() -> Name {
    name!("$c_interface")
}

/// What C calls `function`.
pub fn c_symbol(function: Symbol) -> Symbol {
    Symbol::external(Name::new([b"_mlir_ciface_", function.stem().bytes()].concat()))
}

/// The signature that C sees for one as it was written, and the structure that goes to the first
/// address, if any.
pub fn c_signature(written: Type, declarations: &dyn Declarations) -> (Type, Option<Type>) {
    let results = lowered_signature(written, declarations).results();
    let stored = results.first().copied().filter(|ty| ty.is_aggregate());
    let passed = |&ty: &Type| {
        if part_types(ty, declarations).is_some() {
            Type::PTR
        } else {
            lowered_type(ty, declarations)
        }
    };
    let parameters: Vec<Type> = stored
        .map(|_| Type::PTR)
        .into_iter()
        .chain(written.parameters().iter().map(passed))
        .collect();
    (Type::function(&parameters, if stored.is_some() { &[] } else { results }, false), stored)
}

/// The function that lets C call `function`, whose lowered root is `operator`, if it has asked for
/// one.
pub fn c_wrapper(
    function: Symbol,
    operator: &Operator,
    declarations: &dyn Declarations,
) -> Option<Body> {
    let written = operator.attributes.get(c_interface_key())?.as_type()?;
    let (signature, stored) = c_signature(written, declarations);
    let mut builder = Builder::new(Operator {
        spelling: Spelling::Llvm,
        subject: signature,
        ..Opcode::Function.into()
    });
    let region = builder.add_regions(builder.root(), 1).get(0);
    let entry = builder.append_new_block(region);
    let parameters: Vec<Value> =
        signature.parameters().iter().map(|&ty| builder.add_argument(entry, ty)).collect();
    let mut wrapper = Wrapper { builder, entry, declarations };

    let mut operands = vec![wrapper.builder.constant(Constant::symbol(function))];
    for (&parameter, &ty) in
        parameters[usize::from(stored.is_some())..].iter().zip(written.parameters())
    {
        wrapper.unpack(parameter, ty, &mut operands);
    }
    let call =
        Operator { spelling: Spelling::Llvm, subject: operator.subject, ..Opcode::Call.into() };
    let call = wrapper.builder.append(entry, call, &operands, operator.subject.results());
    let mut results: Vec<Value> = wrapper.builder.results(call).iter().collect();
    if let Some(ty) = stored {
        wrapper.access(Opcode::Store, ty, &[results.remove(0), parameters[0]], &[]);
    }
    wrapper.builder.append(entry, Opcode::Return, &results, &[]);
    Some(wrapper.builder.finish())
}

struct Wrapper<'a> {
    builder: Builder,
    entry: Block,
    declarations: &'a dyn Declarations,
}

impl Wrapper<'_> {
    /// Adds what MLIR's convention passes for `parameter`, which was written with the type `ty`.
    fn unpack(&mut self, parameter: Value, ty: Type, operands: &mut Vec<Value>) {
        let Some(parts) = part_types(ty, self.declarations) else {
            return operands.push(parameter);
        };
        let whole = lowered_type(ty, self.declarations);
        let load = self.access(Opcode::Load, whole, &[parameter], &[whole]);
        for (index, &part) in parts.iter().enumerate() {
            let extract = at_path(Opcode::ExtractValue, &part_path(index, parts.len()));
            let descriptor = self.builder.result(load);
            let extract = self.builder.append(
                self.entry,
                extract,
                &[descriptor],
                &[lowered_type(part, self.declarations)],
            );
            operands.push(self.builder.result(extract));
        }
    }

    fn access(&mut self, opcode: Opcode, ty: Type, operands: &[Value], results: &[Type]) -> Op {
        let operator =
            Operator { align: self.declarations.layout().align(ty), ..Operator::new(opcode) };
        self.builder.append(self.entry, operator, operands, results)
    }
}
