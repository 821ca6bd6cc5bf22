//! Prints types.

use super::Text;
use crate::attributes::is_verbatim;
use crate::read::llvm_signature;
use crate::types::{self, Container, DYNAMIC, FLOATS, Shaped};
use clave_ir::format::Hole;
use clave_ir::{Attr, Name, Type, TypeKind};

impl Text {
    /// Prints a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match ty {
            Type::I32 => self.write("i32"),
            Type::I64 => self.write("i64"),
            Type::INDEX => self.write("index"),
            _ if !self.is_final && types::is_from_dialect(ty) && !ty.is_pointer() => {
                self.hole(Hole::Type(ty))
            }
            _ => self.spelled_type(ty),
        }
    }

    /// Prints types with commas between them.
    #[inline]
    pub fn types(&mut self, types: &[Type]) {
        self.each(types, |text, &ty| text.ty(ty));
    }

    /// Prints what follows an arrow.
    pub fn result_types(&mut self, types: &[Type]) {
        match types {
            [ty] if !matches!(ty.kind(), TypeKind::Function { .. }) => self.ty(*ty),
            _ => self.between("(", ")", |text| text.types(types)),
        }
    }

    /// Prints ` -> results`, unless there are none.
    pub fn optional_results(&mut self, types: &[Type]) {
        if !types.is_empty() {
            self.between(" -> (", ")", |text| text.types(types));
        }
    }

    /// Prints `(parameters) -> results`.
    pub fn signature(&mut self, parameters: &[Type], results: &[Type]) {
        self.between("(", ") -> ", |text| text.types(parameters));
        self.result_types(results);
    }

    /// Prints `ty` itself, even if the file has an alias for it.
    pub(crate) fn spelled_type(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Int(width) => {
                self.bytes.push(b'i');
                self.integer(width.into());
            }
            TypeKind::Index => self.write("index"),
            TypeKind::Float(kind) => self.write(FLOATS[kind as usize].0),
            TypeKind::Function { parameters, results, variadic: false } => {
                self.signature(parameters, results)
            }
            TypeKind::MemRef { element, shape, layout: None, space: None } => {
                self.write("memref<");
                for extent in shape {
                    self.extent(extent.map_or(DYNAMIC, |extent| extent as i64));
                }
                self.ty(element);
                self.write(">");
            }
            _ if let Some(shaped) = Shaped::of(ty) => self.shaped(&shaped),
            TypeKind::Other { name, parameters } if llvm_signature(ty).is_none() => {
                self.other_type(ty, name, parameters)
            }
            _ => {
                self.write("!llvm.");
                self.llvm_type(ty);
            }
        }
    }

    fn shaped(&mut self, shaped: &Shaped) {
        self.write_all([
            &shaped.container.name().text(),
            if shaped.shape.is_some() { "<" } else { "<*x" },
        ]);
        for &extent in shaped.extents() {
            match shaped.container {
                Container::Vector if extent < 0 => {
                    self.between("[", "]x", |text| text.integer(-extent))
                }
                _ => self.extent(extent),
            }
        }
        self.ty(shaped.element);
        for attr in shaped.layout.into_iter().chain(shaped.space) {
            self.write(", ");
            self.listed_attribute(attr);
        }
        self.write(">");
    }

    fn extent(&mut self, extent: i64) {
        self.maybe_dynamic(extent);
        self.bytes.push(b'x');
    }

    pub(super) fn maybe_dynamic(&mut self, value: i64) {
        if value == DYNAMIC { self.write("?") } else { self.integer(value) }
    }

    fn other_type(&mut self, ty: Type, name: Name, parameters: &[Attr]) {
        self.write_all([if types::is_from_dialect(ty) { "!" } else { "" }, &name.text()]);
        let parameters = &parameters[..parameters.len() - usize::from(ty.is_linear())];
        match parameters {
            [width] if types::integer(ty).is_some() => self.attribute(*width),
            [body] if is_verbatim(*body) => self.spelled_attribute(*body),
            [] if name.bytes() != b"tuple" => {}
            _ => self.parameters("<", parameters, ">"),
        }
    }

    /// Prints a type of the `llvm` dialect without its prefix.
    fn llvm_type(&mut self, ty: Type) {
        let inner = |text: &mut Self, &ty: &Type| match ty.kind() {
            TypeKind::Pointer(_) | TypeKind::Token | TypeKind::Label | TypeKind::Metadata => {
                text.llvm_type(ty)
            }
            _ => text.ty(ty),
        };
        let body = |text: &mut Self, ty: Option<Type>| match ty.map(Type::kind) {
            Some(TypeKind::Struct { fields, packed }) => {
                text.between(if packed { "packed (" } else { "(" }, ")>", |text| {
                    text.each(fields, inner)
                });
            }
            _ => text.write("opaque>"),
        };
        match ty.kind() {
            TypeKind::Pointer(0) => self.write("ptr"),
            TypeKind::Pointer(space) => {
                self.between("ptr<", ">", |text| text.integer(space.into()))
            }
            TypeKind::Token => self.write("token"),
            TypeKind::Label => self.write("label"),
            TypeKind::Metadata => self.write("metadata"),
            TypeKind::Array { element, length } => {
                self.formatted(format_args!("array<{length} x "));
                inner(self, &element);
                self.write(">");
            }
            TypeKind::Struct { .. } => self.between("struct<", "", |text| body(text, Some(ty))),
            TypeKind::Named { stem, body: fields, .. } => {
                self.between("struct<", ", ", |text| text.string(stem.bytes()));
                body(self, fields);
            }
            TypeKind::Void => self.write("void"),
            _ => {
                let signature = llvm_signature(ty).unwrap_or(ty);
                self.write(if signature.results().is_empty() { "func<void" } else { "func<" });
                self.each(signature.results(), inner);
                self.between(" (", "", |text| text.each(signature.parameters(), inner));
                let comma = if signature.parameters().is_empty() { "" } else { ", " };
                self.write_all(if signature.is_variadic() { [comma, "...)>"] } else { ["", ")>"] });
            }
        }
    }
}
