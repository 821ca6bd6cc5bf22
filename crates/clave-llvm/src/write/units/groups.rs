//! Which definitions must be compiled together.

use clave_ir::format::{Assembly, Hole, OutputItem};
use clave_ir::{Attr, Linkage, Opcode, Symbol, key, name};
use indexmap::IndexMap;
use memchr::memmem;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{InlineAssembly, Units, debug, is_compiled};
use crate::tables::FileTables;

impl Units<'_> {
    /// The indices of the definitions, in groups that must not be split. The groups are in the
    /// order of the file.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let items = self.assembly.items;
        let compiled = || (0..items.len()).filter(|&index| is_compiled(&items[index]));
        let Some(first) = compiled().next() else { return Vec::new() };
        let in_assembly = named_by_assembly(self.assembly);
        let mut sets = Sets((0..items.len()).collect());
        let mut holders = FxHashMap::<Hole, usize>::default();
        for index in compiled() {
            let item = &items[index];
            let header = items[index].declaration.operator;
            let mut join_symbol = |symbol| {
                let other = self
                    .positions
                    .get(&symbol)
                    .copied()
                    .filter(|&other| is_compiled(&items[other]));
                sets.join(
                    index,
                    if in_assembly.as_ref().is_some_and(|names| names.contains(&symbol)) {
                        Some(first)
                    } else {
                        other
                    },
                );
            };
            // An alias is an offset into its target, and an entry for a constructor is dropped
            // unless its key is defined.
            let needs_all = matches!(header.opcode, Opcode::Alias | Opcode::IndirectFunction)
                || is_appending(item)
                || has_distance(item);
            for (at, symbol) in item.printed.symbols() {
                if needs_all
                    || self.pinned.contains(&symbol)
                    || in_assembly.as_ref().is_some_and(|names| names.contains(&symbol))
                    || item.printed.text[..at].ends_with(b"blockaddress(")
                {
                    join_symbol(symbol);
                }
            }
            let associated =
                header.attributes.get(name!("!associated")).map_or(&[][..], Attr::items);
            associated
                .iter()
                .filter_map(|target| target.as_constant()?.as_symbol())
                .for_each(join_symbol);
            let shared = header
                .attributes
                .get(key::COMDAT)
                .map(Hole::Attr)
                .into_iter()
                .chain(debug::function_of(self.assembly, item));
            shared
                .for_each(|shared| sets.join(index, Some(*holders.entry(shared).or_insert(index))));
        }
        // Inline assembly may use the macros and labels of the module's.
        let with_module = self
            .inline_assembly
            .items()
            .filter(|_| in_assembly.is_some())
            .map(|index| (index, first));
        let with_locals = self.inline_assembly.locals(self.assembly).into_iter();
        let with_locals = with_locals.map(|(index, symbol)| (index, self.positions[&symbol]));
        let ties = with_module
            .chain(with_locals)
            .chain(self.inline_assembly.sharers())
            .chain(self.inlined_statics());
        for (one, other) in
            ties.filter(|tie| is_compiled(&items[tie.0]) && is_compiled(&items[tie.1]))
        {
            sets.join(one, Some(other));
        }
        let mut groups = IndexMap::<usize, Vec<usize>, FxBuildHasher>::default();
        compiled().for_each(|index| groups.entry(sets.find(index)).or_default().push(index));
        groups.into_values().collect()
    }

    /// Each static variable of a function that has been inlined everywhere, with its first user. A
    /// debugger finds it there.
    fn inlined_statics(&self) -> Vec<(usize, usize)> {
        let items = || self.assembly.items.iter().zip(0..).filter(|_| !self.described.is_empty());
        let functions = || items().filter(|(item, _)| item.declaration.is_function());
        let scope = |item| debug::function_of(self.assembly, item);
        let present: FxHashSet<_> = functions().filter_map(|(item, _)| scope(item)).collect();
        let orphans =
            items().filter(|(item, _)| scope(item).is_some_and(|scope| !present.contains(&scope)));
        let mut orphans: FxHashMap<_, _> =
            orphans.map(|(item, index)| (item.entry.symbol, index)).collect();
        let uses = functions()
            .flat_map(|(item, user)| item.printed.symbols().map(move |mention| (mention.1, user)));
        uses.filter_map(|(symbol, user)| Some((orphans.remove(&symbol)?, user))).collect()
    }
}

/// The members of `llvm.used` and `llvm.compiler.used`.
pub(super) fn used(assembly: &Assembly<'_>) -> FxHashSet<Symbol> {
    let lists = assembly.items.iter().filter(|item| item.is_used_list());
    lists.flat_map(|item| item.printed.symbols()).map(|mention| mention.1).collect()
}

/// The local symbols whose names or comdats matter: those that assembly may name, and the members
/// of comdats.
pub(super) fn pinned(
    assembly: &Assembly<'_>,
    used: FxHashSet<Symbol>,
    inline: &InlineAssembly<'_>,
) -> FxHashSet<Symbol> {
    let mut named = used;
    named.extend(inline.locals(assembly).into_iter().map(|mention| mention.1));
    named.extend(named_by_assembly(assembly).into_iter().flatten());
    let is_pinned = |item: &&OutputItem<'_>| {
        item.declaration.linkage().is_local()
            && (named.contains(&item.entry.symbol)
                || item.declaration.operator.attributes.has(key::COMDAT))
    };
    assembly.items.iter().filter(is_pinned).map(|item| item.entry.symbol).collect()
}

/// The symbols that the module's assembly may name, if it has any.
fn named_by_assembly(assembly: &Assembly<'_>) -> Option<FxHashSet<Symbol>> {
    let files = assembly
        .files
        .iter()
        .filter(|&&file| FileTables::of(file).is_some_and(|tables| !tables.assembly.is_empty()));
    files.clone().next().map(|_| files.flat_map(|file| file.kept()).copied().collect())
}

fn is_appending(item: &OutputItem<'_>) -> bool {
    item.declaration.linkage() == Linkage::Appending
}

/// Whether a variable holds the distance between two other symbols. No relocation says that, so the
/// assembler must know it.
fn has_distance(item: &OutputItem<'_>) -> bool {
    !item.declaration.is_function()
        && item.printed.symbols().nth(2).is_some()
        && item.printed.symbols().skip(1).all(|mention| mention.1 != item.entry.symbol)
        && memmem::find(&item.printed.text, b" sub ").is_some()
}

/// Disjoint sets, as a parent for each index.
struct Sets(Vec<usize>);

impl Sets {
    fn find(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn join(&mut self, one: usize, other: Option<usize>) {
        if let Some(other) = other {
            let one = self.find(one);
            let other = self.find(other);
            self.0[one] = other;
        }
    }
}
