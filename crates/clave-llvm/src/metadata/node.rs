//! One node of metadata, whatever it was read from.

use std::borrow::Cow;

use clave_ir::{Attr, AttrKind, Constant, Span};

use super::dwarf::{self, Family};
use super::{Content, Kind};

#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Node<'a> {
    pub kind: Kind,
    pub distinct: bool,
    /// The operands of a tuple, the elements of an expression, or else one operand for each of the
    /// kind's fields.
    pub operands: Vec<Operand<'a>>,
    /// Where it stands, in a file that is text.
    pub span: Span,
}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub(crate) enum Operand<'a> {
    /// `null`, or a field that is left out.
    #[default]
    Null,
    /// A numbered node of the same file.
    Node(u32),
    String(Cow<'a, [u8]>),
    /// A number, a truth value, a keyword or a set of flags. Where a field may hold any metadata,
    /// it stands for an `i64`.
    Integer(u64),
    Constant(Box<Constant>),
    /// A node that is written in place.
    Inline(Box<Node<'a>>),
    /// The nth node that was made for an item's output. No file holds this.
    Fresh(u32),
    /// Metadata as a body holds it. No file holds this.
    Content(Attr),
}

impl<'a> Node<'a> {
    /// A node whose fields are all left out.
    pub fn new(kind: Kind, distinct: bool) -> Self {
        let operands = kind.fields().iter().map(|_| Operand::Null).collect();
        Self { kind, distinct, operands, span: Span::default() }
    }

    pub fn tuple(operands: Vec<Operand<'a>>) -> Self {
        Self { kind: Kind::Tuple, distinct: false, operands, span: Span::default() }
    }

    /// The node that a body holds as `content`.
    pub fn of_content(content: Attr) -> Self {
        if clave_ir::node::is_constructed(content) {
            return super::content::constructed(content);
        }
        if let AttrKind::Tagged(..) = content.kind() {
            let operands = dwarf::expression_elements(content).map(Operand::Integer).collect();
            return Self { operands, ..Self::new(Kind::Expression, false) };
        }
        Self::tuple(content.items().iter().copied().map(Operand::Content).collect())
    }

    /// The field called `name`, which is null if the kind has none.
    #[inline]
    pub fn get(&self, name: &str) -> &Operand<'a> {
        self.kind.field_index(name).map_or(&Operand::Null, |index| &self.operands[index])
    }

    /// Sets the field called `name`, if the kind has one.
    #[inline]
    pub fn set(&mut self, name: &str, value: Operand<'a>) {
        if let Some(index) = self.kind.field_index(name) {
            self.operands[index] = value;
        }
    }

    pub fn has(&self, name: &str) -> bool {
        *self.get(name) != Operand::Null
    }

    /// The number in a field, or its default if it is left out.
    pub fn integer(&self, name: &str) -> Option<u64> {
        let index = self.kind.field_index(name)?;
        match &self.operands[index] {
            Operand::Null => self.kind.fields()[index].default,
            operand => operand.signed().map(i64::cast_unsigned),
        }
    }

    /// Whether `word` is the keyword in a field, or one of its flags.
    pub fn is(&self, name: &str, word: &str) -> bool {
        let Some(index) = self.kind.field_index(name) else { return false };
        let value = self.integer(name).unwrap_or(0);
        let number = |family: Family| family.number(word.as_bytes());
        match self.kind.fields()[index].content {
            Content::Keyword(family) => number(family) == Some(value),
            Content::Set(family) => number(family).is_some_and(|flag| value & flag == flag),
            _ => false,
        }
    }

    /// Whether it is a subprogram's definition.
    pub fn is_definition(&self) -> bool {
        self.is("spFlags", "DISPFlagDefinition")
    }

    /// The elements of an expression.
    pub fn elements(&self) -> Vec<u64> {
        self.operands.iter().filter_map(Operand::signed).map(i64::cast_unsigned).collect()
    }

    /// An expression as a body holds it.
    pub fn expression_content(&self) -> Attr {
        dwarf::expression_content(&self.elements())
    }

    /// The same node, with its own copy of each string.
    pub fn into_owned(self) -> Node<'static> {
        let Self { kind, distinct, operands, span } = self;
        Node {
            kind,
            distinct,
            operands: operands.into_iter().map(Operand::into_owned).collect(),
            span,
        }
    }
}

impl<'a> Operand<'a> {
    /// The number of the node that it refers to.
    pub fn reference(&self) -> Option<u32> {
        if let Self::Node(number) = *self { Some(number) } else { None }
    }

    pub fn string(&self) -> Option<&[u8]> {
        if let Self::String(string) = self { Some(string) } else { None }
    }

    /// The value of a number, with or without a type.
    pub fn signed(&self) -> Option<i64> {
        match self {
            Self::Integer(number) => Some(number.cast_signed()),
            Self::Constant(constant) => match constant.as_int()? {
                truth if truth.width() == 1 => Some(truth.is_one().into()),
                number => number.to_i64(),
            },
            _ => None,
        }
    }

    pub fn into_owned(self) -> Operand<'static> {
        match self {
            Self::Null => Operand::Null,
            Self::Node(number) => Operand::Node(number),
            Self::String(string) => Operand::String(Cow::Owned(string.into_owned())),
            Self::Integer(number) => Operand::Integer(number),
            Self::Constant(constant) => Operand::Constant(constant),
            Self::Inline(node) => node.into_owned().into(),
            Self::Fresh(fresh) => Operand::Fresh(fresh),
            Self::Content(content) => Operand::Content(content),
        }
    }
}

impl<'a> From<Node<'a>> for Operand<'a> {
    fn from(node: Node<'a>) -> Self {
        Self::Inline(Box::new(node))
    }
}
