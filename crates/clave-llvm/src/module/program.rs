//! The items and files that one or more outputs are made from.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::tables::ModuleAssembly;
use clave_ir::format::Assembly;
use clave_ir::lower::Described;
use clave_ir::{DataLayout, Diagnostic, Symbol};
use rustc_hash::FxHashMap;

use super::assembler::Fragment;
use super::{File, Member, assembler, debug_types};
use crate::Version;
use crate::encoded::{Form, Item};
use crate::syntax::code;
use crate::tables::FileTables;

pub(crate) struct Program<'a> {
    pub assembly: &'a Assembly<'a>,
    /// The files that are LLVM's.
    pub files: Vec<File<'a>>,
    pub version: Version,
    pub is_bitcode: bool,
    /// The node that stands for each debug type that an earlier one describes too.
    pub merged: FxHashMap<(u32, u32), (u32, u32)>,
    positions: OnceLock<FxHashMap<Symbol, usize>>,
}

impl<'a> Program<'a> {
    /// It fails if linking has changed what assembly or the address of a block means.
    pub fn new(assembly: &'a Assembly<'a>, is_bitcode: bool) -> Result<Self, Diagnostic> {
        let file = |(position, &tables)| Some(File { position, tables: FileTables::of(tables)? });
        let files: Vec<_> = (0..).zip(assembly.files).filter_map(file).collect();
        let version = assembly.files.iter().filter_map(|tables| tables.version()).max();
        let program = Self {
            assembly,
            merged: debug_types::merge(&files, assembly.threads),
            files,
            version: version.map_or(Version::USUAL, Version),
            is_bitcode,
            positions: OnceLock::new(),
        };
        assembler::check_names(&program)?;
        program.check_block_addresses()?;
        Ok(program)
    }

    /// The files of other formats.
    pub fn described(&self) -> impl Iterator<Item = &'a dyn Described> {
        self.assembly.files.iter().filter_map(|tables| tables.described())
    }

    /// Their assembly outside functions.
    pub fn described_code(&self) -> Option<Fragment<'a>> {
        let lines = self.described().flat_map(Described::assembly);
        let lines: Vec<&[u8]> = lines.filter_map(|line| Some(line.as_name()?.bytes())).collect();
        if lines.is_empty() {
            return None;
        }
        let code = Cow::Owned(ModuleAssembly::plain(lines.join(&b'\n').into()));
        Some(Fragment { code, properties: &[] })
    }

    pub fn item(&self, index: usize) -> &'a Item {
        Item::of(self.assembly.items[index].encoded)
    }

    /// The item at `index`, under the name that linking has given it.
    pub fn member(&self, index: usize) -> Member<'a> {
        let item = &self.assembly.items[index];
        let symbol = item.entry.symbol;
        Member {
            symbol,
            name: self.assembly.renamed.get(&symbol).copied().unwrap_or(item.entry.name),
            number: item.entry.number,
            file: item.file,
            declaration: item.declaration,
            is_relinked: false,
            item: Cow::Borrowed(self.item(index)),
        }
    }

    /// The index of an item with this symbol.
    pub fn position(&self, symbol: Symbol) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            let items = self.assembly.items.iter().zip(0..);
            let written = items.filter(|&(_, index)| self.item(index).form != Form::Nothing);
            written.map(|(item, index)| (item.entry.symbol, index)).collect()
        });
        positions.get(&symbol).copied()
    }

    pub fn tables(&self, file: u32) -> Option<&'a FileTables> {
        FileTables::of(*self.assembly.files.get(file as usize)?)
    }

    pub fn layout(&self) -> DataLayout {
        let files = self.assembly.files;
        let deciding = super::layouts::deciding_file(files);
        let mut layouts = deciding.iter().chain(files).map(|tables| tables.layout());
        layouts.find(|&layout| layout != DataLayout::default()).unwrap_or_default()
    }

    /// Refuses the address of a block in a function that lost to another file's definition.
    fn check_block_addresses(&self) -> Result<(), Diagnostic> {
        if self.assembly.files.len() < 2 {
            return Ok(());
        }
        for (index, user) in self.assembly.items.iter().enumerate() {
            for &(function, label) in &self.item(index).ties().block_addresses {
                let winner = self.position(function);
                if winner.is_some_and(|winner| self.item(winner).ties().block_with(label).is_some())
                {
                    continue;
                }
                let message = format!(
                    "`@{}` holds the address of a block in `@{}`, whose definition comes from another file",
                    user.entry.name,
                    function.stem()
                );
                return Err(Diagnostic::error(code::LINK, message)
                    .at(user.entry.symbol, "this needs its own file's definition")
                    .help("put the two into one comdat, or make the function `static`"));
            }
        }
        Ok(())
    }
}
