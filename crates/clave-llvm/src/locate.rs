//! Finds the parts of a body in its text again, for diagnostics.

use clave_ir::{
    Block, Body, ConstantKind, Definition, LocalName, Op, Place, SourceMap, Span, Traits, Value,
};
use cranelift_entity::EntityRef;

use crate::print::constant_text;
use crate::syntax::Scanner;
use crate::syntax::spelling::canonical;

pub(crate) fn locate(text: &[u8], body: &Body, map: &SourceMap, place: Place) -> Span {
    let finder = Finder { text, body, map };
    match place {
        Place::Text(span) => span,
        Place::Op(op) => finder.op(op),
        Place::Operand(op, value) => {
            finder.mention(map.ops[op].span, value).unwrap_or_else(|| finder.op(op))
        }
        Place::Incoming(terminator, argument, value) => match map.arguments.get(&argument) {
            Some(site) => finder.entry(site.span, terminator, value).unwrap_or(site.span),
            None => finder.op(terminator),
        },
        Place::Value(value) => finder.definition(value),
        Place::Block(block) => finder.block(block),
        Place::Symbol(_) => finder.op(body.root()),
    }
}

struct Finder<'a> {
    text: &'a [u8],
    body: &'a Body,
    map: &'a SourceMap,
}

impl Finder<'_> {
    fn tokens(&self, span: Span) -> impl Iterator<Item = (Span, &[u8])> {
        Scanner::within(self.text, span).tokens()
    }

    /// An instruction's text, or the name of the item.
    fn op(&self, op: Op) -> Span {
        let span = self.map.ops[op].span;
        if op != self.body.root() {
            return span;
        }
        self.tokens(span).find(|token| token.1.starts_with(b"@")).map_or(span, |name| name.0)
    }

    fn is_called(&self, token: &[u8], name: LocalName) -> bool {
        self.map.spell(name).is_some_and(|name| String::from_utf8_lossy(&canonical(token)) == name)
    }

    fn names(&self, token: &[u8], name: LocalName) -> bool {
        token.strip_prefix(b"%").is_some_and(|token| self.is_called(token, name))
    }

    /// Where `value` is used in the instruction at `span`.
    fn mention(&self, span: Span, value: Value) -> Option<Span> {
        let defines = self.tokens(span).nth(1).is_some_and(|token| token.1 == b"=");
        let constant = self.body.as_constant(value);
        let spelled = constant.map(constant_text);
        let is_value = |token: &[u8]| match (constant.map(|constant| &constant.kind), &spelled) {
            (Some(ConstantKind::Symbol(symbol)), _) => {
                token.strip_prefix(b"@").is_some_and(|name| {
                    name.strip_prefix(b"\"").unwrap_or(name).starts_with(symbol.stem().bytes())
                })
            }
            (_, Some(spelled)) => token == spelled.as_bytes(),
            _ => self.names(token, self.map.values[value]),
        };
        self.tokens(span).skip(defines.into()).find(|token| is_value(token.1)).map(|token| token.0)
    }

    /// The `value` in the entry for the block of `terminator`, in the phi at `span`.
    fn entry(&self, span: Span, terminator: Op, value: Value) -> Option<Span> {
        let source = self.map.blocks[self.body.block_of(terminator)?];
        let tokens: Vec<_> = self.tokens(span).collect();
        let entry =
            tokens.windows(4).find(|window| window[3].1 == b"]" && self.names(window[2].1, source));
        entry.map(|window| window[0].0).or_else(|| self.mention(span, value))
    }

    fn definition(&self, value: Value) -> Span {
        let root = self.body.root();
        let (span, whole) = match (self.body.definition(value), self.map.arguments.get(&value)) {
            (_, Some(site)) => (site.span, site.span),
            (Definition::Result(op), _) => (self.map.ops[op].span, self.op(op)),
            _ => (self.map.ops[root].span, self.op(root)),
        };
        self.tokens(span)
            .find(|token| self.names(token.1, self.map.values[value]))
            .map_or(whole, |token| token.0)
    }

    /// A block's label, or its first token if it has none. It follows the terminator before it, or
    /// the first brace.
    fn block(&self, block: Block) -> Span {
        let first = self.body.first_op(block).map_or(0, EntityRef::index);
        let earlier =
            (0..first).rev().map(Op::new).find(|&op| self.body.opcode(op).is(Traits::TERMINATOR));
        let mut scanner = Scanner::new(
            self.text,
            self.map.ops[earlier.unwrap_or(self.body.root())].span.end as usize,
        );
        scanner.eat(b'{');
        scanner.next_span()
    }
}
