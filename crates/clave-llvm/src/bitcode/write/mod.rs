//! Writes bitcode.
//!
//! Each item is [encoded](item) on its own, as [records] that lack the module's numbers. Joining
//! numbers all that the items need, on one thread, and then [writes](file) the bits on all.

mod annotations;
mod bits;
mod calls;
mod constants;
mod file;
mod function;
mod globals;
mod instructions;
mod item;
mod lists;
mod nodes;
mod records;
mod types;

use clave_ir::format::in_parallel;
use clave_ir::{Attr, Attributes, Constant, Diagnostic, Flags, Name, Symbol, Type, key, name};
use indexmap::IndexMap;
pub(crate) use item::{Parts, encode};
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::constants::Constants;
use self::globals::{Header, NameList};
use self::lists::AttributeLists;
use self::nodes::{Nodes, Slot};
use self::records::{Need, Place, Recorder};
use self::types::Types;
use crate::encoded::{self, Form};
use crate::metadata::{COMPILE_UNITS, Location, Operand};
use crate::module::{Member, Module};
use crate::print::name_bytes;
use crate::syntax::{code, words};

/// The width of the identifiers in every block.
const WIDTH: u32 = 5;

/// Fewer words of records than this are not worth a thread.
const SMALLEST_SHARE: usize = 1 << 16;

/// A module while it is numbered.
struct Joiner<'a> {
    module: &'a Module<'a>,
    /// The functions, variables and aliases, each at the index that is its number.
    globals: Vec<Member<'a>>,
    /// The number of each symbol. An intrinsic that no item declares has one for each signature.
    symbols: FxHashMap<(Symbol, Option<Type>), u32>,
    /// What has been numbered for each global.
    numbered: Vec<Numbered>,
    types: Types,
    lists: AttributeLists,
    nodes: Nodes<'a>,
    named: Vec<(Name, Vec<Slot>)>,
    /// The constants outside functions, and the number of each need of their records.
    constants: Constants<'a>,
    recorder: Recorder,
    constant_needs: Vec<u32>,
    /// The type and the place of each constant that is metadata.
    values: Vec<(u32, Place)>,
    comdats: IndexMap<Name, &'static str, FxBuildHasher>,
    sections: NameList,
    collectors: NameList,
    kinds: NameList,
    bundle_tags: NameList,
    sync_scopes: NameList,
    strings: Vec<u8>,
}

/// The numbers for one global. Metadata has slots in their place.
struct Numbered {
    header: Header,
    attachments: Vec<(u32, Slot)>,
    needs: Vec<u32>,
    locations: Vec<Option<Location>>,
}

/// The locations that one item leaves to the nodes of its files.
type Locations<'a> = Vec<Option<Location<Operand<'a>>>>;

pub(crate) fn join(module: &Module<'_>) -> Result<Vec<u8>, Diagnostic> {
    let index_width = |space| module.layout().index_width(space);
    let mut joiner = Joiner::new(module, &index_width);
    if !module.is_unit() {
        joiner.declare_implied()?;
    }
    joiner.number_named_metadata()?;
    let mut locations = read_locations(module).into_iter();
    // Constants and metadata mention symbols, whose declarations may have more of both.
    while joiner.numbered.len() < joiner.globals.len() || joiner.number_constants()? {
        while joiner.numbered.len() < joiner.globals.len() {
            joiner.number_global(locations.next().unwrap_or_default())?;
        }
    }
    joiner.list_compile_units();
    Ok(file::write(joiner))
}

impl Member<'_> {
    fn parts(&self) -> &Parts {
        match &self.item.form {
            Form::Bitcode(parts) => parts,
            _ => unreachable!("one writer encodes all items of a module"),
        }
    }
}

/// Cuts `members` into a run for each thread, with about as many words in each.
fn shares(members: &[Member<'_>], threads: usize) -> Vec<std::ops::Range<usize>> {
    let words = |member: &Member<'_>| member.parts().code.words.len();
    let share = (members.iter().map(words).sum::<usize>() / threads.max(1)).max(SMALLEST_SHARE);
    let mut runs = Vec::new();
    let mut start = 0;
    let mut size = 0;
    for (index, member) in members.iter().enumerate() {
        size += words(member);
        if size > share || index + 1 == members.len() {
            runs.push(start..index + 1);
            start = index + 1;
            size = 0;
        }
    }
    runs
}

fn read_locations<'a>(module: &'a Module<'a>) -> Vec<Locations<'a>> {
    let location = |&(file, number): &(u32, u32)| {
        let tables = module.tables(file)?;
        tables.metadata.location(number, tables)
    };
    let of_member =
        |member: &Member<'_>| member.parts().code.locations.iter().map(location).collect();
    if module.members.iter().all(|member| member.parts().code.locations.is_empty()) {
        return Vec::new();
    }
    let runs = in_parallel(shares(&module.members, module.threads), |run| {
        module.members[run].iter().map(of_member).collect::<Vec<_>>()
    });
    runs.into_iter().flatten().collect()
}

impl<'a> Joiner<'a> {
    fn new(module: &'a Module<'a>, index_width: &'a dyn Fn(u32) -> u32) -> Self {
        let names = module.named_types().map(|&(key, ty)| (ty, key.name));
        Self {
            module,
            globals: module.members.clone(),
            symbols: module.members.iter().map(|member| (member.symbol, None)).zip(0..).collect(),
            numbered: Vec::with_capacity(module.members.len()),
            types: Types::with_names(names),
            lists: AttributeLists::default(),
            nodes: Nodes::new(crate::metadata::UnitVariables::of(&module.members)),
            named: Vec::new(),
            constants: Constants::new(module.version, index_width, 0),
            recorder: Recorder::default(),
            constant_needs: Vec::new(),
            values: Vec::new(),
            comdats: module.comdats(),
            sections: NameList::default(),
            collectors: NameList::default(),
            kinds: NameList::default(),
            bundle_tags: NameList::default(),
            sync_scopes: NameList::from_iter([name!("singlethread"), name!("")]),
            strings: Vec::new(),
        }
    }

    fn number_named_metadata(&mut self) -> Result<(), Diagnostic> {
        for list in &self.module.named {
            let slots = list.operands.iter().map(|&operand| self.metadata(operand, 0));
            let slots = slots.collect::<Result<_, _>>()?;
            self.named.push((list.name, slots));
        }
        for &root in &self.module.roots {
            self.metadata(root, 0)?;
        }
        Ok(())
    }

    /// Lists the compile units that are reached and that no file has listed.
    fn list_compile_units(&mut self) {
        let units = self.nodes.compile_units(self.module.is_unit());
        if !units.is_empty() {
            self.named.push((Name::new(COMPILE_UNITS), units));
        }
    }

    /// Declares the intrinsics that LLVM would declare by itself in the text of the module, in the
    /// order in which it would.
    fn declare_implied(&mut self) -> Result<(), Diagnostic> {
        let mut callees = Vec::new();
        for parts in self.module.members.iter().map(Member::parts) {
            for &need in &parts.code.needs {
                if let Need::Callee(symbol, signature) = need
                    && !self.symbols.contains_key(&(symbol, None))
                {
                    let name = parts.is_untouched.then(|| symbol.stem().bytes());
                    callees.push((name, symbol, signature));
                }
            }
        }
        callees.sort_by_key(|callee| callee.0);
        for (_, symbol, signature) in callees {
            self.symbol(symbol, Some(signature))?;
        }
        Ok(())
    }

    /// Numbers what the next global needs.
    fn number_global(&mut self, locations: Locations<'a>) -> Result<(), Diagnostic> {
        let index = self.numbered.len();
        let header = self.header(index)?;
        let member = self.globals[index].clone();
        let parts = member.parts();
        let mut attachments = Vec::new();
        for &(kind, node) in &parts.attachments {
            let kind = self.kinds.insert_full(kind).0 as u32;
            attachments.push((kind, self.metadata(node, index as u32)?));
        }
        let mut needs = Vec::with_capacity(parts.code.needs.len());
        for &need in &parts.code.needs {
            needs.push(self.need(need, index as u32)?);
        }
        let locations = self.number_locations(locations, &parts.code.locations)?;
        self.numbered.push(Numbered { header, attachments, needs, locations });
        Ok(())
    }

    fn number_locations(
        &mut self,
        locations: Locations<'a>,
        nodes: &[(u32, u32)],
    ) -> Result<Vec<Option<Location>>, Diagnostic> {
        let mut numbered = Vec::with_capacity(locations.len());
        for (location, &(file, _)) in locations.into_iter().zip(nodes) {
            let slots =
                location.map(|location| location.try_map(|node| self.metadata_operand(node, file)));
            numbered.push(slots.transpose()?);
        }
        Ok(numbered)
    }

    /// Numbers what the constants outside functions need. Gives whether that has added globals.
    fn number_constants(&mut self) -> Result<bool, Diagnostic> {
        while let Some(constant) = self.nodes.constants.get_index(self.values.len()).cloned() {
            let place = self.constant(&constant);
            self.values.push((self.types.number(constant.ty), place));
        }
        while let Some(&need) = self.recorder.records.needs.get(self.constant_needs.len()) {
            let number = self.need(need, 0)?;
            self.constant_needs.push(number);
        }
        if let Some(what) = &self.recorder.refused {
            return Err(encoded::cannot_write(what));
        }
        Ok(self.numbered.len() < self.globals.len())
    }

    /// The place of a constant outside functions.
    fn constant(&mut self, constant: &Constant) -> Place {
        let place = self.constants.add(&mut self.recorder, constant);
        if let Place::Symbol(symbol) = place {
            // It is declared with the other needs.
            self.recorder.aside(&mut Vec::new(), |recorder| recorder.need(Need::Symbol(symbol)));
        }
        place
    }

    #[inline]
    fn need(&mut self, need: Need, item: u32) -> Result<u32, Diagnostic> {
        Ok(match need {
            Need::Type(ty) => self.types.number(ty),
            Need::Attributes(attributes) => self.attribute_list(attributes)?,
            Need::Symbol(symbol) => self.symbol(symbol, None)?,
            Need::Callee(symbol, signature) => self.symbol(symbol, Some(signature))?,
            Need::Block(function, label) => self.block(function, label)?,
            Need::Metadata(hole) => self.metadata(hole, item)?,
            Need::LocalMetadata(nth) => nth,
            Need::Kind(kind) => self.kinds.insert_full(kind).0 as u32,
            Need::BundleTag(tag) => self.bundle_tags.insert_full(tag).0 as u32,
            Need::SyncScope(scope) => self.sync_scopes.insert_full(scope).0 as u32,
        })
    }

    fn attribute_list(&mut self, attributes: Attributes) -> Result<u32, Diagnostic> {
        let number = self.lists.number(attributes, self.module.version, &mut self.types);
        number.map_err(|key| encoded::cannot_write(&format!("this value of the attribute `{key}`")))
    }

    /// The number of `symbol`, which is declared if it is no member.
    #[inline]
    fn symbol(&mut self, symbol: Symbol, signature: Option<Type>) -> Result<u32, Diagnostic> {
        if let Some(&known) = self.symbols.get(&(symbol, None)) {
            return Ok(known);
        }
        let is_intrinsic = !self.module.has(symbol) && symbol.stem().bytes().starts_with(b"llvm.");
        let key = (symbol, if is_intrinsic { signature } else { None });
        if let Some(&known) = self.symbols.get(&key) {
            return Ok(known);
        }
        let declaration = self.module.declare(symbol, signature)?.ok_or_else(|| {
            Diagnostic::error(code::UNDEFINED, format!("`@{}` is not declared", symbol.stem()))
        })?;
        self.globals.push(declaration);
        Ok(*self.symbols.entry(key).or_insert(self.globals.len() as u32 - 1))
    }

    /// The number of the block that has this label.
    fn block(&mut self, function: Symbol, label: Name) -> Result<u32, Diagnostic> {
        let index = self.symbol(function, None)?;
        let number = self.globals[index as usize].item.ties().block_with(label);
        number.ok_or_else(|| encoded::cannot_write("the address of a block of another object"))
    }
}

fn characters(bytes: &[u8]) -> Vec<u64> {
    bytes.iter().copied().map(u64::from).collect()
}

/// The sum of the bits for `words`.
fn bits_of(table: &[(u64, &str)], words: &[Attr]) -> u64 {
    let is_present = |word: &str| words.iter().any(|&other| name_bytes(other) == word.as_bytes());
    table.iter().filter(|row| is_present(row.1)).map(|row| row.0).sum()
}

/// The sum of the bits for `flags`.
fn marks_of(table: &[(u64, Flags)], flags: Flags) -> u64 {
    table.iter().filter(|row| flags.contains(row.1)).map(|row| row.0).sum()
}

fn convention_of(attributes: Attributes) -> u64 {
    let word = attributes.get(key::CONVENTION).map(name_bytes);
    word.and_then(words::convention_number).unwrap_or(0)
}
