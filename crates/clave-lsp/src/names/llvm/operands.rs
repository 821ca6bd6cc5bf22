//! Tells types from values, which share the sigil `%` and may share a name.
//!
//! An operand is a type and then a value, so a name is a value once its operand has had a type.
//! The second operand of arithmetic and the entries of a phi go on with the type of the first.

use clave_ir::{Opcode, Shape};

use crate::names::Kind;

const TYPES: [&[u8]; 13] = [
    b"ptr",
    b"void",
    b"label",
    b"half",
    b"bfloat",
    b"float",
    b"double",
    b"x86_fp80",
    b"fp128",
    b"ppc_fp128",
    b"x86_amx",
    b"token",
    b"target",
];

/// What has been seen of one instruction or header.
#[derive(Default)]
pub(super) struct Operands {
    style: Style,
    has_type: bool,
    /// `has_type` outside each open bracket.
    outer: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Style {
    #[default]
    Typed,
    Arithmetic,
    Phi,
}

impl Operands {
    /// The operands after an opcode. A phi has none.
    pub(super) fn of(opcode: Option<Opcode>) -> Self {
        let style = match opcode.map(|opcode| opcode.info().shape) {
            None => Style::Phi,
            Some(Shape::Int(_) | Shape::Float(_) | Shape::Compare) => Style::Arithmetic,
            Some(Shape::Cast | Shape::Special) => Style::Typed,
        };
        Self { style, ..Self::default() }
    }

    pub(super) fn depth(&self) -> usize {
        self.outer.len()
    }

    pub(super) fn has_type(&self) -> bool {
        self.has_type
    }

    /// What a `%name` after the token `previous` is.
    pub(super) fn kind(&self, previous: &[u8]) -> Kind {
        match previous {
            b"label" => Kind::Block,
            b"," if self.is_in_entry() => Kind::Block,
            b"within" | b"from" => Kind::Value,
            _ if self.has_type => Kind::Value,
            _ => Kind::Type,
        }
    }

    pub(super) fn take(&mut self, token: &[u8]) {
        match token {
            b"(" | b"[" | b"{" | b"<" => {
                self.outer.push(self.has_type);
                self.has_type = self.is_in_entry();
            }
            b")" => self.has_type = self.outer.pop().unwrap_or(false),
            b"]" | b"}" | b">" => {
                self.outer.pop();
                self.has_type = true;
            }
            b"," => self.has_type &= self.depth() == 0 && self.style != Style::Typed,
            b"to" => self.has_type = false,
            [b'%', ..] | [b'i', b'0'..=b'9', ..] => self.has_type = true,
            _ => self.has_type |= TYPES.contains(&token),
        }
    }

    fn is_in_entry(&self) -> bool {
        self.style == Style::Phi && self.outer == [true]
    }
}
