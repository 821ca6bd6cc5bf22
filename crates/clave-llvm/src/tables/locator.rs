//! Turns the debug locations of an item into positions in the user's source.

use clave_ir::format::{Locator, Position, SourcePath, Subprogram};
use clave_ir::{Name, Op, Reference, SourceMap, limits};
use rustc_hash::FxHashMap;

use super::FileTables;
use crate::metadata::{Kind, LONGEST_CHAIN, Location, Node, Operand, written_node};

pub(super) struct ItemLocator<'a> {
    tables: &'a FileTables,
    map: &'a SourceMap,
    scopes: FxHashMap<u32, Option<Scope>>,
}

/// What a location's scope says.
#[derive(Clone, Copy)]
struct Scope {
    file: SourcePath,
    subprogram: Subprogram,
}

impl<'a> ItemLocator<'a> {
    pub fn new(tables: &'a FileTables, map: &'a SourceMap) -> Self {
        Self { tables, map, scopes: FxHashMap::default() }
    }

    /// The node that is the location of `op`.
    fn written(&self, op: Op) -> Option<Operand<'a>> {
        match self.map.location(&self.map.ops[op])? {
            Reference::Node(number) => Some(Operand::Node(number)),
            Reference::Text(span) => written_node(self.map, span, self.tables).map(Operand::from),
        }
    }

    fn location(&self, operand: Operand<'a>) -> Option<Location<Operand<'a>>> {
        match operand {
            Operand::Node(number) => self.tables.metadata.location(number, self.tables),
            Operand::Inline(node) => Location::of(*node),
            _ => None,
        }
    }

    fn scope(&mut self, operand: &Operand<'a>, depth: usize) -> Option<Scope> {
        if let Some(&known) = operand.reference().and_then(|number| self.scopes.get(&number)) {
            return known;
        }
        let node = self.tables.follow(operand)?;
        let file = self.path(&node);
        let subprogram = match node.kind {
            Kind::Subprogram => Some(Subprogram {
                name: text(&node, "name"),
                linkage_name: text(&node, "linkageName"),
                file,
                line: node.integer("line").unwrap_or(0) as u32,
            }),
            _ if depth < limits::NESTING => {
                self.scope(node.get("scope"), depth + 1).map(|outer| outer.subprogram)
            }
            _ => None,
        };
        let scope = subprogram.map(|subprogram| Scope { file, subprogram });
        self.scopes.extend(operand.reference().map(|number| (number, scope)));
        scope
    }

    fn path(&self, node: &Node<'a>) -> SourcePath {
        let file =
            self.tables.follow(node.get("file")).unwrap_or_else(|| Node::new(Kind::File, false));
        SourcePath { directory: text(&file, "directory"), name: text(&file, "filename") }
    }
}

fn text(node: &Node<'_>, field: &str) -> Name {
    Name::new(node.get(field).string().unwrap_or_default())
}

impl Locator for ItemLocator<'_> {
    fn subprogram(&mut self) -> Option<Subprogram> {
        Some(self.scope(&self.written(Op::from_u32(0))?, 0)?.subprogram)
    }

    fn locate(&mut self, op: Op, chain: &mut Vec<Position>) {
        let mut next = self.written(op);
        for _ in 0..LONGEST_CHAIN {
            let Some(location) = next.and_then(|operand| self.location(operand)) else { return };
            let Some(Scope { file, subprogram }) = self.scope(&location.scope, 0) else { return };
            let call = location.inlined_at.as_ref().map(|call| call.reference().unwrap_or(0));
            let instance = call.map_or(0, |number| number.saturating_add(1).into());
            let column = location.column.into();
            chain.push(Position { file, line: location.line, column, subprogram, instance });
            next = location.inlined_at;
        }
    }
}
