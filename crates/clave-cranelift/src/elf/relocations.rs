//! ELF's relocations, for those of compiled items and for those of `gimli`'s tables.

use clave_ir::Symbol;
use gimli::LittleEndian;
use gimli::write::{EndianVec, RelocateWriter, RelocationTarget};
use object::RelocationFlags;
use object::elf::{self, RelocationType};
use object::write::{self, SymbolId};

use super::{Location, Writer};
use crate::Machine;
use crate::code::{Relocation, RelocationKind};

/// The bytes of a section that `gimli` writes, with their relocations.
#[derive(Clone)]
pub(super) struct Relocatable {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<gimli::write::Relocation>,
}

impl Default for Relocatable {
    fn default() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl Relocatable {
    pub(super) fn bytes(&self) -> &[u8] {
        self.bytes.slice()
    }
}

impl RelocateWriter for Relocatable {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: gimli::write::Relocation) {
        self.relocations.push(relocation);
    }
}

fn elf_type(kind: RelocationKind, machine: Machine) -> RelocationType {
    use RelocationKind::*;
    let either = |x86, arm| if machine == Machine::X86_64 { x86 } else { arm };
    match kind {
        Absolute => either(elf::R_X86_64_64, elf::R_AARCH64_ABS64),
        Relative32 | Indirect32 => either(elf::R_X86_64_PC32, elf::R_AARCH64_PREL32),
        Relative64 => either(elf::R_X86_64_PC64, elf::R_AARCH64_PREL64),
        Call => either(elf::R_X86_64_PLT32, elf::R_AARCH64_CALL26),
        // This kind lets the linker turn the load into a `lea`.
        TableLoad => elf::R_X86_64_REX_GOTPCRELX,
        TablePage => elf::R_AARCH64_ADR_GOT_PAGE,
        TableOffset => elf::R_AARCH64_LD64_GOT_LO12_NC,
        ThreadLocal => elf::R_X86_64_TLSGD,
        DescriptorPage => elf::R_AARCH64_TLSDESC_ADR_PAGE21,
        DescriptorLoad => elf::R_AARCH64_TLSDESC_LD64_LO12,
        DescriptorOffset => elf::R_AARCH64_TLSDESC_ADD_LO12,
        DescriptorCall => elf::R_AARCH64_TLSDESC_CALL,
    }
}

impl Writer<'_> {
    /// Adds the relocations of what has been put at `start`.
    pub(super) fn relocate(
        &mut self,
        start: Location,
        relocations: &[Relocation],
        symbols: &[Symbol],
    ) {
        for relocation in relocations {
            let target = symbols[relocation.symbol as usize];
            let at = Location { offset: start.offset + relocation.offset, ..start };
            let kind = elf_type(relocation.kind, self.machine);
            if relocation.kind == RelocationKind::Indirect32 {
                let pointer = self.pointer_to(target);
                let base = self.object.section_symbol(pointer.section);
                self.add_relocation(at, kind, base, pointer.offset as i64);
            } else {
                let symbol = self.reference(target);
                self.add_relocation(at, kind, symbol, relocation.addend);
            }
        }
    }

    /// Adds the relocations of a table that has been put at `start`. `locate` finds their targets.
    pub(super) fn relocate_table(
        &mut self,
        start: Location,
        table: &Relocatable,
        locate: impl Fn(RelocationTarget) -> Location,
    ) {
        for relocation in &table.relocations {
            let kind = match (relocation.eh_pe, relocation.size, self.machine) {
                (Some(_), ..) => elf_type(RelocationKind::Relative32, self.machine),
                (None, 4, Machine::X86_64) => elf::R_X86_64_32,
                (None, 4, Machine::Aarch64) => elf::R_AARCH64_ABS32,
                _ => elf_type(RelocationKind::Absolute, self.machine),
            };
            let target = locate(relocation.target);
            let base = self.object.section_symbol(target.section);
            let at = Location { offset: start.offset + relocation.offset as u64, ..start };
            self.add_relocation(at, kind, base, target.offset as i64 + relocation.addend);
        }
    }

    fn add_relocation(
        &mut self,
        at: Location,
        r_type: RelocationType,
        symbol: SymbolId,
        addend: i64,
    ) {
        let flags = RelocationFlags::Elf { r_type };
        let relocation = write::Relocation { offset: at.offset, symbol, addend, flags };
        self.object.add_relocation(at.section, relocation).expect("ELF takes any of its own types");
    }
}
