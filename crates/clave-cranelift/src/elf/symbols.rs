//! The symbol table.

use clave_ir::machine::ProgramItem;
use clave_ir::{Attr, Linkage, Name, Opcode, Symbol, key};
use object::elf::{self, SymbolInfo};
use object::write::{self, SectionId, SymbolId, SymbolSection};
use object::{SymbolFlags, SymbolKind, SymbolScope};

use super::{Location, Writer};
use crate::item::Compiled;

impl Writer<'_> {
    /// The entry of `symbol`. It is undefined until it is [defined](Self::define).
    pub(super) fn symbol(&mut self, symbol: Symbol) -> SymbolId {
        if let Some(&known) = self.symbols.get(&symbol) {
            return known;
        }
        let entry = match self.items.get(&symbol) {
            Some(item) => entry_of(item, self.symbols.len()),
            None => {
                entry(plain_name(symbol.stem()), elf::STB_GLOBAL, elf::STT_NOTYPE, elf::STV_DEFAULT)
            }
        };
        let id = self.object.add_symbol(entry);
        self.symbols.insert(symbol, id);
        id
    }

    /// The entry by which `symbol` is used. GNU ld's `--wrap` sees only uses of undefined ones.
    pub(super) fn reference(&mut self, symbol: Symbol) -> SymbolId {
        let Some(name) =
            self.options.replaceable.iter().find(|name| symbol.external_name() == Some(name))
        else {
            return self.symbol(symbol);
        };
        let undefined = || entry(name.clone(), elf::STB_GLOBAL, elf::STT_NOTYPE, elf::STV_DEFAULT);
        *self.stand_ins.entry(symbol).or_insert_with(|| self.object.add_symbol(undefined()))
    }

    pub(super) fn define(&mut self, item: &ProgramItem<'_>, location: Location, size: u64) {
        let id = self.symbol(item.symbol);
        let symbol = self.object.symbol_mut(id);
        symbol.section = SymbolSection::Section(location.section);
        symbol.value = location.offset;
        symbol.size = size;
    }

    /// Defines an alias or an indirect function, once all else is defined.
    pub(super) fn alias(&mut self, item: &ProgramItem<'_>) -> Result<(), String> {
        let mut base = item.symbol;
        let mut distance = 0;
        for _ in 0..self.items.len() {
            match self.items.get(&base).map(|item| Compiled::of(item)) {
                Some(&Compiled::Alias { target, offset }) => {
                    base = target;
                    distance += offset;
                }
                Some(&Compiled::Indirect(resolver)) => base = resolver,
                _ => break,
            }
        }
        let id = self.symbol(base);
        let base = self.object.symbol(id);
        let SymbolSection::Section(section) = base.section else {
            return Err(format!("the alias `{}` leads to no definition", item.name));
        };
        let location = Location { section, offset: base.value.wrapping_add_signed(distance) };
        self.define(item, location, base.size.saturating_add_signed(-distance));
        Ok(())
    }

    /// The symbol that names a group, whose first section is `section`.
    pub(super) fn group_symbol(&mut self, name: Name, section: SectionId) -> SymbolId {
        if let Some(&known) = self.symbols.get(&Symbol::external(name)) {
            return known;
        }
        let signature = entry(plain_name(name), elf::STB_LOCAL, elf::STT_NOTYPE, elf::STV_DEFAULT);
        self.object
            .add_symbol(write::Symbol { section: SymbolSection::Section(section), ..signature })
    }
}

/// A leading `\x01` only tells LLVM not to decorate the name.
pub(crate) fn plain_name(name: Name) -> Vec<u8> {
    name.bytes().strip_prefix(b"\x01").unwrap_or(name.bytes()).to_vec()
}

/// `number` tells it from other items that have no name.
fn entry_of(item: &ProgramItem<'_>, number: usize) -> write::Symbol {
    let operator = item.declaration.operator;
    let linkage = item.declaration.linkage();
    let is_defined = item.code.is_some();
    let binding = match linkage {
        Linkage::Private | Linkage::Internal => elf::STB_LOCAL,
        Linkage::ExternWeak => elf::STB_WEAK,
        Linkage::Weak | Linkage::WeakOdr | Linkage::LinkOnce | Linkage::LinkOnceOdr
            if is_defined =>
        {
            elf::STB_WEAK
        }
        _ => elf::STB_GLOBAL,
    };
    let is_code = matches!(operator.subject.kind(), clave_ir::TypeKind::Function { .. });
    let kind = match operator.opcode {
        _ if operator.attributes.has(key::THREAD_LOCAL) => elf::STT_TLS,
        _ if !is_defined => elf::STT_NOTYPE,
        Opcode::IndirectFunction => elf::STT_GNU_IFUNC,
        _ if is_code => elf::STT_FUNC,
        _ => elf::STT_OBJECT,
    };
    let visibility =
        match operator.attributes.get(key::VISIBILITY).and_then(Attr::as_name).map(Name::bytes) {
            Some(b"hidden") => elf::STV_HIDDEN,
            Some(b"protected") => elf::STV_PROTECTED,
            _ => elf::STV_DEFAULT,
        };
    let mut name = plain_name(item.name);
    if name.is_empty() {
        name = format!("__unnamed_{number}").into_bytes();
    }
    if linkage == Linkage::Private && !is_code {
        // The linker leaves such names out of the program.
        name.splice(..0, *b".L");
    }
    entry(name, binding, kind, visibility)
}

fn entry(
    name: Vec<u8>,
    binding: elf::SymbolBind,
    kind: elf::SymbolType,
    visibility: elf::SymbolVisibility,
) -> write::Symbol {
    write::Symbol {
        name,
        value: 0,
        size: 0,
        // The flags say all. With any other kind, `object` would keep an index of the names.
        kind: SymbolKind::Label,
        scope: if binding == elf::STB_LOCAL {
            SymbolScope::Compilation
        } else {
            SymbolScope::Dynamic
        },
        weak: binding == elf::STB_WEAK,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::Elf {
            st_info: SymbolInfo::new(binding, kind),
            st_other: visibility.into(),
        },
    }
}
