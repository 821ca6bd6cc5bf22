//! The global symbols of an object, a shared library or a file of bitcode.

use object::{Object, ObjectSection, ObjectSymbol, SymbolScope};

/// A symbol as one file has it.
#[derive(Clone, Copy, Default)]
pub(super) struct Symbol<'a> {
    /// The linker's name for it, without a version.
    pub name: &'a [u8],
    /// Its name in the IR. It is empty if it is from machine code or assembly.
    pub ir_name: &'a [u8],
    pub role: Role,
    /// Whether a shared library or `--export-dynamic` would export it.
    pub is_exportable: bool,
    /// Whether something other than a reference may reach it: it is `used`, or has a section.
    pub is_pinned: bool,
    pub is_in_comdat: bool,
}

/// Of two definitions, the greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum Role {
    #[default]
    WeakReference,
    Reference,
    Weak,
    Common,
    Strong,
}

impl Role {
    fn new(is_undefined: bool, is_weak: bool, is_common: bool) -> Self {
        match (is_undefined, is_weak, is_common) {
            (true, true, _) => Self::WeakReference,
            (true, false, _) => Self::Reference,
            (false, _, true) => Self::Common,
            (false, true, false) => Self::Weak,
            (false, false, false) => Self::Strong,
        }
    }

    pub(super) fn is_definition(self) -> bool {
        self >= Self::Weak
    }
}

/// The symbols of machine code. Anything else has none.
pub(super) fn of_native(bytes: &[u8], is_shared: bool) -> Vec<Symbol<'_>> {
    let Ok(file) = object::File::parse(bytes) else { return Vec::new() };
    let symbols = if is_shared { file.dynamic_symbols() } else { file.symbols() };
    let global = symbols
        .filter(|symbol| symbol.is_undefined() || symbol.scope() != SymbolScope::Compilation);
    let describe = |symbol: object::Symbol<'_, '_>| {
        Role::new(symbol.is_undefined(), symbol.is_weak(), symbol.is_common())
    };
    global
        .filter_map(|symbol| {
            let name = unversioned(symbol.name_bytes().ok()?);
            Some(Symbol { name, role: describe(symbol), ..Symbol::default() })
        })
        .collect()
}

/// Whether linking an object has an effect even if nothing refers to it: it has constructors, or a
/// section that `__start_` and `__stop_` can reach.
pub(super) fn acts_by_itself(bytes: &[u8]) -> bool {
    const RUN: [&str; 5] = [".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"];
    let Ok(file) = object::File::parse(bytes) else { return false };
    let acts =
        |name: &str| !name.starts_with('.') || RUN.iter().any(|start| name.starts_with(start));
    file.sections().any(|section| section.name().is_ok_and(|name| !name.is_empty() && acts(name)))
}

/// LLVM writes a table of symbols for linkers into bitcode, which also has those of its assembly.
/// All its fields are words of 32 bits. A string is an offset and a size, and a list an offset and
/// a count.
mod table {
    /// The versions that have this layout.
    pub const VERSIONS: std::ops::RangeInclusive<usize> = 3..=4;
    /// Words of the header.
    pub const SYMBOLS: usize = 7;
    pub const UNCOMMONS: usize = 9;
    /// Words of a symbol, and of the entry that those with a rare property have besides.
    pub const SYMBOL_SIZE: usize = 6;
    pub const IR_NAME: usize = 2;
    pub const COMDAT: usize = 4;
    pub const FLAGS: usize = 5;
    pub const UNCOMMON_SIZE: usize = 6;
    pub const SECTION_LENGTH: usize = 5;
    /// Flags.
    pub const HIDDEN: usize = 1;
    pub const HAS_UNCOMMON: usize = 1 << 2;
    pub const UNDEFINED: usize = 1 << 3;
    pub const WEAK: usize = 1 << 4;
    pub const COMMON: usize = 1 << 5;
    pub const USED: usize = 1 << 7;
    pub const MAY_OMIT: usize = 1 << 9;
    pub const GLOBAL: usize = 1 << 10;
    pub const FORMAT_SPECIFIC: usize = 1 << 11;
}

/// The symbols of bitcode, if it has a sound table of them.
pub(super) fn of_bitcode(bytes: &[u8]) -> Option<Vec<Symbol<'_>>> {
    let (words, strings) = clave_llvm::bitcode::symbol_table(bytes)?;
    let (words, _) = words.as_chunks::<4>();
    let word = |index: usize| words.get(index).map(|word| u32::from_le_bytes(*word) as usize);
    let string = |index: usize| strings.get(word(index)?..)?.get(..word(index + 1)?);
    if !table::VERSIONS.contains(&word(0)?) {
        return None;
    }
    let mut uncommon = word(table::UNCOMMONS)? / 4;
    let mut symbols = Vec::new();
    for index in 0..word(table::SYMBOLS + 1)? {
        let start = word(table::SYMBOLS)? / 4 + index * table::SYMBOL_SIZE;
        let flags = word(start + table::FLAGS)?;
        let has = |flag: usize| flags & flag != 0;
        let mut has_section = false;
        if has(table::HAS_UNCOMMON) {
            has_section = word(uncommon + table::SECTION_LENGTH)? > 0;
            uncommon += table::UNCOMMON_SIZE;
        }
        if !has(table::GLOBAL) || has(table::FORMAT_SPECIFIC) {
            continue;
        }
        let name = string(start)?;
        symbols.push(Symbol {
            name: unversioned(name),
            ir_name: string(start + table::IR_NAME)?,
            role: Role::new(has(table::UNDEFINED), has(table::WEAK), has(table::COMMON)),
            is_exportable: !has(table::HIDDEN) && !has(table::MAY_OMIT),
            is_pinned: has(table::USED) || has_section || name.contains(&b'@'),
            is_in_comdat: word(start + table::COMDAT)? != u32::MAX as usize,
        });
    }
    Some(symbols)
}

/// `name@@VERSION` is the default version, and so also stands for `name`.
fn unversioned(name: &[u8]) -> &[u8] {
    match memchr::memchr(b'@', name) {
        Some(end) if name[end..].starts_with(b"@@") => &name[..end],
        _ => name,
    }
}
