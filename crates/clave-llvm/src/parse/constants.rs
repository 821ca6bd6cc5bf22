//! Constants, apart from expressions.

use std::sync::Arc;

use clave_ir::format::Binding;
use clave_ir::{
    Attr, AttrKind, Constant, ConstantKind, Diagnostic, Name, Symbol, Type, TypeKind, name,
};

use super::{Parser, mismatch};
use crate::print::type_name;
use crate::syntax::spelling::{canonical, show};
use crate::syntax::{Parse, code, fault, words};

const WORDS: [&str; 8] =
    ["true", "false", "null", "none", "undef", "poison", "zeroinitializer", "blockaddress"];

impl Parser<'_> {
    /// A type, then a constant of that type.
    pub fn typed_constant(&mut self) -> Parse<Constant> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    /// A constant of type `ty`.
    #[inline]
    pub fn constant(&mut self, ty: Type) -> Parse<Constant> {
        match (self.peek(), ty.int_width()) {
            (b'0'..=b'9' | b'-', Some(width)) => {
                Ok(Constant { ty, kind: ConstantKind::Int(self.integer(width)?) })
            }
            (b'@', _) => self.symbol(Some(ty)),
            _ => self.nested(|parser| parser.other_constant(ty)),
        }
    }

    fn other_constant(&mut self, ty: Type) -> Parse<Constant> {
        let start = self.at;
        let kind = match (self.peek(), ty.float_kind()) {
            (b'0'..=b'9' | b'-' | b'+', Some(kind)) => ConstantKind::Float(self.float(kind)?),
            (b'f', Some(kind)) if self.rest().starts_with(b"f0x") => {
                ConstantKind::Float(self.float(kind)?)
            }
            (b'0'..=b'9' | b'-' | b'+', None) => return Err(self.cannot_have(ty, "a number")),
            (b'[' | b'{' | b'<', _) => self.aggregate(ty)?,
            (b'%', _) => return Err(self.expected("a constant")),
            _ => {
                let constant = self.keyword_constant(ty)?;
                if constant.ty != ty {
                    return Err(mismatch("this constant", self.since(start), constant.ty, ty));
                }
                return Ok(constant);
            }
        };
        Ok(Constant { ty, kind })
    }

    #[cold]
    fn cannot_have(&self, ty: Type, what: &str) -> Box<Diagnostic> {
        fault(code::TYPE, self.next_span(), format!("{what} cannot have type `{}`", type_name(ty)))
    }

    /// A constant that starts with a word. Some take the type `ty`, and the others have their own.
    fn keyword_constant(&mut self, ty: Type) -> Parse<Constant> {
        let word = self.peek_word();
        let constant = match word {
            b"true" | b"false" => Constant::bool(word == b"true"),
            b"null" if !ty.is_pointer() => return Err(self.cannot_have(ty, "`null`")),
            b"none" => Constant::zero(Type::TOKEN),
            b"null" | b"zeroinitializer" => Constant::zero(ty),
            b"undef" => Constant::undef(ty),
            b"poison" => Constant::poison(ty),
            [b'u' | b's', b'0', b'x', ..] => {
                let width = ty.int_width().ok_or_else(|| self.cannot_have(ty, "an integer"))?;
                return Ok(Constant::int(ty, self.integer(width)?));
            }
            b"splat" if !ty.is_vector() => return Err(self.cannot_have(ty, "a splat")),
            b"c"
            | b"splat"
            | b"blockaddress"
            | b"dso_local_equivalent"
            | b"no_cfi"
            | b"ptrauth" => {
                self.take(word);
                return self.constructed(word, ty);
            }
            _ if words::opcode(word).is_some() => return self.expression(),
            _ => return Err(self.expected_among("a value", WORDS)),
        };
        self.take(word);
        Ok(constant)
    }

    /// What follows the `word` of a constant that has parts.
    fn constructed(&mut self, word: &[u8], ty: Type) -> Parse<Constant> {
        Ok(match word {
            b"c" => {
                let bytes = self.string()?;
                Constant {
                    ty: Type::array(Type::I8, bytes.len() as u64),
                    kind: ConstantKind::Bytes(bytes.into()),
                }
            }
            b"splat" => {
                let lane = self.parenthesized(|parser| parser.constant_that_is(ty.scalar()))?;
                // LLVM 23 prints `zeroinitializer` in this way.
                if lane.kind == ConstantKind::Zero {
                    return Ok(Constant::zero(ty));
                }
                Constant { ty, kind: ConstantKind::Splat(Arc::new(lane)) }
            }
            b"blockaddress" => self.parenthesized(Self::block_address)?,
            b"ptrauth" => tagged_constant(word, &self.parenthesized(Self::signed_pointer)?),
            _ => tagged_constant(word, &[self.symbol(Some(ty))?]),
        })
    }

    /// A typed constant whose type must be `expected`.
    fn constant_that_is(&mut self, expected: Type) -> Parse<Constant> {
        let start = self.at;
        match self.value_type()? {
            ty if ty == expected => self.constant(ty),
            ty => Err(mismatch("this constant", self.since(start), ty, expected)),
        }
    }

    /// The address of a symbol, which must have the `expected` type if there is one.
    pub(super) fn symbol(&mut self, expected: Option<Type>) -> Parse<Constant> {
        let identifier = self.identifier(b'@')?;
        let (symbol, ty) = match self.resolve(&identifier) {
            Some(Binding::Symbol(symbol, ty)) => (symbol, ty),
            // LLVM declares an intrinsic when it is called.
            None if !(identifier.name().starts_with(b"llvm.") && self.peek() == b'(') => {
                return Err(self.undefined(&identifier));
            }
            _ => (Symbol::external(Name::new(identifier.name())), expected.unwrap_or(Type::PTR)),
        };
        match expected {
            Some(expected) if expected != ty => {
                let error =
                    mismatch(&format!("`{}`", show(identifier.raw)), identifier.span, ty, expected);
                Err(Box::new(error.at(symbol, "defined here")))
            }
            _ => Ok(Constant { ty, kind: ConstantKind::Symbol(symbol) }),
        }
    }

    fn block_address(&mut self) -> Parse<Constant> {
        let function = self.symbol(None)?;
        self.expect(b',')?;
        let label = Name::new(canonical(&self.identifier(b'%')?.raw[1..]));
        let kind = function
            .as_symbol()
            .map_or(function.kind, |symbol| ConstantKind::BlockAddress(symbol, label));
        Ok(Constant { ty: function.ty, kind })
    }

    /// The operands of `ptrauth`: a pointer, a key, a discriminator, an address and a deactivation
    /// symbol.
    fn signed_pointer(&mut self) -> Parse<Vec<Constant>> {
        let mut parts = Vec::new();
        for (index, integer) in
            [None, Some(Type::I32), Some(Type::I64), None, None].into_iter().enumerate()
        {
            match index {
                0 => {}
                1 => self.expect(b',')?,
                _ if self.eat(b',') => {}
                _ => break,
            }
            let start = self.at;
            let part = self.typed_constant()?;
            if !integer.map_or(part.ty.is_pointer(), |ty| part.ty == ty && part.as_int().is_some())
            {
                let wanted = integer
                    .map_or("a pointer".to_owned(), |ty| format!("an `{}` number", type_name(ty)));
                return Err(fault(
                    code::TYPE,
                    self.since(start),
                    format!("this operand of `ptrauth` must be {wanted}"),
                ));
            }
            parts.push(part);
        }
        Ok(parts)
    }

    fn aggregate(&mut self, ty: Type) -> Parse<ConstantKind> {
        let start = self.at;
        let (open, close): (&[u8], &[u8]) = match ty.structural_kind() {
            TypeKind::Array { .. } => (b"[", b"]"),
            TypeKind::Vector { scalable: false, .. } => (b"<", b">"),
            TypeKind::Struct { packed: false, .. } => (b"{", b"}"),
            TypeKind::Struct { packed: true, .. } => (b"<{", b"}>"),
            _ => return Err(self.cannot_have(ty, "a list of members")),
        };
        for &byte in open {
            self.expect(byte)?;
        }
        let mut members = Vec::new();
        self.list(close[0], |parser| {
            let member = match ty.member(members.len() as u64) {
                Some(expected) => parser.constant_that_is(expected)?,
                None => parser.typed_constant()?,
            };
            members.push(member);
            Ok(())
        })?;
        for &byte in &close[1..] {
            self.expect(byte)?;
        }
        let count = ty.member_count().unwrap_or(0);
        if members.len() as u64 != count {
            let message = format!(
                "`{}` has {count} members, but this constant has {}",
                type_name(ty),
                members.len()
            );
            return Err(fault(code::TYPE, self.since(start), message));
        }
        Ok(ConstantKind::Aggregate(members.into()))
    }

    /// What follows `asm`.
    pub fn inline_assembly(&mut self) -> Parse<Constant> {
        let flags = ["sideeffect", "alignstack", "inteldialect", "unwind"];
        let mut present = Vec::new();
        for flag in flags {
            if self.eat_word(flag) {
                present.push(flag);
            }
        }
        let code = self.string()?;
        self.expect(b',')?;
        Ok(assembly_constant(&code, &self.string()?, &present))
    }
}

/// The constant `word (parts..)`, which has the type of its first part.
pub(crate) fn tagged_constant(word: &[u8], parts: &[Constant]) -> Constant {
    let items: Vec<_> = parts.iter().map(Attr::from).collect();
    let attr = Attr::new(AttrKind::Tagged(Name::new(word), &items));
    Constant { ty: parts[0].ty, kind: ConstantKind::Other(attr) }
}

pub(crate) fn assembly_constant(code: &[u8], constraints: &[u8], flags: &[&str]) -> Constant {
    let mut parts = vec![Attr::string(code), Attr::string(constraints)];
    parts.extend(flags.iter().map(Attr::text));
    let attr = Attr::new(AttrKind::Tagged(name!("asm"), &parts));
    Constant { ty: Type::PTR, kind: ConstantKind::Other(attr) }
}
