//! The values that a property takes, and how a custom form writes them.

use clave_ir::{Align, Attr, AttrKind, Flags, Type};

use crate::affine::{AffineMap, IntegerSet};
use crate::attributes::{self, array_element, ints, keywords, tagged, untagged, verbatim};
use crate::{Parser, Printer, Result};

/// The values of a [`Property`](super::Property), and how a format writes them.
#[derive(Clone, Copy)]
pub enum Takes {
    /// Any attribute.
    Any,
    /// Mere presence. A format writes nothing.
    Unit,
    /// A string.
    String,
    /// The name of the symbol that the operation defines: a string, written `@name`.
    SymbolName,
    /// A reference such as `@name`.
    Symbol,
    /// A type.
    Type,
    /// `true` or `false`.
    Bool,
    /// An integer of this type, written without it.
    Int(Type),
    /// A power of two of type `i64`.
    Alignment,
    /// A dense array of this integer type, written `[1, 2]`.
    Ints(Type),
    /// A list of lists of integers, written `[[0, 1], [2]]`.
    Groups,
    /// A list of integers, written `[1, 2]`.
    Numbers,
    /// An affine map.
    Map,
    /// A list of affine maps.
    Maps,
    /// An integer set.
    Set,
    /// A list of dictionaries.
    Dictionaries,
    /// An integer of this type, written as the word at that index. An empty word stands for a gap.
    Enum(Type, &'static [&'static str]),
    /// Like an `Enum` of `i64`, with the word in quotes.
    Quoted(&'static [&'static str]),
    /// One of these words inside an attribute that starts with the prefix, such as
    /// `#llvm.linkage<`. Only the word is written.
    Keyword(&'static str, &'static [&'static str]),
    /// One of these words as the parameter of an added dialect's attribute, such as `#vector.kind`.
    /// It is written `<word>`.
    Choice(&'static str, &'static [&'static str]),
    /// Any of these flags inside an attribute that starts with the prefix. They are written `<a,
    /// b>`.
    Flags(&'static str, &'static [(&'static str, Flags)]),
    /// An `i32` with a bit for each of these flags. They are written `<a, b>`.
    Bits(&'static [(&'static str, Flags)]),
}

impl Takes {
    /// Says what is wanted, unless `value` is that.
    pub(super) fn fault(&self, value: Attr) -> Option<String> {
        let is_int = |ty| value.as_constant().is_some_and(|constant| constant.ty == ty);
        let is_list = |test: fn(Attr) -> bool| {
            matches!(value.kind(), AttrKind::List(_)) && value.items().iter().copied().all(test)
        };
        let (holds, wanted) = match *self {
            Self::Any => return None,
            Self::Unit => (value == Attr::UNIT, "given without a value"),
            Self::String | Self::SymbolName => {
                (matches!(value.kind(), AttrKind::String(_)), "a string")
            }
            Self::Symbol => (attributes::as_symbol(value).is_some(), "a symbol"),
            Self::Type => (value.as_type().is_some(), "a type"),
            Self::Bool => (is_int(Type::I1), "`true` or `false`"),
            Self::Int(ty) => return (!is_int(ty)).then(|| format!("an integer of type `{ty:?}`")),
            Self::Alignment => {
                let bytes = value.as_int().and_then(|bytes| Align::new(bytes.try_into().ok()?));
                (is_int(Type::I64) && bytes.is_some(), "a power of two of type `i64`")
            }
            Self::Ints(ty) => {
                return (array_element(value) != Some(ty)).then(|| format!("an `array<{ty:?}>`"));
            }
            Self::Groups => (is_list(is_numbers), "lists of integers"),
            Self::Numbers => (is_numbers(value), "a list of integers"),
            Self::Map => (AffineMap::of(value).is_some(), "an affine map"),
            Self::Maps => (is_list(|item| AffineMap::of(item).is_some()), "a list of affine maps"),
            Self::Set => (IntegerSet::of(value).is_some(), "an integer set"),
            Self::Dictionaries => (
                is_list(|item| matches!(item.kind(), AttrKind::Dictionary(_))),
                "a list of dictionaries",
            ),
            Self::Enum(..) | Self::Quoted(_) | Self::Keyword(..) | Self::Choice(..) => {
                if self.index(value).is_some() {
                    return None;
                }
                let mut words = self.choices().to_vec();
                words.retain(|word| !word.is_empty());
                return Some(format!("the value for one of {}", words.join(", ")));
            }
            Self::Flags(..) | Self::Bits(_) => {
                (self.flags(value).is_some(), "a set of flags that the operation has")
            }
        };
        (!holds).then(|| wanted.into())
    }

    pub(super) fn choices(&self) -> &'static [&'static str] {
        match *self {
            Self::Enum(_, words) | Self::Quoted(words) => words,
            Self::Keyword(_, words) | Self::Choice(_, words) => words,
            _ => &[],
        }
    }

    /// Which of the choices `value` is.
    pub fn index(&self, value: Attr) -> Option<usize> {
        let index = match *self {
            Self::Choice(tag, words) if let Some([found]) = untagged(value, tag.as_bytes()) => {
                let found = found.as_name()?.bytes();
                words.iter().position(|word| word.as_bytes() == found)?
            }
            // Bytecode holds a choice as text if it was written by a reader without the dialect.
            Self::Keyword(prefix, words) | Self::Choice(prefix, words) => {
                let found = keywords(value, prefix)?;
                words.iter().position(|word| {
                    word.as_bytes() == found.strip_suffix(b"\"").unwrap_or(found)
                })?
            }
            Self::Enum(ty, _) if value.as_constant()?.ty != ty => return None,
            _ => value.as_constant()?.as_int()?.to_u64()?.try_into().ok()?,
        };
        (!self.choices().get(index)?.is_empty()).then_some(index)
    }

    /// The word for the choice `value`.
    pub fn word(&self, value: Attr) -> &'static str {
        self.index(value).map_or("", |index| self.choices()[index])
    }

    /// The choice at `index`.
    pub fn at(&self, index: usize) -> Attr {
        match *self {
            Self::Keyword(prefix, words) => verbatim([prefix, words[index], ">"].concat()),
            Self::Choice(tag, words) => tagged(tag.as_bytes(), &[Attr::text(words[index])]),
            Self::Enum(ty, _) => attributes::int(ty, index as i64),
            _ => attributes::int(Type::I64, index as i64),
        }
    }

    /// The choice that `word` spells.
    pub fn called(&self, word: &[u8]) -> Option<Attr> {
        self.choices().iter().position(|known| known.as_bytes() == word).map(|index| self.at(index))
    }

    pub(super) fn words(&self) -> &'static [(&'static str, Flags)] {
        if let Self::Flags(_, words) | Self::Bits(words) = *self { words } else { &[] }
    }

    fn flag(&self, word: &[u8]) -> Option<Flags> {
        if word == b"none" {
            return Some(Flags::empty());
        }
        self.words().iter().find(|entry| entry.0.as_bytes() == word).map(|entry| entry.1)
    }

    pub(super) fn flags(&self, value: Attr) -> Option<Flags> {
        if let Self::Flags(prefix, _) = self {
            return keywords(value, prefix)?
                .split(|&byte| byte == b',')
                .map(|word| self.flag(word.trim_ascii()))
                .collect();
        }
        let bits = value.as_int().filter(|bits| bits >> self.words().len() == 0)?;
        Some(
            self.words()
                .iter()
                .zip(0..)
                .filter(|(_, bit)| bits >> bit & 1 == 1)
                .map(|(entry, _)| entry.1)
                .collect(),
        )
    }

    pub(super) fn with_flags(&self, flags: Flags) -> Attr {
        if let Self::Flags(prefix, _) = self {
            return verbatim([prefix, &*self.spell(flags), ">"].concat());
        }
        let bits = self
            .words()
            .iter()
            .zip(0..)
            .map(|(entry, bit)| i64::from(flags.contains(entry.1)) << bit);
        attributes::int(Type::I32, bits.sum())
    }

    fn spell(&self, mut flags: Flags) -> String {
        let mut text = String::new();
        for &(word, flag) in self.words() {
            if flags.contains(flag) {
                flags.remove(flag);
                if !text.is_empty() {
                    text.push_str(if flag.intersects(Flags::FAST) { "," } else { ", " });
                }
                text.push_str(word);
            }
        }
        if text.is_empty() { "none".into() } else { text }
    }

    /// Whether a value comes next.
    pub(crate) fn is_next(&self, parser: &Parser<'_>) -> bool {
        match self {
            Self::String | Self::Quoted(_) => parser.peek() == b'"',
            Self::Symbol | Self::SymbolName => parser.peek() == b'@',
            Self::Enum(..) | Self::Keyword(..) => {
                self.choices().iter().any(|word| !word.is_empty() && parser.is_at(word))
            }
            Self::Int(_) | Self::Alignment => parser.at_number(),
            Self::Ints(_) | Self::Groups | Self::Numbers | Self::Maps | Self::Dictionaries => {
                parser.peek() == b'['
            }
            Self::Flags(..) | Self::Bits(_) | Self::Choice(..) => parser.peek() == b'<',
            Self::Type => parser.at_type(),
            Self::Any | Self::Unit | Self::Bool | Self::Map | Self::Set => true,
        }
    }

    /// Reads a value as a format has it.
    pub fn read(&self, parser: &mut Parser<'_>) -> Result<Attr> {
        let start = parser.position();
        match *self {
            Self::Any | Self::Groups | Self::Dictionaries | Self::Bool => parser.attribute(),
            Self::Numbers | Self::Map | Self::Maps | Self::Set => parser.attribute(),
            Self::Choice(..) if parser.peek() == b'#' => parser.attribute(),
            Self::Choice(_, words) => Ok(self.at(parser.angled(|parser| parser.one_of(words))?)),
            Self::Unit => Ok(Attr::UNIT),
            Self::String => parser.string().map(Attr::string),
            Self::SymbolName => parser.symbol_name().map(Attr::string),
            Self::Symbol => parser.symbol().map(Attr::from),
            Self::Type => parser.ty().map(Attr::from),
            Self::Int(ty) => parser.number()?.attribute(ty),
            Self::Alignment => parser.number()?.attribute(Type::I64),
            Self::Ints(ty) => {
                let mut values = Vec::new();
                parser.list("[", "]", |parser| {
                    values.push(parser.integer()?);
                    Ok(())
                })?;
                Ok(attributes::int_array(ty, values))
            }
            Self::Enum(..) | Self::Keyword(..) | Self::Quoted(_) if parser.peek() == b'"' => {
                let word = parser.string()?;
                self.called(&word).ok_or_else(|| {
                    parser
                        .error_from(start, format!("expected one of {}", self.choices().join(", ")))
                })
            }
            Self::Enum(..) | Self::Keyword(..) | Self::Quoted(_) => {
                parser.one_of(self.choices()).map(|index| self.at(index))
            }
            Self::Flags(..) if parser.peek() == b'#' => parser.attribute(),
            Self::Flags(..) | Self::Bits(_) => {
                let mut flags = Flags::empty();
                parser.list("<", ">", |parser| {
                    flags |= self
                        .flag(parser.peek_word())
                        .ok_or_else(|| parser.expected("a flag that the operation has"))?;
                    parser.word("a flag").map(drop)
                })?;
                Ok(self.with_flags(flags))
            }
        }
    }

    /// Prints a value as a format has it.
    pub fn print(&self, printer: &mut Printer<'_>, value: Attr) {
        match *self {
            Self::Any
            | Self::Dictionaries
            | Self::Bool
            | Self::Numbers
            | Self::Map
            | Self::Maps
            | Self::Set
            | Self::String
            | Self::Symbol
            | Self::Type => printer.attribute(value),
            Self::Unit => {}
            Self::SymbolName => printer.symbol_name(value),
            Self::Int(_) | Self::Alignment => printer.integer(value.as_int().unwrap_or_default()),
            Self::Ints(_) => {
                printer.list("[", ints(value), "]", |printer, value| printer.integer(value))
            }
            Self::Groups => printer.list("[", value.items(), "]", |printer, &group| {
                Self::Ints(Type::I64).print(printer, group)
            }),
            Self::Enum(..) | Self::Keyword(..) => printer.write(self.word(value)),
            Self::Choice(..) => printer.write_all(["<", self.word(value), ">"]),
            Self::Quoted(_) => printer.string(self.word(value).as_bytes()),
            Self::Flags(..) | Self::Bits(_) => {
                printer.write_all(["<", &self.spell(self.flags(value).unwrap_or_default()), ">"]);
            }
        }
    }
}

fn is_numbers(value: Attr) -> bool {
    matches!(value.kind(), AttrKind::List(items) if ints(value).len() == items.len())
}
