//! Finds a part of a body in the text that it was read from.

use clave_ir::{Block, Body, Definition, LocalName, Op, Place, SourceMap, Span, Value};

use crate::scanner::Scanner;

pub(crate) fn locate(text: &[u8], body: &Body, map: &SourceMap, place: Place) -> Span {
    let locator = Locator { text, body, map };
    match place {
        Place::Text(span) => span,
        Place::Op(op) => map.ops[op].span,
        Place::Operand(op, value) | Place::Incoming(op, _, value) => {
            let mut uses = locator.occurrences(map.ops[op].span, b'%', map.values[value]);
            let is_own = body.defining_op(value) == Some(op);
            uses.nth(is_own.into()).unwrap_or(map.ops[op].span)
        }
        Place::Value(value) => locator.definition(value),
        Place::Block(block) => locator.before_block(block, b'^', map.blocks[block]),
        Place::Symbol(_) => map.ops[body.root()].span,
    }
}

/// Each token in `span` that is `name` after `sigil`.
pub(crate) fn find_name(
    text: &[u8],
    span: Span,
    sigil: u8,
    name: impl AsRef<[u8]>,
) -> impl Iterator<Item = Span> {
    let end = text.len().min(span.end as usize);
    let mut scanner = Scanner::new(&text[..end], end.min(span.start as usize));
    std::iter::from_fn(move || {
        while !scanner.at_end() {
            let start = scanner.position();
            if scanner.advance(scanner.token_length()).split_first()
                == Some((&sigil, name.as_ref()))
            {
                return Some(scanner.span_from(start));
            }
        }
        None
    })
}

struct Locator<'a> {
    text: &'a [u8],
    body: &'a Body,
    map: &'a SourceMap,
}

impl Locator<'_> {
    fn occurrences(&self, span: Span, sigil: u8, name: LocalName) -> impl Iterator<Item = Span> {
        let mut name = self.map.spell(name).unwrap_or_default();
        name.truncate(name.find('#').unwrap_or(name.len()));
        find_name(self.text, span, sigil, name)
    }

    fn definition(&self, value: Value) -> Span {
        let name = self.map.values[value];
        match self.body.definition(value) {
            Definition::Result(op) => {
                self.occurrences(self.span(op), b'%', name).next().unwrap_or(self.span(op))
            }
            Definition::Argument(block, _) => self.before_block(block, b'%', name),
            Definition::Constant(_) | Definition::Removed => self.span(self.body.root()),
        }
    }

    /// The last mention of a name before the first operation of `block`, which is where the block
    /// defines it.
    fn before_block(&self, block: Block, sigil: u8, name: LocalName) -> Span {
        let owner = self.span(
            self.body
                .region_of(block)
                .map_or(self.body.root(), |region| self.body.region_parent(region)),
        );
        let later = std::iter::successors(Some(block), |&block| self.body.next_block(block));
        let first = later
            .filter_map(|block| self.body.first_op(block))
            .map(|op| self.span(op).start)
            .next();
        let end = first.filter(|&start| start > owner.start).unwrap_or(self.text.len() as u32);
        self.occurrences(Span { start: owner.start, end }, sigil, name).last().unwrap_or(owner)
    }

    fn span(&self, op: Op) -> Span {
        self.map.ops[op].span
    }
}
