//! Decides the names and numbers that fill holes.

use std::collections::VecDeque;
use std::ops::Range;

use clave_ir::format::{Hole, Printed};
use clave_ir::node::is_constructed;
use clave_ir::{Attr, AttrKind, Attributes, Span, Symbol, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::{File, Member, Module};
use crate::print::constants::{RENUMBERED, named_label};
use crate::print::{Text, name_bytes};
use crate::syntax::spelling::{push_name, push_number};

pub(super) struct Spellings<'a> {
    module: &'a Module<'a>,
    /// The names of symbols and types, with their sigils.
    names: Vec<u8>,
    symbols: FxHashMap<Symbol, Span>,
    types: FxHashMap<Type, Span>,
    /// The named types, in the order in which they got their names.
    pub named_types: Vec<Type>,
    type_names: FxHashSet<Vec<u8>>,
    /// The last suffix that was tried for a clashing type name.
    suffix: u32,
    /// The functions whose numbered labels have become names.
    renumbered: FxHashSet<Symbol>,
    /// The symbols that are no members and have no declaration yet, in the order of their first
    /// mention. One that is called has its signature.
    undeclared: VecDeque<(Symbol, Option<Type>)>,
    /// The name of each intrinsic that is no item, and its signature if all calls are known to
    /// agree on one.
    intrinsics: FxHashMap<Symbol, (Span, Option<Type>)>,
    groups: FxHashMap<Attributes, u64>,
    /// The groups that have a number and no definition yet.
    pub new_groups: Vec<(u64, Attributes)>,
    next_group: u64,
    /// What is added to the numbers of a file whose nodes are all copied. The nodes of any other
    /// are numbered when they are first mentioned.
    offsets: Vec<Option<u64>>,
    /// The number of the first fresh node of the item that is being filled.
    pub first_fresh: u64,
    /// The number of the first fresh node of all.
    pub lowest_fresh: u64,
    nodes: FxHashMap<Hole, u64>,
    /// The nodes that got a number of their own and are not written yet: content that no file has a
    /// node for, and in a unit all.
    pub new_nodes: VecDeque<Hole>,
    next_new: u64,
}

impl<'a> Spellings<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        let mut offsets = vec![None; module.program.assembly.files.len()];
        let mut lowest_fresh = 0;
        for file in module.kept_files() {
            if let Some(nodes) = file.tables.metadata.text() {
                offsets[file.position as usize] = Some(lowest_fresh);
                lowest_fresh += nodes.bound;
            }
        }
        let first_groups =
            module.kept_files().iter().take(1).flat_map(|file| file.tables.groups.values());
        let fresh = module.members.iter().map(|member| u64::from(member.text().0.fresh));
        let is_renumbered =
            |member: &&Member<'_>| member.text().0.holes.first() == Some(&(0, RENUMBERED));
        let mut spellings = Self {
            module,
            names: Vec::new(),
            symbols: FxHashMap::default(),
            types: FxHashMap::default(),
            named_types: Vec::new(),
            type_names: FxHashSet::default(),
            suffix: 0,
            renumbered: module
                .members
                .iter()
                .filter(is_renumbered)
                .map(|member| member.symbol)
                .collect(),
            undeclared: VecDeque::new(),
            intrinsics: FxHashMap::default(),
            groups: FxHashMap::default(),
            new_groups: Vec::new(),
            next_group: first_groups.max().map_or(0, |&last| u64::from(last) + 1),
            offsets,
            first_fresh: lowest_fresh,
            lowest_fresh,
            nodes: FxHashMap::default(),
            new_nodes: VecDeque::new(),
            next_new: lowest_fresh + fresh.sum::<u64>(),
        };
        spellings.name_symbols();
        for &(key, ty) in module.named_types() {
            spellings.name_type(ty, key.name.bytes(), key.number);
        }
        spellings
    }

    #[inline]
    pub fn offset(&self, file: u32) -> Option<u64> {
        *self.offsets.get(file as usize)?
    }

    /// Stores a name, or `number` if the name is empty.
    fn store(&mut self, sigil: u8, name: &[u8], number: u32) -> Span {
        let start = self.names.len();
        self.names.push(sigil);
        if name.is_empty() {
            push_number(&mut self.names, number)
        } else {
            push_name(&mut self.names, name)
        }
        Span::new(start, self.names.len())
    }

    fn name_symbols(&mut self) {
        self.symbols.reserve(self.module.members.len());
        let mut next = 0;
        for member in &self.module.members {
            let name = member.name.bytes();
            // Numbers must rise through the file, and may have gaps.
            let number = member.number.unwrap_or(0).max(next);
            next = if name.is_empty() { number.saturating_add(1) } else { next };
            let span = self.store(b'@', name, number);
            self.symbols.insert(member.symbol, span);
        }
    }

    /// Gives `ty` the name or number that it asks for, or another if that is taken.
    fn name_type(&mut self, ty: Type, name: &[u8], number: u32) -> Span {
        if let Some(&span) = self.types.get(&ty) {
            return span;
        }
        let mut span = self.store(b'%', name, number);
        while !self.type_names.insert(self.names[span.range()].to_vec()) {
            self.suffix += 1;
            let stem = if name.is_empty() { b"anon" } else { name };
            span = self.store(b'%', &[stem, format!(".{}", self.suffix).as_bytes()].concat(), 0);
        }
        self.named_types.push(ty);
        *self.types.entry(ty).or_insert(span)
    }

    /// The name of a type, which another format may have made.
    #[inline]
    fn type_name(&mut self, ty: Type) -> Span {
        self.types.get(&ty).copied().unwrap_or_else(|| {
            let stem =
                if let TypeKind::Named { stem, .. } = ty.kind() { stem.bytes() } else { &[] };
            self.name_type(ty, stem, 0)
        })
    }

    pub fn fill_text(&mut self, output: &mut Vec<u8>, text: &Text) {
        self.fill(output, &text.bytes, &text.holes, 0..text.bytes.len());
    }

    /// Appends the fresh nodes of an item.
    pub fn fill_fresh(&mut self, output: &mut Vec<u8>, printed: &Printed) {
        self.fill(
            output,
            &printed.text,
            split(printed).1,
            printed.end as usize..printed.text.len(),
        );
    }

    /// Appends the `range` of `text` to `output`, with the `holes` in it filled.
    pub fn fill(
        &mut self,
        output: &mut Vec<u8>,
        text: &[u8],
        holes: &[(u32, Hole)],
        range: Range<usize>,
    ) {
        let mut done = range.start;
        for &(at, hole) in holes {
            output.extend_from_slice(&text[done..at as usize]);
            done = at as usize;
            self.hole(output, hole);
        }
        output.extend_from_slice(&text[done..range.end]);
    }

    #[inline]
    fn hole(&mut self, output: &mut Vec<u8>, hole: Hole) {
        let (sigil, number) = match hole {
            Hole::Symbol(symbol) | Hole::Callee(symbol, _) => {
                let span = self
                    .symbols
                    .get(&symbol)
                    .copied()
                    .unwrap_or_else(|| self.name_stranger(symbol, hole));
                return output.extend_from_slice(&self.names[span.range()]);
            }
            Hole::Type(ty) => {
                let span = self.type_name(ty);
                return output.extend_from_slice(&self.names[span.range()]);
            }
            Hole::Attributes(group) => (b'#', self.group(group)),
            Hole::Node { file, number } => (b'!', self.number_node(file, number)),
            Hole::Fresh(fresh) => (b'!', self.first_fresh + u64::from(fresh)),
            Hole::Attr(attr) => match self.nodes.get(&hole) {
                Some(&number) => (b'!', number),
                None if is_constructed(attr) => (b'!', self.number_new(hole)),
                None if matches!(attr.kind(), AttrKind::List(_)) => {
                    (b'!', self.number_content(attr))
                }
                None => return self.label(output, attr),
            },
        };
        output.push(sigil);
        push_number(output, number);
    }

    /// Names a symbol that is no item.
    fn name_stranger(&mut self, symbol: Symbol, hole: Hole) -> Span {
        let signature = if let Hole::Callee(_, signature) = hole { Some(signature) } else { None };
        if let Some((span, agreed)) = self.intrinsics.get_mut(&symbol) {
            *agreed = agreed.filter(|&agreed| Some(agreed) == signature);
            return *span;
        }
        let span = self.store(b'@', self.module.name(symbol).bytes(), 0);
        self.undeclared.push_back((symbol, signature));
        if symbol.stem().bytes().starts_with(b"llvm.") && !self.module.has(symbol) {
            self.intrinsics.insert(symbol, (span, signature));
            return span;
        }
        *self.symbols.entry(symbol).or_insert(span)
    }

    /// The next symbol to declare. An intrinsic that may be called under several types has no
    /// signature, and is left for LLVM to declare.
    pub fn next_undeclared(&mut self) -> Option<(Symbol, Option<Type>)> {
        let (symbol, signature) = self.undeclared.pop_front()?;
        Some((symbol, self.intrinsics.get(&symbol).map_or(signature, |&(_, agreed)| agreed)))
    }

    #[inline]
    fn group(&mut self, group: Attributes) -> u64 {
        *self.groups.entry(group).or_insert_with(|| {
            let kept =
                self.module.kept_files().first().and_then(|file| file.tables.groups.get(&group));
            let number = kept.map_or(self.next_group, |&number| number.into());
            self.next_group += u64::from(kept.is_none());
            self.new_groups.push((number, group));
            number
        })
    }

    /// The number of a file's node in the output.
    #[inline]
    pub fn number_node(&mut self, file: u32, number: u32) -> u64 {
        let (file, number) = self.module.merged(file, number);
        match self.offset(file) {
            Some(offset) => offset + u64::from(number),
            None => self.number_new(Hole::Node { file, number }),
        }
    }

    fn number_content(&mut self, content: Attr) -> u64 {
        let in_file = |file: &File<'_>| {
            let number = *file.tables.nodes_by_content.get(&content)?;
            Some(self.offset(file.position)? + u64::from(number))
        };
        match self.module.kept_files().iter().find_map(in_file) {
            Some(number) => *self.nodes.entry(Hole::Attr(content)).or_insert(number),
            None => self.number_new(Hole::Attr(content)),
        }
    }

    fn number_new(&mut self, node: Hole) -> u64 {
        *self.nodes.entry(node).or_insert_with(|| {
            self.new_nodes.push_back(node);
            self.next_new += 1;
            self.next_new - 1
        })
    }

    /// See [`label_hole`](crate::print::constants::label_hole).
    fn label(&self, output: &mut Vec<u8>, attr: Attr) {
        let &[function, label] = attr.items() else { return };
        match function.kind() {
            AttrKind::Symbol(function) if self.renumbered.contains(&function) => {
                output.extend(named_label(name_bytes(label)))
            }
            _ => output.extend_from_slice(name_bytes(label)),
        }
    }
}

type Holes<'a> = &'a [(u32, Hole)];

/// The holes of the item itself, and those of its fresh nodes.
pub(super) fn split(printed: &Printed) -> (Holes<'_>, Holes<'_>) {
    let own = if printed.fresh == 0 {
        printed.holes.len()
    } else {
        printed.holes.partition_point(|hole| hole.0 < printed.end)
    };
    printed.holes.split_at(own)
}
