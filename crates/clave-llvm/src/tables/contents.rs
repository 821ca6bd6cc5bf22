//! Resolves the metadata that has no identity, so that bodies can hold it by content.

use clave_ir::Attr;
use clave_ir::format::Binding;

use super::{Loader, read_all};
use crate::metadata::{Kind, Node, View};
use crate::parse::{numbered_key, space};

/// Deeper metadata is left opaque.
const DEEPEST: u8 = 64;
/// In place of a height: the node has identity, or is being resolved and so is part of a cycle if
/// it is met again.
const OPAQUE: u8 = u8::MAX;
const UNKNOWN: u8 = 0;

impl Loader<'_> {
    pub(super) fn contents(&mut self) {
        let has_content =
            |node: &Node| matches!(node.kind, Kind::Tuple | Kind::Expression) && !node.distinct;
        let nodes = &self.tables.metadata.nodes;
        let mut heights: Vec<u8> =
            nodes.iter().map(|node| if has_content(node) { UNKNOWN } else { OPAQUE }).collect();
        for index in 0..heights.len() {
            if heights[index] == UNKNOWN {
                self.resolve(index, &mut heights, 0);
            }
        }
        self.loop_hints();
    }

    /// Binds each tuple that starts with itself, as a loop's does, to its operands with content.
    fn loop_hints(&mut self) {
        for node in self.tables.metadata.nodes.iter().filter(|node| node.kind == Kind::Tuple) {
            let span = self.tables.metadata.body(node).span;
            let mut operands = View { text: self.text, span }.operands();
            if operands.next().and_then(View::reference) != Some(node.number) {
                continue;
            }
            let content = |operand: View<'_>| {
                read_all(self.text, operand.span, &self.tables, |parser| parser.content()).ok()?
            };
            let hints: Vec<Attr> = operands.filter_map(content).collect();
            if !hints.is_empty() {
                let key = numbered_key(space::LOOP_HINTS, node.number);
                self.tables.bindings.insert(key, Binding::Attr(Attr::list(&hints)));
            }
        }
    }

    /// Binds the node at `index` to its content, if it has one, and gives its height.
    fn resolve(&mut self, index: usize, heights: &mut [u8], depth: u8) -> Option<u8> {
        if heights[index] != UNKNOWN || depth >= DEEPEST {
            return Some(heights[index]).filter(|height| (1..DEEPEST).contains(height));
        }
        heights[index] = OPAQUE;
        let node = self.tables.metadata.nodes[index];
        let body = View { text: self.text, span: self.tables.metadata.body(&node).span };
        let mut height = 1;
        for (_, number) in body.references() {
            height = height
                .max(self.resolve(self.tables.metadata.index(number)?, heights, depth + 1)? + 1);
        }
        let content =
            read_all(self.text, body.span, &self.tables, |parser| parser.content()).ok()??;
        self.tables.bindings.insert(numbered_key(space::NODE, node.number), Binding::Attr(content));
        self.tables.nodes_by_content.entry(content).or_insert(node.number);
        heights[index] = height;
        Some(height).filter(|&height| height < DEEPEST)
    }
}
