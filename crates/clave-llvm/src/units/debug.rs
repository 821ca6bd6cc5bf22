//! The debug information of one unit.
//!
//! A unit holds the nodes that it reaches. A compile unit's lists would lead to nearly all, so each
//! variable is listed only where it is defined, and the other lists only in the first unit. Named
//! structures are [only declared](crate::module::Homes). A source file's checksum is left out,
//! since every edit of that file would change every unit.

use clave_ir::format::Hole;
use clave_ir::limits;

use super::Unit;
use super::unit::Role;
use crate::metadata::dwarf::Family;
use crate::metadata::{Kind, Node, Operand};
use crate::module::{File, Program};

/// The fields of a compile unit that list what no function or variable leads to.
const LISTS: [&str; 4] = ["enums", "retainedTypes", "imports", "macros"];

/// The fields of a composite type that its declaration lacks.
const OF_DEFINITION: [&str; 7] =
    ["file", "line", "baseType", "elements", "vtableHolder", "templateParams", "annotations"];

impl Unit<'_> {
    /// The compile units that it needs though no function leads to them.
    pub(crate) fn compile_units(&self) -> Vec<Hole> {
        let is_needed = |file: &&File<'_>| match self.role {
            Role::Types { file: own, .. } => file.position == own,
            Role::Other => self.variables.iter().any(|variable| variable.0 == file.position),
            Role::First | Role::Whole => true,
        };
        let units = self.units.program.files.iter().filter(is_needed).flat_map(|file| {
            file.tables.compile_units().map(|number| Hole::Node { file: file.position, number })
        });
        units.collect()
    }

    /// Leaves out of a node what the unit does not need.
    pub(crate) fn adapt<'a>(&self, file: File<'a>, number: u32, node: &mut Node<'a>) {
        match node.kind {
            Kind::File => {
                node.set("checksumkind", Operand::Null);
                node.set("checksum", Operand::Null);
            }
            Kind::CompileUnit => self.adapt_compile_unit(file, node),
            Kind::CompositeType if self.only_declares(file.position, number) => {
                for field in OF_DEFINITION {
                    node.set(field, Operand::Null);
                }
                let flags = node.integer("flags").unwrap_or(0);
                let declared = Family::Flag.number(b"DIFlagFwdDecl").unwrap_or(0);
                node.set("flags", Operand::Integer(flags | declared));
            }
            _ => {}
        }
    }

    pub(super) fn only_declares(&self, file: u32, number: u32) -> bool {
        if let Role::Types { file: own, types } = self.role
            && own == file
            && types.binary_search(&number).is_ok()
        {
            return false;
        }
        self.units.homes.get().is_some_and(|homes| homes.declared.contains(&(file, number)))
    }

    fn adapt_compile_unit<'a>(
        &self,
        File { position: file, tables }: File<'a>,
        unit: &mut Node<'a>,
    ) {
        if self.role != Role::First {
            for list in LISTS {
                unit.set(list, Operand::Null);
            }
        }
        if let Role::Types { file: own, types } = self.role
            && own == file
        {
            let types = types.iter().copied().map(Operand::Node).collect();
            unit.set("retainedTypes", Node::tuple(types).into());
        }
        let Some(mut variables) = tables.follow(unit.get("globals")) else { return };
        variables.operands.retain(|variable| match variable.reference() {
            Some(number) if self.units.described.contains(&(file, number)) => {
                self.variables.contains(&(file, number))
            }
            _ => self.role == Role::First,
        });
        unit.set("globals", variables.into());
    }
}

/// The subprogram that a function is, or that a static variable is declared in. A debugger finds
/// such a variable only if the two are compiled together.
pub(super) fn function_of(program: &Program<'_>, index: usize) -> Option<(u32, u32)> {
    let mut number = *program.item(index).descriptions.first()?;
    let file = program.assembly.items[index].file;
    let tables = program.tables(file)?;
    for _ in 0..limits::NESTING {
        if tables.metadata.shape(number)?.kind == Kind::Subprogram {
            return Some((file, number));
        }
        let node = tables.node(number)?;
        number = node.get(if node.has("var") { "var" } else { "scope" }).reference()?;
    }
    None
}
