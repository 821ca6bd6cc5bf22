//! A file's metadata, as [nodes](Node) that are built on demand from its text or its records.

mod composites;
mod content;
pub(crate) mod dwarf;
mod location;
mod node;
pub(crate) mod rules;
mod schema;
pub(crate) mod text;

use clave_ir::{Name, SourceMap, Span};
pub(crate) use composites::{Composite, composites};
pub(crate) use content::UnitVariables;
pub(crate) use location::{LONGEST_CHAIN, Location};
pub(crate) use node::{Node, Operand};
pub(crate) use schema::{Content, Field, Kind};
pub(crate) use text::Checker;
use text::{TextNodes, View};

use crate::parse::Names;
use crate::tables::Remembered;

/// The named metadata that holds the module flags.
pub(crate) const FLAGS: &str = "!llvm.module.flags";
/// The named metadata that lists the compile units.
pub(crate) const COMPILE_UNITS: &str = "!llvm.dbg.cu";

/// What is known of a node without building it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Shape {
    pub kind: Kind,
    pub distinct: bool,
}

/// The numbered nodes of a file that is not text.
pub(crate) trait Records: Send + Sync {
    /// The numbers of all nodes of one kind, in rising order.
    fn numbers_of(&self, kind: Kind) -> Vec<u32>;

    /// Nothing if no node has the number. Numbers may have gaps.
    fn shape(&self, number: u32) -> Option<Shape>;

    /// Builds a node, unless the file is damaged.
    fn node(&self, number: u32) -> Option<Node<'_>>;

    /// The place for the content of a node that exists.
    fn remembered(&self, number: u32) -> &Remembered;
}

/// A definition such as `!llvm.ident = !{!0}`.
#[derive(Clone)]
pub(crate) struct Named {
    /// The name as text spells it, with its sigil.
    pub name: Name,
    pub operands: Vec<Operand<'static>>,
    /// The tuple, in a file that is text.
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Metadata {
    backing: Backing,
    pub named: Vec<Named>,
}

enum Backing {
    Text(TextNodes),
    Records(Box<dyn Records>),
}

impl Default for Backing {
    fn default() -> Self {
        Self::Text(TextNodes::default())
    }
}

impl Metadata {
    pub fn of_text(nodes: TextNodes, named: Vec<Named>) -> Self {
        Self { backing: Backing::Text(nodes), named }
    }

    pub fn of_records(records: Box<dyn Records>, named: Vec<Named>) -> Self {
        Self { backing: Backing::Records(records), named }
    }

    /// The text behind the nodes, for copying it.
    pub fn text(&self) -> Option<&TextNodes> {
        match &self.backing {
            Backing::Text(nodes) => Some(nodes),
            Backing::Records(_) => None,
        }
    }

    #[inline]
    pub fn shape(&self, number: u32) -> Option<Shape> {
        match &self.backing {
            Backing::Text(nodes) => nodes.definition(number).map(text::Definition::shape),
            Backing::Records(records) => records.shape(number),
        }
    }

    /// The numbers of all nodes of one kind, in rising order.
    pub fn numbers_of(&self, kind: Kind) -> Vec<u32> {
        let nodes = match &self.backing {
            Backing::Text(nodes) => nodes.definitions.iter().filter(|node| node.kind == kind),
            Backing::Records(records) => return records.numbers_of(kind),
        };
        let mut numbers: Vec<_> = nodes.map(|node| node.number).collect();
        numbers.sort_unstable();
        numbers
    }

    /// Builds a node. The constants in text need the file's `names`.
    pub fn node(&self, number: u32, names: &dyn Names) -> Option<Node<'_>> {
        match &self.backing {
            Backing::Text(nodes) => nodes.node(number, names),
            Backing::Records(records) => records.node(number),
        }
    }

    /// See [`Records::remembered`].
    #[inline]
    pub fn remembered(&self, number: u32) -> Option<&Remembered> {
        match &self.backing {
            Backing::Text(_) => None,
            Backing::Records(records) => Some(records.remembered(number)),
        }
    }

    /// The fields of a node that is a location.
    #[inline]
    pub fn location(&self, number: u32, names: &dyn Names) -> Option<Location<Operand<'_>>> {
        match self.text().and_then(|nodes| nodes.usual_location(number)) {
            Some(location) => Some(location.map(Operand::Node)),
            None => Location::of(self.node(number, names)?),
        }
    }

    /// The kind of the node that `operand` is or refers to.
    pub fn kind_of(&self, operand: &Operand<'_>) -> Option<Kind> {
        match operand {
            Operand::Node(number) => Some(self.shape(*number)?.kind),
            Operand::Inline(node) => Some(node.kind),
            _ => None,
        }
    }

    /// The operands of all named metadata called `name`.
    pub fn operands_of(&self, name: &str) -> impl Iterator<Item = &Operand<'static>> {
        let named = self.named.iter().filter(move |named| named.name.bytes() == name.as_bytes());
        named.flat_map(|named| &named.operands)
    }

    /// Where the operand of `node` at `index` is written, for a message.
    pub fn operand_span(&self, node: &Node<'_>, index: usize) -> Span {
        let Some(nodes) = self.text() else { return node.span };
        let view = nodes.view(node.span);
        let operand = match node.kind.fields().get(index) {
            Some(field) => view.field(field.name),
            None => view.operands().nth(index),
        };
        operand.map_or(node.span, |operand| operand.span)
    }

    /// Where the kind of `node` is written, for a message.
    pub fn kind_span(&self, node: &Node<'_>) -> Span {
        self.text().map_or(node.span, |nodes| nodes.view(node.span).scanner().next_span())
    }
}

/// The node that an item has written in place, at `span` of its source map.
pub(crate) fn written_node<'a>(
    map: &'a SourceMap,
    span: Span,
    names: &dyn Names,
) -> Option<Node<'a>> {
    match Location::stored(map, span) {
        Some(location) => Some(location.into()),
        None => text::decode::node(View { text: &map.text, span }.scanner(), names),
    }
}

/// Visits the number of each node that the one at `span` of a source map refers to.
#[inline]
pub(crate) fn written_references(map: &SourceMap, span: Span, mut visit: impl FnMut(u32)) {
    if let Some(location) = Location::stored(map, span) {
        visit(location.scope);
        if let Some(call) = location.inlined_at {
            visit(call);
        }
        return;
    }
    for (_, number) in (View { text: &map.text, span }).references() {
        visit(number);
    }
}
