//! Resolves the metadata that has no identity, so that bodies can hold it by content.

use clave_ir::Attr;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::FileTables;
use crate::metadata::{Kind, Node, Operand, Shape};

/// Deeper metadata is left opaque.
const DEEPEST: u8 = 64;

/// What a file's nodes are bound to, by their numbers.
pub(super) struct Resolved {
    /// The content of each node that has one, each after its operands.
    pub contents: Vec<(u32, Attr)>,
    pub loop_hints: Vec<(u32, Attr)>,
}

/// Only text is searched, since records are not read until an item needs them.
pub(super) fn of_all(tables: &FileTables) -> Resolved {
    let nodes = tables.metadata.text().map_or(&[][..], |nodes| &nodes.definitions);
    let mut contents = Contents::new(tables);
    for node in nodes.iter().filter(|node| has_content(node.shape())) {
        contents.numbered(node.number, 0);
    }
    let tuples = nodes.iter().filter(|node| node.kind == Kind::Tuple);
    let loop_hints =
        tuples.filter_map(|node| Some((node.number, contents.loop_hints(node.number)?)));
    Resolved { loop_hints: loop_hints.collect(), contents: contents.found }
}

fn has_content(shape: Shape) -> bool {
    matches!(shape.kind, Kind::Tuple | Kind::Expression) && !shape.distinct
}

/// Where a file that is not text keeps the content of a node, once any item has found it.
pub(crate) type Remembered = std::sync::OnceLock<Content>;

#[derive(Clone, Copy)]
pub(crate) struct Content {
    attr: Attr,
    /// The length of the longest chain of references that starts here.
    height: u8,
}

/// Finds the contents of a file's nodes, and remembers them.
pub(crate) struct Contents<'a> {
    tables: &'a FileTables,
    /// A node that is being resolved has no content, since it is part of a cycle if it is met
    /// again.
    known: FxHashMap<u32, Option<Content>>,
    found: Vec<(u32, Attr)>,
}

impl<'a> Contents<'a> {
    pub fn new(tables: &'a FileTables) -> Self {
        Self { tables, known: FxHashMap::default(), found: Vec::new() }
    }

    /// The content of `operand`, if it has no identity.
    pub fn of(&mut self, operand: &Operand<'_>) -> Option<Attr> {
        match operand {
            Operand::Node(number) => Some(self.numbered(*number, 0)?.attr),
            Operand::Inline(node) => Some(self.node(node, 0)?.attr),
            _ => plain_content(operand),
        }
    }

    /// For a tuple that starts with itself, as a loop's does: its operands that have content, if
    /// there are any.
    pub fn loop_hints(&mut self, number: u32) -> Option<Attr> {
        if let Some(Some(_)) = self.known.get(&number) {
            return None;
        }
        let node = self.tables.node(number).filter(|node| node.kind == Kind::Tuple)?;
        let (first, rest) = node.operands.split_first()?;
        if first.reference() != Some(number) {
            return None;
        }
        let present = rest.iter().filter(|&operand| *operand != Operand::Null);
        let hints: Vec<_> = present.filter_map(|operand| self.of(operand)).collect();
        (!hints.is_empty()).then(|| Attr::list(&hints))
    }

    fn numbered(&mut self, number: u32, depth: u8) -> Option<Content> {
        if !has_content(self.tables.metadata.shape(number)?) {
            return None;
        }
        let remembered = self.tables.metadata.remembered(number);
        if let Some(&content) = remembered.and_then(Remembered::get) {
            return Some(content);
        }
        if let Some(&known) = self.known.get(&number) {
            return known;
        }
        if depth >= DEEPEST {
            return None;
        }
        self.known.insert(number, None);
        let mut content = self.node(&self.tables.node(number)?, depth)?;
        content.height += 1;
        self.found.push((number, content.attr));
        let usable = (content.height < DEEPEST).then_some(content);
        self.known.insert(number, usable);
        if let (Some(remembered), Some(content)) = (remembered, usable) {
            remembered.get_or_init(|| content);
        }
        usable
    }

    fn node(&mut self, node: &Node<'_>, depth: u8) -> Option<Content> {
        if node.kind == Kind::Expression {
            return Some(Content { attr: node.expression_content(), height: 0 });
        }
        if node.kind != Kind::Tuple {
            return None;
        }
        // Most tuples of debug information end here, before any of their strings is interned.
        let mut inner = SmallVec::<[Content; 8]>::new();
        for operand in &node.operands {
            match operand {
                Operand::Node(number) => inner.push(self.numbered(*number, depth + 1)?),
                Operand::Inline(node) => inner.push(self.node(node, depth)?),
                _ => {}
            }
        }
        let height = inner.iter().map(|content| content.height).max().unwrap_or(0);
        let mut inner = inner.into_iter();
        let mut items = SmallVec::<[Attr; 8]>::new();
        for operand in &node.operands {
            items.push(match plain_content(operand) {
                Some(content) => content,
                None => inner.next()?.attr,
            });
        }
        Some(Content { attr: Attr::list(&items), height })
    }
}

/// The content of an operand that is no node.
fn plain_content(operand: &Operand<'_>) -> Option<Attr> {
    match operand {
        Operand::Null => Some(Attr::UNIT),
        Operand::String(string) => Some(Attr::string(string)),
        Operand::Constant(constant) => Some(Attr::from(&**constant)),
        _ => None,
    }
}
