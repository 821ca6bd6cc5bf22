//! Reads the types of the `llvm` dialect, which are the IR's own.

use clave_ir::{FloatKind, Name, Type, TypeKind, name};

use super::{Parser, Types};
use crate::print::type_name;
use crate::scanner::Result;
use crate::types;

/// The largest number of an address space.
const LAST_ADDRESS_SPACE: i64 = (1 << 24) - 1;

impl Parser<'_> {
    /// Reads the rest of `!llvm.word`.
    pub(super) fn llvm_type_after(&mut self, word: &[u8]) -> Result<Type> {
        match word {
            b"ptr" if self.is_at("<") => self.angled(|parser| match parser.integer()? {
                space @ 0..=LAST_ADDRESS_SPACE => Ok(Type::pointer(space as u32)),
                _ => Err(parser.error_here("the number of an address space must fit in 24 bits")),
            }),
            b"ptr" => Ok(Type::PTR),
            b"token" => Ok(Type::TOKEN),
            b"label" => Ok(Type::LABEL),
            b"metadata" => Ok(Type::METADATA),
            b"ppc_fp128" => Ok(Type::float(FloatKind::DoubleDouble)),
            b"array" => self.angled(|parser| {
                let length = parser.extent()?;
                parser.times()?;
                Ok(Type::array(parser.llvm_member()?, length as u64))
            }),
            b"struct" if !self.names_enclosing_structure() => self.angled(Self::structure),
            b"func" => self.angled(Self::llvm_signature).map(llvm_function_type),
            _ => {
                let body = self.verbatim_body()?;
                Ok(types::other(Name::new([b"llvm.", word].concat()), body.as_slice()))
            }
        }
    }

    /// Reads a type inside another of the dialect, where the prefix may be left out.
    fn llvm_inner_type(&mut self) -> Result<Type> {
        if self.at_type() {
            return self.ty();
        }
        let word = self.word("a type")?;
        self.nested(|parser| parser.llvm_type_after(word))
    }

    fn llvm_member(&mut self) -> Result<Type> {
        let start = self.position();
        let ty = self.llvm_inner_type()?;
        if ty == llvm_void() || [Type::LABEL, Type::TOKEN].contains(&ty) {
            return Err(
                self.error_from(start, format_args!("`{}` cannot stand here", type_name(ty)))
            );
        }
        Ok(ty)
    }

    /// Whether `<"name">` comes next, with no body.
    fn names_enclosing_structure(&self) -> bool {
        let mut ahead = self.scanner.clone();
        ahead.eat("<") && ahead.string().is_ok() && ahead.is_at(">")
    }

    fn structure(&mut self) -> Result<Type> {
        if self.peek() != b'"' {
            return self.structure_body();
        }
        let stem = Name::new(self.string()?);
        self.expect(",")?;
        let body = if self.eat("opaque") { None } else { Some(self.structure_body()?) };
        Ok(Type::new(TypeKind::Named { stem, ordinal: 0, body }))
    }

    fn structure_body(&mut self) -> Result<Type> {
        let packed = self.eat("packed");
        let mut fields = Types::new();
        self.list("(", ")", |parser| parser.llvm_member().map(|field| fields.push(field)))?;
        Ok(Type::new(TypeKind::Struct { fields: &fields, packed }))
    }

    fn llvm_signature(&mut self) -> Result<Type> {
        let result = Some(self.llvm_inner_type()?).filter(|&ty| ty != llvm_void());
        let mut parameters = Types::new();
        let mut variadic = false;
        self.list("(", ")", |parser| {
            if variadic {
                return Err(parser.error_here("nothing can follow `...`"));
            }
            variadic = parser.eat("...");
            if variadic { Ok(()) } else { parser.llvm_inner_type().map(|ty| parameters.push(ty)) }
        })?;
        Ok(Type::function(&parameters, result.as_slice(), variadic))
    }
}

pub(crate) fn llvm_void() -> Type {
    types::other(name!("llvm.void"), &[])
}

/// The `!llvm.func` of a signature.
pub(crate) fn llvm_function_type(signature: Type) -> Type {
    types::other(name!("llvm.func"), &[signature.into()])
}

/// The signature of an `!llvm.func`.
pub fn llvm_signature(ty: Type) -> Option<Type> {
    types::parameters_of(ty, name!("llvm.func"))?.first()?.as_type()
}
