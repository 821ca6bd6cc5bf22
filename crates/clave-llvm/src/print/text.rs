//! Text with holes, and how types are written into it.

use clave_ir::format::Hole;
use clave_ir::{Attr, AttrKind, Name, Type, TypeKind};

use crate::Version;
use crate::syntax::spelling::{push_name, push_number, push_string};
use crate::syntax::words::FLOATS;

#[derive(Default)]
pub(crate) struct Text {
    pub bytes: Vec<u8>,
    pub holes: Vec<(u32, Hole)>,
    /// The first thing that could not be written, such as "the type `index`".
    pub unspellable: Option<String>,
    /// The version that must be able to read it.
    pub version: Version,
}

impl Text {
    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer + TryInto<u32>) {
        push_number(&mut self.bytes, number);
    }

    pub fn string(&mut self, bytes: &[u8]) {
        push_string(&mut self.bytes, bytes);
    }

    /// The keyword that an attribute holds.
    pub fn word(&mut self, attr: Attr) {
        self.raw(name_bytes(attr));
    }

    #[inline]
    pub fn hole(&mut self, hole: Hole) {
        self.holes.push((self.bytes.len() as u32, hole));
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.holes.clear();
    }

    #[cold]
    pub fn refuse(&mut self, what: String) {
        self.unspellable.get_or_insert(what);
    }

    /// Writes each item, with commas between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.push(", ");
            }
            write(self, item);
        }
    }

    /// The text, with stems in place of the names that only a file knows.
    pub fn approximate(self) -> String {
        let mut bytes = Vec::new();
        let mut done = 0;
        for (at, hole) in self.holes {
            bytes.extend_from_slice(&self.bytes[done..at as usize]);
            done = at as usize;
            let (sigil, stem) = match hole {
                Hole::Symbol(symbol) => (b'@', symbol.stem()),
                Hole::Type(ty) if let TypeKind::Named { stem, .. } = ty.kind() => (b'%', stem),
                _ => (b'!', clave_ir::name!("")),
            };
            bytes.push(sigil);
            match stem.bytes() {
                [] => bytes.extend_from_slice(b"<numbered>"),
                stem => push_name(&mut bytes, stem),
            }
        }
        bytes.extend_from_slice(&self.bytes[done..]);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match ty {
            Type::PTR => self.push("ptr"),
            Type::I32 => self.push("i32"),
            Type::I64 => self.push("i64"),
            Type::I8 => self.push("i8"),
            Type::I1 => self.push("i1"),
            _ => self.uncommon_type(ty),
        }
    }

    fn uncommon_type(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Void => self.push("void"),
            TypeKind::Label => self.push("label"),
            TypeKind::Metadata => self.push("metadata"),
            TypeKind::Token => self.push("token"),
            TypeKind::Int(width @ 1..) => {
                self.byte(b'i');
                self.number(width);
            }
            TypeKind::Float(kind) => self.push(FLOATS[kind as usize].1),
            TypeKind::Pointer(space) => {
                self.push("ptr ");
                self.address_space(space);
            }
            TypeKind::Vector { element, length, scalable } => {
                self.sequence(
                    if scalable { "<vscale x " } else { "<" },
                    length.into(),
                    element,
                    b'>',
                );
            }
            TypeKind::Array { element, length } => self.sequence("[", length, element, b']'),
            TypeKind::Struct { fields, packed } => {
                self.braced(packed, fields.iter().copied(), Self::ty)
            }
            TypeKind::Named { .. } => self.hole(Hole::Type(ty)),
            TypeKind::Function { .. } => {
                self.result_type(ty);
                self.byte(b' ');
                self.parameters(ty);
            }
            TypeKind::Other { name, parameters: [] } if name.bytes() == b"x86_amx" => {
                self.push("x86_amx")
            }
            TypeKind::Other { name, parameters } if name.bytes() == b"target" => {
                self.push("target(");
                self.list(parameters, |text, parameter| match parameter.kind() {
                    AttrKind::Type(ty) => text.ty(ty),
                    AttrKind::Int(number) => text.number(number),
                    _ => text.string(name_bytes(*parameter)),
                });
                self.byte(b')');
            }
            TypeKind::Int(_) => self.foreign_type("i0"),
            TypeKind::Index => self.foreign_type("index"),
            TypeKind::MemRef { .. } => self.foreign_type("memref"),
            TypeKind::Other { name, .. } => self.foreign_type(&name.text()),
        }
    }

    fn foreign_type(&mut self, name: &str) {
        self.push(name);
        self.refuse(format!("the type `{name}`"));
    }

    pub fn address_space(&mut self, space: u32) {
        self.push("addrspace(");
        self.number(space);
        self.byte(b')');
    }

    fn sequence(&mut self, open: &str, length: u64, element: Type, close: u8) {
        self.push(open);
        self.number(length);
        self.push(" x ");
        self.ty(element);
        self.byte(close);
    }

    /// The members of a structure or of its type.
    pub fn braced<T>(
        &mut self,
        packed: bool,
        items: impl ExactSizeIterator<Item = T>,
        write: impl FnMut(&mut Self, T),
    ) {
        let padding = if items.len() == 0 { "" } else { " " };
        self.push(if packed { "<{" } else { "{" });
        self.push(padding);
        self.list(items, write);
        self.push(padding);
        self.push(if packed { "}>" } else { "}" });
    }

    #[inline]
    pub fn result_type(&mut self, signature: Type) {
        match *signature.results() {
            [] => self.push("void"),
            [result] => self.ty(result),
            _ => self.refuse("a function with several results".to_owned()),
        }
    }

    /// The parameters' types, between parentheses.
    pub fn parameters(&mut self, signature: Type) {
        self.byte(b'(');
        self.list(signature.parameters().iter().copied(), Self::ty);
        self.close_parameters(signature.is_variadic(), signature.parameters().len());
    }

    /// Ends a list of `count` parameters or arguments.
    #[inline]
    pub fn close_parameters(&mut self, has_ellipsis: bool, count: usize) {
        if has_ellipsis {
            self.push(if count == 0 { "..." } else { ", ..." });
        }
        self.byte(b')');
    }
}

/// The string or keyword that an attribute holds.
pub(crate) fn name_bytes(attr: Attr) -> &'static [u8] {
    attr.as_name().map_or(&[], Name::bytes)
}
