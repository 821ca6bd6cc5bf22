//! Types.

use clave_ir::format::Binding;
use clave_ir::{Attr, Span, Type, TypeKind, limits, name};
use smallvec::SmallVec;

use super::{Parser, unfit};
use crate::syntax::words::{self, FLOATS};
use crate::syntax::{Parse, code, fault, unsupported};

const OTHER_WORDS: [&str; 7] = ["ptr", "void", "label", "metadata", "token", "x86_amx", "target"];

impl Parser<'_> {
    /// Any type but `void`.
    #[inline]
    pub fn ty(&mut self) -> Parse<Type> {
        let start = self.at;
        match self.type_or_void()? {
            Type::VOID => {
                Err(fault(code::TYPE, self.since(start), "only a function's result can be `void`"))
            }
            ty => Ok(ty),
        }
    }

    #[inline]
    pub fn type_or_void(&mut self) -> Parse<Type> {
        let start = self.at;
        let (ty, length) = match self.rest().first_chunk() {
            Some([b'p', b't', b'r', b' ' | b',']) => (Type::PTR, 3),
            Some([b'i', b'3', b'2', b' ' | b',']) => (Type::I32, 3),
            Some([b'i', b'6', b'4', b' ' | b',']) => (Type::I64, 3),
            Some([b'i', b'8', b' ' | b',', _]) => (Type::I8, 2),
            Some([b'i', b'1', b' ' | b',', _]) => (Type::I1, 2),
            _ => return self.uncommon_type(),
        };
        self.advance_to(start + length);
        if matches!(self.peek(), b'*' | b'(' | b'a') { self.suffixes(ty, start) } else { Ok(ty) }
    }

    fn uncommon_type(&mut self) -> Parse<Type> {
        let start = self.at;
        let ty = match self.peek() {
            b'%' => {
                let identifier = self.identifier(b'%')?;
                let Some(Binding::Type(ty)) = self.resolve(&identifier) else {
                    return Err(self.undefined(&identifier));
                };
                ty
            }
            b'[' | b'{' | b'<' => self.nested(Self::compound_type)?,
            _ => self.keyword_type()?,
        };
        self.suffixes(ty, start)
    }

    fn keyword_type(&mut self) -> Parse<Type> {
        let word = self.peek_word();
        let ty = match word {
            b"ptr" => Type::PTR,
            b"void" => Type::VOID,
            b"label" => Type::LABEL,
            b"metadata" => Type::METADATA,
            b"token" => Type::TOKEN,
            b"x86_amx" => Type::new(TypeKind::Other { name: name!("x86_amx"), parameters: &[] }),
            b"target" => return self.nested(Self::target_type),
            [b'i', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                match self.digits(self.at + 1).0 {
                    Some(width) if (1..=limits::INTEGER_WIDTH.into()).contains(&width) => {
                        Type::int(width as u32)
                    }
                    _ => {
                        let message =
                            format!("an integer has from 1 to {} bits", limits::INTEGER_WIDTH);
                        return Err(fault(code::TYPE, self.next_span(), message));
                    }
                }
            }
            [b'b', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                return Err(unsupported("a byte type such as `b8`", self.next_span()));
            }
            _ => match words::meaning(&FLOATS, word) {
                Some(kind) => Type::float(kind),
                None => {
                    let known = FLOATS
                        .iter()
                        .map(|row| row.1)
                        .chain(OTHER_WORDS)
                        .chain(words::qualifiers());
                    return Err(self.expected_among("a type", known));
                }
            },
        };
        self.take(word);
        Ok(ty)
    }

    /// The address space of a `ptr`, the stars of old pointers, and the parameters of a signature.
    fn suffixes(&mut self, mut ty: Type, start: usize) -> Parse<Type> {
        let mut is_opaque_pointer = ty == Type::PTR && self.text[start] == b'p';
        if is_opaque_pointer && let Some(space) = self.address_space()? {
            ty = Type::pointer(space);
        }
        loop {
            let span = self.since(start);
            if self.peek() == b'(' {
                ty = self.nested(|parser| parser.signature(ty, span))?;
            } else if self.peek() == b'*' || self.is_word("addrspace") {
                let space = self.address_space()?.unwrap_or(0);
                self.expect(b'*')?;
                if is_opaque_pointer
                    || is_tile(ty)
                    || matches!(ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN)
                {
                    return Err(Box::new(
                        unfit(ty, self.since(start), "pointed to").help("write `ptr`"),
                    ));
                }
                ty = Type::pointer(space);
            } else {
                return Ok(ty);
            }
            is_opaque_pointer = false;
        }
    }

    /// An optional `addrspace(1)`.
    #[inline]
    pub fn address_space(&mut self) -> Parse<Option<u32>> {
        if self.eat_word("addrspace") {
            self.parenthesized(Self::address_space_number).map(Some)
        } else {
            Ok(None)
        }
    }

    fn address_space_number(&mut self) -> Parse<u32> {
        if self.peek() != b'"' {
            return Ok(self.unsigned((1 << 24) - 1)? as u32);
        }
        let span = self.next_span();
        match *self.string()? {
            [letter @ (b'A' | b'G' | b'P')] => Ok(self.layout().default_space(letter)),
            _ => Err(fault(
                code::SYNTAX,
                span,
                "the address spaces with a name are \"A\", \"G\" and \"P\"",
            )),
        }
    }

    fn signature(&mut self, result: Type, result_span: Span) -> Parse<Type> {
        let mut parameters = SmallVec::<[Type; 8]>::new();
        let mut variadic = false;
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if variadic {
                return Err(parser.expected("`)` after `...`"));
            }
            variadic = parser.eat_ellipsis();
            if !variadic {
                parameters.push(parser.parameter_type()?);
            }
            Ok(())
        })?;
        Self::function_type(result, result_span, &parameters, variadic)
    }

    #[inline]
    pub fn parameter_type(&mut self) -> Parse<Type> {
        self.type_for(Role::Parameter)
    }

    /// The signature with these parts, if `result` can be returned.
    pub fn function_type(
        result: Type,
        result_span: Span,
        parameters: &[Type],
        variadic: bool,
    ) -> Parse<Type> {
        Role::Result.check(result, result_span)?;
        Ok(Type::function(
            parameters,
            if result == Type::VOID { &[] } else { std::slice::from_ref(&result) },
            variadic,
        ))
    }

    /// A type that a value can have.
    #[inline]
    pub fn value_type(&mut self) -> Parse<Type> {
        self.type_for(Role::Value)
    }

    #[inline]
    fn type_for(&mut self, role: Role) -> Parse<Type> {
        let start = self.at;
        let ty = self.ty()?;
        role.check(ty, self.since(start))
    }

    /// An array, vector or structure.
    pub fn compound_type(&mut self) -> Parse<Type> {
        if self.eat(b'[') {
            let length = self.unsigned(u64::MAX)?;
            self.expect_word("x")?;
            let element = self.type_for(Role::Element)?;
            self.expect(b']')?;
            return Ok(Type::array(element, length));
        }
        let angled = self.eat(b'<');
        let ty = if self.eat(b'{') { self.structure_type(angled)? } else { self.vector_type()? };
        if angled {
            self.expect(b'>')?;
        }
        Ok(ty)
    }

    fn structure_type(&mut self, packed: bool) -> Parse<Type> {
        let mut fields = SmallVec::<[Type; 16]>::new();
        self.list(b'}', |parser| {
            fields.push(parser.type_for(Role::Field)?);
            Ok(())
        })?;
        Ok(Type::new(TypeKind::Struct { fields: &fields, packed }))
    }

    fn vector_type(&mut self) -> Parse<Type> {
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let start = self.at;
        let length = self.unsigned_32()?;
        if length == 0 {
            return Err(fault(code::TYPE, self.since(start), "a vector needs at least one lane"));
        }
        self.expect_word("x")?;
        let element = self.type_for(Role::Lane)?;
        Ok(Type::new(TypeKind::Vector { element, length, scalable }))
    }

    fn target_type(&mut self) -> Parse<Type> {
        let start = self.at;
        self.expect_word("target")?;
        self.expect(b'(')?;
        let name = self.string()?;
        let mut types = Vec::new();
        let mut integers = Vec::new();
        while self.separator(b')')? {
            if !integers.is_empty() || self.peek().is_ascii_digit() {
                integers.push(self.unsigned_32()?);
            } else {
                types.push(self.type_or_void()?);
            }
        }
        target_type(&name, &types, &integers)
            .map_err(|message| fault(code::TYPE, self.since(start), message))
    }
}

/// The type `target("name", types.., integers..)`, or what is wrong with it.
pub(crate) fn target_type(name: &[u8], types: &[Type], integers: &[u32]) -> Result<Type, String> {
    let given = (types.len(), integers.len());
    let wanted = match name {
        b"aarch64.svcount" => (0, 0),
        b"riscv.vector.tuple" => (1, 1),
        b"amdgcn.named.barrier" => (0, 1),
        _ => given,
    };
    if wanted != given {
        return Err(format!("this target type takes {} types and {} integers", wanted.0, wanted.1));
    }
    let mut parameters = vec![Attr::string(name)];
    parameters.extend(types.iter().map(|&ty| Attr::from(ty)));
    parameters.extend(integers.iter().map(|&integer| Attr::int(integer.into())));
    Ok(Type::new(TypeKind::Other { name: name!("target"), parameters: &parameters }))
}

/// A place where only some types may stand.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Value,
    Variable,
    Parameter,
    Result,
    Field,
    Element,
    Lane,
}

impl Role {
    /// `ty`, which is written at `span`, if it suits the role.
    #[inline]
    pub fn check(self, ty: Type, span: Span) -> Parse<Type> {
        if ty.is_int() || ty.is_pointer() || self.admits(ty) {
            return Ok(ty);
        }
        let role = match self {
            Self::Value => "the type of a value",
            Self::Variable => "the type of a variable",
            Self::Parameter => "a parameter",
            Self::Result => "a function's result",
            Self::Field => "a field",
            Self::Element => "an array's element",
            Self::Lane => "a vector's lane",
        };
        Err(unfit(ty, span, role))
    }

    fn admits(self, ty: Type) -> bool {
        match ty.kind() {
            TypeKind::Label | TypeKind::Function { .. } => false,
            TypeKind::Void => matches!(self, Self::Result),
            TypeKind::Metadata => matches!(self, Self::Parameter),
            TypeKind::Token => matches!(self, Self::Value | Self::Parameter | Self::Result),
            _ if is_tile(ty) => !matches!(self, Self::Element | Self::Lane),
            TypeKind::Float(_) | TypeKind::Other { .. } => true,
            _ => !matches!(self, Self::Lane),
        }
    }
}

/// Whether `ty` is `x86_amx`.
fn is_tile(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Other { parameters: [], .. })
}
