//! Which definitions must be compiled together.
//!
//! The assembler sees one unit, so whatever only it can resolve shares a unit: an alias and its
//! target, a block's address and its function, the ends of a distance, a comdat, and a file's
//! assembly with all that uses its private names.

use clave_ir::format::{Encoded, OutputItem};
use clave_ir::{Linkage, Name, Opcode, Symbol, key};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::debug;
use crate::encoded::Form;
use crate::module::Program;
use crate::module::assembler::{self, Outline};
use crate::syntax::assembly_words;

/// Disjoint sets of the items and, after them, of the files' assembly.
pub(super) struct Grouping {
    /// The set of each.
    sets: Vec<usize>,
    is_compiled: Vec<bool>,
    /// The positions of the files whose assembly must be somewhere, or apart from others'.
    assembled: Vec<u32>,
    /// The local symbols that stay local and keep their names, and so share a unit with their
    /// users: those that assembly may name, and the members of comdats.
    pub pinned: FxHashSet<Symbol>,
}

impl Grouping {
    pub fn of(program: &Program<'_>) -> Self {
        let items = program.assembly.items;
        let is_compiled = |index: usize| {
            let declaration = items[index].declaration;
            declaration.defined
                && declaration.linkage() != Linkage::AvailableExternally
                && program.item(index).form != Form::Nothing
        };
        let mut binder = Binder {
            program,
            items,
            parents: (0..items.len() + program.assembly.files.len()).collect(),
            is_compiled: (0..items.len()).map(is_compiled).collect(),
            pinned: assembler::used(program),
            private: FxHashMap::default(),
        };
        let assembled = binder.bind_assembly();
        binder.pin_comdat_members();
        binder.bind_mentions();
        binder.bind_sharers();
        Self {
            sets: (0..binder.parents.len()).map(|index| binder.find(index)).collect(),
            is_compiled: binder.is_compiled,
            assembled,
            pinned: binder.pinned,
        }
    }

    pub fn set_of(&self, index: usize) -> usize {
        self.sets[index]
    }

    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups = IndexMap::<usize, Vec<usize>, FxBuildHasher>::default();
        for index in (0..self.is_compiled.len()).filter(|&index| self.is_compiled[index]) {
            groups.entry(self.sets[index]).or_default().push(index);
        }
        groups.into_values().collect()
    }

    /// Each set that has assembly, with the positions of its files.
    pub fn assemblies(&self) -> IndexMap<usize, Vec<u32>, FxBuildHasher> {
        let mut assemblies = IndexMap::<usize, Vec<u32>, FxBuildHasher>::default();
        for &file in &self.assembled {
            assemblies
                .entry(self.sets[self.is_compiled.len() + file as usize])
                .or_default()
                .push(file);
        }
        assemblies
    }
}

struct Binder<'a> {
    program: &'a Program<'a>,
    items: &'a [OutputItem<'a>],
    parents: Vec<usize>,
    is_compiled: Vec<bool>,
    pinned: FxHashSet<Symbol>,
    /// The symbols that mean something of their own in the assembly of some files, with those
    /// files.
    private: FxHashMap<Symbol, Vec<u32>>,
}

impl Binder<'_> {
    fn find(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    /// Joins two sets, unless one is an item that no unit defines.
    fn join(&mut self, one: usize, other: usize) {
        if [one, other].iter().all(|&index| self.is_compiled.get(index).is_none_or(|&is| is)) {
            let one = self.find(one);
            self.parents[one] = self.find(other);
        }
    }

    fn join_symbol(&mut self, index: usize, symbol: Symbol) {
        if let Some(other) = self.program.position(symbol) {
            self.join(index, other);
        }
    }

    fn join_file(&mut self, index: usize, file: u32) {
        self.join(index, self.items.len() + file as usize);
    }

    fn compiled(&self) -> Vec<usize> {
        (0..self.items.len()).filter(|&index| self.is_compiled[index]).collect()
    }

    /// Joins each file's assembly with the items that it names or that use its names. Gives the
    /// files that have assembly outside functions, or names of their own inside them.
    fn bind_assembly(&mut self) -> Vec<u32> {
        let program = self.program;
        let mut outlines = IndexMap::<u32, Outline, FxBuildHasher>::default();
        for file in program.files.iter().filter(|file| !file.tables.assembly.is_empty()) {
            outlines.insert(file.position, assembler::outline_of(file.tables));
            for &symbol in &file.tables.named_in_assembly {
                self.pinned.insert(symbol);
                if let Some(index) = program.position(symbol)
                    && self.items[index].file == file.position
                {
                    self.join_file(index, file.position);
                }
            }
        }
        let pieces: Vec<_> = (self.compiled().into_iter())
            .flat_map(|index| {
                program
                    .item(index)
                    .ties()
                    .assembly
                    .iter()
                    .map(move |&(file, code)| (index, file, code))
            })
            .collect();
        for &(index, file, code) in &pieces {
            if Outline::of(code.bytes()).defines_names() {
                outlines.entry(file).or_default().add(code.bytes());
                self.join_file(index, file);
            }
        }
        self.bind_inline_assembly(&pieces, &outlines);
        for (&file, outline) in &outlines {
            // Some targets put a `_` before every name.
            for name in outline
                .private_names()
                .flat_map(|name| [Some(name), name.strip_prefix(b"_")])
                .flatten()
            {
                self.private.entry(Symbol::external(Name::new(name))).or_default().push(file);
            }
        }
        let mut files: Vec<_> = outlines.into_keys().collect();
        files.sort_unstable();
        files
    }

    /// Joins each piece of inline assembly with the local symbols and the assembly that it names.
    fn bind_inline_assembly(
        &mut self,
        pieces: &[(usize, u32, Name)],
        outlines: &IndexMap<u32, Outline, FxBuildHasher>,
    ) {
        if pieces.is_empty() {
            return;
        }
        let keeps_name = |item: &&OutputItem<'_>| {
            item.declaration.linkage().is_local()
                && !self.program.assembly.renamed.contains_key(&item.entry.symbol)
        };
        let locals: FxHashMap<_, _> = self
            .items
            .iter()
            .filter(keeps_name)
            .map(|item| (item.entry.name.bytes(), item.entry.symbol))
            .collect();
        for &(index, file, code) in pieces {
            let outline = outlines.get(&file);
            // A file that it takes in may define anything.
            if outline.is_some_and(|outline| outline.switches_mode || outline.may_read_files) {
                self.join_file(index, file);
            }
            for word in assembly_words(code.bytes()) {
                // A word may start with `$` for an immediate.
                let word = &word[word.iter().take_while(|&&byte| byte == b'$').count()..];
                if outline.is_some_and(|outline| outline.defines(word) || outline.binds(word)) {
                    self.join_file(index, file);
                }
                if let Some(&symbol) =
                    locals.get(word).or_else(|| locals.get(word.strip_prefix(b"_")?))
                {
                    self.pinned.insert(symbol);
                    self.join_symbol(index, symbol);
                }
            }
        }
    }

    /// Adds the local members of comdats to the pinned symbols, and keeps only local ones.
    fn pin_comdat_members(&mut self) {
        let is_pinned = |item: &&OutputItem<'_>| {
            (self.pinned.contains(&item.entry.symbol)
                || item.declaration.operator.attributes.has(key::COMDAT))
                && item.declaration.linkage().is_local()
        };
        self.pinned = self.items.iter().filter(is_pinned).map(|item| item.entry.symbol).collect();
    }

    /// Joins each item with the symbols that it cannot refer to from another unit.
    fn bind_mentions(&mut self) {
        for index in self.compiled() {
            let output = &self.items[index];
            let item = self.program.item(index);
            let header = output.declaration.operator;
            // An alias is an offset into its target, and an entry for a constructor is dropped
            // unless its key is defined.
            let needs_all = matches!(header.opcode, Opcode::Alias | Opcode::IndirectFunction)
                || item.ties().appended.is_some();
            let may_need_any = needs_all || !self.pinned.is_empty() || !self.private.is_empty();
            for symbol in if may_need_any { item.symbols() } else { Vec::new() } {
                if symbol != output.entry.symbol && (needs_all || self.pinned.contains(&symbol)) {
                    self.join_symbol(index, symbol);
                }
                for file in self.private.get(&symbol).cloned().unwrap_or_default() {
                    if self.may_mention_for(index, symbol, file) {
                        self.join_file(index, file);
                    }
                }
            }
            // The entries of constructors keep their order only in one array.
            if item.ties().appended.is_some() && !output.is_used_list() {
                self.join_symbol(index, output.entry.symbol);
            }
            let addressed = item.ties().block_addresses.iter().map(|block| block.0);
            for symbol in addressed.chain(item.ties().neighbours.iter().copied()) {
                self.join_symbol(index, symbol);
            }
        }
    }

    /// Whether the item at `index` may have its mention of `symbol` from `file`.
    fn may_mention_for(&self, index: usize, symbol: Symbol, file: u32) -> bool {
        let own_file = self.items[index].file;
        let is_own =
            |tables: &crate::tables::FileTables| tables.has_symbol_called(symbol.stem().bytes());
        own_file == file
            || self.program.item(index).inlined_files.contains(&file)
            || !self.program.tables(own_file).is_some_and(is_own)
    }

    /// Joins the members of each comdat, and each static variable with its function. If that has
    /// been inlined everywhere, a debugger finds the variable in its first user.
    fn bind_sharers(&mut self) {
        let mut comdats = FxHashMap::default();
        let mut functions = FxHashMap::default();
        let mut statics = Vec::new();
        for index in self.compiled() {
            let declaration = self.items[index].declaration;
            if let Some(comdat) = declaration.operator.attributes.get(key::COMDAT) {
                self.join(index, *comdats.entry(comdat).or_insert(index));
            }
            match debug::function_of(self.program, index) {
                Some(function) if declaration.is_function() => {
                    functions.insert(function, index);
                }
                Some(function) => statics.push((index, function)),
                None => {}
            }
        }
        let mut orphans = FxHashMap::default();
        for (index, function) in statics {
            let holder = *functions.entry(function).or_insert(index);
            if !self.items[holder].declaration.is_function() {
                orphans.insert(self.items[index].entry.symbol, index);
            }
            self.join(index, holder);
        }
        for user in self.compiled() {
            if orphans.is_empty() || !self.items[user].declaration.is_function() {
                continue;
            }
            for symbol in self.program.item(user).symbols() {
                if let Some(variable) = orphans.remove(&symbol) {
                    self.join(variable, user);
                }
            }
        }
    }
}
