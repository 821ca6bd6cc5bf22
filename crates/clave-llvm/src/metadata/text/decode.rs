//! Builds a node from its text. The checker has reported any fault, so a faulty node is simply
//! none.

use clave_ir::format::{Binding, Key};
use clave_ir::{Constant, DataLayout, Int, Span, Type, limits};
use num_bigint::BigInt;

use super::UsualLocation;
use crate::metadata::dwarf::{self, Family};
use crate::metadata::{Content, Kind, Node, Operand};
use crate::parse::{Names, Parser};
use crate::syntax::Scanner;

/// The fields that subprograms had before `spFlags`, each with its flag and its default.
const OLDER_FLAGS: [(&str, &str, bool); 3] = [
    ("isLocal", "DISPFlagLocalToUnit", false),
    ("isDefinition", "DISPFlagDefinition", true),
    ("isOptimized", "DISPFlagOptimized", false),
];

/// The node that is written out at `scanner`.
pub(crate) fn node<'a>(scanner: Scanner<'a>, names: &dyn Names) -> Option<Node<'a>> {
    if let Some(UsualLocation { location, end }) = UsualLocation::read(&scanner, scanner.at) {
        return Some(Node { span: Span::new(scanner.at, end), ..location.into() });
    }
    Decoder { scanner, names, depth: 0 }.node()
}

/// The operands of named metadata, which hold no constants.
pub(crate) fn named_operands(scanner: Scanner<'_>) -> Vec<Operand<'static>> {
    struct NoNames;

    impl Names for NoNames {
        fn lookup(&self, _: Key) -> Option<Binding> {
            None
        }

        fn layout(&self) -> DataLayout {
            DataLayout::default()
        }
    }

    node(scanner, &NoNames).map_or_else(Vec::new, |tuple| tuple.into_owned().operands)
}

struct Decoder<'a, 'n> {
    scanner: Scanner<'a>,
    names: &'n dyn Names,
    depth: usize,
}

impl<'a> Decoder<'a, '_> {
    fn node(&mut self) -> Option<Node<'a>> {
        let start = self.scanner.at;
        self.depth += 1;
        if self.depth > limits::NESTING {
            return None;
        }
        let mut node = match self.scanner.token() {
            b"!" => self.tuple()?,
            name => self.specialized(Kind::named(name)?)?,
        };
        self.depth -= 1;
        node.span = self.scanner.since(start);
        Some(node)
    }

    /// Reads items with commas between them, from `open` to `close`.
    #[inline]
    fn list(
        &mut self,
        [open, close]: [u8; 2],
        mut item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.scanner.expect(open).ok()?;
        while !self.scanner.eat(close) {
            item(self)?;
            self.scanner.eat(b',');
        }
        Some(())
    }

    fn tuple(&mut self) -> Option<Node<'a>> {
        let mut operands = Vec::new();
        self.list(*b"{}", |decoder| decoder.metadata().map(|operand| operands.push(operand)))?;
        Some(Node::tuple(operands))
    }

    #[inline]
    fn metadata(&mut self) -> Option<Operand<'a>> {
        if let Some(number) = self.scanner.eat_node() {
            return Some(Operand::Node(number));
        }
        if self.scanner.eat_word("null") {
            return Some(Operand::Null);
        }
        let mut ahead = self.scanner;
        if !ahead.eat(b'!') {
            let mut parser = Parser::new(self.scanner, self.names);
            let constant = parser.typed_constant().ok()?;
            self.scanner.advance_to(parser.end);
            return Some(Operand::Constant(Box::new(constant)));
        }
        if ahead.peek() != b'"' {
            return self.node().map(Operand::from);
        }
        self.scanner = ahead;
        self.scanner.string().ok().map(Operand::String)
    }

    fn specialized(&mut self, kind: Kind) -> Option<Node<'a>> {
        let mut node = Node::new(kind, false);
        if kind == Kind::Expression {
            self.list(*b"()", |decoder| {
                let element = dwarf::expression_element(&mut decoder.scanner).ok()?;
                node.operands.push(Operand::Integer(element));
                Some(())
            })?;
            return Some(node);
        }
        let fields = kind.fields();
        let mut next = 0;
        self.list(*b"()", |decoder| {
            let word = decoder.scanner.peek_word();
            let mut indices = (next..fields.len()).chain(0..next);
            let index = indices.find(|&index| fields[index].name.as_bytes() == word)?;
            decoder.scanner.take(word);
            decoder.scanner.eat(b':');
            let operand = decoder.content(fields[index].content)?;
            // An empty string is the same as none, except where there is no default.
            if operand.string() != Some(b"") || fields[index].default.is_none() {
                node.operands[index] = operand;
            }
            next = index + 1;
            Some(())
        })?;
        match kind {
            Kind::Subprogram => merge_older_flags(&mut node),
            Kind::GenericSubrange => spell_out_bounds(&mut node),
            Kind::Enumerator => narrow_unsigned(&mut node),
            _ => {}
        }
        Some(node)
    }

    #[inline]
    fn content(&mut self, content: Content) -> Option<Operand<'a>> {
        let scanner = &mut self.scanner;
        let is_number = matches!(scanner.peek(), b'0'..=b'9' | b'-');
        let number = match content {
            Content::Bound | Content::Count if is_number => scanner.signed().ok()? as u64,
            Content::Size if is_number => scanner.unsigned(u64::MAX).ok()?,
            Content::Node | Content::Present | Content::Bound | Content::Count | Content::Size => {
                return self.metadata();
            }
            Content::String | Content::Name => return scanner.string().ok().map(Operand::String),
            Content::Operands => return self.tuple().map(Operand::from),
            Content::Integer => return wide_integer(scanner.token()),
            Content::Unsigned(limit) => scanner.unsigned(limit).ok()?,
            Content::Signed => scanner.signed().ok()? as u64,
            Content::Bool => (scanner.eat_any(&["false", "true"])? == "true").into(),
            Content::Keyword(family) => family.expect(scanner).ok()?,
            Content::Set(family) => {
                let mut set = family.expect(scanner).ok()?;
                while scanner.eat(b'|') {
                    set |= family.expect(scanner).ok()?;
                }
                set
            }
        };
        Some(Operand::Integer(number))
    }
}

/// An integer of at least 64 bits, with room for its sign.
fn wide_integer(digits: &[u8]) -> Option<Operand<'static>> {
    let value = BigInt::parse_bytes(digits, 10)?;
    let fits = i64::try_from(&value).is_ok();
    let width = if fits { 64 } else { u32::try_from(value.bits() + 1).ok()? };
    Some(integer(Int::from_big(width, &value)))
}

fn integer(value: Int) -> Operand<'static> {
    Operand::Constant(Box::new(Constant::int(Type::int(value.width()), value)))
}

/// Takes the room for a sign from an unsigned enumerator, so that the largest `u64` has 64 bits.
fn narrow_unsigned(enumerator: &mut Node<'_>) {
    if enumerator.integer("isUnsigned") == Some(1)
        && let Operand::Constant(constant) = enumerator.get("value")
        && let Some(value) = constant.as_int()
        && value.width() > 64
    {
        enumerator.set("value", integer(value.resize_unsigned(value.width() - 1)));
    }
}

/// In a generic subrange, a number stands for the expression that yields it.
fn spell_out_bounds(subrange: &mut Node<'_>) {
    let constant = Operand::Integer(Family::Operator.number(b"DW_OP_consts").unwrap_or(0));
    for bound in subrange.operands.iter_mut().filter(|bound| matches!(bound, Operand::Integer(_))) {
        let operands = vec![constant.clone(), bound.clone()];
        *bound = Node { operands, ..Node::new(Kind::Expression, false) }.into();
    }
}

fn merge_older_flags(subprogram: &mut Node<'_>) {
    let mut flags = subprogram.integer("virtuality").unwrap_or(0);
    subprogram.set("virtuality", Operand::Null);
    for (field, flag, default) in OLDER_FLAGS {
        if subprogram.get(field).signed().map_or(default, |value| value != 0) {
            flags |= Family::SubprogramFlag.number(flag.as_bytes()).unwrap_or(0);
        }
        subprogram.set(field, Operand::Null);
    }
    if !subprogram.has("spFlags") {
        subprogram.set("spFlags", Operand::Integer(flags));
    }
}
