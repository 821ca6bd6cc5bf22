//! A file's metadata. It stays text: the nodes are checked and indexed, and looked into only on
//! demand.

pub(crate) mod dwarf;
mod grammar;
mod location;
pub(crate) mod rules;
mod schema;
mod view;

use bytes::Bytes;
use clave_ir::{Diagnostic, Span};
pub(crate) use grammar::Checker;
pub(crate) use location::UsualLocation;
use rustc_hash::FxHashMap;
pub(crate) use schema::Kind;
pub(crate) use view::View;

use crate::syntax::{Scanner, redefined, undefined};

/// The definition of a numbered node.
#[derive(Clone, Copy)]
pub(crate) struct Node {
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

/// A definition such as `!llvm.ident = !{!0}`.
#[derive(Clone, Copy)]
pub(crate) struct Named {
    /// The name with its sigil.
    pub name: Span,
    /// The tuple.
    pub operands: Span,
}

#[derive(Default)]
pub(crate) struct Metadata {
    pub text: Bytes,
    /// The nodes, in the order of the file.
    pub nodes: Vec<Node>,
    pub named: Vec<Named>,
    /// The index of each node whose number is not its index.
    displaced: FxHashMap<u32, u32>,
    /// The text of all nodes, and whether it is canonical. Canonical nodes on consecutive lines are
    /// one run.
    pub runs: Vec<(Span, bool)>,
    /// One more than the largest number.
    pub bound: u64,
}

impl Metadata {
    /// Indexes `nodes`, whose references are all below `reference_bound`, and reports repeated and
    /// missing numbers.
    pub fn new(
        text: Bytes,
        nodes: Vec<Node>,
        named: Vec<Named>,
        reference_bound: u64,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut metadata = Self {
            runs: runs(&nodes),
            text,
            bound: nodes.len() as u64,
            nodes,
            named,
            displaced: FxHashMap::default(),
        };
        for (index, node) in
            metadata.nodes.iter().enumerate().filter(|(index, node)| node.number as usize != *index)
        {
            metadata.bound = metadata.bound.max(u64::from(node.number) + 1);
            match metadata.node(node.number) {
                Some(other) => {
                    let [first, again] =
                        if other.span < node.span { [other, node] } else { [node, other] };
                    let [first, again] = [first, again].map(|node| metadata.number_span(node));
                    diagnostics.push(redefined(&metadata.text[again.range()], again, first));
                }
                None => drop(metadata.displaced.insert(node.number, index as u32)),
            }
        }
        if diagnostics.is_empty()
            && (!metadata.displaced.is_empty() || reference_bound > metadata.bound)
        {
            metadata.report_undefined(diagnostics);
        }
        metadata
    }

    fn report_undefined(&self, diagnostics: &mut Vec<Diagnostic>) {
        let spans = self
            .named
            .iter()
            .map(|named| named.operands)
            .chain(self.nodes.iter().map(|node| node.span));
        let mut reported = rustc_hash::FxHashSet::default();
        for (span, number) in spans.flat_map(|span| self.view(span).references()) {
            if self.index(number).is_none() && reported.insert(number) {
                diagnostics.push(undefined(&self.text[span.range()], span));
            }
        }
    }

    fn number_span(&self, node: &Node) -> Span {
        self.view(node.span).references().next().map_or(node.span, |reference| reference.0)
    }

    #[inline]
    pub fn index(&self, number: u32) -> Option<usize> {
        match self.nodes.get(number as usize) {
            Some(node) if node.number == number => Some(number as usize),
            _ => self.displaced.get(&number).map(|&index| index as usize),
        }
    }

    #[inline]
    pub fn node(&self, number: u32) -> Option<&Node> {
        self.index(number).map(|index| &self.nodes[index])
    }

    pub fn view(&self, span: Span) -> View<'_> {
        View { text: &self.text, span }
    }

    /// What follows the `=` and `distinct` of `node`.
    pub fn body(&self, node: &Node) -> View<'_> {
        let mut scanner = Scanner::within(&self.text, node.span);
        scanner.eat_node();
        scanner.eat(b'=');
        scanner.eat_word("distinct");
        self.view(Span::new(scanner.at, node.span.end as usize))
    }

    /// The node that `view` refers to, or else `view` itself.
    pub fn resolve<'a>(&'a self, view: View<'a>) -> View<'a> {
        view.reference().and_then(|number| self.node(number)).map_or(view, |node| self.body(node))
    }

    /// The operands of all named metadata called `name`.
    pub fn operands_of(&self, name: &str) -> impl Iterator<Item = View<'_>> {
        let named = self
            .named
            .iter()
            .filter(move |named| &self.text[named.name.range()] == name.as_bytes());
        named.flat_map(|named| self.view(named.operands).operands())
    }
}

fn runs(nodes: &[Node]) -> Vec<(Span, bool)> {
    let adjoin = |left: &Node, right: &Node| {
        left.canonical && right.canonical && left.span.end + 1 == right.span.start && left.ends_line
    };
    let run = |nodes: &[Node]| {
        (Span { end: nodes[nodes.len() - 1].span.end, ..nodes[0].span }, nodes[0].canonical)
    };
    nodes.chunk_by(adjoin).map(run).collect()
}
