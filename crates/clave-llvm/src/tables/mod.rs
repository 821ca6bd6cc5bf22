//! What the items of one file share, whether the file is text or bitcode.
//!
//! A reader fills in the target, the types, the symbols and the metadata, in that order, and then
//! calls [`FileTables::finish`].

mod assembly;
mod check;
mod contents;
mod identity;
mod locator;
mod older_forms;
mod text;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

pub(crate) use assembly::ModuleAssembly;
use clave_ir::format::{Binding, Entry, Key, Locator, Neighbours, Tables};
use clave_ir::{
    Attr, Attributes, Body, Constant, DataLayout, Diagnostic, Name, SourceMap, Span, Symbol, Type,
};
pub(crate) use contents::{Contents, Remembered};
pub(crate) use identity::placeholder;
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use text::load;

use crate::encoded::Serial;
use crate::metadata::{self, Composite, Metadata, Node, Operand};
use crate::parse::{Names, numbered_key, space};
use crate::syntax::{Parse, unsupported};
use crate::{Version, bitcode};

/// After this many faults in what items share, the others would only be noise.
const MOST_DIAGNOSTICS: usize = 100;

#[derive(Default)]
pub(crate) struct FileTables {
    pub bindings: FxHashMap<Key, Binding>,
    pub layout: DataLayout,
    pub target: Target,
    pub assembly: ModuleAssembly,
    /// What the assembly is assembled for, such as its `target_cpu`.
    pub assembly_properties: Vec<(Name, Name)>,
    /// The symbols whose names the assembly has.
    pub named_in_assembly: Vec<Symbol>,
    /// The named structures, in the order of the file.
    pub types: Vec<(Key, Type)>,
    /// Each comdat with its selection kind, in the order of the file.
    pub comdats: Vec<(Name, &'static str)>,
    /// The first number of each attribute group.
    pub groups: FxHashMap<Attributes, u32>,
    pub metadata: Metadata,
    /// The number of one node for each content.
    pub nodes_by_content: FxHashMap<Attr, u32>,
    /// The version of LLVM that wrote the file.
    pub version: Version,
    /// What the items are read from, if the file is bitcode.
    pub bitcode: Option<Arc<bitcode::Module>>,
    pub serial: Serial,
    composites: OnceLock<Vec<Composite>>,
    neighbours: Neighbours,
    structures: identity::Structures,
    entries: Vec<Entry>,
    kept: Vec<Symbol>,
}

/// The directives that describe the whole file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Target {
    pub source: Option<Name>,
    pub layout: Option<Name>,
    pub triple: Option<Name>,
}

/// What the tables know of an item.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    /// Its name, or its number if it has none.
    pub key: Key,
    pub is_local: bool,
    /// Whether it is a variable that never changes.
    pub is_constant: bool,
    pub address_space: u32,
    /// The number of parameters. It matters only for intrinsics.
    pub parameters: usize,
    /// See [`Entry::piece`].
    pub piece: u32,
    /// See [`Entry::name_span`].
    pub name_span: Span,
}

impl FileTables {
    /// `tables`, or those that they stand on, if they are LLVM's.
    pub fn of(tables: &dyn Tables) -> Option<&Self> {
        (tables.underlying().unwrap_or(tables) as &dyn std::any::Any).downcast_ref()
    }

    /// Sets the layout to the one that the file states, or else to that of the `chosen` target or
    /// of its own. Gives what is wrong with a stated one.
    pub fn settle_layout(
        &mut self,
        chosen: Option<clave_ir::Target>,
    ) -> Result<DataLayout, String> {
        self.layout = match self.target.layout.filter(|text| !text.bytes().is_empty()) {
            Some(text) => DataLayout::parse(&text.text())
                .map_err(|component| format!("`{component}` makes no sense in a data layout"))?,
            None => chosen.or(self.target()).and_then(|target| target.layout()).unwrap_or_default(),
        };
        Ok(self.layout)
    }

    /// Takes the `properties` of one part of the assembly, which is written at `span`.
    pub fn set_assembly_properties(
        &mut self,
        properties: &[(Name, Name)],
        is_first: bool,
        span: Span,
    ) -> Parse<()> {
        if !is_first && self.assembly_properties != properties {
            return Err(unsupported("module assembly for several targets in one file", span));
        }
        self.assembly_properties = properties.to_vec();
        Ok(())
    }

    /// Adds a named structure, whose parts have been added. An opaque one has no body.
    pub fn add_structure(&mut self, key: Key, body: Option<Type>) -> Type {
        let ty = self.structures.name(key.name, body);
        self.bindings.insert(key, Binding::Type(ty));
        self.types.push((key, ty));
        ty
    }

    /// Adds all items, and gives their symbols. `initializer` gives the value of the constant at an
    /// index, with a [`placeholder`] for each symbol in it.
    pub fn add_symbols(
        &mut self,
        headers: &[Header],
        salt: u64,
        initializer: &mut dyn FnMut(usize) -> Option<Constant>,
    ) -> Vec<Symbol> {
        self.add_entries(headers, &identity::symbols(headers, salt, initializer), salt);
        self.entries.iter().map(|entry| entry.symbol).collect()
    }

    fn add_entries(&mut self, headers: &[Header], symbols: &[Symbol], salt: u64) {
        self.bindings.reserve(headers.len());
        self.entries.reserve(headers.len());
        for (header, mut symbol) in headers.iter().zip(symbols.iter().copied()) {
            let Header { key, piece, name_span, .. } = *header;
            let mut name = key.name;
            let is_linked = salt != 0;
            if is_linked && symbol.tag() == 0 && older_forms::has_changed(name) {
                name = older_forms::linked_name(name, header.parameters);
                symbol = Symbol::external(name);
            }
            let number = name.bytes().is_empty().then_some(key.number);
            self.bindings.insert(key, Binding::Symbol(symbol, Type::pointer(header.address_space)));
            self.entries.push(Entry { symbol, name, number, piece, name_span });
        }
    }

    /// Completes the tables, and gives what is wrong with their metadata. `mentioned` has the
    /// symbols that metadata names.
    pub fn finish(&mut self, mut mentioned: Vec<Symbol>) -> Vec<Diagnostic> {
        self.named_in_assembly = self.assembly.named_among(&self.entries);
        mentioned.extend(&self.named_in_assembly);
        let mut seen = FxHashSet::default();
        mentioned.retain(|&symbol| seen.insert(symbol));
        self.kept = mentioned;
        let resolved = contents::of_all(self);
        for (number, hints) in resolved.loop_hints {
            self.bindings.insert(numbered_key(space::LOOP_HINTS, number), Binding::Attr(hints));
        }
        for (number, content) in resolved.contents {
            self.bindings.insert(numbered_key(space::NODE, number), Binding::Attr(content));
            self.nodes_by_content.entry(content).or_insert(number);
        }
        let mut breaches = metadata::rules::check(self);
        breaches.extend(check::misspelled_intrinsics(&self.entries).take(MOST_DIAGNOSTICS));
        breaches.truncate(MOST_DIAGNOSTICS);
        breaches
    }

    /// The node with this number.
    pub fn node(&self, number: u32) -> Option<Node<'_>> {
        self.metadata.node(number, self)
    }

    /// The node that `operand` is or refers to.
    pub fn resolve<'a, 'b>(&'a self, operand: &'b Operand<'a>) -> Option<Cow<'b, Node<'a>>> {
        match operand {
            Operand::Node(number) => self.node(*number).map(Cow::Owned),
            Operand::Inline(node) => Some(Cow::Borrowed(node)),
            _ => None,
        }
    }

    /// The node that `operand` is or refers to, as a value of its own.
    pub fn follow<'a>(&'a self, operand: &Operand<'a>) -> Option<Node<'a>> {
        self.resolve(operand).map(Cow::into_owned)
    }

    /// The content of the node that `operand` is or refers to, if it has no identity.
    pub fn content(&self, operand: &Operand<'_>) -> Option<Attr> {
        Contents::new(self).of(operand)
    }

    /// Whether some item is called `name`.
    pub fn has_symbol_called(&self, name: &[u8]) -> bool {
        self.bindings.contains_key(&Key { space: space::SYMBOL, name: Name::new(name), number: 0 })
    }

    /// The numbers of the compile units.
    pub fn compile_units(&self) -> impl Iterator<Item = u32> {
        self.metadata.operands_of(metadata::COMPILE_UNITS).filter_map(Operand::reference)
    }

    /// The composite debug types, which are found when they are first asked for.
    pub fn composites(&self) -> &[Composite] {
        self.composites.get_or_init(|| metadata::composites(self))
    }

    /// Whether asking for the [composite types](Self::composites) costs nothing.
    pub fn knows_composites(&self) -> bool {
        self.composites.get().is_some() || self.compile_units().next().is_none()
    }

    /// The value of the module flag called `key`.
    pub fn flag(&self, key: &str) -> Option<Operand<'_>> {
        let flags = self.metadata.operands_of(metadata::FLAGS).filter_map(|flag| self.follow(flag));
        for mut flag in flags {
            if flag.operands.get(1).and_then(Operand::string) == Some(key.as_bytes()) {
                return flag.operands.pop();
            }
        }
        None
    }
}

impl Names for FileTables {
    fn lookup(&self, key: Key) -> Option<Binding> {
        Tables::lookup(self, key)
    }

    fn similar(&self, key: Key) -> Vec<Name> {
        Tables::similar(self, key)
    }

    fn layout(&self) -> DataLayout {
        self.layout
    }
}

impl Tables for FileTables {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn lookup(&self, key: Key) -> Option<Binding> {
        if let Some(&binding) = self.bindings.get(&key) {
            return Some(binding);
        }
        let is_node = key.space == space::NODE && self.metadata.shape(key.number).is_some();
        is_node.then_some(Binding::Opaque)
    }

    fn similar(&self, key: Key) -> Vec<Name> {
        self.neighbours.around(key, self.bindings.keys())
    }

    fn layout(&self) -> DataLayout {
        self.layout
    }

    fn layout_text(&self) -> Option<Name> {
        self.target.layout
    }

    fn has_assembly(&self) -> bool {
        self.assembly.reaches_program()
    }

    fn triple(&self) -> Option<Name> {
        self.target.triple
    }

    fn allows_interposition(&self) -> bool {
        self.flag("SemanticInterposition").is_some_and(|value| value.signed() != Some(0))
    }

    fn comdats(&self) -> &[(Name, &'static str)] {
        &self.comdats
    }

    fn kept(&self) -> &[Symbol] {
        &self.kept
    }

    fn header(&self, symbol: Symbol) -> Option<clave_ir::Declaration> {
        self.bitcode.as_ref()?.header(symbol)
    }

    fn version(&self) -> Option<u32> {
        Some(self.version.0)
    }

    fn locator<'a>(&'a self, map: &'a SourceMap) -> Option<Box<dyn Locator + 'a>> {
        Some(Box::new(locator::ItemLocator::new(self, map)))
    }

    fn check(&self, body: &Body, map: &SourceMap) -> Vec<Diagnostic> {
        check::check(self, body, map)
    }
}
