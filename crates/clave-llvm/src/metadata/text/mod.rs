//! Metadata that is text. It is checked and indexed when the file is read, and a node is built only
//! when something asks for it.

pub(crate) mod decode;
mod grammar;
mod usual;
mod view;

use bytes::Bytes;
use clave_ir::{Diagnostic, Span};
pub(crate) use grammar::Checker;
use rustc_hash::{FxHashMap, FxHashSet};
use usual::UsualLocation;
pub(crate) use view::View;

use super::{Kind, Location, Named, Node, Shape};
use crate::parse::Names;
use crate::syntax::{Scanner, redefined, undefined};

/// The definition of a numbered node.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub number: u32,
    /// From the number to the last bracket.
    pub span: Span,
    pub kind: Kind,
    pub distinct: bool,
    /// Whether it is spaced as LLVM prints it and names no symbol or type, so that its text can be
    /// copied.
    pub canonical: bool,
    /// Whether a line feed follows it directly.
    pub ends_line: bool,
}

impl Definition {
    #[inline]
    pub fn shape(&self) -> Shape {
        Shape { kind: self.kind, distinct: self.distinct }
    }
}

/// Canonical nodes on consecutive lines, or one other node.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub span: Span,
    pub is_canonical: bool,
}

#[derive(Default)]
pub(crate) struct TextNodes {
    text: Bytes,
    /// The nodes, in the order of the file.
    pub definitions: Vec<Definition>,
    /// The index of each node whose number is not its index.
    displaced: FxHashMap<u32, u32>,
    /// The text of all nodes.
    pub runs: Vec<Run>,
    /// One more than the largest number.
    pub bound: u64,
}

impl TextNodes {
    /// Indexes `definitions`, and reports repeated numbers.
    pub fn new(
        text: Bytes,
        definitions: Vec<Definition>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut nodes = Self {
            text,
            runs: runs(&definitions),
            bound: definitions.len() as u64,
            definitions,
            displaced: FxHashMap::default(),
        };
        for (index, node) in nodes.definitions.iter().enumerate() {
            if node.number as usize == index {
                continue;
            }
            nodes.bound = nodes.bound.max(u64::from(node.number) + 1);
            let Some(other) = nodes.definition(node.number) else {
                nodes.displaced.insert(node.number, index as u32);
                continue;
            };
            let first = nodes.number_span(node.span.min(other.span));
            let again = nodes.number_span(node.span.max(other.span));
            diagnostics.push(redefined(&nodes.text[again.range()], again, first));
        }
        nodes
    }

    /// Reports the references to no node. All references are below `reference_bound`.
    pub fn report_undefined(
        &self,
        named: &[Named],
        reference_bound: u64,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        if self.displaced.is_empty() && reference_bound <= self.bound {
            return;
        }
        let named = named.iter().map(|named| named.span);
        let spans = named.chain(self.definitions.iter().map(|node| node.span));
        let mut reported = FxHashSet::default();
        for (span, number) in spans.flat_map(|span| self.view(span).references()) {
            if self.definition(number).is_none() && reported.insert(number) {
                diagnostics.push(undefined(&self.text[span.range()], span));
            }
        }
    }

    fn number_span(&self, definition: Span) -> Span {
        self.view(definition).references().next().map_or(definition, |reference| reference.0)
    }

    #[inline]
    pub fn definition(&self, number: u32) -> Option<&Definition> {
        match self.definitions.get(number as usize) {
            Some(node) if node.number == number => Some(node),
            _ => Some(&self.definitions[*self.displaced.get(&number)? as usize]),
        }
    }

    pub fn view(&self, span: Span) -> View<'_> {
        View { text: &self.text, span }
    }

    /// A scanner at what follows the `=` and `distinct` of a node.
    #[inline]
    fn body(&self, definition: &Definition) -> Scanner<'_> {
        let mut scanner = Scanner::within(&self.text, definition.span);
        scanner.eat_node();
        scanner.eat(b'=');
        scanner.eat_word("distinct");
        scanner
    }

    /// The fields of a node that is a location in the usual spelling.
    #[inline]
    pub fn usual_location(&self, number: u32) -> Option<Location> {
        let scanner = self.body(self.definition(number)?);
        Some(UsualLocation::read(&scanner, scanner.at)?.location)
    }

    pub fn node(&self, number: u32, names: &dyn Names) -> Option<Node<'_>> {
        let definition = self.definition(number)?;
        let mut node = decode::node(self.body(definition), names)?;
        node.distinct = definition.distinct;
        Some(node)
    }
}

fn runs(nodes: &[Definition]) -> Vec<Run> {
    let adjoin = |left: &Definition, right: &Definition| {
        left.canonical && right.canonical && left.span.end + 1 == right.span.start && left.ends_line
    };
    let run = |nodes: &[Definition]| Run {
        span: Span { end: nodes[nodes.len() - 1].span.end, ..nodes[0].span },
        is_canonical: nodes[0].canonical,
    };
    nodes.chunk_by(adjoin).map(run).collect()
}
