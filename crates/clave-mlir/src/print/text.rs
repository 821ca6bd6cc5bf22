//! Prints types and attributes, which need nothing but themselves.

use std::io::Write;

use clave_ir::format::Hole;
use clave_ir::{Attr, AttrKind, Constant, ConstantKind, FloatKind, Int, Name, Symbol, Type};

use crate::affine::{self, AffineMap, IntegerSet};
use crate::attributes::{as_strided, as_typed, is_verbatim, tag, untagged};
use crate::read::{float_bits, float_value};
use crate::scanner::{is_word_byte, starts_word};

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
        for text in texts {
            self.write(text);
        }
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
    pub(super) fn listed_attribute(&mut self, attr: Attr) {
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
            (tag::VERBATIM, _) => {
                for &part in items {
                    self.verbatim_part(part);
                }
            }
            (tag::PATH, [symbol, names @ ..]) => {
                self.attribute(*symbol);
                for &name in names {
                    self.between("::", "", |text| text.symbol_name(name));
                }
            }
            (tag::DEFINED, [symbol]) if let AttrKind::Symbol(symbol) = symbol.kind() => {
                self.hole(Hole::Symbol(symbol))
            }
            (tag::LOCATION | tag::DISTINCT, &[text]) | (tag::RESOURCE, &[text, _]) => {
                self.attribute(text)
            }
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

    pub(super) fn parameters(&mut self, open: &str, items: &[Attr], close: &str) {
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

    pub(super) fn between(&mut self, open: &str, close: &str, inner: impl FnOnce(&mut Self)) {
        self.write(open);
        inner(self);
        self.write(close);
    }

    pub(super) fn formatted(&mut self, text: std::fmt::Arguments<'_>) {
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
