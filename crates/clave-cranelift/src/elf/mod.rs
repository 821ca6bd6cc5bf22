//! Writes a compiled program as one ELF object.

mod debug;
mod debug_unit;
mod relocations;
mod rust_path;
mod sections;
mod symbols;

use clave_ir::machine::{Program, ProgramItem};
use clave_ir::{Diagnostic, Linkage, Symbol};
use gimli::write::{Address, RelocationTarget};
use object::write::{Object, SectionId, SymbolId, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, FileFlags, SectionKind, elf};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::debug::DebugUnits;
use self::debug_unit::Described;
use self::relocations::Relocatable;
use self::sections::{Class, Sections};
pub(crate) use self::symbols::plain_name;
use crate::Machine;
use crate::appending::Joined;
use crate::code::{Relocation, RelocationKind};
use crate::data::Data;
use crate::frames::{Frames, HandlerAddresses};
use crate::function::Function;
use crate::item::{Compiled, Hook};

/// The choices about an object's form.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct ObjectOptions<'a> {
    /// The symbols whose uses the linker may lead elsewhere, although the object defines them.
    pub replaceable: &'a [Vec<u8>],
    /// Whether each function gets a section of its own.
    pub function_sections: bool,
    /// Whether each variable gets a section of its own.
    pub data_sections: bool,
}

/// The position-independent object with the items of `program` that have code.
pub fn write_object(
    program: &Program<'_>,
    options: ObjectOptions<'_>,
    debug_units: &DebugUnits,
) -> Result<Vec<u8>, Diagnostic> {
    let failure = |message: String| Diagnostic::error("clave::unsupported", message);
    let Some(machine) = Machine::of(program.target) else {
        return Err(failure(format!("Cranelift makes no code for `{}`", program.target)));
    };
    let architecture = match machine {
        Machine::X86_64 => Architecture::X86_64,
        Machine::Aarch64 => Architecture::Aarch64,
    };
    let joined = Joined::new(program);
    let items = joined.items(program);
    let mut writer = Writer {
        machine,
        options,
        object: Object::new(BinaryFormat::Elf, architecture, Endianness::Little),
        items: items.iter().map(|item| (item.symbol, item)).collect(),
        retained: items.iter().flat_map(retained_by).copied().collect(),
        symbols: FxHashMap::default(),
        sections: Sections::default(),
        stand_ins: FxHashMap::default(),
        pointers: FxHashMap::default(),
        frames: Frames::new(machine, gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4),
        bases: Vec::new(),
        base_numbers: FxHashMap::default(),
    };
    writer.write(&items, debug_units).map_err(failure)
}

fn retained_by<'a>(item: &ProgramItem<'a>) -> &'a [Symbol] {
    if let Compiled::Retained(symbols) = Compiled::of(item) { symbols } else { &[] }
}

/// A place in a section.
#[derive(Clone, Copy)]
struct Location {
    section: SectionId,
    offset: u64,
}

struct Writer<'a> {
    machine: Machine,
    options: ObjectOptions<'a>,
    object: Object<'a>,
    items: FxHashMap<Symbol, &'a ProgramItem<'a>>,
    /// The members of `llvm.used`.
    retained: FxHashSet<Symbol>,
    symbols: FxHashMap<Symbol, SymbolId>,
    sections: Sections,
    /// The second, undefined entries of the replaceable symbols.
    stand_ins: FxHashMap<Symbol, SymbolId>,
    /// The words that hold the addresses which exception tables refer to.
    pointers: FxHashMap<Symbol, Location>,
    frames: Frames,
    /// The sections that `gimli` knows by number.
    bases: Vec<SectionId>,
    base_numbers: FxHashMap<SectionId, usize>,
}

impl<'a> Writer<'a> {
    fn write(
        &mut self,
        items: &'a [ProgramItem<'a>],
        debug_units: &DebugUnits,
    ) -> Result<Vec<u8>, String> {
        let mut with_lines = Vec::new();
        for item in items {
            match Compiled::of(item) {
                Compiled::Function(function) => {
                    let location = self.function(item, function);
                    if let Some(lines) = item.lines {
                        let described = Described { code: &function.code, lines };
                        with_lines.push(debug::Placed { symbol: item.symbol, described, location });
                    }
                }
                Compiled::Variable(data) => self.variable(item, data),
                Compiled::Hooks(hooks) => self.hooks(hooks),
                Compiled::Indirect(_) => self.use_gnu_extensions(),
                Compiled::Alias { .. } | Compiled::Retained(_) | Compiled::Nothing => {}
            }
        }
        for item in items {
            if let Compiled::Alias { .. } | Compiled::Indirect(_) = Compiled::of(item) {
                self.alias(item)?;
            }
        }
        self.add_groups();
        self.add_frames();
        if !with_lines.is_empty() {
            self.add_debug_sections(&with_lines, debug_units)
                .map_err(|error| format!("DWARF cannot hold this program: {error}"))?;
        }
        // Without it, the linker would make the stack executable.
        self.object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), SectionKind::Other);
        self.object.write().map_err(|error| format!("an object cannot hold this program: {error}"))
    }

    /// Without this mark, GNU's tools know neither retained sections nor indirect functions.
    fn use_gnu_extensions(&mut self) {
        self.object.flags = FileFlags::Elf {
            os_abi: elf::ELFOSABI_GNU,
            abi_version: 0,
            e_flags: elf::FileFlags(0),
        };
    }

    fn function(&mut self, item: &ProgramItem<'_>, function: &Function) -> Location {
        let code = &function.code;
        let stated = item.declaration.operator.align.map_or(1, |align| align.bytes());
        let section = self.section_of(Class::Code, Some(item));
        let location = self.append(section, &code.bytes, stated.max(code.align.into()));
        self.define(item, location, code.bytes.len() as u64);
        self.relocate(location, &code.relocations, &function.symbols);

        let mut addresses = None;
        if let Some(handlers) = &code.handlers {
            let section = self.section_of(Class::Handlers, None);
            let table = self.append(section, &handlers.table, 4);
            self.relocate(table, &handlers.relocations, &function.symbols);
            let personality = self.pointer_to(function.symbols[handlers.personality as usize]);
            addresses = Some(HandlerAddresses {
                personality: self.address(personality),
                table: self.address(table),
            });
        }
        let address = self.address(location);
        self.frames.add(code, address, addresses);
        location
    }

    fn add_frames(&mut self) {
        let table = self.frames.write(Relocatable::default());
        let section = self.section_of(Class::Frames, None);
        let start = self.append(section, table.bytes(), 8);
        let bases = std::mem::take(&mut self.bases);
        self.relocate_table(start, &table, |target| match target {
            RelocationTarget::Symbol(number) => Location { section: bases[number], offset: 0 },
            RelocationTarget::Section(_) => start,
        });
    }

    fn variable(&mut self, item: &ProgramItem<'_>, data: &Data) {
        // Two variables never share an address, unless a section is read as one array.
        let has_section = item.declaration.operator.attributes.has(clave_ir::key::SECTION);
        let size = if has_section { data.size } else { data.size.max(1) };
        if item.declaration.linkage() == Linkage::Common {
            let id = self.symbol(item.symbol);
            let symbol = self.object.symbol_mut(id);
            symbol.section = SymbolSection::Common;
            symbol.value = data.align;
            symbol.size = size;
            return;
        }
        let section = self.section_of(Class::of_variable(item, data), Some(item));
        let location = if self.object.section(section).is_bss() {
            Location { section, offset: self.object.append_section_bss(section, size, data.align) }
        } else {
            let location = self.append(section, &data.bytes, data.align);
            self.append(section, &vec![0; size as usize - data.bytes.len()], 1);
            location
        };
        self.define(item, location, data.size);
        self.relocate(location, &data.relocations, &data.symbols);
    }

    fn hooks(&mut self, hooks: &[Hook]) {
        for hook in hooks {
            let key = hook.key.and_then(|key| self.items.get(&key).copied());
            let section = self.hook_section(hook, key);
            self.append_pointer(section, hook.function);
        }
    }

    fn append(&mut self, section: SectionId, bytes: &[u8], align: u64) -> Location {
        Location { section, offset: self.object.append_section_data(section, bytes, align) }
    }

    fn append_pointer(&mut self, section: SectionId, symbol: Symbol) -> Location {
        let location = self.append(section, &[0; 8], 8);
        let pointer =
            Relocation { offset: 0, kind: RelocationKind::Absolute, symbol: 0, addend: 0 };
        self.relocate(location, &[pointer], &[symbol]);
        location
    }

    /// The word that holds the address of `symbol`.
    fn pointer_to(&mut self, symbol: Symbol) -> Location {
        if let Some(&known) = self.pointers.get(&symbol) {
            return known;
        }
        let section = self.section_of(Class::Relocated, None);
        let location = self.append_pointer(section, symbol);
        self.pointers.insert(symbol, location);
        location
    }

    /// `location` as `gimli` takes it.
    fn address(&mut self, location: Location) -> Address {
        let symbol = *self.base_numbers.entry(location.section).or_insert(self.bases.len());
        if symbol == self.bases.len() {
            self.bases.push(location.section);
        }
        Address::Symbol { symbol, addend: location.offset as i64 }
    }
}
