//! Cuts a module into units that compile on their own and link into the same program.
//!
//! A unit is some definitions, with local ones made hidden, and goes to the writer that encoded
//! them. It declares what those mention, numbers its metadata and types as it meets them, and calls
//! local symbols by their identity. So it says nothing about the rest of the module, and stays the
//! same when that is edited or renumbered.

mod debug;
mod digests;
mod groups;
mod unit;

use std::sync::OnceLock;

use clave_ir::format::Assembly;
use clave_ir::{Diagnostic, Name, Symbol};
pub use digests::{Digested, Digests};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
pub use unit::Unit;

use self::groups::Grouping;
use self::unit::Role;
use crate::Version;
use crate::encoded::{Form, Item};
use crate::metadata::COMPILE_UNITS;
use crate::module::{Homes, NamedList, Program, named_metadata};

/// With fewer units than this, repeating the debug types costs less than a unit for them.
const FEWEST_TO_SHARE_TYPES: usize = 3;

/// A module that is about to be cut into units.
pub struct Units<'a> {
    program: Program<'a>,
    grouping: Grouping,
    /// The named metadata, without the list of compile units.
    named: Vec<NamedList>,
    /// The debug descriptions of variables that some global still has.
    described: FxHashSet<(u32, u32)>,
    homes: OnceLock<Homes>,
    /// A hash of what every unit holds.
    common: OnceLock<u128>,
}

impl<'a> Units<'a> {
    /// Prepares to cut `assembly`. It fails if linking has changed what a name in assembly means.
    pub fn new(assembly: &'a Assembly<'a>) -> Result<Self, Diagnostic> {
        let is_bitcode = assembly
            .items
            .iter()
            .any(|item| matches!(Item::of(item.encoded).form, Form::Bitcode(_)));
        let program = Program::new(assembly, is_bitcode)?;
        let variables = assembly.items.iter().filter(|item| !item.declaration.is_function());
        let described = variables.flat_map(|item| {
            Item::of(item.encoded).descriptions.iter().map(|&number| (item.file, number))
        });
        Ok(Self {
            grouping: Grouping::of(&program),
            named: named_metadata(&program, |name| name != COMPILE_UNITS.as_bytes())?,
            described: described.collect(),
            program,
            homes: OnceLock::new(),
            common: OnceLock::new(),
        })
    }

    /// The oldest LLVM that reads the units.
    pub fn version(&self) -> Version {
        self.program.version
    }

    /// Whether the module has this named metadata, such as `!llvm.ident`.
    pub fn has_named_metadata(&self, name: &str) -> bool {
        self.named.iter().any(|list| list.name.bytes() == name.as_bytes())
    }

    /// The indices of the definitions, in groups that must not be split. The groups are in the
    /// order of the file.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        self.grouping.groups()
    }

    /// The module as one unit, in which local symbols stay local.
    pub fn whole(&self) -> Unit<'_> {
        let members = (0..self.program.assembly.items.len()).collect();
        let assembled = self.program.files.iter().map(|file| file.position).collect();
        Unit::new(self, Role::Whole, members, assembled)
    }

    /// The units for `parts`, each of which is whole [groups](Self::groups). There may be more:
    /// each file's assembly is compiled apart from other files, and debug types apart from code.
    ///
    /// Unless the module `is_whole_program`, other objects may reuse the names of its private debug
    /// types, and those stay with the code.
    pub fn cut(&self, parts: Vec<Vec<usize>>, is_whole_program: bool) -> Vec<Unit<'_>> {
        let is_linked = self.program.assembly.files.len() > 1;
        let mut assemblies = self.grouping.assemblies();
        let mut contents = Vec::new();
        for mut part in parts {
            part.sort_unstable();
            let mut pieces = IndexMap::<Option<usize>, Vec<usize>, FxBuildHasher>::default();
            let mut assembled = Vec::new();
            for index in part {
                let set =
                    Some(self.grouping.set_of(index)).filter(|set| assemblies.contains_key(set));
                pieces.entry(if is_linked { set } else { None }).or_default().push(index);
                if !is_linked && let Some(files) = set.and_then(|set| assemblies.shift_remove(&set))
                {
                    assembled = files;
                }
            }
            for (set, members) in pieces {
                let files = set.and_then(|set| assemblies.shift_remove(&set));
                contents.push((members, files.unwrap_or_else(|| std::mem::take(&mut assembled))));
            }
        }
        for files in assemblies.into_values() {
            match contents.first_mut() {
                Some((_, assembled)) if !is_linked => *assembled = files,
                _ => contents.push((Vec::new(), files)),
            }
        }
        if contents.is_empty() {
            contents.push(Default::default());
        }
        let homes = self.homes.get_or_init(|| {
            if contents.len() < FEWEST_TO_SHARE_TYPES {
                return Homes::default();
            }
            Homes::of(&self.program.files, is_whole_program, self.program.assembly.threads)
        });
        let with_code = contents.into_iter().enumerate().map(|(index, (members, assembled))| {
            Unit::new(self, if index == 0 { Role::First } else { Role::Other }, members, assembled)
        });
        let with_types = homes.defined.iter().map(|(file, types)| {
            Unit::new(self, Role::Types { file: *file, types }, Vec::new(), Vec::new())
        });
        with_code.chain(with_types).collect()
    }

    /// The names that local symbols have been given so that other units can refer to them.
    pub fn promoted(&self) -> Vec<Name> {
        let items = self.program.assembly.items;
        let promoted = (0..items.len()).filter(|&index| self.is_promoted(index));
        promoted.map(|index| self.name(items[index].entry.symbol)).collect()
    }

    fn is_promoted(&self, index: usize) -> bool {
        let item = &self.program.assembly.items[index];
        item.declaration.linkage().is_local() && !self.grouping.pinned.contains(&item.entry.symbol)
    }

    /// What every unit calls `symbol`.
    fn name(&self, symbol: Symbol) -> Name {
        if let Some(index) = self.program.position(symbol)
            && !self.is_promoted(index)
            && let name = self.program.member(index).name
            && !name.bytes().is_empty()
        {
            return name;
        }
        if symbol.tag() == 0 {
            return symbol.stem();
        }
        // Demanglers drop this suffix, and assemblers drop a symbol with that prefix.
        let stem = symbol.stem().bytes();
        let stem = stem.strip_prefix(b".L").unwrap_or(stem);
        Name::new([stem, format!(".llvm.{}", symbol.tag()).as_bytes()].concat())
    }
}
