//! Types.

use clave_ir::format::Binding;
use clave_ir::{Attr, Span, Type, TypeKind, limits, name};
use smallvec::SmallVec;

use super::{Parser, unfit};
use crate::syntax::words::{self, FLOATS};
use crate::syntax::{Parse, code, fault};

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
        self.type_for("a parameter", |ty| ty != Type::LABEL && !is_function(ty))
    }

    /// The signature with these parts, if `result` can be returned.
    pub fn function_type(
        result: Type,
        result_span: Span,
        parameters: &[Type],
        variadic: bool,
    ) -> Parse<Type> {
        if matches!(result, Type::LABEL | Type::METADATA) || is_function(result) {
            return Err(unfit(result, result_span, "a function's result"));
        }
        Ok(Type::function(
            parameters,
            if result == Type::VOID { &[] } else { std::slice::from_ref(&result) },
            variadic,
        ))
    }

    /// A type that a value can have.
    #[inline]
    pub fn value_type(&mut self) -> Parse<Type> {
        self.type_for("the type of a value", |ty| {
            !matches!(ty, Type::LABEL | Type::METADATA) && !is_function(ty)
        })
    }

    #[inline]
    fn type_for(&mut self, role: &str, fits: impl Fn(Type) -> bool) -> Parse<Type> {
        let start = self.at;
        let ty = self.ty()?;
        if fits(ty) { Ok(ty) } else { Err(unfit(ty, self.since(start), role)) }
    }

    /// An array, vector or structure.
    pub fn compound_type(&mut self) -> Parse<Type> {
        if self.eat(b'[') {
            let length = self.unsigned(u64::MAX)?;
            self.expect_word("x")?;

            let element =
                self.type_for("an array's element", |ty| is_member(ty) && !is_tile(ty))?;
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
            parser.type_for("a field", is_member).map(|field| fields.push(field))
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
        let element = self.type_for("a vector's lane", |ty| {
            use TypeKind::*;
            matches!(ty.kind(), Int(_) | Float(_) | Pointer(_) | Other { parameters: [_, ..], .. })
        })?;
        Ok(Type::new(TypeKind::Vector { element, length, scalable }))
    }

    fn target_type(&mut self) -> Parse<Type> {
        let start = self.at;
        self.expect_word("target")?;
        self.expect(b'(')?;
        let name = self.string()?;
        let mut parameters = vec![Attr::string(&name)];
        let mut types = 0;
        let mut integers = 0;
        while self.separator(b')')? {
            if integers > 0 || self.peek().is_ascii_digit() {
                parameters.push(Attr::int(self.unsigned_32()?.into()));
                integers += 1;
            } else {
                parameters.push(self.type_or_void()?.into());
                types += 1;
            }
        }
        let wanted = match &*name {
            b"aarch64.svcount" => (0, 0),
            b"riscv.vector.tuple" => (1, 1),
            b"amdgcn.named.barrier" => (0, 1),
            _ => (types, integers),
        };
        if wanted != (types, integers) {
            let message =
                format!("this target type takes {} types and {} integers", wanted.0, wanted.1);
            return Err(fault(code::TYPE, self.since(start), message));
        }
        Ok(Type::new(TypeKind::Other { name: name!("target"), parameters: &parameters }))
    }
}

#[inline]
fn is_function(ty: Type) -> bool {
    !ty.is_pointer() && !ty.is_int() && matches!(ty.kind(), TypeKind::Function { .. })
}

/// Whether `ty` is `x86_amx`.
fn is_tile(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Other { parameters: [], .. })
}

fn is_member(ty: Type) -> bool {
    !matches!(ty, Type::LABEL | Type::METADATA | Type::TOKEN) && !is_function(ty)
}
