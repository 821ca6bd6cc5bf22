//! The debug information of one unit.
//!
//! A unit copies the nodes that it reaches. A compile unit's lists would lead to nearly all, so
//! each variable is listed only where it is defined, and the other lists only in the first unit. A
//! source file's checksum is left out, since every edit of that file would change every unit.

use clave_ir::format::{Assembly, Hole, OutputItem};
use rustc_hash::FxHashSet;

use super::Units;
use crate::metadata::{Kind, View};
use crate::print::Text;
use crate::tables::FileTables;
use crate::write::Writer;
use crate::write::metadata::Excerpt;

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
        for &(file, tables) in
            writer.files.iter().filter(|file| is_first || files.contains(&file.0))
        {
            for number in tables.metadata.operands_of("!llvm.dbg.cu").filter_map(View::reference) {
                writer.spellings.number_new(Hole::Node { file, number });
            }
        }
        Self {
            units,
            is_first,
            variables: variables.flat_map(nodes_of).collect(),
            compile_units: Vec::new(),
        }
    }

    /// Writes the definition of a node.
    pub(super) fn node(&mut self, tables: &FileTables, text: &mut Text, file: u32, number: u32) {
        let Some(node) = tables.metadata.node(number) else { return };
        let write = |text: &mut Text, view| Excerpt { file, tables, view }.write(text);
        if node.kind == Kind::File {
            text.hole(Hole::Node { file, number });
            text.push(" = !DIFile(");
            let fields = tables
                .metadata
                .body(node)
                .fields()
                .filter(|field| !field.0.starts_with(b"checksum"));
            text.list(fields, |text, (name, value)| {
                text.raw(name);
                text.push(": ");
                write(text, value);
            });
            return text.byte(b')');
        }
        if node.kind != Kind::CompileUnit {
            return write(text, tables.metadata.view(node.span));
        }
        self.compile_units.push(Hole::Node { file, number });
        text.hole(Hole::Node { file, number });
        text.push(" = distinct !DICompileUnit(");
        let is_listed = |variable: &View<'_>| {
            let hole = variable.reference().map(|number| Hole::Node { file, number });
            hole.is_some_and(|hole| self.variables.contains(&hole))
                || self.is_first && hole.is_none_or(|hole| !self.units.described.contains(&hole))
        };
        let is_list =
            |name: &[u8]| matches!(name, b"enums" | b"retainedTypes" | b"imports" | b"macros");
        let fields =
            tables.metadata.body(node).fields().filter(|field| self.is_first || !is_list(field.0));
        text.list(fields, |text, (name, value)| {
            text.raw(name);
            text.push(": ");
            if name != b"globals" {
                return write(text, value);
            }
            text.push("!{");
            text.list(tables.metadata.resolve(value).operands().filter(is_listed), write);
            text.byte(b'}');
        });
        text.byte(b')');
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
    let metadata = &FileTables::of(assembly.files[file as usize])?.metadata;
    let mut node = metadata.node(number)?;
    for _ in 0..clave_ir::limits::NESTING {
        if node.kind == Kind::Subprogram {
            return Some(Hole::Node { file, number: node.number });
        }
        let view = metadata.body(node);
        node = metadata.node(view.field("var").or_else(|| view.field("scope"))?.reference()?)?;
    }
    None
}
