//! Builds calls of intrinsics and of the C library.

use std::fmt::Write;

use smallvec::SmallVec;

use super::{Emitter, lowered_type};
use crate::{
    Attr, Builder, Constant, ConstantKind, Fingerprint, Flags, FloatKind, Linkage, Name, Op,
    Opcode, Operator, Spelling, Symbol, Type, TypeKind, Value, key,
};

impl Emitter<'_> {
    /// A new call of an external function, which is declared if the module does not.
    pub fn call(&mut self, name: &str, arguments: &[Value], results: &[Type]) -> Op {
        let parameters: SmallVec<[Type; 4]> =
            arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let operator =
            Operator::new(Opcode::Call).with_subject(Type::function(&parameters, results, false));
        let callee = self.constant(Constant::symbol(Symbol::external(Name::new(name))));
        self.emit_op(operator, &[&[callee], arguments].concat(), results)
    }

    /// A new call of the intrinsic `llvm.NAME`, whose full name ends in the `overloaded` types.
    pub fn intrinsic(
        &mut self,
        name: &str,
        overloaded: &[Type],
        arguments: &[Value],
        results: &[Type],
    ) -> Op {
        let mut name = format!("llvm.{name}");
        for &ty in overloaded {
            name.push('.');
            mangle(lowered_type(ty, self.declarations), &mut name);
        }
        self.call(&name, arguments, results)
    }

    /// Copies a number of bytes, which is an index, between places that do not overlap.
    pub fn copy_bytes(&mut self, target: Value, source: Value, bytes: Value) {
        let overloaded = [target, source, bytes].map(|value| self.type_of(value));
        let is_volatile = self.constant(Constant::bool(false));
        self.intrinsic("memcpy", &overloaded, &[target, source, bytes, is_volatile], &[]);
    }

    /// The address of `text` with a zero byte after it, for reading only.
    pub fn string(&mut self, text: &[u8]) -> Value {
        let bytes = [text, b"\0"].concat();
        let ty = Type::array(Type::I8, bytes.len() as u64);
        let bytes = Constant { ty, kind: ConstantKind::Bytes(bytes.into()) };
        // A nested module could not name an item of the outermost one.
        if self.opcode(self.root()) == Opcode::Module {
            let bytes = self.constant(bytes);
            let slot = self.scratch(ty);
            self.emit_op(Opcode::Store, &[bytes, slot], &[]);
            return slot;
        }
        let global = Operator { spelling: Spelling::Llvm, subject: ty, ..Opcode::Global.into() }
            .with_flags(Flags::CONSTANT)
            .with_attribute(key::LINKAGE, Attr::text(Linkage::Private.word()))
            .with_attribute(key::UNNAMED_ADDRESS, Attr::text("unnamed_addr"));
        let mut builder = Builder::new(global);
        let bytes = builder.constant(bytes);
        builder.set_operands(builder.root(), &[bytes]);
        let body = builder.finish();
        let symbol = Symbol::tagged(Name::new("text"), body.fingerprint() as u64 | 2);
        self.add_item(symbol, body);
        self.constant(Constant::symbol(symbol))
    }
}

/// Appends `ty` as the name of an intrinsic spells it.
fn mangle(ty: Type, name: &mut String) {
    // Writing to a string cannot fail.
    let _ = match ty.kind() {
        TypeKind::Int(width) => write!(name, "i{width}"),
        TypeKind::Pointer(space) => write!(name, "p{space}"),
        TypeKind::Float(FloatKind::BFloat) => write!(name, "bf16"),
        TypeKind::Float(FloatKind::DoubleDouble) => write!(name, "ppcf128"),
        TypeKind::Float(kind) => write!(name, "f{}", kind.width()),
        TypeKind::Vector { length, scalable: false, .. } => write!(name, "v{length}"),
        TypeKind::Vector { length, scalable: true, .. } => write!(name, "nxv{length}"),
        TypeKind::Array { length, .. } => write!(name, "a{length}"),
        TypeKind::Named { stem, .. } => write!(name, "s_{stem}s"),
        TypeKind::Struct { .. } => write!(name, "sl_"),
        _ => Ok(()),
    };
    match ty.kind() {
        TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => mangle(element, name),
        TypeKind::Struct { fields, .. } => {
            for &field in fields {
                mangle(field, name);
            }
            name.push('s');
        }
        _ => {}
    }
}
