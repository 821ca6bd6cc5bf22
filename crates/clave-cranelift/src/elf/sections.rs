//! Which section each item goes into, and the groups of sections that stay or go together.

use clave_ir::machine::ProgramItem;
use clave_ir::{Attr, Flags, Name, key};
use object::elf::{self, SectionType};
use object::write::{Comdat, SectionId};
use object::{ComdatKind, SectionFlags, SectionKind};
use rustc_hash::FxHashMap;

use super::Writer;
use crate::data::Data;
use crate::item::Hook;

/// The priority of a constructor that states none.
const USUAL_PRIORITY: u32 = 65535;

/// The sections whose type follows from the start of their name.
const TYPES: [(&str, SectionType); 4] = [
    (".init_array", elf::SHT_INIT_ARRAY),
    (".fini_array", elf::SHT_FINI_ARRAY),
    (".preinit_array", elf::SHT_PREINIT_ARRAY),
    (".note", elf::SHT_NOTE),
];

/// What a section holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Code,
    Constant,
    /// Constants with addresses in them.
    Relocated,
    Variable,
    Zeros,
    ThreadLocal,
    ThreadLocalZeros,
    Handlers,
    Frames,
}

impl Class {
    pub fn of_variable(item: &ProgramItem<'_>, data: &Data) -> Self {
        let operator = item.declaration.operator;
        let is_placed = operator.attributes.has(key::SECTION);
        let is_zero = data.bytes.is_empty() && !is_placed;
        if operator.attributes.has(key::THREAD_LOCAL) {
            return if is_zero { Self::ThreadLocalZeros } else { Self::ThreadLocal };
        }
        if operator.flags.contains(Flags::CONSTANT) {
            return if data.relocations.is_empty() { Self::Constant } else { Self::Relocated };
        }
        if is_zero { Self::Zeros } else { Self::Variable }
    }

    fn usual_section(self) -> (&'static str, SectionKind) {
        match self {
            Self::Code => (".text", SectionKind::Text),
            Self::Constant => (".rodata", SectionKind::ReadOnlyData),
            Self::Relocated => (".data.rel.ro", SectionKind::ReadOnlyDataWithRel),
            Self::Variable => (".data", SectionKind::Data),
            Self::Zeros => (".bss", SectionKind::UninitializedData),
            Self::ThreadLocal => (".tdata", SectionKind::Tls),
            Self::ThreadLocalZeros => (".tbss", SectionKind::UninitializedTls),
            Self::Handlers => (".gcc_except_table", SectionKind::ReadOnlyData),
            Self::Frames => (".eh_frame", SectionKind::ReadOnlyData),
        }
    }
}

#[derive(Default)]
pub(super) struct Sections {
    /// By name and group.
    known: FxHashMap<(Vec<u8>, Option<Name>), SectionId>,
    /// The sections of each group, in the order of their creation.
    groups: indexmap::IndexMap<Name, Vec<SectionId>, rustc_hash::FxBuildHasher>,
}

fn text_of(item: Option<&ProgramItem<'_>>, key: Name) -> Option<Name> {
    item?.declaration.operator.attributes.get(key).and_then(Attr::as_name)
}

impl Writer<'_> {
    /// The section for something of this class, which may be an item.
    pub(super) fn section_of(&mut self, class: Class, item: Option<&ProgramItem<'_>>) -> SectionId {
        let is_retained = item.is_some_and(|item| self.retained.contains(&item.symbol));
        let section = match text_of(item, key::SECTION) {
            Some(name) => self.stated_section(name, class, text_of(item, key::COMDAT)),
            None => self.chosen_section(class, item, is_retained),
        };
        if is_retained {
            self.add_flags(section, elf::SHF_GNU_RETAIN);
            self.use_gnu_extensions();
        }
        section
    }

    /// What a section with a stated name holds may be of several classes.
    fn stated_section(&mut self, name: Name, class: Class, group: Option<Name>) -> SectionId {
        let section = self.named_section(name.bytes().to_vec(), class.usual_section().1, group);
        match class {
            Class::Relocated | Class::Variable => self.add_flags(section, elf::SHF_WRITE),
            Class::Code => self.add_flags(section, elf::SHF_EXECINSTR),
            _ => {}
        }
        section
    }

    fn add_flags(&mut self, section: SectionId, flags: elf::SectionFlags) {
        if let SectionFlags::Elf { sh_flags, .. } = self.object.section_flags_mut(section) {
            *sh_flags |= flags;
        }
    }

    /// The section for what states none. A retained item gets its own, so that it keeps no others.
    fn chosen_section(
        &mut self,
        class: Class,
        item: Option<&ProgramItem<'_>>,
        is_retained: bool,
    ) -> SectionId {
        let (usual, kind) = class.usual_section();
        let group = text_of(item, key::COMDAT);
        let is_apart = if class == Class::Code {
            self.options.function_sections
        } else {
            self.options.data_sections
        };
        let mut name = usual.as_bytes().to_vec();
        if let Some(item) = item
            && (is_apart || is_retained || group.is_some())
        {
            name.push(b'.');
            name.extend(item.name.bytes().iter().filter(|&&byte| byte != 0));
        }
        self.named_section(name, kind, group)
    }

    /// The section for a hook, which goes if the group of its `key` does.
    pub(super) fn hook_section(&mut self, hook: &Hook, key: Option<&ProgramItem<'_>>) -> SectionId {
        let mut name = String::from(if hook.runs_before { ".init_array" } else { ".fini_array" });
        if hook.priority != USUAL_PRIORITY {
            name += &format!(".{}", hook.priority);
        }
        let group = text_of(key.filter(|key| key.code.is_some()), key::COMDAT);
        self.named_section(name.into_bytes(), SectionKind::Data, group)
    }

    pub(super) fn named_section(
        &mut self,
        name: Vec<u8>,
        kind: SectionKind,
        group: Option<Name>,
    ) -> SectionId {
        let identity = (name, group);
        if let Some(&known) = self.sections.known.get(&identity) {
            return known;
        }
        let name = &identity.0;
        let section = self.object.add_section(Vec::new(), name.clone(), kind);
        if let SectionFlags::Elf { sh_type, sh_flags } = self.object.section_flags_mut(section) {
            if let Some(row) = TYPES.iter().find(|row| name.starts_with(row.0.as_bytes())) {
                *sh_type = row.1;
            }
            if let Some(group) = group {
                *sh_flags |= elf::SHF_GROUP;
                self.sections.groups.entry(group).or_default().push(section);
            }
        }
        self.sections.known.insert(identity, section);
        section
    }

    pub(super) fn add_groups(&mut self) {
        for (name, sections) in std::mem::take(&mut self.sections.groups) {
            let symbol = self.group_symbol(name, sections[0]);
            self.object.add_comdat(Comdat { kind: ComdatKind::Any, symbol, sections });
        }
    }
}
