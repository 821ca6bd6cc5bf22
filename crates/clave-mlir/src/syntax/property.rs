//! Properties: what each takes, how a custom form writes it, and where the IR keeps it.

use clave_ir::{
    Align, AtomicOrdering, Attr, AttrKind, Constant, Flags, Name, Operator, Predicate, Type,
};

use crate::attributes::{self, array_element, ints, keywords, verbatim};
use crate::read::{llvm_function_type, llvm_signature};
use crate::{Parser, Printer, Result};

/// An attribute that is a part of what an operation is.
#[derive(Clone, Copy)]
pub struct Property {
    pub(crate) name: &'static str,
    pub(crate) takes: Takes,
    pub(crate) required: bool,
    pub(crate) home: Home,
}

/// The values of a [`Property`], and how a format writes them.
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
    /// A list of dictionaries.
    Dictionaries,
    /// An integer of this type, written as the word at that index. An empty word stands for a gap.
    Enum(Type, &'static [&'static str]),
    /// Like an `Enum` of `i64`, with the word in quotes.
    Quoted(&'static [&'static str]),
    /// One of these words inside an attribute that starts with the prefix, such as
    /// `#llvm.linkage<`. Only the word is written.
    Keyword(&'static str, &'static [&'static str]),
    /// Any of these flags inside an attribute that starts with the prefix. They are written `<a,
    /// b>`.
    Flags(&'static str, &'static [(&'static str, Flags)]),
    /// An `i32` with a bit for each of these flags. They are written `<a, b>`.
    Bits(&'static [(&'static str, Flags)]),
}

/// Where the IR keeps a property.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    /// Among the other properties. The passes may ignore it.
    Kept,
    /// There too, but a built-in opcode cannot have it.
    Veto,
    /// In the operator's flags, with none as the default.
    Flags,
    /// Likewise, but having none differs from being absent.
    OptionalFlags,
    Flag(Flags),
    Predicate,
    Align,
    Ordering,
    Subject,
    /// The subject, written as an `!llvm.func`.
    LlvmSignature,
    Key(Name),
}

/// The orderings by the numbers that MLIR gives them.
const ORDERINGS: [AtomicOrdering; 8] = {
    use AtomicOrdering::*;
    [
        NotAtomic,
        Unordered,
        Monotonic,
        NotAtomic,
        Acquire,
        Release,
        AcquireRelease,
        SequentiallyConsistent,
    ]
};

impl Property {
    /// A property that must be there.
    pub const fn required(name: &'static str, takes: Takes) -> Self {
        Self { name, takes, required: true, home: Home::Kept }
    }

    /// A property that may be absent.
    pub const fn optional(name: &'static str, takes: Takes) -> Self {
        Self { required: false, ..Self::required(name, takes) }
    }

    /// The same, held as the operator's [subject](clave_ir::Operator::subject). It must take a
    /// type.
    pub const fn as_subject(self) -> Self {
        self.kept_in(Home::Subject)
    }

    pub(crate) const fn kept_in(self, home: Home) -> Self {
        Self { home, ..self }
    }

    /// Moves `value`, which the property takes, into `operator`. Says whether it has a place there.
    pub(super) fn absorb(&self, value: Attr, operator: &mut Operator) -> bool {
        let index = || self.takes.index(value).unwrap_or_default();
        match self.home {
            Home::Kept | Home::Veto => return false,
            Home::Flags | Home::OptionalFlags => {
                let flags = self.takes.flags(value).unwrap_or_default();
                operator.flags |= flags;
                return self.home == Home::Flags || !flags.is_empty();
            }
            Home::Flag(flag) => operator.flags.set(flag, value.as_int() != Some(0)),
            Home::Predicate => operator.predicate = Some(self.predicates()[index()].0),
            Home::Align => {
                operator.align = value.as_int().and_then(|bytes| Align::new(bytes as u64))
            }
            Home::Ordering => operator.ordering = ORDERINGS[index()],
            Home::Subject => operator.subject = value.as_type().unwrap_or(Type::VOID),
            Home::LlvmSignature => {
                operator.subject = value.as_type().and_then(llvm_signature).unwrap_or(Type::VOID)
            }
            Home::Key(key) => *operator = operator.with_attribute(key, value),
        }
        true
    }

    /// The opposite of [`absorb`](Self::absorb). The default value is given only if it is to be
    /// `explicit`.
    #[inline]
    pub(super) fn extract(&self, operator: &Operator, explicit: bool) -> Option<Attr> {
        match self.home {
            Home::Kept | Home::Veto => None,
            Home::Flags | Home::OptionalFlags => {
                let flags = operator.flags
                    & self.takes.words().iter().fold(Flags::empty(), |all, entry| all | entry.1);
                (!flags.is_empty() || explicit && self.home == Home::Flags)
                    .then(|| self.takes.with_flags(flags))
            }
            Home::Flag(flag) if self.required => {
                Some(Attr::from(&Constant::bool(operator.flags.contains(flag))))
            }
            Home::Flag(flag) => operator.flags.contains(flag).then_some(Attr::UNIT),
            Home::Predicate => self
                .predicates()
                .iter()
                .position(|entry| Some(entry.0) == operator.predicate)
                .map(|at| self.takes.at(at)),
            Home::Align => Some(attributes::int(Type::I64, operator.align?.bytes() as i64)),
            Home::Ordering => {
                let index = ORDERINGS.iter().position(|&ordering| ordering == operator.ordering)?;
                (index > 0 || explicit || self.required).then(|| self.takes.at(index))
            }
            Home::Subject => Some(operator.subject.into()),
            Home::LlvmSignature => Some(llvm_function_type(operator.subject).into()),
            Home::Key(key) => operator.attributes.get(key),
        }
    }

    fn predicates(&self) -> &'static [(Predicate, &'static str)] {
        if self.takes.choices().len() == Predicate::INT.len() {
            &Predicate::INT
        } else {
            &Predicate::FLOAT
        }
    }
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
            Self::Groups => (
                is_list(
                    |group| matches!(group.kind(), AttrKind::List(items) if ints(group).len() == items.len()),
                ),
                "lists of integers",
            ),
            Self::Dictionaries => (
                is_list(|item| matches!(item.kind(), AttrKind::Dictionary(_))),
                "a list of dictionaries",
            ),
            Self::Enum(..) | Self::Quoted(_) | Self::Keyword(..) => {
                let words = || {
                    self.choices()
                        .iter()
                        .filter(|word| !word.is_empty())
                        .copied()
                        .collect::<Vec<_>>()
                        .join(", ")
                };
                return self
                    .index(value)
                    .is_none()
                    .then(|| format!("the value for one of {}", words()));
            }
            Self::Flags(..) | Self::Bits(_) => {
                (self.flags(value).is_some(), "a set of flags that the operation has")
            }
        };
        (!holds).then(|| wanted.into())
    }

    fn choices(&self) -> &'static [&'static str] {
        if let Self::Enum(_, words) | Self::Quoted(words) | Self::Keyword(_, words) = *self {
            words
        } else {
            &[]
        }
    }

    /// Which of the choices `value` is.
    pub(crate) fn index(&self, value: Attr) -> Option<usize> {
        let index = match *self {
            Self::Keyword(prefix, words) => {
                let found = keywords(value, prefix)?;
                words.iter().position(|word| {
                    word.as_bytes() == found.strip_suffix(b"\"").unwrap_or(found)
                })?
            }
            Self::Enum(ty, _) if value.as_constant()?.ty != ty => return None,
            _ => value.as_constant()?.as_int()?.to_u64()?.try_into().ok()?,
        };
        self.choices().get(index).filter(|word| !word.is_empty()).map(|_| index)
    }

    /// The word for the choice `value`.
    pub(crate) fn word(&self, value: Attr) -> &'static str {
        self.index(value).map_or("", |index| self.choices()[index])
    }

    /// The choice at `index`.
    pub(crate) fn at(&self, index: usize) -> Attr {
        match *self {
            Self::Keyword(prefix, words) => verbatim([prefix, words[index], ">"].concat()),
            Self::Enum(ty, _) => attributes::int(ty, index as i64),
            _ => attributes::int(Type::I64, index as i64),
        }
    }

    /// The choice that `word` spells.
    pub(crate) fn called(&self, word: &[u8]) -> Option<Attr> {
        self.choices().iter().position(|known| known.as_bytes() == word).map(|index| self.at(index))
    }

    fn words(&self) -> &'static [(&'static str, Flags)] {
        if let Self::Flags(_, words) | Self::Bits(words) = *self { words } else { &[] }
    }

    fn flag(&self, word: &[u8]) -> Option<Flags> {
        let found =
            self.words().iter().find(|entry| entry.0.as_bytes() == word).map(|entry| entry.1);
        found.or((word == b"none").then_some(Flags::empty()))
    }

    fn flags(&self, value: Attr) -> Option<Flags> {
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

    fn with_flags(&self, flags: Flags) -> Attr {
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
                text.extend([
                    if text.is_empty() {
                        ""
                    } else if flag.intersects(Flags::FAST) {
                        ","
                    } else {
                        ", "
                    },
                    word,
                ]);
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
            Self::Ints(_) | Self::Groups | Self::Dictionaries => parser.peek() == b'[',
            Self::Flags(..) | Self::Bits(_) => parser.peek() == b'<',
            Self::Type => parser.at_type(),
            Self::Any | Self::Unit | Self::Bool => true,
        }
    }

    /// Reads a value as a format has it.
    pub fn read(&self, parser: &mut Parser<'_>) -> Result<Attr> {
        let start = parser.position();
        match *self {
            Self::Any | Self::Groups | Self::Dictionaries | Self::Bool => parser.attribute(),
            Self::Unit => Ok(Attr::UNIT),
            Self::String => parser.string().map(Attr::string),
            Self::SymbolName => parser.symbol_name().map(Attr::string),
            Self::Symbol => parser.symbol().map(Attr::from),
            Self::Type => parser.ty().map(Attr::from),
            Self::Int(ty) => parser.number()?.attribute(ty),
            Self::Alignment => parser.number()?.attribute(Type::I64),
            Self::Ints(ty) => {
                let mut values = Vec::new();
                parser.list("[", "]", |parser| parser.integer().map(|value| values.push(value)))?;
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
            Self::Quoted(_) => printer.string(self.word(value).as_bytes()),
            Self::Flags(..) | Self::Bits(_) => {
                printer.write_all(["<", &self.spell(self.flags(value).unwrap_or_default()), ">"]);
            }
        }
    }
}
