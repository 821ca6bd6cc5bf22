//! The header of a function.

use clave_db::BuiltItem;
use clave_ir::lower::SourcePosition;
use clave_ir::{Attr, Builder, Linkage, Name, Opcode, Operator, Spelling, Type, key, name};
use clave_mlir::attributes::with_property;

use crate::{FunctionBuilder, checks};

/// The name and the signature of a function. [Define](Self::define) it, or
/// [set](crate::ModuleBuilder::set) it as it is to declare one of another source or of the host.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Function {
    pub(crate) name: Name,
    pub(crate) root: Operator,
    pub(crate) position: Option<SourcePosition>,
}

impl Function {
    /// A public function with the C calling convention. Several results come back as a structure.
    pub fn new(name: &str, parameters: &[Type], results: &[Type]) -> Self {
        let signature = Type::function(parameters, results, false);
        let root = Operator::new(Opcode::Function).with_subject(signature);
        Self { name: Name::new(name), root, position: None }
    }

    /// This function, taking further arguments as `printf` does.
    pub fn variadic(self) -> Self {
        let signature = self.signature();
        let subject = Type::function(signature.parameters(), signature.results(), true);
        Self { root: crate::llvm_symbol(self.root.with_subject(subject), false), ..self }
    }

    /// This function, hidden from other sources and from the host.
    pub fn private(self) -> Self {
        let root = self.root.with_attribute(key::LINKAGE, Attr::text(Linkage::Internal.word()));
        Self { root, ..self }
    }

    /// This function as a dialect's operation, which has `Traits::FUNCTION`.
    pub fn with_opcode(self, opcode: Opcode) -> Self {
        Self { root: Operator { opcode, ..self.root }, ..self }
    }

    /// This function, at a place in the author's `file`. Lines and columns count from 1, and
    /// columns count characters.
    pub fn at(self, file: &str, line: u32, column: u32) -> Self {
        Self { position: crate::position(file, line, column), ..self }
    }

    /// Its type.
    pub fn signature(self) -> Type {
        self.root.subject
    }

    /// Starts its code.
    pub fn define(self) -> FunctionBuilder {
        FunctionBuilder::new(self)
    }

    /// The root operation, as MLIR's reader has it.
    pub(crate) fn operator(self, has_code: bool) -> Operator {
        let is_public = has_code && !self.root.attributes.has(key::LINKAGE);
        if is_public || self.root.spelling == Spelling::Llvm {
            return self.root;
        }
        with_property(self.root, name!("sym_visibility"), Attr::string("private"))
    }

    /// What is wrong with the header.
    pub(crate) fn check(self) -> Result<(), String> {
        checks::name(self.name)?;
        checks::signature(self.signature())
    }
}

impl From<Function> for BuiltItem {
    fn from(function: Function) -> Self {
        let mut builder = Builder::new(function.operator(false));
        builder.add_regions(builder.root(), 1);
        let mut check = function.check();
        if function.root.attributes.has(key::LINKAGE) {
            check = check.and(Err(format!("`@{}` is private, so it needs code", function.name)));
        }
        checks::item_without_code(function.name, builder, function.position, check)
    }
}
