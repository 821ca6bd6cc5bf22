//! Gives a back end the positions of a function that has debug information.

use clave_ir::format::{Locator, Position, SourcePath, Subprogram};
use clave_ir::lower::DebugRequest;
use clave_ir::node::{Opened, subprogram_of};
use clave_ir::{Attr, Name, Op, SourceMap, name};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::locations::debug_locations;
use crate::file::FileTables;

pub(crate) struct ItemLocator {
    locations: SecondaryMap<Op, Option<Attr>>,
    /// A number for each call that the front end has inlined.
    instances: FxHashMap<Attr, u64>,
}

impl ItemLocator {
    pub fn new(map: &SourceMap, tables: &FileTables) -> Self {
        let request = DebugRequest { name: name!(""), map, positions: None };
        Self { locations: debug_locations(&request, tables), instances: FxHashMap::default() }
    }
}

impl Locator for ItemLocator {
    fn subprogram(&mut self) -> Option<Subprogram> {
        self.locations[Op::from_u32(0)].map(subprogram)
    }

    fn locate(&mut self, op: Op, chain: &mut Vec<Position>) {
        let mut next = self.locations[op];
        while let Some(location) = next.map(Opened::new)
            && let Some(scope) = location.field(name!("scope"))
            && let Some(function) = subprogram_of(scope)
        {
            next = location.field(name!("inlinedAt"));
            let unused = self.instances.len() as u64 + 1;
            chain.push(Position {
                file: path(Opened::new(scope)),
                line: number(location, name!("line")),
                column: number(location, name!("column")),
                subprogram: subprogram(function),
                instance: next.map_or(0, |call| *self.instances.entry(call).or_insert(unused)),
            });
        }
    }
}

fn subprogram(node: Attr) -> Subprogram {
    let node = Opened::new(node);
    Subprogram {
        name: text(node, name!("name")),
        linkage_name: text(node, name!("linkageName")),
        file: path(node),
        line: number(node, name!("line")),
    }
}

fn path(scope: Opened) -> SourcePath {
    let file = Opened::new(scope.field(name!("file")).unwrap_or(Attr::UNIT));
    SourcePath { directory: text(file, name!("directory")), name: text(file, name!("filename")) }
}

fn text(node: Opened, field: Name) -> Name {
    node.field(field).and_then(Attr::as_name).unwrap_or(name!(""))
}

fn number(node: Opened, field: Name) -> u32 {
    node.field(field).and_then(Attr::as_int).unwrap_or(0) as u32
}
