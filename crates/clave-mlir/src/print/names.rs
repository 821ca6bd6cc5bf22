//! Names values and blocks. The user's names are kept wherever they do not clash.

use std::hash::BuildHasher;

use clave_ir::{Block, Constant, LocalName, Origin, Run, SourceMap, Span, Type, Value};
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Printer;
use crate::scanner::suffix_length;

#[derive(Default)]
pub(super) struct Names {
    text: Vec<u8>,
    /// The spelling of each value, with its sigil. It is empty until the value is met.
    pub values: SecondaryMap<Value, Span>,
    blocks: SecondaryMap<Block, Span>,
    /// The hash of each name that was ever given, and whether it is still visible. A collision only
    /// costs a suffix.
    given: FxHashMap<u64, bool>,
    /// The names that end with their region.
    scoped: Vec<u64>,
    numbers: u32,
    suffixes: u32,
}

/// From where to where a name must be the only one of its kind.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// From here to the end of the region.
    Region,
    /// From here on, since it is used ahead of its definition.
    Onward,
    /// Everywhere, since its definition goes before text that is already printed.
    Everywhere,
}

impl Names {
    pub(super) fn new(values: usize) -> Self {
        let mut names = Self { text: Vec::with_capacity(values * 6), ..Self::default() };
        names.values.resize(values);
        names.given.reserve(values);
        names
    }

    pub(super) fn mark(&self) -> usize {
        self.scoped.len()
    }

    /// Frees the names that were given since `mark`.
    pub(super) fn close(&mut self, mark: usize) {
        for hash in self.scoped.drain(mark.min(self.scoped.len())..) {
            self.given.insert(hash, false);
        }
    }

    #[inline]
    fn claim(&mut self, wanted: Option<&[u8]>, reach: Reach) -> Span {
        let start = self.text.len();
        self.text.push(b'%');
        let Some(wanted) = wanted else {
            self.text.extend_from_slice(itoa::Buffer::new().format(self.numbers).as_bytes());
            self.numbers += 1;
            return Span::new(start, self.text.len());
        };
        self.text.extend_from_slice(wanted);
        let mut hash = FxBuildHasher.hash_one(wanted);
        while self
            .given
            .insert(hash, true)
            .is_some_and(|visible| visible || reach == Reach::Everywhere)
        {
            self.text.truncate(start + 1 + wanted.len());
            self.text.push(b'_');
            self.text.extend_from_slice(itoa::Buffer::new().format(self.suffixes).as_bytes());
            self.suffixes += 1;
            hash = FxBuildHasher.hash_one(&self.text[start + 1..]);
        }
        if reach == Reach::Region {
            self.scoped.push(hash);
        }
        Span::new(start, self.text.len())
    }
}

/// The text of `name`, if MLIR can write it and it is no number. A result's number is left on.
#[inline]
fn usable(map: &SourceMap, name: LocalName) -> Option<&[u8]> {
    let LocalName::Text(span) = name else { return None };
    let text = map.bytes(span);
    let length = suffix_length(text);
    (length > 0 && !text[0].is_ascii_digit() && matches!(text.get(length), None | Some(b'#')))
        .then_some(text)
}

fn without_number(name: &[u8]) -> &[u8] {
    &name[..name.iter().rposition(|&byte| byte == b'#').unwrap_or(name.len())]
}

impl<'a> Printer<'a> {
    /// Prints a use of a value.
    #[inline]
    pub fn value(&mut self, value: Value) {
        if self.names.values[value].is_empty() {
            self.name_early(value);
        }
        self.text.bytes.extend_from_slice(&self.names.text[self.names.values[value].range()]);
    }

    /// Prints uses of values with commas between them.
    #[inline]
    pub fn values(&mut self, values: &[Value]) {
        self.list("", values, "", |printer, &value| printer.value(value));
    }

    /// Prints the name of a block argument where it is defined.
    pub fn argument_name(&mut self, argument: Value) {
        if self.names.values[argument].is_empty() {
            self.names.values[argument] =
                self.names.claim(self.users_name(argument).map(without_number), Reach::Region);
        }
        self.value(argument);
    }

    /// Names a value that is used before its definition has been printed.
    fn name_early(&mut self, value: Value) {
        if let Some(constant) = self.as_constant(value) {
            self.name_constant(value, &constant.clone());
            self.floating.push(value);
        } else if let Some(op) = self.body.defining_op(value) {
            self.name_results(self.body.results(op), Reach::Onward);
        } else {
            self.names.values[value] =
                self.names.claim(self.users_name(value).map(without_number), Reach::Onward);
        }
    }

    pub(super) fn name_constant(&mut self, value: Value, constant: &Constant) {
        let mut name = smallvec::SmallVec::<[u8; 32]>::new();
        match constant.as_int().and_then(|int| int.to_i64()) {
            Some(number) if constant.ty == Type::I1 => {
                name.extend_from_slice(if number == 0 { b"false" } else { b"true" })
            }
            Some(number) => {
                name.push(b'c');
                name.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
                if let Some(width) = constant.ty.int_width()
                    && constant.ty != Type::INDEX
                {
                    name.extend_from_slice(b"_i");
                    name.extend_from_slice(itoa::Buffer::new().format(width).as_bytes());
                }
            }
            None => name.extend_from_slice(b"cst"),
        }
        self.names.values[value] = self.names.claim(Some(&name), Reach::Everywhere);
    }

    /// Prints `%a, %b = ` or `%a:2 = `, unless there are no results.
    #[inline]
    pub(super) fn result_names(&mut self, results: Run<Value>) {
        let Some(first) = results.first() else { return };
        if self.names.values[first].is_empty() {
            self.name_results(results, Reach::Region);
        }
        let spelled = &self.names.text[self.names.values[first].range()];
        if results.len() > 1 && spelled.ends_with(b"#0") {
            self.text.bytes.extend_from_slice(without_number(spelled));
            self.write(":");
            self.integer(results.len() as i64);
        } else {
            self.list("", results, "", Self::value);
        }
        self.write(" = ");
    }

    #[inline]
    fn name_results(&mut self, results: Run<Value>, reach: Reach) {
        let first = self.users_name(results.get(0));
        if results.len() == 1 {
            self.names.values[results.get(0)] = self.names.claim(first.map(without_number), reach);
        } else if first.is_some_and(|name| !name.contains(&b'#')) {
            for result in results {
                self.names.values[result] =
                    self.names.claim(self.users_name(result).map(without_number), reach);
            }
        } else {
            let stem = self.names.claim(first.map(without_number), reach);
            for (index, result) in results.iter().enumerate() {
                let start = self.names.text.len();
                self.names.text.extend_from_within(stem.range());
                self.names.text.push(b'#');
                self.names.text.extend_from_slice(itoa::Buffer::new().format(index).as_bytes());
                self.names.values[result] = Span::new(start, self.names.text.len());
            }
        }
    }

    #[inline]
    fn users_name(&self, value: Value) -> Option<&'a [u8]> {
        let (map, source) = self.source(self.origin(value, |trace| &trace.values))?;
        usable(map, map.values[source])
    }

    /// Names the blocks of one region.
    pub(super) fn name_blocks(&mut self, blocks: &[Block]) {
        let mut taken = FxHashSet::default();
        let mut number = 0;
        for &block in blocks.iter().skip(1).chain(blocks.first()) {
            let source = self.source::<Block>(self.origin(block, |trace| &trace.blocks));
            let start = self.names.text.len();
            let text = &mut self.names.text;
            let mut candidate = source
                .and_then(|(map, source)| usable(map, map.blocks[source]))
                .map(<[u8]>::to_vec);
            while !candidate.as_ref().is_some_and(|name| taken.insert(FxBuildHasher.hash_one(name)))
            {
                number += 1;
                candidate = Some(
                    format!("bb{}", if block == blocks[0] && number == 1 { 0 } else { number })
                        .into_bytes(),
                );
            }
            text.push(b'^');
            text.extend(candidate.unwrap_or_default());
            self.names.blocks[block] = Span::new(start, text.len());
        }
    }

    pub(super) fn block_name(&mut self, block: Block) {
        self.text.bytes.extend_from_slice(&self.names.text[self.names.blocks[block].range()]);
    }

    #[inline]
    pub(super) fn origin<E: EntityRef>(
        &self,
        handle: E,
        table: fn(&clave_ir::Trace) -> &SecondaryMap<E, Origin>,
    ) -> Origin {
        self.item.trace.map_or(Origin::new(0, handle.index() as u32), |trace| table(trace)[handle])
    }

    /// The map that `origin` leads to, and its handle there.
    #[inline]
    pub(super) fn source<E: EntityRef>(&self, origin: Origin) -> Option<(&'a SourceMap, E)> {
        let handle = origin.handle()?;
        Some((
            if origin.frame() == 0 { self.map } else { self.item.sources.map(origin.frame()) },
            handle,
        ))
    }
}
