//! The debug information of one unit.
//!
//! A unit copies the nodes that it reaches. A compile unit's lists would lead to nearly all, so
//! each variable is listed only where it is defined, and the other lists only in the first unit. A
//! source file's checksum is left out, since every edit of that file would change every unit.

use clave_ir::format::{Assembly, Hole, OutputItem};
use rustc_hash::FxHashSet;

use super::Units;
use crate::metadata::{COMPILE_UNITS, Kind, Node, Operand};
use crate::module::File;
use crate::print::Text;
use crate::tables::FileTables;
use crate::write::Writer;

pub(super) struct Closure<'a> {
    units: &'a Units<'a>,
    is_first: bool,
    /// The descriptions of the unit's own variables.
    variables: FxHashSet<Hole>,
    compile_units: Vec<Hole>,
}

impl<'a> Closure<'a> {
    pub(super) fn new(units: &'a Units<'a>, writer: &mut Writer<'_>, is_first: bool) -> Self {
        let variables = writer.assembly.items.iter().filter(|item| !item.declaration.is_function());
        let files: FxHashSet<_> = variables.clone().map(|item| item.file).collect();
        // A function leads to its compile unit, and a variable may not.
        for file in writer.files.iter().filter(|file| is_first || files.contains(&file.position)) {
            for number in
                file.tables.metadata.operands_of(COMPILE_UNITS).filter_map(Operand::reference)
            {
                writer.spellings.number_new(Hole::Node { file: file.position, number });
            }
        }
        Self {
            units,
            is_first,
            variables: variables.flat_map(nodes_of).collect(),
            compile_units: Vec::new(),
        }
    }

    /// Leaves out of a node what the unit does not need.
    pub(super) fn adapt(
        &mut self,
        File { position: file, tables }: File<'_>,
        number: u32,
        node: &mut Node<'_>,
    ) {
        if node.kind == Kind::File {
            node.set("checksumkind", Operand::Null);
            node.set("checksum", Operand::Null);
        }
        if node.kind != Kind::CompileUnit {
            return;
        }
        self.compile_units.push(Hole::Node { file, number });
        if !self.is_first {
            for list in ["enums", "retainedTypes", "imports", "macros"] {
                node.set(list, Operand::Null);
            }
        }
        let Some(mut variables) = tables.follow(node.get("globals")) else { return };
        variables.operands.retain(|variable| {
            let hole = variable.reference().map(|number| Hole::Node { file, number });
            hole.is_some_and(|hole| self.variables.contains(&hole))
                || self.is_first && hole.is_none_or(|hole| !self.units.described.contains(&hole))
        });
        node.set("globals", variables.into_owned().into());
    }

    pub(super) fn list_compile_units(&self, writer: &mut Writer<'_>) {
        if !self.compile_units.is_empty() {
            let mut text = Text::default();
            text.push("!llvm.dbg.cu = !{");
            text.list(self.compile_units.iter().copied(), Text::hole);
            text.push("}\n");
            writer.emit(&text);
        }
    }
}

/// The numbered nodes that `item` mentions.
pub(super) fn nodes_of<'a>(item: &OutputItem<'a>) -> impl Iterator<Item = Hole> + use<'a> {
    item.printed.holes.iter().map(|hole| hole.1).filter(|hole| matches!(hole, Hole::Node { .. }))
}

/// The subprogram that a function is, or that a static variable is declared in. A debugger finds
/// such a variable only if the two are compiled together.
pub(super) fn function_of(assembly: &Assembly<'_>, item: &OutputItem<'_>) -> Option<Hole> {
    let is_attached =
        |hole: &&(u32, Hole)| item.printed.text[..hole.0 as usize].ends_with(b"!dbg ");
    let Hole::Node { file, number } = item.printed.holes.iter().find(is_attached)?.1 else {
        return None;
    };
    let tables = FileTables::of(assembly.files[file as usize])?;
    let mut number = number;
    for _ in 0..clave_ir::limits::NESTING {
        if tables.metadata.shape(number)?.kind == Kind::Subprogram {
            return Some(Hole::Node { file, number });
        }
        let node = tables.node(number)?;
        number = node.get(if node.has("var") { "var" } else { "scope" }).reference()?;
    }
    None
}
