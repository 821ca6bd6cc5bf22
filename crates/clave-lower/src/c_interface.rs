//! The functions through which C calls MLIR's, or is called by them: `llvm.emit_c_interface`.
//!
//! The C side passes each buffer as the address of its descriptor. A result that is a structure
//! goes to an address, which comes first.

use clave_ir::lower::{Emitter, lowered_signature, lowered_type};
use clave_ir::{
    Attr, Block, BlockPosition, Builder, Constant, Editor, Linkage, Name, Op, Opcode, Operator,
    Position, Spelling, Symbol, Type, key, name,
};
use clave_passes::Environment;

/// The attribute by which a function asks for the interface.
pub(crate) fn request() -> Name {
    name!("llvm.emit_c_interface")
}

/// Gives each `func.func` the attribute that asks for the interface.
pub(crate) fn request_everywhere(editor: &mut Editor, _: &dyn Environment) {
    let ops: Vec<_> = std::iter::once(editor.root()).chain(editor.all_ops()).collect();
    for op in ops {
        let operator = *editor.operator(op);
        if operator.opcode == Opcode::Function && operator.spelling != Spelling::Llvm {
            editor.set_operator(op, operator.with_attribute(request(), Attr::UNIT));
        }
    }
}

/// How C sees a function.
struct Interface {
    function: Symbol,
    /// The function's signature as it was written.
    written: Type,
    signature: Type,
    /// The structure that goes to the first address, if any.
    stored: Option<Type>,
}

/// Gives the function `symbol` its interface, and returns what becomes of its `lowered` operator.
pub(crate) fn lower(emitter: &mut Emitter<'_>, symbol: Symbol, lowered: Operator) -> Operator {
    let interface = Interface::new(emitter, symbol);
    if emitter.entry().is_some() {
        interface.add_wrapper(emitter);
        return Operator { attributes: lowered.attributes.without(key::LINKAGE), ..lowered };
    }
    // A function that is only declared is written in C, and this module gets a private one that
    // calls it.
    interface.forward_to_c(emitter);
    lowered.with_attribute(key::LINKAGE, Attr::text(Linkage::Private.word()))
}

impl Interface {
    fn new(emitter: &Emitter<'_>, function: Symbol) -> Self {
        let written = emitter.operator(emitter.op).subject;
        let results = lowered_signature(written, emitter.declarations).results();
        let stored = results.first().copied().filter(|ty| ty.is_aggregate());
        let mut parameters = Vec::from_iter(stored.map(|_| Type::PTR));
        for &ty in written.parameters() {
            let is_buffer = emitter.part_types(ty).is_some();
            parameters.push(if is_buffer {
                Type::PTR
            } else {
                lowered_type(ty, emitter.declarations)
            });
        }
        let results = if stored.is_some() { &[] } else { results };
        Self { function, written, signature: Type::function(&parameters, results, false), stored }
    }

    /// What C calls the function.
    fn symbol(&self) -> Symbol {
        Symbol::external(Name::new([b"_mlir_ciface_", self.function.stem().bytes()].concat()))
    }

    /// Adds the function that C calls.
    fn add_wrapper(&self, emitter: &mut Emitter<'_>) {
        let root = Operator { spelling: Spelling::Llvm, ..Opcode::Function.into() };
        let mut builder = Builder::new(root.with_subject(self.signature));
        builder.add_regions(builder.root(), 1);
        let mut editor = Editor::new(builder.finish());
        let (entry, exit) = start_body(&mut editor);
        let mut wrapper = Emitter::new(&mut editor, exit, emitter.declarations);

        let result_address = self.stored.map(|_| wrapper.add_bare_argument(entry, Type::PTR));
        let mut operands = vec![wrapper.constant(Constant::symbol(self.function))];
        for &ty in self.written.parameters() {
            if wrapper.part_types(ty).is_none() {
                operands.push(wrapper.add_bare_argument(entry, ty));
                continue;
            }
            let address = wrapper.add_bare_argument(entry, Type::PTR);
            let buffer = wrapper.emit(Opcode::Load, &[address], ty);
            operands.extend(wrapper.parts(buffer).into_iter().flatten());
        }
        let signature = lowered_signature(self.written, emitter.declarations);
        let call = Operator::new(Opcode::Call).with_subject(signature);
        let call = wrapper.emit_op(call, &operands, signature.results());
        let result = wrapper.results(call).first();
        match result.zip(result_address) {
            Some((result, address)) => {
                wrapper.emit_op(Opcode::Store, &[result, address], &[]);
            }
            None => wrapper.set_operands(exit, result.as_slice()),
        }
        emitter.add_item(self.symbol(), editor.finish().0);
    }

    /// Gives a declared function a body that calls its C counterpart.
    fn forward_to_c(&self, emitter: &mut Emitter<'_>) {
        let (entry, exit) = start_body(emitter);
        let mut emitter = emitter.at(exit);
        let slot = self.stored.map(|ty| emitter.slot(ty));
        let mut operands = vec![emitter.constant(Constant::symbol(self.symbol()))];
        operands.extend(slot);
        for &ty in self.written.parameters() {
            let parameter = emitter.add_bare_argument(entry, ty);
            let is_buffer = emitter.part_types(ty).is_some();
            operands.push(if is_buffer { emitter.spill(parameter) } else { parameter });
        }
        let call = Operator::new(Opcode::Call).with_subject(self.signature);
        let call = emitter.emit_op(call, &operands, self.signature.results());
        let result = match slot.zip(self.stored) {
            Some((slot, ty)) => Some(emitter.emit(Opcode::Load, &[slot], ty)),
            None => emitter.results(call).first(),
        };
        emitter.set_operands(exit, result.as_slice());
    }
}

/// Gives the function at the root a block that only returns.
fn start_body(editor: &mut Editor) -> (Block, Op) {
    let region = editor.regions(editor.root()).get(0);
    let entry = editor.create_block(BlockPosition::End(region));
    (entry, editor.create(Position::End(entry), Opcode::Return, &[], &[]))
}
