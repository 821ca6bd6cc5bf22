//! Variables and constants outside functions.

use clave_db::BuiltItem;
use clave_ir::lower::SourcePosition;
use clave_ir::{
    Align, Attr, Builder, Constant, ConstantKind, Fingerprint, Flags, Linkage, Name, Opcode,
    Operator, Spelling, Type, key,
};

use crate::{checks, constants};

/// A variable or a constant outside functions. Code reaches it through
/// [`address_of`](crate::FunctionBuilder::address_of).
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Global {
    name: Name,
    root: Operator,
    initializer: Option<Constant>,
    position: Option<SourcePosition>,
}

impl Global {
    /// A public variable that starts out as `initializer`.
    pub fn new(name: &str, initializer: Constant) -> Self {
        let declared = Self::external(name, initializer.ty);
        Self { initializer: Some(initializer), ..declared }
    }

    /// A variable that another source or the host defines.
    pub fn external(name: &str, ty: Type) -> Self {
        let root = crate::llvm_symbol(Operator::new(Opcode::Global).with_subject(ty), false);
        Self { name: Name::new(name), root, initializer: None, position: None }
    }

    /// A constant that holds `text` and a zero byte.
    pub fn string(name: &str, text: impl AsRef<[u8]>) -> Self {
        Self::new(name, constants::bytes([text.as_ref(), b"\0"].concat())).constant()
    }

    /// The same as a private item that is named by its content, and whose address means nothing.
    pub(crate) fn literal(text: &[u8]) -> BuiltItem {
        let mut literal = Self::string(".str", text).linked(Linkage::Private);
        literal.root = crate::llvm_symbol(literal.root, true);
        let item = BuiltItem::from(literal);
        BuiltItem { name: Name::new(format!(".str.{:x}", item.body.fingerprint())), ..item }
    }

    /// This variable, never written.
    pub fn constant(self) -> Self {
        Self { root: self.root.with_flags(Flags::CONSTANT), ..self }
    }

    /// This variable, hidden from other sources and from the host.
    pub fn private(self) -> Self {
        self.linked(Linkage::Internal)
    }

    fn linked(self, linkage: Linkage) -> Self {
        Self { root: self.root.with_attribute(key::LINKAGE, Attr::text(linkage.word())), ..self }
    }

    /// This variable, with a copy for each thread.
    pub fn thread_local(self) -> Self {
        Self { root: self.root.with_attribute(key::THREAD_LOCAL, Attr::UNIT), ..self }
    }

    /// This variable, with another alignment than its type's.
    pub fn aligned(self, align: Align) -> Self {
        Self { root: self.root.with_align(align), ..self }
    }

    /// This variable, at a place in the author's `file`.
    pub fn at(self, file: &str, line: u32, column: u32) -> Self {
        Self { position: crate::position(file, line, column), ..self }
    }

    fn check(&self) -> Result<(), String> {
        checks::name(self.name)?;
        match &self.initializer {
            Some(initializer) => checks::constant(initializer),
            None if self.root.attributes.has(key::LINKAGE) => {
                Err(format!("`@{}` is private, so it needs an initializer", self.name))
            }
            None => checks::value_type(self.root.subject),
        }
    }
}

impl From<Global> for BuiltItem {
    fn from(global: Global) -> Self {
        let check = global.check();
        let mut builder = Builder::new(global.root);
        if let Some(initializer) = global.initializer.filter(|_| check.is_ok()) {
            initialize(&mut builder, initializer);
        }
        checks::item_without_code(global.name, builder, global.position, check)
    }
}

/// MLIR writes a number or a string in place, and any other value as a region that returns it.
fn initialize(builder: &mut Builder, initializer: Constant) {
    use ConstantKind::{Bytes, Float, Int};
    let is_literal = matches!(initializer.kind, Int(_) | Float(_) | Bytes(_));
    let value = builder.constant(initializer);
    if is_literal {
        return builder.set_operands(builder.root(), &[value]);
    }
    let region = builder.add_regions(builder.root(), 1).get(0);
    let block = builder.append_new_block(region);
    let exit = Operator { spelling: Spelling::Llvm, ..Opcode::Return.into() };
    builder.append(block, exit, &[value], &[]);
}
