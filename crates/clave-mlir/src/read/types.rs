//! Reads types.

use clave_ir::format::Binding;
use clave_ir::{Attr, Name, Type, TypeKind, limits, name};
use smallvec::SmallVec;

use super::Parser;
use crate::affine::AffineMap;
use crate::attributes::{as_strided, is_verbatim};
use crate::print::type_name;
use crate::scanner::{Result, error};
use crate::types::{self, Container, DYNAMIC, Extents, FLOATS, OTHER_FLOATS, Shaped};

/// The widest integer type that MLIR has.
const WIDEST_INTEGER: u32 = (1 << 24) - 1;

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

impl Parser<'_> {
    /// Reads a type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let word = self.peek_word();
        let ty = match word {
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            b"index" => Type::INDEX,
            b"i1" => Type::I1,
            b"f32" => Type::F32,
            b"f64" => Type::F64,
            _ => return self.nested(Self::rare_type),
        };
        self.advance(word.len());
        Ok(ty)
    }

    /// Reads one or more types with commas between them.
    pub fn types(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.separated(|parser| parser.push_type(&mut types))?;
        Ok(types)
    }

    fn push_type(&mut self, types: &mut Types) -> Result<()> {
        types.push(self.ty()?);
        Ok(())
    }

    /// Reads what follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Types> {
        if self.is_at("(") {
            self.parenthesized_types()
        } else {
            Ok(Types::from_elem(self.ty()?, 1))
        }
    }

    /// Reads `-> results`, if that comes next.
    pub fn optional_results(&mut self) -> Result<Types> {
        if self.eat("->") { self.result_types() } else { Ok(Types::new()) }
    }

    /// Reads `(parameters) -> results`.
    pub fn signature(&mut self) -> Result<(Types, Types)> {
        if self.peek() == b'!' {
            let ty = self.type_that("a function type", |ty| {
                matches!(ty.kind(), TypeKind::Function { .. })
            })?;
            return Ok((ty.parameters().into(), ty.results().into()));
        }
        let parameters = self.parenthesized_types()?;
        self.expect("->")?;
        Ok((parameters, self.result_types()?))
    }

    fn parenthesized_types(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.list("(", ")", |parser| parser.push_type(&mut types))?;
        Ok(types)
    }

    /// Reads a type that passes `test`. `what` says which do.
    pub fn type_that(&mut self, what: &str, test: impl Fn(Type) -> bool) -> Result<Type> {
        let start = self.position();
        let ty = self.ty()?;
        if test(ty) {
            return Ok(ty);
        }
        Err(error(
            "clave::type",
            self.span_from(start),
            format_args!("expected {what}, but found `{}`", type_name(ty)),
        ))
    }

    /// Whether a type comes next.
    pub fn at_type(&self) -> bool {
        let word = self.peek_word();
        matches!(self.peek(), b'(' | b'!')
            || matches!(word, b"memref" | b"tensor" | b"vector" | b"complex" | b"tuple")
            || scalar_type(word).is_some()
    }

    fn rare_type(&mut self) -> Result<Type> {
        let word = self.peek_word();
        match (self.peek(), word) {
            (b'(', _) => self
                .signature()
                .map(|(parameters, results)| Type::function(&parameters, &results, false)),
            (b'!', _) => self.dialect_type(),
            (_, b"memref") => self.shaped_type(Container::MemRef),
            (_, b"tensor") => self.shaped_type(Container::Tensor),
            (_, b"vector") => self.shaped_type(Container::Vector),
            (_, b"complex") => {
                self.advance(word.len());
                let part = self.angled(|parser| {
                    parser.type_that("an integer or a float", |ty| types::width(ty).is_some())
                })?;
                Ok(types::other(name!("complex"), &[part.into()]))
            }
            (_, b"tuple") => {
                self.advance(word.len());
                let mut members = Types::new();
                self.list("<", ">", |parser| parser.push_type(&mut members))?;
                let members: Vec<Attr> = members.into_iter().map(Attr::from).collect();
                Ok(types::other(name!("tuple"), &members))
            }
            _ => {
                let ty = scalar_type(word).ok_or_else(|| self.expected("a type"))?;
                self.advance(word.len());
                Ok(ty)
            }
        }
    }

    fn dialect_type(&mut self) -> Result<Type> {
        let start = self.position();
        let name = self.suffixed(b'!', "a type")?;
        if !self.names_dialect(name) {
            let Binding::Type(ty) = self.alias(start)? else {
                return Err(self.error_from(start, "expected a type"));
            };
            return Ok(ty);
        }
        match name.strip_prefix(b"llvm.") {
            Some(word) => self.llvm_type_after(word),
            None => self.other_dialect_type(start, name),
        }
    }

    fn shaped_type(&mut self, container: Container) -> Result<Type> {
        let start = self.position();
        self.word("a type")?;
        self.expect("<")?;
        let shape = if container != Container::Vector && self.eat("*") {
            self.times()?;
            None
        } else {
            Some(self.extents(container)?)
        };
        let element =
            self.type_that("a type that an element can have", |ty| is_element(container, ty))?;
        let mut shaped = Shaped { container, element, shape, layout: None, space: None };
        while container != Container::Vector && self.eat(",") {
            let attr = self.attribute()?;
            qualify(&mut shaped, attr).map_err(|message| self.error_from(start, message))?;
        }
        self.expect(">")?;
        Ok(shaped.to_type())
    }

    fn extents(&mut self, container: Container) -> Result<Extents> {
        let mut extents = Extents::new();
        loop {
            let start = self.position();
            let extent = match (self.peek(), container) {
                (b'0'..=b'9', _) => self.extent()?,
                (b'?', Container::Tensor | Container::MemRef) => {
                    self.expect("?")?;
                    DYNAMIC
                }
                (b'[', Container::Vector) => {
                    self.expect("[")?;
                    let extent = self.extent()?;
                    self.expect("]")?;
                    -extent
                }
                _ => return Ok(extents),
            };
            if extent == 0 && container == Container::Vector {
                return Err(self.error_from(start, "a vector needs at least one element"));
            }
            extents.push(extent);
            self.times()?;
        }
    }

    /// Reads decimal digits only, so that `0xf32` is an extent and a type.
    pub(super) fn extent(&mut self) -> Result<i64> {
        let digits =
            &self.rest()[..self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count()];
        let extent = decimal(digits)
            .and_then(|extent| extent.try_into().ok())
            .ok_or_else(|| self.expected("an extent"))?;
        self.advance(digits.len());
        Ok(extent)
    }

    pub(super) fn times(&mut self) -> Result<()> {
        if self.peek() != b'x' {
            return Err(self.expected("`x`"));
        }
        self.advance(1);
        Ok(())
    }
}

/// Makes `attr` the encoding, layout or memory space of `shaped`.
fn qualify(shaped: &mut Shaped, attr: Attr) -> std::result::Result<(), &'static str> {
    if shaped.container == Container::Tensor {
        if shaped.shape.is_none() {
            return Err("an unranked tensor cannot have an encoding");
        }
        if shaped.layout.replace(attr).is_some() {
            return Err("a tensor can have only one encoding");
        }
        return Ok(());
    }
    let map = AffineMap::of(attr);
    let layout_rank = match map {
        Some(map) => Some(map.dimensions()),
        None => as_strided(attr).map(|(strides, _)| strides.len()),
    };
    // Another dialect's attribute was taken for the memory space, and turns out to be the layout.
    if layout_rank.is_none() && shaped.layout.is_none() && shaped.space.is_some_and(is_verbatim) {
        shaped.layout = shaped.space.replace(attr);
        return Ok(());
    }
    if shaped.space.is_some() {
        return Err("the memory space must come last, and only once");
    }
    if layout_rank.is_none() {
        shaped.space = (attr.as_int() != Some(0)).then_some(attr);
        return Ok(());
    }
    if layout_rank != shaped.shape.as_ref().map(SmallVec::len) {
        return Err("the layout has another number of dimensions than the memref");
    }
    shaped.layout = if map.is_some_and(AffineMap::is_identity) { None } else { Some(attr) };
    Ok(())
}

/// The value of one or more decimal digits.
#[inline]
pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    digits.first()?;
    digits.iter().try_fold(0u64, |value, &digit| {
        value.checked_mul(10)?.checked_add((digit as char).to_digit(10)?.into())
    })
}

fn scalar_type(word: &[u8]) -> Option<Type> {
    let (prefix, digits) =
        word.split_at(word.iter().position(u8::is_ascii_digit).unwrap_or(word.len()));
    match prefix {
        b"i" | b"si" | b"ui" => match decimal(digits)?.try_into().ok()? {
            width @ 1..=limits::INTEGER_WIDTH if prefix == b"i" => Some(Type::int(width)),
            width @ ..=WIDEST_INTEGER => {
                Some(types::other(Name::new(prefix), &[Attr::int(width.into())]))
            }
            _ => None,
        },
        _ if word == b"index" => Some(Type::INDEX),
        _ if word == b"none" => Some(types::none()),
        _ if let Some(entry) = FLOATS.iter().find(|entry| entry.0.as_bytes() == word) => {
            Some(Type::float(entry.1))
        }
        _ if OTHER_FLOATS.iter().any(|entry| entry.0.as_bytes() == word) => {
            Some(types::other(Name::new(word), &[]))
        }
        _ => None,
    }
}

fn is_element(container: Container, ty: Type) -> bool {
    if types::is_number(ty) || types::is_from_dialect(ty) {
        return true;
    }
    match (container, Shaped::of(ty).map(|inner| inner.container)) {
        (Container::Vector, _) => false,
        (_, Some(Container::Vector)) | (Container::MemRef, Some(Container::MemRef)) => true,
        _ => types::complex_part(ty).is_some(),
    }
}
