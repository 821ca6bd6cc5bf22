//! Prints types and attributes, which need nothing but themselves.

use std::io::Write;

use clave_ir::format::Hole;
use clave_ir::{
    Attr, AttrKind, Constant, ConstantKind, FloatKind, Int, Name, Symbol, Type, TypeKind,
};

use crate::affine::{self, AffineMap, IntegerSet};
use crate::attributes::{as_strided, as_typed, is_verbatim, tag, untagged};
use crate::read::{float_bits, float_value, llvm_signature};
use crate::scanner::{is_word_byte, starts_word};
use crate::types::{self, Container, DYNAMIC, FLOATS, Shaped};

/// Text that is being printed, with holes for the names that the writer decides.
#[derive(Default)]
pub struct Text {
    pub(crate) bytes: Vec<u8>,
    pub(crate) holes: Vec<(u32, Hole)>,
    /// Whether everything is spelled out, as for a message.
    pub(crate) is_final: bool,
}

/// How MLIR writes `ty`.
pub fn type_name(ty: Type) -> String {
    Text::alone(|text| text.ty(ty))
}

impl Text {
    /// What `print` writes outside any file, and so without aliases.
    pub(crate) fn alone(print: impl FnOnce(&mut Self)) -> String {
        let mut text = Text { is_final: true, ..Text::default() };
        print(&mut text);
        String::from_utf8_lossy(&text.bytes).into_owned()
    }

    /// Prints `text` as it is.
    #[inline]
    pub fn write(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    /// Prints several texts as they are.
    pub fn write_all<const N: usize>(&mut self, texts: [&str; N]) {
        texts.into_iter().for_each(|text| self.write(text));
    }

    /// Prints a number.
    #[inline]
    pub fn integer(&mut self, value: i64) {
        self.write(itoa::Buffer::new().format(value));
    }

    /// Prints a string with its quotes.
    pub fn string(&mut self, text: &[u8]) {
        self.bytes.push(b'"');
        for &byte in text {
            match byte {
                b'\\' => self.write("\\\\"),
                b' '..=b'~' if byte != b'"' => self.bytes.push(byte),
                _ => self.formatted(format_args!("\\{byte:02X}")),
            }
        }
        self.bytes.push(b'"');
    }

    /// Prints a name, in quotes unless it is a word.
    pub(crate) fn key(&mut self, name: &[u8]) {
        let is_word = name.first().is_some_and(|&first| starts_word(first))
            && name.iter().all(|&byte| is_word_byte(byte));
        if is_word { self.bytes.extend_from_slice(name) } else { self.string(name) }
    }

    /// Prints a reference to a symbol.
    pub fn symbol(&mut self, symbol: Symbol) {
        self.bytes.push(b'@');
        if self.is_final {
            self.key(symbol.stem().bytes())
        } else {
            self.hole(Hole::Symbol(symbol))
        }
    }

    /// Prints the property `sym_name` as `@name`.
    pub fn symbol_name(&mut self, name: Attr) {
        self.bytes.push(b'@');
        match name.as_name() {
            Some(name) => self.key(name.bytes()),
            None => self.attribute(name),
        }
    }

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
                shape
                    .iter()
                    .for_each(|extent| self.extent(extent.map_or(DYNAMIC, |extent| extent as i64)));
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

    fn maybe_dynamic(&mut self, value: i64) {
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

    /// Prints an attribute.
    pub fn attribute(&mut self, attr: Attr) {
        let is_affine = untagged(attr, affine::MAP).or(untagged(attr, affine::SET)).is_some();
        if !self.is_final && (is_affine || is_verbatim(attr)) {
            self.hole(Hole::Attr(attr))
        } else {
            self.spelled_attribute(attr)
        }
    }

    /// Prints an attribute whose type the reader knows.
    pub fn attribute_without_type(&mut self, attr: Attr) {
        match (attr.as_constant(), as_typed(attr)) {
            (Some(constant), _) => self.literal(constant),
            (_, Some((inner, _))) => self.attribute(inner),
            _ => self.attribute(attr),
        }
    }

    /// Prints an attribute where `i64` goes without saying.
    fn listed_attribute(&mut self, attr: Attr) {
        match attr.as_constant() {
            Some(constant) if constant.ty == Type::I64 => self.literal(constant),
            _ => self.attribute(attr),
        }
    }

    /// Prints `attr` itself, even if the file has an alias for it.
    pub(crate) fn spelled_attribute(&mut self, attr: Attr) {
        match attr.kind() {
            AttrKind::Unit | AttrKind::Opaque(_) => self.write("unit"),
            AttrKind::Int(value) => self.integer(value),
            AttrKind::String(text) => self.string(text.bytes()),
            AttrKind::Text(text) => self.bytes.extend_from_slice(text.bytes()),
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::Symbol(symbol) => self.symbol(symbol),
            AttrKind::Constant(constant) => self.constant(constant),
            AttrKind::List(items) => self.between("[", "]", |text| {
                text.each(items, |text, &item| text.listed_attribute(item))
            }),
            AttrKind::Dictionary(entries) => self.dictionary(entries.entries()),
            AttrKind::Tagged(name, items) => self.tagged(attr, name, items),
        }
    }

    fn tagged(&mut self, attr: Attr, name: Name, items: &[Attr]) {
        match (name.bytes(), items) {
            (tag::ARRAY, [element, items @ ..]) => self.between("array<", ">", |text| {
                text.attribute(*element);
                text.parameters(if items.is_empty() { "" } else { ": " }, items, "");
            }),
            (tag::STRIDED, _) if let Some((strides, offset)) = as_strided(attr) => {
                self.between("strided<[", "]", |text| text.each(strides, Self::maybe_dynamic));
                if offset != 0 {
                    self.between(", offset: ", "", |text| text.maybe_dynamic(offset));
                }
                self.write(">");
            }
            (affine::MAP, _) if let Some(map) = AffineMap::of(attr) => {
                self.between("affine_map<", ">", |text| text.affine_map(map))
            }
            (affine::SET, _) if let Some(set) = IntegerSet::of(attr) => {
                self.between("affine_set<", ">", |text| text.integer_set(set))
            }
            (tag::TYPED, &[inner, ty]) => {
                self.attribute(inner);
                self.between(" : ", "", |text| text.attribute(ty));
            }
            (tag::VERBATIM, _) => items.iter().for_each(|&part| self.verbatim_part(part)),
            (tag::PATH, [symbol, names @ ..]) => {
                self.attribute(*symbol);
                names
                    .iter()
                    .for_each(|&name| self.between("::", "", |text| text.symbol_name(name)));
            }
            (tag::DEFINED, [symbol]) if let AttrKind::Symbol(symbol) = symbol.kind() => {
                self.hole(Hole::Symbol(symbol))
            }
            (tag::LOCATION, &[alias]) => self.attribute(alias),
            (sign @ (b":" | b"="), &[word, value]) => {
                self.attribute(word);
                self.between(if sign == b":" { ": " } else { " = " }, "", |text| {
                    text.parameter(value)
                });
            }
            (name, _) => {
                self.bytes.extend_from_slice(name);
                if !items.is_empty() {
                    self.parameters("<", items, ">");
                }
            }
        }
    }

    /// What an alias stood for is written as that alias again, since a dialect may take nothing
    /// else there.
    fn verbatim_part(&mut self, part: Attr) {
        match part.kind() {
            AttrKind::Text(_) | AttrKind::Symbol(_) => self.spelled_attribute(part),
            _ if self.is_final => self.spelled_attribute(part),
            AttrKind::Type(ty) => self.hole(Hole::Type(ty)),
            _ => self.hole(Hole::Attr(part)),
        }
    }

    fn parameters(&mut self, open: &str, items: &[Attr], close: &str) {
        self.between(open, close, |text| text.each(items, |text, &item| text.parameter(item)));
    }

    fn parameter(&mut self, parameter: Attr) {
        match parameter.kind() {
            AttrKind::List(items) => self.parameters("[", items, "]"),
            _ => self.attribute(parameter),
        }
    }

    /// Prints `{name = value, ..}`.
    pub fn dictionary(&mut self, entries: &[(Name, Attr)]) {
        self.write("{");
        self.each(entries, |text, &(name, value)| {
            text.key(name.bytes());
            if value != Attr::UNIT {
                text.write(" = ");
                text.attribute(value);
            }
        });
        self.write("}");
    }

    /// Prints a number or a vector of numbers with its type.
    pub(crate) fn constant(&mut self, constant: &Constant) {
        self.literal(constant);
        if constant.ty != Type::I1 {
            self.write(" : ");
            self.ty(constant.ty);
        }
    }

    fn literal(&mut self, constant: &Constant) {
        match (&constant.kind, constant.ty.float_kind()) {
            (ConstantKind::Int(value), _) => match value.to_i64() {
                Some(value) if constant.ty == Type::I1 => {
                    self.write(if value == 0 { "false" } else { "true" })
                }
                Some(value) => self.integer(value),
                None => self.formatted(format_args!("{}", value.signed())),
            },
            (ConstantKind::Float(bits), Some(kind)) => self.float(bits, kind),
            (ConstantKind::Splat(lane), _) => {
                self.between("dense<", ">", |text| text.literal(lane))
            }
            (ConstantKind::Zero, _) if constant.ty.is_vector() => {
                self.between("dense<", ">", |text| {
                    text.literal(&Constant::zero(constant.ty.scalar()))
                });
            }
            _ => {
                let lanes = (0..constant.ty.member_count().unwrap_or(0))
                    .filter_map(|index| constant.member(index));
                self.between("dense<[", "]>", |text| {
                    text.each(lanes, |text, lane| text.literal(&lane))
                });
            }
        }
    }

    /// Prints the usual six digits if they read back as `bits`, else as many as it takes, else the
    /// bits themselves.
    fn float(&mut self, bits: &Int, kind: FloatKind) {
        let reads_back = |text: &String| {
            text.parse().ok().and_then(|value| float_bits(value, kind)).as_ref() == Some(bits)
        };
        let value = float_value(bits, kind).filter(|value| value.is_finite());
        let digits = value
            .and_then(|value| (6..=16).map(|digits| format!("{value:.digits$e}")).find(reads_back));
        match digits.as_ref().and_then(|text| text.split_once('e')) {
            Some((mantissa, exponent)) => {
                self.formatted(format_args!(
                    "{mantissa}e{:+03}",
                    exponent.parse::<i32>().unwrap_or_default()
                ));
            }
            None => self.formatted(format_args!(
                "0x{:01$X}",
                bits.unsigned(),
                kind.width() as usize / 4
            )),
        }
    }

    #[inline]
    pub(super) fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.write(", ");
            }
            print(self, item);
        }
    }

    fn between(&mut self, open: &str, close: &str, inner: impl FnOnce(&mut Self)) {
        self.write(open);
        inner(self);
        self.write(close);
    }

    fn formatted(&mut self, text: std::fmt::Arguments<'_>) {
        self.bytes.write_fmt(text).expect("writing to memory cannot fail");
    }

    pub(crate) fn hole(&mut self, hole: Hole) {
        self.holes.push((self.bytes.len() as u32, hole));
    }
}

/// Whether `attr` is a reference to the alias of a location.
pub(crate) fn is_location_alias(attr: Attr) -> bool {
    untagged(attr, tag::LOCATION).is_some()
}
