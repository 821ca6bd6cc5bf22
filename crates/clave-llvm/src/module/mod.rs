//! What one output holds, for text and bitcode alike: its items with their final names and headers,
//! and the parts that its files share, joined into one.

mod appending;
pub(crate) mod assembler;
mod debug_types;
mod flags;
pub(crate) mod layouts;
mod made;
mod named;
mod program;

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use clave_ir::format::{Hole, Key};
use clave_ir::{Attr, DataLayout, Declaration, Diagnostic, Name, Symbol, Type, key};
pub(crate) use debug_types::Homes;
use indexmap::{IndexMap, IndexSet};
pub(crate) use named::{NamedList, named_metadata};
pub(crate) use program::Program;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Version;
use crate::encoded::Item;
use crate::metadata::{Kind, Node};
use crate::syntax::code;
use crate::tables::{FileTables, Target};
use crate::units::Unit;

/// One of the LLVM files that an output is made from.
#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    /// Its position among the files of all formats.
    pub position: u32,
    pub tables: &'a FileTables,
}

/// An item as an output has it.
#[derive(Clone)]
pub(crate) struct Member<'a> {
    pub symbol: Symbol,
    /// It is empty if the item has only a number.
    pub name: Name,
    pub number: Option<u32>,
    /// The position of its file.
    pub file: u32,
    pub declaration: Declaration,
    /// Whether it links otherwise than when it was encoded.
    pub is_relinked: bool,
    pub item: Cow<'a, Item>,
}

/// What writing a unit has looked up in the metadata of the program.
#[derive(Default)]
pub(crate) struct Consulted {
    /// The positions of the files whose nodes it has read.
    pub files: IndexSet<u32, FxBuildHasher>,
    /// The composite types that it has met. Other files decide how it has those.
    pub types: IndexSet<(u32, u32), FxBuildHasher>,
}

/// All of a program, or one unit of it.
pub(crate) struct Module<'a> {
    pub program: &'a Program<'a>,
    unit: Option<&'a Unit<'a>>,
    pub version: Version,
    pub members: Vec<Member<'a>>,
    /// The assembly outside functions.
    pub code: Vec<assembler::Fragment<'a>>,
    pub named: Vec<NamedList>,
    /// The compile units that it has even if nothing refers to them.
    pub roots: Vec<Hole>,
    /// How many threads may work on it.
    pub threads: usize,
    consulted: Mutex<Consulted>,
}

impl<'a> Module<'a> {
    /// All of `program`.
    pub fn whole(program: &'a Program<'a>) -> Result<Self, Diagnostic> {
        let members = (0..program.assembly.items.len()).map(|index| program.member(index));
        let members = appending::join(program, members.collect())?;
        let mut code = assembler::join(&program.files, &members)?;
        code.extend(program.described_code());
        Ok(Self {
            program,
            unit: None,
            version: program.version,
            code,
            members,
            named: named_metadata(program, |_| true)?,
            roots: Vec::new(),
            threads: program.assembly.threads,
            consulted: Mutex::default(),
        })
    }

    /// One unit of `program`.
    pub fn of_unit(program: &'a Program<'a>, unit: &'a Unit<'a>) -> Result<Self, Diagnostic> {
        let members = appending::join(program, unit.definitions())?;
        let mut code = assembler::join(&unit.assembled_files(), &members)?;
        if unit.is_first() {
            code.extend(program.described_code());
        }
        Ok(Self {
            program,
            unit: Some(unit),
            version: program.version,
            code,
            members,
            named: unit.named_metadata(),
            roots: unit.compile_units(),
            threads: 1,
            consulted: Mutex::default(),
        })
    }

    /// The bytes of the module, from the writer that has encoded its items.
    pub fn write(&self) -> Result<Vec<u8>, Diagnostic> {
        if self.program.is_bitcode {
            crate::bitcode::write::join(self)
        } else {
            crate::write::join(self)
        }
    }

    /// What writing it has looked up, if it is a unit.
    pub fn into_consulted(self) -> Consulted {
        self.consulted.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn consult(&self, note: impl FnOnce(&mut Consulted) -> bool) {
        if self.is_unit() {
            note(&mut self.consulted.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// Whether it takes no name or number from its files, so that it stays the same when those are
    /// renumbered.
    pub fn is_unit(&self) -> bool {
        self.unit.is_some()
    }

    /// The files whose names and numbers it keeps.
    pub fn kept_files(&self) -> &'a [File<'a>] {
        if self.is_unit() { &[] } else { &self.program.files }
    }

    /// The structures that keep their names.
    pub fn named_types(&self) -> impl Iterator<Item = &'a (Key, Type)> + use<'a> {
        self.kept_files().iter().flat_map(|file| &file.tables.types)
    }

    pub fn tables(&self, file: u32) -> Option<&'a FileTables> {
        self.consult(|consulted| consulted.files.insert(file));
        self.program.tables(file)
    }

    /// Each setting comes from the first file that has it, though another may upgrade the layout.
    pub fn target(&self) -> Target {
        let assembly = self.program.assembly;
        let triple = assembly.files.iter().find_map(|tables| tables.triple());
        Target {
            source: self.program.files.iter().find_map(|file| file.tables.target.source),
            layout: layouts::deciding_file(assembly.files).and_then(|tables| tables.layout_text()),
            triple: assembly.target.map(Name::new).or(triple),
        }
    }

    pub fn layout(&self) -> DataLayout {
        self.program.layout()
    }

    /// The comdats that some member is in, each with its selection.
    pub fn comdats(&self) -> IndexMap<Name, &'static str, FxBuildHasher> {
        let mut selections = FxHashMap::<u32, FxHashMap<Name, &str>>::default();
        let mut comdats = IndexMap::default();
        for member in &self.members {
            let comdat = member.declaration.operator.attributes.get(key::COMDAT);
            let Some(name) = comdat.and_then(Attr::as_name) else { continue };
            let of_file = selections.entry(member.file).or_insert_with(|| {
                let comdats = self.program.assembly.files[member.file as usize].comdats();
                // Few have another selection, so this stays small.
                comdats.iter().copied().filter(|comdat| comdat.1 != "any").collect()
            });
            comdats.entry(name).or_insert(of_file.get(&name).copied().unwrap_or("any"));
        }
        comdats
    }

    /// Whether the program has an item for `symbol`.
    pub fn has(&self, symbol: Symbol) -> bool {
        self.program.position(symbol).is_some()
    }

    /// What it calls a symbol that is no member.
    pub fn name(&self, symbol: Symbol) -> Name {
        self.unit.map_or(symbol.stem(), |unit| unit.name(symbol))
    }

    /// The declaration of a symbol that is no member: an item of another unit, or else a function
    /// that is called with `signature`.
    pub fn declare(
        &self,
        symbol: Symbol,
        signature: Option<Type>,
    ) -> Result<Option<Member<'a>>, Diagnostic> {
        if let Some((unit, index)) = self.unit.zip(self.program.position(symbol)) {
            return unit.declaration(index).map(Some);
        }
        signature.map(|signature| self.program.declare_callee(symbol, signature)).transpose()
    }

    /// The node that stands for one of a file, since they describe the same type.
    #[inline]
    pub fn merged(&self, file: u32, number: u32) -> (u32, u32) {
        let Some(&merged) = self.program.merged.get(&(file, number)) else { return (file, number) };
        self.consult(|consulted| consulted.types.insert((file, number)));
        merged
    }

    /// A node of a file, as this module has it.
    pub fn node(&self, file: u32, number: u32) -> Result<Node<'a>, Diagnostic> {
        let damaged = || Diagnostic::error(code::METADATA, "the metadata of an input is damaged");
        let tables = self.tables(file).ok_or_else(damaged)?;
        let mut node = tables.node(number).ok_or_else(damaged)?;
        if node.kind == Kind::CompositeType {
            self.consult(|consulted| consulted.types.insert((file, number)));
        }
        if let Some(unit) = self.unit {
            unit.adapt(File { position: file, tables }, number, &mut node);
        }
        Ok(node)
    }
}
